//! What the host does for a running kernel: `printf`, the text of a failed `assert`, and `malloc`.
//!
//! The kernel's side is AMD's device library, so the layouts here are those of ROCm 6's CLR. A
//! wave's request is served on the wave's own thread, as it interrupts the host.

mod hostcall;
mod printf;

use std::collections::HashMap;
use std::sync::atomic::AtomicU64;
use std::sync::{Arc, Mutex};

use rock_emu_isa::{AddressSpace, Kernel, Launch};

use self::hostcall::{Hostcalls, Slot};
use crate::error::{Result, print};
use crate::lock;
use crate::memory::{Heap, Memory};

const HOSTCALL_ARGUMENT: &str = "hidden_hostcall_buffer";
const HEAP_ARGUMENT: &str = "hidden_heap_v1";
/// What the device library's allocator keeps its tables in. It expects zeros.
const HEAP_TABLE_BYTES: usize = 128 << 10;

const PRINTF: u32 = 2;
const DEVICE_MEMORY: u32 = 3;

/// Zeroed words that kernels may use for as long as this lives.
struct SharedWords {
    words: Box<[AtomicU64]>,
    space: AddressSpace,
}

impl SharedWords {
    fn new(count: usize, space: &AddressSpace, label: &str) -> Result<Self> {
        // SAFETY: zero is a valid atomic. Pages that nothing touches cost nothing.
        let words: Box<[AtomicU64]> = unsafe { Box::new_zeroed_slice(count).assume_init() };
        // SAFETY: the words are atomic, and `drop` retires them.
        unsafe { space.register(words.as_ptr() as u64, 8 * count as u64, label) }?;
        Ok(Self { words, space: space.clone() })
    }

    fn address(&self, word: usize) -> u64 {
        self.words[word].as_ptr() as u64
    }
}

impl Drop for SharedWords {
    fn drop(&mut self) {
        self.space.retire(self.address(0));
    }
}

/// One device's services, from the first kernel that needs any until the device is reset.
pub(crate) struct Services {
    hostcalls: Hostcalls,
    heap_table: SharedWords,
    heap: Mutex<Heap>,
    messages: Mutex<Messages>,
}

/// Each lane sends a `printf` in pieces of up to seven words.
#[derive(Default)]
struct Messages {
    unfinished: HashMap<u64, Vec<u64>>,
    count: u64,
}

impl Services {
    pub(crate) fn are_needed_by(kernel: &Kernel) -> bool {
        [HOSTCALL_ARGUMENT, HEAP_ARGUMENT].iter().any(|kind| kernel.has_hidden_argument(kind))
    }

    pub(crate) fn new(memory: &mut Memory, device: usize) -> Result<Self> {
        let space = memory.space(device);
        Ok(Self {
            hostcalls: Hostcalls::new(&space)?,
            heap_table: SharedWords::new(HEAP_TABLE_BYTES / 8, &space, "device malloc's tables")?,
            heap: Mutex::new(memory.heap(device)?),
            messages: Mutex::default(),
        })
    }

    /// `launch`, with these services to call on.
    pub(crate) fn offer(self: &Arc<Self>, launch: Launch) -> Launch {
        let this = Arc::clone(self);
        launch
            .hidden_argument(HOSTCALL_ARGUMENT, self.hostcalls.address())
            .hidden_argument(HEAP_ARGUMENT, self.heap_table.address(0))
            .on_interrupt(move |_| this.hostcalls.serve(|service, slot| this.answer(service, slot)))
    }

    /// Brings the table of allocations and the heap up to date with each other.
    pub(crate) fn settle(&self, memory: &mut Memory) {
        // Releasing waits for running kernels, which may need the heap's lock to end.
        let freed = memory.adopt(&mut lock(&self.heap));
        freed.into_iter().for_each(|start| memory.release_from_heap(start));
    }

    /// The first word of the reply to one lane's request.
    fn answer(&self, service: u32, slot: Slot) -> u64 {
        match (service, slot) {
            (PRINTF, _) => lock(&self.messages).receive(slot),
            (DEVICE_MEMORY, [0, size, ..]) => {
                lock(&self.heap).allocate(size as usize).unwrap_or(0) as u64
            }
            (DEVICE_MEMORY, [address, ..]) => {
                lock(&self.heap).free(address as usize);
                0
            }
            _ => {
                print(format_args!("a kernel asked for host service {service}, which is absent"));
                0
            }
        }
    }
}

impl Messages {
    /// Returns the descriptor for the next piece or, after the last, the value of `printf`.
    fn receive(&mut self, [descriptor, words @ ..]: Slot) -> u64 {
        const BEGINS: u64 = 1;
        const ENDS: u64 = 2;
        const ID_SHIFT: u32 = 8;
        let id = if descriptor & BEGINS == 0 {
            descriptor >> ID_SHIFT
        } else {
            self.count += 1;
            self.count
        };
        let length = (descriptor >> 5 & 7) as usize;
        self.unfinished.entry(id).or_default().extend(&words[..length]);
        if descriptor & ENDS == 0 {
            return id << ID_SHIFT;
        }
        i64::from(printf::print(&self.unfinished.remove(&id).unwrap_or_default())) as u64
    }
}
