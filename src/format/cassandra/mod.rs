//! Cassandra's `.pomdp` format.

mod entries;
mod fields;
mod read;
mod rounding;
mod tokens;
mod write;

pub use read::read;
pub use write::{WriteOptions, Written, write};

/// The comment that carries a horizon, which the format itself lacks.
const HORIZON_COMMENT: &str = "# pomcheck horizon:";
const KEYWORDS: [&str; 9] = ["discount", "values", "states", "actions", "observations", "start", "T", "O", "R"];

fn is_keyword(word: tokens::Token) -> bool {
    KEYWORDS.iter().any(|keyword| word.is(keyword))
}
