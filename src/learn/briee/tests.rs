use super::descent::{Descent, Rule, fresh};
use super::network::Network;
use super::recipe::Training;
use super::windows::Windows;
use super::*;
use crate::learn::episodes::Space;
use crate::learn::random::Purpose;
use crate::learn::run::Estimate;
use crate::learn::world::World;
use crate::learn::{Algorithm, Environment, Observation, Random, learn, learn_model};
use crate::model::Model;
use crate::model::families::pocomblock::Variant;
use crate::solve::analysis::Analysis;
use approx::assert_relative_eq;
use itertools::{Itertools, iproduct};
use nalgebra::{DMatrix, DVector};
use std::time::Duration;

const ACTIONS: usize = 3;

fn settings(change: impl FnOnce(&mut Settings)) -> Settings {
    let mut settings = Settings::new(Algorithm::Briee);
    change(&mut settings);
    settings
}

fn interface(space: Space) -> Interface {
    Interface {
        horizon: 3,
        actions: ACTIONS,
        space,
        states: None,
        silent_start: false,
        rewards: [0.0, 1.0],
        most_earned: 3,
        goal: None,
    }
}

fn wide(numbers: &[f32]) -> Vec<f64> {
    numbers.iter().map(|x| f64::from(*x)).collect()
}

/// Compares a gradient with the central differences of `function` at `point`.
fn assert_gradient(found: &[f32], point: &[f32], function: impl Fn(&[f64]) -> f64) {
    let (point, largest) = (wide(point), found.iter().fold(0.0, |top: f32, g| top.max(g.abs())));
    assert!(found.len() == point.len() && largest > 1e-4);
    for (k, found) in found.iter().enumerate() {
        let moved = |by: f64| function(&[&point[..k], &[point[k] + by], &point[k + 1..]].concat());
        assert_relative_eq!(
            f64::from(*found),
            (moved(1e-5) - moved(-1e-5)) / 2e-5,
            epsilon = 1e-4 * f64::from(largest)
        );
    }
}

/// Sixteen arbitrary episodes with their transitions of step 1, and the formulas on them in f64.
struct Case {
    recipe: Recipe,
    seen: Episodes,
    data: Transitions,
    all: Vec<usize>,
}

impl Case {
    fn new(space: Space, rank: usize, faithful: bool) -> Self {
        let chosen = settings(|settings| (settings.rank, settings.faithful) = (Some(rank), faithful));
        let (interface, mut random) = (interface(space), Random::new(Key([7, 7])));
        let (recipe, mut seen) = (Recipe::new(&interface, &chosen).unwrap(), Episodes::new(&interface));
        for (t, lane) in iproduct!(0..3, 0..16) {
            seen.vector_mut(t).iter_mut().for_each(|x| x[lane] = random.normal());
            seen.symbols[t][lane] = random.below(interface.symbols().unwrap_or(0)) as u32;
            (seen.actions[t][lane], seen.rewards[t][lane]) = (random.below(ACTIONS) as u32, random.uniform() as f32);
        }
        let mut data = Transitions::new(recipe.layout, 1);
        data.add(recipe.layout, 1, &seen);
        Self { recipe, seen, data, all: (0..16).collect() }
    }

    fn observation(&self, t: usize, lane: usize) -> Vec<f64> {
        match self.recipe.layout.space {
            Space::Symbols(symbols) => {
                (0..symbols as u32).map(|o| f64::from(o == self.seen.symbols[t][lane])).collect()
            }
            Space::Vectors(_) => {
                let constant = (!self.recipe.faithful).then_some(1.0);
                self.seen.vector(t).iter().map(|x| f64::from(x[lane])).chain(constant).collect()
            }
        }
    }

    fn decoder<const N: usize>(&self, seed: u32) -> Decoder<N> {
        Decoder::new(self.recipe.layout.inputs(1), self.recipe.rank, 0.4, 1.5, Key([seed, 0]))
    }

    fn law(&self, weights: &[f64], t: usize, lane: usize) -> Vec<f64> {
        let (older, action) = (self.observation(t - 1, lane), self.seen.actions[t - 1][lane] as usize);
        let slots = if self.recipe.faithful { 0 } else { ACTIONS };
        let crossed = iproduct!(0..slots, &older).map(|(a, x)| f64::from(a == action) * x).collect();
        let inputs = [self.observation(t, lane), older, crossed].concat();
        let logit = |i: usize| inputs.iter().zip_eq(weights.chunks(self.recipe.lanes())).map(|(x, w)| x * w[i]).sum();
        let raised = (0..self.recipe.rank).map(logit).map(|logit: f64| (1.5 * logit).exp()).collect_vec();
        raised.iter().map(|x| x / raised.iter().sum::<f64>()).collect()
    }

    fn feature(&self, weights: &[f64], t: usize, lane: usize, action: usize) -> DVector<f64> {
        let law = self.law(weights, t, lane);
        iproduct!(0..ACTIONS, &law).map(|(a, p)| f64::from(a == action) * p).collect_vec().into()
    }

    /// The features of the transitions as rows, and Σ⁻¹.
    fn design(&self, weights: &[f64], ridge: f64) -> (DMatrix<f64>, DMatrix<f64>) {
        let row = |lane: &usize| self.feature(weights, 1, *lane, self.seen.actions[1][*lane] as usize).transpose();
        let rows = DMatrix::from_rows(&self.all.iter().map(row).collect_vec());
        let covariance = rows.tr_mul(&rows) + DMatrix::identity(rows.ncols(), rows.ncols()) * ridge;
        (rows, covariance.try_inverse().unwrap())
    }

    fn loss(&self, weights: &[f64], values: &[f64]) -> f64 {
        let (ridge, values) = (self.recipe.training.ridge, DMatrix::from_row_slice(16, values.len() / 16, values));
        let (rows, inverse) = self.design(weights, ridge);
        let fitted = inverse * rows.tr_mul(&values);
        (rows * &fitted - values).norm_squared() + ridge * fitted.norm_squared()
    }

    fn check_decoder<const N: usize>(&self) {
        let (decoder, values, budget) = (self.decoder::<N>(1), fresh(32, 1.0, Key([2, 0])), Budget::unlimited());
        let game = Game::new(&self.recipe, 1, &self.data, Key::default(), &budget);
        let (weights, made) = (wide(&decoder.weights), game.predict(&decoder, &self.all, &values));
        for (lane, law) in decoder.laws(&self.data.from, &self.all).iter().enumerate() {
            let padded = self.law(&weights, 1, lane).into_iter().pad_using(N, |_| 0.0).collect_vec();
            assert_relative_eq!(wide(law)[..], padded[..], epsilon = 1e-6);
        }
        assert_relative_eq!(made.ridge.loss, self.loss(&weights, &wide(&values)), max_relative = 1e-5);
        assert_gradient(&game.gradient(&decoder, &self.all, &values, &made), &decoder.weights, |weights| {
            let penalty = f64::from(self.recipe.training.decay) * weights.iter().map(|x| x * x).sum::<f64>();
            (self.loss(weights, &wide(&values)) + penalty) / 32.0
        });
    }
}

#[test]
fn the_decoder_agrees_with_its_formula_and_finite_differences() {
    Case::new(Space::Vectors(2), 3, false).check_decoder::<8>();
    Case::new(Space::Vectors(2), 8, true).check_decoder::<8>();
    Case::new(Space::Symbols(3), 2, false).check_decoder::<8>();
    Case::new(Space::Symbols(2), 9, true).check_decoder::<MOST_RANK>();
}

/// A network of one output, from its definition.
fn network(mut weights: &[f64], hidden: &[usize], mut x: Vec<f64>) -> f64 {
    for &width in hidden.iter().chain(&[1]) {
        let layer;
        (layer, weights) = weights.split_at((x.len() + 1) * width);
        x.push(1.0);
        x = (0..width).map(|j| x.iter().zip(layer.chunks(width)).map(|(x, w)| x * w[j]).sum::<f64>().tanh()).collect();
    }
    x[0]
}

#[test]
fn the_adversary_agrees_with_its_formula_and_finite_differences() {
    // Narrow and wide layers take different matrix products.
    for (space, faithful, hidden) in [(Space::Vectors(3), true, &[7, 6][..]), (Space::Symbols(2), false, &[3, 2])] {
        let (case, budget) = (Case::new(space, 3, faithful), Budget::unlimited());
        let (layout, [ours, rival]) = (case.recipe.layout, [1, 2].map(|seed| case.decoder::<8>(seed)));
        let test = Network::new(layout.tested_inputs(1), hidden, Key([3, 0]));
        let read = |lane| (2 - usize::from(faithful)..=2).rev().flat_map(|t| case.observation(t, lane)).collect();
        let values = |weights: &[f64]| (0..16).map(|lane| network(weights, hidden, read(lane))).collect_vec();
        let pass = test.forward(case.data.to.tested(layout, 1, &case.all));
        assert_relative_eq!(wide(pass.outputs())[..], values(&wide(&test.weights))[..], epsilon = 1e-6);

        let game = Game::new(&case.recipe, 1, &case.data, Key::default(), &budget);
        let [own, theirs] = [&ours, &rival].map(|decoder| game.predict(decoder, &case.all, pass.outputs()));
        assert_gradient(&test.gradient(&pass, theirs.slopes_against(&own)), &test.weights, |weights| {
            let loss = |decoder: &Decoder<8>| case.loss(&wide(&decoder.weights), &values(weights));
            (loss(&rival) - loss(&ours)) / 16.0
        });
    }
}

#[test]
fn value_iteration_agrees_with_its_formula() {
    let case = Case::new(Space::Vectors(2), 3, false);
    let (decoder, data) = (case.decoder::<8>(1), [0, 1].map(|_| decode(&encode(&case.data)).unwrap()));
    let weights = wide(&decoder.weights);
    let (rows, inverse) = case.design(&weights, 1.0);
    // With the greatest bonus, some next values reach the cap of 3.
    for bonus in [0.0, 0.5, 5.0] {
        let best = |targets: &DVector<f64>, t, lane| {
            let value = |phi: DVector<f64>| {
                phi.dot(&(&inverse * rows.tr_mul(targets))) + f64::from(bonus) * phi.dot(&(&inverse * &phi)).sqrt()
            };
            (0..ACTIONS)
                .map(|a| (a, value(case.feature(&weights, t, lane, a))))
                .max_by(|x, y| x.1.total_cmp(&y.1))
                .unwrap()
        };
        let rewards = DVector::from_vec(wide(&case.data.rewards));
        let targets = DVector::from_fn(16, |lane, _| rewards[lane] + best(&rewards, 2, lane).1.min(3.0));
        let steps =
            plan(&case.recipe, &data, &[decoder.clone(), decoder.clone()], bonus, &Budget::unlimited()).unwrap();
        for (lane, (action, value)) in steps[0].best(&case.data.from, &case.all).into_iter().enumerate() {
            assert_eq!(action as usize, best(&targets, 1, lane).0);
            assert_relative_eq!(f64::from(value), best(&targets, 1, lane).1, max_relative = 1e-5);
        }
    }
}

#[test]
fn the_rules_of_descent_take_their_known_steps() {
    let after_two = |rule| {
        let (mut descent, mut weights) = (Descent::new(rule, 3), [1.0; 3]);
        (0..2).for_each(|_| descent.step(&mut weights, &[2.0, -0.5, 0.0]));
        weights
    };
    assert_relative_eq!(after_two(Rule::Momentum { rate: 0.1, momentum: 0.5 })[..], [0.5, 1.125, 1.0], epsilon = 1e-5);
    assert_relative_eq!(after_two(Rule::Adam { rate: 0.1 })[..], [0.8, 1.2, 1.0], epsilon = 1e-5);
}

#[test]
fn only_the_latest_transitions_are_kept() {
    let Case { recipe, seen, mut data, .. } = Case::new(Space::Vectors(2), 3, false);
    data.keep_latest(1);
    let last = |step| {
        let mut windows = Windows::new(recipe.layout, step);
        windows.push(recipe.layout, step, &seen, 15);
        windows
    };
    let (actions, rewards) = (vec![seen.actions[1][15]], vec![seen.rewards[1][15]]);
    assert_eq!(encode(&data), encode(&Transitions { from: last(1), actions, rewards, to: last(2) }));
}

/// Shows a coin in large units and far from zero, then hides it, and pays for naming it.
struct Recall;

impl Environment for Recall {
    type State = usize;

    fn horizon(&self) -> usize {
        2
    }

    fn actions(&self) -> usize {
        2
    }

    fn space(&self) -> Space {
        Space::Vectors(2)
    }

    fn goal(&self) -> Option<f64> {
        Some(1.0)
    }

    fn start(&self, random: &mut Random) -> (usize, Observation) {
        let coin = random.below(2);
        (coin, Observation::Vector(vec![1e9 + 1e6 * coin as f32, 1e5 * random.normal()]))
    }

    fn step(&self, coin: &mut usize, step: usize, action: usize, random: &mut Random) -> (f64, Observation) {
        (f64::from(step == 1 && action == *coin), Observation::Vector(vec![1e9, 1e5 * random.normal()]))
    }
}

#[test]
fn a_task_with_memory_needs_the_window() {
    let run = |window| {
        let chosen = settings(|s| (s.window, s.batch, s.episodes) = (Some(window), Some(32), Some(400)));
        learn(&Recall, &chosen, 0, Budget::unlimited()).unwrap()
    };
    assert!(run(2).is_solved());
    assert_relative_eq!(run(1).mean_return(), 0.5, epsilon = 0.04);
}

#[test]
fn it_finds_an_optimal_policy_on_symbols() {
    let model = Model::family("pocomblock-memory", &["horizon=3", "actions=3"], 1).unwrap();
    let chosen = settings(|s| (s.batch, s.episodes) = (Some(48), Some(800)));
    let policy = learn_model(&model, &chosen, 0, Budget::unlimited()).unwrap().policy().unwrap();
    let value = Analysis::new(model, Budget::unlimited()).value_of(&policy).unwrap().unwrap();
    assert_eq!(value.approx(), Some(1.0));
}

/// A learner on the lock.
struct Trial {
    world: World<'static>,
    learner: Briee<8>,
}

impl Trial {
    fn new(horizon: usize, settings: &Settings) -> Self {
        let world = World::Lock { variant: Variant::Published, horizon };
        let interface = world.interface();
        Self { world, learner: Briee::new(Recipe::new(&interface, settings).unwrap(), interface.width()) }
    }

    /// With little training, on minibatches, and little memory.
    fn small(faithful: bool) -> Self {
        let mut trial = Self::new(3, &settings(|s| (s.batch, s.faithful) = (Some(21), faithful)));
        let recipe = &mut trial.learner.recipe;
        let (adversary_steps, decoder_steps) = (2, 2);
        recipe.training =
            Training { tests: 2, hidden: &[8, 8], minibatch: 64, adversary_steps, decoder_steps, ..recipe.training };
        recipe.kept = 100;
        trial
    }

    /// Plays a round, and measures its greedy policy.
    fn round(&mut self, round: usize, budget: Budget) -> std::result::Result<Estimate, Halt> {
        self.world.with_simulator(5, |simulator| {
            let key = |purpose| Key::of(5, purpose, round);
            let sampler = Sampler::new(simulator, key(Purpose::Training), &budget);
            let agents = self.learner.round(&sampler, key(Purpose::Fitting), &budget)?;
            assert_eq!(sampler.used(), self.learner.recipe.round_length() as u64);
            Estimate::of(&*agents.greedy, simulator, key(Purpose::Evaluation), 256, &budget)
        })
    }

    fn saved_after(&mut self, rounds: std::ops::Range<usize>) -> Vec<u8> {
        for round in rounds {
            self.round(round, Budget::unlimited()).unwrap();
        }
        self.learner.save()
    }
}

#[test]
fn it_opens_the_lock() {
    let mut trial = Trial::new(3, &settings(|_| ()));
    assert!((0..8).any(|round| trial.round(round, Budget::unlimited()).unwrap().is_solved()));
}

#[test]
fn threads_and_resuming_change_nothing() {
    for faithful in [false, true] {
        let on = |threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| Trial::small(faithful).saved_after(0..4))
        };
        let (whole, half) = (on(1), Trial::small(faithful).saved_after(0..2));
        assert!(on(3) == whole && half != whole);
        let mut resumed = Trial::small(faithful);
        resumed.learner.restore(&half).unwrap();
        assert!(resumed.saved_after(2..4) == whole);
        assert!(resumed.learner.restore(&half[..half.len() / 2]).is_err());
    }
}

#[test]
fn a_spent_budget_stops_a_round_and_a_fit() {
    let (mut trial, spent) = (Trial::small(false), Budget::new(Duration::ZERO));
    trial.saved_after(0..1);
    assert!(matches!(trial.round(1, spent), Err(Halt::Stopped(_))));
    assert!(trial.learner.fit(Key::default(), &spent).is_err());
}

#[test]
fn sizes_past_the_memory_are_refused() {
    let refusal = |interface, chosen| method(&interface, &chosen).err().map(|error| error.to_string());
    let long = Interface { horizon: 1_000, ..interface(Space::Vectors(4_096)) };
    let crowded = Interface { actions: 100_000, ..interface(Space::Symbols(100_000)) };
    for interface in [long, crowded] {
        assert!(refusal(interface, settings(|s| s.window = Some(1_000))).unwrap().contains("MiB"));
    }
    assert_eq!(refusal(World::Lock { variant: Variant::Published, horizon: 50 }.interface(), settings(|_| ())), None);
}
