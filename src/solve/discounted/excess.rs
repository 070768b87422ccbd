//! What a cover gives away, and how to find one that gives away less.
//!
//! A cover tells the agent which of its points is the case. What that is worth, as the lower bound values it, is the
//! cover's *excess*. Once the lower bound is tight, the gap at the root is the sum of the excesses times their flows.

use super::covers::{Child, Cover};
use super::graph::{Graph, Kind};
use super::informed::{Corners, best_by_place};
use super::lower::Lower;
use super::problem::{Belief, dot, largest, normalised};
use super::work::map;
use crate::model::SILENT;
use itertools::Itertools;

/// The lower bound may not know yet what being told is worth, so this part of one step's gap counts as excess too.
const GAP_AS_EXCESS: f64 = 0.3;
/// The most next actions whose covers are sought at once.
const MOST_ACTIONS: usize = 4;

/// New covers for a child, and its excess without any.
pub struct Sought {
    pub covers: Vec<Cover>,
    pub excess: f64,
    pub work: usize,
}

/// The lower bound at the belief of a node.
#[derive(Clone, Copy, Default)]
struct Reading {
    value: f64,
    /// What being told the state would add.
    of_telling: f64,
}

/// The lower bound, as last read at the nodes of the graph.
pub struct Appraisal {
    /// By block and place, the informed bound.
    informed: Vec<Vec<f64>>,
    readings: Vec<Reading>,
}

impl Appraisal {
    pub fn new(corners: &Corners) -> Self {
        Self { informed: corners.iter().map(|by_action| best_by_place(by_action)).collect(), readings: Vec::new() }
    }

    pub fn lower_value(&self, node: usize) -> f64 {
        self.readings.get(node).map_or(0.0, |reading| reading.value)
    }

    /// The value of each state, if it is told. A corner that cannot fall keeps its gap for good, so that counts too.
    fn told<'a>(&'a self, block: usize, graph: &Graph, lower: &'a Lower) -> &'a [f64] {
        if graph.values.has_corner_nodes(block) { lower.corners(block) } else { &self.informed[block] }
    }

    /// Reads the lower bound at the nodes from `first` on, and at any that are new. Returns the work.
    pub fn read(&mut self, first: usize, graph: &Graph, lower: &Lower) -> usize {
        let read = |node: &usize| {
            let node = &graph.nodes[*node];
            match node.kind {
                Kind::Root => (Reading::default(), 0),
                Kind::Corner(place) => (Reading { value: lower.corners(node.block)[place], of_telling: 0.0 }, 0),
                Kind::Point(point) => {
                    let belief = &graph.values.points[node.block][node.action].beliefs[point];
                    let [unpaid, paid] = lower_values(lower, node.block, node.observation, belief);
                    let of_telling = dot(belief, self.told(node.block, graph, lower)) - unpaid;
                    let value = paid - lower.problem.observed_reward(node.observation, node.action);
                    (Reading { value, of_telling }, lower.scan_work(node.block, belief))
                }
            }
        };
        let nodes = (first.min(self.readings.len())..graph.nodes.len()).collect_vec();
        let (readings, work): (Vec<_>, Vec<usize>) = map(&nodes, 1000 * nodes.len(), read).into_iter().unzip();
        self.readings.truncate(first);
        self.readings.extend(readings);
        work.into_iter().sum()
    }

    /// Covers for the action with the largest bound, and for each that overtakes it, to about `tolerance`.
    /// A child that has none gets none if its excess is below `least_excess`.
    pub fn seek(&self, child: &Child, graph: &Graph, lower: &Lower, [least_excess, tolerance]: [f64; 2]) -> Sought {
        let (values, block) = (&graph.values, child.block);
        let paid = |action| child.mass * values.problem.observed_reward(child.observation, action);
        let [unpaid, least] = lower_values(lower, block, child.observation, &child.belief);
        let of_telling = dot(&child.belief, self.told(block, graph, lower)) - unpaid;
        // `unexplained` is the part of the belief that its heaviest term leaves to the others.
        let excess = |of_telling: f64, bound: f64, unexplained: f64| {
            let gap = (bound - least).max(0.0);
            of_telling.clamp(0.0, gap) + GAP_AS_EXCESS * (1.0 - values.problem.discount) * gap * unexplained
        };
        let but_heaviest = |terms: &[(u32, f64)]| 1.0 - largest(terms.iter().map(|(_, weight)| *weight)).1 / child.mass;
        let doubt = if values.has_corner_nodes(block) { but_heaviest(&child.belief) } else { 1.0 };
        let mut sought = Sought {
            covers: Vec::new(),
            excess: excess(of_telling, child.value(), doubt),
            work: lower.scan_work(block, &child.belief),
        };
        if sought.excess <= least_excess && child.covers.is_empty() {
            return sought;
        }
        let (belief, mut bounds, mut action) = (normalised(&child.belief), child.bounds.clone(), child.best);
        while sought.covers.len() < MOST_ACTIONS && sought.covers.iter().all(|cover| cover.action != action) {
            let earlier = child.cover(action).map_or(&[][..], |cover| &cover.terms);
            let (mut terms, work) = values.points[block][action].cover(&belief, earlier, tolerance / child.mass);
            terms.iter_mut().for_each(|(_, weight)| *weight *= child.mass);
            if values.gain(block, action, earlier) >= values.gain(block, action, &terms) {
                terms = earlier.to_vec();
            }
            let reading = |point: &u32| self.readings[graph.point_nodes[block][action][*point as usize]];
            let spared: f64 = terms.iter().map(|(point, weight)| weight * reading(point).of_telling).sum();
            let unexplained = doubt.min(but_heaviest(&terms));
            let mut cover = graph.cover(child, action, terms);
            let bound = cover.plain - values.gain(block, action, &cover.terms) + paid(action);
            cover.excess = excess((of_telling - spared).min(unexplained * child.mass), bound, unexplained);
            bounds[action] = bounds[action].min(bound);
            sought.covers.push(cover);
            sought.work += work;
            action = largest(bounds.iter().copied()).0;
        }
        sought
    }

    /// The entries of a child's belief, the smallest first, each with the excess of leaving it to its corner.
    pub fn tail(&self, child: &Child, graph: &Graph, lower: &Lower) -> Vec<((u32, f64), f64)> {
        let told = self.told(child.block, graph, lower);
        let vector = &lower.plans[lower.best(child.block, SILENT, &child.belief).0].vector;
        let least = child.excess() / child.mass;
        let cost = |place: u32| (told[place as usize] - vector[place as usize]).max(least);
        let ascending = child.belief.iter().sorted_unstable_by(|x, y| x.1.total_cmp(&y.1));
        ascending.map(|&(place, p)| ((place, p), p * cost(place))).collect()
    }
}

/// The lower bound at a belief, without the observation's reward and with it.
fn lower_values(lower: &Lower, block: usize, observation: usize, belief: &[(u32, f64)]) -> [f64; 2] {
    let unpaid = lower.best(block, SILENT, belief).1;
    [
        unpaid,
        if lower.problem.tables.has_observed_rewards() { lower.best(block, observation, belief).1 } else { unpaid },
    ]
}

/// A belief without the start of its tail, which may cost less than `allowance`, and that cost.
/// Entries that are alike stay or go together.
pub fn without_tail(tail: &[((u32, f64), f64)], allowance: f64) -> (Belief, f64) {
    let mut total = 0.0;
    let first_kept = tail.iter().find(|(_, cost)| {
        total += cost;
        total >= allowance
    });
    let least = first_kept.map_or(0.0, |((_, p), _)| p * (1.0 - 1e-9));
    let (dropped, kept) = tail.split_at(tail.partition_point(|((_, p), _)| *p < least));
    let belief = kept.iter().map(|(entry, _)| *entry).sorted_unstable_by_key(|(place, _)| *place).collect_vec();
    (normalised(&belief), dropped.iter().map(|(_, cost)| cost).sum())
}
