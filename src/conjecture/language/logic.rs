//! Whether a statement is true of an instance: yes, no, or not known.

use super::evaluate::{Facts, Gap, both};
use super::real::Real;
use super::syntax::{Quantifier, Relation, Statement, Term, TermKind};
use crate::conjecture::{Finding, Sides};
use crate::error::quoted;
use crate::exact::{Interval, approximate};
use itertools::Itertools;
use num_traits::Zero;
use std::cmp::Ordering;

/// In the order in which `and` takes the least and `or` the greatest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    False,
    Unknown,
    True,
}

#[derive(Clone)]
pub struct Truth {
    pub level: Level,
    /// From -1 to 1: how far it is from changing. It only guides the search.
    pub slack: f64,
    /// It is true, but no hypothesis is known to be met, or a range is empty. The slack is then the
    /// distance from the hypothesis.
    pub is_vacuous: bool,
    /// The comparison that the slack comes from.
    pub sides: Option<Sides>,
    /// Something that it reads and that does not exist.
    pub missing: Option<String>,
    /// Why a part of it is not known, if not for something missing.
    pub doubt: Option<String>,
}

impl Truth {
    pub fn plain(is_true: bool) -> Self {
        let (level, slack) = if is_true { (Level::True, 1.0) } else { (Level::False, -1.0) };
        Self { level, slack, is_vacuous: false, sides: None, missing: None, doubt: None }
    }

    pub fn open(gap: Gap) -> Self {
        let unknown = Self { level: Level::Unknown, ..Self::plain(true) };
        match gap {
            Gap::Missing(what) => Self { missing: Some(what), ..unknown },
            Gap::Unknown(why) => Self { doubt: Some(why), ..unknown },
        }
    }

    pub fn negated(self) -> Self {
        let level = match self.level {
            Level::False => Level::True,
            Level::Unknown => Level::Unknown,
            Level::True => Level::False,
        };
        Self { level, slack: -self.slack, is_vacuous: false, ..self }
    }

    /// What follows from a false hypothesis. As a guard, it may well fail because something is missing.
    pub fn unmet(self) -> Self {
        Self { is_vacuous: true, missing: None, doubt: None, ..self.negated() }
    }

    /// It is false, or it is true and all that it reads exists.
    pub fn is_settled(&self) -> bool {
        self.level == Level::False || self.level == Level::True && self.missing.is_none()
    }

    pub fn finding(self, quantities: Vec<(String, Option<Interval>)>) -> Finding {
        let Self { level, slack, is_vacuous, sides, missing, doubt } = self;
        let finding = match (level, missing) {
            (Level::False, _) => Finding::violated().with_slack(slack),
            (_, Some(what)) => Finding::skipped(what),
            (Level::Unknown, None) => Finding::undecided(doubt.unwrap_or_default()),
            (Level::True, None) if is_vacuous => {
                doubt.map_or_else(|| Finding::hypothesis_not_met().with_slack(slack), Finding::undecided)
            }
            (Level::True, None) => Finding::holds().with_slack(slack),
        };
        Finding { sides, quantities, ..finding }
    }

    /// The part that decides, with what any part lacks.
    pub fn join(quantifier: Quantifier, parts: Vec<Self>) -> Self {
        let missing = parts.iter().find_map(|part| part.missing.clone());
        let doubt = parts
            .iter()
            .filter(|part| part.level == Level::Unknown || part.is_vacuous)
            .find_map(|part| part.doubt.clone());
        let decisive = |x: &Self, y: &Self| {
            let toward = |order: Ordering| if quantifier == Quantifier::Every { order } else { order.reverse() };
            toward(x.level.cmp(&y.level))
                .then(x.is_vacuous.cmp(&y.is_vacuous))
                .then(toward(x.slack.total_cmp(&y.slack)))
        };
        let is_every = quantifier == Quantifier::Every;
        let chosen =
            parts.into_iter().min_by(decisive).unwrap_or(Self { is_vacuous: is_every, ..Self::plain(is_every) });
        Self { missing, doubt, ..chosen }
    }
}

impl Relation {
    fn admits(self, order: Ordering) -> bool {
        match self {
            Self::Less => order.is_lt(),
            Self::AtMost => order.is_le(),
            Self::Equal => order.is_eq(),
            Self::Unequal => order.is_ne(),
            Self::AtLeast => order.is_ge(),
            Self::Greater => order.is_gt(),
        }
    }
}

/// How far `y` is above `x`, from -1 to 1: relative to their sizes or, against a written 0, to 1.
fn margin(x: &Real, y: &Real, is_against_zero: bool) -> f64 {
    let [x, y] = [x, y].map(|real| approximate(real.enclosure.lower().numer(), real.enclosure.lower().denom()));
    let [x, y] = [x, y].map(|float| float.clamp(-1e300, 1e300));
    let scale = x.abs() + y.abs() + f64::from(u8::from(is_against_zero));
    if scale > 0.0 { (y - x) / scale } else { 0.0 }
}

impl<'a> Facts<'a> {
    pub fn truth(&mut self, statement: &'a Statement) -> Truth {
        match statement {
            Statement::Compare(terms, relations) => {
                let pairs = terms.iter().tuple_windows().zip(relations);
                Truth::join(Quantifier::Every, pairs.map(|((x, y), relation)| self.compare(x, *relation, y)).collect())
            }
            Statement::Exists(term) => match self.value(term) {
                Ok(_) => Truth::plain(true),
                Err(Gap::Missing(_)) => Truth::plain(false),
                Err(gap) => Truth::open(gap),
            },
            Statement::Not(inner) => self.truth(inner).negated(),
            Statement::Join(quantifier, parts) => {
                Truth::join(*quantifier, parts.iter().map(|part| self.truth(part)).collect())
            }
            Statement::Implies(both) => {
                let hypothesis = self.truth(&both[0]);
                self.given(hypothesis, |facts| facts.truth(&both[1]))
            }
            Statement::Over(quantifier, range, body) => self
                .over(range, |facts| facts.truth(body))
                .map_or_else(Truth::open, |parts| Truth::join(*quantifier, parts)),
        }
    }

    /// That the hypothesis implies the conclusion, which is not looked at where the hypothesis fails.
    pub fn given(&mut self, hypothesis: Truth, conclusion: impl FnOnce(&mut Self) -> Truth) -> Truth {
        if hypothesis.level == Level::False {
            return hypothesis.unmet();
        }
        let found = conclusion(self);
        let missing = hypothesis.missing.or(found.missing);
        match (hypothesis.level, found.level) {
            (Level::True, _) => Truth { missing, ..found },
            (_, Level::True) => Truth { missing, doubt: hypothesis.doubt, is_vacuous: true, ..Truth::plain(true) },
            _ => Truth { level: Level::Unknown, missing, doubt: hypothesis.doubt.or(found.doubt), ..found },
        }
    }

    fn compare(&mut self, left: &'a Term, relation: Relation, right: &'a Term) -> Truth {
        let (x, y) = match both(self.value(left), self.value(right)) {
            Ok(values) => values,
            Err(gap) => return Truth::open(gap),
        };
        let [least, most] = x.compare(&y);
        let possible = [Ordering::Less, Ordering::Equal, Ordering::Greater]
            .into_iter()
            .filter(|order| (least..=most).contains(order));
        let (own, other) = (self.text[left.span.clone()].to_owned(), self.text[right.span.clone()].to_owned());
        let mut truth = match possible.map(|order| relation.admits(order)).all_equal_value() {
            Ok(is_true) => Truth::plain(is_true),
            Err(_) => {
                Truth::open(Gap::Unknown(format!("the enclosures of {} and {} overlap", quoted(&own), quoted(&other))))
            }
        };
        let is_against_zero = [left, right].iter().any(|term| matches!(&term.kind, TermKind::Number(x) if x.is_zero()));
        let is_tie = least == most && least.is_eq();
        let margin = if is_tie { 0.0 } else { margin(&x, &y, is_against_zero) };
        truth.slack = match relation {
            // That nothing is at most nothing shows no way to break a bound.
            Relation::AtMost | Relation::AtLeast if is_tie && !is_against_zero && x.enclosure.upper().is_zero() => 1.0,
            Relation::Less | Relation::AtMost => margin,
            Relation::Greater | Relation::AtLeast => -margin,
            Relation::Equal => -margin.abs(),
            Relation::Unequal => margin.abs(),
        };
        let at = self.variables.iter().map(|(name, value)| format!("{name} = {value}")).join(", ");
        truth.sides = Some(Sides {
            left: (own, x.enclosure),
            relation: relation.sign().to_owned(),
            right: (other, y.enclosure),
            at,
        });
        truth
    }
}
