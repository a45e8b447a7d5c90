//! The kernels that one device has for one type of input, and what each costs there.

use super::{Along, DataType, Kernel, Method};

#[derive(Clone, Debug)]
pub(crate) struct Table {
    pub(crate) input: DataType,
    /// The first is the fastest on large products.
    pub(crate) rows: Vec<Row>,
    /// Bytes a nanosecond from memory, for each compute unit.
    pub(crate) bandwidth: f32,
    /// Nanoseconds that a second, dependent launch adds.
    pub(crate) second_launch: f32,
    /// The share of the shorter of arithmetic and traffic that the longer does not hide.
    pub(crate) exposed: f32,
    /// The time to read a byte from the cache, over that to read it from memory.
    pub(crate) rereading: f32,
    /// The time to write the parts of a split depth and to gather them, over that to read them from memory.
    pub(crate) gathering: f32,
    /// The factor on `finish` where C's columns are not aligned, or are written as rows.
    pub(crate) ragged_finish: f32,
    /// The bytes of inputs beyond which a slab comes from memory, and the nanoseconds that it then takes.
    pub(crate) cache: Option<(f32, f32)>,
    /// `wide_access_needs_alignment` of target.h.
    pub(crate) runs_need_alignment: bool,
    /// As in target.h.
    pub(crate) skips_padding: bool,
    /// Set for the chips that the timing model covers, whose estimate then ignores `exposed`.
    pub(crate) caches: Option<Caches>,
}

/// The caches of a Radeon card. Sizes are in bytes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Caches {
    /// The lanes in a wave.
    pub(crate) lanes: f32,
    /// A unit's vector caches together, and one of their lines.
    pub(crate) vector_cache: f32,
    pub(crate) line: f32,
    /// The whole card's.
    pub(crate) l2: f32,
    /// Its size for each unit, and how many times slower the memory behind it is.
    pub(crate) infinity_cache: Option<(f32, f32)>,
}

/// A method, instantiated for each pair of transposes that it serves.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Row {
    pub(crate) method: Method,
    /// The only layout of A that it serves, if it is shaped for one.
    pub(crate) only: Option<Along>,
    /// Workgroups that share a compute unit.
    pub(crate) resident: u32,
    /// Whether it adds in half precision, and so serves only those who ask for that.
    pub(crate) sums_in_f16: bool,
    pub(crate) cost: Cost,
}

/// Nanoseconds of one compute unit. `estimate` says how they add up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Cost {
    /// The latency of starting a round of workgroups.
    pub(crate) start: f32,
    /// The latency of each of its steps.
    pub(crate) wait: f32,
    /// What each workgroup takes for each step.
    pub(crate) work: f32,
    /// What each workgroup takes to write its tile.
    pub(crate) finish: f32,
    /// The factor on `work` when the inputs cannot be read by runs. `estimate` has its meaning for
    /// the templates that always or never can.
    pub(crate) by_elements: f32,
}

impl From<[f32; 5]> for Cost {
    fn from([start, wait, work, finish, by_elements]: [f32; 5]) -> Self {
        Self { start, wait, work, finish, by_elements }
    }
}

impl From<Cost> for [f32; 5] {
    fn from(Cost { start, wait, work, finish, by_elements }: Cost) -> Self {
        [start, wait, work, finish, by_elements]
    }
}

pub(super) const ANY: Option<Along> = None;
pub(super) const OUTER: Option<Along> = Some(Along::Outer);
pub(super) const DEPTH: Option<Along> = Some(Along::Depth);

pub(crate) const fn tiled(tile: [u32; 3], each: [u32; 2], slices: u32) -> Method {
    Method::Tiled { tile, each, slices, pack: 1 }
}

pub(super) const fn shallow(tile: [u32; 3], each: [u32; 2]) -> Method {
    Method::Shallow { tile, each }
}

pub(super) const fn packed(ahead: u32) -> Method {
    Method::Packed { ahead, threads: 128 }
}

pub(super) const fn staged(room: u32, ahead: u32, threads: u32) -> Method {
    Method::Staged { room, ahead, threads }
}

pub(super) const fn streaming(tile: [u32; 2], each: u32, ahead: u32, threads: u32) -> Method {
    Method::Streaming { tile, each, ahead, threads }
}

impl Table {
    /// Every kernel that a plan made from this table can launch.
    pub(crate) fn kernels(&self) -> impl Iterator<Item = Kernel> {
        let gathers = [2, u32::MAX].map(|parts| Kernel::gather(self.input, parts));
        let realign = self.runs_need_alignment.then(|| Kernel::realign(self.input));
        self.rows.iter().flat_map(|row| row.kernels(self.input)).chain(gathers).chain(realign)
    }
}

impl Row {
    pub(crate) fn new(method: Method, only: Option<Along>, resident: u32, cost: [f32; 5]) -> Self {
        Self { method, only, resident, sums_in_f16: false, cost: cost.into() }
    }

    pub(crate) fn serves(&self, input: DataType, along: [Along; 2]) -> bool {
        // Hopper's instructions cannot transpose bytes.
        let is_fixed = input == DataType::I8 && matches!(self.method, Method::Hopper { .. });
        self.only.is_none_or(|only| only == along[0]) && (!is_fixed || along == [Along::Depth; 2])
    }

    pub(crate) fn kernel(&self, input: DataType, along: [Along; 2]) -> Kernel {
        let Self { method, resident, .. } = *self;
        Kernel { input, method, along: Some(along), resident, fused: None }
    }

    pub(crate) fn kernels(&self, input: DataType) -> impl Iterator<Item = Kernel> {
        use Along::{Depth, Outer};
        let layouts = [[Outer, Depth], [Outer, Outer], [Depth, Depth], [Depth, Outer]];
        let served = layouts.into_iter().filter(move |&along| self.serves(input, along));
        served.map(move |along| self.kernel(input, along))
    }
}
