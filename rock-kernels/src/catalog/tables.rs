//! The kernels of each kind of device, and what each costs there.

use rock_core::Target;

use super::{Along, Kernel, Method};

#[derive(Debug)]
pub(crate) struct Table {
    pub(crate) rows: &'static [Row],
    /// Bytes a nanosecond from memory, for each compute unit.
    pub(crate) bandwidth: f32,
    /// Nanoseconds that a second, dependent launch adds.
    pub(crate) second_launch: f32,
    /// `wide_access_needs_alignment` of target.h.
    pub(crate) quads_need_alignment: bool,
}

/// A method, instantiated for each pair of transposes that it serves.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Row {
    pub(crate) method: Method,
    /// The only layout of A that it serves, if it is shaped for one.
    pub(crate) only: Option<Along>,
    /// Workgroups that share a compute unit.
    pub(crate) resident: u32,
    pub(crate) cost: Cost,
}

/// Nanoseconds of one compute unit. plan.rs says how they add up.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cost {
    /// The latency of starting a round of workgroups.
    pub(crate) start: f32,
    /// The latency of each of its steps.
    pub(crate) wait: f32,
    /// What each workgroup takes for each step.
    pub(crate) work: f32,
    /// What each workgroup takes to write its tile.
    pub(crate) finish: f32,
    /// The factor on `work` when the inputs cannot be read by quads.
    pub(crate) by_elements: f32,
}

const OUTER: Option<Along> = Some(Along::Outer);
const DEPTH: Option<Along> = Some(Along::Depth);

/// Costs are fitted to timings of about 700 random shapes on an H200.
#[rustfmt::skip]
pub(crate) static NVIDIA: Table = Table {
    rows: &[
        // Method, layout of A, resident, then start, wait, work, finish and by_elements.
        measured(tiled([128, 128, 8], [16, 8], 1), None,  2, [4270.,  75.,  613.,  425., 1.16]),
        measured(tiled([128, 128, 16], [8, 8], 1), None,  2, [1070.,  94., 1275., 1785., 1.09]),
        measured(tiled([128, 64, 8], [8, 8], 1),   None,  4, [1100.,  81.,  326.,  755., 1.12]),
        measured(tiled([128, 64, 16], [8, 8], 2),  None,  2, [ 675.,  55.,  674., 1425., 1.07]),
        measured(tiled([64, 32, 32], [8, 8], 4),   None,  3, [ 480., 120.,  328.,  475., 1.18]),
        measured(tiled([64, 32, 16], [4, 4], 1),   None,  4, [ 330.,  58.,  222.,  245., 1.07]),
        measured(tiled([32, 32, 32], [4, 4], 1),   None,  8, [ 520., 229.,  206.,  105., 1.16]),
        measured(tiled([64, 16, 32], [4, 4], 2),   None,  4, [ 265.,  84.,  239.,  235., 1.11]),
        measured(tiled([32, 16, 64], [4, 4], 4),   None,  4, [ 200.,  81.,  260.,  180., 1.10]),
        measured(PACKED,                           None,  4, [ 410., 264.,  131.,  210., 5.38]),
        measured(streaming([8, 8], 4, 1, 128),     DEPTH, 4, [ 200., 250.,  142.,  245., 2.00]),
        measured(streaming([16, 8], 4, 2, 256),    OUTER, 2, [ 275., 183.,  709.,  490., 1.73]),
        measured(streaming([32, 4], 4, 1, 64),     DEPTH, 8, [ 150., 294.,   93.,   60., 1.36]),
        measured(streaming([4, 1], 4, 4, 128),     DEPTH, 4, [   0., 296.,  241.,  180., 1.62]),
        measured(streaming([32, 1], 4, 4, 256),    OUTER, 2, [  70.,  87.,  550.,  395., 1.72]),
    ],
    bandwidth: 26.5,
    second_launch: 2200.0,
    quads_need_alignment: true,
};

/// GCN and CDNA: a compute unit has 64 lanes and 64 KiB of shared memory.
static GCN: Table = Table {
    rows: &amd_rows(64.0 * 1.4),
    bandwidth: 7.0,
    second_launch: 4000.0,
    quads_need_alignment: false,
};

/// RDNA: HIP's compute unit is a workgroup processor, of 128 lanes.
pub(crate) static RDNA: Table = Table {
    rows: &amd_rows(128.0 * 2.2),
    bandwidth: 16.0,
    second_launch: 4000.0,
    quads_need_alignment: false,
};

/// Every kernel here fits in 128 registers and 32 KiB of shared memory, so that two waves share
/// each of GCN's SIMDs. `rate` is a compute unit's multiply-adds in a nanosecond.
#[rustfmt::skip]
const fn amd_rows(rate: f32) -> [Row; 9] {
    [
        estimated(tiled([128, 128, 8], [8, 8], 1), None,  2, rate),
        estimated(tiled([64, 64, 16], [8, 4], 1),  None,  3, rate),
        estimated(tiled([32, 32, 16], [4, 4], 1),  None,  6, rate),
        estimated(tiled([32, 16, 64], [4, 4], 4),  None,  2, rate),
        estimated(PACKED,                          None,  4, rate),
        estimated(streaming([8, 8], 4, 1, 128),    DEPTH, 3, rate),
        estimated(streaming([16, 8], 4, 1, 128),   OUTER, 3, rate),
        estimated(streaming([4, 1], 4, 4, 128),    DEPTH, 4, rate),
        estimated(streaming([32, 1], 4, 4, 256),   OUTER, 2, rate),
    ]
}

const PACKED: Method = Method::Packed { ahead: 2, threads: 128 };

const fn tiled(tile: [u32; 3], each: [u32; 2], slices: u32) -> Method {
    Method::Tiled { tile, each, slices }
}

const fn streaming(tile: [u32; 2], each: u32, ahead: u32, threads: u32) -> Method {
    Method::Streaming { tile, each, ahead, threads }
}

const fn measured(method: Method, only: Option<Along>, resident: u32, cost: [f32; 5]) -> Row {
    let [start, wait, work, finish, by_elements] = cost;
    Row { method, only, resident, cost: Cost { start, wait, work, finish, by_elements } }
}

/// A row for a device that has not been timed. Its cost counts a thread's multiply-adds, and so
/// many more for each operand that it reads and each sum that it hands on.
const fn estimated(method: Method, only: Option<Along>, resident: u32, rate: f32) -> Row {
    let (rows, columns, depth, per_read, wait, by_elements) = match method {
        Method::Tiled { tile, each, slices } => (each[0], each[1], tile[2] / slices, 2, 100., 1.1),
        Method::Streaming { tile, each, ahead, .. } => (each, tile[1], 4 * ahead, 6, 400., 1.7),
        Method::Packed { ahead, .. } => (4, 4, 4 * ahead, 6, 400., 3.0),
        Method::Gather { .. } => panic!("gathering is no method of multiplying"),
    };
    let per_operation = method.threads() as f32 / rate;
    let work = (depth * (rows * columns + per_read * (rows + columns))) as f32 * per_operation;
    let finish = (200 + 12 * rows * columns) as f32 * per_operation;
    Row { method, only, resident, cost: Cost { start: 1000., wait, work, finish, by_elements } }
}

impl Table {
    pub(crate) fn for_target(target: &Target) -> &'static Self {
        if target.wave_size() == 64 { &GCN } else { &RDNA }
    }

    /// Every kernel that a plan made from this table can launch.
    pub(crate) fn kernels(&self) -> impl Iterator<Item = Kernel> {
        use Along::{Depth, Outer};
        let of_row = |row: &'static Row| {
            let layouts = [[Outer, Depth], [Outer, Outer], [Depth, Depth], [Depth, Outer]];
            layouts.into_iter().filter(|&along| row.serves(along)).map(|along| row.kernel(along))
        };
        self.rows.iter().flat_map(of_row).chain([Kernel::gather(2), Kernel::gather(u32::MAX)])
    }
}

impl Row {
    pub(crate) fn serves(&self, along: [Along; 2]) -> bool {
        self.only.is_none_or(|only| only == along[0])
    }

    pub(crate) fn kernel(&self, along: [Along; 2]) -> Kernel {
        Kernel { method: self.method, along: Some(along), resident: self.resident }
    }
}
