//! A model as the planner sees it: integer matrices between the moments of decision.
//!
//! A *context* holds the states that some observations leave possible, and the reward that goes
//! with those observations. Vectors live in one context, which is often far smaller than the
//! model. Costs are negated and rewards shifted, so that all values are non-negative and maximised.

use crate::budget::{Budget, Decided, within};
use crate::exact::sparse::{self, Sparse};
use crate::exact::{Interval, Q, Z, common_denominator, dot, lcm, numerator_over, ratio};
use crate::model::{Kind, Model, Operators, Pomdp, Psr, Table};
use itertools::Itertools;
use num_traits::{One, Zero};
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

const MOST_ENTRIES: usize = 6_000_000;

/// Source, target and weight, in order of source.
pub type Entries<T> = Arc<[(usize, usize, T)]>;

pub struct Branch<T> {
    pub observation: usize,
    /// The context at the next level, and its width.
    pub context: usize,
    pub width: usize,
    pub entries: Entries<T>,
}

/// What an action does in a context.
pub struct Choice<T> {
    pub reward: Vec<T>,
    pub branches: Vec<Branch<T>>,
}

pub struct Context {
    /// For a PSR, the probability of a vector, over the level's reward denominator.
    mass: Option<Vec<Z>>,
    pub choices: Vec<Choice<Z>>,
}

pub struct Level {
    pub contexts: Vec<Context>,
    pub denominator: Z,
    pub reward_denominator: Z,
    /// What was taken from every reward, and the largest that is left.
    least_reward: Q,
    reward_range: Q,
}

pub struct Root {
    pub observation: usize,
    pub context: usize,
    pub belief: Vec<Z>,
}

/// The value of an integer vector at a level is an integer over `unit`: `reward` times the
/// numerator of its reward, plus `future` times those of its children.
pub struct Scale {
    pub unit: Z,
    pub reward: Z,
    pub future: Z,
    /// The most that a vector of probability 1 can be worth from here.
    pub ceiling: Q,
}

pub struct Process {
    pub roots: Vec<Root>,
    pub levels: Vec<Arc<Level>>,
    pub scales: Vec<Scale>,
    pub discount: Q,
    /// Vectors are laws of states, so no entry is negative.
    pub has_states: bool,
    root_denominator: Z,
    offset: Q,
    minimise: bool,
}

impl Branch<Z> {
    pub fn apply(&self, belief: &[Z]) -> Vec<Z> {
        let mut child = vec![Z::zero(); self.width];
        for (from, to, weight) in self.entries.iter().filter(|(from, ..)| !belief[*from].is_zero()) {
            child[*to] += &belief[*from] * weight;
        }
        child
    }
}

impl Process {
    pub fn new(model: &Model, budget: &Budget) -> Decided<Self> {
        let ((roots, root_denominator, levels), discount, minimise) = match &model.0 {
            Kind::Pomdp(pomdp) => (of_pomdp(pomdp, budget)?, pomdp.discount.clone(), pomdp.minimise),
            Kind::Psr(psr) => (of_psr(psr, budget)?, Q::one(), false),
        };
        let (mut scales, mut offset): (Vec<Scale>, _) = (Vec::new(), Q::zero());
        for level in levels.iter().rev() {
            budget.check()?;
            let ahead = scales.last().map_or_else(Z::one, |next| &next.unit * &level.denominator * discount.denom());
            let unit = lcm(&ahead, &level.reward_denominator);
            let ceiling = scales.last().map_or_else(Q::zero, |next| &next.ceiling * &discount) + &level.reward_range;
            let ceiling = Interval::from(ceiling).rounded(128).upper().clone();
            scales.push(Scale {
                reward: &unit / &level.reward_denominator,
                future: &unit / ahead * discount.numer(),
                unit,
                ceiling,
            });
            offset = offset * &discount + &level.least_reward;
        }
        scales.reverse();
        Ok(Self {
            roots,
            levels,
            scales,
            discount,
            has_states: model.pomdp().is_some(),
            root_denominator,
            offset,
            minimise,
        })
    }

    pub fn horizon(&self) -> usize {
        self.levels.len()
    }

    pub fn choices(&self, level: usize, context: usize) -> &[Choice<Z>] {
        &self.levels[level].contexts[context].choices
    }

    /// The reward of an action now, in the level's unit.
    pub fn reward(&self, level: usize, choice: &Choice<Z>, belief: &[Z]) -> Z {
        dot(&choice.reward, belief) * &self.scales[level].reward
    }

    /// The branches of an action that can happen, with the vectors they lead to.
    pub fn children<'a>(
        &'a self,
        level: usize,
        choice: &'a Choice<Z>,
        belief: &'a [Z],
    ) -> impl Iterator<Item = (&'a Branch<Z>, Vec<Z>)> {
        let is_possible =
            move |(branch, child): &(&Branch<Z>, Vec<Z>)| match &self.levels[level + 1].contexts[branch.context].mass {
                Some(mass) => !dot(mass, child).is_zero(),
                None => !child.iter().all(Zero::is_zero),
            };
        choice.branches.iter().map(|branch| (branch, branch.apply(belief))).filter(is_possible)
    }

    /// What a vector would be worth if every step paid its largest reward.
    pub fn ceiling(&self, level: usize, context: usize, belief: &[Z]) -> Z {
        let (scale, own) = (&self.scales[level], &self.levels[level].contexts[context].mass);
        let mass = own
            .as_ref()
            .map_or_else(|| belief.iter().sum::<Z>() * &scale.unit, |mass| dot(mass, belief) * &scale.reward);
        mass * scale.ceiling.numer() / scale.ceiling.denom()
    }

    /// Bounds on the sum over the roots, as bounds in the model's own terms.
    pub fn value(&self, lower: Z, upper: Z) -> Interval {
        let end = |total: Z| ratio(total, &self.scales[0].unit * &self.root_denominator) + &self.offset;
        if self.minimise { Interval::new(-end(upper), -end(lower)) } else { Interval::new(end(lower), end(upper)) }
    }
}

type Parts = (Vec<Root>, Z, Vec<Arc<Level>>);

/// A context of a POMDP: its reward by action, and its states.
type Support = (Sparse<Q>, Vec<usize>);

/// The contexts of a step, and the one that each observation leads to.
struct Contexts {
    supports: Vec<Support>,
    of_observation: BTreeMap<usize, usize>,
}

impl Contexts {
    /// Observations with the same reward share a context if the states of one include those of
    /// the other, or if keeping them apart would repeat too much.
    fn new(possible: BTreeMap<usize, BTreeSet<usize>>, reward: Option<&Table>) -> Self {
        let row = |o: usize| reward.map_or_else(Vec::new, |table| table.rows[o].to_vec());
        let mut contexts = Self { supports: Vec::new(), of_observation: BTreeMap::new() };
        let classes =
            possible.iter().into_group_map_by(|(o, _)| row(**o)).into_iter().sorted_by_key(|(_, members)| members[0].0);
        for (reward, members) in classes {
            let all: BTreeSet<usize> = members.iter().flat_map(|(_, states)| *states).copied().collect();
            let mut widest: Vec<&BTreeSet<usize>> = Vec::new();
            for (_, states) in members.iter().sorted_by_key(|(_, states)| std::cmp::Reverse(states.len())) {
                if !widest.iter().any(|wide| wide.is_superset(states)) {
                    widest.push(states);
                }
                if widest.len() > 1000 || widest.iter().map(|wide| wide.len()).sum::<usize>() > 2 * all.len() {
                    widest = vec![&all];
                }
            }
            for (o, states) in members {
                let found = widest.iter().position(|wide| wide.is_superset(states)).expect("every support is covered");
                contexts.of_observation.insert(*o, contexts.supports.len() + found);
            }
            contexts.supports.extend(widest.into_iter().map(|wide| (reward.clone(), wide.iter().copied().collect())));
        }
        contexts
    }
}

fn position(states: &[usize], state: usize) -> usize {
    states.binary_search(&state).expect("a context holds every state that can occur in it")
}

fn of_pomdp(model: &Pomdp, budget: &Budget) -> Decided<Parts> {
    let (updates, latent, first) =
        (model.updates(budget)?, model.expected_rewards(budget)?, model.first_observations());
    let possible = first.iter().map(|(o, joint)| (*o, joint.iter().map(|(s, _)| *s).collect())).collect();
    let mut contexts = Arc::new(Contexts::new(possible, model.reward.by_observation(0)));
    let denominator = common_denominator(first.iter().flat_map(|(_, joint)| joint.iter().map(|(_, p)| p)));
    let root = |(o, joint): &(usize, Sparse<Q>)| {
        let (context, joint) = (contexts.of_observation[o], sparse::over(joint, &denominator));
        let belief = contexts.supports[context]
            .1
            .iter()
            .map(|s| sparse::entry(&joint, *s).cloned().unwrap_or_default())
            .collect();
        Root { observation: *o, context, belief }
    };
    let roots = first.iter().map(root).collect();

    let (mut levels, mut built, mut entries) = (Vec::new(), FxHashMap::default(), 0);
    for (t, latent) in latent.iter().enumerate() {
        let (update, next_reward) = (updates.get(t), model.reward.by_observation(t + 1));
        let key = (
            update.map(Arc::as_ptr),
            Arc::as_ptr(latent),
            next_reward.map(std::ptr::from_ref),
            contexts.supports.clone(),
        );
        if !built.contains_key(&key) {
            let mut possible = BTreeMap::<usize, BTreeSet<usize>>::new();
            let reached = contexts
                .supports
                .iter()
                .flat_map(|(_, states)| states)
                .map(|s| (*s, ()))
                .sorted()
                .dedup()
                .collect_vec();
            for ([_, o], map) in update.iter().flat_map(|update| &update.maps) {
                budget.check()?;
                for (_, (), row) in sparse::matches(&reached, &map.rows) {
                    possible.entry(*o).or_default().extend(row.iter().map(|(s, _)| *s));
                }
            }
            let next = Contexts::new(possible, next_reward);
            let level =
                pomdp_level(model, latent, update.map(AsRef::as_ref), [&contexts, &next], &mut entries, budget)?;
            built.insert(key.clone(), (Arc::new(level), Arc::new(next)));
        }
        levels.push(built[&key].0.clone());
        contexts = built[&key].1.clone();
    }
    Ok((roots, denominator, levels))
}

fn pomdp_level(
    model: &Pomdp,
    latent: &Table,
    update: Option<&Operators>,
    [now, next]: [&Contexts; 2],
    size: &mut usize,
    budget: &Budget,
) -> Decided<Level> {
    let actions = model.shape.actions.len();
    *size += actions * now.supports.iter().map(|(_, states)| states.len()).sum::<usize>();
    within(*size, MOST_ENTRIES, "entries in the planner's tables")?;
    let paid = |(observed, states): &Support| {
        let sum =
            |a: usize, s: usize| sparse::entry(observed, a).map_or_else(|| latent.get(s, a), |r| r + latent.get(s, a));
        let signed = |a| states.iter().map(|&s| if model.minimise { -sum(a, s) } else { sum(a, s) }).collect_vec();
        budget.check().map(|()| (0..actions).map(signed).collect_vec())
    };
    let rewards = now.supports.iter().map(paid).collect::<Decided<Vec<_>>>()?;
    let (least_reward, reward_range) = spread(rewards.iter().flatten().flatten());
    let reward_denominator = common_denominator(rewards.iter().flatten().flatten());
    let shift = numerator_over(&least_reward, &reward_denominator);

    let mut contexts = Vec::new();
    for ((_, states), rewards) in now.supports.iter().zip(&rewards) {
        let shifted = |row: &Vec<Q>| row.iter().map(|r| numerator_over(r, &reward_denominator) - &shift).collect();
        let mut choices = rewards.iter().map(|row| Choice { reward: shifted(row), branches: Vec::new() }).collect_vec();
        let places = states.iter().enumerate().map(|(i, s)| (*s, i)).collect_vec();
        for ([a, o], map) in update.iter().flat_map(|update| &update.maps) {
            budget.check()?;
            let Some(&context) = next.of_observation.get(o) else { continue };
            let targets = &next.supports[context].1;
            let rows = sparse::matches(&places, &map.rows);
            let entries: Entries<Z> =
                rows.flat_map(|(_, i, row)| row.iter().map(|(s, w)| (*i, position(targets, *s), w.clone()))).collect();
            *size += entries.len();
            within(*size, MOST_ENTRIES, "entries in the planner's tables")?;
            if !entries.is_empty() {
                choices[*a].branches.push(Branch { observation: *o, context, width: targets.len(), entries });
            }
        }
        contexts.push(Context { mass: None, choices });
    }
    let denominator = update.map_or_else(Z::one, |update| update.denominator.clone());
    Ok(Level { contexts, denominator, reward_denominator, least_reward, reward_range })
}

/// The least of some rewards, and its distance from the greatest.
fn spread<'a>(rewards: impl Iterator<Item = &'a Q>) -> (Q, Q) {
    let (least, most) = rewards.minmax().into_option().expect("every level has a reward");
    (least.clone(), most - least)
}

/// A context of a PSR is one observation, and its vector the predictive state before it.
fn of_psr(psr: &Psr, budget: &Budget) -> Decided<Parts> {
    let (form, mut levels, mut size) = (psr.observable_form(), Vec::new(), 0);
    for (t, readout) in form.readouts.iter().enumerate() {
        size += readout.observations.len() * form.actions * readout.width;
        within(size, MOST_ENTRIES, "entries in the planner's tables")?;
        let table = psr.reward.as_ref().and_then(|reward| reward.get(t));
        let paid =
            |o: usize| (0..form.actions).map(|a| table.map_or_else(Q::zero, |table| table.get(o, a))).collect_vec();
        let rewards = readout.observations.iter().map(|(o, _)| paid(*o)).collect_vec();
        let ((least_reward, reward_range), common) =
            (spread(rewards.iter().flatten()), common_denominator(rewards.iter().flatten()));
        let mut contexts = Vec::new();
        for ((o, chance), rewards) in readout.observations.iter().zip(&rewards) {
            let times = |factor: Z| sparse::to_dense(chance, readout.width).iter().map(|x| x * &factor).collect_vec();
            let mut choices = Vec::new();
            for (a, reward) in rewards.iter().enumerate() {
                budget.check()?;
                let map = form.steps.get(t).and_then(|step| Some(&step.maps[step.position([*o, a])?].1));
                let branches = map.into_iter().flat_map(|map| {
                    let entries: Entries<Z> =
                        map.rows.iter().flat_map(|(i, row)| row.iter().map(|(j, w)| (*i, *j, w.clone()))).collect();
                    let following = form.readouts[t + 1].observations.iter().enumerate();
                    following.map(move |(context, (o, _))| Branch {
                        observation: *o,
                        context,
                        width: map.width,
                        entries: entries.clone(),
                    })
                });
                choices.push(Choice {
                    reward: times(numerator_over(&(reward - &least_reward), &common)),
                    branches: branches.collect(),
                });
            }
            contexts.push(Context { mass: Some(times(common.clone())), choices });
        }
        let denominator = form.steps.get(t).map_or_else(Z::one, |step| step.denominator.clone());
        levels.push(Arc::new(Level {
            contexts,
            denominator,
            reward_denominator: common * &readout.denominator,
            least_reward,
            reward_range,
        }));
    }
    let (start, denominator) = sparse::clear_denominators(&psr.initial);
    let seen = form.readouts[0]
        .observations
        .iter()
        .enumerate()
        .filter(|(_, (_, chance))| !sparse::dot::<Z>(chance, &start).is_zero());
    let roots = seen.map(|(context, (o, _))| Root {
        observation: *o,
        context,
        belief: sparse::to_dense(&start, form.width(0)),
    });
    Ok((roots.collect(), denominator, levels))
}
