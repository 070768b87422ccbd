//! The report of `learn --as-proved`.

mod curve;
mod json;
mod text;

use crate::exact::{Interval, Q};
use crate::jobs::proved::Trial;
use crate::learn::Algorithm;
use crate::learn::proved::Record;

/// A measured figure as a float; `None` past their range.
fn plain(number: Q) -> Option<f64> {
    Interval::from(number).approx()
}

impl Trial {
    fn end_name(&self, run: &Record) -> &'static str {
        if self.is_finished(run) { "ceiling" } else { "stopped" }
    }

    fn is_below_trivial(&self, run: &Record) -> bool {
        *self.bound(run).upper() < self.trivial_bound(run.rounds())
    }

    /// The runs whose regret is proved to be above the bound.
    fn broken(&self) -> usize {
        self.runs.iter().filter(|run| self.keeps_bound(run) == Some(false)).count()
    }

    /// The runs that have played all their rounds, and so have tested the bound in full.
    fn finished(&self) -> usize {
        self.runs.iter().filter(|run| self.is_finished(run)).count()
    }

    /// What is not done in exact arithmetic.
    fn floats(&self) -> &'static str {
        if self.terms.algorithm == Algorithm::Crane.name() {
            "No float decides anything: plans and regret are exact, and likelihoods are enclosed."
        } else {
            "Floats compute the bonus and the planner's sums, so they choose between actions that are nearly tied. \
             Likelihoods are enclosed, and the regret of the chosen policies is exact."
        }
    }
}
