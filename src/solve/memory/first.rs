//! A first interval, which needs neither the exact operators nor a search.
//!
//! One end is the value of a policy that `propose` finds. The other is a bound on the optimum, which no policy with a
//! window beats.

use super::propose::Proposer;
use crate::base::budget::{Budget, Undecided};
use crate::exact::Interval;
use crate::model::{Model, Policy};
use crate::solve::plan::{self, Optimum};
use web_time::Instant;

/// The bound on the optimum is narrowed for this many times as long as the first policy took. The search takes it up again.
const NARROWING: u32 = 8;

/// `None` for a model without states. It tries each window up to `longest` whose windows can be listed.
pub fn interval(model: &Model, longest: usize, budget: &Budget) -> Option<Optimum> {
    let started = Instant::now();
    let mut proposer = Proposer::new(model.pomdp()?, budget).ok()?;
    let (policy, spent) = (proposer.policy(1, &budget.share(2)).ok()?, started.elapsed());
    let own = rounded_value(model, &policy, budget);
    let best = plan::first_bounds(model, spent * NARROWING, &budget.share(2));
    let (mut found, turn) = (between(model, &own, policy, &best), budget.share(2));
    for policy in (2..=longest).map_while(|window| proposer.policy(window, &turn.share(2)).ok()) {
        found = found.meet(between(model, &rounded_value(model, &policy, &turn), policy, &best), model);
    }
    Some(found)
}

/// From the worse end of a policy's own value to the better end of the optimum.
pub fn between(model: &Model, own: &Interval, policy: Policy, optimum: &Interval) -> Optimum {
    let (lower, upper) =
        if model.pomdp().is_some_and(|pomdp| pomdp.minimise) { (optimum, own) } else { (own, optimum) };
    Optimum::new(Interval::new(lower.lower().clone(), upper.upper().clone()), policy)
}

fn rounded_value(model: &Model, policy: &Policy, budget: &Budget) -> Interval {
    plan::policy_value(model, || Err(Undecided::because("the exact operators are not made yet")), policy, budget)
}
