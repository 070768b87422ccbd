//! The search's floats as evidence for the verifier. Only what the first step leads to is kept.

use super::covers::{Child, Cover};
use super::graph::{Graph, Kind, ROOT};
use super::plans::{Plan, reachable};
use super::problem::{Problem, dot};
use crate::certificate::discounted::tables::ONE;
use crate::certificate::discounted::{lower, upper};
use crate::model::Controller;
use crate::model::policy::Node;
use itertools::Itertools;
use std::collections::BTreeMap;

fn fixed(x: f64) -> u64 {
    (x.clamp(0.0, 1.5) * ONE as f64) as u64
}

/// `roots` has a plan for each first observation.
pub fn of_plans(problem: &Problem, plans: &[Plan], roots: &[usize]) -> lower::Evidence {
    let (order, numbers) = reachable(plans, roots.iter().copied());
    let node = |plan: &Plan| {
        let edges = plan.choice(problem).branches.iter().zip(&plan.next);
        Node { action: plan.action, next: edges.map(|(branch, next)| (branch.observation, numbers[*next])).collect() }
    };
    let start = problem.roots.iter().zip(roots).map(|((observation, _), plan)| (*observation, numbers[*plan]));
    let kept = || order.iter().map(|plan| &plans[*plan]);
    lower::Evidence {
        controller: Controller { start: start.collect(), nodes: kept().map(node).collect() },
        supports: problem.blocks.iter().map(|block| block.states.clone()).collect(),
        vectors: kept().map(|plan| (plan.block, plan.vector.iter().copied().map(fixed).collect())).collect(),
        backups: 1,
    }
}

pub fn of_graph(graph: &Graph) -> upper::Evidence {
    let problem = graph.values.problem;
    let mut corners = vec![Vec::new(); problem.tables.states];
    // The start's block comes last, and its corners are no better.
    for (block, values) in problem.blocks.iter().zip(&graph.values.corners).rev() {
        for (place, state) in block.states.iter().enumerate() {
            corners[*state] = values.iter().map(|by_place| fixed(by_place[place])).collect();
        }
    }
    let mut needed = Needed { graph, numbers: vec![None; graph.nodes.len()], nodes: Vec::new() };
    let (start, mut corner_covers, mut points) = (needed.covers(ROOT), BTreeMap::new(), Vec::new());
    for (index, node) in graph.nodes.iter().enumerate() {
        if let Kind::Corner(place) = node.kind {
            let covers = Some(needed.covers(index)).filter(|covers| !covers.is_empty());
            corner_covers
                .extend(covers.map(|covers| ([problem.blocks[node.block].states[place], node.action], covers)));
        }
    }
    while let Some(&index) = needed.nodes.get(points.len()) {
        let (node, site) = (&graph.nodes[index], graph.site(index).expect("a cover's terms are points"));
        let states = &problem.blocks[node.block].states;
        let belief = site.belief.iter().map(|(place, p)| (states[*place as usize], fixed(*p))).collect();
        points.push(upper::Point {
            belief,
            action: node.action,
            value: fixed(node.value),
            covers: needed.covers(index),
        });
    }
    upper::Evidence { corners, corner_covers, points, start, backups: 1 }
}

/// The points that some cover has used, in the order of their numbers.
struct Needed<'a> {
    graph: &'a Graph<'a>,
    numbers: Vec<Option<usize>>,
    nodes: Vec<usize>,
}

impl Needed<'_> {
    fn covers(&mut self, node: usize) -> Vec<upper::Cover> {
        self.graph.nodes[node].children.iter().flat_map(|child| self.of_child(child)).collect()
    }

    /// Leaves out the cover of an action that the corners alone keep below the best.
    fn of_child(&mut self, child: &Child) -> Vec<upper::Cover> {
        let Graph { values, point_nodes, .. } = self.graph;
        let by_corners = |action: usize| {
            let paid = child.mass * values.problem.observed_reward(child.observation, action);
            dot(&child.belief, &values.corners[child.block][action]) + paid
        };
        let matter =
            child.covers.iter().filter(|cover| !cover.terms.is_empty() && by_corners(cover.action) > child.value());
        let cover = |cover: &Cover| {
            let term = |(point, weight): &(u32, f64)| {
                let node = point_nodes[child.block][cover.action][*point as usize];
                let number = self.numbers[node].get_or_insert_with(|| {
                    self.nodes.push(node);
                    self.nodes.len() - 1
                });
                (*number, fixed(*weight))
            };
            upper::Cover { observation: child.observation, terms: cover.terms.iter().map(term).collect() }
        };
        matter.map(cover).collect_vec()
    }
}
