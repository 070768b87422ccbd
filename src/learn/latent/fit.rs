//! The search for the likeliest latent model: warm starts at growing intervals, and rivals whenever the
//! data have doubled. So the fits of a run together cost a fixed multiple of one sweep over all its data.

use super::em::Candidate;
use super::histories::Histories;
use super::laws::Laws;
use super::regroup::regrouped;
use super::{Latent, Move};
use crate::base::budget::{Budget, Decided, within};
use crate::base::error::{Error, Result};
use crate::learn::episodes::Interface;
use crate::learn::members;
use crate::learn::random::{Key, Random};
use crate::learn::settings::Settings;
use serde::{Deserialize, Serialize};

/// Numbers in the tables of a model.
const MOST_ENTRIES: usize = 1 << 21;
/// Words of memory for the histories and the beliefs at them.
const MOST_WORDS: usize = 1 << 27;
/// The default number of states, where the environment does not tell it, is at most this.
const MOST_GUESSED_STATES: usize = 8;
/// Sweeps of the best model in a round that refits it.
const WARM_SWEEPS: usize = 4;
/// A round refits if the episodes have grown by one part in this many since the last fit,
const GROWTH: u64 = 16;
/// or if the histories have at most this many nodes for each new episode.
const CHEAP_NODES: u64 = 8;
/// Sweeps of a rival before it is compared.
const TRIAL_SWEEPS: usize = 30;
/// Only in this many last sweeps may emissions come to depend on the action. Sooner, they take over
/// what the transitions have yet to learn, and never give it back. Half the rivals are let off, since
/// some true dependence shows only then.
const PARTING_SWEEPS: usize = 6;
/// The rivals of one search are as many as make a sweep of them all cost this many products.
const TRIAL_WORK: usize = 1 << 20;

/// The sizes of the models that are searched.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Sizes {
    pub horizon: usize,
    pub actions: usize,
    pub symbols: usize,
    pub states: usize,
    pub rank: usize,
}

impl Sizes {
    pub fn of(interface: &Interface, settings: &Settings) -> Result<Self> {
        let (Interface { horizon, actions, .. }, symbols) = (*interface, members::symbols(interface, settings)?);
        let states = settings.states.or(interface.states).unwrap_or(symbols.clamp(2, MOST_GUESSED_STATES));
        if Latent::entries(horizon, states, actions, symbols) > MOST_ENTRIES {
            return Err(Error::new(format!(
                "with `states` at {states} the learned model is past the limit of {MOST_ENTRIES} entries"
            )));
        }
        // A higher rank than the number of states adds no model to the class.
        Ok(Self { horizon, actions, symbols, states, rank: settings.rank.unwrap_or(states).min(states) })
    }

    /// A start for EM, in which each state leans to symbols of its own.
    fn any_move(self, t: usize, random: &mut Random) -> Move {
        let (actions, from, before) = if t == 0 { (1, 1, 1) } else { (self.actions, self.states, self.symbols) };
        let (to, symbols) = if t == self.horizon { (1, 1) } else { (self.states, self.symbols) };
        let (mut order, kinds): (Vec<usize>, _) = ((0..symbols).collect(), to.min(symbols));
        (1..symbols).for_each(|i| order.swap(i, random.below(i + 1)));
        let mut laws = |rows: usize, width: usize, lean: &dyn Fn(usize, usize) -> bool| {
            let weight = |k: usize| 0.25 + random.uniform() + 3.0 * f64::from(lean(k / width, k % width));
            Laws::estimate(&(0..rows * width).map(weight).collect::<Vec<_>>(), width)
        };
        let mut step = Move {
            actions,
            from,
            transition: laws(actions * from, to, &|_, _| false),
            factors: None,
            emission: laws(to, symbols, &|s, o| order[o] % kinds == s % kinds),
            rewards: vec![0.0; before * actions * from],
        };
        if self.rank < to && t > 0 {
            step.set_factors([
                laws(actions * from, self.rank, &|_, _| false),
                laws(self.rank, to, &|j, s| s % self.rank == j),
            ]);
        }
        step
    }

    pub fn any(self, random: &mut Random) -> Candidate {
        let model = Latent { moves: (0..=self.horizon).map(|t| self.any_move(t, random)).collect() };
        Candidate { model, payouts: vec![None; self.horizon + 1], counts: Vec::new(), score: f64::NEG_INFINITY }
    }
}

/// The data so far, and the best model that was found for them.
#[derive(Serialize, Deserialize)]
pub struct Fit {
    pub sizes: Sizes,
    pub data: Histories,
    pub best: Option<Candidate>,
    /// The episodes at the last search among rivals.
    searched: u64,
    /// Counts the regroupings, which take the steps in turn.
    turn: usize,
}

impl Fit {
    pub fn new(sizes: Sizes) -> Self {
        Self {
            sizes,
            data: Histories::new(sizes.horizon, sizes.actions, sizes.symbols),
            best: None,
            searched: 0,
            turn: 0,
        }
    }

    /// Stops a run before it holds this many more episodes, if they might not fit.
    pub fn has_room(&self, episodes: usize) -> Decided<()> {
        let words = self.data.nodes_after(episodes).saturating_mul(self.sizes.states + 10);
        within(words, MOST_WORDS, "words of memory for the histories")
    }

    /// Whether enough is new to pay for sweeps over all the data.
    fn is_stale(&self, best: &Candidate) -> bool {
        // Every episode makes the first move once.
        let fitted = best.counts[0].moves.iter().sum::<f64>().round() as u64;
        let new = self.data.episodes.saturating_sub(fitted);
        new * GROWTH >= fitted || new * CHEAP_NODES >= self.data.nodes() as u64
    }

    /// The best model after a round. It is that of the last round if the data have hardly grown.
    pub fn refit(&mut self, key: Key, budget: &Budget) -> Decided<&Candidate> {
        if self.best.as_ref().is_none_or(|best| self.is_stale(best)) {
            self.improve(key, budget)?;
        }
        Ok(self.best.as_ref().expect("the first round makes a fit"))
    }

    /// Two rivals in three are the best model with some states regrouped, and the third is fresh.
    pub fn improve(&mut self, key: Key, budget: &Budget) -> Decided<&Candidate> {
        let (sizes, data, mut random) = (self.sizes, &self.data, Random::new(key));
        let climb = |mut candidate: Candidate, sweeps: usize, parting: usize| {
            (0..sweeps).rev().try_for_each(|left| candidate.sweep(data, left < parting, budget)).map(|()| candidate)
        };
        let is_due = data.episodes >= 2 * self.searched;
        let start = self.best.take().unwrap_or_else(|| sizes.any(&mut random));
        let mut best = climb(start, if is_due { TRIAL_SWEEPS } else { WARM_SWEEPS }, PARTING_SWEEPS)?;
        if is_due {
            for trial in 0..(TRIAL_WORK / (data.nodes() * (sizes.states.pow(2) + 8))).clamp(2, 12) {
                self.turn += usize::from(trial % 3 < 2);
                let nearby = (trial % 3 < 2).then(|| regrouped(&best, self.turn % sizes.horizon, &mut random));
                let rival = nearby.flatten().unwrap_or_else(|| sizes.any(&mut random));
                let rival = climb(rival, TRIAL_SWEEPS, [PARTING_SWEEPS, TRIAL_SWEEPS][random.below(2)])?;
                if rival.score > best.score {
                    best = rival;
                }
            }
            self.searched = data.episodes;
        }
        Ok(self.best.insert(best))
    }
}
