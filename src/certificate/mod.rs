//! The verifier of certificates. It searches for nothing, and uses only `exact` and `model`.
//!
//! Evidence yields bounds, whatever it is: wrong evidence yields weak bounds or an error, never
//! wrong ones. A certificate is valid if each claim follows from those bounds, and they are not all trivial.

pub mod alpha;
pub mod discounted;
pub mod file;
mod gamma;
pub mod rank;
#[cfg(test)]
mod tests;
mod value;

use crate::base::budget::{Budget, Undecided};
use crate::exact::dense::Dense;
use crate::exact::sparse::Sparse;
use crate::exact::{Q, count};
use crate::model::{Model, Policy, Trace};
use discounted::Horizon;
use num_traits::Signed;
use std::cell::LazyCell;

/// Proved or claimed bounds on a number. An end that is `None` is not bounded.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Range {
    pub lower: Option<Q>,
    pub upper: Option<Q>,
}

impl Range {
    pub fn between(lower: Q, upper: Q) -> Self {
        Self { lower: Some(lower), upper: Some(upper) }
    }

    pub fn implies(&self, claim: &Self) -> bool {
        let lower =
            claim.lower.as_ref().is_none_or(|claimed| self.lower.as_ref().is_some_and(|proved| proved >= claimed));
        lower && claim.upper.as_ref().is_none_or(|claimed| self.upper.as_ref().is_some_and(|proved| proved <= claimed))
    }
}

/// Bounds by field: one range, or one for each step.
pub type Figures = Vec<(&'static str, Vec<Range>)>;

/// Each field, and whether it is a list.
pub const FIELDS: [(&str, bool); 5] =
    [("value", false), ("transition_rank", true), ("psr_rank", true), ("alpha", false), ("gamma", false)];

/// Whether some bound says more than that γ is in [0, 1], that α is not negative, or that a rank is
/// between 0 and the number of states.
pub fn says_something(figures: &Figures, model: &Model) -> bool {
    figures.iter().any(|(field, ranges)| {
        let most = match *field {
            "gamma" => Some(1),
            "transition_rank" | "psr_rank" => model.states(),
            _ => None,
        };
        ranges.iter().any(|Range { lower, upper }| {
            lower.as_ref().is_some_and(|lower| *field == "value" || lower.is_positive())
                || upper.as_ref().is_some_and(|upper| most.is_none_or(|most| *upper < count(most)))
        })
    })
}

#[derive(Clone, Debug)]
pub struct Certificate {
    pub model: Model,
    pub claims: Figures,
    pub value: Option<ValueEvidence>,
    /// In place of that, for a long horizon. With an infinite one there is no other evidence.
    pub discounted_value: Option<discounted::Evidence>,
    /// For each step but the last, independent transition rows, as `action * states + state`.
    pub transition_rows: Option<Vec<Vec<usize>>>,
    pub spans: Option<Spans>,
    pub alpha: Option<AlphaEvidence>,
    /// For each emission table of the file, in order.
    pub gamma: Option<Vec<GammaEvidence>>,
}

#[derive(Clone, Debug)]
pub struct ValueEvidence {
    pub policy: Policy,
    /// Histories to follow: an earlier one or none, an observation and an action.
    pub followed: Vec<(Option<usize>, usize, usize)>,
}

/// For each level, histories and tests that are meant to span all others.
#[derive(Clone, Debug)]
pub struct Spans {
    pub histories: Vec<Vec<Trace>>,
    pub tests: Vec<Vec<Trace>>,
}

#[derive(Clone, Debug)]
pub struct AlphaEvidence {
    /// The length of the futures, or the tests of each level.
    pub tests: Result<usize, Vec<Vec<Trace>>>,
    pub core_histories: Vec<Vec<Trace>>,
}

#[derive(Clone, Debug, Default)]
pub struct GammaEvidence {
    pub beliefs: Option<[Sparse<Q>; 2]>,
    /// A row for each observation and a column for each state.
    pub left_inverse: Option<Dense<Q>>,
    /// For each split of the states, a score for each observation.
    pub scores: Option<Dense<Q>>,
}

/// Why evidence yields no bounds.
#[derive(Clone, Debug)]
pub enum Failure {
    Invalid(String),
    Undecided(Undecided),
}

impl From<Undecided> for Failure {
    fn from(why: Undecided) -> Self {
        Self::Undecided(why)
    }
}

type Proved<T> = Result<T, Failure>;

fn ensure(holds: bool, otherwise: &str) -> Proved<()> {
    if holds { Ok(()) } else { Err(Failure::Invalid(otherwise.to_owned())) }
}

#[derive(Debug, Default)]
pub struct Verification {
    pub proves: Figures,
    /// Every claim that does not follow, and every piece of evidence that is malformed.
    pub faults: Vec<String>,
    pub undecided: Vec<(&'static str, Undecided)>,
}

impl Certificate {
    pub fn horizon(&self) -> Horizon {
        self.discounted_value.as_ref().map_or(Horizon::Steps(self.model.horizon()), |evidence| evidence.horizon)
    }

    pub fn verify(&self, budget: &Budget) -> Verification {
        let (model, form) = (&self.model, LazyCell::new(|| self.model.observable_form(budget)));
        let form = || form.as_ref().map_err(|why| Failure::from(why.clone()));
        let pomdp = || model.pomdp().ok_or_else(|| Failure::Invalid("a PSR has no latent states".to_owned()));
        let ranks = self.spans.as_ref().map(|spans| rank::psr(model, form()?, spans, budget));
        let known_ranks = || match &ranks {
            Some(Ok(ranks)) => Ok(ranks),
            Some(Err(Failure::Undecided(why))) => Err(why.clone().into()),
            _ => Err(Failure::Invalid("core histories prove nothing without the PSR ranks".to_owned())),
        };
        let alpha = |evidence| Ok(vec![alpha::bound(model, form()?, evidence, known_ranks()?, budget)?]);
        let value = |evidence| Ok(vec![value::bounds(model, form()?, evidence, budget)?]);
        let discounted = |evidence: &discounted::Evidence| {
            let value = evidence.bounds(model, budget)?;
            Ok(vec![Range::between(value.lower().clone(), value.upper().clone())])
        };
        let found: [Option<Proved<Vec<Range>>>; 5] = [
            self.discounted_value.as_ref().map(discounted).or_else(|| self.value.as_ref().map(value)),
            self.transition_rows.as_ref().map(|rows| rank::transition(pomdp()?, rows, budget)),
            ranks.clone(),
            self.alpha.as_ref().map(alpha),
            self.gamma.as_ref().map(|evidence| Ok(vec![gamma::bounds(pomdp()?, evidence, budget)?])),
        ];
        let mut result = Verification::default();
        for ((field, _), found) in FIELDS.into_iter().zip(found) {
            let claimed = self.claims.iter().find(|(name, _)| *name == field).map(|(_, ranges)| ranges);
            match found {
                Some(Ok(proved)) => {
                    if claimed.is_some_and(|claimed| {
                        claimed.len() != proved.len() || proved.iter().zip(claimed).any(|(p, c)| !p.implies(c))
                    }) {
                        result.faults.push(format!("{field}: the claim does not follow from the evidence"));
                    }
                    result.proves.push((field, proved));
                }
                Some(Err(Failure::Invalid(why))) => result.faults.push(format!("{field}: {why}")),
                Some(Err(Failure::Undecided(why))) => result.undecided.push((field, why)),
                None => result.faults.extend(claimed.map(|_| format!("{field}: the claim has no evidence"))),
            }
        }
        if result.faults.is_empty() && result.undecided.is_empty() && !says_something(&result.proves, model) {
            result.faults.push("the certificate proves nothing".to_owned());
        }
        result
    }
}

/// Whether a trace can stand after `level` steps: every item exists, and it ends within the horizon.
fn fits(model: &Model, level: usize, trace: &Trace) -> bool {
    let exists = |(i, &item): (usize, &usize)| match i % 2 {
        0 if level + i == 0 && model.silent_start() => item == crate::model::SILENT,
        0 => item < model.observations(),
        _ => item < model.actions(),
    };
    level + trace.0.len() / 2 < model.horizon() && trace.0.iter().enumerate().all(exists)
}

/// Refuses lists unless there is one for each level, of histories of that length or of tests.
fn ensure_traces(model: &Model, lists: &[Vec<Trace>], are_histories: bool) -> Proved<()> {
    let is_right = |t: usize, trace: &Trace| {
        if are_histories {
            trace.0.len() == 2 * t && fits(model, 0, trace)
        } else {
            trace.0.len() % 2 == 1 && fits(model, t, trace)
        }
    };
    let all_fit = lists.iter().enumerate().all(|(t, list)| list.iter().all(|trace| is_right(t, trace)));
    ensure(lists.len() == model.horizon() && all_fit, "a history or test does not fit its step")
}
