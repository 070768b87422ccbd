//! Eigenvalues of symmetric matrices, and singular values.
//!
//! All roots of the characteristic polynomial are real, so Descartes' rule of signs counts exactly
//! those above a point. Floats only propose where to look.

use super::real::{Real, Recipe};
use super::rough::Rough;
use super::{Array, Cause, Found, Meter, Number};
use crate::base::nearest_usize;
use crate::exact::dense::{self, Dense};
use crate::exact::enclose::largest_norm;
use crate::exact::{Interval, PRECISION, Q, Z, approximate, clear_denominators, count, ratio};
use itertools::Itertools;
use nalgebra::DMatrix;
use num_traits::{One, Pow, Signed, Zero};
use std::cmp::Ordering;
use std::sync::{Arc, OnceLock};

/// Bits of the float that proposes an eigenvalue.
const GUESS_BITS: u64 = 50;
/// Iterations of a method in floats.
const MOST_SWEEPS: usize = 10_000;

/// An eigenvalue that is not zero.
pub struct Root {
    /// The characteristic polynomial of the matrix times `scale`, without its roots at 0. The
    /// leading coefficient comes first, and is 1.
    polynomial: Vec<Z>,
    scale: Z,
    /// Among those roots, from the largest, counted from 1.
    place: usize,
    /// The root lies between these, which are in units of 2^-shift.
    bracket: [Z; 2],
    shift: u64,
    fraction: OnceLock<Option<Q>>,
}

/// By the method of Faddeev and LeVerrier, whose divisions are exact.
fn characteristic(matrix: &Dense, meter: &Meter) -> Found<Vec<Z>> {
    let (n, mut coefficients, mut power) = (matrix.len(), vec![Z::one()], matrix.clone());
    let words = 1 + largest_norm(matrix).bits() as usize / 64;
    for k in 1..=n {
        let coefficient = -(0..n).map(|i| &power[i][i]).sum::<Z>() / k;
        if k < n {
            meter.charge((n * n * n).saturating_mul(words * words).saturating_mul(k.div_ceil(16)))?;
            (0..n).for_each(|i| power[i][i] += &coefficient);
            power = dense::inner_products(matrix, &power, &meter.budget)?;
        }
        coefficients.push(coefficient);
    }
    Ok(coefficients)
}

fn sign_changes(coefficients: &[Z]) -> usize {
    coefficients
        .iter()
        .filter(|x| !x.is_zero())
        .map(Signed::is_positive)
        .tuple_windows()
        .filter(|(x, y)| x != y)
        .count()
}

impl Root {
    /// The eigenvalue at a place, counted from the largest and from 1; `None` if it is 0.
    fn of(entries: &[Q], n: usize, place: usize, meter: &Meter) -> Found<Option<Self>> {
        Array::reserve_integers(entries, meter)?;
        let (entries, scale) = clear_denominators(entries);
        let matrix: Dense = entries.chunks(n).map(<[Z]>::to_vec).collect();
        let mut polynomial = characteristic(&matrix, meter)?;
        let (positive, zeros) =
            (sign_changes(&polynomial), polynomial.iter().rev().take_while(|x| x.is_zero()).count());
        if positive < place && place <= positive + zeros {
            return Ok(None);
        }
        polynomial.truncate(n + 1 - zeros);

        let size = largest_norm(&matrix).bits();
        let floats = DMatrix::from_fn(n, n, |i, j| approximate(&matrix[i][j], &(Z::one() << size)));
        let found = floats.try_symmetric_eigen(f64::EPSILON, 100 * n).map(|found| found.eigenvalues);
        let guess = found.and_then(|all| all.iter().copied().sorted_by(|x, y| y.total_cmp(x)).nth(place - 1));
        let (shift, unit) = (GUESS_BITS.saturating_sub(size), size.saturating_sub(GUESS_BITS));
        let guess = Z::from((guess.unwrap_or(0.0) * (1u64 << GUESS_BITS) as f64) as i64) << unit;

        let place = if place <= positive { place } else { place - zeros };
        let mut root = Self { polynomial, scale, place, bracket: Default::default(), shift, fraction: OnceLock::new() };
        let mut margin = Z::from(16) << unit;
        loop {
            root.bracket = [&guess - &margin, &guess + &margin];
            if root.against(&root.bracket[0], shift, meter)?.is_ge()
                && root.against(&root.bracket[1], shift, meter)?.is_le()
            {
                return Ok(Some(root));
            }
            margin <<= 8;
        }
    }

    /// The order of the scaled root against `point / 2^shift`.
    fn against(&self, point: &Z, shift: u64, meter: &Meter) -> Found<Ordering> {
        let (degree, words) = (self.polynomial.len() - 1, 1 + point.bits() as usize / 256);
        meter.charge((degree * degree * words).saturating_mul(words * degree.div_ceil(8)))?;
        let mut moved = self.polynomial.iter().enumerate().map(|(i, c)| c << (shift * i as u64)).collect_vec();
        for last in (1..=degree).rev() {
            for i in 1..=last {
                let carried = &moved[i - 1] * point;
                moved[i] += carried;
            }
        }
        let (above, at) = (sign_changes(&moved), moved.iter().rev().take_while(|x| x.is_zero()).count());
        Ok(match self.place {
            place if place <= above => Ordering::Greater,
            place if place <= above + at => Ordering::Equal,
            _ => Ordering::Less,
        })
    }

    /// Two ends in units of 2^-shift, which are the same or differ by 1.
    fn bisect(&self, shift: u64, meter: &Meter) -> Found<[Z; 2]> {
        let [mut lower, mut upper] = self.bracket.clone().map(|end| end << (shift - self.shift));
        while &upper - &lower > Z::one() {
            let middle: Z = (&lower + &upper) >> 1;
            match self.against(&middle, shift, meter)? {
                Ordering::Equal => return Ok([middle.clone(), middle]),
                Ordering::Greater => lower = middle,
                Ordering::Less => upper = middle,
            }
        }
        Ok([lower, upper])
    }

    fn between(&self, ends: [Z; 2], shift: u64) -> Interval {
        let [lower, upper] = ends.map(|end| ratio(end, &self.scale << shift));
        Interval::new(lower, upper)
    }

    pub fn enclose(&self, bits: u64, meter: &Meter) -> Found<Interval> {
        let shift =
            (self.shift + bits).saturating_sub(self.bracket[1].bits().max(self.bracket[0].bits())).max(self.shift);
        Ok(self.between(self.bisect(shift, meter)?, shift))
    }

    /// The eigenvalue, if it is a fraction. The scaled root is then a whole number.
    pub fn fraction(&self, meter: &Meter) -> Found<Option<Q>> {
        if let Some(known) = self.fraction.get() {
            return Ok(known.clone());
        }
        let mut found = None;
        for end in self.bisect(self.shift, meter)? {
            let whole = end >> self.shift;
            if self.against(&whole, 0, meter)?.is_eq() {
                found = Some(ratio(whole, self.scale.clone()));
            }
        }
        Ok(self.fraction.get_or_init(|| found).clone())
    }

    /// The polynomial of the eigenvalue itself, and its place. Two that agree in these are equal.
    pub fn name(&self) -> (Vec<Q>, usize) {
        let unscaled = |(i, c): (usize, &Z)| ratio(c.clone(), Pow::pow(&self.scale, i));
        (self.polynomial.iter().enumerate().map(unscaled).collect(), self.place)
    }
}

/// By Weyl's inequality, it is within n times the largest change of an entry from that of a matrix of fractions.
pub fn enclose_near(matrix: &Array, place: usize, bits: u64, meter: &Meter) -> Found<Interval> {
    let n = matrix.width();
    let entry = |(i, j): (usize, usize)| matrix.at(i.min(j), i.max(j)).enclose(bits, meter);
    let entries: Vec<Interval> = itertools::iproduct!(0..n, 0..n).map(entry).collect::<Found<_>>()?;
    let radius = entries.iter().map(|x| x.upper() - x.lower()).max().unwrap_or_default() * count(n);
    let root = Root::of(&entries.iter().map(|x| x.lower().clone()).collect_vec(), n, place, meter)?;
    Ok(root.map_or(Ok(0.into()), |root| root.enclose(bits, meter))? + Interval::new(-&radius, radius))
}

impl Array {
    /// Of a symmetric matrix, counted from the largest and from 1.
    pub fn eigenvalue(&self, place: i64, meter: &Meter) -> Found<Number> {
        if !self.is_symmetric(meter)? {
            return Err(Cause::Undefined.because("needs a symmetric matrix"));
        }
        match usize::try_from(place).ok().filter(|place| (1..=self.width()).contains(place)) {
            Some(place) => self.eigenvalue_at(place, meter),
            None => Err(Cause::Undefined.because(format!("asks for eigenvalue {place} of {}", self.width()))),
        }
    }

    fn eigenvalue_at(&self, place: usize, meter: &Meter) -> Found<Number> {
        if self.width() == 1 {
            return Ok(self.entries[0].clone());
        }
        if meter.is_approximate() {
            let eigenvalues = |matrix: DMatrix<f64>| matrix.try_symmetric_eigen(f64::EPSILON, MOST_SWEEPS);
            return self.float_spectrum(place, |matrix| Some(eigenvalues(matrix)?.eigenvalues.data.into()), meter);
        }
        meter.charge(self.entries.len() * self.width())?;
        let Some(entries) = self.fractions(meter) else {
            let rough = Rough::of_interval(&enclose_near(self, place, PRECISION, meter)?);
            return Real::made(Recipe::NearEigenvalue(Arc::new(self.clone()), place), rough, false, meter);
        };
        let Some(root) = Root::of(&entries, self.width(), place, meter)? else { return Ok(Number::ZERO) };
        let (rough, is_positive) = (
            Rough::of_interval(&root.between(root.bracket.clone(), root.shift)),
            root.place <= sign_changes(&root.polynomial),
        );
        Real::made(Recipe::Eigenvalue(Box::new(root)), rough, is_positive, meter)
    }

    /// Counted from the largest and from 1. Past the last it is 0.
    pub fn singular_value(&self, place: i64, meter: &Meter) -> Found<Number> {
        let place = Some(nearest_usize(place)).filter(|place| *place >= 1);
        let place = place.ok_or_else(|| Cause::Undefined.because("counts singular values from below 1"))?;
        if place > self.height().min(self.width()) {
            return Ok(Number::ZERO);
        }
        if meter.is_approximate() {
            let values = |matrix: DMatrix<f64>| matrix.try_svd_unordered(false, false, f64::EPSILON, MOST_SWEEPS);
            return self.float_spectrum(place, |matrix| Some(values(matrix)?.singular_values.data.into()), meter);
        }
        let other = self.transposed();
        let gram =
            if self.height() <= self.width() { self.product(&other, meter) } else { other.product(self, meter) }?;
        gram.eigenvalue_at(place, meter)?.max(&Number::ZERO, meter)?.sqrt(meter)
    }
}
