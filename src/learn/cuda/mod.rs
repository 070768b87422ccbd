//! The back end that runs PORL² for many seeds at once on a GPU. Its runs equal the processor's.

mod batch;
pub mod compare;
mod driver;
mod layout;
mod params;
mod work;

pub use driver::Gpu;
pub use layout::Layout;

use super::halt::Halt;
use super::job::{Backend, Job, Known};
use super::ledger::Ledger;
use super::porl2::{Family, vectors};
use super::run::{End, Run};
use crate::base::budget::{Decided, Undecided};
use crate::base::error::Result;
use batch::Batch;
use itertools::{Itertools, izip};
use params::MOST_SLOTS;
use rayon::prelude::*;
use std::time::Instant;

impl Backend for Gpu {
    fn run(&self, job: &Job, ledger: &Ledger) -> Result<&'static str> {
        self.run_while_it_fits(job, ledger).map_err(Halt::into_error)
    }

    fn start_seconds(&self) -> Option<f64> {
        Some(self.start_seconds)
    }
}

/// The limit of a run on the processor, so that both stop at the same round.
fn has_room(layout: &Layout, rounds: usize) -> Decided<()> {
    if layout.family == Family::Tables {
        Ok(())
    } else {
        vectors::has_room(&layout.recipe, layout.job.interface.width(), rounds.min(layout.held_rounds()))
    }
}

impl Gpu {
    /// As [`Backend::run`], but it stops, and does not fail, where the device has no room for one seed.
    pub fn run_while_it_fits(&self, job: &Job, ledger: &Ledger) -> std::result::Result<&'static str, Halt> {
        let mut layout = Layout::new(job)?;
        layout.rounds = layout.held_rounds().min(job.most_rounds());
        while layout.rounds > 1 && has_room(&layout, layout.rounds).is_err() {
            layout.rounds -= 1;
        }
        self.run_all(&layout, &ledger.open_seeds(job.policy_of), ledger)?;
        Ok("cuda")
    }

    /// Runs the seeds in batches that fit the device's memory.
    fn run_all(&self, layout: &Layout, mut seeds: &[u64], ledger: &Ledger) -> std::result::Result<(), Halt> {
        let bytes = 4 * layout.slot_words().iter().sum::<usize>();
        let mut slots = (self.free_bytes()? / 10 * 9 / bytes).clamp(1, MOST_SLOTS);
        while !seeds.is_empty() && !layout.job.budget.is_spent() {
            let (now, later) = seeds.split_at(slots.min(seeds.len()));
            match Batch::new(self, layout, now)? {
                Some(batch) => {
                    run_batch(batch, layout, now, ledger)?;
                    seeds = later;
                }
                // Another program may have taken memory since it was measured.
                None if now.len() > 1 => slots = now.len() / 2,
                None => {
                    return Err(Halt::Stopped(Undecided::too_large(format!(
                        "CUDA: out of memory; one seed needs {} MiB. --device cpu needs no GPU",
                        bytes.div_ceil(1 << 20)
                    ))));
                }
            }
        }
        Ok(())
    }
}

/// Enters every seed of the batch.
fn run_batch(mut batch: Batch, layout: &Layout, seeds: &[u64], ledger: &Ledger) -> Result<()> {
    let job = layout.job;
    let enter = |batch: &Batch, slot: usize, mut run: Run| {
        if job.policy_of == Some(run.seed) && !run.rounds.is_empty() {
            run.policy = job.policy(&run, &*batch.agents(slot)?.greedy);
        }
        ledger.enter(run, None)
    };
    let mut active =
        seeds.iter().enumerate().map(|(slot, seed)| (slot, Run::new(*seed), Known::default())).collect_vec();
    let mut stop = None;
    for round in 0.. {
        stop = job.budget.check().and_then(|()| has_room(layout, round + 1)).err();
        if active.is_empty() || stop.is_some() {
            break;
        }
        let started = Instant::now();
        let estimates = batch.round(&active.iter().map(|(slot, ..)| *slot).collect_vec())?;
        let seconds = started.elapsed().as_secs_f64() / active.len() as f64;
        let mut values = vec![None; active.len()];
        if job.truth.is_some() {
            let agents: Vec<_> = active.iter().map(|(slot, ..)| batch.agents(*slot)).try_collect()?;
            values =
                active.par_iter_mut().zip(agents).map(|((_, _, known), agents)| job.values(&agents, known)).collect();
        }
        for ((_, run, _), estimate, values) in izip!(&mut active, estimates, values) {
            run.seconds += seconds;
            job.record(run, job.method.round_length as u64, estimate, values);
            (ledger.progress)(run);
        }
        if job.values_were_cut() {
            // No run counts as finished with them.
            continue;
        }
        active
            .extract_if(.., |(_, run, _)| run.is_finished())
            .try_for_each(|(slot, run, _)| enter(&batch, slot, run))?;
    }
    for (slot, run, _) in active {
        let end = stop.as_ref().map_or(run.end.clone(), |why| End::Stopped(why.to_string()));
        enter(&batch, slot, Run { end, ..run })?;
    }
    Ok(())
}
