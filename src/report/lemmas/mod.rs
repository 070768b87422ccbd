//! What the search found of lemmas.

mod card;
mod constants;
mod example;
mod json;
mod values;
mod verdict;

pub use card::card;
pub use constants::{growth, plot};
pub(super) use example::{decided_in, narrow_gap, show as example};
pub use json::{constants_json, json};
pub(super) use values::{ModelTables, window_in_words};
pub use verdict::has_verdict;

use super::{Grid, Page, Style, account};
use crate::base::Verdict;
use crate::base::error::printable;
use crate::lemma::check::Report;
use crate::lemma::search::Count;
use itertools::Itertools;
use verdict::{has_constants, remark, words};

/// Adds a row for each report to the table of checks.
pub fn extend_grid(grid: &mut Grid, reports: &[Report], style: &Style) {
    for report in reports {
        let tally = &report.tally;
        grid.push([
            report.name(),
            String::new(),
            words(report),
            tally.tested.to_string(),
            remark(report, style),
            tally.nontrivial.to_string(),
        ]);
    }
}

/// What became of the instances that were not tested, and where the others were.
fn instances(report: &Report, style: &Style) -> Vec<Vec<String>> {
    let (tally, mut rows) = (&report.tally, Vec::new());
    let mut row = |label: &str, count: &Count, what: String| {
        let because = count.because.iter().map(|why| format!("; the first: {}", printable(why))).join("");
        rows.extend(
            (count.instances > 0).then(|| vec![label.to_owned(), format!("{}{what}{because}", count.instances)]),
        );
    };
    let plain = |instances| Count { instances, because: None };
    for found in &tally.rejections {
        row(
            "not met",
            &found.count,
            format!(" by `{}` {}", printable(&found.text), report.lemma.source.place(found.line)),
        );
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
        return Vec::new();
    }
    row(
        "every policy",
        &plain(tally.for_every_policy),
        " of the instances were decided for all policies at once".to_owned(),
    );
    let tightest = report.tightest.as_ref().filter(|_| !style.verbose).and_then(|found| example::summary(found, style));
    rows.extend(tightest.map(|text| vec!["tightest".to_owned(), text]));
    rows.extend(account::rows(tally, report.is_ended_by_budget));
    rows
}

/// Where the search went, and the bounds that it found on the constants.
pub(super) fn search(page: &mut Page, name: &str, report: &Report, style: &Style) {
    let rows = instances(report, style);
    if !rows.is_empty() {
        page.heading(format!("Instances of {name}"));
        page.columns(&rows);
    }
    let constants = report.constants.iter().filter(|own| own.witness.is_some() || report.verdict == Verdict::Holds);
    constants.for_each(|own| constants::show(page, name, own, style));
}

pub fn text(reports: &[Report], style: &Style) -> String {
    let mut page = Page::default();
    let row = |report: &Report| {
        let tested = format!("{} of {}", report.tally.tested, report.tally.instances());
        vec![report.name(), words(report), tested, report.tally.nontrivial.to_string(), remark(report, style)]
    };
    page.heading("Lemmas");
    let header = ["id", "verdict", "tested", "nontrivial", "remark"].map(str::to_owned).to_vec();
    page.columns(&[header].into_iter().chain(reports.iter().map(row)).collect_vec());
    for report in reports {
        let name = &report.name();
        search(&mut page, name, report, style);
        match (&report.witness, &report.tightest) {
            (Some(found), _) if has_constants(report) => {
                let heading = format!("Counterexample to {name} for every constant, shown with one value");
                example::show(&mut page, &heading, found, style)
            }
            (Some(found), _) => example::show(&mut page, &format!("Counterexample to {name}"), found, style),
            (None, Some(found)) if style.verbose => {
                example::show(&mut page, &format!("Tightest instance of {name}"), found, style)
            }
            _ => {}
        }
    }
    if reports.iter().any(|report| report.verdict == Verdict::Holds && has_verdict(report)) {
        page.heading("\"Holds\" speaks of the tested instances alone: it is no proof.");
    }
    page.finish()
}
