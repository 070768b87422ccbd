//! What an expression can stand for.

use super::{Process, Truth};
use crate::exact::Z;
use crate::exact::sparse::Sparse;
use crate::lemma::numbers::{Array, Axis, Cause, Choices, Found, Gap, Number, OpenPolicy};
use itertools::Itertools;
use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

/// Entries other than 0 of a vector that a call is remembered by.
const MOST_KEY_ENTRIES: usize = 64;

#[derive(Clone)]
pub enum Value {
    Number(Number),
    Vector(Arc<Array>),
    Matrix(Arc<Array>),
    Model(Arc<Process>),
    Policy(Policy),
    History(History),
    Truth(Arc<Truth>),
}

/// o₁ a₁ … o_h.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct History(pub Arc<[u32]>);

/// A value that is small enough to look things up by.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Key {
    Number(i64, i64),
    History(History),
    Model(u64),
    /// Its length, and the numerators and denominators of its entries that are not 0.
    Vector(Arc<(usize, Sparse<(Z, Z)>)>),
    /// Its address, which tells it from others only while it is kept alive.
    Matrix(usize),
}

#[derive(Clone)]
pub enum Policy {
    Chosen(Arc<Rules>),
    /// It follows the rules for this many steps, and then acts uniformly.
    ThenUniform(Arc<Rules>, usize),
    /// With the horizon of its model.
    Open(OpenPolicy, usize),
}

/// A policy that may randomise.
#[derive(Clone)]
pub struct Rules {
    pub actions: usize,
    /// It reads this many observations, and the actions between them.
    pub window: usize,
    /// For each step, the law of the action after each window. One that is left out takes action 0.
    pub steps: Vec<BTreeMap<Vec<u32>, Vec<Number>>>,
    pub plan: Option<Plan>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aim {
    Best,
    Worst,
}

/// What a policy was planned for, so that it can be planned again when that changes.
#[derive(Clone)]
pub struct Plan {
    pub aim: Aim,
    /// The `given` that is the model, if it is one.
    pub given: Option<usize>,
    /// The id of the model.
    pub model: u64,
    /// The planner's own form of it, if it comes from the planner.
    pub policy: Option<Arc<crate::model::Policy>>,
}

/// A number that nothing else in this run has.
pub(super) fn fresh_id() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

/// Where the text does not show a type, as in the indices of an array of unknown axes, an instance may not fit.
pub(super) fn mistyped() -> Box<Gap> {
    Cause::Undefined.because("has a value of the wrong type")
}

impl From<Number> for Value {
    fn from(number: Number) -> Self {
        Self::Number(number)
    }
}

impl From<usize> for Value {
    fn from(n: usize) -> Self {
        Self::Number(n.into())
    }
}

impl Value {
    pub fn vector(array: Array) -> Self {
        Self::Vector(Arc::new(array))
    }

    pub fn matrix(array: Array) -> Self {
        Self::Matrix(Arc::new(array))
    }

    /// A vector if this is one, and else a matrix.
    pub fn like(&self, array: Array) -> Self {
        if matches!(self, Self::Vector(_)) { Self::vector(array) } else { Self::matrix(array) }
    }

    pub fn into_number(self) -> Found<Number> {
        if let Self::Number(number) = self { Ok(number) } else { Err(mistyped()) }
    }

    pub fn number(&self) -> Found<&Number> {
        if let Self::Number(number) = self { Ok(number) } else { Err(mistyped()) }
    }

    pub fn array(&self) -> Found<&Arc<Array>> {
        if let Self::Vector(array) | Self::Matrix(array) = self { Ok(array) } else { Err(mistyped()) }
    }

    pub fn model(&self) -> Found<&Arc<Process>> {
        if let Self::Model(model) = self { Ok(model) } else { Err(mistyped()) }
    }

    pub fn policy(&self) -> Found<&Policy> {
        if let Self::Policy(policy) = self { Ok(policy) } else { Err(mistyped()) }
    }

    pub fn history(&self) -> Found<&History> {
        if let Self::History(history) = self { Ok(history) } else { Err(mistyped()) }
    }

    pub fn key(&self) -> Option<Key> {
        match self {
            Self::Number(Number::Small(numerator, denominator)) => Some(Key::Number(*numerator, *denominator)),
            Self::History(history) => Some(Key::History(history.clone())),
            Self::Model(model) => Some(Key::Model(model.id)),
            Self::Matrix(matrix) => Some(Key::Matrix(Arc::as_ptr(matrix).addr())),
            _ => None,
        }
    }

    /// As [`Self::key`], but a short vector of fractions has one too. A recursion often meets such a vector again.
    pub fn key_in_recursion(&self) -> Option<Key> {
        match self {
            Self::Vector(vector) if vector.columns.histories.is_none() => {
                let nonzero = || vector.entries.iter().enumerate().filter(|(_, x)| !x.is_zero());
                if nonzero().count() > MOST_KEY_ENTRIES {
                    return None;
                }
                let entries = nonzero().map(|(i, x)| Some((i, x.fraction()?.into_raw()))).collect::<Option<_>>()?;
                Some(Key::Vector(Arc::new((vector.width(), entries))))
            }
            _ => self.key(),
        }
    }
}

impl History {
    /// How many observations it has.
    pub fn steps(&self) -> usize {
        self.0.len().div_ceil(2)
    }

    /// All histories of these observations, actions and steps. The count saturates.
    pub fn axis(sizes @ [observations, actions, steps]: [usize; 3]) -> Axis {
        let later = (observations.saturating_mul(actions)).saturating_pow(u32::try_from(steps - 1).unwrap_or(u32::MAX));
        Axis { length: later.saturating_mul(observations), histories: Some(sizes) }
    }

    /// The one at this place among them, in lexicographic order.
    pub fn at(mut place: usize, [observations, actions, steps]: [usize; 3]) -> Self {
        let mut items = vec![0; 2 * steps - 1];
        for (at, item) in items.iter_mut().enumerate().rev() {
            let radix = if at % 2 == 0 { observations } else { actions };
            (*item, place) = ((place % radix) as u32, place / radix);
        }
        Self(items.into())
    }

    pub fn fits(&self, observations: usize, actions: usize) -> bool {
        self.0.iter().zip([observations, actions].into_iter().cycle()).all(|(item, radix)| (*item as usize) < radix)
    }

    /// Its place among them, if it is one of them.
    pub fn position(&self, [observations, actions, steps]: [usize; 3]) -> Option<usize> {
        let digits = self.0.iter().zip([observations, actions].into_iter().cycle());
        let place =
            || digits.fold(0usize, |place, (item, radix)| place.saturating_mul(radix).saturating_add(*item as usize));
        (self.steps() == steps && self.fits(observations, actions)).then(place)
    }
}

impl fmt::Display for History {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", self.0.iter().format(" "))
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Number(whole, 1) => write!(f, "{whole}"),
            Self::Number(numerator, denominator) => write!(f, "{numerator}/{denominator}"),
            Self::History(history) => write!(f, "({history})"),
            Self::Model(_) => f.write_str("a model"),
            Self::Vector(_) => f.write_str("a vector"),
            Self::Matrix(_) => f.write_str("a matrix"),
        }
    }
}

impl Policy {
    pub fn open(actions: usize, horizon: usize) -> (u64, Self) {
        let id = fresh_id();
        (id, Self::Open(OpenPolicy { id, actions }, horizon))
    }

    /// The actions and the horizon that it is for.
    pub fn sizes(&self) -> (usize, usize) {
        match self {
            Self::Chosen(rules) | Self::ThenUniform(rules, _) => (rules.actions, rules.steps.len()),
            Self::Open(open, horizon) => (open.actions, *horizon),
        }
    }

    /// That it takes `action` after a history within its horizon.
    pub fn chance(&self, history: &[u32], action: usize) -> Found<Number> {
        match self {
            Self::ThenUniform(rules, own) if history.len() / 2 >= *own => Ok(Number::ratio(1, rules.actions as i64)),
            Self::Chosen(rules) | Self::ThenUniform(rules, _) => Ok(rules.chance(history, action)),
            Self::Open(..) => Err(Cause::Nonlinear.because("is not linear in the policy")),
        }
    }

    /// The policy that follows this one for some steps, and then acts uniformly.
    pub fn then_uniform(&self, steps: usize) -> Found<Self> {
        match self {
            Self::Chosen(rules) => Ok(Self::ThenUniform(rules.clone(), steps)),
            Self::ThenUniform(rules, own) => Ok(Self::ThenUniform(rules.clone(), steps.min(*own))),
            Self::Open(..) => Err(Cause::Nonlinear.because("is not linear in the policy")),
        }
    }
}

impl Rules {
    pub fn of_choices(choices: &Choices, actions: usize, horizon: usize) -> Self {
        let mut steps = vec![BTreeMap::new(); horizon];
        for (history, action) in choices {
            steps[history.len() / 2]
                .insert(history.clone(), (0..actions).map(|a| usize::from(a == *action as usize).into()).collect());
        }
        Self { actions, window: horizon, steps, plan: None }
    }

    /// That it takes `action` after a history within its horizon.
    pub fn chance(&self, history: &[u32], action: usize) -> Number {
        let window = &history[history.len().saturating_sub(2 * self.window - 1)..];
        self.steps[history.len() / 2]
            .get(window)
            .map_or_else(|| usize::from(action == 0).into(), |law| law[action].clone())
    }
}
