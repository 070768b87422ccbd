//! Sharing work between threads, where there is enough of it.

use rayon::prelude::*;

/// Less work than this takes longer to hand over than to do.
const LEAST_WORK: usize = 200_000;

/// The result for each item, in order. `work` is an estimate for all of them.
pub fn map<T: Sync, U: Send>(items: &[T], work: usize, each: impl Fn(&T) -> U + Sync + Send) -> Vec<U> {
    if work >= LEAST_WORK && items.len() > 1 && rayon::current_num_threads() > 1 {
        items.par_iter().map(each).collect()
    } else {
        items.iter().map(each).collect()
    }
}
