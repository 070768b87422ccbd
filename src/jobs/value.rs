//! `value`: the optimal value, or that of a policy.

use super::certificate::working_percent;
use super::input::{NamedModel, Text};
use super::{Context, DEFAULT_BUDGET, Status, Subject};
use crate::base::budget::Decided;
use crate::base::error::Result;
use crate::exact::{Interval, Q, decimal};
use crate::format::ReadOptions;
use crate::model::Policy;
use crate::solve::analysis::Settings;
pub use crate::solve::discounted::Stop;
use crate::solve::long_horizon::require_infinite;
use std::num::NonZeroUsize;

pub struct Request {
    pub model: NamedModel,
    /// Go on past the model's horizon, for ever.
    pub is_infinite: bool,
    /// A width at which the search for a discounted value may end.
    pub precision: Option<Q>,
    /// A policy's file, to evaluate in place of the best policy, and how its probabilities are repaired.
    pub policy: Option<(Text, ReadOptions)>,
    /// Seek the best policy among those with this window.
    pub memory: Option<NonZeroUsize>,
    /// Leave time for a certificate.
    pub will_certify: bool,
}

pub struct Valuation {
    pub subject: Subject,
    pub value: Decided<Interval>,
    /// Why the value is no narrower.
    pub stop: Stop,
    pub is_of_policy: bool,
    pub memory: Option<NonZeroUsize>,
}

impl Request {
    pub fn run(self, context: &Context) -> Result<Valuation> {
        let Self { mut model, is_infinite, precision, policy, memory, will_certify } = self;
        if is_infinite {
            require_infinite(&model.model).map_err(|error| error.in_file(&model.name))?;
            model.horizon_assumed = false;
        }
        let read = |(file, options): (Text, _)| match is_infinite {
            true => file.parse(|text| Policy::parse_controller(text, &model.model)),
            false => file.policy(&model.model, &options, context),
        };
        let policy = policy.map(read).transpose()?;
        // The search for an infinite horizon leaves time for its own proof, which is all the evidence.
        let percent = match is_infinite {
            true if will_certify => 70,
            true => 96,
            false => working_percent(will_certify),
        };
        let settings = Settings { window: memory, is_infinite, precision, will_certify, ..Settings::default() };
        let subject = model.into_subject(context.budget_until(percent, DEFAULT_BUDGET), settings);
        let time = subject.analysis.budget.remaining();
        let value = context.with_progress(None, |progress| match &policy {
            Some(policy) => subject.analysis.value_of(policy),
            None if memory.is_some() => Ok(subject.analysis.memory_value()),
            None => {
                let show = |value: &Interval| {
                    let (lower, upper) = (decimal::below(value.lower(), 8), decimal::above(value.upper(), 8));
                    progress.set_message(format!("proved: [{lower}, {upper}]"));
                };
                subject.analysis.discounted(&show);
                Ok(subject.analysis.value())
            }
        })?;
        let analysis = &subject.analysis;
        let solution = (is_infinite && policy.is_none()).then(|| analysis.discounted(&|_| ())).flatten();
        // A search that lacks time uses most of it.
        let is_late = time.zip(analysis.budget.remaining()).is_some_and(|(time, left)| left <= time / 2);
        let stop =
            solution.and_then(|solution| solution.stop).unwrap_or(if is_late { Stop::Time } else { Stop::Limit });
        Ok(Valuation { subject, value, stop, is_of_policy: policy.is_some(), memory })
    }
}

impl Valuation {
    /// The width that was to be reached, and whether it was.
    pub fn precision(&self) -> Option<(Q, bool)> {
        let analysis = &self.subject.analysis;
        let is_asked = analysis.settings.is_infinite || analysis.settings.precision.is_some();
        let (precision, value) = (analysis.precision(), self.value.as_ref().ok().filter(|_| is_asked)?);
        let is_met = value.upper() - value.lower() <= precision;
        Some((precision, is_met))
    }

    /// The policy that attains the value, or its worse end.
    pub fn best_policy(&self) -> Decided<Policy> {
        let analysis = &self.subject.analysis;
        if self.memory.is_some() { analysis.memory_policy() } else { analysis.optimal_policy() }
    }

    pub fn status(&self) -> Status {
        if self.value.is_ok() { Status::Done } else { Status::Undecided }
    }
}
