//! What the driver keeps for one process.

use std::ops::Range;
use std::sync::Arc;
use std::time::Instant;

use parking_lot::Mutex;
use rock_emu_isa::{Disassembler, Tally};

use crate::card::{COUNTER_HZ, Card};
use crate::engine::{Bell, Kernels, StaleLines};
use crate::events::Events;
use crate::ioctl::{Call, Refusal, Result, require};
use crate::machine::{Machine, Node};
use crate::memory::{Buffer, Heap, PageTable};
use crate::{drm, kfd};

/// A card, as one process uses it.
#[derive(Debug)]
pub(crate) struct Gpu {
    pub(crate) card: Card,
    pub(crate) table: PageTable,
    pub(crate) vram: Arc<Heap>,
    pub(crate) kernels: Kernels,
    pub(crate) stale: StaleLines,
    pub(crate) gem: drm::Objects,
}

impl Gpu {
    pub(crate) fn unmap(&self, range: Range<u64>) {
        self.table.unmap(range.clone());
        self.stale.forget(&range);
        self.kernels.forget(range);
    }
}

#[derive(Debug)]
pub(crate) struct Process {
    pub(crate) machine: Arc<Machine>,
    pub(crate) gpus: Vec<Gpu>,
    /// The host memory that GPUs may have as GTT.
    pub(crate) gtt: Arc<Heap>,
    pub(crate) events: Events,
    pub(crate) kfd: kfd::State,
    pub(crate) bell: Bell,
    pub(crate) disassembler: Disassembler,
    pub(crate) tally: Mutex<Tally>,
    started: Instant,
}

impl Process {
    pub(crate) fn new(machine: Arc<Machine>, disassembler: Disassembler) -> Arc<Self> {
        let gpu = |card: &Card| Gpu {
            card: card.clone(),
            table: PageTable::default(),
            vram: Heap::new(card.vram),
            kernels: Kernels::default(),
            stale: StaleLines::default(),
            gem: drm::Objects::default(),
        };
        Arc::new(Self {
            gpus: machine.settings.cards.iter().map(gpu).collect(),
            gtt: Heap::new(crate::machine::host_memory()),
            events: Events::default(),
            kfd: kfd::State::default(),
            bell: Bell::default(),
            disassembler,
            tally: Mutex::default(),
            started: Instant::now(),
            machine,
        })
    }

    pub(crate) fn ioctl(self: &Arc<Self>, node: Node, call: &Call) -> Result {
        match (node, call.letter()) {
            (Node::Kfd, b'K') => kfd::ioctl(self, call),
            (Node::Render(index), b'd') => drm::ioctl(self, &self.gpus[index], call),
            _ => Err(Refusal::new(libc::ENOTTY, "the ioctl is meant for another driver")),
        }
    }

    /// The buffer that `mmap` of a device file shall map.
    pub(crate) fn mappable(&self, node: Node, offset: u64, size: u64) -> Result<Arc<Buffer>> {
        let buffer = match node {
            Node::Kfd => self.kfd.allocations.lock().page_at(offset)?,
            Node::Render(index) => {
                let gpu = &self.gpus[index];
                let of_kfd = || self.kfd.allocations.lock().at_offset(gpu, offset);
                gpu.gem.at_offset(offset).unwrap_or_else(of_kfd)?
            }
        };
        require(size <= buffer.size, "the mapping is larger than the buffer").map(|()| buffer)
    }

    pub(crate) fn gpu(&self, gpu_id: u32) -> Result<&Gpu> {
        let gpu = self.gpus.iter().find(|gpu| gpu.card.gpu_id() == gpu_id);
        gpu.ok_or_else(|| Refusal::invalid(format!("no GPU has the ID {gpu_id}")))
    }

    /// The GPUs' counter. It does not start at zero, which runtimes take to mean "not yet".
    pub(crate) fn ticks(&self) -> u64 {
        COUNTER_HZ + self.started.elapsed().as_nanos() as u64 / (1_000_000_000 / COUNTER_HZ)
    }
}
