//! Lower bounds on a `constant`.
//!
//! A bound c is proved by one evaluation in which the constant is the whole interval up to c, and
//! any other constant is anything. If the lemma is false there, no value up to c is valid. So
//! nothing is assumed of how the claim depends on the constant. Doubles only propose c.

use super::explorer::Explorer;
use super::{Constants, Policies, Subject, Trial};
use crate::exact::{Q, Z, count};
use crate::lemma::evaluate::Outcome;
use crate::lemma::instances::Instance;
use crate::lemma::numbers::{Meter, Number};
use itertools::Itertools;
use num_traits::Pow;
use std::collections::BTreeMap;

/// Bounds are the decimals of six digits from 1e-12 to 1e48, and are known by their place among those.
const PER_DECADE: u32 = 900_000;
const LEAST_EXPONENT: i32 = -12;
const PLACES: u32 = 60 * PER_DECADE;
/// The ends of that range.
const RANGE: [f64; 2] = [1e-12, 1e48];
/// An instance that needs more may be violated for every value, which doubles cannot tell.
const HOPELESS: f64 = 1e6;
/// Evaluations in doubles for the value that one instance needs.
const MOST_ESTIMATES: usize = 34;

pub fn decimal(place: u32) -> Q {
    let power: Q = Pow::pow(count(10), (place / PER_DECADE) as i32 + LEAST_EXPONENT - 5);
    power * Z::from(100_000 + place % PER_DECADE)
}

/// No larger bound is ever reported, whatever an instance needs.
pub fn ceiling() -> Q {
    decimal(PLACES - 1)
}

/// About the last place whose decimal is below a number.
fn place_below(x: f64) -> u32 {
    let x = (x * (1.0 - 1e-9)).clamp(RANGE[0], RANGE[1]);
    let exponent = libm::log10(x).floor();
    let digits = ((x * libm::exp10(5.0 - exponent)) as u32).clamp(100_000, 999_999);
    ((exponent as i32 - LEAST_EXPONENT).max(0) as u32 * PER_DECADE + digits - 100_000).min(PLACES - 1)
}

/// The last place from `first` on that passes a test, sought in growing strides from a guess. It is one that was tested.
fn last_passing(first: u32, guess: u32, mut passes: impl FnMut(u32) -> bool) -> Option<u32> {
    let (mut passed, mut failed, mut stride) = (None, PLACES, 1);
    let mut next = guess.max(first);
    while next < failed && passed.is_none_or(|passed| next > passed) {
        if passes(next) {
            passed = Some(next)
        } else {
            failed = next
        }
        next = match passed {
            Some(passed) if failed < PLACES => passed.midpoint(failed),
            Some(passed) => passed.saturating_add(stride).min(PLACES - 1),
            None => failed.saturating_sub(stride).max(first),
        };
        stride = stride.saturating_mul(16);
    }
    passed
}

/// The best bound on one constant.
#[derive(Clone, Default)]
pub struct Bound {
    /// With the unit that found it, and its instance.
    pub best: Option<(u32, usize, Instance)>,
    /// By the name and value of a size.
    pub by_size: BTreeMap<(String, usize), u32>,
}

/// By the place of each constant among the constants.
#[derive(Clone, Default)]
pub struct Bounds(pub BTreeMap<usize, Bound>);

fn up_to(subject: &dyn Subject, constant: usize, place: u32) -> Option<Constants> {
    let (least, bound) = (subject.outline().constants.get(constant)?, (place < PLACES).then(|| decimal(place))?);
    least.as_ref().is_none_or(|least| bound >= *least).then_some(Constants::UpTo(constant, bound))
}

/// Whether the instance violates the lemma for every value of the constant up to this bound.
pub fn rules_out(subject: &dyn Subject, instance: &Instance, constant: usize, place: u32, meter: &Meter) -> bool {
    let judged = |constants| subject.judge(instance.clone(), &constants, Policies::AsGiven, meter);
    !meter.is_approximate()
        && up_to(subject, constant, place).is_some_and(|constants| judged(constants).judgement.is_violated())
}

impl Explorer<'_> {
    /// The constant that this unit's climbs raise.
    pub(super) fn led_constant(&self) -> usize {
        self.share.unit % self.subject.outline().constants.len()
    }

    fn least(&self, constant: usize) -> f64 {
        self.subject.outline().constants[constant]
            .as_ref()
            .map_or(0.0, |least| Number::from(least).approximate())
            .clamp(RANGE[0], RANGE[1])
    }

    /// Where an instance gives no bound, a climb seeks one at the least value of the constant.
    pub(super) fn lowest_constant(&self) -> Constants {
        Constants::At(self.led_constant(), Number::with_digits(self.least(self.led_constant()), 6))
    }

    /// The bound that an instance must pass to set a record, overall or for one of its sizes.
    fn record(&self, instance: &Instance, constant: usize) -> Option<u32> {
        let bound = self.bounds.0.get(&constant)?;
        let by_size =
            self.subject.outline().named_sizes(instance).into_iter().map(|size| bound.by_size.get(&size).copied());
        by_size.chain([bound.best.as_ref().map(|(place, ..)| *place)]).min().flatten()
    }

    /// About the value up to which an instance violates the lemma, and the instance with its worst policy there.
    fn needed(&mut self, instance: &Instance, constant: usize, meter: &Meter) -> Option<(f64, Instance)> {
        // All is in logarithms, in which the distance of `x <= C * y` is linear.
        let (floor, ceiling) = (libm::log(self.least(constant)), libm::log(RANGE[1]));
        // Most instances set no record, which one evaluation shows. A rough value is then enough.
        let record =
            self.record(instance, constant).map(|place| libm::log(Number::from(&decimal(place)).approximate()) + 3e-5);
        let (mut at, mut last, mut violated, mut held) =
            (record.unwrap_or(0.0).max(floor), None, None::<(f64, Instance)>, ceiling);
        for _ in 0..MOST_ESTIMATES {
            let constants = Constants::At(constant, Number::with_digits(libm::exp(at), 12));
            let trial = meter.with_doubles(true, || self.judge(instance.clone(), &constants, Policies::Worst, meter));
            let (distance, is_tested) = (trial.judgement.distance.signed, trial.judgement.is_tested());
            let gap = (is_tested && distance.abs() < 1.0).then(|| 2.0 * distance / (1.0 - distance.abs()));
            if gap.is_some_and(|gap| gap.abs() < 1e-9) && (last.is_some() && at > floor || violated.is_some()) {
                return Some((libm::exp(at), trial.instance));
            }
            match trial.judgement.is_violated() {
                true => violated = Some((at, trial.instance)),
                false if at <= floor => return None,
                false if Some(at) == record => {
                    return gap
                        .map(|gap| at - gap - 4e-5)
                        .filter(|guess| *guess > floor)
                        .map(|guess| (libm::exp(guess), trial.instance));
                }
                false => held = at,
            }
            let low = violated.as_ref().map_or(floor, |(low, _)| *low);
            if held - low < 1e-7 {
                break;
            }
            let slope =
                gap.zip(last).map_or(1.0, |(gap, (before, other)): (f64, (f64, f64))| (gap - other) / (at - before));
            let guess = gap.map(|gap| at - gap / slope).filter(|guess| low < *guess && *guess < held);
            last = gap.map(|gap| (at, gap));
            at = guess.unwrap_or(if violated.is_some() { low.midpoint(held) } else { floor });
        }
        violated.map(|(at, instance)| (libm::exp(at), instance))
    }

    /// Proves the bound that an instance seems to give, if it would be a record. Says what it needs, as far as is known.
    fn prove(&mut self, (needs, instance): (f64, Instance), constant: usize, meter: &Meter) -> Option<f64> {
        let known = self.record(&instance, constant);
        if known.is_some_and(|known| place_below(needs) <= known) {
            return Some(needs);
        }
        let lowest = place_below(self.least(constant));
        let first = (lowest..lowest + 3).find(|place| up_to(self.subject, constant, *place).is_some())?;
        let place = last_passing(known.map_or(first, |known| known + 1), place_below(needs), |place| {
            let constants = up_to(self.subject, constant, place);
            constants.is_some_and(|constants| {
                self.judge(instance.clone(), &constants, Policies::AsGiven, meter).judgement.is_violated()
            })
        })?;
        let by_size = self.subject.outline().named_sizes(&instance).into_iter().map(|size| (size, place)).collect();
        self.bounds
            .0
            .entry(constant)
            .or_default()
            .join(Bound { best: Some((place, self.share.unit, instance)), by_size });
        Some(Number::from(&decimal(place)).approximate())
    }

    /// Takes the bounds that an instance gives. Returns how it counts, and what it needs of the constant that the
    /// unit is after. It is violated only if it is so for every value of the constants.
    pub(super) fn with_constants(
        &mut self,
        instance: Instance,
        policies: Policies,
        meter: &Meter,
    ) -> (Trial, Option<f64>) {
        // With every constant at its least or at 1, it shows whether the instance is decided at all.
        let mut trial = self.judge(instance, &Constants::Least, policies, meter);
        if trial.judgement.is_too_large {
            return (trial, None);
        }
        let for_all = |explorer: &mut Self, instance: &Instance| {
            explorer.judge(instance.clone(), &Constants::Anything, policies, meter)
        };
        if trial.judgement.outcome > Outcome::Tied {
            let whole = for_all(self, &trial.instance);
            if !matches!(whole.judgement.outcome, Outcome::Holds | Outcome::Tied | Outcome::Undecided) {
                return (whole, None);
            }
        }
        let count = self.subject.outline().constants.len();
        let mut estimates = (0..count).map(|constant| self.needed(&trial.instance, constant, meter)).collect_vec();
        let is_hopeless =
            |estimate: &Option<(f64, Instance)>| estimate.as_ref().is_none_or(|(needs, _)| *needs > HOPELESS);
        if trial.judgement.is_violated() && estimates.iter().all(is_hopeless) {
            let whole = for_all(self, estimates[0].as_ref().map_or(&trial.instance, |(_, worst)| worst));
            if whole.judgement.is_violated() {
                return (whole, None);
            }
            // Doubles may have failed where fractions do not.
            for (constant, estimate) in estimates.iter_mut().enumerate() {
                estimate.get_or_insert_with(|| (self.least(constant).max(1.0), trial.instance.clone()));
            }
        }
        if trial.judgement.outcome <= Outcome::Tied {
            (trial.judgement.outcome, trial.judgement.reason) = (Outcome::Holds, None);
        }
        let proved = |(constant, estimate): (usize, Option<_>)| self.prove(estimate?, constant, meter);
        let needs = estimates.into_iter().enumerate().map(proved).collect_vec();
        (trial, needs[self.led_constant()])
    }
}

impl Bounds {
    pub fn join(&mut self, other: Self) {
        other.0.into_iter().for_each(|(constant, bound)| self.0.entry(constant).or_default().join(bound));
    }
}

impl Bound {
    /// Of two equal bounds, that of the earlier unit is kept.
    fn join(&mut self, other: Self) {
        let both = self.best.take().into_iter().chain(other.best);
        self.best = both.min_by_key(|(place, unit, _)| (std::cmp::Reverse(*place), *unit));
        for (size, place) in other.by_size {
            self.by_size.entry(size).and_modify(|known| *known = place.max(*known)).or_insert(place);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_passing_place_is_found_from_any_guess() {
        for (last, guess) in
            itertools::iproduct!([5, 6, 777, 9_000_000, PLACES - 1], [0, 5, 777, 778, 5_000, PLACES - 1])
        {
            assert_eq!(last_passing(5, guess, |place| place <= last), Some(last));
            assert_eq!(last_passing(last + 1, guess, |place| place <= last), None);
        }
    }

    #[test]
    fn a_number_lies_just_above_its_place() {
        for (x, below) in [(3.0, "299999/100000"), (1.0, "999999/1000000"), (1234.5678, "30864/25")] {
            assert_eq!(decimal(place_below(x)).to_string(), below);
        }
    }
}
