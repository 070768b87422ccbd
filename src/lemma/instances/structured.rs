//! The arrays of textbook examples, which random entries almost never hit.
//!
//! Each pattern is chosen before its size is read, so that the same random numbers give it at any size.

use super::kinds::{BLOCK, CHAIN, DECAYING, FLAT, IDENTITY, LOCK, NEAR_SINGULAR, ORTHOGONAL, SPIKE};
use super::rows::{self, Row, one_of};
use crate::base::Rng;
use crate::lemma::numbers::{Array, Found, Meter, Number};
use itertools::Itertools;
use rand::RngExt;

/// A value, with the name of its kind.
pub type Named<T> = (T, &'static str);

/// One of so many patterns. The first is the plainest, and comes up more often.
pub fn pattern(count: usize, rng: &mut Rng) -> usize {
    rng.random_range(0..count + count / 3).saturating_sub(count / 3)
}

/// A number between 0 and 1 that may depend on the size.
pub fn share(size: usize, rng: &mut Rng) -> Number {
    let (fixed, size) = (rows::share(rng), size.max(2) as i64);
    match rng.random_range(0..10) {
        0 => Number::ratio(1, size),
        1 => Number::ratio(size - 1, size),
        2 => Number::ratio(1, size.isqrt().max(2)),
        _ => fixed,
    }
}

fn weights(width: usize, weight: impl Fn(usize) -> usize, meter: &Meter) -> Found<Row> {
    rows::normalised(&(0..width).map(|i| weight(i).into()).collect_vec(), meter)
}

pub fn law(width: usize, rng: &mut Rng, meter: &Meter) -> Found<Named<Row>> {
    let (pattern, p, is_reversed) = (pattern(14, rng), share(width, rng), rng.random_bool(0.3));
    let (uniform, point) = (rows::uniform(width), rows::point(width, 0));
    let half = || weights(width, |i| usize::from(2 * i < width), meter);
    // Past this many halvings, the entries stay equal.
    let halved = |i: usize| Number::ratio(1 << 40usize.min(width).saturating_sub(i), 1);
    let (mut row, kind) = match pattern {
        0..=2 => (uniform, FLAT),
        3 | 4 => (point, SPIKE),
        5 | 6 => (rows::towards(&point, &uniform, &p, meter)?, SPIKE),
        7 => (rows::towards(&point, &rows::point(width, width - 1), &p, meter)?, SPIKE),
        8 => (half()?, BLOCK),
        9 => (rows::towards(&uniform, &half()?, &p, meter)?, BLOCK),
        10 => (weights(width, |i| 1 - i % 2, meter)?, BLOCK),
        11 => (rows::normalised(&(0..width).map(halved).collect_vec(), meter)?, DECAYING),
        12 => (weights(width, |i| 100_000 / (i + 1) + 1, meter)?, DECAYING),
        _ => (weights(width, |i| width - i, meter)?, DECAYING),
    };
    if is_reversed {
        row.reverse();
    }
    Ok((row, kind))
}

pub fn vector(width: usize, rng: &mut Rng, meter: &Meter) -> Found<Named<Row>> {
    let (pattern, p, n) = (rng.random_range(0..14), share(width, rng), width as i64);
    let each = |entry: &dyn Fn(i64) -> Number| (0..n).map(entry).collect_vec();
    Ok(match pattern {
        0..=2 => (each(&|_| Number::ONE), FLAT),
        3 => (each(&|_| p.clone()), FLAT),
        4 => (each(&|i| Number::ratio(1 - 2 * (i % 2), 1)), ORTHOGONAL),
        5 => (each(&|i| Number::ratio(if 2 * i < n { 1 } else { -1 }, 1)), BLOCK),
        6 => (each(&|i| if i == 0 { Number::ONE } else { p.clone() }), SPIKE),
        7 => (each(&|i| Number::ratio(1, i + 1)), DECAYING),
        8 => (each(&|i| Number::with_digits((i as f64 + 1.0).sqrt().recip(), 3)), DECAYING),
        9 => (each(&|i| Number::ratio(i + 1, 1)), DECAYING),
        _ if width == 0 => (Vec::new(), FLAT),
        _ => law(width, rng, meter)?,
    })
}

/// An entry of Sylvester's matrix of signs, whose rows are orthogonal at a power of 2.
fn is_plus(row: usize, column: usize) -> bool {
    (row & column).count_ones().is_multiple_of(2)
}

/// The outcomes of a row, when rows and outcomes are cut into so many blocks.
fn block(row: usize, [height, width]: [usize; 2], blocks: usize, meter: &Meter) -> Found<Row> {
    let blocks = blocks.min(height).min(width);
    weights(width, |j| usize::from(j * blocks / width == row * blocks / height), meter)
}

pub fn kernel(height: usize, width: usize, rng: &mut Rng, meter: &Meter) -> Found<Named<Array>> {
    let (pattern, p, blocks) = (pattern(22, rng), share(width, rng), one_of(&[2, usize::MAX, usize::MAX], rng));
    let small = Number::ratio(1, one_of(&[4, 10, 100, 10_000], rng));
    let (point, uniform) = (|i: usize| rows::point(width, i % width), rows::uniform(width));
    let mix = |from: &Row, to: &Row, share| rows::towards(from, to, share, meter);
    let row = |i: usize| {
        let signs = || weights(width, |j| usize::from(is_plus(i + 1, j)), meter);
        Found::Ok(match pattern {
            0..=2 => (point(i), IDENTITY),
            3 | 4 => (mix(&point(i), &uniform, &p)?, IDENTITY),
            5 => (mix(&point(i), &point(width - 1), &p)?, IDENTITY),
            6 => (point(i + 1), CHAIN),
            7 => (mix(&point(i), &point(i + 1), &p)?, CHAIN),
            8 => (mix(&point(i.min(width - 1)), &point((i + 1).min(width - 1)), &p)?, CHAIN),
            9 => (mix(&point(i.saturating_sub(1).min(width - 1)), &point((i + 1).min(width - 1)), &p)?, CHAIN),
            10 => (mix(&point(0), &point((i + 1).min(width - 1)), &p)?, LOCK),
            11 | 12 => (block(i, [height, width], blocks, meter)?, BLOCK),
            13 => (mix(&block(i, [height, width], blocks, meter)?, &uniform, &p)?, BLOCK),
            14 => (mix(&uniform, &point(i), &small)?, NEAR_SINGULAR),
            // One row is nearly the mean of the others, or nearly the first.
            15 | 16 if i + 1 < height => (point(i), NEAR_SINGULAR),
            15 => (mix(&weights(width, |j| usize::from(j < i), meter)?, &point(i), &small)?, NEAR_SINGULAR),
            16 => (mix(&point(0), &point(i), &small)?, NEAR_SINGULAR),
            17 => (weights(width, |j| usize::from(j != i % width), meter)?, NEAR_SINGULAR),
            18 => (point(usize::from(i + 1 == height)), SPIKE),
            19 => (mix(&point(0), &point(i), &p)?, SPIKE),
            20 => (signs()?, ORTHOGONAL),
            _ => (mix(&uniform, &signs()?, &p)?, ORTHOGONAL),
        })
    };
    let all: Vec<Named<Row>> = (0..height).map(row).try_collect()?;
    let kind = all[0].1;
    Ok((Array::from_rows(all.into_iter().map(|(row, _)| row), width), kind))
}

pub fn matrix(height: usize, width: usize, rng: &mut Rng, meter: &Meter) -> Found<Named<Array>> {
    let (pattern, p) = (rng.random_range(0..14), share(width, rng));
    let whole =
        |entry: &dyn Fn(usize, usize) -> i64| Array::from_fn(height, width, |i, j| Number::ratio(entry(i, j), 1));
    let near_one = p.clone().add(&Number::ONE, meter)?;
    Ok(match pattern {
        0 | 1 => (whole(&|i, j| (i == j).into()), IDENTITY),
        2 => {
            let (diagonal, _) = vector(width, rng, meter)?;
            (Array::from_fn(height, width, |i, j| if i == j { diagonal[j].clone() } else { Number::ZERO }), IDENTITY)
        }
        3 => (whole(&|_, _| 1), FLAT),
        4 => (whole(&|i, j| (i <= j).into()), CHAIN),
        5 => (whole(&|i, j| i64::from(i == j) - i64::from(i + 1 == j)), CHAIN),
        6 => (whole(&|i, j| 2 * i64::from(i == j) - i64::from(i.abs_diff(j) == 1)), CHAIN),
        7 => (whole(&|i, j| if is_plus(i, j) { 1 } else { -1 }), ORTHOGONAL),
        8 => (Array::from_fn(height, width, |i, j| Number::ratio(1, (i + j + 1) as i64)), NEAR_SINGULAR),
        9 => (Array::from_fn(height, width, |i, j| if i == j { near_one.clone() } else { Number::ONE }), NEAR_SINGULAR),
        10 => (whole(&|i, j| i64::from(i == j) - i64::from(i < j)), NEAR_SINGULAR),
        11 => (whole(&|i, j| (i == 0 || j == 0).into()), SPIKE),
        _ => kernel(height, width, rng, meter)?,
    })
}
