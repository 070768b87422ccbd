//! Ridge regression on φ(z, a), the law of the state crossed with the action. The covariance of φ
//! has one block for each action, so each action is solved apart.

use super::decoder::{add, dot};
use crate::learn::lanes::vectorised;
use nalgebra::DMatrix;

/// Samples to regress on, each with one value for each target.
pub struct Samples<'a, const N: usize> {
    pub laws: &'a [[f32; N]],
    pub actions: &'a [u32],
    pub values: &'a [f32],
}

pub struct Ridge<const N: usize> {
    rank: usize,
    targets: usize,
    /// By action, and then by target.
    pub weights: Vec<[f32; N]>,
    /// The rows of Σ⁻¹, by action and then by state.
    pub inverses: Vec<[f32; N]>,
    /// The least sum, over the targets, of the squared errors and the ridge's penalty.
    pub loss: f64,
}

impl<const N: usize> Samples<'_, N> {
    /// For each action, the rows of Σ φφᵀ and then those of Σ yφᵀ. In f64 the products are exact, so
    /// a small ridge is not lost in rounding.
    fn moments(&self, actions: usize, rank: usize, targets: usize) -> Vec<[f64; N]> {
        let mut moments = vec![[0.0; N]; actions * (rank + targets)];
        vectorised(
            #[inline(always)]
            || {
                for ((law, action), values) in self.laws.iter().zip(self.actions).zip(self.values.chunks_exact(targets))
                {
                    let mut wide = [0.0; N];
                    for i in 0..N {
                        wide[i] = f64::from(law[i]);
                    }
                    let (of_states, of_targets) = moments[*action as usize * (rank + targets)..].split_at_mut(rank);
                    for (rows, factors) in [(of_states, &law[..]), (of_targets, values)] {
                        for (row, factor) in rows.iter_mut().zip(factors) {
                            let (mut sum, factor) = (*row, f64::from(*factor));
                            for i in 0..N {
                                sum[i] = factor.mul_add(wide[i], sum[i]);
                            }
                            *row = sum;
                        }
                    }
                }
            },
        );
        moments
    }
}

impl<const N: usize> Ridge<N> {
    pub fn new(samples: &Samples<N>, actions: usize, rank: usize, ridge: f64) -> Self {
        let targets = samples.values.len() / samples.laws.len();
        let (mut weights, mut inverses) = (vec![[0.0; N]; actions * targets], vec![[0.0; N]; actions * rank]);
        let mut loss = samples.values.iter().map(|y| f64::from(y * y)).sum();
        for (a, moments) in samples.moments(actions, rank, targets).chunks_exact(rank + targets).enumerate() {
            let covariance = DMatrix::from_fn(rank, rank, |i, j| moments[i][j] + if i == j { ridge } else { 0.0 });
            let inverse = covariance.cholesky().expect("the ridge makes it positive definite").inverse();
            for (i, row) in inverse.as_slice().chunks_exact(rank).enumerate() {
                inverses[a * rank + i].iter_mut().zip(row).for_each(|(narrow, x)| *narrow = *x as f32);
                for (weights, moment) in weights[a * targets..].iter_mut().zip(&moments[rank..]) {
                    let weight: f64 = row.iter().zip(moment).map(|(x, y)| x * y).sum();
                    weights[i] = weight as f32;
                    loss -= weight * moment[i];
                }
            }
        }
        Self { rank, targets, weights, inverses, loss }
    }

    /// The fitted value of the first target.
    #[inline(always)]
    pub fn predict(&self, law: &[f32; N], action: u32) -> f32 {
        dot(&self.weights[action as usize * self.targets], law)
    }

    /// The derivatives of `scale` times the loss by each sample's law. The weights minimise the loss,
    /// so their own change adds nothing.
    pub fn slopes(&self, samples: &Samples<N>, scale: f32) -> Vec<[f32; N]> {
        let (rank, targets, mut slopes) = (self.rank, self.targets, vec![[0.0; N]; samples.laws.len()]);
        let mut squares = vec![[0.0; N]; self.inverses.len()];
        vectorised(
            #[inline(always)]
            || {
                for (square, weights) in squares.chunks_exact_mut(rank).zip(self.weights.chunks_exact(targets)) {
                    for weight in weights {
                        for (row, x) in square.iter_mut().zip(weight) {
                            add(row, *x, weight);
                        }
                    }
                }
                for (n, (slope, values)) in slopes.iter_mut().zip(samples.values.chunks_exact(targets)).enumerate() {
                    let (action, mut sum) = (samples.actions[n] as usize, [0.0; N]);
                    for (row, chance) in squares[action * rank..][..rank].iter().zip(&samples.laws[n]) {
                        add(&mut sum, *chance, row);
                    }
                    for (weight, y) in self.weights[action * targets..].iter().zip(values) {
                        add(&mut sum, -y, weight);
                    }
                    add(slope, 2.0 * scale, &sum);
                }
            },
        );
        slopes
    }
}
