//! The shape of a dispatch, and the memory that describes it to the kernel.

use std::fmt;
use std::num::NonZero;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use rock_core::code_object::Kernel as Metadata;

use crate::decode::emitter::Flavor;
use crate::descriptor::Descriptor;
use crate::machine::grid::Frame;
use crate::machine::memory::SERVICE_APERTURE;
use crate::machine::step::Tier;
use crate::machine::wave::{DEFAULT_MODE, join};
use crate::{Apertures, Window};

/// What runs when a wave interrupts the host.
#[derive(Clone)]
pub(crate) struct Interrupt(pub Arc<dyn Fn(u32) + Send + Sync>);

impl fmt::Debug for Interrupt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Interrupt")
    }
}

/// How to run a kernel: its grid, its arguments, and what the host may spend on it.
#[derive(Clone, Debug)]
pub struct Launch {
    pub(crate) block: [u32; 3],
    pub(crate) arguments: Vec<u8>,
    pub(crate) dynamic_lds: u32,
    pub(crate) reversed: bool,
    pub(crate) interrupt: Option<Interrupt>,
    pub(crate) cancelled: Option<Arc<AtomicBool>>,
    supplied: Vec<(&'static str, u64)>,
    statistics: bool,
    vector_bits: u32,
    work_items: [u64; 3],
    threads: Option<usize>,
    cooperative: bool,
}

impl Launch {
    /// `grid` workgroups of `block` work-items each. `arguments` holds the explicit arguments,
    /// placed as [`Kernel::arguments`](crate::Kernel::arguments) says.
    pub fn new(grid: [u32; 3], block: [u32; 3], arguments: &[u8]) -> Self {
        Self {
            block,
            arguments: arguments.to_vec(),
            dynamic_lds: 0,
            statistics: false,
            reversed: false,
            interrupt: None,
            cancelled: None,
            supplied: Vec::new(),
            vector_bits: u32::MAX,
            work_items: [0, 1, 2].map(|axis| u64::from(grid[axis]) * u64::from(block[axis])),
            threads: None,
            cooperative: false,
        }
    }

    /// Gives each workgroup this many bytes of LDS, after the kernel's own.
    pub fn dynamic_lds(self, bytes: u32) -> Self {
        Self { dynamic_lds: bytes, ..self }
    }

    /// Replaces the grid by an exact number of work-items. The last workgroups may be partial.
    pub fn work_items(self, count: [u32; 3]) -> Self {
        Self { work_items: count.map(u64::from), ..self }
    }

    /// Uses at most this many threads, rather than one for each core.
    pub fn threads(self, count: usize) -> Self {
        Self { threads: Some(count), ..self }
    }

    /// Counts instructions and LDS bank conflicts, which is slower.
    pub fn statistics(self, statistics: bool) -> Self {
        Self { statistics, ..self }
    }

    /// Runs a workgroup's last wave first. A missing barrier shows in one order or the other.
    pub fn reversed(self, reversed: bool) -> Self {
        Self { reversed, ..self }
    }

    /// Keeps every workgroup resident at once, so that any may wait for any other.
    pub fn cooperative(self, cooperative: bool) -> Self {
        Self { cooperative, ..self }
    }

    /// Uses host vectors of at most this many bits, rather than the widest there are.
    pub fn vector_bits(self, bits: u32) -> Self {
        Self { vector_bits: bits, ..self }
    }

    /// Calls `handler` on a wave's own thread, with its `m0`, when it interrupts the host.
    pub fn on_interrupt(self, handler: impl Fn(u32) + Send + Sync + 'static) -> Self {
        Self { interrupt: Some(Interrupt(Arc::new(handler))), ..self }
    }

    /// Gives the hidden argument of this `kind`, such as `hidden_hostcall_buffer`, a value.
    pub fn hidden_argument(mut self, kind: &'static str, value: u64) -> Self {
        self.supplied.push((kind, value));
        self
    }

    /// Stops the kernel once `flag` is set. Until then it may wait for the host without limit.
    pub fn cancel_on(self, flag: Arc<AtomicBool>) -> Self {
        Self { cancelled: Some(flag), ..self }
    }

    pub(crate) fn flavor(&self, descriptor: &Descriptor) -> Flavor {
        Flavor {
            halves: descriptor.wave_size() as u16 / 32,
            tier: Tier::detect(self.vector_bits),
            modal: descriptor.float_mode() != DEFAULT_MODE,
            counting: self.statistics,
        }
    }

    pub(crate) fn is_cooperative(&self) -> bool {
        self.cooperative
    }

    pub(crate) fn thread_count(&self) -> usize {
        // Asking reads several files, which would cost more than a small dispatch.
        static CORES: OnceLock<usize> = OnceLock::new();
        let cores = || std::thread::available_parallelism().map_or(1, NonZero::get);
        self.threads.unwrap_or_else(|| *CORES.get_or_init(cores)).max(1)
    }

    /// The reason why no device would accept this shape, if there is one.
    pub(crate) fn check_shape(&self, max_block_size: u32) -> Result<(), String> {
        let Self { block, work_items, .. } = self;
        let size = block.iter().fold(1u32, |size, &side| size.saturating_mul(side));
        if size == 0 || work_items.contains(&0) {
            Err(format!("{work_items:?} work-items in blocks of {block:?} leave nothing to run"))
        } else if size > max_block_size {
            Err(format!("a block of {block:?} exceeds its limit of {max_block_size} work-items"))
        } else if work_items.iter().any(|&count| count > u32::MAX.into()) {
            Err(format!("{work_items:?} work-items exceed 32 bits along an axis"))
        } else {
            Ok(())
        }
    }

    fn grid(&self) -> [u64; 3] {
        [0, 1, 2].map(|axis| self.work_items[axis].div_ceil(self.block[axis].into()))
    }

    pub(crate) fn workgroups(&self) -> u64 {
        self.grid().into_iter().fold(1, u64::saturating_mul)
    }

    /// The position of the workgroup that starts `index`th.
    pub(crate) fn position(&self, index: u64) -> [u32; 3] {
        let [width, height, _] = self.grid();
        [index % width, index / width % height, index / width / height].map(|id| id as u32)
    }

    pub(crate) fn extent(&self, workgroup: [u32; 3]) -> [u32; 3] {
        [0, 1, 2].map(|axis| {
            let before = workgroup[axis] * self.block[axis];
            (self.work_items[axis] as u32 - before).min(self.block[axis])
        })
    }

    fn dimensions(&self) -> u64 {
        self.work_items.iter().rposition(|&count| count > 1).unwrap_or(0) as u64 + 1
    }

    /// The value of an argument that the runtime supplies. Those that are not named here are zero.
    fn hidden(&self, kind: &str, apertures: Apertures) -> u64 {
        if let Some(&(_, value)) = self.supplied.iter().find(|it| it.0 == kind) {
            return value;
        }
        let (name, axis) = match kind.rsplit_once('_') {
            Some((name, "x")) => (name, 0),
            Some((name, "y")) => (name, 1),
            Some((name, "z")) => (name, 2),
            _ => (kind, 0),
        };
        let (items, block) = (self.work_items[axis], u64::from(self.block[axis]));
        match name.trim_start_matches("hidden_") {
            "block_count" => items / block,
            "group_size" => block,
            "remainder" => items % block,
            "grid_dims" => self.dimensions(),
            "dynamic_lds_size" => self.dynamic_lds.into(),
            "shared_base" => apertures.shared.into(),
            "private_base" => apertures.private.into(),
            "hostcall_buffer" | "printf_buffer" | "heap_v1" => join(0, SERVICE_APERTURE),
            _ => 0,
        }
    }
}

/// The dispatch packet, the queue and the argument segment, in one block that kernels may read.
#[derive(Debug)]
pub(crate) struct Segment {
    /// Atomic, because nothing stops a kernel from writing here.
    words: Box<[AtomicU32]>,
}

const QUEUE: usize = 64;
/// What CLR calls `MGSyncInfo`: the counter with which gfx11 and later synchronise a grid, and at
/// offset 40 the number of workgroups.
const GRID_INFO: usize = 320;
const ARGUMENTS: usize = 384;

impl Segment {
    pub(crate) fn new(
        launch: &Launch,
        kernel: &Metadata,
        apertures: Apertures,
        lds: u32,
        scratch: u32,
    ) -> Self {
        // The compiler may widen a load of the last argument.
        let size = ARGUMENTS + (kernel.arguments_size as usize).next_multiple_of(64) + 64;
        let segment = Self { words: (0..size / 4).map(|_| AtomicU32::new(0)).collect() };
        let mut bytes = vec![0; size];
        let mut put = |offset: usize, size: usize, value: u64| {
            let size = size.min(8);
            bytes[offset..][..size].copy_from_slice(&value.to_le_bytes()[..size]);
        };

        // The fields of `hsa_kernel_dispatch_packet_t` and `amd_queue_t` that compiled code reads.
        put(2, 2, launch.dimensions());
        for axis in 0..3 {
            put(4 + 2 * axis, 2, launch.block[axis].into());
            put(12 + 4 * axis, 4, launch.work_items[axis]);
        }
        put(24, 4, scratch.into());
        put(28, 4, lds.into());
        put(40, 8, segment.arguments());
        put(QUEUE + 64, 4, apertures.shared.into());
        put(QUEUE + 68, 4, apertures.private.into());
        put(GRID_INFO + 40, 4, launch.workgroups());

        for argument in kernel.arguments.iter().filter(|argument| argument.is_hidden()) {
            let value = match argument.kind.as_str() {
                "hidden_queue_ptr" => segment.queue(),
                "hidden_multigrid_sync_arg" if launch.cooperative => {
                    segment.packet() + GRID_INFO as u64
                }
                kind => launch.hidden(kind, apertures),
            };
            put(ARGUMENTS + argument.offset as usize, argument.size as usize, value);
        }
        for argument in kernel.explicit_arguments() {
            let range = argument.offset as usize..(argument.offset + argument.size) as usize;
            bytes[ARGUMENTS..][range.clone()].copy_from_slice(&launch.arguments[range]);
        }
        for (word, &bytes) in segment.words.iter().zip(bytes.as_chunks().0) {
            word.store(u32::from_le_bytes(bytes), Relaxed);
        }
        segment
    }

    fn packet(&self) -> u64 {
        self.words.as_ptr() as u64
    }

    fn queue(&self) -> u64 {
        self.packet() + QUEUE as u64
    }

    fn arguments(&self) -> u64 {
        self.packet() + ARGUMENTS as u64
    }

    /// The frame points into the segment, which must outlive the dispatch.
    pub(crate) fn frame(&self, descriptor: &Descriptor) -> Frame {
        let word = |index| {
            self.words.get(ARGUMENTS / 4 + index).map_or(0, |it: &AtomicU32| it.load(Relaxed))
        };
        Frame {
            packet: self.packet(),
            queue: self.queue(),
            arguments: self.arguments(),
            id: 0,
            preloaded: descriptor.preloaded_arguments().map(word).collect(),
            window: Window::identity(self.packet()..self.packet() + 4 * self.words.len() as u64),
        }
    }
}
