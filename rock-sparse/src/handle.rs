//! A `rocsparse_handle` on its stream, and the way to call with it.

use std::ptr;
use std::sync::{Arc, Mutex, PoisonError};

use rock_hip::{Platform, Stream, library};
use rock_sparse_sys::{
    self as sys, LoadError, rocsparse_handle, rocsparse_mat_descr, rocsparse_status as Status,
};

use crate::{Error, ErrorKind, Result};

library::submit!(library::WithKernels(&sys::LIBRARY));

/// Calls the function of a routine for the element type `T`.
macro_rules! typed {
    ($T:ty, [$s:ident, $d:ident, $c:ident, $z:ident], ($($argument:expr),* $(,)?)) => {
        match <$T>::KIND {
            rock_hip::DataType::F32 => rock_sparse_sys::$s($($argument),*),
            rock_hip::DataType::F64 => rock_sparse_sys::$d($($argument),*),
            rock_hip::DataType::C32 => rock_sparse_sys::$c($($argument),*),
            _ => rock_sparse_sys::$z($($argument),*),
        }
    };
}
pub(crate) use typed;

/// Queues sparse routines on one stream, to which their operands must belong.
///
/// Threads and tasks may share it, and its clones are the same handle.
#[derive(Clone, Debug)]
pub struct Sparse {
    stream: Stream,
    context: Arc<Mutex<Context>>,
    /// Whether the library has rock's patches.
    pub(crate) is_patched: bool,
}

#[derive(Debug)]
struct Context {
    handle: Raw<rocsparse_handle>,
    /// Says that a matrix is general and counts from 0.
    general: Raw<rocsparse_mat_descr>,
}

/// An object of rocSPARSE's. It is destroyed once the work that is queued has run.
#[derive(Debug)]
pub(crate) struct Raw<P: Copy + 'static> {
    owned: Option<Owned<P>>,
    pub(crate) pointer: P,
    stream: Stream,
}

type Destroy<P> = unsafe fn(P) -> Result<Status, LoadError>;

#[derive(Debug)]
struct Owned<P: Copy>(P, Destroy<P>);

// SAFETY: rocSPARSE's objects belong to no thread, and are used only under a handle's lock.
unsafe impl<P: Copy> Send for Owned<P> {}
// SAFETY: likewise.
unsafe impl<P: Copy> Send for Raw<P> {}
// SAFETY: likewise.
unsafe impl<P: Copy> Sync for Raw<P> {}

impl<O> Raw<*mut O> {
    /// # Safety
    ///
    /// `create` and `destroy` are rocSPARSE's pair for this object.
    pub(crate) unsafe fn new(
        stream: &Stream,
        create: unsafe fn(*mut *mut O) -> Result<Status, LoadError>,
        destroy: Destroy<*mut O>,
    ) -> Result<Self> {
        let mut pointer = ptr::null_mut();
        // SAFETY: the caller's promise.
        check("making an object", unsafe { create(&mut pointer) })?;
        Ok(Self { owned: Some(Owned(pointer, destroy)), pointer, stream: stream.clone() })
    }
}

impl<P: Copy> Drop for Raw<P> {
    fn drop(&mut self) {
        self.stream.drop_after_work(self.owned.take());
    }
}

impl<P: Copy> Drop for Owned<P> {
    fn drop(&mut self) {
        // SAFETY: the object is ours, and its kernels have run.
        let _ = unsafe { self.1(self.0) };
    }
}

impl Sparse {
    /// A handle for `stream`. This loads rocSPARSE and allocates, so do it before capturing a graph.
    #[doc(alias = "rocsparse_create_handle")]
    pub fn new(stream: &Stream) -> Result<Self> {
        let device = stream.device();
        let obstacle = match device.platform() {
            Platform::Hip => library::obstacle(&sys::LIBRARY, device)?,
            _ => Some(format!("it runs on AMD GPUs, and {device} is not one")),
        };
        if let Some(obstacle) = obstacle {
            return Err(Error::new(
                ErrorKind::Unsupported,
                format_args!("cannot use rocSPARSE: {obstacle}"),
            ));
        }
        // SAFETY: each pair belongs together, and the context keeps the stream.
        let context = device.outside_captures("make a sparse handle", || unsafe {
            let handle =
                Raw::new(stream, sys::rocsparse_create_handle, sys::rocsparse_destroy_handle)?;
            Ok::<_, Error>(Context { handle, general: descriptor(stream)? })
        })??;
        let is_patched = sys::LIBRARY.is_patched(c"rock_patched_division")?;
        Ok(Self { stream: stream.clone(), context: Arc::new(Mutex::new(context)), is_patched })
    }

    /// The stream that its work goes to.
    pub fn stream(&self) -> &Stream {
        &self.stream
    }

    /// Fails unless each operand, given by its name and its stream, belongs to this handle's.
    pub(crate) fn check_streams(&self, routine: &str, operands: &[(&str, &Stream)]) -> Result<()> {
        match operands.iter().find(|(_, stream)| **stream != self.stream) {
            None => Ok(()),
            Some((name, _)) => {
                let message =
                    format_args!("{routine}: {name} belongs to another stream than the handle");
                Err(Error::new(ErrorKind::WrongStream, message))
            }
        }
    }

    /// Runs a routine that only queues kernels. It gets the handle and the general descriptor.
    pub(crate) fn queue(
        &self,
        routine: &str,
        call: impl FnOnce(rocsparse_handle, rocsparse_mat_descr) -> Result<Status, LoadError>,
    ) -> Result<()> {
        let _current = self.stream.device().make_current()?;
        self.stream.keep_in_graph(&self.context);
        let context = self.context.lock().unwrap_or_else(PoisonError::into_inner);
        // rocSPARSE does not look whether its launches succeed.
        // SAFETY: this only takes the thread's last error.
        let last_error = || unsafe { rock_hip_sys::hipGetLastError() };
        let _ = last_error()?;
        // In a capture, the stream has another handle.
        self.stream.with_raw(|stream| {
            // SAFETY: every call sets the stream that it uses.
            check(routine, unsafe {
                sys::rocsparse_set_stream(context.handle.pointer, stream.cast())
            })?;
            check(routine, call(context.handle.pointer, context.general.pointer))
        })?;
        match last_error()? {
            rock_hip_sys::hipError_t::hipSuccess => Ok(()),
            error => {
                let message = format_args!(
                    "{routine}: a launch of rocSPARSE's failed with HIP's status {}",
                    error.0
                );
                Err(Error::new(ErrorKind::Library, message))
            }
        }
    }

    /// Runs one that may allocate or wait, and so cannot be captured.
    pub(crate) fn block(
        &self,
        routine: &str,
        call: impl FnOnce(rocsparse_handle, rocsparse_mat_descr) -> Result<Status, LoadError>,
    ) -> Result<()> {
        self.stream
            .device()
            .outside_captures(&format!("run `{routine}`"), || self.queue(routine, call))?
    }
}

pub(crate) fn descriptor(stream: &Stream) -> Result<Raw<rocsparse_mat_descr>> {
    // SAFETY: the two belong together.
    unsafe { Raw::new(stream, sys::rocsparse_create_mat_descr, sys::rocsparse_destroy_mat_descr) }
}

pub(crate) fn check(routine: &str, status: Result<Status, LoadError>) -> Result<()> {
    let (kind, reason) = match status? {
        Status::rocsparse_status_success => return Ok(()),
        Status::rocsparse_status_memory_error => {
            (ErrorKind::OutOfMemory, "could not allocate memory".to_owned())
        }
        other => (ErrorKind::Library, format!("failed with status {}", other.0)),
    };
    Err(Error::new(kind, format_args!("{routine}: rocSPARSE {reason}")))
}
