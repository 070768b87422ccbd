//! What the search found of a user's lemmas.

use super::{Grid, Page, Style, number_json};
use crate::checks::Verdict;
use crate::error::printable;
use crate::exact::{Interval, Q, decimal};
use crate::format::json::pretty;
use crate::lemma::search::{Constant, Count, Example, Report, Shown};
use crate::lemma::tree::Relation;
use itertools::Itertools;
use num_traits::Signed;
use serde_json::{Map, Value, json};

/// A longer instance is left out of JSON, and a much shorter model out of text.
const LONGEST_INSTANCE: usize = 100_000;
const MOST_LINES: usize = 40;
const MOST_ROWS: usize = 40;
const CUT_SHORT: &str = "the budget or an interruption ended it before every instance was tried";

fn has_constants(report: &Report) -> bool {
    report.lemma.constants().next().is_some()
}

/// A lemma with a constant has a verdict only if it is violated for every value.
pub fn has_verdict(report: &Report) -> bool {
    !has_constants(report) || report.verdict == Verdict::Violated
}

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

/// `h = 2, s = 0`. A policy among the variables is shown apart.
fn place(example: &Example) -> String {
    let variable = |(name, value): &(String, Shown)| match value {
        Shown::Number(number) => Some(format!("{name} = {number}")),
        Shown::Text(text) => Some(format!("{name} = {text}")),
        _ => None,
    };
    example.at.iter().filter_map(variable).join(", ")
}

fn comparison(example: &Example) -> Option<String> {
    example.comparison.as_ref().map(|([left, right], relation)| format!("{} {} {}", left.0, relation.sign(), right.0))
}

fn numbers(example: &Example) -> Option<(&Interval, Relation, &Interval)> {
    match &example.comparison {
        Some(([(_, Shown::Number(left)), (_, Shown::Number(right))], relation)) => Some((left, *relation, right)),
        _ => None,
    }
}

/// The side that should be the smaller over the other, where that is positive.
fn ratio(example: &Example) -> Option<Interval> {
    let (smaller, larger) = match numbers(example)? {
        (left, Relation::Less | Relation::AtMost, right) => (left, right),
        (left, Relation::Greater | Relation::AtLeast, right) => (right, left),
        _ => return None,
    };
    larger.lower().is_positive().then(|| (smaller.clone() / larger).tidy())
}

fn example_json(example: &Example) -> Value {
    let named = |values: &[(String, Shown)]| {
        values.iter().map(|(name, value)| (name.clone(), shown_json(value))).collect::<Map<_, _>>()
    };
    let side = |which: usize| example.comparison.as_ref().map(|(sides, _)| shown_json(&sides[which].1));
    json!({
        "comparison": comparison(example),
        "at": place(example),
        "variables": named(&example.at),
        "left": side(0),
        "relation": example.comparison.as_ref().map(|(_, relation)| if *relation == Relation::Equal { "=" } else { relation.sign() }),
        "right": side(1),
        "ratio": ratio(example).as_ref().map(number_json),
        "lets": named(&example.lets),
        "instance": Some(&example.instance).filter(|instance| instance.to_string().len() <= LONGEST_INSTANCE),
    })
}

/// Why the verdict is not `holds` or `violated`.
fn detail(report: &Report) -> Option<String> {
    let tally = &report.tally;
    match report.verdict {
        Verdict::Holds | Verdict::Violated => None,
        Verdict::Undecided if report.is_cut_short => Some(CUT_SHORT.to_owned()),
        Verdict::Undecided => tally.undecided.because.clone().or_else(|| tally.tied.because.clone()),
        Verdict::HypothesisNotMet => {
            Some(match (tally.rejections.iter().max_by_key(|found| found.count.instances), &tally.skipped.because) {
                (Some(found), _) if found.count.instances >= tally.skipped.instances => {
                    format!(
                        "`{}` on line {} is not met{}",
                        found.text,
                        found.line,
                        found.count.because.iter().map(|why| format!(": {why}")).join("")
                    )
                }
                (_, Some(why)) => format!("nothing was tested: {why}"),
                _ if tally.not_met > 0 => {
                    "the claim is true only because a hypothesis within it is false, or a range is empty".to_owned()
                }
                _ => "no instance was tried".to_owned(),
            })
        }
    }
}

fn counts_json(report: &Report) -> Value {
    let tally = &report.tally;
    let rejections = tally.rejections.iter().map(|found| json!({"line": found.line, "text": found.text, "instances": found.count.instances, "because": found.count.because}));
    json!({
        "file": report.lemma.source.name,
        "tested": tally.tested,
        "nontrivial": tally.nontrivial,
        "instances": tally.instances(),
        "for_every_policy": tally.for_every_policy,
        "tied": tally.tied.instances,
        "hypothesis_not_met": tally.not_met,
        "rejected_by": rejections.collect_vec(),
        "skipped": tally.skipped.instances,
        "skipped_because": tally.skipped.because,
        "not_decided": tally.undecided.instances,
        "sizes": tally.sizes.iter().map(|(name, ends)| (name.clone(), json!(ends))).collect::<Map<_, _>>(),
        "detail": detail(report),
    })
}

fn with_counts(mut object: Value, report: &Report) -> Value {
    if let (Value::Object(own), Value::Object(counts)) = (&mut object, counts_json(report)) {
        own.extend(counts);
    }
    object
}

/// Its entry among `checks`, with every field that one of the catalogue has.
pub fn json(report: &Report) -> Value {
    let own = json!({
        "id": report.lemma.name,
        "variant": null,
        "verdict": report.verdict.name(),
        "checked_as": null,
        "status": null,
        "literal": false,
        "extraction": false,
        "contradicts_status": false,
        "statistical": null,
        "witness": report.witness.as_ref().map(example_json),
        "tightest": report.tightest.as_ref().map(example_json),
    });
    with_counts(own, report)
}

/// Its entries among `constants`.
pub fn constants_json(report: &Report) -> impl Iterator<Item = Value> {
    let number = |x: &Q| number_json(&x.clone().into());
    report.constants.iter().map(move |constant| {
        let by_size = constant
            .by_size
            .iter()
            .map(|(size, value, bound)| json!({"size": size, "value": value, "at_least": number(bound)}));
        let own = json!({
            "id": report.lemma.name,
            "name": constant.name,
            "at_least": number(&constant.at_least),
            "by_size": by_size.collect_vec(),
            "witness": constant.witness.as_ref().map(example_json),
        });
        with_counts(own, report)
    })
}

fn bound(constant: &Constant) -> String {
    match constant.witness {
        Some(_) => format!("{} ≥ {}", constant.name, decimal::below(&constant.at_least, 6)),
        None => format!("no bound on {}", constant.name),
    }
}

fn verdict(report: &Report) -> String {
    match report.verdict {
        Verdict::Violated if has_constants(report) => "violated for every constant".to_owned(),
        _ if has_constants(report) => report.constants.iter().map(bound).join(", "),
        Verdict::Holds if report.tally.nontrivial == 0 => "holds (only trivially)".to_owned(),
        verdict => verdict.name().replace('-', " "),
    }
}

fn remark(report: &Report, style: &Style) -> String {
    let failure = |(left, relation, right)| {
        let sign = match relation {
            Relation::Less => "≥",
            Relation::AtMost => ">",
            Relation::Equal => "≠",
            Relation::Unequal => "=",
            Relation::AtLeast => "<",
            Relation::Greater => "≤",
        };
        format!("{} {sign} {}", style.brief(left), style.brief(right))
    };
    let tightest =
        || report.tightest.as_ref().and_then(ratio).map(|ratio| format!("tightest ratio {}", style.brief(&ratio)));
    printable(
        &detail(report)
            .or_else(|| report.witness.as_ref().and_then(numbers).map(failure))
            .or_else(tightest)
            .unwrap_or_default(),
    )
}

/// Adds a row for each report to the table of checks.
pub fn extend_grid(grid: &mut Grid, reports: &[Report], style: &Style) {
    for report in reports {
        let (id, tally) = (report.lemma.name.clone(), &report.tally);
        grid.push([
            id,
            String::new(),
            verdict(report),
            tally.tested.to_string(),
            remark(report, style),
            tally.nontrivial.to_string(),
        ]);
    }
}

fn lines(shown: &Shown, style: &Style) -> String {
    let entry = |x: &Interval| x.exact().and_then(|x| style.fraction(x)).unwrap_or_else(|| style.number(x));
    match shown {
        Shown::Number(number) => style.number(number),
        Shown::Vector(entries) => format!("[{}]", entries.iter().map(entry).join(", ")),
        Shown::Matrix(rows) => rows.iter().map(|row| format!("[{}]", row.iter().map(entry).join(", "))).join("\n"),
        Shown::Stored(stored) => match pretty(stored) {
            text if style.verbose || text.lines().count() <= MOST_LINES && text.len() <= LONGEST_INSTANCE / 20 => text,
            _ => "long: --verbose shows it, and --witness-out saves it".to_owned(),
        },
        Shown::Text(text) => printable(text),
    }
}

fn example(page: &mut Page, heading: &str, found: &Example, style: &Style) {
    page.heading(heading);
    let row = |name: &str, value: &Shown| vec![name.to_owned(), lines(value, style)];
    let mut rows = Vec::new();
    if let Some(([left, right], _)) = &found.comparison {
        let at = Some(place(found)).filter(|at| !at.is_empty()).map_or_else(String::new, |at| format!(" at {at}"));
        page.paragraph(format!("In `{}`{at}:", printable(&comparison(found).unwrap_or_default())));
        rows.extend([row("left", &left.1), row("right", &right.1)]);
    }
    let policies = found.at.iter().filter(|(_, value)| matches!(value, Shown::Stored(_)));
    let (values, most) =
        (found.lets.iter().chain(&found.givens).chain(policies), if style.verbose { usize::MAX } else { MOST_ROWS });
    rows.extend(values.clone().take(most).map(|(name, value)| row(name, value)));
    rows.extend((values.count() > most).then(|| vec!["…".to_owned(), "--verbose shows the rest".to_owned()]));
    page.columns(&rows);
}

/// What became of the instances that were not tested, and where the others were.
fn account(page: &mut Page, report: &Report, style: &Style) {
    let (tally, mut rows) = (&report.tally, Vec::new());
    let mut row = |label: &str, count: &Count, what: String| {
        let because = count.because.iter().map(|why| format!("; the first: {}", printable(why))).join("");
        rows.extend(
            (count.instances > 0).then(|| vec![label.to_owned(), format!("{}{what}{because}", count.instances)]),
        );
    };
    let plain = |instances| Count { instances, because: None };
    for found in &tally.rejections {
        row("not met", &found.count, format!(" by `{}` on line {}", printable(&found.text), found.line));
    }
    let rejected = tally.rejections.iter().map(|found| found.count.instances).fold(0, usize::saturating_add);
    row(
        "not met",
        &plain(tally.not_met.saturating_sub(rejected)),
        " by a hypothesis or an empty range within the claim".to_owned(),
    );
    row("skipped", &tally.skipped, String::new());
    row("tied", &tally.tied, String::new());
    row("undecided", &tally.undecided, String::new());
    if report.witness.is_some() && !style.verbose {
        return;
    }
    row(
        "every policy",
        &plain(tally.for_every_policy),
        " of the instances were decided for all policies at once".to_owned(),
    );
    let sizes = tally.sizes.iter().map(|(name, [least, most])| {
        if least == most { format!("{name} = {least}") } else { format!("{name} = {least}..{most}") }
    });
    rows.extend((!tally.sizes.is_empty()).then(|| vec!["sizes".to_owned(), { sizes }.join(", ")]));
    if !rows.is_empty() {
        page.heading(format!("Instances of {}", report.lemma.name));
        page.columns(&rows);
    }
}

fn constant(page: &mut Page, name: &str, constant: &Constant, style: &Style) {
    let Some(witness) = &constant.witness else {
        page.heading(format!("No instance of {name} rules out all small values of {}", constant.name));
        return page.paragraph("A constant is positive, and the claim must get weaker as it grows. If it has a least value, write `constant C >= 1`.");
    };
    page.heading(format!("In {name}, every valid {}. The bounds by size:", bound(constant)));
    let by_size = constant.by_size.iter().chunk_by(|(size, ..)| size);
    let bounds = |bounds: &mut dyn Iterator<Item = &(String, usize, Q)>| {
        bounds.map(|(_, value, bound)| format!("{value}: {}", decimal::below(bound, 4))).join(", ")
    };
    page.columns(&by_size.into_iter().map(|(size, mut own)| vec![size.clone(), bounds(&mut own)]).collect_vec());
    example(page, &format!("The instance that needs this {}", constant.name), witness, style);
}

pub fn text(reports: &[Report], style: &Style) -> String {
    let mut page = Page::default();
    let row = |report: &Report| {
        let tested = format!("{} of {}", report.tally.tested, report.tally.instances());
        vec![
            report.lemma.name.clone(),
            verdict(report),
            tested,
            report.tally.nontrivial.to_string(),
            remark(report, style),
        ]
    };
    page.heading("Lemmas");
    let header = ["id", "verdict", "tested", "nontrivial", "remark"].map(str::to_owned).to_vec();
    page.columns(&[header].into_iter().chain(reports.iter().map(row)).collect_vec());
    for report in reports {
        let name = &report.lemma.name;
        account(&mut page, report, style);
        report
            .constants
            .iter()
            .filter(|_| report.tally.tested > 0)
            .for_each(|own| constant(&mut page, name, own, style));
        match (&report.witness, &report.tightest) {
            (Some(found), _) => example(&mut page, &format!("Counterexample to {name}"), found, style),
            (None, Some(found)) if style.verbose => {
                example(&mut page, &format!("Tightest instance of {name}"), found, style)
            }
            _ => {}
        }
    }
    if reports.iter().any(|report| report.verdict == Verdict::Holds && has_verdict(report)) {
        page.heading("\"Holds\" speaks of the tested instances alone: it is no proof.");
    }
    page.finish()
}
