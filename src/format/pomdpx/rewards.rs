//! The reward functions, added up into an expected reward for each state and action.

use super::function::{Function, Match};
use super::network::Tally;
use super::variables::{Role, Space, Variables};
use super::work::Work;
use crate::base::error::Result;
use crate::exact::{Q, sum_of_products};
use crate::model::Table;
use num_traits::{One, Zero};

/// The flat tables, before observations are renumbered. Each has a table for every action.
pub struct Dynamics<'a> {
    pub transitions: &'a [Table],
    pub emissions: &'a [Table],
}

/// The reward by state (row) and action (column).
pub fn expected(
    functions: &[Function],
    variables: &Variables,
    dynamics: &Dynamics,
    tally: &mut Tally,
) -> Result<Table> {
    let (states, actions) = (variables.space(Role::State), variables.space(Role::Action));
    let mut expectation = Expectation {
        next_states: variables.space(Role::NextState),
        observations: variables.space(Role::Observation),
        dynamics,
        assignment: variables.assignment(),
        found: Vec::new(),
        terms: Vec::new(),
    };
    let one = Q::one();
    let mut rows = vec![Vec::new(); states.len()];
    tally.rows.begin_table();
    for (s, row) in rows.iter_mut().enumerate() {
        states.assign(s, &mut expectation.assignment);
        for a in 0..actions.len() {
            actions.assign(a, &mut expectation.assignment);
            for function in functions {
                expectation.add(function, s, a, &one, &mut tally.work)?;
            }
            let reward = match expectation.terms[..] {
                [] => continue,
                [[reward, p, e]] if p.is_one() && e.is_one() => reward.clone(),
                _ => sum_of_products(expectation.terms.iter().copied()),
            };
            expectation.terms.clear();
            if !reward.is_zero() {
                tally.rows.reserve(1, || functions[0].line)?;
                tally.rows.admit([&reward], || functions[0].line)?;
                row.push((a, reward));
            }
        }
    }
    Ok(Table::new(rows, actions.len()))
}

struct Expectation<'a> {
    next_states: Space<'a>,
    observations: Space<'a>,
    dynamics: &'a Dynamics<'a>,
    assignment: Vec<usize>,
    found: Vec<Match>,
    /// Each is a reward, and the probabilities of the next state and observation that earn it.
    terms: Vec<[&'a Q; 3]>,
}

impl<'a> Expectation<'a> {
    /// Adds the terms of one function, going only through the outcomes that it depends on.
    fn add(&mut self, function: &'a Function, state: usize, action: usize, one: &'a Q, work: &mut Work) -> Result<()> {
        let reads = |role| function.parents.variables.iter().any(|parent| parent.role == role);
        let reads_observation = reads(Role::Observation);
        if !reads_observation && !reads(Role::NextState) {
            return self.add_term(function, [one, one], work);
        }
        for (next, p) in self.dynamics.transitions[action].rows[state].iter() {
            self.next_states.assign(*next, &mut self.assignment);
            if !reads_observation {
                self.add_term(function, [p, one], work)?;
                continue;
            }
            for (observation, e) in self.dynamics.emissions[action].rows[*next].iter() {
                // The flat number ends in that of the observation variables, and `assign` drops the rest.
                self.observations.assign(*observation, &mut self.assignment);
                self.add_term(function, [p, e], work)?;
            }
        }
        Ok(())
    }

    fn add_term(&mut self, function: &'a Function, [p, e]: [&'a Q; 2], work: &mut Work) -> Result<()> {
        work.spend(self.assignment.len(), function.line)?;
        function.find(&self.assignment, &mut self.found, work)?;
        if let Some(reward) = function.reward(&self.found) {
            [reward, p, e].into_iter().try_for_each(|x| work.spend_on(x, function.line))?;
            self.terms.push([reward, p, e]);
        }
        Ok(())
    }
}
