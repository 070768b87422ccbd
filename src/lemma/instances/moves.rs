//! The small random changes with which a search walks towards a counterexample.

use super::resize::resized;
use super::rows::{self, Row, index, one_of};
use super::{Entry, Scale, Shape, Space, draw};
use crate::Rng;
use crate::conjecture::draw::is_modest;
use crate::lemma::evaluate::{Policy, Process, Tables, Value};
use crate::lemma::numbers::{Array, Found, Meter, Number};
use crate::lemma::tree::Property;
use itertools::Itertools;
use rand::RngExt;
use rand::seq::IteratorRandom;
use std::sync::Arc;

/// A walk makes no `size` larger.
const LARGEST_SIZE: i64 = 16;

/// A value near this one. It need not be of the type.
pub fn neighbour(Entry { value, space }: &Entry, rng: &mut Rng, meter: &Meter) -> Found<Value> {
    let step = one_of(&[-1, 1], rng);
    let changed = match (value.clone(), &space.shape) {
        (Value::Number(Number::Small(n, 1)), Shape::Size) => Number::ratio((n + step).clamp(1, LARGEST_SIZE), 1).into(),
        (Value::Number(Number::Small(n, 1)), Shape::Integer(ends)) if rng.random_bool(0.7) => {
            Number::ratio(ends.map_or(n + step, |[first, last]| (n + step).clamp(first, last)), 1).into()
        }
        (Value::Number(x), Shape::Real(_)) => {
            let Some(Value::Number(target)) = draw(space, &[], Scale::Usual, rng, meter)? else {
                return Ok(value.clone());
            };
            rows::short(rows::towards(&[x], &[target], &rows::share(rng), meter)?, false).remove(0).into()
        }
        (Value::Vector(mut array) | Value::Matrix(mut array), Shape::Array { is_law, .. }) => {
            change_array(&mut array, *is_law, rng, meter)?;
            value.like(Arc::unwrap_or_clone(array))
        }
        (Value::Model(model), Shape::Model { sizes, .. }) => {
            let (mut tables, mut grown) = (model.tables(&meter.budget)?.clone(), model.sizes());
            let which = index(4, rng);
            grown[which] = grown[which].saturating_add_signed(step as isize).max(1);
            if sizes.is_none() && is_modest(grown) && rng.random_bool(0.15) {
                tables = resized(&tables, grown, index(model.sizes()[which], rng), meter)?;
            }
            change_model(&mut tables, space, rng, meter)?;
            Value::Model(Process::of_tables(tables))
        }
        (Value::Policy(Policy::Chosen(mut rules)), _) if rng.random_bool(0.8) => {
            let steps = &mut Arc::make_mut(&mut rules).steps;
            let step = index(steps.len(), rng);
            if let Some(law) = steps[step].values_mut().choose(rng) {
                *law = changed_law(law, None, rng, meter)?;
            }
            Value::Policy(Policy::Chosen(rules))
        }
        _ => return Ok(draw(space, &[], Scale::Usual, rng, meter)?.unwrap_or_else(|| value.clone())),
    };
    space.impose(changed, rng, meter)
}

fn changed_law(law: &[Number], sibling: Option<&[Number]>, rng: &mut Rng, meter: &Meter) -> Found<Row> {
    let (width, mut target) = (law.len(), law.to_vec());
    match (rng.random_range(0..8), sibling) {
        (0, Some(sibling)) => target = sibling.to_vec(),
        (0 | 1, _) => target = rows::law(width, rng, meter)?,
        (2, _) => target = rows::point(width, index(width, rng)),
        (3, _) => {
            target[index(width, rng)] = Number::ZERO;
            target = rows::normalised(&target, meter)?;
        }
        // The mass of one outcome goes to another.
        _ => {
            let (mass, to) = (std::mem::replace(&mut target[index(width, rng)], Number::ZERO), index(width, rng));
            target[to] = mass.add(&target[to], meter)?;
        }
    }
    Ok(rows::short(
        if rng.random_bool(0.3) { target } else { rows::towards(law, &target, &rows::share(rng), meter)? },
        true,
    ))
}

fn change_array(array: &mut Arc<Array>, is_law: bool, rng: &mut Rng, meter: &Meter) -> Found<()> {
    if array.entries.is_empty() {
        return Ok(());
    }
    let (row, sibling) = (index(array.height(), rng), index(array.height(), rng));
    let changed = if is_law {
        changed_law(array.row(row), (sibling != row).then(|| array.row(sibling)), rng, meter)?
    } else {
        let mut target = array.row(row).to_vec();
        target[index(array.width(), rng)] = if rng.random_bool(0.3) {
            array.entries[index(array.entries.len(), rng)].clone()
        } else {
            rows::real(rng, meter)?
        };
        if rng.random_bool(0.3) {
            target
        } else {
            rows::short(rows::towards(array.row(row), &target, &rows::share(rng), meter)?, false)
        }
    };
    Arc::make_mut(array).row_mut(row).clone_from_slice(&changed);
    Ok(())
}

/// Changes one row of one table. Under `stationary` it is of the first step, which the others copy.
pub(super) fn change_model(tables: &mut Tables, space: &Space, rng: &mut Rng, meter: &Meter) -> Found<()> {
    let steps = if space.has(Property::Stationary) { 1 } else { usize::MAX };
    let Tables { initial, emission, transition, reward, latent_reward, silent_start, .. } = tables;
    if matches!(space.shape, Shape::Model { like: None, .. }) && rng.random_bool(0.15) {
        let paid = if space.has(Property::Latent) || *silent_start { latent_reward } else { reward };
        let step = index(paid.len().min(steps), rng);
        let entries = &mut Arc::make_mut(&mut paid[step]).entries;
        let entry = index(entries.len(), rng);
        entries[entry] = Number::ratio(one_of(&[0, 0, 1, 2, 2], rng), 2);
        return Ok(());
    }
    let emissions = emission.iter_mut().skip(usize::from(*silent_start)).take(steps).flatten().collect_vec();
    let kinds = [vec![initial], emissions, transition.iter_mut().take(steps).flatten().collect()];
    let wanted = one_of(&[0, 1, 1, 1, 2, 2, 2], rng);
    let mut tables =
        kinds.into_iter().take(wanted + 1).rfind(|tables| !tables.is_empty()).expect("there is an initial law");
    let table = index(tables.len(), rng);
    change_array(tables[table], true, rng, meter)
}
