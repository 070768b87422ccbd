//! What a sweep shows at each point.

use crate::base::budget::{Budget, Decided, Undecided};
use crate::base::error::{Error, Result, quoted, unknown};
use crate::bounds::{self, Own};
use crate::exact::{Interval, Q};
use crate::lemma::Term;
use crate::lemma::evaluate::{Evaluator, MOST_WORK, Process, Value};
use crate::lemma::numbers::{Cause, Meter, Number};
use crate::lemma::tree::Kind;
use crate::solve::analysis::Analysis;
use crate::solve::belief::Prior;
use crate::solve::quantities::{self, Group, Length, QUANTITIES, Quantity};
use std::num::NonZeroUsize;
use std::sync::Arc;

/// The other members of a point in JSON.
const RESERVED: [&str; 5] = ["at", "undecided", "undecided_because", "ranks", "fewest"];

pub enum Field {
    /// With a length, as in `revealing(2)`, it is for that m or window at every point.
    Quantity(&'static Quantity, Option<NonZeroUsize>),
    /// The episodes of a bound.
    Bound(&'static str),
    OwnBound(Own),
    Expression(Box<Term>),
}

/// A field, as a finished table knows it.
pub struct Column {
    pub name: String,
    pub measure: Measure,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Measure {
    Number,
    Bound,
    OwnBound,
}

impl Column {
    /// `own` are the names of the user's bounds.
    pub fn new(name: String, own: &[String]) -> Self {
        let measure = match () {
            () if own.contains(&name) => Measure::OwnBound,
            () if bounds::ids().any(|id| id == name) => Measure::Bound,
            () => Measure::Number,
        };
        Self { name, measure }
    }
}

/// Splits at the commas that are outside all brackets.
pub fn split_fields(list: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0usize;
    list.split(move |c| {
        depth = match c {
            '(' | '[' => depth + 1,
            ')' | ']' => depth.saturating_sub(1),
            _ => depth,
        };
        c == ',' && depth == 0
    })
}

impl Field {
    /// `names` are those of the sweep's parameters.
    pub fn find(text: &str, names: &[String], own: &[Own]) -> Result<Self> {
        let text = text.trim();
        let (named, is_name) = (own.iter().find(|bound| bound.id == text), names.iter().any(|name| name == text));
        if RESERVED.contains(&text) || named.is_some() && (is_name || Self::built_in(text).is_some()) {
            return Err(Error::new(format!("{} has another meaning in a sweep; rename it", quoted(text))));
        }
        let is_bound = bounds::ids().any(|id| id == text);
        if let Some(field) =
            named.cloned().map(Self::OwnBound).or(Self::built_in(text).filter(|_| !is_name || is_bound))
        {
            return Ok(field);
        }
        match Term::parse(text, "--show", names) {
            Ok(term) => Ok(Self::Expression(Box::new(term))),
            Err(_) if text.chars().all(|c| c.is_alphanumeric() || "_.-".contains(c)) => {
                let ours = QUANTITIES.iter().map(|quantity| quantity.name).chain(bounds::ids());
                let known = ours.chain(own.iter().map(|bound| bound.id)).map(|name| -> &str { name });
                Err(Error::new(
                    unknown("field", text, known.chain(names.iter().map(String::as_str))) + " (--help lists them)",
                ))
            }
            Err(error) => Err(error),
        }
    }

    fn built_in(text: &str) -> Option<Self> {
        if let Some((word, rest)) = text.split_once('(') {
            let quantity = quantities::find(word).filter(|quantity| quantity.length().is_some())?;
            return Some(Self::Quantity(quantity, Some(rest.strip_suffix(')')?.trim().parse().ok()?)));
        }
        let bound = || bounds::ids().find(|id| id.eq_ignore_ascii_case(text)).map(Self::Bound);
        quantities::find(text).map(|quantity| Self::Quantity(quantity, None)).or_else(bound)
    }

    pub fn name(&self) -> String {
        match self {
            Self::Quantity(quantity, None) => quantity.name.to_owned(),
            Self::Quantity(quantity, Some(length)) => format!("{}({length})", quantity.name),
            Self::Bound(id) | Self::OwnBound(Own { id, .. }) => (*id).to_owned(),
            Self::Expression(term) => term.item.source.text.clone(),
        }
    }

    pub fn reads_model(&self) -> bool {
        matches!(self, Self::Quantity(..)) || matches!(self, Self::Expression(term) if term.reads_model)
    }

    pub fn reads(&self, name: &str) -> bool {
        matches!(self, Self::Expression(term) if term.names.iter().any(|(_, own)| own == name))
    }

    /// In an expression a window with a length has the language's prior, so another would be ignored.
    pub fn require_prior(&self, prior: Prior) -> Result<()> {
        let Self::Expression(term) = self else { return Ok(()) };
        let has_default_prior = |kind: &Kind| matches!(kind, Kind::Quantity(read) if read.quantity.group == Group::Beliefs && read.length.is_some() && read.prior == Prior::default());
        if prior != Prior::default() && term.body().descendants().iter().any(|part| has_default_prior(&part.kind)) {
            let (text, prior) = (quoted(&self.name()), prior.name());
            return Err(Error::new(format!(
                "--prior does not reach into {text}; write it as in `belief_error(2, {prior})`"
            )));
        }
        Ok(())
    }
}

/// One number for a quantity, at a length of its own if it has one.
pub fn summary(analysis: &Analysis, quantity: &Quantity, length: Option<NonZeroUsize>) -> Decided<Option<Interval>> {
    let with_length = length.map(|length| {
        let fresh = Analysis::with(analysis.model().clone(), analysis.budget, analysis.settings.clone());
        match quantity.length() {
            Some(Length::Futures) => fresh.with_futures(length),
            _ => fresh.with_window(length, analysis.settings.prior),
        }
    });
    Ok(quantity.summary(with_length.as_ref().unwrap_or(analysis).figure(quantity)?))
}

/// `None` where the expression has no value.
pub fn evaluate(
    term: &Term,
    model: Option<&Arc<Process>>,
    numbers: &[(String, Q)],
    budget: Budget,
) -> Decided<Option<Interval>> {
    let meter = Meter::new(MOST_WORK, budget);
    let mut evaluator = Evaluator::new(&term.item, &meter);
    model.into_iter().for_each(|model| evaluator.set(0, &[], Value::Model(model.clone())));
    for (place, name) in &term.names {
        let (_, value) = numbers
            .iter()
            .find(|(own, _)| own == name)
            .ok_or_else(|| Undecided::because(format!("{} is not one fraction", quoted(name))))?;
        evaluator.set(*place, &[], Number::from(value).into());
    }
    match evaluator.number(term.body()) {
        Ok(number) => number.enclosure(&meter).map(Some).ok_or_else(|| Undecided::overlap("no enclosure was found")),
        Err(gap) if gap.cause == Cause::Undefined => Ok(None),
        Err(gap) => Err(Undecided::because(gap.why)),
    }
}
