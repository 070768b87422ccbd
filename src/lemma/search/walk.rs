//! One unit of the search: fresh instances, and then a walk from the tightest of them towards less slack.

use super::constants::Bounds;
use super::trial::{self, Trial};
use super::{Search, Tally};
use crate::Rng;
use crate::lemma::evaluate::{MOST_WORK, Outcome, Value};
use crate::lemma::instances::{self, Instance, Place, Scale, Space};
use crate::lemma::numbers::{Found, Meter};
use crate::lemma::tree::Base;
use itertools::Itertools;
use rand::RngExt;
use rand::seq::IteratorRandom;

/// The share of a unit, in percent, that comes before its walk.
const FRESH_PERCENT: usize = 50;
/// The first instances of a search are small, so that a blunt error has a small counterexample.
const SMALL_ONES: usize = 15;
/// One fresh instance in this many has numbers that are very large, or very near an end.
const FAR_EVERY: usize = 6;
/// An instance that takes more steps of work gives way to a smaller one.
pub const USUAL_WORK: u64 = 300_000;
/// How many earlier values a fresh one may take after.
const EARLIER: usize = 8;

/// What one unit came to.
pub struct Walked {
    pub tally: Tally,
    /// The counterexample, or else the instance that held most narrowly.
    pub nearest: Option<Trial>,
    pub bounds: Bounds,
}

impl Search<'_> {
    fn work(&self) -> u64 {
        if self.pinned.is_empty() { USUAL_WORK } else { MOST_WORK }
    }

    fn fill_afresh(
        &self,
        (place, space, earlier): (&Place, &Space, &Instance),
        scale: Scale,
        rng: &mut Rng,
        meter: &Meter,
    ) -> Found<Result<Value, String>> {
        if let Some(value) = self.pinned.get(place) {
            return trial::checked(value.clone(), space, meter);
        }
        let earlier = earlier.0.values().rev().take(EARLIER).rev().map(|entry| &entry.value).collect_vec();
        Ok(instances::draw(space, &earlier, scale, rng, meter)?.ok_or_else(|| "no such value was found".to_owned()))
    }

    fn judged(&self, built: Result<Instance, Box<Trial>>, work: u64) -> Trial {
        built.map_or_else(|trial| *trial, |instance| Trial::with_worst_policy(self.lemma, instance, work, *self.budget))
    }

    fn drawn(&self, scale: Scale, work: u64, rng: &mut Rng) -> Trial {
        let fill = &mut |place: &Place, space: &Space, earlier: &Instance, meter: &Meter| {
            self.fill_afresh((place, space, earlier), scale, rng, meter)
        };
        self.judged(trial::build(self.lemma, &Meter::new(work, *self.budget), fill), work)
    }

    /// The user did not ask for large sizes, so an instance that is too much work gives way to a smaller one.
    fn fresh(&self, scales: &[Scale], rng: &mut Rng) -> Trial {
        let (scale, smaller) = scales.split_first().expect("there is a scale");
        let trial = self.drawn(*scale, if smaller.is_empty() { MOST_WORK } else { self.work() }, rng);
        if trial.judgement.is_too_large && !smaller.is_empty() && !self.budget.is_spent() {
            self.fresh(smaller, rng)
        } else {
            trial
        }
    }

    /// The instance with one value replaced, and the later ones made to fit.
    pub(super) fn changed(
        &self,
        from: &Instance,
        (at, value): (&Place, &Value),
        gone: usize,
        work: u64,
        rng: &mut Rng,
    ) -> Result<Instance, Box<Trial>> {
        trial::build(self.lemma, &Meter::new(work, *self.budget), &mut |place, space, earlier, meter| match from
            .0
            .get(place)
        {
            _ if place == at => trial::checked(value.clone(), space, meter),
            Some(entry) if place < at => Ok(Ok(entry.value.clone())),
            Some(entry) if !self.pinned.contains_key(place) => {
                trial::checked(instances::conform(&entry.value, [&entry.space, space], gone, rng, meter)?, space, meter)
            }
            _ => self.fill_afresh((place, space, earlier), Scale::Modest, rng, meter),
        })
    }

    /// A neighbour, unless the change leads out of a type or to too much work.
    fn step(&self, from: &Instance, rng: &mut Rng) -> Option<Trial> {
        let free = || from.0.iter().filter(|(place, _)| !self.pinned.contains_key(place));
        // A table counts as one `given`, however many entries it has.
        let mut pick = || {
            let given = free().map(|(place, _)| place.0).dedup().choose(rng)?;
            free().filter(|(place, _)| place.0 == given).choose(rng)
        };
        let (first, second) = (pick()?, pick()?);
        // Numbers have one way to change, and arrays many.
        let (place, entry) = if matches!(first.1.value, Value::Number(_)) { second } else { first };
        let value = instances::neighbour(entry, rng, &Meter::new(self.work(), *self.budget)).ok()?;
        let instance = self.changed(from, (place, &value), rng.random_range(0..4), self.work(), rng).ok()?;
        Some(self.judged(Ok(instance), self.work())).filter(|trial| !trial.judgement.is_too_large)
    }

    pub(super) fn walk(&self, unit: usize, instances: usize, is_overtaken: impl Fn() -> bool) -> Walked {
        let (rng, mut walked) =
            (&mut self.stream(unit), Walked { tally: Tally::default(), nearest: None, bounds: Bounds::default() });
        let mut here = None::<Trial>;
        let has_numbers =
            self.lemma.givens().any(|(.., domain)| matches!(domain.base, Base::Real(_) | Base::Integer(None)));
        for turn in 0..instances {
            if self.budget.is_spent() || is_overtaken() {
                return walked;
            }
            let scales = if unit == 0 && turn < SMALL_ONES {
                &[Scale::Small][..]
            } else {
                &[Scale::Usual, Scale::Modest, Scale::Small]
            };
            let from = here.as_ref().filter(|_| turn * 100 >= instances * FRESH_PERCENT);
            let mut with_bounds = |mut trial: Trial| {
                if self.lemma.constants().next().is_some() {
                    walked.bounds.offer(self, unit, &mut trial, from.map(|here| here.judgement.truth.slack));
                }
                trial
            };
            // Far numbers can be too long to compute with. Such an instance gives way to a usual one, and no walk starts from any.
            let tries_far = has_numbers && from.is_none() && scales.len() > 1 && turn % FAR_EVERY == FAR_EVERY - 1;
            let far = tries_far.then(|| with_bounds(self.drawn(Scale::Far, self.work(), rng)));
            let far = far.filter(|trial| trial.judgement.finding().outcome <= Outcome::Holds);
            let is_far = far.is_some();
            let trial = far.unwrap_or_else(|| {
                with_bounds(
                    from.and_then(|here| self.step(&here.instance, rng)).unwrap_or_else(|| self.fresh(scales, rng)),
                )
            });
            walked.tally.count(self.lemma, &trial);
            let is_nearer = |other: &Trial| trial.judgement.remoteness() < other.judgement.remoteness();
            if trial.judgement.finding().outcome <= Outcome::Holds && walked.nearest.as_ref().is_none_or(is_nearer) {
                walked.nearest = Some(trial.clone());
            }
            if trial.judgement.is_violated() || trial.judgement.is_too_large {
                walked.tally.ends_search = !self.budget.is_spent() || trial.judgement.is_violated();
                break;
            }
            // Where a policy is all there is to draw, one decision for every policy says everything.
            if trial.judgement.is_for_every_policy && self.lemma.givens().count() == self.pinned.len() + 1 {
                break;
            }
            // Ties count, so that the walk can cross a plateau.
            if !is_far && here.as_ref().is_none_or(|here| trial.judgement.remoteness() <= here.judgement.remoteness()) {
                here = Some(trial);
            }
        }
        walked.tally.is_finished = true;
        walked
    }
}
