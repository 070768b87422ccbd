//! Quantities and bounds over a grid of parameters.

use crate::analysis::{Analysis, Settings};
use crate::bounds::{self, Facts, Query};
use crate::budget::{Budget, Decided};
use crate::error::{Error, Result, quoted, unknown};
use crate::exact::{Interval, Q, decimal, parse_number};
use crate::model::families::Family;
use crate::model::{Kind, Model};
use crate::params::Params;
use crate::quantities::{self, Length, Quantity};
use crate::structure::core_tests::Tests;
use itertools::Itertools;
use num_traits::{One, Signed};
use std::num::NonZeroUsize;

const MOST_POINTS: usize = 10_000;
/// The bounds' keys for sizes, and the families'.
const SIZES: [(&str, &str); 4] = [("H", "horizon"), ("S", "states"), ("A", "actions"), ("O", "observations")];

/// What is varied.
pub enum Subject {
    /// The bounds' parameters alone.
    Nothing,
    Family(&'static Family),
    Model(Model),
}

/// A key and the values it takes.
#[derive(Clone)]
pub struct Axis {
    pub key: String,
    pub values: Vec<Q>,
}

impl std::str::FromStr for Axis {
    type Err = Error;

    /// `KEY=A..B`, `KEY=A..B:STEP`, `KEY=A..B:xFACTOR` or `KEY=A,B,C`.
    fn from_str(text: &str) -> Result<Self> {
        let (key, range) = text
            .split_once('=')
            .ok_or_else(|| Error::new("expected KEY=A..B, KEY=A..B:STEP, KEY=A..B:xFACTOR or KEY=A,B,C"))?;
        let Some((first, rest)) = range.split_once("..") else {
            return Ok(Self {
                key: key.to_owned(),
                values: range.split(',').map(parse_number).collect::<Result<_>>()?,
            });
        };
        let (last, step) = rest.split_once(':').unwrap_or((rest, "1"));
        let (first, last, factor) = (parse_number(first)?, parse_number(last)?, step.strip_prefix(['x', 'X']));
        let step = parse_number(factor.unwrap_or(step))?;
        if first > last || !step.is_positive() || factor.is_some() && (step <= Q::one() || !first.is_positive()) {
            return Err(Error::new(format!("the range {} does not rise from its start to its end", quoted(range))));
        }
        let values = std::iter::successors(Some(first), |x| Some(if factor.is_some() { x * &step } else { x + &step }));
        let values = values
            .take_while(|x| *x <= last)
            .take(MOST_POINTS + 1)
            .take_while_inclusive(|x| x.denom().bits() < 1000)
            .collect_vec();
        if values.len() > MOST_POINTS || values.last().is_some_and(|x| x.denom().bits() >= 1000) {
            return Err(Error::new(format!(
                "the range {} is past the limit of {MOST_POINTS} points, or its fractions grow too long",
                quoted(range)
            )));
        }
        Ok(Self { key: key.to_owned(), values })
    }
}

impl std::fmt::Display for Axis {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}={}", self.key, self.values.iter().format(","))
    }
}

#[derive(Clone, Copy)]
pub enum Field {
    /// With a length, as in `revealing(2)`, it is for that m or window at every point.
    Quantity(&'static Quantity, Option<NonZeroUsize>),
    /// The episodes of a bound.
    Bound(&'static str),
}

impl Field {
    pub fn find(name: &str) -> Result<Self> {
        if let Some((word, rest)) = name.split_once('(')
            && let Some(quantity) = quantities::find(word)
        {
            let refused = |why: &str| Error::new(format!("{}: {why}", quoted(name)));
            quantity.length().ok_or_else(|| refused("this quantity takes no parameter"))?;
            let length = rest.trim_end().strip_suffix(')').and_then(|digits| digits.trim().parse().ok());
            let length = length.ok_or_else(|| refused("expected a whole number from 1 in the brackets"))?;
            return Ok(Self::Quantity(quantity, Some(length)));
        }
        let bound = || bounds::ids().find(|id| id.eq_ignore_ascii_case(name.trim())).map(Self::Bound);
        quantities::find(name)
            .map(|quantity| Self::Quantity(quantity, None))
            .or_else(bound)
            .map_or_else(|| quantities::not_found(name, bounds::ids()), Ok)
    }

    pub fn name(self) -> String {
        match self {
            Self::Quantity(quantity, None) => quantity.name.to_owned(),
            Self::Quantity(quantity, Some(length)) => format!("{}({length})", quantity.name),
            Self::Bound(id) => id.to_owned(),
        }
    }
}

/// One number for a quantity, at a length of its own if it has one.
fn summary(analysis: &Analysis, quantity: &Quantity, length: Option<NonZeroUsize>) -> Decided<Option<Interval>> {
    let with_length = length.map(|length| {
        let fresh = Analysis::with(analysis.model().clone(), analysis.budget, analysis.settings.clone());
        match quantity.length() {
            Some(Length::Futures) => fresh.with_futures(length),
            _ => fresh.with_window(length, analysis.settings.prior),
        }
    });
    Ok(quantity.summary(&(quantity.compute)(with_length.as_ref().unwrap_or(analysis))?))
}

pub struct Sweep {
    pub subject: Subject,
    pub axes: Vec<Axis>,
    /// `key=value` pairs that hold at every point.
    pub fixed: Vec<String>,
    pub fields: Vec<Field>,
    pub settings: Settings,
    pub seed: u64,
}

pub struct Point {
    /// A value for each axis.
    pub at: Vec<Q>,
    /// For each field; `None` where it does not exist, or the bound does not apply.
    pub values: Vec<Decided<Option<Interval>>>,
}

/// What a sweep found.
pub struct Table {
    /// The subject, and the keys that stay fixed.
    pub title: String,
    pub axes: Vec<Axis>,
    pub fields: Vec<Field>,
    pub points: Vec<Point>,
}

/// Every point, with the first axis changing fastest.
pub fn grid(axes: &[Axis]) -> Result<Vec<Vec<Q>>> {
    let points = axes.iter().try_fold(1usize, |points, axis| points.checked_mul(axis.values.len()));
    if points.is_none_or(|points| points > MOST_POINTS) {
        return Err(Error::new(format!("a sweep is limited to {MOST_POINTS} points")));
    }
    let points = axes.iter().rev().map(|axis| axis.values.iter().cloned()).multi_cartesian_product();
    Ok(points.map(|point| point.into_iter().rev().collect()).collect())
}

impl Sweep {
    pub fn grid(&self) -> Result<Vec<Vec<Q>>> {
        let points = grid(&self.axes)?;
        match (&self.subject, self.fields.iter().find(|field| matches!(field, Field::Quantity(..)))) {
            (Subject::Nothing, Some(field)) => Err(Error::new(format!("`{}` needs a model or family", field.name()))),
            _ => Ok(points),
        }
    }

    /// A key belongs to the family if it has one of that name, then to the analysis, and else to
    /// the bounds. A size such as `H` is the model's if it can be, and `L` its window as well as the bounds'.
    fn set_up(&self, at: &[Q]) -> Result<(Option<Model>, Settings, Query)> {
        let varied = self.axes.iter().zip(at).map(|(axis, value)| format!("{}={value}", axis.key));
        let own: Vec<&str> = match self.subject {
            Subject::Nothing => Vec::new(),
            Subject::Family(family) => family.keys.iter().map(|(key, _)| *key).chain(["seed"]).collect(),
            Subject::Model(_) => vec!["horizon"],
        };
        let choices = if own.is_empty() { &[][..] } else { &["window", "m"] };
        let (mut of_model, mut of_analysis, mut of_bounds) = (Vec::new(), Vec::new(), Vec::new());
        for pair in varied.chain(self.fixed.iter().cloned()) {
            let (key, value) = pair.split_once('=').unwrap_or((&pair, ""));
            let among = |keys: &[&str]| keys.iter().any(|known| known.eq_ignore_ascii_case(key));
            match key {
                _ if let Some(name) = SIZES.iter().find(|(short, name)| *short == key && own.contains(name)) => {
                    of_model.push(format!("{}={value}", name.1))
                }
                _ if among(&own) => of_model.push(pair),
                _ if among(choices) => of_analysis.push(pair),
                _ if among(&bounds::KEYS.iter().map(|(key, ..)| *key).collect_vec()) => {
                    let is_window = key.eq_ignore_ascii_case("L") && !own.is_empty();
                    if !is_window {
                        self.require_bounds_key(key)?;
                    }
                    of_analysis.extend(is_window.then(|| format!("window={value}")));
                    of_bounds.push(pair);
                }
                _ => {
                    return Err(Error::new(unknown(
                        "key",
                        key,
                        own.iter().chain(choices).copied().chain(bounds::KEYS.iter().map(|(key, ..)| *key)),
                    )));
                }
            }
        }
        let chosen = Params::parse(&of_analysis, &["window", "m"])?;
        let settings = Settings {
            tests: chosen.size("m", crate::limits::HORIZON)?.map(Tests::Futures).or(self.settings.tests.clone()),
            window: chosen.size("window", crate::limits::HORIZON)?.and_then(NonZeroUsize::new).or(self.settings.window),
            ..self.settings.clone()
        };
        Ok((self.model(&of_model)?, settings, Query::parse(&of_bounds)?))
    }

    /// A key of the bounds leaves the model as it is. Beside the model's own quantities, one that
    /// describes a model would read as if they were for that value.
    fn require_bounds_key(&self, key: &str) -> Result<()> {
        let quantities = self.fields.iter().filter(|field| matches!(field, Field::Quantity(..))).count();
        let is_about_learning =
            ["epsilon", "delta", "F", "episodes", "grid"].iter().any(|other| other.eq_ignore_ascii_case(key));
        if quantities == self.fields.len() || quantities > 0 && !is_about_learning {
            return Err(Error::new(format!(
                "{} is a key of the bounds and would not change the model's quantities; to vary the model, sweep a family with its own keys",
                quoted(key)
            )));
        }
        Ok(())
    }

    fn model(&self, pairs: &[String]) -> Result<Option<Model>> {
        let mut model = match &self.subject {
            Subject::Nothing => return Ok(None),
            Subject::Family(family) => {
                return Model::family(family.name, &pairs.iter().map(String::as_str).collect_vec(), self.seed)
                    .map(Some);
            }
            Subject::Model(model) => model.clone(),
        };
        match (Params::parse(pairs, &["horizon"])?.size("horizon", crate::limits::HORIZON)?, &mut model.0) {
            (Some(horizon), Kind::Pomdp(pomdp)) => pomdp.set_horizon(horizon)?,
            (Some(_), Kind::Psr(_)) => return Err(Error::new("the horizon of a PSR cannot be changed")),
            (None, _) => {}
        }
        Ok(Some(model))
    }

    /// One of `left` points that share the budget. Once that has ended, not even its model is made.
    pub fn point(&self, at: Vec<Q>, left: usize, budget: &Budget) -> Result<Point> {
        if let Err(why) = budget.check() {
            return Ok(Point { at, values: vec![Err(why); self.fields.len()] });
        }
        let budget = &budget.share(left);
        let place = || {
            self.axes.iter().zip(&at).map(|(axis, value)| format!("{}={}", axis.key, decimal::brief(value))).join(", ")
        };
        let (model, settings, query) =
            self.set_up(&at).map_err(|cause| Error::new(format!("at {}: {cause}", place())))?;
        let settings = Settings { searches: Some(budget.share(self.fields.len().min(2))), ..settings };
        let analysis = model.map(|model| Analysis::with(model, *budget, settings));
        let rows =
            Facts::new(analysis.as_ref(), &query, budget).rows(|id| self.fields.iter().any(|field| field.name() == id));
        let value = |field: &Field| match (field, &analysis) {
            (Field::Quantity(quantity, length), Some(analysis)) => summary(analysis, quantity, *length),
            _ => {
                let row = rows.iter().find(|row| row.id == field.name()).expect("every chosen bound has a row");
                if row.applies.clone()? { row.episodes.clone() } else { Ok(None) }
            }
        };
        Ok(Point { values: self.fields.iter().map(value).collect(), at })
    }
}
