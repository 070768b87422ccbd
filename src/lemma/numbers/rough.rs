//! Intervals whose ends are doubles, rounded outwards after every operation.
//!
//! IEEE 754 rounds sums, products, quotients and square roots correctly, so one step outwards
//! encloses each. Nothing else of the platform is relied on: logarithms and exponentials are series
//! with a bound on the rest.

use crate::exact::{Interval, Q};
use num_traits::ToPrimitive;

/// An end is infinite where there is no bound, or none that a double can hold.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rough {
    pub lower: f64,
    pub upper: f64,
}

const LN_2: Rough = Rough { lower: std::f64::consts::LN_2.next_down(), upper: std::f64::consts::LN_2.next_up() };

impl Rough {
    fn point(x: f64) -> Self {
        Self { lower: x, upper: x }
    }

    fn outward(lower: f64, upper: f64) -> Self {
        let lower = if lower.is_nan() { f64::NEG_INFINITY } else { lower.next_down() };
        Self { lower, upper: if upper.is_nan() { f64::INFINITY } else { upper.next_up() } }
    }

    pub fn of_small(numerator: i64, denominator: i64) -> Self {
        let whole =
            |n: i64| if n.unsigned_abs() < 1 << 53 { Self::point(n as f64) } else { Self::outward(n as f64, n as f64) };
        if denominator == 1 { whole(numerator) } else { whole(numerator).multiply(whole(denominator).reciprocal()) }
    }

    pub fn of_fraction(x: &Q) -> Self {
        let near = x.to_f64().unwrap_or(f64::NAN);
        Self::outward(near, near)
    }

    pub fn of_interval(x: &Interval) -> Self {
        Self { lower: Self::of_fraction(x.lower()).lower, upper: Self::of_fraction(x.upper()).upper }
    }

    /// `None` if an end is infinite.
    pub fn interval(self) -> Option<Interval> {
        Some(Interval::new(Q::from_float(self.lower)?, Q::from_float(self.upper)?))
    }

    /// Takes back a step below zero, of a number that is known not to be negative.
    pub fn not_negative(self, is_known: bool) -> Self {
        Self { lower: if is_known { self.lower.max(0.0) } else { self.lower }, ..self }
    }

    pub fn add(self, other: Self) -> Self {
        Self::outward(self.lower + other.lower, self.upper + other.upper)
            .not_negative(self.lower >= 0.0 && other.lower >= 0.0)
    }

    pub fn multiply(self, other: Self) -> Self {
        // An infinite end is not attained, so its product with 0 is 0.
        let times = |x: f64, y: f64| if x == 0.0 || y == 0.0 { 0.0 } else { x * y };
        let [a, b] = [self.lower, self.upper].map(|x| [times(x, other.lower), times(x, other.upper)]);
        Self::outward(a[0].min(a[1]).min(b[0].min(b[1])), a[0].max(a[1]).max(b[0].max(b[1])))
            .not_negative(self.lower >= 0.0 && other.lower >= 0.0)
    }

    /// Of a number that is not zero.
    pub fn reciprocal(self) -> Self {
        if self.lower >= 0.0 {
            Self::outward(1.0 / self.upper.abs(), 1.0 / self.lower.abs()).not_negative(true)
        } else if self.upper < 0.0 {
            Self::outward(1.0 / self.upper, 1.0 / self.lower)
        } else {
            Self::outward(f64::NAN, f64::NAN)
        }
    }

    pub fn max(self, other: Self) -> Self {
        Self { lower: self.lower.max(other.lower), upper: self.upper.max(other.upper) }
    }

    pub fn power(self, exponent: u64) -> Self {
        let raise = |x: f64| {
            (0..u64::BITS - exponent.leading_zeros()).rev().fold(Self::point(1.0), |power, place| {
                let square = power.multiply(power);
                if exponent >> place & 1 == 1 { square.multiply(Self::point(x)) } else { square }
            })
        };
        if exponent % 2 == 1 {
            return Self { lower: raise(self.lower).lower, upper: raise(self.upper).upper };
        }
        let (least, most) = (self.lower.max(-self.upper).max(0.0), self.upper.max(-self.lower));
        Self { lower: raise(least).lower, upper: raise(most).upper }
    }

    /// Of a number that is not negative.
    pub fn root(self, degree: u32) -> Self {
        if degree == 2 {
            return Self::outward(self.lower.max(0.0).sqrt(), self.upper.sqrt()).not_negative(true);
        }
        self.ln().multiply(Self::of_small(1, degree.into())).exp()
    }

    /// Of a positive number.
    pub fn ln(self) -> Self {
        let lower =
            if self.lower >= f64::MIN_POSITIVE { ln(self.lower.min(f64::MAX)).lower } else { f64::NEG_INFINITY };
        let upper = if self.upper.is_finite() { ln(self.upper.max(f64::MIN_POSITIVE)).upper } else { f64::INFINITY };
        Self { lower, upper }
    }

    pub fn exp(self) -> Self {
        const FAR: f64 = 700.0;
        let lower = if self.lower >= -FAR { exp(self.lower.min(FAR)).lower } else { 0.0 };
        Self { lower, upper: if self.upper <= FAR { exp(self.upper.max(-FAR)).upper } else { f64::INFINITY } }
    }
}

/// Of a positive normal double: x = 2^k y with 1 <= y < 2, and ln y = 2 artanh z for z = (y - 1)/(y + 1) < 1/3.
fn ln(x: f64) -> Rough {
    const TERMS: i64 = 18;
    let k = (x.to_bits() >> 52) as i64 - 1023;
    let y = f64::from_bits(x.to_bits() & ((1 << 52) - 1) | 1.0f64.to_bits());
    let z = Rough::point(y).add(Rough::point(-1.0)).multiply(Rough::point(y).add(Rough::point(1.0)).reciprocal());
    let square = z.multiply(z);
    // What follows the last term, in units of its own first power of z, is between 0 and 1.
    let rest = Rough { lower: 0.0, upper: 1.0 };
    let series = (0..TERMS).rev().fold(rest, |sum, n| sum.multiply(square).add(Rough::of_small(2, 2 * n + 1)));
    series.multiply(z).add(LN_2.multiply(Rough::of_small(k, 1)))
}

/// For |x| <= 700: x = k ln 2 + y with |y| < 1/2.
fn exp(x: f64) -> Rough {
    const TERMS: i64 = 16;
    let k = (x / std::f64::consts::LN_2).round() as i64;
    let y = Rough::point(x).add(LN_2.multiply(Rough::of_small(-k, 1)));
    // What follows the last term, in units of its own first term, is between 0 and 2.
    let rest = Rough { lower: 0.0, upper: 2.0 };
    let series =
        (1..=TERMS).rev().fold(rest, |sum, n| sum.multiply(y).multiply(Rough::of_small(1, n)).add(Rough::point(1.0)));
    series.multiply(Rough::point(f64::from_bits(((k + 1023) as u64) << 52)))
}
