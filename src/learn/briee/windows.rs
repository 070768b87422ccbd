//! Windows of observations as the inputs of a network, and the transitions between them.
//!
//! Most inputs of a window are zero, so it is held as *runs*: stretches of inputs, each with the
//! place where it begins. A vector is one run, and a symbol is the single 1 of its one-hot vector.

use crate::learn::episodes::{Episodes, Space};
use serde::{Deserialize, Serialize};

/// Scaled coordinates are cut off here, so that no gradient overflows.
const LARGEST_INPUT: f32 = 1e4;

#[derive(Clone, Copy, Debug)]
pub struct Layout {
    pub space: Space,
    pub actions: usize,
    pub window: usize,
    /// The inputs are the stacked observations alone. Otherwise a vector ends with a constant 1, and
    /// each older observation comes again in the slot of the action after it: whether an action
    /// suited a state is not linear in the two apart.
    pub is_plain: bool,
}

impl Layout {
    fn places(self, step: usize) -> usize {
        self.window.min(step + 1)
    }

    /// The inputs from one observation, and the length of its run.
    fn sizes(self) -> (usize, usize) {
        match self.space {
            Space::Symbols(symbols) => (symbols, 1),
            Space::Vectors(width) => (width + usize::from(!self.is_plain), width + usize::from(!self.is_plain)),
        }
    }

    fn crossed(self, step: usize) -> usize {
        if self.is_plain { 0 } else { self.places(step) - 1 }
    }

    /// The inputs of a step's decoder.
    pub fn inputs(self, step: usize) -> usize {
        (self.places(step) + self.crossed(step) * self.actions).saturating_mul(self.sizes().0)
    }

    /// The numbers that hold a window of a step.
    pub fn numbers(self, step: usize) -> usize {
        self.places(step) * (self.sizes().1 + 2)
    }

    /// The observations that the tests of a step read, from the next one back.
    fn tested(self, step: usize) -> usize {
        if self.is_plain { self.places(step + 1) } else { 1 }
    }

    pub fn tested_inputs(self, step: usize) -> usize {
        self.tested(step) * self.sizes().0
    }
}

/// Windows that end at one step, each from its latest observation back.
#[derive(Clone, Serialize, Deserialize)]
pub struct Windows {
    places: usize,
    /// The runs of a window: one for each observation, and then one for each that is crossed.
    runs: usize,
    run_length: usize,
    starts: Vec<u32>,
    values: Vec<f32>,
}

impl Windows {
    pub fn new(layout: Layout, step: usize) -> Self {
        let places = layout.places(step);
        let (runs, run_length) = (places + layout.crossed(step), layout.sizes().1);
        Self { places, runs, run_length, starts: Vec::new(), values: Vec::new() }
    }

    pub fn push(&mut self, layout: Layout, step: usize, seen: &Episodes, lane: usize) {
        let (size, is_symbol) = (layout.sizes().0, matches!(layout.space, Space::Symbols(_)));
        let start = |slot: usize, t: usize| (slot * size) as u32 + if is_symbol { seen.symbols[t][lane] } else { 0 };
        for back in 0..self.places {
            self.starts.push(start(back, step - back));
            self.values.extend(seen.vector(step - back).iter().map(|x| x[lane]));
            self.values.extend((is_symbol || !layout.is_plain).then_some(1.0));
        }
        for back in 1..=self.runs - self.places {
            let action = seen.actions[step - back][lane] as usize;
            self.starts.push(start(self.places + (back - 1) * layout.actions + action, step - back));
        }
    }

    fn forget(&mut self, oldest: usize) {
        self.starts.drain(..oldest * self.runs);
        self.values.drain(..oldest * self.places * self.run_length);
    }

    /// Each run of a window: its first input, and its values.
    #[inline(always)]
    pub fn runs(&self, n: usize) -> impl Iterator<Item = (usize, &[f32])> {
        self.starts[n * self.runs..][..self.runs].iter().enumerate().map(
            #[inline(always)]
            move |(k, start)| {
                let place = if k < self.places { k } else { k + 1 - self.places };
                (*start as usize, &self.values[(n * self.places + place) * self.run_length..][..self.run_length])
            },
        )
    }

    /// What the tests of the step before read of some windows, as the rows of a matrix.
    pub fn tested(&self, layout: Layout, step: usize, picks: &[usize]) -> Vec<f32> {
        let inputs = layout.tested_inputs(step);
        let mut rows = vec![0.0; picks.len() * inputs];
        for (row, n) in rows.chunks_exact_mut(inputs).zip(picks) {
            for (start, values) in self.runs(*n).take(layout.tested(step)) {
                row[start..][..values.len()].copy_from_slice(values);
            }
        }
        rows
    }
}

/// Moves observed vectors to a common centre and size, so that their units do not matter.
#[derive(Clone, Serialize, Deserialize)]
pub struct Scaling {
    centre: Vec<f32>,
    factor: f32,
}

impl Scaling {
    pub fn none(width: usize) -> Self {
        Self { centre: vec![0.0; width], factor: 1.0 }
    }

    /// Gives the kept vectors the mean 0 and the mean squared length 1.
    pub fn of(steps: &[Transitions], width: usize) -> Self {
        let vectors = || {
            let all = steps.iter().flat_map(|step| [&step.from, &step.to]);
            all.flat_map(|windows| windows.values.chunks_exact(windows.run_length))
        };
        let (count, mut sums) = (vectors().count() as f64, vec![0.0; width]);
        vectors().for_each(|x| sums.iter_mut().zip(x).for_each(|(sum, x)| *sum += f64::from(*x)));
        let centre: Vec<f32> = sums.iter().map(|sum| (sum / count) as f32).collect();
        let squares = vectors().flat_map(|x| x.iter().zip(&centre)).map(|(x, centre)| f64::from(x - centre).powi(2));
        let factor = (count / squares.sum::<f64>()).sqrt() as f32;
        Self { centre, factor: if factor.is_finite() { factor } else { 1.0 } }
    }

    /// Scales the windows from the `first` on.
    pub fn apply(&self, windows: &mut Windows, first: usize) {
        let values = &mut windows.values[first * windows.places * windows.run_length..];
        for vector in values.chunks_exact_mut(windows.run_length) {
            for (x, centre) in vector.iter_mut().zip(&self.centre) {
                *x = ((*x - centre) * self.factor).clamp(-LARGEST_INPUT, LARGEST_INPUT);
            }
        }
    }
}

/// The kept transitions of one step, oldest first.
#[derive(Serialize, Deserialize)]
pub struct Transitions {
    pub from: Windows,
    pub actions: Vec<u32>,
    pub rewards: Vec<f32>,
    pub to: Windows,
}

impl Transitions {
    pub fn new(layout: Layout, step: usize) -> Self {
        let (from, to) = (Windows::new(layout, step), Windows::new(layout, step + 1));
        Self { from, actions: Vec::new(), rewards: Vec::new(), to }
    }

    pub fn len(&self) -> usize {
        self.actions.len()
    }

    pub fn add(&mut self, layout: Layout, step: usize, seen: &Episodes) {
        for lane in 0..seen.count {
            self.from.push(layout, step, seen, lane);
            self.to.push(layout, step + 1, seen, lane);
        }
        self.actions.extend(&seen.actions[step][..seen.count]);
        self.rewards.extend(&seen.rewards[step][..seen.count]);
    }

    pub fn keep_latest(&mut self, kept: usize) {
        let oldest = self.len().saturating_sub(kept);
        self.from.forget(oldest);
        self.to.forget(oldest);
        self.actions.drain(..oldest);
        self.rewards.drain(..oldest);
    }
}
