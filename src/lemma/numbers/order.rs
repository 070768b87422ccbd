//! Comparing numbers: by rough intervals, then by identities, and then by ever narrower enclosures.

use super::real::{Real, Recipe};
use super::{Cause, Found, Meter, Number, nonlinear};
use crate::exact::{Interval, PRECISION, Q, Z};
use num_traits::{One, Signed, Zero};
use std::cmp::Ordering;

/// The precisions, in bits, at which an open comparison is tried.
pub(super) const PRECISIONS: [u64; 2] = [PRECISION, 512];
/// Enclosures that still overlap are a tie if they agree in this many bits, or are this close to 0.
const TIE_BITS: usize = 30;
const ZERO_BITS: usize = 200;

/// What is proved of the order of one number against another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Order {
    pub least: Ordering,
    pub most: Ordering,
    /// It is open, and the two agree as far as they could be computed.
    pub is_tie: bool,
}

impl Order {
    fn exactly(order: Ordering) -> Self {
        Self { least: order, most: order, is_tie: false }
    }

    pub fn known(self) -> Option<Ordering> {
        (self.least == self.most).then_some(self.least)
    }

    fn narrow(&mut self, least: Ordering, most: Ordering) {
        (self.least, self.most) = (self.least.max(least), self.most.min(most));
    }
}

fn is_tie(x: &Interval, y: &Interval) -> bool {
    let width = x.upper().max(y.upper()) - x.lower().min(y.lower());
    let scaled = |bits: usize| &width * (Z::one() << bits);
    scaled(TIE_BITS) <= x.lower().abs() || scaled(ZERO_BITS) <= Q::one()
}

impl Number {
    pub fn compare(&self, other: &Self, meter: &Meter) -> Found<Order> {
        match (self, other) {
            (Self::Small(a, b), Self::Small(c, d)) => {
                Ok(Order::exactly((i128::from(*a) * i128::from(*d)).cmp(&(i128::from(*c) * i128::from(*b)))))
            }
            (Self::Linear(_), _) | (_, Self::Linear(_)) => Err(nonlinear()),
            (x, y) if meter.is_approximate() => Ok(Order::exactly(x.float()?.compare(y.float()?))),
            (x, y) => match x.as_fraction().zip(y.as_fraction()) {
                Some((x, y)) => {
                    meter.charge(4 + (x.denom().bits() + y.denom().bits()) as usize / 32)?;
                    Ok(Order::exactly((x.numer() * y.denom()).cmp(&(y.numer() * x.denom()))))
                }
                None => x.compare_reals(y, meter),
            },
        }
    }

    fn compare_reals(&self, other: &Self, meter: &Meter) -> Found<Order> {
        let (x, y) = (self.rough(), other.rough());
        let least = x.lower.partial_cmp(&y.upper).unwrap_or(Ordering::Less);
        let mut order =
            Order { least, most: x.upper.partial_cmp(&y.lower).unwrap_or(Ordering::Greater), is_tie: false };
        if self.is_positive() && y.upper <= 0.0 {
            return Ok(Order::exactly(Ordering::Greater));
        }
        if other.is_positive() && x.upper <= 0.0 {
            return Ok(Order::exactly(Ordering::Less));
        }
        if order.known().is_some() {
            return Ok(order);
        }
        if let Some(gap) = self.clone().subtract(other, meter)?.rational(meter) {
            return Ok(Order::exactly(gap.cmp(&Q::zero())));
        }
        for bits in PRECISIONS {
            let (x, y) = match self.enclose(bits, meter).and_then(|x| Ok((x, other.enclose(bits, meter)?))) {
                Ok(both) => both,
                Err(gap) if gap.cause == Cause::Unknown => continue,
                Err(gap) => return Err(gap),
            };
            order.narrow(x.lower().cmp(y.upper()), x.upper().cmp(y.lower()));
            order.is_tie = order.known().is_none() && is_tie(&x, &y);
            if order.known().is_some() {
                break;
            }
        }
        Ok(order)
    }

    /// Its order against 0.
    pub fn sign(&self, meter: &Meter) -> Found<Order> {
        self.compare(&Self::ZERO, meter)
    }

    /// Whether it is 0, which must be decided.
    pub fn vanishes(&self, meter: &Meter) -> Found<bool> {
        let known = self.sign(meter)?.known();
        known
            .map(Ordering::is_eq)
            .ok_or_else(|| Cause::Unknown.because("has a number that could not be told from zero"))
    }

    pub fn max(&self, other: &Self, meter: &Meter) -> Found<Self> {
        match self.compare(other, meter)? {
            Order { least: Ordering::Equal | Ordering::Greater, .. } => Ok(self.clone()),
            Order { most: Ordering::Less | Ordering::Equal, .. } => Ok(other.clone()),
            _ => {
                let (rough, is_positive) = (self.rough().max(other.rough()), self.is_positive() || other.is_positive());
                Real::made(Recipe::Max(self.clone(), other.clone()), rough, is_positive, meter)
            }
        }
    }

    pub fn min(&self, other: &Self, meter: &Meter) -> Found<Self> {
        match self.compare(other, meter)? {
            Order { most: Ordering::Less | Ordering::Equal, .. } => Ok(self.clone()),
            Order { least: Ordering::Equal | Ordering::Greater, .. } => Ok(other.clone()),
            _ => self.negate(meter)?.max(&other.negate(meter)?, meter)?.negate(meter),
        }
    }

    pub fn abs(&self, meter: &Meter) -> Found<Self> {
        if let Self::Float(x) = self {
            return if x.value < 0.0 { self.negate(meter) } else { Ok(self.clone()) };
        }
        match self.sign(meter)? {
            Order { most: Ordering::Equal, least: Ordering::Equal, .. } => Ok(Self::ZERO),
            Order { least: Ordering::Equal | Ordering::Greater, .. } => Ok(self.clone()),
            Order { most: Ordering::Less | Ordering::Equal, .. } => self.negate(meter),
            _ => self.max(&self.negate(meter)?, meter)?.max(&Self::ZERO, meter),
        }
    }
}
