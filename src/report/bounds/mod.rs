//! Bounds, with their inputs and what they are worth.

mod csv;
mod json;
mod tables;

pub use csv::csv;
pub use json::{fields, input_value_json, row_json, undecided};
pub use tables::{RATE_ONLY, caveats, details, grids, is_own, key_inputs, standing, undecided_explicit, worth};

use super::{Document, Style, fill};
use crate::bounds::{Input, Kind, Row};
use crate::exact::decimal;
use crate::jobs::bounds::Evaluation;
use serde_json::{Value, json};

pub fn json(Evaluation { subject, bounds, .. }: &Evaluation) -> Value {
    let mut report = subject.as_ref().map_or_else(|| json!({"format": "bounds/1"}), |subject| subject.json("bounds/1"));
    fill(&mut report, fields(bounds), undecided(bounds));
    report
}

/// What the bounds are for.
pub fn lead(Evaluation { subject, keys, .. }: &Evaluation) -> Vec<String> {
    match subject {
        Some(subject) => subject.lead(),
        None => vec![format!("{}; without a model, the hypotheses are taken as given", keys.join(" "))],
    }
}

pub fn document(found: &Evaluation, style: &Style) -> Document {
    tables::document(lead(found), &found.bounds, style)
}

fn kind(row: &Row) -> &'static str {
    match row.kind {
        Kind::Samples => "samples",
        Kind::Regret => "regret",
        Kind::Lower => "lower-bound",
    }
}

fn input_text(input: &Input, style: &Style) -> String {
    let name = [
        ("alpha", "α"),
        ("gamma", "γ"),
        ("epsilon", "ε"),
        ("delta", "δ"),
        ("epsilon_1", "ε₁"),
        ("F", "|F|"),
        ("ln_F", "ln|F|"),
        ("ln_policies", "ln|Π|"),
    ];
    let name = name.into_iter().find(|(key, _)| *key == input.name).map_or(input.name, |(_, shown)| shown);
    match input
        .value
        .exact()
        .map(|_| style.brief(&input.value))
        .unwrap_or_else(|| format!("≈{}", decimal::nearest(input.value.upper(), 4)))
    {
        value if value.starts_with('≈') => format!("{name}{value}"),
        value => format!("{name}={value}"),
    }
}
