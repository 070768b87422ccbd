//! Exact analysis of POMDPs and predictive state representations (PSRs).
//!
//! Given a model, pomcheck says which assumptions of the learning theory hold and with which
//! constants, checks lemmas on it, and evaluates sample bounds. No float decides a result: a
//! number is a fraction or a proved [`Interval`], and anything else that does not finish is
//! [`Undecided`].
//!
//! ```
//! use pomcheck::{Analysis, Budget, Model, parse_number};
//!
//! let tiger = Model::family("tiger", &["horizon=4"], 0)?;
//! let analysis = Analysis::new(tiger, Budget::unlimited());
//! assert_eq!(analysis.psr_rank()?, [1, 2, 3, 2]);
//! assert_eq!(analysis.m()?, Some(2));
//! assert_eq!(analysis.alpha()?.unwrap().exact(), Some(&parse_number("147/649")?));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | to | start at |
//! | --- | --- |
//! | read a JSON or Cassandra file | [`Model::load`] |
//! | compute values, ranks, α, γ and windows | [`Analysis`] |
//! | look up a statement of the papers, or check it | [`claims`], [`checks`] |
//! | evaluate what the theorems promise | [`bounds`] |
//! | search for a counterexample to a statement of your own | [`conjecture`] |
//! | run a learner | [`learn`] |
//!
//! The papers are *Provably Efficient Representation Learning with Tractable Planning in Low-Rank
//! POMDP* (`porl2`) and *PAC Reinforcement Learning for Predictive State Representations* (`crane`).

#![deny(unsafe_code)]
#![warn(missing_docs)]

mod analysis;
mod belief;
pub mod bounds;
mod budget;
mod certificate;
mod certify;
#[path = "../checks/mod.rs"]
pub mod checks;
pub mod claims;
mod cli;
pub mod conjecture;
mod error;
mod exact;
mod family;
mod format;
#[cfg(any(test, fuzzing))]
#[doc(hidden)]
pub mod fuzz;
pub mod learn;
mod lemma;
mod limits;
mod model;
mod params;
mod plan;
mod quantities;
mod report;
mod shard;
mod structure;
mod survey;
mod sweep;
#[cfg(test)]
mod testing;
mod workers;

pub use analysis::Analysis;
pub use belief::Prior;
pub use budget::{Budget, Undecided};
#[doc(hidden)]
pub use cli::{embed, run_command_line};
pub use error::Error;
pub use exact::{Interval, Q, parse_number};
pub use format::{Loaded, ReadOptions};
pub use model::{Model, Policy};

/// The generator behind everything random. Its stream is the same on every platform.
pub(crate) type Rng = rand_chacha::ChaCha8Rng;

pub(crate) fn seeded(seed: u64) -> Rng {
    rand::SeedableRng::seed_from_u64(seed)
}
