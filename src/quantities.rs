//! The quantities by name. Reports and sweeps read this one table, so a new quantity is one entry.

use crate::analysis::Analysis;
use crate::budget::Decided;
use crate::error::{Error, Result, unknown};
use crate::exact::{Interval, Q};

/// The value of a quantity.
#[derive(Clone, Debug, PartialEq)]
pub enum Figure {
    /// It does not exist.
    None,
    Count(usize),
    Number(Interval),
    List(Vec<Figure>),
}

impl From<usize> for Figure {
    fn from(count: usize) -> Self {
        Self::Count(count)
    }
}

impl From<Interval> for Figure {
    fn from(number: Interval) -> Self {
        Self::Number(number)
    }
}

impl From<Q> for Figure {
    fn from(number: Q) -> Self {
        Self::Number(number.into())
    }
}

impl<T: Into<Self>> From<Option<T>> for Figure {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::None, Into::into)
    }
}

impl<T: Into<Self>> From<Vec<T>> for Figure {
    fn from(items: Vec<T>) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Group {
    Value,
    Ranks,
    Regularity,
    Observability,
    Windows,
    Beliefs,
}

pub struct Quantity {
    pub name: &'static str,
    pub group: Group,
    /// What it is, for a person.
    pub label: &'static str,
    pub compute: fn(&Analysis) -> Decided<Figure>,
}

const fn quantity(
    name: &'static str,
    group: Group,
    label: &'static str,
    compute: fn(&Analysis) -> Decided<Figure>,
) -> Quantity {
    Quantity { name, group, label, compute }
}

fn figure(found: Decided<impl Into<Figure>>) -> Decided<Figure> {
    found.map(Into::into)
}

pub const QUANTITIES: &[Quantity] = &[
    quantity("value", Group::Value, "optimal value", |a| figure(a.value())),
    quantity("transition_rank", Group::Ranks, "transition rank", |a| figure(a.transition_rank())),
    quantity("psr_rank", Group::Ranks, "PSR rank", |a| figure(a.psr_rank())),
    quantity("classical_rank", Group::Ranks, "classical rank", |a| figure(a.classical_rank())),
    quantity("m", Group::Regularity, "length of tests m", |a| figure(a.m())),
    quantity("alpha", Group::Regularity, "α", |a| figure(a.alpha())),
    quantity("alpha_per_step", Group::Regularity, "α by step", |a| figure(a.alpha_per_step())),
    quantity("gamma", Group::Observability, "γ", |a| Ok(a.gamma().into())),
    quantity("gamma_per_step", Group::Observability, "γ by step", |a| Ok(a.gamma_per_step().into())),
    quantity("gamma_per_action", Group::Observability, "γ by action", |a| Ok(a.gamma_per_action().into())),
    quantity("revealing_length", Group::Observability, "revealing length", |a| {
        Ok(a.revealing()?.map(|found| found.length).into())
    }),
    quantity("revealing", Group::Observability, "revealing constant", |a| {
        figure(a.revealing()?.map(|found| found.constant.clone()).transpose())
    }),
    quantity("decodable_length", Group::Windows, "decodable length", |a| figure(a.decodable_length())),
    quantity("predictive_length", Group::Windows, "predictive length", |a| figure(a.predictive_length())),
    quantity("window", Group::Beliefs, "window L", |a| Ok(a.window().into())),
    quantity("belief_error", Group::Beliefs, "belief error", |a| figure(a.belief_error())),
    quantity("prediction_error", Group::Beliefs, "prediction error", |a| figure(a.prediction_error())),
    quantity("window_value", Group::Beliefs, "window MDP's value", |a| {
        figure(a.latent(|_| a.window_mdp()?.value.clone()))
    }),
    quantity("value_gap", Group::Beliefs, "value gap", |a| figure(a.latent(|_| a.window_mdp()?.gap.clone()))),
];

pub fn find(name: &str) -> Option<&'static Quantity> {
    QUANTITIES.iter().find(|quantity| quantity.name.eq_ignore_ascii_case(&name.trim().replace('-', "_")))
}

/// The error for a name that is neither a quantity nor one of `others`.
pub fn not_found<T>(name: &str, others: impl IntoIterator<Item = &'static str>) -> Result<T> {
    let names = QUANTITIES.iter().map(|quantity| quantity.name);
    Err(Error::new(unknown("field", name, names.chain(others)) + " (--help lists them)"))
}

impl Quantity {
    /// One number: a list stands for its maximum, but those of α and γ for their minimum.
    pub fn summary(&self, figure: &Figure) -> Option<Interval> {
        match figure {
            Figure::None => None,
            Figure::Count(count) => Some((*count).into()),
            Figure::Number(number) => Some(number.clone()),
            Figure::List(items) => {
                let numbers = items.iter().map(|item| self.summary(item));
                match self.group {
                    Group::Regularity => numbers.collect::<Option<Vec<_>>>()?.into_iter().reduce(Interval::least),
                    Group::Observability => numbers.flatten().reduce(Interval::least),
                    _ => numbers.flatten().reduce(Interval::greatest),
                }
            }
        }
    }
}
