//! One run, for callers of the library.

use super::episodes::{Episodes, Interface};
use super::job::Job;
use super::learner::Agent;
use super::ledger::Ledger;
use super::run::{End, Run};
use super::settings::Settings;
use super::world::custom::{self, Custom, Environment, Observation};
use super::world::{World, written};
use crate::base::budget::{Budget, Decided};
use crate::base::error::{Error, Result};
use crate::model::{Model, Policy};
use std::fmt;
use std::sync::Arc;

/// The last greedy policy of a run, and what was measured on the way.
pub struct Learned {
    interface: Interface,
    run: Run,
    agent: Arc<dyn Agent>,
}

/// Runs a learner until it reaches the environment's goal, the ceiling on episodes, or the end of
/// the budget.
///
/// # Errors
/// For settings that do not fit the environment, an observation or reward outside what it declares,
/// or a budget that ends within the first round.
pub fn learn(environment: &impl Environment, settings: &Settings, seed: u64, budget: Budget) -> Result<Learned> {
    Learned::by(&Job::new(World::Other(Box::new(Custom::new(environment)?)), settings, budget)?, seed)
}

/// As [`learn`], on episodes sampled from a model.
///
/// # Errors
/// Likewise.
pub fn learn_model(model: &Model, settings: &Settings, seed: u64, budget: Budget) -> Result<Learned> {
    Learned::by(&Job::new(World::of_model(model)?, settings, budget)?, seed)
}

impl fmt::Debug for Learned {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let mut fields = out.debug_struct("Learned");
        fields.field("episodes", &self.episodes()).field("mean_return", &self.mean_return()).finish_non_exhaustive()
    }
}

impl Learned {
    fn by(job: &Job, seed: u64) -> Result<Self> {
        let ledger = Ledger::open(vec![seed], None, &|_| ())?;
        match (super::cpu::run(job, seed, &ledger)?, ledger.close()?.remove(0)) {
            (Some(agent), run) => Ok(Self { interface: job.interface, run, agent }),
            (None, run) => Err(Error::new(format!("no round was finished: {}", run.stopped().unwrap_or_default()))),
        }
    }

    /// The episodes that were learned from.
    pub fn episodes(&self) -> u64 {
        self.run.episodes()
    }

    /// The policy's mean sum of rewards over fresh episodes.
    pub fn mean_return(&self) -> f64 {
        self.run.mean_return(&self.interface).expect("a round was finished")
    }

    /// A 95% confidence interval for the policy's true mean, of which [`Self::mean_return`] is an estimate.
    pub fn return_interval(&self) -> [f64; 2] {
        self.run.return_interval(&self.interface).expect("a round was finished, and has no exact value")
    }

    /// Whether the run ended because it reached the goal.
    pub fn is_solved(&self) -> bool {
        self.run.end == End::Solved
    }

    /// Why the run ended before its goal and its ceiling, if it did.
    pub fn stopped(&self) -> Option<&str> {
        self.run.stopped()
    }

    /// After each round, the episodes so far and the mean return then.
    pub fn curve(&self) -> Vec<(u64, f64)> {
        self.run.rounds.iter().map(|round| (round.episodes, round.mean_return(&self.interface))).collect()
    }

    /// The action after an episode's observations so far, and the actions between them. For a model
    /// with a silent start, the first observation is the symbol 0.
    ///
    /// # Errors
    /// For a history that the environment could not have.
    pub fn action(&self, observations: &[Observation], actions: &[usize]) -> Result<usize> {
        let (Interface { horizon, actions: choices, space, .. }, step) = (self.interface, actions.len());
        if observations.len() != step + 1 || step >= horizon || actions.iter().any(|action| *action >= choices) {
            return Err(Error::new(format!(
                "a history has from 1 to {horizon} observations, with an action below {choices} between each two"
            )));
        }
        let mut seen = Episodes::new(&self.interface);
        observations
            .iter()
            .enumerate()
            .try_for_each(|(t, observation)| custom::write(space, observation, t, 0, &mut seen))?;
        seen.actions.iter_mut().zip(actions).for_each(|(lanes, action)| lanes[0] = *action as u32);
        Ok(self.agent.act(step, &seen)[0] as usize)
    }

    /// The policy as a table, for [`Analysis::value_of`](crate::Analysis::value_of). There is none on
    /// observed vectors, or past a million windows.
    pub fn policy(&self) -> Decided<Policy> {
        written(&*self.agent, &self.interface, false)
    }
}
