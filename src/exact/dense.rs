//! Fraction-free elimination on small dense matrices of integers.

use super::Z;
use crate::base::budget::{Budget, Decided};
use num_traits::{One, Signed, ToPrimitive, Zero};

/// The dense exact matrix, by rows. Elimination works on integers, and evidence is kept in fractions.
pub type Dense<T = Z> = Vec<Vec<T>>;

pub fn transposed<T: Clone>(matrix: &[Vec<T>]) -> Dense<T> {
    let width = matrix.first().map_or(0, Vec::len);
    (0..width).map(|j| matrix.iter().map(|row| row[j].clone()).collect()).collect()
}

/// `matrix * vector`.
pub fn apply(matrix: &[Vec<Z>], vector: &[Z]) -> Vec<Z> {
    matrix.iter().map(|row| super::dot(row, vector)).collect()
}

/// `left * rightᵀ`: the inner product of each row of `left` with each row of `right`.
pub fn inner_products(left: &[Vec<Z>], right: &[Vec<Z>], budget: &Budget) -> Decided<Dense> {
    left.iter().map(|row| budget.check().map(|()| apply(right, row))).collect()
}

/// The sum of absolute values.
pub fn norm(vector: &[Z]) -> Z {
    vector.iter().map(Signed::abs).sum()
}

/// One step of Bareiss's elimination on `row`: every division is exact.
pub fn eliminate(row: &mut [Z], pivot_row: &[Z], column: usize, previous_pivot: &Z) {
    let factor = row[column].clone();
    // A difference of two products of 64-bit integers fits in 128 bits, and is not the least of those.
    let short = |n: &Z| n.to_i64().map(i128::from);
    let shorts = short(&pivot_row[column]).zip(short(&factor)).zip(short(previous_pivot));
    for (x, y) in row.iter_mut().zip(pivot_row).filter(|(x, y)| !x.is_zero() || !y.is_zero()) {
        *x = match (shorts, short(x), short(y)) {
            (Some(((pivot, factor), previous)), Some(x), Some(y)) => ((x * pivot - factor * y) / previous).into(),
            _ => (&*x * &pivot_row[column] - &factor * y) / previous_pivot,
        };
    }
}

/// The inverse as numerators over a positive denominator, or `None` if the matrix is singular.
pub fn inverse(matrix: &[Vec<Z>], budget: &Budget) -> Decided<Option<(Dense, Z)>> {
    let n = matrix.len();
    let with_unit =
        |(i, row): (usize, &Vec<Z>)| row.iter().cloned().chain((0..n).map(|j| Z::from(u8::from(i == j)))).collect();
    let mut rows: Dense = matrix.iter().enumerate().map(with_unit).collect();
    let mut previous = Z::one();
    for k in 0..n {
        let Some(found) = (k..n).find(|&i| !rows[i][k].is_zero()) else { return Ok(None) };
        rows.swap(k, found);
        let pivot_row = rows[k].clone();
        for (_, row) in rows.iter_mut().enumerate().filter(|(i, _)| *i != k) {
            budget.check()?;
            eliminate(row, &pivot_row, k, &previous);
        }
        previous = pivot_row[k].clone();
    }
    let divisor = super::content(rows.iter().flatten()) * previous.signum();
    let numerators = rows.iter().map(|row| row[n..].iter().map(|x| x / &divisor).collect()).collect();
    Ok(Some((numerators, if n == 0 { previous } else { previous / divisor })))
}

/// The sign of the least eigenvalue of a symmetric matrix.
pub fn least_eigenvalue_sign(mut matrix: Dense, budget: &Budget) -> Decided<std::cmp::Ordering> {
    use std::cmp::Ordering::{Equal, Greater, Less};
    let (mut previous, mut sign) = (Z::one(), Greater);
    for k in 0..matrix.len() {
        let (done, below) = matrix.split_at_mut(k + 1);
        let pivot_row = &done[k];
        if pivot_row[k].is_positive() {
            for row in below {
                budget.check()?;
                eliminate(&mut row[k..], &pivot_row[k..], 0, &previous);
            }
            previous = pivot_row[k].clone();
        } else if pivot_row[k..].iter().all(Zero::is_zero) {
            sign = Equal;
        } else {
            return Ok(Less);
        }
    }
    Ok(sign)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::exact::testing::integers;
    use std::cmp::Ordering::{Equal, Greater, Less};

    #[test]
    fn inverses_are_exact() {
        let all = Budget::unlimited();
        assert_eq!(inverse(&integers(&[&[0, 2], &[3, 1]]), &all), Ok(Some((integers(&[&[-1, 2], &[3, 0]]), 6.into()))));
        assert_eq!(inverse(&integers(&[&[1, 2], &[2, 4]]), &all), Ok(None));
    }

    #[test]
    fn definiteness_tells_singular_from_indefinite() {
        let sign = |rows: &[&[i64]]| least_eigenvalue_sign(integers(rows), &Budget::unlimited()).unwrap();
        assert_eq!(sign(&[&[2, 1], &[1, 2]]), Greater);
        assert_eq!(sign(&[&[1, 1, 0], &[1, 1, 0], &[0, 0, 3]]), Equal);
        assert_eq!(sign(&[&[1, 1, 0], &[1, 1, 0], &[0, 0, -3]]), Less);
        assert_eq!(sign(&[&[0, 1], &[1, 0]]), Less);
    }

    #[test]
    fn a_matrix_times_its_inverse_is_the_identity() {
        fn undoes(seed: u64) -> bool {
            let (mut rng, all) = (crate::base::seeded(seed), Budget::unlimited());
            let matrix: Dense = (0..4)
                .map(|_| (0..4).map(|_| rand::RngExt::random_range(&mut rng, -2..3i8).into()).collect())
                .collect();
            let rows: Vec<_> = matrix.iter().cloned().map(crate::exact::sparse::from_dense).collect();
            let Some((numerators, denominator)) = inverse(&matrix, &all).unwrap() else {
                return crate::exact::span::rank(&rows, 4, &all).unwrap() < 4;
            };
            let product = inner_products(&matrix, &transposed(&numerators), &all).unwrap();
            denominator.is_positive()
                && (0..4).all(|i| product[i][i] == denominator && norm(&product[i]) == denominator)
        }
        crate::exact::testing::property(undoes as fn(_) -> _);
        assert_eq!(inverse(&[], &Budget::unlimited()), Ok(Some((Vec::new(), Z::one()))));
    }
}
