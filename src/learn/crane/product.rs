//! Long products of probabilities, enclosed between binary fractions of 64 bits.

use crate::exact::{Interval, Q, Z, count, q};
use num_traits::{ToPrimitive, Zero};
use serde::{Deserialize, Serialize};
use std::f64::consts::LN_2;

/// The number `digits · 2^exponent`. The top bit of `digits` is set, so the derived order is that
/// of the numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Binary {
    exponent: i64,
    digits: u64,
}

impl Binary {
    const ONE: Self = Self { exponent: -63, digits: 1 << 63 };

    /// `digits` has at least 64 bits.
    fn rounded(digits: u128, exponent: i64, upward: bool) -> Self {
        let extra = 64 - digits.leading_zeros();
        let kept = (digits >> extra) + u128::from(upward && digits.trailing_zeros() < extra);
        let carry = (kept >> 64) as u32;
        Self { exponent: exponent + i64::from(extra + carry), digits: (kept >> carry) as u64 }
    }

    pub fn times(self, other: Self, upward: bool) -> Self {
        Self::rounded(u128::from(self.digits) * u128::from(other.digits), self.exponent + other.exponent, upward)
    }

    /// A number that is proved to be at least e^β, and is within 2 parts in 10⁹ of it.
    pub fn above_exp(beta: f32) -> Self {
        let whole = (f64::from(beta) / LN_2).floor();
        let digits = ((f64::from(beta) - whole * LN_2 + 1e-9).exp() * 2f64.powi(40)).ceil() as i64;
        let exponent = whole as i64 - 40;
        let logarithm = Interval::from(q(digits, 1)).ln() + Interval::from(count(2)).ln() * q(exponent, 1);
        assert!(*logarithm.lower() >= Q::from_float(beta).expect("β is finite"), "the margin covers the rounding");
        Self::rounded((digits as u128) << 64, exponent - 64, true)
    }
}

/// A positive number lies from `lower` to `upper`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Product {
    pub lower: Binary,
    pub upper: Binary,
}

impl Product {
    pub const ONE: Self = Self { lower: Binary::ONE, upper: Binary::ONE };

    /// A fraction that is not negative; `None` if it is zero.
    pub fn of(numerator: &Z, denominator: &Z) -> Option<Self> {
        let shift = 100 + denominator.bits() as i64 - numerator.bits() as i64;
        let digits = (numerator << shift.max(0) as u64) / (denominator << (-shift).max(0) as u64);
        let digits = digits.to_u128().filter(|digits| !digits.is_zero())?;
        Some(Self { lower: Binary::rounded(digits, -shift, false), upper: Binary::rounded(digits + 1, -shift, true) })
    }

    pub fn times(self, other: Self) -> Self {
        Self { lower: self.lower.times(other.lower, false), upper: self.upper.times(other.upper, true) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use num_traits::Pow;

    fn exactly(x: Binary) -> Q {
        Q::from_integer(x.digits.into()) * Pow::pow(count(2), x.exponent)
    }

    #[test]
    fn a_product_is_enclosed_tightly() {
        let factors =
            (1..200).map(|k| q(k * k % 97 + 1, 3 * k + 98)).chain([q(1, 1), q(1, 4), q(i64::MAX - 1, i64::MAX)]);
        let (mut enclosed, mut exact) = (Product::ONE, q(1, 1));
        for factor in factors {
            enclosed = enclosed.times(Product::of(factor.numer(), factor.denom()).unwrap());
            exact *= factor;
            let (lower, upper) = (exactly(enclosed.lower), exactly(enclosed.upper));
            assert!(lower <= exact && exact <= upper && upper / lower < q(1, 1) + q(1, 1 << 50));
        }
        assert_eq!(Product::of(&0.into(), &7.into()), None);
    }

    #[test]
    fn rounding_up_may_carry() {
        assert_eq!(Binary::rounded(u128::MAX >> 1, -127, true), Binary::ONE);
    }

    #[test]
    fn the_slack_is_just_above_the_exponential() {
        let e = exactly(Binary::above_exp(1.0));
        assert!(q(2_718_281_828_460, 1_000_000_000_000) < e && e < q(2_718_281_834, 1_000_000_000));
        assert!([0.0, 1e-30, 0.693, 7.3, 1e6].map(Binary::above_exp).is_sorted());
    }
}
