//! Exact values near the last step, with no search in integers.
//!
//! The guide proposes a plan for a belief. A walk through the plan's histories in fixed point shows
//! that at each of them every other action is worse by more than the rounding. The plan is then
//! optimal, and its exact vector, which many beliefs share, gives the value.

use super::fixed::Belief;
use super::graph::Plan;
use super::guide::Guide;
use super::process::Process;
use crate::exact::sparse;
use crate::exact::{Z, dot};
use dashmap::DashMap;
use num_traits::Zero;
use rustc_hash::FxBuildHasher;
use std::sync::Arc;

/// The walk does not merge histories, so it is used only where a plan has at most this many.
const MOST_HISTORIES: usize = 128;

pub struct Margins<'a> {
    process: &'a Process,
    first_level: usize,
    /// By the address of a plan, which the guide keeps alive and uses in one level and context only.
    vectors: DashMap<usize, Arc<Vec<Z>>, FxBuildHasher>,
}

/// A belief in fixed point. It has the true one's support, and is within `error` of it in the 1-norm.
struct Rounded {
    entries: Vec<u64>,
    error: u64,
}

impl<'a> Margins<'a> {
    pub fn new(process: &'a Process) -> Self {
        let mut histories = 0;
        let is_small = |level: &usize| {
            histories = 1 + histories * process.branching(*level);
            histories <= MOST_HISTORIES
        };
        let first_level = (0..process.horizon()).rev().take_while(is_small).last().unwrap_or(process.horizon());
        Self { process, first_level, vectors: DashMap::default() }
    }

    /// The optimal value and plan, unless the level is too early or some decision too close.
    pub fn optimum(&self, guide: &Guide, level: usize, context: usize, belief: &[Z]) -> Option<(Z, Arc<Plan>)> {
        if level < self.first_level || !guide.is_solved(level) {
            return None;
        }
        let floors = Belief::new(belief).entries.into_iter().zip(belief);
        let entries = floors.map(|(floor, exact)| floor.max(u64::from(!exact.is_zero()))).collect();
        let rounded = Rounded { entries, error: belief.len() as u64 };
        let (_, plan) = guide.best_plan(level, context, &rounded.entries);
        self.is_optimal(guide, level, context, plan, &rounded)
            .then(|| (dot(&self.vector(level, context, plan), belief), plan.clone()))
    }

    fn is_optimal(&self, guide: &Guide, level: usize, context: usize, plan: &Plan, belief: &Rounded) -> bool {
        let (choices, exact) = (guide.choices(level, context), self.process.choices(level, context));
        let (attainable, _) = guide.best_plan(level, context, &belief.entries);
        // No vector is above 1, so neither side moves by more than the belief's error.
        let is_worse =
            |a: usize| guide.one_step_bound(level, &choices[a], &belief.entries) + 2 * belief.error < attainable;
        // Ties are common at the last step, where the rewards themselves settle them.
        let pays_no_more = |a: usize| {
            let mut by_state = itertools::izip!(&belief.entries, &exact[a].reward, &exact[plan.action].reward);
            level + 1 == self.process.horizon() && by_state.all(|(weight, rival, own)| *weight == 0 || rival <= own)
        };
        (0..choices.len()).all(|a| a == plan.action || is_worse(a) || pays_no_more(a))
            && choices[plan.action].branches.iter().all(|branch| {
                let entries = branch.forward_with_support(&belief.entries);
                let child = Rounded { entries, error: belief.error + 2 * branch.entries.len() as u64 };
                child.entries.iter().all(|weight| *weight == 0)
                    || self.is_optimal(guide, level + 1, branch.context, following(plan, branch.observation), &child)
            })
    }

    /// The value of one of the guide's plans from each state, in the level's unit.
    fn vector(&self, level: usize, context: usize, plan: &Plan) -> Arc<Vec<Z>> {
        let key = std::ptr::from_ref(plan).addr();
        if let Some(found) = self.vectors.get(&key) {
            return found.clone();
        }
        let (choice, scale) = (&self.process.choices(level, context)[plan.action], &self.process.scales[level]);
        let mut future = vec![Z::zero(); choice.reward.len()];
        for branch in &choice.branches {
            let next = self.vector(level + 1, branch.context, following(plan, branch.observation));
            branch.entries.iter().for_each(|(from, to, weight)| future[*from] += weight * &next[*to]);
        }
        let values = choice.reward.iter().zip(future).map(|(now, later)| now * &scale.reward + later * &scale.future);
        self.vectors.entry(key).or_insert(Arc::new(values.collect())).clone()
    }
}

fn following(plan: &Plan, observation: usize) -> &Plan {
    sparse::entry(&plan.next, observation).expect("the guide's plans cover every branch")
}
