//! The bytes that a plan moves on a Radeon card, whose vector cache is so small that workgroups evict
//! each other's lines. The weights were fitted on the timing model.

use crate::catalog::{Along, Caches, Method, Row, Table};
use crate::plan::{Plan, Problem};

/// The bytes of the pieces in which stores reach L2.
const PIECE: f32 = 64.0;

/// A or B as the kernel sees it. Lengths are in bytes, but for counts of `lines`.
#[derive(Clone, Copy)]
struct Side {
    is_by_outer: bool,
    /// The rows of A or the columns of B: all of them, and those of a tile.
    lines: f32,
    in_tile: f32,
    /// The most by which a line may start past a line of the cache.
    skew: f32,
}

/// What a plan reads, with lengths in bytes.
struct Reads {
    caches: Caches,
    sides: [Side; 2],
    element: f32,
    /// Of the whole depth, and of a step.
    depth: f32,
    step: f32,
    /// A workgroup's share of the vector cache.
    room: f32,
}

impl Caches {
    /// So many bytes would take as long at the table's bandwidth.
    pub(super) fn moved_bytes(
        self,
        problem: &Problem,
        table: &Table,
        units: u32,
        row: &Row,
        plan: &Plan,
    ) -> f32 {
        let (written, element) = (problem.written_bytes(), problem.input.size() as f32);
        let sharers = plan.groups().div_ceil(units.into()).min(row.resident.into()) as f32;
        let tile = plan.kernel.tile().map(|size| size as f32);
        let side = |axis: usize| Side {
            is_by_outer: problem.along[plan.axis(axis)] == Along::Outer,
            lines: problem.sizes[plan.axis(axis)] as f32,
            in_tile: tile[axis],
            skew: (self.line - problem.alignment[plan.axis(axis)] as f32).max(0.0),
        };
        let reads = Reads {
            caches: self,
            sides: [0, 1].map(side),
            element,
            depth: problem.sizes[2] as f32 * element,
            step: tile[2] * element,
            room: self.vector_cache * (self.halves / sharers).min(1.0),
        };
        let fetched = match row.method {
            Method::Flat { threads, .. } => {
                reads.by_bands(plan, threads as f32) * plan.groups() as f32
            }
            Method::Tiled { .. } | Method::WaveTiled { .. } | Method::Shallow { .. } => {
                reads.by_tiles(plan) * problem.batch as f32
            }
            _ => 0.0,
        };
        let wasted = written * wasted_in_stores(problem, plan);
        let asked = fetched + written + wasted;

        let footprint = problem.read_bytes(plan) + written;
        let once = footprint + 0.6 * wasted;
        let slowdown = match self.infinity_cache {
            Some((bytes, slowdown)) if footprint > bytes * units as f32 => slowdown,
            _ => 1.0,
        };
        // What overflows the Infinity Cache is partly fetched from memory twice.
        let twice = 0.5 * (asked - once).clamp(0.0, once);
        (once * slowdown + twice * (slowdown - 1.0)).max(table.rereading * asked)
    }
}

/// For each byte of C, those that stores carry to L2 in vain.
fn wasted_in_stores(problem: &Problem, plan: &Plan) -> f32 {
    let (rows, size) = (problem.sizes[plan.axis(0)], problem.input.size() as u32);
    // The rows that are stored together, and the further stores for an edge that cuts a run.
    let (together, cuts) = match plan.kernel.method {
        Method::Flat { each, .. } => (plan.band() * each[0], (rows % each[0]).count_ones()),
        Method::Shallow { tile, each } if tile[0] / each[0] < rows => (tile[0] / each[0], 0),
        method if !method.packs() && plan.tiles[0] > 1 => (plan.kernel.tile()[0], 0),
        _ => return 0.0,
    };
    let alignment = 1 << (rows.wrapping_mul(size) | PIECE as u32).trailing_zeros();
    (PIECE * (1 + cuts) as f32 - alignment as f32) / (together * size) as f32
}

impl Reads {
    /// From 0 to 1: how much of so many `live` bytes is evicted from one step to the next.
    fn evicted(&self, live: f32) -> f32 {
        (live / self.room - 0.5).clamp(0.0, 1.0)
    }

    /// What a line that lies along the depth holds of the cache.
    fn held(&self) -> f32 {
        self.depth.min(self.caches.line)
    }

    /// What the tiles of one product ask of L2.
    fn by_tiles(&self, plan: &Plan) -> f32 {
        let by_depth = self.sides.iter().filter(|side| !side.is_by_outer);
        let live: f32 = by_depth.map(|side| side.in_tile.min(side.lines) * self.held()).sum();
        let again = self.evicted(live) * (self.held() / self.step - 1.0).max(0.0);
        let of_side = |axis: usize| {
            let Side { is_by_outer, lines, in_tile, skew } = self.sides[axis];
            let straddled = if in_tile < lines { skew / (in_tile * self.element) } else { 0.0 };
            lines
                * plan.tiles[1 - axis] as f32
                * (1.0 + if is_by_outer { straddled } else { again })
        };
        (of_side(0) + of_side(1)) * self.depth
    }

    /// What one of `Flat`'s workgroups asks of L2. Where it evicts its own lines, each wave fetches them at each step.
    fn by_bands(&self, plan: &Plan, threads: f32) -> f32 {
        let (band, [a, b], line) = (plan.band() as f32, self.sides, self.caches.line);
        let lines_of = |threads: f32| {
            let down = band.min(threads);
            let matrices = (threads / down / plan.tiles[1] as f32).max(1.0);
            [down * a.in_tile * matrices, threads / down * b.in_tile]
        };
        let (of_group, of_wave) = (lines_of(threads), lines_of(self.caches.lanes));
        let held = |side: Side| if side.is_by_outer { self.step } else { self.held() };
        let evicted = self.evicted(of_group[0] * held(a) + of_group[1] * held(b));
        let of_side = |axis: usize, neighbours: f32| {
            let side = self.sides[axis];
            let straddled = |count: f32| {
                if neighbours < side.lines { line / (count * self.element) } else { 0.0 }
            };
            let [kept, lost] = if side.is_by_outer {
                [neighbours, neighbours.min(of_wave[axis])].map(|count| 1.0 + straddled(count))
            } else {
                let straddles = side.skew > 0.0 && self.depth > self.step;
                [1.0, (self.held() / self.step + f32::from(straddles)).max(1.0)]
            };
            (1.0 - evicted) * of_group[axis] * kept
                + evicted * threads / self.caches.lanes * of_wave[axis] * lost
        };
        (of_side(0, band * a.in_tile) + of_side(1, of_group[1])) * self.depth
    }
}
