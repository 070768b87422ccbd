//! `+`, `-`, `*`, `/` and `^` on numbers and arrays.

use super::Value;
use super::value::mistyped;
use crate::lemma::numbers::{Array, Cause, Found, Meter, Number};
use crate::lemma::tree::Operator;

impl Operator {
    pub fn apply(self, left: Number, right: &Number, meter: &Meter) -> Found<Number> {
        match self {
            Self::Add => left.add(right, meter),
            Self::Subtract => left.subtract(right, meter),
            Self::Multiply => left.multiply(right, meter),
            Self::Divide => left.divide(right, meter),
            Self::Power => left.power(right, meter),
        }
    }

    pub(super) fn on_values(self, left: Value, right: &Value, meter: &Meter) -> Found<Value> {
        use Value::{Matrix, Vector};
        let apply = |x: &Number, y: &Number| self.apply(x.clone(), y, meter);
        match (left, self, right) {
            (Value::Number(x), _, Value::Number(y)) => self.apply(x, y, meter).map(Value::Number),
            (Value::Number(x), Self::Multiply, Vector(y) | Matrix(y)) => {
                Ok(right.like(y.map(meter, |y| apply(&x, y))?))
            }
            (Matrix(x), Self::Power, Value::Number(y)) => power(&x, y.whole(meter)?, meter).map(Value::matrix),
            (left, Self::Multiply | Self::Divide, Value::Number(y)) => {
                let factor = apply(&Number::ONE, y)?;
                Ok(left.like(left.array()?.map(meter, |x| x.multiply(&factor, meter))?))
            }
            (left, Self::Add | Self::Subtract, _) => Ok(right.like(left.array()?.zip(right.array()?, meter, apply)?)),
            (Vector(x), Self::Multiply, Vector(y)) => Ok(x.product(&y.transposed(), meter)?.entries.remove(0).into()),
            (Matrix(x), Self::Multiply, Vector(y)) => {
                Ok(Value::vector(x.product(&y.transposed(), meter)?.transposed()))
            }
            (left, Self::Multiply, Matrix(y)) => Ok(left.like(left.array()?.product(y, meter)?)),
            _ => Err(mistyped()),
        }
    }
}

fn power(matrix: &Array, exponent: i64, meter: &Meter) -> Found<Array> {
    let (n, times) = (matrix.require_square()?, exponent.unsigned_abs());
    if times >= 1 << 62 {
        return Err(Cause::Unknown.because("has an exponent past 62 bits"));
    }
    meter.charge(2 * matrix.entries.len())?;
    let base = if exponent < 0 { matrix.inverse(meter)? } else { matrix.clone() };
    let unit = Array { entries: Array::from_fn(n, n, |i, j| usize::from(i == j).into()).entries, ..*matrix };
    (0..u64::BITS - times.leading_zeros()).rev().try_fold(unit, |power, place| {
        let square = power.product(&power, meter)?;
        if times >> place & 1 == 1 { square.product(&base, meter) } else { Ok(square) }
    })
}

impl Value {
    pub(super) fn negate(&self, meter: &Meter) -> Found<Self> {
        match self {
            Self::Number(x) => x.negate(meter).map(Self::Number),
            _ => Ok(self.like(self.array()?.map(meter, |x| x.negate(meter))?)),
        }
    }
}
