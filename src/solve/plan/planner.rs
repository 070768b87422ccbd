//! How the methods for the optimum share the time.

use super::anytime::Anytime;
use super::guide::Guide;
use super::search::{Outcome, Search};
use super::{Optimum, Process};
use crate::base::budget::{Budget, Decided};
use crate::exact::{Interval, Q, Z, q};
use crate::model::Model;
use num_traits::{One, Zero};
use rayon::prelude::*;
use std::time::Duration;

const FIRST_SLICE: Duration = Duration::from_micros(500);
const LONGEST_SLICE: Duration = Duration::from_secs(1 << 20);

pub struct Planner<'a> {
    model: &'a Model,
    process: &'a Process,
    search: Search<'a>,
    guide: Option<Guide>,
    /// `None` until it is first tried, which an easy model is spared.
    anytime: Option<Option<Anytime>>,
    /// The best bounds of the search so far, for each first observation.
    best: Vec<Outcome>,
    /// Whether a search has met the levels that the guide has solved, or without a guide the last level.
    is_tight: bool,
    /// The level that the next look-ahead is to reach.
    depth: usize,
}

impl<'a> Planner<'a> {
    pub fn new(model: &'a Model, process: &'a Process, anytime: Option<Option<Anytime>>, budget: &Budget) -> Self {
        let best = process.roots.iter().map(|root| Outcome::unknown(process, 0, root.context, &root.belief)).collect();
        let guide = process.has_states.then(|| Guide::new(process, &budget.share(2)).ok()).flatten();
        let search = Search::new(process, &budget.share(4));
        Self { model, process, search, guide, anytime, best, is_tight: false, depth: 0 }
    }

    pub fn run(mut self, budget: &Budget) -> Optimum {
        let mut slice = FIRST_SLICE;
        while !self.is_exact() && !budget.is_spent() {
            let has_grown = self.solve_levels(slice, budget);
            let is_growing = self.guide.as_ref().is_some_and(Guide::can_grow);
            // Looking deeper pays when it is about to meet levels that have stopped coming nearer,
            // and while it gives the best bound.
            let pays = !(has_grown && is_growing) && (self.depth >= self.goal() || self.does_search_lead());
            let is_approaching = self.approach(&budget.at_most(if pays { slice * 4 } else { slice / 2 }));
            if !self.search.is_full() {
                let goal = if self.is_tight { self.goal() } else { 0 };
                self.pass(self.process.horizon(), goal, &budget.at_most(slice));
            }
            let turn = match self.guide.as_ref() {
                Some(guide) if guide.may_finish(budget) => slice / 4,
                Some(_) if self.depth >= self.goal() => slice,
                _ => slice * 4,
            };
            let is_narrowing = self.narrow(turn, budget);
            if self.search.is_full() && !is_growing && !is_approaching && !is_narrowing {
                // Memory, not time, has stopped every method.
                break;
            }
            slice = (slice * 2).min(LONGEST_SLICE);
        }
        let roots = self.process.roots.iter().zip(&self.best);
        let plans = roots.map(|(root, best)| (root.observation, best.plan.clone())).collect();
        let found = Optimum::of_plans(self.searched_value(), plans, self.model);
        self.search.discard();
        // A tight search needs no help, and how far the anytime bounds had come by then depends on the clock.
        match self.anytime.flatten().filter(|_| !self.is_tight) {
            Some(anytime) => found.meet(Optimum::of_anytime(anytime, self.model), self.model),
            None => found,
        }
    }

    /// The guide's turn. It says whether it has solved another level.
    fn solve_levels(&mut self, slice: Duration, budget: &Budget) -> bool {
        let tolerance = self.tolerance();
        let Some(guide) = &mut self.guide else { return false };
        let has_grown = guide.improve(&tolerance, slice, budget);
        self.is_tight &= !has_grown;
        has_grown
    }

    /// The first solved level.
    fn goal(&self) -> usize {
        self.guide.as_ref().map_or(self.process.horizon() - 1, Guide::solved_from)
    }

    /// Whether the search has proved more than the anytime bounds have, at either end.
    fn does_search_lead(&self) -> bool {
        let Some(Some(anytime)) = &self.anytime else { return true };
        let (own, other) = (self.searched_value(), anytime.value());
        own.upper() < other.upper() || own.lower() > other.lower()
    }

    /// Looks deeper and deeper, until it meets the solved levels. It says whether time stopped it.
    fn approach(&mut self, turn: &Budget) -> bool {
        while !self.is_tight {
            let depth = self.depth.min(self.goal());
            let has_ended = match &self.guide {
                Some(guide) if depth < self.goal() => {
                    let bounds = self
                        .process
                        .roots
                        .par_iter()
                        .map(|root| guide.look_ahead(root.context, &root.belief, depth, turn));
                    let lower_each =
                        |bounds: Vec<Z>| self.best.iter_mut().zip(bounds).for_each(|(best, bound)| best.cap(bound));
                    bounds.collect::<Decided<_>>().map(lower_each).is_ok()
                }
                _ => self.pass(depth, depth, turn),
            };
            if !has_ended {
                return turn.is_spent();
            }
            (self.is_tight, self.depth) = (depth == self.goal(), depth + 1);
        }
        false
    }

    /// The turn of the anytime bounds, if they are of use. It says whether they could use another.
    fn narrow(&mut self, slice: Duration, budget: &Budget) -> bool {
        if self.is_exact() || self.is_tight {
            return false;
        }
        let start = || Anytime::new(self.model.pomdp()?, budget).ok();
        let Some(anytime) = self.anytime.get_or_insert_with(start) else { return false };
        anytime.improve(&budget.at_most(slice), budget);
        anytime.can_improve(budget)
    }

    /// One search from every root, and whether it ended.
    fn pass(&mut self, cutoff: usize, goal: usize, budget: &Budget) -> bool {
        if self.is_exact() {
            return false;
        }
        let found = self.search.roots(self.guide.as_ref(), cutoff, goal, budget);
        let Ok(found) = found else { return false };
        self.best.iter_mut().zip(found).for_each(|(best, found)| best.tighten(found));
        true
    }

    fn is_exact(&self) -> bool {
        self.best.iter().all(Outcome::is_exact)
    }

    fn searched_value(&self) -> Interval {
        let total = |end: fn(&Outcome) -> &Z| self.best.iter().map(end).sum();
        self.process.value(total(|best| &best.lower), total(|best| &best.upper))
    }

    /// The width that pruning may add to the interval: under 1e-9 of max(1, |value|).
    fn tolerance(&self) -> Q {
        let value = self.anytime.iter().flatten().map(Anytime::value).fold(self.searched_value(), Interval::meet);
        let size = value.lower().clone().max(-value.upper()).max(Q::zero());
        size.max(Q::one()) * q(9, 10_000_000_000)
    }
}
