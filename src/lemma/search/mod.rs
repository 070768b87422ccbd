//! The search for a counterexample to a [`Subject`]: a lemma, or a conjecture in text or in another program.
//!
//! It is a list of numbered units of work, each with its own stream of random numbers. Nothing passes between
//! units, and they count work and not time, so they can run on any threads or machines. A unit draws instances,
//! small and large, and climbs from the best of them in doubles. Only an exact evaluation counts.

mod climb;
mod constants;
mod effort;
mod equations;
mod evolve;
mod explorer;
mod growth;
mod large;
mod part;
mod polish;
mod population;
mod schedule;
mod shrink;
mod sizes;
mod subject;
mod tally;
mod values;

pub use constants::{Bound, Bounds, ceiling, decimal, rules_out};
pub use effort::{Effort, Extent};
pub use growth::{Trend, has_peaked, stall};
pub use part::{Part, Tightest};
pub use shrink::Shrinker;
pub use sizes::USUAL;
pub use subject::{Built, Constants, Figures, Fill, Judgement, Margin, Outline, Policies, Sides, Size, Subject, Trial};
pub use tally::{Account, Count, Rejection, Tally};

use super::instances::Instance;
use crate::base::budget::Budget;
use crate::base::{Rng, seeded, workers};
use explorer::Explorer;
use sizes::Sizes;
use std::sync::{Mutex, OnceLock, PoisonError};

/// The result depends on these choices alone, unless the budget ends.
pub struct Search<'a> {
    /// Their units follow each other. Only the last may have some that are optional.
    pub subjects: Vec<(&'a dyn Subject, Effort)>,
    pub seed: u64,
    pub budget: Budget,
}

fn stream(seed: u64, number: u64) -> Rng {
    let mut rng = seeded(seed);
    rng.set_stream(number);
    rng
}

impl Search<'_> {
    pub fn units(&self) -> usize {
        self.subjects.iter().map(|(_, effort)| effort.units()).fold(0, usize::saturating_add)
    }

    /// Each unit in turn: its subject, and its number among that subject's.
    fn numbered(&self) -> impl Iterator<Item = (usize, usize)> {
        let own = |(subject, (_, effort)): (usize, &(_, Effort))| (0..effort.units()).map(move |unit| (subject, unit));
        self.subjects.iter().enumerate().flat_map(own)
    }

    /// The place of the subject that a unit is for.
    pub fn subject_of(&self, unit: usize) -> usize {
        self.numbered().nth(unit).map_or(0, |(subject, _)| subject)
    }

    /// Runs the units whose numbers are chosen, up to the first of them that ends the search. `done` is called after each.
    pub fn run(&self, is_chosen: impl Fn(usize) -> bool + Sync, done: impl Fn() + Sync) -> Part<Trial> {
        let optional = self.subjects.last().map_or(0, |(_, effort)| effort.optional_units());
        // The optional units leave time for an instance that has been started, and for shrinking.
        let spare = self.budget.remaining().map_or(self.budget, |left| self.budget.at_most(left / 8 * 7));
        let budget_of = |number: usize| if number < self.units() - optional { self.budget } else { spare };
        let waiting = Mutex::new(self.numbered().enumerate().filter(|(number, _)| is_chosen(*number)));
        let whole = Mutex::new((Part::new(self.units(), optional), None));
        let held = || whole.lock().unwrap_or_else(PoisonError::into_inner);
        let is_over = |number: usize| budget_of(number).is_spent() || held().1.is_some_and(|last| last < number);
        let next =
            || waiting.lock().unwrap_or_else(PoisonError::into_inner).next().filter(|(number, _)| !is_over(*number));
        let sizes: Vec<OnceLock<Sizes>> = self.subjects.iter().map(|_| OnceLock::new()).collect();
        workers::on_threads(workers::count().min(self.units()), || {
            while let Some((number, (place, unit))) = next() {
                let ((subject, effort), is_over) = (self.subjects[place], || is_over(number));
                let sizes = sizes[place].get_or_init(|| Sizes::of(subject, &self.budget));
                let rng = stream(self.seed, number as u64);
                let explorer = Explorer::new(subject, sizes, effort.share(unit), rng, self.budget, &is_over);
                let own = explorer.explore().into_part(number);
                let (part, last) = &mut *held();
                part.join(own);
                *last = part.last_unit();
                done();
            }
        });
        whole.into_inner().unwrap_or_else(PoisonError::into_inner).0
    }
}

/// What a search would make of this one instance.
pub fn try_one(subject: &dyn Subject, built: Built, budget: Budget) -> Part<Trial> {
    let (sizes, share) = (Sizes::unrestricted(subject), Effort::exactly(1).share(0));
    let mut part = Part::new(1, 0);
    part.join(Explorer::new(subject, &sizes, share, seeded(0), budget, &|| false).only(built).into_part(0));
    part
}

impl Size {
    /// Its value on an instance that has got so far.
    pub fn on(&self, instance: &Instance) -> Option<usize> {
        match (instance.value(self.given)?, self.axis) {
            (value, None) => Some(value.number().ok()?.approximate() as usize),
            (value, Some(0)) => value.model().ok()?.states,
            (value, Some(axis)) => Some(value.model().ok()?.sizes()[axis]),
        }
    }
}
