//! `value`: the optimal value, or that of a policy.

use super::certificate::working_percent;
use super::input::{NamedModel, Text};
use super::{Context, DEFAULT_BUDGET, Status, Subject};
use crate::base::budget::Decided;
use crate::base::error::Result;
use crate::exact::Interval;
use crate::format::ReadOptions;
use crate::model::Policy;
use crate::solve::analysis::Settings;
use std::num::NonZeroUsize;

pub struct Request {
    pub model: NamedModel,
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
    pub is_of_policy: bool,
    pub memory: Option<NonZeroUsize>,
}

impl Request {
    pub fn run(self, context: &Context) -> Result<Valuation> {
        let policy =
            self.policy.map(|(file, options)| file.policy(&self.model.model, &options, context)).transpose()?;
        let budget = context.budget_until(working_percent(self.will_certify), DEFAULT_BUDGET);
        let subject = self.model.into_subject(budget, Settings { window: self.memory, ..Settings::default() });
        let value = context.with_progress(None, |_| match &policy {
            Some(policy) => subject.analysis.value_of(policy),
            None if self.memory.is_some() => Ok(subject.analysis.memory_value()),
            None => Ok(subject.analysis.value()),
        })?;
        Ok(Valuation { subject, value, is_of_policy: policy.is_some(), memory: self.memory })
    }
}

impl Valuation {
    /// The policy that attains the value, or its worse end.
    pub fn best_policy(&self) -> Decided<Policy> {
        let analysis = &self.subject.analysis;
        if self.memory.is_some() { analysis.memory_policy() } else { analysis.optimal_policy() }
    }

    pub fn status(&self) -> Status {
        if self.value.is_ok() { Status::Done } else { Status::Undecided }
    }
}
