//! The same calls without rock-hip: straight into the runtime, and through cudarc's safe layer.

use std::ffi::c_void;
use std::ptr::null_mut;

use anyhow::{Result, ensure};
use cudarc::driver::{CudaContext, LaunchConfig, PushKernelArg, sys as cuda};
use cudarc::nvrtc::Ptx;
use rock_hip::{Device, Function, Platform, Stream};
use rock_hip_sys as hip;

use crate::LEN;

pub(crate) struct Raw {
    is_cuda: bool,
    stream: *mut c_void,
    kernel: *mut c_void,
}

impl Raw {
    pub(crate) fn new(stream: &Stream, kernel: &Function) -> Self {
        let is_cuda = stream.device().platform() == Platform::Cuda;
        Self { is_cuda, stream: stream.as_raw(), kernel: kernel.as_raw() }
    }

    /// # Safety
    ///
    /// The stream and the kernel live, and both addresses hold `LEN` floats of that stream.
    pub(crate) unsafe fn launch(&self, mut x: u64, mut y: u64) -> Result<()> {
        let (mut n, mut a, stream, kernel) = (LEN, 2.0f32, self.stream, self.kernel);
        let mut pointers: [*mut c_void; 4] =
            [(&raw mut n).cast(), (&raw mut a).cast(), (&raw mut x).cast(), (&raw mut y).cast()];
        let (list, none) = (pointers.as_mut_ptr(), null_mut());
        // SAFETY: the caller's promises, and the arguments are the kernel's.
        unsafe {
            if self.is_cuda {
                let (f, stream) = (kernel.cast(), stream.cast());
                Ok(cuda::cuLaunchKernel(f, 1, 1, 1, LEN, 1, 1, 0, stream, list, none).result()?)
            } else {
                let (f, stream) = (kernel.cast(), stream.cast());
                check(hip::hipModuleLaunchKernel(f, 1, 1, 1, LEN, 1, 1, 0, stream, list, none)?)
            }
        }
    }

    /// # Safety
    ///
    /// The stream lives, `to` is its memory and as long as `from`, and both outlive the copy.
    pub(crate) unsafe fn upload(&self, to: u64, from: &[f32]) -> Result<()> {
        let (bytes, from, stream) = (size_of_val(from), from.as_ptr().cast(), self.stream);
        // SAFETY: the caller's promises.
        unsafe {
            if self.is_cuda {
                Ok(cuda::cuMemcpyHtoDAsync_v2(to, from, bytes, stream.cast()).result()?)
            } else {
                let kind = hip::hipMemcpyKind::hipMemcpyHostToDevice;
                check(hip::hipMemcpyAsync(to as _, from, bytes, kind, stream.cast())?)
            }
        }
    }
}

fn check(status: hip::hipError_t) -> Result<()> {
    ensure!(status == hip::hipError_t::hipSuccess, "HIP failed with {status:?}");
    Ok(())
}

/// A launch through cudarc at its fastest: without the events that order its streams.
pub(crate) fn cudarc(device: Device, cubin: &[u8]) -> Result<impl FnMut() -> Result<()> + use<>> {
    let context = CudaContext::new(device.ordinal())?;
    // SAFETY: its memory is used on one stream only.
    unsafe { context.disable_event_tracking() };
    let stream = context.new_stream()?;
    let kernel = context.load_module(Ptx::from_binary(cubin.to_vec()))?.load_function("saxpy")?;
    let x = stream.alloc_zeros::<f32>(LEN as usize)?;
    let mut y = stream.alloc_zeros::<f32>(LEN as usize)?;
    let grid = LaunchConfig { grid_dim: (1, 1, 1), block_dim: (LEN, 1, 1), shared_mem_bytes: 0 };
    Ok(move || {
        let mut launch = stream.launch_builder(&kernel);
        // SAFETY: the kernel stays within `LEN` elements of both, and writes only `y`.
        unsafe { launch.arg(&LEN).arg(&2.0f32).arg(&x).arg(&mut y).launch(grid) }?;
        Ok(())
    })
}
