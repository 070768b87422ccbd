//! Moving between fractions and integers, with as few greatest common divisors as possible.

use super::{Q, Z, gcd};
use num_integer::Integer;
use num_traits::{One, Signed, ToPrimitive, Zero};

/// The fraction `numerator / denominator`.
pub fn q(numerator: i64, denominator: i64) -> Q {
    Q::new(numerator.into(), denominator.into())
}

/// A count as a fraction.
pub fn count(n: usize) -> Q {
    Q::from_integer(n.into())
}

/// The least common multiple of two positive integers.
pub fn lcm(a: &Z, b: &Z) -> Z {
    if a.is_multiple_of(b) { a.clone() } else { a / gcd(a, b) * b }
}

/// `numerator / denominator` in lowest terms.
pub fn ratio(numerator: Z, denominator: Z) -> Q {
    assert!(!denominator.is_zero(), "division by zero");
    let divisor = gcd(&numerator, &denominator);
    let divisor = if denominator.is_negative() { -divisor } else { divisor };
    if divisor.is_one() {
        return Q::new_raw(numerator, denominator);
    }
    Q::new_raw(numerator / &divisor, denominator / divisor)
}

/// The least common denominator.
pub fn common_denominator<'a>(numbers: impl IntoIterator<Item = &'a Q>) -> Z {
    numbers.into_iter().fold(Z::one(), |all, x| if &all == x.denom() { all } else { lcm(&all, x.denom()) })
}

/// `x * denominator`, where `denominator` is a multiple of that of `x`.
pub fn numerator_over(x: &Q, denominator: &Z) -> Z {
    x.numer() * (denominator / x.denom())
}

/// The numerators over the least common denominator, and that denominator.
pub fn clear_denominators(numbers: &[Q]) -> (Vec<Z>, Z) {
    let denominator = common_denominator(numbers);
    (numbers.iter().map(|x| numerator_over(x, &denominator)).collect(), denominator)
}

/// A sum that is reduced once, at the end.
pub fn sum<'a>(numbers: impl IntoIterator<Item = &'a Q> + Clone) -> Q {
    let denominator = common_denominator(numbers.clone());
    let total = numbers.into_iter().map(|x| numerator_over(x, &denominator)).sum();
    ratio(total, denominator)
}

/// A sum of products that is reduced once, at the end.
pub fn sum_of_products<'a, const N: usize>(terms: impl IntoIterator<Item = [&'a Q; N]>) -> Q {
    let (mut total, mut common) = (Z::zero(), Z::one());
    for factors in terms.into_iter().filter(|factors| !factors.iter().any(|x| x.is_zero())) {
        let [numerator, denominator] = [Q::numer, Q::denom].map(|part| factors.map(part).into_iter().product::<Z>());
        let shared = gcd(&common, &denominator);
        let lacking = denominator / &shared;
        total = total * &lacking + numerator * (&common / shared);
        common *= lacking;
    }
    ratio(total, common)
}

/// The greatest common divisor of all entries; zero if they all are.
pub fn content<'a>(entries: impl IntoIterator<Item = &'a Z>) -> Z {
    let mut divisor = Z::zero();
    for x in entries.into_iter().filter(|x| !x.is_zero()) {
        divisor = gcd(&divisor, x);
        if divisor.is_one() {
            break;
        }
    }
    divisor
}

/// Divides the entries by their content, and returns it.
pub fn make_primitive(entries: &mut [Z]) -> Z {
    let divisor = content(&*entries);
    if divisor > Z::one() {
        entries.iter_mut().for_each(|x| *x /= &divisor);
    }
    divisor
}

/// The inner product of two dense vectors.
pub fn dot(x: &[Z], y: &[Z]) -> Z {
    let mut total = Z::zero();
    for (a, b) in x.iter().zip(y).filter(|(a, b)| !a.is_zero() && !b.is_zero()) {
        total += a * b;
    }
    total
}

/// A float near `numerator / denominator`, to guide a search.
pub fn approximate(numerator: &Z, denominator: &Z) -> f64 {
    let leading = |x: &Z| {
        let shift = x.bits().saturating_sub(64);
        let head = if shift == 0 { x.to_f64() } else { (x >> shift).to_f64() };
        (head.unwrap_or(0.0), shift as f64)
    };
    let ((top, up), (bottom, down)) = (leading(numerator), leading(denominator));
    top / bottom * (up - down).exp2()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::exact::testing::property;

    #[test]
    fn ratios_are_in_lowest_terms_with_a_positive_denominator() {
        let x = ratio(6.into(), (-4).into());
        assert_eq!((x.numer(), x.denom()), (&(-3).into(), &2.into()));
        assert_eq!(sum(&[q(1, 2), q(1, 3), q(1, 6)]), q(1, 1));
    }

    #[test]
    fn a_sum_of_products_agrees_with_plain_fractions() {
        fn agrees(written: Vec<(i32, u8, i8, u32)>) -> bool {
            let fraction = |top: i64, bottom: i64| q(top, bottom + 1);
            let pair = |(a, b, c, d): (i32, u8, i8, u32)| [fraction(a.into(), b.into()), fraction(c.into(), d.into())];
            let pairs: Vec<_> = written.into_iter().map(pair).collect();
            sum_of_products(pairs.iter().map(<[Q; 2]>::each_ref)) == pairs.iter().map(|[x, y]| x * y).sum()
        }
        property(agrees as fn(_) -> _);
    }

    #[test]
    fn floats_of_long_fractions_are_close() {
        let big = Z::from(10).pow(500);
        approx::assert_relative_eq!(approximate(&big, &(&big * 3000)), 1.0 / 3000.0, max_relative = 1e-14);
    }

    #[test]
    fn common_factors_and_multiples_are_the_least_and_greatest() {
        let of = |entries: &[i64]| entries.iter().map(|&x| Z::from(x)).collect::<Vec<_>>();
        assert_eq!([(12, 4), (4, 6)].map(|(a, b)| lcm(&a.into(), &b.into())), [12.into(), 12.into()]);
        assert_eq!(clear_denominators(&[q(1, 4), count(2), q(-5, 6)]), (of(&[3, 24, -10]), 12.into()));
        let (mut entries, mut zeros) = (of(&[0, -12, 18, 8]), of(&[0, 0]));
        assert_eq!((make_primitive(&mut entries), &entries), (2.into(), &of(&[0, -6, 9, 4])));
        assert_eq!((make_primitive(&mut zeros), zeros), (0.into(), of(&[0, 0])));
        assert_eq!(dot(&entries, &of(&[5, 2, 0, 7])), 16.into());
    }
}
