//! The algorithms of the explicit theorems, on a finite class that holds the truth.
//!
//! The histories that the class allows are listed once. An episode is then a path in that tree, and a policy a table
//! over its windows. Learners keep sums in place of episodes, so a round costs the same early and late.

mod crane;
mod features;
mod histories;
mod likelihoods;
mod porl2;
mod record;
mod regret;
mod seeds;
#[cfg(test)]
mod tests;
mod world;

pub use record::{Record, Stored};
pub use seeds::{Outcome, run_seeds};

use super::halt::Halt;
use crate::base::budget::{Budget, Decided};
use crate::base::error::{Error, Result};
use crate::exact::Q;
use crate::model::{Model, Policy};
use histories::Histories;
use itertools::Itertools;
use likelihoods::Chances;
use world::{Sampler, World};

/// An algorithm, with the constants of the class that its theorem is applied with.
#[derive(Clone, Debug)]
pub enum Constants {
    /// The core tests are the futures of `m` observations.
    Crane { m: usize },
    /// L, d and R, the last in the model's own units.
    Porl2 { window: usize, rank: usize, total_reward: Q },
}

/// What to run.
#[derive(Clone, Debug)]
pub struct Setup {
    pub constants: Constants,
    pub epsilon: Q,
    pub delta: Q,
    /// Without optimism it is a control, of which no theorem speaks.
    pub is_optimistic: bool,
}

/// One run of an algorithm. It sees the truth only through the sampler.
trait Learner {
    /// Plays a round, and says whether its policy may differ from that of the round before.
    fn round(&mut self, sampler: &mut Sampler) -> Result<bool>;

    /// The policy that the last round is charged for: an action for each window.
    fn policy(&self) -> &[usize];

    /// All that changes from round to round.
    fn save(&self) -> Vec<u8>;

    fn restore(&mut self, saved: &[u8]) -> Result<()>;
}

/// All that an algorithm works out from the class before it sees an episode.
trait Method: Sync {
    fn start<'a>(&'a self, histories: &'a Histories, chances: &'a Chances) -> Box<dyn Learner + 'a>;

    /// The episodes that a round plays.
    fn round_length(&self) -> usize;

    /// Its own constants, to report.
    fn parameters(&self) -> Vec<(&'static str, f64)>;
}

/// An algorithm, its class and the truth. Every seed shares it.
pub struct Experiment {
    histories: Histories,
    chances: Chances,
    world: World,
    method: Box<dyn Method>,
    epsilon: Q,
}

impl Experiment {
    /// `truth` is a place in the class. The caller has checked the theorem's hypotheses.
    pub fn new(class: &[Model], truth: usize, setup: &Setup, budget: &Budget) -> Result<Self> {
        let prepare = || -> std::result::Result<Self, Halt> {
            let window = match setup.constants {
                Constants::Crane { .. } => class[truth].horizon(),
                Constants::Porl2 { window, .. } => window,
            };
            let histories = Histories::new(class, window, budget)?;
            let method: Box<dyn Method> = match setup.constants {
                Constants::Crane { m } => Box::new(crane::Crane::new(&histories, m, setup, budget)?),
                Constants::Porl2 { rank, ref total_reward, .. } => {
                    Box::new(porl2::Porl2::new(&histories, class, rank, total_reward, setup, budget)?)
                }
            };
            let (chances, world) = (Chances::new(&histories, budget)?, World::new(&histories, truth, budget)?);
            Ok(Self { histories, chances, world, method, epsilon: setup.epsilon.clone() })
        };
        prepare().map_err(|cause| Error::new(format!("the class cannot be prepared: {}", cause.into_error())))
    }

    /// The episodes that a round plays.
    pub fn round_length(&self) -> usize {
        self.method.round_length()
    }

    /// The algorithm's own constants.
    pub fn parameters(&self) -> Vec<(&'static str, f64)> {
        self.method.parameters()
    }

    /// The optimal value, with costs negated.
    pub fn optimum(&self) -> &Q {
        &self.world.optimum
    }

    /// How far the worst policy falls short of it.
    pub fn largest_gap(&self) -> &Q {
        &self.world.largest_gap
    }

    /// For each member, how far its own optimal policy falls short in the truth.
    pub fn gaps_of_members(&self, budget: &Budget) -> Decided<Vec<Q>> {
        let gap = |member| Ok(self.world.gap(&self.histories, &self.histories.plan(member, budget)?.actions));
        (0..self.histories.members).map(gap).try_collect()
    }

    /// The policy of a run's last round.
    pub fn last_policy(&self, outcome: &Outcome) -> Result<Policy> {
        let mut learner = self.method.start(&self.histories, &self.chances);
        learner.restore(&outcome.learner)?;
        Ok(self.histories.policy(learner.policy()))
    }
}
