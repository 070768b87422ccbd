//! How the methods for the optimum share the time.

use super::anytime::Anytime;
use super::guide::{Guide, Sight};
use super::search::{Outcome, Search};
use super::{Optimum, Process};
use crate::base::budget::Budget;
use crate::exact::{Interval, Q, Z, q};
use crate::model::Model;
use num_traits::{One, Zero};
use std::time::Duration;

const FIRST_SLICE: Duration = Duration::from_micros(500);
const LONGEST_SLICE: Duration = Duration::from_secs(1 << 20);
/// The solved levels are near if a policy has at most this many histories on the way to them.
const NEAR_HISTORIES: usize = 1 << 20;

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
    /// Without a guide, the level at which the next search stops.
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
            let is_growing = self.solve_levels(slice, budget);
            let is_near = self.is_near();
            let is_approaching = self.approach(&budget.at_most(match (is_near, is_growing) {
                (true, true) => slice,
                (true, false) => slice * 4,
                (false, _) => slice / 4,
            }));
            if !self.search.is_full() {
                let sight = if self.is_tight { Sight::ToSolvedLevels } else { Sight::OneStep };
                self.pass(self.process.horizon(), sight, &budget.at_most(slice));
            }
            let has_hope = is_near || self.guide.as_ref().is_some_and(|guide| guide.may_finish(budget));
            let is_narrowing = self.narrow(if has_hope { slice / 4 } else { slice * 4 }, budget);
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
        match self.anytime.flatten() {
            Some(anytime) => found.meet(Optimum::of_anytime(anytime, self.model), self.model),
            None => found,
        }
    }

    /// The guide's turn. It says whether more time could solve another level.
    fn solve_levels(&mut self, slice: Duration, budget: &Budget) -> bool {
        let tolerance = self.tolerance();
        let Some(guide) = &mut self.guide else { return false };
        self.is_tight &= !guide.improve(&tolerance, slice, budget);
        guide.can_grow()
    }

    fn is_near(&self) -> bool {
        let Some(guide) = &self.guide else { return !self.process.has_states };
        let mut branchings = (0..guide.solved_from()).map(|level| self.process.branching(level).max(2));
        branchings.try_fold(1, |histories, next| Some(histories * next).filter(|all| *all <= NEAR_HISTORIES)).is_some()
    }

    /// Searches down to the solved levels or, without a guide, deeper and deeper. It says whether time stopped it.
    fn approach(&mut self, turn: &Budget) -> bool {
        let goal = self.guide.as_ref().map_or(self.process.horizon() - 1, Guide::solved_from);
        while !self.is_tight {
            let cutoff = if self.guide.is_some() { goal } else { self.depth };
            if !self.pass(cutoff, Sight::ToSolvedLevels, turn) {
                return turn.is_spent();
            }
            (self.is_tight, self.depth) = (cutoff == goal, cutoff + 1);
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
    fn pass(&mut self, cutoff: usize, sight: Sight, budget: &Budget) -> bool {
        if self.is_exact() {
            return false;
        }
        let found = self.search.roots(self.guide.as_ref(), cutoff, sight, budget);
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
