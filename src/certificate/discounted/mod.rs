//! Bounds on a discounted value over a long or infinite horizon, in integers with directed rounding.
//!
//! Each end is a monotone backup on finitely many numbers: [`lower`] that of a controller, and [`upper`] that of an
//! agent who is told a little more than the observations. The evidence gives numbers to start from. After a few
//! backups, the change in the last one bounds the change in all the rest, which shrinks with the discount.
//! Numbers that one backup does not move thus prove themselves, and any others prove something weaker.

pub mod file;
pub mod lower;
pub mod tables;
#[cfg(test)]
mod tests;
pub mod upper;

use super::{Failure, Proved, ensure};
use crate::base::budget::Budget;
use crate::base::limits;
use crate::exact::{Interval, Q, count};
use crate::model::Model;
use tables::{ONE, Stationary};

/// No number of the evidence is larger, so that no sum of products can overflow.
const LARGEST: u64 = 2 * ONE;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Horizon {
    Steps(usize),
    Infinite,
}

impl std::str::FromStr for Horizon {
    type Err = std::num::ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let is_infinite = ["inf", "infinite", "infinity", "∞"].iter().any(|word| word.eq_ignore_ascii_case(text));
        if is_infinite { Ok(Self::Infinite) } else { text.parse().map(Self::Steps) }
    }
}

impl std::fmt::Display for Horizon {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Steps(steps) => steps.fmt(f),
            Self::Infinite => f.write_str("inf"),
        }
    }
}

impl Horizon {
    /// A number, or the word.
    pub fn json(self) -> serde_json::Value {
        if let Self::Steps(steps) = self { steps.into() } else { self.to_string().into() }
    }

    /// Encloses 1 + γ + γ² + ..., with a term for each step.
    fn weight(self, discount: &Q) -> Interval {
        let tail = match self {
            Self::Steps(steps) => Interval::from(discount.clone()).rounded(128).pow(steps).rounded(128),
            Self::Infinite => count(0).into(),
        };
        (Interval::from(count(1)) - tail) * Interval::from((count(1) - discount).recip())
    }
}

#[derive(Clone, Debug)]
pub struct Evidence {
    pub horizon: Horizon,
    pub lower: lower::Evidence,
    pub upper: upper::Evidence,
}

impl Evidence {
    /// Encloses the optimal value. The controller is worth at least the worse end.
    pub fn bounds(&self, model: &Model, budget: &Budget) -> Proved<Interval> {
        let tables = &Stationary::of(model, self.horizon).map_err(Failure::Invalid)?.tables(budget)?;
        let lower = lower::Replay::new(tables, &self.lower)?;
        let upper = upper::Replay::new(tables, &self.upper)?;
        let lower = replay(lower, self.lower.backups, self.horizon, budget)?;
        Ok(tables.value([lower, replay(upper, self.upper.backups, self.horizon, budget)?], self.horizon))
    }
}

/// The backups of one end.
pub trait Backups {
    /// Backs up all numbers once.
    fn back_up(&mut self, budget: &Budget) -> Proved<Change>;

    /// The bound at a horizon that is no shorter than the `done` backups, of which the last made this change.
    fn bound(&mut self, change: Change, done: usize, horizon: Horizon) -> Proved<u64>;
}

/// The least and the most that a backup added to any number.
#[derive(Clone, Copy, Debug)]
pub struct Change {
    pub least: i128,
    pub most: i128,
}

impl Change {
    const NONE: Self = Self { least: i128::MAX, most: i128::MIN };

    fn note(&mut self, before: u64, after: u64) {
        let added = i128::from(after) - i128::from(before);
        *self = Self { least: self.least.min(added), most: self.most.max(added) };
    }
}

fn replay(mut end: impl Backups, backups: usize, horizon: Horizon, budget: &Budget) -> Proved<u64> {
    let most = if let Horizon::Steps(steps) = horizon { steps } else { limits::HORIZON };
    ensure((1..=most).contains(&backups), "the number of backups is not from 1 to the horizon")?;
    for _ in 1..backups {
        end.back_up(budget)?;
    }
    let change = end.back_up(budget)?;
    end.bound(change, backups, horizon)
}

/// The direction of rounding.
#[derive(Clone, Copy)]
enum Toward {
    Down,
    Up,
}

impl Toward {
    fn divide(self, top: u128, bottom: u64) -> u128 {
        match self {
            Self::Down => top / u128::from(bottom),
            Self::Up => top.div_ceil(u128::from(bottom)),
        }
    }
}

/// `first * (rate + rate^2 + ...)`, with a term for each step of the horizon after those that are `done`.
fn later_changes(first: u64, rate: u64, done: usize, horizon: Horizon, toward: Toward) -> Proved<u128> {
    ensure(rate < ONE, "a backup does not contract")?;
    let (first, factor) = (u128::from(first), u128::from(rate));
    Ok(match horizon {
        Horizon::Steps(steps) => (done..steps).fold(0, |sum, _| toward.divide((first + sum) * factor, ONE)),
        Horizon::Infinite => toward.divide(first * factor, ONE - rate),
    })
}
