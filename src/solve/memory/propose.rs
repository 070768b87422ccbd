//! Policy improvement in floats, on a POMDP's own tables. It only proposes.
//!
//! The transition and the emission are applied one after the other. So a dense model costs far less than it does in
//! `sweep`, whose operators hold their products.

use super::graph::Tables;
use super::sweep::CLEARLY_MORE;
use crate::base::budget::{Budget, Decided, within};
use crate::exact::sparse::{Matrix, Sparse};
use crate::exact::{Q, approximate};
use crate::model::{Policy, Pomdp, SILENT, Table, Trace, shared};
use indexmap::IndexSet;
use itertools::Itertools;
use std::convert::Infallible;
use std::sync::Arc;

/// Products in one sweep with a window of 1, and in one sweep with each of the longer windows together.
const MOST_WORK: usize = 1 << 30;
const MOST_LONGER_WORK: usize = 1 << 25;
/// Numbers that a sweep holds, with the items of the windows.
const MOST_ENTRIES: usize = 20_000_000;
/// What it costs to list an item of a window, in products.
const ITEM_WORK: usize = 16;
/// For each sweep, the probability of an action drawn uniformly. It gives beliefs to the windows that the policy avoids.
const NOISES: [f64; 8] = [1.0, 0.3, 0.03, LEAST_NOISE, LEAST_NOISE, LEAST_NOISE, LEAST_NOISE, LEAST_NOISE];
const LEAST_NOISE: f64 = 1e-7;

/// Costs are negated.
struct Step {
    /// By previous action, if that matters: each observation, with the states that emit it.
    emissions: Arc<Vec<Sparse<Sparse<f64>>>>,
    /// By observation and action, if there are such rewards.
    observed: Arc<Vec<Sparse<f64>>>,
    /// By state and action.
    latent: Arc<Vec<Sparse<f64>>>,
    /// By action and state; none at the last step.
    transitions: Arc<Vec<Vec<Sparse<f64>>>>,
}

/// The windows of a step. Those of a group differ only in what is about to be forgotten. A *move* is a group with an
/// action, and its number is `group * actions + action`.
struct Layer {
    windows: Vec<Trace>,
    /// By window.
    groups: Vec<usize>,
    actions: Vec<usize>,
    moves: usize,
    /// By move of the step before, the window that each of its observations leads to.
    entered: Vec<Vec<usize>>,
    /// By move of the step before, the weight of each state before it emits.
    arrivals: Vec<Vec<f64>>,
}

pub struct Proposer {
    steps: Vec<Step>,
    initial: Vec<f64>,
    actions: usize,
    discount: f64,
    longer_work: usize,
}

fn float(x: &Q) -> f64 {
    approximate(x.numer(), x.denom())
}

fn rows(table: &Table, sign: f64) -> Vec<Sparse<f64>> {
    table.rows.iter().map(|row| row.iter().map(|(i, x)| (*i, sign * float(x))).collect()).collect()
}

impl Step {
    fn emission(&self, action: usize) -> &Sparse<Sparse<f64>> {
        &self.emissions[action.min(self.emissions.len() - 1)]
    }

    fn paid(&self, observation: usize, action: usize) -> f64 {
        self.observed.get(observation).map_or(0.0, |row| entry(row, action))
    }
}

fn entry(row: &[(usize, f64)], index: usize) -> f64 {
    crate::exact::sparse::entry(row, index).copied().unwrap_or(0.0)
}

impl Proposer {
    pub fn new(model: &Pomdp, budget: &Budget) -> Decided<Self> {
        let (horizon, states, sign) = (model.horizon(), model.states.len(), if model.minimise { -1.0 } else { 1.0 });
        let laws = |table: &Table| budget.check().map(|()| rows(table, 1.0));
        let emission = |t| match model.emissions(t) {
            Some(tables) => {
                tables.iter().map(|table| Ok(Matrix::from_rows(laws(table)?, 0).transposed().rows)).collect()
            }
            None => Decided::Ok(vec![vec![(SILENT, (0..states).map(|s| (s, 1.0)).collect())]]),
        };
        let emissions = shared(0..horizon, |t| model.emissions(t).map(Arc::as_ptr), emission)?;
        let transition = |t| model.transitions(t).iter().map(laws).collect::<Decided<_>>();
        let transitions = shared(0..horizon - 1, |t| Arc::as_ptr(model.transitions(t)), transition)?;
        let rewards =
            |table: Option<&Table>| Ok::<_, Infallible>(table.map_or_else(Vec::new, |table| rows(table, sign)));
        let (expected, seen) = (model.expected_rewards(budget)?, |t| model.reward.by_observation(t));
        let Ok(latent) = shared(0..horizon, |t| Arc::as_ptr(&expected[t]), |t| rewards(Some(&expected[t])));
        let Ok(observed) = shared(0..horizon, |t| seen(t).map(std::ptr::from_ref), |t| rewards(seen(t)));
        let step = |t: usize| Step {
            emissions: emissions[t].clone(),
            observed: observed[t].clone(),
            latent: latent[t].clone(),
            transitions: transitions.get(t).cloned().unwrap_or_default(),
        };
        let mut initial = vec![0.0; states];
        model.initial.iter().for_each(|(s, p)| initial[*s] = float(p));
        let (steps, actions) = ((0..horizon).map(step).collect(), model.shape.actions.len());
        Ok(Self { steps, initial, actions, discount: float(&model.discount), longer_work: 0 })
    }

    /// The best policy of a few sweeps, or of those that end within the budget.
    pub fn policy(&mut self, window: usize, budget: &Budget) -> Decided<Policy> {
        let mut layers = self.layers(window, budget)?;
        let mut best: Option<(f64, Vec<Vec<usize>>)> = None;
        for noise in NOISES {
            let swept = self.forward(&mut layers, noise, budget).and_then(|()| self.backward(&mut layers, budget));
            let is_better = |value: f64, old: f64| value - old > old.abs() * (CLEARLY_MORE - 1.0);
            match swept {
                Ok(value) if best.as_ref().is_none_or(|(old, _)| is_better(value, *old)) => {
                    best = Some((value, layers.iter().map(|layer| layer.actions.clone()).collect()));
                }
                Ok(_) if noise > LEAST_NOISE => {}
                Err(cause) if best.is_none() => return Err(cause),
                _ => break,
            }
        }
        let (_, actions) = best.expect("the first sweep has ended");
        Ok(Policy::from_tables(window, self.tables(&layers, &actions)))
    }

    fn layers(&mut self, window: usize, budget: &Budget) -> Decided<Vec<Layer>> {
        let (states, mut layers, mut entries, mut work) = (self.initial.len(), Vec::new(), 0, 0);
        // For each move of the step before, what is kept of its window, and its action.
        let mut stems = vec![Trace(Vec::new())];
        for step in &self.steps {
            let (mut windows, mut entered) = (IndexSet::new(), Vec::new());
            for (number, stem) in stems.iter().enumerate() {
                let emission = step.emission(number % self.actions);
                let place = |(o, _): &(usize, _)| windows.insert_full(stem.then(&[*o]).window(window)).0;
                entered.push(emission.iter().map(place).collect_vec());
                let items = emission.len() * (stem.0.len() + 8);
                let scores = self.actions * emission.iter().map(|(_, states)| states.len()).sum::<usize>();
                (entries, work) = (entries + items, work + ITEM_WORK * items + scores);
                self.admit(window, entries, work, budget)?;
            }
            let mut kept = IndexSet::new();
            let groups =
                windows.iter().map(|seen: &Trace| kept.insert_full(seen.suffix(window - 1).to_vec()).0).collect();
            let moves = kept.len() * self.actions;
            entries += moves * states + windows.len() * self.actions;
            work += moves * states + kept.len() * step.transitions.iter().flatten().map(Vec::len).sum::<usize>();
            self.admit(window, entries, work, budget)?;
            // An action stays in the window only after an observation that does.
            let stem = |(kept, action): (&Vec<usize>, usize)| {
                Trace(if kept.is_empty() { Vec::new() } else { [kept, &[action][..]].concat() })
            };
            stems = kept.iter().cartesian_product(0..self.actions).map(stem).collect();
            let (actions, windows) = (vec![0; windows.len()], windows.into_iter().collect());
            layers.push(Layer { windows, groups, actions, moves, entered, arrivals: Vec::new() });
        }
        self.longer_work += if window > 1 { work } else { 0 };
        Ok(layers)
    }

    fn admit(&self, window: usize, entries: usize, work: usize, budget: &Budget) -> Decided<()> {
        let most_work = if window == 1 { MOST_WORK } else { MOST_LONGER_WORK - self.longer_work };
        within(work, most_work, "products in a sweep over the windows")?;
        within(entries, MOST_ENTRIES, "numbers for the windows")?;
        budget.check()
    }

    /// Finds the arrivals of each step.
    fn forward(&self, layers: &mut [Layer], noise: f64, budget: &Budget) -> Decided<()> {
        let (zeros, mut arrivals) = (vec![0.0; self.initial.len()], vec![self.initial.clone()]);
        for (step, layer) in self.steps.iter().zip(layers) {
            let mut taken = vec![zeros.clone(); layer.moves];
            for (number, (arrival, windows)) in arrivals.iter().zip(&layer.entered).enumerate() {
                for ((_, states), &w) in step.emission(number % self.actions).iter().zip(windows) {
                    let sum = &mut taken[layer.groups[w] * self.actions + layer.actions[w]];
                    states.iter().for_each(|&(s, chance)| sum[s] += arrival[s] * chance);
                }
            }
            layer.arrivals = std::mem::take(&mut arrivals);
            for group in taken.chunks(self.actions) {
                let drawn = |s: usize| group.iter().map(|own| own[s]).sum::<f64>() * noise / self.actions as f64;
                let drawn = (0..zeros.len()).map(drawn).collect_vec();
                for (own, transition) in group.iter().zip(&*step.transitions) {
                    let mut arrival = zeros.clone();
                    for (s, row) in transition.iter().enumerate() {
                        let weight = (1.0 - noise) * own[s] + drawn[s];
                        row.iter().for_each(|&(next, chance)| arrival[next] += weight * chance);
                    }
                    arrivals.push(arrival);
                    budget.check()?;
                }
            }
        }
        Ok(())
    }

    /// Gives each window its best action, from the last step back. Returns the new policy's value.
    fn backward(&self, layers: &mut [Layer], budget: &Budget) -> Decided<f64> {
        // By move of the step before and state, the value before the emission.
        let mut later: Vec<Vec<f64>> = Vec::new();
        for (step, layer) in self.steps.iter().zip(layers).rev() {
            let worth = |number: usize, s: usize| {
                let action = number % self.actions;
                let row = step.transitions.get(action).map_or(&[][..], |transition| &transition[s]);
                let ahead: f64 = row.iter().map(|&(next, chance)| chance * later[number][next]).sum();
                entry(&step.latent[s], action) + self.discount * ahead
            };
            let of_move = |number| budget.check().map(|()| (0..self.initial.len()).map(|s| worth(number, s)).collect());
            let values: Vec<Vec<f64>> = (0..layer.moves).map(of_move).try_collect()?;
            self.choose(step, layer, &values);
            let before_emission = |(number, windows): (usize, &Vec<usize>)| {
                let mut sum = vec![0.0; self.initial.len()];
                for ((o, states), &w) in step.emission(number % self.actions).iter().zip(windows) {
                    let action = layer.actions[w];
                    let (paid, value) = (step.paid(*o, action), &values[layer.groups[w] * self.actions + action]);
                    states.iter().for_each(|&(s, chance)| sum[s] += chance * (paid + value[s]));
                }
                sum
            };
            later = layer.entered.iter().enumerate().map(before_emission).collect();
        }
        Ok(self.initial.iter().zip(&later[0]).map(|(p, value)| p * value).sum())
    }

    /// `values` are by move and state.
    fn choose(&self, step: &Step, layer: &mut Layer, values: &[Vec<f64>]) {
        let mut scores = vec![vec![0.0; self.actions]; layer.windows.len()];
        for (number, (arrival, windows)) in layer.arrivals.iter().zip(&layer.entered).enumerate() {
            for ((o, states), &w) in step.emission(number % self.actions).iter().zip(windows) {
                for (action, score) in scores[w].iter_mut().enumerate() {
                    let (paid, value) = (step.paid(*o, action), &values[layer.groups[w] * self.actions + action]);
                    *score += states.iter().map(|&(s, chance)| arrival[s] * chance * (paid + value[s])).sum::<f64>();
                }
            }
        }
        for (own, scores) in layer.actions.iter_mut().zip(scores) {
            *own =
                (0..self.actions).fold(*own, |best, action| if scores[action] > scores[best] { action } else { best });
        }
    }

    /// A policy's tables, for the windows that its own moves lead to.
    fn tables(&self, layers: &[Layer], actions: &[Vec<usize>]) -> Tables {
        let mut moves = vec![0];
        let table = |(layer, actions): (&Layer, &Vec<usize>)| {
            let reached = moves.iter().flat_map(|&number| &layer.entered[number]).copied().unique().collect_vec();
            moves = reached.iter().map(|&w| layer.groups[w] * self.actions + actions[w]).unique().collect();
            reached.iter().map(|&w| (layer.windows[w].clone(), actions[w])).collect()
        };
        layers.iter().zip(actions).map(table).collect()
    }
}
