//! Chains of operations, with short cuts for large arrays of long fractions.
//!
//! Such an array is multiplied as integers over one denominator. That form is kept beside the array for its next use,
//! as are its 1-norm and its last multiple, which a loop often asks for again.

use super::{Evaluator, Value, both};
use crate::lemma::builtins::Builtin;
use crate::lemma::numbers::{Array, Found, Meter, Number, Scaled};
use crate::lemma::tree::{Expr, Kind, Operator};
use rustc_hash::FxHashMap;
use std::ops::RangeInclusive;
use std::sync::Arc;

/// The entries of a matrix that is worth turning into integers.
const WORTH_SCALING: RangeInclusive<usize> = 48..=50_000;
/// Entries of all the arrays that are kept.
const MOST_KEPT: usize = 100_000;
/// From this many entries on, a projection is tried without the pseudo-inverse.
const LARGE_PROJECTION: usize = 100;

struct Kept {
    /// No other array can get its address while it is here.
    _array: Arc<Array>,
    /// `None` if it has no such form.
    scaled: Option<Arc<Scaled>>,
    norm: Option<Number>,
    /// With the operation and the number that gave it.
    multiple: Option<(Operator, Number, Value)>,
}

/// By the address of the array.
#[derive(Default)]
pub(super) struct ScaledArrays {
    kept: FxHashMap<usize, Kept>,
    entries: usize,
}

fn address(array: &Arc<Array>) -> usize {
    Arc::as_ptr(array).addr()
}

impl ScaledArrays {
    fn keep(&mut self, array: &Arc<Array>, scaled: Option<Arc<Scaled>>) {
        if self.entries > MOST_KEPT {
            *self = Self::default();
        }
        // Even a short array takes the room of some entries.
        self.entries += 8 + array.entries.len();
        self.kept.insert(address(array), Kept { _array: array.clone(), scaled, norm: None, multiple: None });
    }

    fn has(&self, array: &Arc<Array>) -> bool {
        self.kept.contains_key(&address(array))
    }

    fn scaled(&mut self, array: &Arc<Array>, meter: &Meter) -> Found<Option<Arc<Scaled>>> {
        if let Some(kept) = self.kept.get(&address(array)) {
            return Ok(kept.scaled.clone());
        }
        let scaled = Scaled::of(array, meter)?.map(Arc::new);
        self.keep(array, scaled.clone());
        Ok(scaled)
    }

    /// The value of a result, which is a vector if `like` is.
    fn value(&mut self, scaled: Scaled, like: &Value, meter: &Meter) -> Found<Value> {
        let value = like.like(scaled.array(meter)?);
        self.keep(value.array()?, Some(Arc::new(scaled)));
        Ok(value)
    }

    /// `None` unless the vector is kept as integers.
    pub(super) fn norm(&mut self, vector: &Arc<Array>, meter: &Meter) -> Found<Option<Number>> {
        let Some(Kept { scaled: Some(scaled), norm, .. }) = self.kept.get_mut(&address(vector)) else {
            return Ok(None);
        };
        if norm.is_none() {
            *norm = Some(scaled.norm(meter)?);
        }
        Ok(norm.clone())
    }

    /// `None` where the plain operation is as good.
    fn operate(&mut self, left: &Value, operator: Operator, right: &Value, meter: &Meter) -> Found<Option<Value>> {
        use Value::{Matrix, Vector};
        match (left, operator, right) {
            _ if meter.is_approximate() => Ok(None),
            (Vector(x), Operator::Multiply | Operator::Divide, Value::Number(y)) if y.is_positive() => {
                self.multiple(x, operator, y, meter)
            }
            (Vector(x) | Matrix(x), Operator::Multiply, Matrix(y)) if x.width() == y.height() => {
                let Some([x, y]) = self.factors([x, y], meter)? else { return Ok(None) };
                self.value(x.product(&y, meter)?, left, meter).map(Some)
            }
            (Matrix(x), Operator::Multiply, Vector(y)) if x.width() == y.width() => {
                let Some([x, y]) = self.factors([x, y], meter)? else { return Ok(None) };
                self.value(x.product(&y.transposed(), meter)?.transposed(), right, meter).map(Some)
            }
            _ => Ok(None),
        }
    }

    fn factors(&mut self, arrays: [&Arc<Array>; 2], meter: &Meter) -> Found<Option<[Arc<Scaled>; 2]>> {
        let largest = arrays[0].entries.len().max(arrays[1].entries.len());
        let is_long = |array: &&Arc<Array>| array.entries.iter().any(|x| matches!(x, Number::Big(_)));
        let is_large = largest >= *WORTH_SCALING.start() || arrays.iter().any(|array| self.has(array));
        if !is_large || largest > *WORTH_SCALING.end() || !arrays.iter().any(is_long) {
            return Ok(None);
        }
        let Some(first) = self.scaled(arrays[0], meter)? else { return Ok(None) };
        Ok(self.scaled(arrays[1], meter)?.map(|second| [first, second]))
    }

    fn multiple(
        &mut self,
        vector: &Arc<Array>,
        operator: Operator,
        by: &Number,
        meter: &Meter,
    ) -> Found<Option<Value>> {
        let Some(Kept { scaled: Some(scaled), multiple, .. }) = self.kept.get(&address(vector)) else {
            return Ok(None);
        };
        if let Some((_, _, known)) = multiple.as_ref().filter(|last| last.0 == operator && last.1.is_same(by)) {
            return Ok(Some(known.clone()));
        }
        let Some(factor) = operator.apply(Number::ONE, by, meter)?.fraction() else { return Ok(None) };
        let found = self.value(scaled.multiple(&factor, meter)?, &Value::Vector(vector.clone()), meter)?;
        if let Some(kept) = self.kept.get_mut(&address(vector)) {
            kept.multiple = Some((operator, by.clone(), found.clone()));
        }
        Ok(Some(found))
    }
}

impl Evaluator<'_> {
    pub(super) fn operations(&mut self, first: &Expr, mut rest: &[(Operator, Expr)]) -> Found<Value> {
        let mut found = self.value(first);
        while let Some(((operator, operand), later)) = rest.split_first() {
            if let Ok(Value::Matrix(matrix)) = &found
                && let Some(projected) = self.unchanged_by_projection(matrix, rest)?
            {
                (found, rest) = (Ok(projected), &rest[2..]);
                continue;
            }
            found = both(found, || self.value(operand)).and_then(|(left, right)| {
                let quick = self.scaled.operate(&left, *operator, &right, self.meter)?;
                quick.map_or_else(|| operator.on_values(left, &right, self.meter), Ok)
            });
            rest = later;
        }
        found
    }

    /// If the next operations are `* pinv(K) * K`, they project each row on the row space of K. A matrix whose rows lie
    /// there is unchanged, and ranks show that without the very long fractions of the pseudo-inverse.
    fn unchanged_by_projection(&mut self, matrix: &Array, rest: &[(Operator, Expr)]) -> Found<Option<Value>> {
        if let [(Operator::Multiply, inverse), (Operator::Multiply, second), ..] = rest
            && let Kind::Builtin(Builtin::PseudoInverse, first) = &inverse.kind
            && matrix.entries.len() >= LARGE_PROJECTION
            && !self.meter.is_approximate()
            && let (Ok(Value::Matrix(first)), Ok(Value::Matrix(second))) = (self.value(&first[0]), self.value(second))
            && first.is_same(&second)
            && matrix.is_in_row_space_of(&first, self.meter)?
        {
            return Ok(Some(Value::matrix(Array { columns: second.columns, ..matrix.clone() })));
        }
        Ok(None)
    }
}
