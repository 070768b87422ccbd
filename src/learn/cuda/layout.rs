//! A job as the device holds it: its constants, and the size of each buffer.

use super::params::{BUFFERS, Buffer, Params, SHARED_COORDINATES, SHARED_MEANS, THREADS, WARP};
use crate::base::error::{Error, Result};
use crate::learn::job::Job;
use crate::learn::lanes::LANES;
use crate::learn::porl2::neural::{MINIBATCH, RESTARTS};
use crate::learn::porl2::recipe::Recipe;
use crate::learn::porl2::{Family, vectors};
use crate::learn::run::Estimate;
use crate::learn::settings::Algorithm;
use crate::learn::world::World;
use crate::model::families::pocomblock::Variant;

/// The widest observation of which a warp's worth fits in shared memory.
const MOST_WIDTH: usize = SHARED_COORDINATES / WARP;

pub struct Layout<'a> {
    pub job: &'a Job<'a>,
    pub family: Family,
    pub recipe: Recipe,
    /// The rounds whose transitions the buffers hold.
    pub rounds: usize,
}

impl<'a> Layout<'a> {
    /// Refuses a job that the kernels do not cover.
    pub fn new(job: &'a Job<'a>) -> Result<Self> {
        let refuse = |what: &str| Err(Error::new(format!("the CUDA back end does not run {what}; --device cpu does")));
        if job.settings.algorithm != Algorithm::Porl2 {
            return refuse(job.settings.algorithm.name());
        }
        if !job.settings.class.is_empty() || matches!(job.world, World::Other(_)) {
            return refuse("a finite class or a PSR");
        }
        let ((family, recipe), width) = (Family::of(&job.interface, job.settings)?, job.interface.width());
        if width > MOST_WIDTH || width * recipe.rank > SHARED_MEANS {
            return refuse(&format!(
                "vectors longer than {MOST_WIDTH}, or than {SHARED_MEANS} divided by --rank (these have {width})"
            ));
        }
        Ok(Self { job, family, recipe, rounds: 0 })
    }

    /// The threads of a block that plays episodes. It divides the size of an evaluation.
    pub fn players(&self) -> usize {
        THREADS.min(SHARED_COORDINATES / self.job.interface.width().max(1))
    }

    pub fn cells(&self) -> usize {
        self.recipe.cells.count(self.recipe.horizon - 1)
    }

    /// The transitions of a step that a round keeps as vectors.
    pub fn per_round(&self) -> usize {
        if self.family == Family::Tables { 0 } else { vectors::per_round(&self.recipe) }
    }

    /// The rounds whose vectors are in a fit, once so many have been played.
    pub fn held_rounds(&self) -> usize {
        vectors::held_rounds(&self.recipe, self.family == Family::Neural)
    }

    /// The samples of a step that the buffers hold, with room for the anchors after them.
    pub fn capacity(&self) -> usize {
        let anchors = if self.family == Family::Tables { 0 } else { self.recipe.rank.next_multiple_of(LANES) };
        self.per_round() * self.rounds + anchors
    }

    fn network_size(&self) -> usize {
        let (cells, inputs) = (self.recipe.cells, self.job.interface.width() + 1);
        let moves = cells.actions * self.recipe.rank;
        let weights = (cells.window + (cells.window - 1) * cells.actions) * inputs + moves;
        (3 * weights + moves + 3 * MINIBATCH) * LANES + cells.window * inputs * MINIBATCH
    }

    /// The words that one slot takes in each buffer. A 64-bit number takes two.
    pub fn slot_words(&self) -> [usize; BUFFERS] {
        let Recipe { horizon, cells, rank, .. } = self.recipe;
        let (width, capacity, rows) = (self.job.interface.width(), self.capacity(), self.cells() * cells.actions);
        let only = |family: Family, words: usize| if self.family == family { words } else { 0 };
        let mut all = [0; BUFFERS];
        for (buffer, words) in [
            (Buffer::Seeds, 2),
            (Buffer::Keys, horizon * 2),
            (Buffer::Vectors, horizon * (cells.window + 1) * width * capacity),
            (Buffer::Actions, horizon * cells.window * capacity),
            (Buffer::SampleRewards, horizon * capacity),
            (Buffer::SampleRows, horizon * capacity),
            (Buffer::Decoders, (horizon + 1) * 3),
            (Buffer::Means, (horizon + 1) * rank * width),
            (Buffer::Shares, (horizon + 1) * rank * capacity),
            (Buffer::Squares, (horizon + 1) * rank * capacity),
            (Buffer::Sums, (horizon + 1) * rank * (width + 2) * LANES),
            (Buffer::Renamed, (horizon + 1) * rank),
            (Buffer::Summaries, if width > 0 { 2 * horizon * 2 * rows * (3 + rank) } else { 0 }),
            (Buffer::Visits, horizon * rows),
            (Buffer::Counted, horizon * rows),
            (Buffer::RewardSums, 2 * horizon * rows),
            (Buffer::Transitions, only(Family::Tables, horizon * rows * cells.symbols)),
            (Buffer::Counts, 2 * horizon * rows * rank),
            (Buffer::SymbolCounts, only(Family::Tables, 2 * horizon * rank * cells.symbols)),
            (Buffer::Features, horizon * rows * rank),
            (Buffer::Emissions, only(Family::Tables, horizon * rank * cells.symbols)),
            (Buffer::Rewards, horizon * rows),
            (Buffer::Bonuses, horizon * rows),
            (Buffer::Values, 4 * self.cells()),
            (Buffer::Choices, 2 * horizon * self.cells()),
            (Buffer::Estimates, 2 * 6),
            (Buffer::Strata, only(Family::Neural, horizon * (1 + 2 * rank + capacity))),
            (Buffer::Networks, only(Family::Neural, horizon * RESTARTS * self.network_size())),
            (Buffer::Scores, only(Family::Neural, 2 * horizon * RESTARTS)),
        ] {
            all[buffer as usize] = words;
        }
        all
    }

    /// What the host fills in for these seeds.
    pub fn inputs(&self, seeds: &[u64]) -> Vec<(Buffer, Vec<u32>)> {
        let roll_ins = self.recipe.roll_ins.iter().flat_map(|roll_in| {
            let (uniform, kept) = (&roll_in.uniform, &roll_in.kept);
            [uniform.start, uniform.end, kept.start, kept.end, roll_in.in_covariance.into()].map(|n| n as u32)
        });
        let mut inputs = vec![
            (Buffer::Active, (0..seeds.len() as u32).collect()),
            (Buffer::RollIns, roll_ins.collect()),
            (Buffer::Seeds, seeds.iter().flat_map(|seed| [*seed as u32, (seed >> 32) as u32]).collect()),
        ];
        match &self.job.world {
            World::Lock { variant, horizon } => {
                let keys =
                    seeds.iter().flat_map(|seed| crate::learn::world::lock::Lock::new(*variant, *horizon, *seed).keys);
                inputs.push((Buffer::Keys, keys.flatten().map(|key| key as u32).collect()));
            }
            World::Tabular(model) => inputs.extend([
                (
                    Buffer::ModelSteps,
                    model.steps.iter().flat_map(|s| [s.first_row, s.first_paid, s.discount.to_bits()]).collect(),
                ),
                (Buffer::ModelRows, model.rows.clone()),
                (
                    Buffer::Outcomes,
                    model.outcomes.iter().flat_map(|o| [o.threshold, o.state, o.symbol, o.reward.to_bits()]).collect(),
                ),
                (Buffer::Paid, model.paid.iter().map(|reward| reward.to_bits()).collect()),
            ]),
            World::Other(_) => {}
        }
        inputs
    }

    pub fn params(&self, buffers: [u64; BUFFERS]) -> Params {
        let Recipe { horizon, cells, rank, batch, ref roll_ins, bonus, faithful, answers_with_bonus } = self.recipe;
        let job = self.job;
        Params {
            buffers,
            threshold: Estimate::threshold(&job.interface),
            horizon: horizon as u32,
            actions: cells.actions as u32,
            width: job.interface.width() as u32,
            symbols: cells.symbols as u32,
            rank: rank as u32,
            window: cells.window as u32,
            cells: self.cells() as u32,
            batch: batch as u32,
            round_length: (batch * roll_ins.len()) as u32,
            faithful: faithful.into(),
            answers_with_bonus: answers_with_bonus.into(),
            memory: matches!(job.world, World::Lock { variant: Variant::Memory, .. }).into(),
            per_round: self.per_round() as u32,
            capacity: self.capacity() as u32,
            round: 0,
            network_size: self.network_size() as u32,
            bonus,
            shift: if let World::Tabular(model) = &job.world { model.shift } else { 0.0 },
            evaluation: 0,
            held_rounds: self.held_rounds() as u32,
        }
    }
}
