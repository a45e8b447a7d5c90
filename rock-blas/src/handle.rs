//! A `rocblas_handle` and its workspace.

use std::ffi::{CStr, c_void};
use std::ptr;
use std::sync::{Mutex, PoisonError};

use rock_blas_sys::{self as sys, LoadError, rocblas_handle, rocblas_status as Status};
use rock_hip::{Buffer, Stream};
use rock_hook::CallV1;

use crate::scalar::Place;
use crate::stock::Patched;
use crate::tensile::Tensile;
use crate::{Error, ErrorKind, Result};

/// Bytes of workspace at first. A routine that needs more says so.
const WORKSPACE: usize = 1 << 20;
/// Tensile says nothing, and picks its kernels by what is there. This is rocBLAS's own default.
const TENSILE_WORKSPACE: usize = 32 << 20;

rock_core::c_functions! {
    in sys::LIBRARY;
    // Only our rocBLAS has this. The hook then serves the products inside its other routines.
    fn rock_register_gemm_hook_v1(hook: unsafe extern "C" fn(*const CallV1) -> i32) -> i32;
}

/// One call into C.
pub(crate) type Work<'a> = &'a mut dyn FnMut(rocblas_handle) -> Result<Status, LoadError>;

/// How to learn the workspace that a routine needs.
///
/// Not every routine may be asked: some that need none, like `tpsv`, ignore a size query and run.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Need {
    /// If there is too little, it fails before it writes anything, and is asked then.
    Reported,
    /// With too little it is slower, so it is asked first unless this many bytes are there.
    AtMost(usize),
}

#[derive(Debug)]
pub(crate) struct Handle {
    context: Mutex<Context>,
    pub(crate) tensile: Tensile,
    pub(crate) patched: Patched,
    /// Whether it is from before ROCm 6, which changed `trmm`'s arguments and the layout of `i8`,
    /// and made offsets 64 bits wide.
    pub(crate) is_legacy: bool,
}

/// What one call at a time may use.
#[derive(Debug)]
struct Context {
    raw: rocblas_handle,
    stream: Stream,
    /// The raw stream outside a capture. Between calls rocBLAS has this and the workspace.
    home: *mut c_void,
    place: Place,
    workspace: Buffer<u8>,
}

// SAFETY: a handle may be used from any thread, one at a time.
unsafe impl Send for Context {}

impl Handle {
    pub(crate) fn new(stream: &Stream) -> Result<Self> {
        let device = stream.device();
        let (tensile, patched) = (Tensile::on(device)?, Patched::read()?);
        let is_legacy = sys::LIBRARY.has(c"rocblas_gemm_ext2")?
            || sys::LIBRARY.has(c"rocblas_query_int8_layout_flag")?;
        if sys::LIBRARY.has(c"rock_register_gemm_hook_v1")? {
            // SAFETY: the hook is of this version. If another came first, that one stays.
            unsafe { rock_register_gemm_hook_v1(rock_hook::gemm_v1)? };
        }
        let size = if tensile == Tensile::Unused { WORKSPACE } else { TENSILE_WORKSPACE };
        let workspace = Buffer::zeroed(stream, size)?;

        let _current = device.make_current()?;
        let mut raw = ptr::null_mut();
        // SAFETY: the pointer is to a live handle variable.
        check("creating a handle", unsafe { sys::rocblas_create_handle(&mut raw)? })?;
        let (home, stream) = (stream.as_raw(), stream.clone());
        let mut context = Context { raw, stream, home, place: Place::Host, workspace };
        bind(raw, home, &mut context.workspace)?;
        Ok(Self { context: Mutex::new(context), tensile, patched, is_legacy })
    }

    /// Runs `work` on this device and stream, with all the workspace that it asks for.
    ///
    /// # Safety
    ///
    /// `work` is sound with its scalars in `place`, and keeps the handle's settings.
    #[inline]
    pub(crate) unsafe fn run(
        &self,
        routine: &str,
        place: Place,
        need: Need,
        work: Work<'_>,
    ) -> Result<()> {
        self.context.lock().unwrap_or_else(PoisonError::into_inner).run(routine, place, need, work)
    }
}

impl Context {
    #[inline]
    fn run(&mut self, routine: &str, place: Place, need: Need, work: Work<'_>) -> Result<()> {
        let _current = self.stream.device().make_current()?;
        if self.place != place {
            let mode = match place {
                Place::Host => sys::rocblas_pointer_mode::rocblas_pointer_mode_host,
                Place::Device => sys::rocblas_pointer_mode::rocblas_pointer_mode_device,
            };
            // SAFETY: the handle is alive.
            check(routine, unsafe { sys::rocblas_set_pointer_mode(self.raw, mode)? })?;
            self.place = place;
        }
        if self.stream.is_recording() {
            return self.record(routine, need, work);
        }
        if matches!(need, Need::AtMost(bytes) if bytes > self.workspace.len()) {
            self.try_to_grow(routine, work);
        }
        match work(self.raw)? {
            Status::rocblas_status_success => Ok(()),
            status => self.recover(routine, status, work),
        }
    }

    #[cold]
    fn recover(&mut self, routine: &str, status: Status, work: Work<'_>) -> Result<()> {
        match status {
            Status::rocblas_status_memory_error => {
                self.grow(size_for(self.raw, routine, work)?)?;
                check(routine, work(self.raw)?)
            }
            Status::rocblas_status_perf_degraded => {
                self.try_to_grow(routine, work);
                Ok(())
            }
            _ => check(routine, status),
        }
    }

    /// As in [`Workspace`](rock_hip::library::Workspace), a recorded call gets memory of its own.
    /// rocBLAS remembers the address between calls and asks for more as it goes, so that type will not do.
    #[cold]
    fn record(&mut self, routine: &str, need: Need, work: Work<'_>) -> Result<()> {
        let Self { raw, ref stream, home, ref mut workspace, .. } = *self;
        let mut attempt = |size: usize, work: Work<'_>| {
            // With no bytes at all, rocBLAS would go back to allocating for itself.
            let mut own = Buffer::zeroed(stream, size.max(1))?;
            let status =
                stream.with_raw(|twin| bind(raw, twin, &mut own).and_then(|()| Ok(work(raw)?)));
            bind(raw, home, workspace).and(status)
        };
        if need == Need::Reported {
            match attempt(0, work)? {
                Status::rocblas_status_memory_error => {}
                status => return check(routine, status),
            }
        }
        check(routine, attempt(size_for(raw, routine, work)?, work)?)
    }

    /// For a routine that is only slower with less, to which a failure here is no error.
    #[cold]
    fn try_to_grow(&mut self, routine: &str, work: Work<'_>) {
        let _ = size_for(self.raw, routine, work).and_then(|size| self.grow(size));
    }

    fn grow(&mut self, size: usize) -> Result<()> {
        if size > self.workspace.len() {
            let mut larger = Buffer::zeroed(&self.stream, size)?;
            bind(self.raw, self.home, &mut larger)?;
            self.workspace = larger;
        }
        Ok(())
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        if let Ok(_current) = self.stream.device().make_current() {
            // SAFETY: the handle is ours, and queued kernels do not refer to it.
            let _ = unsafe { sys::rocblas_destroy_handle(self.raw) };
        }
    }
}

fn size_for(raw: rocblas_handle, routine: &str, work: Work<'_>) -> Result<usize> {
    let mut size = 0;
    // SAFETY: the handle is alive. Between these calls a routine only notes what it needs.
    unsafe {
        check(routine, sys::rocblas_start_device_memory_size_query(raw)?)?;
        let status = work(raw);
        check(routine, sys::rocblas_stop_device_memory_size_query(raw, &mut size)?)?;
        check(routine, status?)?;
    }
    Ok(size)
}

fn bind(raw: rocblas_handle, stream: *mut c_void, workspace: &mut Buffer<u8>) -> Result<()> {
    let (address, size) = (workspace.as_mut_ptr().cast(), workspace.len());
    // SAFETY: callers keep both until they bind others, and a buffer is freed in stream order.
    unsafe {
        check("setting a workspace", sys::rocblas_set_workspace(raw, address, size)?)?;
        check("setting a stream", sys::rocblas_set_stream(raw, stream.cast())?)
    }
}

fn check(routine: &str, status: Status) -> Result<()> {
    let kind = match status {
        Status::rocblas_status_success
        | Status::rocblas_status_perf_degraded
        | Status::rocblas_status_size_increased
        | Status::rocblas_status_size_unchanged => return Ok(()),
        Status::rocblas_status_not_implemented
        | Status::rocblas_status_excluded_from_build
        | Status::rocblas_status_arch_mismatch => ErrorKind::Unsupported,
        Status::rocblas_status_memory_error => ErrorKind::OutOfMemory,
        _ => ErrorKind::Library,
    };
    // rocBLAS notices a failed launch only if that changes HIP's last error, and leaves it there.
    // So the same failure in the next call would be taken for success.
    // SAFETY: it has no precondition.
    let _ = unsafe { rock_hip_sys::hipGetLastError() };
    // SAFETY: any status may be passed, and the answer is a static C string.
    let name = unsafe { CStr::from_ptr(sys::rocblas_status_to_string(status)?) }.to_string_lossy();
    let advice = match status {
        Status::rocblas_status_internal_error | Status::rocblas_status_arch_mismatch => {
            "; `rock doctor` tells whether this library has code for the device"
        }
        _ => "",
    };
    Err(Error::new(kind, format_args!("{routine} failed with {name}{advice}")))
}
