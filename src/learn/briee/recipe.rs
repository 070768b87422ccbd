//! The constants of a run of BRIEE.

use super::descent::Rule;
use super::windows::Layout;
use crate::base::error::{Error, Result};
use crate::learn::episodes::Interface;
use crate::learn::settings::{MOST_MEBIBYTES, MOST_RANK, Settings};
use std::ops::Range;

/// The latest transitions of each step that the published program keeps.
const PUBLISHED_KEPT: usize = 10_000;
/// By default those of this many rounds are kept, and at least as many as the default batch makes in them. A round
/// grows dearer until then, so more would make a long run cost more than in proportion to a short one.
const KEPT_ROUNDS: usize = 16;
const BATCH: usize = 128;

/// How a step's decoder is fitted.
#[derive(Clone, Copy, Debug)]
pub struct Training {
    /// The test networks of one fit.
    pub tests: usize,
    /// The widths of their hidden layers.
    pub hidden: &'static [usize],
    pub minibatch: usize,
    /// Gradient steps of the adversary for each test, and of the decoder after it.
    pub adversary_steps: usize,
    pub decoder_steps: usize,
    pub decoder_rule: Rule,
    pub test_rule: Rule,
    /// The ridge of the regressions onto the tests.
    pub ridge: f64,
    /// This times the decoder's squared weights is added to the sum of squared errors.
    pub decay: f32,
}

impl Training {
    const PUBLISHED: Self = Self {
        tests: 10,
        hidden: &[256, 256],
        minibatch: 512,
        adversary_steps: 8,
        decoder_steps: 8,
        decoder_rule: Rule::Momentum { rate: 0.01, momentum: 0.99 },
        test_rule: Rule::Momentum { rate: 0.01, momentum: 0.99 },
        ridge: 0.01,
        decay: 0.0,
    };
    const LIGHT: Self = Self {
        tests: 3,
        hidden: &[16],
        minibatch: 512,
        adversary_steps: 16,
        decoder_steps: 16,
        decoder_rule: Rule::Adam { rate: 0.2 },
        test_rule: Rule::Adam { rate: 0.03 },
        ridge: 0.1,
        decay: 0.1,
    };
}

#[derive(Clone, Copy, Debug)]
pub struct Recipe {
    pub horizon: usize,
    pub layout: Layout,
    /// The states of a decoder.
    pub rank: usize,
    /// Episodes of each roll-in in a round.
    pub batch: usize,
    /// The weight β of the bonus.
    pub bonus: f32,
    /// How many of a step's latest transitions the decoder is fitted on, and the planner.
    pub kept: usize,
    pub planned: usize,
    pub training: Training,
    pub faithful: bool,
    /// The greedy policy is the optimistic one. Without the bonus, a window of 1 takes the lock's bait.
    pub answers_with_bonus: bool,
}

impl Recipe {
    pub fn new(interface: &Interface, settings: &Settings) -> Result<Self> {
        let (horizon, faithful) = (interface.horizon, settings.faithful);
        let window = settings.window.unwrap_or(2).min(horizon);
        let batch = settings.batch_of(interface, horizon + 1, 1, if faithful { 50 } else { BATCH })?;
        let kept = if faithful { PUBLISHED_KEPT } else { KEPT_ROUNDS * 2 * batch.max(BATCH) };
        let states = interface.states.max(interface.symbols()).unwrap_or(3);
        let recipe = Self {
            horizon,
            layout: Layout { space: interface.space, actions: interface.actions, window, is_plain: faithful },
            rank: settings.rank.unwrap_or(states.min(MOST_RANK)),
            batch,
            bonus: settings.bonus.unwrap_or(if faithful { horizon as f32 / 5.0 } else { 1.0 }),
            kept,
            planned: if faithful { 1_000 } else { kept },
            training: if faithful { Training::PUBLISHED } else { Training::LIGHT },
            faithful,
            answers_with_bonus: faithful || interface.goal.is_some(),
        };
        if recipe.mebibytes(settings.ceiling(interface)) > MOST_MEBIBYTES as f64 {
            return Err(Error::new(format!(
                "with a window of {window} and a batch of {batch}, BRIEE is past the limit of {MOST_MEBIBYTES} MiB"
            )));
        }
        Ok(recipe)
    }

    /// The steps of each roll-in whose actions are uniform. Their transitions are kept, and the
    /// episode ends after them. Each step is in two roll-ins.
    pub fn roll_ins(&self) -> impl Iterator<Item = Range<usize>> + use<> {
        let horizon = self.horizon;
        (0..=horizon).map(move |h| h.saturating_sub(1)..horizon.min(h + 1))
    }

    pub fn round_length(&self) -> usize {
        self.batch * (self.horizon + 1)
    }

    /// The numbers that the states of one window take, with their padding.
    pub fn lanes(&self) -> usize {
        if self.rank <= 8 { 8 } else { MOST_RANK }
    }

    /// A generous estimate of the memory that a run reaches.
    fn mebibytes(&self, ceiling: usize) -> f64 {
        let (layout, last) = (self.layout, self.horizon - 1);
        let [horizon, lanes, actions] = [self.horizon, self.lanes(), layout.actions].map(|size| size as f64);
        let samples = (self.kept + 2 * self.batch).min(ceiling / self.round_length() * 2 * self.batch) as f64;
        let data = samples * (horizon + 2.0) * (2.0 * layout.numbers(last) as f64 + 2.0) + samples * 8.0 * lanes;
        let tables = (2.0 * horizon + 12.0) * lanes * (layout.inputs(last) as f64 + 2.0 * actions * lanes);
        let test = layout.tested_inputs(last) as f64 * (self.training.minibatch + 4 * self.training.hidden[0]) as f64;
        (data + tables + test) * size_of::<f32>() as f64 / f64::from(1 << 20)
    }
}
