//! Takes seeds to their last round, side by side, and keeps them in a checkpoint.

use super::Experiment;
use super::record::{Record, next_mark};
use super::regret::Regret;
use super::world::Sampler;
use crate::base::budget::Budget;
use crate::base::error::Result;
use crate::learn::ledger::Checkpoint;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};
use web_time::Instant;

/// About as many small steps of work lie between two looks at the clock.
const SLICE: usize = 1 << 22;

/// A run so far, with all that it needs to go on.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Outcome {
    pub record: Record,
    /// In the seed's random stream.
    position: u128,
    pub(super) learner: Vec<u8>,
}

struct Books {
    outcomes: BTreeMap<u64, Outcome>,
    next_write: Instant,
}

/// The run of each seed, in their order. One that has fewer than `rounds` was stopped by the budget.
pub fn run_seeds(
    experiment: &Experiment,
    seeds: &[u64],
    rounds: u64,
    checkpoint: Option<&Checkpoint>,
    budget: &Budget,
    progress: &(dyn Fn(&Record) + Sync),
) -> Result<Vec<Outcome>> {
    let read = |file: &Checkpoint| file.read::<Outcome>().map_err(|error| error.in_file(file.store.name()));
    let kept = checkpoint.map(read).transpose()?.unwrap_or_default();
    let next_write = Instant::now() + checkpoint.map(|file| file.interval).unwrap_or_default();
    let books = Mutex::new(Books { outcomes: kept.clone(), next_write });
    let enter = |outcome: &Outcome| -> Result<()> {
        progress(&outcome.record);
        let Some(file) = checkpoint else { return Ok(()) };
        let (mut books, started) = (books.lock().unwrap_or_else(PoisonError::into_inner), Instant::now());
        books.outcomes.insert(outcome.record.seed, outcome.clone());
        if started >= books.next_write {
            file.write(&books.outcomes)?;
            // A large checkpoint is written less often, so that it never takes most of the time.
            books.next_write = Instant::now() + file.interval.max(started.elapsed() * 4);
        }
        Ok(())
    };
    let run = |seed: &u64| {
        let fresh = || Outcome { record: Record { seed: *seed, ..Record::default() }, ..Outcome::default() };
        let so_far = kept.get(seed).inspect(|outcome| progress(&outcome.record));
        experiment.go_on(so_far.cloned().unwrap_or_else(fresh), rounds, budget, enter)
    };
    let outcomes = seeds.par_iter().with_max_len(1).map(run).collect::<Result<Vec<_>>>()?;
    let books = books.into_inner().unwrap_or_else(PoisonError::into_inner);
    checkpoint.iter().try_for_each(|file| file.write(&books.outcomes))?;
    Ok(outcomes)
}

impl Experiment {
    /// Plays until `last` rounds are done or the budget ends, and gives `enter` the run after each slice of them.
    pub(super) fn go_on(
        &self,
        mut outcome: Outcome,
        last: u64,
        budget: &Budget,
        enter: impl Fn(&Outcome) -> Result<()>,
    ) -> Result<Outcome> {
        let (histories, mut rounds) = (&self.histories, outcome.record.rounds());
        let mut learner = self.method.start(histories, &self.chances);
        if rounds > 0 {
            learner.restore(&outcome.learner)?;
        }
        let mut sampler = Sampler::new(histories, &self.world, outcome.record.seed, outcome.position);
        let mut regret = Regret::new(self, rounds, &outcome.record.regret());
        let work = self.round_length() * (histories.horizon + histories.members) + histories.nodes.len();
        while rounds < last && !budget.is_spent() {
            let (started, end) =
                (Instant::now(), last.min(next_mark(rounds)).min(rounds + SLICE.div_ceil(work) as u64));
            while rounds < end {
                let may_differ = learner.round(&mut sampler)?;
                regret.charge(learner.policy(), may_differ);
                rounds += 1;
                if regret.falls_short() {
                    outcome.record.last_short = rounds;
                }
            }
            outcome.record.reach(rounds, regret.total(rounds));
            outcome.record.seconds += started.elapsed().as_secs_f64();
            (outcome.position, outcome.learner) = (sampler.position(), learner.save());
            enter(&outcome)?;
        }
        Ok(outcome)
    }
}
