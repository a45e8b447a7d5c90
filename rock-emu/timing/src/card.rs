//! The cards that the model knows. Sizes and peak rates are from AMD's specifications and
//! whitepapers; only a [`Fit`] is not.

/// What the compute units of one generation share. Times are in cycles.
#[derive(Debug, PartialEq)]
pub(crate) struct Architecture {
    /// Lanes that a SIMD computes in a cycle.
    pub lanes: u32,
    /// From one instruction of a wave to its next.
    pub cadence: u32,
    /// From a vector instruction to the first that may use its result.
    pub alu_latency: u32,
    /// The compute units in a unit. Each has two or four of its SIMDs, an LDS and a vector cache.
    pub halves: usize,
    pub waves_per_simd: u32,
    /// A vector cache's line, and the bytes that the cache returns in a cycle.
    pub line: u32,
    /// Whether stores count towards `vmcnt`.
    pub counts_stores: bool,
    pub branch: u32,
    /// Instructions that arrive together when the instruction cache misses.
    pub fetched: u32,
    pub lds_latency: u32,
    pub hit_latency: u32,
}

const GCN: Architecture = Architecture {
    lanes: 16,
    cadence: 4,
    alu_latency: 4,
    halves: 1,
    waves_per_simd: 10,
    line: 64,
    counts_stores: true,
    branch: 16,
    fetched: 12,
    lds_latency: 64,
    hit_latency: 120,
};

/// RDNA 3 differs in its instructions, and on some chips in its registers.
const RDNA: Architecture = Architecture {
    lanes: 32,
    cadence: 1,
    alu_latency: 5,
    halves: 2,
    waves_per_simd: 16,
    line: 128,
    counts_stores: false,
    branch: 16,
    fetched: 48,
    lds_latency: 40,
    hit_latency: 80,
};

/// The constants that `cargo xtask model fit` finds from AMD's records of a chip.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fit {
    /// The share of the boost clock that a kernel gets.
    pub clock: f64,
    /// Nanoseconds that a launch adds.
    pub launch: f64,
    /// Cycles that a miss in the vector cache adds, if L2 has the line.
    pub l2_latency: f64,
    /// Cycles that a miss in L2 adds.
    pub memory_latency: f64,
    /// The share of L2's peak bandwidth that kernels get.
    pub l2_bandwidth: f64,
    /// The same for memory, and for the Infinity Cache.
    pub memory_bandwidth: f64,
}

impl Fit {
    /// From its fields in order.
    pub const fn new(values: [f64; 6]) -> Self {
        let [clock, launch, l2_latency, memory_latency, l2_bandwidth, memory_bandwidth] = values;
        Self { clock, launch, l2_latency, memory_latency, l2_bandwidth, memory_bandwidth }
    }

    /// Its fields in order.
    pub fn values(self) -> [f64; 6] {
        let Self { clock, launch, l2_latency, memory_latency, l2_bandwidth, memory_bandwidth } =
            self;
        [clock, launch, l2_latency, memory_latency, l2_bandwidth, memory_bandwidth]
    }
}

const FIJI: Fit = Fit::new([0.830, 8463., 48., 117., 0.80, 1.00]);
const VEGA10: Fit = Fit::new([0.731, 500., 94., 300., 0.88, 0.88]);
const VEGA20: Fit = Fit::new([0.698, 2148., 150., 117., 1.00, 0.57]);
const NAVI21: Fit = Fit::new([0.968, 1953., 240., 229., 1.00, 0.91]);
const NAVI31: Fit = Fit::new([0.922, 8800., 44., 80., 0.53, 1.00]);

/// One model of GPU.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Card {
    /// What `ROCK_EMU_CARD` calls it.
    pub name: &'static str,
    /// Its chip, such as `gfx803`.
    pub target: &'static str,
    /// Its compute units as HIP counts them.
    pub units: u32,
    /// Its boost clock.
    pub megahertz: u32,
    /// Those of its own chip or, where AMD has no records of that, of the nearest one.
    pub fit: Fit,
    pub(crate) architecture: &'static Architecture,
    /// KiB of vector registers in a SIMD.
    pub(crate) registers: u32,
    /// How many times slower `v_fma_f32` is than an addition, and `f64` is.
    pub(crate) slowdowns: [u32; 2],
    /// KiB, and bytes a cycle.
    pub(crate) l2: [u32; 2],
    /// MiB, and GB/s.
    pub(crate) infinity_cache: [u32; 2],
    /// GB/s.
    pub(crate) memory: u32,
}

macro_rules! cards {
    ($($name:literal $target:literal $architecture:ident $fit:ident $units:literal $megahertz:literal
       $registers:literal $slowdowns:tt $l2:tt $infinity_cache:tt $memory:literal;)*) => {
        &[$(Card {
            name: $name, target: $target, architecture: &$architecture, fit: $fit, units: $units,
            megahertz: $megahertz, registers: $registers, slowdowns: $slowdowns, l2: $l2,
            infinity_cache: $infinity_cache, memory: $memory,
        }),*]
    };
}

/// The first of a target is its default.
pub static CARDS: &[Card] = cards! {
    //                                    units MHz registers slowdowns L2   Infinity Cache  memory
    "rx-580"      "gfx803"  GCN  FIJI     36   1340    64   [4, 16] [2048,  512] [  0,    0]   256;
    "r9-nano"     "gfx803"  GCN  FIJI     64   1000    64   [4, 16] [2048, 1024] [  0,    0]   512;
    "vega-fe"     "gfx900"  GCN  VEGA10   64   1600    64   [1, 16] [4096, 1024] [  0,    0]   484;
    "mi60"        "gfx906"  GCN  VEGA20   64   1800    64   [1,  2] [4096, 1024] [  0,    0]  1024;
    "radeon-vii"  "gfx906"  GCN  VEGA20   60   1750    64   [1,  4] [4096, 1024] [  0,    0]  1024;
    "rx-6900-xt"  "gfx1030" RDNA NAVI21   40   2250   128   [1, 16] [4096, 2048] [128, 1987]   512;
    "ryzen-7000"  "gfx1036" RDNA NAVI21    1   2200   128   [1, 16] [ 256,  256] [  0,    0]    83;
    "rx-7900-xtx" "gfx1100" RDNA NAVI31   48   2500   192   [1, 32] [6144, 3072] [ 96, 3500]   960;
    "780m"        "gfx1103" RDNA NAVI31    6   2700   128   [1, 32] [2048,  512] [  0,    0]    90;
};

impl Card {
    /// The card of this name, whose case, spaces and dashes do not matter.
    pub fn named(name: &str) -> Option<&'static Self> {
        let plain = |name: &str| name.replace([' ', '-', '_'], "").to_ascii_lowercase();
        CARDS.iter().find(|card| plain(card.name) == plain(name))
    }

    /// The default card of a chip such as `gfx803`.
    pub fn of(target: &str) -> Option<&'static Self> {
        CARDS.iter().find(|card| card.target == target)
    }

    /// The same card with other constants.
    pub fn with_fit(&self, fit: Fit) -> Self {
        Self { fit, ..*self }
    }

    /// The same card, if `v_fma_f32` were as fast as `v_mac_f32`. On gfx803, Tensile's kernels had
    /// the latter when AMD timed them, and now have the former.
    pub fn with_fast_fma(&self) -> Self {
        Self { slowdowns: [1, self.slowdowns[1]], ..*self }
    }

    /// The modelled nanoseconds of a copy within its memory.
    pub fn copy_time(&self, bytes: usize) -> f64 {
        let [size, cached] = self.infinity_cache;
        let rate = if 2 * bytes < (size as usize) << 20 { cached } else { self.memory };
        self.fit.launch + 2.0 * bytes as f64 / (f64::from(rate) * self.fit.memory_bandwidth)
    }

    /// Cycles in a nanosecond.
    pub(crate) fn clock(&self) -> f64 {
        f64::from(self.megahertz) / 1e3 * self.fit.clock
    }
}
