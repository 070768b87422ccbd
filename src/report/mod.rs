//! Results as text, JSON, tables, plots and pages. Nothing here searches or prints.

mod account;
pub mod analysis;
pub mod bounds;
pub mod checks;
pub mod claims;
pub mod curve;
#[cfg(feature = "cuda")]
pub mod devices;
mod document;
mod findings;
pub mod html;
mod json;
mod latex;
mod layout;
pub mod learn;
pub mod lemmas;
pub mod lock;
mod number;
mod plot;
mod prose;
mod proved;
pub mod refute;
mod subject;
pub mod summary;
pub mod sweep;
mod value;
pub mod verification;
mod witnesses;

pub use document::{Document, Grid};
pub use json::{fill, number_json};
pub use layout::{Page, Style};
pub use number::csv_ends;
