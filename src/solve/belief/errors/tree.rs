//! Proved bounds on one error from a part of the histories, in fixed point.
//!
//! A history is held as its chance jointly with each state, v. With w the filter's belief, its term at the last step is
//! ‖v − |v|w‖₁, or the like for predictions. That is a seminorm in v, at most 2‖v‖₁, and so is the largest sum V(v) of
//! these terms that a policy can reach from any earlier history. Hence:
//!
//! - Mass that rounding loses changes V by at most twice itself.
//! - V(v) ≤ Σ v(s)V(e_s): it can only help to be told the state.
//! - V(u + v) ≤ V(u) + V(v): before the window, it cannot help to confuse two observations.
//! - Inside the window, further observations at most double the distance ‖v − |v|w‖₁.
//!
//! An *allowance* of nodes is shared equally among actions, and among observations by their chance. A history whose
//! share is too small is not followed, and these inequalities bound what it adds. Allowances only choose where to look.

use super::fixed::{self, FixedModel, Masses, ONE, times, total};
use super::{Error, Span};
use crate::base::budget::{Budget, Decided, Undecided};
use crate::exact::sparse;
use crate::solve::belief::filter::Belief;
use itertools::Itertools;
use std::cell::Cell;
use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::ops::AddAssign;

/// Products in all searches for one window. They take about a minute.
const MOST_WORK: u64 = 1 << 35;
/// What an action costs beside its products.
const OVERHEAD: usize = 100;

/// Counts products, and stops a search when they or the time run out.
pub struct Work {
    budget: Budget,
    done: Cell<u64>,
}

impl Work {
    pub fn new(budget: Budget) -> Self {
        Self { budget, done: Cell::new(0) }
    }

    pub fn done(&self) -> u64 {
        self.done.get()
    }

    fn note(&self, products: usize) {
        self.done.set(self.done.get() + products as u64);
    }

    pub fn pay(&self, products: usize) -> Decided<()> {
        self.note(OVERHEAD + products);
        if self.done() > MOST_WORK {
            return Err(Undecided::too_large(format!("more than {MOST_WORK} products")));
        }
        self.budget.check()
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Bounds {
    pub lower: i64,
    pub upper: i64,
}

impl Bounds {
    fn around(value: i64, radius: i64) -> Self {
        Self { lower: value - radius, upper: value + radius }
    }

    /// For a vector that has `missing` more mass than the one that these are for.
    pub fn with_missing(self, missing: i64) -> Self {
        Self { lower: self.lower - 2 * missing, upper: self.upper + 2 * missing }
    }

    /// Given that the number lies from 0 to `most`.
    fn within(self, most: i64) -> Self {
        Self { lower: self.lower.max(0), upper: self.upper.min(most) }
    }
}

impl AddAssign for Bounds {
    fn add_assign(&mut self, other: Self) {
        self.lower += other.lower;
        self.upper += other.upper;
    }
}

/// For some steps before the window: a bound above V(e_s) for each state.
pub type Ceilings = BTreeMap<usize, Vec<i64>>;

/// The histories up to the end of one window.
pub struct FixedTree<'a> {
    pub model: &'a FixedModel<'a>,
    pub span: Span,
    pub error: Error,
    pub ceilings: &'a Ceilings,
    /// See [`FixedModel::restarts`].
    pub restarts: &'a [Vec<Masses>],
    pub work: &'a Work,
    /// The least allowance with which a history is followed through the window.
    pub window_allowance: f64,
    /// Otherwise nothing is spent on the lower bounds of the histories that are not followed.
    pub wants_lower: bool,
    /// Whether some history was not followed.
    pub is_cut: Cell<bool>,
}

impl FixedTree<'_> {
    /// The error of the whole model.
    pub fn at_roots(&self, allowance: f64) -> Decided<Bounds> {
        let roots = self.model.roots.iter().collect_vec();
        let sum = self.before_window(0, &roots, allowance / ONE as f64)?;
        Ok(sum.with_missing(ONE - roots.iter().map(|root| total(root)).sum::<i64>()).within(2 * ONE))
    }

    /// V of a history. Inside the window, `windowed` is the filter's belief.
    pub fn value(&self, level: usize, masses: &Masses, windowed: &[(usize, i64)], allowance: f64) -> Decided<Bounds> {
        let mut best = Bounds::default();
        for action in 0..self.model.actions {
            let own = self.after_action(level, masses, windowed, action, allowance / self.model.actions as f64)?;
            best = Bounds { lower: best.lower.max(own.lower), upper: best.upper.max(own.upper) };
        }
        Ok(best.within(self.ceiling(level, masses)))
    }

    /// Among these is an action that attains V. Every history that goes on from this one is searched.
    pub fn viable_actions(&self, level: usize, belief: &Belief, windowed: &Belief) -> Decided<Vec<usize>> {
        let (masses, windowed) = (fixed::law(belief), fixed::law(windowed));
        let bounds = |action| {
            let own = self.after_action(level, &masses, &windowed, action, f64::INFINITY);
            own.map(|own| own.with_missing(ONE - total(&masses)))
        };
        let all: Vec<_> = (0..self.model.actions).map(bounds).try_collect()?;
        let attained = all.iter().map(|own| own.lower).max().unwrap_or(0);
        Ok(all.iter().positions(|own| own.upper >= attained).collect())
    }

    fn after_action(
        &self,
        level: usize,
        masses: &Masses,
        windowed: &[(usize, i64)],
        action: usize,
        allowance: f64,
    ) -> Decided<Bounds> {
        let (mass, joints) = (total(masses), self.outcomes(level, action, masses)?);
        let per_mass = allowance / mass as f64;
        let sum = match (level + 1).cmp(&self.span.start) {
            Ordering::Less => self.before_window(level + 1, &joints.iter().collect_vec(), per_mass)?,
            Ordering::Equal => self.in_window(level + 1, &joints, &self.restarts[action], per_mass)?,
            Ordering::Greater => {
                let beliefs = fixed::conditioned(self.outcomes(level, action, windowed)?);
                self.in_window(level + 1, &joints, &beliefs, per_mass)?
            }
        };
        Ok(sum.with_missing(mass - joints.iter().map(|joint| total(joint)).sum::<i64>()))
    }

    fn outcomes(&self, level: usize, action: usize, masses: &[(usize, i64)]) -> Decided<Vec<Masses>> {
        let step = &self.model.moves[level];
        let (next, entries) = step.advance(action, masses);
        let joints = step.observe(action, &next);
        self.work.pay(entries + 2 * joints.iter().map(Vec::len).sum::<usize>())?;
        Ok(joints)
    }

    /// The sum of V over histories that differ in their last observation. The rare ones are followed as one.
    fn before_window(&self, level: usize, joints: &[&Masses], per_mass: f64) -> Decided<Bounds> {
        let choices = if self.wants_lower { (self.span.start - 1 - level) as f64 } else { 0.0 };
        let needed = self.window_allowance * (self.model.actions as f64).powf(choices);
        let (mut sum, mut rare) = (Bounds::default(), Vec::new());
        for (joint, mass) in joints.iter().map(|joint| (joint, total(joint))).filter(|(_, mass)| *mass > 0) {
            if per_mass * mass as f64 >= needed {
                sum += self.value(level, joint, &[], per_mass * mass as f64)?;
            } else {
                sum.upper += self.ceiling(level, joint);
                rare.push(joint);
            }
        }
        self.is_cut.set(self.is_cut.get() || !rare.is_empty());
        if self.wants_lower && !rare.is_empty() {
            let mut merged = vec![0; self.model.states];
            rare.iter().flat_map(|joint| joint.iter()).for_each(|(s, x)| merged[*s] += x);
            let merged = sparse::from_dense(merged);
            sum.lower += self.value(level, &merged, &[], needed.max(per_mass * total(&merged) as f64))?.lower;
        }
        Ok(sum)
    }

    /// The same sum once the window has begun. Each belief of the filter lists the same states as its history.
    fn in_window(&self, level: usize, joints: &[Masses], beliefs: &[Masses], per_mass: f64) -> Decided<Bounds> {
        let mut sum = Bounds::default();
        for (joint, windowed) in joints.iter().zip(beliefs) {
            let mass = total(joint);
            if mass == 0 {
                continue;
            }
            if level == self.span.end {
                sum += self.distance(self.error, joint, mass, windowed);
            } else if per_mass * mass as f64 >= 1.0 {
                sum += self.value(level, joint, windowed, per_mass * mass as f64)?;
            } else {
                self.is_cut.set(true);
                sum.upper += 2 * self.distance(Error::Belief, joint, mass, windowed).upper.min(mass);
            }
        }
        Ok(sum)
    }

    /// The term of a history, were it to end here.
    fn distance(&self, error: Error, joint: &Masses, mass: i64, windowed: &Masses) -> Bounds {
        let gaps = joint.iter().zip(windowed).map(|((s, x), (_, w))| (*s, x - times(mass, *w)));
        // The gaps sum to the mass that the filter's side is missing.
        let (norm, missing) = gaps.clone().fold((0, 0), |(norm, sum), (_, gap)| (norm + gap.abs(), sum + gap));
        let bounds = match error {
            Error::Belief => Bounds::around(norm, missing),
            Error::Prediction => {
                let step = &self.model.moves[self.span.end];
                let (predicted, entries) = step.largest_prediction(gaps);
                self.work.note(entries);
                Bounds::around(predicted, missing + step.prediction_rounding())
            }
        };
        bounds.within(2 * mass)
    }

    /// A bound above V that takes no search.
    fn ceiling(&self, level: usize, masses: &Masses) -> i64 {
        let told = self.ceilings.get(&level).map(|own| masses.iter().map(|(s, x)| times(*x, own[*s]) + 1).sum());
        told.unwrap_or(i64::MAX).min(2 * total(masses))
    }
}
