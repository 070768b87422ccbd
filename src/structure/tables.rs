//! What can be read off the tables of one POMDP, or off those of two with the same sizes.

use crate::budget::{Budget, Decided};
use crate::exact::sparse::{self, Sparse};
use crate::exact::{Q, count, span};
use crate::model::{Pomdp, Table};
use itertools::Itertools;
use num_traits::Signed;

fn rank(table: &Table, budget: &Budget) -> Decided<usize> {
    span::rank(&table.rows.iter().map(|row| sparse::clear_denominators(row).0).collect_vec(), table.width, budget)
}

/// For each step but the last, the largest rank of one action's transition matrix.
pub fn action_ranks(model: &Pomdp, budget: &Budget) -> Decided<Vec<usize>> {
    let at = |t| model.transitions(t).iter().map(|table| rank(table, budget)).fold_ok(0, usize::max);
    (0..model.horizon() - 1).map(at).collect()
}

/// For each step that is not silent, the least over its emission tables.
fn by_emission<T: Ord>(model: &Pomdp, of: impl Fn(&Table) -> Decided<T>) -> Decided<Vec<Option<T>>> {
    let at =
        |t| model.emissions(t).into_iter().flat_map(|tables| tables.iter()).map(&of).process_results(|all| all.min());
    (0..model.horizon()).map(at).collect()
}

pub fn emission_ranks(model: &Pomdp, budget: &Budget) -> Decided<Vec<Option<usize>>> {
    by_emission(model, |table| rank(table, budget))
}

/// The least total variation between the emissions of two states; 1 for a single state, as γ is.
pub fn separations(model: &Pomdp, budget: &Budget) -> Decided<Vec<Option<Q>>> {
    by_emission(model, |table| {
        let mut gaps =
            table.rows.iter().tuple_combinations().map(|(x, y)| budget.check().map(|()| norm(difference(x, y))));
        Ok(gaps.fold_ok(count(2), Q::min)? / count(2))
    })
}

fn difference(x: &Sparse<Q>, y: &Sparse<Q>) -> Sparse<Q> {
    sparse::accumulate(x.iter().cloned().chain(y.iter().map(|(i, p)| (*i, -p))))
}

fn norm(row: Sparse<Q>) -> Q {
    row.iter().map(|(_, x)| x.abs()).sum()
}

/// The differences of the rows. One table stands for that of every action.
fn changes<'a>(x: &'a [Table], y: &'a [Table]) -> impl Iterator<Item = Sparse<Q>> + 'a {
    let tables = x.iter().cycle().zip(y.iter().cycle()).take(x.len().max(y.len()));
    tables.flat_map(|(x, y)| x.rows.iter().zip(&y.rows)).filter(|(x, y)| x != y).map(|(x, y)| difference(x, y))
}

fn largest(rows: impl Iterator<Item = Sparse<Q>>) -> Q {
    rows.map(norm).max().unwrap_or_default()
}

pub fn initial_distance([x, y]: [&Pomdp; 2]) -> Q {
    norm(difference(&x.initial, &y.initial))
}

pub fn emission_distances([x, y]: [&Pomdp; 2]) -> Vec<Option<Q>> {
    (0..x.horizon()).map(|t| Some(largest(changes(x.emissions(t)?, y.emissions(t)?)))).collect()
}

pub fn transition_distances([x, y]: [&Pomdp; 2]) -> Vec<Q> {
    (0..x.horizon() - 1).map(|t| largest(changes(x.transitions(t), y.transitions(t)))).collect()
}

fn all_changes([x, y]: [&Pomdp; 2]) -> impl Iterator<Item = Sparse<Q>> {
    let emissions = (0..x.horizon()).filter_map(|t| x.emissions(t).zip(y.emissions(t)));
    let transitions = (0..x.horizon() - 1).map(|t| (x.transitions(t), y.transitions(t)));
    emissions.chain(transitions).flat_map(|(x, y)| changes(x, y)).chain([difference(&x.initial, &y.initial)])
}

pub fn row_distance(both: [&Pomdp; 2]) -> Q {
    largest(all_changes(both))
}

pub fn entry_distance(both: [&Pomdp; 2]) -> Q {
    all_changes(both).flatten().map(|(_, x)| x.abs()).max().unwrap_or_default()
}
