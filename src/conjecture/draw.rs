//! Fresh models in the papers' form, with rewards in [0, 1], and policies for them.

use super::rows::{point, towards, uniform};
use crate::Rng;
use crate::exact::sparse::Sparse;
use crate::exact::{Q, count, q};
use crate::model::families::{Sizes, lock, random};
use crate::model::policy::Form;
use crate::model::{Model, Names, Policy, Pomdp, Reward, SILENT, Steps, Table, Trace};
use itertools::Itertools;
use rand::RngExt;
use rand::seq::IndexedRandom;

/// Keys of one step of a drawn policy that reads whole histories.
const MOST_KEYS: usize = 200;

/// S, A, O and H: the least, and each pushed far with the others kept small.
pub const EXTREMES: [[usize; 4]; 8] = [
    [1, 1, 1, 1],
    [2, 2, 2, 2],
    [2, 1, 2, 7],
    [7, 7, 7, 2],
    [1, 12, 2, 2],
    [1, 1, 24, 1],
    [64, 1, 2, 1],
    [1, 1, 2, 40],
];

/// Those at which [`blindest`] has many hidden steps, many hidden states, or a large value.
pub const HIDDEN_EXTREMES: [[usize; 4]; 3] = [[2, 1, 2, 7], [32, 1, 1, 2], [1, 1, 1, 40]];

pub fn sized([states, actions, observations, horizon]: [usize; 4]) -> Sizes {
    Sizes { horizon, states, actions, observations }
}

pub fn histories([_, actions, observations, horizon]: [usize; 4]) -> usize {
    (actions * observations).saturating_pow(horizon as u32 - 1)
}

/// Every quantity of a model of these sizes is found at once. The best α is the dearest: it chooses
/// up to S of the histories.
pub fn is_modest(sizes: [usize; 4]) -> bool {
    let most = match sizes[0] {
        ..=2 => 1_300,
        3 => 600,
        4 => 150,
        5 | 6 => 40,
        _ => 16,
    };
    histories(sizes) <= most && sizes.iter().all(|size| *size <= 8)
}

/// The sizes to draw from, each as often as it should come up. Where the usual ones are ruled out,
/// they are the cheapest that are allowed.
pub fn size_pool(allows: impl Fn([usize; 4]) -> bool) -> Vec<[usize; 4]> {
    let grid = |most: [usize; 4]| {
        itertools::iproduct!(1..=most[0], 1..=most[1], 1..=most[2], 1..=most[3]).map(<[usize; 4]>::from)
    };
    let weight = |[s, a, o, h]: [usize; 4]| {
        [1, 4, 4, 2][s - 1] * [2, 4, 1][a - 1] * [1, 4, 3, 2][o - 1] * [1, 3, 5, 3, 1][h - 1]
    };
    let usual = || grid([4, 3, 4, 5]).filter(|sizes| histories(*sizes) <= 64);
    let weighted = |sizes| std::iter::repeat_n(sizes, weight(sizes));
    let pool = usual().filter(|sizes| allows(*sizes)).flat_map(weighted).collect_vec();
    if !pool.is_empty() {
        return pool;
    }
    // A size of 1 makes most conjectures trivial, so it counts as dear too.
    let cost = |sizes: &[usize; 4]| {
        histories(*sizes).saturating_mul(sizes.iter().map(|n| if *n == 1 { 12 } else { *n }).product())
    };
    let cheapest =
        grid([16, 8, 16, 12]).sorted_by_key(cost).filter(|sizes| histories(*sizes) <= 5_000 && allows(*sizes));
    Some(cheapest.take(24).collect_vec()).filter(|pool| !pool.is_empty()).unwrap_or_else(|| usual().collect())
}

/// A probability, often near an end.
pub fn share(rng: &mut Rng) -> Q {
    let (top, bottom) = *[(1, 2), (1, 2), (1, 3), (2, 3), (1, 4), (3, 4), (1, 10), (9, 10), (1, 100), (99, 100)]
        .choose(rng)
        .expect("there are some");
    q(top, bottom)
}

pub fn model(sizes: Sizes, rng: &mut Rng) -> Pomdp {
    let Sizes { horizon, states, actions, observations } = sizes;
    match rng.random_range(0..12) {
        0 => random::dense(sizes, rng),
        1 => random::sparse(sizes, 1, rng),
        2 | 3 => random::sparse(sizes, 2, rng),
        4 => random::low_rank(sizes, rng.random_range(1..=states.min(2)), rng),
        5 => random::decodable(sizes, rng.random_range(1..=3), rng),
        6 if observations >= states => random::observable(sizes, &q(1, rng.random_range(2..=4)), rng),
        7 | 8 if (states, observations) == (2, 3) => {
            lock(&share(rng), actions, &(1..horizon).map(|_| rng.random_range(0..actions)).collect_vec())
        }
        _ => patterned(sizes, rng.random_bool(0.5), rng),
    }
}

/// A state shows its own symbol: surely, through noise, now and then, or never.
fn emission(Sizes { states, observations, .. }: Sizes, pattern: usize, p: &Q) -> Vec<Table> {
    let row = |s: usize| match pattern {
        0 | 1 => point(s % observations),
        2 | 3 => towards(&point(s % observations), &uniform(0..observations), p),
        4 => towards(&point(s % observations), &point(observations - 1), p),
        _ => point(0),
    };
    vec![Table::new((0..states).map(row), observations)]
}

/// The action picks the state, or it stays, turns, falls, is forgotten, or drifts.
fn transition(Sizes { states, actions, .. }: Sizes, pattern: usize, p: &Q) -> Vec<Table> {
    let row = |s: usize, a: usize| -> Sparse<Q> {
        match pattern {
            0 => point(a % states),
            1 | 2 => point(s),
            3 => point((s + a + 1) % states),
            4 => point(if a == 0 { s } else { states - 1 }),
            5 => uniform(0..states),
            6 => towards(&uniform(0..states), &point(a % states), p),
            _ => towards(&point(s), &point((s + a + 1) % states), p),
        }
    };
    (0..actions).map(|a| Table::new((0..states).map(|s| row(s, a)), states)).collect()
}

/// A model from the numbers of its patterns: of the start, the reward, and each step's emission and transition.
fn assemble(sizes: Sizes, [start, pays]: [usize; 2], steps: &[[usize; 2]], p: &Q) -> Pomdp {
    let Sizes { horizon, states, actions, observations } = sizes;
    let initial = match start {
        0 => uniform(0..states),
        1 => point(0),
        _ => towards(&uniform(0..states), &point(0), p),
    };
    let reward = |t: usize| {
        let is_paid = |o: usize, a: usize| [o == 0 && t + 1 == horizon, o == 0, o % actions == a, true][pays];
        Table::from_fn(observations, actions, |o, a| count(is_paid(o, a).into()))
    };
    let patterns = || steps.iter().cycle();
    let emissions = Steps::each(patterns().take(horizon).map(|[pattern, _]| emission(sizes, *pattern, p)));
    let transitions = Steps::each(patterns().take(horizon - 1).map(|[_, pattern]| transition(sizes, *pattern, p)));
    let model = Pomdp::new(sizes.shape(), Names::numbered(states), initial, emissions, transitions);
    Pomdp { reward: Reward { observed: Some(Steps::each((0..horizon).map(reward))), ..Reward::default() }, ..model }
}

/// The model of the first patterns, in which nothing but the start is random.
pub fn plainest(sizes: Sizes) -> Pomdp {
    assemble(sizes, [0, 0], &[[0, 0]], &count(0))
}

/// Every step pays, and a state that is nearly certain shows only at the first step and the last.
pub fn blindest(sizes: Sizes) -> Pomdp {
    let steps = (1..=sizes.horizon).map(|h| [if h == 1 || h == sizes.horizon { 0 } else { 5 }, 1]).collect_vec();
    assemble(sizes, [2, 3], &steps, &q(99, 100))
}

/// A model built from the patterns of textbook examples, which random rows almost never hit.
pub fn patterned(sizes: Sizes, is_stationary: bool, rng: &mut Rng) -> Pomdp {
    let different = if is_stationary { 1 } else { sizes.horizon };
    let steps = (0..different).map(|_| [rng.random_range(0..6), rng.random_range(0..8)]).collect_vec();
    assemble(sizes, [rng.random_range(0..3), rng.random_range(0..4)], &steps, &share(rng))
}

/// The keys of a policy with this window at a step, or the first of very many.
pub fn keys(model: &Model, window: usize, step: usize) -> Vec<Trace> {
    let item = |place: usize| match place {
        0 if model.silent_start() => vec![SILENT],
        _ => (0..if place.is_multiple_of(2) { model.observations() } else { model.actions() }).collect(),
    };
    (2 * (step + 1).saturating_sub(window)..=2 * step)
        .map(item)
        .multi_cartesian_product()
        .map(Trace)
        .take(10 * MOST_KEYS)
        .collect()
}

/// It reads the last observation or, where they are few, whole histories.
pub fn policy(model: &Model, rng: &mut Rng) -> Policy {
    let whole =
        histories([1, model.actions(), model.observations(), model.horizon()]).saturating_mul(model.observations());
    let window = if whole <= MOST_KEYS && rng.random_bool(0.5) { model.horizon() } else { 1 };
    let constant = rng.random_bool(0.25).then(|| rng.random_range(0..model.actions()));
    let step = |t| {
        let entries = keys(model, window, t)
            .into_iter()
            .map(|key| (key, constant.unwrap_or_else(|| rng.random_range(0..model.actions()))));
        entries.filter(|(_, action)| *action > 0).collect()
    };
    Policy(Form::Table { window, steps: (0..model.horizon()).map(step).collect() })
}
