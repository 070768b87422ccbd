//! A policy that remembers the whole history, as a node of a layered graph.

use crate::learn::episodes::Episodes;
use crate::learn::lanes::{Words, each};
use crate::learn::learner::Agent;
use crate::model::policy::{Edges, Form, Node};
use crate::model::{Policy, SILENT};

pub struct GraphAgent {
    policy: Policy,
    horizon: usize,
    silent_start: bool,
}

impl GraphAgent {
    /// A silent start is the observation [`SILENT`] in `start`.
    pub fn new(start: Edges, steps: Vec<Vec<Node>>) -> Self {
        Self {
            horizon: steps.len(),
            silent_start: start.contains_key(&SILENT),
            policy: Policy(Form::Graph { start, steps }),
        }
    }
}

impl Agent for GraphAgent {
    fn window(&self) -> usize {
        self.horizon
    }

    fn act(&self, step: usize, seen: &Episodes) -> Words {
        each(|lane| {
            let symbol = |t: usize| seen.symbols[t][lane] as usize;
            let first = self.policy.begin(if self.silent_start { SILENT } else { symbol(0) });
            let memory = (0..step).fold(first, |memory, t| self.policy.advance(t, &memory, symbol(t + 1)));
            self.policy.action(step, &memory) as u32
        })
    }

    fn policy(&self) -> Option<Policy> {
        Some(self.policy.clone())
    }
}
