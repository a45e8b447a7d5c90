//! A `rocrand_generator` on its stream.

use std::ptr;
use std::sync::OnceLock;

use rock_hip::{Buffer, Device, Platform, Pod, SliceMut, Stream, library};
use rock_rand_sys::{self as sys, LoadError, rocrand_generator, rocrand_status as Status};

use crate::{Engine, Error, ErrorKind, Result};

library::submit!(library::WithKernels(&sys::LIBRARY));

/// A stock rocRAND stores this many bytes at once. Where a buffer begins elsewhere it writes other values,
/// some of which share their bits.
const ALIGNMENT: usize = 16;

/// A stock rocRAND uploads Sobol's tables once in a process, to whichever device is current.
static SOBOL_DEVICE: OnceLock<Device> = OnceLock::new();

/// An [`Engine`] with its position in the sequence, which fills the buffers of one stream.
///
/// Filling only queues work. It fails during capture, since part of the state is on the host and
/// a replay would not advance it. Dropping a generator waits for its stream.
#[derive(Debug)]
pub struct Generator {
    raw: Owned,
    pub(crate) stream: Stream,
    engine: Engine,
    /// The next point of a Sobol sequence.
    point: u64,
    /// The rate whose table rocRAND is known to hold.
    pub(crate) poisson_rate: Option<f64>,
}

#[derive(Debug)]
struct Owned(rocrand_generator);

// SAFETY: a generator may be used from any thread, one at a time.
unsafe impl Send for Owned {}

// SAFETY: it is used only through `&mut Generator`.
unsafe impl Sync for Owned {}

impl Generator {
    /// A generator at the start of the engine's sequence.
    #[doc(alias = "rocrand_create_generator", alias = "rocrand_set_seed")]
    pub fn new(stream: &Stream, engine: Engine) -> Result<Self> {
        Self::with_offset(stream, engine, 0)
    }

    /// A generator that skips the first `offset` words of 32 bits, or points of a Sobol sequence.
    ///
    /// Fails during this thread's [`capture`](Stream::capture).
    #[doc(alias = "rocrand_set_offset")]
    pub fn with_offset(stream: &Stream, engine: Engine, offset: u64) -> Result<Self> {
        engine.check(offset)?;
        let device = stream.device();
        if device.platform() != Platform::Hip {
            let message = format!("rocRAND runs on AMD GPUs, and {device} is not one");
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        sys::LIBRARY.load()?;
        if let Some(obstacle) = library::obstacle(&sys::LIBRARY, device)? {
            let message = format!("cannot use rocRAND: {obstacle}");
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        if engine.is_sobol()
            && !sys::LIBRARY.is_patched(c"rock_patched_sobol")?
            && let home = *SOBOL_DEVICE.get_or_init(|| device)
            && home != device
        {
            let message = format!(
                "a stock rocRAND keeps Sobol's tables on the first device that used them, {home}, and \
                 {device} cannot read them; draw there, and use `copy_from_peer`"
            );
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        let (raw, stream) = (Owned(ptr::null_mut()), stream.clone());
        let mut generator = Self { raw, stream, engine, point: offset, poisson_rate: None };
        device.outside_captures("make a generator", || generator.start(offset))??;
        Ok(generator)
    }

    fn start(&mut self, offset: u64) -> Result<()> {
        // SAFETY: the engine has been checked, and the stream outlives the generator's work.
        unsafe {
            check(sys::rocrand_create_generator(&mut self.raw.0, self.engine.raw())?)?;
            let raw = self.raw.0;
            check(sys::rocrand_set_stream(raw, self.stream.as_raw().cast())?)?;
            check(match self.engine {
                Engine::Philox { seed } | Engine::Xorwow { seed } | Engine::Mrg32k3a { seed } => {
                    sys::rocrand_set_seed(raw, seed)?
                }
                Engine::Sobol { dimensions } => {
                    sys::rocrand_set_quasi_random_generator_dimensions(raw, dimensions as u32)?
                }
            })?;
            check(sys::rocrand_set_offset(raw, offset)?)?;
            check(sys::rocrand_initialize_generator(raw)?)
        }
    }

    /// The stream that its work is queued on, and that its buffers must belong to.
    pub fn stream(&self) -> &Stream {
        &self.stream
    }

    /// The engine that it was made with.
    pub fn engine(&self) -> Engine {
        self.engine
    }

    pub(crate) fn check_output<T: Pod>(&self, out: &SliceMut<'_, T>) -> Result<()> {
        if *out.stream() != self.stream {
            let message = "the buffer belongs to another stream than the generator; hand it over \
                           with `Buffer::move_to`";
            return Err(Error::new(ErrorKind::WrongStream, message));
        }
        if self.stream.is_capturing()? {
            let message = "cannot draw while the stream is captured, since a replay would not go \
                           on in the sequence; fill the buffer before each replay";
            return Err(Error::new(ErrorKind::Capturing, message));
        }
        Ok(())
    }

    /// Checks `out`, and has `routine` fill it.
    ///
    /// # Safety
    ///
    /// `routine` is sound when it is given the generator, an aligned address and a number of
    /// elements there. It writes all of them, and nothing else.
    pub(crate) unsafe fn run<T: Pod>(
        &mut self,
        mut out: SliceMut<'_, T>,
        routine: impl FnOnce(rocrand_generator, *mut T, usize) -> Result<Status, LoadError>,
    ) -> Result<()> {
        self.check_output(&out)?;
        let (len, next) = (out.len(), self.engine.advance(self.point, out.len())?);
        if len == 0 {
            return Ok(());
        }
        let is_aligned = out.as_mut_ptr().addr().is_multiple_of(ALIGNMENT);
        // SAFETY: the routine writes every element before the copy reads it.
        let aligned = (!is_aligned).then(|| unsafe { Buffer::uninit(&self.stream, len) });
        let mut aligned = aligned.transpose()?;
        let start = aligned.as_mut().map_or_else(|| out.as_mut_ptr(), Buffer::as_mut_ptr);
        let _current = self.stream.device().make_current()?;
        check(routine(self.raw.0, start, len)?)?;
        self.point = next;
        aligned.map_or(Ok(()), |aligned| out.copy_from(&aligned))
    }
}

impl Drop for Generator {
    fn drop(&mut self) {
        // After a fault it is never destroyed: rocRAND would abort at its first failure to free.
        self.stream.drop_after_work(std::mem::replace(&mut self.raw, Owned(ptr::null_mut())));
    }
}

impl Drop for Owned {
    fn drop(&mut self) {
        if !self.0.is_null() {
            // SAFETY: the generator is ours, and its kernels and callbacks have run.
            let _ = unsafe { sys::rocrand_destroy_generator(self.0) };
        }
    }
}

fn check(status: Status) -> Result<()> {
    let (kind, reason) = match status {
        Status::ROCRAND_STATUS_SUCCESS => return Ok(()),
        Status::ROCRAND_STATUS_ALLOCATION_FAILED => {
            (ErrorKind::OutOfMemory, ": it could not allocate memory")
        }
        Status::ROCRAND_STATUS_LAUNCH_FAILURE => (
            ErrorKind::Library,
            ": it could not launch; `rock audit` tells whether it has code for the device",
        ),
        _ => (ErrorKind::Library, ""),
    };
    Err(Error::new(kind, format_args!("rocRAND failed with status {}{reason}", status.0)))
}
