//! Episodes as a tree of their beginnings, so that EM works on each only once.

use super::first_best;
use super::paid::Paid;
use crate::learn::episodes::Episodes;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

/// The rewards of an action at a step that the likelihood tells apart. Another counts as the nearest.
pub const LEVELS: usize = 16;

/// How a history goes on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Edge {
    pub parent: u32,
    pub action: u32,
    pub level: u32,
    pub symbol: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Node {
    pub edge: Edge,
    /// The observation before the action.
    pub before: u32,
    /// The episodes that came here, and those of them that went no further.
    pub count: u32,
    pub ended: u32,
    /// The sum of their rewards on the edge.
    pub rewards: f64,
}

/// The histories that end with one move.
#[derive(Serialize, Deserialize)]
pub struct Layer {
    pub nodes: Vec<Node>,
    pub paid: Paid,
    /// For each action.
    levels: Vec<Vec<f32>>,
    #[serde(skip)]
    places: FxHashMap<Edge, u32>,
}

#[derive(Serialize, Deserialize)]
pub struct Histories {
    /// One for each move of a [`Latent`](super::Latent).
    pub layers: Vec<Layer>,
    pub episodes: u64,
    pub actions: usize,
    pub symbols: usize,
}

impl Layer {
    pub fn levels(&self) -> usize {
        self.levels.iter().map(Vec::len).max().unwrap_or(0)
    }

    fn level(&mut self, action: usize, reward: f32) -> u32 {
        let known = &mut self.levels[action];
        if known.len() < LEVELS && !known.contains(&reward) {
            known.push(reward);
        }
        first_best(known.iter().map(|level| -f64::from(level - reward).abs())).0 as u32
    }

    fn place(&mut self, edge: Edge, before: u32) -> u32 {
        if self.places.is_empty() {
            self.places = self.nodes.iter().map(|node| node.edge).zip(0..).collect();
        }
        *self.places.entry(edge).or_insert_with(|| {
            self.nodes.push(Node { edge, before, count: 0, ended: 0, rewards: 0.0 });
            self.nodes.len() as u32 - 1
        })
    }
}

impl Histories {
    pub fn new(horizon: usize, actions: usize, symbols: usize) -> Self {
        let layer = |_| Layer {
            nodes: Vec::new(),
            paid: Paid::new(symbols * actions),
            levels: vec![Vec::new(); actions],
            places: FxHashMap::default(),
        };
        Self { layers: (0..=horizon).map(layer).collect(), episodes: 0, actions, symbols }
    }

    /// Adds episodes that were played for `steps` actions. What is shown after the last step of
    /// the horizon is dropped, since no action can follow it.
    pub fn add(&mut self, seen: &Episodes, steps: usize) {
        let horizon = self.layers.len() - 1;
        for lane in 0..seen.count {
            let (mut parent, mut before) = (0, 0);
            for (t, layer) in self.layers[..=steps].iter_mut().enumerate() {
                let (action, reward) =
                    if t == 0 { (0, 0.0) } else { (seen.actions[t - 1][lane], seen.rewards[t - 1][lane]) };
                let (level, symbol) =
                    (layer.level(action as usize, reward), if t == horizon { 0 } else { seen.symbols[t][lane] });
                layer.paid.add(before as usize * self.actions + action as usize, reward);
                (parent, before) = (layer.place(Edge { parent, action, level, symbol }, before), symbol);
                let node = &mut layer.nodes[parent as usize];
                node.count += 1;
                node.ended += u32::from(t == steps);
                node.rewards += f64::from(reward);
            }
        }
        self.episodes += seen.count as u64;
    }

    /// The layers whose likelihood depends on the model.
    pub fn informative(&self) -> &[Layer] {
        let is_idle = self.layers.last().is_some_and(|last| !last.paid.is_latent);
        &self.layers[..self.layers.len() - usize::from(is_idle)]
    }

    /// The nodes that a sweep visits.
    pub fn nodes(&self) -> usize {
        self.informative().iter().map(|layer| layer.nodes.len()).sum()
    }

    /// A bound on the nodes after some more episodes.
    pub fn nodes_after(&self, episodes: usize) -> usize {
        let mut possible = 1usize;
        let bound = |(t, layer): (usize, &Layer)| {
            possible = possible.saturating_mul(self.symbols * if t == 0 { 1 } else { self.actions * LEVELS });
            possible.min(layer.nodes.len() + episodes)
        };
        self.layers.iter().enumerate().map(bound).sum()
    }
}
