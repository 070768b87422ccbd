//! A number as far as the text shows it: a polynomial in the names of the `given`s, or unknown.

use crate::exact::Q;
use itertools::Itertools;
use num_traits::{One, Zero};
use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

/// A polynomial with more terms, a higher degree or longer coefficients is taken as unknown.
const MOST_TERMS: usize = 8;
const MOST_DEGREE: usize = 8;
const MOST_BITS: u64 = 64;

/// The coefficient of each product of names, which are in order.
type Polynomial = BTreeMap<Vec<String>, Q>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Size(Option<Arc<Polynomial>>);

impl Size {
    pub const UNKNOWN: Self = Self(None);

    fn of(terms: impl IntoIterator<Item = (Vec<String>, Q)>) -> Self {
        let mut sum = Polynomial::new();
        for (names, coefficient) in terms {
            *sum.entry(names).or_default() += coefficient;
        }
        sum.retain(|_, coefficient| !coefficient.is_zero());
        let is_short = |(names, x): (&Vec<String>, &Q)| {
            names.len() <= MOST_DEGREE && x.numer().bits().max(x.denom().bits()) <= MOST_BITS
        };
        Self((sum.len() <= MOST_TERMS && sum.iter().all(is_short)).then(|| Arc::new(sum)))
    }

    pub fn named(name: impl Into<String>) -> Self {
        Self::of([(vec![name.into()], Q::one())])
    }

    /// A constant may have any length.
    pub fn number(x: Q) -> Self {
        Self(Some(Arc::new(Some((Vec::new(), x)).filter(|(_, x)| !x.is_zero()).into_iter().collect())))
    }

    pub fn is_known(&self) -> bool {
        self.0.is_some()
    }

    pub fn constant(&self) -> Option<Q> {
        let terms = self.0.as_ref()?;
        terms.keys().all(Vec::is_empty).then(|| terms.values().next().cloned().unwrap_or_default())
    }

    /// Each product of names, with its coefficient.
    pub fn terms(&self) -> Option<impl Iterator<Item = (&Vec<String>, &Q)>> {
        self.0.as_deref().map(Polynomial::iter)
    }

    /// The name, if it is nothing more.
    pub fn name(&self) -> Option<&str> {
        let (names, coefficient) = self.0.as_ref()?.iter().exactly_one().ok()?;
        names.iter().exactly_one().ok().filter(|_| coefficient.is_one()).map(String::as_str)
    }

    pub fn add(&self, other: &Self) -> Self {
        let Some((x, y)) = self.0.as_ref().zip(other.0.as_ref()) else { return Self::UNKNOWN };
        Self::of(Polynomial::clone(x).into_iter().chain(Polynomial::clone(y)))
    }

    pub fn multiply(&self, other: &Self) -> Self {
        let Some((x, y)) = self.0.as_ref().zip(other.0.as_ref()) else { return Self::UNKNOWN };
        Self::of(
            itertools::iproduct!(x.iter(), y.iter())
                .map(|((p, a), (r, b))| (p.iter().merge(r).cloned().collect(), a * b)),
        )
    }

    pub fn negate(&self) -> Self {
        self.constant().map_or_else(|| self.multiply(&Self::number(-Q::one())), |x| Self::number(-x))
    }

    /// With each name for which `value` gives something replaced by that.
    pub fn substitute(&self, value: impl Fn(&str) -> Option<Self>) -> Self {
        let Some(terms) = &self.0 else { return Self::UNKNOWN };
        let term = |(names, coefficient): (&Vec<String>, &Q)| {
            let factors = names.iter().map(|name| value(name).unwrap_or_else(|| Self::named(name)));
            factors.fold(Self::number(coefficient.clone()), |product, factor| product.multiply(&factor))
        };
        terms.iter().map(term).fold(Self::number(Q::zero()), |sum, term| sum.add(&term))
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Some(terms) = &self.0 else { return f.write_str("_") };
        let term = |(names, coefficient): (&Vec<String>, &Q)| {
            let factor = (names.is_empty() || !coefficient.is_one()).then(|| crate::exact::decimal::brief(coefficient));
            factor.iter().chain(names).join(" * ")
        };
        let text = terms.iter().rev().map(term).join(" + ").replace("+ -", "- ");
        f.write_str(if text.is_empty() { "0" } else { &text })
    }
}
