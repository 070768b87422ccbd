//! The choice of a back end.

use super::cpu::Cpu;
use super::cuda::{Gpu, Layout};
use super::halt::Halt;
use super::job::{Backend, Job};
use super::ledger::Ledger;
use crate::error::Result;

/// The seeds for each of the processor's threads from which a GPU is expected to repay its start,
/// for tables and mixtures and for the neural encoder. These are estimates.
const WORTHWHILE: [usize; 2] = [64, 4];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Device {
    #[default]
    Auto,
    Cpu,
    Cuda,
}

impl Device {
    pub fn backend(self, job: &Job, seeds: usize) -> Result<Box<dyn Backend>> {
        let (cpu, gpu) = (Cpu { threads: crate::workers::count() }, || Layout::new(job).and_then(|_| Gpu::open()));
        // Exact values are found on the processor, and take longer than the learning.
        let is_large = job.truth.is_none() && seeds >= cpu.threads * WORTHWHILE[usize::from(job.settings.neural)];
        Ok(match self {
            Self::Cuda => Box::new(gpu()?),
            Self::Auto if is_large && let Ok(gpu) = gpu() => Box::new(GpuFirst { gpu, cpu }),
            Self::Auto | Self::Cpu => Box::new(cpu),
        })
    }
}

/// The processor takes the seeds that the GPU has no memory for.
struct GpuFirst {
    gpu: Gpu,
    cpu: Cpu,
}

impl Backend for GpuFirst {
    fn run(&self, job: &Job, ledger: &Ledger) -> Result<&'static str> {
        match self.gpu.run_while_it_fits(job, ledger) {
            Err(Halt::Stopped(_)) => self.cpu.run(job, ledger),
            outcome => outcome.map_err(Halt::into_error),
        }
    }
}
