//! `analyze`.

use super::bounds::Accuracy;
use super::certificate::write_certificate;
use super::input::{Choices, MODEL_HELP, Reading, non_negative, positive};
use super::keywords::Keywords;
use super::layout::Layout;
use super::outputs;
use super::session::Session;
use crate::base::error::Result;
use crate::bounds::Query;
use crate::exact::Q;
use crate::jobs::Status;
use crate::jobs::analyze::{Request, SECTIONS, Selection};
use crate::report;
use crate::solve::quantities::QUANTITIES;
use itertools::Itertools;
use std::path::PathBuf;

fn only_help() -> String {
    format!("Compute only these: {}", QUANTITIES.iter().map(|quantity| quantity.name).chain(SECTIONS).join(", "))
}

/// Report a model's value, ranks, α, γ and windows, the lemmas' verdicts on it, and the bounds
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[cfg_attr(
    feature = "cli",
    command(after_help = "Examples:
  pomcheck analyze tiger
  pomcheck analyze maze.pomdp --horizon 4 --only psr_rank,alpha --json
  pomcheck analyze lock --window 2 --html lock.html --certificate lock.cert.json")
)]
pub struct Analyze {
    #[cfg_attr(feature = "cli", arg(help = MODEL_HELP))]
    model: PathBuf,
    #[cfg_attr(feature = "cli", arg(long, value_name = "FIELD,...", value_delimiter = ',', help = only_help()))]
    only: Vec<String>,
    #[cfg_attr(feature = "cli", command(flatten))]
    reading: Reading,
    #[cfg_attr(feature = "cli", command(flatten))]
    choices: Choices,
    /// Also find the least window whose belief error is at most E
    #[cfg_attr(feature = "cli", arg(long, value_name = "E", value_parser = non_negative, allow_negative_numbers = true))]
    belief_tolerance: Option<Q>,
    /// Also find a G-optimal design for each step, proved within a factor 1 + U of the best
    #[cfg_attr(feature = "cli", arg(long, value_name = "U", value_parser = positive, allow_negative_numbers = true))]
    design: Option<Q>,
    #[cfg_attr(feature = "cli", command(flatten))]
    accuracy: Accuracy,
    /// Write evidence for the value, ranks, α and γ, which `verify` replays
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    certificate: Option<PathBuf>,
    /// Write the report as one web page, with heat maps and a plot
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    html: Option<PathBuf>,
    #[cfg_attr(feature = "cli", command(flatten))]
    layout: Layout,
}

impl Analyze {
    pub fn from_keywords(given: &mut Keywords) -> Self {
        given.require(&["MODEL"], "<MODEL>");
        Self {
            model: given.path("<MODEL>").unwrap_or_default(),
            only: given.list("--only <FIELD,...>", str::parse),
            reading: Reading::from_keywords(given),
            choices: Choices::from_keywords(given),
            belief_tolerance: given.one("--belief-tolerance <E>", non_negative),
            design: given.one("--design <U>", positive),
            accuracy: Accuracy::from_keywords(given),
            certificate: given.path("--certificate <FILE>"),
            html: given.path("--html <FILE>"),
            layout: Layout::from_keywords(given),
        }
    }

    pub fn run(self, session: &Session) -> Result<Status> {
        let (only, query) = (Selection::parse(&self.only)?, Query::parse(&self.accuracy.pairs())?);
        let model = self.reading.load(&self.model, session)?;
        outputs::prepare(&[&self.certificate, &self.html], self.choices.files().chain([&self.model]), session)?;
        let request = Request {
            model,
            only: only.clone(),
            choices: self.choices.read(&self.reading, session)?,
            query,
            belief_tolerance: self.belief_tolerance,
            design_tolerance: self.design,
            plots_windows: self.html.is_some(),
            will_certify: self.certificate.is_some(),
        };
        let survey = request.run(session)?;
        let summary = || report::summary::analysis(&survey, &session.style).text();
        let purpose = match survey.is_selection {
            true => "To see every witness and note",
            false => "To see every constant, witness, verdict and bound",
        };
        self.layout.print_summary(
            session,
            || report::analysis::json(&survey),
            || session.offering_more(summary(), purpose),
            || report::analysis::document(&survey, &session.style),
            || report::analysis::csv(&survey),
        )?;
        if let Some(path) = &self.html {
            session.write(path, &report::html::page(&survey, &session.style))?;
        }
        if let Some(path) = &self.certificate {
            write_certificate(path, survey.analysis(), &|field| only.includes(field), session)?;
        }
        let status = survey.status();
        session.discard(survey);
        Ok(status)
    }
}
