//! Vectors and matrices.

use super::{Cause, Found, MOST_BITS, Meter, Number, Sum, too_long};
use crate::exact::{Q, Z, gcd};
use crate::model::Table;
use num_traits::One;

/// Entries of one array.
const MOST_ENTRIES: usize = 4_000_000;

/// The rows or the columns of an array.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Axis {
    pub length: usize,
    /// If it has a place for each history: their observations, actions and steps.
    pub histories: Option<[usize; 3]>,
}

impl From<usize> for Axis {
    fn from(length: usize) -> Self {
        Self { length, histories: None }
    }
}

/// A matrix by rows. A vector is one row.
#[derive(Clone)]
pub struct Array {
    pub rows: Axis,
    pub columns: Axis,
    pub entries: Vec<Number>,
}

fn mismatch(what: &str, left: usize, right: usize) -> Box<super::Gap> {
    Cause::Undefined.because(format!("{what} of sizes {left} and {right}"))
}

impl Array {
    /// Refuses an array that is too large, and pays for one that is not.
    pub fn reserve(rows: usize, columns: usize, meter: &Meter) -> Found<()> {
        if rows.max(1).saturating_mul(columns.max(1)) > MOST_ENTRIES {
            return Err(Cause::Limit.because(format!("needs an array of more than {MOST_ENTRIES} entries")));
        }
        meter.charge(rows * columns)
    }

    /// Pays for these fractions as integers over their common denominator, which must not be too long.
    pub fn reserve_integers(entries: &[Q], meter: &Meter) -> Found<()> {
        if entries.iter().map(|x| x.denom().bits()).sum::<u64>() <= 1 << 12 {
            return Ok(());
        }
        let mut common = Z::one();
        for x in entries {
            common *= x.denom() / gcd(&common, x.denom());
            meter.charge(1 + common.bits() as usize / 64)?;
            if common.bits() > MOST_BITS {
                return Err(too_long());
            }
        }
        meter.charge(entries.len() * (common.bits() as usize / 64))
    }

    pub fn vector(entries: Vec<Number>) -> Self {
        Self { rows: 1.into(), columns: entries.len().into(), entries }
    }

    pub fn from_fn(rows: usize, columns: usize, mut entry: impl FnMut(usize, usize) -> Number) -> Self {
        let entries = (0..rows * columns).map(|k| entry(k / columns, k % columns)).collect();
        Self { rows: rows.into(), columns: columns.into(), entries }
    }

    pub fn from_rows(rows: impl IntoIterator<Item = Vec<Number>>, columns: usize) -> Self {
        let rows: Vec<_> = rows.into_iter().collect();
        Self { rows: rows.len().into(), columns: columns.into(), entries: rows.concat() }
    }

    pub fn of_table(table: &Table) -> Self {
        let mut array = Self::from_fn(table.rows.len(), table.width, |_, _| Number::ZERO);
        for (i, row) in table.rows.iter().enumerate() {
            row.iter().for_each(|(j, x)| array.entries[i * table.width + j] = x.into());
        }
        array
    }

    /// The entries, if each can be proved to be a fraction.
    pub fn fractions(&self, meter: &Meter) -> Option<Vec<Q>> {
        self.entries.iter().map(|x| x.rational(meter)).collect()
    }

    /// Of an array whose entries are held as fractions.
    pub fn table(&self) -> Table {
        Table::from_fn(self.height(), self.width(), |i, j| self.at(i, j).fraction().expect("it holds fractions"))
    }

    pub fn height(&self) -> usize {
        self.rows.length
    }

    pub fn width(&self) -> usize {
        self.columns.length
    }

    pub fn at(&self, row: usize, column: usize) -> &Number {
        &self.entries[row * self.width() + column]
    }

    pub fn row(&self, row: usize) -> &[Number] {
        &self.entries[row * self.width()..][..self.width()]
    }

    pub fn row_mut(&mut self, row: usize) -> &mut [Number] {
        let width = self.width();
        &mut self.entries[row * width..][..width]
    }

    pub fn is_same(&self, other: &Self) -> bool {
        let same_entries = || self.entries.iter().zip(&other.entries).all(|(x, y)| x.is_same(y));
        (self.height(), self.width()) == (other.height(), other.width()) && same_entries()
    }

    pub fn transposed(&self) -> Self {
        Self {
            rows: self.columns,
            columns: self.rows,
            ..Self::from_fn(self.width(), self.height(), |i, j| self.at(j, i).clone())
        }
    }

    pub fn map(&self, meter: &Meter, change: impl Fn(&Number) -> Found<Number>) -> Found<Self> {
        meter.charge(self.entries.len())?;
        let mut entries = Vec::with_capacity(self.entries.len());
        for x in &self.entries {
            entries.push(change(x)?);
        }
        Ok(Self { entries, ..*self })
    }

    pub fn require_shape_of(&self, other: &Self) -> Found<()> {
        match [(self.height(), other.height()), (self.width(), other.width())].into_iter().find(|(x, y)| x != y) {
            Some((left, right)) => Err(mismatch("pairs arrays", left, right)),
            None => Ok(()),
        }
    }

    /// Entry by entry.
    pub fn zip(&self, other: &Self, meter: &Meter, join: impl Fn(&Number, &Number) -> Found<Number>) -> Found<Self> {
        let [rows, columns] = self.axes_beside(other)?;
        meter.charge(self.entries.len())?;
        let mut entries = Vec::with_capacity(self.entries.len());
        for (x, y) in self.entries.iter().zip(&other.entries) {
            entries.push(join(x, y)?);
        }
        Ok(Self { rows, columns, entries })
    }

    /// The rows and the columns of what pairs the entries of the two.
    pub fn axes_beside(&self, other: &Self) -> Found<[Axis; 2]> {
        self.require_shape_of(other)?;
        let axis = |own: Axis, other: Axis| if own.histories.is_some() { own } else { other };
        Ok([axis(self.rows, other.rows), axis(self.columns, other.columns)])
    }

    pub fn product(&self, other: &Self, meter: &Meter) -> Found<Self> {
        if self.width() != other.height() {
            return Err(mismatch("multiplies arrays", self.width(), other.height()));
        }
        Self::reserve(self.height(), other.width(), meter)?;
        let mut entries = Vec::with_capacity(self.height() * other.width());
        for i in 0..self.height() {
            meter.charge(self.width())?;
            let mut sums = vec![Sum::EMPTY; other.width()];
            for (k, x) in self.row(i).iter().enumerate().filter(|(_, x)| !x.is_zero()) {
                meter.charge(other.width())?;
                for (j, y) in other.row(k).iter().enumerate() {
                    if !y.is_zero() {
                        sums[j].add_product(x, y, meter)?;
                    }
                }
            }
            for sum in sums {
                entries.push(sum.total(meter)?);
            }
        }
        Ok(Self { rows: self.rows, columns: other.columns, entries })
    }

    pub fn require_square(&self) -> Found<usize> {
        match self.height() == self.width() {
            true => Ok(self.width()),
            false => Err(Cause::Undefined.because("needs a square matrix")),
        }
    }

    pub fn is_symmetric(&self, meter: &Meter) -> Found<bool> {
        for (i, j) in (0..self.require_square()?).flat_map(|i| (0..i).map(move |j| (i, j))) {
            meter.charge(1)?;
            if !self.at(i, j).clone().subtract(self.at(j, i), meter)?.vanishes(meter)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether no entry is negative, and each row sums to 1.
    pub fn is_kernel(&self, meter: &Meter) -> Found<bool> {
        for row in (0..self.height()).map(|i| self.row(i)) {
            for x in row.iter().filter(|x| !x.is_zero() && !x.is_positive()) {
                if !x.min(&Number::ZERO, meter)?.vanishes(meter)? {
                    return Ok(false);
                }
            }
            if !Number::total(row, meter)?.subtract(&Number::ONE, meter)?.vanishes(meter)? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
