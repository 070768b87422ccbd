//! Quantities and bounds over a grid of parameters.

mod field;
mod request;
mod shards;

pub use field::{Column, Measure};
pub use request::{NO_MODEL, Request};
pub use shards::merge;

use field::Field;

use crate::base::budget::{Budget, Decided};
use crate::base::error::{Error, Result, quoted, unknown};
use crate::bounds::{self, Facts, Own, Query};
use crate::exact::{Interval, Q, decimal, parse_number};
use crate::lemma::evaluate::Process;
use crate::lemma::family::UserFamily;
use crate::model::families::Family;
use crate::model::params::{Params, key_of};
use crate::model::{Kind, Model};
use crate::solve::analysis::{Analysis, Settings};
use crate::solve::quantities::{self, Length};
use crate::solve::structure::core_tests::Tests;
use itertools::Itertools;
use num_traits::{One, Signed};
use std::cell::LazyCell;
use std::num::NonZeroUsize;

const MOST_POINTS: usize = 10_000;
/// The bounds' keys for sizes, and the families'.
const SIZES: [(&str, &str); 4] = [("H", "horizon"), ("S", "states"), ("A", "actions"), ("O", "observations")];

/// What is varied.
enum Subject {
    /// The bounds' parameters alone.
    Nothing,
    Family(&'static Family),
    UserFamily(UserFamily),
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

struct Sweep {
    pub subject: Subject,
    pub axes: Vec<Axis>,
    /// `key=value` pairs that hold at every point.
    pub fixed: Vec<String>,
    /// Such pairs that are the bounds' even if the family has a key of that name.
    pub accuracy: Vec<String>,
    pub fields: Vec<Field>,
    pub settings: Settings,
    pub seed: u64,
}

/// The `key=value` pairs of one point, by what they are for.
#[derive(Default)]
struct Pairs {
    model: Vec<String>,
    analysis: Vec<String>,
    bounds: Vec<String>,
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
    pub columns: Vec<Column>,
    pub points: Vec<Point>,
}

impl Table {
    /// Whether the user's bounds are among its columns, which are then ranked.
    pub fn is_ranked(&self) -> bool {
        self.columns.iter().any(|column| column.measure == Measure::OwnBound)
    }

    /// The sample bounds that apply at a point, each with its place by fewest episodes. `None` if one is undecided.
    pub fn ranks(&self, point: &Point) -> Option<Vec<(&str, usize)>> {
        let competes = |column: &Column| column.measure == Measure::OwnBound || bounds::is_for_samples(&column.name);
        let mut promises = Vec::new();
        for (column, value) in self.columns.iter().zip(&point.values).filter(|(column, _)| competes(column)) {
            promises.extend(value.as_ref().ok()?.as_ref().map(|episodes| (&*column.name, episodes)));
        }
        let rank = |own: &Interval| 1 + promises.iter().filter(|(_, other)| other.upper() < own.lower()).count();
        Some(promises.iter().map(|(name, episodes)| (*name, rank(episodes))).collect())
    }
}

/// Every point, with the first axis changing fastest.
fn grid(axes: &[Axis]) -> Result<Vec<Vec<Q>>> {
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
        match (&self.subject, self.fields.iter().find(|field| field.reads_model())) {
            (Subject::Nothing, Some(field)) => Err(Error::new(format!("`{}` needs a model or family", field.name()))),
            _ => Ok(points),
        }
    }

    /// What an expression calls a key or a parameter. The names of the model's quantities stay theirs.
    fn name_of(&self, key: &str) -> String {
        let is_taken = match &self.subject {
            Subject::Nothing => false,
            Subject::UserFamily(family) if family.parameters.iter().any(|parameter| parameter.name == key) => {
                quantities::all().any(|quantity| quantity.name == key)
            }
            _ => quantities::find(key).is_some() || SIZES.iter().any(|(size, _)| *size == key),
        };
        if is_taken { format!("given_{key}") } else { key.to_owned() }
    }

    /// The names that an expression may read beside the quantities.
    pub fn names(&self) -> Vec<String> {
        let of_family = match &self.subject {
            Subject::Family(family) => {
                family.keys.iter().filter(|(_, default)| !default.is_empty()).map(|(key, _)| *key).collect()
            }
            Subject::UserFamily(family) => family.parameters.iter().map(|parameter| &*parameter.name).collect(),
            Subject::Nothing | Subject::Model(_) => Vec::new(),
        };
        let fixed = self.fixed.iter().chain(&self.accuracy).map(|pair| key_of(pair));
        let keys = of_family.into_iter().chain(self.axes.iter().map(|axis| &*axis.key)).chain(fixed);
        keys.map(|key| self.name_of(key)).unique().collect()
    }

    /// The numbers that those names stand for at a point. The first of a name counts.
    fn numbers(&self, at: &[Q], pairs: &Pairs) -> Result<Vec<(String, Q)>> {
        let number =
            |pair: &str| pair.split_once('=').and_then(|(key, text)| Some((key.to_owned(), parse_number(text).ok()?)));
        let mut numbers = self.parameters(&pairs.model)?;
        numbers.extend(self.axes.iter().map(|axis| axis.key.clone()).zip(at.iter().cloned()));
        numbers.extend(self.fixed.iter().chain(&self.accuracy).filter_map(|pair| number(pair)));
        Ok(numbers.into_iter().map(|(key, value)| (self.name_of(&key), value)).collect())
    }

    /// Those of the family, with their defaults put in.
    fn parameters(&self, pairs: &[String]) -> Result<Vec<(String, Q)>> {
        match &self.subject {
            Subject::UserFamily(family) => family.values(pairs),
            Subject::Family(family) => {
                let given =
                    Params::parse(pairs, &family.keys.iter().map(|(key, _)| *key).chain(["seed"]).collect_vec())?;
                let value = |key: &str, default| parse_number(given.text(key).unwrap_or(default)).ok();
                Ok(family
                    .keys
                    .iter()
                    .filter_map(|&(key, default)| Some((key.to_owned(), value(key, default)?)))
                    .collect())
            }
            Subject::Nothing | Subject::Model(_) => Ok(Vec::new()),
        }
    }

    fn own_bounds(&self) -> Vec<Own> {
        let own =
            self.fields.iter().filter_map(|field| if let Field::OwnBound(own) = field { Some(own) } else { None });
        own.map(|own| Own { is_asked_for: true, ..own.clone() }).collect()
    }

    fn is_in_an_expression(&self, key: &str) -> bool {
        self.fields.iter().any(|field| field.reads(&self.name_of(key)))
    }

    /// A key belongs to the family if it has one of that name, then to the analysis, and else to
    /// the bounds. A size such as `H` is the model's if it can be, and `L` its window as well as the bounds'.
    fn pairs(&self, at: &[Q]) -> Result<Pairs> {
        let varied = self.axes.iter().zip(at).map(|(axis, value)| format!("{}={value}", axis.key));
        let own: Vec<&str> = match &self.subject {
            Subject::Nothing => Vec::new(),
            Subject::Family(family) => family.keys.iter().map(|(key, _)| *key).chain(["seed"]).collect(),
            Subject::UserFamily(family) => family.keys().collect(),
            Subject::Model(_) => vec!["horizon"],
        };
        let choices = if own.is_empty() { &[][..] } else { &["window", "m"] };
        let (mut pairs, own_bounds) = (Pairs { bounds: self.accuracy.clone(), ..Pairs::default() }, self.own_bounds());
        self.accuracy.iter().try_for_each(|pair| self.require_bounds_key(key_of(pair)))?;
        for pair in varied.chain(self.fixed.iter().cloned()) {
            let (key, value) = pair.split_once('=').unwrap_or((&pair, ""));
            let among = |keys: &[&str]| keys.iter().any(|known| known.eq_ignore_ascii_case(key));
            let is_taken = own_bounds.iter().any(|bound| bound.takes(key));
            let is_the_models =
                if let Subject::UserFamily(family) = &self.subject { family.has_key(key) } else { among(&own) };
            let key = if is_taken { Own::key(key).unwrap_or(key) } else { key };
            match key {
                _ if is_the_models => pairs.model.push(pair),
                _ if let Some(name) = SIZES.iter().find(|(short, name)| *short == key && own.contains(name)) => {
                    pairs.model.push(format!("{}={value}", name.1))
                }
                _ if is_taken && Own::key(key).is_none() => pairs.bounds.push(pair),
                _ if among(choices) => pairs.analysis.push(pair),
                _ if is_taken || among(&bounds::KEYS.iter().map(|(key, ..)| *key).collect_vec()) => {
                    let is_window = key.eq_ignore_ascii_case("L") && !own.is_empty();
                    if !is_window {
                        self.require_bounds_key(key)?;
                    }
                    pairs.analysis.extend(is_window.then(|| format!("window={value}")));
                    pairs.bounds.push(pair);
                }
                _ if self.is_in_an_expression(key) => {
                    parse_number(value).map_err(|cause| Error::new(format!("{}: {cause}", quoted(key))))?;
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
        Ok(pairs)
    }

    fn set_up(&self, pairs: &Pairs, budget: &Budget) -> Result<(Option<Model>, Settings, Query)> {
        let chosen = Params::parse(&pairs.analysis, &["window", "m"])?;
        let settings = Settings {
            tests: chosen.size("m", crate::base::limits::HORIZON)?.map(Tests::Futures).or(self.settings.tests.clone()),
            window: chosen
                .size("window", crate::base::limits::HORIZON)?
                .and_then(NonZeroUsize::new)
                .or(self.settings.window),
            ..self.settings.clone()
        };
        let model = self.model(&pairs.model, budget)?;
        Ok((model, settings, Query::with_own(&pairs.bounds, &self.own_bounds(), self.parameters(&pairs.model)?)?))
    }

    /// The model of the first point.
    pub fn first_model(&self, budget: &Budget) -> Result<Option<Model>> {
        let at = self.axes.iter().map(|axis| axis.values[0].clone()).collect_vec();
        self.model(&self.pairs(&at)?.model, budget)
    }

    /// A key of the bounds leaves the model as it is. Beside the model's own quantities, one that
    /// describes a model would read as if they were for that value.
    fn require_bounds_key(&self, key: &str) -> Result<()> {
        let is_read = self.fields.iter().any(|field| matches!(field, Field::Bound(_) | Field::OwnBound(_)))
            || self.is_in_an_expression(key);
        let is_about_learning =
            ["epsilon", "delta", "F", "episodes", "grid"].iter().any(|other| other.eq_ignore_ascii_case(key));
        if self.fields.iter().any(Field::reads_model) && !(is_about_learning && is_read) {
            return Err(Error::new(format!(
                "{} is a key of the bounds and would not change the model's quantities; to vary the model, sweep a family with its own keys",
                quoted(key)
            )));
        }
        Ok(())
    }

    fn model(&self, pairs: &[String], budget: &Budget) -> Result<Option<Model>> {
        let mut model = match &self.subject {
            Subject::Nothing => return Ok(None),
            Subject::Family(family) => {
                return Model::family(family.name, &pairs.iter().map(String::as_str).collect_vec(), self.seed)
                    .map(Some);
            }
            Subject::UserFamily(family) => return family.member(pairs, *budget).map(Some),
            Subject::Model(model) => model.clone(),
        };
        match (Params::parse(pairs, &["horizon"])?.size("horizon", crate::base::limits::HORIZON)?, &mut model.0) {
            (Some(horizon), Kind::Pomdp(pomdp)) => pomdp.set_horizon(horizon)?,
            (Some(_), Kind::Psr(_)) => return Err(Error::new("the horizon of a PSR cannot be changed")),
            (None, _) => {}
        }
        Ok(Some(model))
    }

    /// One of `left` points that share the budget. Once that has ended, not even its model is made.
    /// `note` gets what a number does not show, with the place of its field.
    pub fn point(
        &self,
        at: Vec<Q>,
        left: usize,
        budget: &Budget,
        mut note: impl FnMut(usize, String),
    ) -> Result<Point> {
        if let Err(why) = budget.check() {
            return Ok(Point { at, values: vec![Err(why); self.fields.len()] });
        }
        let place = || {
            self.axes.iter().zip(&at).map(|(axis, value)| format!("{}={}", axis.key, decimal::brief(value))).join(", ")
        };
        let ready = self.pairs(&at).and_then(|pairs| Ok((self.set_up(&pairs, budget)?, self.numbers(&at, &pairs)?)));
        let ((model, settings, query), numbers) = match (ready, budget.check(), &self.subject) {
            (Ok(ready), ..) => ready,
            (Err(_), Err(why), Subject::UserFamily(_)) => {
                return Ok(Point { at, values: vec![Err(why); self.fields.len()] });
            }
            (Err(cause), ..) => return Err(Error::new(format!("at {}: {cause}", place()))),
        };
        let budget = &budget.share(left);
        let process = LazyCell::new(|| {
            model.clone().map(|model| Process::of_analysis(Analysis::with(model, *budget, settings.clone())))
        });
        let searches = Some(budget.share(self.fields.len().min(2)));
        let analysis =
            model.clone().map(|model| Analysis::with(model, *budget, Settings { searches, ..settings.clone() }));
        let rows = Facts::new(analysis.as_ref(), &query, budget)
            .rows(|id| self.fields.iter().any(|field| matches!(field, Field::Bound(own) if *own == id)));
        for (column, field) in self.fields.iter().enumerate() {
            let remark = match (field, &model) {
                (Field::OwnBound(own), _) => {
                    let row = rows.iter().find(|row| row.id == own.id && row.applies == Ok(false));
                    row.and_then(|row| Some(format!("does not apply: {}", row.reason.as_ref()?)))
                }
                (Field::Quantity(quantity, Some(m)), Some(model)) if quantity.length() == Some(Length::Futures) => {
                    let observed = (model.horizon() - usize::from(model.silent_start())).max(1);
                    (m.get() > observed).then(|| format!("is for m = {observed}, since no more steps are observed"))
                }
                _ => None,
            };
            remark.into_iter().for_each(|remark| note(column, format!("at {}, `{}` {remark}", place(), field.name())));
        }
        let value = |field: &Field| match (field, &analysis) {
            (Field::Quantity(quantity, length), Some(analysis)) => field::summary(analysis, quantity, *length),
            (Field::Expression(term), _) => field::evaluate(term, process.as_ref(), &numbers, *budget),
            _ => {
                let row = rows.iter().find(|row| row.id == field.name()).expect("every chosen bound has a row");
                if row.applies.clone()? { row.episodes.clone() } else { Ok(None) }
            }
        };
        Ok(Point { values: self.fields.iter().map(value).collect(), at })
    }
}
