//! Greatest common divisors, which take most of the time in arithmetic on fractions.
//!
//! The binary method of `num-bigint` takes a pass over both numbers for each bit. Lehmer's takes one for about thirty,
//! and here it works in place.

use super::Z;
use num_bigint::BigUint;
use num_traits::{ToPrimitive, Zero};

pub fn gcd(a: &Z, b: &Z) -> Z {
    let (a, b) = (a.magnitude(), b.magnitude());
    let (large, small) = if a < b { (b, a) } else { (a, b) };
    match (large.to_u64(), small.to_u64()) {
        (Some(large), Some(small)) => gcd_of_words(large, small).into(),
        (_, Some(0)) => large.clone().into(),
        (_, Some(small)) => gcd_with_word(large.iter_u64_digits(), small).into(),
        _ => lehmer(large.to_u64_digits(), small.to_u64_digits()).into(),
    }
}

/// One division, in case their lengths differ much, and then the binary method.
pub fn gcd_of_words(a: u64, b: u64) -> u64 {
    let (large, small) = (a.max(b), a.min(b));
    if small <= 1 {
        return if small == 0 { large } else { 1 };
    }
    let rest = large % small;
    if rest == 0 {
        return small;
    }
    let twos = (small | rest).trailing_zeros();
    let (mut a, mut b) = (small >> small.trailing_zeros(), rest >> rest.trailing_zeros());
    while a != b {
        let difference = a.abs_diff(b);
        (a, b) = (a.min(b), difference >> difference.trailing_zeros());
    }
    a << twos
}

/// The long number is given by its words, the lowest first. The short one is not 0.
fn gcd_with_word(long: impl DoubleEndedIterator<Item = u64>, word: u64) -> u64 {
    let rest = long.rev().fold(0, |rest: u128, next| (rest << 64 | u128::from(next)) % u128::from(word));
    gcd_of_words(word, rest as u64)
}

fn from_words(words: &[u64]) -> BigUint {
    BigUint::new(words.iter().flat_map(|word| [*word as u32, (word >> 32) as u32]).collect())
}

/// Of `a >= b`, given by their words without leading zeros.
fn lehmer(mut a: Vec<u64>, mut b: Vec<u64>) -> BigUint {
    while b.len() > 1 {
        if let Some(cofactors) = leading_quotients(&a, &b) {
            combine(&mut a, &mut b, cofactors);
            continue;
        }
        let divisor = from_words(&b);
        let rest = from_words(&a) % &divisor;
        if rest.is_zero() {
            return divisor;
        }
        (a, b) = (b, rest.to_u64_digits());
    }
    match b.first() {
        Some(word) => gcd_with_word(a.into_iter(), *word).into(),
        None => from_words(&a),
    }
}

/// The product of the Euclidean steps on `a >= b` that their leading 64 bits determine, if there are any.
/// Jebelean's condition shows a quotient to be right once the remainder after it is known.
fn leading_quotients(a: &[u64], b: &[u64]) -> Option<[i64; 4]> {
    let (top, shift) = (a.len() - 1, a[a.len() - 1].leading_zeros());
    let leading = |x: &[u64]| {
        let word = |i: usize| u128::from(x.get(i).copied().unwrap_or(0));
        ((word(top) << 64 | word(top - 1)) << shift >> 64) as u64
    };
    let (mut x, mut y) = (leading(a), leading(b));
    // The sizes of the cofactors of x and y. Their signs alternate.
    let ([mut p, mut q, mut r, mut s], mut sign) = ([1, 0, 0, 1u64], 1);
    while y > 0 {
        let (quotient, rest) = (x / y, x % y);
        let next = q + quotient * s;
        if rest < next || y - rest < next.saturating_add(s) {
            break;
        }
        ([p, q, r, s], sign) = ([r, s, p + quotient * r, next], -sign);
        (x, y) = (y, rest);
    }
    (q != 0).then(|| [sign * p as i64, -sign * q as i64, -sign * r as i64, sign * s as i64])
}

/// Replaces `a` by `pa + qb` and `b` by `ra + sb`. The cofactors have at most 32 bits.
fn combine(a: &mut Vec<u64>, b: &mut Vec<u64>, cofactors: [i64; 4]) {
    let ([p, q, r, s], mut first, mut second) = (cofactors.map(i128::from), 0, 0);
    b.resize(a.len(), 0);
    for (x, y) in a.iter_mut().zip(b.iter_mut()) {
        first += p * i128::from(*x) + q * i128::from(*y);
        second += r * i128::from(*x) + s * i128::from(*y);
        (*x, *y) = (first as u64, second as u64);
        (first, second) = (first >> 64, second >> 64);
    }
    assert!(first == 0 && second == 0, "remainders are not negative, and no longer than the dividend");
    for words in [a, b] {
        while words.last() == Some(&0) {
            words.pop();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::exact::testing::property;
    use num_integer::Integer;
    use num_traits::One;

    #[test]
    fn gcd_agrees_with_the_binary_method() {
        fn agrees(a: Vec<u64>, b: Vec<u64>, shared: Vec<u64>) -> bool {
            [1, 2, 3, 50].into_iter().all(|length| {
                let [a, b, shared] = [&a, &b, &shared].map(|own| Z::from(from_words(&own[..own.len().min(length)])));
                let (x, y) = (&a * &shared, -&b * &shared);
                gcd(&x, &y) == x.gcd(&y) && gcd(&a, &b) == a.gcd(&b) && gcd(&x, &b) == x.gcd(&b)
            })
        }
        property(agrees as fn(_, _, _) -> _);
    }

    #[test]
    fn gcd_is_right_where_the_leading_bits_are_nearly_a_small_ratio() {
        for (top, bottom, offset, shift) in itertools::iproduct!(1..8, 1..8, -9..9, [0, 3, 20, 66]) {
            let unit: Z = Z::from(840) << 54;
            let (a, b): (Z, Z) = (&unit << shift, ((&unit * top / bottom + offset) << shift) - 1);
            assert_eq!((gcd(&a, &b), gcd(&a, &(&b + 1))), (a.gcd(&b), a.gcd(&(b + 1))));
        }
    }

    #[test]
    fn leading_bits_decide_many_steps_of_euclid_at_once() {
        let (mut a, mut b) = (BigUint::one(), BigUint::one());
        for _ in 0..200 {
            (a, b) = (&a + b, a);
        }
        let (mut next, mut after) = (a.to_u64_digits(), b.to_u64_digits());
        let cofactors = leading_quotients(&next, &after).unwrap();
        combine(&mut next, &mut after, cofactors);
        assert!(from_words(&after) < from_words(&next) && from_words(&next).bits() + 25 < a.bits());
        assert_eq!(leading_quotients(&a.to_u64_digits(), &(b >> 70u32).to_u64_digits()), None);
    }
}
