//! Large arrays of fractions as integers. A product then takes one greatest common divisor for each entry, and not one
//! for each term.

use super::{Array, Axis, Found, Meter, Number, long};
use crate::exact::sparse::{self, Matrix, Sparse};
use crate::exact::{Q, Z, content, gcd, lcm, numerator_over, ratio, span};
use itertools::Itertools;
use num_traits::{One, Signed};

/// An array that is `scale` times a matrix of integers.
pub struct Scaled {
    rows: Axis,
    columns: Axis,
    integers: Matrix<Z>,
    /// It is positive, and in lowest terms.
    scale: Q,
    /// The length of the longest integer.
    bits: u64,
}

/// Some entries as integers, and the denominator that they share. `None` unless all are held as fractions, and that
/// denominator is not much longer than the longest of theirs.
fn over_one_denominator<'a>(entries: impl Iterator<Item = &'a Number>, meter: &Meter) -> Found<Option<(Sparse<Z>, Z)>> {
    let nonzero = entries.enumerate().filter(|(_, x)| !x.is_zero());
    let Some(fractions) = nonzero.map(|(i, x)| Some((i, x.as_fraction()?))).collect::<Option<Vec<_>>>() else {
        return Ok(None);
    };
    let most_bits = 64 + 2 * fractions.iter().map(|(_, x)| x.denom().bits()).max().unwrap_or(0);
    let mut common = Z::one();
    for (_, x) in &fractions {
        common = lcm(&common, x.denom());
        long::pay(common.bits().max(x.numer().bits()), meter)?;
        if common.bits() > most_bits {
            return Ok(None);
        }
    }
    Ok(Some((fractions.iter().map(|(i, x)| (*i, numerator_over(x, &common))).collect(), common)))
}

impl Scaled {
    /// `None` unless it holds fractions with a short common denominator.
    pub fn of(array: &Array, meter: &Meter) -> Found<Option<Self>> {
        meter.charge(array.entries.len())?;
        let Some((entries, denominator)) = over_one_denominator(array.entries.iter(), meter)? else { return Ok(None) };
        let mut rows = vec![Vec::new(); array.height()];
        entries.into_iter().for_each(|(place, x)| rows[place / array.width()].push((place % array.width(), x)));
        Self::new([array.rows, array.columns], rows, [Z::one(), denominator], meter).map(Some)
    }

    /// The integers' common factor goes into the scale.
    fn new(
        [rows, columns]: [Axis; 2],
        mut integers: Vec<Sparse<Z>>,
        [above, below]: [Z; 2],
        meter: &Meter,
    ) -> Found<Self> {
        let longest = |integers: &[Sparse<Z>]| integers.iter().flatten().map(|(_, x)| x.bits()).max().unwrap_or(0);
        long::pay(longest(&integers).max(below.bits()), meter)?;
        let shared = content(integers.iter().flatten().map(|(_, x)| x)).max(Z::one());
        if !shared.is_one() {
            integers.iter_mut().flatten().for_each(|(_, x)| *x /= &shared);
        }
        let (bits, scale) = (longest(&integers), ratio(above * shared, below));
        Ok(Self { rows, columns, integers: Matrix::from_rows(integers, columns.length), scale, bits })
    }

    pub fn array(&self, meter: &Meter) -> Found<Array> {
        let mut array = Array::from_fn(self.rows.length, self.columns.length, |_, _| Number::ZERO);
        for (i, row) in &self.integers.rows {
            for (j, x) in row {
                array.row_mut(*i)[*j] = self.times(x, meter)?;
            }
        }
        Ok(Array { rows: self.rows, columns: self.columns, ..array })
    }

    fn times(&self, integer: &Z, meter: &Meter) -> Found<Number> {
        let (above, below) = (self.scale.numer(), self.scale.denom());
        long::pay((integer.bits() + above.bits()).max(below.bits()), meter)?;
        let shared = gcd(integer, below);
        long::held(Q::new_raw(integer / &shared * above, below / shared))
    }

    pub fn transposed(&self) -> Self {
        let (integers, scale) = (self.integers.transposed(), self.scale.clone());
        Self { rows: self.columns, columns: self.rows, integers, scale, bits: self.bits }
    }

    /// The sizes must fit.
    pub fn product(&self, other: &Self, meter: &Meter) -> Found<Self> {
        Array::reserve(self.rows.length, other.columns.length, meter)?;
        let price = 1 + long::words(self.bits) * long::words(other.bits) / 32;
        let mut rows = vec![Vec::new(); self.rows.length];
        for (i, row) in &self.integers.rows {
            meter.charge(price * row.iter().map(|(k, _)| other.integers.row(*k).len()).sum::<usize>())?;
            rows[*i] = other.integers.apply(row);
        }
        let scale = [Q::numer, Q::denom].map(|part| part(&self.scale) * part(&other.scale));
        Self::new([self.rows, other.columns], rows, scale, meter)
    }

    /// Times a positive fraction.
    pub fn multiple(&self, factor: &Q, meter: &Meter) -> Found<Self> {
        let [above, below] = [Q::numer, Q::denom].map(|part| part(&self.scale) * part(factor));
        long::pay(above.bits().max(below.bits()), meter)?;
        Ok(Self { integers: self.integers.clone(), scale: ratio(above, below), ..*self })
    }

    /// The sum of the sizes of its entries.
    pub fn norm(&self, meter: &Meter) -> Found<Number> {
        meter.charge(self.integers.entries())?;
        self.times(&self.integers.rows.iter().flat_map(|(_, row)| row).map(|(_, x)| x.abs()).sum(), meter)
    }
}

impl Array {
    /// The rank, by the library's proved elimination modulo primes. `None` unless the entries are fractions, and each
    /// column, or else each row, has a short common denominator.
    pub(super) fn rank_in_integers(&self, meter: &Meter) -> Found<Option<usize>> {
        for lines in [&self.transposed(), self] {
            let each = (0..lines.height()).map(|i| over_one_denominator(lines.row(i).iter(), meter));
            if let Some(vectors) = each.process_results(|found| found.collect::<Option<Vec<_>>>())? {
                meter.charge(self.entries.len() * (1 + self.height().min(self.width()) / 4))?;
                let vectors = vectors.into_iter().map(|(vector, _)| sparse::primitive(vector)).collect_vec();
                return Ok(Some(span::rank(&vectors, lines.width(), &meter.budget)?));
            }
        }
        Ok(None)
    }

    /// Whether each of its rows is quickly shown to be a combination of the rows of `other`.
    pub fn is_in_row_space_of(&self, other: &Self, meter: &Meter) -> Found<bool> {
        if self.width() != other.width() {
            return Ok(false);
        }
        Self::reserve(self.height() + other.height(), self.width(), meter)?;
        let Some(rank) = other.rank_in_integers(meter)? else { return Ok(false) };
        let rows = (self.height() + other.height()).into();
        let stacked = Self { rows, columns: self.columns, entries: [&other.entries[..], &self.entries].concat() };
        Ok(stacked.rank_in_integers(meter)? == Some(rank))
    }
}
