//! The choice of a back end.

use super::cpu::Cpu;
use super::job::{Backend, Job};
use crate::base::error::Result;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Device {
    #[default]
    Auto,
    Cpu,
    Cuda,
}

impl Device {
    pub fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Cpu => "cpu",
            Self::Cuda => "cuda",
        }
    }

    /// `seeds` counts those that are left to run.
    pub fn backend(self, job: &Job, seeds: usize) -> Result<Box<dyn Backend>> {
        let cpu = Cpu { threads: crate::base::workers::count() };
        match self {
            Self::Cuda => gpu::alone(job),
            Self::Auto => gpu::if_worthwhile(job, seeds, cpu),
            Self::Cpu => Ok(Box::new(cpu)),
        }
    }
}

#[cfg(feature = "cuda")]
mod gpu {
    use super::{Backend, Cpu, Job, Result};
    use crate::learn::cuda::{Gpu, Layout};
    use crate::learn::halt::Halt;
    use crate::learn::ledger::Ledger;

    pub fn alone(job: &Job) -> Result<Box<dyn Backend>> {
        Layout::new(job)?;
        Ok(Box::new(Gpu::open()?))
    }

    pub fn if_worthwhile(job: &Job, seeds: usize, cpu: Cpu) -> Result<Box<dyn Backend>> {
        // Exact values are found on the processor, and take longer than the learning.
        let is_worthwhile = match Layout::new(job) {
            Ok(layout) if job.truth.is_none() => layout.repays_a_start(seeds, cpu.threads)?,
            _ => false,
        };
        Ok(match is_worthwhile.then(Gpu::open) {
            Some(Ok(gpu)) => Box::new(GpuFirst { gpu, cpu }),
            _ => Box::new(cpu),
        })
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

        fn start_seconds(&self) -> Option<f64> {
            Some(self.gpu.start_seconds)
        }
    }
}

#[cfg(not(feature = "cuda"))]
mod gpu {
    use super::{Backend, Cpu, Job, Result};

    pub fn alone(_: &Job) -> Result<Box<dyn Backend>> {
        Err(crate::Error::new("this build has no CUDA: it was made without the feature `cuda`"))
    }

    pub fn if_worthwhile(_: &Job, _: usize, cpu: Cpu) -> Result<Box<dyn Backend>> {
        Ok(Box::new(cpu))
    }
}
