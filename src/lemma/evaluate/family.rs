//! A member of a user's family, entry by entry.

use super::{Evaluator, Tables, Value};
use crate::error::quoted;
use crate::exact::decimal;
use crate::lemma::numbers::{Array, Cause, Found, Gap, Meter, Number};
use crate::lemma::tree::{Clause, Expr, Item, Kind, Part};
use crate::limits;
use itertools::Itertools;
use num_traits::{One, Signed};
use std::sync::Arc;

/// The tables for these parameters, in their order. One that is `None` or left out has its default.
pub fn member(family: &Item, parameters: Vec<Option<Value>>, meter: &Meter) -> Found<Tables> {
    let mut evaluator = Evaluator::new(family, meter);
    for (place, value) in parameters.into_iter().enumerate() {
        value.into_iter().for_each(|value| evaluator.set(place, &[], value));
    }
    evaluator.tables()
}

fn reads_local(expression: &Expr, place: usize) -> bool {
    matches!(expression.kind, Kind::Local(own) if own == place)
        || expression.parts().into_iter().any(|part| reads_local(part, place))
}

impl Evaluator<'_> {
    fn fault(&self, cause: Cause, at: &Expr, what: &str) -> Box<Gap> {
        let mut gap = cause.sentence(format!("in the family {}, {what}", quoted(&self.item.name)));
        gap.span = Some(at.span);
        gap
    }

    fn size(&mut self, part: Part, most: usize) -> Found<usize> {
        let body = self.item.part(part).expect("a family has its sizes");
        let size = usize::try_from(self.whole(body)?).ok().filter(|size| (1..=most).contains(size));
        size.ok_or_else(|| self.fault(Cause::Undefined, body, &format!("`{}` must be from 1 to {most}", part.name())))
    }

    fn tables(&mut self) -> Found<Tables> {
        let horizon = self.size(Part::Horizon, limits::HORIZON)?;
        let [states, actions, observations] =
            [Part::States, Part::Actions, Part::Observations].map(|part| self.size(part, limits::SIZE));
        let (states, actions, observations) = (states?, actions?, observations?);
        let initial = Arc::new(self.table(Part::Initial, &[], None, states)?);
        let emission = self.by_step(Part::Emission, horizon, |own, h| {
            own.table(Part::Emission, &[h], Some(states), observations).map(|table| vec![Arc::new(table)])
        })?;
        let transition = self.by_step(Part::Transition, horizon - 1, |own, h| {
            (0..actions).map(|a| own.table(Part::Transition, &[h, a], Some(states), states).map(Arc::new)).collect()
        })?;
        let mut paid =
            |part, rows| self.by_step(part, horizon, |own, h| own.table(part, &[h], Some(rows), actions).map(Arc::new));
        let (reward, latent_reward) = (paid(Part::Reward, observations)?, paid(Part::LatentReward, states)?);
        Ok(Tables {
            initial,
            emission,
            transition,
            reward,
            latent_reward,
            discount: Number::ONE,
            silent_start: false,
            minimise: false,
        })
    }

    /// A part that does not read its step is built once.
    fn by_step<T: Clone>(
        &mut self,
        part: Part,
        steps: usize,
        mut build: impl FnMut(&mut Self, usize) -> Found<T>,
    ) -> Found<Vec<T>> {
        match self.item.part(part).is_some_and(|body| reads_local(body, 0)) || steps == 0 {
            true => (1..=steps).map(|h| build(self, h)).collect(),
            false => Ok(vec![build(self, 1)?; steps]),
        }
    }

    /// The table whose first indices are `fixed`. The others are its row, if it has `rows`, and its column.
    fn table(&mut self, part: Part, fixed: &[usize], rows: Option<usize>, columns: usize) -> Found<Array> {
        Array::reserve(rows.unwrap_or(1), columns, self.meter)?;
        let mut table = Array::from_fn(rows.unwrap_or(1), columns, |_, _| Number::ZERO);
        let clause = self.item.clauses.iter().find(|clause| matches!(clause, Clause::Part(own, ..) if *own == part));
        let Some(Clause::Part(_, names, body)) = clause else { return Ok(table) };
        let is_law = !matches!(part, Part::Reward | Part::LatentReward);
        for row in 0..table.height() {
            let leading = fixed.iter().copied().chain(rows.map(|_| row)).collect_vec();
            let entry = |last: &str| {
                format!("`{}({}{last})`", part.name(), leading.iter().map(|index| format!("{index}, ")).join(""))
            };
            for column in 0..columns {
                let arguments = leading.iter().copied().chain([column]).map(Value::from).collect();
                let fault = |own: &Self, cause, what: &str| {
                    own.fault(cause, body, &format!("{} {what}", entry(&column.to_string())))
                };
                let number = self.with_arguments(arguments, |own| own.number(body)).map_err(|gap| match gap.cause {
                    Cause::Undefined | Cause::Unknown => fault(self, gap.cause, &format!("has no value: {}", gap.why)),
                    Cause::Limit | Cause::Nonlinear => gap,
                })?;
                table.row_mut(row)[column] = match number.rational(self.meter) {
                    None => return Err(fault(self, Cause::Unknown, "is not a fraction")),
                    Some(x) if is_law && x.is_negative() => {
                        return Err(fault(self, Cause::Undefined, &format!("is {}, below 0", decimal::brief(&x))));
                    }
                    Some(x) => Number::from(&x),
                };
            }
            if is_law
                && let Some(sum) = Number::total(table.row(row), self.meter)?.fraction().filter(|sum| !sum.is_one())
            {
                let last = names.last().map_or("", String::as_str);
                return Err(self.fault(
                    Cause::Undefined,
                    body,
                    &format!("{} sums to {} over `{last}`, not to 1", entry(last), decimal::brief(&sum)),
                ));
            }
        }
        Ok(table)
    }
}
