//! Verdicts.

use super::{Grid, Page, Style, number_json};
use crate::checks::harness::{Comparison, Relation, Witness};
use crate::checks::{Report, Verdict};
use crate::claims::{Claim, Status};
use crate::format::json::pretty;
use itertools::Itertools;
use serde_json::{Value, json};

/// A longer instance is left out of JSON, and a much shorter one out of text.
const LONGEST_INSTANCE: usize = 20_000;
const MOST_LINES: usize = 60;
/// With more statements undecided or not met, a summary only counts them.
const MOST_OPEN_IDS: usize = 8;

fn witness_json(witness: &Witness) -> Value {
    let Comparison { at, left, relation, right } = &witness.sides;
    json!({
        "at": at,
        "left": number_json(left),
        "relation": if *relation == Relation::Equal { "=" } else { "<=" },
        "right": number_json(right),
        "ratio": witness.sides.ratio().as_ref().map(number_json),
        "instance": Some(&witness.instance).filter(|instance| instance.to_string().len() <= LONGEST_INSTANCE),
    })
}

pub fn json(report: &Report) -> Value {
    json!({
        "id": report.claim.id,
        "variant": report.variant.map(|variant| variant.name),
        "verdict": report.verdict.name(),
        "tested": report.tested,
        "instances": report.instances,
        "status": report.claim.status,
        "contradicts_status": report.contradicts,
        "statistical": report.statistical.as_ref().map(|(instances, confidence)| json!({"instances": instances, "confidence": confidence})),
        "detail": report.detail,
        "witness": report.witness.as_ref().map(witness_json),
        "tightest": report.tightest.as_ref().map(witness_json),
    })
}

fn is_erratum(report: &Report) -> bool {
    report.variant.is_some() || report.claim.status == Status::FalseAsPrinted
}

/// The verdict in words. A simulation is always named as one.
pub fn verdict(report: &Report) -> String {
    let words = report.verdict.name().replace('-', " ");
    match report.verdict {
        _ if report.contradicts => format!("{words}, AGAINST ITS STATUS"),
        Verdict::Holds
            if report.claim.status == Status::Misprint && report.variant.is_none() && report.statistical.is_none() =>
        {
            "holds as read".to_owned()
        }
        Verdict::Holds if is_erratum(report) => "holds here, but is false".to_owned(),
        Verdict::Holds | Verdict::Violated if report.statistical.is_some() && !report.is_refuted_exactly => {
            format!("{words} (statistical)")
        }
        _ => words,
    }
}

fn sides(sides: &Comparison, style: &Style) -> String {
    let relation = if sides.relation == Relation::Equal { "≠" } else { ">" };
    format!("{} {relation} {}", style.brief(&sides.left), style.brief(&sides.right))
}

/// What stands out: both sides of a violation, the tightest ratio, or why nothing was decided.
pub fn remark(report: &Report, style: &Style) -> String {
    let ratio = report.tightest.as_ref().and_then(|tightest| tightest.sides.ratio());
    match (report.verdict, &report.witness) {
        (Verdict::Violated, Some(witness)) => sides(&witness.sides, style),
        (Verdict::Holds, _) => {
            ratio.map_or_else(String::new, |ratio| format!("tightest ratio {}", style.brief(&ratio)))
        }
        _ => report.detail.clone().unwrap_or_default(),
    }
}

fn witness(page: &mut Page, heading: String, witness: &Witness, style: &Style) {
    let Comparison { at, left, relation, right } = &witness.sides;
    page.heading(heading);
    let should = if *relation == Relation::Equal { "left = right" } else { "left ≤ right" };
    let rows = [("claimed", format!("{should}: {at}")), ("left", style.number(left)), ("right", style.number(right))];
    page.columns(&rows.map(|(label, text)| vec![label.to_owned(), text]));
    let instance = pretty(&witness.instance);
    if witness.instance.is_null() {
        page.paragraph("The instance is the given model.");
    } else if style.verbose || instance.lines().count() <= MOST_LINES && instance.len() <= LONGEST_INSTANCE / 4 {
        page.line(textwrap::indent(&instance, "  "));
    } else {
        page.paragraph("The instance is long: --witness-out saves it, and --verbose shows it.");
    }
}

/// The page of `check`. With `in_full`, notes and counterexamples follow the table.
pub fn text(reports: &[Report], unchecked: &[&Claim], in_full: bool, style: &Style) -> String {
    let mut page = Page::default();
    for (heading, errata) in [("Statements", false), ("Known to be false", true)] {
        let row = |report: &Report| {
            vec![
                report.name(),
                verdict(report),
                format!("{} of {}", report.tested, report.instances),
                remark(report, style),
            ]
        };
        let rows = reports.iter().filter(|report| is_erratum(report) == errata).map(row).collect_vec();
        if !rows.is_empty() {
            page.heading(heading);
            page.columns(&[vec![["id", "verdict", "tested", ""].map(str::to_owned).to_vec()], rows].concat());
        }
    }
    if !unchecked.is_empty() {
        page.heading("No check (`pomcheck claims ID` says why)");
        page.paragraph(unchecked.iter().map(|claim| &claim.id).join(", "));
    }
    for report in reports.iter().filter(|report| in_full || style.verbose || report.contradicts) {
        let simulated = report
            .statistical
            .iter()
            .map(|(instances, confidence)| format!("{instances} of the instances were simulated: {confidence}"));
        let notes = report
            .detail
            .iter()
            .filter(|_| report.tested > 0 && report.verdict != Verdict::Undecided)
            .chain(report.comment.iter().filter(|_| report.witness.is_some()))
            .cloned()
            .chain(simulated)
            .collect_vec();
        if !notes.is_empty() {
            page.heading(format!("Note on {}", report.name()));
            notes.iter().for_each(|note| page.paragraph(note));
        }
        match (&report.witness, &report.tightest) {
            (Some(found), _) => witness(&mut page, format!("Counterexample to {}", report.name()), found, style),
            (None, Some(found)) if style.verbose => {
                witness(&mut page, format!("Tightest instance of {}", report.name()), found, style)
            }
            _ => {}
        }
    }
    page.heading("Tested instances are those that met the hypotheses. \"Holds\" speaks of them alone: it is no proof.");
    page.finish()
}

/// The reports that are undecided, each with the reason.
pub fn undecided(reports: &[Report]) -> Vec<(String, String)> {
    let open = reports.iter().filter(|report| report.verdict == Verdict::Undecided);
    open.map(|report| (report.name(), report.detail.clone().unwrap_or_default())).collect()
}

/// It holds, but in the reading or on the part of the model that its note describes.
fn has_caveat(report: &Report) -> bool {
    report.verdict == Verdict::Holds && report.detail.is_some()
}

/// A row for each report.
pub fn grid(reports: &[Report], style: &Style) -> Grid {
    let mut grid = Grid::new("Checks", &["id", "status", "verdict", "tested", "remark"]);
    for report in reports {
        let status = if report.variant.is_some() { "false variant" } else { report.claim.status.describe() };
        let remarks = [remark(report, style)].into_iter().chain(report.detail.clone().filter(|_| has_caveat(report)));
        grid.push([
            report.name(),
            status.to_owned(),
            verdict(report),
            report.tested.to_string(),
            remarks.filter(|text| !text.is_empty()).join("; "),
        ]);
    }
    grid
}

/// The checks of an analysis: ids by verdict or, if everything is asked for, a row for each.
pub fn summary(reports: &[Report], style: &Style) -> Grid {
    if style.verbose {
        return grid(reports, style);
    }
    let label = |report: &Report| match (report.verdict, report.claim.status) {
        _ if report.contradicts => (0, verdict(report)),
        (Verdict::Holds, Status::FalseAsPrinted) => (3, "false, but holds here".to_owned()),
        (Verdict::Holds, _) if report.statistical.is_none() => (1, "holds".to_owned()),
        (Verdict::Holds, _) => (1, verdict(report)),
        (Verdict::Violated, Status::Predicate) => (4, "not satisfied".to_owned()),
        (Verdict::Violated, _) => (2, "violated (known erratum)".to_owned()),
        (Verdict::HypothesisNotMet, _) => (5, verdict(report)),
        (Verdict::Undecided, _) => (6, verdict(report)),
    };
    let mut grid = Grid::plain("Checks on this model", &["verdict", "statements"]);
    for ((_, label), reports) in
        reports.iter().into_group_map_by(|report| label(report)).into_iter().sorted_by_key(|(key, _)| key.clone())
    {
        if reports[0].tested == 0 && reports.len() > MOST_OPEN_IDS {
            grid.push([label, format!("{} statements; --verbose lists them, with the reasons", reports.len())]);
            continue;
        }
        let marked = |report: &&Report| {
            let (paper, id) = report.claim.id.split_once('.')?;
            Some((paper, format!("{id}{}", if has_caveat(report) { "*" } else { "" })))
        };
        let by_paper = reports.iter().filter_map(marked).chunk_by(|(paper, _)| *paper);
        grid.push([
            label,
            by_paper
                .into_iter()
                .map(|(paper, ids)| format!("{paper}: {}", ids.map(|(_, id)| id).join(", ")))
                .join("\n"),
        ]);
    }
    if reports.iter().any(has_caveat) {
        grid.notes.push(
            "* With a note, such as a reduction or a cut to the first steps: `check ID --model` shows it.".to_owned(),
        );
    }
    grid
}
