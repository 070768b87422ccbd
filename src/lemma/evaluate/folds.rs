//! Ranges, and sums, products, extremes, arrays and expectations over them.

use super::value::mistyped;
use super::{Evaluator, History, Key, Policy, Value, both};
use crate::exact::{Q, count};
use crate::lemma::builtins::Builtin;
use crate::lemma::numbers::{Array, Axis, Cause, Found, Number};
use crate::lemma::tree::{Binder, Expr, Fold, Kind, Operator, Range, Type};
use crate::lemma::types::{self, Size};
use num_traits::ToPrimitive;

/// The values of a variable: `first` and those after it, or the histories of the axis.
#[derive(Clone, Copy)]
pub struct Values {
    pub first: i64,
    pub axis: Axis,
}

impl Values {
    pub fn iter(self) -> impl Iterator<Item = Value> {
        (0..self.axis.length).map(move |place| match self.axis.histories {
            Some(sizes) => Value::History(History::at(place, sizes)),
            None => Number::Small(self.first + place as i64, 1).into(),
        })
    }
}

impl Evaluator<'_> {
    /// Of a range that is neither a law nor the policies. `ty` is that of its variable.
    pub fn range(&mut self, range: &Range, ty: &Type) -> Found<Values> {
        let between = |first: i64, last: i64| {
            let length = usize::try_from((i128::from(last) - i128::from(first) + 1).max(0)).unwrap_or(usize::MAX);
            match first.unsigned_abs().max(last.unsigned_abs()) < 1 << 62 {
                true => Ok(Values { first, axis: length.into() }),
                false => Err(Cause::Unknown.sentence("a range ends past 62 bits".to_owned())),
            }
        };
        let axis = match range {
            Range::Between(ends) => return between(self.whole(&ends[0])?, self.whole(&ends[1])?),
            Range::Below(size) => return between(0, self.whole(size)? - 1),
            Range::Rows(array) if matches!(array.ty, Type::Matrix(..)) => self.axes(array)?[0],
            Range::Rows(array) | Range::Columns(array) | Range::Law(array) => self.axes(array)?[1],
            Range::Histories(parts) => {
                let (model, step) = (self.value(&parts[0])?, self.value(&parts[1])?);
                let model = model.model()?;
                History::axis([model.observations, model.actions, self.step(model, &step)?])
            }
            Range::Policies(_) => return Err(mistyped()),
        };
        as_typed(axis, ty)
    }

    /// The rows and the columns of an array. `indices(x - y)` asks only that the two fit, so nothing is subtracted.
    fn axes(&mut self, array: &Expr) -> Found<[Axis; 2]> {
        if let Kind::Chain(first, rest) = &array.kind
            && let [(Operator::Subtract, second)] = &rest[..]
        {
            let (x, y) = both(self.value(first), || self.value(second))?;
            return x.array()?.axes_beside(y.array()?).map_err(|gap| self.explain(array.span, gap));
        }
        self.value(array)?.array().map(|array| [array.rows, array.columns])
    }

    /// As [`Self::range`], and paid for, so that one that is too long is refused at once.
    pub(super) fn paid_range(&mut self, binder: &Binder) -> Found<Values> {
        let values = self.range(&binder.range, &binder.ty)?;
        self.meter.charge(values.axis.length.saturating_mul(values.axis.histories.map_or(1, |[.., steps]| steps)))?;
        Ok(values)
    }

    pub(super) fn with_variable<T>(&mut self, value: Value, work: impl FnOnce(&mut Self) -> Found<T>) -> Found<T> {
        self.locals.push(value);
        let found = self.deeper(work);
        self.locals.pop();
        found
    }

    /// Calls `visit` for each value of the variables, with these in scope.
    pub fn for_each(&mut self, binders: &[Binder], visit: &mut dyn FnMut(&mut Self, &[Key]) -> Found<()>) -> Found<()> {
        let Some((binder, rest)) = binders.split_first() else {
            let keys: Vec<Key> = self.locals[self.base..].iter().filter_map(Value::key).collect();
            return visit(self, &keys);
        };
        self.paid_range(binder)?
            .iter()
            .try_for_each(|value| self.with_variable(value, |evaluator| evaluator.for_each(rest, visit)))
    }

    /// A policy for the model that has not been chosen, with its id.
    pub(super) fn open_policy(&mut self, model: &Expr) -> Found<(u64, Policy)> {
        let model = self.value(model)?;
        model.model().map(|model| Policy::open(model.actions, model.horizon))
    }

    pub(super) fn fold(&mut self, fold: Fold, binders: &[Binder], body: &Expr) -> Found<Value> {
        if matches!(fold, Fold::Vector | Fold::Matrix) {
            return self.tabulate(binders, body);
        }
        match (self.reduce(fold, binders, body)?, fold, &body.ty) {
            (Some(total), ..) => Ok(total),
            (None, Fold::Sum, Type::Vector(columns)) => self.zeros(None, columns).map(Value::vector),
            (None, Fold::Sum, Type::Matrix(rows, columns)) => self.zeros(Some(rows), columns).map(Value::matrix),
            (None, Fold::Sum, _) => Ok(Number::ZERO.into()),
            (None, Fold::Product, _) => Ok(Number::ONE.into()),
            _ => Err(Cause::Undefined.because("has nothing to range over")),
        }
    }

    /// The sum of no arrays. Only their type can tell its sizes.
    fn zeros(&self, rows: Option<&types::Axis>, columns: &types::Axis) -> Found<Array> {
        let length = |axis: &types::Axis| {
            let size = axis.size.substitute(|name| self.size_named(name).map(Size::number)).constant();
            let length = size.filter(Q::is_integer).and_then(|size| size.to_usize());
            length.ok_or_else(|| Cause::Unknown.because("sums no arrays, and the text does not show their sizes"))
        };
        let (rows, columns) = (rows.map_or(Ok(1), length)?, length(columns)?);
        Array::reserve(rows, columns, self.meter)?;
        Ok(Array::from_fn(rows, columns, |_, _| Number::ZERO))
    }

    /// What a name in a type stands for: a `given` or a parameter, or a size of a model as in `M.S`.
    fn size_named(&self, name: &str) -> Option<Q> {
        let (owner, member) = name.split_once('.').unwrap_or((name, ""));
        let place = self.item.globals.iter().position(|global| global.name == owner)?;
        match self.globals[place].as_ref()?.as_ref().ok()? {
            Value::Model(model) => {
                Some(count(model.sizes()[["S", "A", "O", "H"].iter().position(|size| *size == member)?]))
            }
            value => value.number().ok()?.fraction(),
        }
    }

    /// `None` if the ranges are empty.
    fn reduce(&mut self, fold: Fold, binders: &[Binder], body: &Expr) -> Found<Option<Value>> {
        let Some((binder, rest)) = binders.split_first() else { return self.value(body).map(Some) };
        if let Some(run) = Binder::run_then_act(binders, self.locals.len() - self.base) {
            return self.mean_over_run_and_action(run, &binders[2..], body);
        }
        let (meter, mut total) = (self.meter, None::<Value>);
        let mut include = |evaluator: &mut Self, value: Value, chance: Option<Number>| {
            let Some(mut term) = evaluator.with_variable(value, |evaluator| evaluator.reduce(fold, rest, body))? else {
                return Ok(());
            };
            if let Some(chance) = chance {
                term = Operator::Multiply.on_values(chance.into(), &term, meter)?;
            }
            total = Some(match (total.take(), fold) {
                (None, _) => term,
                (Some(total), Fold::Min) => total.number()?.min(term.number()?, meter)?.into(),
                (Some(total), Fold::Max) => total.number()?.max(term.number()?, meter)?.into(),
                (Some(total), Fold::Product) => Operator::Multiply.on_values(total, &term, meter)?,
                (Some(total), _) => Operator::Add.on_values(total, &term, meter)?,
            });
            Found::Ok(())
        };
        match &binder.range {
            Range::Policies(model) => return self.optimum(fold, model, body).map(|best| Some(best.into())),
            Range::Law(law) => self
                .outcomes(law, &binder.ty)?
                .into_iter()
                .try_for_each(|(value, chance)| include(self, value, Some(chance)))?,
            _ => self.paid_range(binder)?.iter().try_for_each(|value| include(self, value, None))?,
        }
        Ok(total)
    }

    /// `E(tau ~ run(M, pi, h), a ~ act(pi, tau), REST: BODY)`, from the arguments of `run`.
    fn mean_over_run_and_action(&mut self, run: &[Expr], rest: &[Binder], body: &Expr) -> Found<Option<Value>> {
        let (meter, run, mut total) = (self.meter, self.values(run)?, None::<Value>);
        for (history, chances) in self.run_and_act(run[0].model()?, &run[1], &run[2])? {
            for (action, chance) in chances.into_iter().enumerate().filter(|(_, chance)| !chance.is_zero()) {
                let term = self.with_variable(Value::History(history.clone()), |evaluator| {
                    evaluator.with_variable(action.into(), |evaluator| evaluator.reduce(Fold::Expectation, rest, body))
                })?;
                let term = Operator::Multiply.on_values(chance.into(), &term.ok_or_else(mistyped)?, meter)?;
                total = Some(match total {
                    Some(total) => Operator::Add.on_values(total, &term, meter)?,
                    None => term,
                });
            }
        }
        Ok(total)
    }

    /// Those that a law gives a chance. Of `run`, only these are ever listed.
    fn outcomes(&mut self, law: &Expr, ty: &Type) -> Found<Vec<(Value, Number)>> {
        if let Kind::Builtin(Builtin::Run, arguments) = &law.kind
            && let [model, policy, step] = &self.values(arguments)?[..]
        {
            let found = self.run(model.model()?, policy, step).map_err(|gap| self.explain(law.span, gap))?;
            return Ok(found.into_iter().map(|(history, chance)| (Value::History(history), chance)).collect());
        }
        let vector = self.value(law)?;
        let vector = vector.array()?;
        // A law that depends on an open policy must be one under every choice of it.
        let is_law = match vector.entries.iter().any(|chance| matches!(chance, Number::Linear(_))) {
            true => self.is_always_a_law(vector)?,
            false => vector.is_kernel(self.meter)?,
        };
        if !is_law {
            return Err(self.explain(law.span, Cause::Undefined.because("is not a distribution")));
        }
        let mut outcomes = Vec::new();
        for (value, chance) in as_typed(vector.columns, ty)?.iter().zip(&vector.entries) {
            if matches!(chance, Number::Linear(_)) || !chance.vanishes(self.meter)? {
                outcomes.push((value, chance.clone()));
            }
        }
        Ok(outcomes)
    }

    fn is_always_a_law(&self, vector: &Array) -> Found<bool> {
        let meter = self.meter;
        let is_never_positive = |x: Number| {
            let id = if let Number::Linear(linear) = &x { linear.policy.id } else { 0 };
            x.maximise(id, meter)?.0.max(&Number::ZERO, meter)?.vanishes(meter)
        };
        let excess = Number::total(&vector.entries, meter)?.subtract(&Number::ONE, meter)?;
        let negatives = vector.entries.iter().chain([&excess]).map(|x| x.negate(meter));
        negatives.chain([Ok(excess.clone())]).try_fold(true, |all, x| Ok(all && is_never_positive(x?)?))
    }

    fn optimum(&mut self, fold: Fold, model: &Expr, body: &Expr) -> Found<Number> {
        let ((id, policy), meter) = (self.open_policy(model)?, self.meter);
        let signed = |x: Number| if fold == Fold::Min { x.negate(meter) } else { Ok(x) };
        let objective = signed(self.with_variable(Value::Policy(policy), |evaluator| evaluator.number(body))?)?;
        signed(objective.maximise(id, meter)?.0)
    }

    fn tabulate(&mut self, binders: &[Binder], body: &Expr) -> Found<Value> {
        let (values, mut entries) = (self.paid_range(&binders[0])?, Vec::new());
        Array::reserve(1, values.axis.length, self.meter)?;
        if binders.len() == 1 {
            let each = values.iter().map(|value| self.with_variable(value, |evaluator| evaluator.number(body)));
            return Ok(Value::vector(Array { columns: values.axis, ..Array::vector(each.collect::<Found<_>>()?) }));
        }
        let mut columns = None;
        for value in values.iter() {
            let row = self.with_variable(value, |evaluator| evaluator.tabulate(&binders[1..], body))?;
            let row = row.array()?;
            if columns.is_none() {
                Array::reserve(values.axis.length, row.width(), self.meter)?;
            }
            if *columns.get_or_insert(row.columns) != row.columns {
                return Err(Cause::Undefined.because("has rows of different lengths"));
            }
            entries.extend_from_slice(&row.entries);
        }
        let columns = columns.ok_or_else(|| Cause::Undefined.because("has no rows"))?;
        Ok(Value::matrix(Array { rows: values.axis, columns, entries }))
    }
}

/// The indices of an axis, as histories only if the text takes them for that.
fn as_typed(axis: Axis, ty: &Type) -> Found<Values> {
    match (ty, axis.histories) {
        (Type::History, None) => Err(mistyped()),
        (Type::History, Some(_)) => Ok(Values { first: 0, axis }),
        _ => Ok(Values { first: 0, axis: axis.length.into() }),
    }
}
