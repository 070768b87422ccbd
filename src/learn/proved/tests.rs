use super::features::{Factor, Features};
use super::world::Move::{self, Follow, Take, Uniform};
use super::*;
use crate::exact::{count, q};
use crate::learn::world::float;
use crate::solve::analysis::Analysis;
use crate::solve::belief::design;
use nalgebra::{DMatrix, DVector};

fn family(words: &str, seed: u64) -> Model {
    let words = words.split(' ').collect_vec();
    Model::family(words[0], &words[1..], seed).unwrap()
}

/// Random models that are all paid as the first is.
fn class(words: &str, first_seed: u64) -> Vec<Model> {
    let pomdps = (first_seed..first_seed + 3).map(|seed| family(words, seed).pomdp().unwrap().clone()).collect_vec();
    pomdps.iter().map(|own| crate::model::Pomdp { reward: pomdps[0].reward.clone(), ..own.clone() }.into()).collect()
}

/// The last member is the truth.
fn experiment(class: &[Model], constants: Constants) -> Experiment {
    let setup = Setup { constants, epsilon: q(1, 100), delta: q(1, 20), is_optimistic: true };
    Experiment::new(class, class.len() - 1, &setup, &Budget::unlimited()).unwrap()
}

fn both(seed: u64) -> [(Model, Experiment); 2] {
    let class = class("decodable horizon=4 states=2 actions=2 observations=3", seed);
    let window = |member: &Model| Analysis::new(member.clone(), Budget::unlimited()).predictive_length().unwrap();
    let porl2 =
        Constants::Porl2 { window: class.iter().filter_map(window).max().unwrap(), rank: 2, total_reward: count(4) };
    [Constants::Crane { m: 2 }, porl2].map(|constants| (class[2].clone(), experiment(&class, constants)))
}

fn played(experiment: &Experiment, so_far: Outcome, rounds: u64) -> Outcome {
    experiment.go_on(so_far, rounds, &Budget::unlimited(), |_| Ok(())).unwrap()
}

fn spelled(moves: &[Move]) -> String {
    let letter = |next: &Move| match next {
        Follow => "π".to_owned(),
        Uniform => "u".to_owned(),
        Take(action) => action.to_string(),
    };
    moves.iter().map(letter).collect()
}

#[test]
fn the_episodes_of_a_round_are_those_of_the_theorems() {
    let crane = |m| crane::exploration(4, 2, m).iter().map(|moves| spelled(moves)).join(" ");
    assert_eq!(crane(1), "uuu uuu πuu ππu");
    assert_eq!(crane(2), "0uu 1uu u0u u1u πu0 πu1 ππu");
    let porl2 = |window| porl2::exploration(5, window).iter().flatten().map(|moves| spelled(moves)).join(" ");
    assert_eq!(porl2(1), "u u πu uu ππu πuu πππu ππuu ππππ πππu");
    assert_eq!(porl2(2), "u u uu uu πuu uuu ππuu uuuu πππu πuuu");
}

#[test]
fn the_regret_is_the_sum_of_the_gaps_that_the_main_planner_finds() {
    let mut with_regret = 0;
    for (truth, experiment) in [0, 3, 6].into_iter().flat_map(both) {
        let analysis = Analysis::new(truth, Budget::unlimited());
        let optimum = analysis.value().unwrap().exact().unwrap().clone();
        assert_eq!(*experiment.optimum(), optimum);
        let (mut outcome, mut regret, mut last_short) = (Outcome::default(), count(0), 0);
        for round in 1..=30 {
            outcome = played(&experiment, outcome, round);
            let value = analysis.value_of(&experiment.last_policy(&outcome).unwrap()).unwrap().unwrap();
            regret += &optimum - value.exact().unwrap();
            last_short = if regret > q(round as i64, 100) { round } else { last_short };
            assert_eq!((outcome.record.regret(), outcome.record.last_short), (regret.clone(), last_short));
        }
        // A run that was taken up again after every round is the run that never stopped.
        let whole = played(&experiment, Outcome::default(), 30);
        assert_eq!((&whole.record.regrets, &whole.learner), (&outcome.record.regrets, &outcome.learner));
        assert_eq!(whole.record.regrets.keys().copied().collect_vec(), [1, 2, 5, 10, 20, 30]);
        with_regret += usize::from(last_short > 0);
    }
    assert!(with_regret > 0);
}

#[test]
fn episodes_have_the_law_of_the_truth() {
    const EPISODES: usize = 40_000;
    let [(_, Experiment { histories, world, .. }), _] = both(0);
    let mut sampler = Sampler::new(&histories, &world, 1, 0);
    let seen = (0..EPISODES).map(|_| sampler.play(&[Uniform; 3], &[])).counts();
    for node in (0..histories.nodes.len()).filter(|node| histories.nodes[*node].step == 3) {
        let expected = EPISODES as f64 * float(histories.chance(node, 2)) / 8.0;
        let found = seen.get(&node).map_or(0.0, |times| *times as f64);
        assert!((found - expected).abs() <= 5.0 * expected.sqrt(), "{found} for {expected}");
    }
}

#[test]
fn norms_are_those_of_the_features_that_a_matrix_root_gives() {
    let budget = Budget::unlimited();
    for seed in 0..5 {
        let model = family("low-rank horizon=2 states=4 actions=3 observations=2 rank=3", seed);
        let (pomdp, lambda) = (model.pomdp().unwrap(), 2.5);
        let factor = Factor::new(pomdp, 0, &budget).unwrap();
        let rows = (0..12).map(|index| factor.mean(&[(index % 4, count(1))], index / 4)).collect_vec();
        let (visits, mut norms) = ((0..12).map(|k| k * k % 7 * 10).collect_vec(), [0.0; 12]);
        let features = Features::new(&factor, &rows, lambda, &budget).unwrap();
        features.squared_norms(&visits, &mut Vec::new(), &mut norms).unwrap();

        // These features are made from the rows themselves, in the space of the states.
        let row = |index: usize| DVector::from_fn(4, |s, _| float(&pomdp.transitions(0)[index / 4].get(index % 4, s)));
        let design = design::design(pomdp, 0, &q(1, 1_000_000_000), &budget).unwrap();
        let moment: DMatrix<f64> = design.weights.iter().map(|(i, w)| row(*i) * row(*i).transpose() * float(w)).sum();
        let mut root = (moment * design.rank as f64).symmetric_eigen();
        root.eigenvalues.apply(|x| *x = if *x > 1e-12 { x.sqrt().recip() } else { 0.0 });
        let phi = |index| root.recompose() * row(index);
        let data: DMatrix<f64> = (0..12).map(|i| phi(i) * phi(i).transpose() * visits[i] as f64).sum();
        let precision = (data + DMatrix::identity(4, 4) * lambda).try_inverse().unwrap();
        for (index, norm) in norms.into_iter().enumerate() {
            assert!(phi(index).norm() <= 1.0 + 1e-6);
            assert!((phi(index).dot(&(&precision * phi(index))) / norm - 1.0).abs() < 1e-6);
        }
    }
}
