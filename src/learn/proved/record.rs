//! What is kept of one seed's run. Its size is logarithmic in the rounds.

use crate::exact::{Interval, Q, count};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// A number as checkpoints and shards hold it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "[String; 2]", into = "[String; 2]")]
pub struct Stored(pub Interval);

impl TryFrom<[String; 2]> for Stored {
    type Error = String;

    fn try_from(ends: [String; 2]) -> Result<Self, String> {
        Interval::from_ends(ends).map(Self)
    }
}

impl From<Stored> for [String; 2] {
    fn from(number: Stored) -> Self {
        number.0.to_ends()
    }
}

impl From<Q> for Stored {
    fn from(number: Q) -> Self {
        Self(number.into())
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub seed: u64,
    /// The exact regret after 1, 2, 5, 10, 20, … rounds, and after the last.
    pub regrets: BTreeMap<u64, Stored>,
    /// The last round after which the uniform mixture was not ε-optimal; 0 if there is none.
    pub last_short: u64,
    pub seconds: f64,
}

/// The first of 1, 2, 5, 10, 20, … above a number.
pub fn next_mark(rounds: u64) -> u64 {
    let mut marks = (0..=u64::MAX.ilog10()).flat_map(|k| [1, 2, 5].map(|digit| 10u64.pow(k).saturating_mul(digit)));
    marks.find(|mark| *mark > rounds).unwrap_or(u64::MAX)
}

impl Record {
    pub fn rounds(&self) -> u64 {
        self.regrets.last_key_value().map_or(0, |(rounds, _)| *rounds)
    }

    /// Of all its rounds.
    pub fn regret(&self) -> Q {
        self.regrets.last_key_value().map_or_else(|| count(0), |(_, regret)| regret.0.upper().clone())
    }

    /// The round from which the uniform mixture has stayed ε-optimal, if it is so now.
    pub fn optimal_from(&self) -> Option<u64> {
        (self.last_short < self.rounds()).then(|| self.last_short + 1)
    }

    /// Enters the regret so far. The entry before it stays only if it is at a mark.
    pub(super) fn reach(&mut self, rounds: u64, regret: Q) {
        let before = self.rounds();
        if before > 0 && next_mark(before - 1) != before {
            self.regrets.remove(&before);
        }
        self.regrets.insert(rounds, regret.into());
    }
}
