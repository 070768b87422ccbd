//! `claims` and `check`.

use super::input::{Choices, MODEL_HELP, Reading, positive};
use super::session::{Exit, Layout, Session};
use crate::analysis::{Analysis, Claimed, Settings};
use crate::checks::harness::{self, Form};
use crate::checks::{self, Report, Verdict};
use crate::error::{Error, Result};
use crate::exact::Q;
use crate::format::files;
use crate::{claims, report};
use itertools::Itertools;
use serde_json::json;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// List the papers' statements, or show one with its status and what rests on it
#[derive(clap::Args)]
#[command(after_help = "Example:\n  pomcheck claims porl2.lemma-17b")]
pub struct Claims {
    /// A statement, such as crane.lemma-16
    id: Option<String>,
    #[command(flatten)]
    layout: Layout,
}

impl Claims {
    pub fn run(self, session: &Session) -> Result<Exit> {
        let chosen = self.id.as_deref().map(claims::find).transpose()?;
        let shown = chosen.map_or_else(|| claims::all().iter().collect(), |claim| vec![claim]);
        let text = || chosen.map_or_else(|| report::claims::list(&shown), report::claims::one);
        self.layout.print_table(session, || report::claims::json(&shown), text, || report::claims::grid(&shown))?;
        Ok(Exit::Done)
    }
}

/// Check statements on stored witnesses and generated instances, or on a model
#[derive(clap::Args)]
#[command(after_help = "Examples:
  pomcheck check porl2.lemma-17b porl2.lemma-17b.corrected
  pomcheck check crane.lemma-16 --model lock
  pomcheck check crane.lemma-16:no-alpha --random 500")]
pub struct Check {
    /// Statements, or their false variants as ID:VARIANT [default: all statements]
    #[arg(value_name = "ID")]
    ids: Vec<String>,
    #[arg(long, help = MODEL_HELP)]
    model: Option<PathBuf>,
    /// Run only N generated instances
    #[arg(long, value_name = "N", conflicts_with = "model")]
    random: Option<usize>,
    /// Also run the false variants of the statements, which must be refuted
    #[arg(long)]
    variants: bool,
    /// Check the instance of a witness/1 file
    #[arg(long, value_name = "FILE", conflicts_with_all = ["ids", "model", "random", "variants"])]
    replay: Option<PathBuf>,
    /// Save each counterexample in this folder, as a file for --replay
    #[arg(long, value_name = "FOLDER")]
    witness_out: Option<PathBuf>,
    /// Ask whether the model is α-regular with this α
    #[arg(long, requires = "model", value_parser = positive, allow_negative_numbers = true)]
    alpha: Option<Q>,
    /// Ask whether the model is γ-observable with this γ
    #[arg(long, requires = "model", value_parser = positive, allow_negative_numbers = true)]
    gamma: Option<Q>,
    /// Ask whether the model has at most this rank
    #[arg(long, requires = "model")]
    rank: Option<NonZeroUsize>,
    #[command(flatten)]
    choices: Choices,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    layout: Layout,
}

fn form(name: &str) -> Result<Form<'static>> {
    match name.split_once(':') {
        Some((id, variant)) => checks::find(id)?.variant(variant).map_err(Error::new),
        None => Ok(checks::find(name)?.statement()),
    }
}

impl Check {
    pub fn run(self, session: &Session) -> Result<Exit> {
        let everything = self.ids.is_empty() && self.replay.is_none();
        if self.model.is_none() && (self.choices.is_given() || self.reading.horizon.is_some()) {
            return Err(Error::new(
                "--horizon, --m, --tests, --window, --prior and --class describe a model, so they need --model",
            ));
        }
        let reports = match (&self.replay, &self.model) {
            (Some(path), _) => vec![session.read_with(path, |text| harness::replay(text, &session.budget()))?],
            (None, Some(path)) => self.on_model(path, session)?,
            (None, None) => self.on_generated(session)?,
        };
        if let Some(folder) = &self.witness_out {
            save_witnesses(&reports, folder)?;
        }
        let unchecked = claims::all()
            .iter()
            .filter(|claim| everything && self.model.is_none() && checks::find(&claim.id).is_err())
            .collect_vec();
        let undecided = reports
            .iter()
            .filter(|report| report.verdict == Verdict::Undecided)
            .map(report::checks::name)
            .collect_vec();
        let json = || {
            let (checks, unchecked) = (
                reports.iter().map(report::checks::json).collect_vec(),
                unchecked.iter().map(|claim| &claim.id).collect_vec(),
            );
            json!({"format": "check/1", "checks": checks, "unchecked": unchecked, "undecided": undecided})
        };
        let text = || report::checks::text(&reports, &unchecked, !everything, &session.style);
        self.layout.print_table(session, json, text, || report::checks::grid(&reports, &session.style))?;
        Ok(
            match reports.iter().any(|report| report.contradicts || !everything && report.verdict == Verdict::Violated)
            {
                true => Exit::Violated,
                false if undecided.is_empty() => Exit::Done,
                false => Exit::Undecided,
            },
        )
    }

    fn forms(&self) -> Result<Vec<Form<'static>>> {
        let every = checks::all()
            .iter()
            .filter(|check| self.model.is_none() || check.takes_model)
            .map(harness::Check::statement);
        let named = if self.ids.is_empty() {
            every.collect()
        } else {
            self.ids.iter().map(|name| form(name)).collect::<Result<Vec<_>>>()?
        };
        let with_variants = |form: Form<'static>| {
            [form].into_iter().chain(form.check.variants().filter(move |_| self.variants && form.variant.is_none()))
        };
        Ok(named.into_iter().flat_map(with_variants).collect())
    }

    fn on_generated(&self, session: &Session) -> Result<Vec<Report>> {
        let (forms, seed, budget) =
            (self.forms()?, session.global.seed, session.budget_until(95, Duration::from_secs(600)));
        Ok(session.with_progress(Some(forms.len()), |bar| {
            let run = |form: &Form| {
                bar.set_message(form.check.claim.id.clone());
                let report = match self.random {
                    Some(count) => form.on_random(count, seed, &budget),
                    None => form.by_default(form.check.instances, seed, &budget),
                };
                bar.inc(1);
                report
            };
            forms.iter().map(run).collect()
        }))
    }

    fn on_model(&self, path: &Path, session: &Session) -> Result<Vec<Report>> {
        let (forms, loaded) = (self.forms()?, self.reading.load(path, session)?);
        let given = [self.alpha.is_some(), self.gamma.is_some(), self.rank.is_some()];
        for ((flag, readers), _) in checks::CLAIMED_IN.iter().zip(given).filter(|(_, is_given)| *is_given) {
            if !forms.iter().any(|form| readers.contains(&&*form.check.claim.id)) {
                return Err(Error::new(format!(
                    "none of these checks reads --{flag}; it is for {}",
                    readers.join(", ")
                )));
            }
        }
        if loaded.horizon_assumed {
            session.complain("note", super::input::DEFAULT_HORIZON_NOTE);
        }
        let claimed =
            Claimed { alpha: self.alpha.clone(), gamma: self.gamma.clone(), rank: self.rank.map(NonZeroUsize::get) };
        let searches = Some(session.budget_until(50, super::session::DEFAULT_BUDGET));
        let settings = Settings { claimed, searches, ..self.choices.settings(&loaded.model, &self.reading, session)? };
        let analysis = Analysis::with(loaded.model, session.budget(), settings);
        Ok(session.with_progress(None, |_| checks::on_model::run_all(&forms, &analysis, session.global.seed)))
    }
}

fn save_witnesses(reports: &[Report], folder: &Path) -> Result<()> {
    std::fs::create_dir_all(folder)
        .map_err(|cause| Error::new(format!("cannot be made: {cause}")).in_file(folder.display()))?;
    for report in reports {
        if let Some(text) = report.witness_file() {
            files::write(&folder.join(format!("{}.json", report::checks::name(report).replace(':', "_"))), &text)?;
        }
    }
    Ok(())
}
