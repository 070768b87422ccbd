//! The numbers of the language, and arrays of them.
//!
//! A number is a fraction, or a recipe whose enclosures are narrowed while a comparison is open.
//! While a policy is left open, a number may also be linear in it. Under an approximate meter, all
//! but short fractions become doubles.

mod array;
mod design;
mod eigenvalue;
mod elimination;
mod float;
mod functions;
mod gap;
mod identity;
mod integers;
mod linear;
mod long;
mod order;
mod real;
mod rough;
#[cfg(test)]
mod tests;

pub use array::{Array, Axis};
pub use gap::{Cause, Found, Gap, MOST_WORK, Meter};
pub use integers::Scaled;
pub use linear::{Choices, Linear, OpenPolicy};
pub use order::Order;

use crate::exact::{Interval, PRECISION, Q, gcd_of_words};
use float::Float;
use long::Sum;
use num_traits::{Signed, ToPrimitive};
use real::{Real, Recipe};
use rough::Rough;
use std::borrow::Cow;
use std::cmp::Ordering;
use std::sync::Arc;

/// Bits in a numerator or denominator.
pub const MOST_BITS: u64 = 1 << 15;
/// Under an approximate meter, fractions stay exact while the product of their denominators is at most this.
const SHORT_DENOMINATOR: i64 = 1 << 8;

/// A fraction is in lowest terms with a positive denominator, and is `Small` if it can be.
#[derive(Clone)]
pub enum Number {
    /// Neither part is `i64::MIN`.
    Small(i64, i64),
    Big(Arc<Q>),
    Real(Arc<Real>),
    Linear(Arc<Linear>),
    Float(Float),
}

fn stays_exact(denominators: [i64; 2], meter: &Meter) -> bool {
    !meter.is_approximate() || denominators[0].saturating_mul(denominators[1]) <= SHORT_DENOMINATOR
}

/// The denominator is positive.
fn common_factor(number: i64, denominator: i64) -> i64 {
    gcd_of_words(number.unsigned_abs(), denominator.unsigned_abs()) as i64
}

fn too_long() -> Box<Gap> {
    Cause::Unknown.because(format!("is past the limit of {MOST_BITS} bits"))
}

fn nonlinear() -> Box<Gap> {
    Cause::Nonlinear.because("is not linear in the policy")
}

impl From<&Q> for Number {
    fn from(x: &Q) -> Self {
        Self::small(x).unwrap_or_else(|| Self::Big(Arc::new(x.clone())))
    }
}

impl From<usize> for Number {
    fn from(n: usize) -> Self {
        Self::of_lowest_terms(n as i128, 1)
    }
}

impl From<Interval> for Number {
    fn from(enclosure: Interval) -> Self {
        enclosure.exact().map(Self::from).unwrap_or_else(|| Real::opaque(enclosure))
    }
}

impl Number {
    pub const ZERO: Self = Self::Small(0, 1);
    pub const ONE: Self = Self::Small(1, 1);

    /// The denominator is positive.
    pub fn ratio(numerator: i64, denominator: i64) -> Self {
        let shared = common_factor(numerator, denominator);
        Self::of_lowest_terms((numerator / shared).into(), (denominator / shared).into())
    }

    /// Any positive number from `lower` to `upper`. What is true or false of it is so of each of them.
    pub fn anywhere(lower: Option<&Q>, upper: Option<&Q>) -> Self {
        let lower = lower.map_or(0.0, |end| Rough::of_fraction(end).lower);
        Real::unbounded(Rough { lower, upper: upper.map_or(f64::INFINITY, |end| Rough::of_fraction(end).upper) })
    }

    fn small(x: &Q) -> Option<Self> {
        Some(Self::Small(x.numer().to_i64().filter(|numerator| *numerator != i64::MIN)?, x.denom().to_i64()?))
    }

    fn of_fraction(x: Q) -> Self {
        Self::small(&x).unwrap_or_else(|| Self::Big(Arc::new(x)))
    }

    fn of_lowest_terms(numerator: i128, denominator: i128) -> Self {
        let short = |n: i128| i64::try_from(n).ok().filter(|n| *n != i64::MIN);
        match (short(numerator), short(denominator)) {
            (Some(numerator), Some(denominator)) => Self::Small(numerator, denominator),
            _ => Self::Big(Arc::new(Q::new_raw(numerator.into(), denominator.into()))),
        }
    }

    /// Of a/b and c/d in lowest terms. Only a factor that both denominators have can cancel.
    fn short_sum([a, b, c, d]: [i64; 4]) -> Self {
        let shared = common_factor(b, d);
        let numerator = i128::from(a) * i128::from(d / shared) + i128::from(c) * i128::from(b / shared);
        if shared == 1 {
            return Self::of_lowest_terms(numerator, i128::from(b) * i128::from(d));
        }
        let cancelled = common_factor((numerator % i128::from(shared)) as i64, shared);
        Self::of_lowest_terms(numerator / i128::from(cancelled), i128::from(b / shared) * i128::from(d / cancelled))
    }

    /// Likewise. Each numerator can cancel only against the other denominator.
    fn short_product([a, b, c, d]: [i64; 4]) -> Self {
        let (first, second) = (common_factor(a, d), common_factor(c, b));
        Self::of_lowest_terms(
            i128::from(a / first) * i128::from(c / second),
            i128::from(b / second) * i128::from(d / first),
        )
    }

    /// Pays for the memory of a fraction that has just been made, so that the limit on work bounds that too.
    #[inline]
    pub fn paid(self, meter: &Meter) -> Found<Self> {
        if let Self::Big(x) = &self {
            meter.charge(8 + (x.numer().bits() + x.denom().bits()) as usize / 64)?;
        }
        Ok(self)
    }

    /// The number, if it is held as a fraction.
    pub fn fraction(&self) -> Option<Q> {
        self.as_fraction().map(Cow::into_owned)
    }

    fn as_fraction(&self) -> Option<Cow<'_, Q>> {
        match self {
            Self::Small(numerator, denominator) => {
                Some(Cow::Owned(Q::new_raw((*numerator).into(), (*denominator).into())))
            }
            Self::Big(x) => Some(Cow::Borrowed(x)),
            Self::Real(_) | Self::Linear(_) | Self::Float(_) => None,
        }
    }

    /// The number, if it can be proved to be a fraction.
    pub fn rational(&self, meter: &Meter) -> Option<Q> {
        match self {
            Self::Float(x) => meter.is_approximate().then(|| x.fraction()),
            _ => self.fraction().or_else(|| identity::rational(self, meter)),
        }
    }

    /// Whether it is held as the fraction 0.
    pub fn is_zero(&self) -> bool {
        matches!(self, Self::Small(0, _))
    }

    /// Whether both are held as the same fraction, or are the same recipe.
    pub fn is_same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Small(a, b), Self::Small(c, d)) => (a, b) == (c, d),
            (Self::Big(x), Self::Big(y)) => x.numer() == y.numer() && x.denom() == y.denom(),
            (Self::Real(x), Self::Real(y)) => Arc::ptr_eq(x, y),
            _ => false,
        }
    }

    /// Whether its form shows that it is positive.
    pub fn is_positive(&self) -> bool {
        match self {
            Self::Small(numerator, _) => *numerator > 0,
            Self::Big(x) => x.is_positive(),
            Self::Real(real) => real.is_positive,
            Self::Linear(_) | Self::Float(_) => false,
        }
    }

    fn rough(&self) -> Rough {
        match self {
            Self::Small(numerator, denominator) => Rough::of_small(*numerator, *denominator),
            Self::Big(x) => Rough::of_fraction(x).not_negative(x.is_positive()),
            Self::Real(real) => real.rough,
            Self::Linear(_) | Self::Float(_) => Rough { lower: f64::NEG_INFINITY, upper: f64::INFINITY },
        }
    }

    /// A finite float near it, to guide a search.
    pub fn approximate(&self) -> f64 {
        self.approximate_towards(Ordering::Equal)
    }

    /// The same, unless cancellation or the range of doubles has left few digits known. Then it errs to this side.
    pub fn approximate_towards(&self, side: Ordering) -> f64 {
        if let Self::Small(numerator, denominator) = self {
            return *numerator as f64 / *denominator as f64;
        }
        let Rough { lower, upper } = match self {
            Self::Float(x) => Rough { lower: x.value - x.noise, upper: x.value + x.noise },
            _ => self.rough(),
        };
        let middle = f64::midpoint(lower.clamp(-1e300, 1e300), upper.clamp(-1e300, 1e300));
        match side {
            _ if upper - lower <= 1e-9 * middle.abs() && middle.abs() < 1e300 => middle,
            Ordering::Less => lower.clamp(-1e307, 1e300),
            Ordering::Equal => middle,
            Ordering::Greater => upper.clamp(-1e300, 1e307),
        }
    }

    fn enclose(&self, bits: u64, meter: &Meter) -> Found<Interval> {
        match self {
            Self::Real(real) => real.enclose(bits, meter),
            _ => self.fraction().map(Interval::from).ok_or_else(nonlinear),
        }
    }

    /// The enclosure to report: exact if it can be proved to be a fraction.
    pub fn enclosure(&self, meter: &Meter) -> Option<Interval> {
        let enclosed = || self.enclose(PRECISION, meter).ok().or_else(|| self.rough().interval());
        self.rational(meter).map(Interval::from).or_else(enclosed)
    }

    /// It takes `self` whole, so that a long sum that is linear in a policy grows in place.
    pub fn add(self, other: &Self, meter: &Meter) -> Found<Self> {
        match (self, other) {
            (Self::Small(0, _), y) => Ok(y.clone()),
            (x, Self::Small(0, _)) => Ok(x),
            (Self::Small(a, b), Self::Small(c, d)) if stays_exact([b, *d], meter) => {
                Self::short_sum([a, b, *c, *d]).paid(meter)
            }
            (Self::Linear(x), y) => Linear::add(x, y, meter),
            (x, Self::Linear(y)) => Linear::add(y.clone(), &x, meter),
            (x, y) if meter.is_approximate() => x.float()?.add(y.float()?),
            (x, y) => match x.as_fraction().zip(y.as_fraction()) {
                Some((x, y)) => long::add(&x, &y, meter),
                None => {
                    let (rough, signs) = (x.rough().add(y.rough()), [&x, y]);
                    let is_positive =
                        signs.iter().any(|x| x.is_positive()) && signs.iter().all(|x| x.rough().lower >= 0.0);
                    Real::made(Recipe::Sum(x, y.clone()), rough, is_positive, meter)
                }
            },
        }
    }

    pub fn multiply(&self, other: &Self, meter: &Meter) -> Found<Self> {
        match (self, other) {
            (Self::Small(0, _), _) | (_, Self::Small(0, _)) => Ok(Self::ZERO),
            (Self::Small(1, 1), x) | (x, Self::Small(1, 1)) => Ok(x.clone()),
            (Self::Small(a, b), Self::Small(c, d)) if stays_exact([*b, *d], meter) => {
                Self::short_product([*a, *b, *c, *d]).paid(meter)
            }
            (Self::Linear(_), Self::Linear(_)) => Err(nonlinear()),
            (Self::Linear(x), factor) | (factor, Self::Linear(x)) => x.scale(factor, meter),
            (x, y) if meter.is_approximate() => x.float()?.multiply(y.float()?),
            (x, y) => match x.as_fraction().zip(y.as_fraction()) {
                Some((x, y)) => long::multiply(&x, &y, meter),
                None => {
                    let (rough, is_positive) = (x.rough().multiply(y.rough()), x.is_positive() && y.is_positive());
                    Real::made(Recipe::Product(x.clone(), y.clone()), rough, is_positive, meter)
                }
            },
        }
    }

    pub fn negate(&self, meter: &Meter) -> Found<Self> {
        match self {
            Self::Small(numerator, denominator) => Ok(Self::Small(-numerator, *denominator)),
            Self::Float(x) => Ok(Self::Float(Float { value: -x.value, ..*x })),
            _ => self.multiply(&Self::Small(-1, 1), meter),
        }
    }

    pub fn subtract(self, other: &Self, meter: &Meter) -> Found<Self> {
        if self.is_same(other) { Ok(Self::ZERO) } else { self.add(&other.negate(meter)?, meter) }
    }

    pub fn divide(&self, other: &Self, meter: &Meter) -> Found<Self> {
        self.multiply(&other.reciprocal(meter)?, meter)
    }

    pub fn total<'a>(terms: impl IntoIterator<Item = &'a Self>, meter: &Meter) -> Found<Self> {
        let mut sum = Sum::EMPTY;
        for term in terms {
            meter.charge(1)?;
            sum.add(term, meter)?;
        }
        sum.total(meter)
    }
}
