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

/// Rows of quarters, so that zeros and ties are common. At least `own` of them lie on the diagonal.
fn laws(height: usize, width: usize, own: usize, rng: &mut Rng) -> Table {
    let mut row = |i| (0..4).map(|k| if k < own { i % width } else { rng.random_range(0..width) }).collect_vec();
    let rows = (0..height).map(&mut row).collect_vec();
    Table::from_fn(height, width, |i, j| q(rows[i].iter().filter(|place| **place == j).count() as i64, 4))
}

/// Halves, with a bonus for the action that names the row.
fn rewards(height: usize, width: usize, rng: &mut Rng) -> Table {
    let entries = (0..height * width).map(|_| rng.random_range(-2..2)).collect_vec();
    Table::from_fn(height, width, |i, j| q(entries[i * width + j] + 4 * i64::from(i % width == j), 2))
}

/// The state tends to stay and the observations are noisy, so that memory pays.
fn random_model([actions, observations, horizon]: [usize; 3], rng: &mut Rng) -> Pomdp {
    let (states, silent_start) = (rng.random_range(2..5), rng.random_bool(0.4));
    let shape = Shape { horizon, actions: Names::numbered(actions), observations: Names::numbered(observations) };
    let initial = (0..4).map(|k| (k % states, q(1, 4))).into_grouping_map().sum().into_iter().sorted().collect();
    let tables = if silent_start { actions } else { 1 };
    let emission = Steps::every((0..tables).map(|_| laws(states, observations, 1, rng)).collect());
    let mut moves = (0..actions).map(|_| laws(states, states, rng.random_range(2..5), rng)).collect_vec();
    // Two actions with one effect differ only as signals.
    if rng.random_bool(0.3) {
        moves[0] = moves[actions - 1].clone();
    }
    let observed = (!silent_start && rng.random_bool(0.5)).then(|| Steps::every(rewards(observations, actions, rng)));
    let state = Some(Steps::each((0..horizon).map(|_| rewards(states, actions, rng))));
    Pomdp {
        silent_start,
        reward: Reward { observed, state, rules: Vec::new() },
        discount: q([4, 4, 4, 4, 4, 3, 3, 2, 0][rng.random_range(0..9)], 4),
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

/// A model in whole numbers of quarters and halves.
struct BruteForce {
    window: usize,
    /// By step, state, observation and action, with costs negated. The silent observation counts as 0.
    paid: Vec<Vec<Vec<Vec<i64>>>>,
    /// By action and state: each next state and observation, with its discounted probability in 64ths.
    moves: Vec<Vec<Vec<(usize, usize, i64)>>>,
}

fn whole(x: Q, parts: i64) -> i64 {
    let x = x * q(parts, 1);
    assert!(x.is_integer());
    x.to_integer().try_into().unwrap()
}

impl BruteForce {
    /// Tries every table for a step. `law` is that of the window and the state.
    fn best(&self, t: usize, law: &BTreeMap<(Vec<usize>, usize), i64>) -> i64 {
        let (windows, actions) = (law.keys().map(|(seen, _)| seen).dedup().collect_vec(), 0..self.moves.len());
        let paid = |seen: &[usize], s: usize, a: usize| self.paid[t][s][seen[seen.len() - 1]][a];
        let steps_left = self.paid.len() - 1 - t;
        if steps_left == 0 {
            let worth = |seen: &Vec<usize>, a| {
                law.range((seen.clone(), 0)..(seen.clone(), usize::MAX))
                    .map(|((_, s), p)| p * paid(seen, *s, a))
                    .sum::<i64>()
            };
            return windows.iter().filter_map(|seen| actions.clone().map(|a| worth(seen, a)).max()).sum();
        }
        let worth = |table: Vec<usize>| {
            let (mut now, mut next) = (0, BTreeMap::new());
            for ((seen, s), p) in law {
                let a = table[windows.binary_search(&seen).unwrap()];
                now += p * paid(seen, *s, a);
                for &(target, o, chance) in &self.moves[a][*s] {
                    let mut later = [&seen[..], &[a, o]].concat();
                    later.drain(..later.len().saturating_sub(2 * self.window - 1));
                    *next.entry((later, target)).or_default() += p * chance;
                }
            }
            now * 64i64.pow(steps_left as u32) + self.best(t + 1, &next)
        };
        windows.iter().map(|_| actions.clone()).multi_cartesian_product().map(worth).max().unwrap()
    }
}

fn expected(model: &Pomdp, window: usize) -> Q {
    let (states, actions) = (0..model.states.len(), 0..model.shape.actions.len());
    let halves = if model.minimise { -2 } else { 2 };
    let row = |t, s, o| actions.clone().map(|a| whole(paid(model, [t, s, o, a]), halves)).collect();
    let by_observation = |t, s| (0..model.shape.observations.len()).map(|o| row(t, s, o)).collect();
    let outcomes = |a: usize, s: usize| {
        let shown = |(next, p): &(usize, Q)| {
            model
                .emitted(1, a, *next)
                .iter()
                .map(|(o, e)| (*next, *o, whole(p * e * &model.discount, 64)))
                .collect_vec()
        };
        model.transitions(0)[a].rows[s].iter().flat_map(shown).collect()
    };
    let brute_force = BruteForce {
        window,
        paid: (0..model.horizon()).map(|t| states.clone().map(|s| by_observation(t, s)).collect()).collect(),
        moves: actions.clone().map(|a| states.clone().map(|s| outcomes(a, s)).collect()).collect(),
    };
    let first = |(s, p): &(usize, Q)| {
        let key = |o: usize| (vec![if o == SILENT { 0 } else { o }], *s);
        model.emitted(0, 0, *s).iter().map(|(o, e)| (key(*o), whole(p * e, 16))).collect_vec()
    };
    let total = brute_force.best(0, &model.initial.iter().flat_map(first).collect());
    q(total, halves * 16 * 64i64.pow(model.horizon() as u32 - 1))
}

/// Seeded models with their windows. The sizes are actions, observations and horizon.
fn cases() -> impl Iterator<Item = (u64, Pomdp, usize)> {
    let kinds = [
        ([2, 2, 5], 1),
        ([3, 2, 4], 1),
        ([2, 3, 4], 1),
        ([2, 2, 4], 2),
        ([3, 2, 3], 2),
        ([2, 2, 4], 1),
        ([2, 2, 3], 2),
    ];
    (0..60).map(move |seed| {
        let (sizes, window) = if seed % 20 == 19 { ([2, 2, 4], 3) } else { kinds[seed as usize % kinds.len()] };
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
    assert!(losses >= 15, "forgetting costs something in only {losses} models");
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
        let plain: Q = model.initial.iter().map(|(s, p)| p * from(&model, 0, *s, 0)).sum();
        let value = |budget| mdp::value(&model.clone().into(), &model, &budget);
        assert_eq!(value(Budget::unlimited()).exact(), Some(&plain), "seed {seed}");
        let hurried = value(Budget::new(Duration::ZERO));
        assert!(*hurried.lower() <= plain && plain <= *hurried.upper(), "seed {seed}");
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
        let mut rule = |seen| rng.random_bool(0.9).then(|| (Trace(seen), laws(1, 2, 0, rng).rows[0].to_vec()));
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

#[test]
fn the_first_interval_holds_the_value_and_its_policy_is_mostly_the_best() {
    let mut attained = 0;
    for (seed, pomdp, window) in cases() {
        let (model, budget) = (Model::from(pomdp), Budget::unlimited());
        let (analysis, first) =
            (Analysis::new(model.clone(), budget), first::interval(&model, window, &budget).unwrap());
        let best = optimum(&model, || analysis.process(), window, &budget).value;
        assert!(first.value.lower() <= best.lower() && best.upper() <= first.value.upper(), "seed {seed}");
        assert_eq!(Policy::parse(&first.policy().to_json(), &model).unwrap(), first.policy(), "seed {seed}");
        attained += usize::from(analysis.value_of(&first.policy()).unwrap().unwrap() == best);
    }
    assert!(attained >= 30, "{attained}");
}
