//! Matrices, all by their minors.

use super::real::{Failure, Found, Real, whole};
use itertools::Itertools;
use std::cmp::Ordering;

/// By rows. It is never empty.
pub type Matrix = Vec<Vec<Real>>;

pub fn build(rows: usize, columns: usize, entry: impl Fn(usize, usize) -> Real) -> Matrix {
    (0..rows).map(|i| (0..columns).map(|j| entry(i, j)).collect()).collect()
}

pub fn transpose(k: &Matrix) -> Matrix {
    build(k[0].len(), k.len(), |i, j| k[j][i].clone())
}

pub fn product(x: &Matrix, y: &Matrix) -> Matrix {
    build(x.len(), y[0].len(), |i, j| Real::sum((0..y.len()).map(|k| x[i][k].multiply(&y[k][j]))))
}

/// Laplace's expansion.
fn minor(k: &Matrix, rows: &[usize], columns: &[usize]) -> Real {
    let term = |j: usize| k[rows[0]][columns[j]].multiply(&cofactor(k, rows, columns, 0, j));
    if rows.is_empty() { 1.into() } else { Real::sum((0..columns.len()).map(term)) }
}

fn cofactor(k: &Matrix, rows: &[usize], columns: &[usize], i: usize, j: usize) -> Real {
    let without = |all: &[usize], one: usize| [&all[..one], &all[one + 1..]].concat();
    let found = minor(k, &without(rows, i), &without(columns, j));
    if (i + j).is_multiple_of(2) { found } else { found.negate() }
}

fn squares(k: &Matrix, size: usize) -> impl Iterator<Item = (Vec<usize>, Vec<usize>)> {
    (0..k.len()).combinations(size).cartesian_product((0..k[0].len()).combinations(size))
}

pub fn determinant(k: &Matrix) -> Real {
    let all = (0..k.len()).collect_vec();
    minor(k, &all, &all)
}

pub fn rank(k: &Matrix) -> Found<usize> {
    for size in (1..=k.len()).rev() {
        for (rows, columns) in squares(k, size) {
            if minor(k, &rows, &columns).sign()?.is_ne() {
                return Ok(size);
            }
        }
    }
    Ok(0)
}

/// The mean of the inverses of its largest regular submatrices, weighted by their squared determinants.
pub fn pseudo_inverse(k: &Matrix) -> Found<Matrix> {
    let (mut sum, mut weights) = (build(k[0].len(), k.len(), |_, _| 0.into()), Real::from(0));
    for (rows, columns) in squares(k, rank(k)?) {
        let volume = minor(k, &rows, &columns);
        weights = weights.add(&volume.multiply(&volume));
        for (i, j) in (0..rows.len()).cartesian_product(0..rows.len()) {
            let entry = &mut sum[columns[j]][rows[i]];
            *entry = entry.add(&volume.multiply(&cofactor(k, &rows, &columns, i, j)));
        }
    }
    sum.iter().map(|row| row.iter().map(|x| x.divide(&weights)).collect()).collect()
}

pub fn inverse(k: &Matrix) -> Found<Matrix> {
    if rank(k)? < k.len() { Err(Failure::Undefined) } else { pseudo_inverse(k) }
}

/// By bisection: the leading minors of KKᵀ - t change sign once for each eigenvalue below t.
pub fn singular_value(k: &Matrix, place: i64) -> Found<Real> {
    let place = usize::try_from(place).ok().filter(|place| *place > 0).ok_or(Failure::Undefined)?;
    if place > rank(k)? {
        return Ok(0.into());
    }
    let (gram, n) = (product(k, &transpose(k)), k.len());
    let (mut lower, mut upper) = (whole(0), Real::sum((0..n).map(|i| gram[i][i].clone())).upper.ceil() + whole(1));
    for _ in 0..32 {
        // Off the middle, where a minor would often be 0.
        let t = (&lower * whole(61) + &upper * whole(67)) / whole(128);
        let moved = build(n, n, |i, j| if i == j { gram[i][j].add(&(-&t).into()) } else { gram[i][j].clone() });
        let leading = |size| minor(&moved, &(0..size).collect_vec(), &(0..size).collect_vec()).sign();
        let signs = (0..=n).map(leading).collect::<Found<Vec<_>>>()?;
        if signs.contains(&Ordering::Equal) {
            return Err(Failure::Unsure);
        }
        let below = signs.windows(2).filter(|pair| pair[0] != pair[1]).count();
        *(if n - below >= place { &mut lower } else { &mut upper }) = t;
    }
    Real::between(lower, upper).sqrt()
}
