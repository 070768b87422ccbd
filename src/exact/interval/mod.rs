//! Closed intervals of rationals. Every operation encloses its true result.

mod functions;

use super::{Q, Z, ratio};
pub(crate) use functions::PRECISION;
use functions::{exp, ln, root, round_down};
use num_traits::{Signed, ToPrimitive, Zero};
use std::fmt;
use std::ops::{Add, Div, Mul, Sub};

/// A proved enclosure of a real number. It is exact when its ends agree.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Interval {
    lower: Q,
    upper: Q,
}

impl Interval {
    pub(crate) fn new(lower: Q, upper: Q) -> Self {
        assert!(lower <= upper, "proved bounds cross: {lower} > {upper}");
        Self { lower, upper }
    }

    /// Both ends as fractions, for a file.
    pub(crate) fn to_ends(&self) -> [String; 2] {
        [&self.lower, &self.upper].map(Q::to_string)
    }

    pub(crate) fn from_ends(ends: [String; 2]) -> Result<Self, String> {
        match ends.map(|end| end.parse()) {
            [Ok(lower), Ok(upper)] if lower <= upper => Ok(Self { lower, upper }),
            _ => Err("an interval is malformed".to_owned()),
        }
    }

    /// The proved lower bound.
    pub fn lower(&self) -> &Q {
        &self.lower
    }

    /// The proved upper bound.
    pub fn upper(&self) -> &Q {
        &self.upper
    }

    /// The number itself, if the ends agree.
    pub fn exact(&self) -> Option<&Q> {
        (self.lower == self.upper).then_some(&self.lower)
    }

    /// A float near the midpoint, or `None` past the range of floats.
    pub fn approx(&self) -> Option<f64> {
        let (a, b) = (&self.lower, &self.upper);
        let middle = Q::new_raw(a.numer() * b.denom() + b.numer() * a.denom(), a.denom() * b.denom() * 2);
        middle.to_f64().filter(|x| x.is_finite() && (*x != 0.0 || middle.is_zero()))
    }

    /// Encloses the smaller of two numbers.
    pub(crate) fn least(self, other: Self) -> Self {
        Self { lower: self.lower.min(other.lower), upper: self.upper.min(other.upper) }
    }

    /// Encloses the larger of two numbers.
    pub(crate) fn greatest(self, other: Self) -> Self {
        Self { lower: self.lower.max(other.lower), upper: self.upper.max(other.upper) }
    }

    /// What two enclosures of the same number prove together.
    pub(crate) fn meet(self, other: Self) -> Self {
        Self::new(self.lower.max(other.lower), self.upper.min(other.upper))
    }

    /// Rounds long ends outwards to `bits` significant bits.
    pub(crate) fn rounded(&self, bits: u64) -> Self {
        Self { lower: round_down(&self.lower, bits), upper: -round_down(&-&self.upper, bits) }
    }

    /// As [`Self::rounded`], but an exact number stays exact.
    pub(crate) fn tidy(self) -> Self {
        if self.exact().is_some() { self } else { self.rounded(64) }
    }

    /// Encloses the least integer that is no smaller.
    pub(crate) fn ceil(&self) -> Self {
        Self { lower: self.lower.ceil(), upper: self.upper.ceil() }
    }

    /// A power of a non-negative number.
    pub(crate) fn pow(&self, exponent: usize) -> Self {
        assert!(!self.lower.is_negative());
        let power = |x: &Q| num_traits::Pow::pow(x, exponent);
        Self { lower: power(&self.lower), upper: power(&self.upper) }
    }

    /// The root of a non-negative number; exact when it is rational.
    pub(crate) fn sqrt(&self) -> Self {
        self.root_to(2, PRECISION)
    }

    /// The natural logarithm of a positive number. Its sign is known wherever the number is not 1.
    pub(crate) fn ln(&self) -> Self {
        self.ln_to(PRECISION)
    }

    /// As [`Self::ln`], to about this many bits.
    pub(crate) fn ln_to(&self, bits: u64) -> Self {
        self.rising(|x| ln(x, bits))
    }

    /// The `degree`-th root of a non-negative number, to about this many bits; exact when it is rational.
    pub(crate) fn root_to(&self, degree: u32, bits: u64) -> Self {
        Self { lower: root(&self.lower, degree, bits).0, upper: root(&self.upper, degree, bits).1 }
    }

    /// The exponential, to about this many bits. The caller keeps the argument small enough for the result to fit.
    pub(crate) fn exp_to(&self, bits: u64) -> Self {
        self.rising(|x| exp(x, bits))
    }

    /// The image under an increasing function, which encloses its value at a point.
    fn rising(&self, function: impl Fn(&Q) -> Self) -> Self {
        match self.exact() {
            Some(x) => function(x),
            None => Self { lower: function(&self.lower).lower, upper: function(&self.upper).upper },
        }
    }

    fn hull(corners: [Q; 4]) -> Self {
        let [lower, _, _, upper] = {
            let mut sorted = corners;
            sorted.sort();
            sorted
        };
        Self { lower, upper }
    }
}

/// The fraction if it is exact, and else `[lower, upper]` in fractions.
impl fmt::Display for Interval {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.exact() {
            Some(x) => write!(f, "{x}"),
            None => write!(f, "[{}, {}]", self.lower, self.upper),
        }
    }
}

impl From<Q> for Interval {
    fn from(x: Q) -> Self {
        Self { lower: x.clone(), upper: x }
    }
}

impl From<Z> for Interval {
    fn from(n: Z) -> Self {
        Q::from_integer(n).into()
    }
}

impl From<usize> for Interval {
    fn from(n: usize) -> Self {
        super::count(n).into()
    }
}

impl<T: Into<Interval>> Add<T> for Interval {
    type Output = Self;
    fn add(self, other: T) -> Self {
        let other = other.into();
        let plus = |x: &Q, y: &Q| ratio(x.numer() * y.denom() + y.numer() * x.denom(), x.denom() * y.denom());
        Self { lower: plus(&self.lower, &other.lower), upper: plus(&self.upper, &other.upper) }
    }
}

impl<T: Into<Interval>> Sub<T> for Interval {
    type Output = Self;
    fn sub(self, other: T) -> Self {
        let other = other.into();
        self.add(Self { lower: -other.upper, upper: -other.lower })
    }
}

impl<T: Into<Interval>> Mul<T> for Interval {
    type Output = Self;
    fn mul(self, other: T) -> Self {
        let (Self { lower: a, upper: b }, Self { lower: c, upper: d }) = (self, other.into());
        let times = |x: &Q, y: &Q| ratio(x.numer() * y.numer(), x.denom() * y.denom());
        if !a.is_negative() && !c.is_negative() {
            return Self { lower: times(&a, &c), upper: times(&b, &d) };
        }
        Self::hull([times(&a, &c), times(&a, &d), times(&b, &c), times(&b, &d)])
    }
}

/// # Panics
/// If the divisor's interval holds zero.
impl<T: Into<Interval>> Div<T> for Interval {
    type Output = Self;
    fn div(self, other: T) -> Self {
        let other = other.into();
        assert!(other.lower.is_positive() || other.upper.is_negative(), "division by an interval around zero");
        self.mul(Self { lower: other.upper.recip(), upper: other.lower.recip() })
    }
}

impl From<&Interval> for Interval {
    fn from(x: &Interval) -> Self {
        x.clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::exact::{parse_number, q};
    use itertools::{Itertools, iproduct};

    fn between(lower: i64, upper: i64) -> Interval {
        Interval::new(q(lower, 3), q(upper, 3))
    }

    #[test]
    fn each_operation_gives_the_hull_of_its_corners() {
        let all = [(-7, -2), (-5, 0), (-1, 4), (0, 2), (2, 2), (5, 8)].map(|(lower, upper)| between(lower, upper));
        for (x, y) in iproduct!(all.clone(), all) {
            let hull = |operation: fn(Q, Q) -> Q| {
                let corners = iproduct!([&x.lower, &x.upper], [&y.lower, &y.upper]);
                let (lower, upper) =
                    corners.map(|(a, b)| operation(a.clone(), b.clone())).minmax().into_option().unwrap();
                Interval::new(lower, upper)
            };
            assert_eq!([x.clone() + &y, x.clone() - &y, x.clone() * &y], [Q::add, Q::sub, Q::mul].map(hull));
            assert_eq!([x.clone().least(y.clone()), x.clone().greatest(y.clone())], [Q::min, Q::max].map(hull));
            if (&y.lower * &y.upper).is_positive() {
                assert_eq!(x.clone() / &y, hull(Q::div));
            }
        }
    }

    #[test]
    #[should_panic(expected = "around zero")]
    fn a_divisor_that_may_be_zero_stops_the_program() {
        _ = between(1, 2) / between(-1, 1);
    }

    #[test]
    fn rising_functions_take_each_end_outwards() {
        let x = between(2, 7);
        assert_eq!(
            [x.ceil(), x.pow(2), x.clone().meet(between(4, 9))],
            [between(3, 9), Interval::new(q(4, 9), q(49, 9)), between(4, 7)]
        );
        for there_and_back in
            [x.ln().exp_to(PRECISION), x.exp_to(PRECISION).ln(), x.root_to(3, PRECISION).pow(3), x.sqrt().pow(2)]
        {
            assert!(there_and_back.lower < x.lower && x.upper < there_and_back.upper);
            assert!(there_and_back.upper - there_and_back.lower < q(5_000_001, 3_000_000));
        }
        assert_eq!(Interval::from(q(9, 4)).sqrt().exact(), Some(&q(3, 2)));
    }

    #[test]
    fn tidying_widens_only_what_is_not_exact() {
        let long = parse_number("1e-40").unwrap() + q(1, 3);
        assert_eq!(Interval::from(long.clone()).tidy().exact(), Some(&long));
        let tidy = Interval::new(-&long, long.clone()).tidy();
        assert!(
            tidy.exact().is_none() && *tidy.lower() < -&long && long < *tidy.upper() && tidy.upper.numer().bits() <= 65
        );
    }

    #[test]
    fn the_float_is_the_midpoint_where_floats_reach() {
        let of = |x| Interval::from(parse_number(x).unwrap()).approx();
        assert_eq!(Interval::new(q(3, 4), q(7, 2)).approx(), Some(2.125));
        assert_eq!([of("0"), of("1e400"), of("1e-400")], [Some(0.0), None, None]);
    }

    #[test]
    fn ends_are_shown_and_read_back_or_refused() {
        assert_eq!([between(2, 2).to_string(), between(-1, 3).to_string()], ["2/3", "[-1/3, 1]"]);
        assert_eq!(Interval::from_ends(between(-1, 3).to_ends()), Ok(between(-1, 3)));
        assert_eq!(Interval::from_ends(between(2, 2).to_ends()), Ok(between(2, 2)));
        assert!([["2", "1"], ["0", "1/0"]].iter().all(|ends| Interval::from_ends(ends.map(str::to_owned)).is_err()));
    }
}
