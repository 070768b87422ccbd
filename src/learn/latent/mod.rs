//! POMDPs in floating point, as a learner believes them, and their fit to whole histories by EM.

pub mod em;
pub mod fit;
pub mod histories;
pub mod laws;
pub mod paid;
mod regroup;
#[cfg(test)]
pub mod tests;

use super::world::float;
use crate::model::{Pomdp, Table};
use laws::Laws;
use serde::{Deserialize, Serialize};

/// An action, the move that it causes, and the observation that follows.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Move {
    pub actions: usize,
    /// The number of states before it.
    pub from: usize,
    /// A row for each action and state.
    pub transition: Laws,
    /// ψ and ω, whose product is the transition, if its rank is bounded.
    pub factors: Option<[Laws; 2]>,
    /// A row for each next state, grouped by the action.
    pub emission: Laws,
    /// The mean reward by the observation before, the action and the state.
    pub rewards: Vec<f64>,
}

/// Move `t` leads into step `t`. The first has one action and one state to come from; the one
/// after the last step has one state and one symbol to go to.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Latent {
    pub moves: Vec<Move>,
}

impl Move {
    /// The number of states after it.
    pub fn to(&self) -> usize {
        self.transition.width
    }

    pub fn symbols(&self) -> usize {
        self.emission.width
    }

    /// The transition matrix of an action.
    pub fn kernel(&self, action: usize) -> &[f64] {
        block(&self.transition.chances, action, self.from * self.to())
    }

    /// The mean reward in each state.
    pub fn reward(&self, symbol: usize, action: usize) -> &[f64] {
        block(&self.rewards, symbol * self.actions + action, self.from)
    }

    /// The law of the next state.
    pub fn predict(&self, belief: &[f64], action: usize) -> Vec<f64> {
        mix(belief, self.kernel(action))
    }

    /// The chance of an observation and the belief after it, which is zero if the chance is.
    pub fn observe(&self, predicted: &[f64], action: usize, symbol: usize) -> (f64, Vec<f64>) {
        let mut belief: Vec<f64> =
            predicted.iter().zip(self.emission.column(action, symbol)).map(|(p, e)| p * e).collect();
        (normalise(&mut belief), belief)
    }
}

impl Latent {
    /// The probabilities of a model, without its rewards.
    pub fn of(pomdp: &Pomdp) -> Self {
        let (horizon, states) = (pomdp.horizon(), pomdp.states.len());
        let (actions, symbols) = (pomdp.shape.actions.len(), pomdp.shape.observations.len());
        let dense = |tables: &[Table], width: usize| {
            let mut chances = vec![0.0; tables.iter().map(|table| table.rows.len() * width).sum()];
            for (law, row) in chances.chunks_exact_mut(width).zip(tables.iter().flat_map(|table| &table.rows)) {
                row.iter().for_each(|(i, p)| law[*i] = float(p));
            }
            chances
        };
        let into = |t: usize| {
            let (actions, from) = if t == 0 { (1, 1) } else { (actions, states) };
            let transition = match t {
                0 => Laws::new(dense(&[Table::new([pomdp.initial.clone()], states)], states), states),
                _ if t == horizon => Laws::new(vec![1.0; actions * states], 1),
                _ => Laws::new(dense(pomdp.transitions(t - 1), states), states),
            };
            let emission = match pomdp.emissions(t) {
                _ if t == horizon => Laws::new(vec![1.0], 1),
                Some(tables) => Laws { rows: states, ..Laws::new(dense(tables, symbols), symbols) },
                None => Laws::new((0..states * symbols).map(|k| f64::from(k % symbols == 0)).collect(), symbols),
            };
            Move { actions, from, transition, factors: None, emission, rewards: Vec::new() }
        };
        Self { moves: (0..=horizon).map(into).collect() }
    }

    /// A bound on the numbers in a model of these sizes.
    pub fn entries(horizon: usize, states: usize, actions: usize, symbols: usize) -> usize {
        [states, actions, states + 2 * symbols].into_iter().fold(horizon, usize::saturating_mul)
    }
}

/// One of the equal parts of a table.
#[inline(always)]
pub fn block<T>(table: &[T], index: usize, length: usize) -> &[T] {
    &table[index * length..][..length]
}

#[inline(always)]
pub fn block_mut<T>(table: &mut [T], index: usize, length: usize) -> &mut [T] {
    &mut table[index * length..][..length]
}

#[inline(always)]
pub fn add_scaled(sum: &mut [f64], weight: f64, x: &[f64]) {
    sum.iter_mut().zip(x).for_each(|(sum, x)| *sum += weight * x);
}

/// The sum of the rows of a matrix, each with its weight.
pub fn mix(weights: &[f64], matrix: &[f64]) -> Vec<f64> {
    let mut sum = vec![0.0; matrix.len() / weights.len()];
    weights.iter().zip(matrix.chunks_exact(sum.len())).for_each(|(weight, row)| add_scaled(&mut sum, *weight, row));
    sum
}

/// Divides weights by their sum, unless it is zero, and gives that sum.
#[inline(always)]
pub fn normalise(weights: &mut [f64]) -> f64 {
    let sum: f64 = weights.iter().sum();
    if sum > 0.0 {
        weights.iter_mut().for_each(|weight| *weight /= sum);
    }
    sum
}

/// The first of the greatest scores, and its place.
pub fn first_best(scores: impl IntoIterator<Item = f64>) -> (usize, f64) {
    scores.into_iter().enumerate().fold((0, f64::NEG_INFINITY), |best, next| if next.1 > best.1 { next } else { best })
}
