//! Time limits, interruption, and the reason a computation stopped short.
//!
//! A stage that may be cut short takes a share of its budget, and never a fixed time. So under a budget with no end,
//! only counts of work and sizes stop anything. A fixed time may only order work that is taken up again.

use super::workers::HAS_THREADS;
use std::cell::Cell;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;
use web_time::Instant;

/// The two ways in which a budget ends.
pub(crate) const OUT_OF_TIME: &str = "the time budget ran out";
pub(crate) const INTERRUPTED: &str = "the run was interrupted";

/// A point in time after which searches stop and report what they have proved.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    deadline: Option<Instant>,
    signal: Option<Signal>,
}

thread_local! {
    /// The end of the turn that [`Budget::in_turn`] has started.
    static TURN: Cell<Option<Instant>> = const { Cell::new(None) };
}

/// It is raised once the counter has moved on from `calm`.
#[derive(Clone, Copy, Debug)]
struct Signal {
    counter: &'static AtomicU64,
    calm: u64,
}

/// A budget is `Copy`, so its counter can never be freed. Those out of use wait here for the next owner.
static SPARE_COUNTERS: Mutex<Vec<&'static AtomicU64>> = Mutex::new(Vec::new());

/// Ends its budgets, and all that are cut from them, when any thread raises it or it is dropped.
#[derive(Debug)]
pub struct Interrupt(Signal);

impl Default for Interrupt {
    fn default() -> Self {
        let spare = SPARE_COUNTERS.lock().unwrap_or_else(PoisonError::into_inner).pop();
        let counter = spare.unwrap_or_else(|| Box::leak(Box::default()));
        Self(Signal { counter, calm: counter.load(Ordering::Relaxed) })
    }
}

impl Interrupt {
    /// Ends the budgets now.
    pub fn raise(&self) {
        self.0.counter.fetch_add(1, Ordering::Relaxed);
    }

    /// A budget that nothing else ends.
    pub(crate) fn budget(&self) -> Budget {
        Budget { deadline: None, signal: Some(self.0) }
    }
}

impl Drop for Interrupt {
    fn drop(&mut self) {
        self.raise();
        SPARE_COUNTERS.lock().unwrap_or_else(PoisonError::into_inner).push(self.0.counter);
    }
}

/// Why a question has no answer. It displays the reason.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{reason}")]
pub struct Undecided {
    kind: UndecidedKind,
    reason: String,
}

/// What kept a question from an answer, and so what might help.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum UndecidedKind {
    /// The budget ran out. A longer one may decide it.
    Time,
    /// The run was interrupted.
    Interrupted,
    /// A stated limit on a size was met. More time does not help.
    SizeLimit,
    /// Two enclosures overlap, or one holds 0, as far as they could be narrowed.
    Overlap,
    /// The method does not reach this case.
    Other,
}

/// The result of a computation that may stop short.
pub type Decided<T> = Result<T, Undecided>;

impl Undecided {
    pub(crate) fn new(kind: UndecidedKind, reason: impl Into<String>) -> Self {
        Self { kind, reason: reason.into() }
    }

    pub(crate) fn because(reason: impl Into<String>) -> Self {
        Self::new(UndecidedKind::Other, reason)
    }

    pub(crate) fn too_large(reason: impl Into<String>) -> Self {
        Self::new(UndecidedKind::SizeLimit, reason)
    }

    pub(crate) fn overlap(reason: impl Into<String>) -> Self {
        Self::new(UndecidedKind::Overlap, reason)
    }

    /// Of the same kind, with this before its reason.
    pub(crate) fn after(&self, context: impl std::fmt::Display) -> Self {
        Self::new(self.kind, format!("{context}{}", self.reason))
    }

    /// What kept the question from an answer.
    pub fn kind(&self) -> UndecidedKind {
        self.kind
    }
}

impl Budget {
    /// A budget that ends `time` from now.
    pub fn new(time: Duration) -> Self {
        Self { deadline: Instant::now().checked_add(time), signal: None }
    }

    /// A budget that never ends. Size limits still apply.
    pub fn unlimited() -> Self {
        Self { deadline: None, signal: None }
    }

    fn is_interrupted(&self) -> bool {
        self.signal.is_some_and(|signal| signal.counter.load(Ordering::Relaxed) != signal.calm)
    }

    fn end(&self) -> Option<Instant> {
        if HAS_THREADS { self.deadline } else { self.deadline.into_iter().chain(TURN.get()).min() }
    }

    /// Without threads, work that would run beside other work takes a turn, in which every budget ends after one of
    /// `parts` shares of this one. With threads it just runs.
    pub(crate) fn in_turn<T>(&self, parts: usize, work: impl FnOnce() -> T) -> T {
        if HAS_THREADS {
            return work();
        }
        let outer = TURN.replace(self.share(parts).deadline);
        let found = work();
        TURN.set(outer);
        found
    }

    pub(crate) fn is_spent(&self) -> bool {
        self.is_interrupted() || self.end().is_some_and(|end| Instant::now() >= end)
    }

    pub(crate) fn check(&self) -> Decided<()> {
        match self.is_spent() {
            true if self.is_interrupted() => Err(Undecided::new(UndecidedKind::Interrupted, INTERRUPTED)),
            true => Err(Undecided::new(UndecidedKind::Time, OUT_OF_TIME)),
            false => Ok(()),
        }
    }

    /// The time left, if there is a limit.
    pub(crate) fn remaining(&self) -> Option<Duration> {
        if self.is_interrupted() {
            return Some(Duration::ZERO);
        }
        self.end().map(|end| end.saturating_duration_since(Instant::now()))
    }

    /// This budget, cut short at `time` from now.
    pub(crate) fn at_most(&self, time: Duration) -> Self {
        Self { signal: self.signal, ..Self::new(self.remaining().map_or(time, |left| left.min(time))) }
    }

    /// This budget or, if less is left of it, `time` from now.
    pub(crate) fn at_least(&self, time: Duration) -> Self {
        if self.remaining().is_some_and(|left| left < time) { Self::new(time) } else { *self }
    }

    /// One of `parts` equal shares of the time left.
    pub(crate) fn share(&self, parts: usize) -> Self {
        let parts = u32::try_from(parts.max(1)).unwrap_or(u32::MAX);
        self.remaining().map_or(*self, |left| self.at_most(left / parts))
    }
}

/// Stops a computation that would hold more than `limit` of `what`.
pub(crate) fn within(count: usize, limit: usize, what: &str) -> Decided<()> {
    if count > limit {
        return Err(Undecided::too_large(format!("more than {limit} {what}")));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_undecided_says_of_which_kind_it_is() {
        let interrupted = Interrupt::default().budget();
        let stopped = [Budget::new(Duration::ZERO).check(), interrupted.check(), within(3, 2, "rows")];
        let kinds = stopped.map(|found| found.unwrap_err().after("at step 2, ").kind());
        assert_eq!(kinds, [UndecidedKind::Time, UndecidedKind::Interrupted, UndecidedKind::SizeLimit]);
    }

    #[test]
    fn an_interrupt_ends_its_own_budgets_and_no_others() {
        let (first, second) = (Interrupt::default(), Interrupt::default());
        let hour = first.budget().at_most(Duration::from_secs(3600));
        let budgets = [first.budget(), first.budget().share(2), hour, hour.share(3)];
        assert!(budgets.iter().all(|budget| !budget.is_spent()));
        std::thread::scope(|scope| drop(scope.spawn(|| first.raise())));
        assert!(budgets.iter().all(|budget| budget.is_spent() && budget.remaining() == Some(Duration::ZERO)));
        assert!(!second.budget().is_spent());
        drop(first);
        let heir = Interrupt::default();
        assert!(hour.is_spent() && !heir.budget().is_spent());
    }
}
