//! Whether a job is long and wide enough to repay the start of a GPU.

use super::Layout;
use crate::base::error::{Error, Result};
use crate::learn::porl2::Family;
use crate::learn::porl2::recipe::Recipe;
use crate::learn::run::EVALUATION;
use crate::learn::world::World;
use crate::model::families::pocomblock::Variant;

/// The first start has the driver compile the kernels. Its length is a guess, which this variable replaces.
const START_VARIABLE: &str = "POMCHECK_CUDA_START";
const START_SECONDS: f64 = 10.0;
/// A fit has a block for each seed and step. This many are guessed to outrun one of the processor's threads.
const BLOCKS_FOR_A_THREAD: usize = 16;

/// The processor's nanoseconds, fitted to runs on one core of an AMD EPYC: for a step of an episode and for each
/// coordinate that it shows,
const STEP: f64 = 10.0;
const SHOWN_COORDINATE: f64 = 1.3;
/// for an entry of a table in a sweep or a plan,
const ENTRY: f64 = 8.0;
/// for a coordinate of a held vector under one component,
const HELD_COORDINATE: f64 = 1.0;
/// and for an input in all the training of one step's network.
const NETWORK_INPUT: f64 = 350_000.0;

fn start_seconds() -> Result<f64> {
    let Some(given) = std::env::var_os(START_VARIABLE) else { return Ok(START_SECONDS) };
    let seconds = given.to_str().and_then(|text| text.parse().ok()).filter(|seconds| *seconds >= 0.0);
    seconds.ok_or_else(|| Error::new(format!("{START_VARIABLE} must be a number of seconds, not {given:?}")))
}

impl Layout<'_> {
    /// The rounds that a seed usually plays. A lock is learned step by step, unless the window is too short for it.
    fn usual_rounds(&self) -> usize {
        let Recipe { horizon, cells, faithful, .. } = self.recipe;
        let until_solved = match self.job.world {
            World::Lock { variant: Variant::Memory, .. } if cells.window == 1 => usize::MAX,
            World::Lock { .. } if faithful => 5 * horizon,
            World::Lock { .. } => horizon + 3,
            _ => usize::MAX,
        };
        until_solved.min(self.job.most_rounds())
    }

    /// An estimate of the seconds that one seed takes on one thread of the processor.
    fn seed_seconds(&self) -> f64 {
        let Recipe { horizon, cells, rank, batch, ref roll_ins, .. } = self.recipe;
        let (width, rounds) = (self.job.interface.width() as f64, self.usual_rounds());
        let steps = batch * roll_ins.iter().map(|roll_in| roll_in.kept.end).sum::<usize>() + EVALUATION * horizon;
        let entries = (cells.rows(horizon - 1) * rank) as f64;
        let held = (self.per_round() * rank) as f64 * self.held_rounds().min(rounds) as f64 * width;
        let fit = match self.family {
            Family::Tables if rank < cells.symbols => entries * cells.symbols as f64 * ENTRY,
            Family::Tables => 0.0,
            Family::Mixture => held * HELD_COORDINATE,
            Family::Neural => held * HELD_COORDINATE + (2 * cells.window - 1) as f64 * (width + 1.0) * NETWORK_INPUT,
        };
        let round = steps as f64 * (STEP + width * SHOWN_COORDINATE) + horizon as f64 * (fit + entries * ENTRY);
        rounds as f64 * round * 1e-9
    }

    /// Whether the processor would need twice as long as the GPU's start, and the GPU has enough to do at once.
    pub fn repays_a_start(&self, seeds: usize, threads: usize) -> Result<bool> {
        let whole = self.seed_seconds() * seeds as f64 / threads as f64;
        let seconds = self.job.budget.remaining().map_or(whole, |left| whole.min(left.as_secs_f64()));
        Ok(seconds > 2.0 * start_seconds()? && seeds * self.recipe.horizon >= BLOCKS_FOR_A_THREAD * threads)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::budget::Budget;
    use crate::learn::job::Job;
    use crate::learn::settings::{Algorithm, Settings};
    use std::time::Duration;

    #[test]
    fn the_choice_follows_the_length_of_the_job() {
        let repays = |horizon, neural, seeds, threads, budget| {
            let settings = Settings { neural, ..Settings::new(Algorithm::Porl2) };
            let job = Job::new(World::Lock { variant: Variant::Published, horizon }, &settings, budget).unwrap();
            Layout::new(&job).unwrap().repays_a_start(seeds, threads).unwrap()
        };
        let unlimited = Budget::unlimited();
        assert!(!repays(7, false, 256, 1, unlimited) && repays(7, false, 20_000, 1, unlimited));
        assert!(repays(100, false, 16, 1, unlimited) && !repays(100, false, 16, 64, unlimited));
        assert!(repays(7, true, 256, 1, unlimited));
        assert!(!repays(100, false, 16, 1, unlimited.at_most(Duration::from_secs(5))));
    }
}
