//! A lemma's report in parts, for the playground to lay out. Every number is already text.

use super::constants::{advice, growth, plot};
use super::example::{comparison, narrow_gap, numbers, order};
use super::values::{Content, Row, rows};
use super::verdict::{bound, detail, has_constants, words};
use crate::base::Verdict;
use crate::base::error::printable;
use crate::lemma::check::{Constant, Example, Report, Shown};
use crate::report::Style;
use itertools::Itertools;
use serde_json::{Value, json};

/// A page can scroll, so no value is left out.
const IN_FULL: Style = Style { fractions: false, verbose: true };

fn values<'a>(named: impl IntoIterator<Item = &'a (String, Shown)>) -> Value {
    let row = |Row { name, content }| match content {
        Content::Words(words) => json!({"name": name, "words": words}),
        Content::Lines(lines) => json!({"name": name, "lines": lines}),
        Content::Cells(cells) => json!({"name": name, "cells": cells}),
    };
    named.into_iter().flat_map(|(name, value)| rows(name, value, &IN_FULL)).map(row).collect()
}

fn instance(example: &Example) -> Value {
    let policies = example.at.iter().filter(|(_, value)| matches!(value, Shown::Stored(_)));
    let gap = numbers(example).and_then(|(left, _, right)| narrow_gap(left, right));
    json!({
        "comparison": comparison(example).map(|text| printable(&text)),
        "alternative": example.role.is_alternative,
        "denied": example.role.is_denied,
        "at": example.place(),
        "sides": example.comparison.iter().flat_map(|(sides, _)| sides).map(|side| values([side])).collect_vec(),
        "order": order(example),
        "difference": gap.map(|gap| IN_FULL.number(&gap)),
        "givens": values(example.givens.iter().chain(policies)),
        "lets": values(&example.lets),
    })
}

fn constant(constant: &Constant) -> Value {
    let says = match constant.witness {
        Some(_) => format!("Every valid {}. That does not show that any is valid.", bound(constant)),
        None => format!("No instance rules out all small values of {}. {}", constant.name, advice(constant)),
    };
    json!({
        "name": constant.name,
        "says": says,
        "estimate": growth(constant).map(|text| format!("{} {text}", constant.name)),
        "witness": constant.witness.as_ref().map(instance),
    })
}

pub fn card(report: &Report) -> Value {
    let constants = report.constants.iter().filter(|own| own.witness.is_some() || report.verdict == Verdict::Holds);
    json!({
        "name": report.name(),
        "verdict": report.verdict.name(),
        "has_constants": has_constants(report),
        "words": words(report),
        "detail": detail(report).map(|text| printable(&text)),
        "tested": report.tally.tested,
        "nontrivial": report.tally.nontrivial,
        "instances": report.tally.instances(),
        "search": super::instances(report, &IN_FULL),
        "witness": report.witness.as_ref().map(instance),
        "tightest": report.tightest.as_ref().filter(|_| report.witness.is_none()).map(instance),
        "constants": constants.map(constant).collect_vec(),
        "plot": plot(&[report]).map(|plot| plot.svg()),
    })
}
