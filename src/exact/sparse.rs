//! Sparse vectors and matrices.

use super::{Q, Z, common_denominator, content, numerator_over};
use crate::base::budget::{Budget, Decided};
use itertools::Itertools;
use num_traits::{One, Zero};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::ops::{AddAssign, Mul};

/// A list this many times shorter than another is not walked in step with it.
const LOPSIDED: usize = 16;

/// The nonzero entries of a vector, in order of index.
pub type Sparse<T> = Vec<(usize, T)>;

/// The nonzero entries of a dense vector.
pub fn from_dense<T: Zero>(dense: impl IntoIterator<Item = T>) -> Sparse<T> {
    dense.into_iter().enumerate().filter(|(_, x)| !x.is_zero()).collect()
}

/// The first `width` entries, zeros included.
pub fn to_dense<T: Zero + Clone>(vector: &[(usize, T)], width: usize) -> Vec<T> {
    let mut dense = vec![T::zero(); width];
    for (i, x) in vector {
        dense[*i] = x.clone();
    }
    dense
}

/// The vector whose entry at each index is the sum of the terms given for it.
pub fn accumulate<T: Zero + AddAssign>(terms: impl IntoIterator<Item = (usize, T)>) -> Sparse<T> {
    let mut sums = BTreeMap::new();
    for (i, x) in terms {
        *sums.entry(i).or_insert_with(T::zero) += x;
    }
    sums.into_iter().filter(|(_, x)| !x.is_zero()).collect()
}

/// The entry at `index`, unless it is zero.
pub fn entry<T>(vector: &[(usize, T)], index: usize) -> Option<&T> {
    vector.binary_search_by_key(&index, |(i, _)| *i).ok().map(|at| &vector[at].1)
}

/// The values that two sparse lists hold at the same index.
pub fn matches<'a, A, B>(
    x: &'a [(usize, A)],
    y: &'a [(usize, B)],
) -> impl Iterator<Item = (usize, &'a A, &'a B)> + Clone {
    let (mut i, mut j, is_lopsided) = (0, 0, y.len() > LOPSIDED * x.len());
    std::iter::from_fn(move || {
        while i < x.len() && j < y.len() {
            let (left, right) = (x[i].0, y[j].0);
            i += usize::from(left <= right);
            j += match is_lopsided && right < left {
                true => y[j..].partition_point(|(index, _)| *index < left),
                false => usize::from(right <= left),
            };
            if left == right {
                return Some((left, &x[i - 1].1, &y[j - 1].1));
            }
        }
        None
    })
}

/// The inner product.
pub fn dot<T: Zero + AddAssign>(x: &[(usize, T)], y: &[(usize, T)]) -> T
where
    for<'a> &'a T: Mul<&'a T, Output = T>,
{
    let mut total = T::zero();
    matches(x, y).for_each(|(_, a, b)| total += a * b);
    total
}

/// The sum of the entries.
pub fn total(vector: &[(usize, Z)]) -> Z {
    vector.iter().map(|(_, x)| x).sum()
}

/// Divides the entries by their positive greatest common divisor, and returns it.
pub fn make_primitive(vector: &mut Sparse<Z>) -> Z {
    let divisor = content(vector.iter().map(|(_, x)| x));
    if divisor > Z::one() {
        vector.iter_mut().for_each(|(_, x)| *x /= &divisor);
    }
    divisor
}

/// The shortest integer vector in the direction of `vector`.
pub fn primitive(mut vector: Sparse<Z>) -> Sparse<Z> {
    make_primitive(&mut vector);
    vector
}

/// The numerators over `denominator`, which must be common to all entries.
pub fn over(vector: &[(usize, Q)], denominator: &Z) -> Sparse<Z> {
    vector.iter().map(|(i, x)| (*i, numerator_over(x, denominator))).collect()
}

/// The numerators over the least common denominator, and that denominator.
pub fn clear_denominators(vector: &[(usize, Q)]) -> (Sparse<Z>, Z) {
    let denominator = common_denominator(vector.iter().map(|(_, x)| x));
    (over(vector, &denominator), denominator)
}

/// About the bytes that a vector holds.
pub fn bytes(vector: &[(usize, Z)]) -> usize {
    vector.iter().map(|(_, x)| 72 + x.bits() as usize / 8).sum()
}

/// A matrix stored by its nonzero rows. It acts on row vectors, from the right.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Matrix<T> {
    pub rows: Sparse<Sparse<T>>,
    pub height: usize,
    pub width: usize,
}

impl<T: Clone + Zero> Matrix<T> {
    pub fn from_rows(rows: impl IntoIterator<Item = Sparse<T>>, width: usize) -> Self {
        let mut height = 0;
        let rows = rows.into_iter().inspect(|_| height += 1).enumerate().filter(|(_, r)| !r.is_empty()).collect();
        Self { rows, height, width }
    }

    pub fn transposed(&self) -> Self {
        let mut columns = FxHashMap::<usize, Sparse<T>>::default();
        for (i, row) in &self.rows {
            for (j, x) in row {
                columns.entry(*j).or_default().push((*i, x.clone()));
            }
        }
        let rows = columns.into_iter().sorted_unstable_by_key(|(j, _)| *j).collect();
        Matrix { rows, height: self.width, width: self.height }
    }

    pub fn row(&self, index: usize) -> &[(usize, T)] {
        entry(&self.rows, index).map_or(&[], Vec::as_slice)
    }

    pub fn entries(&self) -> usize {
        self.rows.iter().map(|(_, row)| row.len()).sum()
    }

    /// `vector * self` in the ring whose multiply-and-add is given.
    pub fn apply_with(&self, vector: &[(usize, T)], add_product: impl Fn(&mut T, &T, &T)) -> Sparse<T> {
        let mut result = Vec::new();
        for (_, x, row) in matches(vector, &self.rows) {
            result.resize(self.width, T::zero());
            for (j, y) in row {
                add_product(&mut result[*j], x, y);
            }
        }
        from_dense(result)
    }
}

impl Matrix<Z> {
    /// `vector * self`.
    pub fn apply(&self, vector: &[(usize, Z)]) -> Sparse<Z> {
        let plain = || self.apply_with(vector, |total, x, y| *total += x * y);
        if vector.len().saturating_mul(self.width) < super::sums::LEAST_TERMS {
            return plain();
        }
        let rows = matches(vector, &self.rows).map(|(_, x, row)| (x, row));
        if let Some(image) = super::sums::combination(rows.clone(), self.width) {
            return image;
        }
        if LOPSIDED * rows.clone().map(|(_, row)| row.len()).sum::<usize>() < self.width {
            return accumulate(rows.flat_map(|(x, row)| row.iter().map(move |(j, y)| (*j, x * y))));
        }
        plain()
    }

    /// `self * other`.
    pub fn times(&self, other: &Self, budget: &Budget) -> Decided<Self> {
        let rows = self.rows.iter().map(|(i, row)| budget.check().map(|()| (*i, other.apply(row))));
        let mut rows = rows.collect::<Decided<Vec<_>>>()?;
        rows.retain(|(_, row)| !row.is_empty());
        Ok(Self { rows, height: self.height, width: other.width })
    }

    /// The matrix whose columns are the given vectors of length `height`.
    pub fn from_columns<'a>(columns: impl IntoIterator<Item = &'a Sparse<Z>>, height: usize) -> Self {
        Self::from_rows(columns.into_iter().cloned(), height).transposed()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::exact::testing::{integers, property};
    use crate::exact::{dense, q};

    fn of(entries: &[i64]) -> Sparse<Z> {
        from_dense(entries.iter().map(|&x| Z::from(x)))
    }

    #[test]
    fn products_agree_with_dense_ones() {
        fn agree(seed: u64) -> bool {
            let mut rng = crate::base::seeded(seed);
            let mut draw = |n| (0..n).map(|_| Z::from(rand::RngExt::random_range(&mut rng, -1..3))).collect::<Vec<_>>();
            let (x, y, rows) = (draw(4), draw(4), [draw(3), draw(3), draw(3), draw(3)]);
            let matrix = Matrix::from_rows(rows.clone().map(from_dense), 3);
            let (columns, vector) = (dense::transposed(&rows), from_dense(x.clone()));
            to_dense(&matrix.apply(&vector), 3) == dense::apply(&columns, &x)
                && Matrix::from_columns(&columns.into_iter().map(from_dense).collect::<Vec<_>>(), 4) == matrix
                && dot::<Z>(&vector, &from_dense(y.clone())) == x.iter().zip(&y).map(|(a, b)| a * b).sum()
                && total(&vector) == x.iter().sum()
        }
        property(agree as fn(_) -> _);
    }

    #[test]
    fn a_short_vector_meets_a_large_matrix() {
        let matrix = Matrix::from_rows((0..100).map(|i| vec![(i / 2, Z::from(i % 7)), (99, Z::one())]), 100);
        let vector = [(40, Z::from(6)), (41, Z::from(-5)), (99, Z::from(3))];
        assert_eq!(matrix.apply(&vector), [(49, 3.into()), (99, 4.into())]);
    }

    #[test]
    fn zeros_are_never_stored() {
        assert_eq!(accumulate([(2, 1), (0, 3), (2, -1), (0, 1), (5, 2)]), [(0, 4), (5, 2)]);
        let matrix = Matrix::from_rows(integers(&[&[0, 0], &[4, 0], &[5, 6]]).into_iter().map(from_dense), 2);
        assert_eq!((matrix.height, matrix.rows.len(), matrix.entries()), (3, 2, 3));
        assert_eq!([matrix.row(0), matrix.row(2)], [&[][..], &of(&[5, 6])]);
        assert_eq!([entry(&of(&[0, 7]), 0), entry(&of(&[0, 7]), 1)], [None, Some(&7.into())]);
    }

    #[test]
    fn scaling_keeps_the_direction() {
        let mut vector = of(&[-6, 0, 4]);
        assert_eq!((make_primitive(&mut vector), vector), (2.into(), of(&[-3, 0, 2])));
        assert_eq!([primitive(of(&[-5])), primitive(of(&[0]))], [of(&[-1]), of(&[])]);
        assert_eq!(clear_denominators(&[(0, q(1, 4)), (2, q(-5, 6))]), (of(&[3, 0, -10]), 12.into()));
    }

    #[test]
    fn long_numbers_count_as_more_bytes() {
        assert_eq!(bytes(&[(0, Z::one()), (3, Z::one() << 799)]), 2 * 72 + 100);
    }
}
