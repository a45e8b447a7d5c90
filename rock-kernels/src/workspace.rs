//! The memory in which the parts of a divided depth wait to be added.

use std::sync::{Mutex, PoisonError};

use rock_hip::{Buffer, Device, Event, Stream};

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
    /// Follows the last work that used it.
    last_use: Event,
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
    let mut all = ALL.lock().unwrap_or_else(PoisonError::into_inner);
    let found = all.iter().position(|shared| shared.last_use.device() == stream.device());
    let index = match found {
        Some(index) => index,
        None => {
            // SAFETY: each product writes its parts before it reads them.
            let mut buffer =
                unsafe { Buffer::<u8>::uninit(stream, bytes(stream.device())) }.ok()?;
            all.push(Shared {
                address: buffer.as_mut_ptr() as u64,
                last_use: stream.record().ok()?,
            });
            std::mem::forget(buffer);
            all.len() - 1
        }
    };
    stream.wait(&all[index].last_use).ok()?;
    let result = queue(all[index].address);
    if all[index].last_use.record(stream).is_err() {
        // Nothing says when it will be free again.
        all.swap_remove(index);
    }
    Some(result)
}
