//! Building the planner's levels from a POMDP or a PSR.

use super::process::{Branch, Choice, Context, Entries, Level, Parts, Process, Root};
use crate::base::budget::{Budget, Decided, within};
use crate::exact::sparse::{self, Sparse};
use crate::exact::{Q, Z, common_denominator, numerator_over};
use crate::model::{Kind, Model, Operators, Pomdp, Psr, Table, shared};
use itertools::Itertools;
use num_traits::{One, Zero};
use rustc_hash::FxHashMap;
use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::convert::Infallible;
use std::sync::Arc;

const MOST_ENTRIES: usize = 6_000_000;
/// Entries in the operators of all different steps, from states that cannot be reached too.
const MOST_PRODUCTS: usize = 2 * MOST_ENTRIES;

impl Process {
    pub fn new(model: &Model, budget: &Budget) -> Decided<Self> {
        let parts = match &model.0 {
            Kind::Pomdp(pomdp) => of_pomdp(pomdp, budget)?,
            Kind::Psr(psr) => of_psr(psr, budget)?,
        };
        Self::of_parts(model, parts, budget)
    }
}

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

/// For each step but the last and each state, the entries of the transitions times the next emission.
pub fn products(model: &Pomdp) -> Vec<Arc<Vec<usize>>> {
    let counts = |t: usize| {
        let mut counts = vec![0; model.states.len()];
        for (a, table) in model.transitions(t).iter().enumerate() {
            let emitted = |next: usize| model.emission_after(t + 1, a).map_or(1, |table| table.rows[next].len());
            for (count, row) in counts.iter_mut().zip(&table.rows) {
                *count += row.iter().map(|(next, _)| emitted(*next)).sum::<usize>();
            }
        }
        Ok::<_, Infallible>(counts)
    };
    let Ok(counts) = shared(0..model.horizon() - 1, |t| model.move_key(t), counts);
    counts
}

fn of_pomdp(model: &Pomdp, budget: &Budget) -> Decided<Parts> {
    let first = model.first_observations();
    let possible = first.iter().map(|(o, joint)| (*o, joint.iter().map(|(s, _)| *s).collect())).collect();
    let contexts = Arc::new(Contexts::new(possible, model.reward.by_observation(0)));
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

    let latent = model.expected_rewards(budget)?;
    let outlines = outlines(model, &latent, contexts, budget)?;
    let updates = model.updates(budget)?;
    let level = |t: usize| pomdp_level(model, &latent[t], updates.get(t).map(AsRef::as_ref), &outlines[t], budget);
    Ok((roots, denominator, shared(0..model.horizon(), |t| Arc::as_ptr(&outlines[t]), level)?))
}

/// The contexts of a level, and those of the next.
type Outline = [Arc<Contexts>; 2];

/// The outline of each level, shared by those that are equal. It is cheap, so a model whose tables
/// would be too large is refused before anything is multiplied out.
fn outlines(
    model: &Pomdp,
    latent: &[Arc<Table>],
    mut now: Arc<Contexts>,
    budget: &Budget,
) -> Decided<Vec<Arc<Outline>>> {
    let products = products(model);
    let different = products.iter().unique_by(|counts| Arc::as_ptr(counts));
    within(different.flat_map(|counts| counts.iter()).sum(), MOST_PRODUCTS, "entries in the operators")?;
    let (mut outlines, mut known, mut size) = (Vec::new(), FxHashMap::default(), 0);
    for (t, latent) in latent.iter().enumerate() {
        let (counts, next_reward) = (products.get(t), model.reward.by_observation(t + 1));
        let key =
            (counts.map(Arc::as_ptr), Arc::as_ptr(latent), next_reward.map(std::ptr::from_ref), now.supports.clone());
        let outline: &Arc<Outline> = match known.entry(key) {
            Entry::Occupied(found) => found.into_mut(),
            Entry::Vacant(place) => {
                let states = now.supports.iter().flat_map(|(_, states)| states);
                size += states.map(|s| latent.width + counts.map_or(0, |counts| counts[*s])).sum::<usize>();
                within(size, MOST_ENTRIES, "entries in the planner's tables")?;
                let next = Contexts::new(possible_after(model, t, &now, budget)?, next_reward);
                place.insert(Arc::new([now, Arc::new(next)]))
            }
        };
        now = outline[1].clone();
        outlines.push(outline.clone());
    }
    Ok(outlines)
}

/// For each observation that can follow a step, the states that can emit it.
fn possible_after(
    model: &Pomdp,
    step: usize,
    now: &Contexts,
    budget: &Budget,
) -> Decided<BTreeMap<usize, BTreeSet<usize>>> {
    let mut possible = BTreeMap::<usize, BTreeSet<usize>>::new();
    if step + 1 == model.horizon() {
        return Ok(possible);
    }
    let reached = now.supports.iter().flat_map(|(_, states)| states).sorted().dedup().collect_vec();
    for (a, table) in model.transitions(step).iter().enumerate() {
        for &next in reached.iter().flat_map(|s| table.rows[**s].iter().map(|(next, _)| next)).unique() {
            budget.check()?;
            for (o, _) in model.emitted(step + 1, a, next).iter() {
                possible.entry(*o).or_default().insert(next);
            }
        }
    }
    Ok(possible)
}

fn pomdp_level(
    model: &Pomdp,
    latent: &Table,
    update: Option<&Operators>,
    [now, next]: &Outline,
    budget: &Budget,
) -> Decided<Level> {
    let actions = model.shape.actions.len();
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
