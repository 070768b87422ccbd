//! A factored model as flat tables that hold at every step.
//!
//! A state is a combination of the state variables. An observation is one of the fully observed
//! state variables and the observation variables. Before the first action the agent sees the fully
//! observed variables alone. If they can have only one value there, the start is silent. Otherwise
//! the episode begins in a copy of its first state, which shows just those variables and then moves
//! and pays as the original does.

use super::function::Function;
use super::network::{Network, Tally};
use super::rewards::{self, Dynamics};
use super::variables::{Namer, Role, Space, Variables};
use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::exact::sparse::Sparse;
use crate::exact::{Q, count};
use crate::model::{Names, Pomdp, Reward, Row, Shape, Steps, Table, oversize};
use itertools::Itertools;
use num_traits::One;
use rustc_hash::FxHashMap;
use std::sync::Arc;

pub struct Factored<'a> {
    pub variables: &'a Variables,
    /// That of the declarations, for errors about the flat model's size.
    pub line: usize,
    /// `None` is the uniform law.
    pub initial: Option<Network<'a>>,
    pub transition: Network<'a>,
    pub emission: Network<'a>,
    pub rewards: Vec<Function<'a>>,
}

/// The model with no discount, and the number of copies of states that were added for its start.
pub fn flatten(mut factored: Factored, horizon: usize, tally: &mut Tally) -> Result<(Pomdp, usize)> {
    let (variables, line) = (factored.variables, factored.line);
    let mut initial = factored.initial_law(tally)?;
    let mut transitions = factored.transitions(tally)?;
    let mut emissions = factored.emissions(tally)?;
    let dynamics = Dynamics { transitions: &transitions, emissions: &emissions };
    let mut rewards = rewards::expected(&factored.rewards, variables, &dynamics, tally)?;

    let shown = initial.iter().map(|(s, _)| shown_in(*s, variables)).collect_vec();
    let silent_start = shown.iter().all_equal();
    let needs_copies = !silent_start && factored.emission.space.len() > 1;
    let copied = if needs_copies { initial.iter().map(|(s, _)| *s).collect() } else { Vec::new() };
    let first_shown = shown.iter().copied().filter(|_| needs_copies).sorted().dedup().collect_vec();
    let emitted = keep_emitted(&mut emissions, variables);

    let names = FlatNames { variables }.of(&copied, &emitted, &first_shown);
    let [states, actions, observations] = names.map_err(|cause| Error::at(line, cause))?;
    if let Some(cause) = oversize(states.len(), actions.len(), observations.len()) {
        return Err(Error::at(line, cause));
    }
    for ((s, _), shown) in initial.iter_mut().zip(&shown).take(copied.len()) {
        let observation = emitted.len() + first_shown.partition_point(|other| other < shown);
        let shows: Row = Arc::new(vec![(observation, Q::one())]);
        emissions.iter_mut().for_each(|table| table.rows.push(Arc::clone(&shows)));
        tally.rows.reserve(emissions.len(), || line)?;
        for table in transitions.iter_mut().chain([&mut rewards]) {
            tally.rows.reserve(table.rows[*s].len(), || line)?;
            table.rows.push(Arc::clone(&table.rows[*s]));
        }
        *s = rewards.rows.len() - 1;
    }
    transitions.iter_mut().for_each(|table| table.width = states.len());
    emissions.iter_mut().for_each(|table| table.width = observations.len());

    let (emission, transition) = (Steps::every(Pomdp::merge_emissions(emissions)), Steps::every(transitions));
    let pomdp = Pomdp {
        silent_start,
        reward: Reward { state: Some(Steps::every(rewards)), ..Reward::default() },
        ..Pomdp::new(Shape { horizon, actions, observations }, states, initial, emission, transition)
    };
    Ok((pomdp, copied.len()))
}

/// The combination of the fully observed variables in a state.
fn shown_in(state: usize, variables: &Variables) -> usize {
    let (states, mut assignment) = (variables.space(Role::State), variables.assignment());
    states.assign(state, &mut assignment);
    states.fully_observed().index(&assignment) as usize
}

impl Factored<'_> {
    fn initial_law(&mut self, tally: &mut Tally) -> Result<Sparse<Q>> {
        let Some(network) = &mut self.initial else {
            let states = self.variables.space(Role::State).len();
            return Ok(vec![count(states).recip(); states].into_iter().enumerate().collect());
        };
        network.law(&mut self.variables.assignment(), 0, tally).map(Arc::unwrap_or_clone)
    }

    fn transitions(&mut self, tally: &mut Tally) -> Result<Vec<Table>> {
        let (states, network) = (self.variables.space(Role::State), &mut self.transition);
        tally.rows.begin_table();
        by_action(self.variables, &states, states.len(), |assignment| network.law(assignment, 0, tally))
    }

    /// The columns are all combinations of the fully observed and the observation variables.
    fn emissions(&mut self, tally: &mut Tally) -> Result<Vec<Table>> {
        let (states, network) = (self.variables.space(Role::NextState), &mut self.emission);
        let (shown, signals) = (states.fully_observed(), network.space.len());
        let width = shown.len().checked_mul(signals).ok_or_else(|| {
            Error::at(self.line, format!("the flattened model is past the limit of {} observations", limits::SIZE))
        })?;
        tally.rows.begin_table();
        by_action(self.variables, &states, width, |assignment| {
            let offset = shown.index(assignment) as usize * signals;
            network.law(assignment, offset, tally)
        })
    }
}

/// A table for each action, with a row for each state.
fn by_action(
    variables: &Variables,
    states: &Space,
    width: usize,
    mut row: impl FnMut(&mut [usize]) -> Result<Row>,
) -> Result<Vec<Table>> {
    let (actions, mut assignment) = (variables.space(Role::Action), variables.assignment());
    let mut tables = vec![Table { rows: Vec::new(), width }; actions.len()];
    for s in 0..states.len() {
        states.assign(s, &mut assignment);
        for (a, table) in tables.iter_mut().enumerate() {
            actions.assign(a, &mut assignment);
            table.rows.push(row(&mut assignment)?);
        }
    }
    Ok(tables)
}

/// Drops the combinations of several variables that no state emits, and returns the columns kept.
fn keep_emitted(emissions: &mut [Table], variables: &Variables) -> Vec<usize> {
    let shown = variables.space(Role::State).fully_observed();
    if shown.variables.len() + variables.space(Role::Observation).variables.len() <= 1 {
        return (0..emissions[0].width).collect();
    }
    let distinct = emissions.iter().flat_map(|table| &table.rows).map(|row| (Arc::as_ptr(row), Arc::clone(row)));
    let distinct: FxHashMap<_, Row> = distinct.collect();
    let kept = distinct.values().flat_map(|row| row.iter().map(|(o, _)| *o)).sorted_unstable().dedup().collect_vec();
    let renumber = |row: &Row| row.iter().map(|(o, p)| (kept.partition_point(|other| other < o), p.clone())).collect();
    let renumbered: FxHashMap<_, Row> = distinct.iter().map(|(key, row)| (*key, Arc::new(renumber(row)))).collect();
    for row in emissions.iter_mut().flat_map(|table| &mut table.rows) {
        *row = Arc::clone(&renumbered[&Arc::as_ptr(row)]);
    }
    kept
}

struct FlatNames<'a> {
    variables: &'a Variables,
}

impl FlatNames<'_> {
    /// The states, actions and observations.
    fn of(
        &self,
        copied: &[usize],
        emitted: &[usize],
        first_shown: &[usize],
    ) -> std::result::Result<[Names; 3], String> {
        Ok([
            self.combinations(Role::State, copied)?.finish("state")?,
            self.combinations(Role::Action, &[])?.finish("action")?,
            self.observations(emitted, first_shown)?,
        ])
    }

    /// Every combination of a role's variables, and then those that were copied for the start.
    fn combinations(&self, role: Role, copied: &[usize]) -> std::result::Result<Namer, String> {
        let (space, mut assignment) = (self.variables.space(role), self.variables.assignment());
        let mut namer = Namer::new(&space.variables, role);
        for (index, last) in (0..space.len()).map(|i| (i, None)).chain(copied.iter().map(|&i| (i, Some("start")))) {
            space.assign(index, &mut assignment);
            namer.push(&space.variables, &assignment, last)?;
        }
        Ok(namer)
    }

    /// The emitted combinations, and then those of the fully observed variables alone.
    fn observations(&self, emitted: &[usize], first_shown: &[usize]) -> std::result::Result<Names, String> {
        let shown = self.variables.space(Role::State).fully_observed();
        let all =
            Space { variables: [shown.variables.clone(), self.variables.space(Role::Observation).variables].concat() };
        if all.variables.is_empty() {
            return Ok(Names::numbered(1));
        }
        Names::check_count(Some(emitted.len() + first_shown.len()), "observation")?;
        let (mut namer, mut assignment) = (Namer::new(&all.variables, Role::Observation), self.variables.assignment());
        for (space, indices) in [(&all, emitted), (&shown, first_shown)] {
            for &index in indices {
                space.assign(index, &mut assignment);
                namer.push(&space.variables, &assignment, None)?;
            }
        }
        namer.finish("observation")
    }
}
