//! The bounds of all actions at one step, and how they are carried back to the step before.

use super::bounds::{ActionBounds, AlphaVector};
use super::tables::{Belief, Scratch, Step, Tables, dot, mass, product_noise};
use crate::base::budget::{Budget, Decided};
use crate::exact::sparse::{self, Sparse};
use crate::solve::plan::fixed::{ONE, times};
use crate::solve::plan::graph::Plan;
use itertools::Itertools;
use rayon::prelude::*;
use std::cmp::Reverse;
use std::sync::Arc;

/// What rounding takes from a reward: a unit in its table, and one in the product with a belief.
pub const REWARD_NOISE: u64 = 2;

/// The bounds of each action.
pub struct Stage(pub Vec<ActionBounds>);

/// Bounds on the optimal value of a belief, and the vector that gives the lower.
pub struct Assessment<'a> {
    pub lower: u64,
    pub upper: u64,
    pub vector: &'a AlphaVector,
}

impl Stage {
    /// The first bounds of a step. Above is an agent who sees the next state; below are the best
    /// plans for a belief that knows nothing.
    pub fn new(tables: &Tables, step: usize, next: Option<&Self>, budget: &Budget) -> Decided<Self> {
        let uniform: Arc<Belief> = Arc::new((0..tables.states).map(|s| (s, ONE / tables.states as u64)).collect());
        let bounds = |scratch: &mut Scratch, action: usize| {
            budget.check()?;
            let successors = tables.successors(step, action, &uniform, scratch);
            let picks = successors
                .beliefs
                .iter()
                .filter_map(|(o, belief)| Some((*o, next?.best_vector(&tables.steps[step + 1], *o, belief))));
            let picks = picks.collect();
            let vector = backup(tables, step, action, next, &picks, uniform.clone());
            Ok(ActionBounds::new(seeing_the_state(tables, step, action, next), vector))
        };
        (0..tables.actions).into_par_iter().map_init(|| tables.scratch(), bounds).collect::<Decided<_>>().map(Self)
    }

    /// Backs up the upper bound from each state by itself. On informed vectors alone, this gives the value
    /// of an agent who learns each state one step late. Each entry stands alone, so it may stop anywhere.
    pub fn inform(&mut self, tables: &Tables, step: usize, next: &Self, budget: &Budget) {
        let lower = |scratch: &mut Scratch, (action, bounds): (usize, &mut ActionBounds)| {
            let from_state = |s: usize| {
                let successors = tables.successors(step, action, &[(s, ONE)], scratch);
                let worth = |(o, belief): &(usize, Belief)| next.upper(&tables.steps[step + 1], *o, belief, scratch);
                let later = successors.beliefs.iter().map(worth).sum::<u64>() + successors.lost;
                tables.steps[step].latent[action][s] + REWARD_NOISE + later
            };
            bounds.lower_informed((0..tables.states).take_while(|_| !budget.is_spent()).map(from_state));
        };
        self.0.par_iter_mut().enumerate().for_each_init(|| tables.scratch(), lower);
    }

    /// For each action, at least its value with the observation's reward, from its informed vector.
    pub fn informed(&self, step: &Step, observation: usize, belief: &[(usize, u64)]) -> impl Iterator<Item = u64> {
        let mass = mass(belief);
        self.0.iter().enumerate().map(move |(action, bounds)| {
            dot(belief, &bounds.informed) + 1 + times(mass, step.paid(observation, action)) + REWARD_NOISE
        })
    }

    fn best_vector(&self, step: &Step, observation: usize, belief: &[(usize, u64)]) -> &AlphaVector {
        let mass = mass(belief);
        let paid = |vector: &AlphaVector| times(mass, step.paid(observation, vector.plan.action));
        let by_action = self.0.iter().map(|bounds| bounds.best_vector(belief));
        by_action.max_by_key(|(later, vector)| later + paid(vector)).expect("there is an action").1
    }

    fn upper(&self, step: &Step, observation: usize, belief: &[(usize, u64)], scratch: &mut Scratch) -> u64 {
        self.informed(step, observation, belief).zip(&self.0).fold(0, |most, (bound, bounds)| {
            if bound > most { most.max(bound - bounds.gain(belief, scratch)) } else { most }
        })
    }

    pub fn assess(
        &self,
        step: &Step,
        observation: usize,
        belief: &[(usize, u64)],
        scratch: &mut Scratch,
    ) -> Assessment<'_> {
        let (mass, mut upper, mut best) = (mass(belief), 0, None);
        let by_bound = self.informed(step, observation, belief).zip(0..).sorted_unstable_by_key(|pair| Reverse(*pair));
        for (mut bound, action) in by_bound {
            let bounds: &ActionBounds = &self.0[action];
            if bound > upper {
                bound -= bounds.gain(belief, scratch);
                upper = upper.max(bound);
            }
            if best.is_none_or(|(lower, _)| bound > lower) {
                let (later, vector) = bounds.best_vector(belief);
                let value = later + times(mass, step.paid(observation, action));
                best = best.filter(|(lower, _)| *lower >= value).or(Some((value, vector)));
            }
        }
        let (lower, vector) = best.expect("there is an action");
        Assessment { lower, upper, vector }
    }
}

/// The vector of an action that is followed by the picked vector after each observation. After an
/// observation with no pick comes the best vector for the states that can emit it.
pub fn backup(
    tables: &Tables,
    step: usize,
    action: usize,
    next: Option<&Stage>,
    picks: &Sparse<&AlphaVector>,
    witness: Arc<Belief>,
) -> AlphaVector {
    let (mut values, mut plan) = (tables.steps[step].latent[action].clone(), Plan { action, next: Vec::new() });
    if let Some(next) = next {
        let (following, mut on_arrival) = (&tables.steps[step + 1], vec![0; tables.states]);
        for (o, column) in &following.emission(action).by_observation {
            let pick = sparse::entry(picks, *o).copied().unwrap_or_else(|| {
                let emitters = column.iter().map(|&(s, chance)| (s, chance / column.len() as u64)).collect_vec();
                next.best_vector(following, *o, &emitters)
            });
            let paid = following.paid(*o, pick.plan.action);
            column.iter().for_each(|&(s, chance)| on_arrival[s] += times(chance, paid + pick.values[s]));
            plan.next.push((*o, pick.plan.clone()));
        }
        for (value, row) in values.iter_mut().zip(&tables.steps[step].transitions[action]) {
            *value += dot(row, &on_arrival);
        }
    }
    AlphaVector { values, plan: Arc::new(plan), witness }
}

/// From each state, at least the value of an action for an agent who then sees the next state.
fn seeing_the_state(tables: &Tables, step: usize, action: usize, next: Option<&Stage>) -> Vec<u64> {
    let now = &tables.steps[step];
    let Some(next) = next else { return now.latent[action].iter().map(|reward| ONE.min(reward + 1)).collect() };
    let following = &tables.steps[step + 1];
    let arriving_at = |s: usize| {
        let emitted = following.emission(action).of_state(s);
        let after = |&(o, chance): &(usize, u64)| {
            let values = next.0.iter().enumerate().map(|(a, bounds)| following.paid(o, a) + 1 + bounds.informed[s]);
            times(chance, ONE.min(values.max().expect("there is an action")))
        };
        ONE.min(emitted.iter().map(after).sum::<u64>() + product_noise(emitted))
    };
    let on_arrival = (0..tables.states).map(arriving_at).collect_vec();
    let from = |(reward, row): (&u64, &Sparse<u64>)| ONE.min(reward + 1 + dot(row, &on_arrival) + product_noise(row));
    now.latent[action].iter().zip(&now.transitions[action]).map(from).collect()
}
