//! Optimal values, policy values, and the worst case over all policies.
//!
//! The optimum joins two methods. Backward, `guide` builds alpha vectors in fixed point, with
//! certified pruning. Forward, `search` walks merged beliefs in integers, and skips every action
//! that the guide proves no better. They take turns in growing slices of time with `anytime`, which
//! narrows an interval in case they do not end. The last resort is the `range` of the rewards.

mod anytime;
mod backup;
pub mod bracket;
pub mod ceiling;
mod evaluate;
pub mod evidence;
mod fixed;
mod game;
mod graph;
mod guide;
mod informed;
mod levels;
mod margin;
pub mod pair;
mod planner;
mod process;
mod prune;
pub mod range;
mod search;
pub mod small;
#[cfg(test)]
pub(super) mod tests;
pub mod walk;

pub use evaluate::evaluate;
pub use process::{Branch, Choice, Process};

use crate::base::budget::{Budget, Decided};
use crate::base::workers;
use crate::certificate::discounted::Horizon;
use crate::exact::Interval;
use crate::model::{Controller, Model, Policy};
use anytime::Anytime;
use graph::Plan;
use planner::Planner;
use std::sync::Arc;
use std::time::Duration;

/// Searches recurse once for each step, and a worker may nest the jobs that it takes over.
const NESTED_STACK_BYTES: usize = 256 << 20;
/// Past this many steps, or entries in the operators of all steps, merely preparing the exact search
/// may take the whole budget. So an interval is secured first.
const FEW_STEPS: usize = 200;
const FEW_PRODUCTS: usize = 200_000;

/// The optimal value, and a policy that is worth at least its worse end.
#[derive(Debug)]
pub struct Optimum {
    pub value: Interval,
    attained_by: Strategy,
}

#[derive(Debug)]
enum Strategy {
    /// What to do after each first observation. It is written out as a policy only on demand.
    Plans {
        roots: Vec<(usize, Arc<Plan>)>,
        horizon: usize,
    },
    Policy(Policy),
    /// Likewise, it is unrolled only on demand.
    Controller(Controller, Horizon),
}

impl Optimum {
    /// The policy must be worth at least the worse end of the interval.
    pub fn new(value: Interval, policy: Policy) -> Self {
        Self { value, attained_by: Strategy::Policy(policy) }
    }

    pub fn of_controller(value: Interval, controller: Controller, horizon: Horizon) -> Self {
        Self { value, attained_by: Strategy::Controller(controller, horizon) }
    }

    fn of_plans(value: Interval, roots: Vec<(usize, Arc<Plan>)>, model: &Model) -> Self {
        Self { value, attained_by: Strategy::Plans { roots, horizon: model.horizon() } }
    }

    fn of_anytime(anytime: Anytime, model: &Model) -> Self {
        Self::of_plans(anytime.value(), anytime.into_plans(), model)
    }

    /// The range of the rewards, which any policy attains.
    fn of_range(model: &Model) -> Self {
        Self::new(range::of_model(model), graph::policy(&[], model.horizon()))
    }

    pub fn policy(&self) -> Policy {
        match &self.attained_by {
            Strategy::Plans { roots, horizon } => graph::policy(roots, *horizon),
            Strategy::Policy(policy) => policy.clone(),
            Strategy::Controller(controller, Horizon::Steps(steps)) => controller.unrolled(*steps),
            Strategy::Controller(controller, Horizon::Infinite) => controller.clone().into(),
        }
    }

    /// What two results for one model prove together.
    pub fn meet(self, other: Self, model: &Model) -> Self {
        let is_other_better = match model.pomdp().is_some_and(|pomdp| pomdp.minimise) {
            true => other.value.upper() < self.value.upper(),
            false => other.value.lower() > self.value.lower(),
        };
        let attained_by = if is_other_better { other.attained_by } else { self.attained_by };
        Self { value: self.value.meet(other.value), attained_by }
    }
}

/// The optimum: exact if the budget allows, and a proved interval if not. `process` gives the model's own.
pub fn optimum<'a>(model: &Model, process: impl Fn() -> Decided<&'a Process> + Sync, budget: &Budget) -> Optimum {
    match on_own_pool(|| search(model, &process, budget)).flatten() {
        Some(found) if found.value.exact().is_some() => found,
        Some(found) => found.meet(Optimum::of_range(model), model),
        None => Optimum::of_range(model),
    }
}

/// Bounds on the optimum that need no exact operators, narrowed for at most `turn`.
pub fn first_bounds(model: &Model, turn: Duration, budget: &Budget) -> Interval {
    let narrowed = model.pomdp().and_then(|pomdp| Anytime::new(pomdp, budget).ok()).map(|mut anytime| {
        anytime.improve(&budget.at_most(turn), budget);
        anytime.value()
    });
    narrowed.into_iter().fold(range::of_model(model), Interval::meet)
}

/// Runs a search on workers that do nothing else, and whose stacks are deep. `None` if none can be started.
pub fn on_own_pool<T: Send>(search: impl Fn() -> T + Sync) -> Option<T> {
    if !workers::HAS_THREADS {
        return Some(search());
    }
    let pool = workers::pool(workers::count()).stack_size(NESTED_STACK_BYTES).build().ok()?;
    let run = || pool.install(&search);
    // A worker of another pool would take up other tasks while it waits, and one of those may wait for this result.
    let is_worker = rayon::current_thread_index().is_some();
    Some(if is_worker { std::thread::scope(|scope| workers::beside(scope, run)()) } else { run() })
}

fn search<'a>(model: &Model, process: impl Fn() -> Decided<&'a Process>, budget: &Budget) -> Option<Optimum> {
    let start_anytime = || Anytime::new(model.pomdp()?, budget).ok();
    let started = is_large(model).then(start_anytime);
    if let Ok(process) = process() {
        return Some(Planner::new(model, process, started, budget).run(budget));
    }
    let mut anytime = started.unwrap_or_else(start_anytime)?;
    anytime.improve(budget, budget);
    Some(Optimum::of_anytime(anytime, model))
}

/// The value of a policy: exact if the budget allows, and a proved interval if not.
pub fn policy_value<'a>(
    model: &Model,
    process: impl Fn() -> Decided<&'a Process>,
    policy: &Policy,
    budget: &Budget,
) -> Interval {
    let rounded = |budget: &Budget| anytime::evaluate(model.pomdp()?, policy, budget).ok();
    let first = is_large(model).then(|| rounded(budget));
    let unrounded = process().ok().map(|process| {
        let is_last_chance = first.is_some() || !process.has_states;
        let time = budget.remaining().filter(|_| !is_last_chance);
        evaluate(process, policy, &time.map_or(*budget, |left| budget.at_most(left / 8 * 7)))
    });
    match unrounded {
        Some(value) if value.exact().is_some() => value,
        _ => unrounded
            .into_iter()
            .chain(first.unwrap_or_else(|| rounded(budget)))
            .fold(range::of_model(model), Interval::meet),
    }
}

/// Whether merely preparing the exact search may take long.
pub fn is_large(model: &Model) -> bool {
    model.pomdp().is_some_and(|pomdp| {
        pomdp.horizon() > FEW_STEPS
            || levels::products(pomdp).iter().flat_map(|counts| counts.iter()).sum::<usize>() > FEW_PRODUCTS
    })
}
