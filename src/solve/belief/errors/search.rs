//! The rounds that narrow one error of one step, each with a larger allowance than the last.
//!
//! A round searches as many steps before the window as its allowance suits. If those do not reach back to the start,
//! the upper bound is that of the worst state there, and the lower bound that of policies which until then repeat one
//! action and remember nothing.

use super::fixed::{self, FixedModel, Masses, ONE, total};
use super::tree::{Bounds, Ceilings, FixedTree, Work};
use super::{Error, Span};
use crate::base::budget::Decided;
use crate::exact::{Interval, sparse};

/// From one round's allowance to the next.
const GROWTH: f64 = 3.0;
/// A step is searched if the allowance leaves room for about this many observations after each action.
const LIKELY_OBSERVATIONS: usize = 4;
/// Ceilings are left out while they would take this many times the allowance.
const DEAR_CEILINGS: f64 = 16.0;

pub struct Search<'a> {
    model: &'a FixedModel<'a>,
    pub span: Span,
    pub error: Error,
    bounds: Bounds,
    ceilings: Ceilings,
    /// They are made by the first round.
    restarts: Vec<Vec<Masses>>,
    allowance: f64,
    growth: f64,
    work_done: u64,
    work_of_last_round: u64,
    has_seen_all: bool,
}

impl<'a> Search<'a> {
    pub fn new(model: &'a FixedModel<'a>, span: Span, error: Error) -> Self {
        Self {
            model,
            span,
            error,
            bounds: Bounds { lower: 0, upper: 2 * ONE },
            ceilings: Ceilings::new(),
            restarts: Vec::new(),
            allowance: 1.0,
            growth: GROWTH,
            work_done: 0,
            work_of_last_round: 0,
            has_seen_all: false,
        }
    }

    pub fn enclosure(&self) -> Interval {
        Interval::new(fixed::fraction(self.bounds.lower), fixed::fraction(self.bounds.upper))
    }

    pub fn work_done(&self) -> u64 {
        self.work_done
    }

    /// Then only rounding keeps the bounds apart.
    pub fn has_seen_all(&self) -> bool {
        self.has_seen_all
    }

    pub fn tree<'b>(&'b self, work: &'b Work) -> FixedTree<'b> {
        FixedTree {
            model: self.model,
            span: self.span,
            error: self.error,
            ceilings: &self.ceilings,
            restarts: &self.restarts,
            work,
            window_allowance: self.window_allowance(),
            wants_lower: true,
            is_cut: false.into(),
        }
    }

    /// One round.
    pub fn refine(&mut self, work: &Work) -> Decided<()> {
        let before = work.done();
        if self.restarts.is_empty() {
            self.restarts = self.model.restarts(self.span.start);
        }
        if self.model.roots.len() as f64 * self.most_histories(0) <= GROWTH * self.allowance {
            self.allowance = f64::INFINITY;
        }
        let first = self.first_level();
        if self.allowance.is_finite() && self.model.states as f64 <= DEAR_CEILINGS * self.allowance {
            self.lower_ceilings(first.max(1), work)?;
        }
        if first == 0 {
            let tree = self.tree(work);
            let (found, is_cut) = (tree.at_roots(self.allowance)?, tree.is_cut.get());
            self.bounds =
                Bounds { lower: self.bounds.lower.max(found.lower), upper: self.bounds.upper.min(found.upper) };
            self.has_seen_all = !is_cut;
        } else {
            for action in 0..self.model.actions {
                self.bounds.lower = self.bounds.lower.max(self.after_repeating(action, first, work)?);
            }
        }
        // Once the likely histories are all searched, the allowance must grow faster to reach the rare ones.
        let spent = work.done() - before;
        self.growth = if 2 * spent < 3 * self.work_of_last_round { self.growth * GROWTH } else { GROWTH };
        self.allowance *= self.growth;
        (self.work_done, self.work_of_last_round) = (self.work_done + spent, spent);
        Ok(())
    }

    /// At least the histories that go on from one at this level, up to the last action.
    fn most_histories(&self, level: usize) -> f64 {
        super::most_histories(self.model.filter, level..self.span.end - 1)
    }

    fn window_allowance(&self) -> f64 {
        self.most_histories(self.span.start - 1).min(self.allowance.powf(2.0 / 3.0))
    }

    /// The earliest step that this round searches from.
    fn first_level(&self) -> usize {
        let observations = self.model.filter.model.shape.observations.len().min(LIKELY_OBSERVATIONS);
        let branching = (self.model.actions * observations) as f64;
        let needs = std::iter::successors(Some(self.window_allowance() * branching), |need| Some(need * branching));
        let last = self.span.start - 1;
        last - needs.take(last).take_while(|need| *need <= self.allowance).count()
    }

    /// Searches from each state at the steps from the window back to `first`. Each step rests on those after it.
    fn lower_ceilings(&mut self, first: usize, work: &Work) -> Decided<()> {
        let allowance = self.allowance / (self.model.states * (self.span.start - first).max(1)) as f64;
        for level in (first..self.span.start).rev() {
            let tree = FixedTree { wants_lower: false, ..self.tree(work) };
            let told = |state: usize| Ok(tree.value(level, &vec![(state, ONE)], &[], allowance)?.upper);
            let ceilings = (0..self.model.states).map(told).collect::<Decided<Vec<_>>>()?;
            self.bounds.upper = self.bounds.upper.min(ceilings.iter().copied().max().unwrap_or(2 * ONE));
            self.ceilings.insert(level, ceilings);
        }
        Ok(())
    }

    /// A lower bound, from the law of the state after one action has been taken up to the step `first`.
    fn after_repeating(&self, action: usize, first: usize, work: &Work) -> Decided<i64> {
        let mut masses = self.model.initial.clone();
        for step in &self.model.moves[..first] {
            let (next, entries) = step.advance(action, &masses);
            work.pay(entries)?;
            masses = sparse::from_dense(next);
        }
        let found = self.tree(work).value(first, &masses, &[], self.allowance)?;
        Ok(found.with_missing(ONE - total(&masses)).lower)
    }
}
