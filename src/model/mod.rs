//! Models: tabular POMDPs, PSRs given by operators, policies, and the named families.
//!
//! Inside the library steps count from 0: step `t` is the papers' step `h = t + 1`.

pub mod closure;
mod controller;
pub mod families;
mod names;
mod operators;
pub mod params;
pub mod policy;
mod pomdp;
mod psr;
mod reduction;
mod reward;
pub mod shrink;
mod table;
mod trace;
pub mod validity;

pub use controller::Controller;
pub use names::Names;
pub use operators::{ObservableForm, Operators, Readout};
pub use policy::Policy;
pub use pomdp::Pomdp;
pub use psr::Psr;
pub use reward::{Reward, Rule};
pub use table::{Row, Steps, Table, shared};
pub use trace::{SILENT, Trace};

use crate::base::budget::{Budget, Decided};
use crate::base::error::{Error, Result};
use crate::base::limits;

/// What every model has, whether or not it has latent states.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shape {
    pub horizon: usize,
    pub actions: Names,
    pub observations: Names,
}

/// A finite-horizon decision process with exact probabilities: a POMDP, or a PSR.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Model(pub(crate) Kind);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Kind {
    Pomdp(Box<Pomdp>),
    Psr(Box<Psr>),
}

impl Model {
    /// The number of actions in an episode.
    pub fn horizon(&self) -> usize {
        self.shape().horizon
    }

    /// The number of latent states; a PSR has none.
    pub fn states(&self) -> Option<usize> {
        self.pomdp().map(|pomdp| pomdp.states.len())
    }

    /// The number of actions to choose from.
    pub fn actions(&self) -> usize {
        self.shape().actions.len()
    }

    /// The number of different observations.
    pub fn observations(&self) -> usize {
        self.shape().observations.len()
    }

    pub(crate) fn shape(&self) -> &Shape {
        match &self.0 {
            Kind::Pomdp(pomdp) => &pomdp.shape,
            Kind::Psr(psr) => &psr.shape,
        }
    }

    pub(crate) fn pomdp(&self) -> Option<&Pomdp> {
        match &self.0 {
            Kind::Pomdp(pomdp) => Some(pomdp),
            Kind::Psr(_) => None,
        }
    }

    /// Refuses a model that an agent could not face in place of this one.
    pub(crate) fn same_interface(&self, other: &Self) -> std::result::Result<(), String> {
        let interface = |model: &Self| (model.horizon(), model.actions(), model.observations(), model.silent_start());
        if interface(self) != interface(other) {
            return Err(
                "the members of a class must agree in horizon, actions, observations and whether the start is silent"
                    .to_owned(),
            );
        }
        Ok(())
    }

    /// Whether two models have the same tables and rewards at every step, whatever their names.
    pub(crate) fn is_same_process(&self, other: &Self) -> bool {
        self.has_same_dynamics(other) && self.has_same_known_rewards(other)
    }

    /// As [`Self::is_same_process`] at every horizon, for models whose tables hold at every step.
    pub(crate) fn is_same_forever(&self, other: &Self) -> bool {
        // Every table has been used by the second step.
        let short = |model: &Self| {
            let mut pomdp = model.pomdp().filter(|pomdp| !pomdp.is_given_by_step())?.clone();
            pomdp.set_horizon(2).ok().map(|()| Self::from(pomdp))
        };
        short(self).zip(short(other)).is_some_and(|(x, y)| x.is_same_process(&y))
    }

    /// The rewards of a step by observation and action.
    pub(crate) fn known_rewards(&self, step: usize) -> Option<&Table> {
        match &self.0 {
            Kind::Pomdp(pomdp) => pomdp.reward.by_observation(step),
            Kind::Psr(psr) => psr.reward.as_ref()?.get(step).map(AsRef::as_ref),
        }
    }

    /// Those of all steps, if it has any.
    pub(crate) fn all_known_rewards(&self) -> Option<Steps<Table>> {
        let tables: Option<Vec<_>> = (0..self.horizon()).map(|step| self.known_rewards(step).cloned()).collect();
        tables.map(Steps::each)
    }

    /// Whether two models agree in those rewards, in the discount, and in whether they are costs.
    pub(crate) fn has_same_known_rewards(&self, other: &Self) -> bool {
        let paid = |model, t| Self::known_rewards(model, t).filter(|table| table.values().next().is_some());
        let objective = |model: &Self| {
            model.pomdp().map_or((crate::exact::count(1), false), |pomdp| (pomdp.discount.clone(), pomdp.minimise))
        };
        objective(self) == objective(other) && (0..self.horizon()).all(|t| paid(self, t) == paid(other, t))
    }

    /// As [`Self::is_same_process`], but only for what a learner does not know: the probabilities
    /// and the latent rewards.
    pub(crate) fn has_same_dynamics(&self, other: &Self) -> bool {
        self.same_interface(other).is_ok()
            && match (&self.0, &other.0) {
                (Kind::Pomdp(x), Kind::Pomdp(y)) => {
                    let same_move =
                        |t| t + 1 == x.horizon() && x.reward.rules.is_empty() || x.move_tables(t) == y.move_tables(t);
                    let same_step = |t| {
                        x.emissions(t) == y.emissions(t) && x.reward.by_state(t) == y.reward.by_state(t) && same_move(t)
                    };
                    (&x.initial, &x.reward.rules) == (&y.initial, &y.reward.rules) && (0..x.horizon()).all(same_step)
                }
                (Kind::Psr(x), Kind::Psr(y)) => {
                    (&x.tests, &x.initial, &x.operators, &x.last) == (&y.tests, &y.initial, &y.operators, &y.last)
                }
                _ => false,
            }
    }

    pub(crate) fn silent_start(&self) -> bool {
        self.pomdp().is_some_and(|pomdp| pomdp.silent_start)
    }

    /// Whether its only step is silent.
    pub(crate) fn observes_nothing(&self) -> bool {
        self.silent_start() && self.horizon() == 1
    }

    pub(crate) fn observable_form(&self, budget: &Budget) -> Decided<ObservableForm> {
        match &self.0 {
            Kind::Pomdp(pomdp) => pomdp.observable_form(budget),
            Kind::Psr(psr) => Ok(psr.observable_form()),
        }
    }
}

impl From<Pomdp> for Model {
    fn from(pomdp: Pomdp) -> Self {
        Self(Kind::Pomdp(Box::new(pomdp)))
    }
}

impl From<Psr> for Model {
    fn from(psr: Psr) -> Self {
        Self(Kind::Psr(Box::new(psr)))
    }
}

/// Refuses a horizon outside the limits.
pub fn check_horizon(horizon: usize) -> Result<usize> {
    if !(1..=limits::HORIZON).contains(&horizon) {
        return Err(Error::new(format!("the horizon must be from 1 to {}, not {horizon}", limits::HORIZON)));
    }
    Ok(horizon)
}

/// Why tables of these sizes are refused, if they are.
pub fn oversize(states: usize, actions: usize, observations: usize) -> Option<String> {
    let (name, size) = if states >= observations { ("states", states) } else { ("observations", observations) };
    (size.saturating_mul(actions) > limits::ROWS)
        .then(|| format!("{size} {name} times {actions} actions is past the limit of {}", limits::ROWS))
}
