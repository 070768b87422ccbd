//! Enclosures for positive definite matrices too large to invert exactly.

use super::dense::{self, Dense};
use super::sparse::{self, Matrix};
use super::{Interval, Q, Z, approximate, count, ratio};
use crate::base::budget::{Budget, Decided, Undecided};
use nalgebra::DMatrix;
use num_integer::Integer;
use num_traits::{One, Signed, ToPrimitive, Zero};

/// A symmetric matrix near an inverse.
pub struct NearInverse {
    /// Numerators over `2^bits`.
    pub numerators: Dense,
    pub bits: u64,
    /// A proved bound on the largest absolute column sum of its distance from the inverse.
    pub error: Q,
    /// The same for the distance of its product with the matrix from the identity. It is below a half.
    pub defect: Q,
}

impl NearInverse {
    /// Inverts the symmetric positive definite matrix whose entries, as numerator and positive
    /// denominator, are given. Precision doubles until the residual proves the result.
    pub fn of(n: usize, entry: impl Fn(usize, usize) -> (Z, Z), budget: &Budget) -> Decided<Self> {
        for bits in (7..20).map(|k| 1u64 << k) {
            let floor = |i, j| {
                let (top, bottom) = entry(i, j);
                (top << bits).div_floor(&bottom)
            };
            let row = |i| budget.check().map(|()| (0..n).map(|j| floor(i, j)).collect());
            let rounded: Dense = (0..n).map(row).collect::<Decided<_>>()?;
            let Some(numerators) = sweep(rounded.clone(), bits, budget)? else { continue };
            // With X for the result and G for the matrix, |I - XG| <= |I - X G'| + |X| |G - G'|,
            // and each entry of the rounded G' is within one unit of G's.
            let unit = Z::one() << (2 * bits);
            let sparse = |rows: &Dense| Matrix::from_rows(rows.iter().cloned().map(sparse::from_dense), n);
            let product = sparse(&rounded).times(&sparse(&numerators), budget)?;
            let mut residual: Dense = (0..n).map(|i| sparse::to_dense(product.row(i), n)).collect();
            residual.iter_mut().enumerate().for_each(|(i, column)| column[i] -= &unit);
            let size = largest_norm(&numerators);
            let defect = largest_norm(&residual) + &size * n;
            if defect.bits() + 48 > 2 * bits {
                continue;
            }
            // |inverse - X| <= |X| defect/(1 - defect) <= 2 |X| defect.
            let error = ratio(size * &defect * 2, &unit << bits);
            if error < ratio(Z::one(), Z::one() << 40) {
                return Ok(Self { numerators, bits, error, defect: ratio(defect, unit) });
            }
        }
        Err(Undecided::overlap("a matrix is too close to singular"))
    }

    /// As [`Self::of`], but far faster and only to a few digits: floats propose the inverse, and its residual is worked
    /// out in words. `None` if the matrix is too close to singular for that.
    pub fn rough(n: usize, entry: impl Fn(usize, usize) -> (Z, Z), budget: &Budget) -> Decided<Option<Self>> {
        // Entries of this many bits leave room for a sum of n products. The largest of them is on the diagonal.
        let room = (124 - i64::from(n.ilog2())) / 2;
        let size = |(top, bottom): (Z, Z)| top.bits() as i64 - bottom.bits() as i64 + 1;
        let Ok(shift) = u64::try_from(room - (0..n).map(|i| size(entry(i, i))).max().unwrap_or(0)) else {
            return Ok(None);
        };
        let mut rounded = vec![vec![0i64; n]; n];
        for (i, j) in (0..n).flat_map(|i| (0..=i).map(move |j| (i, j))) {
            budget.check()?;
            let (top, bottom) = entry(i, j);
            let floor = (top << shift).div_floor(&bottom).to_i64().expect("no entry exceeds the whole diagonal");
            (rounded[i][j], rounded[j][i]) = (floor, floor);
        }
        let factor = DMatrix::from_fn(n, n, |i, j| rounded[i][j] as f64).cholesky();
        let Some(half) = factor.and_then(|factor| factor.l().solve_lower_triangular(&DMatrix::identity(n, n))) else {
            return Ok(None);
        };
        let guess = half.transpose() * &half;
        let power = (room as f64 - guess.amax().log2()).floor() as i64;
        let Some(bits) =
            power.checked_sub(shift as i64).and_then(|bits| u64::try_from(bits).ok()).filter(|_| power < 126)
        else {
            return Ok(None);
        };
        let scale = 2f64.powi(power as i32);
        let word = |i: usize, j: usize| ((guess[(i.max(j), i.min(j))] * scale) as i64).clamp(-1 << room, 1 << room);
        let words: Dense<i64> = (0..n).map(|i| (0..n).map(|j| word(i, j)).collect()).collect();
        let mut residual = Z::zero();
        for (i, column) in rounded.iter().enumerate() {
            budget.check()?;
            let product =
                |row: &[i64]| row.iter().zip(column).map(|(x, y)| i128::from(*x) * i128::from(*y)).sum::<i128>();
            let gap = |(j, row): (usize, &Vec<i64>)| Z::from((product(row) - (i128::from(i == j) << power)).abs());
            residual = residual.max(words.iter().enumerate().map(gap).sum());
        }
        let numerators: Dense = words.iter().map(|row| row.iter().map(|&x| x.into()).collect()).collect();
        let size = largest_norm(&numerators);
        let defect = ratio(residual + &size * n, Z::one() << power);
        let error = ratio(size * 2, Z::one() << bits) * &defect;
        Ok((defect < super::q(1, 32)).then_some(Self { numerators, bits, error, defect }))
    }

    /// Encloses the least eigenvalue of the matrix that was inverted, to about eleven digits.
    pub fn least_eigenvalue(&self, budget: &Budget) -> Decided<Interval> {
        let n = self.numerators.len();
        let shift = largest_norm(&self.numerators).bits().saturating_sub(60);
        let short: Dense = self.numerators.iter().map(|row| row.iter().map(|x| x >> shift).collect()).collect();
        let floats = DMatrix::from_fn(n, n, |i, j| approximate(&short[i][j], &Z::one()));
        let guess = Z::from(floats.symmetric_eigenvalues().max() as i64);
        let exceeds_all = |level: &Z| {
            let mut gap: Dense = short.iter().map(|row| row.iter().map(|x| -x).collect()).collect();
            gap.iter_mut().enumerate().for_each(|(i, row)| row[i] += level);
            dense::least_eigenvalue_sign(gap, budget).map(std::cmp::Ordering::is_gt)
        };
        let margin = margin_around(&guess, exceeds_all)?;
        // Shortening moved the eigenvalues by at most n units.
        let end = |level: Z| ratio(level << shift, Z::one() << self.bits);
        let (low, high) = (end(&guess - &margin - n) - &self.error, end(guess + margin + n) + &self.error);
        if !low.is_positive() {
            return Err(Undecided::overlap("an eigenvalue could not be told from zero"));
        }
        Ok(Interval::from(count(1)) / Interval::new(low, high))
    }
}

/// A margin within which of `guess` the levels begin to exceed a number.
fn margin_around(guess: &Z, exceeds: impl Fn(&Z) -> Decided<bool>) -> Decided<Z> {
    let mut margin: Z = (guess >> 42u8) + 1;
    while !exceeds(&(guess + &margin))? || exceeds(&(guess - &margin))? {
        margin <<= 4;
    }
    Ok(margin)
}

/// The largest absolute row sum.
pub fn largest_norm(rows: &[Vec<Z>]) -> Z {
    rows.iter().map(|row| dense::norm(row)).max().unwrap_or_default()
}

/// An approximate inverse in fixed point, by symmetric sweeps over the lower triangle.
fn sweep(mut a: Dense, bits: u64, budget: &Budget) -> Decided<Option<Dense>> {
    let n = a.len();
    for k in 0..n {
        let column: Vec<Z> = (0..n).map(|i| a[i.max(k)][i.min(k)].clone()).collect();
        if !column[k].is_positive() {
            return Ok(None);
        }
        let scaled: Vec<Z> = column.iter().map(|x| (x << bits) / &column[k]).collect();
        for i in (0..n).filter(|&i| i != k && !column[i].is_zero()) {
            budget.check()?;
            for j in (0..=i).filter(|&j| j != k && !column[j].is_zero()) {
                a[i][j] -= (&scaled[i] * &column[j]) >> bits;
            }
            a[i.max(k)][i.min(k)] = scaled[i].clone();
        }
        a[k][k] = -(Z::one() << (2 * bits)) / &column[k];
    }
    Ok(Some((0..n).map(|i| (0..n).map(|j| -&a[i.max(j)][i.min(j)]).collect()).collect()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hilbert(i: usize, j: usize) -> (Z, Z) {
        (Z::one(), (i + j + 1).into())
    }

    #[test]
    fn the_error_covers_the_distance_to_the_exact_inverse_of_a_hilbert_matrix() {
        let (n, all) = (24, Budget::unlimited());
        let scale: Z = (1..2 * n).map(Z::from).product();
        let scaled: Dense = (0..n).map(|i| (0..n).map(|j| &scale / (i + j + 1)).collect()).collect();
        let (exact, denominator) = dense::inverse(&scaled, &all).unwrap().unwrap();
        let near = NearInverse::of(n, hilbert, &all).unwrap();
        for (x, y) in exact.iter().zip(&near.numerators) {
            let gap = |(x, y): (&Z, &Z)| {
                (ratio(x * &scale, denominator.clone()) - ratio(y.clone(), Z::one() << near.bits)).abs()
            };
            assert!(x.iter().zip(y).map(gap).sum::<Q>() <= near.error);
        }
    }

    #[test]
    fn a_rough_inverse_is_within_its_defect_or_is_refused() {
        let all = Budget::unlimited();
        for n in 1..=9 {
            let near = NearInverse::rough(n, hilbert, &all).unwrap().unwrap();
            let x = |i: usize, j: usize| ratio(near.numerators[i][j].clone(), Z::one() << near.bits);
            let residual = |i, j| count(usize::from(i == j)) - (0..n).map(|k| x(i, k) / count(k + j + 1)).sum::<Q>();
            assert!((0..n).all(|j| (0..n).map(|i| residual(i, j).abs()).sum::<Q>() <= near.defect), "{n}");
        }
        assert!(NearInverse::rough(14, hilbert, &all).unwrap().is_none());
    }

    #[test]
    fn the_least_eigenvalue_is_enclosed() {
        let all = Budget::unlimited();
        let found = NearInverse::of(2, hilbert, &all).unwrap().least_eigenvalue(&all).unwrap();
        let truth = (Interval::from(4) - Interval::from(13).sqrt()) / 6;
        assert!(found.lower() <= truth.lower() && truth.upper() <= found.upper());
        assert!(found.upper() - found.lower() < crate::exact::q(1, 1_000_000_000_000));
    }

    #[test]
    fn precision_rises_until_a_nearly_singular_matrix_is_enclosed() {
        let all = Budget::unlimited();
        for shift in [10u32, 50, 100, 200, 500] {
            // Its eigenvalues are 1/3 + ε and ε twice, where ε = 2^-shift/7.
            let entry = |i, j| ((Z::from(7) << shift) + if i == j { 9 } else { 0 }, Z::from(63) << shift);
            let (near, least) = (NearInverse::of(3, entry, &all).unwrap(), ratio(Z::one(), Z::from(7) << shift));
            let (own, shared) = (least.recip(), ((crate::exact::q(1, 3) + &least).recip() - least.recip()) / count(3));
            for (i, row) in near.numerators.iter().enumerate() {
                let truth = |j| if i == j { &own + &shared } else { shared.clone() };
                let gap: Q = (0..3).map(|j| (ratio(row[j].clone(), Z::one() << near.bits) - truth(j)).abs()).sum();
                assert!(gap <= near.error && near.error < ratio(Z::one(), Z::one() << 40), "{shift}");
            }
            let found = near.least_eigenvalue(&all).unwrap();
            assert!(*found.lower() <= least && least <= *found.upper(), "{shift}");
            assert!((found.upper() - found.lower()) / least < crate::exact::q(1, 100_000_000_000), "{shift}");
        }
    }

    #[test]
    fn the_eigenvalue_of_a_rough_inverse_is_widened_by_its_error() {
        let all = Budget::unlimited();
        let rough = |error| NearInverse {
            numerators: crate::exact::testing::integers(&[&[40, 0], &[0, 16]]),
            bits: 2,
            error,
            defect: Q::zero(),
        };
        // 40 units, with a margin of 1 and 2 for shortening, are 37/4 to 43/4.
        let expected = Interval::new(crate::exact::q(4, 47), crate::exact::q(4, 33));
        assert_eq!(rough(count(1)).least_eigenvalue(&all), Ok(expected));
        assert!(rough(count(10)).least_eigenvalue(&all).is_err());
    }

    #[test]
    fn a_bad_guess_on_either_side_widens_the_margin() {
        let margin = |guess: i32| margin_around(&guess.into(), |level| Ok(*level > 1000.into())).unwrap();
        assert_eq!([1000, 990, 1200].map(margin), [1, 16, 256].map(Z::from));
    }

    #[test]
    fn the_error_is_the_proved_one_when_worked_out_in_fractions() {
        let (n, near) = (3, NearInverse::of(3, hilbert, &Budget::unlimited()).unwrap());
        let unit = ratio(Z::one(), Z::one() << near.bits);
        let x = |i: usize, j: usize| &unit * &near.numerators[i][j];
        let rounded = |i: usize, j: usize| (count(i + j + 1).recip() / &unit).floor() * &unit;
        let residual = |i, j| count(usize::from(i == j)) - (0..n).map(|k| x(i, k) * rounded(k, j)).sum::<Q>();
        let norm = |entry: &dyn Fn(usize, usize) -> Q| {
            (0..n).map(|j| (0..n).map(|i| entry(i, j).abs()).sum::<Q>()).max().unwrap()
        };
        assert_eq!(near.error, count(2) * norm(&x) * (norm(&residual) + norm(&x) * count(n) * &unit));
    }

    #[test]
    fn an_inverse_that_rounds_to_nothing_is_not_taken_for_exact() {
        for shift in [100u32, 200] {
            let near = NearInverse::of(1, |_, _| (Z::from(3) << shift, Z::one()), &Budget::unlimited()).unwrap();
            let truth = ratio(Z::one(), Z::from(3) << shift);
            let gap = (ratio(near.numerators[0][0].clone(), Z::one() << near.bits) - &truth).abs();
            assert!(gap <= near.error && near.error * (Z::one() << 40u8) < truth);
        }
    }
}
