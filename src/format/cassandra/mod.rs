//! Cassandra's `.pomdp` format.

mod entries;
mod read;
mod tokens;
mod write;

pub use read::read;
pub use write::{Written, write};

/// The comment that carries a horizon, which the format itself lacks.
const HORIZON_COMMENT: &str = "# pomcheck horizon:";
