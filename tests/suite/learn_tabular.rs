//! The learners on symbols, held to exact optima. bench/tabular_learners.py proves that the random
//! models used here are hard.

use crate::command::q;
use pomcheck::learn::Algorithm::{self, Crane, Porl2, Porl2Observable};
use pomcheck::learn::{Environment, Observation, Random, Settings, Space, learn, learn_model};
use pomcheck::{Analysis, Budget, Model, Q, ReadOptions};
use serde_json::Value;

fn family(words: &str, seed: u64) -> Model {
    let words: Vec<_> = words.split(' ').collect();
    Model::family(words[0], &words[1..], seed).unwrap()
}

fn parsed(text: &str, horizon: Option<usize>) -> Model {
    let mut options = ReadOptions::default();
    options.horizon = horizon;
    Model::parse(text, &options).unwrap().model
}

fn with(algorithm: Algorithm, change: impl FnOnce(&mut Settings)) -> Settings {
    let mut settings = Settings::new(algorithm);
    change(&mut settings);
    settings
}

fn short(algorithm: Algorithm, episodes: usize, class: &[Model]) -> Settings {
    with(algorithm, |settings| (settings.episodes, settings.class) = (Some(episodes), class.to_vec()))
}

/// The exact distance of the learned policy from the optimum.
fn gap(model: &Model, settings: &Settings) -> Q {
    let learned = learn_model(model, settings, 0, Budget::unlimited()).unwrap();
    let analysis = Analysis::new(model.clone(), Budget::unlimited());
    let (best, value) = (analysis.value().unwrap(), analysis.value_of(&learned.policy().unwrap()).unwrap().unwrap());
    assert_eq!(learned.stopped(), None);
    (best.upper() - value.lower()).max(value.upper() - best.lower())
}

#[track_caller]
fn solves(model: &Model, settings: &Settings) {
    let gap = gap(model, settings);
    assert!(gap <= q("1/20"), "{:?}, faithful {}: {gap}", settings.algorithm, settings.faithful);
}

#[track_caller]
fn refuses(model: &Model, settings: &Settings, cause: &str) {
    let error = learn_model(model, settings, 0, Budget::unlimited()).unwrap_err().to_string();
    assert!(error.contains(cause), "{error}");
}

/// A model with the rewards of another.
fn paid_as(model: &Model, other: &Model) -> Model {
    let [mut own, other]: [Value; 2] = [model, other].map(|model| serde_json::from_str(&model.to_json()).unwrap());
    own["reward"] = other["reward"].clone();
    parsed(&own.to_string(), None)
}

#[test]
fn porl2_solves_decodable_models_that_need_memory() {
    for seed in [1129, 2531, 5243] {
        let model = family("decodable horizon=5 actions=3", seed);
        solves(&model, &Settings::new(Porl2));
        assert!(gap(&model, &with(Porl2, |settings| settings.window = Some(1))) >= q("1/10"));
    }
}

#[test]
fn algorithm_3_solves_an_observable_model_that_needs_foresight() {
    let model = family("observable horizon=5 actions=3", 564);
    solves(&model, &short(Porl2Observable, 5_000, &[]));
    solves(&model, &with(Porl2Observable, |settings| (settings.episodes, settings.faithful) = (Some(5_000), true)));
}

#[test]
fn crane_opens_the_lock_without_a_class() {
    let lock = |seed| family("lock p=1/3 horizon=4 actions=3", seed);
    solves(&lock(0), &Settings::new(Crane));
    (1..4).for_each(|seed| solves(&lock(seed), &short(Crane, 2_000, &[])));
    solves(&lock(4), &with(Crane, |settings| (settings.episodes, settings.faithful) = (Some(400), true)));
    // Uniform actions open this one once in 3¹¹ episodes.
    solves(
        &family("lock p=1/3 horizon=12 actions=3", 0),
        &with(Crane, |s| (s.episodes, s.batch) = (Some(4_800), Some(8))),
    );
}

#[test]
fn every_learner_finds_the_truth_in_a_finite_class() {
    let truth = family("decodable horizon=5 actions=3", 5243);
    let other = |seed| paid_as(&family("dense horizon=5 actions=3 observations=4", seed), &truth);
    let class = [other(0), truth.clone()];
    for algorithm in [Porl2, Porl2Observable, Crane] {
        let mut settings = short(algorithm, 2_000, &class);
        solves(&truth, &settings);
        settings.faithful = true;
        (settings.batch, settings.bonus) = (Some(20), (algorithm != Crane).then_some(0.1));
        solves(&truth, &settings);
        assert!(gap(&truth, &short(algorithm, 2_000, &class[..1])) > q("1/20"));
    }
}

#[test]
fn crane_takes_psrs_as_members_and_as_the_environment() {
    let psr = |secret| {
        parsed(&crate::command::output(&format!("model lock p=1/3 horizon=3 secret={secret} --to psr"), ""), None)
    };
    let class = ["0,0", "0,1", "1,0", "1,1"].map(psr);
    for truth in [class[2].clone(), family("lock p=1/3 horizon=3 secret=1,0", 0)] {
        solves(&truth, &short(Crane, 400, &class));
    }
    solves(&class[2], &short(Crane, 1_000, &[]));
    refuses(&class[2], &short(Porl2, 400, &class), "member 1 of the class cannot be used: it is a PSR");
}

/// Asking costs a little and shows the state; a wrong guess costs more, and is never shown.
fn guessing(kind: &str, first_guess: usize) -> Model {
    let (right, wrong) = (1 + first_guess, 2 - first_guess);
    let text = format!(
        "discount: 0.9\nvalues: {kind}\nstates: 2\nactions: 3\nobservations: 2\nT: *\nidentity\nO: *\nuniform\n\
         O: 0\n0.9 0.1\n0.1 0.9\nR: 0 : * : * : * 1.5\nR: {wrong} : 0 : * : * 4\nR: {right} : * : 1 : * 4"
    );
    parsed(&text, Some(3))
}

#[test]
fn latent_costs_a_discount_and_a_silent_start_are_learned() {
    for (truth, other) in [
        (guessing("cost", 0), guessing("cost", 1)),
        (family("tiger horizon=3", 0), family("tiger horizon=3 accuracy=0.6", 0)),
    ] {
        let class = [other, truth.clone()];
        for (algorithm, class) in
            [(Porl2, &class[..]), (Porl2Observable, &class), (Crane, &class), (Porl2Observable, &[]), (Crane, &[])]
        {
            let mut settings = short(algorithm, 10_000, class);
            settings.window = (algorithm == Porl2).then_some(3);
            solves(&truth, &settings);
        }
    }
}

/// Shows a coin and then a blank, and pays a noisy reward for naming the coin.
struct Recall(Space);

impl Environment for Recall {
    type State = usize;
    fn horizon(&self) -> usize {
        2
    }
    fn actions(&self) -> usize {
        2
    }
    fn space(&self) -> Space {
        self.0
    }
    fn start(&self, random: &mut Random) -> (usize, Observation) {
        let coin = random.below(2);
        (coin, Observation::Symbol(coin))
    }
    fn step(&self, coin: &mut usize, step: usize, action: usize, random: &mut Random) -> (f64, Observation) {
        (f64::from(step == 1 && action == *coin).midpoint(random.uniform()), Observation::Symbol(2))
    }
}

#[test]
fn an_environment_may_have_unknown_states_and_continuous_rewards_but_no_vectors() {
    for algorithm in [Porl2Observable, Crane] {
        let settings = short(algorithm, 2_000, &[]);
        let learned = learn(&Recall(Space::Symbols(3)), &settings, 0, Budget::unlimited()).unwrap();
        let named = [0, 1].map(|coin| learned.action(&[coin, 2].map(Observation::Symbol), &[0]).unwrap());
        assert_eq!(named, [0, 1]);
        let error = learn(&Recall(Space::Vectors(3)), &settings, 0, Budget::unlimited()).unwrap_err();
        assert!(error.to_string().contains("pomcheck model pocomblock | pomcheck learn"), "{error}");
    }
}

#[test]
fn a_class_that_does_not_fit_is_refused() {
    let lock = family("lock p=1/2 secret=0,0,0", 0);
    for algorithm in [Porl2, Porl2Observable, Crane] {
        let with_member = |words| short(algorithm, 1_000, &[lock.clone(), family(words, 0)]);
        refuses(
            &lock,
            &with_member("lock horizon=3"),
            "member 2 of the class cannot be used: it has 3 steps, and the environment has 4",
        );
        refuses(&lock, &with_member("lock actions=3"), "3 actions");
        refuses(&lock, &with_member("dense horizon=4 observations=2"), "2 observations");
        refuses(
            &lock,
            &short(algorithm, 1_000, &[family("lock p=1/2 secret=1,0,0", 0)]),
            "no member of the class can explain",
        );
        refuses(
            &family("tiger", 0),
            &short(algorithm, 1_000, &[family("dense horizon=5 actions=3 observations=2", 0)]),
            "silent",
        );
    }
    refuses(&guessing("cost", 0), &short(Crane, 1_000, &[guessing("reward", 0)]), "rewards or costs");
    refuses(&guessing("reward", 0), &short(Crane, 1_000, &[family("tiger horizon=3", 0)]), "observations and rewards");
}

#[test]
fn idle_settings_and_vast_sizes_are_refused() {
    let (lock, wide) = (family("lock", 0), family("sparse observations=2000", 0));
    refuses(&lock, &with(Porl2, |s| (s.class, s.rank) = (vec![lock.clone()], Some(2))), "`rank` cannot be set");
    refuses(&lock, &with(Porl2, |s| (s.class, s.neural) = (vec![lock.clone()], true)), "`neural` cannot be set");
    refuses(&lock, &with(Crane, |s| (s.class, s.states) = (vec![lock.clone()], Some(2))), "`states` cannot be set");
    refuses(&wide, &Settings::new(Crane), "a plan is past the limit");
    refuses(&wide, &with(Porl2Observable, |s| s.window = Some(1)), "the features are past the limit");
    let long = family("lock horizon=200", 0);
    refuses(&long, &with(Crane, |s| s.m = Some(100)), "a round is past the limit");
    refuses(&long, &with(Crane, |s| s.states = Some(256)), "the learned model is past the limit");
}
