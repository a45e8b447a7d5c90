//! The back end for NVIDIA's CUDA driver.

// Each body is one call, whose preconditions are those that `Backend` states.
#![allow(unsafe_op_in_unsafe_fn)]

use std::ffi::{CStr, c_int, c_void};
use std::ptr::{null, null_mut};

use cudarc::driver::sys::*;
use rock_core::loader::{Library, Symbol};

use super::{Backend, Context, Handle, Properties, Transfer, count, failure, text};
use crate::{Arch, Error, ErrorKind, Grid, Limits, Resources, Result};

pub(super) struct Cuda;

// SAFETY: the driver is made to be loaded.
static DRIVER: Library = unsafe { Library::new("the CUDA driver", &["libcuda.so.1"]) }
    .outside_rocm("Install NVIDIA's driver, for CUDA 12.8 or later.");

/// cudarc panics on a missing library or symbol, so the newest one that we call is tried first.
static NEWEST: Symbol = Symbol::new(&DRIVER, "cuEventElapsedTime_v2\0");

#[inline]
fn check(call: &str, status: CUresult) -> Result<()> {
    if status == CUresult::CUDA_SUCCESS {
        return Ok(());
    }
    let mut name = null();
    // SAFETY: the driver is loaded, and leaves null or a static string.
    let name = unsafe {
        cuGetErrorName(status, &mut name);
        (!name.is_null()).then(|| CStr::from_ptr(name))
    };
    Err(failure(call, status as u32, name))
}

unsafe fn device(ordinal: c_int) -> Result<CUdevice> {
    let mut device = 0;
    check("cuDeviceGet", cuDeviceGet(&mut device, ordinal)).map(|()| device)
}

unsafe fn properties(ordinal: c_int) -> Result<Properties> {
    use CUdevice_attribute::*;
    let device = device(ordinal)?;
    let get = |attribute| {
        let mut value = 0;
        let status = cuDeviceGetAttribute(&mut value, attribute, device);
        check("cuDeviceGetAttribute", status).map(|()| count(value))
    };
    let (mut name, mut memory) = ([0; 256], 0);
    check("cuDeviceGetName", cuDeviceGetName(name.as_mut_ptr(), name.len() as c_int, device))?;
    check("cuDeviceTotalMem", cuDeviceTotalMem_v2(&mut memory, device))?;
    let major = get(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?;
    let per_block = get(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)?;
    let per_unit = get(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR)?;
    Ok(Properties {
        name: text(&name),
        arch: Arch::from_sm(major * 10 + get(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?),
        compute_units: get(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?,
        wave_size: get(CU_DEVICE_ATTRIBUTE_WARP_SIZE)?,
        is_integrated: get(CU_DEVICE_ATTRIBUTE_INTEGRATED)? != 0,
        limits: Limits {
            memory,
            l2_cache: get(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE)? as usize,
            threads_per_block: get(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK)?,
            threads_per_compute_unit: get(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR)?,
            block: [
                get(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X)?,
                get(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y)?,
                get(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z)?,
            ],
            grid: [
                get(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X)?,
                get(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y)?,
                get(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z)?,
            ],
            shared_memory_per_block: per_block as usize,
            shared_memory_per_compute_unit: per_unit as usize,
        },
    })
}

unsafe fn attribute(function: CUfunction, attribute: CUfunction_attribute) -> Result<u32> {
    let mut value = 0;
    check("cuFuncGetAttribute", cuFuncGetAttribute(&mut value, attribute, function))?;
    Ok(count(value))
}

impl Backend for Cuda {
    fn devices(&self) -> Result<Vec<Properties>> {
        NEWEST.address()?;
        let mut devices = 0;
        // SAFETY: the driver is loaded, and is started before any other call.
        unsafe {
            check("cuInit", cuInit(0))?;
            check("cuDeviceGetCount", cuDeviceGetCount(&mut devices))?;
            if devices <= 0 {
                return Err(Error::new(ErrorKind::NoDevice, "the CUDA driver finds no GPU"));
            }
            (0..devices).map(|ordinal| properties(ordinal)).collect()
        }
    }

    unsafe fn context(&self, ordinal: usize) -> Result<Context> {
        let mut context = null_mut();
        let status = cuDevicePrimaryCtxRetain(&mut context, device(ordinal as c_int)?);
        check("cuDevicePrimaryCtxRetain", status).map(|()| Context(context as usize))
    }

    unsafe fn current(&self) -> Result<Context> {
        let mut context = null_mut();
        check("cuCtxGetCurrent", cuCtxGetCurrent(&mut context)).map(|()| Context(context as usize))
    }

    unsafe fn set_current(&self, Context(context): Context) -> Result<()> {
        check("cuCtxSetCurrent", cuCtxSetCurrent(context as _))
    }

    unsafe fn synchronize_device(&self) -> Result<()> {
        check("cuCtxSynchronize", cuCtxSynchronize())
    }

    unsafe fn create_stream(&self) -> Result<Handle> {
        let mut stream = null_mut();
        let flags = CUstream_flags::CU_STREAM_NON_BLOCKING as _;
        check("cuStreamCreate", cuStreamCreate(&mut stream, flags)).map(|()| Handle(stream.cast()))
    }

    unsafe fn destroy_stream(&self, stream: Handle) -> Result<()> {
        check("cuStreamDestroy", cuStreamDestroy_v2(stream.0.cast()))
    }

    unsafe fn synchronize_stream(&self, stream: Handle) -> Result<()> {
        check("cuStreamSynchronize", cuStreamSynchronize(stream.0.cast()))
    }

    unsafe fn is_capturing(&self, stream: Handle) -> Result<bool> {
        let mut status = CUstreamCaptureStatus::CU_STREAM_CAPTURE_STATUS_NONE;
        check("cuStreamIsCapturing", cuStreamIsCapturing(stream.0.cast(), &mut status))?;
        Ok(status != CUstreamCaptureStatus::CU_STREAM_CAPTURE_STATUS_NONE)
    }

    unsafe fn wait_event(&self, stream: Handle, event: Handle) -> Result<()> {
        check("cuStreamWaitEvent", cuStreamWaitEvent(stream.0.cast(), event.0.cast(), 0))
    }

    unsafe fn create_event(&self) -> Result<Handle> {
        let mut event = null_mut();
        check("cuEventCreate", cuEventCreate(&mut event, 0)).map(|()| Handle(event.cast()))
    }

    unsafe fn destroy_event(&self, event: Handle) -> Result<()> {
        check("cuEventDestroy", cuEventDestroy_v2(event.0.cast()))
    }

    unsafe fn record_event(&self, event: Handle, stream: Handle) -> Result<()> {
        check("cuEventRecord", cuEventRecord(event.0.cast(), stream.0.cast()))
    }

    unsafe fn synchronize_event(&self, event: Handle) -> Result<()> {
        check("cuEventSynchronize", cuEventSynchronize(event.0.cast()))
    }

    unsafe fn elapsed_ms(&self, start: Handle, end: Handle) -> Result<f32> {
        let mut ms = 0.0;
        check("cuEventElapsedTime", cuEventElapsedTime_v2(&mut ms, start.0.cast(), end.0.cast()))?;
        Ok(ms)
    }

    unsafe fn allocate(&self, bytes: usize) -> Result<u64> {
        let mut address = 0;
        check("cuMemAlloc", cuMemAlloc_v2(&mut address, bytes)).map(|()| address)
    }

    unsafe fn free(&self, address: u64) -> Result<()> {
        check("cuMemFree", cuMemFree_v2(address))
    }

    unsafe fn copy(&self, transfer: Transfer, bytes: usize, stream: Handle) -> Result<()> {
        let stream = stream.0.cast();
        let status = match transfer {
            Transfer::ToDevice { from, to } => cuMemcpyHtoDAsync_v2(to, from, bytes, stream),
            Transfer::ToHost { from, to } => cuMemcpyDtoHAsync_v2(to, from, bytes, stream),
            Transfer::OnDevice { from, to } => cuMemcpyDtoDAsync_v2(to, from, bytes, stream),
        };
        check("cuMemcpyAsync", status)
    }

    unsafe fn zero(&self, address: u64, bytes: usize, stream: Handle) -> Result<()> {
        check("cuMemsetD8Async", cuMemsetD8Async(address, 0, bytes, stream.0.cast()))
    }

    unsafe fn load_module(&self, image: &[u8]) -> Result<Handle> {
        let mut module = null_mut();
        check("cuModuleLoadData", cuModuleLoadData(&mut module, image.as_ptr().cast()))?;
        Ok(Handle(module.cast()))
    }

    unsafe fn unload_module(&self, module: Handle) -> Result<()> {
        check("cuModuleUnload", cuModuleUnload(module.0.cast()))
    }

    unsafe fn function(
        &self,
        module: Handle,
        name: &CStr,
        limits: &Limits,
    ) -> Result<Option<Handle>> {
        use CUfunction_attribute::*;
        let mut function = null_mut();
        match cuModuleGetFunction(&mut function, module.0.cast(), name.as_ptr()) {
            CUresult::CUDA_ERROR_NOT_FOUND => return Ok(None),
            status => check("cuModuleGetFunction", status)?,
        }
        // CUDA allows a kernel 48 KiB unless asked; HIP allows the device's limit.
        let fixed = attribute(function, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)? as usize;
        let rest = limits.shared_memory_per_block.saturating_sub(fixed) as c_int;
        let status =
            cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, rest);
        check("cuFuncSetAttribute", status).map(|()| Some(Handle(function.cast())))
    }

    unsafe fn parameters(&self, function: Handle) -> Result<Option<Vec<usize>>> {
        let mut sizes = Vec::new();
        loop {
            let (mut offset, mut size) = (0, 0);
            match cuFuncGetParamInfo(function.0.cast(), sizes.len(), &mut offset, &mut size) {
                // The driver has no call for the count; this marks the end.
                CUresult::CUDA_ERROR_INVALID_VALUE => return Ok(Some(sizes)),
                status => check("cuFuncGetParamInfo", status)?,
            }
            sizes.push(size);
        }
    }

    unsafe fn resources(&self, function: Handle) -> Result<Resources> {
        use CUfunction_attribute::*;
        let get = |which| attribute(function.0.cast(), which);
        Ok(Resources {
            registers: get(CU_FUNC_ATTRIBUTE_NUM_REGS)?,
            scratch: get(CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES)? as usize,
            shared_memory: get(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)? as usize,
            threads_per_block: get(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)?,
        })
    }

    unsafe fn resident_blocks(&self, function: Handle, threads: u32, shared: usize) -> Result<u32> {
        let (mut blocks, function, threads) = (0, function.0.cast(), threads.cast_signed());
        let status =
            cuOccupancyMaxActiveBlocksPerMultiprocessor(&mut blocks, function, threads, shared);
        check("cuOccupancyMaxActiveBlocksPerMultiprocessor", status).map(|()| count(blocks))
    }

    unsafe fn launch(
        &self,
        function: Handle,
        grid: &Grid,
        stream: Handle,
        arguments: &mut [*mut c_void],
    ) -> Result<()> {
        let Grid { blocks: [x, y, z], threads: [i, j, k], shared_memory: shared } = *grid;
        let (f, stream, arguments) = (function.0.cast(), stream.0.cast(), arguments.as_mut_ptr());
        let status = cuLaunchKernel(f, x, y, z, i, j, k, shared, stream, arguments, null_mut());
        check("cuLaunchKernel", status)
    }
}
