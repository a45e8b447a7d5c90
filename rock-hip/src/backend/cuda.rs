//! The back end for NVIDIA's CUDA driver.

// Each body is one call, whose preconditions are those that `Backend` states.
#![allow(unsafe_op_in_unsafe_fn)]

mod driver;

use std::ffi::{CStr, c_int, c_uint, c_void};
use std::ptr::{null, null_mut};

use rock_core::loader::LoadError;

use self::driver::*;
use super::{
    Backend, Callback, Context, Direction, Handle, Properties, Route, Rows, Space, count, failure,
    pool_on, text,
};
use crate::library::{TensorMap, Tiling};
use crate::{Arch, Error, ErrorKind, Grid, Limits, Priority, Resources, Result};

pub(super) struct Cuda;

type Status = Result<c_uint, LoadError>;

#[inline]
fn check(call: &str, status: Status) -> Result<()> {
    let status = status?;
    if status == SUCCESS {
        return Ok(());
    }
    let mut name = null();
    // SAFETY: the driver leaves null or a static string.
    let name = unsafe {
        let _ = cuGetErrorName(status, &mut name);
        (!name.is_null()).then(|| CStr::from_ptr(name))
    };
    Err(failure(call, status, name))
}

/// False if the call gave `answer`, a status that is no failure of it.
fn unless(answer: c_uint, call: &str, status: Status) -> Result<bool> {
    match status {
        Ok(status) if status == answer => Ok(false),
        status => check(call, status).map(|()| true),
    }
}

/// The handle that a call writes.
fn create(call: &str, make: impl FnOnce(*mut *mut c_void) -> Status) -> Result<Handle> {
    let mut raw = null_mut();
    check(call, make(&mut raw)).map(|()| Handle(raw))
}

unsafe fn device(ordinal: c_int) -> Result<c_int> {
    let mut device = 0;
    check("cuDeviceGet", cuDeviceGet(&mut device, ordinal)).map(|()| device)
}

unsafe fn properties(ordinal: c_int) -> Result<Properties> {
    use OfDevice::*;
    let device = device(ordinal)?;
    let get = |attribute| {
        let mut value = 0;
        let status = cuDeviceGetAttribute(&mut value, attribute, device);
        check("cuDeviceGetAttribute", status).map(|()| count(value))
    };
    let (mut name, mut memory) = ([0; 256], 0);
    check("cuDeviceGetName", cuDeviceGetName(name.as_mut_ptr(), name.len() as c_int, device))?;
    check("cuDeviceTotalMem", cuDeviceTotalMem_v2(&mut memory, device))?;
    Ok(Properties {
        name: text(&name),
        arch: Arch::from_sm(get(Major)? * 10 + get(Minor)?),
        compute_units: get(Multiprocessors)?,
        wave_size: get(WarpSize)?,
        is_integrated: get(Integrated)? != 0,
        has_pools: get(MemoryPools)? != 0,
        has_managed: get(ConcurrentManagedAccess)? != 0,
        limits: Limits {
            memory,
            l2_cache: get(L2Cache)? as usize,
            threads_per_block: get(ThreadsPerBlock)?,
            threads_per_compute_unit: get(ThreadsPerMultiprocessor)?,
            block: [get(BlockX)?, get(BlockY)?, get(BlockZ)?],
            grid: [get(GridX)?, get(GridY)?, get(GridZ)?],
            shared_memory_per_block: get(SharedPerBlockOptIn)? as usize,
            shared_memory_per_compute_unit: get(SharedPerMultiprocessor)? as usize,
        },
    })
}

unsafe fn attribute(function: Handle, which: OfFunction) -> Result<u32> {
    let mut value = 0;
    check("cuFuncGetAttribute", cuFuncGetAttribute(&mut value, which, function.0))?;
    Ok(count(value))
}

impl Backend for Cuda {
    fn devices(&self) -> Result<Vec<Properties>> {
        let mut devices = 0;
        // SAFETY: the driver is started before any other call.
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
        let device = device(ordinal as c_int)?;
        let raw = create("cuDevicePrimaryCtxRetain", |out| cuDevicePrimaryCtxRetain(out, device))?;
        Ok(Context(raw.0 as usize))
    }

    unsafe fn current(&self) -> Result<Context> {
        create("cuCtxGetCurrent", |out| cuCtxGetCurrent(out)).map(|raw| Context(raw.0 as usize))
    }

    unsafe fn set_current(&self, Context(context): Context) -> Result<()> {
        check("cuCtxSetCurrent", cuCtxSetCurrent(context as _))
    }

    unsafe fn synchronize_device(&self) -> Result<()> {
        check("cuCtxSynchronize", cuCtxSynchronize())
    }

    unsafe fn free_memory(&self) -> Result<usize> {
        let (mut free, mut total) = (0, 0);
        check("cuMemGetInfo", cuMemGetInfo_v2(&mut free, &mut total)).map(|()| free)
    }

    unsafe fn create_stream(&self, priority: Priority) -> Result<Handle> {
        let level = priority.level();
        create("cuStreamCreate", |out| cuStreamCreateWithPriority(out, STREAM_NON_BLOCKING, level))
    }

    unsafe fn priority(&self, stream: Handle) -> Result<c_int> {
        let mut level = 0;
        check("cuStreamGetPriority", cuStreamGetPriority(stream.0, &mut level)).map(|()| level)
    }

    unsafe fn is_idle(&self, stream: Handle) -> Result<bool> {
        unless(NOT_READY, "cuStreamQuery", cuStreamQuery(stream.0))
    }

    unsafe fn call_back(
        &self,
        stream: Handle,
        callback: Callback,
        data: *mut c_void,
    ) -> Result<()> {
        check("cuStreamAddCallback", cuStreamAddCallback(stream.0, callback, data, 0))
    }

    unsafe fn destroy_stream(&self, stream: Handle) -> Result<()> {
        check("cuStreamDestroy", cuStreamDestroy_v2(stream.0))
    }

    unsafe fn synchronize_stream(&self, stream: Handle) -> Result<()> {
        check("cuStreamSynchronize", cuStreamSynchronize(stream.0))
    }

    unsafe fn is_capturing(&self, stream: Handle) -> Result<bool> {
        let mut status = 0;
        check("cuStreamIsCapturing", cuStreamIsCapturing(stream.0, &mut status))?;
        Ok(status != 0)
    }

    unsafe fn wait_event(&self, stream: Handle, event: Handle) -> Result<()> {
        check("cuStreamWaitEvent", cuStreamWaitEvent(stream.0, event.0, 0))
    }

    unsafe fn begin_capture(&self, stream: Handle) -> Result<()> {
        check("cuStreamBeginCapture", cuStreamBeginCapture_v2(stream.0, CAPTURE_RELAXED))
    }

    unsafe fn end_capture(&self, stream: Handle) -> Result<Handle> {
        let graph = create("cuStreamEndCapture", |out| cuStreamEndCapture(stream.0, out))?;
        let made = create("cuGraphInstantiate", |out| cuGraphInstantiateWithFlags(out, graph.0, 0));
        let _ = cuGraphDestroy(graph.0);
        made
    }

    unsafe fn launch_graph(&self, graph: Handle, stream: Handle) -> Result<()> {
        check("cuGraphLaunch", cuGraphLaunch(graph.0, stream.0))
    }

    unsafe fn destroy_graph(&self, graph: Handle) -> Result<()> {
        check("cuGraphExecDestroy", cuGraphExecDestroy(graph.0))
    }

    unsafe fn create_event(&self, is_timed: bool) -> Result<Handle> {
        let flags = if is_timed { 0 } else { EVENT_DISABLE_TIMING };
        create("cuEventCreate", |out| cuEventCreate(out, flags))
    }

    unsafe fn is_done(&self, event: Handle) -> Result<bool> {
        unless(NOT_READY, "cuEventQuery", cuEventQuery(event.0))
    }

    unsafe fn destroy_event(&self, event: Handle) -> Result<()> {
        check("cuEventDestroy", cuEventDestroy_v2(event.0))
    }

    unsafe fn record_event(&self, event: Handle, stream: Handle) -> Result<()> {
        check("cuEventRecord", cuEventRecord(event.0, stream.0))
    }

    unsafe fn synchronize_event(&self, event: Handle) -> Result<()> {
        check("cuEventSynchronize", cuEventSynchronize(event.0))
    }

    unsafe fn elapsed_ms(&self, start: Handle, end: Handle) -> Result<f32> {
        let mut ms = 0.0;
        check("cuEventElapsedTime", cuEventElapsedTime_v2(&mut ms, start.0, end.0)).map(|()| ms)
    }

    unsafe fn allocate(&self, space: Space, bytes: usize) -> Result<u64> {
        let mut address = 0;
        match space {
            Space::Device => check("cuMemAlloc", cuMemAlloc_v2(&mut address, bytes)),
            Space::Managed => {
                check("cuMemAllocManaged", cuMemAllocManaged(&mut address, bytes, ATTACH_GLOBAL))
            }
            Space::Pinned => {
                check("cuMemHostAlloc", cuMemHostAlloc(&mut address, bytes, HOST_PORTABLE))
            }
        }
        .map(|()| address)
    }

    unsafe fn free(&self, space: Space, address: u64) -> Result<()> {
        match space {
            Space::Device | Space::Managed => check("cuMemFree", cuMemFree_v2(address)),
            Space::Pinned => check("cuMemFreeHost", cuMemFreeHost(address)),
        }
    }

    unsafe fn create_pool(&self, ordinal: usize, mut reserve: u64) -> Result<Handle> {
        let pool = create("cuMemPoolCreate", |out| cuMemPoolCreate(out, &pool_on(ordinal)))?;
        let status = cuMemPoolSetAttribute(pool.0, POOL_RELEASE_THRESHOLD, &mut reserve);
        check("cuMemPoolSetAttribute", status).map(|()| pool)
    }

    unsafe fn trim_pool(&self, pool: Handle) -> Result<()> {
        check("cuMemPoolTrimTo", cuMemPoolTrimTo(pool.0, 0))
    }

    unsafe fn allocate_in_order(&self, pool: Handle, bytes: usize, stream: Handle) -> Result<u64> {
        let mut address = 0;
        let status = cuMemAllocFromPoolAsync(&mut address, bytes, pool.0, stream.0);
        check("cuMemAllocFromPoolAsync", status).map(|()| address)
    }

    unsafe fn free_in_order(&self, address: u64, stream: Handle) -> Result<()> {
        check("cuMemFreeAsync", cuMemFreeAsync(address, stream.0))
    }

    unsafe fn copy(&self, route: Route, bytes: usize, stream: Handle) -> Result<()> {
        let Route { direction, from, to } = route;
        let status = match direction {
            Direction::ToDevice => cuMemcpyHtoDAsync_v2(to, from, bytes, stream.0),
            Direction::ToHost => cuMemcpyDtoHAsync_v2(to, from, bytes, stream.0),
            Direction::OnDevice => cuMemcpyDtoDAsync_v2(to, from, bytes, stream.0),
        };
        check("cuMemcpyAsync", status)
    }

    unsafe fn copy_rows(&self, route: Route, rows: Rows, stream: Handle) -> Result<()> {
        let from = End::new(route.direction == Direction::ToDevice, route.from, rows.from_pitch);
        let to = End::new(route.direction == Direction::ToHost, route.to, rows.to_pitch);
        let copy = Copy2d { from, to, width: rows.width, height: rows.height };
        check("cuMemcpy2DAsync", cuMemcpy2DAsync_v2(&copy, stream.0))
    }

    unsafe fn copy_peer(
        &self,
        from: (Context, u64),
        to: (Context, u64),
        bytes: usize,
        stream: Handle,
    ) -> Result<()> {
        let ((Context(source), from), (Context(target), to)) = (from, to);
        let status = cuMemcpyPeerAsync(to, target as _, from, source as _, bytes, stream.0);
        check("cuMemcpyPeerAsync", status)
    }

    unsafe fn zero(&self, address: u64, bytes: usize, stream: Handle) -> Result<()> {
        check("cuMemsetD8Async", cuMemsetD8Async(address, 0, bytes, stream.0))
    }

    unsafe fn load_module(&self, image: &[u8]) -> Result<Handle> {
        create("cuModuleLoadData", |out| cuModuleLoadData(out, image.as_ptr()))
    }

    unsafe fn unload_module(&self, module: Handle) -> Result<()> {
        check("cuModuleUnload", cuModuleUnload(module.0))
    }

    unsafe fn global(&self, module: Handle, name: &CStr) -> Result<Option<(u64, usize)>> {
        let (mut address, mut bytes) = (0, 0);
        let status = cuModuleGetGlobal_v2(&mut address, &mut bytes, module.0, name.as_ptr());
        Ok(unless(NOT_FOUND, "cuModuleGetGlobal", status)?.then_some((address, bytes)))
    }

    unsafe fn function(
        &self,
        module: Handle,
        name: &CStr,
        limits: &Limits,
    ) -> Result<Option<Handle>> {
        let mut function = Handle(null_mut());
        let status = cuModuleGetFunction(&mut function.0, module.0, name.as_ptr());
        if !unless(NOT_FOUND, "cuModuleGetFunction", status)? {
            return Ok(None);
        }
        // CUDA allows a kernel 48 KiB unless asked; HIP allows the device's limit.
        let fixed = attribute(function, OfFunction::StaticShared)? as usize;
        let rest = limits.shared_memory_per_block.saturating_sub(fixed) as c_int;
        let status = cuFuncSetAttribute(function.0, OfFunction::DynamicShared, rest);
        check("cuFuncSetAttribute", status).map(|()| Some(function))
    }

    unsafe fn parameters(&self, function: Handle) -> Result<Option<Vec<usize>>> {
        let mut sizes = Vec::new();
        loop {
            let (mut offset, mut size) = (0, 0);
            let status = cuFuncGetParamInfo(function.0, sizes.len(), &mut offset, &mut size);
            // The driver has no call for the count; this status marks the end.
            if !unless(INVALID_VALUE, "cuFuncGetParamInfo", status)? {
                return Ok(Some(sizes));
            }
            sizes.push(size);
        }
    }

    unsafe fn resources(&self, function: Handle) -> Result<Resources> {
        Ok(Resources {
            registers: attribute(function, OfFunction::Registers)?,
            scratch: attribute(function, OfFunction::Local)? as usize,
            shared_memory: attribute(function, OfFunction::StaticShared)? as usize,
            threads_per_block: attribute(function, OfFunction::ThreadsPerBlock)?,
        })
    }

    unsafe fn resident_blocks(&self, function: Handle, threads: u32, shared: usize) -> Result<u32> {
        let (mut blocks, threads) = (0, threads.cast_signed());
        let status =
            cuOccupancyMaxActiveBlocksPerMultiprocessor(&mut blocks, function.0, threads, shared);
        check("cuOccupancyMaxActiveBlocksPerMultiprocessor", status).map(|()| count(blocks))
    }

    unsafe fn best_block(&self, function: Handle, shared: usize) -> Result<u32> {
        let (mut blocks, mut threads, f) = (0, 0, function.0);
        let status =
            cuOccupancyMaxPotentialBlockSize(&mut blocks, &mut threads, f, null_mut(), shared, 0);
        check("cuOccupancyMaxPotentialBlockSize", status).map(|()| count(threads))
    }

    unsafe fn launch(
        &self,
        function: Handle,
        grid: &Grid,
        stream: Handle,
        arguments: &mut [*mut c_void],
    ) -> Result<()> {
        let Grid { blocks: [x, y, z], threads: [i, j, k], shared_memory: shared, overlaps } = *grid;
        let (f, stream, arguments) = (function.0, stream.0, arguments.as_mut_ptr());
        if overlaps {
            let (blocks, threads, attributes) = (grid.blocks, grid.threads, &OVERLAP);
            let config = LaunchConfig { blocks, threads, shared, stream, attributes, count: 1 };
            return check("cuLaunchKernelEx", cuLaunchKernelEx(&config, f, arguments, null_mut()));
        }
        let status = cuLaunchKernel(f, x, y, z, i, j, k, shared, stream, arguments, null_mut());
        check("cuLaunchKernel", status)
    }
}

/// [`Tiling::map`], on the current device.
pub(crate) fn tensor_map(tiling: &Tiling) -> Result<TensorMap> {
    const BYTES: c_uint = 0;
    const SWIZZLE_128: c_uint = 3;
    const PROMOTE_TO_128: c_uint = 2;
    let Tiling { address, lengths, pitches, box_lines } = tiling;
    let (mut map, sides) = (bytemuck::Zeroable::zeroed(), [128, *box_lines, 1]);
    // SAFETY: the arrays have an entry for each of three axes, or for the last two. Nothing at the
    // address is read.
    #[rustfmt::skip]
    let status = unsafe {
        cuTensorMapEncodeTiled(
            &mut map, BYTES, 3, *address, lengths, pitches, &sides, &[1; 3], 0, SWIZZLE_128,
            PROMOTE_TO_128, 0,
        )
    };
    check("cuTensorMapEncodeTiled", status).map(|()| map)
}
