//! The verdict of a whole search.

use super::constants::decimal;
use super::{Example, Part, Tally};
use crate::budget::Budget;
use crate::checks::Verdict;
use crate::exact::Q;
use crate::lemma::tree::{GlobalKind, Item};
use crate::workers;
use std::sync::Arc;

pub struct Report {
    pub lemma: Arc<Item>,
    /// `Holds` speaks of the tested instances alone. Of a lemma with a constant, it says only that no
    /// instance violates it for every value.
    pub verdict: Verdict,
    /// It ends at the first counterexample.
    pub tally: Tally,
    /// The budget ended before every instance was tried.
    pub is_cut_short: bool,
    pub witness: Option<Example>,
    pub tightest: Option<Example>,
    pub constants: Vec<Constant>,
}

pub struct Constant {
    pub name: String,
    /// No smaller value is valid. It is the least that the lemma allows if no instance gave a bound.
    pub at_least: Q,
    /// The best bound among the instances that have each value of each size.
    pub by_size: Vec<(String, usize, Q)>,
    pub witness: Option<Example>,
}

impl Part {
    /// A unit that is missing or unfinished leaves the lemma undecided, unless it is violated.
    pub fn report(&self, lemma: &Arc<Item>, budget: Budget) -> Report {
        workers::on_deep_stack(|| {
            let mut tally = Tally::default();
            self.tallies.values().for_each(|unit| tally.add(unit.clone()));
            let is_cut_short = self.last_unit().is_none()
                && self.tallies.values().filter(|unit| unit.is_finished).count() < self.units;
            let verdict = match () {
                () if self.witness.is_some() => Verdict::Violated,
                () if is_cut_short || tally.undecided.instances > 0 => Verdict::Undecided,
                () if tally.tested > 0 => Verdict::Holds,
                () if tally.tied.instances > 0 => Verdict::Undecided,
                () => Verdict::HypothesisNotMet,
            };
            let constants = lemma
                .constants()
                .filter(|_| self.witness.is_none())
                .map(|constant| self.constant(lemma, constant, budget));
            let tightest = self.tightest.as_ref().filter(|_| lemma.constants().next().is_none());
            Report {
                witness: self.witness.as_ref().map(|(_, instance)| Example::of(lemma, instance, None, budget)),
                tightest: tightest.map(|(.., instance)| Example::of(lemma, instance, None, budget)),
                constants: constants.collect(),
                lemma: lemma.clone(),
                verdict,
                tally,
                is_cut_short,
            }
        })
    }

    fn constant(&self, lemma: &Item, constant: usize, budget: Budget) -> Constant {
        let (global, bound) = (&lemma.globals[constant], self.bounds.0.get(&constant));
        let least = if let GlobalKind::Constant { least } = &global.kind { least.clone() } else { None };
        let best = bound.and_then(|bound| bound.best.as_ref());
        let at_least = best.map(|(place, ..)| decimal(*place)).or(least).unwrap_or_default();
        // The best instance was shrunk, so its sizes may be new.
        let mut by_size = bound.map(|bound| bound.by_size.clone()).unwrap_or_default();
        if let Some((place, _, instance)) = best {
            by_size.extend(instance.sizes(lemma).into_iter().map(|size| (size, *place)));
        }
        Constant {
            name: global.name.clone(),
            by_size: by_size.into_iter().map(|((name, size), place)| (name, size, decimal(place))).collect(),
            witness: best.map(|(.., instance)| Example::of(lemma, instance, Some((constant, &at_least)), budget)),
            at_least,
        }
    }
}
