//! The lower end: the value of a controller.
//!
//! Each node has a number for each state in which it can be entered. Adding c to all of them adds γc to their
//! backups. So if one backup adds at least d everywhere, the k-th after it adds at least γ^k d.

use super::tables::{ONE, Tables, ceil, floor, product};
use super::{Backups, Change, Horizon, LARGEST, Toward, later_changes};
use crate::base::budget::Budget;
use crate::certificate::{Failure, Proved, ensure};
use crate::model::Controller;

#[derive(Clone, Debug)]
pub struct Evidence {
    pub controller: Controller,
    /// Sets of states, each in increasing order.
    pub supports: Vec<Vec<usize>>,
    /// For each node: one of those sets, and a number for each of its states.
    pub vectors: Vec<(usize, Vec<u64>)>,
    pub backups: usize,
}

impl Evidence {
    /// How many numbers it has, roughly.
    pub fn numbers(&self) -> usize {
        let edges: usize = self.controller.nodes.iter().map(|node| 2 * node.next.len() + 4).sum();
        edges + self.vectors.iter().map(|(_, values)| values.len()).sum::<usize>()
    }
}

pub struct Replay<'a> {
    tables: &'a Tables,
    evidence: &'a Evidence,
    values: Vec<Vec<u64>>,
    /// For each state, the first set that has it, and its place there. This spares most searches.
    homes: Vec<Option<(usize, usize)>>,
}

impl<'a> Replay<'a> {
    pub fn new(tables: &'a Tables, evidence: &'a Evidence) -> Proved<Self> {
        let Evidence { controller, supports, vectors, .. } = evidence;
        ensure(controller.fits(tables.actions), "the controller does not fit the model")?;
        let is_set = |states: &Vec<usize>| {
            states.is_sorted_by(|x, y| x < y) && states.last().is_some_and(|last| *last < tables.states)
        };
        ensure(supports.iter().all(is_set), "a support is not an increasing list of states")?;
        let fits = |(support, values): &(usize, Vec<u64>)| {
            supports.get(*support).is_some_and(|states| states.len() == values.len())
                && values.iter().all(|value| *value <= LARGEST)
        };
        ensure(vectors.len() == controller.nodes.len() && vectors.iter().all(fits), "a node's vector does not fit")?;
        let mut homes = vec![None; tables.states];
        for (support, states) in supports.iter().enumerate().rev() {
            states.iter().enumerate().for_each(|(place, state)| homes[*state] = Some((support, place)));
        }
        Ok(Self { tables, evidence, values: vectors.iter().map(|(_, values)| values.clone()).collect(), homes })
    }

    /// The number of a node that is entered in this state by this observation, with the observation's reward.
    fn entered(&self, node: usize, state: usize, observation: usize) -> Proved<u64> {
        let support = self.evidence.vectors[node].0;
        let at_home = self.homes[state].filter(|(home, _)| *home == support).map(|(_, place)| place);
        let Some(place) = at_home.or_else(|| self.evidence.supports[support].binary_search(&state).ok()) else {
            return Err(Failure::Invalid("a node can be entered in a state for which it has no number".to_owned()));
        };
        let action = self.evidence.controller.nodes[node].action;
        Ok(self.values[node][place] + self.tables.observed_reward(observation, action).down)
    }
}

impl Backups for Replay<'_> {
    fn back_up(&mut self, budget: &Budget) -> Proved<Change> {
        let (tables, evidence) = (self.tables, self.evidence);
        let (mut all, mut change) = (Vec::with_capacity(self.values.len()), Change::NONE);
        // By observation, the next node. By next state, its worth and the node for which that was found.
        let (mut successors, mut worths) = (vec![0; tables.observations], vec![(usize::MAX, 0); tables.states]);
        for (index, node) in evidence.controller.nodes.iter().enumerate() {
            if index % 16 == 0 {
                budget.check()?;
            }
            let edges = || node.next.range(..tables.observations);
            edges().for_each(|(o, next)| successors[*o] = *next);
            let mut values = Vec::with_capacity(self.values[index].len());
            for (state, before) in evidence.supports[evidence.vectors[index].0].iter().zip(&self.values[index]) {
                let mut future = 0;
                for (next, weight) in tables.moves(*state, node.action) {
                    if worths[*next].0 != index {
                        let mut sum = 0;
                        for (o, chance) in tables.emitted(*next, node.action) {
                            sum += product(chance.down, self.entered(successors[*o], *next, *o)?);
                        }
                        worths[*next] = (index, floor(sum));
                    }
                    future += product(weight.down, worths[*next].1);
                }
                let after = tables.reward(*state, node.action).down + floor(future);
                change.note(*before, after);
                values.push(after);
            }
            edges().for_each(|(o, _)| successors[*o] = 0);
            all.push(values);
        }
        self.values = all;
        Ok(change)
    }

    fn bound(&mut self, change: Change, done: usize, horizon: Horizon) -> Proved<u64> {
        let (discount, mut sum) = (self.tables.discount, 0);
        for (o, joint) in &self.tables.first {
            let node = self.evidence.controller.start.get(o).copied().unwrap_or(0);
            for (state, chance) in joint {
                sum += product(chance.down, self.entered(node, *state, *o)?);
            }
        }
        let size = |x: i128| u64::try_from(x.max(0)).unwrap_or(u64::MAX);
        let gained = later_changes(size(change.least), discount.down, done, horizon, Toward::Down)?;
        let lost = later_changes(size(-change.least), discount.up, done, horizon, Toward::Up)?;
        // The first backup counts the numbers that it starts from, and an observation's reward. Past the end of
        // the horizon, the model pays neither.
        let last_reward = match horizon {
            Horizon::Steps(steps) => {
                let largest = self.evidence.vectors.iter().flat_map(|(_, values)| values).copied().max();
                let unpaid = largest.unwrap_or(0) + self.tables.largest_observed_reward();
                (0..steps).fold(unpaid, |left, _| ceil(product(left, discount.up)))
            }
            Horizon::Infinite => 0,
        };
        let bound = (u128::from(floor(sum)) + gained).saturating_sub(lost + u128::from(last_reward));
        Ok(u64::try_from(bound).unwrap_or(ONE))
    }
}
