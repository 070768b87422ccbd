//! Reading and writing models, policies and lists of tests.

mod cassandra;
#[cfg(feature = "files")]
pub mod files;
mod foreign;
pub mod json;
mod pomdpx;
mod repair;
pub mod rows;

pub(crate) use cassandra::WriteOptions;

use crate::base::budget::Budget;
use crate::base::error::{Error, Result};
use crate::model::{Kind, Model, check_horizon};
use repair::RoundOff;

/// The horizon of a file that states none.
pub const DEFAULT_HORIZON: usize = 5;
/// How far from 1 the sum of a row may be, unless the user says otherwise.
pub const DEFAULT_TOLERANCE: f64 = 1e-4;

/// How to read a model.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ReadOptions {
    /// The number of actions in an episode, in place of the file's.
    pub horizon: Option<usize>,
    /// Refuse rows that do not sum to exactly 1, instead of repairing those within the tolerance.
    pub strict: bool,
    /// A row within this of summing to 1 is repaired. It stands for its shortest decimal, and is 1e-4 by default.
    pub tolerance: f64,
    pub(crate) round_off: RoundOff,
    /// The time for proving that a PSR's operators give probabilities.
    pub budget: Budget,
}

impl Default for ReadOptions {
    fn default() -> Self {
        Self {
            horizon: None,
            strict: false,
            tolerance: DEFAULT_TOLERANCE,
            round_off: RoundOff::default(),
            budget: Budget::new(std::time::Duration::from_secs(10)),
        }
    }
}

/// A model, and what its reader had to say.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Loaded {
    /// The model.
    pub model: Model,
    /// Every repair made and default taken.
    pub warnings: Vec<String>,
    /// Neither the file nor the options gave a horizon, so it is 5.
    pub horizon_assumed: bool,
}

impl Model {
    /// Reads a JSON, Cassandra or POMDPX model; they are told apart by content.
    ///
    /// # Errors
    /// With the line and cause, for anything that is not a valid model within the limits.
    pub fn parse(text: &str, options: &ReadOptions) -> Result<Loaded> {
        options.horizon.map(check_horizon).transpose()?;
        let text = text.trim_start_matches('\u{feff}');
        Self::parse_known(text, options).map_err(|error| foreign::refusal(text).unwrap_or(error))
    }

    /// Reads the model that a stored result is about, which `is_stored` recognises. Release 0.1.0 repaired the
    /// round-off of floats in another way, so that may be another reading of the same text. If it is neither, this is
    /// [`Model::parse`].
    pub(crate) fn parse_as_stored(
        text: &str,
        options: &ReadOptions,
        is_stored: impl Fn(&Loaded) -> bool,
    ) -> Result<Loaded> {
        let loaded = Self::parse(text, options)?;
        // Every repair leaves a warning.
        if loaded.warnings.is_empty() || is_stored(&loaded) {
            return Ok(loaded);
        }
        let divided = Self::parse(text, &ReadOptions { round_off: RoundOff::Divide, ..*options });
        let Some(mut divided) = divided.ok().filter(is_stored) else { return Ok(loaded) };
        divided
            .warnings
            .push("round-off is repaired as release 0.1.0 did, since the stored result is of that model".to_owned());
        Ok(divided)
    }

    fn parse_known(text: &str, options: &ReadOptions) -> Result<Loaded> {
        if text.trim_start().starts_with('<') {
            return pomdpx::read(text, options);
        }
        // These are no model of any kind, and the JSON reader says best what is wrong with them.
        let start = text.trim_start();
        let is_spoilt = start.is_empty()
            || ["//", "/*", "```json"].iter().any(|mark| start.starts_with(mark)) && text.contains('{');
        if start.starts_with(['{', '[']) || is_spoilt {
            json::read_model(&json::Node::parse(text)?, options)
        } else {
            cassandra::read(text, options)
        }
    }

    /// Reads a model from a file, as [`Model::parse`] does.
    ///
    /// # Errors
    /// With the file, line and cause.
    #[cfg(feature = "files")]
    pub fn load(path: impl AsRef<std::path::Path>, options: &ReadOptions) -> Result<Loaded> {
        files::read_with(path.as_ref(), |text| Self::parse(text, options))
    }

    /// The model as a `pomdp/1` or `psr/1` file.
    pub fn to_json(&self) -> String {
        json::pretty(&json::write_model(self))
    }

    /// A checksum of the whole model, by which a checkpoint knows it.
    pub(crate) fn digest(&self) -> String {
        format!("{:08x}", crc32fast::hash(json::laid_out(&json::write_model(self)).as_bytes()))
    }

    /// The model as a Cassandra file. A number with no finite decimal is written as a fraction, and
    /// the horizon as a comment; this library reads both back.
    ///
    /// # Errors
    /// With the reason, if that format cannot hold the model.
    pub fn to_cassandra(&self) -> Result<String> {
        self.cassandra(WriteOptions { with_horizon: true, decimals: None }).map(|written| written.text)
    }

    pub(crate) fn cassandra(&self, options: WriteOptions) -> Result<cassandra::Written> {
        let written = match &self.0 {
            Kind::Pomdp(pomdp) => cassandra::write(pomdp, options),
            Kind::Psr(_) => Err("a PSR has no latent states".to_owned()),
        };
        written.map_err(|cause| Error::new(format!("the Cassandra format cannot hold this model: {cause}")))
    }
}
