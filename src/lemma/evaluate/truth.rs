//! How true a statement is on an instance, and how that counts.

use super::{Distance, Value};
use crate::lemma::numbers::{Cause, Choices, Found, Gap};
use crate::lemma::source::Span;
use crate::lemma::tree::{Quantifier, Relation};
use serde::{Deserialize, Serialize};
use std::cmp::Ordering;

/// In the order in which `and` takes the least and `or` the greatest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    False,
    /// It is false if numbers that could not be told apart are equal.
    FalseIfTied,
    Unknown,
    TrueIfTied,
    True,
}

/// The two sides of a comparison, at one place.
#[derive(Clone)]
pub struct Comparison {
    pub left: (Span, Value),
    pub relation: Relation,
    pub right: (Span, Value),
    /// The variables around it, from the innermost.
    pub at: Vec<(String, Value)>,
    /// The open policy that was chosen for it, by its id.
    pub choices: Option<(u64, Choices)>,
    /// It stands under an odd number of negations.
    pub is_negated: bool,
    pub role: Role,
}

/// How a comparison makes a statement false, where it does not simply fail.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Role {
    /// It stands for several alternatives, which all fail.
    pub is_alternative: bool,
    /// It is true, and the statement needs it to be false.
    pub is_denied: bool,
}

impl std::fmt::Debug for Comparison {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        (self.left.0, self.relation, self.right.0).fmt(f)
    }
}

#[derive(Clone)]
pub struct Truth {
    pub level: Level,
    /// From -1 to 1: how far the comparison that decides it is from changing. It only ranks instances.
    pub slack: f64,
    pub distance: Distance,
    /// It is true, but no hypothesis is known to be met, or a range is empty. The slack is then the
    /// distance from the hypothesis.
    pub is_vacuous: bool,
    /// Every comparison in it has 0 on both sides.
    pub is_trivial: bool,
    /// The comparison that the slack comes from.
    pub comparison: Option<Box<Comparison>>,
    /// Something that it reads and that does not exist.
    pub missing: Option<String>,
    /// Why a part of it is not known, if not for something missing.
    pub doubt: Option<String>,
}

/// How an instance counts, from the nearest to a counterexample to the furthest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    Violated,
    Holds,
    /// It holds if sides that could not be told apart are equal. That counts neither for nor against.
    Tied,
    HypothesisNotMet,
    Skipped,
    Undecided,
}

pub struct Finding {
    pub outcome: Outcome,
    /// Why it is tied, skipped or undecided.
    pub reason: Option<String>,
}

impl Truth {
    pub fn plain(is_true: bool) -> Self {
        let (level, slack) = if is_true { (Level::True, 1.0) } else { (Level::False, -1.0) };
        let distance = Distance::flat(is_true);
        Self {
            level,
            slack,
            distance,
            is_vacuous: false,
            is_trivial: false,
            comparison: None,
            missing: None,
            doubt: None,
        }
    }

    /// Of a statement that has a gap in it. The rest of a statement may still decide it, unless a limit was met.
    pub fn open(gap: Box<Gap>) -> Found<Self> {
        let unknown = Self { level: Level::Unknown, ..Self::plain(true) };
        match gap.cause {
            Cause::Undefined => Ok(Self { missing: Some(gap.why.into_owned()), ..unknown }),
            Cause::Unknown => Ok(Self { doubt: Some(gap.why.into_owned()), ..unknown }),
            Cause::Limit | Cause::Nonlinear => Err(gap),
        }
    }

    /// Of a statement whose evaluation ended at a gap.
    pub fn stopped(gap: Box<Gap>) -> Self {
        Self::open(gap).unwrap_or_else(|gap| Self {
            level: Level::Unknown,
            doubt: Some(gap.why.into_owned()),
            ..Self::plain(true)
        })
    }

    pub fn negated(mut self) -> Self {
        if let Some(comparison) = &mut self.comparison {
            comparison.is_negated = !comparison.is_negated;
        }
        let level = match self.level {
            Level::False => Level::True,
            Level::FalseIfTied => Level::TrueIfTied,
            Level::Unknown => Level::Unknown,
            Level::TrueIfTied => Level::FalseIfTied,
            Level::True => Level::False,
        };
        Self { level, slack: -self.slack, distance: self.distance.negated(), is_vacuous: false, ..self }
    }

    /// Of a whole statement. If it `has_alternatives`, any one of its parts would make it true.
    pub fn with_role(mut self, has_alternatives: bool) -> Self {
        let is_false = self.level == Level::False;
        if let Some(comparison) = &mut self.comparison {
            comparison.role.is_alternative |= is_false && has_alternatives;
            comparison.role.is_denied = is_false && comparison.is_negated;
        }
        self
    }

    /// What follows from a false hypothesis. As a guard, it may well fail because something is missing.
    pub fn unmet(self) -> Self {
        Self { is_vacuous: true, is_trivial: true, missing: None, doubt: None, ..self.negated() }
    }

    /// It is false, or it is true and all that it reads exists.
    pub fn is_settled(&self) -> bool {
        self.level == Level::False || self.level == Level::True && self.missing.is_none()
    }

    pub fn finding(&self) -> Finding {
        let (outcome, reason) = match (self.level, &self.missing, &self.doubt) {
            (Level::False, ..) => (Outcome::Violated, &None),
            (_, missing @ Some(_), _) => (Outcome::Skipped, missing),
            (Level::TrueIfTied, _, doubt) => (Outcome::Tied, doubt),
            (Level::True, _, None) if self.is_vacuous => (Outcome::HypothesisNotMet, &None),
            (Level::True, ..) if !self.is_vacuous => (Outcome::Holds, &None),
            (.., doubt) => (Outcome::Undecided, doubt),
        };
        Finding { outcome, reason: reason.clone() }
    }

    /// Of no parts at all.
    pub fn empty(quantifier: Quantifier) -> Self {
        let is_every = quantifier == Quantifier::Every;
        Self { is_vacuous: is_every, is_trivial: true, ..Self::plain(is_every) }
    }

    /// Whether a later part decides in place of this one.
    pub fn yields_to(&self, later: &Self, quantifier: Quantifier) -> bool {
        let toward = |order: Ordering| if quantifier == Quantifier::Every { order } else { order.reverse() };
        let order = toward(later.level.cmp(&self.level)).then(later.is_vacuous.cmp(&self.is_vacuous));
        order.then(toward(later.slack.total_cmp(&self.slack))).is_lt()
    }

    /// The part that decides, with what either lacks.
    pub fn join(self, later: Self, quantifier: Quantifier) -> Self {
        let (mut chosen, other) = if self.yields_to(&later, quantifier) { (later, self) } else { (self, later) };
        if (chosen.level, chosen.is_vacuous) == (other.level, other.is_vacuous) {
            // A true `or` turns false, and a false `and` true, only when all such parts do.
            let all_must_turn = (chosen.level > Level::Unknown) == (quantifier == Quantifier::Some);
            let join = if all_must_turn { Distance::sum } else { Distance::nearer };
            chosen.distance = join(chosen.distance, other.distance);
        }
        let is_open = |part: &Self| part.is_vacuous || !matches!(part.level, Level::False | Level::True);
        let other_doubt = is_open(&other).then_some(other.doubt).flatten();
        chosen.doubt = chosen.doubt.take().filter(|_| is_open(&chosen)).or(other_doubt);
        Self { missing: chosen.missing.or(other.missing), is_trivial: chosen.is_trivial && other.is_trivial, ..chosen }
    }

    pub fn join_all(parts: impl IntoIterator<Item = Self>, quantifier: Quantifier) -> Self {
        parts.into_iter().reduce(|all, part| all.join(part, quantifier)).unwrap_or_else(|| Self::empty(quantifier))
    }

    /// That it implies a conclusion, which is not looked at where it is false.
    pub fn implies(self, conclusion: impl FnOnce() -> Found<Self>) -> Found<Self> {
        if self.level == Level::False {
            return Ok(self.unmet());
        }
        let found = conclusion()?;
        let missing = self.missing.or(found.missing);
        let level = match (self.level, found.level) {
            (Level::True, _) => return Ok(Self { missing, ..found }),
            (Level::Unknown, Level::True) => {
                return Ok(Self { missing, doubt: self.doubt, is_vacuous: true, ..Self::plain(true) });
            }
            (Level::FalseIfTied, _) => Level::TrueIfTied,
            (Level::TrueIfTied, level) => level.clamp(Level::FalseIfTied, Level::TrueIfTied),
            _ => Level::Unknown,
        };
        Ok(Self { level, missing, doubt: self.doubt.or(found.doubt), ..found })
    }
}
