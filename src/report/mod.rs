//! Results as text, JSON, tables, plots and pages. Nothing here searches or prints.

pub mod analysis;
pub mod bounds;
pub mod checks;
pub mod claims;
pub mod curve;
pub mod devices;
mod document;
pub mod html;
mod latex;
mod layout;
pub mod learn;
pub mod lock;
mod number;
mod plot;
pub mod refute;
pub mod sweep;
pub mod verification;
mod witnesses;

pub use document::{Document, Grid};
pub use layout::{Page, Style};
pub use number::{csv_ends, number_json};
