//! The proved intervals against a plain recursion over all histories, and against evidence that has been spoilt.

use super::*;
use crate::base::seeded;
use crate::exact::{count, q};
use crate::model::{Model, Policy, Steps};
use crate::solve::analysis::Analysis;
use crate::solve::plan::range;
use crate::solve::plan::tests::{drawn, holds, true_value};
use rand::RngExt;
use rand::seq::{IndexedMutRandom, IndexedRandom};

/// A small model with this discount, whose first tables hold at every step.
fn stationary(seed: u64, discount: Q, horizon: usize) -> Option<Model> {
    let mut pomdp = drawn(seed).pomdp()?.clone();
    pomdp.transition = Steps::Every(pomdp.transition.get(0)?.clone());
    pomdp.emission = Steps::Every(pomdp.emission.stored().last()?.clone());
    pomdp.reward.observed = pomdp.reward.observed.map(|steps| Steps::Every(steps.stored().last().unwrap().clone()));
    (pomdp.discount, pomdp.shape.horizon) = (discount, horizon);
    Some(pomdp.into())
}

fn with_goal<T>(horizon: Horizon, precision: &Q, work: impl FnOnce(Goal) -> T) -> T {
    work(Goal { horizon, precision, budget: &Budget::unlimited(), will_certify: false, progress: &|_| () })
}

fn solved(model: &Model, horizon: Horizon, precision: &Q) -> Solution {
    with_goal(horizon, precision, |goal| solve(Stationary::of(model, horizon).unwrap(), goal)).unwrap()
}

fn meets(x: &Interval, y: &Interval) -> bool {
    x.lower() <= y.upper() && y.lower() <= x.upper()
}

/// Encloses a value over the infinite horizon, from that over the model's own.
fn continued(model: &Model, policy: Option<&Policy>) -> Interval {
    let weight = num_traits::pow(model.pomdp().unwrap().discount.clone(), model.horizon());
    Interval::from(true_value(model, policy)) + range::for_ever(model) * weight
}

#[test]
fn infinite_values_meet_those_of_a_recursion_and_the_controller_attains_them() {
    let (precision, mut tested) = (q(1, 1_000_000), 0);
    for model in (0..60).filter_map(|seed| stationary(seed, q(seed as i64 % 4, 20), 4)) {
        let Solution { value, evidence, .. } = solved(&model, Horizon::Infinite, &precision);
        assert!(value.upper() - value.lower() <= precision && meets(&value, &continued(&model, None)), "{model:?}");
        assert_eq!(evidence.bounds(&model, &Budget::unlimited()).unwrap(), value);
        let controller = &evidence.lower.controller;
        let own = Stationary::of(&model, Horizon::Infinite).unwrap();
        let attained = with_goal(Horizon::Infinite, &precision, |goal| value_of(controller, own, goal)).unwrap();
        assert!(attained.upper() - attained.lower() <= precision && meets(&attained, &value));
        assert!(meets(&attained, &continued(&model, Some(&controller.clone().into()))));
        tested += 1;
    }
    assert!(tested >= 40);
}

#[test]
fn finite_values_are_enclosed_and_the_unrolled_controller_attains_the_worse_end() {
    for model in (0..80).filter_map(|seed| stationary(seed, q(3 + seed as i64 % 7, 10), 1 + seed as usize % 4)) {
        let Solution { value, evidence, .. } = solved(&model, Horizon::Steps(model.horizon()), &q(1, 1000));
        let policy = evidence.lower.controller.unrolled(model.horizon());
        assert!(holds(&value, &true_value(&model, None)) && holds(&value, &true_value(&model, Some(&policy))));
        assert_eq!(evidence.bounds(&model, &Budget::unlimited()).unwrap(), value);
    }
}

/// Changes one number, or one choice, of the evidence.
fn spoil(Evidence { lower, upper, .. }: &mut Evidence, actions: usize, rng: &mut crate::base::Rng) {
    let changed =
        |x: u64, rng: &mut crate::base::Rng| *[0, x / 2, x - x / 50, x + x / 50, 2 * x, u64::MAX].choose(rng).unwrap();
    let (nodes, points) = (lower.vectors.len(), upper.points.len());
    let point = upper.points.choose_mut(rng);
    match (rng.random_range(0..9), point) {
        (0, _) => lower.vectors.iter_mut().flat_map(|(_, values)| values).for_each(|x| *x = x.saturating_add(*x / 10)),
        (1, _) => lower.controller.nodes.choose_mut(rng).unwrap().action = rng.random_range(0..actions),
        (2, _) => {
            lower
                .controller
                .nodes
                .choose_mut(rng)
                .unwrap()
                .next
                .values_mut()
                .for_each(|x| *x = rng.random_range(0..nodes));
        }
        (3, _) | (_, None) => upper.corners.iter_mut().flatten().for_each(|x| *x -= *x / 10),
        (4, Some(point)) => point.value = changed(point.value.min(ONE), rng),
        (5, Some(point)) => point.action = rng.random_range(0..actions),
        (6, Some(point)) => point.belief[0].1 = changed(point.belief[0].1.min(ONE), rng),
        (kind, Some(point)) => {
            for (target, weight) in point.covers.iter_mut().chain(&mut upper.start).flat_map(|cover| &mut cover.terms) {
                if kind == 7 {
                    *weight = changed((*weight).min(ONE), rng)
                } else {
                    *target = rng.random_range(0..points)
                }
            }
        }
    }
}

#[test]
fn spoilt_evidence_never_proves_a_wrong_bound() {
    let (mut rng, mut weaker, mut refused) = (seeded(1), 0, 0);
    let tiger = Model::family("tiger", &["horizon=4", "discount=3/4"], 0).unwrap();
    for model in (0..30).filter_map(|seed| stationary(seed, q(3, 4), 3)).chain([tiger]) {
        let infinite = solved(&model, Horizon::Infinite, &q(1, 100_000));
        let finite = Analysis::new(model.clone(), Budget::unlimited()).value().unwrap();
        for trial in 0..40 {
            let mut evidence = infinite.evidence.clone();
            evidence.horizon = if trial % 2 == 0 { Horizon::Infinite } else { Horizon::Steps(model.horizon()) };
            (evidence.lower.backups, evidence.upper.backups) = (1 + trial % 3, 1 + trial / 3 % 3);
            (0..=trial % 3).for_each(|_| spoil(&mut evidence, model.actions(), &mut rng));
            match evidence.bounds(&model, &Budget::unlimited()) {
                Ok(value) if trial % 2 == 1 => assert!(holds(&value, finite.exact().unwrap())),
                Ok(value) => {
                    assert!(meets(&value, &infinite.value));
                    weaker += usize::from(value.upper() - value.lower() > q(1, 1000));
                }
                Err(_) => refused += 1,
            }
        }
    }
    assert!(weaker > 100 && refused > 10, "{weaker} {refused}");
}

#[test]
fn a_precision_past_round_off_still_ends() {
    let tiger = Model::family("tiger", &[], 0).unwrap();
    let value = solved(&tiger, Horizon::Infinite, &num_traits::pow(q(1, 10), 30)).value;
    assert!(value.upper() - value.lower() < q(1, 100_000_000) && value.lower() > &count(19));
}

#[test]
fn states_that_the_observations_tell_apart_are_in_different_blocks() {
    // The side that the agent is on is seen, and the colour is not. The last state never occurs.
    let text = "discount: 0.5 values: reward states: lr lb rr rb far actions: cross observations: left right
        start: 0.5 0.5 0 0 0
        T: cross 0 0 1 0 0  0 0 0 1 0  1 0 0 0 0  0 1 0 0 0  0 0 0 0 1
        O: cross 1 0  1 0  0 1  0 1  0.5 0.5";
    let (model, budget) = (Model::parse(text, &Default::default()).unwrap().model, Budget::unlimited());
    let tables = Stationary::of(&model, Horizon::Infinite).unwrap().tables(&budget).unwrap();
    assert_eq!(blocks::blocks(&[0, 1], &tables, &budget).unwrap(), [[0, 1], [2, 3]]);
}

#[test]
fn a_cover_mixes_points_where_no_single_one_is_best() {
    let mut points = packing::Points::new(3);
    let beliefs = [vec![(0, 0.75), (1, 0.25)], vec![(0, 0.25), (1, 0.75)], vec![(0, 0.5), (2, 0.5)]];
    for (point, belief) in beliefs.into_iter().enumerate() {
        points.push(belief);
        points.set_gain(point, 1.0 + point as f64);
    }
    let (mut terms, _) = points.cover(&[(0, 0.5), (1, 0.5)], &[], 0.0);
    terms.sort_by_key(|(point, _)| *point);
    assert_eq!(
        terms.iter().map(|(point, weight)| (*point, (weight * 1e9).round())).collect::<Vec<_>>(),
        [(0, 5e8), (1, 5e8)]
    );
}
