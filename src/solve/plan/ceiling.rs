//! The guide's upper bounds, for a search outside the planner.

use super::Process;
use super::fixed::Belief;
use super::guide::Guide;
use crate::base::budget::Budget;
use crate::exact::{Q, Z};
use std::time::Duration;

/// An upper bound on the optimal value of every belief.
pub struct Ceiling(Guide);

impl Ceiling {
    /// `None` for a PSR, or if the budget ends first.
    pub fn new(process: &Process, budget: &Budget) -> Option<Self> {
        process.has_states.then(|| Guide::new(process, budget).ok()).flatten().map(Self)
    }

    /// Works for about `slice` towards a bound within `tolerance` of the optimum, and says whether the bound fell.
    pub fn improve(&mut self, tolerance: &Q, slice: Duration, budget: &Budget) -> bool {
        self.0.can_grow() && self.0.improve(tolerance, slice, budget)
    }

    /// The first level from which it is within the tolerance.
    pub fn tight_from(&self) -> usize {
        self.0.solved_from()
    }

    /// In the unit of the level.
    pub fn at(&self, level: usize, context: usize, belief: &[Z]) -> Z {
        let rounded = Belief::new(belief);
        self.0.above(level, &rounded, self.0.upper_bound(level, context, &rounded.entries))
    }
}
