//! The back end for AMD's HIP runtime.

// Each body is one call, whose preconditions are those that `Backend` states.
#![allow(unsafe_op_in_unsafe_fn)]

mod devices;
mod pool;

use std::ffi::{CStr, c_int, c_void};
use std::mem::transmute;
use std::ptr::null_mut;
use std::sync::Mutex;

use rock_hip_sys::*;

use super::{
    Backend, Callback, Context, Direction, Handle, Properties, Route, Rows, Space, count, failure,
};
use crate::{Error, Grid, Limits, Priority, Resources, Result, lock};

pub(super) struct Hip;

type Status = Result<hipError_t, LoadError>;

#[inline]
fn check(call: &str, status: Status) -> Result<()> {
    match status? {
        hipError_t::hipSuccess => Ok(()),
        status => Err(take_failure(call, status)),
    }
}

#[cold]
fn take_failure(call: &str, status: hipError_t) -> Error {
    forget_failure();
    // SAFETY: any status has a name, which is null or a static string.
    let name = unsafe {
        hipGetErrorName(status).ok().filter(|name| !name.is_null()).map(|name| CStr::from_ptr(name))
    };
    failure(call, status.0, name)
}

/// HIP 7 keeps a thread's last failure until it is asked for, and the next library to ask would
/// take ours for its own.
fn forget_failure() {
    // SAFETY: it has no precondition.
    let _ = unsafe { hipGetLastError() };
}

fn is_ready(call: &str, status: Status) -> Result<bool> {
    match status {
        Ok(hipError_t::hipErrorNotReady) => Ok(false),
        status => check(call, status).map(|()| true),
    }
}

fn is_found(call: &str, status: Status) -> Result<bool> {
    if let Ok(hipError_t::hipErrorNotFound) = status {
        forget_failure();
        return Ok(false);
    }
    check(call, status).map(|()| true)
}

fn kind(direction: Direction) -> hipMemcpyKind {
    match direction {
        Direction::ToDevice => hipMemcpyKind::hipMemcpyHostToDevice,
        Direction::ToHost => hipMemcpyKind::hipMemcpyDeviceToHost,
        Direction::OnDevice => hipMemcpyKind::hipMemcpyDeviceToDevice,
    }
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
        devices::list()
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

    unsafe fn free_memory(&self) -> Result<usize> {
        let (mut free, mut total) = (0, 0);
        check("hipMemGetInfo", hipMemGetInfo(&mut free, &mut total)).map(|()| free)
    }

    unsafe fn create_stream(&self, priority: Priority) -> Result<Handle> {
        let (mut stream, flags) = (null_mut(), hipStreamNonBlocking);
        let status = match priority {
            Priority::Normal => hipStreamCreateWithFlags(&mut stream, flags),
            _ => hipStreamCreateWithPriority(&mut stream, flags, priority.level()),
        };
        check("hipStreamCreate", status).map(|()| Handle(stream.cast()))
    }

    unsafe fn priority(&self, stream: Handle) -> Result<c_int> {
        let mut level = 0;
        check("hipStreamGetPriority", hipStreamGetPriority(stream.0.cast(), &mut level))?;
        Ok(level)
    }

    unsafe fn is_idle(&self, stream: Handle) -> Result<bool> {
        is_ready("hipStreamQuery", hipStreamQuery(stream.0.cast()))
    }

    unsafe fn call_back(
        &self,
        stream: Handle,
        callback: Callback,
        data: *mut c_void,
    ) -> Result<()> {
        // The two differ only in a pointer's type and in a transparent wrapper.
        let callback = transmute::<Callback, hipStreamCallback_t>(callback);
        check("hipStreamAddCallback", hipStreamAddCallback(stream.0.cast(), callback, data, 0))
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

    unsafe fn begin_capture(&self, stream: Handle) -> Result<()> {
        let mode = hipStreamCaptureMode::hipStreamCaptureModeRelaxed;
        check("hipStreamBeginCapture", hipStreamBeginCapture(stream.0.cast(), mode))
    }

    unsafe fn end_capture(&self, stream: Handle) -> Result<Handle> {
        let (mut graph, mut executable) = (null_mut(), null_mut());
        check("hipStreamEndCapture", hipStreamEndCapture(stream.0.cast(), &mut graph))?;
        let made = hipGraphInstantiate(&mut executable, graph, null_mut(), null_mut(), 0);
        let _ = hipGraphDestroy(graph);
        check("hipGraphInstantiate", made).map(|()| Handle(executable.cast()))
    }

    unsafe fn launch_graph(&self, graph: Handle, stream: Handle) -> Result<()> {
        check("hipGraphLaunch", hipGraphLaunch(graph.0.cast(), stream.0.cast()))
    }

    unsafe fn destroy_graph(&self, graph: Handle) -> Result<()> {
        check("hipGraphExecDestroy", hipGraphExecDestroy(graph.0.cast()))
    }

    unsafe fn create_event(&self, is_timed: bool) -> Result<Handle> {
        let mut event = null_mut();
        let flags = if is_timed { hipEventDefault } else { hipEventDisableTiming };
        check("hipEventCreate", hipEventCreateWithFlags(&mut event, flags))?;
        Ok(Handle(event.cast()))
    }

    unsafe fn is_done(&self, event: Handle) -> Result<bool> {
        is_ready("hipEventQuery", hipEventQuery(event.0.cast()))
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
        // HIP locks `start` and then `end`, so two threads that name them in opposite orders can
        // wait for each other for ever.
        static TIMING: Mutex<()> = Mutex::new(());
        let (mut ms, _alone) = (0.0, lock(&TIMING));
        check("hipEventElapsedTime", hipEventElapsedTime(&mut ms, start.0.cast(), end.0.cast()))?;
        Ok(ms)
    }

    unsafe fn allocate(&self, space: Space, bytes: usize) -> Result<u64> {
        let mut address = null_mut();
        match space {
            Space::Device => check("hipMalloc", hipMalloc(&mut address, bytes)),
            Space::Managed => {
                check("hipMallocManaged", hipMallocManaged(&mut address, bytes, hipMemAttachGlobal))
            }
            Space::Pinned => {
                check("hipHostMalloc", hipHostMalloc(&mut address, bytes, hipHostMallocPortable))
            }
        }
        .map(|()| address as u64)
    }

    unsafe fn free(&self, space: Space, address: u64) -> Result<()> {
        match space {
            Space::Device | Space::Managed => check("hipFree", hipFree(address as _)),
            Space::Pinned => check("hipHostFree", hipHostFree(address as _)),
        }
    }

    unsafe fn create_pool(&self, ordinal: usize, reserve: u64) -> Result<Handle> {
        pool::create(ordinal, reserve)
    }

    unsafe fn trim_pool(&self, pool: Handle) -> Result<()> {
        check("hipMemPoolTrimTo", hipMemPoolTrimTo(pool.0.cast(), 0))
    }

    unsafe fn allocate_in_order(&self, pool: Handle, bytes: usize, stream: Handle) -> Result<u64> {
        pool::allocate(pool, bytes, stream)
    }

    unsafe fn free_in_order(&self, address: u64, stream: Handle) -> Result<()> {
        check("hipFreeAsync", hipFreeAsync(address as _, stream.0.cast()))
    }

    unsafe fn copy(&self, route: Route, bytes: usize, stream: Handle) -> Result<()> {
        let (to, from, kind) = (route.to as _, route.from as _, kind(route.direction));
        check("hipMemcpyAsync", hipMemcpyAsync(to, from, bytes, kind, stream.0.cast()))
    }

    unsafe fn copy_rows(&self, route: Route, rows: Rows, stream: Handle) -> Result<()> {
        let (to, from, kind) = (route.to as _, route.from as _, kind(route.direction));
        let Rows { width, height, from_pitch, to_pitch } = rows;
        let status =
            hipMemcpy2DAsync(to, to_pitch, from, from_pitch, width, height, kind, stream.0.cast());
        check("hipMemcpy2DAsync", status)
    }

    unsafe fn copy_peer(
        &self,
        from: (Context, u64),
        to: (Context, u64),
        bytes: usize,
        stream: Handle,
    ) -> Result<()> {
        let ((Context(source), from), (Context(target), to)) = (from, to);
        let status = hipMemcpyPeerAsync(
            to as _,
            target as _,
            from as _,
            source as _,
            bytes,
            stream.0.cast(),
        );
        check("hipMemcpyPeerAsync", status)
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

    unsafe fn global(&self, module: Handle, name: &CStr) -> Result<Option<(u64, usize)>> {
        let (mut address, mut bytes) = (null_mut(), 0);
        let status = hipModuleGetGlobal(&mut address, &mut bytes, module.0.cast(), name.as_ptr());
        Ok(is_found("hipModuleGetGlobal", status)?.then_some((address as u64, bytes)))
    }

    unsafe fn function(&self, module: Handle, name: &CStr, _: &Limits) -> Result<Option<Handle>> {
        let mut function = null_mut();
        let status = hipModuleGetFunction(&mut function, module.0.cast(), name.as_ptr());
        Ok(is_found("hipModuleGetFunction", status)?.then_some(Handle(function.cast())))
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

    unsafe fn best_block(&self, function: Handle, shared: usize) -> Result<u32> {
        let (mut blocks, mut threads, function) = (0, 0, function.0.cast());
        let status =
            hipModuleOccupancyMaxPotentialBlockSize(&mut blocks, &mut threads, function, shared, 0);
        check("hipModuleOccupancyMaxPotentialBlockSize", status).map(|()| count(threads))
    }

    unsafe fn launch(
        &self,
        function: Handle,
        grid: &Grid,
        stream: Handle,
        arguments: &mut [*mut c_void],
    ) -> Result<()> {
        let Grid { blocks: [x, y, z], threads: [i, j, k], shared_memory: shared, .. } = *grid;
        let (f, stream, arguments) = (function.0.cast(), stream.0.cast(), arguments.as_mut_ptr());
        let status =
            hipModuleLaunchKernel(f, x, y, z, i, j, k, shared, stream, arguments, null_mut());
        check("hipModuleLaunchKernel", status)
    }
}
