//! The pseudo-inverse `K⁺ = (KᵀK)⁻¹Kᵀ` of a core matrix whose rows are too many to write out, from an enclosure of
//! the one inverse in it.

use crate::base::budget::{Budget, Decided};
use crate::exact::enclose::NearInverse;
use crate::exact::sparse::{self, Matrix, Sparse};
use crate::exact::{Q, Z, approximate, dense, ratio};
use crate::model::Readout;
use crate::solve::structure::core_tests::Gram;
use itertools::Itertools;
use num_traits::One;

/// Past this rank, a few digits of the inverse will do if floats can give them.
const MOST_PRECISE_RANK: usize = 64;

/// The bits after the point to which the weights give the inverse.
fn precision(inverse: &NearInverse) -> u64 {
    inverse.bits.max(80)
}

pub struct PseudoInverse {
    /// A row for each core history: its vector, and the image of that under the Gram matrix of the tests.
    histories: Matrix<Z>,
    images: Matrix<Z>,
    /// What turns an image into the inner products of the history's predictive state with that of each unit vector.
    divisors: Vec<Q>,
    inverse: NearInverse,
    is_rough: bool,
    /// For each history, its weight in the combination that gives each row of `K⁺`, over `unit`.
    weights: Matrix<Z>,
    pub unit: Z,
}

impl PseudoInverse {
    /// The vectors must be those of core histories.
    pub fn new(basis: Vec<Sparse<Z>>, readout: &Readout, gram: &Gram, budget: &Budget) -> Decided<Self> {
        let (d, columns) = (basis.len(), Matrix::from_columns(&basis, readout.width));
        let masses = basis.iter().map(|vector| sparse::dot::<Z>(&readout.mass, vector)).collect_vec();
        let images = Matrix::from_rows(basis.iter().cloned(), readout.width).times(&gram.matrix, budget)?;
        let products = images.times(&columns, budget)?;
        // The entry of K for a test w and a history v is (w·v) readout.denominator / (mass(v) gram.root_denominator).
        let (above, below) = (readout.denominator.pow(2), gram.root_denominator.pow(2));
        let entry = |i: usize, j: usize| match sparse::entry(products.row(i), j) {
            Some(product) => (product * &above, &masses[i] * &masses[j] * &below),
            None => (Z::default(), Z::one()),
        };
        let rough = if d > MOST_PRECISE_RANK { NearInverse::rough(d, entry, budget)? } else { None };
        let is_rough = rough.is_some();
        let inverse = rough.map_or_else(|| NearInverse::of(d, entry, budget), Ok)?;
        let divisors = masses.iter().map(|mass| Q::new_raw(mass * &below, readout.denominator.clone())).collect();
        // With this headroom, rounding a weight moves an entry of the inverse by less than 2^-precision.
        let longest = masses.iter().map(Z::bits).max().unwrap_or(0);
        let headroom = (longest + 1 + precision(&inverse)).saturating_sub(readout.denominator.bits() + inverse.bits);
        let scale = &readout.denominator << headroom;
        let weigh = |(row, mass): (&Vec<Z>, &Z)| {
            budget.check().map(|()| sparse::from_dense(row.iter().map(|x| x * &scale / mass)))
        };
        let weights = inverse.numerators.iter().zip(&masses).map(weigh).collect::<Decided<Vec<_>>>()?;
        let weights = Matrix::from_rows(weights, d);
        let unit = Z::one() << (inverse.bits + headroom);
        Ok(Self {
            histories: Matrix::from_rows(basis, readout.width),
            images,
            divisors,
            inverse,
            is_rough,
            weights,
            unit,
        })
    }

    pub fn rank(&self) -> usize {
        self.weights.height
    }

    /// A matrix that takes a test's probabilities to its column of `K⁺`: over `unit`, and nearly.
    pub fn columns(&self, budget: &Budget) -> Decided<Matrix<Z>> {
        self.histories.transposed().times(&self.weights, budget)
    }

    /// At least the 1-norm of a column, where that of its image under [`Self::columns`] is at most `near`.
    pub fn true_norm(&self, near: Q) -> Q {
        // A row k of K has as many entries as the rank, each at most 1. With X near the inverse of G, the column G⁻¹k
        // differs from Xk by (I - XG) G⁻¹k.
        let rounding = ratio(self.rank().pow(2).into(), Z::one() << precision(&self.inverse));
        (near + rounding) / (Q::one() - &self.inverse.defect)
    }

    /// At least `‖K⁺‖`. No entry of a row exceeds the row's 2-norm, whose square is on the diagonal of `(KᵀK)⁻¹`.
    pub fn norm_by_rows(&self) -> Q {
        let NearInverse { numerators, bits, defect, .. } = &self.inverse;
        let length = |(i, column): (usize, &Vec<Z>)| {
            // The error in a column of the inverse is at most twice the defect, relative to the column.
            let error = dense::norm(column) * defect.numer() * 2 / defect.denom() + 1;
            let square: Z = (&column[i] + error) << bits;
            square.sqrt() + 1
        };
        ratio(numerators.iter().enumerate().map(length).sum(), Z::one() << *bits)
    }

    /// The direction in which the columns of `K⁺` are long, roughly.
    pub fn long_direction(&self) -> Vec<f64> {
        let rows = &self.inverse.numerators;
        let longest = (0..rows.len()).max_by_key(|&i| &rows[i][i]).map_or(&[][..], |i| &rows[i]);
        let size = dense::norm(longest);
        longest.iter().map(|x| approximate(x, &size)).collect()
    }

    /// For each entry of a vector of mass 1, what it adds to the coordinates of its predictive state in this basis.
    pub fn coordinates(&self, gram: &Gram, budget: &Budget) -> Decided<Vec<Vec<f64>>> {
        let mut by_entry = vec![vec![0.0; self.rank()]; self.images.width];
        if self.is_rough {
            // Floats were enough for the inverse, and so they are for this product.
            let unit = Z::one() << self.inverse.bits;
            for (j, image) in &self.images.rows {
                budget.check()?;
                let column = self.inverse.numerators[*j].iter().map(|x| approximate(x, &unit)).collect_vec();
                for (s, x) in image {
                    let factor = approximate(&(x * self.divisors[*j].denom()), self.divisors[*j].numer());
                    by_entry[*s].iter_mut().zip(&column).for_each(|(total, y)| *total += factor * y);
                }
            }
            return Ok(by_entry);
        }
        let unit = &self.unit * gram.root_denominator.pow(2);
        for (s, row) in self.images.transposed().times(&self.weights, budget)?.rows {
            row.iter().for_each(|(i, x)| by_entry[s][*i] = approximate(x, &unit));
        }
        Ok(by_entry)
    }

    /// The vector whose predictions are near a multiple of this combination of the rows of `K⁺`, and its image under the
    /// Gram matrix. It is exactly a combination of the core histories.
    pub fn combination(&self, of_rows: &[f64]) -> [Sparse<Z>; 2] {
        let scale = 2f64.powi(60) / of_rows.iter().fold(0.0, |largest: f64, x| largest.max(x.abs()));
        let of_rows = sparse::from_dense(of_rows.iter().map(|x| Z::from((x * scale) as i64)));
        let weights = sparse::from_dense((0..self.rank()).map(|j| sparse::dot::<Z>(&of_rows, self.weights.row(j))));
        [self.histories.apply(&weights), self.images.apply(&weights)]
    }
}
