//! Seeds that learn side by side on the device. Between rounds only their estimates come back.

use super::driver::{Gpu, Words};
use super::layout::Layout;
use super::params::{BUFFERS, Buffer, Evaluation, Kernel, Params, THREADS};
use crate::base::error::Result;
use crate::learn::learner::Agents;
use crate::learn::porl2::Family;
use crate::learn::porl2::agent::TableAgent;
use crate::learn::porl2::mixture::Mixture;
use crate::learn::porl2::neural::RESTARTS;
use crate::learn::run::{EVALUATION, Estimate, LAST_EVALUATION};
use itertools::Itertools;
use std::ops::Range;
use std::sync::Arc;

pub struct Batch<'a> {
    gpu: &'a Gpu,
    layout: &'a Layout<'a>,
    slot_words: [usize; BUFFERS],
    slots: usize,
    buffers: Vec<Words>,
    params: Params,
}

impl<'a> Batch<'a> {
    /// `None` if the device is out of memory.
    pub fn new(gpu: &'a Gpu, layout: &'a Layout<'a>, seeds: &[u64]) -> Result<Option<Self>> {
        let (slot_words, inputs) = (layout.slot_words(), layout.inputs(seeds));
        let mut words = slot_words.map(|words| words * seeds.len());
        inputs.iter().for_each(|(buffer, contents)| words[*buffer as usize] = contents.len());
        let Some(mut buffers) = words.into_iter().map(|words| gpu.zeros(words)).collect::<Result<Option<Vec<_>>>>()?
        else {
            return Ok(None);
        };
        inputs.iter().try_for_each(|(buffer, contents)| gpu.write(contents, &mut buffers[*buffer as usize]))?;
        let params = layout.params(std::array::from_fn(|k| buffers[k].address));
        Ok(Some(Self { gpu, layout, slot_words, slots: seeds.len(), buffers, params }))
    }

    /// Plays the next round in some slots, which have played all before, and gives their estimates.
    pub fn round(&mut self, active: &[usize]) -> Result<Vec<Estimate>> {
        let (layout, round) = (self.layout, self.params.round as usize);
        let held = layout.held_rounds().min(round + 1);
        assert!(held <= layout.rounds && active.iter().all(|slot| *slot < self.slots), "the buffers have no room");
        self.gpu
            .write(&active.iter().map(|slot| *slot as u32).collect_vec(), &mut self.buffers[Buffer::Active as usize])?;
        self.gpu.clear(&mut self.buffers[Buffer::Estimates as usize])?;

        let (horizon, players) = (layout.recipe.horizon, layout.players());
        let (decoding, labelling) = ((Kernel::Decode, horizon + 1), (Kernel::Label, horizon));
        let (collect, fit, evaluate) = match layout.family {
            Family::Tables => (Kernel::CollectModel, vec![(Kernel::Factor, horizon)], Kernel::EvaluateModel),
            Family::Mixture => {
                (Kernel::CollectLock, vec![decoding, labelling, (Kernel::FitMixture, horizon)], Kernel::EvaluateLock)
            }
            Family::Neural => {
                let training = [
                    (Kernel::Stratify, horizon),
                    (Kernel::TrainNetwork, horizon * RESTARTS),
                    (Kernel::TabulateNetwork, horizon),
                ];
                (Kernel::CollectLock, [&[decoding, labelling][..], &training].concat(), Kernel::EvaluateLock)
            }
        };
        let launch = |kernel, blocks, threads, evaluation| {
            self.gpu.launch(kernel, &self.params.playing(evaluation), [blocks, active.len()], threads)
        };
        launch(collect, layout.recipe.round_length().div_ceil(players), players, Evaluation::First)?;
        let is_full = layout.family != Family::Tables && held == layout.held_rounds();
        let summarise = is_full.then_some((Kernel::Summarise, horizon));
        for (kernel, blocks) in fit.into_iter().chain(summarise).chain([(Kernel::Bonus, horizon), (Kernel::Plan, 2)]) {
            launch(kernel, blocks, THREADS, Evaluation::First)?;
        }
        launch(evaluate, EVALUATION / players, players, Evaluation::First)?;
        let last = if round + 1 == layout.job.most_rounds() { Evaluation::Last } else { Evaluation::LastIfSolved };
        if last == Evaluation::Last || layout.job.interface.goal.is_some() {
            launch(evaluate, LAST_EVALUATION / players, players, last)?;
        }
        self.params.round += 1;

        let sums = self.read(Buffer::Estimates, 0..self.slots)?;
        let sums = sums.chunks_exact(2).map(|pair| u64::from(pair[1]) << 32 | u64::from(pair[0]));
        let both =
            sums.tuples().map(|(episodes, rewards, successes)| Estimate { episodes, rewards, successes }).collect_vec();
        Ok(active.iter().map(|slot| both[2 * slot + usize::from(both[2 * slot + 1].episodes > 0)]).collect())
    }

    /// The parts of some slots in a buffer.
    pub fn read(&self, buffer: Buffer, slots: Range<usize>) -> Result<Vec<u32>> {
        let words = self.slot_words[buffer as usize];
        self.gpu.read(&self.buffers[buffer as usize], slots.start * words..slots.end * words)
    }

    pub fn decoders(&self, slot: usize) -> Result<Vec<Mixture>> {
        let (width, rank) = (self.layout.job.interface.width(), self.layout.recipe.rank);
        if width == 0 {
            return Ok(Vec::new());
        }
        let (heads, means) = (self.read(Buffer::Decoders, slot..slot + 1)?, self.read(Buffer::Means, slot..slot + 1)?);
        let mixture = |(head, means): (&[u32], &[u32])| Mixture {
            width,
            means: means.iter().take(head[0] as usize * width).map(|bits| f32::from_bits(*bits)).collect(),
            variance: f32::from_bits(head[1]),
            floor: f32::from_bits(head[2]),
        };
        Ok(heads.chunks_exact(3).zip(means.chunks_exact(rank * width)).map(mixture).collect())
    }

    /// The policies of the last round that a slot played.
    pub fn agents(&self, slot: usize) -> Result<Agents> {
        let (cells, choices, decoders) =
            (self.layout.recipe.cells, self.read(Buffer::Choices, slot..slot + 1)?, self.decoders(slot)?);
        let agent = |steps: &[u32]| {
            let steps = steps.chunks_exact(self.layout.cells()).enumerate();
            let choices = steps.map(|(h, step)| step[..cells.count(h)].to_vec()).collect();
            Arc::new(TableAgent { cells, decoders: decoders.clone(), choices })
        };
        let (optimistic, greedy) = choices.split_at(choices.len() / 2);
        Ok(Agents { optimistic: agent(optimistic), greedy: agent(greedy) })
    }
}
