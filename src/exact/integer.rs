//! Moving between fractions and integers, with as few greatest common divisors as possible.

use super::{Q, Z};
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

/// The greatest common divisor, by Lehmer's method. The binary method of `num-bigint` takes a
/// pass over both numbers for each bit, which dominates searches over long beliefs.
pub fn gcd(a: &Z, b: &Z) -> Z {
    if let (Some(a), Some(b)) = (a.magnitude().to_u64(), b.magnitude().to_u64()) {
        return a.gcd(&b).into();
    }
    let (mut a, mut b) = (a.abs(), b.abs());
    loop {
        if a < b {
            std::mem::swap(&mut a, &mut b);
        }
        if b.is_zero() {
            return a;
        }
        if let Some(small) = b.to_u64() {
            let rest = (&a % small).to_u64().expect("a remainder is below its divisor");
            return small.gcd(&rest).into();
        }
        (a, b) = match leading_quotients(&a, &b) {
            Some([p, q, r, s]) => (&a * p + &b * q, &a * r + &b * s),
            None => {
                let rest = &a % &b;
                (b, rest)
            }
        };
    }
}

/// The product of the Euclidean steps on `a >= b` that their leading 62 bits determine.
fn leading_quotients(a: &Z, b: &Z) -> Option<[i64; 4]> {
    let shift = a.bits() - 62;
    let (mut x, mut y) = ((a >> shift).to_i64()?, (b >> shift).to_i64()?);
    let [mut p, mut q, mut r, mut s] = [1, 0, 0, 1];
    while y + r != 0 && y + s != 0 {
        let quotient = (x + p) / (y + r);
        if quotient != (x + q) / (y + s) {
            break;
        }
        [p, q, r, s] = [r, s, p - quotient * r, q - quotient * s];
        (x, y) = (y, x - quotient * y);
    }
    (q != 0).then_some([p, q, r, s])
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

    fn from_words(words: &[u32]) -> Z {
        Z::from_slice(num_bigint::Sign::Plus, words)
    }

    #[test]
    fn gcd_agrees_with_the_binary_method() {
        fn agrees(a: Vec<u32>, b: Vec<u32>, shared: Vec<u32>) -> bool {
            let (a, b) = (from_words(&a) * from_words(&shared), -from_words(&b) * from_words(&shared));
            gcd(&a, &b) == a.gcd(&b)
        }
        property(agrees as fn(_, _, _) -> _);
    }

    #[test]
    fn gcd_is_right_where_the_leading_bits_are_nearly_a_small_ratio() {
        for (top, bottom, offset) in itertools::iproduct!(1..8, 1..8, -9..9) {
            let unit: Z = Z::from(840) << 52;
            let (a, b): (Z, Z) = (&unit << 20, (&unit * top / bottom + offset) << 20);
            assert_eq!(gcd(&a, &b), a.gcd(&b));
        }
    }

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

    #[test]
    fn leading_bits_decide_many_steps_of_euclid_at_once() {
        let (mut a, mut b) = (Z::one(), Z::one());
        for _ in 0..200 {
            (a, b) = (&a + b, a);
        }
        let [p, q, r, s] = leading_quotients(&a, &b).unwrap();
        let (next, after) = (&a * p + &b * q, &a * r + &b * s);
        assert!(after.is_positive() && after < next && next.bits() + 25 < a.bits());
        assert_eq!(leading_quotients(&a, &(&b >> 70)), None);
    }
}
