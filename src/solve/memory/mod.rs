//! The best policy with a window: one that reads only the last few observations, with the actions between them.
//!
//! It is sought among the deterministic policies. An episode meets a window of a step at most once, so the value is
//! linear in that window's law of actions, and a randomised policy can do no better.
//!
//! `local` proposes policies in floats, and the value of the best is one end of the interval. The other end comes from
//! the branch and bound of `search`, with the bounds of `recall`. Its first passes release the unlikely windows, which
//! then count with perfect recall, and later ones release fewer and fewer. `rounds` gives each its turn.
//!
//! Merely preparing those may take the whole budget, so `first` secures an interval before them.

mod assign;
mod first;
mod graph;
mod local;
mod propose;
mod recall;
mod rounds;
mod search;
mod sweep;
#[cfg(test)]
mod tests;
mod windows;
mod work;

use crate::base::budget::{Budget, Decided};
use crate::model::{Model, Policy};
use crate::solve::plan::{self, Optimum, Process, small};
use rounds::Rounds;

/// Up to this many steps, the search fits on any thread's stack.
const FEW_STEPS: usize = 12;

/// The best value with this window: exact if the budget allows, and a proved interval if not. The policy attains
/// its worse end, and its own window may be shorter.
pub fn optimum<'a>(
    model: &Model,
    process: impl Fn() -> Decided<&'a Process> + Sync,
    window: usize,
    budget: &Budget,
) -> Optimum {
    let (is_small, is_large) = (model.horizon() <= FEW_STEPS && small::has_few_histories(model), plan::is_large(model));
    // Where the exact operators are cheap, the search soon tries the longer windows itself.
    let longest = if is_large { window } else { 1 };
    let first = (is_large || !is_small).then(|| first::interval(model, longest, budget)).flatten();
    let searched = process().ok().and_then(|process| {
        let search = || Rounds::new(model, process, window, is_small, budget).run();
        if is_small { Some(search()) } else { plan::on_own_pool(search) }
    });
    let found = searched.unwrap_or_else(|| {
        // The model is too large to search, so the time that is left goes to the optimum.
        let policy = first.as_ref().map_or_else(|| Policy::first_action(window, model.horizon()), Optimum::policy);
        let own = plan::policy_value(model, &process, &policy, &budget.share(4));
        first::between(model, &own, policy, &plan::optimum(model, &process, budget).value)
    });
    first.into_iter().fold(found, |found, first| found.meet(first, model))
}
