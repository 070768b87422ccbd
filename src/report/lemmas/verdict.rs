//! A verdict in words, with its reason.

use super::constants::growth;
use super::example::{sides, tightness};
use crate::base::Verdict;
use crate::base::error::printable;
use crate::exact::decimal;
use crate::lemma::check::{Constant, Report};
use crate::report::{Style, account};
use itertools::Itertools;

pub fn has_constants(report: &Report) -> bool {
    report.lemma.constants().next().is_some()
}

/// A lemma with a constant has a verdict only if it is violated for every value.
pub fn has_verdict(report: &Report) -> bool {
    !has_constants(report) || report.verdict == Verdict::Violated
}

/// Why the verdict is neither `violated` nor a `holds` that says something.
pub fn detail(report: &Report) -> Option<String> {
    match report.verdict {
        Verdict::Holds if account::is_only_trivial(&report.tally) => Some(account::ONLY_TRIVIALLY.to_owned()),
        _ => report.reason(),
    }
}

/// It is rounded down.
pub fn bound(constant: &Constant) -> String {
    match constant.witness {
        Some(_) => format!("{} ≥ {}", constant.name, decimal::below(&constant.at_least, 6)),
        None => format!("no lower bound found for {}", constant.name),
    }
}

pub fn words(report: &Report) -> String {
    let (plain, bounds) = (report.verdict.name().replace('-', " "), report.constants.iter().map(bound).join(", "));
    match (report.verdict, has_constants(report)) {
        (Verdict::Violated, true) => "violated for every constant".to_owned(),
        (Verdict::Holds, true) => bounds,
        (Verdict::Holds, false) if report.tally.nontrivial == 0 => "holds (only trivially)".to_owned(),
        (Verdict::Holds, false) if report.tally.tied.instances > 0 => "holds where not tied".to_owned(),
        _ if report.constants.iter().any(|constant| constant.witness.is_some()) => format!("{bounds} ({plain})"),
        (Verdict::HypothesisNotMet, _) if report.tally.skipped.instances > 0 && report.tally.not_met == 0 => {
            "all skipped".to_owned()
        }
        (Verdict::HypothesisNotMet, _) if report.tally.instances() == 0 => "nothing tested".to_owned(),
        _ => plain,
    }
}

/// What stands out: why nothing was decided, both sides of a violation, or the tightest ratio.
pub fn remark(report: &Report, style: &Style) -> String {
    let tightest = || Some(format!("tightest ratio {}", style.brief(&tightness(report.tightest.as_ref()?)?)));
    let estimate =
        || Some(format!("estimate: {}", growth(report.constants.iter().exactly_one().ok()?)?.split("; ").next()?));
    let violation = || sides(report.witness.as_ref()?, style);
    printable(&detail(report).or_else(violation).or_else(tightest).or_else(estimate).unwrap_or_default())
}
