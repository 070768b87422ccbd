//! A learner set on an environment, and the boundary behind which a device runs it.

use super::episodes::Interface;
use super::learner::{Agent, Agents, Method};
use super::ledger::Ledger;
use super::porl2;
use super::run::{End, Estimate, Round, Run, Values};
use super::settings::{Algorithm, Settings};
use super::world::{World, written};
use crate::base::budget::{Budget, Decided, INTERRUPTED, OUT_OF_TIME};
use crate::base::error::Result;
use crate::bounds::Query;
use crate::exact::{Interval, Q};
use crate::model::{Model, Policy};
use crate::solve::analysis::{self, Analysis};
use crate::solve::plan;
use itertools::Itertools;
use serde_json::{Value, json};

/// Where runs are computed. Every back end gives the same runs.
pub trait Backend {
    /// Takes each seed that the ledger has not finished to its end, or until the budget is spent,
    /// and enters it there. Gives the device that did the last of it, as in `--device`.
    fn run(&self, job: &Job, ledger: &Ledger) -> Result<&'static str>;

    /// What it took to start a GPU, if one was started.
    fn start_seconds(&self) -> Option<f64> {
        None
    }

    /// As [`Self::run`], with the runs. The checkpoint is written after a failure too.
    fn finish(&self, job: &Job, ledger: Ledger) -> Result<(&'static str, Vec<Run>)> {
        let (device, runs) = (self.run(job, &ledger), ledger.close());
        let (device, mut runs) = (device?, runs?);
        // A seed that never started, or that a checkpoint left waiting, was stopped by what ended this job.
        if let Err(why) = job.budget.check() {
            let waiting = runs.iter_mut().filter(|run| matches!(run.stopped(), Some(OUT_OF_TIME | INTERRUPTED)));
            waiting.for_each(|run| run.end = End::Stopped(why.to_string()));
        }
        Ok((device, runs))
    }
}

pub struct Job<'a> {
    pub world: World<'a>,
    pub interface: Interface,
    pub settings: &'a Settings,
    pub method: Method,
    pub ceiling: usize,
    pub budget: Budget,
    /// The true model, with which the exact values are found. No learner sees it.
    pub truth: Option<&'a Analysis>,
    /// The seed whose last greedy policy is written out.
    pub policy_of: Option<u64>,
}

/// The last policies whose values were found, since they often stay the same for many rounds.
#[derive(Default)]
pub struct Known(Vec<(Policy, Interval)>);

impl<'a> Job<'a> {
    pub fn new(world: World<'a>, settings: &'a Settings, budget: Budget) -> Result<Self> {
        settings.check()?;
        let interface = world.interface();
        let method = match settings.algorithm {
            Algorithm::Porl2 if settings.class.is_empty() => porl2::method(&interface, settings)?,
            Algorithm::Briee => super::briee::method(&interface, settings)?,
            Algorithm::Porl2Observable if settings.class.is_empty() => porl2::observable::method(&interface, settings)?,
            Algorithm::Porl2 | Algorithm::Porl2Observable => porl2::finite::method(&interface, settings, &budget)?,
            Algorithm::Crane => super::crane::method(&interface, settings, &budget)?,
        };
        Ok(Self {
            ceiling: settings.ceiling(&interface),
            world,
            interface,
            settings,
            method,
            budget,
            truth: None,
            policy_of: None,
        })
    }

    /// The rounds that the ceiling allows.
    pub fn most_rounds(&self) -> usize {
        self.ceiling / self.method.round_length
    }

    /// The exact values of a round's policies, if there is a true model and they are not too large.
    pub fn values(&self, agents: &Agents, known: &mut Known) -> Option<Values> {
        let (process, before) = (self.truth?.process().ok()?, std::mem::take(&mut known.0));
        let mut value = |agent: &dyn Agent| -> Decided<Interval> {
            let policy = self.world.policy(agent)?;
            let found = before.iter().chain(&known.0).find(|(other, _)| *other == policy);
            let value =
                found.map_or_else(|| plan::evaluate(process, &policy, &self.budget), |(_, value)| value.clone());
            known.0.push((policy, value.clone()));
            Ok(value)
        };
        Some(Values { greedy: value(&*agents.greedy).ok()?, optimistic: value(&*agents.optimistic).ok()? })
    }

    /// Whether the end of the budget may have cut some values short. A resumed run would find better ones.
    pub fn values_were_cut(&self) -> bool {
        self.truth.is_some() && self.budget.is_spent()
    }

    /// Adds a round to a run, and ends the run if it is the last.
    pub fn record(&self, run: &mut Run, episodes: u64, estimate: Estimate, values: Option<Values>) {
        run.rounds.push(Round { episodes: run.episodes() + episodes, estimate, values });
        if estimate.is_solved() {
            run.end = End::Solved;
        } else if run.rounds.len() >= self.most_rounds() {
            run.end = End::Ceiling;
        }
    }

    /// The policy to keep with a run, if it was asked for.
    pub fn policy(&self, run: &Run, greedy: &dyn Agent) -> Option<String> {
        self.policy_of
            .filter(|seed| *seed == run.seed)
            .and_then(|_| Some(written(greedy, &self.interface, self.world.is_lock()).ok()?.to_json()))
    }

    /// All that decides the course of a run, but for its seed. `model` is the environment, if that is one.
    pub fn identity(&self, model: Option<&Model>) -> Value {
        let (Settings { algorithm, class, faithful, .. }, method) = (self.settings, &self.method);
        let environment = match self.world {
            World::Lock { variant, .. } => Some(variant.name().to_owned()),
            _ => model.map(Model::digest),
        };
        let mut all = json!({
            "algorithm": algorithm.name(), "environment": environment, "horizon": self.interface.horizon,
            "class": method.class, "digests": class.iter().map(Model::digest).collect_vec(), "faithful": faithful,
            "window": method.window, "episodes": self.ceiling, "exact": self.truth.is_some(),
        });
        method.parameters.iter().for_each(|(name, value)| all[name] = value.as_str().into());
        all
    }

    /// An analysis of the environment that knows the learner's class, for the optimum or the bounds.
    pub fn analysis(&self, model: &Model, budget: Budget) -> Analysis {
        let (class, searches) = (self.settings.class.clone(), Some(budget.share(2)));
        Analysis::with(model.clone(), budget, analysis::Settings { class, searches, ..Default::default() })
    }

    /// What the bounds are asked, if there is a true model: the window and the episodes are the learner's.
    pub fn query(&self, epsilon: &Q, episodes: u64) -> Result<Option<Query>> {
        let given = [
            Some(format!("epsilon={epsilon}")),
            self.method.window.map(|window| format!("L={window}")),
            self.settings.m.map(|m| format!("m={m}")),
            (episodes > 0).then(|| format!("episodes={episodes}")),
        ];
        self.truth.map(|_| Query::parse(&given.into_iter().flatten().collect_vec())).transpose()
    }
}
