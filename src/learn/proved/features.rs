//! The normalised features of `porl2.def-1.normalised`, and their norms under the data.
//!
//! Let ψ be the coordinates of a transition row in a spanner, Λ their second moment under a G-optimal design, and ℓ
//! their largest leverage. A window and an action have a mean x of such ψ, and the feature φ = (ℓΛ)^(-1/2) x. So
//! φᵀ (Σ n φφᵀ + λI)⁻¹ φ = xᵀ (Σ n xxᵀ + λℓΛ)⁻¹ x, and no root of a matrix is needed.

use crate::base::budget::{Budget, Decided};
use crate::base::error::{Error, Result};
use crate::exact::sparse::Sparse;
use crate::exact::{Q, count, q, ratio};
use crate::learn::world::float;
use crate::model::Pomdp;
use crate::solve::belief::design;
use itertools::{Itertools, iproduct};
use rustc_hash::FxHashMap;

/// The design's leverage, which bounds W, is proved to be within one part in this many of the rank.
const DESIGN_PARTS: i64 = 1_000_000_000;

/// The factor ψ of one step of a member, exactly.
pub struct Factor<'a> {
    model: &'a Pomdp,
    step: usize,
    coordinates: FxHashMap<&'a Sparse<Q>, Vec<Q>>,
    rank: usize,
}

impl<'a> Factor<'a> {
    pub fn new(model: &'a Pomdp, step: usize, budget: &Budget) -> Decided<Self> {
        let factors = design::factors(model, step, budget)?;
        let listed = factors.rows.iter().zip(factors.coordinates).map(|(index, numerators)| {
            let psi = numerators.into_iter().map(|x| ratio(x, factors.unit.clone())).collect();
            (design::row(model, step, *index), psi)
        });
        Ok(Self { model, step, coordinates: listed.collect(), rank: factors.spanner.len() })
    }

    /// Of the row with the index `action * states + state`.
    fn psi(&self, index: usize) -> &[Q] {
        &self.coordinates[design::row(self.model, self.step, index)]
    }

    /// The mean of ψ under a belief.
    pub fn mean(&self, belief: &[(usize, Q)], action: usize) -> Vec<Q> {
        let first = action * self.model.states.len();
        (0..self.rank).map(|i| belief.iter().map(|(state, p)| p * &self.psi(first + state)[i]).sum()).collect()
    }

    /// ℓΛ, row by row.
    fn metric(&self, budget: &Budget) -> Decided<Vec<Q>> {
        let design = design::design(self.model, self.step, &q(1, DESIGN_PARTS), budget)?;
        let entry = |(i, j): (usize, usize)| {
            let terms = design.weights.iter().map(|(index, w)| w * &self.psi(*index)[i] * &self.psi(*index)[j]);
            terms.fold(count(0), |sum, term| sum + term) * &design.leverage
        };
        Ok(iproduct!(0..self.rank, 0..self.rank).map(entry).collect())
    }
}

/// The different features of one step of a member, in floats.
pub struct Features {
    rank: usize,
    /// λℓΛ, row by row.
    ridge: Vec<f64>,
    /// The vectors x, one after another.
    vectors: Vec<f64>,
}

impl Features {
    pub fn new(factor: &Factor, vectors: &[Vec<Q>], lambda: f64, budget: &Budget) -> Decided<Self> {
        let ridge = factor.metric(budget)?.iter().map(|entry| lambda * float(entry)).collect();
        Ok(Self { rank: factor.rank, ridge, vectors: vectors.iter().flatten().map(float).collect_vec() })
    }

    pub fn count(&self) -> usize {
        self.vectors.len() / self.rank
    }

    /// Writes φᵀΣ⁻¹φ for each feature, given how often each is in the data.
    ///
    /// It factors Σ as L D Lᵀ in `room`. This is most of a round's work, and on matrices of a few rows a library's
    /// allocations would be most of that.
    pub fn squared_norms(&self, visits: &[u64], room: &mut Vec<f64>, norms: &mut [f64]) -> Result<()> {
        let d = self.rank;
        room.resize(d * d + d, 0.0);
        let (matrix, solved) = room.split_at_mut(d * d);
        matrix.copy_from_slice(&self.ridge);
        for (x, visits) in self.vectors.chunks_exact(d).zip(visits) {
            for (row, x_i) in matrix.chunks_exact_mut(d).zip(x) {
                let weight = *visits as f64 * x_i;
                row.iter_mut().zip(x).for_each(|(entry, x_j)| *entry += weight * x_j);
            }
        }
        // Elimination leaves L below the diagonal, and the inverse of D on it.
        for k in 0..d {
            if matrix[k * d + k] <= 0.0 {
                return Err(Error::new("the covariance of the features is too ill-conditioned for floats"));
            }
            matrix[k * d + k] = matrix[k * d + k].recip();
            for i in k + 1..d {
                matrix[i * d + k] *= matrix[k * d + k];
                for j in k + 1..d {
                    matrix[i * d + j] -= matrix[i * d + k] * matrix[k * d + j];
                }
            }
        }
        for (x, norm) in self.vectors.chunks_exact(d).zip(norms) {
            *norm = 0.0;
            for (i, row) in matrix.chunks_exact(d).enumerate() {
                solved[i] = row.iter().zip(&solved[..i]).fold(x[i], |rest, (l, y)| rest - l * y);
                *norm += solved[i] * solved[i] * row[i];
            }
        }
        Ok(())
    }
}
