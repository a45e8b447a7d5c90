//! The bytes that a plan moves on a Radeon card, whose vector cache is so small that workgroups evict
//! each other's lines.
//!
//! A kernel's reads nest: a workgroup's hold its waves', which hold their steps', which hold their
//! loads. The lines of a level are fetched once if they fit in the workgroup's share of the cache.
//! Otherwise each part of it fetches its own.

use crate::catalog::{Along, Caches, Method, Row, Table};
use crate::plan::{Plan, Problem};

/// The bytes of the pieces in which stores reach L2.
const PIECE: f32 = 64.0;

/// The most bytes that a lane takes in one load.
const WIDEST_LOAD: f32 = 16.0;

/// A or B as the kernel sees it. Lengths are in elements.
#[derive(Clone, Copy)]
struct Side {
    is_by_outer: bool,
    /// The rows of A or the columns of B: all of them, and those of a tile.
    outer: f32,
    in_tile: f32,
    /// In bytes, and no more than a line of the cache.
    alignment: f32,
}

/// So many rows of A and columns of B, in each of so many matrices.
#[derive(Clone, Copy)]
struct Extent([f32; 2], f32);

/// What one workgroup reads.
struct Reads {
    sides: [Side; 2],
    /// The bytes of an element, and of a line of the cache.
    element: f32,
    line: f32,
    /// The depth of the product, of the workgroup's part of it, and of a step.
    k: f32,
    depth: f32,
    step: f32,
    /// Its share of the vector cache, in lines.
    room: f32,
}

impl Caches {
    /// The plan's traffic through L2 and memory, as the bytes that take as long at the table's bandwidth.
    pub(super) fn moved_bytes(
        self,
        problem: &Problem,
        table: &Table,
        units: u32,
        row: &Row,
        plan: &Plan,
    ) -> f32 {
        let stored = if plan.parts > 1 { problem.input.sum() } else { problem.output() }.size();
        let [m, n, k] = problem.sizes.map(|size| size as f32);
        let written = m * n * problem.batch as f32 * (stored as f32 * plan.parts as f32);
        let wasted = written * wasted_in_stores(problem, plan, stored as u32, self.lanes as u32);
        let asked = self.fetched_bytes(problem, units, row, plan) + written + wasted;

        let read = (m + n) * k * problem.batch as f32 * problem.input.size() as f32;
        let footprint = (read + written) * problem.whole_over_own;
        let slowdown = self.infinity_cache.map_or(1.0, |(bytes, slowdown)| {
            // Within a tenth of its size, the data may or may not stay there.
            let overflow = (footprint / (bytes * units as f32) - 0.9) / 0.2;
            1.0 + (slowdown - 1.0) * overflow.clamp(0.0, 1.0)
        });
        // What overflows the Infinity Cache, or L2, is partly fetched again.
        let once = read + written + wasted;
        let from_memory =
            once * slowdown + 0.5 * (asked - once).clamp(0.0, 4.0 * once) * (slowdown - 1.0);
        let past_l2 = once + 0.5 * self.read_again(problem, units, row, plan);
        // The busiest unit gets no more bandwidth than the others.
        let each = plan.groups() as f32 / units as f32;
        let unevenness = if each > 1.0 { each.ceil() / each } else { 1.0 };
        unevenness * from_memory.max(past_l2).max(table.rereading * asked)
    }

    /// The bytes that tiles read again from beyond L2. Those that run together share what they read,
    /// and are taken to be a square of the grid. As in the timing model, that holds for a batch too,
    /// though its matrices share more.
    fn read_again(self, problem: &Problem, units: u32, row: &Row, plan: &Plan) -> f32 {
        let passes = (plan.groups() as f32 / (units * row.resident) as f32).max(1.0).sqrt();
        let of_side = |side: usize| {
            let [outer, k] = [side, 2].map(|axis| problem.sizes[axis] as f32);
            let bytes = outer * k * problem.batch as f32 * problem.input.size() as f32;
            let readers = plan.tiles[plan.axis(1 - side)] as f32;
            let is_evicted = row.method.is_tiled() && 2.0 * bytes > self.l2;
            if is_evicted { bytes * (passes.min(readers) - 1.0) } else { 0.0 }
        };
        of_side(0) + of_side(1)
    }

    /// What the grid reads from L2.
    fn fetched_bytes(self, problem: &Problem, units: u32, row: &Row, plan: &Plan) -> f32 {
        let sharers = plan.groups().div_ceil(units.into()).min(row.resident.into()) as f32;
        let tile = plan.kernel.tile().map(|size| size as f32);
        let side = |axis: usize| Side {
            is_by_outer: problem.along[plan.axis(axis)] == Along::Outer,
            outer: problem.sizes[plan.axis(axis)] as f32,
            in_tile: tile[axis],
            alignment: self.line.min(problem.alignment[plan.axis(axis)] as f32),
        };
        let reads = Reads {
            sides: [0, 1].map(side),
            element: problem.input.size() as f32,
            line: self.line,
            k: problem.sizes[2] as f32,
            depth: plan.part_depth as f32,
            step: tile[2],
            room: self.vector_cache / sharers / self.line,
        };
        let lines = match row.method {
            _ if plan.part_depth == 0 => 0.0,
            Method::Flat { threads, .. } => reads.by_bands(plan, threads as f32, self.lanes),
            method if method.packs() => 0.0,
            _ => reads.by_tiles(plan),
        };
        lines * self.line * plan.groups() as f32
    }
}

/// For each byte of C, whose elements have this `size`, those that stores carry to L2 in vain.
fn wasted_in_stores(problem: &Problem, plan: &Plan, size: u32, lanes: u32) -> f32 {
    let rows = problem.sizes[plan.axis(0)];
    // The rows that are stored together, and the further stores for an edge that cuts a run.
    let (together, cuts) = match plan.kernel.method {
        Method::Flat { each, .. } => (plan.band() * each[0], (rows % each[0]).count_ones()),
        Method::Shallow { tile, each } => (rows.min(tile[0] / each[0]), 0),
        method if method.packs() => return 0.0,
        // A whole tile is stored from registers, where up to a quarter of the lanes lie down a column.
        Method::Tiled { tile, each, slices: 1, .. } if rows >= tile[0] => {
            ((4 * tile[0] / each[0]).min(lanes), 0)
        }
        _ => (rows.min(plan.kernel.tile()[0]), 0),
    };
    let pitch = if plan.parts > 1 { rows.wrapping_mul(size) } else { problem.output_alignment };
    let alignment = 1 << (pitch | PIECE as u32).trailing_zeros();
    (PIECE * (1 + cuts) as f32 - alignment as f32) / (together * size) as f32
}

impl Reads {
    /// The lines of A and of B that hold `depth` of `extent`.
    fn lines(&self, Extent(counts, matrices): Extent, depth: f32) -> [f32; 2] {
        [0, 1].map(|axis| {
            let Side { is_by_outer, outer, alignment, .. } = self.sides[axis];
            let (count, depth) = (counts[axis].min(outer), depth.min(self.k));
            let [length, runs, pitch] =
                if is_by_outer { [count, depth, outer] } else { [depth, count, self.k] };
            // The mean over all the places where a run may start.
            let under = |elements: f32| {
                1.0 + ((elements * self.element / alignment).ceil() - 1.0) * alignment / self.line
            };
            let of_one = (runs * under(length)).min(under((runs - 1.0) * pitch + length));
            of_one + (matrices - 1.0) * of_one.min(outer * self.k * self.element / self.line)
        })
    }

    /// `kept` if so many `live` lines stay in the cache, and `lost` if they do not. Neighbours are
    /// not in step, so the change is gradual.
    fn unless_evicted(&self, live: f32, kept: f32, lost: f32) -> f32 {
        kept + (lost - kept) * ((live / self.room - 0.6) / 0.7).clamp(0.0, 1.0)
    }

    /// The lines that a tile fetches, with its waves in step.
    fn by_tiles(&self, plan: &Plan) -> f32 {
        let tile = Extent(self.sides.map(|side| side.in_tile), 1.0);
        let (whole, step) = (self.lines(tile, self.depth), self.lines(tile, self.step));
        let of_side = |axis: usize| {
            let Side { is_by_outer, outer, in_tile, .. } = self.sides[axis];
            let steps = (self.depth / self.step).ceil();
            let lost = if is_by_outer { whole[axis] } else { steps * step[axis] };
            let filled = outer / (plan.tiles[axis] as f32 * in_tile.min(outer));
            filled * self.unless_evicted(step[0] + step[1], whole[axis], lost)
        };
        of_side(0) + of_side(1)
    }

    /// The lines that one of `Flat`'s workgroups fetches. Its waves, of so many `lanes`, are not in step.
    fn by_bands(&self, plan: &Plan, threads: f32, lanes: f32) -> f32 {
        let extent = |threads: f32| {
            let down = threads.min(plan.band() as f32);
            let (along, matrices) = (threads / down, threads / down / plan.tiles[1] as f32);
            let counts = [down * self.sides[0].in_tile, along * self.sides[1].in_tile];
            // Some start in one matrix and end in the next.
            Extent(counts, matrices.max(1.0) + 0.25 * matrices.min(1.0))
        };
        let (wave, sum) = (extent(lanes), |[a, b]: [f32; 2]| a + b);
        let (whole, step) = (self.lines(wave, self.depth), self.lines(wave, self.step));
        let by_steps = [0, 1].map(|axis| {
            let Side { is_by_outer, outer, in_tile, .. } = self.sides[axis];
            let width = self.step.min(WIDEST_LOAD / self.element);
            let readers = wave.0[axis].min(outer) / in_tile * wave.1;
            let of_load = self.lines(wave, width)[axis].min(readers);
            let by_loads = of_load * in_tile * (self.depth / width).ceil();
            let kept = step[axis] * (self.depth / self.step).ceil();
            if is_by_outer { whole[axis] } else { self.unless_evicted(step[axis], kept, by_loads) }
        });
        let by_waves = threads / lanes * self.unless_evicted(sum(step), sum(whole), sum(by_steps));
        self.unless_evicted(sum(whole), sum(self.lines(extent(threads), self.depth)), by_waves)
    }
}

#[cfg(test)]
mod tests {
    use rock_core::Target;

    use super::*;
    use crate::DataType::F32;
    use crate::loaded::table_for;

    /// The bytes that gfx1030's large tiles fetch for a square product, over those that they use.
    fn fetched(side: u32, along: Along, units: u32) -> f32 {
        let mut table = table_for(&"gfx1030".parse().unwrap(), F32);
        crate::modelled::describe_caches(Target::named("gfx1030").unwrap(), &mut table);
        let alignment = [1 << ((4 * side) | 128).trailing_zeros(); 2];
        let problem = Problem { alignment, ..Problem::new(F32, [side; 3], 1, [along; 2]) };
        let (row, caches) = (&table.rows[0], table.caches.unwrap());
        let plan = problem.plan(row, false).unwrap();
        assert_eq!(plan.kernel.tile(), [128, 128, 8]);
        let needed = 2.0 * 4.0 * (side * side * plan.tiles[0]) as f32;
        caches.fetched_bytes(&problem, units, row, &plan) / needed
    }

    #[test]
    fn a_line_is_fetched_again_for_each_step_only_if_it_is_evicted() {
        assert_eq!(fetched(1024, Along::Outer, 1), 1.0);
        // A step takes 32 bytes from each of 256 lines of 128. Four such workgroups overflow the cache.
        assert_eq!(fetched(1024, Along::Depth, 1), 4.0);
        // Alone on its unit, a workgroup just fills it, and keeps three sevenths of them.
        assert!((fetched(1024, Along::Depth, 64) - (1.0 + 3.0 * 4.0 / 7.0)).abs() < 0.01);
    }

    #[test]
    fn a_run_that_is_not_aligned_touches_one_more_line() {
        assert!((fetched(1023, Along::Outer, 1) - 1.25).abs() < 0.01);
    }
}
