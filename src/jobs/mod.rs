//! One typed request and one typed result for each command.
//!
//! A request holds models and texts, and runs in a [`Context`]. Nothing here knows a path or an argument, or formats
//! a report.

pub mod analyze;
pub mod bounds;
pub mod certificate;
pub mod check;
pub mod claims;
#[cfg(feature = "cuda")]
pub mod compare_devices;
mod context;
pub mod input;
pub mod learn;
pub mod lower_bound;
pub mod merge;
pub mod model;
mod outcome;
pub mod proved;
pub mod refute;
pub mod sweep;
#[cfg(test)]
mod tests;
pub mod value;

pub use context::{Context, DEFAULT_BUDGET, Extent, Observer, Progress, UNLIMITED};
pub use outcome::{Sharded, Status, Subject};
