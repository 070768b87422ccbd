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
//! | read a JSON, Cassandra or POMDPX file | [`Model::load`] |
//! | compute values, ranks, α, γ and windows | [`Analysis`] |
//! | enclose a discounted value over an infinite horizon | [`Analysis::infinite_horizon_value`] |
//! | look up a statement of the papers, or check it | [`claims`], [`checks`] |
//! | evaluate what the theorems promise | [`bounds`] |
//! | search for a counterexample to a statement of your own | [`conjecture`] |
//! | run a learner | [`learn`] |
//!
//! The features `cli`, `cuda` and `files` are on by default. Without them the library runs in WebAssembly;
//! only [`Model::load`] needs `files`.
//!
//! The papers are *Provably Efficient Representation Learning with Tractable Planning in Low-Rank
//! POMDP* (`porl2`) and *PAC Reinforcement Learning for Predictive State Representations* (`crane`).

#![deny(unsafe_code)]
#![warn(missing_docs)]
// Much is there for the command alone.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

// Each layer imports only those above it, as `tests/suite/layers.rs` checks.
mod base;

mod exact;

mod model;

mod format;

mod certificate;

mod solve;

mod lemma;

pub mod claims;

pub mod bounds;

pub mod checks;

pub mod learn;

mod jobs;

mod report;

#[doc(hidden)]
pub mod playground;

#[cfg(feature = "files")]
mod commands;

#[cfg(feature = "cli")]
mod cli;

#[cfg(any(test, fuzzing))]
#[doc(hidden)]
pub mod fuzz;

pub use base::budget::{Budget, Undecided, UndecidedKind};
pub use base::error::Error;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::run_command_line;
#[cfg(feature = "files")]
#[doc(hidden)]
pub use commands::embed;
pub use exact::{Interval, Q, parse_number};
pub use format::{Loaded, ReadOptions};
pub use lemma::conjecture;
pub use model::{Model, Policy};
pub use solve::analysis::Analysis;
pub use solve::belief::Prior;
