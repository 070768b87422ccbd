//! The informed bound in exact integers. Unlike a rounded bound, it can settle ties.

use super::graph::Plan;
use super::process::{Branch, Choice, Process};
use crate::base::budget::{Budget, Decided, within};
use crate::exact::{Z, dot};
use num_traits::Zero;
use std::sync::Arc;

const MOST_BYTES: usize = 64 << 20;

/// By level, context and action: the value for an agent who learns each state one step late.
pub struct Informed(Vec<Vec<Bounds>>);

/// The vector of each action in one context.
struct Bounds {
    vectors: Vec<Vec<Z>>,
    /// The plans that earn these vectors, if learning the state is of no use from here.
    plans: Option<Vec<Arc<Plan>>>,
    /// One of those plans that is the best from every state.
    dominant: Option<Arc<Plan>>,
}

impl Bounds {
    fn new(choices: &[Choice<Z>], vectors: Vec<Vec<Z>>, next: &[Self]) -> Self {
        let plan = |(action, choice): (usize, &Choice<Z>)| {
            let follow = |branch: &Branch<Z>| Some((branch.observation, next[branch.context].dominant.clone()?));
            Some(Arc::new(Plan { action, next: choice.branches.iter().map(follow).collect::<Option<_>>()? }))
        };
        let plans: Option<Vec<_>> = choices.iter().enumerate().map(plan).collect();
        let dominant = plans.as_ref().and_then(|plans| {
            // Only the last vector in lexicographic order can be above all others.
            let (last, plan) = vectors.iter().zip(plans).max_by_key(|(vector, _)| *vector)?;
            vectors.iter().all(|other| other.iter().zip(last).all(|(x, y)| x <= y)).then(|| plan.clone())
        });
        Self { vectors, plans, dominant }
    }
}

impl Informed {
    /// For a process with states.
    pub fn new(process: &Process, budget: &Budget) -> Decided<Self> {
        let (mut levels, mut bytes): (Vec<Vec<Bounds>>, _) = (Vec::new(), 0);
        for (level, scale) in process.levels.iter().zip(&process.scales).rev() {
            let next = levels.last().map_or(&[][..], Vec::as_slice);
            let mut vector = |choice: &Choice<Z>| {
                bytes += choice.reward.len() * (48 + scale.unit.bits() as usize / 8);
                within(bytes, MOST_BYTES, "bytes in the informed bound")?;
                let mut future = vec![Z::zero(); choice.reward.len()];
                for branch in &choice.branches {
                    budget.check()?;
                    for row in branch.entries.chunk_by(|x, y| x.0 == y.0) {
                        let worth =
                            |vector: &Vec<Z>| row.iter().map(|(_, to, weight)| weight * &vector[*to]).sum::<Z>();
                        future[row[0].0] += next[branch.context].vectors.iter().map(worth).max().unwrap_or_default();
                    }
                }
                Ok(choice
                    .reward
                    .iter()
                    .zip(future)
                    .map(|(now, later)| now * &scale.reward + later * &scale.future)
                    .collect())
            };
            let contexts = level
                .contexts
                .iter()
                .map(|context| {
                    let vectors = context.choices.iter().map(&mut vector).collect::<Decided<_>>()?;
                    Ok(Bounds::new(&context.choices, vectors, next))
                })
                .collect::<Decided<_>>()?;
            levels.push(contexts);
        }
        levels.reverse();
        Ok(Self(levels))
    }

    /// At least the value of taking `action` and then acting optimally.
    pub fn bound(&self, level: usize, context: usize, action: usize, belief: &[Z]) -> Z {
        dot(&self.0[level][context].vectors[action], belief)
    }

    /// The optimal value and plan, where the bound is attained.
    pub fn optimum(&self, level: usize, context: usize, belief: &[Z]) -> Option<(Z, Arc<Plan>)> {
        let bounds = &self.0[level][context];
        let values =
            bounds.plans.as_ref()?.iter().zip(&bounds.vectors).map(|(plan, vector)| (dot(vector, belief), plan));
        let (value, plan) = values.reduce(|best, next| if next.0 > best.0 { next } else { best })?;
        Some((value, plan.clone()))
    }
}
