//! What a belief is worth to an agent that forgets nothing from here on. No policy with a window does better.

use super::work::{Work, bytes};
use crate::base::budget::Decided;
use crate::exact::{Z, make_primitive};
use crate::solve::plan::ceiling::Ceiling;
use crate::solve::plan::{Choice, Process};
use itertools::Itertools;
use num_traits::{One, Zero};
use rustc_hash::FxHashMap;

/// About the memory for the beliefs whose values are kept.
const MOST_BYTES: usize = 200 << 20;

/// Values by level, context and primitive belief, in the unit of the level.
pub type Solved = FxHashMap<(usize, usize, Vec<Z>), Z>;

/// All its values are in the unit of the first level, so that those of different levels can be added.
pub struct Recall<'a> {
    process: &'a Process,
    /// Without one, a bound pays the largest reward at every step.
    pub ceiling: Option<Ceiling>,
    /// By level, what one of its units is in those of the first.
    weights: Vec<Z>,
    solved: Solved,
    bytes: usize,
}

impl<'a> Recall<'a> {
    pub fn new(process: &'a Process, ceiling: Option<Ceiling>) -> Self {
        let weights = process.scales.iter().scan(Z::one(), |weight, scale| {
            let next = &*weight * &scale.future;
            Some(std::mem::replace(weight, next))
        });
        Self { process, ceiling, weights: weights.collect(), solved: FxHashMap::default(), bytes: 0 }
    }

    pub fn reward(&self, level: usize, choice: &Choice<Z>, belief: &[Z]) -> Z {
        self.process.reward(level, choice, belief) * &self.weights[level]
    }

    /// At least the value. It is quick, but it is rounded up, so it settles no tie.
    pub fn bound(&self, level: usize, context: usize, belief: &[Z]) -> Z {
        self.rounded(level, context, belief) * &self.weights[level]
    }

    /// The value itself, from a search over the beliefs that follow.
    pub fn value(&mut self, level: usize, context: usize, belief: &[Z], work: &Work) -> Decided<Z> {
        Ok(self.solve(level, context, belief.to_vec(), work)? * &self.weights[level])
    }

    pub fn into_solved(self) -> Solved {
        self.solved
    }

    fn rounded(&self, level: usize, context: usize, belief: &[Z]) -> Z {
        match &self.ceiling {
            Some(ceiling) => ceiling.at(level, context, belief),
            None => self.process.ceiling(level, context, belief),
        }
    }

    fn solve(&mut self, level: usize, context: usize, mut belief: Vec<Z>, work: &Work) -> Decided<Z> {
        let (process, choices) = (self.process, self.process.choices(level, context));
        if level + 1 == process.horizon() {
            work.charge(choices.len() * belief.len())?;
            return Ok(choices.iter().map(|choice| process.reward(level, choice, &belief)).max().unwrap_or_default());
        }
        let factor = make_primitive(&mut belief);
        let key = (level, context, belief);
        if let Some(found) = self.solved.get(&key) {
            return Ok(found * factor);
        }
        let (belief, future) = (&key.2, &process.scales[level].future);
        let try_action = |choice| {
            work.charge_action(choice)?;
            let (reward, children) =
                (process.reward(level, choice, belief), process.children(level, choice, belief).collect_vec());
            let ahead: Z = children.iter().map(|(branch, child)| self.rounded(level + 1, branch.context, child)).sum();
            Ok((&reward + ahead * future, reward, children))
        };
        let mut actions = choices.iter().map(try_action).collect::<Decided<Vec<_>>>()?;
        actions.sort_by(|x, y| y.0.cmp(&x.0));
        let mut best = Z::zero();
        for (bound, reward, children) in actions {
            if bound > best {
                let values =
                    children.into_iter().map(|(branch, child)| self.solve(level + 1, branch.context, child, work));
                best = best.max(reward + values.sum::<Decided<Z>>()? * future);
            }
        }
        self.bytes += 128 + bytes(belief.iter().chain([&best]));
        if self.bytes > MOST_BYTES {
            (self.solved, self.bytes) = Default::default();
        }
        let value = &best * factor;
        self.solved.insert(key, best);
        Ok(value)
    }
}
