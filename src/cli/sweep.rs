//! `sweep`.

use super::bounds::{Options, split};
use super::session::{DEFAULT_BUDGET, Exit, Format, Session};
use crate::error::Result;
use crate::format::files;
use crate::model::families::Family;
use crate::quantities::QUANTITIES;
use crate::report::{self};
use crate::sweep::{self, Axis, Field};
use itertools::Itertools;
use std::path::{Path, PathBuf};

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
    options: Options,
}

impl Sweep {
    pub fn run(self, session: &Session) -> Result<Exit> {
        let (path, keys) = split(&self.words, session);
        let mut fixed = keys.iter().cloned().chain(self.options.accuracy.pairs()).collect_vec();
        let (model, settings) =
            self.options.load(path, session)?.map(|(loaded, settings)| (loaded.model, settings)).unzip();
        let settings = settings.unwrap_or_default();
        let subject =
            match (path.filter(|path| !session.is_file(path)).and_then(Path::to_str).and_then(Family::named), model) {
                (Some(family), _) => {
                    fixed.extend(self.options.reading.horizon.map(|horizon| format!("horizon={horizon}")));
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
        self.options.layout.or(Format::Csv).print(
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
