//! The report of `value`.

use super::{Style, fill, number_json};
use crate::exact::{decimal, q};
use crate::jobs::value::{Stop, Valuation};
use serde_json::Value;

/// What the best value with a window ranges over.
pub(super) const WINDOW_POLICIES: &str =
    "over deterministic policies; a randomised one with this window does no better";

impl Valuation {
    pub fn text(&self, style: &Style) -> String {
        let label = match (self.is_of_policy, self.subject.minimises()) {
            (true, false) => "value of the policy",
            (true, true) => "cost of the policy",
            (false, false) if self.memory.is_some() => "best value",
            (false, false) => "optimal value",
            (false, true) => "least cost",
        };
        // Enough to show the width that was asked for.
        let digits = if self.precision().is_some_and(|(precision, _)| precision >= q(1, 10_000)) { 10 } else { 14 };
        let remedy = |verb: &str| match self.stop {
            Stop::Time => format!("a larger --budget may {verb} it"),
            Stop::Limit => "round-off or a limit on a size has ended the search".to_owned(),
            Stop::Certificate => "a certificate can hold no more, and without one the search goes on".to_owned(),
        };
        let of_interval = match self.precision() {
            Some((precision, true)) => format!("; a proved interval, at most {} wide", decimal::brief(&precision)),
            Some((precision, false)) => {
                format!("; a proved interval, wider than {}: {}", decimal::brief(&precision), remedy("narrow"))
            }
            None => format!("; a proved interval: {}", remedy("close")),
        };
        let (shown, note) = match &self.value {
            Ok(value) if value.exact().is_none() => (style.interval(value, digits), of_interval.as_str()),
            Ok(value) => (
                style.number(value),
                if style.fraction(value.lower()).is_none() {
                    "; it is exact, and --fractions shows it in full"
                } else {
                    ""
                },
            ),
            Err(why) => (format!("undecided: {why}"), ""),
        };
        let (window, class) = self
            .memory
            .map(|window| (format!(" with a window of {window}"), format!("({WINDOW_POLICIES})\n")))
            .unwrap_or_default();
        format!("{}\n{label}{window}: {shown}{note}\n{class}", self.subject.lead().join("\n"))
    }

    pub fn json(&self) -> Value {
        let mut report = self.subject.json("value/1");
        if let Some(window) = self.memory {
            report["memory"] = window.get().into();
            report["policies"] = "deterministic".into();
            report["randomised_can_do_better"] = false.into();
        }
        if let Some((precision, is_met)) = self.precision() {
            report["precision"] = number_json(&precision.into());
            report["precision_met"] = is_met.into();
        }
        fill(
            &mut report,
            vec![("value".to_owned(), self.value.as_ref().map(number_json).map_err(Clone::clone))],
            Vec::new(),
        );
        report
    }
}
