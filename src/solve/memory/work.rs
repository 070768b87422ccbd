//! The allowance of one pass of the search.

use crate::base::budget::{Budget, Decided, Undecided};
use crate::exact::Z;
use crate::solve::plan::Choice;
use std::cell::Cell;

/// The clock is read once in this much work.
const BETWEEN_CHECKS: u64 = 1024;
/// The work of bounding one belief, beside that of computing it.
const PER_BELIEF: usize = 8;

/// Counts products of integers against an allowance, and watches the budget.
pub struct Work {
    left: Cell<u64>,
    budget: Budget,
}

impl Work {
    pub fn new(allowance: u64, budget: &Budget) -> Self {
        Self { left: allowance.into(), budget: *budget }
    }

    pub fn charge(&self, products: usize) -> Decided<()> {
        let before = self.left.get();
        let after = before.saturating_sub(products as u64);
        self.left.set(after);
        match after {
            0 => Err(Undecided::too_large("the allowance of work is spent")),
            _ if after / BETWEEN_CHECKS != before / BETWEEN_CHECKS => self.budget.check(),
            _ => Ok(()),
        }
    }

    pub fn charge_belief(&self, belief: &[Z]) -> Decided<()> {
        self.charge(belief.len() + PER_BELIEF)
    }

    pub fn charge_action(&self, choice: &Choice<Z>) -> Decided<()> {
        let branches = choice.branches.iter().map(|branch| branch.entries.len() + branch.width + PER_BELIEF);
        self.charge(choice.reward.len() + branches.sum::<usize>())
    }
}

/// About the memory that some integers hold.
pub fn bytes<'a>(numbers: impl IntoIterator<Item = &'a Z>) -> usize {
    numbers.into_iter().map(|x| 48 + x.bits() as usize / 8).sum()
}
