//! Real numbers: an enclosure, and for one that is not known exactly, how it was made. Enclosures
//! decide most comparisons, and `identity` tells a tie from a near miss.

use super::identity;
use crate::exact::{Interval, Q, count, q};
use num_traits::{One, Signed, ToPrimitive, Zero};
use std::cmp::Ordering;
use std::rc::Rc;

/// Bits in a numerator or denominator.
pub const MOST_BITS: u64 = 1 << 15;
/// Significant bits kept of a number that is not exact.
const PRECISION: u64 = 128;
/// Longer recipes are forgotten.
const MOST_STEPS: usize = 200;
/// Higher roots go through the logarithm.
const HIGHEST_ROOT: u32 = 16;

#[derive(Clone)]
pub struct Real {
    pub enclosure: Interval,
    /// `None` if the enclosure is exact.
    pub recipe: Option<Rc<Recipe>>,
    steps: usize,
}

pub enum Recipe {
    /// Known only to be equal to itself.
    Opaque,
    Sum(Real, Real),
    Product(Real, Real),
    /// The base is not zero if the exponent is negative, and not negative if it is a fraction.
    Power(Real, Q),
    Ln(Real),
    Exp(Real),
}

/// Why an operation has no result.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Trouble {
    /// It has none in mathematics.
    Undefined(&'static str),
    Unknown(&'static str),
    TooLong,
}

pub type Worked = Result<Real, Trouble>;

fn bits(x: &Interval) -> u64 {
    [x.lower(), x.upper()].iter().map(|end| end.numer().bits().max(end.denom().bits())).fold(0, u64::max)
}

impl From<Interval> for Real {
    fn from(enclosure: Interval) -> Self {
        Self { recipe: enclosure.exact().is_none().then(|| Rc::new(Recipe::Opaque)), enclosure, steps: 0 }
    }
}

impl From<Q> for Real {
    fn from(x: Q) -> Self {
        Self { enclosure: x.into(), recipe: None, steps: 0 }
    }
}

impl Real {
    fn made(enclosure: Interval, steps: usize, recipe: impl FnOnce() -> Recipe) -> Worked {
        let is_exact = enclosure.exact().is_some();
        let enclosure = if is_exact { enclosure } else { enclosure.rounded(PRECISION) };
        match bits(&enclosure) {
            length if length > MOST_BITS => Err(Trouble::TooLong),
            _ if is_exact || steps >= MOST_STEPS => Ok(enclosure.into()),
            _ => Ok(Self { enclosure, recipe: Some(Rc::new(recipe())), steps: steps + 1 }),
        }
    }

    pub fn add(self, other: Self) -> Worked {
        Self::made(self.enclosure.clone() + &other.enclosure, self.steps.max(other.steps), || Recipe::Sum(self, other))
    }

    pub fn multiply(self, other: Self) -> Worked {
        Self::made(self.enclosure.clone() * &other.enclosure, self.steps.max(other.steps), || {
            Recipe::Product(self, other)
        })
    }

    pub fn negate(self) -> Worked {
        self.multiply(q(-1, 1).into())
    }

    pub fn subtract(self, other: Self) -> Worked {
        self.add(other.negate()?)
    }

    pub fn divide(self, other: Self) -> Worked {
        self.multiply(other.reciprocal()?)
    }

    /// The number, if it is proved to be a fraction.
    pub fn rational(&self) -> Option<Q> {
        self.enclosure.exact().cloned().or_else(|| identity::rational(self))
    }

    /// The same number, exact if its enclosure holds zero and it is proved to be a fraction.
    fn sharpened(self) -> Self {
        let holds_zero = !self.enclosure.lower().is_positive() && !self.enclosure.upper().is_negative();
        if holds_zero { self.rational().map_or(self, Self::from) } else { self }
    }

    /// The least and the greatest that its order against `other` can be.
    pub fn compare(&self, other: &Self) -> [Ordering; 2] {
        let (x, y) = (&self.enclosure, &other.enclosure);
        let range = [x.lower().cmp(y.upper()), x.upper().cmp(y.lower())];
        if range[0] == range[1] {
            return range;
        }
        let gap = self.clone().subtract(other.clone()).ok().and_then(|gap| gap.rational());
        gap.map_or(range, |gap| [gap.cmp(&Q::zero()); 2])
    }

    fn reciprocal(self) -> Worked {
        let x = self.sharpened();
        if x.enclosure.lower().is_positive() || x.enclosure.upper().is_negative() {
            return Self::made(Interval::from(1) / &x.enclosure, x.steps, || Recipe::Power(x, q(-1, 1)));
        }
        Err(match x.recipe {
            None => Trouble::Undefined("divides by zero"),
            Some(_) => Trouble::Unknown("divides by a number that could not be told from zero"),
        })
    }

    pub fn ln(self) -> Worked {
        let x = self.sharpened();
        match (x.enclosure.lower().is_positive(), x.enclosure.upper().is_positive()) {
            (true, _) => Self::made(x.enclosure.ln(), x.steps, || Recipe::Ln(x)),
            (_, true) => Err(Trouble::Unknown("takes the logarithm of a number that could not be told from zero")),
            _ => Err(Trouble::Undefined("takes the logarithm of a number that is not positive")),
        }
    }

    pub fn exp(self) -> Worked {
        let limit = count(MOST_BITS as usize);
        if self.enclosure.lower().abs() > limit || self.enclosure.upper().abs() > limit {
            return Err(Trouble::TooLong);
        }
        Self::made(self.enclosure.exp(), self.steps, || Recipe::Exp(self))
    }

    pub fn power(self, exponent: Self) -> Worked {
        let (x, rational) = (self.sharpened(), exponent.rational());
        match &rational {
            Some(y) if y.is_negative() => return x.reciprocal()?.power((-y).into()),
            Some(y) if y.is_integer() => return x.whole_power(y),
            _ => {}
        }
        if x.enclosure.lower().is_negative() {
            return Err(match x.enclosure.upper().is_negative() && rational.is_some() {
                true => Trouble::Undefined("takes a root of a negative number"),
                false => Trouble::Unknown("takes a root of a number that may be negative"),
            });
        }
        if let Some((y, degree)) =
            rational.and_then(|y| y.denom().to_u32().filter(|n| *n <= HIGHEST_ROOT).map(|n| (y, n)))
        {
            let root = Self::made(x.enclosure.root(degree), x.steps, || Recipe::Power(x, q(1, degree.into())))?;
            return root.whole_power(&y.numer().clone().into());
        }
        match (x.enclosure.upper().is_zero(), exponent.enclosure.lower().is_positive()) {
            (true, true) => Ok(x),
            (true, false) if !exponent.enclosure.upper().is_negative() => Err(Trouble::Unknown("may divide by zero")),
            (true, false) => x.reciprocal(),
            (false, _) => x.ln()?.multiply(exponent)?.exp(),
        }
    }

    /// By repeated squaring, which stops as soon as a number is too long. 0^0 is 1.
    fn whole_power(self, exponent: &Q) -> Worked {
        let size = self.clone().abs()?.enclosure;
        let is_odd = exponent.numer().bit(0);
        if exponent.numer().bits() > 64 && size.exact().is_none_or(|x| !x.is_zero() && !x.is_one()) {
            return Err(Trouble::TooLong);
        }
        let raise = |base: Interval| {
            (0..exponent.numer().bits()).rev().try_fold(Interval::from(1), |power, place| {
                let factor = if exponent.numer().bit(place) { base.clone() } else { 1.into() };
                Self::made(power.pow(2) * factor, 0, || Recipe::Opaque).map(|power| power.enclosure)
            })
        };
        let signed = |end: &Q| raise(end.abs().into()).map(|power| power * end.signum());
        let enclosure = match is_odd {
            true => Interval::new(
                signed(self.enclosure.lower())?.lower().clone(),
                signed(self.enclosure.upper())?.upper().clone(),
            ),
            false => raise(size)?,
        };
        Self::made(enclosure, self.steps, || Recipe::Power(self, exponent.clone()))
    }

    pub fn abs(self) -> Worked {
        let x = self.sharpened();
        match (x.enclosure.lower().is_negative(), x.enclosure.upper().is_positive()) {
            (false, _) => Ok(x),
            (true, false) => x.negate(),
            (true, true) => Ok(Interval::new(Q::zero(), x.enclosure.upper().clone().max(-x.enclosure.lower())).into()),
        }
    }

    pub fn ceil(self) -> Self {
        let rounded = self.enclosure.ceil();
        if rounded.exact().is_some() { rounded } else { self.rational().map_or(rounded, |x| x.ceil().into()) }.into()
    }

    pub fn min(self, other: Self) -> Self {
        match self.compare(&other) {
            [_, most] if most.is_le() => self,
            [least, _] if least.is_ge() => other,
            _ => self.enclosure.least(other.enclosure).into(),
        }
    }

    pub fn max(self, other: Self) -> Self {
        match self.compare(&other) {
            [_, most] if most.is_le() => other,
            [least, _] if least.is_ge() => self,
            _ => self.enclosure.greatest(other.enclosure).into(),
        }
    }
}
