//! Making a row that nearly sums to 1 into a probability law.
//!
//! Dividing a row by its sum gives it a denominator of its own. Rows of floats nearly all have different sums, so
//! the common denominator of their table would grow with every row. Their remainder is moved instead.

use crate::exact::sparse::{self, Sparse};
use crate::exact::{Q, count, q};
use num_traits::{One, Signed};

/// A number with a smaller numerator may have been typed: it has at most six significant digits.
const TYPED_NUMERATOR: u32 = 1_000_000;
/// The sum of a row with seven decimal places, in units of the last, is below this.
const SHORT_DENOMINATOR: u32 = 20_000_000;
/// The distance from 1 to the next float of single precision is 2 to the minus this.
const FLOAT_BITS: u32 = 23;

/// What is done with a row whose sum misses 1 by the round-off of floats.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum RoundOff {
    #[default]
    MoveRemainder,
    /// It is divided by its sum, as in release 0.1.0, whose certificates and checkpoints are about that model.
    Divide,
}

/// How far floats of single precision are off after this many of them were summed and divided by the sum.
pub fn round_off(entries: usize) -> Q {
    count(2 + entries.isqrt()) * q(1, 1 << FLOAT_BITS)
}

/// Whether a row looks computed in floats: it has long numbers, which its sum does not divide into short ones.
pub fn is_of_floats(row: &[(usize, Q)]) -> bool {
    let denominator_once_divided = || sparse::total(&sparse::primitive(sparse::clear_denominators(row).0));
    row.iter().any(|(_, x)| *x.numer() >= TYPED_NUMERATOR.into())
        && denominator_once_divided() >= SHORT_DENOMINATOR.into()
}

/// Adds what the row lacks to its largest entry. Several that are equal share it, so that they stay equal and the
/// result does not depend on the order of the columns. Gives whether that could be done: in a very long row, the
/// largest entry may be too small to give up an excess.
pub fn move_remainder(row: &mut Sparse<Q>, total: &Q) -> bool {
    // Cross products compare faster than fractions do.
    let by_size = |x: &&Q, y: &&Q| (x.numer() * y.denom()).cmp(&(y.numer() * x.denom()));
    let Some(largest) = row.iter().map(|(_, x)| x).max_by(by_size).cloned() else { return false };
    let is_largest = |x: &Q| x.numer() == largest.numer() && x.denom() == largest.denom();
    let sharers = row.iter().filter(|(_, x)| is_largest(x)).count();
    let repaired = &largest + (Q::one() - total) / count(sharers);
    if !repaired.is_positive() {
        return false;
    }
    row.iter_mut().filter(|(_, x)| is_largest(x)).for_each(|(_, x)| x.clone_from(&repaired));
    true
}
