//! What a conjecture says of one instance.

use crate::exact::Interval;
pub use crate::lemma::evaluate::Outcome as Kind;
use crate::lemma::evaluate::Truth;

/// A comparison as it is written, with the value of each side.
#[derive(Clone, Debug, PartialEq)]
pub struct Sides {
    pub left: (String, Interval),
    pub relation: String,
    pub right: (String, Interval),
    /// The values of the variables, such as `h = 2`.
    pub at: String,
}

/// What a conjecture says of one instance.
#[derive(Clone, Debug)]
pub struct Finding {
    pub(super) kind: Kind,
    pub(super) slack: Option<f64>,
    pub(super) reason: Option<String>,
    pub(super) sides: Option<Sides>,
    /// `None` for one that does not exist.
    pub(super) quantities: Vec<(String, Option<Interval>)>,
}

impl Finding {
    fn of(kind: Kind, reason: Option<String>) -> Self {
        Self { kind, slack: None, reason, sides: None, quantities: Vec::new() }
    }

    /// The slack is kept where it says how far a counterexample or a hypothesis is.
    pub(super) fn of_truth(truth: &Truth) -> Self {
        let found = truth.finding();
        let finding = Self::of(found.outcome, found.reason);
        if finding.kind <= Kind::HypothesisNotMet { finding.with_slack(truth.slack) } else { finding }
    }

    /// The hypotheses and the conclusion are true.
    pub fn holds() -> Self {
        Self::of(Kind::Holds, None)
    }

    /// The hypotheses are true and the conclusion is false.
    pub fn violated() -> Self {
        Self::of(Kind::Violated, None)
    }

    /// A hypothesis is false.
    pub fn hypothesis_not_met() -> Self {
        Self::of(Kind::HypothesisNotMet, None)
    }

    /// Something that the conjecture speaks of does not exist.
    pub fn skipped(reason: impl Into<String>) -> Self {
        Self::of(Kind::Skipped, Some(reason.into()))
    }

    /// It could not be told.
    pub fn undecided(reason: impl Into<String>) -> Self {
        Self::of(Kind::Undecided, Some(reason.into()))
    }

    /// Adds by how much it holds, or misses its hypotheses. The search moves towards less slack,
    /// which never decides anything. NaN counts as none.
    #[must_use]
    pub fn with_slack(self, slack: f64) -> Self {
        // Adding zero makes -0 into 0.
        Self { slack: (!slack.is_nan()).then_some(slack + 0.0), ..self }
    }

    pub(super) fn is_violated(&self) -> bool {
        self.kind == Kind::Violated
    }

    /// Less is nearer to a counterexample.
    pub(super) fn remoteness(&self) -> (Kind, f64) {
        (self.kind, self.slack.unwrap_or(f64::INFINITY))
    }
}
