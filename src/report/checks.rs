//! Verdicts.

use super::claims::{EXTRACTION, EXTRACTION_NOTE};
use super::{Grid, Page, Style, account, lemmas, number_json};
use crate::checks::harness::{Comparison, Witness};
use crate::checks::{Report, Verdict};
use crate::claims::{Claim, Status};
use crate::format::json::pretty;
use crate::lemma::tree::Relation;
use itertools::Itertools;
use serde_json::{Value, json};

/// A longer instance is left out of JSON, and a much shorter one out of text.
const LONGEST_INSTANCE: usize = 20_000;
const MOST_LINES: usize = 60;
/// With more statements undecided or not met, a summary only counts them.
const MOST_OPEN_IDS: usize = 8;
const TRIVIAL: &str = "An instance is trivial if every comparison on it has 0 on both sides.";
const WHERE_NOT_TIED: &str = " where not tied";
const NOT_COUNTED: &str = "Not counted: a shard is of an earlier release, whose check may have differed from this one.";

fn witness_json(witness: &Witness) -> Value {
    let Comparison { at, left, relation, right } = &witness.sides;
    json!({
        "at": at,
        "left": number_json(left),
        "relation": relation.json_sign(),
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
        "checked_as": report.checked_as.map(|explicit| &explicit.id),
        "tested": report.tested,
        "nontrivial": report.nontrivial,
        "instances": report.instances,
        "tied": report.tied,
        "status": report.claim.status,
        "proof": report.claim.proof.filter(|_| report.variant.is_none()),
        "literal": report.claim.literal,
        "extraction": report.claim.extraction,
        "contradicts_status": report.contradicts,
        "statistical": report.statistical.as_ref().map(|(instances, confidence)| json!({"instances": instances, "confidence": confidence})),
        "detail": report.detail,
        "witness": report.witness.as_ref().map(witness_json),
        "tightest": report.tightest.as_ref().map(witness_json),
        "search": report.search().map(|found| account::json(&found.tally, found.is_ended_by_budget)),
    })
}

/// The parts of a listing, in order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Section {
    Statements,
    False,
    Literal,
    Extraction,
}

impl Section {
    pub(super) fn of(report: &Report) -> Self {
        match report.claim {
            _ if report.variant.is_some() => Self::False,
            _ if report.checked_as.is_some() => Self::Statements,
            Claim { extraction: true, .. } => Self::Extraction,
            Claim { literal: true, .. } => Self::Literal,
            Claim { status: Status::FalseAsPrinted, .. } => Self::False,
            _ => Self::Statements,
        }
    }

    fn heading(self) -> &'static str {
        match self {
            Self::Statements => "Statements",
            Self::False => "Known to be false",
            Self::Literal => "Misprints, read literally (`pomcheck claims ID` gives the evident reading)",
            Self::Extraction => EXTRACTION,
        }
    }
}

pub(super) fn is_trivial(report: &Report) -> bool {
    report.verdict == Verdict::Holds && report.nontrivial == Some(0)
}

pub(super) fn has_ties(report: &Report) -> bool {
    report.verdict == Verdict::Holds && report.tied > 0
}

/// The verdict in words, with what it is a verdict on. A simulation is always named as one.
fn words(report: &Report) -> String {
    if report.verdict == Verdict::HypothesisNotMet && report.instances == 0 {
        return "nothing tested".to_owned();
    }
    let is_literal = report.claim.literal && report.variant.is_none();
    let scope = match report.verdict {
        _ if report.contradicts => ", AGAINST ITS STATUS",
        Verdict::Undecided if report.lacks_only_rate => ", rate untested",
        Verdict::HypothesisNotMet | Verdict::Undecided => "",
        Verdict::Holds if Section::of(report) == Section::False => " here, but is false",
        Verdict::Holds if is_literal => " here, read literally",
        Verdict::Holds if report.is_of_evident_reading() => " as read",
        Verdict::Violated if is_literal => " if read literally",
        _ => "",
    };
    let is_decided = matches!(report.verdict, Verdict::Holds | Verdict::Violated);
    let is_simulated = is_decided && report.statistical.is_some() && !report.is_refuted_exactly;
    let caveats = [(is_simulated, " (statistical)"), (is_trivial(report), " (only trivially)")];
    let caveats = caveats.iter().filter(|(applies, _)| *applies).map(|(_, caveat)| caveat).join("");
    let subject = if is_decided && report.checked_as.is_some() { "explicit form " } else { "" };
    let ties = if has_ties(report) { WHERE_NOT_TIED } else { "" };
    format!("{subject}{}{ties}{scope}{caveats}", report.verdict.name().replace('-', " "))
}

/// The verdict in words, where no heading or status stands beside it.
pub fn verdict(report: &Report) -> String {
    match Section::of(report) {
        Section::Extraction => format!("{} ({})", words(report), report.claim.standing()),
        _ => words(report),
    }
}

fn nontrivial(report: &Report) -> String {
    report.nontrivial.map_or_else(|| "not counted".to_owned(), |count| count.to_string())
}

fn symbol(relation: Relation) -> &'static str {
    match relation {
        Relation::AtMost => "≤",
        Relation::Unequal => "≠",
        Relation::AtLeast => "≥",
        _ => relation.json_sign(),
    }
}

/// What is the case, against the claim.
fn sides(sides: &Comparison, style: &Style) -> String {
    style.compared(&sides.left, symbol(sides.relation.negated()), &sides.right)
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

fn witness(page: &mut Page, heading: String, report: &Report, witness: &Witness, style: &Style) {
    if let Some(example) = report.example(witness) {
        return lemmas::example(page, &heading, &example, style);
    }
    let Comparison { at, left, relation, right } = &witness.sides;
    page.heading(heading);
    let should = symbol(*relation);
    let rows = [
        ("claimed", format!("left {should} right: {at}")),
        ("left", style.number(left)),
        ("right", style.number(right)),
    ];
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

/// The statements that are more than tested.
fn in_coq(page: &mut Page, reports: &[Report]) {
    let statements = reports.iter().filter(|report| report.variant.is_none());
    let groups = statements.filter_map(|report| Some((report.claim.in_coq()?, &report.claim.id))).into_group_map();
    if !groups.is_empty() {
        page.heading("Beyond these tests (`pomcheck claims ID` says more)");
        page.columns(
            &groups
                .into_iter()
                .sorted()
                .map(|(proof, ids)| vec![proof.to_owned(), ids.iter().join(", ")])
                .collect_vec(),
        );
    }
}

/// The notes, the search and the counterexample of each.
pub(super) fn reports_in_full<'a>(page: &mut Page, reports: impl Iterator<Item = &'a Report>, style: &Style) {
    for report in reports {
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
        if let Some(found) = report.search() {
            lemmas::search(page, &report.name(), found, style);
        }
        match (&report.witness, &report.tightest) {
            (Some(found), _) => witness(page, format!("Counterexample to {}", report.name()), report, found, style),
            (None, Some(found)) if style.verbose => {
                witness(page, format!("Tightest instance of {}", report.name()), report, found, style)
            }
            _ => {}
        }
    }
}

/// The page of `check`. With `in_full`, notes and counterexamples follow the table.
pub fn text(reports: &[Report], unchecked: &[&Claim], in_full: bool, style: &Style) -> String {
    let mut page = Page::default();
    let row = |report: &Report| {
        let tested = format!("{} of {}", report.tested, report.instances);
        vec![report.name(), words(report), tested, nontrivial(report), remark(report, style)]
    };
    let in_order = reports.iter().sorted_by_key(|report| Section::of(report));
    for (section, reports) in &in_order.chunk_by(|report| Section::of(report)) {
        let header = ["id", "verdict", "tested", "nontrivial", "remark"].map(str::to_owned).to_vec();
        page.heading(section.heading());
        page.columns(&[header].into_iter().chain(reports.map(row)).collect_vec());
    }
    in_coq(&mut page, reports);
    if !unchecked.is_empty() {
        page.heading("No check of their own (`pomcheck claims ID` says why)");
        page.paragraph(unchecked.iter().map(|claim| &claim.id).join(", "));
    }
    reports_in_full(&mut page, reports.iter().filter(|report| in_full || style.verbose || report.contradicts), style);
    page.heading("Tested instances are those that met the hypotheses. \"Holds\" speaks of them alone: it is no proof.");
    page.line(TRIVIAL);
    if reports.iter().any(|report| report.nontrivial.is_none()) {
        page.line(NOT_COUNTED);
    }
    page.finish()
}

/// The reports that are undecided, each with the reason.
pub fn undecided(reports: &[Report]) -> Vec<(String, String)> {
    let open = reports.iter().filter(|report| report.verdict == Verdict::Undecided);
    open.map(|report| (report.name(), report.detail.clone().unwrap_or_default())).collect()
}

/// It holds, but in the reading or on the part of the model that its note describes.
pub(super) fn has_caveat(report: &Report) -> bool {
    report.verdict == Verdict::Holds && report.detail.is_some()
}

/// A row for each report. Faults that may come from text extraction are last.
pub fn grid(reports: &[Report], style: &Style) -> Grid {
    let mut grid = Grid::new("Checks", &["id", "status", "verdict", "tested", "remark", "nontrivial"]);
    for report in reports.iter().sorted_by_key(|report| Section::of(report) == Section::Extraction) {
        let status = if report.variant.is_some() { "false variant".to_owned() } else { report.claim.standing() };
        let remarks = [remark(report, style)].into_iter().chain(report.detail.clone().filter(|_| has_caveat(report)));
        grid.push([
            report.name(),
            status,
            words(report),
            report.tested.to_string(),
            remarks.filter(|text| !text.is_empty()).join("; "),
            nontrivial(report),
        ]);
    }
    grid.notes = legend(reports.iter());
    grid
}

/// A [`grid`] for reading, where the long remark comes last. In CSV the columns keep their places.
pub fn with_remark_last(mut grid: Grid) -> Grid {
    grid.rows.iter_mut().chain([&mut grid.header]).for_each(|row| row.swap(4, 5));
    grid
}

/// What the words of a table mean, as far as it uses them.
fn legend<'a>(mut reports: impl Iterator<Item = &'a Report> + Clone) -> Vec<String> {
    let has_extraction = reports.clone().any(|report| Section::of(report) == Section::Extraction);
    let lacks_count = reports.clone().any(|report| report.nontrivial.is_none());
    let notes = [(has_extraction, EXTRACTION_NOTE), (reports.any(is_trivial), TRIVIAL), (lacks_count, NOT_COUNTED)];
    notes.into_iter().filter(|(is_used, _)| *is_used).map(|(_, note)| note.to_owned()).collect()
}

/// The checks of an analysis: ids by verdict or, if everything is asked for, a row for each.
pub fn summary(reports: &[Report], style: &Style) -> Grid {
    if style.verbose {
        return with_remark_last(grid(reports, style));
    }
    let label = |report: &Report| {
        let (place, label) = match (report.verdict, Section::of(report)) {
            _ if report.contradicts => return (0, verdict(report)),
            (Verdict::HypothesisNotMet, _) => return (7, words(report)),
            (Verdict::Undecided, _) => return (8, words(report)),
            (Verdict::Holds, Section::Extraction) => (5, "text extraction? holds here"),
            (Verdict::Violated, Section::Extraction) => (5, "text extraction? violated"),
            (Verdict::Holds, Section::False) => (3, "false, but holds here"),
            (Verdict::Holds, Section::Literal) => (4, "misprint, but holds here"),
            (Verdict::Holds, _) if report.statistical.is_some() => (1, "holds (statistical)"),
            (Verdict::Holds, _) => (1, "holds"),
            (Verdict::Violated, _) if report.claim.is_condition() => (6, "not satisfied"),
            (Verdict::Violated, Section::Literal) => (4, "misprint, violated literally"),
            (Verdict::Violated, _) => (2, "violated (known erratum)"),
        };
        let ties = if has_ties(report) { WHERE_NOT_TIED } else { "" };
        (place, format!("{label}{ties}{}", if is_trivial(report) { ", trivially" } else { "" }))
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
    grid.notes = legend(reports.iter().filter(|report| report.tested > 0));
    if reports.iter().any(has_caveat) {
        grid.notes.push(
            "* With a note, such as a reduction or a cut to the first steps: `check ID --model` shows it.".to_owned(),
        );
    }
    grid
}
