//! A model's file, read by listing every history, every path of states and every deterministic policy.

use super::real::whole;
use crate::command::q;
use itertools::Itertools;
use num_traits::Zero;
use pomcheck::Q;
use serde_json::Value;
use std::collections::BTreeMap;

/// o₁ a₁ … o_h. A silent first step shows observation 0.
pub type History = Vec<usize>;
/// The law of the action after each history that it can reach.
pub type Policy = BTreeMap<History, Vec<Q>>;

pub struct Model {
    pub file: Value,
    pub states: usize,
    pub actions: usize,
    pub observations: usize,
    pub horizon: usize,
    /// The chance of each history's observations jointly with each last state, if its actions are taken.
    pub joint: BTreeMap<History, Vec<Q>>,
}

fn sequences(sizes: impl Iterator<Item = usize>) -> Vec<Vec<usize>> {
    sizes.map(|size| 0..size).multi_cartesian_product().collect()
}

impl Model {
    pub fn new(file: Value) -> Self {
        let [states, actions, observations, horizon] =
            ["states", "actions", "observations", "horizon"].map(|key| file[key].as_u64().unwrap() as usize);
        let mut model = Self { file, states, actions, observations, horizon, joint: BTreeMap::new() };
        for history in (1..=horizon).flat_map(|h| model.histories(h)).collect_vec() {
            let mut joint = vec![Q::zero(); states];
            for path in sequences(history.iter().step_by(2).map(|_| states)) {
                joint[path[path.len() - 1]] += model.chance_of_path(&history, &path);
            }
            model.joint.insert(history, joint);
        }
        model
    }

    /// An entry of a table, which is 0 if the file has no such table.
    pub fn entry(&self, key: &str, indices: &[usize]) -> Q {
        let Some(table) = self.file.get(key) else { return Q::zero() };
        let entry = indices.iter().fold(table, |table, index| &table[*index]);
        entry.as_str().map_or_else(|| whole(entry.as_i64().unwrap()), q)
    }

    pub fn is_silent(&self) -> bool {
        self.file["silent_start"] == true
    }

    fn chance_of_path(&self, history: &[usize], path: &[usize]) -> Q {
        let step = |t: usize| {
            let (state, seen) = (path[t], history[2 * t]);
            let arrives = match t {
                0 => self.entry("initial", &[state]),
                _ => self.entry("transition", &[t - 1, history[2 * t - 1], path[t - 1], state]),
            };
            arrives
                * match (self.is_silent(), t) {
                    (false, _) => self.entry("emission", &[t, state, seen]),
                    (true, 0) => whole((seen == 0).into()),
                    (true, _) => self.entry("action_emission", &[t - 1, history[2 * t - 1], state, seen]),
                }
        };
        (0..path.len()).map(step).product()
    }

    pub fn histories(&self, step: usize) -> Vec<History> {
        sequences([self.observations, self.actions].into_iter().cycle().take(2 * step - 1))
    }

    /// Of a history and an action after it, if there is one: the chance that the policy takes all those actions.
    fn weight(policy: &Policy, sequence: &[usize]) -> Q {
        let taken = |at: usize| policy.get(&sequence[..at]).map_or_else(Q::zero, |law| law[sequence[at]].clone());
        (1..sequence.len()).step_by(2).map(taken).product()
    }

    pub fn chance(&self, policy: &Policy, history: &History) -> Q {
        Self::weight(policy, history) * self.joint[history].iter().sum::<Q>()
    }

    pub fn value(&self, policy: &Policy) -> Q {
        let discount = if self.file.get("discount").is_some() { self.entry("discount", &[]) } else { whole(1) };
        let mut value = Q::zero();
        for (history, action) in policy.keys().cartesian_product(0..self.actions) {
            let (t, weight) = (history.len() / 2, Self::weight(policy, &[&history[..], &[action]].concat()));
            for (state, chance) in self.joint[history].iter().enumerate().filter(|_| !weight.is_zero()) {
                let paid = self.entry("reward", &[t, history[2 * t], action])
                    + self.entry("state_reward", &[t, state, action]);
                value += paid * chance * &weight * discount.pow(t as i32);
            }
        }
        value
    }

    pub fn deterministic_policies(&self) -> Vec<Policy> {
        self.policies_after(&[])
    }

    fn policies_after(&self, sequence: &[usize]) -> Vec<Policy> {
        if sequence.len() == 2 * self.horizon {
            return vec![Policy::new()];
        }
        let after_observation = |observation: usize| {
            let mut all = Vec::new();
            for action in 0..self.actions {
                for mut policy in self.policies_after(&[sequence, &[observation, action]].concat()) {
                    let law = (0..self.actions).map(|other| whole((other == action).into())).collect();
                    policy.insert([sequence, &[observation]].concat(), law);
                    all.push(policy);
                }
            }
            all
        };
        let parts = (0..self.observations).map(after_observation).multi_cartesian_product();
        parts.map(|parts| parts.into_iter().flatten().collect()).collect()
    }
}
