//! Sparse tables of fractions, and values that may change from step to step.

use crate::exact::sparse::{self, Matrix, Sparse};
use crate::exact::{Q, Z, common_denominator};
use num_traits::Zero;
use rustc_hash::FxHashMap;
use std::hash::Hash;
use std::sync::Arc;

/// A row that tables may share.
pub type Row = Arc<Sparse<Q>>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Table {
    pub rows: Vec<Row>,
    pub width: usize,
}

impl Table {
    pub fn new(rows: impl IntoIterator<Item = Sparse<Q>>, width: usize) -> Self {
        Self { rows: rows.into_iter().map(Arc::new).collect(), width }
    }

    pub fn from_fn(height: usize, width: usize, entry: impl Fn(usize, usize) -> Q) -> Self {
        Self::new((0..height).map(|i| sparse::from_dense((0..width).map(|j| entry(i, j)))), width)
    }

    pub fn get(&self, row: usize, column: usize) -> Q {
        sparse::entry(&self.rows[row], column).cloned().unwrap_or_else(Q::zero)
    }

    /// The nonzero entries.
    pub fn values(&self) -> impl Iterator<Item = &Q> + Clone {
        self.rows.iter().flat_map(|row| row.iter().map(|(_, x)| x))
    }

    /// Several tables in integers, and their one denominator.
    pub fn integers(tables: &[Self]) -> (Vec<Matrix<Z>>, Z) {
        let denominator = common_denominator(tables.iter().flat_map(Self::values));
        let matrix =
            |table: &Self| Matrix::from_rows(table.rows.iter().map(|row| sparse::over(row, &denominator)), table.width);
        (tables.iter().map(matrix).collect(), denominator)
    }
}

/// One value for every step, or one for each. Equal neighbours are the same allocation, so work
/// on a step can be shared by address.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Steps<T> {
    Every(Arc<T>),
    Each(Vec<Arc<T>>),
}

impl<T: PartialEq> Steps<T> {
    pub fn every(value: T) -> Self {
        Self::Every(Arc::new(value))
    }

    pub fn each(values: impl IntoIterator<Item = T>) -> Self {
        let mut steps: Vec<Arc<T>> = Vec::new();
        for value in values {
            steps.push(steps.last().filter(|last| ***last == value).cloned().unwrap_or_else(|| Arc::new(value)));
        }
        Self::Each(steps)
    }

    pub fn get(&self, step: usize) -> Option<&Arc<T>> {
        match self {
            Self::Every(value) => Some(value),
            Self::Each(values) => values.get(step),
        }
    }

    /// The stored values.
    pub fn stored(&self) -> &[Arc<T>] {
        match self {
            Self::Every(value) => std::slice::from_ref(value),
            Self::Each(values) => values,
        }
    }

    /// The value, if all steps have the same.
    pub fn constant(&self) -> Option<&Arc<T>> {
        self.stored().first().filter(|first| self.stored().iter().all(|value| value == *first))
    }

    pub fn is_every(&self) -> bool {
        matches!(self, Self::Every(_))
    }

    pub fn truncate(&mut self, steps: usize) {
        if let Self::Each(values) = self {
            values.truncate(steps);
        }
    }
}

/// `build(t)` for each step, built once for all steps with the same `key(t)`.
pub fn shared<K: Hash + Eq, T, E>(
    steps: impl IntoIterator<Item = usize>,
    key: impl Fn(usize) -> K,
    mut build: impl FnMut(usize) -> Result<T, E>,
) -> Result<Vec<Arc<T>>, E> {
    let mut built = FxHashMap::<K, Arc<T>>::default();
    let mut step = |t| {
        if let Some(found) = built.get(&key(t)) {
            return Ok(Arc::clone(found));
        }
        let new = Arc::new(build(t)?);
        built.insert(key(t), Arc::clone(&new));
        Ok(new)
    };
    steps.into_iter().map(&mut step).collect()
}
