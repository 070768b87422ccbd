//! Lower bounds on a `constant`.
//!
//! A bound c is proved by one evaluation in which the constant is the whole interval up to c, and
//! any other constant is anything. If the lemma is false there, no value up to c is valid. So
//! nothing is assumed of how the claim depends on the constant.

use super::Search;
use super::trial::{self, Trial};
use crate::exact::{Q, Z, count};
use crate::lemma::evaluate::{Level, MOST_WORK, Outcome};
use crate::lemma::instances::Instance;
use crate::lemma::numbers::{Meter, Number};
use crate::lemma::tree::{GlobalKind, Item};
use num_traits::Pow;
use std::collections::BTreeMap;

/// Bounds are the decimals of six digits from 1e-12 to 1e48, and are known by their place among those.
const PER_DECADE: u32 = 900_000;
const LEAST_EXPONENT: i32 = -12;
pub const PLACES: u32 = 60 * PER_DECADE;

pub fn decimal(place: u32) -> Q {
    let power: Q = Pow::pow(count(10), (place / PER_DECADE) as i32 + LEAST_EXPONENT - 5);
    power * Z::from(100_000 + place % PER_DECADE)
}

/// The first place from `start` on that fails a test, by bisection. The place before it passed, or is before `start`.
fn first_failure(start: u32, passes: impl Fn(u32) -> bool) -> u32 {
    let (mut low, mut high) = (start, PLACES);
    while low < high {
        let middle = low.midpoint(high);
        if passes(middle) { low = middle + 1 } else { high = middle }
    }
    low
}

/// The best bound on one constant.
#[derive(Clone, Default)]
pub struct Bound {
    /// With the unit that found it, and its instance.
    pub best: Option<(u32, usize, Instance)>,
    /// By the name and value of a size.
    pub by_size: BTreeMap<(String, usize), u32>,
}

/// By the place of each constant among the globals.
#[derive(Clone, Default)]
pub struct Bounds(pub BTreeMap<usize, Bound>);

fn least_of(lemma: &Item, constant: usize) -> Option<&Q> {
    if let GlobalKind::Constant { least } = &lemma.globals[constant].kind { least.as_ref() } else { None }
}

/// Whether the instance violates the lemma for every value of the constant up to this bound.
pub fn rules_out(lemma: &Item, instance: &Instance, constant: usize, place: u32, meter: &Meter) -> bool {
    let (least, bound) = (least_of(lemma, constant), decimal(place));
    if place >= PLACES || least.is_some_and(|least| bound < *least) {
        return false;
    }
    let mut evaluator = trial::evaluator(lemma, instance, meter);
    evaluator.set(constant, &[], Number::anywhere(least, Some(&bound)).into());
    trial::judge(&mut evaluator).is_violated()
}

impl Bounds {
    /// Takes the bounds that an instance gives. Unless it is violated for every constant, its slack
    /// becomes the opposite of its bound, so that a walk raises that. `to_beat` is the walk's own.
    pub fn offer(&mut self, search: &Search, unit: usize, trial: &mut Trial, to_beat: Option<f64>) {
        let (lemma, truth) = (search.lemma, &mut trial.judgement.truth);
        let is_open = matches!(truth.finding().outcome, Outcome::Holds | Outcome::Tied | Outcome::Undecided);
        if !is_open || trial.judgement.is_too_large {
            return;
        }
        // With every constant at its least or at 1, it shows whether the instance is decided at all.
        let meter = || Meter::new(MOST_WORK, *search.budget);
        let probe = meter();
        let mut evaluator = trial::evaluator(lemma, &trial.instance, &probe);
        lemma.constants().for_each(|constant| {
            evaluator.set(constant, &[], least_of(lemma, constant).map_or(Number::ONE, Number::from).into())
        });
        *truth = trial::judge(&mut evaluator).truth;
        if truth.level < Level::Unknown {
            truth.level = Level::True;
        }
        // Until it gives a bound, the walk nears the least value of the constant.
        truth.slack = 1.0 + truth.slack.max(0.0);

        let (sizes, led) = (trial.instance.sizes(lemma), unit % lemma.constants().count());
        for (number, constant) in lemma.constants().enumerate() {
            let bound = self.0.entry(constant).or_default();
            let by_size = sizes.iter().map(|size| bound.by_size.get(size).copied());
            let walk = to_beat.filter(|_| number == led).map(|slack| (slack <= 0.0).then_some(-slack as u32));
            let known = by_size.chain([bound.best.as_ref().map(|(place, ..)| *place)]).chain(walk).min().flatten();
            let floor = known.unwrap_or_else(|| {
                least_of(lemma, constant).map_or(0, |least| first_failure(0, |place| decimal(place) < *least))
            });
            let is_ruled_out = |place| rules_out(lemma, &trial.instance, constant, place, &meter());
            if !is_ruled_out(floor) {
                continue;
            }
            // Many instances only tie with the bound so far.
            let low = if is_ruled_out(floor + 1) { first_failure(floor + 2, is_ruled_out) - 1 } else { floor };
            bound.join(Bound {
                best: Some((low, unit, trial.instance.clone())),
                by_size: sizes.iter().map(|size| (size.clone(), low)).collect(),
            });
            if number == led {
                truth.slack = -f64::from(low);
            }
        }
    }

    pub fn join(&mut self, other: Self) {
        other.0.into_iter().for_each(|(constant, bound)| self.0.entry(constant).or_default().join(bound));
    }
}

impl Bound {
    /// Of two equal bounds, that of the earlier unit is kept.
    fn join(&mut self, other: Self) {
        self.best = self
            .best
            .take()
            .into_iter()
            .chain(other.best)
            .min_by_key(|(place, unit, _)| (std::cmp::Reverse(*place), *unit));
        for (size, place) in other.by_size {
            self.by_size.entry(size).and_modify(|known| *known = place.max(*known)).or_insert(place);
        }
    }
}
