//! CRANE, from "PAC Reinforcement Learning for Predictive State Representations": plan in the most
//! hopeful model of the confidence set, explore around that plan, and shrink the set.

mod agent;
mod finite;
mod likelihood;
mod optimism;
mod optimum;
mod points;
pub(super) mod product;
mod tabular;
#[cfg(test)]
mod tests;

use super::episodes::{Episodes, Interface, Sampler};
use super::halt::Halt;
use super::lanes::LANES;
use super::learner::{Agent, Agents, Learner, Method};
use super::random::Key;
use super::settings::Settings;
use crate::base::budget::{Budget, Decided};
use crate::base::error::Result;
use agent::GraphAgent;
use std::ops::Range;
use std::sync::Arc;

/// The chance of failure for which the default β is set.
const DELTA: f32 = 0.1;
/// About as many steps of episodes are played before the set is given them.
const HANDFUL: usize = 1 << 16;

/// The models of a class whose log-likelihood is within β of the best.
trait ConfidenceSet: Send + 'static {
    /// The policy of the best pair of a model in the set and a policy.
    fn optimistic(&self, budget: &Budget) -> Decided<Arc<GraphAgent>>;

    fn add(&mut self, episodes: &[Episodes], budget: &Budget) -> Decided<()>;

    /// Ends a round, once all its episodes have been added.
    fn update(&mut self, key: Key, budget: &Budget) -> std::result::Result<(), Halt>;

    /// The best policy of the likeliest model.
    fn greedy(&self, budget: &Budget) -> Decided<Arc<GraphAgent>>;

    fn save(&self) -> Vec<u8>;

    fn restore(&mut self, saved: &[u8]) -> Result<()>;
}

/// The exploration policies of one h, which differ in the action sequence of a core test.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Probe {
    /// The optimistic policy takes this many actions.
    follows: usize,
    /// The steps of the sequence. At the remaining steps the actions are uniform.
    test: Range<usize>,
    sequences: usize,
}

#[derive(Clone, Debug)]
struct Exploration {
    interface: Interface,
    m: usize,
    probes: Vec<Probe>,
    /// Episodes of each policy in a round.
    batch: usize,
    faithful: bool,
}

impl Exploration {
    /// `m` is the default of the model class.
    fn new(interface: &Interface, settings: &Settings, m: usize) -> Result<Self> {
        let (horizon, m, faithful) =
            (interface.horizon, settings.m.unwrap_or(m).min(interface.horizon), settings.faithful);
        let probe = |h: usize| {
            let length = m.min(horizon - h).saturating_sub(1);
            Probe {
                follows: h.saturating_sub(1),
                test: h..h + length,
                sequences: interface.actions.saturating_pow(length as u32),
            }
        };
        // The paper's h = 0 and h = 1 both play uniformly throughout. The default trades the first
        // for h = H, which tries every last action where the policy leads.
        let probes: Vec<Probe> = if faithful { 0..horizon } else { 1..horizon + 1 }.map(probe).collect();
        let policies = probes.iter().fold(0usize, |sum, probe| sum.saturating_add(probe.sequences));
        let batched = Settings { batch: settings.batch.or(faithful.then_some(1)), class: Vec::new(), ..*settings };
        Ok(Self { interface: *interface, m, probes, batch: batched.batch_of(interface, policies, 1, 64)?, faithful })
    }

    fn collect(
        &self,
        sampler: &Sampler,
        agent: &GraphAgent,
        set: &mut impl ConfidenceSet,
        budget: &Budget,
    ) -> std::result::Result<(), Halt> {
        let (Interface { horizon, actions, .. }, mut played) = (self.interface, Vec::new());
        let policies = self.probes.iter().flat_map(|probe| (0..probe.sequences).map(move |sequence| (probe, sequence)));
        for (k, (probe, sequence)) in policies.enumerate() {
            let choose = |t: usize, seen: &Episodes| {
                let digit = || (sequence / actions.pow((t - probe.test.start) as u32) % actions) as u32;
                if t < probe.follows {
                    Some(agent.act(t, seen))
                } else {
                    probe.test.contains(&t).then(|| [digit(); LANES])
                }
            };
            let end = (k + 1) * self.batch;
            for first in (k * self.batch..end).step_by(LANES) {
                sampler.play(first..end.min(first + LANES), horizon, choose, |seen| played.push(seen.clone()))?;
                if played.len() * LANES * horizon >= HANDFUL {
                    set.add(&std::mem::take(&mut played), budget)?;
                }
            }
        }
        Ok(set.add(&played, budget)?)
    }

    /// CRANE over the class whose whole set `empty` makes.
    fn method<S: ConfidenceSet>(
        self,
        class: &'static str,
        size: (&'static str, usize),
        beta: f32,
        empty: impl Fn() -> S + Sync + 'static,
    ) -> Method {
        Method {
            class,
            window: None,
            parameters: vec![
                (size.0, size.1.to_string()),
                ("m", self.m.to_string()),
                ("batch", self.batch.to_string()),
                ("beta", beta.to_string()),
            ],
            round_length: self.batch * self.probes.iter().map(|probe| probe.sequences).sum::<usize>(),
            approximation: None,
            start: Box::new(move || Box::new(Crane { exploration: self.clone(), set: empty() })),
        }
    }
}

pub fn method(interface: &Interface, settings: &Settings, budget: &Budget) -> Result<Method> {
    if settings.class.is_empty() {
        tabular::method(interface, settings)
    } else {
        finite::method(interface, settings, budget)
    }
}

struct Crane<S> {
    exploration: Exploration,
    set: S,
}

impl<S: ConfidenceSet> Learner for Crane<S> {
    fn round(&mut self, sampler: &Sampler, key: Key, budget: &Budget) -> std::result::Result<Agents, Halt> {
        let optimistic = self.set.optimistic(budget)?;
        self.exploration.collect(sampler, &optimistic, &mut self.set, budget)?;
        self.set.update(key, budget)?;
        let greedy = if self.exploration.faithful { optimistic.clone() } else { self.set.greedy(budget)? };
        Ok(Agents { optimistic, greedy })
    }

    fn save(&self) -> Vec<u8> {
        self.set.save()
    }

    fn restore(&mut self, saved: &[u8]) -> Result<()> {
        self.set.restore(saved)
    }
}
