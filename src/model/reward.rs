//! Rewards. A step pays the sum of up to three parts.

use super::{Steps, Table};
use crate::exact::Q;
use num_traits::Zero;
use rustc_hash::FxHashMap;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reward {
    /// By observation and action, as in the papers.
    pub observed: Option<Steps<Table>>,
    /// By latent state and action.
    pub state: Option<Steps<Table>>,
    /// By the outcome of the step. The last rule that matches wins.
    pub rules: Vec<Rule>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rule {
    /// Action, state, next state and next observation; `None` matches any.
    pub when: [Option<usize>; 4],
    pub value: Q,
}

impl Reward {
    /// Whether some reward is not a function of the current observation and action.
    pub fn is_latent(&self) -> bool {
        let by_state = self.state.iter().flat_map(Steps::stored).any(|table| table.values().next().is_some());
        by_state || self.rules.iter().any(|rule| !rule.value.is_zero())
    }

    pub fn by_observation(&self, step: usize) -> Option<&Table> {
        self.observed.as_ref()?.get(step).map(AsRef::as_ref)
    }

    pub fn by_state(&self, step: usize) -> Option<&Table> {
        self.state.as_ref()?.get(step).map(AsRef::as_ref)
    }

    pub fn outcomes(&self) -> Outcomes<'_> {
        let last: FxHashMap<_, _> = self.rules.iter().enumerate().map(|(i, rule)| (rule.when, i)).collect();
        let mut patterns: Vec<_> = last.keys().map(|when| when.map(|part| part.is_some())).collect();
        patterns.sort_unstable();
        patterns.dedup();
        Outcomes { rules: &self.rules, last, patterns }
    }
}

/// The rules, indexed for look-up.
pub struct Outcomes<'a> {
    rules: &'a [Rule],
    last: FxHashMap<[Option<usize>; 4], usize>,
    patterns: Vec<[bool; 4]>,
}

impl Outcomes<'_> {
    /// The reward for an action, state, next state and next observation.
    pub fn get(&self, outcome: [usize; 4]) -> Q {
        let matching = |pattern: &[bool; 4]| self.last.get(&std::array::from_fn(|i| pattern[i].then_some(outcome[i])));
        self.patterns.iter().filter_map(matching).max().map_or_else(Q::zero, |&i| self.rules[i].value.clone())
    }

    pub fn depend_on_next_state(&self) -> bool {
        self.patterns.iter().any(|pattern| pattern[2])
    }

    pub fn depend_on_observation(&self) -> bool {
        self.patterns.iter().any(|pattern| pattern[3])
    }
}
