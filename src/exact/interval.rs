//! Closed intervals of rationals. Every operation encloses its true result.

use super::{Q, Z, q, ratio};
use num_integer::Integer;
use num_traits::{One, Signed, ToPrimitive, Zero};
use std::ops::{Add, Div, Mul, Sub};
use std::sync::LazyLock;

/// Significant bits of a root or logarithm.
const PRECISION: u64 = 96;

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
        self.root(2)
    }

    /// The natural logarithm of a positive number.
    pub(crate) fn ln(&self) -> Self {
        self.rising(ln)
    }

    /// The `degree`-th root of a non-negative number; exact when it is rational.
    pub(crate) fn root(&self, degree: u32) -> Self {
        Self { lower: root(&self.lower, degree).0, upper: root(&self.upper, degree).1 }
    }

    /// The exponential. The caller keeps the argument small enough for the result to fit.
    pub(crate) fn exp(&self) -> Self {
        self.rising(exp)
    }

    /// The image under an increasing function, which encloses its value at a point.
    fn rising(&self, function: fn(&Q) -> Self) -> Self {
        self.exact()
            .map_or_else(|| Self { lower: function(&self.lower).lower, upper: function(&self.upper).upper }, function)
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

/// About the base-2 logarithm of `|x|`, within 1.
fn magnitude(x: &Q) -> i64 {
    x.numer().bits() as i64 - x.denom().bits() as i64
}

/// `floor(x * 2^shift)`.
fn scaled_floor(x: &Q, shift: i64) -> Z {
    match usize::try_from(shift) {
        Ok(up) => (x.numer() << up).div_floor(x.denom()),
        Err(_) => x.numer().div_floor(&(x.denom() << shift.unsigned_abs())),
    }
}

/// `n / 2^shift`.
fn unscaled(n: Z, shift: i64) -> Q {
    match usize::try_from(shift) {
        Ok(down) => ratio(n, Z::one() << down),
        Err(_) => Q::from_integer(n << shift.unsigned_abs()),
    }
}

fn round_down(x: &Q, bits: u64) -> Q {
    if x.numer().bits().max(x.denom().bits()) <= bits {
        return x.clone();
    }
    let shift = bits as i64 - magnitude(x);
    unscaled(scaled_floor(x, shift), shift)
}

fn root(x: &Q, degree: u32) -> (Q, Q) {
    assert!(!x.is_negative(), "the root of a negative number");
    let (top, bottom) = (x.numer().nth_root(degree), x.denom().nth_root(degree));
    if &top.pow(degree) == x.numer() && &bottom.pow(degree) == x.denom() {
        let root = Q::new_raw(top, bottom);
        return (root.clone(), root);
    }
    let shift = PRECISION as i64 - magnitude(x) / i64::from(degree);
    let root = scaled_floor(x, i64::from(degree) * shift).nth_root(degree);
    (unscaled(root.clone(), shift), unscaled(root + 1, shift))
}

fn exp(x: &Q) -> Interval {
    if x.is_zero() {
        return 1.into();
    }
    // |x| = 2^k y with y < 1/2, so each term of the series is under half of the one before.
    let (halvings, bits) = ((magnitude(x) + 2).max(0), PRECISION as i64 + 64);
    let y = scaled_floor(&x.abs(), bits - halvings);
    let (mut term, mut total, mut terms) = (Z::one() << bits, Z::zero(), 0u32);
    while !term.is_zero() {
        total += &term;
        terms += 1;
        term = ((term * &y) >> bits) / terms;
    }
    // Each term is short by less than 2 units and the tail is below 4. Rounding y lost less than 2.
    let upper = &total + (2 * terms + 6);
    let series = Interval::new(unscaled(total, bits), unscaled(upper, bits));
    let whole = (0..halvings).fold(series, |power, _| (power.clone() * power).rounded(bits as u64));
    if x.is_negative() { Interval::from(1) / whole } else { whole }
}

fn ln(x: &Q) -> Interval {
    assert!(x.is_positive(), "the logarithm of a number that is not positive");
    if x.is_one() {
        return 0.into();
    }
    // x = 2^k y with 1 <= y < 4, and ln y = 2 artanh((y - 1)/(y + 1)).
    let k = magnitude(x) - 1;
    let bits = PRECISION as i64 + 32;
    let y = scaled_floor(x, bits - k);
    let argument = |y: Z| {
        let one = Z::one() << bits;
        Q::new_raw(&y - &one, y + one)
    };
    let ln_y = Interval::new(twice_artanh(&argument(y.clone())).lower, twice_artanh(&argument(y + 1)).upper);
    static LN_2: LazyLock<Interval> = LazyLock::new(|| twice_artanh(&q(1, 3)));
    LN_2.clone() * Interval::from(q(k, 1)) + ln_y
}

/// `2 (z + z^3/3 + z^5/5 + ...)` for `0 <= z <= 3/5`, in fixed point.
fn twice_artanh(z: &Q) -> Interval {
    let bits = PRECISION as i64 + 32;
    let (top, bottom) = (z.numer() * z.numer(), z.denom() * z.denom());
    let (mut power, mut total, mut terms) = (scaled_floor(z, bits), Z::zero(), 0u32);
    while !power.is_zero() {
        total += &power / (2 * terms + 1);
        power = power * &top / &bottom;
        terms += 1;
    }
    // Each power is short by less than 1/(1 - z^2) < 2 units, so each term by less than 3. The
    // tail starts below 2 units and sums to less than 4.
    let upper = &total + (3 * terms + 4);
    Interval::new(unscaled(total, bits - 1), unscaled(upper, bits - 1))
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
    use crate::exact::parse_number;
    use crate::testing::property;

    #[test]
    fn logarithms_enclose_sixty_digit_values() {
        for (x, digits) in [
            ("2", "0.693147180559945309417232121458176568075500134360255254120680"),
            ("1/10", "-2.302585092994045684017991454684364207601101488628772976033328"),
            ("1e400", "921.034037197618273607196581873745683040440595451509190413331160"),
        ] {
            let (found, truth) = (ln(&parse_number(x).unwrap()), parse_number(digits).unwrap());
            assert!(found.lower < truth && truth < found.upper, "{x}");
            assert!(found.upper - found.lower < parse_number("1e-30").unwrap());
        }
    }

    #[test]
    fn exponentials_and_cube_roots_enclose_sixty_digit_values() {
        let of = |x: &str| Interval::from(parse_number(x).unwrap());
        for (found, digits) in [
            (of("1").exp(), "2.71828182845904523536028747135266249775724709369995957496697e0"),
            (of("-1/3").exp(), "7.16531310573789250425604096925379667453112059821479157140870e-1"),
            (of("1000").exp(), "1.97007111401704699388887935224332312531693798532384578995280e434"),
            (of("2/7").root(3), "6.58633756008349509953528013991524990356910799858832407843351e-1"),
        ] {
            let truth = parse_number(digits).unwrap();
            assert!(found.lower < truth && truth < found.upper, "{digits}");
            assert!((found.upper - found.lower) / truth < parse_number("1e-27").unwrap());
        }
    }

    #[test]
    fn roots_logarithms_and_rounding_enclose() {
        fn encloses(top: u64, bottom: u64) -> bool {
            let x = Q::new(Z::from(top) + 1, Z::from(bottom) + 1);
            let (low, high) = root(&x, 2);
            let (twice, of_square) = (ln(&x) * 2, ln(&(&x * &x)));
            let near = Interval::from(-&x).rounded(10);
            approx::assert_abs_diff_eq!(ln(&x).approx().unwrap(), x.to_f64().unwrap().ln(), epsilon = 1e-12);
            (&low * &low <= x && x <= &high * &high)
                && (twice.lower <= of_square.upper && of_square.lower <= twice.upper)
                && (near.lower <= -&x && -x <= near.upper)
        }
        property(encloses as fn(_, _) -> _);
    }

    #[test]
    fn rational_roots_are_exact_and_signs_are_kept() {
        assert_eq!(Interval::from(q(9, 4)).sqrt().exact(), Some(&q(3, 2)));
        let product = Interval::new(q(-1, 1), q(2, 1)) * Interval::new(q(-3, 1), q(1, 1));
        assert_eq!(product, Interval::new(q(-6, 1), q(3, 1)));
        assert_eq!(Interval::from(parse_number("1e400").unwrap()).approx(), None);
    }
}
