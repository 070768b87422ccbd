//! Models: tabular POMDPs, PSRs given by operators, policies, and the named families.
//!
//! Inside the library steps count from 0: step `t` is the papers' step `h = t + 1`.

pub mod families;
mod names;
mod operators;
pub mod policy;
mod pomdp;
mod psr;
mod reduction;
mod reward;
mod table;
mod trace;

pub use names::Names;
pub use operators::{ObservableForm, Operators, Readout};
pub use policy::Policy;
pub use pomdp::Pomdp;
pub use psr::Psr;
pub use reward::{Reward, Rule};
pub use table::{Row, Steps, Table, shared};
pub use trace::{SILENT, Trace};

use crate::budget::{Budget, Decided};
use crate::error::{Error, Result};
use crate::limits;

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

    pub(crate) fn silent_start(&self) -> bool {
        self.pomdp().is_some_and(|pomdp| pomdp.silent_start)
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
