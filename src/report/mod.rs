//! Results as text and as JSON. Nothing here computes or prints.

pub mod checks;
pub mod claims;
mod layout;
mod number;

pub use layout::{Page, Style};
pub use number::number_json;
