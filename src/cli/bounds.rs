//! `bounds`, `lower-bound` and `sweep`.

use super::input::{Choices, Reading};
use super::session::{DEFAULT_BUDGET, Exit, Format, Layout, Session};
use crate::analysis::{Analysis, Settings};
use crate::bounds::lock::Lock;
use crate::bounds::{self, Query};
use crate::error::{Error, Result};
use crate::exact::{Interval, Q, q};
use crate::format::files;
use crate::limits;
use crate::model::families::Family;
use crate::params::Params;
use crate::quantities::QUANTITIES;
use crate::report::{self, analysis::Subject, lock::LowerBound};
use crate::survey;
use crate::sweep::{self, Axis, Field};
use itertools::Itertools;
use num_traits::{One, Signed};
use serde_json::json;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Accuracy {
    /// How far from optimal the learned policy may be, in the model's own units [default: 1/10]
    #[arg(long, value_name = "E", allow_hyphen_values = true)]
    epsilon: Option<String>,
    /// The probability of failure [default: 1/20]
    #[arg(long, value_name = "D", allow_hyphen_values = true)]
    delta: Option<String>,
    /// The number of models in the learner's class, such as 1e400 [default: all tabular models of this shape]
    #[arg(long, value_name = "N", allow_hyphen_values = true, conflicts_with = "class")]
    class_size: Option<String>,
    /// Also give the ε that this many episodes buy
    #[arg(long, value_name = "N", allow_hyphen_values = true)]
    episodes: Option<String>,
}

impl Accuracy {
    fn pairs(&self) -> impl Iterator<Item = String> {
        let flags =
            [("epsilon", &self.epsilon), ("delta", &self.delta), ("F", &self.class_size), ("episodes", &self.episodes)];
        flags.into_iter().filter_map(|(key, value)| Some(format!("{key}={}", value.as_ref()?)))
    }

    pub fn query(&self, keys: &[String]) -> Result<Query> {
        Query::parse(&keys.iter().cloned().chain(self.pairs()).collect_vec())
    }
}

/// A first word that is no `key=value` pair, or that names a file, is the model.
fn split(words: &[String]) -> (Option<&Path>, &[String]) {
    match words.split_first() {
        Some((first, rest)) if !first.contains('=') || Path::new(first).is_file() => (Some(Path::new(first)), rest),
        _ => (None, words),
    }
}

fn refuse_model_options(choices: &Choices, reading: &Reading) -> Result<()> {
    if choices.is_given() || reading.horizon.is_some() {
        return Err(Error::new(
            "--horizon, --m, --tests, --window, --prior and --class need a model; without one, use keys such as H=7 m=2 L=2",
        ));
    }
    Ok(())
}

fn bounds_help() -> String {
    let keys = bounds::KEYS.iter().map(|(key, _, about)| format!("  {key:<10} {about}")).join("\n");
    format!(
        "Keys, which replace or override the model's constants:\n{keys}\n\nExamples:\n  pomcheck bounds lock --class-size 8\n  pomcheck bounds H=7 A=10 L=2 d=3 --class-size 1e6 --episodes 1e20"
    )
}

/// Evaluate every bound of both papers, for a model or for parameters alone
#[derive(clap::Args)]
#[command(after_help = bounds_help())]
pub struct Bounds {
    /// A model, if there is one, and then keys
    #[arg(value_name = "[MODEL] KEY=VALUE", required = true)]
    words: Vec<String>,
    #[command(flatten)]
    accuracy: Accuracy,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    choices: Choices,
    #[command(flatten)]
    layout: Layout,
}

impl Bounds {
    pub fn run(self, session: &Session) -> Result<Exit> {
        let (path, keys) = split(&self.words);
        let window = self.choices.window.map(|window| format!("L={window}"));
        let query = self.accuracy.query(&keys.iter().cloned().chain(window).collect_vec())?;
        let load = |path: &Path| {
            let (loaded, searches) =
                (self.reading.load(path, session)?, Some(session.budget_until(55, DEFAULT_BUDGET)));
            let settings = Settings { searches, ..self.choices.settings(&loaded.model, &self.reading, session)? };
            Ok((
                files::display(path),
                Analysis::with(loaded.model, session.budget_until(85, DEFAULT_BUDGET), settings),
                loaded.horizon_assumed,
            ))
        };
        let given = path.map_or_else(
            || refuse_model_options(&self.choices, &self.reading).map(|()| None),
            |path| load(path).map(Some),
        )?;
        let subject = given.as_ref().map(|(name, analysis, horizon_assumed)| Subject {
            name,
            analysis,
            horizon_assumed: *horizon_assumed,
        });
        let found = session.with_progress(None, |_| {
            survey::Bounds::new(subject.as_ref().map(|subject| subject.analysis), &query, true)
        });
        let json = || {
            let mut report =
                subject.as_ref().map_or_else(|| json!({"format": "bounds/1"}), |subject| subject.json("bounds/1"));
            report::analysis::fill(&mut report, report::bounds::fields(&found), report::bounds::undecided(&found));
            report
        };
        let lead = subject.as_ref().map_or_else(
            || vec![format!("{}; without a model, the hypotheses are taken as given", keys.join(" "))],
            Subject::lead,
        );
        self.layout.print(
            session,
            json,
            || report::bounds::document(lead, &found, &session.style),
            || report::bounds::csv(&found),
        )?;
        Ok(Exit::Done)
    }
}

/// Compute the best chance of any learner on the lock, beside the bound of crane.theorem-3
#[derive(clap::Args)]
#[command(after_help = "Example:\n  pomcheck lower-bound p=1/10 horizon=3 actions=3 --episodes 3")]
pub struct Lower {
    /// The lock's p, horizon and actions [default: p=1/10 horizon=4 actions=2]
    #[arg(value_name = "KEY=VALUE")]
    keys: Vec<String>,
    /// The most episodes to show
    #[arg(long, value_name = "T", default_value_t = 5, value_parser = clap::value_parser!(u16).range(..=1000))]
    episodes: u16,
    #[command(flatten)]
    layout: Layout,
}

impl Lower {
    pub fn run(self, session: &Session) -> Result<Exit> {
        let keys = Params::parse(&self.keys, &["p", "horizon", "actions"])?;
        let p = keys.number("p", "from 0 to 1", |p| !p.is_negative() && *p <= Q::one())?.unwrap_or_else(|| q(1, 10));
        let lock = Lock {
            p,
            horizon: keys.size("horizon", limits::HORIZON)?.unwrap_or(4),
            actions: keys.size("actions", limits::SIZE)?.unwrap_or(2),
        };
        if lock.horizon < 2 || lock.p.denom().bits() * (lock.horizon * usize::from(self.episodes)) as u64 > 100_000 {
            return Err(Error::new(
                "`horizon` must be at least 2, and horizon × episodes × the bits of p's denominator at most 100000",
            ));
        }
        let (budget, wanted) = (session.budget(), usize::from(self.episodes) + 1);
        let found = session.with_progress(None, |_| {
            lock.best_success(&budget).take(wanted).take_while_inclusive(|best| best.is_ok()).collect_vec()
        });
        // More episodes never hurt, so the last exact chance is below all later ones.
        let least = found.iter().flatten().last().cloned().unwrap_or_default();
        let row = |episodes: usize| {
            let bound = lock.success_bound(episodes);
            [
                found
                    .get(episodes)
                    .and_then(|best| best.clone().ok())
                    .map_or_else(|| Interval::new(least.clone(), bound.clone()), Interval::from),
                bound.into(),
            ]
        };
        let result = LowerBound {
            rows: (0..wanted).map(row).collect(),
            stopped: found.last().and_then(|best| best.clone().err()),
            lock,
        };
        self.layout.print(session, || result.json(), || result.document(&session.style), || result.csv())?;
        Ok(Exit::Done)
    }
}

fn show_help() -> String {
    let names = QUANTITIES.iter().map(|quantity| quantity.name).join(", ");
    format!(
        "The id of a bound, for its episodes, or a quantity: {names}. A list stands for its maximum, but those of α and γ for their minimum"
    )
}

/// Tabulate or plot quantities and bounds over a range of parameters
#[derive(clap::Args)]
#[command(after_help = "Examples:
  pomcheck sweep lock --over p=1/10..1/2:1/10 --show alpha,gamma
  pomcheck sweep tiger --over window=1..5 --show belief_error --svg error.svg
  pomcheck sweep A=2 d=2 L=2 F=100 --over H=2..64:x2 --show porl2.theorem-5.explicit,baseline")]
pub struct Sweep {
    /// A model or family, if there is one, and then keys that stay fixed
    #[arg(value_name = "[MODEL] KEY=VALUE")]
    words: Vec<String>,
    /// A key of the family or of `bounds`, or horizon, window or m, with its values: A..B,
    /// A..B:STEP, A..B:xFACTOR or A,B,C. Repeat it for a grid; the first runs across a plot
    #[arg(long, value_name = "KEY=RANGE", required = true)]
    over: Vec<Axis>,
    #[arg(long, value_name = "FIELD,...", value_delimiter = ',', required = true, help = show_help())]
    show: Vec<String>,
    /// Also draw a plot
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
    /// Whether the plot's horizontal axis is logarithmic [default: if its numbers are far apart]
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    log_x: Option<bool>,
    /// Likewise for the vertical axis
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    log_y: Option<bool>,
    #[command(flatten)]
    accuracy: Accuracy,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    choices: Choices,
    #[command(flatten)]
    layout: Layout,
}

impl Sweep {
    pub fn run(self, session: &Session) -> Result<Exit> {
        let (path, keys) = split(&self.words);
        let mut fixed = keys.iter().cloned().chain(self.accuracy.pairs()).collect_vec();
        let model = path.map(|path| self.reading.load(path, session)).transpose()?.map(|loaded| loaded.model);
        let settings = match &model {
            Some(model) => self.choices.settings(model, &self.reading, session)?,
            None => refuse_model_options(&self.choices, &self.reading).map(|()| Settings::default())?,
        };
        let subject = match (path.filter(|path| !path.is_file()).and_then(Path::to_str).and_then(Family::named), model)
        {
            (Some(family), _) => {
                fixed.extend(self.reading.horizon.map(|horizon| format!("horizon={horizon}")));
                sweep::Subject::Family(family)
            }
            (None, model) => model.map_or(sweep::Subject::Nothing, sweep::Subject::Model),
        };
        let fields = self.show.iter().map(|name| Field::find(name)).collect::<Result<_>>()?;
        let sweep = sweep::Sweep { subject, axes: self.over, fixed, fields, settings, seed: session.global.seed };
        self.svg.iter().try_for_each(|svg| session.prepare_output(svg, path.unwrap_or(Path::new(""))))?;
        let (grid, budget) = (sweep.grid()?, session.budget_until(92, 6 * DEFAULT_BUDGET));
        let points = session.with_progress(Some(grid.len()), |bar| {
            let left = (1..=grid.len()).rev();
            bar.wrap_iter(grid.into_iter().zip(left))
                .map(|(at, left)| sweep.point(at, &budget.share(left)))
                .collect::<Result<Vec<_>>>()
        })?;
        let document = || {
            report::sweep::document(
                &path.map_or_else(|| "Parameters".to_owned(), files::display),
                &sweep,
                &points,
                &session.style,
            )
        };
        self.layout.or(Format::Csv).print(
            session,
            || report::sweep::json(&sweep, &points),
            document,
            || report::sweep::csv(&sweep, &points),
        )?;
        self.svg
            .iter()
            .try_for_each(|svg| files::write(svg, &report::sweep::svg(&sweep, &points, [self.log_x, self.log_y])))?;
        Ok(Exit::Done)
    }
}
