//! `refute`.

use super::input::{DEFAULT_HORIZON_NOTE, Reading};
use super::session::{Exit, Session};
use crate::checks::Verdict;
use crate::conjecture::{Conjecture, Formula, Instance, Needs, Search, language};
use crate::error::{Error, Result};
use crate::format::files;
use crate::model::Policy;
use crate::report::{self, refute::Question};
use itertools::Itertools;
use std::path::{Path, PathBuf};
use std::time::Duration;

const DEFAULT_BUDGET: Duration = Duration::from_secs(60);

fn after_help() -> String {
    format!(
        "Examples:
  pomcheck refute 'alpha(1) >= gamma / 2' --assume 'gamma > 0' --witness small.json
  pomcheck refute 'for every h: prediction_error(1)[h] <= belief_error(1)[h]'
  pomcheck refute 'abs(value - other.value) <= H * distance / 2'

Names: S, A, O, H, {}.

A list stands for its maximum, but those of alpha, gamma and separation for their minimum; gamma[2] is one step. \
alpha(M) takes the length of the tests, and belief_error(L) and its kin the window. other.NAME is about the second model.

Operations: + - * / ^, sqrt, ln, log2, exp, abs, floor, ceil, min, max, sum(h: ...), < <= == != >= >, exists(...), \
not, and, or, implies, `for every h: ...`, `for some h in 1..H-1: ...`.",
        language::quantities().map(|quantity| quantity.name).join(", ")
    )
}

/// Search for a small model that breaks your own conjecture
#[derive(clap::Args)]
#[command(after_help = after_help())]
pub struct Refute {
    /// A statement about the quantities of a model
    #[arg(value_name = "EXPR", allow_hyphen_values = true)]
    conjecture: String,
    /// A hypothesis; repeat it for each
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true)]
    assume: Vec<String>,
    /// Stay within this family; keys may be fixed, as in 'lock actions=2'
    #[arg(long, value_name = "NAME", conflicts_with = "model")]
    family: Option<String>,
    /// Try N generated instances [default: 4000; with --model, 200 second models or policies for each]
    #[arg(long, value_name = "N")]
    random: Option<usize>,
    /// Try these models and no others: files, - for standard input, or built-in names
    #[arg(long, num_args = 1..)]
    model: Vec<PathBuf>,
    /// The second model [default: search for one]
    #[arg(long, value_name = "MODEL", requires = "model")]
    other: Option<PathBuf>,
    /// The policy [default: search for one]
    #[arg(long, value_name = "FILE", requires = "model")]
    policy: Option<PathBuf>,
    /// Save the shrunk counterexample, as a model file for --model
    #[arg(long, value_name = "FILE")]
    witness: Option<PathBuf>,
    #[command(flatten)]
    reading: Reading,
}

impl Refute {
    pub fn run(self, session: &Session) -> Result<Exit> {
        let formula =
            self.assume.iter().try_fold(Formula::parse(&self.conjecture)?, |formula, text| formula.assuming(text))?;
        if let Some(path) = &self.witness {
            let mut inputs =
                self.model.iter().chain(&self.other).chain(&self.policy).map(PathBuf::as_path).chain([Path::new("")]);
            inputs.try_for_each(|input| session.prepare_output(path, input))?;
        }
        let (search, budget) = (self.search(formula.needs(), session)?, session.budget_until(92, DEFAULT_BUDGET));
        let part = session.with_progress(Some(search.units(&formula)), |bar| {
            search.run_part(&formula, |_| true, &budget, || bar.inc(1))
        })?;
        session.go_on()?;
        let outcome = part.outcome();
        if let Some((path, witness)) = self.witness.as_ref().zip(outcome.witness.as_ref()) {
            files::write(path, &witness.instance().to_json())?;
        }
        let models = self.model.iter().map(|path| files::display(path)).collect();
        let question = Question { conjecture: self.conjecture, assumptions: self.assume, models };
        session.print(
            || report::refute::json(&question, &outcome),
            || report::refute::text(&question, &outcome, &session.style),
        )?;
        Ok(match outcome.verdict {
            Verdict::Violated => Exit::Violated,
            Verdict::Undecided => Exit::Undecided,
            Verdict::Holds | Verdict::HypothesisNotMet => Exit::Done,
        })
    }

    fn search(&self, needs: Needs, session: &Session) -> Result<Search> {
        let search = match (&self.family, &self.model[..]) {
            (Some(family), _) => Search::in_family(
                &self.reading.horizon.iter().fold(family.clone(), |text, horizon| format!("{text} horizon={horizon}")),
            )?,
            (None, []) if self.reading.horizon.is_some() => {
                return Err(Error::new("--horizon needs --model or --family; otherwise write --assume 'H == ...'"));
            }
            (None, []) => Search::new(),
            (None, _) => {
                let given = self.given(needs, session)?;
                if self.random.is_some() && given.iter().all(|instance| instance.lacks(needs) == Needs::default()) {
                    session.complain("warning", "--random is not used: with --model there is nothing to draw");
                }
                if self.witness.is_some() { Search::on(given) } else { Search::on(given).without_shrinking() }
            }
        };
        Ok(self.random.into_iter().fold(search, Search::instances).seed(session.global.seed))
    }

    fn given(&self, needs: Needs, session: &Session) -> Result<Vec<Instance>> {
        for (flag, is_idle) in
            [("other", self.other.is_some() && !needs.other), ("policy", self.policy.is_some() && !needs.policy)]
        {
            if is_idle {
                return Err(Error::new(format!("nothing in the conjecture reads --{flag}")));
            }
        }
        let load = |path: &PathBuf| {
            let (instance, loaded) = self.reading.load_instance(path, session)?;
            if loaded.horizon_assumed {
                session.complain("note", &format!("{}: {DEFAULT_HORIZON_NOTE}", files::display(path)));
            }
            Ok(instance)
        };
        let other = self.other.as_ref().map(load).transpose()?;
        let policy =
            self.policy.as_ref().map(|path| session.read_with(path, |text| Ok((path, text.to_owned())))).transpose()?;
        let complete = |path: &PathBuf| {
            let mut instance = load(path)?;
            if let Some(other) = &other {
                instance =
                    instance.with_other(other.model().clone()).map_err(|cause| cause.in_file(files::display(path)))?;
            }
            let Some((path, text)) = &policy else { return Ok(instance) };
            let policy = Policy::parse(text, instance.model()).map_err(|cause| cause.in_file(files::display(path)))?;
            instance.with_policy(policy)
        };
        self.model.iter().map(complete).collect()
    }
}
