//! The true member of the class: its episodes, and the exact gap of a policy in it.

use super::histories::Histories;
use crate::base::budget::{Budget, Decided};
use crate::exact::{Q, Z, clear_denominators, count, numerator_over, ratio, sum};
use itertools::Itertools;
use num_traits::{ToPrimitive, Zero};
use rand::{Rng, RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use std::ops::Range;

/// The chance of an observation is sampled to this many bits.
const BITS: u32 = 63;

pub struct World {
    /// By node: the chance of its observation and of those before it in its family, in units of 2^-63.
    thresholds: Vec<u64>,
    is_possible: Vec<bool>,
    /// By node and action: the node's chance times the gain, times `unit`.
    earnings: Vec<Z>,
    /// The value of every deterministic policy is an integer over this.
    pub unit: Z,
    pub optimum: Q,
    pub largest_gap: Q,
}

impl World {
    pub fn new(histories: &Histories, truth: usize, budget: &Budget) -> Decided<Self> {
        let (nodes, chance) = (0..histories.nodes.len(), |node| histories.chance(node, truth));
        let mut thresholds = vec![0; nodes.len()];
        for family in histories.families() {
            budget.check()?;
            let (total, mut so_far) = (sum(family.clone().map(chance)), count(0));
            for node in family.filter(|_| !total.is_zero()) {
                so_far += chance(node);
                let share = &so_far / &total;
                thresholds[node] = ((share.numer() << BITS) / share.denom()).to_u64().expect("a share is at most 1");
            }
        }
        let earning = |(node, action)| chance(node) * histories.gain(histories.nodes[node].window, action);
        let (earnings, unit) =
            clear_denominators(&nodes.clone().cartesian_product(0..histories.actions).map(earning).collect_vec());
        let optimum = histories.plan(truth, budget)?.value;
        let largest_gap = &optimum - histories.least_value(truth, budget)?;
        let is_possible = nodes.map(|node| !chance(node).is_zero()).collect();
        Ok(Self { thresholds, is_possible, earnings, unit, optimum, largest_gap })
    }

    /// How far a policy falls short of the optimum, times `unit`. It is given by its action at each node.
    pub fn shortfall(&self, histories: &Histories, action: impl Fn(usize) -> usize) -> Z {
        let (mut left, mut waiting) =
            (numerator_over(&self.optimum, &self.unit), histories.roots.clone().collect_vec());
        while let Some(node) = waiting.pop() {
            left -= &self.earnings[node * histories.actions + action(node)];
            waiting.extend(histories.children(node, action(node)).filter(|child| self.is_possible[*child]));
        }
        left
    }

    /// The same as a fraction, for a table of actions by node.
    pub fn gap(&self, histories: &Histories, actions: &[usize]) -> Q {
        ratio(self.shortfall(histories, |node| actions[node]), self.unit.clone())
    }
}

/// How an episode chooses an action.
#[derive(Clone, Copy)]
pub enum Move {
    /// As the policy does.
    Follow,
    Uniform,
    Take(usize),
}

/// Plays episodes in the truth.
pub struct Sampler<'a> {
    histories: &'a Histories,
    thresholds: &'a [u64],
    random: ChaCha8Rng,
}

impl<'a> Sampler<'a> {
    /// It starts at a `position` in the seed's stream.
    pub fn new(histories: &'a Histories, world: &'a World, seed: u64, position: u128) -> Self {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        random.set_word_pos(position);
        Self { histories, thresholds: &world.thresholds, random }
    }

    pub fn position(&self) -> u128 {
        self.random.get_word_pos()
    }

    /// The history of an episode, up to the observation after its last move. There are fewer moves than steps.
    pub fn play(&mut self, moves: &[Move], policy: &[usize]) -> usize {
        let histories = self.histories;
        let mut node = self.observe(histories.roots.clone());
        for next in moves {
            let action = match *next {
                Move::Follow => policy[histories.nodes[node].window],
                Move::Uniform => self.random.random_range(0..histories.actions as u32) as usize,
                Move::Take(action) => action,
            };
            node = self.observe(histories.children(node, action));
        }
        node
    }

    fn observe(&mut self, family: Range<usize>) -> usize {
        if family.len() == 1 {
            return family.start;
        }
        let drawn = self.random.next_u64() >> (u64::BITS - BITS);
        family.start + self.thresholds[family].partition_point(|threshold| *threshold <= drawn)
    }
}
