//! Numbers that are linear in a policy, and their optimum over all policies.
//!
//! The *weight* of a sequence o₁ a₁ … o_h a_h is the product of the probabilities that the policy
//! gives its actions. Chances and values are linear in the weights, and the weights of all policies
//! are the mixtures of those of the deterministic ones. So one backward recursion over the
//! sequences finds the optimum.

use super::{Found, Meter, Number, nonlinear};
use std::collections::BTreeMap;
use std::sync::Arc;

/// Steps that pay for the memory of a linear number, apart from its terms.
const ROOM: usize = 24;

/// A policy that has not been chosen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OpenPolicy {
    /// Tells it from others that are open at the same time.
    pub id: u64,
    pub actions: usize,
}

/// A deterministic policy: an action for some histories, and action 0 for the others.
pub type Choices = BTreeMap<Vec<u32>, u32>;

/// A sequence, and a coefficient of its weight. That of the empty sequence is a constant.
type Term = (Arc<[u32]>, Number);

#[derive(Clone)]
pub struct Linear {
    pub policy: OpenPolicy,
    /// In any order. A sequence may stand more than once, so that adding is only appending.
    terms: Vec<Term>,
    /// So many different sequences are known to be among them.
    distinct: usize,
}

impl OpenPolicy {
    /// The weight of a sequence that ends with an action.
    pub fn weight(self, sequence: &[u32], meter: &Meter) -> Found<Number> {
        if sequence.is_empty() {
            return Ok(Number::ONE);
        }
        meter.charge(ROOM)?;
        Ok(Number::Linear(Arc::new(Linear { policy: self, terms: vec![(sequence.into(), Number::ONE)], distinct: 1 })))
    }
}

/// Steps that pay for the memory of some terms.
fn price(terms: &[Term]) -> usize {
    terms.iter().map(|(sequence, _)| 4 + sequence.len() / 4).sum()
}

/// One term for each sequence, in lexicographic order.
fn collected(mut terms: Vec<Term>, meter: &Meter) -> Found<Vec<Term>> {
    terms.sort_by(|(x, _), (y, _)| x.cmp(y));
    let mut distinct = Vec::<Term>::with_capacity(terms.len());
    for (sequence, coefficient) in terms {
        match distinct.last_mut() {
            Some((last, sum)) if *last == sequence => *sum = sum.clone().add(&coefficient, meter)?,
            _ => distinct.push((sequence, coefficient)),
        }
    }
    Ok(distinct)
}

impl Linear {
    /// A number that is not shared grows in place.
    pub(super) fn add(this: Arc<Self>, other: &Number, meter: &Meter) -> Found<Number> {
        if Arc::strong_count(&this) > 1 {
            meter.charge(ROOM + price(&this.terms))?;
        }
        Arc::unwrap_or_clone(this).plus(other, meter)
    }

    fn plus(mut self, other: &Number, meter: &Meter) -> Found<Number> {
        let (terms, distinct) = match other {
            Number::Linear(other) if other.policy != self.policy => return Err(nonlinear()),
            Number::Linear(other) => (&other.terms[..], other.distinct),
            _ => (&[(Arc::default(), other.clone())][..], 1),
        };
        meter.charge(price(terms))?;
        self.terms.extend_from_slice(terms);
        self.distinct = self.distinct.max(distinct);
        if self.terms.len() > 2 * self.distinct {
            self.terms = collected(self.terms, meter)?;
            self.distinct = self.terms.len();
        }
        Ok(Number::Linear(Arc::new(self)))
    }

    pub(super) fn scale(&self, factor: &Number, meter: &Meter) -> Found<Number> {
        meter.charge(ROOM + price(&self.terms))?;
        let mut terms = Vec::with_capacity(self.terms.len());
        for (sequence, coefficient) in &self.terms {
            terms.push((sequence.clone(), coefficient.multiply(factor, meter)?));
        }
        Ok(Number::Linear(Arc::new(Self { terms, ..*self })))
    }

    /// The most that the terms can add up to, all of which start with the same sequence of this length.
    fn best_after(&self, terms: &[Term], length: usize, choices: &mut Choices, meter: &Meter) -> Found<Number> {
        meter.charge(terms.len())?;
        let (mut total, later) = match terms {
            [(sequence, own), later @ ..] if sequence.len() == length => (own.clone(), later),
            _ => (Number::ZERO, terms),
        };
        for seen in later.chunk_by(|(x, _), (y, _)| x[length] == y[length]) {
            let mut worths = vec![Number::ZERO; self.policy.actions];
            for taken in seen.chunk_by(|(x, _), (y, _)| x[length + 1] == y[length + 1]) {
                worths[taken[0].0[length + 1] as usize] = self.best_after(taken, length + 2, choices, meter)?;
            }
            meter.charge(worths.len())?;
            let (mut action, mut best) = (0, worths[0].clone());
            for (other, worth) in worths.iter().enumerate().skip(1) {
                if worth.compare(&best, meter)?.least.is_gt() {
                    action = other;
                }
                best = best.max(worth, meter)?;
            }
            if action > 0 {
                choices.insert(seen[0].0[..=length].to_vec(), action as u32);
            }
            total = total.add(&best, meter)?;
        }
        Ok(total)
    }
}

impl Number {
    /// Its largest value over all choices of the open policy with this id, and a choice that attains
    /// that as nearly as can be told.
    pub fn maximise(&self, id: u64, meter: &Meter) -> Found<(Self, Choices)> {
        let mut choices = Choices::new();
        match self {
            Self::Linear(linear) if linear.policy.id == id => {
                Ok((linear.best_after(&collected(linear.terms.clone(), meter)?, 0, &mut choices, meter)?, choices))
            }
            Self::Linear(_) => Err(nonlinear()),
            _ => Ok((self.clone(), choices)),
        }
    }

    /// Its value under one deterministic policy.
    pub fn under(&self, choices: &Choices, meter: &Meter) -> Found<Self> {
        let Self::Linear(linear) = self else { return Ok(self.clone()) };
        let is_taken = |sequence: &[u32]| {
            (1..sequence.len()).step_by(2).all(|at| choices.get(&sequence[..at]).copied().unwrap_or(0) == sequence[at])
        };
        let taken = linear.terms.iter().filter(|(sequence, _)| is_taken(sequence)).cloned().collect();
        Self::total(collected(taken, meter)?.iter().map(|(_, x)| x), meter)
    }
}
