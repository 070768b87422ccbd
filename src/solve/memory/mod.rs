//! The best policy with a window: one that reads only the last few observations, with the actions between them.
//!
//! It is sought among the deterministic policies. An episode meets a window of a step at most once, so the value is
//! linear in that window's law of actions, and a randomised policy can do no better.
//!
//! `local` proposes policies in floats, and the value of the best is one end of the interval. The other end comes from
//! the branch and bound of `search`, with the bounds of `recall`. Its first passes release the unlikely windows, which
//! then count with perfect recall, and later ones release fewer and fewer. `rounds` gives each its turn.

mod assign;
mod graph;
mod local;
mod recall;
mod rounds;
mod search;
mod sweep;
#[cfg(test)]
mod tests;
mod windows;
mod work;

use crate::base::budget::{Budget, Decided};
use crate::exact::Interval;
use crate::model::{Model, Policy};
use crate::solve::plan::{self, Optimum, Process, small};
use rounds::Rounds;

/// Up to this many steps, the search fits on any thread's stack.
const FEW_STEPS: usize = 12;

/// The best value with this window: exact if the budget allows, and a proved interval if not. The policy attains
/// its worse end, and its own window may be shorter.
pub fn optimum(model: &Model, process: Decided<&Process>, window: usize, budget: &Budget) -> Optimum {
    let is_small = model.horizon() <= FEW_STEPS && small::has_few_histories(model);
    let found = process.as_ref().ok().and_then(|process| {
        let search = || Rounds::new(model, process, window, is_small, budget).run();
        if is_small { Some(search()) } else { plan::on_own_pool(search) }
    });
    found.unwrap_or_else(|| without_search(model, &process, window, budget))
}

/// For a model that is too large to search: between the value of one policy and the optimum.
fn without_search(model: &Model, process: &Decided<&Process>, window: usize, budget: &Budget) -> Optimum {
    let policy = Policy::first_action(window, model.horizon());
    let own = plan::policy_value(model, || process.clone(), &policy, &budget.share(4));
    let best = plan::optimum(model, || process.clone(), budget).value;
    let value = Interval::new(own.lower().min(best.lower()).clone(), own.upper().max(best.upper()).clone());
    Optimum::new(value, policy)
}
