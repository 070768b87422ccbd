//! `analyze`. Its parts are computed side by side, so that no slow one holds back another.

use super::bounds::Bounds;
use super::certificate::working_percent;
use super::input::{Choices, NamedModel};
use super::{Context, DEFAULT_BUDGET, Status, Subject};
use crate::base::budget::Decided;
use crate::base::error::Result;
use crate::base::workers::{HAS_THREADS, beside};
use crate::bounds::{self, Query};
use crate::checks::{self, Report};
use crate::exact::{Interval, Q, Z, ratio, sparse};
use crate::model::Trace;
use crate::solve::analysis::{Analysis, Settings};
use crate::solve::belief::design::Design;
use crate::solve::belief::step_errors;
use crate::solve::numerical_rank;
use crate::solve::quantities::{self, Figure, QUANTITIES, Quantity};
use crate::solve::structure::core_tests::Catalogue;
use itertools::Itertools;
use std::sync::Arc;
use std::time::Duration;

/// Entries in all the core matrices that are shown.
const MOST_SHOWN_ENTRIES: usize = 4_000;
const MOST_WINDOWS_PLOTTED: usize = 8;
/// The core matrices get this much time even after the budget has ended.
const TIME_FOR_MATRICES: Duration = Duration::from_millis(100);

/// Without threads, each quantity has one of this many shares of the time that is left.
const SHARES: usize = 4;

/// The parts of an analysis that are no quantities.
pub const SECTIONS: [&str; 2] = ["checks", "bounds"];

/// The quantities and sections that were named. With none, it is the usual analysis.
#[derive(Clone, Default)]
pub struct Selection(Vec<&'static str>);

impl Selection {
    pub fn parse(names: &[String]) -> Result<Self> {
        let with_companions = |name: &String| match quantities::find(name) {
            Some(quantity) => Ok([&[quantity.name], quantity.companions].concat()),
            None => match SECTIONS.into_iter().find(|section| section.eq_ignore_ascii_case(name.trim())) {
                Some(section) => Ok(vec![section]),
                None => quantities::not_found(name, SECTIONS),
            },
        };
        names.iter().map(with_companions).flatten_ok().try_collect().map(Self)
    }

    pub fn includes(&self, name: &str) -> bool {
        self.0.contains(&name)
            || self.0.is_empty() && !quantities::find(name).is_some_and(|quantity| quantity.on_request)
    }
}

pub struct Request {
    pub model: NamedModel,
    pub only: Selection,
    pub choices: Choices,
    /// What the bounds are asked.
    pub query: Query,
    pub belief_tolerance: Option<Q>,
    pub design_tolerance: Option<Q>,
    /// Also find the belief error of each window, for a plot.
    pub plots_windows: bool,
    /// Leave time for a certificate.
    pub will_certify: bool,
}

pub struct Survey {
    pub subject: Subject,
    /// Only some named parts were asked for.
    pub is_selection: bool,
    pub figures: Vec<(&'static Quantity, Decided<Figure>)>,
    /// By the name of each rank that is above its numerical one.
    pub numerical_ranks: Vec<(&'static str, Figure)>,
    /// By level; `None` where there is none, or it is too large to show.
    pub core_matrices: Vec<Option<CoreMatrix>>,
    pub least_window: Option<Decided<Option<usize>>>,
    pub designs: Option<Decided<Option<Vec<Arc<Design>>>>>,
    /// The largest belief error for windows of 1, 2, ...
    pub window_errors: Vec<Interval>,
    pub checks: Option<Vec<Report>>,
    pub bounds: Option<Bounds>,
}

/// The rows of a core matrix that are not zero, each with its test.
pub type CoreMatrix = Vec<(Trace, Vec<Q>)>;

impl Request {
    pub fn run(self, context: &Context) -> Result<Survey> {
        let until = |percent| context.budget_until(percent, DEFAULT_BUDGET);
        let percent = working_percent(self.will_certify);
        let searches = SECTIONS.iter().any(|name| self.only.includes(name)).then(|| until(percent * 9 / 10));
        let walks = (HAS_THREADS && self.only.0.is_empty()).then(|| until(percent / 4));
        let settings = Settings { searches, walks, ..self.choices.settings(&self.model.model)? };
        let subject = self.model.clone().into_subject(until(percent), settings);
        Ok(context.with_progress(None, |_| self.survey(subject, context.seed)))
    }

    fn survey(&self, subject: Subject, seed: u64) -> Survey {
        let (analysis, wants) = (&subject.analysis, |name| self.only.includes(name));
        let has_matrices = wants("alpha") || wants("alpha_per_step");
        let (has_checks, has_plot) = (wants("checks"), self.plots_windows && wants("belief_error"));
        let on_model = if has_checks { checks::all() } else { &[] }.iter().filter(|check| check.takes_model);
        let forms = on_model.map(|check| check.statement()).collect_vec();
        if !HAS_THREADS {
            // The analysis keeps what each turn has found.
            for quantity in QUANTITIES.iter().filter(|quantity| wants(quantity.name)) {
                _ = analysis.budget.in_turn(SHARES, || analysis.figure(quantity));
            }
        }
        let (figures, numerical_ranks, core_matrices, least_window, designs, window_errors, checks, bounds) =
            std::thread::scope(|scope| {
                let figures = QUANTITIES
                    .iter()
                    .filter(|quantity| wants(quantity.name))
                    .map(|quantity| beside(scope, move || (quantity, analysis.figure(quantity).cloned())))
                    .collect_vec();
                let numerical_ranks =
                    beside(scope, || numerical_rank::below_exact(analysis, |name| self.only.includes(name)));
                let matrices = beside(scope, || has_matrices.then(|| core_matrices(analysis).ok()).flatten());
                let least_window = beside(scope, || {
                    self.belief_tolerance
                        .as_ref()
                        .map(|tolerance| analysis.latent(|_| analysis.least_window(tolerance)))
                });
                let designs = beside(scope, || {
                    self.design_tolerance.as_ref().map(|tolerance| analysis.latent(|_| analysis.designs(tolerance)))
                });
                let errors = beside(scope, || has_plot.then(|| window_errors(analysis).ok()).flatten());
                let checks = beside(scope, || has_checks.then(|| checks::on_model::run_all(&forms, analysis, seed)));
                let bounds = wants("bounds")
                    .then(|| analysis.budget.in_turn(2, || Bounds::of(Some(analysis), &self.query, &bounds::HEADLINE)));
                let figures = figures.into_iter().map(|join| join()).collect();
                (
                    figures,
                    numerical_ranks(),
                    matrices().unwrap_or_default(),
                    least_window(),
                    designs(),
                    errors().unwrap_or_default(),
                    checks(),
                    bounds,
                )
            });
        Survey {
            subject,
            is_selection: !self.only.0.is_empty(),
            figures,
            numerical_ranks,
            core_matrices,
            least_window,
            designs,
            window_errors,
            checks,
            bounds,
        }
    }
}

impl Survey {
    pub fn analysis(&self) -> &Analysis {
        &self.subject.analysis
    }

    pub fn status(&self) -> Status {
        if self.checks.iter().flatten().any(|report| report.contradicts) { Status::Violated } else { Status::Done }
    }

    pub fn figure(&self, name: &str) -> Option<&Decided<Figure>> {
        self.figures.iter().find(|(quantity, _)| quantity.name == name).map(|(_, figure)| figure)
    }
}

fn core_matrices(analysis: &Analysis) -> Decided<Vec<Option<CoreMatrix>>> {
    let (form, tests, steps) = (analysis.form()?, analysis.tests()?, &analysis.regularity()?.0);
    // The limit on entries keeps this short.
    let mut catalogue = Catalogue::new(form, 5 * MOST_SHOWN_ENTRIES, &analysis.budget.at_least(TIME_FOR_MATRICES));
    let mut room = MOST_SHOWN_ENTRIES;
    let mut matrix = |t: usize| {
        let (histories, listing) = (&steps[t].as_ref()?.histories, catalogue.list(tests, t).ok()?);
        room = room.checked_sub(histories.len() * listing.tests.len())?;
        let columns = histories
            .iter()
            .map(|history| form.state(&history.0))
            .map(|vector| (form.readouts[t].mass_of(&vector), vector))
            .collect_vec();
        let row = |function| {
            columns
                .iter()
                .map(|(mass, vector)| {
                    ratio(sparse::dot::<Z>(function, vector) * mass.denom(), &listing.denominator * mass.numer())
                })
                .collect_vec()
        };
        Some(
            listing
                .tests
                .iter()
                .map(|(test, function)| (test.clone(), row(function)))
                .filter(|(_, row)| row.iter().any(|x| *x != Q::default()))
                .collect(),
        )
    };
    Ok((0..steps.len()).map(&mut matrix).collect())
}

fn window_errors(analysis: &Analysis) -> Decided<Vec<Interval>> {
    let (filter, windows) = (analysis.filter()?, analysis.model().horizon().min(MOST_WINDOWS_PLOTTED));
    let largest = |window: usize| {
        step_errors(&filter, window, &analysis.budget.share(2 + windows - window))
            .belief
            .into_iter()
            .reduce(Interval::greatest)
    };
    Ok((1..=windows).filter_map(largest).collect())
}
