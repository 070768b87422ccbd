//! The arguments that name a model, and the choices made for its analysis.

use super::families;
use super::keywords::Keywords;
use super::session::Session;
use crate::base::error::{Error, Result};
use crate::certificate::discounted::Horizon;
use crate::exact::{Q, parse_number};
use crate::format::rows::shortest_decimal;
use crate::format::{DEFAULT_TOLERANCE, Loaded, ReadOptions, files};
use crate::jobs::input::DEFAULT_HORIZON_NOTE;
use crate::jobs::{
    self,
    input::{NamedModel, Source},
};
use crate::lemma::conjecture::Instance;
use crate::model::families::{FAMILIES, Family};
use crate::model::{Kind, Model};
use crate::solve::belief::Prior;
#[cfg(feature = "cli")]
use clap::builder::{PossibleValue, PossibleValuesParser, Resettable, TypedValueParser};
use itertools::Itertools;
use num_traits::{Signed, ToPrimitive};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

pub const MODEL_HELP: &str = "A JSON, Cassandra or POMDPX file, - for standard input, a built-in name such as tiger or lock, or a family as FILE.lemma[:NAME]";

const PRIORS: &[(Prior, &str)] = &[
    (Prior::Uniform, "Uniform on all states"),
    (Prior::Reachable, "Uniform on the states that some policy reaches at that step"),
    (Prior::Spanner, "The mean of a barycentric spanner of the transition rows into that step"),
];

#[derive(Clone, Copy)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
pub struct Reading {
    /// The number of actions in an episode; `value` also takes inf [default: the file's, or 5 if it has none]
    #[cfg_attr(feature = "cli", arg(long, value_name = "H"))]
    pub horizon: Option<Horizon>,
    /// Refuse rows that do not sum to exactly 1, instead of repairing those within the tolerance
    #[cfg_attr(feature = "cli", arg(long))]
    strict: bool,
    /// Repair a row of probabilities that is within T of summing to 1 [default: 1e-4]
    #[cfg_attr(feature = "cli", arg(long, value_name = "T", value_parser = tolerance, conflicts_with = "strict", allow_negative_numbers = true))]
    tolerance: Option<f64>,
}

impl Reading {
    pub fn from_keywords(given: &mut Keywords) -> Self {
        given.conflict("tolerance", &["strict"]);
        Self {
            horizon: given.one("--horizon <H>", str::parse),
            strict: given.switch("--strict"),
            tolerance: given.one("--tolerance <T>", tolerance),
        }
    }

    pub fn options(&self, session: &Session) -> ReadOptions {
        ReadOptions {
            strict: self.strict,
            tolerance: self.tolerance.unwrap_or(DEFAULT_TOLERANCE),
            budget: session.budget(),
            ..ReadOptions::default()
        }
    }

    /// The horizon, for all that needs a finite one.
    pub fn steps(&self) -> Result<Option<usize>> {
        match self.horizon {
            Some(Horizon::Infinite) => Err(Error::new("this needs a finite horizon; only `value` takes --horizon inf")),
            Some(Horizon::Steps(steps)) => Ok(Some(steps)),
            None => Ok(None),
        }
    }

    /// Whether the horizon is infinite, and a reading that then leaves the model its own.
    pub fn allowing_infinite(self) -> (Self, bool) {
        let horizon = self.horizon.filter(|horizon| *horizon != Horizon::Infinite);
        (Self { horizon, ..self }, horizon != self.horizon)
    }

    /// What a MODEL names: a user's family, a file or, where there is none of that name, a built-in family.
    pub fn source(&self, path: &Path, session: &Session) -> Result<Source> {
        self.source_by(path, session, Model::parse)
    }

    pub fn load(&self, path: &Path, session: &Session) -> Result<NamedModel> {
        self.source(path, session)?.into_model(self.steps()?, session)
    }

    pub fn load_all(&self, paths: &[PathBuf], session: &Session) -> Result<Vec<NamedModel>> {
        paths.iter().map(|path| self.load(path, session)).collect()
    }

    /// As [`Self::load`], for going on from a checkpoint that knows its models by these digests.
    pub fn load_resumed(&self, path: &Path, digests: &[String], session: &Session) -> Result<NamedModel> {
        let is_stored = |loaded: &Loaded| digests.is_empty() || digests.contains(&loaded.model.digest());
        let source = self.source_by(path, session, |text, options| Model::parse_as_stored(text, options, is_stored))?;
        source.into_model(self.steps()?, session)
    }

    /// As [`Self::load`], for comparing with the model of a certificate. One without a horizon takes that model's.
    pub fn load_like(&self, path: &Path, stored: &Model, session: &Session) -> Result<Model> {
        let horizon = stored.horizon();
        let is_stored = |loaded: &Loaded| match (loaded.horizon_assumed, loaded.model.pomdp()) {
            (true, Some(pomdp)) => {
                let mut pomdp = pomdp.clone();
                pomdp.set_horizon(horizon).is_ok() && Model::from(pomdp).is_same_process(stored)
            }
            _ => loaded.model.is_same_process(stored),
        };
        let source = self.source_by(path, session, |text, options| Model::parse_as_stored(text, options, is_stored))?;
        let takes_horizon = match &source {
            Source::Model(_) => false,
            Source::BuiltIn(_, family) => family.keys[0].0 == "horizon",
            Source::Family(family) => family.place("horizon").is_some(),
        };
        let mut given = source.into_model(self.steps()?.or(takes_horizon.then_some(horizon)), session)?;
        if let (true, Kind::Pomdp(pomdp)) = (given.horizon_assumed, &mut given.model.0) {
            pomdp.set_horizon(horizon)?;
        }
        Ok(given.model)
    }

    /// As [`Self::load`], with the second model and the policy that the file may hold.
    pub fn load_instance(&self, path: &Path, session: &Session) -> Result<Instance> {
        let mut whole = None;
        let source = self.source_by(path, session, |text, options| {
            let (instance, loaded) = Instance::parse(text, options)?;
            whole = Some(instance);
            Ok(loaded)
        })?;
        let NamedModel { name, model, horizon_assumed } = source.into_model(self.steps()?, session)?;
        if horizon_assumed {
            session.complain("note", &format!("{name}: {DEFAULT_HORIZON_NOTE}"));
        }
        Ok(whole.unwrap_or_else(|| Instance::new(model)))
    }

    fn source_by(
        &self,
        path: &Path,
        session: &Session,
        parse: impl FnOnce(&str, &ReadOptions) -> Result<Loaded>,
    ) -> Result<Source> {
        let name = files::display(path);
        if let Some(family) = families::family(path, session)? {
            return Ok(Source::Family(family));
        }
        if !files::is_dash(path) && !session.is_file(path) {
            if let Some(family) = path.to_str().and_then(Family::named) {
                return Ok(Source::BuiltIn(name, family));
            }
            if matches!(path.try_exists(), Ok(false)) {
                let names = FAMILIES.iter().map(|family| family.name).join(", ");
                let cause = format!("there is no such file, and it is none of the built-in models ({names})");
                return Err(Error::new(cause).in_file(name));
            }
        }
        let options = ReadOptions { horizon: self.steps()?, ..self.options(session) };
        let Loaded { model, warnings, horizon_assumed } = session.read_with(path, |text| parse(text, &options))?;
        warnings.iter().for_each(|warning| session.complain("warning", &format!("{name}: {warning}")));
        Ok(Source::Model(NamedModel { name, model, horizon_assumed }))
    }
}

#[cfg_attr(feature = "cli", derive(clap::Args))]
pub struct Choices {
    /// Use the M-step futures as core tests, and for the revealing constant [default: the least M that works]
    #[cfg_attr(feature = "cli", arg(long, value_name = "M"))]
    m: Option<NonZeroUsize>,
    /// Use the core tests of a tests/1 or psr/1 file
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE", conflicts_with = "m"))]
    tests: Option<PathBuf>,
    /// The number of observations that the window filter reads [default: 1; an assumption about windows is
    /// checked with the least that works]
    #[cfg_attr(feature = "cli", arg(long, value_name = "L"))]
    window: Option<NonZeroUsize>,
    /// What the window filter starts from
    #[cfg_attr(feature = "cli", arg(long, value_parser = one_of(PRIORS, Prior::name), default_value = Prior::default().name(), ignore_case = true))]
    prior: Prior,
    /// A member of the learner's model class; repeat it for each
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    class: Vec<PathBuf>,
}

impl Choices {
    pub fn from_keywords(given: &mut Keywords) -> Self {
        given.conflict("tests", &["m"]);
        Self {
            m: given.one("--m <M>", str::parse),
            tests: given.path("--tests <FILE>"),
            window: given.one("--window <L>", str::parse),
            prior: given.choice("--prior <PRIOR>", PRIORS, Prior::name).unwrap_or_default(),
            class: given.paths("--class <FILE>"),
        }
    }

    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.tests.iter().chain(&self.class)
    }

    pub fn read(&self, reading: &Reading, session: &Session) -> Result<jobs::input::Choices> {
        let tests = self.tests.as_ref().map(|path| session.read(path)).transpose()?;
        let class = reading.load_all(&self.class, session)?;
        Ok(jobs::input::Choices { m: self.m, tests, window: self.window, prior: self.prior, class })
    }
}

/// Reads one of some values, each with its help, which may be empty. A public type that derived this would tie users to clap.
#[cfg(feature = "cli")]
pub fn one_of<T: Copy + Send + Sync>(
    values: &'static [(T, &str)],
    name: fn(T) -> &'static str,
) -> impl TypedValueParser<Value = T> {
    let names = PossibleValuesParser::new(values.iter().map(|&(value, help)| {
        PossibleValue::new(name(value)).help(Resettable::from((!help.is_empty()).then(|| help.into())))
    }));
    names.map(move |text| {
        values.iter().find(|(value, _)| name(*value).eq_ignore_ascii_case(&text)).expect("it is a listed name").0
    })
}

/// Reads an argument that must not be negative.
pub fn non_negative(text: &str) -> std::result::Result<Q, String> {
    let number = parse_number(text).map_err(|error| error.to_string())?;
    if number.is_negative() { Err("it cannot be negative".to_owned()) } else { Ok(number) }
}

/// Reads a tolerance as a float whose shortest decimal is the number itself or, if there is none, just above it.
fn tolerance(text: &str) -> std::result::Result<f64, String> {
    let number = non_negative(text)?;
    let nearest = number.to_f64().unwrap_or(f64::MAX);
    Ok(if shortest_decimal(nearest) < number { nearest.next_up() } else { nearest })
}

/// Reads an argument that must be a positive number.
pub fn positive(text: &str) -> std::result::Result<Q, String> {
    let number = parse_number(text).map_err(|error| error.to_string())?;
    if number.is_positive() { Ok(number) } else { Err("it must be positive".to_owned()) }
}
