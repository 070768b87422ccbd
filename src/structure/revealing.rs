//! Weakly revealing models: the matrix of the probabilities of the m-step futures from each state.

use super::core_tests::{Catalogue, Gram, Tests};
use crate::budget::{Budget, Decided, within};
use crate::exact::enclose::NearInverse;
use crate::exact::sparse::{self, Sparse};
use crate::exact::{Interval, Q, Z, dense, span};
use crate::model::{ObservableForm, Pomdp};
use itertools::Itertools;
use rustc_hash::FxHashMap;
use std::ops::Range;
use std::sync::Arc;

const MOST_STATES: usize = 400;

#[derive(Debug)]
pub struct Revealing {
    /// The least m for which that matrix has full column rank wherever m steps are left.
    pub length: usize,
    /// The least of those matrices' smallest singular values.
    pub constant: Decided<Interval>,
    /// Its square, if that is a short fraction.
    pub square: Option<Q>,
}

/// `None` if no m will do. A silent step is left out, and where emissions depend on the action
/// there is a matrix for each.
pub fn revealing(model: &Pomdp, form: &ObservableForm, budget: &Budget) -> Decided<Option<Revealing>> {
    let (states, first) = (model.states.len(), usize::from(model.silent_start));
    let mut catalogue = Catalogue::new(form, 0, budget);
    let blocks = |level: usize| (0..form.width(level)).step_by(states).map(move |start| start..start + states);
    'lengths: for length in 1..=form.levels() - first {
        let (tests, levels) = (Tests::Futures(length), first..=form.levels() - length);
        for level in levels.clone() {
            let basis = catalogue.span(&tests, level)?;
            for block in blocks(level) {
                if basis.dimension() < states
                    || span::rank(&basis.short.iter().map(|f| part(f, &block)).collect_vec(), states, budget)? < states
                {
                    continue 'lengths;
                }
            }
        }
        let mut found = FxHashMap::default();
        let mut squared = || {
            within(states, MOST_STATES, "states for a singular value")?;
            for level in levels.clone() {
                let gram = catalogue.gram(&tests, level)?;
                for block in blocks(level) {
                    if let std::collections::hash_map::Entry::Vacant(slot) =
                        found.entry((Arc::as_ptr(&gram), block.start))
                    {
                        slot.insert(least_eigenvalue(&gram, &block, budget)?);
                    }
                }
            }
            Ok(found.values().cloned().reduce(Interval::least).expect("there is a step"))
        };
        let squared: Decided<Interval> = squared();
        let square = squared.as_ref().ok().and_then(Interval::exact).cloned();
        return Ok(Some(Revealing { length, constant: squared.map(|x| x.sqrt().tidy()), square }));
    }
    Ok(None)
}

fn part(vector: &[(usize, Z)], block: &Range<usize>) -> Sparse<Z> {
    vector.iter().filter(|(i, _)| block.contains(i)).map(|(i, x)| (i - block.start, x.clone())).collect()
}

fn least_eigenvalue(gram: &Gram, block: &Range<usize>, budget: &Budget) -> Decided<Interval> {
    let rows = block.clone().map(|i| sparse::to_dense(&part(gram.matrix.row(i), block), block.len())).collect_vec();
    let denominator = &gram.root_denominator * &gram.root_denominator;
    let square = NearInverse::of(block.len(), |i, j| (rows[i][j].clone(), denominator.clone()), budget)?
        .least_eigenvalue(budget)?;
    // If the eigenvalue is a short fraction, it is the simplest in its enclosure.
    let guess = simplest(square.lower(), square.upper());
    if block.len() <= 24 {
        let mut shifted = rows.iter().map(|row| row.iter().map(|x| x * guess.denom()).collect_vec()).collect_vec();
        shifted.iter_mut().enumerate().for_each(|(i, row)| row[i] -= guess.numer() * &denominator);
        if dense::least_eigenvalue_sign(shifted, budget)?.is_eq() {
            return Ok(guess.into());
        }
    }
    Ok(square)
}

/// The fraction with the least denominator between two positive ones.
fn simplest(low: &Q, high: &Q) -> Q {
    if low.ceil() <= *high {
        return low.ceil();
    }
    let whole = low.floor();
    simplest(&(high - &whole).recip(), &(low - &whole).recip()).recip() + whole
}
