//! The commands that the command line and Python share. Each reads the files that its options name, runs a job, and
//! gives the report to its caller.
//!
//! Options come from clap, with the feature `cli`, or from [`keywords`]. Nothing here prints.

pub mod analyze;
pub mod bounds;
pub mod caller;
mod certificate;
pub mod check;
pub mod claims;
mod coq;
pub mod embed;
mod families;
mod filtering;
mod host;
pub mod input;
mod keywords;
pub mod layout;
pub mod learn;
mod lemmas;
pub mod merge;
pub mod model;
mod outputs;
mod papers;
mod proved;
pub mod refute;
mod searching;
pub mod session;
mod sharding;
pub mod sweep;
mod tex;
pub mod value;
