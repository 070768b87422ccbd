//! Plans that share their continuations, and the policies they stand for.

use crate::model::Policy;
use crate::model::policy::{Edges, Node};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;

/// An action, and what to do after each observation. After any other, any policy will do.
#[derive(Debug, Default)]
pub struct Plan {
    pub action: usize,
    pub next: Vec<(usize, Arc<Plan>)>,
}

/// The policy that follows a plan after each first observation.
pub fn policy(roots: &[(usize, Arc<Plan>)], horizon: usize) -> Policy {
    let mut layers =
        Layers { nodes: vec![Vec::new(); horizon], seen: FxHashMap::default(), equal: FxHashMap::default() };
    let start = layers.edges(roots, 0);
    for nodes in layers.nodes.iter_mut().filter(|nodes| nodes.is_empty()) {
        nodes.push(Node { action: 0, next: Edges::new() });
    }
    Policy::from_graph(start, layers.nodes)
}

/// About the memory of some plans and all their continuations.
pub fn bytes<'a>(plans: impl Iterator<Item = &'a Plan>) -> usize {
    let (mut open, mut seen, mut bytes) = (plans.collect::<Vec<_>>(), FxHashSet::default(), 0);
    while let Some(plan) = open.pop() {
        if seen.insert(std::ptr::from_ref(plan)) {
            bytes += 64 + 16 * plan.next.len();
            open.extend(plan.next.iter().map(|(_, next)| &**next));
        }
    }
    bytes
}

struct Layers {
    nodes: Vec<Vec<Node>>,
    seen: FxHashMap<(usize, *const Plan), usize>,
    equal: FxHashMap<(usize, Node), usize>,
}

impl Layers {
    fn edges(&mut self, plans: &[(usize, Arc<Plan>)], step: usize) -> Edges {
        plans.iter().map(|(observation, plan)| (*observation, self.node(plan, step))).collect()
    }

    fn node(&mut self, plan: &Arc<Plan>, step: usize) -> usize {
        if let Some(&found) = self.seen.get(&(step, Arc::as_ptr(plan))) {
            return found;
        }
        let node = Node { action: plan.action, next: self.edges(&plan.next, step + 1) };
        let index = *self.equal.entry((step, node)).or_insert_with_key(|(_, node)| {
            self.nodes[step].push(node.clone());
            self.nodes[step].len() - 1
        });
        self.seen.insert((step, Arc::as_ptr(plan)), index);
        index
    }
}
