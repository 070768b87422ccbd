//! The tree of the histories that some member of a class allows, with each member's exact chance of each.

use crate::base::budget::{Budget, Decided, within};
use crate::exact::sparse::{self, Sparse};
use crate::exact::{Q, Z, count, sum};
use crate::model::policy::Form;
use crate::model::{Model, ObservableForm, Policy, Trace};
use itertools::Itertools;
use num_traits::{One, Zero};
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;

/// Words in the tree: its histories, their chances and their branches.
const MOST_WORDS: usize = 8_000_000;

/// A history that ends in an observation.
pub struct Node {
    pub step: usize,
    pub observation: usize,
    /// The history before, and the action that followed it.
    pub parent: Option<(usize, usize)>,
    pub window: usize,
}

/// Nodes and windows are numbered step by step.
pub struct Histories {
    pub horizon: usize,
    pub actions: usize,
    pub members: usize,
    /// The observations in a window.
    pub window_length: usize,
    pub nodes: Vec<Node>,
    /// The nodes of the first step.
    pub roots: Range<usize>,
    /// The step and the content of each window.
    pub windows: Vec<(usize, Trace)>,
    /// By node and action.
    children: Vec<Range<usize>>,
    /// By node and member: the chance of the observations, given the actions.
    chances: Vec<Q>,
    /// By window and action: the discounted reward, or the cost negated.
    gains: Vec<Q>,
}

/// A policy over whole histories, and its value in the member that it was made for.
pub struct Plan {
    pub value: Q,
    /// By node.
    pub actions: Vec<usize>,
}

/// A history that ends in an action, or the empty one.
struct Stem {
    parent: Option<(usize, usize)>,
    trace: Trace,
    /// Each member's vector for it.
    vectors: Vec<Sparse<Z>>,
}

impl Histories {
    /// The members agree in their interface, and in rewards that depend on the observation and action alone.
    pub fn new(class: &[Model], window_length: usize, budget: &Budget) -> Decided<Self> {
        let forms: Vec<_> = class.iter().map(|member| member.observable_form(budget)).try_collect()?;
        let mut tree = Self {
            horizon: class[0].horizon(),
            actions: class[0].actions(),
            members: class.len(),
            window_length: window_length.min(class[0].horizon()),
            nodes: Vec::new(),
            roots: 0..0,
            windows: Vec::new(),
            children: Vec::new(),
            chances: Vec::new(),
            gains: Vec::new(),
        };
        tree.grow(&forms, budget)?;
        tree.gains = tree.gains_in(&class[0]);
        Ok(tree)
    }

    fn grow(&mut self, forms: &[ObservableForm], budget: &Budget) -> Decided<()> {
        let starts = forms.iter().map(|form| form.start.clone()).collect();
        let mut stems = VecDeque::from([Stem { parent: None, trace: Trace::default(), vectors: starts }]);
        // What each member's vectors of the present step are to be divided by.
        let mut units = forms.iter().map(|form| form.readouts[0].mass_of(&form.start)).collect_vec();
        let mut words = 0;
        for step in 0..self.horizon {
            let mut numbers = FxHashMap::default();
            for stem in std::mem::take(&mut stems) {
                let first = self.nodes.len();
                for (observation, chances) in observe(forms, step, &stem.vectors, &units) {
                    budget.check()?;
                    let (node, trace) = (self.nodes.len(), stem.trace.then(&[observation]));
                    let length = |chance: &Q| 2 + chance.denom().bits() as usize / 32;
                    words += trace.0.len() + self.actions + chances.iter().map(length).sum::<usize>();
                    let window = *numbers.entry(trace.window(self.window_length)).or_insert_with_key(|window| {
                        self.windows.push((step, window.clone()));
                        self.windows.len() - 1
                    });
                    self.nodes.push(Node { step, observation, parent: stem.parent, window });
                    self.children.extend(std::iter::repeat_n(0..0, self.actions));
                    self.chances.extend(chances);
                    for action in (0..self.actions).filter(|_| step + 1 < self.horizon) {
                        let moved = forms.iter().zip(&stem.vectors);
                        let vectors = moved.map(|(form, v)| form.steps[step].apply([observation, action], v));
                        let vectors = vectors.collect_vec();
                        words += trace.0.len() + vectors.iter().map(|vector| 1 + vector.len()).sum::<usize>();
                        within(words, MOST_WORDS, "words in the tree of its histories")?;
                        stems.push_back(Stem { parent: Some((node, action)), trace: trace.then(&[action]), vectors });
                    }
                    within(words, MOST_WORDS, "words in the tree of its histories")?;
                }
                match stem.parent {
                    Some((node, action)) => self.children[node * self.actions + action] = first..self.nodes.len(),
                    None => self.roots = first..self.nodes.len(),
                }
            }
            for (unit, form) in units.iter_mut().zip(forms).filter(|_| step + 1 < self.horizon) {
                *unit *= &form.steps[step].denominator;
            }
        }
        Ok(())
    }

    fn gains_in(&self, model: &Model) -> Vec<Q> {
        let (discount, minimise) =
            model.pomdp().map_or((Q::one(), false), |pomdp| (pomdp.discount.clone(), pomdp.minimise));
        let first = if minimise { -Q::one() } else { Q::one() };
        let weights = std::iter::successors(Some(first), |weight| Some(weight * &discount));
        let weights = weights.take(self.horizon).collect_vec();
        let gain = |((step, window), action): (&(usize, Trace), usize)| {
            let row = model.known_rewards(*step).and_then(|table| table.rows.get(*window.0.last()?));
            row.and_then(|row| sparse::entry(row, action)).map_or_else(Q::zero, |reward| reward * &weights[*step])
        };
        self.windows.iter().cartesian_product(0..self.actions).map(gain).collect()
    }

    /// There are none at the last step.
    pub fn children(&self, node: usize, action: usize) -> Range<usize> {
        self.children[node * self.actions + action].clone()
    }

    /// The sets of nodes that differ only in their last observation.
    pub fn families(&self) -> impl Iterator<Item = Range<usize>> {
        std::iter::once(&self.roots).chain(&self.children).filter(|family| !family.is_empty()).cloned()
    }

    pub fn chance(&self, node: usize, member: usize) -> &Q {
        &self.chances[node * self.members + member]
    }

    pub fn gain(&self, window: usize, action: usize) -> &Q {
        &self.gains[window * self.actions + action]
    }

    /// The observations and actions before a node's own observation.
    pub fn past(&self, node: usize) -> Vec<usize> {
        let earlier = std::iter::successors(self.nodes[node].parent, |(node, _)| self.nodes[*node].parent);
        let mut items = earlier.flat_map(|(node, action)| [action, self.nodes[node].observation]).collect_vec();
        items.reverse();
        items
    }

    /// A member's optimal policy, exactly. Ties, and the histories that it rules out, go to the first action.
    pub fn plan(&self, member: usize, budget: &Budget) -> Decided<Plan> {
        self.extreme(member, |new, old| new > old, budget)
    }

    /// The value of a member's worst policy.
    pub fn least_value(&self, member: usize, budget: &Budget) -> Decided<Q> {
        Ok(self.extreme(member, |new, old| new < old, budget)?.value)
    }

    fn extreme(&self, member: usize, is_better: fn(&Q, &Q) -> bool, budget: &Budget) -> Decided<Plan> {
        // The value from a node on, times the node's chance.
        let (mut values, mut actions) = (vec![count(0); self.nodes.len()], vec![0; self.nodes.len()]);
        for node in (0..self.nodes.len()).rev().filter(|node| !self.chance(*node, member).is_zero()) {
            budget.check()?;
            for action in 0..self.actions {
                let now = self.chance(node, member) * self.gain(self.nodes[node].window, action);
                let value = now + sum(&values[self.children(node, action)]);
                if action == 0 || is_better(&value, &values[node]) {
                    (values[node], actions[node]) = (value, action);
                }
            }
        }
        Ok(Plan { value: sum(&values[self.roots.clone()]), actions })
    }

    /// The policy with these actions for the windows.
    pub fn policy(&self, actions: &[usize]) -> Policy {
        let mut steps = vec![BTreeMap::new(); self.horizon];
        for ((step, window), action) in self.windows.iter().zip(actions).filter(|(_, action)| **action > 0) {
            steps[*step].insert(window.clone(), *action);
        }
        Policy(Form::Table { window: self.window_length, steps })
    }
}

/// The observations that some member allows after a stem, each with every member's chance of the history so far.
fn observe(forms: &[ObservableForm], step: usize, vectors: &[Sparse<Z>], units: &[Q]) -> BTreeMap<usize, Vec<Q>> {
    let mut found = BTreeMap::new();
    for (member, form) in forms.iter().enumerate() {
        let readout = &form.readouts[step];
        let unit = &units[member] * &readout.denominator;
        for (observation, function) in &readout.observations {
            let weight = sparse::dot::<Z>(function, &vectors[member]);
            if !weight.is_zero() {
                found.entry(*observation).or_insert_with(|| vec![count(0); forms.len()])[member] =
                    Q::from(weight) / &unit;
            }
        }
    }
    found
}
