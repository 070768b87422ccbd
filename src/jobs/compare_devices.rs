//! `compare-devices`: whether the GPU computes what the processor does, and how fast each is on pocomblock.

use super::learn::{BUDGET, Seeds};
use super::{Context, Status};
use crate::base::error::Result;
use crate::learn::cpu::Cpu;
use crate::learn::cuda::compare::{self, Agreement, Race};
use crate::learn::cuda::{Gpu, Layout};
use crate::learn::job::Job;
use crate::learn::world::World;
use crate::learn::{Algorithm, Settings};
use crate::model::check_horizon;
use crate::model::families::pocomblock::Variant;

pub struct Request {
    /// So many are timed, from the context's seed on.
    pub seeds: usize,
    pub horizon: usize,
    pub neural: bool,
}

pub struct Comparison {
    pub gpu: String,
    pub threads: usize,
    pub horizon: usize,
    /// The name of the learner's model class.
    pub class: &'static str,
    /// To open the device and load the kernels.
    pub start_seconds: f64,
    pub kernels: Vec<Agreement>,
    pub race: Race,
}

impl Request {
    pub fn run(self, context: &Context) -> Result<Comparison> {
        let settings = Settings { neural: self.neural, ..Settings::new(Algorithm::Porl2) };
        let world = World::Lock { variant: Variant::Published, horizon: check_horizon(self.horizon)? };
        let job = Job::new(world, &settings, context.budget_until(100, BUDGET))?;
        Layout::new(&job)?;
        let (gpu, cpu) = (Gpu::open()?, Cpu { threads: crate::base::workers::count() });
        let start_seconds = gpu.start_seconds;
        let seeds = Seeds::Count(self.seeds).list(context.seed)?;
        context.with_progress(Some(2), |bar| {
            let kernels = compare::kernels(&gpu, job.budget)?;
            bar.inc(1);
            let race = compare::race(&gpu, &cpu, &job, &seeds)?;
            let (horizon, class) = (job.interface.horizon, job.method.class);
            Ok(Comparison { gpu: gpu.name.clone(), threads: cpu.threads, horizon, class, start_seconds, kernels, race })
        })
    }
}

impl Comparison {
    pub fn agrees(&self) -> bool {
        self.race.different == 0 && self.kernels.iter().all(|kernel| kernel.different == 0)
    }

    pub fn status(&self) -> Status {
        if self.agrees() { Status::Done } else { Status::Violated }
    }
}
