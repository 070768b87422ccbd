//! Proved values of a discounted POMDP over a long or infinite horizon.
//!
//! The `search` works in floats, on a controller below and on a finite MDP of beliefs above. From time to time what
//! it has is turned into evidence, and the verifier in `certificate::discounted` says what that proves.
//! Only the verifier's bounds are ever reported.

mod blocks;
mod columns;
mod controllers;
mod covers;
mod episodes;
mod evidence;
mod excess;
mod flow;
mod graph;
mod informed;
mod lower;
mod packing;
mod plans;
mod problem;
mod proof;
mod search;
#[cfg(test)]
mod tests;
mod upper;
mod work;

use crate::base::budget::Budget;
use crate::certificate::discounted::tables::{ONE, Stationary, Tables};
use crate::certificate::discounted::{self, Evidence, Horizon};
use crate::exact::{Interval, Q};
use crate::model::Controller;
use num_traits::ToPrimitive;
use problem::Problem;
use proof::{End, Prover, better};
use search::Search;
use std::time::Duration;
use web_time::Instant;

/// A proof is made whenever the work has grown so many times.
const WORK_BETWEEN_PROOFS: u64 = 4;
const LEAST_WORK_FOR_PROOF: u64 = 20_000_000;
/// So many numbers leave room for the model in a file.
const MOST_CERTIFIED_NUMBERS: usize = 2_500_000;
/// At a finite horizon, a proved width so many times the search's is due to the last steps, which it cannot narrow.
const MOST_FINITE_LOSS: f64 = 8.0;

/// What is asked of the search.
#[derive(Clone, Copy)]
pub struct Goal<'a> {
    pub horizon: Horizon,
    /// The width at which it ends.
    pub precision: &'a Q,
    pub budget: &'a Budget,
    /// The evidence must fit in a file.
    pub will_certify: bool,
    /// Hears each interval that is proved.
    pub progress: &'a (dyn Fn(&Interval) + Sync),
}

/// What kept a search from going on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    Time,
    /// Round-off, or a limit on a size.
    Limit,
    /// Its evidence would not fit in a file.
    Certificate,
}

/// An enclosure of the optimal value.
#[derive(Debug)]
pub struct Solution {
    pub value: Interval,
    pub stop: Option<Stop>,
    /// Its controller is worth at least the worse end.
    pub evidence: Evidence,
}

/// Narrows the interval until it has the precision, or time or memory runs out. `None` if that is before any proof.
pub fn solve(model: Stationary, goal: Goal) -> Option<Solution> {
    let tables = model.tables(goal.budget).ok()?;
    let problem = Problem::new(&tables, goal.budget).ok()?;
    let mut target = in_search_units(goal.precision, &tables);
    let mut search = Search::new(&problem, target / 10.0, goal.budget);
    let mut proved = Proved::new(&tables, goal, &search);
    let mut stop = None;
    while stop.is_none() && !proved.is_enough(&search) {
        let next_proof = (WORK_BETWEEN_PROOFS * search.work()).max(LEAST_WORK_FOR_PROOF);
        loop {
            let turn = proved.time_to_search(&search);
            search.round(&turn);
            stop = if turn.is_spent() {
                Some(Stop::Time)
            } else if search.is_stuck(goal.budget) {
                Some(Stop::Limit)
            } else {
                proved.would_not_fit(&search).then_some(Stop::Certificate)
            };
            if stop.is_some() || search.gap() <= target || search.work() >= next_proof {
                break;
            }
        }
        proved.renew(&search);
        if search.gap() <= target {
            // If the proof has lost a little of what the floats had, they must go further.
            target = search.gap() / 2.0;
        }
    }
    let value = proved.value();
    let (lower, upper) = (proved.lower?.evidence, proved.upper?.evidence);
    Some(Solution { value, stop, evidence: Evidence { horizon: goal.horizon, lower, upper } })
}

/// The value of a controller, to about the precision.
pub fn value_of(controller: &Controller, model: Stationary, goal: Goal) -> Option<Interval> {
    let (tables, opposite) = (model.tables(goal.budget).ok()?, model.opposite().tables(goal.budget).ok()?);
    let precision = in_search_units(goal.precision, &tables);
    Some(controllers::value(controller, [&tables, &opposite], goal.horizon, precision, goal.budget))
}

fn in_search_units(width: &Q, tables: &Tables) -> f64 {
    if *width >= tables.scale { 1.0 } else { (width / &tables.scale).to_f64().unwrap_or(0.0) }
}

/// The best proof of each end so far.
struct Proved<'a> {
    tables: &'a Tables,
    goal: Goal<'a>,
    lower: Option<End<discounted::lower::Evidence>>,
    upper: Option<End<discounted::upper::Evidence>>,
    /// The search's size at the last proof, and the time and the numbers of that proof.
    size: usize,
    time: Duration,
    numbers: usize,
}

impl<'a> Proved<'a> {
    fn new(tables: &'a Tables, goal: Goal<'a>, search: &Search) -> Self {
        let mut proved = Self { tables, goal, lower: None, upper: None, size: 1, time: Duration::ZERO, numbers: 0 };
        proved.renew(search);
        proved
    }

    fn value(&self) -> Interval {
        let ends = [self.lower.as_ref().map_or(0, |end| end.bound), self.upper.as_ref().map_or(ONE, |end| end.bound)];
        self.tables.value(ends, self.goal.horizon)
    }

    /// Whether the interval has the precision, or more search cannot narrow it.
    fn is_enough(&self, search: &Search) -> bool {
        let value = self.value();
        let width = value.upper() - value.lower();
        let is_at_floor = self.goal.horizon != Horizon::Infinite
            && in_search_units(&width, self.tables) > MOST_FINITE_LOSS * search.gap();
        width <= *self.goal.precision || is_at_floor
    }

    /// How many times larger the search is than at the last proof.
    fn growth(&self, search: &Search) -> f64 {
        (search.size() as f64 / self.size as f64).max(1.0)
    }

    fn would_not_fit(&self, search: &Search) -> bool {
        self.goal.will_certify && self.numbers as f64 * self.growth(search) > 0.7 * MOST_CERTIFIED_NUMBERS as f64
    }

    fn renew(&mut self, search: &Search) {
        let (started, Goal { horizon, budget, progress, .. }) = (Instant::now(), self.goal);
        let prover = Prover { tables: self.tables, horizon, gap: search.gap(), budget };
        let (lower, upper) = rayon::join(|| prover.lower(&search.lower), || prover.upper(&search.upper));
        self.numbers =
            lower.iter().map(|end| end.evidence.numbers()).chain(upper.iter().map(|end| end.evidence.numbers())).sum();
        if !self.goal.will_certify || self.numbers <= MOST_CERTIFIED_NUMBERS || self.upper.is_none() {
            (self.lower, self.upper) = (better(self.lower.take(), lower), better(self.upper.take(), upper));
        }
        (self.size, self.time) = (search.size(), started.elapsed());
        progress(&self.value());
    }

    /// The budget, less twice the time that a proof of the search as it now is would take.
    fn time_to_search(&self, search: &Search) -> Budget {
        let proof = self.time.mul_f64(self.growth(search));
        let budget = self.goal.budget;
        budget.remaining().map_or(*budget, |left| budget.at_most(left.saturating_sub(2 * proof)))
    }
}
