//! All the windows that some policy may meet, and where each action leads from them.

use crate::base::budget::{Budget, Decided, within};
use crate::model::Trace;
use crate::solve::plan::Process;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// Products in one sweep over the graph.
const MOST_WORK: usize = 60_000_000;
/// Numbers that a sweep holds, with the items of the windows.
const MOST_ENTRIES: usize = 10_000_000;

/// An action for each window of each layer.
pub type Actions = Vec<Vec<usize>>;
/// For each step, an action for some windows.
pub type Tables = Vec<BTreeMap<Trace, usize>>;

pub struct Window {
    pub seen: Trace,
    pub group: usize,
}

/// Windows that differ only in what is about to be forgotten, and so have the same future.
pub struct Group {
    pub context: usize,
    pub width: usize,
    /// By action and branch, the window of the next step.
    pub next: Vec<Vec<usize>>,
}

#[derive(Default)]
pub struct Layer {
    pub windows: Vec<Window>,
    pub groups: Vec<Group>,
}

/// The first layer has a window for each root of the process, in the same order.
pub struct Graph {
    pub window: usize,
    pub layers: Vec<Layer>,
    /// Products in one sweep over it.
    pub work: usize,
    entries: usize,
}

/// The windows of a layer as they are met, with their contexts.
#[derive(Default)]
struct Met {
    windows: Vec<(Trace, usize)>,
    places: FxHashMap<Trace, usize>,
}

impl Met {
    fn place(&mut self, seen: Trace, context: usize) -> usize {
        *self.places.entry(seen).or_insert_with_key(|seen| {
            self.windows.push((seen.clone(), context));
            self.windows.len() - 1
        })
    }
}

impl Graph {
    pub fn new(process: &Process, window: usize, budget: &Budget) -> Decided<Self> {
        let mut graph = Self { window, layers: Vec::new(), work: 0, entries: 0 };
        let mut windows = process.roots.iter().map(|root| (Trace(vec![root.observation]), root.context)).collect();
        for _ in 0..process.horizon() {
            windows = graph.add_layer(process, windows, budget)?;
        }
        Ok(graph)
    }

    /// Returns the windows of the layer after it.
    fn add_layer(
        &mut self,
        process: &Process,
        windows: Vec<(Trace, usize)>,
        budget: &Budget,
    ) -> Decided<Vec<(Trace, usize)>> {
        let (mut layer, mut groups, mut met) = (Layer::default(), FxHashMap::default(), Met::default());
        for (seen, context) in windows {
            let choices = process.choices(self.layers.len(), context);
            let width = choices[0].reward.len();
            let group = *groups.entry((seen.suffix(self.window - 1).to_vec(), context)).or_insert(layer.groups.len());
            if group == layer.groups.len() {
                budget.check()?;
                let (before, mut next) = (met.windows.len(), Vec::new());
                for (action, choice) in choices.iter().enumerate() {
                    let after = |observation| seen.then(&[action, observation]).window(self.window);
                    let targets =
                        choice.branches.iter().map(|branch| met.place(after(branch.observation), branch.context));
                    next.push(targets.collect());
                    self.work += choice.branches.iter().map(|branch| branch.entries.len() + 4).sum::<usize>();
                    self.entries += choice.branches.len() + width + 4;
                }
                self.entries += (met.windows.len() - before) * (seen.0.len() + 16);
                layer.groups.push(Group { context, width, next });
            }
            self.work += choices.len() * (width + 2);
            self.entries += width;
            within(self.work, MOST_WORK, "products in a sweep over the windows")?;
            within(self.entries, MOST_ENTRIES, "numbers for the windows")?;
            layer.windows.push(Window { seen, group });
        }
        self.layers.push(layer);
        Ok(met.windows)
    }

    /// A policy's tables, for the windows that it may meet.
    pub fn tables(&self, actions: &Actions) -> Tables {
        let mut reached = (0..self.layers[0].windows.len()).collect_vec();
        let table = |(layer, actions): (&Layer, &Vec<usize>)| {
            let table = reached.iter().map(|&w| (layer.windows[w].seen.clone(), actions[w])).collect();
            let moves = reached.iter().map(|&w| (layer.windows[w].group, actions[w])).unique();
            reached = moves.flat_map(|(group, action)| &layer.groups[group].next[action]).copied().unique().collect();
            table
        };
        self.layers.iter().zip(actions).map(table).collect()
    }

    /// Takes over the actions that some tables give, for a window that is no longer than this graph's.
    pub fn overlay(&self, actions: &mut Actions, tables: &Tables, window: usize) {
        for ((layer, actions), table) in self.layers.iter().zip(actions).zip(tables) {
            for (own, action) in layer.windows.iter().zip(actions) {
                *action = table.get(&own.seen.window(window)).copied().unwrap_or(*action);
            }
        }
    }
}
