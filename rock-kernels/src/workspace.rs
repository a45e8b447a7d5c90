//! The memory in which the parts of a split-K product wait to be added, and in which aligned copies
//! of its inputs lie.
//!
//! A caller's stream may be destroyed at any time, and HIP 6.4 reads an event's stream whenever the
//! event is queried. So no event guards this memory: each use ends by writing a serial number to
//! the host.

use std::ffi::c_void;
use std::ptr::{self, null_mut};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Mutex, PoisonError};
use std::thread::{self, ThreadId};

use rock_hip::{Buffer, Device, Platform, Stream};
use rock_hip_sys::{self as hip, LoadError, hipError_t, hipStreamCaptureMode};

/// Which workspace a product may use.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Workspace {
    /// One that belongs to the product's stream, and starts a buffer.
    Own { address: u64, bytes: usize },
    /// One that no other stream is using.
    Shared,
}

/// Room for a few of the largest tiles on each compute unit, which is enough for any product too
/// small to keep every unit busy.
pub(crate) fn bytes(device: Device) -> usize {
    device.compute_units() as usize * (512 << 10)
}

/// An address, and HIP's number for the allocation that held it when this was made.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Place {
    address: u64,
    allocation: Option<u32>,
}

impl Place {
    fn of(address: u64) -> Self {
        let (mut number, id) = (0u64, hip::hipPointer_attribute::HIP_POINTER_ATTRIBUTE_BUFFER_ID);
        // SAFETY: HIP only looks the address up, and writes an integer of at most 64 bits.
        let status =
            unsafe { hip::hipPointerGetAttribute((&raw mut number).cast(), id, address as _) };
        Self { address, allocation: succeeded(status).map(|()| number as u32) }
    }

    /// Whether it has not been freed since, by `hipFree` or `hipDeviceReset`.
    fn lives(self) -> bool {
        Self::of(self.address) == self
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum User {
    /// The thread tells apart the streams that `hipStreamPerThread` stands for.
    Stream { handle: usize, thread: Option<ThreadId> },
    /// The graphs that write `output`. No two of them may run at once, and none once it is freed.
    /// `capture` is the latest, by its number and stream; its later products follow in order.
    Graphs { output: Place, capture: (u64, usize) },
}

/// It is never freed, since that would wait for every stream.
#[derive(Debug)]
struct Block {
    device: Device,
    memory: Place,
    bytes: usize,
    user: User,
    /// The number of uses queued, and the address of the pinned word that counts those finished.
    queued: u32,
    finished: usize,
}

impl Block {
    fn new(device: Device, bytes: usize, user: User) -> Option<Self> {
        let (bytes, mut memory, mut word) = (bytes.next_power_of_two(), null_mut(), null_mut());
        let _current = device.make_current().ok()?;
        // SAFETY: the pointers are to live values, and each allocation is ours alone.
        beside_captures(|| unsafe {
            succeeded(hip::hipMalloc(&mut memory, bytes))?;
            succeeded(hip::hipHostMalloc(&mut word, size_of::<u32>(), 0)).or_else(|| {
                let _ = hip::hipFree(memory);
                None
            })?;
            word.cast::<u32>().write(0);
            Some(())
        })?;
        let (memory, finished) = (Place::of(memory as u64), word.expose_provenance());
        Some(Self { device, memory, bytes, user, queued: 0, finished })
    }

    /// Whether the new user's work is ordered after all that the block's user has queued.
    fn is_followed_by(&self, new: User) -> bool {
        match (self.user, new) {
            (User::Graphs { output, capture }, User::Graphs { output: same, capture: current }) => {
                output == same || capture == current
            }
            (old, new) => old == new,
        }
    }

    /// The block's memory must live.
    fn is_idle(&self) -> bool {
        let word = ptr::with_exposed_provenance_mut(self.finished);
        match self.user {
            // SAFETY: the word is freed only by a reset of the device, along with the memory.
            User::Stream { .. } => unsafe {
                AtomicU32::from_ptr(word).load(Ordering::Acquire) == self.queued
            },
            User::Graphs { output, .. } => !output.lives(),
        }
    }
}

/// Calls `queue` with the address of `bytes` that only `stream` uses until that work has run.
/// `output` is where the work's result goes. No stream is made to wait for another.
///
/// Returns `None`, without calling it, if memory is short.
pub(crate) fn with_shared<R>(
    stream: &Stream,
    bytes: usize,
    output: u64,
    queue: impl FnOnce(u64) -> R,
) -> Option<R> {
    static SPARE: Mutex<Vec<Block>> = Mutex::new(Vec::new());
    let device = stream.device();
    // Neither reuses a block early: the graph keeps this one, and NVIDIA's pool orders it.
    if device.platform() != Platform::Hip || stream.is_recording() {
        // SAFETY: the first kernel writes all that the second reads.
        let mut memory = unsafe { Buffer::<u8>::uninit(stream, bytes) }.ok()?;
        return Some(queue(memory.as_mut_ptr() as u64));
    }

    let user = user(stream, output)?;
    let spare = || SPARE.lock().unwrap_or_else(PoisonError::into_inner);
    let mut block = take(&mut spare(), device, bytes, user)
        .or_else(|| Block::new(device, bytes.max(1 << 20), user))?;
    let result = queue(block.memory.address);
    if let User::Stream { .. } = user {
        // If this fails, the block stays with this stream for good.
        block.queued = block.queued.wrapping_add(1);
        let word: *mut c_void = ptr::with_exposed_provenance_mut(block.finished);
        // SAFETY: the word is pinned, and the stream is alive.
        let _ =
            unsafe { hip::hipMemsetD32Async(word, block.queued as _, 1, stream.as_raw().cast()) };
    }
    spare().push(block);
    Some(result)
}

fn user(stream: &Stream, output: u64) -> Option<User> {
    const PER_THREAD: usize = 2;
    let handle = stream.as_raw().addr();
    if !stream.is_capturing().ok()? {
        let thread = (handle == PER_THREAD).then(|| thread::current().id());
        return Some(User::Stream { handle, thread });
    }
    let (mut status, mut number) = (hip::hipStreamCaptureStatus::hipStreamCaptureStatusNone, 0);
    // SAFETY: the stream is alive, and the pointers are to live values.
    succeeded(unsafe {
        hip::hipStreamGetCaptureInfo(stream.as_raw().cast(), &mut status, &mut number)
    })?;
    Some(User::Graphs { output: Place::of(output), capture: (number, handle) })
}

fn take(spare: &mut Vec<Block>, device: Device, bytes: usize, user: User) -> Option<Block> {
    let fits = |block: &Block| block.device == device && block.bytes >= bytes;
    let own = spare.iter().position(|block| fits(block) && block.is_followed_by(user));
    if let Some(mut block) = own.map(|at| spare.swap_remove(at)).filter(|it| it.memory.lives()) {
        if let (User::Graphs { capture, .. }, User::Graphs { capture: current, .. }) =
            (&mut block.user, user)
        {
            *capture = current;
        }
        return Some(block);
    }
    spare.retain(|block| block.memory.lives());
    let idle = spare.iter().position(|block| fits(block) && block.is_idle())?;
    Some(Block { user, ..spare.swap_remove(idle) })
}

fn succeeded(status: Result<hipError_t, LoadError>) -> Option<()> {
    matches!(status, Ok(hipError_t::hipSuccess)).then_some(())
}

/// Runs `allocate`, which would otherwise spoil any capture in the process.
fn beside_captures<R>(allocate: impl FnOnce() -> R) -> R {
    let mut mode = hipStreamCaptureMode::hipStreamCaptureModeRelaxed;
    // SAFETY: the pointer is to a live value.
    let mut exchange = || drop(unsafe { hip::hipThreadExchangeStreamCaptureMode(&mut mode) });
    exchange();
    let result = allocate();
    exchange();
    result
}
