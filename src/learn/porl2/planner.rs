//! The elliptical bonus, and Algorithm 2 as corrected: backward induction over all windows.

use super::recipe::Recipe;
use crate::learn::lanes::{ONE, lesser};
use serde::{Deserialize, Serialize};

/// The λ of the covariance.
const RIDGE: f64 = 1.0;
const LARGEST_BONUS: f32 = 2.0;

/// What the data of one step say of each row, whatever the model class.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tally {
    pub visits: Vec<u32>,
    /// The visits that count in the covariance.
    pub counted: Vec<u32>,
    /// Sums in fixed point.
    pub rewards: Vec<u64>,
}

impl Tally {
    pub fn new(rows: usize) -> Self {
        Self { visits: vec![0; rows], counted: vec![0; rows], rewards: vec![0; rows] }
    }

    #[inline(always)]
    pub fn add(&mut self, row: usize, reward: u32, in_covariance: bool) {
        self.visits[row] += 1;
        self.counted[row] += u32::from(in_covariance);
        self.rewards[row] += u64::from(reward);
    }

    /// The mean reward of each row; the least possible for one that was never visited.
    pub fn mean_rewards(&self) -> Vec<f32> {
        self.rewards.iter().zip(&self.visits).map(|(sum, visits)| *sum as f32 / ONE / (*visits).max(1) as f32).collect()
    }
}

/// The learned model of one step: the next symbol has the law φ(row)ᵀμ.
#[derive(Clone, Debug, PartialEq)]
pub struct StepModel {
    /// The length of φ.
    pub rank: usize,
    /// φ, row by row.
    pub features: Vec<f32>,
    /// μ, a law on symbols for each coordinate of φ; `None` if coordinate j is symbol j.
    pub emissions: Option<Vec<f32>>,
    pub rewards: Vec<f32>,
    /// How often each row is in the covariance.
    pub counted: Vec<u32>,
}

/// An action for each cell of each step.
pub type Choices = Vec<Vec<u32>>;

impl StepModel {
    /// The inverse of λI + Σ φφᵀ.
    fn precision(&self) -> Vec<f64> {
        let d = self.rank;
        let mut matrix: Vec<f64> = (0..d * d).map(|k| if k / d == k % d { RIDGE } else { 0.0 }).collect();
        for (phi, count) in self.features.chunks_exact(d).zip(&self.counted).filter(|(_, count)| **count > 0) {
            for (row, x) in matrix.chunks_exact_mut(d).zip(phi) {
                let weight = f64::from(*count) * f64::from(*x);
                row.iter_mut().zip(phi).for_each(|(entry, y)| *entry += weight * f64::from(*y));
            }
        }
        invert(&mut matrix, d);
        matrix
    }

    /// The bonus of each row.
    pub fn bonuses(&self, weight: f32) -> Vec<f32> {
        let precision = self.precision();
        let bonus = |phi: &[f32]| {
            let dot = |row: &[f64]| row.iter().zip(phi).fold(0.0, |sum, (x, y)| sum + x * f64::from(*y));
            let square =
                precision.chunks_exact(self.rank).zip(phi).fold(0.0, |sum, (row, x)| sum + dot(row) * f64::from(*x));
            lesser(weight * (square as f32).abs().sqrt(), LARGEST_BONUS)
        };
        // Rows that were never visited come in runs, and have the same φ.
        let mut last = (&[][..], 0.0);
        let remembered = |phi| {
            if phi != last.0 {
                last = (phi, bonus(phi));
            }
            last.1
        };
        self.features.chunks_exact(self.rank).map(remembered).collect()
    }

    /// For each stem of `symbols` cells in the next step, the value of each coordinate of φ.
    fn coordinate_values(&self, next: Vec<f32>, symbols: usize) -> Vec<f32> {
        let Some(emissions) = &self.emissions else { return next };
        next.chunks_exact(symbols).flat_map(|stem| emissions.chunks_exact(symbols).map(|law| dot(law, stem))).collect()
    }
}

fn dot(x: &[f32], y: &[f32]) -> f32 {
    x.iter().zip(y).fold(0.0, |sum, (x, y)| sum + x * y)
}

/// Gauss and Jordan's method, which needs no pivoting on a positive definite matrix. The kernels
/// repeat it operation for operation, so it is not left to a library.
fn invert(matrix: &mut [f64], d: usize) {
    for k in 0..d {
        let pivot = std::mem::replace(&mut matrix[k * d + k], 1.0);
        (0..d).for_each(|j| matrix[k * d + j] /= pivot);
        for i in (0..d).filter(|i| *i != k) {
            let factor = std::mem::take(&mut matrix[i * d + k]);
            (0..d).for_each(|j| matrix[i * d + j] -= factor * matrix[k * d + j]);
        }
    }
}

/// The optimal policy of the learned model, for the reward plus a bonus of this weight. Ties go to
/// the first action.
pub fn plan(recipe: &Recipe, steps: &[StepModel], weight: f32) -> Choices {
    let (cells, mut choices, mut values) = (recipe.cells, Vec::new(), Vec::new());
    for step in steps.iter().rev() {
        let bonuses = if weight > 0.0 { step.bonuses(weight) } else { vec![0.0; step.rewards.len()] };
        // The next window drops the oldest observation and action, so the stems repeat in a cycle.
        let ahead = step.coordinate_values(std::mem::take(&mut values), cells.symbols);
        let mut stems = ahead.chunks_exact(step.rank).cycle();
        let rows = itertools::izip!(step.features.chunks_exact(step.rank), &step.rewards, bonuses);
        let worth: Vec<f32> =
            rows.map(|(phi, reward, bonus)| reward + bonus + stems.next().map_or(0.0, |stem| dot(phi, stem))).collect();
        let best = |q: &[f32]| (0..).zip(q).fold((0, q[0]), |best, (a, q)| if *q > best.1 { (a, *q) } else { best });
        let chosen: Vec<u32>;
        (chosen, values) = worth.chunks_exact(cells.actions).map(best).unzip();
        choices.push(chosen);
    }
    choices.reverse();
    choices
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::learn::porl2::recipe::Cells;
    use crate::learn::random::{Key, Random};
    use nalgebra::{DMatrix, DVector};

    fn laws(count: usize, width: usize, random: &mut Random) -> Vec<f32> {
        let mut law = |_| {
            let weights: Vec<f32> = (0..width).map(|_| random.uniform().powi(3) as f32).collect();
            weights.iter().map(|x| x / weights.iter().sum::<f32>()).collect::<Vec<_>>()
        };
        (0..count).flat_map(&mut law).collect()
    }

    fn any_step(rows: usize, rank: usize, symbols: usize, random: &mut Random) -> StepModel {
        StepModel {
            rank,
            features: laws(rows, rank, random),
            emissions: Some(laws(rank, symbols, random)),
            rewards: (0..rows).map(|_| random.uniform() as f32).collect(),
            counted: (0..rows).map(|_| random.below(3) as u32).collect(),
        }
    }

    #[test]
    fn the_bonus_agrees_with_a_linear_solve() {
        let step = any_step(12, 4, 3, &mut Random::new(Key([1, 0])));
        let features = step.features.chunks(4).map(|phi| DVector::from_column_slice(phi).cast::<f64>());
        let outer = features.clone().zip(&step.counted).map(|(phi, n)| &phi * phi.transpose() * f64::from(*n));
        let covariance = outer.fold(DMatrix::identity(4, 4), |sum, x| sum + x).cholesky().unwrap();
        let expected: Vec<f64> = features.map(|phi| (4.5 * phi.dot(&covariance.solve(&phi)).sqrt()).min(2.0)).collect();
        assert!(expected.contains(&2.0) && expected.iter().any(|bonus| *bonus < 2.0));
        step.bonuses(4.5).iter().zip(expected).for_each(|(x, y)| assert!((f64::from(*x) - y).abs() < 1e-5));
    }

    /// The worth of each action after a whole history, by plain recursion.
    fn worth(steps: &[StepModel], cells: Cells, history: &[usize]) -> (usize, Vec<f64>) {
        let (step, window) =
            (&steps[history.len() / 2], &history[history.len().saturating_sub(2 * cells.window - 1)..]);
        let cell = window.iter().enumerate().fold(0, |cell, (i, x)| cell * [cells.symbols, cells.actions][i % 2] + x);
        let action = |a: usize| {
            let row = cell * cells.actions + a;
            let after = |o: usize| {
                let chance =
                    |j| step.features[row * step.rank + j] * step.emissions.as_ref().unwrap()[j * cells.symbols + o];
                let best = worth(steps, cells, &[history, &[a, o]].concat()).1.into_iter().fold(0.0, f64::max);
                f64::from((0..step.rank).map(chance).sum::<f32>()) * best
            };
            let future: f64 = (0..cells.symbols).filter(|_| history.len() / 2 + 1 < steps.len()).map(after).sum();
            f64::from(step.rewards[row] + step.bonuses(0.5)[row]) + future
        };
        (cell, (0..cells.actions).map(action).collect())
    }

    #[test]
    fn the_plan_is_optimal_in_the_learned_model() {
        for window in 1..=3 {
            let (cells, mut random) = (Cells { symbols: 3, actions: 2, window }, Random::new(Key([2, window as u32])));
            let steps: Vec<_> = (0..4).map(|h| any_step(cells.rows(h), 2, 3, &mut random)).collect();
            let recipe = Recipe {
                horizon: 4,
                cells,
                rank: 2,
                batch: 1,
                roll_ins: Vec::new(),
                bonus: 0.5,
                faithful: false,
                answers_with_bonus: false,
            };
            let choices = plan(&recipe, &steps, 0.5);
            for length in (0..20).map(|i| 1 + 2 * (i % 4)) {
                let history: Vec<_> = (0..length).map(|i| random.below(3 - i % 2)).collect();
                let (cell, q) = worth(&steps, cells, &history);
                assert!(q[choices[length / 2][cell] as usize] > q[0].max(q[1]) - 1e-5);
            }
        }
    }
}
