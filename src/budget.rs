//! Time limits, and the reason a computation stopped short.

use std::time::{Duration, Instant};

/// A point in time after which searches stop and report what they have proved.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    deadline: Option<Instant>,
}

/// Why a question has no answer: time ran out, or a stated size limit was met.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Undecided(String);

/// The result of a computation that may stop short.
pub type Decided<T> = Result<T, Undecided>;

impl Undecided {
    pub(crate) fn because(reason: impl Into<String>) -> Self {
        Self(reason.into())
    }
}

impl Budget {
    /// A budget that ends `time` from now.
    pub fn new(time: Duration) -> Self {
        Self { deadline: Instant::now().checked_add(time) }
    }

    /// A budget that never ends. Size limits still apply.
    pub fn unlimited() -> Self {
        Self { deadline: None }
    }

    pub(crate) fn is_spent(&self) -> bool {
        self.deadline.is_some_and(|end| Instant::now() >= end)
    }

    pub(crate) fn check(&self) -> Decided<()> {
        if self.is_spent() {
            return Err(Undecided::because("the time budget ran out"));
        }
        Ok(())
    }

    /// The time left, if there is a limit.
    pub(crate) fn remaining(&self) -> Option<Duration> {
        self.deadline.map(|end| end.saturating_duration_since(Instant::now()))
    }

    /// This budget, cut short at `time` from now.
    pub(crate) fn at_most(&self, time: Duration) -> Self {
        Self::new(self.remaining().map_or(time, |left| left.min(time)))
    }

    /// One of `parts` equal shares of the time left.
    pub(crate) fn share(&self, parts: usize) -> Self {
        let parts = u32::try_from(parts.max(1)).unwrap_or(u32::MAX);
        self.remaining().map_or(*self, |left| Self::new(left / parts))
    }
}

/// Stops a computation that would hold more than `limit` of `what`.
pub(crate) fn within(count: usize, limit: usize, what: &str) -> Decided<()> {
    if count > limit {
        return Err(Undecided::because(format!("more than {limit} {what}")));
    }
    Ok(())
}
