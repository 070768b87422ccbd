//! Sixteen numbers at a time, and elementary functions that vectorise.
//!
//! Every sum has a fixed order and every function is built from correctly rounded operations, so a
//! result has the same bits on any processor, and in the CUDA kernels.

use std::f32::consts::{FRAC_1_SQRT_2, FRAC_PI_2, LN_2, LOG2_E};

pub const LANES: usize = 16;
pub type Lanes = [f32; LANES];
pub type Words = [u32; LANES];

/// The number 1 in the fixed point of [`fixed`].
pub const ONE: f32 = (1 << 23) as f32;

/// Runs `work` with the best vector instructions of this processor. They reach only the code that
/// is inlined into it, so `work` and what it calls are `#[inline(always)]`.
#[inline(always)]
pub fn vectorised<T>(work: impl FnOnce() -> T) -> T {
    pulp::Arch::new().dispatch(work)
}

/// As `array::from_fn`, which is not always inlined.
#[inline(always)]
pub fn each<T: Copy + Default>(entry: impl Fn(usize) -> T) -> [T; LANES] {
    let mut all = [T::default(); LANES];
    for (i, x) in all.iter_mut().enumerate() {
        *x = entry(i);
    }
    all
}

/// The sum, by folding in half.
#[inline(always)]
pub fn total(mut x: Lanes) -> f32 {
    for half in [8, 4, 2, 1] {
        for i in 0..half {
            x[i] += x[i + half];
        }
    }
    x[0]
}

/// A number from 0 to 1 as an integer, so that its sums do not depend on their order.
#[inline(always)]
pub fn fixed(x: f32) -> u32 {
    (x + 1.0).to_bits().wrapping_sub(1f32.to_bits())
}

/// `f32::max` without its care for NaN, which costs instructions.
#[inline(always)]
pub fn greater(x: f32, y: f32) -> f32 {
    if x > y { x } else { y }
}

#[inline(always)]
pub fn lesser(x: f32, y: f32) -> f32 {
    if x < y { x } else { y }
}

#[inline(always)]
fn polynomial<const N: usize>(x: f32, highest_first: [f32; N]) -> f32 {
    let mut value = highest_first[0];
    for coefficient in &highest_first[1..] {
        value = value.mul_add(x, *coefficient);
    }
    value
}

/// For `x` up to 0. It stops falling at -30, which keeps products clear of slow subnormal numbers.
#[inline(always)]
pub fn exp(x: f32) -> f32 {
    // Adding this rounds to a whole number, and leaves that number in the lowest bits.
    const ROUNDER: f32 = 1.5 * ONE;
    let x = greater(x, -30.0);
    let rounded = x.mul_add(LOG2_E, ROUNDER);
    let rest = (rounded - ROUNDER).mul_add(-LN_2, x);
    let near_one = polynomial(rest, [1.0 / 720.0, 1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0]);
    f32::from_bits(near_one.to_bits().wrapping_add(rounded.to_bits() << 23))
}

/// For a positive, normal `x`.
#[inline(always)]
pub fn ln(x: f32) -> f32 {
    let exponent = x.to_bits().wrapping_sub(FRAC_1_SQRT_2.to_bits()).cast_signed() >> 23;
    let near_one = f32::from_bits(x.to_bits().wrapping_sub(exponent.cast_unsigned() << 23));
    let s = (near_one - 1.0) / (near_one + 1.0);
    (exponent as f32).mul_add(LN_2, s * polynomial(s * s, [2.0 / 9.0, 2.0 / 7.0, 2.0 / 5.0, 2.0 / 3.0, 2.0]))
}

/// The point of the unit circle that random bits pick: 24 bits within a quarter, and 2 for which.
#[inline(always)]
pub fn circle(bits: u32) -> [f32; 2] {
    let angle = (bits.cast_signed() >> 8) as f32 * (FRAC_PI_2 / (2.0 * ONE));
    let square = angle * angle;
    let cos = polynomial(square, [1.0 / 40320.0, -1.0 / 720.0, 1.0 / 24.0, -0.5, 1.0]);
    let sin = angle * polynomial(square, [-1.0 / 5040.0, 1.0 / 120.0, -1.0 / 6.0, 1.0]);
    let signed = |x: f32| f32::from_bits(x.to_bits() ^ (bits << 31));
    if bits & 2 == 0 { [signed(cos), signed(sin)] } else { [signed(sin), signed(cos)] }
}

#[cfg(test)]
mod tests {
    use super::*;
    use approx::assert_relative_eq;

    #[test]
    fn functions_agree_with_the_standard_library() {
        for i in 0..=3000 {
            let x = i as f32 / -100.0;
            assert_relative_eq!(f64::from(exp(x)), f64::from(x).exp(), max_relative = 5e-7);
            assert_relative_eq!(f64::from(ln(x.exp())), f64::from(x.exp()).ln(), max_relative = 5e-7);
        }
        assert_eq!((exp(f32::NEG_INFINITY), exp(0.0), ln(1.0)), (exp(-30.0), 1.0, 0.0));
        for bits in (0..u32::MAX).step_by(4_000_004).map(|bits| bits & !255) {
            let angle = f64::from(bits.cast_signed()) / 2f64.powi(33) * std::f64::consts::PI;
            let (sin, cos) = angle.sin_cos();
            for (quarter, expected) in (0..).zip([[cos, sin], [-cos, -sin], [sin, cos], [-sin, -cos]]) {
                assert_relative_eq!(circle(bits | quarter).map(f64::from)[..], expected[..], epsilon = 5e-7);
            }
        }
    }

    #[test]
    fn fixed_point_covers_both_ends() {
        assert_eq!([0.0, 0.25, 1.0].map(|x| fixed(x) as f32 / ONE), [0.0, 0.25, 1.0]);
    }
}
