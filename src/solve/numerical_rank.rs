//! Ranks in floats, which overlook what is as small as the noise of rounded data. They decide nothing: a report only
//! mentions one that is below the exact rank.
//!
//! Spans are kept as orthonormal bases and carried from step to step by their Gram matrices, so that one product
//! serves all observations, and a span does not fade merely because the horizon is long.

use crate::base::budget::Budget;
use crate::exact::approximate;
use crate::model::{Pomdp, Table};
use nalgebra::DMatrix;

/// A singular value below this share of the largest is noise. Floats of single precision and six decimal places both
/// stay below it.
pub const NOISE: f64 = 1e-5;
/// A model whose probabilities all have smaller denominators was not rounded so finely.
const ROUNDED_DENOMINATOR: u32 = 100_000;
/// The multiplications that one rank may take.
const MOST_WORK: f64 = 1e10;
/// A symmetric eigenproblem takes about this many multiplications, times the cube of its size.
const EIGEN_WORK: usize = 8;
const MOST_SWEEPS: usize = 100_000;

type Matrix = DMatrix<f64>;

/// The numerical rank of the stacked transition matrix of each step but the last.
/// Like [`psr`], it is `None` for a model that is not rounded or too large, and when the budget ends.
pub fn transition(model: &Pomdp, budget: &Budget) -> Option<Vec<usize>> {
    is_worthwhile(model, model.states.len()).then_some(())?;
    let rank = |t| {
        budget.check().ok()?;
        let gram = moves(model, t).iter().map(|table| table.transpose() * table).sum();
        Some(basis(gram)?.ncols())
    };
    (0..model.horizon() - 1).map(rank).collect()
}

/// The numerical rank of the system-dynamics matrix of each level.
///
/// Where emissions depend on the previous action, a level has one block of states for each action.
pub fn psr(model: &Pomdp, budget: &Budget) -> Option<Vec<usize>> {
    let (states, last) = (model.states.len(), model.horizon() - 1);
    let blocks = |t| model.emissions(t).map_or(1, |tables| tables.len());
    is_worthwhile(model, (0..=last).map(blocks).max()? * states).then_some(())?;
    let offset = |t, action: usize| action.min(blocks(t) - 1) * states;

    // From the last level back, the span of the probabilities of tests as functions of the state.
    let mut tests = vec![basis(agreement(model, last))?];
    for t in (0..last).rev() {
        budget.check().ok()?;
        let later = tests.last()?;
        let pull = |(a, table): (usize, &Matrix)| gram(&(table * later.rows(offset(t + 1, a), states)));
        let pulled: Matrix = moves(model, t).iter().enumerate().map(pull).sum();
        let seen = agreement(model, t).map_with_location(|i, j, x| x * pulled[(i % states, j % states)]);
        tests.push(basis(seen)?);
    }

    let mut histories = Matrix::zeros(blocks(0) * states, 1);
    model.initial.iter().for_each(|(s, p)| histories[(*s, 0)] = approximate(p.numer(), p.denom()));
    let mut ranks = Vec::new();
    for (t, tests) in tests.iter().rev().enumerate() {
        budget.check().ok()?;
        ranks.push(basis(gram(&(histories.transpose() * tests)))?.ncols());
        if t < last {
            let seen = gram(&histories).component_mul(&agreement(model, t));
            let mut merged = Matrix::zeros(states, states);
            for (i, j) in itertools::iproduct!(0..blocks(t), 0..blocks(t)) {
                merged += seen.view((i * states, j * states), (states, states));
            }
            let mut pushed = Matrix::zeros(blocks(t + 1) * states, blocks(t + 1) * states);
            for (a, table) in moves(model, t).iter().enumerate() {
                let mut block = pushed.view_mut((offset(t + 1, a), offset(t + 1, a)), (states, states));
                block += table.transpose() * &merged * table;
            }
            histories = basis(pushed)?;
        }
    }
    Some(ranks)
}

/// Whether the model may be rounded, and matrices of this width are small enough.
fn is_worthwhile(model: &Pomdp, width: usize) -> bool {
    let cube = |n: usize| (n as f64).powi(3);
    let products = (2 * model.shape.actions.len()) as f64 * cube(model.states.len());
    let gram_of_emissions = (width as f64).powi(2) * model.shape.observations.len() as f64;
    let work = model.horizon() as f64 * (products + gram_of_emissions + EIGEN_WORK as f64 * cube(width));
    let tables = model.transition.stored().iter().chain(model.emission.stored()).flat_map(|tables| tables.iter());
    let mut probabilities = tables.flat_map(Table::values).chain(model.initial.iter().map(|(_, p)| p));
    work <= MOST_WORK && probabilities.any(|p| *p.denom() >= ROUNDED_DENOMINATOR.into())
}

/// Some tables in floats, one below the other.
fn stacked(tables: &[Table]) -> Matrix {
    let mut matrix = Matrix::zeros(tables.len() * tables[0].rows.len(), tables[0].width);
    for (i, row) in tables.iter().flat_map(|table| &table.rows).enumerate() {
        row.iter().for_each(|(j, p)| matrix[(i, *j)] = approximate(p.numer(), p.denom()));
    }
    matrix
}

fn moves(model: &Pomdp, step: usize) -> Vec<Matrix> {
    model.transitions(step).chunks(1).map(stacked).collect()
}

/// For two states of a level, the chance that they emit the same observation.
fn agreement(model: &Pomdp, step: usize) -> Matrix {
    let states = model.states.len();
    model.emissions(step).map_or_else(|| Matrix::repeat(states, states, 1.0), |tables| gram(&stacked(tables)))
}

/// The inner products of the rows. It has the span of the columns.
fn gram(matrix: &Matrix) -> Matrix {
    matrix * matrix.transpose()
}

/// Orthonormal columns for the span of a Gram matrix, without its noise.
fn basis(gram: Matrix) -> Option<Matrix> {
    let eigen = gram.try_symmetric_eigen(f64::EPSILON, MOST_SWEEPS)?;
    let floor = eigen.eigenvalues.max() * NOISE * NOISE;
    let kept: Vec<_> = (0..eigen.eigenvalues.len()).filter(|&i| eigen.eigenvalues[i] > floor).collect();
    (!kept.is_empty()).then(|| eigen.eigenvectors.select_columns(&kept))
}
