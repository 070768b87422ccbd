//! Simpler neighbours of tables and models: fewer steps, states, actions and observations, and
//! shorter fractions.

use super::{Names, Pomdp, Reward, Steps, Table};
use crate::exact::sparse::{self, Sparse};
use crate::exact::{Q, count};
use num_traits::One;
use std::sync::Arc;

/// Point masses on a row's own entries, and the uniform law on them.
fn laws(row: &Sparse<Q>) -> Vec<Sparse<Q>> {
    let uniform = row.iter().map(|(i, _)| (*i, count(row.len()).recip())).collect();
    row.iter().take(4).map(|(i, _)| vec![(*i, Q::one())]).chain([uniform]).filter(|law| law != row).collect()
}

/// The table with one row made simpler.
pub fn rows(table: &Table) -> Vec<Table> {
    let with_row = |i: usize, row: Sparse<Q>| {
        let mut changed = table.clone();
        changed.rows[i] = Arc::new(row);
        changed
    };
    (0..table.rows.len()).flat_map(|i| laws(&table.rows[i]).into_iter().map(move |row| with_row(i, row))).collect()
}

pub fn map<T: PartialEq>(steps: &Steps<T>, change: impl Fn(&T) -> T) -> Steps<T> {
    match steps {
        Steps::Every(value) => Steps::every(change(value)),
        Steps::Each(values) => Steps::each(values.iter().map(|value| change(value))),
    }
}

/// The steps with one row of one table made simpler.
fn simpler_steps(steps: &Steps<Vec<Table>>) -> Vec<Steps<Vec<Table>>> {
    let mut found = Vec::new();
    for (t, tables) in steps.stored().iter().enumerate() {
        for (a, table) in
            tables.iter().enumerate().flat_map(|(a, table)| rows(table).into_iter().map(move |changed| (a, changed)))
        {
            let mut all: Vec<Vec<Table>> = steps.stored().iter().map(|tables| tables.to_vec()).collect();
            all[t][a] = table;
            found.push(if steps.is_every() { Steps::every(all.remove(0)) } else { Steps::each(all) });
        }
    }
    found
}

/// Index `gone` joins the first of the others.
fn merged(row: &Sparse<Q>, gone: usize) -> Sparse<Q> {
    sparse::accumulate(row.iter().map(|(i, x)| (if *i == gone { 0 } else { i - usize::from(*i > gone) }, x.clone())))
}

fn merge_column(table: &Table, gone: usize) -> Table {
    Table::new(table.rows.iter().map(|row| merged(row, gone)), table.width - 1)
}

fn drop_row(table: &Table, gone: usize) -> Table {
    Table { rows: without(&table.rows, gone), width: table.width }
}

fn without<T: Clone>(items: &[T], gone: usize) -> Vec<T> {
    [&items[..gone], &items[gone + 1..]].concat()
}

pub fn pomdp(model: &Pomdp) -> Vec<Pomdp> {
    let mut found = Vec::new();
    for horizon in 1..model.horizon() {
        let mut shorter = model.clone();
        found.extend(shorter.set_horizon(horizon).is_ok().then_some(shorter));
    }
    found.push(Pomdp { reward: Reward::default(), ..model.clone() });
    if model.emits_as_in_papers() && !model.reward.is_latent() {
        found.extend(smaller(model));
    }
    found.extend(laws(&model.initial).into_iter().map(|initial| Pomdp { initial, ..model.clone() }));
    found.extend(simpler_steps(&model.transition).into_iter().map(|transition| Pomdp { transition, ..model.clone() }));
    found.extend(simpler_steps(&model.emission).into_iter().map(|emission| Pomdp { emission, ..model.clone() }));
    found.retain(Pomdp::is_first_emission_defined);
    found
}

/// A model without reward rules, with one state, action or observation fewer.
pub fn smaller(model: &Pomdp) -> Vec<Pomdp> {
    let each = |steps: &Steps<Vec<Table>>, change: &dyn Fn(&Table) -> Table| {
        map(steps, |tables| tables.iter().map(change).collect())
    };
    let emission = |change: &dyn Fn(&Table) -> Table| {
        map(&model.emission, |tables| Pomdp::merge_emissions(tables.iter().map(change).collect()))
    };
    let reward = |observed: &dyn Fn(&Table) -> Table, latent: &dyn Fn(&Table) -> Table| Reward {
        observed: model.reward.observed.as_ref().map(|steps| map(steps, observed)),
        state: model.reward.state.as_ref().map(|steps| map(steps, latent)),
        rules: Vec::new(),
    };
    let removable = |names: &Names| {
        (0..if names.len() > 1 { names.len() } else { 0 })
            .rev()
            .zip(std::iter::repeat(Names::numbered(names.len() - 1)))
    };
    let mut found = Vec::new();
    for (s, states) in removable(&model.states) {
        let (emission, transition) = (
            emission(&|table| drop_row(table, s)),
            each(&model.transition, &|table| merge_column(&drop_row(table, s), s)),
        );
        found.push(Pomdp {
            states,
            initial: merged(&model.initial, s),
            emission,
            transition,
            reward: reward(&Table::clone, &|table| drop_row(table, s)),
            ..model.clone()
        });
    }
    for (a, actions) in removable(&model.shape.actions) {
        let drop_column = |table: &Table| {
            Table::from_fn(table.rows.len(), table.width - 1, |o, b| table.get(o, b + usize::from(b >= a)))
        };
        let by_action = |tables: &Vec<Table>| {
            if tables.len() > 1 { Pomdp::merge_emissions(without(tables, a)) } else { tables.clone() }
        };
        let mut changed = Pomdp {
            emission: map(&model.emission, by_action),
            transition: map(&model.transition, |tables| without(tables, a)),
            reward: reward(&drop_column, &drop_column),
            ..model.clone()
        };
        changed.shape.actions = actions;
        found.push(changed);
    }
    for (o, observations) in removable(&model.shape.observations) {
        let mut changed = Pomdp {
            emission: emission(&|table| merge_column(table, o)),
            reward: reward(&|table| drop_row(table, o), &Table::clone),
            ..model.clone()
        };
        changed.shape.observations = observations;
        found.push(changed);
    }
    found
}
