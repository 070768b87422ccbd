//! `learn`.

use super::input::{Reading, positive};
use super::keywords::Keywords;
use super::layout::Layout;
use super::outputs::{self, CheckpointFile};
use super::proved::{self, AsProved};
use super::session::Session;
use crate::base::error::{Error, Result};
use crate::exact::Q;
use crate::jobs::learn::{Environment, Request, Seeds};
use crate::jobs::{self, Status};
use crate::learn::device::Device;
use crate::learn::ledger::{Store, stored_digests};
use crate::learn::study::Study;
use crate::learn::{Algorithm, Settings};
use crate::model::Model;
use crate::model::families::Family;
use crate::model::families::pocomblock::Variant;
use crate::report::curve;
use num_traits::ToPrimitive;
use std::path::PathBuf;
use std::time::Duration;

const ALGORITHMS: &[(Algorithm, &str)] = &[
    (Algorithm::Porl2, "PORL², Algorithms 1 and 2, for decodable environments"),
    (Algorithm::Porl2Observable, "PORL², Algorithm 3, for γ-observable models"),
    (Algorithm::Crane, "CRANE: optimistic planning over a confidence set of models"),
    (Algorithm::Briee, "BRIEE, the baseline of the PORL² paper"),
];

const DEVICES: &[(Device, &str)] = &[(Device::Auto, ""), (Device::Cpu, ""), (Device::Cuda, "")];
const DEFAULT_SEEDS: usize = 1;
const DEFAULT_EPSILON: &str = "1/10";
const DEFAULT_CHECKPOINT_SECONDS: f32 = 10.0;

/// Run a learner of the papers, and set what it needs beside what its theorem promises
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[cfg_attr(
    feature = "cli",
    command(after_help = "Examples:
  pomcheck learn porl2 pocomblock --seeds 40 --plot curve.svg
  pomcheck learn porl2 tiger --window 3 --policy-out policy.json
  pomcheck learn crane lock
  pomcheck learn crane truth.json --class other.json --class truth.json --as-proved")
)]
pub struct Learn {
    #[cfg_attr(feature = "cli", arg(value_parser = super::input::one_of(ALGORITHMS, Algorithm::name), ignore_case = true))]
    algorithm: Algorithm,
    /// A model, or pocomblock or pocomblock-memory with noisy vectors, at horizon 7 by default
    #[cfg_attr(feature = "cli", arg(value_name = "ENV"))]
    environment: PathBuf,
    #[cfg_attr(feature = "cli", command(flatten))]
    reading: Reading,
    /// Run this many seeds, from --seed on
    #[cfg_attr(feature = "cli", arg(long, value_name = "N", default_value_t = DEFAULT_SEEDS, value_parser = whole))]
    seeds: usize,
    /// Run these seeds
    #[cfg_attr(feature = "cli", arg(long, value_name = "N,...", value_delimiter = ',', conflicts_with = "seeds"))]
    seed_list: Vec<u64>,
    /// Where to run; auto takes a GPU for porl2 on many seeds
    #[cfg_attr(feature = "cli", arg(long, value_parser = super::input::one_of(DEVICES, Device::name), default_value = Device::default().name(), ignore_case = true))]
    device: Device,
    /// The accuracy at which the learner and the bounds are compared
    #[cfg_attr(feature = "cli", arg(long, value_name = "E", default_value = DEFAULT_EPSILON, value_parser = positive, allow_hyphen_values = true))]
    epsilon: Q,
    /// On a model, leave out the exact values and the bounds, which can take longer than learning
    #[cfg_attr(feature = "cli", arg(long))]
    no_exact: bool,
    #[cfg_attr(feature = "cli", command(flatten))]
    layout: Layout,
    #[cfg_attr(feature = "cli", command(flatten))]
    choices: Choices,
    #[cfg_attr(feature = "cli", command(flatten))]
    as_proved: AsProved,
    #[cfg_attr(feature = "cli", command(flatten))]
    outputs: Outputs,
}

#[cfg_attr(feature = "cli", derive(clap::Args))]
#[cfg_attr(feature = "cli", command(next_help_heading = "The learner"))]
struct Choices {
    /// The most episodes to learn from; a lock's run stops once it is solved [default: 50,000; on the locks 200,000, or 600 H²]
    #[cfg_attr(feature = "cli", arg(long, value_name = "N", value_parser = whole))]
    episodes: Option<usize>,
    /// The observations that a policy reads [default: 2; 3 for porl2-observable]
    #[cfg_attr(feature = "cli", arg(long, value_name = "L", value_parser = whole))]
    window: Option<usize>,
    /// Follow the paper where the default uses the data better
    #[cfg_attr(feature = "cli", arg(long))]
    faithful: bool,
    /// Learn φ as the paper's two-layer network (porl2, on vectors)
    #[cfg_attr(feature = "cli", arg(long, conflicts_with = "class"))]
    neural: bool,
    /// A member of a finite model class; repeat it for each
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    class: Vec<PathBuf>,
    /// Episodes of each exploration policy in a round
    #[cfg_attr(feature = "cli", arg(long, value_name = "N", value_parser = whole))]
    batch: Option<usize>,
    /// The length of the features φ
    #[cfg_attr(feature = "cli", arg(long, value_name = "D", value_parser = whole))]
    rank: Option<usize>,
    /// Latent states of the learned model [default: as many as the environment has]
    #[cfg_attr(feature = "cli", arg(long, value_name = "S", value_parser = whole))]
    states: Option<usize>,
    /// The weight of the elliptical bonus
    #[cfg_attr(feature = "cli", arg(long, value_name = "ALPHA", value_parser = weight, allow_hyphen_values = true))]
    bonus: Option<f32>,
    /// CRANE's core tests are the M-step futures
    #[cfg_attr(feature = "cli", arg(long, value_name = "M", value_parser = whole))]
    m: Option<usize>,
    /// How far below the best log-likelihood CRANE's confidence set reaches
    #[cfg_attr(feature = "cli", arg(long, value_name = "BETA", value_parser = weight, allow_hyphen_values = true))]
    beta: Option<f32>,
}

impl Choices {
    fn from_keywords(given: &mut Keywords) -> Self {
        given.conflict("neural", &["class"]);
        Self {
            episodes: given.one("--episodes <N>", whole),
            window: given.one("--window <L>", whole),
            faithful: given.switch("--faithful"),
            neural: given.switch("--neural"),
            class: given.paths("--class <FILE>"),
            batch: given.one("--batch <N>", whole),
            rank: given.one("--rank <D>", whole),
            states: given.one("--states <S>", whole),
            bonus: given.one("--bonus <ALPHA>", weight),
            m: given.one("--m <M>", whole),
            beta: given.one("--beta <BETA>", weight),
        }
    }
}

#[cfg_attr(feature = "cli", derive(clap::Args))]
#[cfg_attr(feature = "cli", command(next_help_heading = "Files"))]
struct Outputs {
    /// Write the first seed's last greedy policy; on a lock, as a policy of its tabular form
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    policy_out: Option<PathBuf>,
    /// Write the learning curve as CSV
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    curve: Option<PathBuf>,
    /// Draw the learning curve as SVG
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    plot: Option<PathBuf>,
    /// Keep the runs here, and go on from it if it exists
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    checkpoint: Option<PathBuf>,
    /// The time between two writes of the checkpoint
    #[cfg_attr(feature = "cli", arg(long, value_name = "SECONDS", default_value_t = DEFAULT_CHECKPOINT_SECONDS, value_parser = weight, requires = "checkpoint"))]
    checkpoint_every: f32,
}

impl Outputs {
    fn from_keywords(given: &mut Keywords) -> Self {
        given.requires("checkpoint_every", "checkpoint");
        Self {
            policy_out: given.path("--policy-out <FILE>"),
            curve: given.path("--curve <FILE>"),
            plot: given.path("--plot <FILE>"),
            checkpoint: given.path("--checkpoint <FILE>"),
            checkpoint_every: given.one("--checkpoint-every <SECONDS>", weight).unwrap_or(DEFAULT_CHECKPOINT_SECONDS),
        }
    }

    fn write(&self, study: &Study, session: &Session) -> Result<()> {
        let Self { policy_out, curve, plot, .. } = self;
        curve.iter().try_for_each(|path| session.write(path, &curve::table(study).csv()))?;
        plot.iter().try_for_each(|path| session.write(path, &curve::plot(study).svg()))?;
        match (policy_out, &study.runs[0].policy) {
            (Some(path), Some(policy)) => session.write(path, policy)?,
            (Some(_), None) => session
                .complain("warning", "no policy was written: no round was finished, or it has over a million windows"),
            (None, _) => {}
        }
        Ok(())
    }
}

fn whole(text: &str) -> std::result::Result<usize, String> {
    let number = positive(text)?;
    number
        .to_integer()
        .to_usize()
        .filter(|_| number.is_integer())
        .ok_or_else(|| "it must be a whole number below 2^64".to_owned())
}

fn weight(text: &str) -> std::result::Result<f32, String> {
    super::input::non_negative(text)?.to_f32().filter(|x| *x <= 1e6).ok_or_else(|| "it must be at most 1e6".to_owned())
}

impl Learn {
    pub fn from_keywords(given: &mut Keywords) -> Self {
        let default_epsilon = || positive(DEFAULT_EPSILON).expect("it is a positive number");
        given.require(&["ALGORITHM"], "<ALGORITHM>");
        given.require(&["ENV"], "<ENV>");
        given.conflict("seed_list", &["seeds"]);
        Self {
            algorithm: given.choice("<ALGORITHM>", ALGORITHMS, Algorithm::name).unwrap_or(Algorithm::Porl2),
            environment: given.path("<ENV>").unwrap_or_default(),
            reading: Reading::from_keywords(given),
            seeds: given.one("--seeds <N>", whole).unwrap_or(DEFAULT_SEEDS),
            seed_list: given.list("--seed-list <N,...>", str::parse),
            device: given.choice("--device <DEVICE>", DEVICES, Device::name).unwrap_or_default(),
            epsilon: given.one("--epsilon <E>", positive).unwrap_or_else(default_epsilon),
            no_exact: given.switch("--no-exact"),
            layout: Layout::from_keywords(given),
            choices: Choices::from_keywords(given),
            as_proved: AsProved::from_keywords(given),
            outputs: Outputs::from_keywords(given),
        }
    }

    fn settings(&self, model: Option<&Model>, digests: &[String], session: &Session) -> Result<Settings> {
        let Choices { episodes, window, faithful, neural, ref class, batch, rank, states, bonus, m, beta } =
            self.choices;
        let members = class.iter().map(|path| self.reading.load_resumed(path, digests, session));
        let class = jobs::input::class(&members.collect::<Result<Vec<_>>>()?, model)?;
        Ok(Settings {
            algorithm: self.algorithm,
            episodes,
            window,
            batch,
            rank,
            states,
            bonus,
            m,
            beta,
            class,
            neural,
            faithful,
        })
    }

    /// The lock with noisy vectors, if the environment names one and no file.
    fn lock(&self, session: &Session) -> Option<Variant> {
        let family =
            self.environment.to_str().and_then(Family::named).filter(|_| !session.is_file(&self.environment))?;
        [Variant::Published, Variant::Memory].into_iter().find(|variant| variant.name() == family.name)
    }

    fn run_as_proved(self, store: Option<Box<dyn Store>>, digests: &[String], session: &Session) -> Result<Status> {
        let Outputs { policy_out, curve, plot, checkpoint, checkpoint_every } = &self.outputs;
        if self.lock(session).is_some() {
            return Err(Error::new("--as-proved needs a model; `pomcheck model` prints the tabular form of a lock"));
        }
        if self.device == Device::Cuda {
            return Err(Error::new("--as-proved runs on the processor, and not with --device cuda"));
        }
        let shard = self.as_proved.shard(self.layout, policy_out, curve, plot)?;
        let load = |path: &PathBuf| self.reading.load_resumed(path, digests, session);
        let request = jobs::proved::Request {
            algorithm: self.algorithm,
            model: load(&self.environment)?,
            class: self.choices.class.iter().map(load).collect::<Result<_>>()?,
            window: self.choices.window,
            m: self.choices.m,
            epsilon: self.epsilon,
            delta: self.as_proved.delta,
            episodes: self.choices.episodes,
            is_optimistic: !self.as_proved.no_optimism,
            seeds: if self.seed_list.is_empty() { Seeds::Count(self.seeds) } else { Seeds::List(self.seed_list) },
            shard,
            keeps_policy: policy_out.is_some(),
            checkpoint: store.map(|store| (store, Duration::from_secs_f32(*checkpoint_every))),
        };
        let inputs = self.choices.class.iter().chain([&self.environment]);
        outputs::prepare(&[policy_out, curve, plot, checkpoint], inputs, session)?;
        proved::run(request, self.layout, [policy_out, curve, plot], session)
    }

    pub fn run(self, session: &Session) -> Result<Status> {
        let Outputs { policy_out, curve, plot, checkpoint, checkpoint_every } = &self.outputs;
        checkpoint.as_deref().map(outputs::ensure_readable_again).transpose()?;
        let store = checkpoint.clone().map(|path| -> Box<dyn Store> { Box::new(CheckpointFile(path)) });
        let digests = store.as_deref().map(stored_digests).unwrap_or_default();
        if self.as_proved.as_proved {
            return self.run_as_proved(store, &digests, session);
        }
        let environment = match self.lock(session) {
            Some(variant) => Environment::Lock { variant, horizon: self.reading.steps()? },
            None => Environment::Model(self.reading.load_resumed(&self.environment, &digests, session)?),
        };
        let settings = self.settings(environment.model().map(|given| &given.model), &digests, session)?;
        let inputs = self.choices.class.iter().chain([&self.environment]);
        outputs::prepare(&[policy_out, curve, plot, checkpoint], inputs, session)?;
        let request = Request {
            environment,
            settings,
            seeds: if self.seed_list.is_empty() { Seeds::Count(self.seeds) } else { Seeds::List(self.seed_list) },
            device: self.device,
            epsilon: self.epsilon,
            exact: !self.no_exact,
            keeps_policy: policy_out.is_some(),
            checkpoint: store.map(|store| (store, Duration::from_secs_f32(*checkpoint_every))),
        };
        let learning = request.run(session)?;
        self.layout.print(
            session,
            || learning.json(),
            || learning.document(&session.style),
            || learning.runs_table(),
        )?;
        self.outputs.write(&learning.study, session)?;
        Ok(learning.status())
    }
}
