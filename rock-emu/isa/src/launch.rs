//! The shape of a dispatch.

use std::fmt;
use std::num::NonZero;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, OnceLock};

use rock_emu_timing::Card;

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
    pub(crate) supplied: Vec<(&'static str, u64)>,
    pub(crate) statistics: bool,
    pub(crate) card: Option<&'static Card>,
    pub(crate) only_samples: bool,
    pub(crate) races: bool,
    pub(crate) vector_bits: u32,
    pub(crate) work_items: [u64; 3],
    threads: Option<usize>,
    pub(crate) cooperative: bool,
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
            card: None,
            only_samples: false,
            races: false,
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

    /// Models its time on a card.
    pub fn card(self, card: Option<&'static Card>) -> Self {
        Self { card, ..self }
    }

    /// With a card, runs only the workgroups that the model needs. The rest of the result is missing.
    pub fn only_samples(self, only_samples: bool) -> Self {
        Self { only_samples, ..self }
    }

    /// Stops the kernel at its first data race. One thread then runs it.
    pub fn races(self, races: bool) -> Self {
        Self { races, ..self }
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

    pub(crate) fn is_cooperative(&self) -> bool {
        self.cooperative
    }

    pub(crate) fn thread_count(&self) -> usize {
        // Asking reads several files, which would cost more than a small dispatch.
        static CORES: OnceLock<usize> = OnceLock::new();
        let cores = || std::thread::available_parallelism().map_or(1, NonZero::get);
        let threads = self.races.then_some(1).or(self.threads);
        threads.unwrap_or_else(|| *CORES.get_or_init(cores)).max(1)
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
}

pub(crate) const QUEUE: usize = 64;
/// What CLR calls `MGSyncInfo`: the counter with which gfx11 and later synchronise a grid, and at
/// offset 40 the number of workgroups.
pub(crate) const GRID_INFO: usize = 320;
pub(crate) const ARGUMENTS: usize = 384;
