//! The upper end: numbers above Q(b, a), the most that an agent with belief b can earn if it starts with action a.
//!
//! As no reward is negative, Q(·, a) is monotone, homogeneous and convex in the unnormalised belief. So if a belief is
//! at most Σ w_j b_j + Σ r_s e_s, its Q is at most Σ w_j Q(b_j, a) + Σ r_s Q(e_s, a). A *cover* gives the weights
//! w_j of some *points* b_j, and the *corners* e_s take what is left. Any weights are sound.
//!
//! A backup bounds each belief of the next step so, for each next action. By induction, n backups of any numbers
//! are above the values of n steps. If the weights that one backup uses sum to at most ρ < 1, and it adds at most d
//! to any number, then the k-th after it adds at most ρ^k d.

use super::tables::{ONE, Tables, ceil, floor, product};
use super::{Backups, Change, Horizon, LARGEST, Toward, later_changes};
use crate::base::budget::Budget;
use crate::certificate::{Proved, ensure};
use std::collections::BTreeMap;

type Belief = Vec<(usize, u64)>;

/// For the belief after an observation, and for the action that all its points have.
#[derive(Clone, Debug)]
pub struct Cover {
    pub observation: usize,
    /// Points, and their weights.
    pub terms: Vec<(usize, u64)>,
}

#[derive(Clone, Debug)]
pub struct Point {
    pub belief: Belief,
    pub action: usize,
    pub value: u64,
    /// In order of observation.
    pub covers: Vec<Cover>,
}

#[derive(Clone, Debug)]
pub struct Evidence {
    /// By state, a number for each action. A state that never occurs needs none.
    pub corners: Vec<Vec<u64>>,
    /// By state and action.
    pub corner_covers: BTreeMap<[usize; 2], Vec<Cover>>,
    pub points: Vec<Point>,
    /// For the first observations.
    pub start: Vec<Cover>,
    pub backups: usize,
}

impl Evidence {
    /// How many numbers it has, roughly.
    pub fn numbers(&self) -> usize {
        let covers = self.points.iter().map(|point| &point.covers).chain(self.corner_covers.values()).flatten();
        let beliefs: usize = self.points.iter().map(|point| 2 * point.belief.len() + 4).sum();
        let corners: usize = self.corners.iter().map(Vec::len).sum();
        corners + beliefs + covers.map(|cover| 2 * cover.terms.len() + 2).sum::<usize>()
    }
}

pub struct Replay<'a> {
    tables: &'a Tables,
    evidence: &'a Evidence,
    corners: Vec<Vec<u64>>,
    points: Vec<u64>,
    /// The largest sum of weights in the backup of one number.
    rate: u64,
    scratch: Scratch,
}

/// Room that each backup leaves as it found it.
struct Scratch {
    by_state: Vec<u128>,
    by_observation: Vec<Belief>,
    by_action: Vec<u128>,
    states: Vec<usize>,
    observations: Vec<usize>,
}

impl<'a> Replay<'a> {
    pub fn new(tables: &'a Tables, evidence: &'a Evidence) -> Proved<Self> {
        let Evidence { corners, corner_covers, points, start, .. } = evidence;
        let corner_fits =
            |values: &Vec<u64>| [0, tables.actions].contains(&values.len()) && values.iter().all(|x| *x <= LARGEST);
        ensure(corners.len() == tables.states && corners.iter().all(corner_fits), "the corners do not fit the model")?;
        let point_fits = |point: &Point| {
            point.belief.is_sorted_by(|x, y| x.0 < y.0)
                && point.belief.last().is_some_and(|(state, _)| *state < tables.states)
                && point.belief.iter().map(|(_, p)| u128::from(*p)).sum::<u128>() <= u128::from(LARGEST)
                && point.action < tables.actions
                && point.value <= LARGEST
        };
        ensure(points.iter().all(point_fits), "a point does not fit the model")?;
        let cover_fits = |cover: &Cover| {
            let mut actions = cover.terms.iter().map(|(point, _)| points.get(*point).map(|point| point.action));
            actions.next().flatten().is_some_and(|first| actions.all(|action| action == Some(first)))
                && cover.terms.iter().map(|(_, weight)| u128::from(*weight)).sum::<u128>() <= u128::from(LARGEST)
        };
        let mut lists = points.iter().map(|point| &point.covers).chain(corner_covers.values()).chain([start]);
        let all_fit = lists.all(|list| list.is_sorted_by_key(|cover| cover.observation) && list.iter().all(cover_fits));
        ensure(all_fit, "a cover is out of order, or its terms are not points of one action with small weights")?;
        let scratch = Scratch {
            by_state: vec![0; tables.states],
            by_observation: vec![Vec::new(); tables.observations],
            by_action: vec![0; tables.actions],
            states: Vec::new(),
            observations: Vec::new(),
        };
        let points = points.iter().map(|point| point.value).collect();
        Ok(Self { tables, evidence, corners: corners.clone(), points, rate: 0, scratch })
    }

    /// The backup of one number.
    fn backed_up(&mut self, belief: &[(usize, u64)], action: usize, covers: &[Cover]) -> Proved<u64> {
        let (tables, scratch, mut now) = (self.tables, &mut self.scratch, 0);
        for (state, chance) in belief.iter().filter(|(_, chance)| *chance > 0) {
            now += product(*chance, tables.reward(*state, action).up);
            for (next, weight) in tables.moves(*state, action).iter().filter(|(_, weight)| weight.up > 0) {
                if scratch.by_state[*next] == 0 {
                    scratch.states.push(*next);
                }
                scratch.by_state[*next] += product(*chance, weight.up);
            }
        }
        for next in scratch.states.drain(..) {
            let chance = ceil(std::mem::take(&mut scratch.by_state[next]));
            for (o, emitted) in tables.emitted(next, action) {
                if scratch.by_observation[*o].is_empty() {
                    scratch.observations.push(*o);
                }
                scratch.by_observation[*o].push((next, ceil(product(chance, emitted.up))));
            }
        }
        let (mut value, mut weight) = (ceil(now), 0);
        while let Some(o) = self.scratch.observations.pop() {
            let mut child = std::mem::take(&mut self.scratch.by_observation[o]);
            let (best, heaviest) = self.best_action(&child, o, covers)?;
            (value, weight) = (value + best, weight + heaviest);
            ensure(weight < ONE, "a backup does not contract")?;
            child.clear();
            self.scratch.by_observation[o] = child;
        }
        self.rate = self.rate.max(weight);
        Ok(value.min(LARGEST))
    }

    /// A bound on the value of the belief after an observation, and the largest sum of weights behind it.
    fn best_action(&mut self, child: &[(usize, u64)], observation: usize, covers: &[Cover]) -> Proved<(u64, u64)> {
        let Scratch { by_state: covered, by_action: sums, .. } = &mut self.scratch;
        let mass: u64 = child.iter().map(|(_, chance)| chance).sum();
        sums.fill(0);
        for (state, chance) in child {
            ensure(!self.corners[*state].is_empty(), "a state that can occur has no corner")?;
            sums.iter_mut().zip(&self.corners[*state]).for_each(|(sum, corner)| *sum += product(*chance, *corner));
        }
        let mut heaviest = mass;
        let own = &covers[covers.partition_point(|cover| cover.observation < observation)..];
        for cover in own.iter().take_while(|cover| cover.observation == observation) {
            let points = || cover.terms.iter().map(|(point, weight)| (&self.evidence.points[*point], *weight));
            let action = self.evidence.points[cover.terms[0].0].action;
            let mut sum: u128 = cover.terms.iter().map(|(point, weight)| product(*weight, self.points[*point])).sum();
            let mut total: u64 = cover.terms.iter().map(|(_, weight)| weight).sum();
            for (point, weight) in points() {
                point.belief.iter().for_each(|(state, chance)| covered[*state] += product(weight, *chance));
            }
            for (state, chance) in child {
                let left = chance.saturating_sub(floor(covered[*state]));
                sum += product(left, self.corners[*state][action]);
                total += left;
            }
            points().flat_map(|(point, _)| &point.belief).for_each(|(state, _)| covered[*state] = 0);
            sums[action] = sums[action].min(sum);
            heaviest = heaviest.max(total);
        }
        let paid = |action| product(mass, self.tables.observed_reward(observation, action).up);
        Ok((ceil(sums.iter().enumerate().map(|(action, sum)| sum + paid(action)).max().unwrap_or(0)), heaviest))
    }
}

impl Backups for Replay<'_> {
    fn back_up(&mut self, budget: &Budget) -> Proved<Change> {
        let (evidence, mut change) = (self.evidence, Change::NONE);
        let (mut corners, mut points) = (self.corners.clone(), self.points.clone());
        for (state, values) in corners.iter_mut().enumerate() {
            budget.check()?;
            for (action, value) in values.iter_mut().enumerate() {
                let covers = evidence.corner_covers.get(&[state, action]).map_or(&[][..], Vec::as_slice);
                let after = self.backed_up(&[(state, ONE)], action, covers)?;
                change.note(std::mem::replace(value, after), after);
            }
        }
        for (point, value) in evidence.points.iter().zip(&mut points) {
            budget.check()?;
            let after = self.backed_up(&point.belief, point.action, &point.covers)?;
            change.note(std::mem::replace(value, after), after);
        }
        (self.corners, self.points) = (corners, points);
        Ok(change)
    }

    fn bound(&mut self, change: Change, done: usize, horizon: Horizon) -> Proved<u64> {
        let most = u64::try_from(change.most.max(0)).unwrap_or(u64::MAX);
        let added = later_changes(most, self.rate, done, horizon, Toward::Up)?;
        let Some(added) = u64::try_from(added).ok().filter(|added| *added < ONE) else { return Ok(ONE) };
        let mut bound = 0u64;
        for (o, joint) in &self.tables.first {
            let child: Belief = joint.iter().map(|(state, chance)| (*state, chance.up)).collect();
            let (best, weight) = self.best_action(&child, *o, &self.evidence.start)?;
            bound = bound.saturating_add(best).saturating_add(ceil(product(added, weight)));
        }
        Ok(bound)
    }
}
