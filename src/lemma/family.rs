//! A user's family of models: a `family` item, or a function of the program that runs the command.

use crate::base::budget::Budget;
use crate::base::error::{Error, Result, quoted, unknown};
use crate::base::limits;
use crate::exact::{Q, count, parse_number};
use crate::format::ReadOptions;
use crate::lemma::builtins::Builtin;
use crate::lemma::evaluate::family;
use crate::lemma::numbers::Gap;
use crate::lemma::source::Diagnostic;
use crate::lemma::tree::{Expr, GlobalKind, Item, Kind, Operator, Part, Range};
use crate::model::params::Params;
use crate::model::{self, Model};
use itertools::Itertools;
use std::panic::RefUnwindSafe;
use std::sync::Arc;

/// The names that a size goes by as a key.
const SIZES: [(Part, [&str; 2]); 4] = [
    (Part::Horizon, ["horizon", "H"]),
    (Part::States, ["states", "S"]),
    (Part::Actions, ["actions", "A"]),
    (Part::Observations, ["observations", "O"]),
];

/// A number that a family takes.
#[derive(Clone)]
pub struct Parameter {
    /// Its key.
    pub name: String,
    /// `None` if it has none, or none that is a fraction by itself.
    pub default: Option<Q>,
    /// A search keeps it a whole number.
    pub is_whole: bool,
}

/// From a value for each parameter to the text of a model file, or to why there is no such member.
pub type Build = dyn Fn(&[Q]) -> std::result::Result<String, String> + Send + Sync + RefUnwindSafe;

/// A family that is another program's function.
pub struct FamilyFunction {
    /// What stands for it as a MODEL.
    pub name: String,
    /// Tells it from another function of the same name.
    pub mark: String,
    /// What it takes.
    pub parameters: Vec<Parameter>,
    /// Calls it.
    pub build: Box<Build>,
}

#[derive(Clone)]
enum Maker {
    Item(Arc<Item>),
    Function(Arc<FamilyFunction>),
}

#[derive(Clone)]
pub struct UserFamily {
    /// As it was named in the command.
    pub name: String,
    pub parameters: Vec<Parameter>,
    maker: Maker,
}

/// For each global, whether it counts something: it is read by a size, a range, an index, an exponent or a comparison.
fn counters(item: &Item) -> Vec<bool> {
    fn counted(expression: &Expr) -> Vec<&Expr> {
        match &expression.kind {
            Kind::Index(_, all) | Kind::Builtin(Builtin::Mod, all) => all.iter().collect(),
            Kind::Compare(all, _) => {
                let is_with_index =
                    all.iter().flat_map(Expr::descendants).any(|part| matches!(part.kind, Kind::Local(_)));
                all.iter().filter(|_| is_with_index).collect()
            }
            Kind::Chain(_, rest) => rest.iter().filter(|(by, _)| *by == Operator::Power).map(|(_, x)| x).collect(),
            Kind::Fold(_, binders, _) | Kind::Quantified(_, binders, _) => {
                let ranges = binders.iter().map(|binder| &binder.range);
                ranges
                    .filter(|range| matches!(range, Range::Between(_) | Range::Below(_)))
                    .flat_map(Range::parts)
                    .collect()
            }
            _ => Vec::new(),
        }
    }
    let sizes = SIZES.iter().filter_map(|(part, _)| item.part(*part));
    item.globals_read(sizes.chain(item.expressions().flat_map(counted)).collect())
}

impl UserFamily {
    pub fn of_item(name: String, item: Arc<Item>) -> Self {
        let written = item.globals.iter().filter_map(|global| match &global.kind {
            GlobalKind::Parameter(default) => Some((&global.name, default)),
            _ => None,
        });
        let written = written.collect_vec();
        let defaults = family::completed(&item, &vec![None; written.len()]);
        let parameter = |((name, written), default, is_counter): ((&String, &Expr), Option<Q>, bool)| {
            let follows_another = item.globals_read(vec![written]).contains(&true);
            let default = default.filter(|_| !follows_another);
            // A default of 0 or 1 is as likely to be a probability.
            let is_plain =
                |x: &Q| ![count(0), count(1)].contains(x) && !item.source.excerpt(written.span).contains('.');
            let is_whole = default.as_ref().is_some_and(|x| x.is_integer() && (is_counter || is_plain(x)));
            Parameter { name: name.clone(), default, is_whole }
        };
        let parameters = itertools::izip!(written, defaults, counters(&item)).map(parameter).collect();
        Self { name, parameters, maker: Maker::Item(item) }
    }

    pub fn of_function(function: Arc<FamilyFunction>) -> Self {
        Self { name: function.name.clone(), parameters: function.parameters.clone(), maker: Maker::Function(function) }
    }

    /// What tells it from any other family, wherever its file is.
    pub fn identity(&self) -> [&str; 2] {
        match &self.maker {
            Maker::Item(item) => [&item.name, &item.source.text],
            Maker::Function(function) => [&function.name, &function.mark],
        }
    }

    /// The parameter that a key sets: the one of that name, or the one that is the size of that name.
    pub fn place(&self, key: &str) -> Option<usize> {
        let named = |key: &str| self.parameters.iter().position(|parameter| parameter.name == key);
        named(key).or_else(|| {
            let (part, names) = SIZES.iter().find(|(_, names)| names.contains(&key))?;
            match &self.maker {
                Maker::Item(item) => match item.part(*part)?.kind {
                    Kind::Global(place) => (place < self.parameters.len()).then_some(place),
                    _ => None,
                },
                Maker::Function(_) => names.iter().find_map(|name| named(name)),
            }
        })
    }

    /// The horizon is a key of every family.
    pub fn has_key(&self, key: &str) -> bool {
        self.place(key).is_some() || SIZES[0].1.contains(&key)
    }

    /// The value that `key=value` pairs give each parameter, and the horizon if that is no parameter.
    fn read(&self, pairs: &[String]) -> Result<(Vec<Option<Q>>, Option<usize>)> {
        let (mut values, mut horizons) = (vec![None; self.parameters.len()], Vec::new());
        for pair in pairs {
            let (key, text) = pair
                .split_once('=')
                .ok_or_else(|| Error::new(format!("{} is not of the form key=value", quoted(pair))))?;
            match self.place(key) {
                Some(place) => {
                    let name = quoted(&self.parameters[place].name);
                    let value = parse_number(text).map_err(|cause| Error::new(format!("{name}: {cause}")))?;
                    if values[place].replace(value).is_some() {
                        return Err(Error::new(format!("{name} is given twice")));
                    }
                }
                None if self.has_key(key) => horizons.push(format!("horizon={text}")),
                None => return Err(Error::new(unknown("key", key, self.keys()))),
            }
        }
        Ok((values, Params::parse(&horizons, &["horizon"])?.size("horizon", limits::HORIZON)?))
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.parameters.iter().map(|parameter| &*parameter.name).chain(["horizon"]).unique()
    }

    fn completed(&self, given: Vec<Option<Q>>) -> Vec<Option<Q>> {
        match &self.maker {
            Maker::Item(item) => family::completed(item, &given),
            Maker::Function(_) => {
                given.into_iter().zip(&self.parameters).map(|(x, own)| x.or_else(|| own.default.clone())).collect()
            }
        }
    }

    /// Each parameter of the member that these pairs choose, if it is a fraction.
    pub fn values(&self, pairs: &[String]) -> Result<Vec<(String, Q)>> {
        let values = self.parameters.iter().zip(self.completed(self.read(pairs)?.0));
        Ok(values.filter_map(|(parameter, value)| Some((parameter.name.clone(), value?))).collect())
    }

    /// S, A, O and H of that member, if they can be told without making it.
    pub fn sizes(&self, pairs: &[String]) -> Option<[usize; 4]> {
        let (Maker::Item(item), (given, horizon)) = (&self.maker, self.read(pairs).ok()?) else { return None };
        family::sizes(item, &given, horizon).ok().map(|own| [own.states, own.actions, own.observations, own.horizon])
    }

    /// The member that these `key=value` pairs choose.
    pub fn member(&self, pairs: &[String], budget: Budget) -> Result<Model> {
        let (given, horizon) = self.read(pairs)?;
        let function = match &self.maker {
            Maker::Item(item) => {
                let found = family::model(item, &given, horizon, budget);
                return found.map(Model::from).map_err(|gap| self.shown(item, &gap, pairs));
            }
            Maker::Function(function) => function,
        };
        let required = |(value, parameter): (Option<Q>, &Parameter)| {
            value.ok_or_else(|| Error::new(format!("{} has no default, so it needs a value", quoted(&parameter.name))))
        };
        let build = || {
            let values: Vec<Q> = self.completed(given).into_iter().zip(&self.parameters).map(required).try_collect()?;
            let text = (function.build)(&values).map_err(Error::new)?;
            let mut model = Model::parse(&text, &ReadOptions { strict: true, budget, ..ReadOptions::default() })?.model;
            match (horizon.filter(|horizon| *horizon != model.horizon()), &mut model.0) {
                (Some(horizon), model::Kind::Pomdp(pomdp)) => pomdp.set_horizon(horizon)?,
                (Some(_), model::Kind::Psr(_)) => return Err(Error::new("the horizon of a PSR cannot be changed")),
                (None, _) => {}
            }
            Ok(model)
        };
        build().map_err(|error: Error| error.in_file(&self.name))
    }

    /// Over its source line, with the values of the parameters.
    fn shown(&self, item: &Item, gap: &Gap, pairs: &[String]) -> Error {
        let error = Diagnostic::error(gap.span.filter(|span| !span.is_standard).unwrap_or(item.span), &*gap.why);
        let values = self.values(pairs).unwrap_or_default().iter().map(|(name, x)| format!("{name} = {x}")).join(", ");
        item.source.error(&[if values.is_empty() { error } else { error.help(format!("this is for {values}")) }])
    }
}
