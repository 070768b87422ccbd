//! A model as the planner sees it: integer matrices between the moments of decision.
//!
//! A *context* holds the states that some observations leave possible, and the reward that goes
//! with those observations. Vectors live in one context, which is often far smaller than the
//! model. Costs are negated and rewards shifted, so that all values are non-negative and maximised.

use crate::base::budget::{Budget, Decided};
use crate::exact::{Interval, Q, Z, dot, lcm, ratio};
use crate::model::Model;
use num_traits::{One, Zero};
use std::sync::Arc;

/// Source, target and weight, in order of source.
pub type Entries<T> = Arc<[(usize, usize, T)]>;

pub struct Branch<T> {
    pub observation: usize,
    /// The context at the next level, and its width.
    pub context: usize,
    pub width: usize,
    pub entries: Entries<T>,
}

/// What an action does in a context.
pub struct Choice<T> {
    pub reward: Vec<T>,
    pub branches: Vec<Branch<T>>,
}

pub struct Context {
    /// For a PSR, the probability of a vector, over the level's reward denominator.
    pub mass: Option<Vec<Z>>,
    pub choices: Vec<Choice<Z>>,
}

pub struct Level {
    pub contexts: Vec<Context>,
    pub denominator: Z,
    pub reward_denominator: Z,
    /// What was taken from every reward, and the largest that is left.
    pub least_reward: Q,
    pub reward_range: Q,
}

pub struct Root {
    pub observation: usize,
    pub context: usize,
    pub belief: Vec<Z>,
}

/// The roots, their denominator, and the levels.
pub type Parts = (Vec<Root>, Z, Vec<Arc<Level>>);

/// The value of an integer vector at a level is an integer over `unit`: `reward` times the
/// numerator of its reward, plus `future` times those of its children.
pub struct Scale {
    pub unit: Z,
    pub reward: Z,
    pub future: Z,
    /// The most that a vector of probability 1 can be worth from here.
    pub ceiling: Q,
}

pub struct Process {
    pub roots: Vec<Root>,
    pub levels: Vec<Arc<Level>>,
    pub scales: Vec<Scale>,
    pub discount: Q,
    /// Vectors are laws of states, so no entry is negative.
    pub has_states: bool,
    root_denominator: Z,
    offset: Q,
    minimise: bool,
}

impl Branch<Z> {
    pub fn apply(&self, belief: &[Z]) -> Vec<Z> {
        let mut child = vec![Z::zero(); self.width];
        for (from, to, weight) in self.entries.iter().filter(|(from, ..)| !belief[*from].is_zero()) {
            child[*to] += &belief[*from] * weight;
        }
        child
    }
}

impl Process {
    pub(super) fn of_parts(model: &Model, (roots, root_denominator, levels): Parts, budget: &Budget) -> Decided<Self> {
        let (discount, minimise) =
            model.pomdp().map_or((Q::one(), false), |pomdp| (pomdp.discount.clone(), pomdp.minimise));
        let (mut scales, mut offset): (Vec<Scale>, _) = (Vec::new(), Q::zero());
        for level in levels.iter().rev() {
            budget.check()?;
            let ahead = scales.last().map_or_else(Z::one, |next| &next.unit * &level.denominator * discount.denom());
            let unit = lcm(&ahead, &level.reward_denominator);
            let ceiling = scales.last().map_or_else(Q::zero, |next| &next.ceiling * &discount) + &level.reward_range;
            let ceiling = Interval::from(ceiling).rounded(128).upper().clone();
            scales.push(Scale {
                reward: &unit / &level.reward_denominator,
                future: &unit / ahead * discount.numer(),
                unit,
                ceiling,
            });
            offset = offset * &discount + &level.least_reward;
        }
        scales.reverse();
        Ok(Self {
            roots,
            levels,
            scales,
            discount,
            has_states: model.pomdp().is_some(),
            root_denominator,
            offset,
            minimise,
        })
    }

    pub fn horizon(&self) -> usize {
        self.levels.len()
    }

    pub fn choices(&self, level: usize, context: usize) -> &[Choice<Z>] {
        &self.levels[level].contexts[context].choices
    }

    /// The most observations that can follow an action at a level.
    pub fn branching(&self, level: usize) -> usize {
        let choices = self.levels[level].contexts.iter().flat_map(|context| &context.choices);
        choices.map(|choice| choice.branches.len()).max().unwrap_or(0)
    }

    /// The reward of an action now, in the level's unit.
    pub fn reward(&self, level: usize, choice: &Choice<Z>, belief: &[Z]) -> Z {
        dot(&choice.reward, belief) * &self.scales[level].reward
    }

    /// The branches of an action that can happen, with the vectors they lead to.
    pub fn children<'a>(
        &'a self,
        level: usize,
        choice: &'a Choice<Z>,
        belief: &'a [Z],
    ) -> impl Iterator<Item = (&'a Branch<Z>, Vec<Z>)> {
        let is_possible =
            move |(branch, child): &(&Branch<Z>, Vec<Z>)| match &self.levels[level + 1].contexts[branch.context].mass {
                Some(mass) => !dot(mass, child).is_zero(),
                None => !child.iter().all(Zero::is_zero),
            };
        choice.branches.iter().map(|branch| (branch, branch.apply(belief))).filter(is_possible)
    }

    /// What a vector would be worth if every step paid its largest reward.
    pub fn ceiling(&self, level: usize, context: usize, belief: &[Z]) -> Z {
        let (scale, own) = (&self.scales[level], &self.levels[level].contexts[context].mass);
        let mass = own
            .as_ref()
            .map_or_else(|| belief.iter().sum::<Z>() * &scale.unit, |mass| dot(mass, belief) * &scale.reward);
        mass * scale.ceiling.numer() / scale.ceiling.denom()
    }

    /// Bounds on the sum over the roots, as bounds in the model's own terms.
    pub fn value(&self, lower: Z, upper: Z) -> Interval {
        let end = |total: Z| ratio(total, &self.scales[0].unit * &self.root_denominator) + &self.offset;
        if self.minimise { Interval::new(-end(upper), -end(lower)) } else { Interval::new(end(lower), end(upper)) }
    }
}
