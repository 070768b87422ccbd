//! The built-in functions of numbers and arrays.

use super::value::mistyped;
use super::{Evaluator, Value};
use crate::lemma::builtins::Builtin;
use crate::lemma::numbers::{Array, Cause, Found, Meter, Number};
use crate::solve::structure::gamma::Gamma;

impl Builtin {
    /// A function of numbers, or of the entries of a vector.
    pub fn on_numbers(self, numbers: &[Number], meter: &Meter) -> Found<Number> {
        // A norm does not depend on the entries that are 0.
        let each = |change: fn(&Number, &Meter) -> Found<Number>| {
            numbers.iter().filter(|x| !x.is_zero()).map(|x| change(x, meter)).collect::<Found<Vec<_>>>()
        };
        meter.charge(numbers.len())?;
        match (self, numbers) {
            (Self::Abs, [x]) => x.abs(meter),
            (Self::Sqrt, [x]) => x.sqrt(meter),
            (Self::Ln, [x]) => x.ln(meter),
            (Self::Log2, [x]) => x.ln(meter)?.divide(&Number::from(2).ln(meter)?, meter),
            (Self::Exp, [x]) => x.exp(meter),
            (Self::Floor, [x]) => x.floor(meter),
            (Self::Ceil, [x]) => x.ceil(meter),
            (Self::Mod, [x, n]) => x.clone().subtract(&x.divide(n, meter)?.floor(meter)?.multiply(n, meter)?, meter),
            (Self::Min, [first, rest @ ..]) => rest.iter().try_fold(first.clone(), |least, x| least.min(x, meter)),
            (Self::Max, [first, rest @ ..]) => rest.iter().try_fold(first.clone(), |most, x| most.max(x, meter)),
            (Self::Min | Self::Max, []) => Err(Cause::Undefined.because("has nothing to range over")),
            (Self::Sum, _) => Number::total(numbers, meter),
            (Self::Norm1, _) => Number::total(&each(Number::abs)?, meter),
            (Self::Norm2, _) => Number::total(&each(|x, meter| x.power(&2.into(), meter))?, meter)?.sqrt(meter),
            (Self::NormInf, _) => each(Number::abs)?.iter().try_fold(Number::ZERO, |most, x| most.max(x, meter)),
            (Self::Length, _) => Ok(numbers.len().into()),
            _ => Err(mistyped()),
        }
    }

    fn on_matrix(self, matrix: &Array, place: Option<i64>, meter: &Meter) -> Found<Value> {
        meter.charge(matrix.entries.len())?;
        Ok(match (self, place) {
            (Self::Transpose, _) => Value::matrix(matrix.transposed()),
            (Self::Inverse, _) => Value::matrix(matrix.inverse(meter)?),
            (Self::PseudoInverse, _) => Value::matrix(matrix.pseudo_inverse(meter)?),
            (Self::Determinant, _) => matrix.determinant(meter)?.into(),
            (Self::Trace, _) => Number::total((0..matrix.require_square()?).map(|i| matrix.at(i, i)), meter)?.into(),
            (Self::Rank, _) => matrix.rank(meter)?.into(),
            (Self::Sigma, Some(place)) => matrix.singular_value(place, meter)?.into(),
            (Self::Eigenvalue, Some(place)) => matrix.eigenvalue(place, meter)?.into(),
            (Self::Observability, _) => matrix.observability(meter)?.into(),
            (Self::LeftInverseNorm, _) => matrix.left_inverse_norm(meter)?.into(),
            _ => return Err(mistyped()),
        })
    }
}

impl Array {
    /// The γ of a kernel.
    pub fn observability(&self, meter: &Meter) -> Found<Number> {
        if self.height() == 0 || !self.is_kernel(meter)? {
            return Err(Cause::Undefined.because("needs a kernel"));
        }
        // There is a linear program for each way to split the rows in two.
        let splits = if self.height() < self.width() { 1 << self.height().min(12) } else { 1 };
        meter.charge(self.entries.len().saturating_mul(16 * splits).saturating_add(1_000))?;
        let entries =
            self.for_solver(true, meter).ok_or_else(|| Cause::Unknown.because("needs a kernel of fractions"))?;
        Self::reserve_integers(&entries, meter)?;
        let table = Self { entries: entries.iter().map(Number::from).collect(), ..*self }.table();
        let gamma = Number::from(Gamma::of_table(&table, &meter.budget).value);
        if self.entries.iter().any(|x| matches!(x, Number::Float(_))) { gamma.of_solver(meter) } else { Ok(gamma) }
    }
}

impl Evaluator<'_> {
    pub(super) fn built_in(&mut self, builtin: Builtin, arguments: Vec<Value>) -> Found<Value> {
        match &arguments[..] {
            [Value::Number(x)] if builtin != Builtin::Start => {
                builtin.on_numbers(std::slice::from_ref(x), self.meter).map(Value::Number)
            }
            [Value::Number(_), _, ..] => {
                let numbers: Vec<_> = arguments.into_iter().map(Value::into_number).collect::<Found<_>>()?;
                builtin.on_numbers(&numbers, self.meter).map(Value::Number)
            }
            [Value::Vector(vector)]
                if builtin == Builtin::Norm1
                    && !self.meter.is_approximate()
                    && let Some(norm) = self.scaled.norm(vector, self.meter)? =>
            {
                Ok(norm.into())
            }
            [Value::Vector(vector)] => builtin.on_numbers(&vector.entries, self.meter).map(Value::Number),
            [Value::Matrix(matrix)] if builtin == Builtin::Spanner => matrix.spanner(self.meter).map(Value::matrix),
            [Value::Matrix(matrix), Value::Number(tolerance)] if builtin == Builtin::Design => {
                matrix.design(tolerance, self.meter).map(Value::vector)
            }
            [Value::Matrix(matrix), rest @ ..] => {
                let place = rest.first().map(|place| place.number()?.whole(self.meter)).transpose()?;
                builtin.on_matrix(matrix, place, self.meter)
            }
            [Value::Model(model), rest @ ..] => self.of_model(builtin, model, rest),
            _ => self.of_history(builtin, &arguments),
        }
    }
}
