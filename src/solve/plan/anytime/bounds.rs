//! Bounds on what one action is worth at one step, for every belief.
//!
//! They leave out the reward that goes with the step's observation, so all observations share them.

use super::tables::{Belief, Scratch, dot};
use crate::solve::plan::fixed::{BITS, times};
use crate::solve::plan::graph::Plan;
use itertools::Itertools;
use std::sync::Arc;

/// A belief is split into at most this many points and a remainder.
const MOST_POINTS_IN_A_BELIEF: usize = 8;
/// Vectors and points are pruned when there are twice as many as after the last pruning, and this many more.
const PRUNING_SLACK: usize = 8;

pub struct ActionBounds {
    /// At any belief, this vector is worth at least as much as the action.
    pub informed: Vec<u64>,
    points: Vec<Point>,
    vectors: Vec<AlphaVector>,
    pruned_points: usize,
    pruned_vectors: usize,
}

/// At most the value of its plan, from each state.
pub struct AlphaVector {
    pub values: Vec<u64>,
    pub plan: Arc<Plan>,
    /// The belief that it was made for.
    pub witness: Arc<Belief>,
}

/// A belief at which the action is worth at least `gain` less than the informed vector says.
struct Point {
    belief: Arc<Belief>,
    gain: u64,
    /// For the search in floats: each state with the gain over its weight, the heaviest first.
    rates: Vec<(u32, f32)>,
}

impl ActionBounds {
    pub fn new(informed: Vec<u64>, first: AlphaVector) -> Self {
        Self { informed, points: Vec::new(), vectors: vec![first], pruned_points: 0, pruned_vectors: 0 }
    }

    /// The number of vectors and points.
    pub fn count(&self) -> usize {
        self.vectors.len() + self.points.len()
    }

    pub fn plans(&self) -> impl Iterator<Item = &Plan> {
        self.vectors.iter().map(|vector| &*vector.plan)
    }

    /// About the memory that they hold, without the plans.
    pub fn bytes(&self) -> usize {
        let vector = |vector: &AlphaVector| 8 * vector.values.len() + 16 * vector.witness.len();
        self.vectors.iter().map(vector).chain(self.points.iter().map(|point| 24 * point.rates.len())).sum()
    }

    pub fn best_vector(&self, belief: &[(usize, u64)]) -> (u64, &AlphaVector) {
        best_of(&self.vectors, belief).expect("an action has a vector")
    }

    /// How far below the informed vector the points prove the action to be.
    pub fn gain(&self, belief: &[(usize, u64)], scratch: &mut Scratch) -> u64 {
        sawtooth(&self.points, belief, scratch)
    }

    /// Lowers the informed vector. The points are forgotten, since their gains are measured from it.
    pub fn lower_informed(&mut self, bounds: impl IntoIterator<Item = u64>) {
        self.informed.iter_mut().zip(bounds).for_each(|(entry, bound)| *entry = bound.min(*entry));
        (self.points, self.pruned_points) = (Vec::new(), 0);
    }

    pub fn add_vector(&mut self, vector: AlphaVector) {
        self.vectors.push(vector);
        if self.vectors.len() > 2 * self.pruned_vectors + PRUNING_SLACK {
            self.prune_vectors();
        }
    }

    /// The newest are the best. An older one stays if it still leads at its own belief.
    pub fn prune_vectors(&mut self) {
        for vector in std::mem::take(&mut self.vectors).into_iter().rev() {
            let own = dot(&vector.witness, &vector.values);
            if best_of(&self.vectors, &vector.witness).is_none_or(|(rival, _)| own > rival) {
                self.vectors.push(vector);
            }
        }
        self.vectors.reverse();
        self.pruned_vectors = self.vectors.len();
    }

    pub fn add_point(&mut self, belief: Arc<Belief>, gain: u64, scratch: &mut Scratch) {
        let heaviest_first = belief.iter().filter(|(_, weight)| *weight > 0).sorted_by_key(|(_, weight)| !weight);
        let rates = heaviest_first.map(|&(s, weight)| (s as u32, gain as f32 / weight as f32)).collect();
        self.points.push(Point { belief, gain, rates });
        if self.points.len() > 2 * self.pruned_points + PRUNING_SLACK {
            for point in std::mem::take(&mut self.points).into_iter().rev() {
                if point.gain > sawtooth(&self.points, &point.belief, scratch) {
                    self.points.push(point);
                }
            }
            self.points.reverse();
            self.pruned_points = self.points.len();
        }
    }
}

fn best_of<'a>(vectors: &'a [AlphaVector], belief: &[(usize, u64)]) -> Option<(u64, &'a AlphaVector)> {
    vectors.iter().map(|vector| (dot(belief, &vector.values), vector)).max_by_key(|(value, _)| *value)
}

/// The sawtooth bound. An action's value is convex and homogeneous, so a belief that contains a
/// multiple of a point has that multiple of its gain. Floats choose the point, integers take it out
/// of the belief, and the same is done with what is left.
fn sawtooth(points: &[Point], belief: &[(usize, u64)], scratch: &mut Scratch) -> u64 {
    if points.is_empty() {
        return 0;
    }
    let (left, floats) = (&mut scratch.by_state, &mut scratch.floats);
    for &(s, weight) in belief {
        (left[s], floats[s]) = (weight, weight as f64);
    }
    let mut gain = 0;
    for _ in 0..MOST_POINTS_IN_A_BELIEF {
        let Some(point) = most_gainful(points, floats, gain as f64 / 1024.0) else { break };
        let support = || point.belief.iter().filter(|(_, weight)| *weight > 0);
        let multiples = support().map(|&(s, weight)| (u128::from(left[s]) << BITS) / u128::from(weight));
        // A point has a mass above 1/2, so the multiple is below 2.
        let multiple = multiples.min().and_then(|least| u64::try_from(least).ok()).expect("a point has mass");
        gain += times(multiple, point.gain);
        for &(s, weight) in support() {
            left[s] -= (u128::from(multiple) * u128::from(weight)).div_ceil(1 << BITS) as u64;
            floats[s] = left[s] as f64;
        }
    }
    for &(s, _) in belief {
        (left[s], floats[s]) = (0, 0.0);
    }
    gain
}

/// The point that gains most at a belief, if any gains more than `least`.
fn most_gainful<'a>(points: &'a [Point], belief: &[f64], least: f64) -> Option<&'a Point> {
    let (mut best, mut most) = (None, least);
    'points: for point in points.iter().rev() {
        let mut gain = f64::INFINITY;
        for &(s, rate) in &point.rates {
            let allowed = belief[s as usize] * f64::from(rate);
            if allowed <= most {
                continue 'points;
            }
            gain = if allowed < gain { allowed } else { gain };
        }
        (best, most) = (Some(point), gain);
    }
    best
}
