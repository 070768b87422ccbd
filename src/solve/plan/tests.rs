//! Each method against a plain recursion over all histories, in fractions.

use super::anytime::{self, Anytime};
use super::guide::Guide;
use super::margin::Margins;
use super::{Optimum, Process, optimum, policy_value, range};
use crate::base::budget::{Budget, Decided, Undecided};
use crate::base::seeded;
use crate::exact::{Interval, Q, Z, q};
use crate::model::families::random::{any_small, sparse_law};
use crate::model::policy::Memory;
use crate::model::{Model, Policy, Pomdp, Rule, SILENT, Steps, Table};
use num_traits::Zero;
use rand::RngExt;
use std::collections::BTreeMap;
use std::time::Duration;

/// A small model. It may have costs, a discount, rewards by state or by outcome, and emissions that depend on the action.
pub fn drawn(seed: u64) -> Model {
    let mut rng = seeded(seed);
    let mut model = any_small(&mut rng);
    let (states, actions, observations) =
        (model.states.len(), model.shape.actions.len(), model.shape.observations.len());
    model.minimise = rng.random_bool(0.3);
    model.discount = [q(1, 1), q(9, 10), q(1, 3), q(0, 1)][rng.random_range(0..7) % 4].clone();
    if rng.random_bool(0.6) {
        let mut row = |_| (0..actions).map(|a| (a, q(2 * rng.random_range(-9..9) + 1, 7))).collect();
        model.reward.state = Some(Steps::every(Table::new((0..states).map(&mut row), actions)));
    }
    if rng.random_bool(0.4) {
        let mut tables = |width| {
            let table = |_| Table::new((0..states).map(|_| sparse_law(width, width, &mut rng)), width);
            Steps::every((0..actions).map(table).collect())
        };
        (model.emission, model.transition) = (tables(observations), tables(states));
        (model.silent_start, model.reward.observed) = (true, None);
        model.reward.rules.push(Rule { when: [None, None, Some(0), Some(0)], value: q(-5, 3) });
    }
    model.into()
}

/// The value from `step` on of a weighted set of states that has yet to emit: of a policy, or else the optimum.
fn brute(model: &Pomdp, step: usize, last: usize, law: &[Q], policy: Option<(&Policy, Option<&Memory>)>) -> Q {
    let mut seen = BTreeMap::<usize, Vec<Q>>::new();
    for (s, p) in law.iter().enumerate().filter(|(_, p)| !p.is_zero()) {
        for (o, e) in model.emitted(step, last, s).iter() {
            seen.entry(*o).or_insert_with(|| vec![Q::zero(); law.len()])[s] = p * e;
        }
    }
    let paid = |o: usize, s: usize, a: usize| {
        let entry = |table: Option<&Table>, row| table.map_or_else(Q::zero, |table| table.get(row, a));
        let by_rule = model.reward.rules.iter().map(|rule| {
            let [_, _, Some(next), Some(o)] = rule.when else { panic!("a drawn rule names the outcome") };
            model.transitions(0)[a].get(s, next) * model.emission_after(1, a).unwrap().get(next, o) * &rule.value
        });
        let by_observation = model.reward.by_observation(step).filter(|_| o != SILENT);
        entry(by_observation, o) + entry(model.reward.by_state(step), s) + by_rule.sum::<Q>()
    };
    let after = |(o, joint): (usize, Vec<Q>)| {
        let worth = |a: usize, policy: Option<(&Policy, Option<&Memory>)>| {
            let now: Q = joint.iter().enumerate().map(|(s, p)| p * paid(o, s, a)).sum();
            if step + 1 == model.horizon() {
                return now;
            }
            let arriving =
                |next| joint.iter().enumerate().map(|(s, p)| p * model.transitions(step)[a].get(s, next)).sum();
            let law: Vec<Q> = (0..law.len()).map(arriving).collect();
            now + brute(model, step + 1, a, &law, policy) * &model.discount
        };
        let Some((policy, before)) = policy else {
            let values = (0..model.shape.actions.len()).map(|a| worth(a, None));
            return if model.minimise { values.min() } else { values.max() }.unwrap();
        };
        let memory = before.map_or_else(|| policy.begin(o), |before| policy.advance(step - 1, before, o));
        worth(policy.action(step, &memory), Some((policy, Some(&memory))))
    };
    seen.into_iter().map(after).sum()
}

pub fn true_value(model: &Model, policy: Option<&Policy>) -> Q {
    let pomdp = model.pomdp().unwrap();
    let initial = crate::exact::sparse::to_dense(&pomdp.initial, pomdp.states.len());
    brute(pomdp, 0, 0, &initial, policy.map(|policy| (policy, None)))
}

pub fn holds(interval: &Interval, x: &Q) -> bool {
    interval.lower() <= x && x <= interval.upper()
}

fn is_narrow(interval: &Interval) -> bool {
    interval.upper() - interval.lower() < q(1, 1_000_000_000)
}

/// The interval holds both the optimum and the value of its own policy.
fn is_sound(model: &Model, found: &Optimum) -> bool {
    holds(&found.value, &true_value(model, None)) && holds(&found.value, &true_value(model, Some(&found.policy())))
}

fn too_large<'a>() -> Decided<&'a Process> {
    Err(Undecided::too_large("the test allows no exact tables"))
}

#[test]
fn the_optimum_is_exact_and_attained() {
    for seed in 0..150 {
        let (model, all) = (drawn(seed), Budget::unlimited());
        let process = Process::new(&model, &all).unwrap();
        let found = optimum(&model, || Ok(&process), &all);
        assert!(found.value.exact().is_some() && is_sound(&model, &found), "seed {seed}");
    }
}

#[test]
fn the_anytime_bounds_hold_from_the_start_and_close_in() {
    for seed in 0..300 {
        let (model, all) = (drawn(seed), Budget::unlimited());
        let first = Optimum::of_anytime(Anytime::new(model.pomdp().unwrap(), &all).unwrap(), &model);
        let last = optimum(&model, too_large, &all);
        assert!(is_sound(&model, &first) && is_sound(&model, &last) && is_narrow(&last.value), "seed {seed}");
    }
}

#[test]
fn the_anytime_bounds_close_in_on_the_exact_value_over_many_steps() {
    let sizes = ["states=3", "actions=2", "observations=2", "horizon=9"];
    let random = (0..6).map(|seed| Model::family("dense", &sizes, seed));
    for model in random.chain([Model::family("tiger", &["horizon=12"], 0)]) {
        let (model, all) = (model.unwrap(), Budget::unlimited());
        let process = Process::new(&model, &all).unwrap();
        let (exact, enclosed) = (optimum(&model, || Ok(&process), &all), optimum(&model, too_large, &all));
        let attained = super::evaluate(&process, &enclosed.policy(), &all);
        assert!([exact.value, attained].iter().all(|value| holds(&enclosed.value, value.exact().unwrap())));
        assert!(is_narrow(&enclosed.value));
    }
}

#[test]
fn a_policy_is_enclosed_without_exact_tables() {
    for seed in 0..150 {
        let (model, all) = (drawn(seed), Budget::unlimited());
        let mut opposite = model.pomdp().unwrap().clone();
        opposite.minimise ^= true;
        let worst = optimum(&opposite.into(), too_large, &all).policy();
        let found = anytime::evaluate(model.pomdp().unwrap(), &worst, &all).unwrap();
        assert!(holds(&found, &true_value(&model, Some(&worst))) && is_narrow(&found), "seed {seed}");
    }
}

#[test]
fn with_no_time_the_range_of_the_rewards_is_left() {
    for seed in 0..150 {
        let (model, spent) = (drawn(seed), Budget::new(Duration::ZERO));
        let found = optimum(&model, too_large, &spent);
        assert!(found.value == range::of_model(&model) && is_sound(&model, &found), "seed {seed}");
        assert_eq!(policy_value(&model, too_large, &found.policy(), &spent), found.value);
    }
}

/// What the margins alone give at the roots, if they settle all of them.
fn by_margins(model: &Model) -> Option<Interval> {
    let all = Budget::unlimited();
    let process = Process::new(model, &all).unwrap();
    let mut guide = Guide::new(&process, &all).unwrap();
    while guide.can_grow() {
        guide.improve(&q(1, 1_000_000_000), Duration::from_secs(1), &all);
    }
    let margins = Margins::new(&process);
    let values = process.roots.iter().map(|root| Some(margins.optimum(&guide, 0, root.context, &root.belief)?.0));
    values.sum::<Option<Z>>().map(|total| process.value(total.clone(), total))
}

#[test]
fn margins_settle_most_models_and_none_wrongly() {
    let settled = (0..300).filter_map(|seed| Some((seed, by_margins(&drawn(seed))?)));
    let checked = settled.inspect(|(seed, value)| assert_eq!(*value, true_value(&drawn(*seed), None).into()));
    assert!(checked.count() > 150);
}

#[test]
fn a_margin_below_the_rounding_is_left_to_the_exact_search() {
    for better in 0..2 {
        let tiger = Model::family("tiger", &["horizon=2"], 0).unwrap();
        let mut pomdp = tiger.pomdp().unwrap().clone();
        // Each door pays 1 in one state, and one of them a hair more.
        let hair = |a: usize| if a == 1 + better { q(1, 10).pow(30) } else { Q::zero() };
        let reward = |s: usize, a: usize| if a == 1 + s { q(1, 1) + hair(a) } else { Q::zero() };
        (pomdp.reward.state, pomdp.reward.rules) = (Some(Steps::every(Table::from_fn(2, 3, reward))), Vec::new());
        let (model, all) = (Model::from(pomdp), Budget::unlimited());
        assert_eq!(by_margins(&model), None);
        let process = Process::new(&model, &all).unwrap();
        assert_eq!(optimum(&model, || Ok(&process), &all).value, true_value(&model, None).into());
    }
}

#[test]
fn a_model_that_is_too_large_to_multiply_out_is_refused_by_count_and_still_enclosed() {
    let model = Model::family("dense", &["states=50", "actions=5", "observations=30", "horizon=3"], 0).unwrap();
    let all = Budget::unlimited();
    assert_eq!(Process::new(&model, &all).err().unwrap().kind(), crate::UndecidedKind::SizeLimit);
    let first = Optimum::of_anytime(Anytime::new(model.pomdp().unwrap(), &all).unwrap(), &model);
    assert!(first.value.upper() - first.value.lower() < q(1, 100));
    assert!(holds(&first.value, policy_value(&model, too_large, &first.policy(), &all).upper()));
}
