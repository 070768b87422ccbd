//! `learn`: runs of a learner, beside the optimum and what its theorem promises.

use super::bounds::Bounds;
use super::input::NamedModel;
use super::{Context, Status, Subject};
use crate::base::error::{Error, Result};
use crate::exact::Q;
use crate::learn::device::Device;
use crate::learn::job::Job;
use crate::learn::learner::Method;
use crate::learn::ledger::{Checkpoint, Ledger, Store};
use crate::learn::run::Run;
use crate::learn::study::Study;
use crate::learn::world::World;
use crate::learn::{Algorithm, Settings};
use crate::model::check_horizon;
use crate::model::families::pocomblock::Variant;
use crate::solve::analysis::Analysis;
use itertools::Itertools;
use std::time::Duration;
use web_time::Instant;

pub(super) const BUDGET: Duration = Duration::from_secs(600);
/// The optimum and the bounds each get one of this many shares of the time that is left, or the least time if that is more.
const EXACT_SHARES: u32 = 100;
const LEAST_EXACT_TIME: Duration = Duration::from_secs(5);
/// The horizon of the paper's experiment.
pub const LOCK_HORIZON: usize = 7;
pub const MOST_SEEDS: usize = 100_000;

pub enum Environment {
    Model(NamedModel),
    /// A lock with noisy vectors, by default at [`LOCK_HORIZON`].
    Lock {
        variant: Variant,
        horizon: Option<usize>,
    },
}

pub enum Seeds {
    /// So many, from the context's seed on.
    Count(usize),
    List(Vec<u64>),
}

pub struct Request {
    pub environment: Environment,
    pub settings: Settings,
    pub seeds: Seeds,
    pub device: Device,
    /// The accuracy at which the learner and the bounds are compared.
    pub epsilon: Q,
    /// On a model, find the exact values and the bounds.
    pub exact: bool,
    /// Keep the last greedy policy of the first seed.
    pub keeps_policy: bool,
    /// Where the runs are kept, and the time between two writes.
    pub checkpoint: Option<(Box<dyn Store>, Duration)>,
}

pub struct Learning {
    pub name: String,
    /// The model, where the environment is one.
    pub subject: Option<Subject>,
    pub algorithm: Algorithm,
    pub faithful: bool,
    pub method: Method,
    /// The most episodes that a run could take.
    pub ceiling: usize,
    /// Whether the runs have exact values.
    pub is_exact: bool,
    pub study: Study,
    pub bounds: Option<Bounds>,
    pub epsilon: Q,
    pub device: &'static str,
    /// What it took to start a GPU, if one was started. It is no part of `seconds`.
    pub start_seconds: Option<f64>,
    pub seconds: f64,
}

impl Environment {
    pub fn model(&self) -> Option<&NamedModel> {
        if let Self::Model(given) = self { Some(given) } else { None }
    }

    fn name(&self) -> &str {
        match self {
            Self::Model(given) => &given.name,
            Self::Lock { variant, .. } => variant.name(),
        }
    }

    fn world(&self) -> Result<World<'_>> {
        match *self {
            Self::Model(ref given) => World::of_model(&given.model),
            Self::Lock { variant, horizon } => {
                Ok(World::Lock { variant, horizon: check_horizon(horizon.unwrap_or(LOCK_HORIZON))? })
            }
        }
    }
}

impl Seeds {
    pub(super) fn list(self, first: u64) -> Result<Vec<u64>> {
        let seeds = match self {
            Self::Count(count) => (0..count.min(MOST_SEEDS + 1) as u64).map(|k| first.wrapping_add(k)).collect(),
            Self::List(seeds) => seeds,
        };
        match (seeds.len(), seeds.iter().duplicates().next()) {
            (0, _) => Err(Error::new("there must be a seed")),
            (count, _) if count > MOST_SEEDS => Err(Error::new(format!("the limit is {MOST_SEEDS} seeds"))),
            (_, Some(seed)) => Err(Error::new(format!("the seed {seed} is listed twice"))),
            (_, None) => Ok(seeds),
        }
    }
}

impl Request {
    pub fn run(self, context: &Context) -> Result<Learning> {
        let Self { environment, settings, seeds, device, epsilon, exact, keeps_policy, checkpoint } = self;
        let (seeds, budget) = (seeds.list(context.seed)?, context.budget_until(85, BUDGET));
        let (world, model) = (environment.world()?, environment.model().map(|given| &given.model));
        if matches!(&world, World::Tabular(sampler) if sampler.is_coarse) {
            context.complain("warning", "some rewards differ by less than 2^-20 of their range or size: the learner and the estimates may not tell them apart");
        }
        let truth = model.filter(|_| exact).map(|model| Analysis::new(model.clone(), budget));
        let policy_of = keeps_policy.then_some(seeds[0]);
        let job = Job { truth: truth.as_ref(), policy_of, ..Job::new(world, &settings, budget)? };
        // An ε that the bounds cannot take is refused before the learning.
        job.query(&epsilon, 0)?;
        let checkpoint = checkpoint.map(|(store, interval)| Checkpoint { store, job: job.identity(model), interval });

        let started = Instant::now();
        let Played { device, start_seconds, runs } = play(&job, device, seeds, checkpoint, context)?;
        let seconds = started.elapsed().as_secs_f64() - start_seconds.unwrap_or(0.0);
        context.go_on()?;

        let subject = |percent| {
            let rest = context.budget_until(percent, BUDGET);
            let budget = rest.remaining().map_or(rest, |left| rest.at_most(LEAST_EXACT_TIME.max(left / EXACT_SHARES)));
            environment.model().map(|given| Subject {
                name: given.name.clone(),
                analysis: job.analysis(&given.model, budget),
                horizon_assumed: given.horizon_assumed,
            })
        };
        let optimum = job.truth.and_then(|_| subject(91)).map(|subject| subject.analysis.value());
        let study = Study { interface: job.interface, runs, optimum };
        let (subject, query) = (subject(97), job.query(&epsilon, study.episodes())?);
        let analysis = subject.as_ref().map(|subject| &subject.analysis);
        Ok(Learning {
            name: environment.name().to_owned(),
            bounds: query.map(|query| Bounds::of(analysis, &query, settings.algorithm.bounds())),
            subject,
            algorithm: settings.algorithm,
            faithful: settings.faithful,
            method: job.method,
            ceiling: job.ceiling,
            is_exact: truth.is_some(),
            study,
            epsilon,
            device,
            start_seconds,
            seconds,
        })
    }
}

struct Played {
    /// The one that finished the runs.
    device: &'static str,
    start_seconds: Option<f64>,
    runs: Vec<Run>,
}

fn play(
    job: &Job,
    device: Device,
    seeds: Vec<u64>,
    checkpoint: Option<Checkpoint>,
    context: &Context,
) -> Result<Played> {
    context.with_progress(Some(seeds.len()), |bar| {
        let progress = |run: &Run| {
            bar.inc(run.is_finished().into());
            let reached = run.mean_return(&job.interface).unwrap_or_default();
            bar.set_message(format!("seed {}: return {reached:.3} after {} episodes", run.seed, run.episodes()));
        };
        let ledger = Ledger::open(seeds, checkpoint, &progress)?;
        let backend = device.backend(job, ledger.open_seeds(job.policy_of).len())?;
        let (device, runs) = backend.finish(job, ledger)?;
        Ok(Played { device, start_seconds: backend.start_seconds(), runs })
    })
}

impl Learning {
    pub fn status(&self) -> Status {
        if self.study.runs.iter().all(Run::is_finished) { Status::Done } else { Status::Undecided }
    }
}
