//! Ranks in floats, which overlook what is as small as the noise of rounded data. They decide nothing: a report only
//! mentions one that is below the exact rank.
//!
//! Spans are kept as orthonormal bases and carried from step to step by their Gram matrices, so that one product
//! serves all observations, and a span does not fade merely because the horizon is long.

use crate::base::budget::Budget;
use crate::exact::approximate;
use crate::model::{Pomdp, Table};
use crate::solve::analysis::Analysis;
use crate::solve::quantities::{self, Figure, FromFigure};
use nalgebra::DMatrix;

/// A singular value below this share of the largest is noise. Floats of single precision and six decimal places both
/// stay below it.
pub const NOISE: f64 = 1e-5;
/// A model with no longer denominator has fewer than five decimal places, and is taken to be meant exactly.
const EXACT_BITS: u64 = 16;
/// Entries in a dense table of emissions.
const MOST_ENTRIES: f64 = 1e7;
/// The multiplications that one rank may take.
const MOST_WORK: f64 = 1e10;
/// A symmetric eigenproblem takes about this many multiplications, times the cube of its size.
const EIGEN_WORK: f64 = 8.0;
const MOST_SWEEPS: usize = 100_000;

type Matrix = DMatrix<f64>;

/// A rank for each step; a silent step has no emission matrix.
type Ranks = Vec<Option<usize>>;
type Method = fn(&Pomdp, &Budget) -> Option<Ranks>;

/// By the name of the exact quantity. The one that is slowest to find exactly is last.
const METHODS: [(&str, Method); 4] =
    [("transition_rank", transition), ("action_rank", action), ("emission_rank", emission), ("psr_rank", psr)];

/// The numerical ranks that are below the exact ones at some step, among those that are wanted. There are none for a
/// model that is not rounded or is too large, or once the budget has ended.
pub fn below_exact(analysis: &Analysis, wants: impl Fn(&str) -> bool) -> Vec<(&'static str, Figure)> {
    let Some(model) = analysis.model().pomdp().filter(|model| may_be_rounded(model)) else { return Vec::new() };
    let lower = |(name, method): (&'static str, Method)| {
        let exact = Ranks::from_figure(analysis.figure(quantities::find(name)?).ok()?)?;
        let numerical = method(model, &analysis.budget)?;
        let least: Ranks = exact.iter().zip(numerical).map(|(exact, numerical)| numerical.min(*exact)).collect();
        (least != exact).then(|| (name, least.into()))
    };
    METHODS.into_iter().filter(|(name, _)| wants(name)).filter_map(lower).collect()
}

fn transition(model: &Pomdp, budget: &Budget) -> Option<Ranks> {
    is_small(model, model.states.len(), 1).then_some(())?;
    (0..model.horizon() - 1).map(|t| rank(model.transitions(t), budget).map(Some)).collect()
}

/// The largest over the actions.
fn action(model: &Pomdp, budget: &Budget) -> Option<Ranks> {
    is_small(model, model.states.len(), model.shape.actions.len()).then_some(())?;
    (0..model.horizon() - 1).map(|t| Some(ranks(model.transitions(t), budget)?.into_iter().max())).collect()
}

/// The least over the actions.
fn emission(model: &Pomdp, budget: &Budget) -> Option<Ranks> {
    is_small(model, model.states.len(), model.shape.actions.len()).then_some(())?;
    let tables = |t| model.emissions(t).map_or(&[][..], |tables| tables);
    (0..model.horizon()).map(|t| Some(ranks(tables(t), budget)?.into_iter().min())).collect()
}

fn ranks(tables: &[Table], budget: &Budget) -> Option<Vec<usize>> {
    tables.chunks(1).map(|table| rank(table, budget)).collect()
}

/// Of some tables, one below the other.
fn rank(tables: &[Table], budget: &Budget) -> Option<usize> {
    budget.check().ok()?;
    let matrix = stacked(tables);
    let wide = if matrix.nrows() > matrix.ncols() { matrix.transpose() } else { matrix };
    Some(basis(gram(&wide))?.ncols())
}

/// Where emissions depend on the previous action, a level has one block of states for each action.
fn psr(model: &Pomdp, budget: &Budget) -> Option<Ranks> {
    let (states, last) = (model.states.len(), model.horizon() - 1);
    let blocks = |t| model.emissions(t).map_or(1, |tables| tables.len());
    is_small(model, (0..=last).map(blocks).max()? * states, 1).then_some(())?;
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
        ranks.push(Some(basis(gram(&(histories.transpose() * tests)))?.ncols()));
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

fn may_be_rounded(model: &Pomdp) -> bool {
    let tables = model.transition.stored().iter().chain(model.emission.stored()).flat_map(|tables| tables.iter());
    let mut probabilities = tables.flat_map(Table::values).chain(model.initial.iter().map(|(_, p)| p));
    probabilities.any(|p| p.denom().bits() > EXACT_BITS)
}

/// Whether the products of each step, and so many eigenproblems of this size, are within the limit on work.
fn is_small(model: &Pomdp, size: usize, eigenproblems: usize) -> bool {
    let [size, states, actions, observations] =
        [size, model.states.len(), model.shape.actions.len(), model.shape.observations.len()].map(|n| n as f64);
    let products = 2.0 * actions * states.powi(3) + size * size * observations;
    let step = products + EIGEN_WORK * eigenproblems as f64 * size.powi(3);
    model.horizon() as f64 * step <= MOST_WORK && size * observations <= MOST_ENTRIES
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Model;

    #[test]
    fn numerical_ranks_of_small_exact_models_are_their_exact_ranks() {
        let families = ["tiger", "lock", "dense", "sparse", "low-rank", "decodable", "observable", "latent-mdp"];
        for (family, seed) in itertools::iproduct!(families, 0..3) {
            let analysis = Analysis::new(Model::family(family, &["horizon=4"], seed).unwrap(), Budget::unlimited());
            for (name, method) in METHODS {
                let exact = Ranks::from_figure(analysis.figure(quantities::find(name).unwrap()).unwrap());
                assert_eq!(method(analysis.model().pomdp().unwrap(), &analysis.budget), exact, "{name} of {family}");
            }
        }
    }
}
