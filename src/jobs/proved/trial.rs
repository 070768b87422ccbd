//! The result of `learn --as-proved`, which is also what its shards hold.

use crate::base::error::{Error, Result};
use crate::exact::{Interval, Q};
use crate::format::json::shard::Shards;
use crate::jobs::Status;
use crate::learn::proved::{Record, Stored};
use num_traits::Signed;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// What is the same for every seed. Values, regrets and ε are in the model's own units.
#[derive(Clone, Serialize, Deserialize)]
pub struct Terms {
    pub model: String,
    pub horizon: usize,
    pub horizon_assumed: bool,
    pub states: Option<usize>,
    pub actions: usize,
    pub observations: usize,
    pub minimises: bool,
    pub algorithm: String,
    pub is_optimistic: bool,
    /// The bound on the regret, and the sample size that follows from it.
    pub id: String,
    pub sample_id: String,
    pub epsilon: Stored,
    pub delta: Stored,
    /// Those of the bound, as `bounds` gives them.
    pub inputs: Vec<(String, Stored)>,
    /// The algorithm's own constants.
    pub parameters: Vec<(String, f64)>,
    pub optimum: Stored,
    /// R: the trivial bound on the regret of a round.
    pub total_reward: Stored,
    /// That of the worst policy.
    pub largest_gap: Stored,
    /// That of each member's own optimal policy.
    pub member_gaps: Vec<Stored>,
    /// The rounds after which the theorem promises an ε-optimal mixture.
    pub promised_rounds: Option<Stored>,
    /// The rounds from which the bound is below the trivial one.
    pub beats_trivial: Option<Stored>,
    /// The rounds of a finished run, and the episodes that each plays.
    pub rounds: u64,
    pub round_length: u64,
}

#[derive(Serialize, Deserialize)]
pub struct Trial {
    pub terms: Terms,
    pub runs: Vec<Record>,
    /// The bound at each number of rounds for which some run has a regret.
    pub bounds: BTreeMap<u64, Stored>,
    pub seconds: f64,
}

impl Trial {
    pub fn is_finished(&self, run: &Record) -> bool {
        run.rounds() >= self.terms.rounds
    }

    /// A broken bound is no error: the theorem allows it with probability δ.
    pub fn status(&self) -> Status {
        if self.runs.iter().all(|run| self.is_finished(run)) { Status::Done } else { Status::Undecided }
    }

    pub fn episodes(&self, run: &Record) -> u64 {
        run.rounds().saturating_mul(self.terms.round_length)
    }

    /// On the regret of all the rounds of a run.
    pub fn bound(&self, run: &Record) -> Interval {
        self.bounds.get(&run.rounds()).map_or_else(|| 0.into(), |bound| bound.0.clone())
    }

    /// R for each round.
    pub fn trivial_bound(&self, rounds: u64) -> Q {
        self.terms.total_reward.0.upper() * Q::from_integer(rounds.into())
    }

    /// `None` before the first round, or if the regret lies within the bound's enclosure.
    pub fn keeps_bound(&self, run: &Record) -> Option<bool> {
        if run.rounds() == 0 {
            return None;
        }
        let (regret, bound) = (run.regret(), self.bound(run));
        if regret <= *bound.lower() { Some(true) } else { (regret > *bound.upper()).then_some(false) }
    }

    /// The regret over the bound, unless that is 0.
    pub fn share_of_bound(&self, run: &Record) -> Option<Q> {
        Some(self.bound(run)).filter(|bound| bound.lower().is_positive()).map(|bound| run.regret() / bound.lower())
    }

    /// The run that comes nearest to the bound, or is furthest past it; the first of several.
    pub fn worst(&self) -> &Record {
        self.runs.iter().rev().max_by_key(|run| self.share_of_bound(run)).expect("a trial has a seed")
    }

    /// The exact value of the uniform mixture of a run's policies.
    pub fn mixture_value(&self, run: &Record) -> Option<Q> {
        let gap = (run.rounds() > 0).then(|| run.regret() / Q::from_integer(run.rounds().into()))?;
        Some(self.terms.optimum.0.upper() + if self.terms.minimises { gap } else { -gap })
    }
}

/// The shards have stretches of the seeds, in their order.
pub fn merge(shards: &Shards) -> Result<Trial> {
    let join = |mut all: Trial, part: Trial| {
        all.runs.extend(part.runs);
        all.bounds.extend(part.bounds);
        Trial { seconds: all.seconds + part.seconds, ..all }
    };
    let parts = shards.results(|_, node| {
        let part: Trial = node.read()?;
        let mut marks = part.runs.iter().flat_map(|run| run.regrets.keys());
        let is_whole = marks.all(|rounds| *rounds > 0 && part.bounds.contains_key(rounds));
        if is_whole { Ok(part) } else { Err(node.error("a run has a regret with no bound beside it")) }
    })?;
    let trial = parts.into_iter().reduce(join).filter(|trial| !trial.runs.is_empty());
    trial.ok_or_else(|| Error::new("the shards hold no run").in_file(shards.first_name()))
}
