//! The thin layer between the safe types and a vendor's runtime. It checks nothing.

#[cfg(feature = "nvidia")]
pub(crate) mod cuda;
pub(crate) mod hip;

use std::ffi::{CStr, c_char, c_int, c_void};

use rock_hip_sys::{hipMemAllocationType, hipMemLocation, hipMemLocationType, hipMemPoolProps};

use crate::{Arch, Error, ErrorKind, Grid, Limits, Platform, Priority, Resources, Result};

/// The platforms that this build can drive.
pub(crate) const PLATFORMS: &[Platform] = &[
    Platform::Hip,
    #[cfg(feature = "nvidia")]
    Platform::Cuda,
];

pub(crate) fn of(platform: Platform) -> Result<&'static dyn Backend> {
    match platform {
        Platform::Hip => Ok(&hip::Hip),
        #[cfg(feature = "nvidia")]
        Platform::Cuda => Ok(&cuda::Cuda),
        #[cfg(not(feature = "nvidia"))]
        Platform::Cuda => Err(without_nvidia()),
    }
}

#[cfg(not(feature = "nvidia"))]
pub(crate) fn without_nvidia() -> Error {
    Error::new(ErrorKind::NotInstalled, "NVIDIA GPUs need rock-hip's feature `nvidia`")
}

/// A runtime's stream, event, module or function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Handle(pub(crate) *mut c_void);

// SAFETY: a handle is never dereferenced here, and both runtimes take theirs from any thread.
unsafe impl Send for Handle {}
// SAFETY: both runtimes lock what their calls share.
unsafe impl Sync for Handle {}

/// What selects a thread's device: HIP's ordinal, or the address of a CUDA context.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Context(pub(crate) usize);

pub(crate) struct Properties {
    pub(crate) name: String,
    pub(crate) arch: Arch,
    pub(crate) compute_units: u32,
    pub(crate) wave_size: u32,
    pub(crate) is_integrated: bool,
    pub(crate) has_pools: bool,
    /// Whether the host may touch managed memory while kernels use other memory.
    pub(crate) has_managed: bool,
    pub(crate) limits: Limits,
}

/// The two ends of a copy.
#[derive(Clone, Copy)]
pub(crate) struct Route {
    pub(crate) direction: Direction,
    pub(crate) from: u64,
    pub(crate) to: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Direction {
    ToDevice,
    ToHost,
    OnDevice,
}

/// The shape of a 2-D copy, in bytes but for its height.
#[derive(Clone, Copy)]
pub(crate) struct Rows {
    pub(crate) width: usize,
    pub(crate) height: usize,
    pub(crate) from_pitch: usize,
    pub(crate) to_pitch: usize,
}

/// Where memory lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Space {
    Device,
    Managed,
    Pinned,
}

/// Takes a stream, its status and a value of ours. It must not call the runtime.
pub(crate) type Callback = unsafe extern "C" fn(*mut c_void, u32, *mut c_void);

/// One method for each call of a runtime.
///
/// # Safety
///
/// For every unsafe method: `devices` has succeeded, handles and addresses are live ones of this
/// back end, and from `synchronize_device` on, their device is current.
pub(crate) trait Backend: Sync {
    /// Starts the runtime. The list is not empty.
    fn devices(&self) -> Result<Vec<Properties>>;
    unsafe fn context(&self, ordinal: usize) -> Result<Context>;
    unsafe fn current(&self) -> Result<Context>;
    unsafe fn set_current(&self, context: Context) -> Result<()>;
    unsafe fn synchronize_device(&self) -> Result<()>;
    unsafe fn free_memory(&self) -> Result<usize>;

    unsafe fn create_stream(&self, priority: Priority) -> Result<Handle>;
    /// Negative above normal, and positive below.
    unsafe fn priority(&self, stream: Handle) -> Result<c_int>;
    unsafe fn is_idle(&self, stream: Handle) -> Result<bool>;
    /// The callback runs once, even after a fault, unless this fails.
    unsafe fn call_back(&self, stream: Handle, callback: Callback, data: *mut c_void)
    -> Result<()>;
    unsafe fn destroy_stream(&self, stream: Handle) -> Result<()>;
    unsafe fn synchronize_stream(&self, stream: Handle) -> Result<()>;
    unsafe fn is_capturing(&self, stream: Handle) -> Result<bool>;
    unsafe fn wait_event(&self, stream: Handle, event: Handle) -> Result<()>;

    /// In the relaxed mode, which forbids nothing on other streams.
    unsafe fn begin_capture(&self, stream: Handle) -> Result<()>;
    /// Returns an executable graph.
    unsafe fn end_capture(&self, stream: Handle) -> Result<Handle>;
    unsafe fn launch_graph(&self, graph: Handle, stream: Handle) -> Result<()>;
    unsafe fn destroy_graph(&self, graph: Handle) -> Result<()>;

    unsafe fn create_event(&self, is_timed: bool) -> Result<Handle>;
    unsafe fn is_done(&self, event: Handle) -> Result<bool>;
    unsafe fn destroy_event(&self, event: Handle) -> Result<()>;
    unsafe fn record_event(&self, event: Handle, stream: Handle) -> Result<()>;
    unsafe fn synchronize_event(&self, event: Handle) -> Result<()>;
    unsafe fn elapsed_ms(&self, start: Handle, end: Handle) -> Result<f32>;

    unsafe fn allocate(&self, space: Space, bytes: usize) -> Result<u64>;
    /// Also takes a pool's memory, once no work uses it.
    unsafe fn free(&self, space: Space, address: u64) -> Result<()>;
    /// A pool that holds on to `reserve` unused bytes.
    unsafe fn create_pool(&self, ordinal: usize, reserve: u64) -> Result<Handle>;
    unsafe fn trim_pool(&self, pool: Handle) -> Result<()>;
    unsafe fn allocate_in_order(&self, pool: Handle, bytes: usize, stream: Handle) -> Result<u64>;
    unsafe fn free_in_order(&self, address: u64, stream: Handle) -> Result<()>;

    unsafe fn copy(&self, route: Route, bytes: usize, stream: Handle) -> Result<()>;
    unsafe fn copy_rows(&self, route: Route, rows: Rows, stream: Handle) -> Result<()>;
    unsafe fn copy_peer(
        &self,
        from: (Context, u64),
        to: (Context, u64),
        bytes: usize,
        stream: Handle,
    ) -> Result<()>;
    unsafe fn zero(&self, address: u64, bytes: usize, stream: Handle) -> Result<()>;

    unsafe fn load_module(&self, image: &[u8]) -> Result<Handle>;
    unsafe fn unload_module(&self, module: Handle) -> Result<()>;
    /// A variable's address and size, or `None` if there is no such variable.
    unsafe fn global(&self, module: Handle, name: &CStr) -> Result<Option<(u64, usize)>>;
    /// `None` if there is no such kernel. It may then use all the shared memory in `limits`.
    unsafe fn function(
        &self,
        module: Handle,
        name: &CStr,
        limits: &Limits,
    ) -> Result<Option<Handle>>;
    /// The size of each parameter, if the runtime can tell.
    unsafe fn parameters(&self, function: Handle) -> Result<Option<Vec<usize>>>;
    unsafe fn resources(&self, function: Handle) -> Result<Resources>;
    unsafe fn resident_blocks(&self, function: Handle, threads: u32, shared: usize) -> Result<u32>;
    unsafe fn best_block(&self, function: Handle, shared: usize) -> Result<u32>;
    unsafe fn launch(
        &self,
        function: Handle,
        grid: &Grid,
        stream: Handle,
        arguments: &mut [*mut c_void],
    ) -> Result<()>;
}

/// The error for a failed call. HIP took these numbers from CUDA, so one table serves both.
#[cold]
pub(crate) fn failure(call: &str, status: u32, name: Option<&CStr>) -> Error {
    let (kind, advice) = match status {
        2 => (ErrorKind::OutOfMemory, ""),
        100 => (ErrorKind::NoDevice, ""),
        200 | 218 | 222 => (
            ErrorKind::InvalidInput,
            "; the code is damaged, for another device, or from a compiler newer than the driver",
        ),
        209 => (ErrorKind::InvalidInput, "; the code was compiled for another device"),
        700 | 702 | 710 | 714..=719 => {
            (ErrorKind::Runtime, "; a kernel, perhaps an earlier one, has faulted")
        }
        900..=908 => (ErrorKind::Capturing, ""),
        _ => (ErrorKind::Runtime, ""),
    };
    let name = name.map_or("an unknown status".into(), CStr::to_string_lossy);
    Error::new(kind, format!("{call} failed with {name} ({status}){advice}")).with_status(status)
}

/// A pool in one device's own memory. HIP took this layout from CUDA too.
fn pool_on(ordinal: usize) -> hipMemPoolProps {
    let type_ = hipMemLocationType::hipMemLocationTypeDevice;
    hipMemPoolProps {
        allocType: hipMemAllocationType::hipMemAllocationTypePinned,
        location: hipMemLocation { type_, id: ordinal as c_int },
        ..hipMemPoolProps::default()
    }
}

/// The text in a fixed C array, which may fill it to the end.
fn text(array: &[c_char]) -> String {
    let bytes: &[u8] = bytemuck::cast_slice(array);
    String::from_utf8_lossy(bytes.split(|&byte| byte == 0).next().unwrap_or(bytes)).into_owned()
}

/// A count that C keeps in an `int`. Old runtimes report 2^32 - 1 as -1.
fn count(value: c_int) -> u32 {
    value.cast_unsigned()
}
