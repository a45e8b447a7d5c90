//! The handle through which every routine is called.

use std::fmt::Display;

use rock_blas_sys::{LoadError, rocblas_handle, rocblas_status};
use rock_hip::{Platform, Stream, library};

use crate::backend::{Choice, GemmBackend};
use crate::handle::{Handle, Need};
use crate::scalar::Place;
use crate::tensile::Tensile;
use crate::{Error, ErrorKind, Result};

library::submit!(library::WithKernels(&rock_blas_sys::LIBRARY));

/// Queues BLAS routines on one stream.
///
/// A routine returns without waiting, unless its result goes to the host. Its operands must belong
/// to that stream. Shapes are checked before anything is written.
///
/// Threads and tasks may share it. A lock serialises their calls.
#[derive(Debug)]
pub struct Blas {
    stream: Stream,
    /// Or why rocBLAS cannot be used on this device.
    handle: Result<Handle, String>,
    pub(crate) products: Choice,
}

impl Blas {
    /// A handle for `stream`. This loads rocBLAS and allocates, so do it before capturing a graph.
    ///
    /// On an NVIDIA GPU, and on one that rocBLAS has no code for, it offers matrix products. Every
    /// other routine is then an error that says what to do.
    pub fn new(stream: &Stream) -> Result<Self> {
        if stream.is_capturing()? {
            return Err(capturing("Blas::new", "make the handle before the capture begins"));
        }
        let device = stream.device();
        let obstacle = match device.platform() {
            Platform::Hip => library::obstacle(&rock_blas_sys::LIBRARY, device)?
                .map(|obstacle| format!("but {obstacle}")),
            _ => Some(format!("which does not run on {device}")),
        };
        let handle = match obstacle {
            Some(obstacle) => Err(obstacle),
            None => Ok(Handle::new(stream)?),
        };
        let products = Choice::new(device, handle.as_ref().ok());
        Ok(Self { stream: stream.clone(), handle, products })
    }

    /// The stream that its work goes to.
    pub fn stream(&self) -> &Stream {
        &self.stream
    }

    /// Fails unless `owner`, the stream of the operand `name` of `routine`, is this handle's.
    #[inline]
    pub(crate) fn check_stream(
        &self,
        routine: &str,
        name: impl Display,
        owner: &Stream,
    ) -> Result<()> {
        if *owner == self.stream {
            return Ok(());
        }
        Err(foreign(routine, name))
    }

    /// Calls a C function that takes a `rocblas_handle`, such as one of rocSOLVER's.
    ///
    /// The device is current, and scalars are on the host. If `call` lacks workspace, it is
    /// repeated as a size query and then with enough. A bad status is an error that names
    /// `routine`.
    ///
    /// Any such function may multiply matrices, so this fails without calling it if rocBLAS would
    /// abort because Tensile files are missing, or miscompute with them.
    ///
    /// # Safety
    ///
    /// `call` is sound each time, touches only memory of this stream, does not panic, leaves
    /// the handle's settings as they were, and calls no method of this `Blas`.
    pub unsafe fn with_handle(
        &self,
        routine: &'static str,
        mut call: impl FnMut(rocblas_handle) -> Result<rocblas_status, LoadError>,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe {
            self.handle_with_gemm(routine)?.run(routine, Place::Host, Need::Reported, &mut call)
        }
    }

    #[inline]
    pub(crate) fn handle(&self, routine: &str) -> Result<&Handle> {
        self.handle.as_ref().map_err(|obstacle| {
            let message = format_args!(
                "{routine} needs rocBLAS, {obstacle}; only `matmul`, `gemm` and `gemm_mixed` run \
                 without it, on rock's own GEMM"
            );
            Error::new(ErrorKind::Unsupported, message)
        })
    }

    /// See [`Handle::is_legacy`].
    #[inline]
    pub(crate) fn is_legacy(&self) -> bool {
        self.handle.as_ref().is_ok_and(|handle| handle.is_legacy)
    }

    /// The handle, for a routine that may reach rocBLAS's GEMM from within.
    #[inline]
    pub(crate) fn handle_with_gemm(&self, routine: &str) -> Result<&Handle> {
        let handle = self.handle_with_tensile(routine)?;
        if handle.tensile != Tensile::Miscomputing {
            return Ok(handle);
        }
        let message = format_args!(
            "{routine} was not run, since this rocBLAS multiplies with Tensile, whose results are \
             wrong on gfx803; use the libraries of `cargo xtask dist --gfx gfx803`"
        );
        Err(Error::new(ErrorKind::Unsupported, message))
    }

    /// The handle, for a caller who has asked for rocBLAS's own GEMM.
    #[inline]
    pub(crate) fn handle_with_tensile(&self, routine: &str) -> Result<&Handle> {
        let handle = self.handle(routine)?;
        let Tensile::Missing(reason) = &handle.tensile else { return Ok(handle) };
        let message =
            format_args!("{routine} was not run, since rocBLAS could abort the process: {reason}");
        Err(Error::new(ErrorKind::Unsupported, message))
    }
}

#[cold]
fn foreign(routine: &str, name: impl Display) -> Error {
    let message = format_args!(
        "{routine}: {name} belongs to another stream than the handle; move it with `move_to`"
    );
    Error::new(ErrorKind::WrongStream, message)
}

pub(crate) fn capturing(routine: &str, advice: &str) -> Error {
    let message = format_args!("{routine} cannot be captured into a graph; {advice}");
    Error::new(ErrorKind::Capturing, message)
}

impl Blas {
    /// Has `backend` compute this handle's products from now on. `None` restores the rule:
    ///
    /// rocBLAS computes them if it has Tensile kernels for the device, unless those are known to
    /// miscompute there (gfx803) or `rock tune` measured our engine faster. Otherwise the engine
    /// does.
    ///
    /// Fails if rocBLAS is asked for and cannot multiply on this device.
    pub fn set_gemm_backend(&self, backend: Option<GemmBackend>) -> Result<()> {
        if backend == Some(GemmBackend::Rocblas) {
            self.handle_with_tensile("rocBLAS's GEMM")?;
        }
        self.products.asked.set(backend);
        Ok(())
    }

    /// The backend of this handle's last product, if any.
    pub fn last_gemm_backend(&self) -> Option<GemmBackend> {
        self.products.last.get()
    }
}
