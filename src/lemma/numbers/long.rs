//! Arithmetic on long fractions, where nearly all the time goes to greatest common divisors.

use super::{Found, MOST_BITS, Meter, Number, too_long};
use crate::exact::{Q, Z, gcd, ratio};
use num_traits::{One, Zero};

pub fn words(bits: u64) -> usize {
    1 + bits as usize / 64
}

/// An operation costs about the square of the length of its result, before that is reduced.
pub fn pay(bits: u64, meter: &Meter) -> Found<()> {
    meter.charge(4 * words(bits) + words(bits).pow(2) / 8)
}

/// Of a fraction in lowest terms.
pub fn held(x: Q) -> Found<Number> {
    if x.numer().bits().max(x.denom().bits()) > MOST_BITS { Err(too_long()) } else { Ok(Number::of_fraction(x)) }
}

/// Only a factor that both denominators have can cancel.
pub fn add(x: &Q, y: &Q, meter: &Meter) -> Found<Number> {
    let (a, b, c, d) = (x.numer(), x.denom(), y.numer(), y.denom());
    pay((a.bits().max(b.bits()) + d.bits()).max(c.bits() + b.bits()), meter)?;
    let shared = gcd(b, d);
    if shared.is_one() {
        return held(Q::new_raw(a * d + c * b, b * d));
    }
    let rest_of_b = b / &shared;
    let numerator = a * (d / &shared) + c * &rest_of_b;
    let cancelled = gcd(&numerator, &shared);
    held(Q::new_raw(numerator / &cancelled, rest_of_b * (d / cancelled)))
}

/// Each numerator can cancel only against the other denominator.
pub fn multiply(x: &Q, y: &Q, meter: &Meter) -> Found<Number> {
    let (a, b, c, d) = (x.numer(), x.denom(), y.numer(), y.denom());
    pay((a.bits() + c.bits()).max(b.bits() + d.bits()), meter)?;
    let (first, second) = (gcd(a, d), gcd(c, b));
    if first.is_one() && second.is_one() {
        return held(Q::new_raw(a * c, b * d));
    }
    held(Q::new_raw((a / &first) * (c / &second), (b / second) * (d / first)))
}

/// A fraction with a positive denominator that need not be in lowest terms.
#[derive(Clone)]
struct Unreduced {
    numerator: Z,
    denominator: Z,
}

impl Unreduced {
    fn bits(&self) -> u64 {
        self.numerator.bits().max(self.denominator.bits())
    }

    /// The terms of a sum often share most of their denominators, and then Euclid's algorithm soon ends.
    fn add(&mut self, numerator: &Z, denominator: &Z, meter: &Meter) -> Found<()> {
        let length = words(self.bits().max(numerator.bits()).max(denominator.bits()));
        meter.charge(4 * length)?;
        if self.denominator == *denominator {
            self.numerator += numerator;
            return Ok(());
        }
        let shared = gcd(&self.denominator, denominator);
        let (own, other) = (&self.denominator / &shared, denominator / shared);
        meter.charge(length * words(own.bits().min(other.bits())) / 8)?;
        self.numerator = &self.numerator * &other + numerator * own;
        self.denominator *= other;
        if self.bits() > 2 * MOST_BITS {
            (self.numerator, self.denominator) = self.clone().reduced(meter)?.into_raw();
        }
        Ok(())
    }

    fn reduced(self, meter: &Meter) -> Found<Q> {
        pay(self.bits(), meter)?;
        let x = ratio(self.numerator, self.denominator);
        if x.numer().bits().max(x.denom().bits()) > MOST_BITS { Err(too_long()) } else { Ok(x) }
    }
}

/// A sum of any numbers. Its long fractions are reduced once, at the end.
#[derive(Clone)]
pub struct Sum {
    long: Option<Box<Unreduced>>,
    rest: Number,
}

impl Sum {
    pub const EMPTY: Self = Self { long: None, rest: Number::ZERO };

    fn add_long(&mut self, numerator: &Z, denominator: &Z, meter: &Meter) -> Found<()> {
        let zero = || Box::new(Unreduced { numerator: Z::zero(), denominator: denominator.clone() });
        self.long.get_or_insert_with(zero).add(numerator, denominator, meter)
    }

    pub fn add(&mut self, term: &Number, meter: &Meter) -> Found<()> {
        match (&self.rest, term) {
            (_, Number::Small(0, _)) => {}
            (Number::Small(0, _), _) => self.rest = term.clone(),
            (_, Number::Big(x)) if !meter.is_approximate() => self.add_long(x.numer(), x.denom(), meter)?,
            (Number::Big(_), Number::Small(numerator, denominator)) if !meter.is_approximate() => {
                self.add_long(&(*numerator).into(), &(*denominator).into(), meter)?;
            }
            _ => self.rest = std::mem::replace(&mut self.rest, Number::ZERO).add(term, meter)?,
        }
        Ok(())
    }

    pub fn add_product(&mut self, x: &Number, y: &Number, meter: &Meter) -> Found<()> {
        if matches!((x, y), (Number::Big(_), _) | (_, Number::Big(_)))
            && !matches!((x, y), (Number::Small(0 | 1, 1), _) | (_, Number::Small(0 | 1, 1)))
            && !meter.is_approximate()
            && let Some((x, y)) = x.as_fraction().zip(y.as_fraction())
        {
            return self.add_long(&(x.numer() * y.numer()), &(x.denom() * y.denom()), meter);
        }
        self.add(&x.multiply(y, meter)?, meter)
    }

    pub fn total(self, meter: &Meter) -> Found<Number> {
        let Some(mut long) = self.long else { return Ok(self.rest) };
        let Some(rest) = self.rest.as_fraction() else {
            return self.rest.add(&Number::of_fraction(long.reduced(meter)?), meter);
        };
        if !rest.is_zero() {
            long.add(rest.numer(), rest.denom(), meter)?;
        }
        long.reduced(meter).map(Number::of_fraction)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::budget::Budget;
    use crate::exact::testing::property;

    /// Short and long fractions of either sign, many of which share factors.
    fn fraction((numerator, denominator, powers): (i8, u8, [u8; 2])) -> Q {
        let [up, down] = powers.map(|power| Z::from(30).pow(u32::from(power % 4) * 9));
        Q::new(Z::from(numerator % 8) * (up + 1), (Z::from(denominator % 12) + 1) * down)
    }

    /// In lowest terms too, and `Small` if it can be.
    fn is_held_as(found: Found<Number>, expected: &Q) -> bool {
        found.unwrap().is_same(&Number::from(expected))
    }

    #[test]
    fn sums_and_products_agree_with_plain_fractions() {
        type Written = (i8, u8, [u8; 2]);
        fn agrees(written: Vec<(Written, Written)>) -> bool {
            let meter = &Meter::new(u64::MAX / 2, Budget::unlimited());
            let pairs: Vec<_> = written.into_iter().map(|(x, y)| (fraction(x), fraction(y))).collect();
            let (mut sum, mut products) = (Sum::EMPTY, Sum::EMPTY);
            for (x, y) in &pairs {
                assert!(is_held_as(add(x, y, meter), &(x + y)) && is_held_as(add(x, &-x, meter), &Q::zero()));
                assert!(is_held_as(multiply(x, y, meter), &(x * y)));
                sum.add(&x.into(), meter).unwrap();
                products.add_product(&x.into(), &y.into(), meter).unwrap();
            }
            is_held_as(sum.total(meter), &pairs.iter().map(|(x, _)| x).sum())
                && is_held_as(products.total(meter), &pairs.iter().map(|(x, y)| x * y).sum())
        }
        property(agrees as fn(_) -> _);
    }

    #[test]
    fn long_fractions_and_an_irrational_number_make_one_sum() {
        let meter = &Meter::new(u64::MAX / 2, Budget::unlimited());
        let (long, root) = (fraction((3, 6, [3, 2])), Number::from(2).sqrt(meter).unwrap());
        let terms = [root.clone(), (&long).into(), (&long).into(), root.negate(meter).unwrap()];
        assert_eq!(Number::total(&terms, meter).unwrap().rational(meter), Some(&long + &long));
    }

    #[test]
    fn a_sum_cannot_grow_past_the_limit() {
        let (meter, mut sum) = (&Meter::new(u64::MAX / 2, Budget::unlimited()), Sum::EMPTY);
        let mut terms = (0..20).map(|k| Number::from(&Q::new_raw(Z::one(), (Z::one() << 10_000) + k)));
        assert!(terms.try_for_each(|term| sum.add(&term, meter)).is_err());
    }
}
