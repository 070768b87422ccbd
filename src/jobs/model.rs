//! `model` and `convert`.

use super::Context;
use super::input::{DEFAULT_HORIZON_NOTE, NamedModel};
use crate::base::error::{Error, Result};
use crate::format::WriteOptions;
use crate::lemma::family::UserFamily;
use crate::model::{Model, Psr};
use crate::solve::analysis::Analysis;
use itertools::Itertools;
use num_traits::One;

/// The format to write.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Target {
    #[default]
    Json,
    Cassandra,
    Psr,
}

impl Target {
    pub fn name(self) -> &'static str {
        match self {
            Self::Json => "json",
            Self::Cassandra => "cassandra",
            Self::Psr => "psr",
        }
    }
}

pub enum Family {
    /// By its name.
    BuiltIn(String),
    Own(UserFamily),
}

pub struct Generate {
    pub family: Family,
    /// `key=value` pairs.
    pub keys: Vec<String>,
    pub to: Target,
}

pub struct Convert {
    pub model: NamedModel,
    pub to: Target,
    /// The decimal places that a Cassandra file is rounded to.
    pub decimals: Option<usize>,
}

/// The text of a model's file.
pub struct ModelFile(pub String);

impl Generate {
    pub fn run(self, context: &Context) -> Result<ModelFile> {
        let model = match self.family {
            Family::Own(family) => family.member(&self.keys, context.budget())?,
            Family::BuiltIn(name) => {
                Model::family(&name, &self.keys.iter().map(String::as_str).collect_vec(), context.seed)?
            }
        };
        write(model, self.to, WriteOptions { with_horizon: true, decimals: None }, context)
    }
}

impl Convert {
    pub fn run(self, context: &Context) -> Result<ModelFile> {
        let NamedModel { name, model, horizon_assumed } = self.model;
        if horizon_assumed && self.to != Target::Cassandra {
            context.complain("note", DEFAULT_HORIZON_NOTE);
        }
        let options = WriteOptions { with_horizon: !horizon_assumed, decimals: self.decimals };
        write(model, self.to, options, context).map_err(|error| error.in_file(name))
    }
}

fn write(model: Model, target: Target, options: WriteOptions, context: &Context) -> Result<ModelFile> {
    match (target, model.pomdp()) {
        (Target::Cassandra, _) => {
            let written = model.cassandra(options)?;
            for warning in &written.warnings {
                context.complain("warning", warning);
            }
            if let Some(note) = &written.note {
                context.complain("note", note);
            }
            Ok(ModelFile(written.text))
        }
        (Target::Psr, Some(pomdp)) => {
            if pomdp.silent_start || pomdp.reward.is_latent() || pomdp.minimise || !pomdp.discount.is_one() {
                return Err(Error::new(
                    "psr/1 cannot hold this model: it has no silent start, latent reward, cost or discount",
                ));
            }
            let reward = pomdp.reward.observed.clone();
            let psr = Analysis::new(model, context.budget())
                .psr()
                .cloned()
                .map_err(|why| Error::new(format!("the operators were not computed: {why}")))?;
            Ok(ModelFile(Model::from(Psr { reward, ..psr }).to_json()))
        }
        _ => Ok(ModelFile(model.to_json())),
    }
}
