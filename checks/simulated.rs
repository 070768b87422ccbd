//! What a number of simulated runs says about a probability.

use crate::exact::{Interval, Q, count};
use num_traits::{One, Zero};

/// The simulation of an instance misses the truth with probability at most one over this.
pub const ODDS: usize = 1_000_000;

/// Hoeffding's interval, for a simulation that takes `looks` of them. Each end of each misses with
/// probability at most `exp(-2·runs·width²)`.
pub fn hoeffding(failures: usize, runs: usize, looks: usize) -> Interval {
    let width = (Interval::from(2 * looks * ODDS).ln() / (2 * runs)).sqrt().rounded(12).upper().clone();
    let share = count(failures) / count(runs);
    Interval::new((&share - &width).max(Q::zero()), (share + width).min(Q::one()))
}
