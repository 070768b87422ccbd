//! Finite-state controllers: policies that are the same at every step, and so fit any horizon.

use super::Policy;
use super::policy::{Edges, Form, Node};
use rustc_hash::FxHashMap;

/// The most edges of a controller that is written out step by step.
const MOST_UNROLLED_EDGES: usize = 1_000_000;

/// The first observation picks a node. A node names an action, and the next node for each observation after it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Controller {
    pub start: Edges,
    pub nodes: Vec<Node>,
}

impl Controller {
    /// The controller that always takes the first action.
    pub fn blind() -> Self {
        Self { start: Edges::new(), nodes: vec![Node { action: 0, next: Edges::new() }] }
    }

    /// The same policy for one horizon, step by step unless that is too large. No edge that can be taken is left out.
    pub fn unrolled(&self, horizon: usize) -> Policy {
        // The controller's nodes at the next step, in the order in which they are met.
        let renumbered = |edges: &Edges, (numbers, met): &mut (FxHashMap<usize, usize>, Vec<usize>)| {
            let mut number = |node: usize| {
                *numbers.entry(node).or_insert_with(|| {
                    met.push(node);
                    met.len() - 1
                })
            };
            // A step needs a node, even if no edge leads to it.
            if edges.is_empty() {
                number(0);
            }
            edges.iter().map(|(observation, node)| (*observation, number(*node))).collect::<Edges>()
        };
        let (mut next, mut steps, mut edges) = (Default::default(), Vec::new(), 0);
        let start = renumbered(&self.start, &mut next);
        for step in 1..=horizon {
            let (_, layer) = std::mem::take(&mut next);
            edges += layer.iter().map(|node| self.nodes[*node].next.len() + 2).sum::<usize>();
            if edges > MOST_UNROLLED_EDGES {
                return self.clone().into();
            }
            let copy = |node: usize| {
                let Node { action, next: edges } = &self.nodes[node];
                Node { action: *action, next: if step < horizon { renumbered(edges, &mut next) } else { Edges::new() } }
            };
            steps.push(layer.into_iter().map(copy).collect());
        }
        Policy::from_graph(start, steps)
    }

    /// Whether every action exists, and every edge leads to a node.
    pub fn fits(&self, actions: usize) -> bool {
        let mut targets = self.nodes.iter().flat_map(|node| node.next.values()).chain(self.start.values());
        !self.nodes.is_empty()
            && self.nodes.iter().all(|node| node.action < actions)
            && targets.all(|target| *target < self.nodes.len())
    }
}

impl From<Controller> for Policy {
    fn from(controller: Controller) -> Self {
        Self(Form::Controller(controller))
    }
}
