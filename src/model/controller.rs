//! Finite-state controllers: policies that are the same at every step, and so fit any horizon.

use super::policy::{Edges, Node};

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

    /// Whether every action exists, and every edge leads to a node.
    pub fn fits(&self, actions: usize) -> bool {
        let mut targets = self.nodes.iter().flat_map(|node| node.next.values()).chain(self.start.values());
        !self.nodes.is_empty()
            && self.nodes.iter().all(|node| node.action < actions)
            && targets.all(|target| *target < self.nodes.len())
    }
}
