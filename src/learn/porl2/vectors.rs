//! The model classes for observed vectors: μ is a mixture of Gaussians, and φ a table or a network.
//!
//! Only the latest rounds are held as vectors. Older ones go into a [`Summary`], so that a round costs
//! the same early and late.

use super::block::Block;
use super::mixture::{Mixture, Points, Weights};
use super::planner::{StepModel, Tally};
use super::recipe::{Cells, Recipe, RollIn};
use super::summary::{Anchors, Counts, Summary};
use super::{Class, Fitted, neural};
use crate::base::budget::{Budget, Decided, within};
use crate::learn::episodes::Episodes;
use crate::learn::halt::Halt;
use crate::learn::lanes::{LANES, Words, fixed, vectorised};
use crate::learn::random::{Key, below};
use crate::learn::settings::MOST_MEBIBYTES;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

/// What the fit's key draws for.
const FIRST_MEAN: usize = 0;
const NETWORK: usize = 1;
/// A fresh decoder replaces the last one if that one's radius is over this many times its own. It has then
/// found a state that the other lacks. Otherwise it would only cut the same states in other places.
const FRESH_GAIN: f32 = 1.25;
/// Means whose squared distance is below this share of the radius are one state. Two symbols for it would each
/// have half of its data.
const SAME_STATE: f32 = 0.6;

/// The latest rounds whose vectors are in a fit. The network learns from no others, and the paper's roll-ins
/// seldom reach a deep state, so those have more.
pub fn held_rounds(recipe: &Recipe, is_neural: bool) -> usize {
    match (is_neural, recipe.faithful) {
        (true, _) => 32,
        (false, true) => 16,
        (false, false) => 6,
    }
}

#[derive(Serialize, Deserialize)]
pub struct Vectors {
    pub steps: Vec<Vec<Block>>,
    stage: Stage,
}

/// The first two hold every round so far. Stored checkpoints rely on their order.
#[derive(Serialize, Deserialize)]
enum Stage {
    Mixture,
    Neural,
    Summarised { is_neural: bool, summary: Summary },
}

impl Vectors {
    pub fn new(horizon: usize, is_neural: bool) -> Self {
        let stage = if is_neural { Stage::Neural } else { Stage::Mixture };
        Self { steps: (0..horizon).map(|_| Vec::new()).collect(), stage }
    }

    fn is_neural(&self) -> bool {
        matches!(self.stage, Stage::Neural | Stage::Summarised { is_neural: true, .. })
    }

    pub fn summary(&self) -> Option<&Summary> {
        if let Stage::Summarised { summary, .. } = &self.stage { Some(summary) } else { None }
    }

    /// The mixture of the observations at a step, with equal weights, and its symbol for each of the summary's.
    fn decoder(&self, t: usize, rank: usize, key: Key) -> (Mixture, Vec<u32>) {
        let mut points: Vec<Points> = match t.checked_sub(1) {
            None => self.steps[0].iter().map(|block| block.points(0)).collect(),
            Some(before) => self.steps[before].iter().map(Block::next).collect(),
        };
        let fresh = |points: &[Points]| {
            let first = below(key.child(FIRST_MEAN, t).0[0], points.len() * LANES);
            let mut mixture = Mixture::seeded(points, rank, first as usize);
            mixture.sweep(points, None);
            mixture
        };
        let Some(summary) = self.summary() else { return (fresh(&points), Vec::new()) };
        let (mut last, anchors) = (summary.decoders[t].clone(), Anchors::of(&summary.decoders[t], rank));
        points.extend(anchors.0.iter().map(Vec::as_slice));
        last.sweep(&points, None);
        let fresh = fresh(&points);
        let (fresh_radius, last_radius) = (fresh.radius(&points), last.radius(&points));
        let (mut decoder, radius) =
            if FRESH_GAIN * fresh_radius < last_radius { (fresh, fresh_radius) } else { (last, last_radius) };
        decoder.merge(SAME_STATE * radius);
        let renamed = anchors.symbols(&decoder);
        (decoder, renamed)
    }

    fn step(&self, h: usize, recipe: &Recipe, decoders: &[Mixture], earlier: &Counts, key: Key) -> StepModel {
        let (blocks, rank, mut tally) = (&self.steps[h], recipe.rank, earlier.tally.clone());
        let rows = label(blocks, h, recipe.cells, decoders, &mut tally);
        let features = if self.is_neural() {
            neural::fit(blocks, h, recipe, decoders, key.child(NETWORK, h))
        } else {
            let points: Vec<Points> = blocks.iter().map(Block::next).collect();
            let mut weights = Weights { rows: &rows, rank, earlier: &earlier.next, table: Vec::new() };
            let mut mixture = decoders[h + 1].clone();
            mixture.sweep(&points, Some(&mut weights));
            mixture.reweigh(&points, &mut weights);
            weights.table
        };
        StepModel { rank, features, emissions: None, rewards: tally.mean_rewards(), counted: tally.counted }
    }

    /// Makes room for the next round: the oldest transitions are added to the counts, and dropped.
    fn summarise(&mut self, recipe: &Recipe, decoders: &[Mixture], mut steps: Vec<Counts>) {
        let (is_neural, cells) = (self.is_neural(), recipe.cells);
        let staying = (held_rounds(recipe, is_neural) - 1) * per_round(recipe) / LANES;
        if self.steps[0].len() <= staying {
            return;
        }
        self.steps.par_iter_mut().zip(&mut steps).enumerate().for_each(|(h, (blocks, counts))| {
            let oldest: Vec<Block> = blocks.drain(..blocks.len() - staying).collect();
            for (block, rows) in oldest.iter().zip(label(&oldest, h, cells, decoders, &mut counts.tally)) {
                let next = vectorised(
                    #[inline(always)]
                    || decoders[h + 1].nearest(block.next()),
                );
                (0..LANES).for_each(|i| counts.next[rows[i] as usize * cells.symbols + next[i] as usize] += 1);
            }
        });
        self.stage = Stage::Summarised { is_neural, summary: Summary { decoders: decoders.to_vec(), steps } };
    }
}

/// The row of each transition, by the nearest means. They are added to the tally.
fn label(blocks: &[Block], h: usize, cells: Cells, decoders: &[Mixture], tally: &mut Tally) -> Vec<Words> {
    let (mut rows, first) = (Vec::with_capacity(blocks.len()), cells.steps(h).start);
    vectorised(
        #[inline(always)]
        || {
            for block in blocks {
                let cell = cells.of(
                    h,
                    #[inline(always)]
                    |t| decoders[t].nearest(block.points(t - first)),
                    |t| block.actions[t - first],
                );
                let row = cells.row(&cell, &block.actions[h - first]);
                (0..LANES).for_each(|i| tally.add(row[i] as usize, fixed(block.rewards[i]), block.in_covariance));
                rows.push(row);
            }
        },
    );
    rows
}

impl Class for Vectors {
    type Piece = Vec<Block>;

    fn cut(recipe: &Recipe, roll_in: &RollIn, seen: &Episodes) -> Vec<Block> {
        let block = |h: usize| {
            let window = recipe.cells.steps(h);
            Block {
                vectors: seen.vectors(window.start..h + 2).to_vec(),
                actions: seen.actions[window].to_vec(),
                rewards: seen.rewards[h],
                in_covariance: roll_in.in_covariance,
            }
        };
        roll_in.kept.clone().map(block).collect()
    }

    fn add(&mut self, roll_in: &RollIn, piece: Vec<Block>) {
        self.steps[roll_in.kept.clone()].iter_mut().zip(piece).for_each(|(blocks, block)| blocks.push(block));
    }

    fn has_room(&self, recipe: &Recipe, width: usize, rounds: usize) -> Decided<()> {
        has_room(recipe, width, rounds.min(held_rounds(recipe, self.is_neural())))
    }

    fn fit(&mut self, recipe: &Recipe, key: Key, budget: &Budget) -> Result<Fitted, Halt> {
        let decoder = |t| budget.check().map(|()| self.decoder(t, recipe.rank, key));
        let (decoders, renamed): (Vec<_>, Vec<_>) =
            (0..=recipe.horizon).into_par_iter().map(decoder).collect::<Decided<_>>()?;
        let step = |h: usize| {
            budget.check()?;
            let earlier = match self.summary() {
                Some(summary) => summary.steps[h].renamed(recipe.cells, h, &renamed),
                None => Counts::new(recipe.cells, h),
            };
            Ok((self.step(h, recipe, &decoders, &earlier, key), earlier))
        };
        let (steps, counts) = (0..recipe.horizon).into_par_iter().map(step).collect::<Decided<_>>()?;
        self.summarise(recipe, &decoders, counts);
        Ok(Fitted { steps, decoders })
    }
}

/// The transitions that a round keeps of each step.
pub fn per_round(recipe: &Recipe) -> usize {
    recipe.roll_ins.iter().filter(|roll_in| roll_in.kept.contains(&0)).count() * recipe.batch
}

/// Whether the transitions that some rounds keep are within the limit.
pub fn has_room(recipe: &Recipe, width: usize, rounds: usize) -> Decided<()> {
    let bytes = recipe.horizon * per_round(recipe) * (recipe.cells.window + 1) * (width + 1) * size_of::<f32>();
    within(bytes.saturating_mul(rounds) >> 20, MOST_MEBIBYTES, "MiB of kept transitions")
}
