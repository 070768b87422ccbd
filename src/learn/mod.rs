//! The papers' learners, on a model or on an environment of your own.
//!
//! A learner sees only sampled episodes. A seed gives the same run on any number of threads.
//!
//! ```
//! use pomcheck::Budget;
//! use pomcheck::learn::{Algorithm, Environment, Observation, Random, Settings, Space, learn};
//!
//! /// Shows a coin, then hides it, and pays for naming it.
//! struct Recall;
//!
//! impl Environment for Recall {
//!     type State = usize;
//!     fn horizon(&self) -> usize { 2 }
//!     fn actions(&self) -> usize { 2 }
//!     fn space(&self) -> Space { Space::Symbols(3) }
//!     fn start(&self, random: &mut Random) -> (usize, Observation) {
//!         let coin = random.below(2);
//!         (coin, Observation::Symbol(coin))
//!     }
//!     fn step(&self, coin: &mut usize, step: usize, action: usize, _: &mut Random) -> (f64, Observation) {
//!         (f64::from(step == 1 && action == *coin), Observation::Symbol(2))
//!     }
//! }
//!
//! let mut settings = Settings::new(Algorithm::Porl2);
//! settings.episodes = Some(2_000);
//! let learned = learn(&Recall, &settings, 0, Budget::unlimited())?;
//! assert_eq!(learned.mean_return(), 1.0);
//! assert_eq!(learned.action(&[Observation::Symbol(1), Observation::Symbol(2)], &[0])?, 1);
//! # Ok::<(), pomcheck::Error>(())
//! ```

mod briee;
pub(crate) mod confidence;
pub(crate) mod cpu;
mod crane;
#[cfg(feature = "cuda")]
pub(crate) mod cuda;
pub(crate) mod device;
pub(crate) mod episodes;
mod halt;
pub(crate) mod job;
mod lanes;
mod latent;
mod learned;
pub(crate) mod learner;
pub(crate) mod ledger;
mod members;
mod porl2;
pub(crate) mod proved;
mod random;
pub(crate) mod run;
mod settings;
pub(crate) mod study;
#[cfg(test)]
mod symbol_tests;
pub(crate) mod world;

pub use episodes::Space;
pub use learned::{Learned, learn, learn_model};
pub use random::Random;
pub use settings::{Algorithm, Settings};
pub use world::custom::{Environment, Observation};
