//! CRANE as `crane.theorem-2.explicit` has it. No float decides anything here.

use super::histories::{Histories, Plan};
use super::likelihoods::{Chances, Likelihoods};
use super::world::{Move, Sampler};
use super::{Learner, Method, Setup};
use crate::base::budget::{Budget, Decided};
use crate::base::error::Result;
use crate::exact::{Interval, count};
use crate::learn::crane::product::{Binary, Product};
use crate::learn::learner::{decode, encode};
use itertools::Itertools;
use std::cmp::Reverse;

pub struct Crane {
    /// Each member's optimal policy. A window is a whole history, so it has the number of its node.
    plans: Vec<Plan>,
    /// The members by falling optimal value; of equal ones, the first comes first.
    by_promise: Vec<usize>,
    /// e^β = 2|F|/δ, rounded up.
    slack: Binary,
    beta: f64,
    /// The episodes of a round.
    episodes: Vec<Vec<Move>>,
    is_optimistic: bool,
}

/// For each h from 0 to H − 1 and each action sequence u of the m-step futures of step h + 1: follow the policy for
/// h − 1 actions, take a uniform one, play u, and go on uniformly. Nothing is seen after the last action.
pub fn exploration(horizon: usize, actions: usize, m: usize) -> Vec<Vec<Move>> {
    let around = |h: usize| {
        let sequences = std::iter::repeat_n(0..actions, m.min(horizon - h) - 1).multi_cartesian_product();
        sequences.map(move |sequence| {
            let at = |step: usize| match step.checked_sub(h) {
                None if step + 1 < h => Move::Follow,
                None => Move::Uniform,
                Some(place) => sequence.get(place).map_or(Move::Uniform, |action| Move::Take(*action)),
            };
            (0..horizon - 1).map(at).collect()
        })
    };
    (0..horizon).flat_map(around).collect()
}

impl Crane {
    pub fn new(histories: &Histories, m: usize, setup: &Setup, budget: &Budget) -> Decided<Self> {
        let plans: Vec<_> = (0..histories.members).map(|member| histories.plan(member, budget)).try_collect()?;
        let by_promise = (0..plans.len()).sorted_by_key(|member| Reverse(&plans[*member].value)).collect();
        let odds = count(2 * histories.members) / &setup.delta;
        let slack = Product::of(odds.numer(), odds.denom()).expect("it is positive").upper;
        let beta = Interval::from(odds).ln().approx().expect("a logarithm is short");
        let mut episodes = exploration(histories.horizon, histories.actions, m);
        if !setup.is_optimistic {
            episodes.iter_mut().for_each(|moves| moves.fill(Move::Follow));
        }
        Ok(Self { plans, by_promise, slack, beta, episodes, is_optimistic: setup.is_optimistic })
    }
}

impl Method for Crane {
    fn start<'a>(&'a self, histories: &'a Histories, chances: &'a Chances) -> Box<dyn Learner + 'a> {
        Box::new(Run { method: self, chances, likelihoods: Likelihoods::new(histories.members), chosen: 0 })
    }

    fn round_length(&self) -> usize {
        self.episodes.len()
    }

    fn parameters(&self) -> Vec<(&'static str, f64)> {
        if self.is_optimistic { vec![("beta", self.beta)] } else { Vec::new() }
    }
}

struct Run<'a> {
    method: &'a Crane,
    chances: &'a Chances,
    likelihoods: Likelihoods,
    /// The member that the last round planned in.
    chosen: usize,
}

impl Learner for Run<'_> {
    fn round(&mut self, sampler: &mut Sampler) -> Result<bool> {
        let (method, before) = (self.method, self.chosen);
        self.chosen = match method.is_optimistic {
            true => self.likelihoods.first_within(method.slack, &method.by_promise),
            false => self.likelihoods.likeliest(),
        };
        for moves in &method.episodes {
            self.likelihoods.add(self.chances, sampler.play(moves, &method.plans[self.chosen].actions));
        }
        Ok(self.chosen != before)
    }

    fn policy(&self) -> &[usize] {
        &self.method.plans[self.chosen].actions
    }

    fn save(&self) -> Vec<u8> {
        encode(&(&self.likelihoods, self.chosen))
    }

    fn restore(&mut self, saved: &[u8]) -> Result<()> {
        (self.likelihoods, self.chosen) = decode(saved)?;
        Ok(())
    }
}
