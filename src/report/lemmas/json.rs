//! The entries of `checks` and `constants`.

use super::constants::growth;
use super::example::{comparison, ratio};
use super::verdict::detail;
use crate::base::Verdict;
use crate::exact::{Interval, Q};
use crate::lemma::check::{Example, Report, Shown};
use crate::lemma::search::Trend;
use crate::report::{account, number_json};
use itertools::Itertools;
use serde_json::{Map, Value, json};

/// A longer instance is left out.
const LONGEST_INSTANCE: usize = 100_000;

fn shown_json(shown: &Shown) -> Value {
    let row = |row: &Vec<Interval>| row.iter().map(number_json).collect::<Value>();
    match shown {
        Shown::Number(number) => number_json(number),
        Shown::Vector(entries) => row(entries),
        Shown::Matrix(rows) => rows.iter().map(row).collect(),
        Shown::Stored(stored) => stored.clone(),
        Shown::Text(text) => text.as_str().into(),
    }
}

fn example_json(example: &Example) -> Value {
    let named = |values: &[(String, Shown)]| {
        values.iter().map(|(name, value)| (name.clone(), shown_json(value))).collect::<Map<_, _>>()
    };
    let side = |which: usize| example.comparison.as_ref().map(|(sides, _)| shown_json(&sides[which].1));
    let is_short = example.instance.to_string().len() <= LONGEST_INSTANCE;
    json!({
        "comparison": comparison(example),
        "at": example.place(),
        "variables": named(&example.at),
        "left": side(0),
        "relation": example.comparison.as_ref().map(|(_, relation)| relation.json_sign()),
        "right": side(1),
        "ratio": ratio(example).as_ref().map(number_json),
        "givens": is_short.then(|| named(&example.givens)),
        "lets": named(&example.lets),
        "instance": is_short.then_some(&example.instance),
    })
}

fn counts_json(report: &Report) -> Value {
    let tally = &report.tally;
    let rejections = tally.rejections.iter().map(|found| json!({"line": found.line, "text": found.text, "instances": found.count.instances, "because": found.count.because}));
    json!({
        "file": report.lemma.source.name,
        "tested": tally.tested,
        "instances": tally.instances(),
        "for_every_policy": tally.for_every_policy,
        "tied": tally.tied.instances,
        "hypothesis_not_met": tally.not_met,
        "rejected_by": rejections.collect_vec(),
        "skipped": tally.skipped.instances,
        "skipped_because": tally.skipped.because,
        "not_decided": tally.undecided.instances,
        "detail": detail(report),
    })
}

fn with_counts(mut object: Value, report: &Report) -> Value {
    if let (Value::Object(own), Value::Object(counts)) = (&mut object, counts_json(report)) {
        own.extend(counts.into_iter().chain(account::json(&report.tally, report.is_ended_by_budget)));
    }
    object
}

/// Its entry among `checks`, with every field that one of the catalogue has.
pub fn json(report: &Report) -> Value {
    let own = json!({
        "id": report.name(),
        "variant": null,
        "verdict": report.verdict.name(),
        "checked_as": null,
        "status": null,
        "proof": null,
        "literal": false,
        "extraction": false,
        "contradicts_status": false,
        "statistical": null,
        "witness": report.witness.as_ref().map(example_json),
        "tightest": report.tightest.as_ref().filter(|_| report.witness.is_none()).map(example_json),
        "search": null,
    });
    with_counts(own, report)
}

/// Its entries among `constants`.
pub fn constants_json(report: &Report, id: String) -> impl Iterator<Item = Value> {
    let number = |x: &Q| number_json(&x.clone().into());
    report.constants.iter().map(move |constant| {
        let by_size = constant
            .by_size
            .iter()
            .map(|(size, value, bound)| json!({"size": size, "value": value, "at_least": number(bound)}));
        let trends = constant.trends.iter().map(|(size, trend)| match trend {
            Trend::Grows(power) => json!({"size": size, "trend": "grows", "power": (power * 100.0).round() / 100.0}),
            Trend::LevelsOff => json!({"size": size, "trend": "levels-off", "power": null}),
            Trend::Unknown => json!({"size": size, "trend": "unknown", "power": null}),
        });
        let own = json!({
            "id": id,
            "name": constant.name,
            "verdict": (report.verdict != Verdict::Holds).then(|| report.verdict.name()),
            "at_least": number(&constant.at_least),
            "by_size": by_size.collect_vec(),
            "estimate": {"summary": growth(constant), "by_size": trends.collect_vec(), "seems_unbounded": constant.seems_unbounded},
            "witness": constant.witness.as_ref().map(example_json),
        });
        with_counts(own, report)
    })
}
