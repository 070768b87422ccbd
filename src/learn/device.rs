//! The choice of a back end.

use super::cpu::Cpu;
use super::job::{Backend, Job};
use crate::error::{Error, Result};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Device {
    #[default]
    Auto,
    Cpu,
    Cuda,
}

impl Device {
    pub fn backend(self, _job: &Job, _seeds: usize) -> Result<Box<dyn Backend>> {
        match self {
            Self::Cuda => Err(Error::new("this build has no CUDA back end")),
            _ => Ok(Box::new(Cpu { threads: crate::workers::count() })),
        }
    }
}
