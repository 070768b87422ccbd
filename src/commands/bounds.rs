//! `bounds`.

use super::families::{self, Named};
use super::input::{Choices, Reading};
use super::keywords::Keywords;
use super::layout::Layout;
use super::session::Session;
use crate::base::error::{Error, Result};
use crate::bounds;
use crate::jobs::Status;
use crate::jobs::bounds::Request;
use crate::jobs::input::Source;
use crate::report;
use itertools::Itertools;
use std::path::{Path, PathBuf};

#[cfg_attr(feature = "cli", derive(clap::Args))]
pub struct Accuracy {
    /// How far from optimal the learned policy may be, in the model's own units [default: 1/10]
    #[cfg_attr(feature = "cli", arg(long, value_name = "E", allow_hyphen_values = true))]
    epsilon: Option<String>,
    /// The probability of failure [default: 1/20]
    #[cfg_attr(feature = "cli", arg(long, value_name = "D", allow_hyphen_values = true))]
    delta: Option<String>,
    /// The number of models in the learner's class, such as 1e400 [default: all tabular models of this shape]
    #[cfg_attr(feature = "cli", arg(long, value_name = "N", allow_hyphen_values = true, conflicts_with = "class"))]
    class_size: Option<String>,
    /// Also give the ε that this many episodes buy
    #[cfg_attr(feature = "cli", arg(long, value_name = "N", allow_hyphen_values = true))]
    episodes: Option<String>,
}

impl Accuracy {
    pub fn from_keywords(given: &mut Keywords) -> Self {
        given.conflict("class_size", &["class"]);
        Self {
            epsilon: given.word("--epsilon <E>"),
            delta: given.word("--delta <D>"),
            class_size: given.word("--class-size <N>"),
            episodes: given.word("--episodes <N>"),
        }
    }

    pub fn pairs(&self) -> Vec<String> {
        let flags =
            [("epsilon", &self.epsilon), ("delta", &self.delta), ("F", &self.class_size), ("episodes", &self.episodes)];
        flags.into_iter().filter_map(|(key, value)| Some(format!("{key}={}", value.as_ref()?))).collect()
    }
}

/// A first word that is no `key=value` pair, or that names a file, is the model.
pub fn split<'a>(words: &'a [String], session: &Session) -> (Option<&'a Path>, &'a [String]) {
    match words.split_first() {
        Some((first, rest))
            if !first.contains('=')
                || session.is_file(Path::new(first))
                || families::split(Path::new(first)).is_some() =>
        {
            (Some(Path::new(first)), rest)
        }
        _ => (None, words),
    }
}

/// The options of a command that takes keys, and perhaps a model.
#[cfg_attr(feature = "cli", derive(clap::Args))]
pub struct Options {
    /// Set your own bounds beside ours: those of FILE.lemma or a paper's folder, or the one of FILE.lemma:NAME or an id; repeat it for each
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    pub bound: Vec<PathBuf>,
    #[cfg_attr(feature = "cli", command(flatten))]
    pub accuracy: Accuracy,
    #[cfg_attr(feature = "cli", command(flatten))]
    pub reading: Reading,
    #[cfg_attr(feature = "cli", command(flatten))]
    pub choices: Choices,
    #[cfg_attr(feature = "cli", command(flatten))]
    pub layout: Layout,
}

impl Options {
    pub fn from_keywords(given: &mut Keywords) -> Self {
        Self {
            bound: given.paths("--bound <FILE>"),
            accuracy: Accuracy::from_keywords(given),
            reading: Reading::from_keywords(given),
            choices: Choices::from_keywords(given),
            layout: Layout::from_keywords(given),
        }
    }

    /// Without a model, the choices for one are refused.
    pub fn request(&self, path: Option<&Path>, keys: &[String], session: &Session) -> Result<Request> {
        let (Named { family, bounds: own }, other) = Named::with_bounds(path, &self.bound, session)?;
        let source = match (family, other) {
            (Some(family), _) => Some(Source::Family(family)),
            (None, Some(path)) => Some(self.reading.source(path, session)?),
            (None, None) if self.reading.horizon.is_some() || self.choices.read(&self.reading, session)?.is_given() => {
                return Err(Error::new(
                    "--horizon, --m, --tests, --window, --prior and --class need a model; without one, use keys such as H=7 m=2 L=2",
                ));
            }
            (None, None) => None,
        };
        let model = source.zip(Some(self.choices.read(&self.reading, session)?));
        Ok(Request { model, horizon: self.reading.steps()?, keys: keys.to_vec(), accuracy: self.accuracy.pairs(), own })
    }
}

fn bounds_help() -> String {
    let keys = bounds::KEYS.iter().map(|(key, _, about)| format!("  {key:<10} {about}")).join("\n");
    format!(
        "Keys, which replace or override the model's constants:\n{keys}\n\nExamples:\n  pomcheck bounds lock --class-size 8\n  pomcheck bounds H=7 A=10 L=2 d=3 --class-size 1e6 --episodes 1e20\n  pomcheck bounds mine.lemma:noisy eps=1/4 --bound theorem.lemma"
    )
}

/// Evaluate every bound of both papers, for a model or for parameters alone
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[cfg_attr(feature = "cli", command(after_help = bounds_help()))]
pub struct Bounds {
    /// A model, if there is one, and then keys
    #[cfg_attr(feature = "cli", arg(value_name = "[MODEL] KEY=VALUE", required = true))]
    words: Vec<String>,
    #[cfg_attr(feature = "cli", command(flatten))]
    options: Options,
}

impl Bounds {
    pub fn from_keywords(given: &mut Keywords) -> Self {
        given.require(&["MODEL", "KEYS"], "<[MODEL] KEY=VALUE>...");
        Self { words: [given.words("<MODEL>"), given.words("<KEYS>")].concat(), options: Options::from_keywords(given) }
    }

    pub fn run(self, session: &Session) -> Result<Status> {
        let (path, keys) = split(&self.words, session);
        let found = self.options.request(path, keys, session)?.run(session)?;
        let summary = || report::summary::bounds(&found, &session.style).text();
        self.options.layout.print_summary(
            session,
            || report::bounds::json(&found),
            || session.offering_more(summary(), "To see every bound, with its inputs, factors and errata"),
            || report::bounds::document(&found, &session.style),
            || report::bounds::csv(&found.bounds),
        )?;
        Ok(Status::Done)
    }
}
