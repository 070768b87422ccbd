//! A model whose probabilities are whole multiples of 2⁻⁶⁰.
//!
//! Everything is rounded down. So a vector is nowhere above the true one, and the 1-norm between the two is exactly
//! the mass that has gone missing.

use crate::base::budget::{Budget, Decided};
use crate::exact::sparse::{self, Matrix, Sparse};
use crate::exact::{Q, Z, ratio};
use crate::model::{Table, shared};
use crate::solve::belief::Filter;
use itertools::Itertools;
use num_traits::ToPrimitive;
use std::sync::Arc;

const BITS: u32 = 60;
pub const ONE: i64 = 1 << BITS;

/// A probability for each of some states. An entry may be 0.
pub type Masses = Sparse<i64>;

pub fn fraction(x: i64) -> Q {
    ratio(x.into(), ONE.into())
}

pub fn times(x: i64, y: i64) -> i64 {
    ((i128::from(x) * i128::from(y)) >> BITS) as i64
}

pub fn total(masses: &[(usize, i64)]) -> i64 {
    masses.iter().map(|(_, x)| x).sum()
}

fn rounded(numerator: &Z, denominator: &Z) -> i64 {
    ((numerator << BITS) / denominator).to_i64().expect("a probability is at most 1")
}

fn of_fractions(row: &[(usize, Q)]) -> Masses {
    row.iter().map(|(s, p)| (*s, rounded(p.numer(), p.denom()))).collect()
}

/// The law that is proportional to these weights.
pub fn law(weights: &[(usize, Z)]) -> Masses {
    let sum = sparse::total(weights);
    weights.iter().map(|(s, x)| (*s, rounded(x, &sum))).collect()
}

/// The belief after each observation, from the joint chances of all. The true chance of an observation exceeds its
/// rounded one by at most the mass that is missing, so these beliefs are not above the true ones either.
pub fn conditioned(mut joints: Vec<Masses>) -> Vec<Masses> {
    let missing = ONE - joints.iter().map(|joint| total(joint)).sum::<i64>();
    for joint in &mut joints {
        let reciprocal = (1i128 << (2 * BITS)) / i128::from((total(joint) + missing).max(1));
        joint.iter_mut().for_each(|(_, x)| *x = ((i128::from(*x) * reciprocal) >> BITS) as i64);
    }
    joints
}

/// From one step to the next.
pub struct Move {
    /// By action and state.
    transitions: Vec<Vec<Masses>>,
    /// For each action, or once for all: the chance of each observation in the states that can show it.
    emissions: Vec<Vec<Masses>>,
    /// By state: the chance of each pair of an action and the next observation.
    predictions: Vec<Masses>,
    /// The action of each such pair, in order.
    pair_actions: Vec<usize>,
}

impl Move {
    fn new(filter: &Filter, step: usize, budget: &Budget) -> Decided<Self> {
        let rows =
            |table: &Table| budget.check().map(|()| table.rows.iter().map(|row| of_fractions(row)).collect_vec());
        let columns = |table: &Table| {
            let by_observation = Matrix::from_rows(rows(table)?, table.width).transposed();
            Ok(by_observation.rows.into_iter().map(|(_, column)| column).collect())
        };
        let emissions = filter.model.emissions(step + 1).expect("only the first step is silent");
        let (chances, update) = filter.predictions(step).expect("a step follows");
        let prediction =
            |s: usize| chances.row(s).iter().map(|(pair, x)| (*pair, rounded(x, &update.denominator))).collect();
        Ok(Self {
            transitions: filter.model.transitions(step).iter().map(rows).try_collect()?,
            emissions: emissions.iter().map(columns).collect::<Decided<_>>()?,
            predictions: (0..chances.height).map(prediction).collect(),
            pair_actions: update.maps.iter().map(|([a, _], _)| *a).collect(),
        })
    }

    /// The masses of all states after an action, and the number of entries that were read.
    pub fn advance(&self, action: usize, masses: &[(usize, i64)]) -> (Vec<i64>, usize) {
        let rows = &self.transitions[action];
        let (mut next, mut entries) = (vec![0; rows.len()], rows.len());
        for (s, x) in masses.iter().filter(|(_, x)| *x > 0) {
            rows[*s].iter().for_each(|(t, p)| next[*t] += times(*x, *p));
            entries += rows[*s].len();
        }
        (next, entries)
    }

    /// The masses jointly with each observation. Which states each lists depends on the action alone.
    pub fn observe(&self, action: usize, masses: &[i64]) -> Vec<Masses> {
        let columns = &self.emissions[action.min(self.emissions.len() - 1)];
        columns.iter().map(|column| column.iter().map(|(s, p)| (*s, times(masses[*s], *p))).collect()).collect()
    }

    /// The largest 1-norm, over the actions, of what a signed vector predicts for the next observation, and the number
    /// of entries that were read. For a 1-norm of at most 2, it is off by less than [`Self::prediction_rounding`].
    pub fn largest_prediction(&self, vector: impl Iterator<Item = (usize, i64)>) -> (i64, usize) {
        let (mut sums, mut entries) = (vec![0i128; self.pair_actions.len()], self.pair_actions.len());
        for (s, x) in vector.filter(|(_, x)| *x != 0) {
            self.predictions[s].iter().for_each(|(pair, p)| sums[*pair] += i128::from(x) * i128::from(*p));
            entries += self.predictions[s].len();
        }
        let mut by_action = vec![0; self.transitions.len()];
        self.pair_actions.iter().zip(sums).for_each(|(action, sum)| by_action[*action] += sum.abs());
        ((by_action.into_iter().max().unwrap_or(0) >> BITS) as i64, entries)
    }

    /// Each chance is short of less than one unit, and the norm is rounded once.
    pub fn prediction_rounding(&self) -> i64 {
        2 * self.pair_actions.len() as i64 + 1
    }
}

pub struct FixedModel<'a> {
    pub filter: &'a Filter<'a>,
    pub states: usize,
    pub actions: usize,
    pub initial: Masses,
    /// The first state jointly with each first observation.
    pub roots: Vec<Masses>,
    pub moves: Vec<Arc<Move>>,
}

impl<'a> FixedModel<'a> {
    pub fn new(filter: &'a Filter<'a>, budget: &Budget) -> Decided<Self> {
        let model = filter.model;
        Ok(Self {
            filter,
            states: model.states.len(),
            actions: model.shape.actions.len(),
            initial: of_fractions(&model.initial),
            roots: model.first_observations().iter().map(|(_, joint)| of_fractions(joint)).collect(),
            moves: shared(0..model.horizon() - 1, |t| model.move_key(t), |t| Move::new(filter, t, budget))?,
        })
    }

    /// The filter's beliefs after the first observation of a window that starts at `step`, by the action before it.
    pub fn restarts(&self, step: usize) -> Vec<Vec<Masses>> {
        let prior = sparse::to_dense(&law(&sparse::clear_denominators(self.filter.prior(step)).0), self.states);
        (0..self.actions).map(|action| conditioned(self.moves[step - 1].observe(action, &prior))).collect()
    }
}
