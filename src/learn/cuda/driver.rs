//! The calls to the CUDA driver, through cudarc. This is the only unsafe code of the package.
//!
//! All work goes to one stream, so kernels and copies run in the order in which they are asked for.

#![allow(unsafe_code)]

use super::params::{Kernel, Params};
use crate::base::error::{Error, Result};
use cudarc::driver::sys::{CUresult, is_culib_present};
use cudarc::driver::{
    CudaContext, CudaFunction, CudaSlice, CudaStream, DevicePtr, DeviceRepr, DriverError, LaunchConfig, PushKernelArg,
};
use cudarc::nvrtc::Ptx;
use std::ops::Range;
use std::sync::Arc;
use std::time::Instant;

const PTX: &str = include_str!("kernels/all.ptx");

// SAFETY: it is `repr(C)`, made of numbers, and has no padding.
unsafe impl DeviceRepr for Params {}

fn fault(error: DriverError) -> Error {
    let words = error.error_string().map_or_else(|_| "unknown error".into(), |text| text.to_string_lossy());
    let hint = match error.0 {
        CUresult::CUDA_ERROR_UNSUPPORTED_PTX_VERSION => "; the kernels need a driver for CUDA 12.1 or later",
        CUresult::CUDA_ERROR_NO_BINARY_FOR_GPU | CUresult::CUDA_ERROR_INVALID_PTX => {
            "; the kernels need compute capability 7.0"
        }
        _ => "",
    };
    Error::new(format!("CUDA: {words} (error {}){hint}", error.0 as u32))
}

/// Device memory, as 32-bit words.
pub struct Words {
    slice: CudaSlice<u32>,
    pub address: u64,
}

pub struct Gpu {
    pub name: String,
    /// To open the device and load the kernels, which the driver compiles the first time.
    pub start_seconds: f64,
    stream: Arc<CudaStream>,
    functions: Vec<CudaFunction>,
}

/// The size of a kernel's only parameter, by its signature in the PTX.
fn parameter_bytes(ptx: &str, kernel: &str) -> Option<usize> {
    let list = ptx.split_once(&format!(".entry {kernel}("))?.1.split_once(')')?.0.trim();
    list.strip_prefix(&format!(".param .align 8 .b8 {kernel}_param_0["))?.strip_suffix(']')?.parse().ok()
}

impl Gpu {
    /// The first device that `CUDA_VISIBLE_DEVICES` allows, with the kernels loaded.
    pub fn open() -> Result<Self> {
        let started = Instant::now();
        // SAFETY: this loads the driver's library. Every other call of cudarc panics without it.
        if !unsafe { is_culib_present() } {
            return Err(Error::new("CUDA: no driver was found on this machine"));
        }
        Self::load(started).map_err(fault)
    }

    fn load(started: Instant) -> std::result::Result<Self, DriverError> {
        let context = CudaContext::new(0)?;
        // SAFETY: events order the work of several streams, and there is one.
        unsafe { context.disable_event_tracking() };
        let module = context.load_module(Ptx::from_src(PTX))?;
        let load = |kernel: &Kernel| {
            assert_eq!(parameter_bytes(PTX, kernel.name()), Some(size_of::<Params>()), "the PTX is out of date");
            module.load_function(kernel.name())
        };
        let functions = Kernel::ALL.iter().map(load).collect::<std::result::Result<_, _>>()?;
        let (name, stream) = (context.name()?, context.default_stream());
        Ok(Self { name, start_seconds: started.elapsed().as_secs_f64(), stream, functions })
    }

    fn wait(&self) -> Result<()> {
        self.stream.synchronize().map_err(fault)
    }

    /// Memory that was dropped is given back once the stream has caught up.
    pub fn free_bytes(&self) -> Result<usize> {
        self.wait()?;
        Ok(self.stream.context().mem_get_info().map_err(fault)?.0)
    }

    /// `None` if the device is out of memory.
    pub fn zeros(&self, words: usize) -> Result<Option<Words>> {
        // The driver refuses an empty allocation.
        let slice = match self.stream.alloc_zeros(words.max(1)) {
            Err(DriverError(CUresult::CUDA_ERROR_OUT_OF_MEMORY)) => return Ok(None),
            found => found.map_err(fault)?,
        };
        let address = slice.device_ptr(&self.stream).0;
        Ok(Some(Words { slice, address }))
    }

    pub fn clear(&self, words: &mut Words) -> Result<()> {
        self.stream.memset_zeros(&mut words.slice).map_err(fault)
    }

    /// Copies are asynchronous, and cudarc does not wait for ordinary host memory, so these two do.
    pub fn write(&self, from: &[u32], to: &mut Words) -> Result<()> {
        self.stream.memcpy_htod(from, &mut to.slice).map_err(fault)?;
        self.wait()
    }

    pub fn read(&self, from: &Words, range: Range<usize>) -> Result<Vec<u32>> {
        let words = self.stream.clone_dtoh(&from.slice.slice(range)).map_err(fault)?;
        self.wait().map(|()| words)
    }

    /// A kernel that fails is reported by the next copy.
    pub fn launch(&self, kernel: Kernel, params: &Params, [x, y]: [usize; 2], threads: usize) -> Result<()> {
        let shape =
            LaunchConfig { grid_dim: (x as u32, y as u32, 1), block_dim: (threads as u32, 1, 1), shared_mem_bytes: 0 };
        // SAFETY: `load` has checked that the kernel takes one `Params`, which the driver copies
        // before it returns. `Batch` owns the buffers, has sized them for these numbers, and frees
        // them in the order of the stream.
        unsafe { self.stream.launch_builder(&self.functions[kernel as usize]).arg(params).launch(shape) }
            .map(drop)
            .map_err(fault)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_ptx_has_these_kernels_and_each_takes_the_params() {
        assert_eq!(PTX.matches(".entry ").count(), Kernel::ALL.len());
        for (i, kernel) in Kernel::ALL.into_iter().enumerate() {
            assert_eq!((kernel as usize, parameter_bytes(PTX, kernel.name())), (i, Some(size_of::<Params>())));
        }
        let with_two = ".entry k(\n.param .align 8 .b8 k_param_0[8],\n.param .u32 k_param_1\n)";
        assert_eq!(parameter_bytes(with_two, "k"), None);
    }
}
