//! The choice of a back end.

use super::cpu::Cpu;
use super::cuda::{Gpu, Layout};
use super::job::{Backend, Job};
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
        let (threads, gpu) = (crate::workers::count(), || Layout::new(job).and_then(|_| Gpu::open()));
        // Exact values are found on the processor, and take longer than the learning.
        let is_large = job.truth.is_none() && seeds >= threads * WORTHWHILE[usize::from(job.settings.neural)];
        let gpu = match self {
            Self::Cuda => Some(gpu()?),
            Self::Auto if is_large => gpu().ok(),
            Self::Auto | Self::Cpu => None,
        };
        Ok(gpu.map_or_else(|| Box::new(Cpu { threads }) as Box<dyn Backend>, |gpu| Box::new(gpu)))
    }
}
