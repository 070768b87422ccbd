//! Policies: tables of windows, which may be randomised, graphs and controllers.

use super::{Controller, Shape, Trace};
use crate::base::error::{Error, Result};
use crate::exact::sparse::Sparse;
use crate::exact::{Q, Z, common_denominator};
use itertools::Either;
use num_traits::One;
use std::collections::BTreeMap;
use std::sync::LazyLock;

/// The most entries of a policy that is written as a table.
pub const MOST_ENTRIES: usize = 100_000;
/// The most observations and actions in all the keys of such a table.
const MOST_KEY_ITEMS: usize = 8_000_000;

static SURE: LazyLock<Q> = LazyLock::new(Q::one);

/// A policy for a model of one shape. Those that are computed are deterministic, and one that is read may be randomised.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Policy(pub(crate) Form);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Form {
    /// An action for each window of each step; action 0 for a window left out.
    Table { window: usize, steps: Vec<BTreeMap<Trace, usize>> },
    /// A layer of nodes for each step, entered by the first observation.
    Graph { start: Edges, steps: Vec<Vec<Node>> },
    /// As a table, but with a law of the actions for each window.
    Randomised { window: usize, steps: Vec<BTreeMap<Trace, Sparse<Q>>> },
    /// As a graph, but with the same nodes at every step.
    Controller(Controller),
}

/// The node of the next layer for each observation; node 0 for one left out.
pub type Edges = BTreeMap<usize, usize>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Node {
    pub action: usize,
    pub next: Edges,
}

/// All that a policy remembers: a window, or a node.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Memory {
    Window(Trace),
    Node(usize),
}

impl Policy {
    /// The policy that always takes action 0.
    pub(crate) fn first_action(window: usize, horizon: usize) -> Self {
        Self(Form::Table { window, steps: vec![BTreeMap::new(); horizon] })
    }

    /// A table of actions, if each law is sure of one.
    pub(crate) fn from_laws(window: usize, steps: Vec<BTreeMap<Trace, Sparse<Q>>>) -> Self {
        if steps.iter().flat_map(BTreeMap::values).any(|law| law.len() > 1) {
            return Self(Form::Randomised { window, steps });
        }
        let table = |laws: BTreeMap<Trace, Sparse<Q>>| laws.into_iter().map(|(seen, law)| (seen, law[0].0)).collect();
        Self(Form::Table { window, steps: steps.into_iter().map(table).collect() })
    }

    /// Whether it draws some action at random.
    pub fn is_randomised(&self) -> bool {
        matches!(self.0, Form::Randomised { .. })
    }

    pub(crate) fn fits(&self, shape: &Shape) -> bool {
        let (horizon, highest) = match &self.0 {
            Form::Table { steps, .. } => (steps.len(), steps.iter().flat_map(BTreeMap::values).copied().max()),
            Form::Graph { steps, .. } => (steps.len(), steps.iter().flatten().map(|node| node.action).max()),
            Form::Randomised { steps, .. } => {
                (steps.len(), steps.iter().flat_map(BTreeMap::values).flatten().map(|(action, _)| *action).max())
            }
            Form::Controller(controller) => return controller.fits(shape.actions.len()),
        };
        horizon == shape.horizon && highest.is_none_or(|action| action < shape.actions.len())
    }

    pub(crate) fn require_fit(&self, shape: &Shape) -> Result<()> {
        if !self.fits(shape) {
            return Err(Error::new("the policy has another horizon than the model, or an action that the model lacks"));
        }
        Ok(())
    }

    /// The memory after the first observation.
    pub(crate) fn begin(&self, observation: usize) -> Memory {
        match &self.0 {
            Form::Table { .. } | Form::Randomised { .. } => Memory::Window(Trace(vec![observation])),
            Form::Graph { start, .. } | Form::Controller(Controller { start, .. }) => follow(start, observation),
        }
    }

    /// The action of a deterministic policy.
    pub(crate) fn action(&self, step: usize, memory: &Memory) -> usize {
        match (&self.0, memory) {
            (Form::Table { steps, .. }, Memory::Window(window)) => steps[step].get(window).copied().unwrap_or(0),
            (Form::Graph { steps, .. }, Memory::Node(node)) => steps[step][*node].action,
            (Form::Controller(controller), Memory::Node(node)) => controller.nodes[*node].action,
            _ => unreachable!("the policy is deterministic, and it made the memory"),
        }
    }

    /// The actions that it may take, with their probabilities.
    pub(crate) fn law(&self, step: usize, memory: &Memory) -> impl Iterator<Item = (usize, &Q)> {
        let sure = |action| Either::Left(std::iter::once((action, &*SURE)));
        let (Form::Randomised { steps, .. }, Memory::Window(window)) = (&self.0, memory) else {
            return sure(self.action(step, memory));
        };
        steps[step].get(window).map_or_else(|| sure(0), |law| Either::Right(law.iter().map(|(action, p)| (*action, p))))
    }

    /// The common denominator of its probabilities at a step.
    pub(crate) fn denominator(&self, step: usize) -> Z {
        let Form::Randomised { steps, .. } = &self.0 else { return Z::one() };
        common_denominator(steps[step].values().flatten().map(|(_, p)| p))
    }

    /// The memory of a deterministic policy after it has acted at `step` and seen the next observation.
    pub(crate) fn advance(&self, step: usize, memory: &Memory, observation: usize) -> Memory {
        self.after(step, memory, [self.action(step, memory), observation])
    }

    /// The memory after this action at `step`, and the next observation.
    pub(crate) fn after(&self, step: usize, memory: &Memory, [action, observation]: [usize; 2]) -> Memory {
        match (&self.0, memory) {
            (Form::Table { window, .. } | Form::Randomised { window, .. }, Memory::Window(seen)) => {
                Memory::Window(seen.then(&[action, observation]).window(*window))
            }
            (Form::Graph { steps, .. }, Memory::Node(node)) => follow(&steps[step][*node].next, observation),
            (Form::Controller(controller), Memory::Node(node)) => follow(&controller.nodes[*node].next, observation),
            _ => unreachable!("a memory belongs to the policy that made it"),
        }
    }

    /// A graph whose edges cover every observation that can occur, as a table of whole histories
    /// if that is small enough.
    pub(crate) fn from_graph(start: Edges, steps: Vec<Vec<Node>>) -> Self {
        let mut layer: Vec<(Trace, usize)> = start.iter().map(|(o, node)| (Trace(vec![*o]), *node)).collect();
        let (mut tables, mut entries, mut items) = (Vec::new(), layer.len(), 0);
        for (t, nodes) in steps.iter().enumerate() {
            let following: usize = layer.iter().map(|(_, node)| nodes[*node].next.len()).sum();
            (entries, items) = (entries + following, items + following * (2 * t + 3));
            if entries > MOST_ENTRIES || items > MOST_KEY_ITEMS {
                return Self(Form::Graph { start, steps });
            }
            tables.push(layer.iter().map(|(history, node)| (history.clone(), nodes[*node].action)).collect());
            let extended = layer.iter().flat_map(|(history, node)| {
                let Node { action, next } = &nodes[*node];
                next.iter().map(move |(o, node)| (history.then(&[*action, *o]), *node))
            });
            layer = extended.collect();
        }
        Self(Form::Table { window: steps.len(), steps: tables })
    }

    /// The policy of tables that hold every window that it can meet, as a graph if they are large.
    pub(crate) fn from_tables(window: usize, tables: Vec<BTreeMap<Trace, usize>>) -> Self {
        if tables.iter().map(BTreeMap::len).sum::<usize>() <= MOST_ENTRIES {
            return Self(Form::Table { window, steps: tables });
        }
        Self::graph_of(window, &tables)
    }

    /// Windows share a node if they have the same action and leave the same stem: the next window
    /// without its last observation.
    pub(crate) fn graph_of(window: usize, tables: &[BTreeMap<Trace, usize>]) -> Self {
        let stem = |window: &Trace| window.0[..window.0.len() - 1].to_vec();
        let (mut steps, mut later) = (Vec::new(), BTreeMap::<Vec<usize>, Edges>::new());
        for table in tables.iter().rev() {
            let (mut nodes, mut numbers, mut entered) = (Vec::new(), BTreeMap::new(), BTreeMap::<_, Edges>::new());
            for (seen, &action) in table {
                let left = stem(&seen.then(&[action, 0]).window(window));
                let node = *numbers.entry((action, left)).or_insert_with_key(|(_, left)| {
                    nodes.push(Node { action, next: later.get(left).cloned().unwrap_or_default() });
                    nodes.len() - 1
                });
                entered.entry(stem(seen)).or_default().insert(seen.0[seen.0.len() - 1], node);
            }
            steps.insert(0, nodes);
            later = entered;
        }
        Self(Form::Graph { start: later.into_values().next().unwrap_or_default(), steps })
    }
}

fn follow(edges: &Edges, observation: usize) -> Memory {
    Memory::Node(edges.get(&observation).copied().unwrap_or(0))
}
