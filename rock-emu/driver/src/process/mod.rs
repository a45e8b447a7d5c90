//! What the driver keeps for one process.

pub(crate) mod allocations;
pub(crate) mod bell;
pub(crate) mod caches;
pub(crate) mod gpu;
pub(crate) mod objects;
pub(crate) mod queues;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Instant;

use parking_lot::Mutex;
use rangemap::RangeMap;
use rock_emu_isa::{Disassembler, Tally};

use self::allocations::Allocations;
use self::bell::Bell;
use self::caches::{Kernels, StaleLines};
use self::gpu::Gpu;
use self::objects::Objects;
use self::queues::Queues;
use crate::card::{COUNTER_HZ, Card};
use crate::events::Events;
use crate::machine::{Machine, Node};
use crate::memory::{Buffer, Heap, PageTable};
use crate::refusal::{Refusal, Result, require};

#[derive(Debug)]
pub(crate) struct Process {
    pub(crate) machine: Arc<Machine>,
    pub(crate) gpus: Vec<Gpu>,
    /// The host memory that GPUs may have as GTT.
    pub(crate) gtt: Arc<Heap>,
    pub(crate) events: Events,
    pub(crate) kfd: Kfd,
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
            gem: Objects::default(),
        };
        Arc::new(Self {
            gpus: machine.settings.cards.iter().map(gpu).collect(),
            gtt: Heap::new(crate::machine::host_memory()),
            events: Events::default(),
            kfd: Kfd::default(),
            bell: Bell::default(),
            disassembler,
            tally: Mutex::default(),
            started: Instant::now(),
            machine,
        })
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

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Attributes {
    /// Preferred, and last prefetched.
    pub(crate) locations: [u32; 2],
    pub(crate) flags: u32,
    pub(crate) granularity: u32,
    /// For each GPU, one of the three kinds of access.
    pub(crate) access: Vec<u32>,
}

pub(super) type Ranges = RangeMap<u64, Attributes>;

#[derive(Debug, Default)]
pub(crate) struct Kfd {
    pub(crate) allocations: Mutex<Allocations>,
    pub(crate) queues: Mutex<Queues>,
    pub(crate) svm: Mutex<Ranges>,
    /// Whether the runtime has asked to hear of exceptions through its queues' save areas.
    pub(crate) runtime_enabled: AtomicBool,
}
