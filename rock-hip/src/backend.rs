//! The thin layer between the safe types and a vendor's runtime. It checks nothing.

#[cfg(feature = "nvidia")]
mod cuda;
pub(crate) mod hip;

use std::ffi::{CStr, c_char, c_int, c_void};

use crate::{Arch, Error, ErrorKind, Grid, Limits, Platform, Resources, Result};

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
    pub(crate) limits: Limits,
}

#[derive(Clone, Copy)]
pub(crate) enum Transfer {
    ToDevice { from: *const c_void, to: u64 },
    ToHost { from: u64, to: *mut c_void },
    OnDevice { from: u64, to: u64 },
}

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

    unsafe fn create_stream(&self) -> Result<Handle>;
    unsafe fn destroy_stream(&self, stream: Handle) -> Result<()>;
    unsafe fn synchronize_stream(&self, stream: Handle) -> Result<()>;
    unsafe fn is_capturing(&self, stream: Handle) -> Result<bool>;
    unsafe fn wait_event(&self, stream: Handle, event: Handle) -> Result<()>;

    unsafe fn create_event(&self) -> Result<Handle>;
    unsafe fn destroy_event(&self, event: Handle) -> Result<()>;
    unsafe fn record_event(&self, event: Handle, stream: Handle) -> Result<()>;
    unsafe fn synchronize_event(&self, event: Handle) -> Result<()>;
    unsafe fn elapsed_ms(&self, start: Handle, end: Handle) -> Result<f32>;

    unsafe fn allocate(&self, bytes: usize) -> Result<u64>;
    unsafe fn free(&self, address: u64) -> Result<()>;
    unsafe fn copy(&self, transfer: Transfer, bytes: usize, stream: Handle) -> Result<()>;
    unsafe fn zero(&self, address: u64, bytes: usize, stream: Handle) -> Result<()>;

    unsafe fn load_module(&self, image: &[u8]) -> Result<Handle>;
    unsafe fn unload_module(&self, module: Handle) -> Result<()>;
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
fn failure(call: &str, status: u32, name: Option<&CStr>) -> Error {
    let (kind, advice) = match status {
        2 => (ErrorKind::OutOfMemory, ""),
        100 => (ErrorKind::NoDevice, ""),
        200 | 218 => (ErrorKind::InvalidInput, "; the code is damaged or for another device"),
        209 => (ErrorKind::InvalidInput, "; the code was compiled for another device"),
        700 | 719 => (ErrorKind::Runtime, "; a kernel, perhaps an earlier one, has faulted"),
        900..=908 => (ErrorKind::Capturing, ""),
        _ => (ErrorKind::Runtime, ""),
    };
    let name = name.map_or("an unknown status".into(), CStr::to_string_lossy);
    Error::new(kind, format!("{call} failed with {name} ({status}){advice}")).with_status(status)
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
