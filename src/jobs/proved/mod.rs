//! `learn --as-proved`: runs of the algorithm of an explicit theorem, beside that theorem's bound.

mod hypotheses;
mod trial;

pub use trial::{Terms, Trial, merge};

use super::input::NamedModel;
use super::learn::{BUDGET, Seeds};
use super::{Context, Sharded};
use crate::base::budget::Budget;
use crate::base::error::{Error, Result};
use crate::base::shard::Shard;
use crate::exact::{Interval, Q, count, decimal};
use crate::format::json::shard::fingerprint;
use crate::learn::Algorithm;
use crate::learn::ledger::{Checkpoint, Store};
use crate::learn::proved::{Constants, Experiment, Record, Setup, Stored, run_seeds};
use crate::model::{Model, Policy};
use hypotheses::Theorem;
use itertools::Itertools;
use num_traits::ToPrimitive;
use serde_json::{Value, json};
use std::time::Duration;
use web_time::Instant;

const MOST_EPISODES: u64 = 1_000_000_000_000;
/// Unless the episodes are given, a run has the theorem's sample size, or so many if that is fewer.
const USUAL_EPISODES: u64 = 1_000_000_000;
/// The hypotheses may take this many hundredths of the time.
const HYPOTHESES_PERCENT: u32 = 30;

pub struct Request {
    pub algorithm: Algorithm,
    pub model: NamedModel,
    pub class: Vec<NamedModel>,
    /// L and m, in place of those that `bounds` chooses.
    pub window: Option<usize>,
    pub m: Option<usize>,
    pub epsilon: Q,
    pub delta: Option<Q>,
    /// A run has the rounds that `bounds` gives for so many episodes.
    pub episodes: Option<usize>,
    pub is_optimistic: bool,
    pub seeds: Seeds,
    /// Run only this stretch of the seeds.
    pub shard: Option<Shard>,
    /// Keep the last policy of the first seed.
    pub keeps_policy: bool,
    /// Where the runs are kept, and the time between two writes.
    pub checkpoint: Option<(Box<dyn Store>, Duration)>,
}

pub struct Finding {
    pub trial: Trial,
    /// If it was asked for, and the first seed has played a round.
    pub policy: Option<Policy>,
}

/// To thirteen digits, which are read back from a shard's JSON as the same float.
fn short(x: f64) -> f64 {
    format!("{x:.12e}").parse().expect("a float reads as one")
}

impl Request {
    pub fn run(self, context: &Context) -> Result<Sharded<Finding>> {
        let theorem = Theorem::for_request(&self, context.budget_until(HYPOTHESES_PERCENT, BUDGET))?;
        let (budget, rounds) = (context.budget_until(95, BUDGET), self.rounds(&theorem, context)?);
        let setup = Setup {
            constants: theorem.constants.clone(),
            epsilon: self.epsilon.clone(),
            delta: theorem.delta.clone(),
            is_optimistic: self.is_optimistic,
        };
        let experiment = Experiment::new(&theorem.class, theorem.truth, &setup, &budget)?;
        let (terms, mut identity) =
            (self.terms(&theorem, &experiment, rounds, &budget)?, self.identity(&theorem, rounds));
        let checkpoint = self.checkpoint.map(|(store, interval)| Checkpoint { store, job: identity.clone(), interval });
        let all_seeds = self.seeds.list(context.seed)?;
        let seeds = &all_seeds[self.shard.unwrap_or(Shard::WHOLE).stretch(all_seeds.len())];

        let started = Instant::now();
        let outcomes = context.with_progress(Some(seeds.len()), |bar| {
            let progress = |run: &Record| {
                bar.inc((run.rounds() >= rounds).into());
                let regret = decimal::nearest(&run.regret(), 4);
                bar.set_message(format!(
                    "seed {}: regret {regret} after {} of {rounds} rounds",
                    run.seed,
                    run.rounds()
                ));
            };
            run_seeds(&experiment, seeds, rounds, checkpoint.as_ref(), &budget, &progress)
        })?;
        let seconds = started.elapsed().as_secs_f64();
        context.go_on()?;

        let first = outcomes.first().filter(|first| self.keeps_policy && first.record.rounds() > 0);
        let policy = first.map(|first| experiment.last_policy(first)).transpose()?;
        let runs = outcomes.into_iter().map(|outcome| outcome.record).collect_vec();
        let marks = runs.iter().flat_map(|run| run.regrets.keys()).unique();
        let bounds = marks.map(|rounds| (*rounds, Stored(theorem.promise.regret(*rounds)))).collect();
        let trial = Trial { terms, runs, bounds, seconds };
        Ok(match self.shard {
            None => Sharded::Whole(Finding { trial, policy }),
            Some(shard) => {
                identity["seeds"] = fingerprint(&json!(all_seeds)).into();
                identity["inputs"] = fingerprint(&json!(trial.terms.inputs)).into();
                Sharded::part(shard, "learn", identity, json!(trial), context)
            }
        })
    }

    /// The rounds of a finished run.
    fn rounds(&self, Theorem { promise, sample_id, .. }: &Theorem, context: &Context) -> Result<u64> {
        let within = |episodes: u64| {
            let rounds = (Q::from_integer(episodes.into()) / promise.round_length()).to_u64().filter(|n| *n > 0);
            let length = promise.round_length();
            rounds
                .ok_or_else(|| Error::new(format!("one round takes {length} episodes, and the ceiling is {episodes}")))
        };
        match self.episodes.map(|episodes| episodes as u64) {
            Some(episodes) if episodes > MOST_EPISODES => {
                Err(Error::new(format!("`episodes` must be from 1 to {MOST_EPISODES}, not {episodes}")))
            }
            Some(episodes) => within(episodes),
            None => {
                let most = within(USUAL_EPISODES)?;
                let promised = promise.row.rounds.as_ref().and_then(|rounds| rounds.upper().ceil().to_u64());
                Ok(promised.filter(|promised| *promised <= most).unwrap_or_else(|| {
                    let note = format!(
                        "{sample_id} asks for more than {USUAL_EPISODES} episodes, and the run stops there; --episodes sets another end"
                    );
                    context.complain("note", &note);
                    most
                }))
            }
        }
    }

    fn terms(&self, theorem: &Theorem, experiment: &Experiment, rounds: u64, budget: &Budget) -> Result<Terms> {
        let (NamedModel { name, model, horizon_assumed }, promise) = (&self.model, &theorem.promise);
        let minimises = model.pomdp().is_some_and(|pomdp| pomdp.minimise);
        let in_rounds = |episodes: &Interval| Stored(episodes.clone() / promise.round_length().clone());
        let gaps = experiment.gaps_of_members(budget).map_err(Error::new)?;
        Ok(Terms {
            model: name.clone(),
            horizon: model.horizon(),
            horizon_assumed: *horizon_assumed,
            states: model.states(),
            actions: model.actions(),
            observations: model.observations(),
            minimises,
            algorithm: self.algorithm.name().to_owned(),
            is_optimistic: self.is_optimistic,
            id: promise.row.id.to_owned(),
            sample_id: theorem.sample_id.to_owned(),
            epsilon: self.epsilon.clone().into(),
            delta: theorem.delta.clone().into(),
            inputs: promise
                .row
                .inputs
                .iter()
                .map(|input| (input.name.to_owned(), Stored(input.value.clone())))
                .collect(),
            parameters: experiment.parameters().into_iter().map(|(name, x)| (name.to_owned(), short(x))).collect(),
            optimum: if minimises { count(0) - experiment.optimum() } else { experiment.optimum().clone() }.into(),
            total_reward: (promise.input("R") * &promise.scale).into(),
            largest_gap: experiment.largest_gap().clone().into(),
            member_gaps: gaps.into_iter().map(Stored::from).collect(),
            promised_rounds: promise.row.rounds.clone().map(Stored),
            beats_trivial: promise.row.beats_trivial.as_ref().map(in_rounds),
            rounds,
            round_length: experiment.round_length() as u64,
        })
    }

    /// All that decides the course of a run, but for its seed.
    fn identity(&self, theorem: &Theorem, rounds: u64) -> Value {
        let (m, window) = match theorem.constants {
            Constants::Crane { m } => (Some(m), None),
            Constants::Porl2 { window, .. } => (None, Some(window)),
        };
        json!({
            "theorem": theorem.promise.row.id, "environment": self.model.model.digest(),
            "digests": theorem.class.iter().map(Model::digest).collect_vec(), "optimism": self.is_optimistic,
            "epsilon": self.epsilon.to_string(), "delta": theorem.delta.to_string(), "m": m, "window": window,
            "rounds": rounds,
        })
    }
}
