//! Local search for a good policy: it disturbs the best so far, and improves it again. It only proposes.
//!
//! A policy with a short window is also one with a longer. So the search starts with a window of 1, and lengthens it
//! as long as all the windows can be listed.

use super::graph::{Actions, Graph, Tables};
use super::sweep::{CLEARLY_MORE, Rounded, Sweeper};
use crate::base::budget::{Budget, Decided};
use crate::base::{Rng, seeded};
use crate::solve::plan::Process;
use rand::RngExt;
use rand::seq::IndexedRandom;
use std::sync::Arc;

/// Sweeps in one climb.
const MOST_SWEEPS: usize = 30;
/// The noise of a sweep that is only to give a belief to every window.
const LEAST_NOISE: f64 = 1e-7;
/// A window that was changed on purpose keeps its action for this many sweeps, while the others adapt.
const HELD_SWEEPS: usize = 2;
/// Climbs with a window before it is lengthened.
const CLIMBS_PER_WINDOW: usize = 8;
/// The search ends after this many climbs in vain for each step.
const PATIENCE: usize = 1000;

pub struct LocalSearch<'p> {
    process: &'p Process,
    rounded: Arc<Rounded>,
    sweeper: Sweeper,
    /// The longest window that may yet be listed.
    longest: usize,
    /// The last policy that was as good as any before it, and its value.
    best: (Actions, f64),
    /// The value of the last policy that was proposed with this window.
    proposed: f64,
    climbs: usize,
    climbs_in_vain: usize,
    /// Products so far, and those that have been allowed.
    work: u64,
    allowed: u64,
    rng: Rng,
}

/// Where a climb starts.
struct Start {
    actions: Actions,
    noise: f64,
    held: Vec<(usize, usize)>,
}

fn first_actions(graph: &Graph) -> Actions {
    graph.layers.iter().map(|layer| vec![0; layer.windows.len()]).collect()
}

impl<'p> LocalSearch<'p> {
    pub fn new(process: &'p Process, window: usize, budget: &Budget) -> Decided<Self> {
        let (rounded, graph) = (Arc::new(Rounded::new(process, budget)?), Graph::new(process, 1, budget)?);
        Ok(Self {
            process,
            best: (first_actions(&graph), f64::NEG_INFINITY),
            sweeper: Sweeper::new(graph, rounded.clone()),
            rounded,
            longest: window,
            proposed: f64::NEG_INFINITY,
            climbs: 0,
            climbs_in_vain: 0,
            work: 0,
            allowed: 0,
            rng: seeded(0),
        })
    }

    /// Searches until its work from the start is `total`, or the budget ends.
    pub fn run(&mut self, total: u64, budget: &Budget) {
        self.allowed = total;
        while self.work < total && self.climbs_in_vain < PATIENCE * self.process.horizon() && !budget.is_spent() {
            if self.climbs >= CLIMBS_PER_WINDOW && self.sweeper.graph.window < self.longest {
                self.lengthen(budget);
            }
            // A climb that is cut short has kept what it found.
            _ = self.disturbed(budget).and_then(|start| self.climb(start, budget));
        }
    }

    /// Climbs from the best policy, with the actions that some tables give for this window. It may borrow work
    /// from the next run.
    pub fn try_tables(&mut self, tables: &Tables, window: usize, budget: &Budget) {
        if window == self.sweeper.graph.window && self.work < 2 * self.allowed {
            let mut actions = self.best.0.clone();
            self.sweeper.graph.overlay(&mut actions, tables, window);
            let held = Vec::new();
            _ = self.climb(Start { actions, noise: LEAST_NOISE, held }, budget);
        }
    }

    /// The window and tables of the best policy, if it is new.
    pub fn proposal(&mut self) -> Option<(usize, Tables)> {
        let (graph, (actions, value)) = (&self.sweeper.graph, &self.best);
        (*value > self.proposed * CLEARLY_MORE).then(|| {
            self.proposed = *value;
            (graph.window, graph.tables(actions))
        })
    }

    fn lengthen(&mut self, budget: &Budget) {
        let shorter = &self.sweeper.graph;
        let Ok(graph) = Graph::new(self.process, shorter.window + 1, budget) else {
            self.longest = shorter.window;
            return;
        };
        let mut actions = first_actions(&graph);
        graph.overlay(&mut actions, &shorter.tables(&self.best.0), shorter.window);
        self.sweeper = Sweeper::new(graph, self.rounded.clone());
        (self.best.0, self.proposed, self.climbs, self.climbs_in_vain) = (actions, f64::NEG_INFINITY, 0, 0);
    }

    /// The best policy with more or less of it drawn anew.
    fn disturbed(&mut self, budget: &Budget) -> Decided<Start> {
        let mut start = Start { actions: self.best.0.clone(), noise: LEAST_NOISE, held: Vec::new() };
        let (rng, actions) = (&mut self.rng, self.process.choices(0, 0).len());
        let step = rng.random_range(0..self.process.horizon());
        match self.climbs % 8 {
            0 => start.noise = 1.0,
            1 => start.noise = rng.random(),
            2 => {
                start.actions.iter_mut().flatten().for_each(|action| *action = rng.random_range(0..actions));
                start.noise = rng.random::<f64>().powi(4).max(LEAST_NOISE);
            }
            3 | 4 => {
                let (steps, share) = (rng.random_range(1..=self.sweeper.graph.window + 1), rng.random());
                for action in start.actions[step..].iter_mut().take(steps).flatten() {
                    if rng.random_bool(share) {
                        *action = rng.random_range(0..actions);
                    }
                }
            }
            _ => {
                self.sweeper.forward(&start.actions, 0.0, budget)?;
                let count = rng.random_range(1..=3);
                start.held = self.sweeper.reached(step).sample(rng, count).map(|w| (step, *w)).collect();
                start.held.iter().for_each(|&(_, w)| start.actions[step][w] = rng.random_range(0..actions));
            }
        }
        Ok(start)
    }

    /// Sweeps with falling noise, until the value no longer rises.
    fn climb(&mut self, Start { mut actions, mut noise, mut held }: Start, budget: &Budget) -> Decided<()> {
        (self.climbs, self.climbs_in_vain) = (self.climbs + 1, self.climbs_in_vain + 1);
        let mut last = f64::NEG_INFINITY;
        for sweep in 0..MOST_SWEEPS {
            if sweep == HELD_SWEEPS {
                held.clear();
            }
            self.work += self.sweeper.graph.work as u64;
            self.sweeper.forward(&actions, noise, budget)?;
            let value = self.sweeper.backward(&mut actions, &held, budget)?;
            if value > self.best.1 * CLEARLY_MORE {
                self.climbs_in_vain = 0;
            }
            if value * CLEARLY_MORE >= self.best.1 {
                self.best = (actions.clone(), value.max(self.best.1));
            }
            if noise <= LEAST_NOISE && held.is_empty() && value <= last * CLEARLY_MORE {
                break;
            }
            (last, noise) = (value, if noise > 0.01 { noise / 3.0 } else { LEAST_NOISE });
        }
        Ok(())
    }
}
