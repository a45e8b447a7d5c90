//! The back end for AMD's HIP runtime.

// Each body is one call, whose preconditions are those that `Backend` states.
#![allow(unsafe_op_in_unsafe_fn)]

use std::ffi::{CStr, c_int, c_void};
use std::ptr::null_mut;

use rock_hip_sys::*;

use super::{Backend, Context, Handle, Properties, Transfer, count, failure, text};
use crate::{Arch, Error, ErrorKind, Grid, Limits, Resources, Result};

pub(super) struct Hip;

#[inline]
fn check(call: &str, status: Result<hipError_t, LoadError>) -> Result<()> {
    let status = status?;
    if status == hipError_t::hipSuccess {
        return Ok(());
    }
    // SAFETY: any status has a name, which is null or a static string.
    let name = unsafe {
        hipGetErrorName(status).ok().filter(|name| !name.is_null()).map(|name| CStr::from_ptr(name))
    };
    Err(failure(call, status.0, name))
}

fn no_device() -> Result<Error> {
    let message = format!(
        "HIP, loaded from {}, finds no AMD GPU. Check that this user may open /dev/kfd and \
         /dev/dri, and that HIP_VISIBLE_DEVICES hides nothing; or run without a GPU under \
         `rock run --emulate gfx1036 --`.",
        RUNTIME.load()?.display()
    );
    Ok(Error::new(ErrorKind::NoDevice, message).with_status(hipError_t::hipErrorNoDevice.0))
}

/// HIP 6 changed the layout and gave the new one a new symbol.
fn raw_properties(ordinal: c_int) -> Result<hipDeviceProp_tR0600> {
    let mut new = hipDeviceProp_tR0600::default();
    if RUNTIME.has(c"hipGetDevicePropertiesR0600")? {
        // SAFETY: the symbol fills this layout.
        check("hipGetDeviceProperties", unsafe { hipGetDevicePropertiesR0600(&mut new, ordinal) })?;
        return Ok(new);
    }
    let mut old = hipDeviceProp_tR0000::default();
    // SAFETY: the symbol fills this layout.
    check("hipGetDeviceProperties", unsafe { hipGetDeviceProperties(&mut old, ordinal) })?;
    Ok(hipDeviceProp_tR0600 {
        name: old.name,
        gcnArchName: old.gcnArchName,
        multiProcessorCount: old.multiProcessorCount,
        warpSize: old.warpSize,
        integrated: old.integrated,
        totalGlobalMem: old.totalGlobalMem,
        l2CacheSize: old.l2CacheSize,
        maxThreadsPerBlock: old.maxThreadsPerBlock,
        maxThreadsPerMultiProcessor: old.maxThreadsPerMultiProcessor,
        maxThreadsDim: old.maxThreadsDim,
        maxGridSize: old.maxGridSize,
        sharedMemPerBlock: old.sharedMemPerBlock,
        maxSharedMemoryPerMultiProcessor: old.maxSharedMemoryPerMultiProcessor,
        ..new
    })
}

fn properties(ordinal: c_int) -> Result<Properties> {
    let raw = raw_properties(ordinal)?;
    let arch = Arch::reported_by_hip(&text(&raw.gcnArchName));
    // A target that exists only in APUs settles it, whatever the runtime says.
    let is_apu = arch.target_id().is_some_and(|id| id.target().is_integrated());
    Ok(Properties {
        name: text(&raw.name),
        arch,
        compute_units: count(raw.multiProcessorCount),
        wave_size: count(raw.warpSize),
        is_integrated: raw.integrated != 0 || is_apu,
        limits: Limits {
            memory: raw.totalGlobalMem,
            l2_cache: count(raw.l2CacheSize) as usize,
            threads_per_block: count(raw.maxThreadsPerBlock),
            threads_per_compute_unit: count(raw.maxThreadsPerMultiProcessor),
            block: raw.maxThreadsDim.map(count),
            grid: raw.maxGridSize.map(count),
            shared_memory_per_block: raw.sharedMemPerBlock,
            shared_memory_per_compute_unit: raw.maxSharedMemoryPerMultiProcessor,
        },
    })
}

/// The device that a live stream belongs to; negative if HIP does not know the stream.
pub(crate) unsafe fn ordinal_of(stream: Handle) -> Result<c_int> {
    // 0, 1 and 2 name the current device's null, legacy and per-thread streams.
    if stream.0.addr() > 2 {
        return Ok(hipGetStreamDeviceId(stream.0.cast())?);
    }
    Ok(Hip.current()?.0 as c_int)
}

impl Backend for Hip {
    fn devices(&self) -> Result<Vec<Properties>> {
        let mut devices = 0;
        // SAFETY: the pointer is to a live integer.
        match check("hipGetDeviceCount", unsafe { hipGetDeviceCount(&mut devices) }) {
            Ok(()) if devices > 0 => (0..devices).map(properties).collect(),
            // A runtime that cannot open the driver calls the device invalid.
            Err(error) if !matches!(error.status(), Some(100 | 101)) => Err(error),
            _ => Err(no_device()?),
        }
    }

    unsafe fn context(&self, ordinal: usize) -> Result<Context> {
        Ok(Context(ordinal))
    }

    unsafe fn current(&self) -> Result<Context> {
        let mut ordinal = 0;
        check("hipGetDevice", hipGetDevice(&mut ordinal))?;
        Ok(Context(ordinal as usize))
    }

    unsafe fn set_current(&self, Context(ordinal): Context) -> Result<()> {
        check("hipSetDevice", hipSetDevice(ordinal as c_int))
    }

    unsafe fn synchronize_device(&self) -> Result<()> {
        check("hipDeviceSynchronize", hipDeviceSynchronize())
    }

    unsafe fn create_stream(&self) -> Result<Handle> {
        let mut stream = null_mut();
        check("hipStreamCreate", hipStreamCreateWithFlags(&mut stream, hipStreamNonBlocking))?;
        Ok(Handle(stream.cast()))
    }

    unsafe fn destroy_stream(&self, stream: Handle) -> Result<()> {
        check("hipStreamDestroy", hipStreamDestroy(stream.0.cast()))
    }

    unsafe fn synchronize_stream(&self, stream: Handle) -> Result<()> {
        check("hipStreamSynchronize", hipStreamSynchronize(stream.0.cast()))
    }

    unsafe fn is_capturing(&self, stream: Handle) -> Result<bool> {
        let mut status = hipStreamCaptureStatus::hipStreamCaptureStatusNone;
        check("hipStreamIsCapturing", hipStreamIsCapturing(stream.0.cast(), &mut status))?;
        Ok(status != hipStreamCaptureStatus::hipStreamCaptureStatusNone)
    }

    unsafe fn wait_event(&self, stream: Handle, event: Handle) -> Result<()> {
        check("hipStreamWaitEvent", hipStreamWaitEvent(stream.0.cast(), event.0.cast(), 0))
    }

    unsafe fn create_event(&self) -> Result<Handle> {
        let mut event = null_mut();
        check("hipEventCreate", hipEventCreateWithFlags(&mut event, hipEventDefault))?;
        Ok(Handle(event.cast()))
    }

    unsafe fn destroy_event(&self, event: Handle) -> Result<()> {
        check("hipEventDestroy", hipEventDestroy(event.0.cast()))
    }

    unsafe fn record_event(&self, event: Handle, stream: Handle) -> Result<()> {
        check("hipEventRecord", hipEventRecord(event.0.cast(), stream.0.cast()))
    }

    unsafe fn synchronize_event(&self, event: Handle) -> Result<()> {
        check("hipEventSynchronize", hipEventSynchronize(event.0.cast()))
    }

    unsafe fn elapsed_ms(&self, start: Handle, end: Handle) -> Result<f32> {
        let mut ms = 0.0;
        check("hipEventElapsedTime", hipEventElapsedTime(&mut ms, start.0.cast(), end.0.cast()))?;
        Ok(ms)
    }

    unsafe fn allocate(&self, bytes: usize) -> Result<u64> {
        let mut address = null_mut();
        check("hipMalloc", hipMalloc(&mut address, bytes))?;
        Ok(address as u64)
    }

    unsafe fn free(&self, address: u64) -> Result<()> {
        check("hipFree", hipFree(address as _))
    }

    unsafe fn copy(&self, transfer: Transfer, bytes: usize, stream: Handle) -> Result<()> {
        use hipMemcpyKind as Kind;
        let (to, from, kind) = match transfer {
            Transfer::ToDevice { from, to } => (to as _, from, Kind::hipMemcpyHostToDevice),
            Transfer::ToHost { from, to } => (to, from as _, Kind::hipMemcpyDeviceToHost),
            Transfer::OnDevice { from, to } => (to as _, from as _, Kind::hipMemcpyDeviceToDevice),
        };
        check("hipMemcpyAsync", hipMemcpyAsync(to, from, bytes, kind, stream.0.cast()))
    }

    unsafe fn zero(&self, address: u64, bytes: usize, stream: Handle) -> Result<()> {
        check("hipMemsetAsync", hipMemsetAsync(address as _, 0, bytes, stream.0.cast()))
    }

    unsafe fn load_module(&self, image: &[u8]) -> Result<Handle> {
        let mut module = null_mut();
        check("hipModuleLoadData", hipModuleLoadData(&mut module, image.as_ptr().cast()))?;
        Ok(Handle(module.cast()))
    }

    unsafe fn unload_module(&self, module: Handle) -> Result<()> {
        check("hipModuleUnload", hipModuleUnload(module.0.cast()))
    }

    unsafe fn function(&self, module: Handle, name: &CStr, _: &Limits) -> Result<Option<Handle>> {
        let mut function = null_mut();
        match hipModuleGetFunction(&mut function, module.0.cast(), name.as_ptr()) {
            Ok(hipError_t::hipErrorNotFound) => Ok(None),
            status => check("hipModuleGetFunction", status).map(|()| Some(Handle(function.cast()))),
        }
    }

    unsafe fn parameters(&self, _: Handle) -> Result<Option<Vec<usize>>> {
        Ok(None)
    }

    unsafe fn resources(&self, function: Handle) -> Result<Resources> {
        use hipFunction_attribute as Attribute;
        let get = |attribute| {
            let mut value = 0;
            let status = hipFuncGetAttribute(&mut value, attribute, function.0.cast());
            check("hipFuncGetAttribute", status).map(|()| count(value))
        };
        Ok(Resources {
            registers: get(Attribute::HIP_FUNC_ATTRIBUTE_NUM_REGS)?,
            scratch: get(Attribute::HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES)? as usize,
            shared_memory: get(Attribute::HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)? as usize,
            threads_per_block: get(Attribute::HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)?,
        })
    }

    unsafe fn resident_blocks(&self, function: Handle, threads: u32, shared: usize) -> Result<u32> {
        let (mut blocks, function, threads) = (0, function.0.cast(), threads.cast_signed());
        let status = hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(
            &mut blocks,
            function,
            threads,
            shared,
        );
        check("hipModuleOccupancyMaxActiveBlocksPerMultiprocessor", status).map(|()| count(blocks))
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
        let status =
            hipModuleLaunchKernel(f, x, y, z, i, j, k, shared, stream, arguments, null_mut());
        check("hipModuleLaunchKernel", status)
    }
}
