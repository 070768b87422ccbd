//! The answer first, on one screen: what `analyze`, `bounds`, `check` and `claims` print unless everything is asked for.
//!
//! A summary leaves things out, but nothing that would make the rest look stronger than it is. It names no command:
//! how to ask for more is the caller's to say.

mod analysis;
mod assumptions;
mod bounds;
mod claims;
mod phrases;
mod verdicts;

pub use analysis::analysis;
pub use bounds::bounds;
pub use claims::{MOST_LISTED, claims};
pub(super) use verdicts::checks;
