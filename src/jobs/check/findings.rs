//! The result of `check`.

use super::lemmas;
use crate::checks::{self, Report, Verdict};
use crate::claims::filter::Filter;
use crate::claims::{self, Claim};
use crate::jobs::Status;
use crate::lemma;

/// What a run asks.
#[derive(Clone, Copy, Default)]
pub struct Scope {
    /// No statement was named.
    pub everything: bool,
    /// None was named by itself, so the question is whether each verdict fits its status.
    pub whole_papers: bool,
    pub on_model: bool,
}

pub struct Findings {
    /// On the statements of papers.
    pub reports: Vec<Report>,
    /// On the lemmas of files.
    pub lemmas: Vec<lemma::check::Report>,
    pub scope: Scope,
    /// What the statements were chosen by.
    pub filter: Filter,
}

impl Findings {
    /// The name and text of a file for each counterexample, and for each instance that bounds a constant.
    pub fn witness_files(&self) -> impl Iterator<Item = (String, String)> {
        let name = |report: &Report| format!("{}.json", report.name().replace(':', "_"));
        let files = self.reports.iter().filter_map(move |report| Some((name(report), report.witness_file()?)));
        files.chain(lemmas::witness_files(&self.lemmas))
    }

    /// The searches that bound a `constant`, each with the name of its statement.
    pub fn with_constants(&self) -> impl Iterator<Item = (String, &lemma::check::Report)> {
        let of_papers = self.reports.iter().filter_map(|report| Some((report.name(), report.search()?)));
        let of_files = self.lemmas.iter().map(|report| (report.name(), report));
        of_papers.chain(of_files).filter(|(_, report)| !report.constants.is_empty())
    }

    /// The statements that a run of the catalogue chose, and has no check for.
    pub fn unchecked(&self) -> Vec<&'static Claim> {
        let has_check = |id: &str| {
            checks::all().iter().any(|check| check.claim.id == id)
                || self.reports.iter().any(|report| report.claim.id == id)
        };
        if !self.scope.everything || self.scope.on_model {
            return Vec::new();
        }
        claims::headers().iter().filter(|claim| self.filter.matches(claim) && !has_check(&claim.id)).collect()
    }

    /// The names of the statements without a verdict.
    pub fn undecided(&self) -> Vec<String> {
        let of_papers = self.reports.iter().filter(|report| report.verdict == Verdict::Undecided);
        let of_files = self.lemmas.iter().filter(|report| report.verdict == Verdict::Undecided);
        of_papers.map(Report::name).chain(of_files.map(lemma::check::Report::name)).collect()
    }

    pub fn status(&self) -> Status {
        let Self { reports, lemmas, scope: Scope { whole_papers, on_model, .. }, .. } = self;
        // A run of whole papers asks whether each verdict fits its status, as that on a rate does.
        let is_open = match *whole_papers && !on_model {
            true => {
                reports.iter().any(Report::is_unfinished)
                    || lemmas.iter().any(|report| report.verdict == Verdict::Undecided)
            }
            false => !self.undecided().is_empty(),
        };
        let fails =
            reports.iter().any(|report| report.contradicts || !whole_papers && report.verdict == Verdict::Violated)
                || lemmas.iter().any(|report| report.verdict == Verdict::Violated);
        match fails {
            true => Status::Violated,
            false if is_open => Status::Undecided,
            false => Status::Done,
        }
    }
}
