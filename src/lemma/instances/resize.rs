//! Values for other sizes. When a size shrinks, every array loses the same index, so that they still belong together.

use super::rows::{self, Row};
use super::{Shape, Space};
use crate::Rng;
use crate::lemma::evaluate::{History, Policy, Process, Rules, Tables, Value};
use crate::lemma::numbers::{Array, Found, Meter, Number};
use itertools::Itertools;
use std::sync::Arc;

/// For each of `to` new indices, the old one of `from`. Those from `gone` on are left out first, and the last is repeated.
fn kept(from: usize, to: usize, gone: usize) -> Vec<usize> {
    (0..to).map(|i| if i >= gone && to < from { i + from - to } else { i.min(from - 1) }).collect()
}

fn resized_row(row: &[Number], width: usize, gone: usize, is_law: bool, meter: &Meter) -> Found<Row> {
    let mut kept = kept(row.len().max(1), width.min(row.len()), gone).into_iter().map(|j| row[j].clone()).collect_vec();
    kept.resize(width, Number::ZERO);
    if is_law && width < row.len() { rows::normalised(&kept, meter) } else { Ok(kept) }
}

fn resized_array(
    array: &Arc<Array>,
    [height, width]: [usize; 2],
    gone: usize,
    is_law: bool,
    meter: &Meter,
) -> Found<Arc<Array>> {
    if [array.height(), array.width()] == [height, width] {
        return Ok(array.clone());
    }
    let rows =
        kept(array.height(), height, gone).into_iter().map(|i| resized_row(array.row(i), width, gone, is_law, meter));
    Ok(Arc::new(Array::from_rows(rows.collect::<Found<Vec<_>>>()?, width)))
}

pub(super) fn resized(
    tables: &Tables,
    [states, actions, observations, horizon]: [usize; 4],
    gone: usize,
    meter: &Meter,
) -> Found<Tables> {
    meter.charge(
        [states.saturating_mul(actions).saturating_add(observations), states, horizon]
            .into_iter()
            .fold(1, usize::saturating_mul),
    )?;
    let from = tables.sizes();
    // Only the first step can be silent, or show what no action has chosen.
    let is_special = tables.silent_start || tables.emission.iter().any(|step| step.len() > 1);
    let steps = kept(from.horizon, horizon, gone.max(is_special.into()));
    let law = |array: &Arc<Array>, rows, columns| resized_array(array, [rows, columns], gone, true, meter);
    let by_action = |step: &[Arc<Array>], count, columns| {
        kept(step.len(), count, gone).into_iter().map(|a| law(&step[a], states, columns)).collect::<Found<Vec<_>>>()
    };
    let paid = |all: &[Arc<Array>], rows| {
        steps.iter().map(|t| resized_array(&all[*t], [rows, actions], gone, false, meter)).collect::<Found<Vec<_>>>()
    };
    let staying = vec![Arc::new(Array::from_rows((0..from.states).map(|s| rows::point(from.states, s)), from.states))];
    let emission = |t: &usize| {
        by_action(&tables.emission[*t], if tables.emission[*t].len() > 1 { actions } else { 1 }, observations)
    };
    let transition = |t: &usize| {
        by_action(tables.transition.get(*t).or(tables.transition.last()).unwrap_or(&staying), actions, states)
    };
    Ok(Tables {
        initial: law(&tables.initial, 1, states)?,
        emission: steps.iter().map(emission).try_collect()?,
        transition: steps[..horizon - 1].iter().map(transition).try_collect()?,
        reward: paid(&tables.reward, observations)?,
        latent_reward: paid(&tables.latent_reward, states)?,
        ..tables.clone()
    })
}

/// The rules for the histories that are left, under their new names.
fn resized_policy(rules: &Rules, [before, model]: [&Process; 2], gone: usize, meter: &Meter) -> Found<Rules> {
    let olds = [(before.observations, model.observations), (before.actions, model.actions)]
        .map(|(from, to)| kept(from, to, gone));
    let renamed = |seen: &[u32]| {
        seen.iter()
            .zip(olds.iter().cycle())
            .map(|(item, olds)| olds.iter().position(|old| *old == *item as usize).map(|new| new as u32))
            .collect()
    };
    let step = |t: usize| {
        let left = rules
            .steps
            .get(t)
            .into_iter()
            .flatten()
            .filter_map(|(seen, law)| Option::map(renamed(seen), |seen: Vec<u32>| (seen, law)));
        left.map(|(seen, law)| Found::Ok((seen, resized_row(law, model.actions, gone, true, meter)?))).try_collect()
    };
    Ok(Rules {
        actions: model.actions,
        window: rules.window.min(model.horizon),
        steps: (0..model.horizon).map(step).try_collect()?,
    })
}

/// A value of the space `before`, made to fit one that earlier values have changed. It need not succeed.
pub fn conform(value: &Value, [before, space]: [&Space; 2], gone: usize, rng: &mut Rng, meter: &Meter) -> Found<Value> {
    if matches!(value, Value::Policy(_))
        && let (Shape::Policy(old), Shape::Policy(new)) = (&before.shape, &space.shape)
        && old.sizes()[1..] != new.sizes()[1..]
    {
        let Policy::Chosen(rules) = value.policy()? else { return Ok(value.clone()) };
        return Ok(Value::Policy(Policy::Chosen(Arc::new(resized_policy(rules, [old, new], gone, meter)?))));
    }
    if space.fault(value, meter)?.is_none() {
        return Ok(value.clone());
    }
    let fitted = match (value, &space.shape) {
        (Value::Number(Number::Small(n, 1)), Shape::Integer(Some([first, last]))) => {
            Number::ratio(*n.clamp(first, last), 1).into()
        }
        (Value::Vector(array) | Value::Matrix(array), Shape::Array { rows, columns, is_law }) => {
            value.like(Arc::unwrap_or_clone(resized_array(array, [rows.unwrap_or(1), *columns], gone, *is_law, meter)?))
        }
        (Value::Model(model), Shape::Model { sizes: Some(sizes), .. }) => {
            Value::Model(Process::of_tables(resized(model.tables(&meter.budget)?, *sizes, gone, meter)?))
        }
        (Value::History(history), Shape::History([observations, actions, steps])) => {
            let items =
                history.0.iter().copied().chain(std::iter::repeat(0)).zip([observations, actions].into_iter().cycle());
            Value::History(History(
                items.take(2 * steps - 1).map(|(item, radix)| item.min(*radix as u32 - 1)).collect(),
            ))
        }
        _ => value.clone(),
    };
    space.impose(fitted, rng, meter)
}
