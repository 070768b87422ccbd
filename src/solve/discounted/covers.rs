//! Upper bounds on the belief after an observation: for each next action, a mixture of points and corners.
//!
//! No bound here ever rises, so one that is out of date is still sound, and only the largest is kept up to date.

use super::informed::Corners;
use super::packing::Points;
use super::problem::{Belief, Problem, dot, largest, mass};
use itertools::Itertools;

pub struct Cover {
    pub action: usize,
    /// Points of that action, with their weights.
    pub terms: Vec<(u32, f64)>,
    /// The value by corners alone, and the edition of the corners that gave it.
    pub plain: f64,
    pub edition: usize,
    /// What the search expects to gain from a node in its place.
    pub excess: f64,
    /// The work that had been done when it was last sought.
    pub sought_at: u64,
}

/// The belief after an observation, times its probability and the discount.
pub struct Child {
    pub block: usize,
    pub observation: usize,
    pub belief: Belief,
    pub mass: f64,
    /// By next action, with the observation's reward.
    pub bounds: Vec<f64>,
    /// The action with the largest bound.
    pub best: usize,
    pub covers: Vec<Cover>,
    /// As a cover's excess, for an action that has none.
    pub plain_excess: f64,
}

impl Child {
    pub fn cover(&self, action: usize) -> Option<&Cover> {
        self.covers.iter().find(|cover| cover.action == action)
    }

    pub fn value(&self) -> f64 {
        self.bounds[self.best]
    }

    /// That of the best action.
    pub fn excess(&self) -> f64 {
        self.cover(self.best).map_or(self.plain_excess, |cover| cover.excess)
    }
}

/// The numbers that covers refer to.
pub struct Values<'a> {
    pub problem: &'a Problem<'a>,
    pub corners: Corners,
    /// By block and action.
    pub points: Vec<Vec<Points>>,
    /// Whether every corner past the start has a node, so that it can fall.
    pub corners_move: bool,
    /// How often the corners have changed.
    pub edition: usize,
}

impl Values<'_> {
    pub fn has_corner_nodes(&self, block: usize) -> bool {
        self.corners_move && block != self.problem.start_block()
    }

    pub fn child(&self, block: usize, observation: usize, belief: Belief) -> Child {
        let mass = mass(&belief);
        let paid = |action| mass * self.problem.observed_reward(observation, action);
        let by_action = self.corners[block].iter().enumerate();
        let bounds = by_action.map(|(action, corners)| dot(&belief, corners) + paid(action)).collect_vec();
        let best = largest(bounds.iter().copied()).0;
        Child { block, observation, belief, mass, bounds, best, covers: Vec::new(), plain_excess: f64::INFINITY }
    }

    /// What some terms take off the value by corners.
    pub fn gain(&self, block: usize, action: usize, terms: &[(u32, f64)]) -> f64 {
        dot(terms, self.points[block][action].gains()).max(0.0)
    }

    /// Brings the largest bound of a child up to date. Returns the work.
    pub fn settle(&self, child: &mut Child) -> usize {
        let mut work = 60;
        loop {
            let action = child.best;
            let plain = || dot(&child.belief, &self.corners[child.block][action]);
            let value = match child.covers.iter_mut().find(|cover| cover.action == action) {
                Some(cover) => {
                    if std::mem::replace(&mut cover.edition, self.edition) != self.edition {
                        cover.plain = plain();
                        work += 2 * child.belief.len();
                    }
                    work += 2 * cover.terms.len();
                    cover.plain - self.gain(child.block, action, &cover.terms)
                }
                None if self.corners_move => {
                    work += 2 * child.belief.len();
                    plain()
                }
                None => return work + 30,
            };
            work += 60;
            let value = value + child.mass * self.problem.observed_reward(child.observation, action);
            if value >= child.bounds[action] {
                return work;
            }
            child.bounds[action] = value;
            let (best, most) = largest(child.bounds.iter().copied());
            if most <= value {
                return work;
            }
            child.best = best;
        }
    }
}
