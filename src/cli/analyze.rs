//! `analyze`, `value` and `verify`.

use super::bounds::Accuracy;
use super::input::{Choices, MODEL_HELP, Reading, non_negative, positive};
use super::session::{DEFAULT_BUDGET, Exit, Layout, Session, complain};
use crate::analysis::{Analysis, Settings};
use crate::certify::certify;
use crate::error::{Error, Result};
use crate::exact::Q;
use crate::format::{ReadOptions, files, json};
use crate::model::Policy;
use crate::quantities::{self, QUANTITIES};
use crate::report::{self, analysis::Subject};
use crate::survey::{Request, Survey};
use itertools::Itertools;
use std::path::{Path, PathBuf};

const SECTIONS: [&str; 2] = ["checks", "bounds"];

fn only_help() -> String {
    format!("Compute only these: {}", QUANTITIES.iter().map(|quantity| quantity.name).chain(SECTIONS).join(", "))
}

/// Report a model's value, ranks, α, γ and windows, the lemmas' verdicts on it, and the bounds
#[derive(clap::Args)]
#[command(after_help = "Examples:
  pomcheck analyze tiger
  pomcheck analyze maze.pomdp --horizon 4 --only psr_rank,alpha --json
  pomcheck analyze lock --window 2 --html lock.html --certificate lock.cert.json")]
pub struct Analyze {
    #[arg(help = MODEL_HELP)]
    model: PathBuf,
    #[arg(long, value_name = "FIELD,...", value_delimiter = ',', help = only_help())]
    only: Vec<String>,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    choices: Choices,
    /// Also find the least window whose belief error is at most E
    #[arg(long, value_name = "E", value_parser = non_negative, allow_negative_numbers = true)]
    belief_tolerance: Option<Q>,
    /// Also find a G-optimal design for each step, proved within a factor 1 + U of the best
    #[arg(long, value_name = "U", value_parser = positive, allow_negative_numbers = true)]
    design: Option<Q>,
    #[command(flatten)]
    accuracy: Accuracy,
    /// Write evidence for the value, ranks, α and γ, which `verify` replays
    #[arg(long, value_name = "FILE")]
    certificate: Option<PathBuf>,
    /// Write the report as one web page, with heat maps and a plot
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    #[command(flatten)]
    layout: Layout,
}

/// The share of the budget for computing; the rest is for a certificate, if one is wanted.
fn working_percent(certificate: Option<&PathBuf>) -> u32 {
    if certificate.is_some() { 50 } else { 90 }
}

fn write_certificate(path: &Path, analysis: &Analysis, wants: impl Fn(&str) -> bool, session: &Session) -> Result<()> {
    let (certificate, missing) = session.with_progress(None, |_| certify(analysis, wants, &session.budget()));
    for (field, why) in missing {
        complain("warning", &format!("the certificate leaves out {field}: {why}"));
    }
    let is_interval = |field: &str| {
        certificate
            .claims
            .iter()
            .any(|(name, ranges)| *name == field && ranges.iter().any(|range| range.lower != range.upper))
    };
    for field in ["value", "gamma"].into_iter().filter(|field| is_interval(field)) {
        complain("note", &format!("the certificate proves an interval for {field}; `pomcheck verify` shows it"));
    }
    files::write(path, &json::pretty(&json::write_certificate(&certificate)))
}

impl Analyze {
    pub fn run(self, session: &Session) -> Result<Exit> {
        let mut names = Vec::new();
        for name in &self.only {
            let found = quantities::find(name)
                .map(|quantity| quantity.name)
                .or(SECTIONS.into_iter().find(|section| section.eq_ignore_ascii_case(name.trim())));
            names.push(found.map_or_else(|| quantities::not_found(name, SECTIONS), Ok)?);
        }
        // A figure brings along its steps, and the length that it is for.
        let companions = [
            ("alpha", "m"),
            ("alpha", "alpha_per_step"),
            ("gamma", "gamma_per_step"),
            ("gamma", "gamma_per_action"),
            ("revealing", "revealing_length"),
        ];
        let wants = |name: &str| {
            let with_window = name == "window"
                && ["belief_error", "prediction_error", "window_value", "value_gap"]
                    .iter()
                    .any(|other| names.contains(other));
            names.is_empty()
                || names.contains(&name)
                || with_window
                || companions.iter().any(|(main, also)| *also == name && names.contains(main))
        };
        let (query, loaded) = (self.accuracy.query(&[])?, self.reading.load(&self.model, session)?);
        [&self.certificate, &self.html]
            .into_iter()
            .flatten()
            .try_for_each(|path| session.prepare_output(path, &self.model))?;
        let percent = working_percent(self.certificate.as_ref());
        let searches = SECTIONS.into_iter().any(wants).then(|| session.budget_until(percent * 9 / 10, DEFAULT_BUDGET));
        let walks = names.is_empty().then(|| session.budget_until(percent / 4, DEFAULT_BUDGET));
        let settings = Settings { searches, walks, ..self.choices.settings(&loaded.model, &self.reading, session)? };
        let analysis = Analysis::with(loaded.model, session.budget_until(percent, DEFAULT_BUDGET), settings);
        let request = Request {
            quantities: QUANTITIES.iter().filter(|quantity| wants(quantity.name)).collect(),
            checks: wants("checks"),
            bounds: wants("bounds").then_some(&query),
            belief_tolerance: self.belief_tolerance.as_ref(),
            design_tolerance: self.design.as_ref(),
            windows: self.html.is_some() && wants("belief_error"),
            seed: session.global.seed,
        };
        let survey = session.with_progress(None, |_| Survey::run(&analysis, &request));
        let subject = Subject {
            name: &files::display(&self.model),
            analysis: &analysis,
            horizon_assumed: loaded.horizon_assumed,
        };
        let document = || report::analysis::document(&subject, &survey, &session.style);
        self.layout.print(
            session,
            || report::analysis::json(&subject, &survey),
            document,
            || report::analysis::csv(&survey),
        )?;
        if let Some(path) = &self.html {
            files::write(path, &report::html::page(&subject, &survey, &session.style))?;
        }
        if let Some(path) = &self.certificate {
            write_certificate(path, &analysis, wants, session)?;
        }
        let exit =
            if survey.checks.iter().flatten().any(|report| report.contradicts) { Exit::Violated } else { Exit::Done };
        // The process is about to end, and freeing millions of numbers would only delay that.
        drop(survey);
        std::mem::forget(analysis);
        Ok(exit)
    }
}

/// Compute the optimal value, or that of a policy
#[derive(clap::Args)]
#[command(after_help = "Examples:
  pomcheck value tiger --horizon 20 --policy-out policy.json
  pomcheck value tiger --horizon 20 --policy policy.json")]
pub struct Value {
    #[arg(help = MODEL_HELP)]
    model: PathBuf,
    #[command(flatten)]
    reading: Reading,
    /// Evaluate this policy/1 file instead
    #[arg(long, value_name = "FILE", conflicts_with_all = ["policy_out", "certificate"])]
    policy: Option<PathBuf>,
    /// Write an optimal policy or, if the value is an interval, one that attains its worse end
    #[arg(long, value_name = "FILE")]
    policy_out: Option<PathBuf>,
    /// Write evidence for the optimal value, which `verify` replays
    #[arg(long, value_name = "FILE")]
    certificate: Option<PathBuf>,
}

impl Value {
    pub fn run(self, session: &Session) -> Result<Exit> {
        let loaded = self.reading.load(&self.model, session)?;
        [&self.certificate, &self.policy_out]
            .into_iter()
            .flatten()
            .try_for_each(|path| session.prepare_output(path, &self.model))?;
        let policy = self
            .policy
            .as_ref()
            .map(|path| files::read_with(path, |text| Policy::parse(text, &loaded.model)))
            .transpose()?;
        let analysis = Analysis::new(
            loaded.model,
            session.budget_until(working_percent(self.certificate.as_ref()), DEFAULT_BUDGET),
        );
        let value = session.with_progress(None, |_| {
            policy.as_ref().map_or_else(|| Ok(analysis.value()), |policy| analysis.value_of(policy))
        })?;
        let subject = Subject {
            name: &files::display(&self.model),
            analysis: &analysis,
            horizon_assumed: loaded.horizon_assumed,
        };
        session
            .print(|| subject.value_json(&value), || subject.value_text(&value, policy.is_some(), &session.style))?;
        if let Some(path) = &self.policy_out {
            match analysis.optimal_policy() {
                Ok(policy) => files::write(path, &policy.to_json())?,
                Err(why) => complain("warning", &format!("no policy was written: {why}")),
            }
        }
        if let Some(path) = &self.certificate {
            write_certificate(path, &analysis, |field| field == "value", session)?;
        }
        std::mem::forget(analysis);
        Ok(if value.is_ok() { Exit::Done } else { Exit::Undecided })
    }
}

/// Replay a certificate, and say which bounds it proves
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  pomcheck value tiger --certificate tiger.cert.json\n  pomcheck verify tiger.cert.json --model tiger"
)]
pub struct Verify {
    /// A certificate/1 file
    file: PathBuf,
    /// Also confirm that the certificate is about this model
    #[arg(long)]
    model: Option<PathBuf>,
    #[command(flatten)]
    reading: Reading,
}

impl Verify {
    pub fn run(self, session: &Session) -> Result<Exit> {
        let budget = session.budget_until(95, 6 * DEFAULT_BUDGET);
        let certificate = files::read_with(&self.file, |text| {
            json::read_certificate(text, &ReadOptions { budget, ..ReadOptions::default() })
        })?;
        if self.model.is_none() && self.reading.horizon.is_some() {
            return Err(Error::new("--horizon describes a model, so it needs --model"));
        }
        let expected = self
            .model
            .as_ref()
            .map(|path| self.reading.load_or(path, certificate.model.horizon(), session))
            .transpose()?;
        let mut verification = session.with_progress(None, |_| certificate.verify(&budget));
        if expected.is_some_and(|expected| !expected.is_same_process(&certificate.model)) {
            verification.faults.insert(0, "the certificate is about another model, or another horizon".to_owned());
        }
        session.print(
            || report::verification::json(&certificate, &verification),
            || report::verification::text(&certificate, &verification, &session.style),
        )?;
        Ok(match (verification.faults.is_empty(), verification.undecided.is_empty()) {
            (false, _) => Exit::Violated,
            (true, false) => Exit::Undecided,
            (true, true) => Exit::Done,
        })
    }
}
