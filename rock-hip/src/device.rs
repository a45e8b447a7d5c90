//! Listing GPUs, choosing one, and making it the thread's current device.

use std::cmp::Reverse;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::{fmt, ptr};

use once_cell::sync::OnceCell;

use crate::backend::{self, Backend, Context, Handle, Properties};
use crate::limits::Limits;
use crate::parking::Parking;
use crate::{Arch, Error, ErrorKind, Platform, Result};

/// A GPU. This is a handle that is cheap to copy, compare and hash.
#[derive(Clone, Copy)]
pub struct Device(&'static Entry);

struct Entry {
    backend: &'static dyn Backend,
    ordinal: usize,
    /// Whether the platform has no other device, so that there is never one to restore.
    is_alone: bool,
    properties: Properties,
    /// Made on first use: a CUDA context costs time and device memory.
    context: OnceCell<Context>,
    /// Our own, so that its settings change nothing for other libraries.
    pool: OnceCell<Option<Handle>>,
    parking: Parking,
}

impl Device {
    /// Every GPU: HIP's in its order, then NVIDIA's.
    ///
    /// The list is never empty. With no GPU, the error gives each platform's reason.
    pub fn list() -> Result<Vec<Device>> {
        let mut devices = Vec::new();
        let mut errors = Vec::new();
        for &platform in backend::PLATFORMS {
            match entries(platform) {
                Ok(entries) => devices.extend(entries.iter().map(Device)),
                Err(error) => errors.push(error),
            }
        }
        if devices.is_empty() { Err(merge(errors)) } else { Ok(devices) }
    }

    /// The GPU to use when the user named none: a discrete one before an integrated one, AMD's
    /// before NVIDIA's, then the one with most compute units, then the first.
    ///
    /// Among different AMD GPUs, one comes last if a library that the program uses, such as rocBLAS,
    /// has code for another and not for it.
    pub fn best() -> Result<Device> {
        let all = Self::list()?;
        let rank = |d: &Device| {
            let is_worse = crate::library::serve_another_better(*d, &all);
            (is_worse, d.is_integrated(), d.platform() != Platform::Hip, Reverse(d.compute_units()))
        };
        let best = all.iter().copied().min_by_key(rank);
        best.ok_or_else(|| Error::new(ErrorKind::NoDevice, "no GPU was found"))
    }

    /// The device that HIP's calls on this thread go to, as set by `hipSetDevice`.
    pub fn current_hip() -> Result<Device> {
        // SAFETY: the null stream always exists.
        unsafe { Self::of_hip_stream(Handle(ptr::null_mut())) }
    }

    /// # Safety
    ///
    /// `stream` is a live `hipStream_t`.
    pub(crate) unsafe fn of_hip_stream(stream: Handle) -> Result<Device> {
        let entries = entries(Platform::Hip)?;
        let ordinal = match entries.len() {
            1 => 0,
            // SAFETY: the caller's promise.
            _ => unsafe { backend::hip::ordinal_of(stream)? },
        };
        let entry = usize::try_from(ordinal).ok().and_then(|ordinal| entries.get(ordinal));
        entry.map(Device).ok_or_else(|| {
            Error::new(ErrorKind::InvalidInput, format!("HIP knows no stream at {:p}", stream.0))
        })
    }

    /// The marketing name.
    pub fn name(self) -> &'static str {
        &self.0.properties.name
    }

    /// The runtime that drives it.
    #[inline]
    pub fn platform(self) -> Platform {
        self.arch().platform()
    }

    /// Its number within its platform, as `hipSetDevice` or `cuDeviceGet` takes it.
    pub fn ordinal(self) -> usize {
        self.0.ordinal
    }

    /// What to compile for.
    #[inline]
    pub fn arch(self) -> &'static Arch {
        &self.0.properties.arch
    }

    /// The multiprocessors that blocks are spread over. From gfx10 on, HIP counts pairs of
    /// compute units (workgroup processors) here.
    pub fn compute_units(self) -> u32 {
        self.0.properties.compute_units
    }

    /// Threads in a wave, or warp.
    pub fn wave_size(self) -> u32 {
        self.0.properties.wave_size
    }

    /// Whether it shares the host's memory.
    pub fn is_integrated(self) -> bool {
        self.0.properties.is_integrated
    }

    /// Its sizes and limits.
    #[inline]
    pub fn limits(self) -> &'static Limits {
        &self.0.properties.limits
    }

    /// The bytes of its memory that no program has taken. What dropped buffers have left in this
    /// crate's pool counts as taken, and still serves new ones.
    pub fn free_memory(self) -> Result<usize> {
        // SAFETY: the device is current.
        self.call(|backend| unsafe { backend.free_memory() })
    }

    /// Makes this the thread's current device until the guard drops.
    ///
    /// Only calls into other libraries need this. On NVIDIA it binds the primary context.
    #[inline]
    pub fn make_current(self) -> Result<CurrentDevice> {
        let is_only_choice = self.0.is_alone && self.platform() == Platform::Hip;
        let previous = if is_only_choice { None } else { self.select()? };
        Ok(CurrentDevice { device: self, previous, thread: PhantomData })
    }

    /// Makes it current, and returns what is to be restored.
    fn select(self) -> Result<Option<Context>> {
        let (Entry { backend, is_alone, .. }, wanted) = (self.0, self.context()?);
        // SAFETY: the runtime has started.
        let current = unsafe { backend.current()? };
        if current == wanted {
            return Ok(None);
        }
        // SAFETY: the context lives as long as the process.
        unsafe { backend.set_current(wanted)? };
        // CUDA takes "no context" for device 0, so with one device nothing has changed.
        Ok((!is_alone || current != Context(0)).then_some(current))
    }

    #[inline]
    pub(crate) fn context(self) -> Result<Context> {
        // SAFETY: the ordinal was listed.
        self.0
            .context
            .get_or_try_init(|| unsafe { self.0.backend.context(self.0.ordinal) })
            .copied()
    }

    /// The source of stream-ordered memory, where the runtime has one.
    pub(crate) fn pool(self) -> Option<Handle> {
        // Without a reserve, each wait would hand all unused memory back to the driver.
        let reserve = (self.limits().memory as u64 / 16).min(1 << 30);
        // SAFETY: the device is current.
        let create = || self.call(|b| unsafe { b.create_pool(self.ordinal(), reserve) });
        let pool = || match self.0.properties.has_pools.then(create).transpose() {
            // HIP 7 makes none during a capture, so a later call tries again.
            Err(error) if error.kind() == ErrorKind::Capturing => Err(error),
            made => Ok(made.unwrap_or(None)),
        };
        *self.0.pool.get_or_try_init(pool).ok()?
    }

    /// Hands the pool's unused memory back to the driver.
    pub(crate) fn trim_pool(self) {
        if let Some(&Some(pool)) = self.0.pool.get() {
            // SAFETY: the pool lives as long as the process.
            let _ = self.call(|backend| unsafe { backend.trim_pool(pool) });
        }
    }

    pub(crate) fn has_managed(self) -> bool {
        self.0.properties.has_managed
    }

    pub(crate) fn parking(self) -> &'static Parking {
        &self.0.parking
    }

    /// Calls the back end with this device current.
    #[inline]
    pub(crate) fn call<T>(self, call: impl FnOnce(&dyn Backend) -> Result<T>) -> Result<T> {
        let _current = self.make_current()?;
        call(self.0.backend)
    }
}

/// Restores the thread's current device when dropped. See [`Device::make_current`].
///
/// It stays on its thread.
#[derive(Debug)]
#[must_use = "the previous device is restored when this drops"]
pub struct CurrentDevice {
    device: Device,
    previous: Option<Context>,
    thread: PhantomData<*const ()>,
}

impl Drop for CurrentDevice {
    #[inline]
    fn drop(&mut self) {
        if let Some(previous) = self.previous {
            // SAFETY: it was current on this thread when the guard was made.
            let _ = unsafe { self.device.0.backend.set_current(previous) };
        }
    }
}

/// A platform's devices. Runtimes fix their list when they start, so a success is kept.
fn entries(platform: Platform) -> Result<&'static [Entry]> {
    static ENTRIES: [OnceCell<Vec<Entry>>; 2] = [OnceCell::new(), OnceCell::new()];
    let list = || {
        let backend = backend::of(platform)?;
        let all = backend.devices()?;
        let is_alone = all.len() == 1;
        let entry = |(ordinal, properties)| Entry {
            backend,
            ordinal,
            is_alone,
            properties,
            context: OnceCell::new(),
            pool: OnceCell::new(),
            parking: Parking::default(),
        };
        Ok(all.into_iter().enumerate().map(entry).collect())
    };
    ENTRIES[platform as usize].get_or_try_init(list).map(Vec::as_slice)
}

/// One error with every message, of the kind of the platform that got furthest.
fn merge(errors: Vec<Error>) -> Error {
    let furthest = errors.iter().find(|error| error.kind() != ErrorKind::NotInstalled);
    let messages: Vec<_> = errors.iter().map(Error::to_string).collect();
    let error =
        Error::new(furthest.map_or(ErrorKind::NotInstalled, Error::kind), messages.join("\n"));
    match furthest.and_then(Error::status) {
        Some(status) => error.with_status(status),
        None => error,
    }
}

impl PartialEq for Device {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        ptr::eq(self.0, other.0)
    }
}

impl Eq for Device {}

impl Hash for Device {
    fn hash<H: Hasher>(&self, state: &mut H) {
        ptr::hash(self.0, state);
    }
}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({}, device {})", self.name(), self.arch(), self.ordinal())
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
