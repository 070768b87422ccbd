//! Learning in an environment of the user's own.

use pomcheck::learn::{Algorithm, Environment, Observation, Random, Settings, Space, learn, learn_model};
use pomcheck::{Analysis, Budget, Model};

/// Shows a noisy cue, then a blank, and pays 5 for naming the cue and -5 otherwise.
#[derive(Clone, Copy)]
struct Cue {
    size: f32,
    width: usize,
    prize: f64,
    goal: f64,
}

const CUE: Cue = Cue { size: 1.0, width: 3, prize: 5.0, goal: 5.0 };

impl Cue {
    fn shown(self, cue: usize, noise: f32) -> Observation {
        Observation::Vector((0..self.width).map(|i| self.size * (f32::from(i == cue) + 7.0 + noise)).collect())
    }
}

impl Environment for Cue {
    type State = usize;

    fn horizon(&self) -> usize {
        2
    }

    fn actions(&self) -> usize {
        3
    }

    fn space(&self) -> Space {
        Space::Vectors(3)
    }

    fn reward_range(&self) -> [f64; 2] {
        [-5.0, 5.0]
    }

    fn goal(&self) -> Option<f64> {
        Some(self.goal)
    }

    fn start(&self, random: &mut Random) -> (usize, Observation) {
        let cue = random.below(3);
        (cue, self.shown(cue, 0.03 * random.normal()))
    }

    fn step(&self, cue: &mut usize, step: usize, action: usize, _: &mut Random) -> (f64, Observation) {
        (step as f64 * if action == *cue { self.prize } else { -5.0 }, self.shown(3, 0.0))
    }
}

#[test]
fn vectors_of_any_scale_are_learned_from() {
    for (size, neural) in [(1e-6, false), (1.0, false), (1e9, false), (1e-3, true)] {
        let (cue, mut settings) = (Cue { size, ..CUE }, Settings::new(Algorithm::Porl2));
        (settings.neural, settings.episodes) = (neural, Some(5_000));
        let learned = learn(&cue, &settings, 1, Budget::unlimited()).unwrap();
        assert!(learned.is_solved() && learned.mean_return() > 4.9 && learned.policy().is_err());
        assert_eq!(learned.curve().last(), Some(&(learned.episodes(), learned.mean_return())));
        let first = learned.action(&[cue.shown(2, 0.0)], &[]).unwrap();
        assert_eq!(learned.action(&[cue.shown(2, 0.0), cue.shown(3, 0.0)], &[first]), Ok(2));
        assert!(
            learned.action(&[cue.shown(2, 0.0)], &[0]).is_err()
                && learned.action(&[Observation::Symbol(0)], &[]).is_err()
        );
    }
}

#[test]
fn an_environment_is_held_to_what_it_declares() {
    for (cue, cause) in [
        (Cue { width: 4, ..CUE }, "observation 0 is a vector of length 4"),
        (Cue { size: f32::NAN, ..CUE }, "coordinate NaN"),
        (Cue { prize: 6.0, ..CUE }, "step 1 paid 6"),
        (Cue { goal: f64::NAN, ..CUE }, "the goal must be a number"),
    ] {
        let error = learn(&cue, &Settings::new(Algorithm::Porl2), 0, Budget::unlimited()).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
    assert!(learn(&CUE, &Settings::new(Algorithm::Porl2), 0, Budget::new(std::time::Duration::ZERO)).is_err());
}

#[test]
fn a_learned_policy_can_be_valued_exactly() {
    let model = Model::family("pocomblock-memory", &["horizon=3", "actions=3"], 2).unwrap();
    let mut settings = Settings::new(Algorithm::Porl2);
    settings.episodes = Some(3_000);
    let policy = learn_model(&model, &settings, 0, Budget::unlimited()).unwrap().policy().unwrap();
    let analysis = Analysis::new(model, Budget::unlimited());
    assert_eq!(analysis.value_of(&policy).unwrap(), analysis.value());
}
