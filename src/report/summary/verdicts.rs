//! Many verdicts, counted.

use super::phrases::{counts, listed};
use crate::checks::{Report, Verdict};
use crate::claims::Proof;
use crate::jobs::check::Findings;
use crate::report::checks::{Section, has_caveat, has_ties, is_trivial, remark, reports_in_full, verdict};
use crate::report::number::counted;
use crate::report::{Grid, Page, Style};
use itertools::Itertools;

/// What a verdict means beside the statement's record, in the order of a summary.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Outcome {
    Surprise,
    Holds,
    HoldsTrivially,
    HoldsDespiteErratum,
    False,
    Misprint,
    Extraction,
    Variant,
    NotSatisfied,
    Unfinished,
    Rate,
    NotMet,
}

impl Outcome {
    fn of(report: &Report) -> Self {
        let has_erratum = report.variant.is_some() || report.checked_as.is_none() && report.claim.has_counterexample();
        match (report.verdict, Section::of(report)) {
            _ if report.contradicts => Self::Surprise,
            (Verdict::HypothesisNotMet, _) => Self::NotMet,
            (Verdict::Undecided, _) if report.lacks_only_rate => Self::Rate,
            (Verdict::Undecided, _) => Self::Unfinished,
            (Verdict::Holds, _) if has_erratum => Self::HoldsDespiteErratum,
            (Verdict::Holds, _) if is_trivial(report) => Self::HoldsTrivially,
            (Verdict::Holds, _) => Self::Holds,
            (Verdict::Violated, _) if report.variant.is_some() => Self::Variant,
            (Verdict::Violated, _) if !has_erratum => Self::NotSatisfied,
            (Verdict::Violated, Section::Extraction) => Self::Extraction,
            (Verdict::Violated, Section::Literal) => Self::Misprint,
            (Verdict::Violated, _) => Self::False,
        }
    }

    /// Its label, and what that means.
    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Surprise => ("AGAINST RECORD", ""),
            Self::Holds => ("holds", ""),
            Self::HoldsTrivially => ("holds trivially", "with 0 on both sides"),
            Self::HoldsDespiteErratum => ("holds here", "though another instance violates the text as we have it"),
            Self::False => ("violated", "known to be false as printed"),
            Self::Misprint => ("violated", "known to be misprinted, and read literally"),
            Self::Extraction => ("violated", "perhaps through our text extraction, and no fault of the paper"),
            Self::Variant => ("violated", "as a false variant must be"),
            Self::NotSatisfied => ("not satisfied", "a definition or assumption"),
            Self::Unfinished => ("undecided", "some instance was not decided"),
            Self::Rate => ("undecided", "no instance can confirm a rate"),
            Self::NotMet => ("never tested", "hypothesis not met"),
        }
    }
}

fn count(reports: &[&Report], has: impl Fn(&Report) -> bool) -> usize {
    reports.iter().filter(|report| has(report)).count()
}

fn headline(reports: &[Report], subject: &str) -> String {
    let surprises = match reports.iter().filter(|report| report.contradicts).count() {
        0 => "no verdict goes against the record".to_owned(),
        1 => "1 verdict goes AGAINST THE RECORD".to_owned(),
        many => format!("{many} verdicts go AGAINST THE RECORD"),
    };
    format!("{}{subject}: {surprises}", counted(reports.len(), "check"))
}

/// The ways in which some of the statements that hold do so in a weaker sense.
fn weaker(holding: &[&Report]) -> String {
    counts([
        (count(holding, |report| report.statistical.is_some()), "by simulation"),
        (count(holding, is_trivial), "trivially"),
        (count(holding, has_ties), "where not tied"),
        (count(holding, has_caveat), "with a note, such as a cut to the first steps"),
    ])
}

/// The section of an analysis, in which only the surprises are named.
pub fn on_model(reports: &[Report]) -> Grid {
    let mut grid = Grid::plain(headline(reports, " of the papers' statements on this model"), &["id", "verdict"]);
    for report in reports.iter().filter(|report| report.contradicts) {
        grid.push([report.name(), verdict(report)]);
    }
    let expected = reports.iter().filter(|report| !report.contradicts).collect_vec();
    let with = |verdict| count(&expected, |report| report.verdict == verdict);
    let not_satisfied = count(&expected, |report| Outcome::of(report) == Outcome::NotSatisfied);
    grid.notes.push(counts([
        (with(Verdict::Holds), "hold"),
        (with(Verdict::Violated) - not_satisfied, "violated (as on record)"),
        (not_satisfied, "not satisfied"),
        (with(Verdict::HypothesisNotMet), "hypothesis not met"),
        (with(Verdict::Undecided), "undecided"),
    ]));
    let weaker = weaker(&expected.into_iter().filter(|report| report.verdict == Verdict::Holds).collect_vec());
    grid.notes.extend((!weaker.is_empty()).then(|| format!("Of those that hold: {weaker}.")));
    grid
}

fn holding(reports: &[&Report]) -> String {
    let proved = count(reports, |report| report.claim.proof == Some(Proof::Proved));
    let kinds =
        [counts([(proved, "proved in Coq")]), weaker(reports)].iter().filter(|text| !text.is_empty()).join(", ");
    if kinds.is_empty() { kinds } else { format!("among them {kinds}") }
}

/// The page of `check` for many statements. All are named but those that hold, and the refuted false variants.
pub fn checks(found: &Findings, style: &Style) -> String {
    let (mut page, mut rows) = (Page::default(), Vec::new());
    let place = if found.scope.on_model { " on this model" } else { "" };
    let chosen = if found.filter.is_empty() { String::new() } else { format!(", for {}", found.filter) };
    page.hang("", &headline(&found.reports, &format!("{place}{chosen}")));
    let groups = found.reports.iter().into_group_map_by(|report| Outcome::of(report));
    for (outcome, reports) in groups.into_iter().sorted_by_key(|(outcome, _)| *outcome) {
        let (label, words) = outcome.words();
        let named = match outcome {
            Outcome::Holds => holding(&reports),
            Outcome::Variant => words.to_owned(),
            Outcome::Surprise => {
                let line =
                    |report: &&Report| format!("{}: {}; {}", report.name(), verdict(report), remark(report, style));
                reports.iter().map(line).join("\n")
            }
            _ => listed(words, &reports.iter().map(|report| report.name()).collect_vec()),
        };
        rows.push(vec![label.to_owned(), reports.len().to_string(), named]);
    }
    let unchecked = found.unchecked();
    if !unchecked.is_empty() {
        let named = listed("no check of their own", &unchecked.iter().map(|claim| &claim.id).collect_vec());
        rows.push(vec!["never tested".to_owned(), unchecked.len().to_string(), named]);
    }
    page.columns(&rows);
    reports_in_full(&mut page, found.reports.iter().filter(|report| report.contradicts), style);
    page.heading("\"Holds\" speaks of the tested instances alone: it is no proof.");
    page.finish()
}
