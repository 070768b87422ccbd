//! Against a brute force that lists every policy and every episode, from the model's tables.

use super::recall::Recall;
use super::search::{Pass, Tree};
use super::work::Work;
use super::*;
use crate::base::{Rng, seeded};
use crate::exact::{Q, Z, q};
use crate::model::{Names, Pomdp, Reward, SILENT, Shape, Steps, Table, Trace};
use crate::solve::analysis::Analysis;
use crate::solve::mdp;
use crate::solve::plan::ceiling::Ceiling;
use itertools::Itertools;
use num_traits::{One, Zero};
use rand::RngExt;
use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::time::Duration;

/// Small whole weights, so that zeros and ties are common.
fn laws(height: usize, width: usize, rng: &mut Rng) -> Table {
    let mut row = || {
        let mut weights = (0..width).map(|_| rng.random_range(-1..4).max(0)).collect_vec();
        weights[rng.random_range(0..width)] += 1;
        weights
    };
    let rows = (0..height).map(|_| row()).collect_vec();
    Table::from_fn(height, width, |i, j| q(rows[i][j], rows[i].iter().sum()))
}

fn rewards(height: usize, width: usize, rng: &mut Rng) -> Table {
    let entries = (0..height * width).map(|_| rng.random_range(-3..4)).collect_vec();
    Table::from_fn(height, width, |i, j| q(entries[i * width + j], 2))
}

fn random_model([actions, observations, horizon]: [usize; 3], rng: &mut Rng) -> Pomdp {
    let (states, silent_start) = (rng.random_range(2..5), rng.random_bool(0.4));
    let shape = Shape { horizon, actions: Names::numbered(actions), observations: Names::numbered(observations) };
    let initial = laws(1, states, rng).rows[0].to_vec();
    let tables = if silent_start { actions } else { 1 };
    let emission = Steps::every((0..tables).map(|_| laws(states, observations, rng)).collect());
    let mut moves = (0..actions).map(|_| laws(states, states, rng)).collect_vec();
    // Two actions with one effect differ only as signals.
    if rng.random_bool(0.3) {
        moves[0] = moves[actions - 1].clone();
    }
    let observed = (!silent_start && rng.random_bool(0.5)).then(|| Steps::every(rewards(observations, actions, rng)));
    let state = Some(Steps::each((0..horizon).map(|_| rewards(states, actions, rng))));
    Pomdp {
        silent_start,
        reward: Reward { observed, state, rules: Vec::new() },
        discount: [q(1, 1), q(1, 1), q(1, 1), q(9, 10), q(1, 2), q(0, 1)][rng.random_range(0..6)].clone(),
        minimise: rng.random_bool(0.3),
        ..Pomdp::new(shape, Names::numbered(states), initial, emission, Steps::every(moves))
    }
}

fn paid(model: &Pomdp, [t, s, o, a]: [usize; 4]) -> Q {
    let entry = |table: Option<&Table>, row| table.map_or_else(Q::zero, |table| table.get(row, a));
    entry(model.reward.by_state(t), s) + entry(model.reward.by_observation(t).filter(|_| o != SILENT), o)
}

fn best_of(model: &Pomdp, values: impl Iterator<Item = Q>) -> Q {
    if model.minimise { values.min() } else { values.max() }.unwrap()
}

/// Tries every table for a step. `law` is that of the window and the state.
fn brute_force(model: &Pomdp, window: usize, t: usize, law: &BTreeMap<(Vec<usize>, usize), Q>) -> Q {
    let (windows, actions) = (law.keys().map(|(seen, _)| seen).dedup().collect_vec(), 0..model.shape.actions.len());
    if t + 1 == model.horizon() {
        let worth = |seen: &Vec<usize>, a| {
            let own = law.iter().filter(|((other, _), _)| other == seen);
            own.map(|((_, s), p)| p * paid(model, [t, *s, seen[seen.len() - 1], a])).sum()
        };
        return windows.iter().map(|seen| best_of(model, actions.clone().map(|a| worth(seen, a)))).sum();
    }
    let worth = |table: Vec<usize>| {
        let (mut now, mut next) = (Q::zero(), BTreeMap::<_, Q>::new());
        for ((seen, s), p) in law {
            let a = table[windows.binary_search(&seen).unwrap()];
            now += p * paid(model, [t, *s, seen[seen.len() - 1], a]);
            for (target, chance) in model.transitions(t)[a].rows[*s].iter() {
                for (o, shown) in model.emitted(t + 1, a, *target).iter() {
                    let whole = [&seen[..], &[a, *o]].concat();
                    let later = whole[whole.len().saturating_sub(2 * window - 1)..].to_vec();
                    *next.entry((later, *target)).or_default() += p * chance * shown;
                }
            }
        }
        now + &model.discount * brute_force(model, window, t + 1, &next)
    };
    best_of(model, windows.iter().map(|_| actions.clone()).multi_cartesian_product().map(worth))
}

fn expected(model: &Pomdp, window: usize) -> Q {
    let first =
        |(s, p): &(usize, Q)| model.emitted(0, 0, *s).iter().map(|(o, e)| ((vec![*o], *s), p * e)).collect_vec();
    brute_force(model, window, 0, &model.initial.iter().flat_map(first).collect())
}

/// Seeded models with their windows. The sizes are actions, observations and horizon.
fn cases() -> impl Iterator<Item = (u64, Pomdp, usize)> {
    let kinds = [([2, 2, 5], 1), ([3, 2, 3], 1), ([2, 3, 3], 1), ([2, 2, 3], 2), ([2, 2, 4], 2), ([3, 1, 5], 2)];
    (0..48).map(move |seed| {
        let (sizes, window) = if seed % 12 == 11 { ([2, 2, 4], 3) } else { kinds[seed as usize % kinds.len()] };
        (seed, random_model(sizes, &mut seeded(seed)), window)
    })
}

fn with_window(model: Model, window: usize, budget: Budget) -> Analysis {
    Analysis::new(model, budget).with_window(NonZeroUsize::new(window).unwrap(), Default::default())
}

/// The value, after confirming that the policy attains it.
fn solved(model: Model, window: usize) -> Q {
    let analysis = with_window(model, window, Budget::unlimited());
    let (value, policy) = (analysis.memory_value().unwrap(), analysis.memory_policy().unwrap());
    assert_eq!(analysis.value_of(&policy).unwrap().unwrap(), value);
    assert!(matches!(policy.0, crate::model::policy::Form::Table { window: own, .. } if own <= window));
    value.exact().expect("the budget has no end").clone()
}

#[test]
fn the_value_and_every_kind_of_pass_agree_with_brute_force() {
    let (all, mut losses) = (Budget::unlimited(), 0);
    for (seed, pomdp, window) in cases() {
        let (best, model) = (expected(&pomdp, window), Model::from(pomdp.clone()));
        assert_eq!(solved(model.clone(), window), best, "seed {seed}");
        let process = Process::new(&model, &all).unwrap();
        let with_bounds = plan::on_own_pool(|| Rounds::new(&model, &process, window, false, &all).run()).unwrap();
        assert_eq!(with_bounds.value, best.clone().into(), "seed {seed}");
        losses += usize::from(Analysis::new(model.clone(), all).value().unwrap() != with_bounds.value);

        // The search alone, with no policy to start from.
        let mut tree = Tree::new(&process, window, Recall::new(&process, Ceiling::new(&process, &all)));
        let mut upper = |pass: Pass| {
            let (found, _) = tree.search(&pass, &-Z::one(), &Work::new(u64::MAX, &all)).unwrap();
            (process.value(found.upper.clone(), found.upper.clone()).lower().clone(), found.upper)
        };
        let (_, top) = upper(Pass { is_greedy: true, ..Pass::default() });
        for shift in 1..5 {
            let (bound, _) = upper(Pass { release: &top >> shift, tolerance: &top >> 6, ..Pass::default() });
            assert_eq!(best_of(&pomdp, [bound.clone(), best.clone()].into_iter()), bound, "seed {seed}");
        }
        assert_eq!(upper(Pass { exact_steps: seed as usize % 7, ..Pass::default() }).0, best, "seed {seed}");
    }
    assert!(losses >= 10, "forgetting costs something in only {losses} models");
}

#[test]
fn a_psr_has_the_value_of_its_pomdp() {
    for seed in 0..6 {
        let mut pomdp = random_model([2, 2, 4], &mut seeded(seed));
        let observed = Some(Steps::every(rewards(2, 2, &mut seeded(seed + 100))));
        pomdp.emission = Steps::every(vec![pomdp.emission.stored()[0][0].clone()]);
        (pomdp.reward, pomdp.discount) = (Reward { observed: observed.clone(), ..Reward::default() }, Q::one());
        (pomdp.minimise, pomdp.silent_start) = (false, false);
        let mut psr = Analysis::new(pomdp.clone().into(), Budget::unlimited()).psr().unwrap().clone();
        psr.reward = observed;
        for window in 1..=2 {
            assert_eq!(solved(psr.clone().into(), window), expected(&pomdp, window), "seed {seed}");
        }
    }
}

#[test]
fn the_tiger_gains_from_each_observation_until_the_window_spans_the_horizon() {
    let tiger = Model::family("tiger", &["horizon=7", "discount=1"], 0).unwrap();
    let values = [1, 2, 3, 6, 7, 50].map(|window| solved(tiger.clone(), window));
    // One hearing never makes it worth opening a door.
    assert_eq!(values[0], q(-7, 1));
    assert!(values[0] < values[1] && values[1] < values[2] && values[2] < values[3]);
    let best = Analysis::new(tiger, Budget::unlimited()).value().unwrap();
    assert!(values[3..].iter().all(|value| Some(value) == best.exact()));
}

#[test]
fn a_lock_needs_no_memory_and_its_ties_are_settled() {
    let lock = Model::family("lock", &["horizon=30", "actions=4"], 0).unwrap();
    assert!((1..=3).all(|window| solved(lock.clone(), window).is_one()));
}

#[test]
fn a_budget_that_has_ended_gives_an_interval_around_the_value() {
    for (seed, pomdp, window) in cases().take(6) {
        let best = expected(&pomdp, window);
        let value = with_window(pomdp.into(), window, Budget::new(Duration::ZERO)).memory_value().unwrap();
        assert!(*value.lower() <= best && best <= *value.upper(), "seed {seed}");
    }
}

#[test]
fn seeing_the_state_agrees_with_a_plain_recursion() {
    fn from(model: &Pomdp, t: usize, s: usize, previous: usize) -> Q {
        let later = |a: usize| match t + 1 < model.horizon() {
            true => model.transitions(t)[a].rows[s].iter().map(|(next, p)| p * from(model, t + 1, *next, a)).sum(),
            false => Q::zero(),
        };
        let later = (0..model.shape.actions.len()).map(later).collect_vec();
        let on =
            |o| best_of(model, later.iter().zip(0..).map(|(v, a)| paid(model, [t, s, o, a]) + &model.discount * v));
        model.emitted(t, previous, s).iter().map(|(o, p)| p * on(*o)).sum()
    }
    for seed in 0..40 {
        let model = random_model([2, 3, 1 + seed as usize % 3], &mut seeded(seed));
        let plain = model.initial.iter().map(|(s, p)| p * from(&model, 0, *s, 0)).sum();
        assert_eq!(mdp::value(&model, &Budget::unlimited()), Ok(plain), "seed {seed}");
    }
}

/// The value of a window and a state under some laws, over every episode.
fn over_episodes(model: &Pomdp, laws: &[BTreeMap<Trace, Vec<(usize, Q)>>], t: usize, seen: &[usize], s: usize) -> Q {
    let worth = |(a, chance): &(usize, Q)| {
        let mut later = Q::zero();
        for (next, p) in
            (t + 1 < model.horizon()).then(|| model.transitions(t)[*a].rows[s].iter()).into_iter().flatten()
        {
            for (o, e) in model.emitted(t + 1, *a, *next).iter() {
                later += p * e * over_episodes(model, laws, t + 1, &[seen[seen.len() - 1], *a, *o], *next);
            }
        }
        chance * (paid(model, [t, s, seen[seen.len() - 1], *a]) + &model.discount * later)
    };
    laws[t].get(&Trace(seen.to_vec())).unwrap_or(&vec![(0, Q::one())]).iter().map(worth).sum()
}

#[test]
fn a_randomised_policy_is_valued_exactly_and_does_no_better() {
    for seed in 0..20 {
        let rng = &mut seeded(seed);
        let model = random_model([2, 2, 3], rng);
        let first = if model.silent_start { vec![SILENT] } else { vec![0, 1] };
        let longer =
            |oldest: &[usize]| itertools::iproduct!(oldest, 0..2, 0..2).map(|(o, a, p)| vec![*o, a, p]).collect();
        let keys = [first.iter().map(|o| vec![*o]).collect_vec(), longer(&first), longer(&[0, 1])];
        let mut rule = |seen| rng.random_bool(0.9).then(|| (Trace(seen), laws(1, 2, rng).rows[0].to_vec()));
        let steps: Vec<BTreeMap<_, _>> = keys.map(|keys| keys.into_iter().filter_map(&mut rule).collect()).into();
        let from =
            |s| model.emitted(0, 0, s).iter().map(|(o, e)| e * over_episodes(&model, &steps, 0, &[*o], s)).sum::<Q>();
        let plain: Q = model.initial.iter().map(|(s, p)| p * from(*s)).sum();
        let value = Analysis::new(model.clone().into(), Budget::unlimited()).value_of(&Policy::from_laws(2, steps));
        assert_eq!(value.unwrap().unwrap(), plain.clone().into(), "seed {seed}");
        let best = solved(model.clone().into(), 2);
        assert_eq!(best_of(&model, [plain, best.clone()].into_iter()), best, "seed {seed}");
    }
}
