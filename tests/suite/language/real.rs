//! Intervals of fractions.

use num_traits::{One, Signed, Zero};
use pomcheck::Q;
use std::cmp::Ordering;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Failure {
    Undefined,
    /// These intervals cannot tell, so the case is left out.
    Unsure,
}

pub type Found<T> = Result<T, Failure>;

#[derive(Clone, Debug)]
pub struct Real {
    pub lower: Q,
    pub upper: Q,
}

pub fn whole(n: i64) -> Q {
    Q::from_integer(n.into())
}

/// What is not exact is rounded to multiples of 1 over this.
fn scale() -> Q {
    whole(1 << 60)
}

impl From<Q> for Real {
    fn from(x: Q) -> Self {
        Self { lower: x.clone(), upper: x }
    }
}

impl From<i64> for Real {
    fn from(n: i64) -> Self {
        whole(n).into()
    }
}

impl Real {
    pub fn between(lower: Q, upper: Q) -> Self {
        match lower == upper {
            true => lower.into(),
            false => Self { lower: (lower * scale()).floor() / scale(), upper: (upper * scale()).ceil() / scale() },
        }
    }

    pub fn exact(&self) -> Found<&Q> {
        if self.lower == self.upper { Ok(&self.lower) } else { Err(Failure::Unsure) }
    }

    pub fn integer(&self) -> Found<i64> {
        let x = self.exact()?;
        if x.is_integer() { x.to_integer().try_into().map_err(|_| Failure::Unsure) } else { Err(Failure::Undefined) }
    }

    pub fn add(&self, other: &Self) -> Self {
        Self::between(&self.lower + &other.lower, &self.upper + &other.upper)
    }

    pub fn negate(&self) -> Self {
        Self { lower: -&self.upper, upper: -&self.lower }
    }

    pub fn multiply(&self, other: &Self) -> Self {
        if let (Ok(x), Ok(y)) = (self.exact(), other.exact()) {
            return (x * y).into();
        }
        let mut all = [&self.lower, &self.upper].map(|x| [x * &other.lower, x * &other.upper]).concat();
        all.sort();
        Self::between(all[0].clone(), all[3].clone())
    }

    pub fn sum(terms: impl IntoIterator<Item = Self>) -> Self {
        terms.into_iter().fold(0.into(), |sum, term| sum.add(&term))
    }

    pub fn compare(&self, other: &Self) -> Found<Ordering> {
        let (least, most) = (self.lower.cmp(&other.upper), self.upper.cmp(&other.lower));
        if least == most { Ok(least) } else { Err(Failure::Unsure) }
    }

    pub fn sign(&self) -> Found<Ordering> {
        self.compare(&0.into())
    }

    pub fn divide(&self, other: &Self) -> Found<Self> {
        match other.sign()? {
            Ordering::Equal => Err(Failure::Undefined),
            _ => Ok(self.multiply(&Self::between(other.upper.recip(), other.lower.recip()))),
        }
    }

    pub fn max(&self, other: &Self) -> Self {
        Self { lower: (&self.lower).max(&other.lower).clone(), upper: (&self.upper).max(&other.upper).clone() }
    }

    pub fn min(&self, other: &Self) -> Self {
        self.negate().max(&other.negate()).negate()
    }

    pub fn abs(&self) -> Self {
        self.max(&self.negate())
    }

    pub fn floor(&self) -> Found<Self> {
        Self { lower: self.lower.floor(), upper: self.upper.floor() }.exact().cloned().map(Self::from)
    }

    /// The exponent is a whole number, or half of one.
    pub fn power(&self, exponent: &Q) -> Found<Self> {
        let base = if exponent.is_integer() { self.clone() } else { self.sqrt()? };
        let times = Self::from(Q::from(exponent.numer().abs())).integer()?;
        let power = (0..times).fold(Self::from(1), |power, _| power.multiply(&base));
        if exponent.is_negative() { Self::from(1).divide(&power) } else { Ok(power) }
    }

    /// Of an increasing function, from its enclosures at both ends.
    fn through(&self, function: impl Fn(&Q) -> Self) -> Self {
        Self::between(function(&self.lower).lower, function(&self.upper).upper)
    }

    pub fn sqrt(&self) -> Found<Self> {
        if self.sign()?.is_lt() {
            return Err(Failure::Undefined);
        }
        Ok(self.through(|x| {
            let (near, below) =
                (Q::new(x.numer().sqrt(), x.denom().sqrt()), (x * scale() * scale()).to_integer().sqrt());
            let below = Q::from(below) / scale();
            if &near * &near == *x { near.into() } else { Self::between(below.clone(), below + scale().recip()) }
        }))
    }

    /// Taylor's series at x/64, squared six times.
    pub fn exp(&self) -> Found<Self> {
        if self.abs().upper > whole(16) {
            return Err(Failure::Unsure);
        }
        Ok(self.through(|x| {
            let small = Self::from(x / whole(64));
            let step = |rest: Self, n| rest.multiply(&small).multiply(&whole(n).recip().into()).add(&1.into());
            let series = (1..14).rev().fold(Self::between(Q::zero(), whole(2)), step);
            (0..6).fold(series, |power, _| power.multiply(&power))
        }))
    }

    /// Roots bring it near 1, where 1 - 1/y <= ln y <= y - 1 is tight.
    pub fn ln(&self) -> Found<Self> {
        if self.sign()?.is_le() {
            return Err(Failure::Undefined);
        }
        let root = (0..28).try_fold(self.clone(), |y, _| y.sqrt())?;
        Ok(Self::between(Q::one() - root.lower.recip(), root.upper - Q::one()).multiply(&(1 << 28).into()))
    }
}
