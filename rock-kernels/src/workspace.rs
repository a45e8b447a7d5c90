//! The memory in which the parts of a divided depth wait to be added.

use std::sync::{Mutex, PoisonError};

use rock_hip::{Buffer, Device, Event, Platform, Stream};
use rock_hip_sys::{hipError_t, hipPointer_attribute, hipStreamCaptureMode};

/// Which workspace a product may use.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Workspace {
    /// One that belongs to the product's stream, and starts a buffer.
    Own { address: u64, bytes: usize },
    /// The device's, which streams take turns with.
    Shared,
}

impl Workspace {
    pub(crate) const NONE: Self = Self::Own { address: 0, bytes: 0 };
}

/// Room for a few of the largest tiles on each compute unit, which is enough for any product too
/// small to keep every unit busy.
pub(crate) fn bytes(device: Device) -> usize {
    device.compute_units() as usize * (512 << 10)
}

#[derive(Debug)]
struct Shared {
    /// Never freed: the stream that it was allocated on may have been a borrowed one.
    address: u64,
    /// HIP's number for the allocation. After `hipDeviceReset`, the address has none or another.
    identity: Option<u32>,
    /// Follows the last work that used it.
    last_use: Event,
}

impl Shared {
    fn new(stream: &Stream) -> Option<Self> {
        let device = stream.device();
        let mut buffer = beside_captures(device, || Buffer::<u8>::unpooled(stream, bytes(device)))
            .ok()
            .map(std::mem::ManuallyDrop::new)?;
        let address = buffer.as_mut_ptr() as u64;
        Some(Self { address, identity: identity(device, address), last_use: stream.record().ok()? })
    }
}

/// Calls `queue` with the address of the device's workspace, once `stream` waits for its last use.
///
/// Returns `None`, without calling it, if the workspace cannot be had. A graph cannot have it,
/// since its replays would not wait their turn.
pub(crate) fn with_shared<R>(stream: &Stream, queue: impl FnOnce(u64) -> R) -> Option<R> {
    static ALL: Mutex<Vec<Shared>> = Mutex::new(Vec::new());
    if stream.is_capturing().ok()? {
        return None;
    }
    let (device, mut all) = (stream.device(), ALL.lock().unwrap_or_else(PoisonError::into_inner));
    let found = all.iter().position(|shared| shared.last_use.device() == device);
    let mut shared = found
        .map(|index| all.swap_remove(index))
        .filter(|shared| shared.identity == identity(device, shared.address))
        .or_else(|| Shared::new(stream))?;
    let result = stream.wait(&shared.last_use).ok().map(|()| queue(shared.address));
    // Without the event, nothing says when it will be free again.
    if result.is_none() || shared.last_use.record(stream).is_ok() {
        all.push(shared);
    }
    result
}

fn identity(device: Device, address: u64) -> Option<u32> {
    let (mut number, attribute) = (0u64, hipPointer_attribute::HIP_POINTER_ATTRIBUTE_BUFFER_ID);
    // SAFETY: HIP only looks the address up, and writes an integer of at most 64 bits.
    let ask = || unsafe {
        rock_hip_sys::hipPointerGetAttribute((&raw mut number).cast(), attribute, address as _)
    };
    let status = (device.platform() == Platform::Hip).then(ask)?.ok()?;
    (status == hipError_t::hipSuccess).then_some(number as u32)
}

/// Runs `allocate`, which would otherwise spoil a capture of any other stream in the process.
fn beside_captures<R>(device: Device, allocate: impl FnOnce() -> R) -> R {
    let mut mode = hipStreamCaptureMode::hipStreamCaptureModeRelaxed;
    let mut exchange = || {
        if device.platform() == Platform::Hip {
            // SAFETY: the pointer is to a live value.
            let _ = unsafe { rock_hip_sys::hipThreadExchangeStreamCaptureMode(&mut mode) };
        }
    };
    exchange();
    let result = allocate();
    exchange();
    result
}
