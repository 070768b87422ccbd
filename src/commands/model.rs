//! `model` and `convert`.

use super::families;
use super::input::{MODEL_HELP, Reading};
use super::keywords::Keywords;
use super::session::Session;
use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::jobs::Status;
use crate::jobs::input::horizon_pair;
use crate::jobs::model::{self, Family, ModelFile, Target};
use crate::model::families::FAMILIES;
use itertools::Itertools;
use std::path::{Path, PathBuf};

const TARGETS: &[(Target, &str)] = &[
    (Target::Json, "pomdp/1, or psr/1 for a PSR"),
    (Target::Cassandra, ""),
    (Target::Psr, "psr/1, with the projected operators for the least core futures; latent states are dropped"),
];

fn require_one_format(target: Target, session: &Session) -> Result<()> {
    if target == Target::Cassandra && session.global.json {
        return Err(Error::new("--json and --to cassandra ask for different formats"));
    }
    Ok(())
}

fn families_help() -> String {
    let entry = |family: &crate::model::families::Family| {
        let keys = family
            .keys
            .iter()
            .map(|(key, default)| format!("{key}={}", if default.is_empty() { "..." } else { default }))
            .join(" ");
        format!("  {}: {}\n      {keys}", family.name, family.about)
    };
    format!(
        "Families, with their keys and defaults:\n{}\n\nExample:\n  pomcheck model lock p=1/10 horizon=4 actions=3 secret=0,2,1",
        FAMILIES.iter().map(entry).join("\n")
    )
}

/// Print a model from a named or seeded random family, or from your own
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[cfg_attr(feature = "cli", command(after_help = families_help()))]
pub struct Generate {
    /// One of the families below, or your own as FILE.lemma[:NAME]
    family: String,
    /// Values for its keys
    #[cfg_attr(feature = "cli", arg(value_name = "KEY=VALUE"))]
    keys: Vec<String>,
    /// As the key horizon
    #[cfg_attr(feature = "cli", arg(long, value_name = "H"))]
    horizon: Option<usize>,
    /// The format to write
    #[cfg_attr(feature = "cli", arg(long, value_parser = super::input::one_of(TARGETS, Target::name), default_value = Target::default().name(), ignore_case = true))]
    to: Target,
}

impl Generate {
    pub fn from_keywords(given: &mut Keywords) -> Self {
        given.require(&["FAMILY"], "<FAMILY>");
        Self {
            family: given.word("<FAMILY>").unwrap_or_default(),
            keys: given.words("<KEYS>"),
            horizon: given.one("--horizon <H>", str::parse),
            to: given.choice("--to <TO>", TARGETS, Target::name).unwrap_or_default(),
        }
    }

    pub fn run(self, session: &Session) -> Result<Status> {
        require_one_format(self.to, session)?;
        let own = families::family(Path::new(&self.family), session)?;
        let keys = self.keys.into_iter().chain(horizon_pair(self.horizon)).collect();
        let family = own.map_or(Family::BuiltIn(self.family), Family::Own);
        let ModelFile(text) = model::Generate { family, keys, to: self.to }.run(session)?;
        session.print_text(&text)?;
        Ok(Status::Done)
    }
}

/// Print a model in another format, losing nothing, or say why that cannot be done
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[cfg_attr(
    feature = "cli",
    command(
        after_help = "Example:\n  pomcheck convert tiger --to cassandra\n  pomcheck convert tiger --to cassandra --decimals 9"
    )
)]
pub struct Convert {
    #[cfg_attr(feature = "cli", arg(help = MODEL_HELP))]
    model: PathBuf,
    /// The format to write
    #[cfg_attr(feature = "cli", arg(long, value_parser = super::input::one_of(TARGETS, Target::name), default_value = Target::default().name(), ignore_case = true))]
    to: Target,
    /// Round a Cassandra file to this many decimal places, for tools that read no fractions; rows still sum to 1
    #[cfg_attr(feature = "cli", arg(long, value_name = "N"))]
    decimals: Option<usize>,
    #[cfg_attr(feature = "cli", command(flatten))]
    reading: Reading,
}

impl Convert {
    pub fn from_keywords(given: &mut Keywords) -> Self {
        given.require(&["MODEL"], "<MODEL>");
        Self {
            model: given.path("<MODEL>").unwrap_or_default(),
            to: given.choice("--to <TO>", TARGETS, Target::name).unwrap_or_default(),
            decimals: given.one("--decimals <N>", str::parse),
            reading: Reading::from_keywords(given),
        }
    }

    pub fn run(self, session: &Session) -> Result<Status> {
        if self.decimals.is_some() && self.to != Target::Cassandra {
            return Err(Error::new("--decimals needs --to cassandra"));
        }
        if self.decimals.is_some_and(|places| !(1..=limits::DECIMALS).contains(&places)) {
            return Err(Error::new(format!("--decimals must be from 1 to {}", limits::DECIMALS)));
        }
        let model = self.reading.load(&self.model, session)?;
        require_one_format(self.to, session).map_err(|error| error.in_file(&model.name))?;
        let ModelFile(text) = model::Convert { model, to: self.to, decimals: self.decimals }.run(session)?;
        session.print_text(&text)?;
        Ok(Status::Done)
    }
}
