//! A process's queues, each with the thread that serves it.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::thread::JoinHandle;

use super::gpu::Gpu;
use crate::memory::Buffer;
use crate::refusal::{Refusal, Result};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Format {
    Aql,
    Sdma,
}

/// A ring of packets. All addresses are the GPU's.
#[derive(Debug)]
pub(crate) struct Queue {
    /// The index of its GPU.
    pub(crate) gpu: usize,
    pub(crate) format: Format,
    pub(crate) ring: u64,
    pub(crate) ring_size: u64,
    pub(crate) read_pointer: u64,
    pub(crate) write_pointer: u64,
    pub(crate) save_area: u64,
    pub(crate) doorbells: Arc<Buffer>,
    /// The offset of its own in `doorbells`.
    pub(crate) doorbell: u64,
    pub(crate) paused: AtomicBool,
    /// Whether it holds the global wave sync, and so runs cooperative launches.
    pub(crate) cooperative: AtomicBool,
    /// Whether it is working on a packet, and not waiting.
    pub(crate) busy: AtomicBool,
    pub(crate) stopped: Arc<AtomicBool>,
}

impl Queue {
    pub(crate) fn doorbell(&self) -> &AtomicU32 {
        // SAFETY: the offset is aligned, and lies in the buffer, which `self` holds.
        unsafe { AtomicU32::from_ptr((self.doorbells.host() + self.doorbell) as *mut u32) }
    }
}

#[derive(Debug)]
pub(crate) struct Engine {
    pub(crate) queue: Arc<Queue>,
    pub(crate) thread: JoinHandle<()>,
}

#[derive(Debug, Default)]
pub(crate) struct Queues(pub(crate) BTreeMap<u32, Engine>);

impl Queues {
    pub(crate) fn get(&self, id: u32) -> Result<&Queue> {
        let engine = self.0.get(&id).ok_or_else(|| Refusal::invalid("no queue has this ID"))?;
        Ok(&engine.queue)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Queue> {
        self.0.values().map(|engine| &*engine.queue)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn uses(&self, gpu: &Gpu, range: &Range<u64>) -> bool {
        let needs = |it: &Queue| [it.ring, it.read_pointer, it.write_pointer];
        let on_gpu = self.iter().filter(|queue| queue.gpu == gpu.card.index);
        on_gpu.flat_map(needs).any(|address| range.contains(&address))
    }
}
