//! The best α: the largest `1/‖K⁺‖` over all choices of core histories, at each step.
//!
//! Every step first gets an interval, from one good basis and a dual bound. Steps of small rank
//! whose predictive states can all be listed are then searched by cuts until the bounds meet. The
//! intervals of other steps are narrowed by exchanging histories, the steps with the least α first.

mod columns;
mod cuts;
mod geometry;
mod guess;
mod large;
mod pool;
mod pseudo_inverse;
mod reach;
mod states;
#[cfg(test)]
mod tests;

use super::core_tests::{Catalogue, Listing, Tests};
use super::ranks::Level;
use crate::base::budget::{Budget, Decided, within};
use crate::exact::{Interval, Q, count};
use crate::model::{ObservableForm, Trace};
use cuts::CutSearch;
use geometry::Geometry;
use itertools::Itertools;
use large::Problem;
use num_traits::Zero;
use states::States;
use std::rc::Rc;
use std::time::Duration;

/// Past this rank a core matrix is not inverted exactly.
pub const MOST_EXACT_RANK: usize = 24;
const MOST_LISTED_ENTRIES: usize = 300_000;
/// For a larger rank, futures that can be searched as a tree are listed only if they are this few.
const MOST_LISTED_FUTURES: usize = 2_000;
/// Steps whose first interval is narrowed. Each keeps its states until then.
const MOST_REFINED: usize = 8;
/// A first interval whose ends are no more times apart than this is left as it is.
const CLOSE_ENOUGH: usize = 2;
/// One whose ends are further apart than this is narrowed even if its step cannot have the least α.
const TOO_WIDE: usize = 32;
/// Where the least α is what is wanted, the other steps get one in this many parts of the time.
const PARTS_FOR_OTHER_STEPS: usize = 6;

/// What the time for the searches is to be spent on.
#[derive(Clone, Copy, Debug)]
pub enum Wanted {
    EveryStep,
    /// Something waits for the least α over the steps, and needs time of its own.
    Least,
}

#[derive(Clone, Debug)]
pub struct Step {
    pub alpha: Interval,
    /// Core histories that attain at least the lower end.
    pub histories: Vec<Trace>,
}

/// For each level; `None` where the tests are not core.
#[derive(Clone, Debug)]
pub struct Regularity(pub Vec<Option<Step>>);

impl Regularity {
    /// The least over the steps, if the tests are core at all of them.
    pub fn alpha(&self) -> Option<Interval> {
        let steps = self.0.iter().map(|step| Some(step.as_ref()?.alpha.clone()));
        steps.collect::<Option<Vec<_>>>()?.into_iter().reduce(Interval::least)
    }
}

/// The first intervals, and narrowing those that may be the least, may take all of `budget`. The rest ends with `patience`.
pub fn regularity(
    form: &ObservableForm,
    levels: &[Level],
    tests: &Tests,
    wanted: Wanted,
    budget: &Budget,
    patience: &Budget,
) -> Decided<Regularity> {
    let mut catalogue = Catalogue::new(form, MOST_LISTED_ENTRIES, budget);
    let mut steps = Vec::new();
    for (t, level) in levels.iter().enumerate() {
        // A predictive state has norm at most the number of action sequences, and K⁺ maps one to
        // a unit vector.
        let alpha = Interval::new(Q::zero(), tests.action_sequences(form, t).into());
        let histories = level.core_histories().map(|(history, _)| history.clone()).collect();
        steps.push(catalogue.is_core(tests, levels, t)?.then_some(Step { alpha, histories }));
    }

    let (mut searches, mut wide) = (Vec::new(), Vec::new());
    let mut states = Rc::new(States::first(form, &levels[0]));
    for (t, level) in levels.iter().enumerate() {
        if t > 0 {
            states = Rc::new(states.next(form, levels, &budget.share(2 + (levels.len() - 1 - t).min(2))));
        }
        let Some(step) = &mut steps[t] else { continue };
        // A step that cannot be bounded keeps the interval it has.
        let Ok(problem) = problem(form, tests, &states, &mut catalogue, budget) else { continue };
        let is_small =
            |listed: &&Listing| level.rank() <= MOST_EXACT_RANK && listed.tests.len() * level.rank().pow(2) < 2_000_000;
        let core = if let Some(listed) = problem.listed.as_deref().filter(is_small) {
            let geometry = Geometry::new(form, t, level, &states, &problem.gram, listed, budget);
            let Ok(search) = geometry.and_then(|geometry| CutSearch::new(geometry, budget)) else { continue };
            search.report(step);
            if search.can_finish() {
                searches.push((t, search));
                continue;
            }
            None
        } else {
            let Ok(core) = problem.start(step, budget) else { continue };
            Some(core)
        };
        if !step.is_within(CLOSE_ENOUGH) {
            let place = wide.partition_point(|(lower, _, _)| lower <= step.alpha.lower());
            wide.insert(place, (step.alpha.lower().clone(), problem, core));
            wide.truncate(MOST_REFINED);
        }
    }
    let for_others = || match wanted {
        Wanted::EveryStep => *patience,
        Wanted::Least => patience.share(PARTS_FOR_OTHER_STEPS),
    };
    let mut others = None;
    for (_, problem, core) in wide {
        let ceiling = least_upper_end(&steps);
        let step = steps[problem.states.level].as_mut().expect("a bounded step is core");
        let is_urgent = *step.alpha.lower() < ceiling || !step.is_within(TOO_WIDE);
        let time = if is_urgent { budget } else { others.get_or_insert_with(for_others) };
        // What is cut short leaves the step as far as it came.
        _ = problem.refine(core, step, time);
    }

    let (mut slice, others) = (Duration::from_millis(20), for_others());
    while !searches.is_empty() {
        let ceiling = least_upper_end(&steps);
        searches.retain_mut(|(t, search)| {
            let step = steps[*t].as_mut().expect("a searched step is core");
            let time = if *step.alpha.lower() < ceiling { patience } else { &others };
            search.run(&time.at_most(slice));
            search.report(step);
            search.can_finish() && !time.is_spent()
        });
        slice = (slice * 2).min(Duration::from_secs(1));
    }
    Ok(Regularity(steps.into_iter().map(|step| step.map(Step::tidy)).collect_vec()))
}

/// A step whose lower end is not below this cannot lower the least α.
fn least_upper_end(steps: &[Option<Step>]) -> Q {
    steps.iter().flatten().map(|step| step.alpha.upper()).min().cloned().unwrap_or_default()
}

fn problem<'a>(
    form: &'a ObservableForm,
    tests: &'a Tests,
    states: &Rc<States>,
    catalogue: &mut Catalogue,
    budget: &Budget,
) -> Decided<Problem<'a>> {
    budget.check()?;
    within(states.rank, large::MOST_RANK, "core histories")?;
    let gram = catalogue.gram(tests, states.level)?;
    let needs_list = states.rank <= MOST_EXACT_RANK
        || gram.tests <= MOST_LISTED_FUTURES.into()
        || large::searchable(form, tests, &gram).is_none();
    let listed = needs_list.then(|| catalogue.extremes(tests, states.level).ok()).flatten();
    Ok(Problem { form, states: states.clone(), tests, gram, listed })
}

impl Step {
    /// Whether the ends of the interval are at most this many times apart.
    fn is_within(&self, times: usize) -> bool {
        *self.alpha.upper() <= self.alpha.lower() * count(times)
    }

    fn tidy(self) -> Self {
        Self { alpha: self.alpha.tidy(), ..self }
    }
}
