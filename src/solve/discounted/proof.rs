//! Proving what the search has found, with the verifier's own backups.
//!
//! For a long horizon, one backup of the values of the infinite one is enough. If the end of the horizon matters,
//! the same controller and the same covers are also backed up from 0, step by step.

use super::evidence;
use super::lower::Lower;
use super::upper::Upper;
use crate::base::budget::Budget;
use crate::certificate::Failure;
use crate::certificate::discounted::tables::{ONE, Tables};
use crate::certificate::discounted::{Backups, Horizon, lower, upper};
use itertools::Itertools;

/// The part of the gap that each end may lose to the end of the horizon before it is backed up step by step.
const TOLERATED_LOSS: f64 = 0.2;
/// The part that it may then lose by extrapolating the steps that are left.
const EXTRAPOLATION_LOSS: f64 = 0.05;

/// One end in fixed point, and what proves it.
pub struct End<E> {
    pub bound: u64,
    pub evidence: E,
}

/// The evidence for either end.
pub trait Side: Clone {
    /// The numbers that the backups start from.
    fn start(&mut self) -> impl Iterator<Item = &mut u64>;
    fn set_backups(&mut self, backups: usize);
    fn replay<'a>(&'a self, tables: &'a Tables) -> Result<impl Backups, Failure>;
    fn is_better(bound: u64, other: u64) -> bool;
}

impl Side for lower::Evidence {
    fn start(&mut self) -> impl Iterator<Item = &mut u64> {
        self.vectors.iter_mut().flat_map(|(_, values)| values)
    }

    fn set_backups(&mut self, backups: usize) {
        self.backups = backups;
    }

    fn replay<'a>(&'a self, tables: &'a Tables) -> Result<impl Backups, Failure> {
        lower::Replay::new(tables, self)
    }

    fn is_better(bound: u64, other: u64) -> bool {
        bound > other
    }
}

impl Side for upper::Evidence {
    fn start(&mut self) -> impl Iterator<Item = &mut u64> {
        self.corners.iter_mut().flatten().chain(self.points.iter_mut().map(|point| &mut point.value))
    }

    fn set_backups(&mut self, backups: usize) {
        self.backups = backups;
    }

    fn replay<'a>(&'a self, tables: &'a Tables) -> Result<impl Backups, Failure> {
        upper::Replay::new(tables, self)
    }

    fn is_better(bound: u64, other: u64) -> bool {
        bound < other
    }
}

/// The better of two ends, either of which may be missing.
pub fn better<E: Side>(first: Option<End<E>>, second: Option<End<E>>) -> Option<End<E>> {
    first
        .into_iter()
        .chain(second)
        .reduce(|first, second| if E::is_better(second.bound, first.bound) { second } else { first })
}

#[derive(Clone, Copy)]
pub struct Prover<'a> {
    pub tables: &'a Tables,
    pub horizon: Horizon,
    /// The width that the search has reached, in its own units.
    pub gap: f64,
    pub budget: &'a Budget,
}

impl Prover<'_> {
    pub fn lower(&self, lower: &Lower) -> Option<End<lower::Evidence>> {
        let roots = lower.roots().map(|(plan, _)| plan).collect_vec();
        self.prove(evidence::of_plans(lower.problem, &lower.plans, &roots))
    }

    pub fn upper(&self, upper: &Upper) -> Option<End<upper::Evidence>> {
        self.prove(evidence::of_graph(&upper.graph))
    }

    /// The numbers of the evidence are values of the infinite horizon.
    pub fn prove<E: Side>(&self, mut evidence: E) -> Option<End<E>> {
        let Horizon::Steps(steps) = self.horizon else { return self.back_up(evidence, 1).ok() };
        // They stand for a last reward that the model does not pay, so they should be as small as they can be.
        let (least, most) = evidence.start().map(|x| *x).minmax().into_option()?;
        evidence.start().for_each(|x| *x -= least);
        let loss = (most - least) as f64 * self.discount().powf(steps as f64);
        let mut from_zero = (loss > TOLERATED_LOSS * self.gap * ONE as f64).then(|| evidence.clone());
        from_zero.iter_mut().flat_map(Side::start).for_each(|x| *x = 0);
        better(self.back_up(evidence, 1).ok(), from_zero.and_then(|evidence| self.back_up(evidence, steps).ok()))
    }

    fn discount(&self) -> f64 {
        self.tables.discount.up as f64 / ONE as f64
    }

    /// Backs up at most so many times, and fewer once all numbers change alike.
    fn back_up<E: Side>(&self, mut evidence: E, most: usize) -> Result<End<E>, Failure> {
        let (mut replay, mut done) = (evidence.replay(self.tables)?, 0);
        let bound = loop {
            let change = replay.back_up(self.budget)?;
            done += 1;
            let later = ((most - done) as f64).min(1.0 / (1.0 - self.discount()));
            if (change.most - change.least) as f64 * later <= EXTRAPOLATION_LOSS * self.gap * ONE as f64 {
                break replay.bound(change, done, self.horizon)?;
            }
        };
        drop(replay);
        evidence.set_backups(done);
        Ok(End { bound, evidence })
    }
}
