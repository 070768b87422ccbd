//! The least window that fixes the state at every step, by following pairs of states.

use crate::budget::{Budget, Decided, within};
use crate::exact::sparse;
use crate::model::{Pomdp, Trace};
use itertools::Itertools;
use std::collections::BTreeMap;

const MOST_PAIRS: usize = 4_000_000;
/// The length of a common window that is the whole history.
const WHOLE: usize = usize::MAX;

#[derive(Debug)]
pub struct Decodability {
    /// `None` if even a whole history can leave the state open.
    pub length: Option<usize>,
    /// Two histories that share a window one shorter than `length`, or are the same, and the
    /// different states they may end in.
    pub witness: Option<[(Trace, usize); 2]>,
}

/// Two runs that end in a pair of states, with the longest common window of any such.
#[derive(Clone, Copy)]
struct Link {
    window: usize,
    /// The action before the last observation, and that observation.
    action: usize,
    observation: usize,
    /// The pair a step earlier, if the window reaches it.
    before: Option<[usize; 2]>,
}

/// By step: for each class of last action and each state that can occur, the state and action before.
type Reach = Vec<BTreeMap<[usize; 2], [usize; 2]>>;

pub fn decodability(model: &Pomdp, budget: &Budget) -> Decided<Decodability> {
    let (mut reach, mut pairs): (Reach, Vec<BTreeMap<[usize; 2], Link>>) = (Vec::new(), Vec::new());
    let (mut longest, mut held): (Option<(usize, usize, [usize; 2])>, _) = (None, 0);
    for t in 0..model.horizon() {
        reach.push(arrivals(model, t, reach.last(), budget)?);
        let mut found = BTreeMap::<[usize; 2], Link>::new();
        let mut offer = |pair: [usize; 2], link: Link| {
            let best = found.entry(pair).or_insert(link);
            if link.window > best.window {
                *best = link;
            }
            within(held + found.len(), MOST_PAIRS, "pairs of states")
        };
        if let Some(before) = t.checked_sub(1) {
            let same = reach[before].keys().map(|[_, s]| ([*s, *s], WHOLE)).unique();
            extend(
                model,
                t,
                same.chain(pairs[before].iter().map(|(pair, link)| (*pair, link.window))),
                &mut offer,
                budget,
            )?;
        }
        begin(model, t, &reach[t], &mut offer, budget)?;
        if let Some((pair, link)) = found.iter().rev().max_by_key(|(_, link)| link.window)
            && longest.is_none_or(|(window, ..)| link.window > window)
        {
            longest = Some((link.window, t, *pair));
        }
        held += found.len();
        pairs.push(found);
        if matches!(longest, Some((WHOLE, ..))) {
            break;
        }
    }
    let Some((window, step, pair)) = longest else { return Ok(Decodability { length: Some(1), witness: None }) };
    Ok(Decodability { length: window.checked_add(1), witness: Some(runs(model, &reach, &pairs, step, pair)) })
}

/// Where emissions depend on the action, a window holds the action before it, so each is a class.
fn class(model: &Pomdp, step: usize, action: usize) -> usize {
    if model.emission_depends_on_action(step) { action } else { 0 }
}

fn arrivals(
    model: &Pomdp,
    step: usize,
    before: Option<&BTreeMap<[usize; 2], [usize; 2]>>,
    budget: &Budget,
) -> Decided<BTreeMap<[usize; 2], [usize; 2]>> {
    let Some(before) = before else { return Ok(model.initial.iter().map(|(s, _)| ([0, *s], [0, 0])).collect()) };
    let mut found = BTreeMap::new();
    for (s, (a, table)) in
        itertools::iproduct!(before.keys().map(|[_, s]| *s).unique(), model.transitions(step - 1).iter().enumerate())
    {
        budget.check()?;
        for (next, _) in table.rows[s].iter() {
            found.entry([class(model, step, a), *next]).or_insert([s, a]);
        }
    }
    Ok(found)
}

/// Offers the pairs that share this step's observation.
fn begin(
    model: &Pomdp,
    step: usize,
    reach: &BTreeMap<[usize; 2], [usize; 2]>,
    offer: &mut impl FnMut([usize; 2], Link) -> Decided<()>,
    budget: &Budget,
) -> Decided<()> {
    let mut emitters = BTreeMap::<[usize; 2], Vec<usize>>::new();
    for &[action, s] in reach.keys() {
        model.emitted(step, action, s).iter().for_each(|(o, _)| emitters.entry([action, *o]).or_default().push(s));
    }
    for ([action, observation], states) in emitters {
        for (x, y) in states.into_iter().tuple_combinations() {
            budget.check()?;
            offer([x, y], Link { window: if step == 0 { WHOLE } else { 1 }, action, observation, before: None })?;
            if step == 0 {
                return Ok(());
            }
        }
    }
    Ok(())
}

/// Offers the pairs that the same action and observation lead to from the given ones.
fn extend(
    model: &Pomdp,
    step: usize,
    pairs: impl Iterator<Item = ([usize; 2], usize)>,
    offer: &mut impl FnMut([usize; 2], Link) -> Decided<()>,
    budget: &Budget,
) -> Decided<()> {
    for ([s, z], window) in pairs {
        for (action, table) in model.transitions(step - 1).iter().enumerate() {
            let emission = model.emission_after(step, action).expect("only the first step is silent");
            for (x, _) in table.rows[s].iter() {
                budget.check()?;
                for (y, _) in table.rows[z].iter().filter(|(y, _)| y != x) {
                    let Some((observation, ..)) = sparse::matches(&emission.rows[*x], &emission.rows[*y]).next() else {
                        continue;
                    };
                    let (pair, before) = if x < y { ([*x, *y], [s, z]) } else { ([*y, *x], [z, s]) };
                    offer(pair, Link { window: window.saturating_add(1), action, observation, before: Some(before) })?;
                    if window == WHOLE {
                        return Ok(());
                    }
                }
            }
        }
    }
    Ok(())
}

/// Two histories that end in the pair's states and share its window.
fn runs(
    model: &Pomdp,
    reach: &Reach,
    pairs: &[BTreeMap<[usize; 2], Link>],
    last: usize,
    ends: [usize; 2],
) -> [(Trace, usize); 2] {
    // Both are written backwards: first the common window, then each run's own past.
    let (mut common, mut step, mut states, mut first) = (Vec::new(), last, ends, None);
    while states[0] != states[1] {
        let link = pairs[step][&[states[0].min(states[1]), states[0].max(states[1])]];
        let Some(before) = link.before else {
            first = Some(link);
            break;
        };
        common.extend([link.observation, link.action]);
        (states, step) = (if states[0] < states[1] { before } else { [before[1], before[0]] }, step - 1);
    }
    [0, 1].map(|side| {
        let (mut items, mut state) = (common.clone(), states[side]);
        for t in (0..=step).rev() {
            let given = first.filter(|_| t == step);
            let class = given
                .map(|link| link.action)
                .or_else(|| reach[t].keys().find(|[_, s]| *s == state).map(|[class, _]| *class));
            let [before, action] = reach[t][&[class.expect("the state is reachable"), state]];
            items.push(given.map_or_else(|| model.emitted(t, action, state)[0].0, |link| link.observation));
            items.extend((t > 0).then_some(action));
            state = before;
        }
        items.reverse();
        (Trace(items), ends[side])
    })
}
