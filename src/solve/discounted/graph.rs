//! The upper bound: a finite MDP whose nodes are beliefs with an action.
//!
//! Each belief that follows a node is covered, for each next action, by the nodes of that action and by corners.
//! Values start above their backups and only fall, so at any time no backup raises them.

use super::covers::{Child, Cover, Values};
use super::informed::Corners;
use super::packing::Points;
use super::plans::Site;
use super::problem::{Belief, Branch, Problem, dot};
use super::work::{Effort, Work};
use crate::model::SILENT;
use itertools::Itertools;

/// If the nodes of all corners would hold more numbers than this, the corners keep their informed bound.
const MOST_CORNER_ENTRIES: usize = 4_000_000;

pub const ROOT: usize = 0;

#[derive(Clone, Copy)]
pub enum Kind {
    /// Its children are the first observations.
    Root,
    /// With the place of its state.
    Corner(usize),
    /// With its number among the points of its block and action.
    Point(usize),
}

pub struct Node {
    pub kind: Kind,
    pub block: usize,
    /// The one that led to it when it was made.
    pub observation: usize,
    pub action: usize,
    pub reward: f64,
    pub value: f64,
    /// The value of its belief by corners alone.
    plain: f64,
    pub children: Vec<Child>,
}

pub struct Graph<'a> {
    pub values: Values<'a>,
    /// The root, then any corners, then the points as they were made.
    pub nodes: Vec<Node>,
    /// By block and action, the node of each point, and that of the first corner.
    pub point_nodes: Vec<Vec<Vec<usize>>>,
    pub first_corners: Vec<Vec<usize>>,
    pub first_point: usize,
    /// The numbers that it holds.
    pub size: usize,
    pub work: Work,
    /// The work of the last sweep over all nodes.
    pub sweep_work: u64,
}

impl<'a> Graph<'a> {
    pub fn new(problem: &'a Problem<'a>, corners: Corners) -> Self {
        let of_block = |places: usize| (0..problem.actions).map(|_| Points::new(places)).collect();
        let points = problem.blocks.iter().map(|block| of_block(block.states.len())).collect();
        let values = Values { problem, corners, points, corners_move: false, edition: 0 };
        let block = problem.start_block();
        let children = problem.roots.iter().map(|(o, belief)| values.child(block, *o, belief.clone())).collect_vec();
        let value = children.iter().map(Child::value).sum();
        let root =
            Node { kind: Kind::Root, block, observation: SILENT, action: 0, reward: 0.0, value, plain: 0.0, children };
        let point_nodes = vec![vec![Vec::new(); problem.actions]; problem.blocks.len()];
        let mut graph = Self {
            values,
            nodes: vec![root],
            point_nodes,
            first_corners: Vec::new(),
            first_point: 0,
            size: 0,
            work: Work::default(),
            sweep_work: 0,
        };
        graph.values.corners_move = graph.add_corners();
        if !graph.values.corners_move {
            graph.nodes.truncate(1);
            graph.size = 0;
        }
        graph.first_point = graph.nodes.len();
        graph
    }

    /// Gives each corner a node, and says whether they all fit and are of use: some state must leave doubt about the next.
    fn add_corners(&mut self) -> bool {
        let problem = self.values.problem;
        let blocks = &problem.blocks[..problem.start_block()];
        if blocks.iter().flat_map(|block| &block.moves).all(|choice| choice.is_deterministic()) {
            return false;
        }
        for (block, own) in blocks.iter().enumerate() {
            self.first_corners.push(Vec::new());
            for action in 0..problem.actions {
                self.first_corners[block].push(self.nodes.len());
                for place in 0..own.states.len() {
                    let site = Site { block, observation: SILENT, belief: vec![(place as u32, 1.0)] };
                    self.add(Kind::Corner(place), &site, action);
                    if self.size > MOST_CORNER_ENTRIES || self.work.done > 100 * MOST_CORNER_ENTRIES as u64 {
                        return false;
                    }
                }
            }
        }
        self.nodes[1..].iter().flat_map(|node| &node.children).any(|child| child.belief.len() > 1)
    }

    fn add(&mut self, kind: Kind, site: &Site, action: usize) -> usize {
        let Site { block, observation, ref belief } = *site;
        let (choice, actions) = (&self.values.problem.blocks[block].moves[action], self.values.problem.actions);
        let branches = choice.branches.iter().zip(choice.children(belief)).filter(|(_, child)| !child.is_empty());
        let child = |(branch, mut child): (&Branch, Belief)| {
            child.shrink_to_fit();
            self.values.child(branch.block, branch.observation, child)
        };
        let children = branches.map(child).collect_vec();
        let entries: usize = children.iter().map(|child| child.belief.len()).sum();
        self.size += 3 * belief.len() + 2 * entries + (actions + 24) * children.len() + 16;
        self.work += choice.children_work(belief) + 2 * actions * entries + 300 * children.len();
        let (reward, plain) = (dot(belief, &choice.reward), dot(belief, &self.values.corners[block][action]));
        // A point's value must follow from its own backup, though its corners may say less.
        let value = if let Kind::Corner(_) = kind { plain } else { f64::INFINITY };
        self.nodes.push(Node { kind, block, observation, action, reward, value, plain, children });
        self.nodes.len() - 1
    }

    pub fn add_point(&mut self, site: Site, action: usize) -> usize {
        let block = site.block;
        let node = self.add(Kind::Point(self.point_nodes[block][action].len()), &site, action);
        self.point_nodes[block][action].push(node);
        self.values.points[block][action].push(site.belief);
        self.back_up(node);
        node
    }

    /// The belief of a node that is not the root.
    pub fn site(&self, node: usize) -> Option<Site> {
        let Node { kind, block, observation, action, .. } = self.nodes[node];
        let belief = match kind {
            Kind::Root => return None,
            Kind::Corner(place) => vec![(place as u32, 1.0)],
            Kind::Point(point) => self.values.points[block][action].beliefs[point].clone(),
        };
        Some(Site { block, observation, belief })
    }

    pub fn value(&self) -> f64 {
        self.nodes[ROOT].value
    }

    /// A cover as of now, with no excess yet.
    pub fn cover(&self, child: &Child, action: usize, terms: Vec<(u32, f64)>) -> Cover {
        let plain = dot(&child.belief, &self.values.corners[child.block][action]);
        Cover { action, terms, plain, edition: self.values.edition, excess: 0.0, sought_at: self.work.done }
    }

    /// Gives a node's child these covers, unless it has a better one for the same action.
    pub fn install(&mut self, node: usize, index: usize, covers: impl IntoIterator<Item = Cover>) {
        let child = &mut self.nodes[node].children[index];
        for cover in covers {
            let gain = |cover: &Cover| self.values.gain(child.block, cover.action, &cover.terms);
            let size = 2 * cover.terms.len();
            match child.covers.iter_mut().find(|old| old.action == cover.action) {
                Some(old) if gain(old) > gain(&cover) + 1e-16 => {}
                Some(old) => self.size = self.size + size - 2 * std::mem::replace(old, cover).terms.len(),
                None => {
                    child.covers.reserve_exact(1);
                    child.covers.push(cover);
                    self.size += size + 8;
                }
            }
        }
        self.work += self.values.settle(child);
    }

    /// Lowers a node's value to its backup, and returns by how much. Other nodes do not see it yet.
    fn lower(&mut self, node: usize) -> f64 {
        let node = &mut self.nodes[node];
        self.work += 40 + node.children.iter_mut().map(|child| self.values.settle(child)).sum::<usize>();
        let (before, after) = (node.value, node.reward + node.children.iter().map(Child::value).sum::<f64>());
        node.value = before.min(after);
        before - node.value
    }

    /// As [`Self::lower`], and a point's value is seen at once. A corner's is seen after the next sweep.
    pub fn back_up(&mut self, node: usize) -> f64 {
        let fall = self.lower(node);
        if let Node { kind: Kind::Point(point), block, action, plain, value, .. } = self.nodes[node] {
            self.values.points[block][action].set_gain(point, plain - value);
        }
        fall
    }

    /// Lets every cover see the values of all nodes. The corners come before the points.
    fn publish(&mut self) {
        self.values.edition += 1;
        for node in &mut self.nodes {
            let (corners, points) =
                (&mut self.values.corners[node.block][node.action], &mut self.values.points[node.block][node.action]);
            match node.kind {
                Kind::Root => {}
                Kind::Corner(place) => corners[place] = node.value,
                Kind::Point(point) => {
                    node.plain = dot(&points.beliefs[point], corners);
                    points.set_gain(point, node.plain - node.value);
                    self.work += 30 + 2 * points.beliefs[point].len();
                }
            }
        }
    }

    /// Whether sweeps are made so that their changes can be extrapolated.
    pub fn extrapolates(&self) -> bool {
        self.values.corners_move && self.values.problem.has_long_discount()
    }

    /// Value iteration, until it promises less than the tolerance.
    pub fn iterate(&mut self, effort: Effort) {
        let (problem, end) = (self.values.problem, self.work.done.saturating_add(effort.most_work));
        let extrapolates = self.extrapolates();
        if extrapolates {
            self.publish();
        }
        loop {
            let (started, mut least, mut most) = (self.work.done, f64::MAX, 0f64);
            for node in (1..self.nodes.len()).rev() {
                let fall = if extrapolates { self.lower(node) } else { self.back_up(node) };
                (least, most) = (least.min(fall), most.max(fall));
            }
            let certain = if extrapolates { least } else { 0.0 };
            let is_last = problem.has_converged(most - certain, effort.tolerance)
                || self.work.done >= end
                || effort.budget.is_spent();
            if is_last && certain > 0.0 {
                self.lower_all(certain * problem.recurrence());
            }
            if self.values.corners_move {
                self.publish();
            }
            self.sweep_work = self.work.done - started;
            if is_last {
                self.back_up(ROOT);
                return;
            }
        }
    }

    /// If one backup has lowered every node by d, the later ones lower it by γd, γ²d and so on.
    fn lower_all(&mut self, amount: f64) {
        for node in &mut self.nodes[1..] {
            node.value -= amount;
            for child in &mut node.children {
                child.bounds.iter_mut().for_each(|bound| *bound -= amount * child.mass);
            }
        }
    }
}
