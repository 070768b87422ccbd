//! Counts of work, by which the search shares out its effort the same way on any machine.
//!
//! A unit is roughly one multiplication without vector instructions.

use crate::base::budget::Budget;
use rayon::prelude::*;

/// Less work than this takes longer to hand to other threads than to do.
const LEAST_SHARED_WORK: usize = 200_000;

#[derive(Clone, Copy, Default)]
pub struct Work {
    pub done: u64,
}

impl std::ops::AddAssign<usize> for Work {
    fn add_assign(&mut self, units: usize) {
        self.done += units as u64;
    }
}

/// When an iteration ends.
#[derive(Clone, Copy)]
pub struct Effort<'a> {
    pub tolerance: f64,
    pub most_work: u64,
    pub budget: &'a Budget,
}

/// The result for each item, in order, from several threads if `work`, an estimate for all items, is enough.
pub fn map<T: Sync, U: Send>(items: &[T], work: usize, each: impl Fn(&T) -> U + Sync + Send) -> Vec<U> {
    if work >= LEAST_SHARED_WORK && items.len() > 1 && rayon::current_num_threads() > 1 {
        items.par_iter().map(each).collect()
    } else {
        items.iter().map(each).collect()
    }
}
