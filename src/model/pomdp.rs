//! Tabular POMDPs.

use super::{Names, Reward, SILENT, Shape, Steps, Table, check_horizon, shared};
use crate::base::budget::{Budget, Decided};
use crate::base::error::{Error, Result};
use crate::exact::sparse::{self, Sparse};
use crate::exact::{Q, sum};
use num_traits::{One, Zero};
use std::sync::Arc;

/// At each step the state emits an observation, the agent acts and is paid, and the state moves.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pomdp {
    pub shape: Shape,
    pub states: Names,
    pub initial: Sparse<Q>,
    /// Nothing is seen before the first action, and `emission` starts at the second step.
    pub silent_start: bool,
    /// One table, or one for each previous action if they differ.
    pub emission: Steps<Vec<Table>>,
    /// One table for each action. With reward rules, this and `emission` hold at every step.
    pub transition: Steps<Vec<Table>>,
    pub reward: Reward,
    pub discount: Q,
    /// Rewards are costs.
    pub minimise: bool,
}

impl Pomdp {
    /// A model in the papers' form, without rewards.
    pub fn new(
        shape: Shape,
        states: Names,
        initial: Sparse<Q>,
        emission: Steps<Vec<Table>>,
        transition: Steps<Vec<Table>>,
    ) -> Self {
        let (reward, discount) = (Reward::default(), Q::one());
        Self { shape, states, initial, silent_start: false, emission, transition, reward, discount, minimise: false }
    }

    /// Emission tables by previous action, as one table if they are all the same.
    pub fn merge_emissions(mut tables: Vec<Table>) -> Vec<Table> {
        if tables.iter().all(|table| *table == tables[0]) {
            tables.truncate(1);
        }
        tables
    }

    pub fn horizon(&self) -> usize {
        self.shape.horizon
    }

    /// The emission tables of a step; `None` if it is silent or past those given.
    pub fn emissions(&self, step: usize) -> Option<&Arc<Vec<Table>>> {
        self.emission.get(step.checked_sub(usize::from(self.silent_start))?)
    }

    /// The emission table of a step that follows `action`.
    pub fn emission_after(&self, step: usize, action: usize) -> Option<&Table> {
        self.emissions(step).map(|tables| &tables[action.min(tables.len() - 1)])
    }

    /// The observations that a state may emit after `action`, with their probabilities.
    pub fn emitted(&self, step: usize, action: usize, state: usize) -> Arc<Sparse<Q>> {
        self.emission_after(step, action)
            .map_or_else(|| Arc::new(vec![(SILENT, Q::one())]), |table| table.rows[state].clone())
    }

    pub fn emission_depends_on_action(&self, step: usize) -> bool {
        self.emissions(step).is_some_and(|tables| tables.len() > 1)
    }

    /// The transition tables from a step before the last to the next.
    pub fn transitions(&self, step: usize) -> &Arc<Vec<Table>> {
        self.transition.get(step).expect("every step but the last has a transition")
    }

    /// The transition from a step and the emission after it, where they are given.
    pub fn move_tables(&self, step: usize) -> [Option<&Arc<Vec<Table>>>; 2] {
        [self.transition.get(step), self.emissions(step + 1)]
    }

    /// Equal for two steps with the same transition and the same emission after it.
    pub fn move_key(&self, step: usize) -> [Option<*const Vec<Table>>; 2] {
        self.move_tables(step).map(|tables| tables.map(Arc::as_ptr))
    }

    /// Whether it is clear what the first step shows. It follows no action, so if emissions depend on
    /// the action, every table must give a possible first state the same row.
    pub fn is_first_emission_defined(&self) -> bool {
        let agree = |tables: &[Table], s: usize| tables.iter().all(|table| table.rows[s] == tables[0].rows[s]);
        self.emissions(0).is_none_or(|tables| self.initial.iter().all(|(s, _)| agree(tables, *s)))
    }

    /// Whether every step shows an observation that depends on the state alone.
    pub fn emits_as_in_papers(&self) -> bool {
        !self.silent_start && !(0..self.horizon()).any(|t| self.emission_depends_on_action(t))
    }

    /// The law of the first state, jointly with each first observation.
    pub fn first_observations(&self) -> Sparse<Sparse<Q>> {
        let mut joint = std::collections::BTreeMap::<usize, Sparse<Q>>::new();
        for (s, p) in &self.initial {
            for (o, e) in self.emitted(0, 0, *s).iter() {
                joint.entry(*o).or_default().push((*s, p * e));
            }
        }
        joint.into_iter().collect()
    }

    /// For each step, the expected latent reward by state (row) and action (column).
    pub fn expected_rewards(&self, budget: &Budget) -> Decided<Vec<Arc<Table>>> {
        let outcomes = self.reward.outcomes();
        let expected = |a: usize, s: usize| {
            if !outcomes.depend_on_next_state() && !outcomes.depend_on_observation() {
                return outcomes.get([a, s, 0, 0]);
            }
            let after = |next: usize| match outcomes.depend_on_observation() {
                true => self.emitted(1, a, next).iter().map(|(o, e)| e * outcomes.get([a, s, next, *o])).sum(),
                false => outcomes.get([a, s, next, 0]),
            };
            let paid = self.transitions(0)[a].rows[s].iter().map(|(next, p)| (after(*next), p));
            sum(&paid.filter(|(r, _)| !r.is_zero()).map(|(r, p)| r * p).collect::<Vec<_>>())
        };
        let actions = self.shape.actions.len();
        shared(
            0..self.horizon(),
            |t| self.reward.by_state(t).map(std::ptr::from_ref),
            |t| {
                let entry = |s, a| {
                    budget.check()?;
                    Ok(self.reward.by_state(t).map_or_else(|| expected(a, s), |table| table.get(s, a) + expected(a, s)))
                };
                let row = |s| (0..actions).map(|a| entry(s, a)).collect::<Decided<Vec<Q>>>().map(sparse::from_dense);
                Ok(Table::new((0..self.states.len()).map(row).collect::<Decided<Vec<_>>>()?, actions))
            },
        )
    }

    /// Whether any table is given step by step.
    pub fn is_given_by_step(&self) -> bool {
        let rewards = [&self.reward.observed, &self.reward.state];
        !self.emission.is_every() || !self.transition.is_every() || rewards.into_iter().flatten().any(|r| !r.is_every())
    }

    /// Changes the horizon. Tables given step by step can be cut short, but not extended.
    pub fn set_horizon(&mut self, horizon: usize) -> Result<()> {
        if check_horizon(horizon)? > self.horizon() && self.is_given_by_step() {
            let given = self.horizon();
            return Err(Error::new(format!(
                "the tables are given for {given} steps, so the horizon cannot be {horizon}"
            )));
        }
        self.shape.horizon = horizon;
        self.emission.truncate(horizon - usize::from(self.silent_start));
        self.transition.truncate(horizon - 1);
        [&mut self.reward.observed, &mut self.reward.state].into_iter().flatten().for_each(|r| r.truncate(horizon));
        Ok(())
    }
}
