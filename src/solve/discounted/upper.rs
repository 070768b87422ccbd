//! Tightening the upper bound, where flow times excess is largest.
//!
//! Such a cover is first sought again among the points that have come since. If that does not help, its belief gets a
//! node of its own, whose children are treated likewise.

use super::covers::Child;
use super::excess::{Appraisal, Sought, without_tail};
use super::flow::Flows;
use super::graph::{Graph, Kind};
use super::informed::Corners;
use super::lower::Lower;
use super::plans::Site;
use super::problem::{Problem, largest};
use super::work::{Effort, map};
use crate::base::Rng;
use itertools::Itertools;
use rand::RngExt;
use rustc_hash::FxHashMap;
use std::hash::BuildHasher;

/// The most nodes that are added one below another at once.
const DEEPEST: usize = 100;
/// A product of flow and excess that is lost in round-off.
const LEAST_THRESHOLD: f64 = 1e-18;
/// A new node costs about so many covers for each of its children.
const COVERS_FOR_A_CHILD: f64 = 2.0;
/// The part of a child's excess that its node may leave, by dropping small entries. It then fits under more beliefs.
const LEFT_TO_CORNERS: f64 = 0.35;
/// The part of the threshold to which a cover is sought.
const COVER_TOLERANCE: f64 = 0.003;

/// A block, an action and the hash of a belief. Beliefs that share it by chance only make a poor cover.
type Key = (usize, usize, u64);

pub struct Upper<'a> {
    pub graph: Graph<'a>,
    appraisal: Appraisal,
    /// Each point's node.
    known: FxHashMap<Key, usize>,
    flows: Flows,
    /// By node, its flows in the rounds since the lower bound was read.
    visits: Vec<f64>,
    /// By node, the start of the last round in which it was explored.
    explored: Vec<u64>,
    /// The work at which all nodes were last swept.
    swept_at: u64,
    /// The least product of flow and excess that gets a node. It follows the work that a round may do.
    threshold: f64,
}

/// What all the steps of a round share.
struct Round<'a> {
    lower: &'a Lower<'a>,
    effort: Effort<'a>,
    started: u64,
}

impl<'a> Upper<'a> {
    pub fn new(problem: &'a Problem<'a>, corners: Corners) -> Self {
        let (appraisal, graph) = (Appraisal::new(&corners), Graph::new(problem, corners));
        let (visits, explored) = (vec![0.0; graph.nodes.len()], vec![0; graph.nodes.len()]);
        let (known, flows) = Default::default();
        Self { graph, appraisal, known, flows, visits, explored, swept_at: 0, threshold: 1.0 }
    }

    /// Takes note of a lower bound that has changed.
    pub fn read_lower(&mut self, lower: &Lower) {
        self.graph.work += self.appraisal.read(0, &self.graph, lower);
        self.visits.fill(0.0);
    }

    /// Beliefs drawn by flow times gap, in the order in which to back them up: the newest first.
    pub fn sites(&self, count: usize, rng: &mut Rng) -> Vec<Site> {
        let weight =
            |node: usize| self.visits[node] * (self.graph.nodes[node].value - self.appraisal.lower_value(node));
        let weighted = (1..self.visits.len()).map(|node| (node, weight(node))).filter(|(_, weight)| *weight > 0.0);
        let keys = weighted.map(|(node, weight)| (rng.random::<f64>() / weight, node));
        let drawn = keys.k_smallest_by(count, |x, y| x.0.total_cmp(&y.0)).map(|(_, node)| node);
        drawn.sorted_unstable().rev().filter_map(|node| self.graph.site(node)).collect()
    }

    /// One round, given the gap at the root. The greedy policy changes with each, so it is short, unless the flows
    /// take long to find.
    pub fn improve(&mut self, lower: &Lower, gap: f64, effort: Effort) {
        let opened = self.graph.work.done;
        let flows = self.flows.estimate(&mut self.graph, (self.threshold / gap / 3.0).min(0.01));
        let urgent = self.urgent(&flows);
        let of_flows = (self.graph.work.done - opened) / if self.graph.values.corners_move { 1 } else { 2 };
        let effort = Effort { most_work: effort.most_work.max(of_flows), ..effort };
        let round = Round { lower, effort, started: self.graph.work.done };
        for (node, flow) in urgent {
            if self.is_over(&round) {
                break;
            }
            self.explore(node, flow, 0, &round);
        }
        let used = (self.graph.work.done - round.started) as f64 / effort.most_work as f64;
        self.threshold *= used.sqrt().clamp(0.6, 1.4);
        for (node, _) in flows.iter().rev().chain(flows.iter().rev()) {
            self.graph.back_up(*node);
        }
        self.sweep_if_due(effort);
    }

    /// The nodes with a child that may pass the threshold, with their flows, the most urgent first.
    fn urgent(&mut self, flows: &[(usize, f64)]) -> Vec<(usize, f64)> {
        let mut urgent = Vec::new();
        for &(node, flow) in flows {
            let children = &self.graph.nodes[node].children;
            let urgency = flow * largest(children.iter().map(|child| self.urgency(child, children.len()))).1;
            urgent.extend((urgency > 0.0).then_some((urgency, node, flow)));
            self.graph.work += 40 + 60 * children.len();
            self.visits[node] += flow;
        }
        let highest = largest(urgent.iter().map(|(urgency, ..)| *urgency)).1;
        self.threshold = self.threshold.min(highest / 2.0).max(LEAST_THRESHOLD);
        urgent.retain(|(urgency, ..)| *urgency > self.threshold);
        urgent.sort_unstable_by(|x, y| y.0.total_cmp(&x.0));
        urgent.into_iter().map(|(_, node, flow)| (node, flow)).collect()
    }

    /// Sweeps over all nodes get a fixed share of the work. Extrapolation needs more of them, and many in a row.
    fn sweep_if_due(&mut self, effort: Effort) {
        let (share, fewest) = if self.graph.extrapolates() { (1.0, 30.0) } else { (0.3, 1.0) };
        let owed = (self.graph.work.done - self.swept_at) as f64 * share;
        if owed >= fewest * self.graph.sweep_work as f64 {
            self.graph.iterate(Effort { most_work: owed as u64, ..effort });
            self.swept_at = self.graph.work.done;
        }
    }

    fn is_over(&self, round: &Round) -> bool {
        self.graph.work.done - round.started > 2 * round.effort.most_work || round.effort.budget.is_spent()
    }

    /// What a child promises for the work of one node: by getting one, or by a new cover, which costs less and gains
    /// more the older the present one is.
    fn urgency(&self, child: &Child, siblings: usize) -> f64 {
        let sought_at = child.cover(child.best).map_or(0, |cover| cover.sought_at);
        let age = 1.0 - sought_at as f64 / (self.graph.work.done + 1) as f64;
        child.excess() * (age * covers_for_a_node(siblings)).max(1.0)
    }

    /// Tightens what follows a node that has this flow.
    fn explore(&mut self, node: usize, flow: f64, depth: usize, round: &Round) {
        if std::mem::replace(&mut self.explored[node], round.started) == round.started {
            return;
        }
        let count = self.graph.nodes[node].children.len();
        self.seek_again(node, 0..count, flow, round);
        for index in 0..count {
            // A new node may bring its action below another, whose turn it then is.
            for _ in 0..self.graph.values.problem.actions {
                let child = &self.graph.nodes[node].children[index];
                if flow * child.excess() <= self.threshold || depth >= DEEPEST || self.is_over(round) {
                    break;
                }
                let (action, mass) = (child.best, child.mass);
                let (target, left) = self.node_for(node, index, flow * mass, round.lower);
                self.explore(target, flow * mass, depth + 1, round);
                self.cover_by(node, index, target, left);
                if self.graph.nodes[node].children[index].best == action {
                    break;
                }
                self.seek_again(node, index..index + 1, flow, round);
            }
        }
        self.graph.back_up(node);
    }

    /// Seeks new covers for those of these children that promise enough.
    fn seek_again(&mut self, node: usize, indices: std::ops::Range<usize>, flow: f64, round: &Round) {
        let (graph, children) = (&self.graph, &self.graph.nodes[node].children);
        let is_due = |index: &usize| {
            let child = &children[*index];
            let is_new = child.cover(child.best).is_some_and(|cover| cover.sought_at >= round.started);
            !is_new && flow * self.urgency(child, children.len()) > self.threshold
        };
        let due = indices.filter(is_due).collect_vec();
        let guess = |child: &Child| (graph.values.points[child.block][child.best].len() + 500) * child.belief.len();
        let least = self.threshold / flow;
        let limits = [least / covers_for_a_node(children.len()), least * COVER_TOLERANCE];
        let found = map(&due, due.iter().map(|index| guess(&children[*index])).sum(), |index| {
            let is_in_time = !round.effort.budget.is_spent();
            is_in_time.then(|| self.appraisal.seek(&children[*index], graph, round.lower, limits))
        });
        for (index, sought) in due.into_iter().zip(found) {
            let Some(Sought { covers, excess, work }) = sought else { continue };
            self.graph.nodes[node].children[index].plain_excess = excess;
            self.graph.work += work;
            self.graph.install(node, index, covers);
        }
    }

    /// The node for a child's belief and best action, which is made if there is none, and the excess that it leaves.
    fn node_for(&mut self, node: usize, index: usize, flow: f64, lower: &Lower) -> (usize, f64) {
        let child = &self.graph.nodes[node].children[index];
        let (tail, action) = (self.appraisal.tail(child, &self.graph, lower), child.best);
        let mut allowance = LEFT_TO_CORNERS * child.excess();
        let (site, key, left) = loop {
            let (belief, left) = without_tail(&tail, allowance);
            let site = Site { block: child.block, observation: child.observation, belief };
            let key = key(&site, action);
            match self.known.get(&key) {
                None => break (site, key, left),
                Some(found) if site.belief.len() == tail.len() => return (*found, 0.0),
                // The search for a cover has seen that node, and it was not enough.
                Some(_) => allowance = left / 4.0,
            }
        };
        self.graph.work += lower.scan_work(site.block, &site.belief) + 50 * tail.len();
        let added = self.graph.add_point(site, action);
        self.graph.work += self.appraisal.read(added, &self.graph, lower);
        self.visits.push(flow);
        self.explored.push(0);
        self.known.insert(key, added);
        (added, left)
    }

    /// Covers a child by one node, if that is no worse.
    fn cover_by(&mut self, node: usize, index: usize, target: usize, excess: f64) {
        let graph = &mut self.graph;
        let (Kind::Point(point), action) = (graph.nodes[target].kind, graph.nodes[target].action) else { return };
        let child = &graph.nodes[node].children[index];
        let available =
            |place| child.belief.binary_search_by_key(place, |entry| entry.0).map_or(0.0, |i| child.belief[i].1);
        let belief = &graph.values.points[child.block][action].beliefs[point];
        let weight = belief.iter().map(|(place, p)| available(place) / p).fold(child.mass, f64::min);
        let mut cover = graph.cover(child, action, vec![(point as u32, weight)]);
        cover.excess = excess;
        graph.work += 20 * belief.len();
        graph.install(node, index, [cover]);
    }
}

fn covers_for_a_node(children: usize) -> f64 {
    COVERS_FOR_A_CHILD * (children + 1) as f64
}

/// Equal for beliefs that differ by round-off alone.
fn key(site: &Site, action: usize) -> Key {
    let rounded = site.belief.iter().map(|(place, p)| (*place, (p.to_bits() + (1 << 19)) >> 20)).collect_vec();
    (site.block, action, rustc_hash::FxBuildHasher.hash_one(rounded))
}
