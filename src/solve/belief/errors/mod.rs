//! How far the window filter is from the true belief, for the worst policy.
//!
//! The exact walk takes the steps in turn for as long as it can. The later steps are enclosed by searches in fixed
//! point. Once such a search has seen every history, it rules out most actions, and the exact walk follows the rest.

mod fixed;
mod search;
#[cfg(test)]
mod tests;
mod tree;
mod walk;

use super::filter::Filter;
use crate::base::budget::{Budget, Decided};
use crate::exact::{Interval, Q, count};
use fixed::FixedModel;
use itertools::Itertools;
use search::Search;
use std::ops::Range;
use tree::Work;
use walk::Walked;

/// The exact walk is not tried on a step that it is expected to need this many times its time for.
const HOPELESS: f64 = 3.0;
/// Histories hardly merge while at least one in this many is different. The guided walk is then the faster,
const HARDLY_MERGING: f64 = 4.0;
/// and the plain one gets only one of this many shares of its time.
const SHORT_TRY: usize = 8;

/// The largest expected 1-norm of each error, over all policies.
#[derive(Debug)]
pub struct StepErrors {
    /// Between the beliefs, at each step.
    pub belief: Vec<Interval>,
    /// Between the laws of the next observation, at each step but the last.
    pub prediction: Vec<Interval>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Error {
    Belief,
    Prediction,
}

/// The steps at which a window's first and last observations are shown. It does not reach back to the first step.
#[derive(Clone, Copy)]
struct Span {
    start: usize,
    end: usize,
}

impl Span {
    /// `None` if the window holds the whole history, so that its errors are 0.
    fn ending_at(end: usize, window: usize) -> Option<Self> {
        (end >= window).then(|| Self { start: end + 1 - window, end })
    }
}

pub fn step_errors(filter: &Filter, window: usize, budget: &Budget) -> StepErrors {
    let horizon = filter.model.horizon();
    let patience = budget.remaining().map_or(*budget, |left| budget.at_most(left / 3 * 2));
    let (mut belief, mut prediction): (Vec<_>, Vec<_>) =
        first_steps(filter, window, &patience).into_iter().map(|both| both.map(Interval::from).into()).unzip();
    let open = (belief.len()..horizon).filter_map(|step| Span::ending_at(step, window)).collect_vec();
    belief.resize(horizon, Interval::new(count(0), count(2)));
    prediction.resize(horizon - 1, Interval::new(count(0), count(2)));
    let mut errors = StepErrors { belief, prediction };
    if !open.is_empty() {
        // What was proved before the time or the work ran out stands.
        _ = errors.enclose(filter, &open, budget);
    }
    errors
}

/// The least window whose belief error is at most `tolerance` at every step.
pub fn least_window(filter: &Filter, tolerance: &Q, budget: &Budget) -> Decided<usize> {
    let horizon = filter.model.horizon();
    'windows: for window in 1..horizon {
        for span in (0..horizon).filter_map(|step| Span::ending_at(step, window)) {
            let [belief, _] = walk::both_errors(filter, span, budget)
                .map_err(|why| why.after(format!("between {window} and {horizon}; ")))?
                .errors;
            if belief > *tolerance {
                continue 'windows;
            }
        }
        return Ok(window);
    }
    Ok(horizon)
}

/// Both errors of as many steps as the plain walk finishes. What a step will take is foreseen from those before it.
fn first_steps(filter: &Filter, window: usize, budget: &Budget) -> Vec<[Q; 2]> {
    let seconds_left = || budget.remaining().map_or(f64::MAX, |left| left.as_secs_f64());
    let mut found = vec![[count(0), count(0)]; window.min(filter.model.horizon())];
    let (mut last_leaves, mut expected_seconds, mut turn) = (f64::INFINITY, 0.0, *budget);
    for span in (0..filter.model.horizon()).filter_map(|step| Span::ending_at(step, window)) {
        let before = seconds_left();
        if expected_seconds / HOPELESS > before {
            break;
        }
        let Ok(Walked { errors, leaves }) = walk::both_errors(filter, span, &turn) else { break };
        found.push(errors);
        let (leaves, histories) = (leaves as f64, most_histories(filter, 0..span.end));
        (expected_seconds, last_leaves) = ((before - seconds_left()) * leaves / last_leaves, leaves);
        turn = budget.share(if HARDLY_MERGING * leaves >= histories { SHORT_TRY } else { 1 });
    }
    found
}

/// At least the number of ways in which a history can go on through these steps.
fn most_histories(filter: &Filter, steps: Range<usize>) -> f64 {
    filter.updates[steps].iter().map(|update| update.maps.len() as f64).product()
}

impl StepErrors {
    /// Narrows the errors of these windows in rounds. The search that has had the least work goes next.
    fn enclose(&mut self, filter: &Filter, spans: &[Span], budget: &Budget) -> Decided<()> {
        let (model, work) = (FixedModel::new(filter, budget)?, Work::new(*budget));
        let mut searches = itertools::iproduct!(spans, [Error::Belief, Error::Prediction])
            .filter(|(span, error)| *error == Error::Belief || span.end < self.prediction.len())
            .map(|(span, error)| Search::new(&model, *span, error))
            .collect_vec();
        while let Some(next) = searches.iter().position_min_by_key(|search| search.work_done()) {
            let search = &mut searches[next];
            let ended = search.refine(&work);
            self.narrow(search.error, search.span.end, &search.enclosure());
            ended?;
            if search.has_seen_all() {
                let search = searches.remove(next);
                if let Ok(exact) = walk::guided_error(filter, &search.tree(&work), &budget.share(2)) {
                    self.narrow(search.error, search.span.end, &exact.into());
                }
            }
        }
        Ok(())
    }

    /// A kernel takes two laws no further apart, so a bound above the belief error is one above the prediction error.
    fn narrow(&mut self, error: Error, step: usize, found: &Interval) {
        let meet = |held: &mut Interval, lower: &Q| {
            *held = Interval::new(held.lower().max(lower).clone(), held.upper().min(found.upper()).clone());
        };
        if error == Error::Belief {
            meet(&mut self.belief[step], found.lower());
        }
        if let Some(prediction) = self.prediction.get_mut(step) {
            meet(prediction, &if error == Error::Prediction { found.lower().clone() } else { count(0) });
        }
    }
}
