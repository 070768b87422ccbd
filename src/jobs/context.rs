//! What every job runs in: a seed, a clock, and an observer.

use crate::base::budget::Budget;
use crate::base::error::{Error, Result};
use std::time::Duration;
use web_time::Instant;

pub const DEFAULT_BUDGET: Duration = Duration::from_secs(10);
/// With this time a job has no deadline, so no result of it depends on the clock.
pub const UNLIMITED: Duration = Duration::MAX;

/// How far a stage of a job has to go.
#[derive(Clone, Copy)]
pub enum Extent {
    /// The work counts these off.
    Steps(usize),
    /// A budget's start and length.
    Time(Instant, Duration),
}

/// Where a stage says how far it is. `()` ignores that.
pub trait Progress: Sync {
    /// So many more steps are done.
    fn inc(&self, _steps: u64) {}

    fn set_message(&self, _message: String) {}

    /// The current step has handed out so many of its units of work.
    fn set_units(&self, _started: usize, _all: usize) {}
}

impl Progress for () {}

/// Whoever waits for a job.
pub trait Observer: Sync {
    /// `kind` is "warning" or "note".
    fn complain(&self, kind: &str, message: &str);

    /// Calls `stage` once, and may show its progress.
    fn watch(&self, _extent: Extent, stage: &mut dyn FnMut(&dyn Progress)) {
        stage(&());
    }

    /// The budget that all others are cut from. Only an interrupt ends it.
    fn whole_budget(&self) -> Budget {
        Budget::unlimited()
    }

    /// Whether an interrupted job should still report what it has proved.
    fn wants_partial_result(&self) -> bool {
        true
    }
}

pub struct Context<'a> {
    /// Fixes all randomness.
    pub seed: u64,
    /// For the whole job. `None` leaves it to the job's default.
    time: Option<Duration>,
    started: Instant,
    observer: &'a dyn Observer,
}

impl<'a> Context<'a> {
    /// The clock starts now.
    pub fn new(seed: u64, time: Option<Duration>, observer: &'a dyn Observer) -> Self {
        Self { seed, time, started: Instant::now(), observer }
    }

    pub fn is_interrupted(&self) -> bool {
        self.observer.whole_budget().is_spent()
    }

    /// Fails once the job is interrupted and no result is wanted.
    pub fn go_on(&self) -> Result<()> {
        if !self.observer.wants_partial_result() && self.is_interrupted() {
            return Err(Error::new("the command was interrupted"));
        }
        Ok(())
    }

    /// A budget that ends after this many hundredths of the job's time. Work ends a little
    /// before the whole, which leaves time to report.
    pub fn budget_until(&self, percent: u32, default: Duration) -> Budget {
        if self.time == Some(UNLIMITED) {
            return self.observer.whole_budget();
        }
        let time = self.time.unwrap_or(default) / 100 * percent;
        self.observer.whole_budget().at_most(time.saturating_sub(self.started.elapsed()))
    }

    /// Whether the user gave a number of seconds, which a search then takes as leave to go further.
    pub fn has_budget(&self) -> bool {
        self.time.is_some_and(|time| time != UNLIMITED)
    }

    pub fn budget(&self) -> Budget {
        self.budget_until(92, DEFAULT_BUDGET)
    }

    /// Runs a stage whose progress is the `steps` that it counts off, or else the time in the budget.
    pub fn with_progress<T>(&self, steps: Option<usize>, stage: impl FnOnce(&dyn Progress) -> T) -> T {
        let time = Extent::Time(self.started, self.time.unwrap_or(DEFAULT_BUDGET));
        let (mut stage, mut result) = (Some(stage), None);
        self.observer.watch(steps.map_or(time, Extent::Steps), &mut |progress| {
            result = stage.take().map(|stage| stage(progress));
        });
        result.expect("an observer calls the stage once")
    }

    /// A "warning" or a "note".
    pub fn complain(&self, kind: &str, message: &str) {
        self.observer.complain(kind, message);
    }
}
