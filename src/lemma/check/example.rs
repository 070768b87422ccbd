//! An instance as it is shown: in the user's own names, with both sides and each `let`.

use super::judge;
use super::stored::write_instance;
use crate::base::budget::Budget;
use crate::exact::{Interval, Q};
use crate::lemma::evaluate::{Comparison, Level, MOST_WORK, Policy, Role, Value};
use crate::lemma::instances::{self, Instance, Shape};
use crate::lemma::numbers::{Meter, Number};
use crate::lemma::search::Constants;
use crate::lemma::tree::{GlobalKind, Item, Relation};
use itertools::Itertools;
use serde_json::Value as Json;

/// Of a larger array, a `let` shows only the sizes.
const MOST_ENTRIES: usize = 400;

pub enum Shown {
    Number(Interval),
    Vector(Vec<Interval>),
    Matrix(Vec<Vec<Interval>>),
    /// A model or a policy, as it is stored.
    Stored(Json),
    /// A history, a truth value, or why there is nothing to show.
    Text(String),
}

pub struct Example {
    /// The comparison that decides: each side as it is written, with its value.
    pub comparison: Option<([(String, Shown); 2], Relation)>,
    pub role: Role,
    /// The variables around it, from the outermost.
    pub at: Vec<(String, Shown)>,
    pub givens: Vec<(String, Shown)>,
    /// The constants too, and the quantities that were read.
    pub lets: Vec<(String, Shown)>,
    /// As a witness file holds it.
    pub instance: Json,
}

fn shown(value: &Value, meter: &Meter) -> Shown {
    let row = |row: &[Number]| row.iter().map(|x| x.enclosure(meter)).collect::<Option<Vec<_>>>();
    let found = match value {
        Value::Number(x) => x.enclosure(meter).map(Shown::Number),
        Value::Vector(array) | Value::Matrix(array) if array.entries.len() > MOST_ENTRIES => {
            Some(Shown::Text(format!("{} by {} numbers", array.height(), array.width())))
        }
        Value::Vector(array) => row(&array.entries).map(Shown::Vector),
        Value::Matrix(array) => {
            (0..array.height()).map(|i| row(array.row(i))).collect::<Option<_>>().map(Shown::Matrix)
        }
        Value::Model(model) if model.is_signed => Some(Shown::Text("parameters of any sign".to_owned())),
        Value::Model(_) | Value::Policy(Policy::Chosen(_)) => {
            Some(Shown::Stored(instances::write(value, &Shape::Size)))
        }
        Value::Policy(Policy::ThenUniform(_, own)) => Some(Shown::Text(format!("uniform from step {}", own + 1))),
        Value::Policy(Policy::Open(..)) => None,
        Value::History(history) => Some(Shown::Text(format!("({history})"))),
        Value::Truth(truth) => truth.is_settled().then(|| Shown::Text((truth.level == Level::True).to_string())),
    };
    found.unwrap_or_else(|| Shown::Text("not known".to_owned()))
}

impl Example {
    /// `h = 2, s = 0`. A policy among the variables is left out.
    pub fn place(&self) -> String {
        let variable = |(name, value): &(String, Shown)| match value {
            Shown::Number(number) => Some(format!("{name} = {number}")),
            Shown::Text(text) => Some(format!("{name} = {text}")),
            _ => None,
        };
        self.at.iter().filter_map(variable).join(", ")
    }

    /// A constant has the value `chosen` if it is that one, and else its least value or 1.
    pub fn of(lemma: &Item, instance: &Instance, chosen: Option<(usize, &Q)>, budget: Budget) -> Self {
        let meter = &Meter::new(2 * MOST_WORK, budget);
        let mut evaluator = judge::evaluator(lemma, instance, &Constants::Least, meter);
        chosen.into_iter().for_each(|(place, value)| evaluator.set(place, &[], Number::from(value).into()));
        let comparison =
            judge::decide(&mut evaluator, &lemma.clauses, None).ok().and_then(|found| found.truth.comparison);
        let named = |name: &str, value: &Value| (name.to_owned(), shown(value, meter));
        let mut lets = Vec::new();
        for (place, global) in
            lemma.globals.iter().enumerate().filter(|(_, global)| !matches!(global.kind, GlobalKind::Given { .. }))
        {
            let value = evaluator.global(place);
            lets.push(value.map_or_else(
                |gap| (global.name.clone(), Shown::Text(format!("none: {}", gap.why))),
                |value| named(&global.name, &value),
            ));
        }
        lets.extend(evaluator.read.iter().filter_map(|(name, found)| Some(named(name, &found.clone().ok()?.into()))));
        Self { lets, ..Self::without_lets(lemma, instance, comparison.as_deref(), meter) }
    }

    /// Of an instance whose deciding comparison is known.
    pub(super) fn without_lets(
        lemma: &Item,
        instance: &Instance,
        comparison: Option<&Comparison>,
        meter: &Meter,
    ) -> Self {
        let named = |name: &str, value: &Value| (name.to_owned(), shown(value, meter));
        Self {
            role: comparison.map(|comparison| comparison.role).unwrap_or_default(),
            at: comparison
                .iter()
                .flat_map(|comparison| comparison.at.iter().rev())
                .map(|(name, value)| named(name, value))
                .collect(),
            comparison: comparison.map(|found| {
                (
                    [&found.left, &found.right].map(|(span, value)| named(&lemma.source.excerpt(*span), value)),
                    found.relation,
                )
            }),
            givens: instance
                .0
                .iter()
                .map(|(place, entry)| named(&instances::name(lemma, place), &entry.value))
                .collect(),
            lets: Vec::new(),
            instance: write_instance(lemma, instance),
        }
    }
}
