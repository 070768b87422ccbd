//! Simpler values, for shrinking a counterexample.

use super::properties::make_stationary;
use super::resize::resized;
use super::rows::{self, Row};
use super::{Entry, Instance, Shape, Space};
use crate::lemma::evaluate::{History, Policy, Process, Rules, Tables, Value};
use crate::lemma::numbers::{Array, Found, Meter, Number};
use crate::lemma::tree::Property;
use itertools::Itertools;
use std::collections::BTreeMap;
use std::sync::Arc;

const DENOMINATORS: [i64; 8] = [1, 2, 3, 4, 5, 10, 20, 100];
/// Of a larger value, only the sizes are shrunk.
const MOST_ROWS: usize = 200;

/// A simpler value, and the index that is lost if a size has shrunk.
type Candidate = (Value, usize);

fn length(x: &Number) -> usize {
    match x {
        Number::Small(0, _) => 0,
        Number::Small(n, d) => (n.unsigned_abs().ilog2() + 2 * d.ilog2()) as usize + 1 + usize::from(*n < 0),
        _ => x.fraction().map_or(0, |x| (x.numer().bits() + 2 * x.denom().bits()) as usize),
    }
}

fn arrays(tables: &mut Tables) -> Vec<(&mut Arc<Array>, bool)> {
    let Tables { initial, emission, transition, reward, latent_reward, silent_start, .. } = tables;
    let laws = emission.iter_mut().skip(usize::from(*silent_start)).chain(transition).flatten().chain([initial]);
    reward.iter_mut().chain(latent_reward).map(|array| (array, false)).chain(laws.map(|array| (array, true))).collect()
}

/// Less is simpler: first the sizes, and then the lengths of the numbers.
pub fn complexity(instance: &Instance, meter: &Meter) -> (usize, usize) {
    let lengths = |numbers: &[Number]| numbers.iter().map(length).sum::<usize>();
    let of_entry = |Entry { value, space }: &Entry| match (value, &space.shape) {
        (Value::Number(n), Shape::Size) => (n.approximate() as usize, 0),
        (Value::Number(n), Shape::Integer(_)) => (n.approximate().abs().min(1e6) as usize, length(n)),
        (Value::Number(x), _) => (0, length(x)),
        (Value::Vector(array) | Value::Matrix(array), _) => (0, lengths(&array.entries)),
        (Value::Model(model), _) => {
            let entries = model
                .tables(&meter.budget)
                .map(|tables| arrays(&mut tables.clone()).iter().map(|(array, _)| lengths(&array.entries)).sum());
            (model.sizes().iter().sum(), entries.unwrap_or(0))
        }
        (Value::Policy(Policy::Chosen(rules)), _) => {
            (0, rules.steps.iter().flat_map(BTreeMap::values).map(|law| lengths(law)).sum())
        }
        (Value::History(history), _) => (0, history.0.iter().map(|item| *item as usize).sum()),
        _ => (0, 0),
    };
    instance.0.values().map(of_entry).fold((0, 0), |sum, own| (sum.0 + own.0, sum.1 + own.1))
}

fn simpler_rows(row: &[Number], is_law: bool) -> Vec<Row> {
    let (width, own) = (row.len(), row.iter().map(length).sum::<usize>());
    let mut all = match is_law {
        true => (0..width)
            .filter(|j| !row[*j].is_zero())
            .map(|j| rows::point(width, j))
            .chain([rows::uniform(width)])
            .collect_vec(),
        false => {
            let with = |j: usize, x: Number| [&row[..j], &[x], &row[j + 1..]].concat();
            let halved = |j: usize| Number::ratio((row[j].approximate() / 2.0).clamp(-1e18, 1e18) as i64, 1);
            let each = (0..width)
                .flat_map(|j| [Number::ZERO, Number::ONE, Number::ratio(-1, 1), halved(j)].map(|x| with(j, x)));
            [vec![Number::ZERO; width]].into_iter().chain(each).collect()
        }
    };
    all.extend(DENOMINATORS.map(|parts| rows::rounded(row, parts, is_law)));
    all.retain(|row| row.iter().map(length).sum::<usize>() < own);
    all.dedup_by(|x, y| x.iter().zip(y).all(|(x, y)| x.is_same(y)));
    all
}

/// One that is very large, or very near a whole number, also comes closer by powers of ten.
fn simpler_numbers(x: &Number, meter: &Meter) -> Found<Vec<Number>> {
    let whole = x.clone().add(&Number::ratio(1, 2), meter)?.floor(meter)?;
    let rest = x.clone().subtract(&whole, meter)?;
    let sign = if rest.is_positive() { 1 } else { -1 };
    let mut all = simpler_rows(std::slice::from_ref(x), false).concat();
    for parts in DENOMINATORS {
        all.push(Number::ratio(sign, parts).add(&whole, meter)?);
    }
    all.push(rest.multiply(&10.into(), meter)?.add(&whole, meter)?);
    all.push(x.divide(&10.into(), meter)?.floor(meter)?);
    all.retain(|other| length(other) < length(x));
    Ok(all)
}

fn simpler_arrays(array: &Array, is_law: bool) -> Vec<Array> {
    if array.height().max(array.width()) > MOST_ROWS / 8 {
        return Vec::new();
    }
    let with_row = |i: usize, row: Row| {
        let mut changed = array.clone();
        changed.row_mut(i).clone_from_slice(&row);
        changed
    };
    // A symmetric matrix stays so only if all its rows change at once.
    let whole = DENOMINATORS.map(|parts| {
        Array::from_rows((0..array.height()).map(|i| rows::rounded(array.row(i), parts, is_law)), array.width())
    });
    let by_row = (0..array.height())
        .flat_map(|i| simpler_rows(array.row(i), is_law).into_iter().map(move |row| with_row(i, row)));
    whole.into_iter().filter(|changed| array.height() > 1 && !changed.is_same(array)).chain(by_row).collect()
}

fn simpler_models(model: &Process, space: &Space, meter: &Meter) -> Found<Vec<Candidate>> {
    let has_own_sizes = matches!(space.shape, Shape::Model { sizes: None, .. });
    let (tables, sizes, mut all) = (model.tables(&meter.budget)?, model.sizes(), Vec::new());
    for which in [3, 1, 0, 2].into_iter().filter(|which| has_own_sizes && sizes[*which] > 1) {
        let mut smaller = sizes;
        smaller[which] -= 1;
        for gone in (0..sizes[which]).rev() {
            all.push((resized(tables, smaller, gone, meter)?, gone));
        }
    }
    let places = arrays(&mut tables.clone()).iter().map(|(array, is_law)| (Arc::clone(array), *is_law)).collect_vec();
    if places.iter().map(|(array, _)| array.height()).sum::<usize>() <= MOST_ROWS {
        for (place, (array, is_law)) in places.iter().enumerate() {
            all.extend(simpler_arrays(array, *is_law).into_iter().map(|simpler| {
                let mut changed = tables.clone();
                *arrays(&mut changed)[place].0 = Arc::new(simpler);
                if space.has(Property::Stationary) {
                    make_stationary(&mut changed);
                }
                (changed, 0)
            }));
        }
    }
    Ok(all.into_iter().map(|(tables, gone)| (Value::Model(Process::of_tables(tables)), gone)).collect())
}

/// A rule that is left out takes action 0.
fn simpler_policies(rules: &Rules) -> Vec<Rules> {
    let changed = |change: &dyn Fn(&mut Rules)| {
        let mut rules = rules.clone();
        change(&mut rules);
        rules
    };
    let mut all = (0..rules.steps.len())
        .filter(|t| !rules.steps[*t].is_empty())
        .map(|t| changed(&|rules| rules.steps[t].clear()))
        .collect_vec();
    all.push(changed(&|rules| {
        rules.steps.iter_mut().flat_map(BTreeMap::values_mut).for_each(|law| *law = rows::rounded(law, 1, true))
    }));
    for (t, step) in rules.steps.iter().enumerate().filter(|(_, step)| step.len() <= MOST_ROWS / 2) {
        for (seen, law) in step {
            all.push(changed(&|rules| drop(rules.steps[t].remove(seen))));
            all.extend(
                simpler_rows(law, true)
                    .into_iter()
                    .map(|law| changed(&|rules| drop(rules.steps[t].insert(seen.clone(), law.clone())))),
            );
        }
    }
    all
}

/// The boldest first. They need not be of the type.
pub fn simpler(Entry { value, space }: &Entry, meter: &Meter) -> Found<Vec<Candidate>> {
    let same_sizes = |values: Vec<Value>| values.into_iter().map(|value| (value, 0)).collect();
    Ok(match (value, &space.shape) {
        (Value::Number(Number::Small(n, 1)), Shape::Size) => {
            (0..*n as usize).rev().filter(|_| *n > 1).map(|gone| (Number::ratio(n - 1, 1).into(), gone)).collect()
        }
        (Value::Number(Number::Small(n, 1)), Shape::Integer(ends)) => {
            let least = ends.map_or(0, |[first, last]| 0.clamp(first, last));
            let nearer = [least, least + (n - least) / 2, n - (n - least).signum()]
                .into_iter()
                .dedup()
                .filter(|other| other != n);
            nearer.map(|other| (Number::ratio(other, 1).into(), usize::MAX)).collect()
        }
        (Value::Number(x), _) => same_sizes(simpler_numbers(x, meter)?.into_iter().map(Value::Number).collect()),
        (Value::Vector(array) | Value::Matrix(array), Shape::Array { is_law, .. }) => {
            same_sizes(simpler_arrays(array, *is_law).into_iter().map(|array| value.like(array)).collect())
        }
        (Value::Model(model), _) => simpler_models(model, space, meter)?,
        (Value::Policy(Policy::Chosen(rules)), _) => same_sizes(
            simpler_policies(rules).into_iter().map(|rules| Value::Policy(Policy::Chosen(Arc::new(rules)))).collect(),
        ),
        (Value::History(History(items)), _) => {
            let zeroed = |at: usize| Value::History(History([&items[..at], &[0], &items[at + 1..]].concat().into()));
            same_sizes(items.iter().positions(|item| *item > 0).map(zeroed).collect())
        }
        _ => Vec::new(),
    })
}
