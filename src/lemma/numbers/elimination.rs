//! Ranks, determinants and inverses.

use super::{Array, Cause, Found, Meter, Number};
use crate::exact::simplex::Program;
use crate::exact::{Z, clear_denominators};
use num_traits::{One, Zero};

/// From this many entries on, a rank is found in integers if it can be.
const LARGE: usize = 400;

/// A matrix in reduced row echelon form.
struct Echelon {
    reduced: Array,
    /// The column of each pivot.
    pivots: Vec<usize>,
    /// Their product, with the sign of the exchanges of rows.
    volume: Number,
}

impl Array {
    /// Pivots are sought in the first `columns` columns.
    fn echelon(mut self, columns: usize, meter: &Meter) -> Found<Echelon> {
        let (mut pivots, mut volume) = (Vec::new(), Number::ONE);
        for column in 0..columns {
            let row = pivots.len();
            let mut candidates =
                (row..self.height()).map(|i| Ok::<_, Box<_>>((i, self.at(i, column).vanishes(meter)?)));
            let Some((found, _)) = candidates.find(|entry| !matches!(entry, Ok((_, true)))).transpose()? else {
                continue;
            };
            let pivot = self.at(found, column).clone();
            volume = volume.multiply(&if found == row { pivot.clone() } else { pivot.negate(meter)? }, meter)?;
            let scale = pivot.reciprocal(meter)?;
            let mut scaled: Vec<_> = self.row(found).iter().map(|x| x.multiply(&scale, meter)).collect::<Found<_>>()?;
            scaled[column] = Number::ONE;
            let displaced = self.row(row).to_vec();
            self.row_mut(found).clone_from_slice(&displaced);
            for i in (0..self.height()).filter(|i| *i != row) {
                meter.charge(self.width())?;
                let factor = self.at(i, column).clone();
                if factor.is_zero() {
                    continue;
                }
                for (x, y) in self.row_mut(i).iter_mut().zip(&scaled).filter(|(_, y)| !y.is_zero()) {
                    *x = x.clone().subtract(&factor.multiply(y, meter)?, meter)?;
                }
            }
            self.row_mut(row).clone_from_slice(&scaled);
            pivots.push(column);
        }
        Ok(Echelon { reduced: self, pivots, volume })
    }

    pub fn rank(&self, meter: &Meter) -> Found<usize> {
        let is_large = self.entries.len() >= LARGE && !meter.is_approximate();
        match if is_large { self.rank_in_integers(meter)? } else { None } {
            Some(rank) => Ok(rank),
            None => Ok(self.clone().echelon(self.width(), meter)?.pivots.len()),
        }
    }

    pub fn determinant(&self, meter: &Meter) -> Found<Number> {
        let Echelon { pivots, volume, .. } = self.clone().echelon(self.require_square()?, meter)?;
        Ok(if pivots.len() == self.width() { volume } else { Number::ZERO })
    }

    pub fn inverse(&self, meter: &Meter) -> Found<Self> {
        let n = self.require_square()?;
        meter.charge(2 * n * n)?;
        let with_unit =
            Self::from_fn(n, 2 * n, |i, j| if j < n { self.at(i, j).clone() } else { usize::from(j == n + i).into() });
        let Echelon { reduced, pivots, .. } = with_unit.echelon(n, meter)?;
        if pivots.len() < n {
            return Err(Cause::Undefined.because("inverts a singular matrix"));
        }
        Ok(Self { rows: self.columns, columns: self.rows, ..Self::from_fn(n, n, |i, j| reduced.at(i, n + j).clone()) })
    }

    /// Moore and Penrose's. With K = CF of full rank, it is Fᵀ(CᵀKFᵀ)⁻¹Cᵀ.
    pub fn pseudo_inverse(&self, meter: &Meter) -> Found<Self> {
        let Echelon { reduced, pivots, .. } = self.clone().echelon(self.width(), meter)?;
        let left = Self::from_fn(pivots.len(), self.height(), |k, i| self.at(i, pivots[k]).clone());
        let right = Self::from_fn(self.width(), pivots.len(), |j, k| reduced.at(k, j).clone());
        let middle = left.product(self, meter)?.product(&right, meter)?.inverse(meter)?;
        Ok(Self { rows: self.columns, columns: self.rows, ..right.product(&middle, meter)?.product(&left, meter)? })
    }

    /// The least that the largest absolute column sum of G can be, among all G with GK = I.
    pub fn left_inverse_norm(&self, meter: &Meter) -> Found<Number> {
        let (m, n) = (self.height(), self.width());
        if self.rank(meter)? < n {
            return Err(Cause::Undefined.because("has no left inverse to choose from"));
        }
        // The largest t with GK = tI and column sums of at most 1, where G is the difference of two
        // non-negative matrices. The variables are their entries, and then t.
        let (variables, constraints) = (2 * n * m + 1, 2 * n * n + m);
        Self::reserve(constraints, variables + constraints, meter)?;
        meter.charge((constraints * (variables + constraints)).saturating_mul(constraints))?;
        let entries =
            self.for_solver(false, meter).ok_or_else(|| Cause::Unknown.because("needs a matrix of fractions"))?;
        Self::reserve_integers(&entries, meter)?;
        let (entries, denominator) = clear_denominators(&entries);
        let (mut rows, mut limits) = (Vec::new(), Vec::new());
        for (i, j) in itertools::iproduct!(0..n, 0..n) {
            let mut row = vec![Z::zero(); variables];
            for k in 0..m {
                (row[2 * (i * m + k)], row[2 * (i * m + k) + 1]) = (entries[k * n + j].clone(), -&entries[k * n + j]);
            }
            row[variables - 1] = if i == j { -&denominator } else { Z::zero() };
            rows.extend([row.iter().map(|x| -x).collect(), row]);
            limits.extend([Z::zero(), Z::zero()]);
        }
        for k in 0..m {
            rows.push((0..variables).map(|v| Z::from(u8::from(v + 1 < variables && v / 2 % m == k))).collect());
            limits.push(Z::one());
        }
        let objective = (0..variables).map(|v| Z::from(u8::from(v + 1 == variables))).collect();
        // Only a matrix without columns leaves t unbounded.
        let solution = Program { objective, rows, limits }.solve(&meter.budget)?;
        let best = solution.map(|solution| Number::from(&solution.primal[variables - 1]).reciprocal(meter));
        best.unwrap_or(Ok(Number::ZERO))?.of_solver(meter)
    }
}
