//! Policy improvement over a graph of windows, in floats.
//!
//! The beliefs of a step depend on the earlier actions alone, and the values on the later ones. So a sweep that goes
//! backward, and gives each window its best action, never makes a policy worse.

use super::graph::{Actions, Graph};
use crate::base::budget::{Budget, Decided};
use crate::exact::float::dot;
use crate::exact::{Q, Z, approximate};
use crate::model::shared;
use crate::solve::plan::{Branch, Choice, Process};
use itertools::Itertools;
use num_traits::{One, Signed, Zero};
use std::sync::Arc;

/// One value beats another only by this factor, so that round-off breaks no ties.
pub const CLEARLY_MORE: f64 = 1.0 + 1e-13;

/// The process in floats, with the discount folded into the weights and the values scaled to about 1.
pub struct Rounded {
    roots: Vec<Vec<f64>>,
    /// By level, context and action.
    levels: Vec<Arc<Vec<Vec<Choice<f64>>>>>,
}

impl Rounded {
    pub fn new(process: &Process, budget: &Budget) -> Decided<Self> {
        let scale = Some(process.scales[0].ceiling.clone()).filter(|most| !most.is_zero()).unwrap_or_else(Q::one);
        let level = |t: usize| {
            let level = &process.levels[t];
            let (per_weight, per_reward) =
                (process.discount.denom() * &level.denominator, scale.numer() * &level.reward_denominator);
            let weight = |x: &Z| approximate(&(x * process.discount.numer()), &per_weight);
            let branch = |exact: &Branch<Z>| Branch {
                entries: exact.entries.iter().map(|(from, to, x)| (*from, *to, weight(x))).collect(),
                observation: exact.observation,
                context: exact.context,
                width: exact.width,
            };
            let choice = |exact: &Choice<Z>| {
                let reward = exact.reward.iter().map(|x| approximate(&(x * scale.denom()), &per_reward)).collect();
                budget.check().map(|()| Choice { reward, branches: exact.branches.iter().map(branch).collect() })
            };
            level.contexts.iter().map(|context| context.choices.iter().map(choice).collect()).collect()
        };
        let size: Z = process.roots.iter().flat_map(|root| &root.belief).map(Z::abs).sum();
        let roots = process.roots.iter().map(|root| root.belief.iter().map(|x| approximate(x, &size)).collect());
        let levels = shared(0..process.horizon(), |t| Arc::as_ptr(&process.levels[t]), level)?;
        Ok(Self { roots: roots.collect(), levels })
    }
}

pub struct Sweeper {
    pub graph: Graph,
    rounded: Arc<Rounded>,
    /// By layer and window.
    beliefs: Vec<Vec<Vec<f64>>>,
    /// By layer and group, a vector for each action, end to end. Going forward it is the belief with which the
    /// action is taken, and going backward the action's values.
    vectors: Vec<Vec<Vec<f64>>>,
}

impl Sweeper {
    pub fn new(graph: Graph, rounded: Arc<Rounded>) -> Self {
        let (mut beliefs, mut vectors) = (Vec::new(), Vec::new());
        for layer in &graph.layers {
            beliefs.push(layer.windows.iter().map(|window| vec![0.0; layer.groups[window.group].width]).collect_vec());
            vectors.push(layer.groups.iter().map(|group| vec![0.0; group.width * group.next.len()]).collect());
        }
        beliefs[0].clone_from(&rounded.roots);
        Self { graph, rounded, beliefs, vectors }
    }

    /// The windows of a step that the last forward sweep reached.
    pub fn reached(&self, step: usize) -> Vec<usize> {
        self.beliefs[step].iter().positions(|belief| belief.iter().any(|x| *x != 0.0)).collect()
    }

    /// Finds the belief of each window. With probability `noise` an action is drawn uniformly, so that the
    /// windows that the policy avoids have beliefs too.
    pub fn forward(&mut self, actions: &Actions, noise: f64, budget: &Budget) -> Decided<()> {
        for (t, layer) in self.graph.layers.iter().enumerate() {
            let [beliefs, next, ..] = &mut self.beliefs[t..] else { break };
            let taken = &mut self.vectors[t];
            next.iter_mut().chain(taken.iter_mut()).for_each(|vector| vector.fill(0.0));
            for ((window, belief), own) in layer.windows.iter().zip(&*beliefs).zip(&actions[t]) {
                let share = noise / layer.groups[window.group].next.len() as f64;
                for (action, sum) in taken[window.group].chunks_exact_mut(belief.len()).enumerate() {
                    let chance = if action == *own { 1.0 - noise + share } else { share };
                    sum.iter_mut().zip(belief).for_each(|(sum, x)| *sum += chance * x);
                }
            }
            for (group, taken) in layer.groups.iter().zip(&*taken) {
                let choices = self.rounded.levels[t][group.context].iter().zip(&group.next);
                for ((choice, targets), belief) in choices.zip(taken.chunks_exact(group.width)) {
                    for (branch, &target) in choice.branches.iter().zip(targets) {
                        let child = &mut next[target];
                        branch.entries.iter().for_each(|&(from, to, weight)| child[to] += belief[from] * weight);
                    }
                }
            }
            budget.check()?;
        }
        Ok(())
    }

    /// Gives each window its best action, but for those `held`, by step and place. Returns the new policy's value.
    pub fn backward(&mut self, actions: &mut Actions, held: &[(usize, usize)], budget: &Budget) -> Decided<f64> {
        let mut value = 0.0;
        for t in (0..actions.len()).rev() {
            self.back_up(t, actions);
            value = 0.0;
            for (w, (window, belief)) in self.graph.layers[t].windows.iter().zip(&self.beliefs[t]).enumerate() {
                let (vectors, own) = (&self.vectors[t][window.group], &mut actions[t][w]);
                let mut best = dot(belief, &vectors[*own * belief.len()..]);
                for (action, vector) in vectors.chunks_exact(belief.len()).enumerate() {
                    let worth = dot(belief, vector);
                    if worth > best * CLEARLY_MORE && !held.contains(&(t, w)) {
                        (best, *own) = (worth, action);
                    }
                }
                value += best;
            }
            budget.check()?;
        }
        Ok(value)
    }

    /// The values of every action at a step, if the policy is followed from the next step on.
    fn back_up(&mut self, t: usize, actions: &Actions) {
        let (layers, (earlier, later)) = (&self.graph.layers, self.vectors.split_at_mut(t + 1));
        for (group, vectors) in layers[t].groups.iter().zip(&mut earlier[t]) {
            let choices = self.rounded.levels[t][group.context].iter().zip(&group.next);
            for ((choice, targets), vector) in choices.zip(vectors.chunks_exact_mut(group.width)) {
                vector.copy_from_slice(&choice.reward);
                for (branch, &target) in choice.branches.iter().zip(targets) {
                    let (group, action) = (layers[t + 1].windows[target].group, actions[t + 1][target]);
                    let ahead = &later[0][group][action * branch.width..];
                    branch.entries.iter().for_each(|&(from, to, weight)| vector[from] += weight * ahead[to]);
                }
            }
        }
    }
}
