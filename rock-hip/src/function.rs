//! A kernel of a loaded module, and what it takes from the device.

use std::ffi::c_void;
use std::sync::Arc;

use crate::backend::Handle;
use crate::launch::Bounds;
use crate::{Device, Error, ErrorKind, Module, Result};

/// A kernel, ready to [`launch`](Self::launch).
#[derive(Clone, Debug)]
pub struct Function {
    pub(crate) module: Module,
    pub(crate) name: Arc<str>,
    pub(crate) handle: Handle,
    /// `None` if the code does not state them.
    pub(crate) parameters: Option<Arc<[Parameter]>>,
    pub(crate) bounds: Bounds,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Parameter {
    pub(crate) size: usize,
    /// Whether it is known not to be a pointer. NVIDIA's code does not say.
    pub(crate) is_value: bool,
}

impl Parameter {
    pub(crate) fn of_sizes(sizes: Vec<usize>) -> Arc<[Self]> {
        sizes.into_iter().map(|size| Self { size, is_value: false }).collect()
    }
}

/// What one kernel takes from the device.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Resources {
    /// Vector registers for each thread.
    pub registers: u32,
    /// Bytes of scratch (local) memory for each thread.
    pub scratch: usize,
    /// Bytes of static shared memory for each block.
    pub shared_memory: usize,
    /// The most threads that a block of it may have.
    pub threads_per_block: u32,
}

impl Function {
    /// The name that it was asked for by.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The device that it is loaded on.
    #[inline]
    pub fn device(&self) -> Device {
        self.module.device()
    }

    /// Its registers and memory.
    pub fn resources(&self) -> Result<Resources> {
        // SAFETY: its module is loaded.
        self.device().call(|backend| unsafe { backend.resources(self.handle) })
    }

    /// How many blocks fit on one compute unit at once, given their threads and their bytes of
    /// dynamic shared memory.
    pub fn resident_blocks(&self, threads: u32, shared_memory: usize) -> Result<u32> {
        // HIP's answers, here and below, ignore a kernel's launch bounds.
        if !(1..=self.bounds.threads).contains(&threads)
            || shared_memory > self.bounds.shared_memory
        {
            return Ok(0);
        }
        // SAFETY: its module is loaded.
        self.device().call(|b| unsafe { b.resident_blocks(self.handle, threads, shared_memory) })
    }

    /// The threads for a block that keep most threads resident, given each block's bytes of
    /// dynamic shared memory.
    pub fn best_block_size(&self, shared_memory: usize) -> Result<u32> {
        let (name, most) = (self.name(), self.bounds.shared_memory);
        if shared_memory > most {
            let message = format!(
                "no block of {name} fits: {shared_memory} bytes of shared memory exceed the \
                 {most} that it leaves"
            );
            return Err(Error::new(ErrorKind::InvalidLaunch, message));
        }
        // SAFETY: its module is loaded.
        let best = self.device().call(|b| unsafe { b.best_block(self.handle, shared_memory) })?;
        Ok(best.min(self.bounds.threads))
    }

    /// The `hipFunction_t` or `CUfunction`, by the device's platform.
    pub fn as_raw(&self) -> *mut c_void {
        self.handle.0
    }
}
