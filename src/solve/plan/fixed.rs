//! The process in 62-bit fixed point, with everything rounded down.
//!
//! Values are scaled to at most [`ONE`] and the discount is folded into the weights. Nothing is
//! negative, so a computed value never exceeds the true one, and [`noise`] bounds what it lacks.

use super::process::{Branch, Choice, Process};
use crate::base::budget::{Budget, Decided};
use crate::exact::{Q, Z};
use crate::model::shared;
use num_traits::ToPrimitive;
use std::sync::Arc;

pub const BITS: u32 = 62;
pub const ONE: u64 = 1 << BITS;

/// For each context, each action.
pub type Level = Vec<Vec<Choice<u64>>>;

/// The levels, with `scale` standing for [`ONE`].
pub fn levels(process: &Process, scale: &Q, budget: &Budget) -> Decided<Vec<Arc<Level>>> {
    let floor =
        |x: &Z, (top, bottom): &(Z, Z)| (x * top / bottom).to_u64().expect("weights and scaled rewards are at most 1");
    shared(
        0..process.horizon(),
        |t| Arc::as_ptr(&process.levels[t]),
        |t| {
            let level = &process.levels[t];
            let per_weight = (process.discount.numer() << BITS, process.discount.denom() * &level.denominator);
            let per_reward = (scale.denom() << BITS, scale.numer() * &level.reward_denominator);
            let branch = |exact: &Branch<Z>| Branch {
                entries: exact
                    .entries
                    .iter()
                    .map(|(from, to, weight)| (*from, *to, floor(weight, &per_weight)))
                    .collect(),
                observation: exact.observation,
                context: exact.context,
                width: exact.width,
            };
            let choice = |exact: &Choice<Z>| {
                let reward = exact.reward.iter().map(|r| floor(r, &per_reward)).collect();
                budget.check().map(|()| Choice { reward, branches: exact.branches.iter().map(branch).collect() })
            };
            level.contexts.iter().map(|context| context.choices.iter().map(choice).collect()).collect()
        },
    )
}

/// The most that rounding takes from the value of one action, for vectors below 2 and beliefs of
/// mass at most 1: two units for each weight, one for each product, and two for the reward.
pub fn noise(choice: &Choice<u64>) -> u64 {
    3 * choice.branches.iter().map(|branch| branch.entries.len() as u64).sum::<u64>() + 2
}

/// A product, rounded down.
pub fn times(x: u64, y: u64) -> u64 {
    ((u128::from(x) * u128::from(y)) >> BITS) as u64
}

/// The value of a vector below 2 at a belief of mass at most 1, rounded down. The sum cannot wrap.
pub fn dot(belief: &[u64], vector: &[u64]) -> u64 {
    let product = |(x, y): (&u64, &u64)| u128::from(*x).wrapping_mul(u128::from(*y));
    (belief.iter().zip(vector).map(product).fold(0, u128::wrapping_add) >> BITS) as u64
}

/// The place and value of the best of some vectors, laid end to end.
pub fn best(vectors: &[u64], belief: &[u64]) -> (usize, u64) {
    let values = vectors.chunks_exact(belief.len()).map(|vector| dot(belief, vector));
    values.enumerate().max_by_key(|(_, value)| *value).expect("a context has a vector")
}

impl Branch<u64> {
    /// Writes the belief after this branch, not normalised, and says whether it is not zero.
    pub fn forward(&self, belief: &[u64], child: &mut Vec<u64>) -> bool {
        child.clear();
        child.resize(self.width, 0);
        for &(from, to, weight) in self.entries.iter() {
            child[to] = child[to].wrapping_add(times(belief[from], weight));
        }
        child.iter().any(|&x| x > 0)
    }

    /// The belief after this branch, in which a state that can occur keeps at least one unit. So each entry of the
    /// branch adds an error of at most two units, either way.
    pub fn forward_with_support(&self, belief: &[u64]) -> Vec<u64> {
        let mut child = vec![0u64; self.width];
        for &(from, to, weight) in self.entries.iter().filter(|(from, ..)| belief[*from] > 0) {
            child[to] += times(belief[from], weight).max(1);
        }
        child
    }

    /// Adds what a vector of the next level is worth through this branch.
    pub fn backward(&self, vector: &[u64], into: &mut [u64]) {
        for &(from, to, weight) in self.entries.iter() {
            into[from] += times(vector[to], weight);
        }
    }
}

/// An integer belief, scaled by `2^-shift` to a mass from 1/2 to 1 and rounded down.
pub struct Belief {
    pub entries: Vec<u64>,
    pub shift: i64,
}

impl Belief {
    pub fn new(exact: &[Z]) -> Self {
        let shift = exact.iter().sum::<Z>().bits() as i64 - i64::from(BITS);
        let scaled = |x: &Z| match shift {
            ..=0 => x.to_u64().map(|x| x << -shift),
            _ => (x >> shift).to_u64(),
        };
        Self { entries: exact.iter().map(|x| scaled(x).expect("an entry is at most the sum")).collect(), shift }
    }
}
