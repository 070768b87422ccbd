//! `check`, whole or in shards.

use super::filtering::Filtering;
use super::input::{Choices, MODEL_HELP, Reading, positive};
use super::keywords::Keywords;
use super::layout::Layout;
use super::searching::Searching;
use super::session::Session;
use super::sharding::{Sharding, print_part};
use super::{lemmas, outputs, papers};
use crate::base::error::{Error, Result};
use crate::exact::Q;
use crate::jobs::check::{Findings, Replay, Request};
use crate::jobs::{Sharded, Status};
use crate::solve::analysis::Claimed;
use itertools::Itertools;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

/// The options of a search.
const NOT_WITH_TEX: [&str; 25] = [
    "paper",
    "status",
    "proof",
    "word",
    "model",
    "random",
    "variants",
    "replay",
    "witness_out",
    "coq",
    "shard",
    "alpha",
    "gamma",
    "rank",
    "m",
    "tests",
    "window",
    "prior",
    "class",
    "horizon",
    "strict",
    "tolerance",
    "format",
    "plot",
    "sampling_only",
];

/// The options that say what to check, which a witness file says itself.
const NOT_WITH_REPLAY: [&str; 8] = ["model", "random", "variants", "shard", "paper", "status", "proof", "word"];

/// Check the papers' statements or your own lemmas, on generated instances or on a model
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[cfg_attr(
    feature = "cli",
    command(after_help = "Examples:
  pomcheck check porl2.lemma-17b porl2.lemma-17b.corrected
  pomcheck check crane.lemma-16 --model lock
  pomcheck check crane.lemma-16:no-alpha --random 500
  pomcheck check --paper crane --status misprint
  pomcheck check mine.lemma other.lemma:main_step
  pomcheck check mine.lemma --tex")
)]
pub struct Check {
    /// Statements, their false variants as ID:VARIANT, FILE.lemma, FILE.lemma:NAME or a paper's folder [default: all statements]
    #[cfg_attr(feature = "cli", arg(value_name = "ID"))]
    ids: Vec<String>,
    #[cfg_attr(feature = "cli", command(flatten))]
    filtering: Filtering,
    #[cfg_attr(feature = "cli", arg(long, help = MODEL_HELP))]
    model: Option<PathBuf>,
    /// Run only N generated instances [default for a lemma file: 2000 to 26000, and more within --budget]
    #[cfg_attr(feature = "cli", arg(long, value_name = "N", conflicts_with = "model"))]
    random: Option<usize>,
    /// Also run the false variants of the statements, which must be refuted
    #[cfg_attr(feature = "cli", arg(long))]
    variants: bool,
    /// Check the instance of a file that --witness-out wrote
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE", conflicts_with = "ids", conflicts_with_all = NOT_WITH_REPLAY))]
    replay: Option<PathBuf>,
    /// Typeset the statements for LaTeX and KaTeX, and check nothing; --verbose also defines their notation
    #[cfg_attr(feature = "cli", arg(long, requires = "ids", conflicts_with_all = NOT_WITH_TEX))]
    tex: bool,
    #[cfg_attr(feature = "cli", command(flatten))]
    searching: Searching,
    #[cfg_attr(feature = "cli", command(flatten))]
    output: Output,
    #[cfg_attr(feature = "cli", command(flatten))]
    sharding: Sharding,
    /// Ask whether the model is α-regular with this α
    #[cfg_attr(feature = "cli", arg(long, requires = "model", value_parser = positive, allow_negative_numbers = true))]
    alpha: Option<Q>,
    /// Ask whether the model is γ-observable with this γ
    #[cfg_attr(feature = "cli", arg(long, requires = "model", value_parser = positive, allow_negative_numbers = true))]
    gamma: Option<Q>,
    /// Ask whether the model has at most this rank
    #[cfg_attr(feature = "cli", arg(long, requires = "model"))]
    rank: Option<NonZeroUsize>,
    #[cfg_attr(feature = "cli", command(flatten))]
    choices: Choices,
    #[cfg_attr(feature = "cli", command(flatten))]
    reading: Reading,
    #[cfg_attr(feature = "cli", command(flatten))]
    layout: Layout,
}

#[cfg_attr(feature = "cli", derive(clap::Args))]
#[cfg_attr(feature = "cli", group(id = "check_output"))]
pub struct Output {
    /// Save each counterexample in this folder, as a file for `check --replay`
    #[cfg_attr(feature = "cli", arg(long, value_name = "FOLDER"))]
    pub witness_out: Option<PathBuf>,
    /// Write a Coq project to this folder: each statement, and a proof of its negation where it is violated
    #[cfg_attr(feature = "cli", arg(long, value_name = "FOLDER"))]
    pub coq: Option<PathBuf>,
    /// Draw the bound on each `constant` against the sizes, as SVG
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    pub plot: Option<PathBuf>,
}

impl Output {
    pub fn from_keywords(given: &mut Keywords) -> Self {
        Self {
            witness_out: given.path("--witness-out <FOLDER>"),
            coq: given.path("--coq <FOLDER>"),
            plot: given.path("--plot <FILE>"),
        }
    }

    pub fn flags(&self) -> [(&'static str, bool); 3] {
        [("witness-out", self.witness_out.is_some()), ("coq", self.coq.is_some()), ("plot", self.plot.is_some())]
    }

    pub fn show(&self, found: &Findings, layout: Layout, session: &Session) -> Result<Status> {
        if let Some(folder) = &self.witness_out {
            outputs::write_in(folder, found.witness_files(), session)?;
        }
        match (&self.plot, found.plot()) {
            (Some(path), Some(plot)) => session.write(path, &plot.svg())?,
            (Some(_), None) => session.complain("warning", "there is no plot: no `constant` has a bound at any size"),
            (None, _) => {}
        }
        let style = &session.style;
        let text = || session.offering_more(found.text(style), "To see every verdict, note and instance");
        layout.print_typeset(session, || found.json(), text, || found.latex(style), || found.grid(style))?;
        if let Some(folder) = &self.coq {
            super::coq::write(folder, found.coq_project(session)?, session)?;
        }
        Ok(found.status())
    }
}

impl Check {
    pub fn from_keywords(given: &mut Keywords) -> Self {
        given.conflict("random", &["model"]);
        given.conflict("replay", &["ID"]);
        given.conflict("replay", &NOT_WITH_REPLAY);
        given.conflict("tex", &NOT_WITH_TEX);
        given.requires("tex", "ID");
        ["alpha", "gamma", "rank"].into_iter().for_each(|constant| given.requires(constant, "model"));
        Self {
            ids: given.words("[ID]..."),
            filtering: Filtering::from_keywords(given),
            model: given.path("--model <MODEL>"),
            random: given.one("--random <N>", str::parse),
            variants: given.switch("--variants"),
            replay: given.path("--replay <FILE>"),
            tex: given.switch("--tex"),
            searching: Searching::from_keywords(given),
            output: Output::from_keywords(given),
            sharding: Sharding::from_keywords(given),
            alpha: given.one("--alpha <ALPHA>", positive),
            gamma: given.one("--gamma <GAMMA>", positive),
            rank: given.one("--rank <RANK>", str::parse),
            choices: Choices::from_keywords(given),
            reading: Reading::from_keywords(given),
            layout: Layout::from_keywords(given),
        }
    }

    pub fn run(self, session: &Session) -> Result<Status> {
        if self.tex {
            return super::tex::print(&self.ids, session);
        }
        if self.model.is_none()
            && (self.reading.horizon.is_some() || self.choices.read(&self.reading, session)?.is_given())
        {
            return Err(Error::new(
                "--horizon, --m, --tests, --window, --prior and --class describe a model, so they need --model",
            ));
        }
        outputs::prepare_folder(&self.output.witness_out, session)?;
        outputs::prepare_folder(&self.output.coq, session)?;
        let inputs = self.ids.iter().map(PathBuf::from).chain(self.model.clone()).chain(self.replay.clone());
        outputs::prepare(&[&self.output.plot], inputs, session)?;
        if let Some(path) = &self.replay {
            return self.output.show(&Replay(session.read(path)?).run(session)?, self.layout, session);
        }
        match self.request(session)?.run(session)? {
            Sharded::Whole(found) => self.output.show(&found, self.layout, session),
            Sharded::Part(file) => print_part(&file, session),
        }
    }

    fn request(&self, session: &Session) -> Result<Request> {
        let shard = self.sharding.without(&[&self.output.flags()[..], &self.layout.flags()].concat())?;
        let lemmas = lemmas::among(&self.ids, self.model.is_some(), session)?;
        let folders = self.ids.iter().unique().filter(|id| papers::is_paper(id));
        let papers = folders.map(|id| papers::read(Path::new(id), session)).try_collect()?;
        let named = self.ids.iter().filter(|id| lemmas::split(id).is_none() && !papers::is_paper(id));
        let ids = named.map(|id| papers::named(id, session)).try_collect()?;
        let model = self.model.as_ref().map(|path| self.reading.load(path, session)).transpose()?;
        Ok(Request {
            ids,
            papers,
            lemmas,
            filter: self.filtering.filter(),
            variants: self.variants,
            model: model.zip(Some(self.choices.read(&self.reading, session)?)),
            claimed: Claimed {
                alpha: self.alpha.clone(),
                gamma: self.gamma.clone(),
                rank: self.rank.map(NonZeroUsize::get),
            },
            searching: self.searching.with(self.random),
            shard,
        })
    }
}
