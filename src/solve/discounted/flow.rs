//! How much the root's bound depends on each node: its discounted visits under the greedy policy of the graph.

use super::graph::{Graph, Kind, ROOT};
use fixedbitset::FixedBitSet;

/// Numbers by node, of which few are not 0.
#[derive(Default)]
struct Tally {
    amounts: Vec<f64>,
    touched: FixedBitSet,
}

impl Tally {
    fn grow(&mut self, nodes: usize) {
        self.amounts.resize(nodes, 0.0);
        self.touched.grow(nodes);
    }

    fn add(&mut self, node: usize, amount: f64) {
        self.amounts[node] += amount;
        self.touched.insert(node);
    }

    /// Takes the first amount from this node on.
    fn take_from(&mut self, first: usize) -> Option<(usize, f64)> {
        let bits = usize::BITS as usize;
        let words = self.touched.as_slice().iter().enumerate().skip(first / bits);
        let masked = words
            .map(|(i, word)| (i, if i == first / bits { word >> (first % bits) << (first % bits) } else { *word }));
        let node =
            masked.filter(|(_, word)| *word != 0).map(|(i, word)| i * bits + word.trailing_zeros() as usize).next()?;
        self.touched.remove(node);
        Some((node, std::mem::take(&mut self.amounts[node])))
    }

    fn drain(&mut self) -> Vec<(usize, f64)> {
        let all = self.touched.ones().map(|node| (node, std::mem::take(&mut self.amounts[node]))).collect();
        self.touched.clear();
        all
    }
}

/// Room for the computation, which leaves it empty.
#[derive(Default)]
pub struct Flows {
    visits: Tally,
    waiting: Tally,
    /// In one pass: what each point receives, and what the corners would if there were no points.
    received: Tally,
    by_corners: Vec<f64>,
}

impl Flows {
    /// The nodes that are visited, in order, each with an estimate. Visits below `negligible` are not followed.
    pub fn estimate(&mut self, graph: &mut Graph, negligible: f64) -> Vec<(usize, f64)> {
        [&mut self.visits, &mut self.waiting, &mut self.received]
            .into_iter()
            .for_each(|tally| tally.grow(graph.nodes.len()));
        self.by_corners.resize(graph.first_point, 0.0);
        self.waiting.add(ROOT, 1.0);
        let steps = 1.0 + graph.values.problem.recurrence();
        let passes = (2.0 * steps.sqrt()).min(64.0).ceil();
        for _ in 0..passes as usize {
            if !self.pass(graph, negligible) {
                break;
            }
        }
        // What is still on its way is taken to stay where it is.
        for (node, left) in self.waiting.drain() {
            self.visits.add(node, left * steps.min(2.0 * passes));
        }
        self.visits.drain()
    }

    /// Moves on the visits that wait at each node, in order, and says whether there were any.
    fn pass(&mut self, graph: &mut Graph, negligible: f64) -> bool {
        let (mut first, mut has_moved) = (0, false);
        while let Some((node, flow)) = self.waiting.take_from(first) {
            first = node + 1;
            self.visits.add(node, flow);
            graph.work += 20;
            if flow > negligible {
                has_moved = true;
                graph.work += self.move_on(graph, node, flow);
            }
        }
        for (node, flow) in self.received.drain() {
            let node = &graph.nodes[node];
            if let Kind::Point(point) = node.kind {
                let first = graph.first_corners[node.block][node.action];
                let belief = &graph.values.points[node.block][node.action].beliefs[point];
                belief.iter().for_each(|(place, p)| self.by_corners[first + *place as usize] -= flow * p);
                graph.work += 60 + 2 * belief.len();
            }
        }
        for (node, left) in self.by_corners.iter_mut().map(std::mem::take).enumerate() {
            if left > 1e-12 {
                self.waiting.add(node, left);
            }
        }
        graph.work += self.by_corners.len() + graph.nodes.len() / 16;
        has_moved
    }

    fn move_on(&mut self, graph: &Graph, node: usize, flow: f64) -> usize {
        let mut work = 40;
        for child in &graph.nodes[node].children {
            let reaches_corners = graph.values.has_corner_nodes(child.block);
            let terms = child.cover(child.best).map_or(&[][..], |cover| &cover.terms);
            for (point, weight) in terms {
                let target = graph.point_nodes[child.block][child.best][*point as usize];
                self.waiting.add(target, flow * weight);
                if reaches_corners {
                    self.received.add(target, flow * weight);
                }
            }
            work += 100 + 10 * terms.len();
            if reaches_corners {
                let first = graph.first_corners[child.block][child.best];
                child.belief.iter().for_each(|(place, p)| self.by_corners[first + *place as usize] += flow * p);
                work += 2 * child.belief.len();
            }
        }
        work
    }
}
