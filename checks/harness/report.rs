//! What comes of a check: its verdict, its counts and its witnesses.

use super::run::Trial;
use super::{Comparison, Stop, Variant};
use crate::claims::Claim;
use crate::format::json;
use serde_json::{Value, json};

pub(super) const WITNESS_FORMAT: &str = "witness/1";

/// What a check found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Verdict {
    /// No instance met the hypotheses.
    HypothesisNotMet,
    /// It held on every instance that met the hypotheses, and there was one. That is not a proof.
    Holds,
    /// It was not violated, but some instance was not finished.
    Undecided,
    /// Some instance meets the hypotheses and breaks the conclusion.
    Violated,
}

impl Verdict {
    /// The name used in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::HypothesisNotMet => "hypothesis-not-met",
            Self::Holds => "holds",
            Self::Undecided => "undecided",
            Self::Violated => "violated",
        }
    }
}

/// An instance, and the two sides on it.
#[derive(Clone, Debug)]
pub struct Witness {
    pub sides: Comparison,
    pub instance: Value,
}

/// The result of checking one statement.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// The statement.
    pub claim: &'static Claim,
    /// What was found.
    pub verdict: Verdict,
    /// The instances that met the hypotheses and were decided.
    pub tested: usize,
    /// Why the verdict is what it is, or how the statement was read.
    pub detail: Option<String>,
    pub(crate) variant: Option<Variant>,
    /// The instances that were tried.
    pub(crate) instances: usize,
    pub(crate) witness: Option<Witness>,
    /// The witness's size before it was shrunk. A stored one has none, and so comes before all.
    pub(super) size_found: Option<usize>,
    /// The inequality that held with the largest ratio of left to right.
    pub(crate) tightest: Option<Witness>,
    /// How many of the tested instances were simulated, and with what confidence.
    pub(crate) statistical: Option<(usize, String)>,
    /// Some violation was found without a simulation.
    pub(crate) is_refuted_exactly: bool,
    /// What the stored counterexample that is shown says about itself.
    pub(crate) comment: Option<String>,
    /// The model takes so long to write out that it is kept only as a counterexample.
    pub(super) is_large: bool,
    /// The verdict goes against the claim's recorded status.
    pub(crate) contradicts: bool,
}

impl Report {
    pub(crate) fn name(&self) -> String {
        self.variant.map_or_else(|| self.claim.id.clone(), |variant| format!("{}:{}", self.claim.id, variant.name))
    }

    /// The counterexample as a `witness/1` file, which `pomcheck check --replay` reads.
    pub fn witness_file(&self) -> Option<String> {
        let mut file = json!({"format": WITNESS_FORMAT, "claim": self.claim.id});
        if let Some(variant) = self.variant {
            file["variant"] = variant.name.into();
        }
        file["instance"] = self.witness.as_ref()?.instance.clone();
        Some(json::pretty(&file))
    }

    fn count(&mut self, instances: usize, verdict: Verdict, detail: Option<String>) {
        if verdict > self.verdict || self.instances == 0 {
            (self.verdict, self.detail) = (verdict, detail);
        } else if verdict == Verdict::Holds && self.verdict == verdict && self.detail != detail {
            self.detail = None;
        }
        self.instances = self.instances.saturating_add(instances);
    }

    fn is_tighter(&self, sides: &Comparison) -> bool {
        let ratio = |sides: &Comparison| sides.ratio().map(|ratio| ratio.lower().clone());
        ratio(sides) > self.tightest.as_ref().and_then(|best| ratio(&best.sides))
    }

    /// Adds the report on the instances that follow, as if each had been recorded here.
    pub(super) fn absorb(&mut self, later: Self) {
        self.count(later.instances, later.verdict, later.detail.clone());
        self.tested = self.tested.saturating_add(later.tested);
        self.is_refuted_exactly |= later.is_refuted_exactly;
        self.comment = self.comment.take().or(later.comment);
        if let Some((simulated, confidence)) = later.statistical {
            self.statistical.get_or_insert((0, confidence)).0 += simulated;
        }
        if later.witness.is_some() && (self.witness.is_none() || later.size_found < self.size_found) {
            (self.witness, self.size_found, self.detail) = (later.witness, later.size_found, later.detail);
        }
        if later.tightest.as_ref().is_some_and(|tightest| self.is_tighter(&tightest.sides)) {
            self.tightest = later.tightest;
        }
    }

    /// Counts one instance. `instance` is asked for only if it is to be kept.
    pub(super) fn record(&mut self, (sides, end): Trial, instance: impl Fn() -> Value) {
        let (verdict, detail) = match (end, &sides.overlap) {
            (Err(Stop::HypothesisNotMet(why)), _) => (Verdict::HypothesisNotMet, Some(why)),
            _ if sides.violation.is_some() => (Verdict::Violated, sides.note),
            (Err(Stop::Undecided(why)), _) => (Verdict::Undecided, Some(why.to_string())),
            (Ok(()), Some(overlap)) => {
                (Verdict::Undecided, Some(format!("the enclosures of the two sides overlap: {}", overlap.at)))
            }
            _ if sides.comparisons == 0 => {
                (Verdict::HypothesisNotMet, Some("it says nothing about this instance".to_owned()))
            }
            _ => (Verdict::Holds, sides.note),
        };
        self.count(1, verdict, detail);
        if !matches!(verdict, Verdict::Holds | Verdict::Violated) {
            return;
        }
        self.tested += 1;
        self.is_refuted_exactly |= verdict == Verdict::Violated && sides.confidence.is_none();
        if let Some(confidence) = sides.confidence {
            self.statistical.get_or_insert((0, confidence)).0 += 1;
        }
        match (sides.violation, sides.tightest) {
            (Some(sides), _) => drop(self.witness.get_or_insert_with(|| Witness { sides, instance: instance() })),
            (_, Some((_, sides))) if self.is_tighter(&sides) => {
                self.tightest = Some(Witness { sides, instance: if self.is_large { Value::Null } else { instance() } });
            }
            _ => {}
        }
    }
}
