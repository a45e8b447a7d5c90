//! The CUDA driver's functions. Statuses are open integers, since each driver adds some.

use std::ffi::{c_char, c_int, c_uint, c_void};

use rock_core::loader::Library;
use rock_hip_sys::hipMemPoolProps;

use crate::backend::Callback;
use crate::library::TensorMap;

// SAFETY: the driver is made to be loaded.
static DRIVER: Library = unsafe { Library::new("the CUDA driver", &["libcuda.so.1"]) }
    .outside_rocm("Install NVIDIA's driver, for CUDA 12.8 or later.");

/// A context, stream, event, pool, graph, module or function.
type Raw = *mut c_void;

pub(super) const SUCCESS: c_uint = 0;
pub(super) const INVALID_VALUE: c_uint = 1;
pub(super) const NOT_FOUND: c_uint = 500;
pub(super) const NOT_READY: c_uint = 600;

pub(super) const STREAM_NON_BLOCKING: c_uint = 1;
pub(super) const CAPTURE_RELAXED: c_uint = 2;
pub(super) const EVENT_DISABLE_TIMING: c_uint = 2;
pub(super) const HOST_PORTABLE: c_uint = 1;
pub(super) const ATTACH_GLOBAL: c_uint = 1;
pub(super) const POOL_RELEASE_THRESHOLD: c_uint = 4;

/// `CUdevice_attribute`, which is only ever passed in.
#[derive(Clone, Copy)]
#[repr(u32)]
pub(super) enum OfDevice {
    ThreadsPerBlock = 1,
    BlockX = 2,
    BlockY = 3,
    BlockZ = 4,
    GridX = 5,
    GridY = 6,
    GridZ = 7,
    WarpSize = 10,
    Multiprocessors = 16,
    Integrated = 18,
    L2Cache = 38,
    ThreadsPerMultiprocessor = 39,
    Major = 75,
    Minor = 76,
    SharedPerMultiprocessor = 81,
    ConcurrentManagedAccess = 89,
    SharedPerBlockOptIn = 97,
    MemoryPools = 115,
}

/// `CUfunction_attribute`, which is only ever passed in.
#[derive(Clone, Copy)]
#[repr(u32)]
pub(super) enum OfFunction {
    ThreadsPerBlock = 0,
    StaticShared = 1,
    Local = 3,
    Registers = 4,
    DynamicShared = 8,
}

/// `CUDA_MEMCPY2D`.
#[repr(C)]
pub(super) struct Copy2d {
    pub(super) from: End,
    pub(super) to: End,
    pub(super) width: usize,
    pub(super) height: usize,
}

#[repr(C)]
pub(super) struct End {
    x: usize,
    y: usize,
    memory_type: c_uint,
    host: u64,
    device: u64,
    array: usize,
    pitch: usize,
}

impl End {
    pub(super) fn new(is_host: bool, address: u64, pitch: usize) -> Self {
        let (memory_type, host, device) = if is_host { (1, address, 0) } else { (2, 0, address) };
        Self { x: 0, y: 0, memory_type, host, device, array: 0, pitch }
    }
}

/// `CUlaunchConfig`.
#[repr(C)]
pub(super) struct LaunchConfig {
    pub(super) blocks: [u32; 3],
    pub(super) threads: [u32; 3],
    pub(super) shared: u32,
    pub(super) stream: Raw,
    pub(super) attributes: *const LaunchAttribute,
    pub(super) count: c_uint,
}

/// `CUlaunchAttribute`.
#[repr(C)]
pub(super) struct LaunchAttribute {
    id: c_uint,
    value: [u64; 8],
}

/// `CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION`, turned on.
pub(super) static OVERLAP: LaunchAttribute =
    LaunchAttribute { id: 6, value: [1, 0, 0, 0, 0, 0, 0, 0] };

rock_core::c_functions! {
    in DRIVER;
    pub(super) fn cuGetErrorName(status: c_uint, name: *mut *const c_char) -> c_uint;
    pub(super) fn cuInit(flags: c_uint) -> c_uint;
    pub(super) fn cuDeviceGetCount(count: *mut c_int) -> c_uint;
    pub(super) fn cuDeviceGet(device: *mut c_int, ordinal: c_int) -> c_uint;
    pub(super) fn cuDeviceGetAttribute(value: *mut c_int, which: OfDevice, device: c_int) -> c_uint;
    pub(super) fn cuDeviceGetName(name: *mut c_char, len: c_int, device: c_int) -> c_uint;
    pub(super) fn cuDeviceTotalMem_v2(bytes: *mut usize, device: c_int) -> c_uint;
    pub(super) fn cuDevicePrimaryCtxRetain(context: *mut Raw, device: c_int) -> c_uint;
    pub(super) fn cuCtxGetCurrent(context: *mut Raw) -> c_uint;
    pub(super) fn cuCtxSetCurrent(context: Raw) -> c_uint;
    pub(super) fn cuCtxSynchronize() -> c_uint;

    pub(super) fn cuStreamCreateWithPriority(stream: *mut Raw, flags: c_uint, level: c_int) -> c_uint;
    pub(super) fn cuStreamGetPriority(stream: Raw, level: *mut c_int) -> c_uint;
    pub(super) fn cuStreamDestroy_v2(stream: Raw) -> c_uint;
    pub(super) fn cuStreamQuery(stream: Raw) -> c_uint;
    pub(super) fn cuStreamSynchronize(stream: Raw) -> c_uint;
    pub(super) fn cuStreamAddCallback(stream: Raw, callback: Callback, data: Raw, flags: c_uint) -> c_uint;
    pub(super) fn cuStreamWaitEvent(stream: Raw, event: Raw, flags: c_uint) -> c_uint;

    pub(super) fn cuStreamIsCapturing(stream: Raw, status: *mut c_uint) -> c_uint;
    pub(super) fn cuStreamBeginCapture_v2(stream: Raw, mode: c_uint) -> c_uint;
    pub(super) fn cuStreamEndCapture(stream: Raw, graph: *mut Raw) -> c_uint;
    pub(super) fn cuGraphInstantiateWithFlags(executable: *mut Raw, graph: Raw, flags: u64) -> c_uint;
    pub(super) fn cuGraphDestroy(graph: Raw) -> c_uint;
    pub(super) fn cuGraphLaunch(executable: Raw, stream: Raw) -> c_uint;
    pub(super) fn cuGraphExecDestroy(executable: Raw) -> c_uint;

    pub(super) fn cuEventCreate(event: *mut Raw, flags: c_uint) -> c_uint;
    pub(super) fn cuEventDestroy_v2(event: Raw) -> c_uint;
    pub(super) fn cuEventRecord(event: Raw, stream: Raw) -> c_uint;
    pub(super) fn cuEventQuery(event: Raw) -> c_uint;
    pub(super) fn cuEventSynchronize(event: Raw) -> c_uint;
    pub(super) fn cuEventElapsedTime_v2(ms: *mut f32, start: Raw, end: Raw) -> c_uint;

    pub(super) fn cuMemGetInfo_v2(free: *mut usize, total: *mut usize) -> c_uint;
    pub(super) fn cuMemAlloc_v2(address: *mut u64, bytes: usize) -> c_uint;
    pub(super) fn cuMemAllocManaged(address: *mut u64, bytes: usize, flags: c_uint) -> c_uint;
    pub(super) fn cuMemHostAlloc(address: *mut u64, bytes: usize, flags: c_uint) -> c_uint;
    pub(super) fn cuMemFree_v2(address: u64) -> c_uint;
    pub(super) fn cuMemFreeHost(address: u64) -> c_uint;
    pub(super) fn cuMemPoolCreate(pool: *mut Raw, properties: *const hipMemPoolProps) -> c_uint;
    pub(super) fn cuMemPoolSetAttribute(pool: Raw, which: c_uint, value: *mut u64) -> c_uint;
    pub(super) fn cuMemPoolTrimTo(pool: Raw, keep: usize) -> c_uint;
    pub(super) fn cuMemAllocFromPoolAsync(address: *mut u64, bytes: usize, pool: Raw, stream: Raw) -> c_uint;
    pub(super) fn cuMemFreeAsync(address: u64, stream: Raw) -> c_uint;

    pub(super) fn cuMemcpyHtoDAsync_v2(to: u64, from: u64, bytes: usize, stream: Raw) -> c_uint;
    pub(super) fn cuMemcpyDtoHAsync_v2(to: u64, from: u64, bytes: usize, stream: Raw) -> c_uint;
    pub(super) fn cuMemcpyDtoDAsync_v2(to: u64, from: u64, bytes: usize, stream: Raw) -> c_uint;
    pub(super) fn cuMemcpy2DAsync_v2(copy: *const Copy2d, stream: Raw) -> c_uint;
    pub(super) fn cuMemcpyPeerAsync(to: u64, target: Raw, from: u64, source: Raw, bytes: usize, stream: Raw) -> c_uint;
    pub(super) fn cuMemsetD8Async(address: u64, value: u8, bytes: usize, stream: Raw) -> c_uint;

    pub(super) fn cuModuleLoadData(module: *mut Raw, image: *const u8) -> c_uint;
    pub(super) fn cuModuleUnload(module: Raw) -> c_uint;
    pub(super) fn cuModuleGetGlobal_v2(address: *mut u64, bytes: *mut usize, module: Raw, name: *const c_char) -> c_uint;
    pub(super) fn cuModuleGetFunction(function: *mut Raw, module: Raw, name: *const c_char) -> c_uint;
    pub(super) fn cuFuncGetAttribute(value: *mut c_int, which: OfFunction, function: Raw) -> c_uint;
    pub(super) fn cuFuncSetAttribute(function: Raw, which: OfFunction, value: c_int) -> c_uint;
    pub(super) fn cuFuncGetParamInfo(function: Raw, index: usize, offset: *mut usize, size: *mut usize) -> c_uint;
    pub(super) fn cuOccupancyMaxActiveBlocksPerMultiprocessor(blocks: *mut c_int, function: Raw, threads: c_int, shared: usize) -> c_uint;
    pub(super) fn cuOccupancyMaxPotentialBlockSize(blocks: *mut c_int, threads: *mut c_int, function: Raw, shared_of: Raw, shared: usize, most: c_int) -> c_uint;
    pub(super) fn cuTensorMapEncodeTiled(map: *mut TensorMap, element: c_uint, rank: u32, address: u64, lengths: *const [u64; 3], pitches: *const [u64; 2], sides: *const [u32; 3], steps: *const [u32; 3], interleave: c_uint, swizzle: c_uint, promotion: c_uint, fill: c_uint) -> c_uint;
    pub(super) fn cuLaunchKernelEx(config: *const LaunchConfig, function: Raw, arguments: *mut Raw, extra: *mut Raw) -> c_uint;
    pub(super) fn cuLaunchKernel(function: Raw, x: u32, y: u32, z: u32, i: u32, j: u32, k: u32, shared: u32, stream: Raw, arguments: *mut Raw, extra: *mut Raw) -> c_uint;
}
