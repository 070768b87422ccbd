//! The report of `check`, on the statements of papers and the lemmas of files together.

use super::plot::Plot;
use super::{Grid, Style, checks, lemmas, summary};
use crate::jobs::check::Findings;
use crate::jobs::check::tex::Typeset;
use itertools::Itertools;
use serde_json::{Value, json};

/// Up to so many statements of papers get a row each, and no summary.
const MOST_LISTED: usize = 12;

impl Findings {
    pub fn json(&self) -> Value {
        let of_files = self.lemmas.iter().filter(|report| lemmas::has_verdict(report)).map(lemmas::json);
        let checks = self.reports.iter().map(checks::json).chain(of_files).collect_vec();
        let constants = self.with_constants().flat_map(|(id, found)| lemmas::constants_json(found, id)).collect_vec();
        let unchecked = self.unchecked().into_iter().map(|claim| &claim.id).collect_vec();
        json!({"format": "check/1", "checks": checks, "constants": constants, "unchecked": unchecked, "undecided": self.undecided()})
    }

    pub fn text(&self, style: &Style) -> String {
        let statements = self.reports.iter().unique_by(|report| &report.claim.id).count();
        let of_papers = match statements {
            0 if !self.lemmas.is_empty() => None,
            _ if statements > MOST_LISTED && !style.verbose => Some(summary::checks(self, style)),
            _ => Some(checks::text(&self.reports, &self.unchecked(), !self.scope.whole_papers, style)),
        };
        let of_files = (!self.lemmas.is_empty()).then(|| lemmas::text(&self.lemmas, style));
        of_papers.into_iter().chain(of_files).join("\n")
    }

    pub fn grid(&self, style: &Style) -> Grid {
        let mut grid = checks::grid(&self.reports, style);
        lemmas::extend_grid(&mut grid, &self.lemmas, style);
        grid
    }

    /// The bound on each `constant` against the sizes, if there is one.
    pub fn plot(&self) -> Option<Plot> {
        lemmas::plot(&self.with_constants().map(|(_, found)| found).collect_vec())
    }
}

impl Typeset {
    pub fn json(&self) -> Value {
        let statements = self.0.iter().map(|(id, tex)| json!({"id": id, "tex": tex})).collect_vec();
        json!({"format": "tex/1", "statements": statements})
    }

    pub fn text(&self) -> String {
        self.0.iter().map(|(_, tex)| tex).join("\n")
    }
}
