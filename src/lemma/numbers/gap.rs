//! Why an expression has no value, and the meter that limits the work on one instance.

use crate::budget::{Budget, Undecided};
use crate::lemma::source::Span;
use std::borrow::Cow;
use std::cell::Cell;

/// The clock is read once in this many steps.
const STEPS_BETWEEN_CHECKS: u64 = 4_096;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// It has none in mathematics.
    Undefined,
    /// It may have one, which was not found.
    Unknown,
    /// A limit on work or size was met, or time ran out. Nothing more is tried on this instance.
    Limit,
    /// It is not linear in a policy that was left open.
    Nonlinear,
}

#[derive(Clone, Debug)]
pub struct Gap {
    pub cause: Cause,
    pub why: Cow<'static, str>,
    /// `why` is a whole sentence. Until then it lacks its subject, the text of an expression.
    pub is_complete: bool,
    /// The innermost expression of the user's text that it arose in.
    pub span: Option<Span>,
}

pub type Found<T> = Result<T, Box<Gap>>;

impl Cause {
    /// `what` says what an expression does, as in "divides by zero".
    #[cold]
    pub fn because(self, what: impl Into<Cow<'static, str>>) -> Box<Gap> {
        Box::new(Gap { cause: self, why: what.into(), is_complete: false, span: None })
    }

    #[cold]
    pub fn sentence(self, why: String) -> Box<Gap> {
        Box::new(Gap { cause: self, why: why.into(), is_complete: true, span: None })
    }
}

impl From<Undecided> for Box<Gap> {
    fn from(why: Undecided) -> Self {
        Cause::Limit.sentence(why.to_string())
    }
}

/// Counts steps of work, each about one operation on short fractions.
pub struct Meter {
    pub budget: Budget,
    limit: u64,
    /// Levels of evaluation that have not returned, those of the families that it uses included.
    pub depth: Cell<usize>,
    used: Cell<u64>,
    next_check: Cell<u64>,
}

impl Meter {
    pub fn new(limit: u64, budget: Budget) -> Self {
        Self {
            budget,
            limit,
            depth: Cell::new(0),
            used: Cell::new(0),
            next_check: Cell::new(STEPS_BETWEEN_CHECKS.min(limit)),
        }
    }

    #[inline]
    pub fn charge(&self, steps: usize) -> Found<()> {
        self.used.set(self.used.get().saturating_add(steps as u64));
        if self.used.get() > self.next_check.get() { self.check() } else { Ok(()) }
    }

    fn check(&self) -> Found<()> {
        if self.used.get() > self.limit {
            return Err(Cause::Limit.sentence(format!("an instance takes more than {} steps of work", self.limit)));
        }
        self.budget.check()?;
        self.next_check.set((self.used.get() + STEPS_BETWEEN_CHECKS).min(self.limit));
        Ok(())
    }
}
