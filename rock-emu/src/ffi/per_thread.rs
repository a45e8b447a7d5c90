//! The `_spt` twins that `-fgpu-default-stream=per-thread` makes a program call.

use std::ffi::{c_int, c_uint};

use rock_hip_sys as sys;
use sys::{
    dim3, hipExtent, hipMemcpyKind as Direction, hipPitchedPtr, hipStreamCaptureStatus as Capturing,
};

use super::argument::{Address, In, Out};
use super::{THREAD, capture, copy, fill, graph, launch, stream};
use crate::error::Status;
use crate::event::Event;
use crate::graph::{Executable, Graph, Node};
use crate::handle::Handle;
use crate::queue::Stream;
use crate::runtime::Thread;

/// Makes a call in which the null handle means the thread's own default stream.
fn on_own_stream(call: impl FnOnce() -> Status) -> Status {
    let prefer = |prefers_own_stream| {
        THREAD.set(Some(Thread { prefers_own_stream, ..THREAD.get().unwrap_or_else(Thread::new) }));
    };
    prefer(true);
    let status = call();
    prefer(false);
    status
}

macro_rules! twins {
    ($($twin:ident = $module:ident::$plain:ident($($name:ident: $type:ty),*);)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $twin($($name: $type),*) -> Status {
            on_own_stream(|| $module::$plain($($name),*))
        }
    )*};
}

twins! {
    hipMemcpy_spt = copy::hipMemcpy(to: Address, from: Address, size: usize, direction: Direction);
    hipMemcpyAsync_spt = copy::hipMemcpyAsync(
        to: Address, from: Address, size: usize, direction: Direction, stream: Handle<Stream>
    );
    hipMemcpy2D_spt = copy::hipMemcpy2D(
        to: Address, to_pitch: usize, from: Address, from_pitch: usize, width: usize,
        height: usize, direction: Direction
    );
    hipMemcpy2DAsync_spt = copy::hipMemcpy2DAsync(
        to: Address, to_pitch: usize, from: Address, from_pitch: usize, width: usize,
        height: usize, direction: Direction, stream: Handle<Stream>
    );
    hipMemcpy3D_spt = copy::hipMemcpy3D(parameters: In<sys::hipMemcpy3DParms>);
    hipMemcpy3DAsync_spt = copy::hipMemcpy3DAsync(
        parameters: In<sys::hipMemcpy3DParms>, stream: Handle<Stream>
    );
    hipMemcpyToSymbol_spt = copy::hipMemcpyToSymbol(
        symbol: Address, from: Address, size: usize, offset: usize, direction: Direction
    );
    hipMemcpyToSymbolAsync_spt = copy::hipMemcpyToSymbolAsync(
        symbol: Address, from: Address, size: usize, offset: usize, direction: Direction,
        stream: Handle<Stream>
    );
    hipMemcpyFromSymbol_spt = copy::hipMemcpyFromSymbol(
        to: Address, symbol: Address, size: usize, offset: usize, direction: Direction
    );
    hipMemcpyFromSymbolAsync_spt = copy::hipMemcpyFromSymbolAsync(
        to: Address, symbol: Address, size: usize, offset: usize, direction: Direction,
        stream: Handle<Stream>
    );
    hipMemset_spt = fill::hipMemset(to: Address, value: c_int, size: usize);
    hipMemsetAsync_spt = fill::hipMemsetAsync(
        to: Address, value: c_int, size: usize, stream: Handle<Stream>
    );
    hipMemset2D_spt = fill::hipMemset2D(
        start: Address, pitch: usize, value: c_int, width: usize, rows: usize
    );
    hipMemset2DAsync_spt = fill::hipMemset2DAsync(
        start: Address, pitch: usize, value: c_int, width: usize, rows: usize,
        stream: Handle<Stream>
    );
    hipMemset3D_spt = fill::hipMemset3D(to: hipPitchedPtr, value: c_int, size: hipExtent);
    hipMemset3DAsync_spt = fill::hipMemset3DAsync(
        to: hipPitchedPtr, value: c_int, size: hipExtent, stream: Handle<Stream>
    );
    hipStreamSynchronize_spt = stream::hipStreamSynchronize(stream: Handle<Stream>);
    hipStreamQuery_spt = stream::hipStreamQuery(stream: Handle<Stream>);
    hipStreamGetFlags_spt = stream::hipStreamGetFlags(stream: Handle<Stream>, flags: Out<c_uint>);
    hipStreamGetPriority_spt = stream::hipStreamGetPriority(
        stream: Handle<Stream>, priority: Out<c_int>
    );
    hipStreamWaitEvent_spt = stream::hipStreamWaitEvent(
        stream: Handle<Stream>, event: Handle<Event>, flags: c_uint
    );
    hipLaunchHostFunc_spt = stream::hipLaunchHostFunc(
        stream: Handle<Stream>, function: sys::hipHostFn_t, data: Address
    );
    hipStreamAddCallback_spt = stream::hipStreamAddCallback(
        stream: Handle<Stream>, function: sys::hipStreamCallback_t, data: Address, flags: c_uint
    );
    hipEventRecord_spt = stream::hipEventRecord(event: Handle<Event>, stream: Handle<Stream>);
    hipLaunchKernel_spt = launch::hipLaunchKernel(
        stub: Address, grid: dim3, block: dim3, arguments: In<In<u8>>, lds: usize,
        stream: Handle<Stream>
    );
    hipLaunchCooperativeKernel_spt = launch::hipLaunchCooperativeKernel(
        stub: Address, grid: dim3, block: dim3, arguments: In<In<u8>>, lds: c_uint,
        stream: Handle<Stream>
    );
    hipStreamBeginCapture_spt = capture::hipStreamBeginCapture(
        stream: Handle<Stream>, wanted: sys::hipStreamCaptureMode
    );
    hipStreamEndCapture_spt = capture::hipStreamEndCapture(
        stream: Handle<Stream>, graph: Out<Handle<Graph>>
    );
    hipStreamIsCapturing_spt = capture::hipStreamIsCapturing(
        stream: Handle<Stream>, status: Out<Capturing>
    );
    hipStreamGetCaptureInfo_spt = capture::hipStreamGetCaptureInfo(
        stream: Handle<Stream>, status: Out<Capturing>, id: Out<u64>
    );
    hipStreamGetCaptureInfo_v2_spt = capture::hipStreamGetCaptureInfo_v2(
        stream: Handle<Stream>, status: Out<Capturing>, id: Out<u64>, graph: Out<Handle<Graph>>,
        nodes: Out<*const Handle<Node>>, count: Out<usize>
    );
    hipGraphLaunch_spt = graph::hipGraphLaunch(
        executable: Handle<Executable>, stream: Handle<Stream>
    );
}
