//! What the requests of several jobs hold. Each input has the name by which messages and reports call it.

use super::{Context, Subject};
use crate::base::budget::Budget;
use crate::base::error::{Error, Result};
use crate::format::{ReadOptions, json};
use crate::lemma::family::UserFamily;
use crate::lemma::search::Extent;
use crate::model::families::Family;
use crate::model::{Model, Policy};
use crate::solve::analysis::{Analysis, Settings};
use crate::solve::belief::Prior;
use crate::solve::structure::core_tests::Tests;
use itertools::Itertools;
use std::num::NonZeroUsize;

pub const DEFAULT_HORIZON_NOTE: &str = "the file states no horizon, so it is 5; --horizon sets another";

/// The content of a file.
pub struct Text {
    pub name: String,
    pub text: String,
}

impl Text {
    /// An error gets the name of the text.
    pub fn parse<T>(&self, parse: impl FnOnce(&str) -> Result<T>) -> Result<T> {
        parse(&self.text).map_err(|error| error.in_file(&self.name))
    }

    /// Reads it as a policy, and warns of what was repaired.
    pub fn policy(&self, model: &Model, options: &ReadOptions, context: &Context) -> Result<Policy> {
        let (policy, warnings) = self.parse(|text| Policy::parse_with(text, model, options))?;
        warnings.iter().for_each(|warning| context.complain("warning", &format!("{}: {warning}", self.name)));
        Ok(policy)
    }
}

#[derive(Clone)]
pub struct NamedModel {
    pub name: String,
    pub model: Model,
    /// Nothing stated a horizon, so it has the default.
    pub horizon_assumed: bool,
}

impl NamedModel {
    pub(super) fn into_subject(self, budget: Budget, settings: Settings) -> Subject {
        let Self { name, model, horizon_assumed } = self;
        Subject { name, analysis: Analysis::with(model, budget, settings), horizon_assumed }
    }
}

/// A model, or a family to take one from.
pub enum Source {
    Model(NamedModel),
    /// With the name as the user spelled it.
    BuiltIn(String, &'static Family),
    Family(UserFamily),
}

impl Source {
    /// The model itself, or the member that a family has by default, at this horizon if there is one.
    pub fn into_model(self, horizon: Option<usize>, context: &Context) -> Result<NamedModel> {
        let horizon = horizon_pair(horizon);
        let (model, name) = match self {
            Self::Model(model) => return Ok(model),
            Self::BuiltIn(name, family) => {
                (Model::family(family.name, horizon.as_deref().as_slice(), context.seed)?, name)
            }
            Self::Family(family) => (family.member(horizon.as_slice(), context.budget())?, family.name),
        };
        Ok(NamedModel { name, model, horizon_assumed: false })
    }
}

/// A horizon as a key of a family.
pub fn horizon_pair(horizon: Option<usize>) -> Option<String> {
    horizon.map(|horizon| format!("horizon={horizon}"))
}

/// The choices made for the analysis of a model.
#[derive(Default)]
pub struct Choices {
    pub m: Option<NonZeroUsize>,
    /// A `tests/1` or `psr/1` file, which comes before `m`.
    pub tests: Option<Text>,
    pub window: Option<NonZeroUsize>,
    pub prior: Prior,
    pub class: Vec<NamedModel>,
}

impl Choices {
    pub fn is_given(&self) -> bool {
        self.m.is_some()
            || self.tests.is_some()
            || self.window.is_some()
            || self.prior != Prior::default()
            || !self.class.is_empty()
    }

    /// The tests and the class must fit the model.
    pub fn settings(&self, model: &Model) -> Result<Settings> {
        let given = self.tests.as_ref().map(|file| file.parse(|text| json::read_tests(text, model))).transpose()?;
        Ok(Settings {
            tests: given.map(Tests::Given).or(self.m.map(|m| Tests::Futures(m.get()))),
            window: self.window,
            prior: self.prior,
            class: class(&self.class, Some(model))?,
            class_names: self.class.iter().map(|member| member.name.clone()).collect(),
            ..Settings::default()
        })
    }
}

/// The members of a class, each of which an agent could face in place of `model`.
pub fn class(members: &[NamedModel], model: Option<&Model>) -> Result<Vec<Model>> {
    let fitting = |member: &NamedModel| {
        let fits = model.map_or(Ok(()), |model| model.same_interface(&member.model));
        fits.map(|()| member.model.clone()).map_err(|cause| Error::new(cause).in_file(&member.name))
    };
    members.iter().map(fitting).try_collect()
}

/// How far a search for a counterexample goes.
#[derive(Clone, Copy, Default)]
pub struct Searching {
    /// Exactly so many instances.
    pub random: Option<usize>,
    /// Only small random instances are drawn.
    pub sampling_only: bool,
}

impl Searching {
    pub fn extent(self, context: &Context) -> Extent {
        Extent { instances: self.random, has_budget: context.has_budget(), is_plain: self.sampling_only }
    }
}
