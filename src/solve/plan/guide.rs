//! Proved bounds on the optimal value of every belief, in fixed point.
//!
//! The last levels are *solved*: their alpha vectors are complete, up to a known slack. Earlier
//! levels have the informed bound above, which a look-ahead tightens.

use super::backup::{self, Lower};
use super::fixed::{self, Belief, Level, ONE};
use super::graph::Plan;
use super::process::{Branch, Choice, Process};
use crate::base::budget::{Budget, Decided, within};
use crate::exact::{Q, Z};
use dashmap::DashMap;
use itertools::Itertools;
use num_traits::{One, ToPrimitive, Zero};
use rayon::prelude::*;
use rustc_hash::FxBuildHasher;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::time::Duration;
use web_time::Instant;

/// Numbers in the vectors of all levels.
const MOST_ENTRIES: usize = 12_000_000;

/// Numbers in the beliefs that the look-ahead remembers.
const MOST_REMEMBERED: usize = 8_000_000;
/// Numbers in all such beliefs that it visits, if the budget has no end.
const MOST_VISITED: usize = 32 * MOST_REMEMBERED;

/// What the look-ahead has found at its costlier beliefs, so that a search that was cut short is taken up again.
#[derive(Default)]
struct Remembered {
    /// By the level looked to, and the level, context and belief: a bound, and whether the look-ahead can do no better.
    bounds: DashMap<(usize, usize, usize, Vec<u64>), (u64, bool), FxBuildHasher>,
    entries: AtomicUsize,
}

pub struct Guide {
    levels: Vec<Arc<Level>>,
    /// The value that [`ONE`] stands for.
    scale: Q,
    /// By level, what one fixed-point unit is in the exact search's integers, for a unit of belief.
    units: Vec<Z>,
    /// By solved level and context, with an empty level after the last.
    lower: Vec<Vec<Lower>>,
    /// By level and context. At a level that is not solved there is one vector for each action.
    upper: Vec<Vec<Vec<u64>>>,
    solved_from: usize,
    /// How far the lower vectors of the first solved level may be from optimal.
    slack: u64,
    /// The time that the next level is expected to take; `None` if it is past the size limit.
    next_level: Option<Duration>,
    remembered: Remembered,
    has_deadline: bool,
}

impl Guide {
    pub fn new(process: &Process, budget: &Budget) -> Decided<Self> {
        let ceilings = process.scales.iter().map(|scale| &scale.ceiling);
        let scale = ceilings.max().filter(|most| !most.is_zero()).cloned().unwrap_or_else(Q::one);
        let horizon = process.horizon();
        let mut guide = Self {
            levels: fixed::levels(process, &scale, budget)?,
            units: process.scales.iter().map(|level| &level.unit * scale.numer()).collect(),
            scale,
            lower: vec![Vec::new(); horizon + 1],
            upper: vec![Vec::new(); horizon + 1],
            solved_from: horizon,
            slack: 0,
            next_level: Some(Duration::ZERO),
            remembered: Remembered::default(),
            has_deadline: budget.remaining().is_some(),
        };
        guide.bound_from_above(budget)?;
        Ok(guide)
    }

    pub fn solved_from(&self) -> usize {
        self.solved_from.min(self.levels.len() - 1)
    }

    /// Whether more time could solve another level.
    pub fn can_grow(&self) -> bool {
        self.solved_from > 0 && self.next_level.is_some()
    }

    /// Whether all levels would be solved within the budget, if they grew no harder.
    pub fn may_finish(&self, budget: &Budget) -> bool {
        let needed = self.next_level.map(|each| each * self.solved_from as u32);
        needed.is_some_and(|needed| budget.remaining().is_none_or(|left| needed < left))
    }

    /// Works for about `slice`, and says whether a level was solved. Pruning may lose `tolerance`
    /// over all levels together.
    pub fn improve(&mut self, tolerance: &Q, slice: Duration, budget: &Budget) -> bool {
        let total = (tolerance / &self.scale * Z::from(ONE)).to_integer().to_u64().unwrap_or(ONE).min(ONE >> 30);
        let (before, turn) = (self.solved_from, budget.at_most(slice * 2));
        while self.solved_from > 0 && self.next_level.zip(turn.remaining()).is_some_and(|(needs, left)| needs < left) {
            let (started, share) = (Instant::now(), total.saturating_sub(self.slack) / self.solved_from as u64);
            self.next_level = match self.solve_level(share.max(1 << 12), &turn) {
                Ok(()) => Some(started.elapsed())
                    .filter(|_| self.upper.iter().flatten().map(Vec::len).sum::<usize>() < MOST_ENTRIES),
                Err(_) => turn.is_spent().then(|| started.elapsed() * 3),
            };
        }
        // Bounds that are cut short stay valid: each level is replaced whole, and stands alone.
        if self.solved_from < before {
            _ = self.bound_from_above(&budget.at_most(slice / 2));
            self.remembered = Remembered::default();
        }
        self.solved_from < before
    }

    fn solve_level(&mut self, tolerance: u64, budget: &Budget) -> Decided<()> {
        let t = self.solved_from - 1;
        let solved =
            self.levels[t].par_iter().map(|choices| backup::complete(choices, &self.lower[t + 1], tolerance, budget));
        let (lower, losses): (Vec<Lower>, Vec<u64>) = solved.collect::<Decided<Vec<_>>>()?.into_iter().unzip();
        self.slack += losses.into_iter().max().unwrap_or(0);
        self.upper[t] = lower.iter().map(|set| set.vectors.iter().map(|x| x + self.slack).collect()).collect();
        (self.lower[t], self.solved_from) = (lower, t);
        Ok(())
    }

    fn bound_from_above(&mut self, budget: &Budget) -> Decided<()> {
        for t in (0..self.solved_from).rev() {
            self.upper[t] = self.levels[t]
                .iter()
                .map(|choices| backup::informed(choices, &self.upper[t + 1], budget))
                .collect::<Decided<_>>()?;
        }
        Ok(())
    }

    pub fn choices(&self, level: usize, context: usize) -> &[Choice<u64>] {
        &self.levels[level][context]
    }

    pub fn is_solved(&self, level: usize) -> bool {
        level >= self.solved_from
    }

    /// At a solved level, a plan and at most its value.
    pub fn best_plan(&self, level: usize, context: usize, belief: &[u64]) -> (u64, &Arc<Plan>) {
        let set = &self.lower[level][context];
        let (index, value) = fixed::best(&set.vectors, belief);
        (value, &set.plans[index])
    }

    /// A fixed-point value at a belief as numerator and denominator in the exact search's integers.
    fn exact(&self, level: usize, belief: &Belief, value: u64) -> (Z, Z) {
        let (top, bottom) = (&self.units[level] * value, self.scale.denom());
        if belief.shift >= 0 { (top << belief.shift, bottom.clone()) } else { (top, bottom << -belief.shift) }
    }

    /// At a solved level, a plan and an integer at most its value. Every value is an integer, so this rounds up.
    pub fn lower_bound(&self, level: usize, context: usize, belief: &Belief) -> (Z, Arc<Plan>) {
        let (value, plan) = self.best_plan(level, context, &belief.entries);
        let (top, bottom) = self.exact(level, belief, value);
        (num_integer::Integer::div_ceil(&top, &bottom), plan.clone())
    }

    /// A fixed-point upper bound as an integer, allowing for the mass that rounding the belief lost.
    pub fn above(&self, level: usize, belief: &Belief, bound: u64) -> Z {
        let (top, bottom) = self.exact(level, belief, bound + belief.entries.len() as u64);
        top / bottom
    }

    /// A bound on the optimal value from the level's own vectors.
    pub fn upper_bound(&self, level: usize, context: usize, belief: &[u64]) -> u64 {
        fixed::best(&self.upper[level][context], belief).1 + 1
    }

    /// At least the optimal value of an integer belief at the first level, from a look-ahead to level `goal`.
    pub fn look_ahead(&self, context: usize, belief: &[Z], goal: usize, budget: &Budget) -> Decided<Z> {
        let rounded = Belief::new(belief);
        Ok(self.above(0, &rounded, self.belief_bound(0, context, rounded.entries.clone(), goal, 0, budget)?))
    }

    /// A bound for each action, from a look-ahead to level `goal`, or at least one step. The largest
    /// is as tight as that look-ahead can make it, unless it is at most `floor`; the others are only brought below it.
    pub fn action_bounds(
        &self,
        level: usize,
        context: usize,
        belief: &[u64],
        goal: usize,
        floor: u64,
        budget: &Budget,
    ) -> Decided<Vec<(u64, usize)>> {
        let choices = &self.levels[level][context];
        let informed = |a: usize| match level < self.solved_from {
            true => fixed::dot(belief, &self.upper[level][context][a * belief.len()..][..belief.len()]) + 1,
            false => u64::MAX,
        };
        let mut bounds = (0..choices.len()).map(|a| (informed(a), a)).collect_vec();
        bounds.sort_unstable_by_key(|(bound, a)| (std::cmp::Reverse(*bound), *a));
        let mut best = floor;
        for (bound, a) in &mut bounds {
            if *bound > best {
                *bound = self.action_bound(level, &choices[*a], belief, goal, best, budget)?.min(*bound);
                best = best.max(*bound);
            }
        }
        bounds.sort_unstable_by_key(|(bound, a)| (std::cmp::Reverse(*bound), *a));
        Ok(bounds)
    }

    /// At least the value of an action, from the next level's own vectors.
    pub fn one_step_bound(&self, level: usize, choice: &Choice<u64>, belief: &[u64]) -> u64 {
        let (mut bound, mut child) = (fixed::dot(belief, &choice.reward) + fixed::noise(choice), Vec::new());
        for branch in &choice.branches {
            if branch.forward(belief, &mut child) {
                bound += self.upper_bound(level + 1, branch.context, &child);
            }
        }
        bound
    }

    fn action_bound(
        &self,
        level: usize,
        choice: &Choice<u64>,
        belief: &[u64],
        goal: usize,
        floor: u64,
        budget: &Budget,
    ) -> Decided<u64> {
        if level + 1 >= goal {
            return Ok(self.one_step_bound(level, choice, belief));
        }
        budget.check()?;
        let now = fixed::dot(belief, &choice.reward) + fixed::noise(choice);
        let bounded = |branch: &Branch<u64>| {
            let mut child = Vec::new();
            let is_possible = branch.forward(belief, &mut child);
            is_possible.then(|| (self.upper_bound(level + 1, branch.context, &child), branch.context, child))
        };
        let mut children = choice.branches.iter().filter_map(bounded).collect_vec();
        children.sort_unstable_by_key(|(bound, ..)| std::cmp::Reverse(*bound));
        let total = AtomicU64::new(now + children.iter().map(|(bound, ..)| bound).sum::<u64>());
        let refine = |(bound, context, child): (u64, usize, Vec<u64>)| {
            if let Some(excess) = total.load(Relaxed).checked_sub(floor).filter(|&excess| excess > 0) {
                let deeper =
                    self.belief_bound(level + 1, context, child, goal, bound.saturating_sub(excess), budget)?;
                total.fetch_sub(bound.saturating_sub(deeper), Relaxed);
            }
            Ok(())
        };
        match level + 2 < goal {
            true => children.into_par_iter().try_for_each(refine)?,
            false => children.into_iter().try_for_each(refine)?,
        }
        Ok(total.into_inner())
    }

    /// A bound on the optimal value that is as tight as the look-ahead can make it, or else at most `floor`.
    fn belief_bound(
        &self,
        level: usize,
        context: usize,
        belief: Vec<u64>,
        goal: usize,
        floor: u64,
        budget: &Budget,
    ) -> Decided<u64> {
        let search =
            |belief: &[u64]| self.action_bounds(level, context, belief, goal, floor, budget).map(|bounds| bounds[0].0);
        if level + 1 >= goal {
            return search(&belief);
        }
        let key = (goal, level, context, belief);
        let known = self.remembered.bounds.get(&key).map(|found| *found);
        if let Some((bound, _)) = known.filter(|&(bound, is_tight)| is_tight || bound <= floor) {
            return Ok(bound);
        }
        let bound = search(&key.3)?;
        let visited = self.remembered.entries.fetch_add(key.3.len() + 8, Relaxed);
        if !self.has_deadline {
            within(visited, MOST_VISITED, "numbers in the beliefs of a look-ahead")?;
        }
        if visited < MOST_REMEMBERED {
            self.remembered.bounds.insert(key, (bound, bound > floor));
        }
        Ok(bound)
    }
}
