//! What a learner may know: the environment's sizes, and the episodes that it plays.

use super::halt::Halt;
use super::lanes::{LANES, Lanes, Words, each, vectorised};
use super::random::{Key, below};
use crate::base::budget::Budget;
use crate::base::error::Result;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

/// Episodes between two looks at the budget.
const STRETCH: usize = 4 * LANES;

/// What an environment shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Space {
    /// One of this many symbols, numbered from 0.
    Symbols(usize),
    /// A vector of this length.
    Vectors(usize),
}

#[derive(Clone, Copy, Debug)]
pub struct Interface {
    pub horizon: usize,
    pub actions: usize,
    pub space: Space,
    /// The number of latent states, where the environment tells it.
    pub states: Option<usize>,
    /// The first symbol is always 0, and stands for seeing nothing.
    pub silent_start: bool,
    /// Learners maximise rewards from 0 to 1. These are the two ends in the environment's own
    /// terms, with the discount applied; for costs the first is the greater.
    pub rewards: [f64; 2],
    /// The most that those rewards can add up to in an episode.
    pub most_earned: usize,
    /// An episode succeeds if those rewards add up to this.
    pub goal: Option<f32>,
}

impl Interface {
    /// The length of an observed vector; 0 for symbols.
    pub fn width(&self) -> usize {
        if let Space::Vectors(width) = self.space { width } else { 0 }
    }

    pub fn symbols(&self) -> Option<usize> {
        if let Space::Symbols(symbols) = self.space { Some(symbols) } else { None }
    }

    /// The sum of an episode's rewards, in the environment's own terms.
    pub fn own_return(&self, sum: f64) -> f64 {
        let [worst, best] = self.rewards;
        worst * self.horizon as f64 + (best - worst) * sum
    }
}

/// Up to sixteen episodes, one in each lane. Observation `t` comes before action and reward `t`.
/// A model shows nothing after its last action, so its symbol there is 0.
#[derive(Clone, Debug)]
pub struct Episodes {
    /// The lanes in use. The others hold valid symbols and actions that mean nothing.
    pub count: usize,
    pub symbols: Vec<Words>,
    pub actions: Vec<Words>,
    pub rewards: Vec<Lanes>,
    vectors: Vec<Lanes>,
    width: usize,
}

impl Episodes {
    pub fn new(interface: &Interface) -> Self {
        let (horizon, width) = (interface.horizon, interface.width());
        Self {
            count: LANES,
            symbols: vec![Words::default(); horizon + 1],
            actions: vec![Words::default(); horizon],
            rewards: vec![Lanes::default(); horizon],
            vectors: vec![Lanes::default(); (horizon + 1) * width],
            width,
        }
    }

    /// The observed vectors of one step, coordinate by coordinate.
    #[inline(always)]
    pub fn vector(&self, step: usize) -> &[Lanes] {
        self.vectors(step..step + 1)
    }

    #[inline(always)]
    pub fn vectors(&self, steps: Range<usize>) -> &[Lanes] {
        &self.vectors[steps.start * self.width..steps.end * self.width]
    }

    #[inline(always)]
    pub fn vector_mut(&mut self, step: usize) -> &mut [Lanes] {
        &mut self.vectors[step * self.width..][..self.width]
    }
}

/// The random bits of sixteen episodes in a row.
#[derive(Clone, Copy)]
pub struct Dice {
    pub key: Key,
    pub first: u32,
}

impl Dice {
    /// The slot for the move into a step.
    pub const MOVE: usize = 0;
    const ACTION: usize = 1;
    /// The first of the slots for the noise of a step's observation.
    pub const NOISE: usize = 2;

    #[inline(always)]
    pub fn counter(self, step: usize, slot: usize) -> [u32; 2] {
        [self.first, (step << 16 | slot) as u32]
    }

    #[inline(always)]
    pub fn roll(self, step: usize, slot: usize) -> [Words; 2] {
        self.key.lanes(self.counter(step, slot))
    }
}

/// An environment that plays sixteen episodes side by side.
pub trait Simulator: Sync {
    fn interface(&self) -> &Interface;

    /// Fills `record` with the first `steps` actions and rewards, and the observations around them.
    fn play(
        &self,
        dice: Dice,
        steps: usize,
        record: &mut Episodes,
        choose: &mut dyn FnMut(usize, &Episodes) -> Words,
    ) -> Result<()>;
}

/// A learner's only way to the environment. It counts the episodes, and stops with the budget.
pub struct Sampler<'a> {
    simulator: &'a dyn Simulator,
    key: Key,
    budget: &'a Budget,
    used: AtomicU64,
}

impl<'a> Sampler<'a> {
    pub fn new(simulator: &'a dyn Simulator, key: Key, budget: &'a Budget) -> Self {
        Self { simulator, key, budget, used: AtomicU64::new(0) }
    }

    pub fn used(&self) -> u64 {
        self.used.load(Ordering::Relaxed)
    }

    /// Plays the episodes with these numbers, which no other call in the round may use, for `steps`
    /// actions. Where `choose` gives `None`, the actions are uniform.
    pub fn play(
        &self,
        numbers: Range<usize>,
        steps: usize,
        mut choose: impl FnMut(usize, &Episodes) -> Option<Words>,
        mut keep: impl FnMut(&Episodes),
    ) -> std::result::Result<(), Halt> {
        let interface = self.simulator.interface();
        let mut record = Episodes::new(interface);
        self.used.fetch_add(numbers.len() as u64, Ordering::Relaxed);
        for first in numbers.clone().step_by(LANES) {
            if (first - numbers.start).is_multiple_of(STRETCH) {
                self.budget.check()?;
            }
            let dice = Dice { key: self.key, first: first as u32 };
            let uniform = |step| {
                vectorised(
                    #[inline(always)]
                    || {
                        let [bits, _] = dice.roll(step, Dice::ACTION);
                        each(|i| below(bits[i], interface.actions))
                    },
                )
            };
            record.count = LANES.min(numbers.end - first);
            self.simulator
                .play(dice, steps, &mut record, &mut |t, seen| choose(t, seen).unwrap_or_else(|| uniform(t)))?;
            keep(&record);
        }
        Ok(())
    }
}
