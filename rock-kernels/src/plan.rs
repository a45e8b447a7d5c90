//! Choosing a kernel, and how far to split the depth, from a model of the time each would take.
//!
//! Workgroups are dealt evenly to the compute units. A unit's time is the latency of each round of
//! resident workgroups, which they share, plus the arithmetic of each workgroup, which they do
//! not. That overlaps, though never wholly, with the time it takes to move the matrices once.

use crate::catalog::{Along, DataType, Kernel, Method, Row, Table};
use crate::{ErrorKind, Result, cannot_multiply};

/// The most workgroups that every runtime allows along a grid's y and z.
pub(crate) const MOST_LAYERS: u32 = 65535;

/// A part shallower than this costs more to start and to gather than it saves.
pub(crate) const LEAST_PART_DEPTH: u32 = 64;

/// What the choice depends on. C is not empty, and every size fits `i32`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Problem {
    pub(crate) input: DataType,
    /// Whether the caller asked for no more than half precision in the sums.
    pub(crate) may_sum_in_f16: bool,
    /// m, n and k.
    pub(crate) sizes: [u32; 3],
    pub(crate) batch: u32,
    pub(crate) along: [Along; 2],
    /// The power of two, up to 16, that the address of every line of A and B is a multiple of.
    pub(crate) alignment: u32,
}

/// One way to compute a problem.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Plan {
    pub(crate) kernel: Kernel,
    /// Whether the kernel computes the transposed product, so that few rows become few columns.
    pub(crate) mirrored: bool,
    /// Tiles along the kernel's m and n.
    pub(crate) tiles: [u32; 2],
    /// The grid is `layers` of `groups_per_layer` workgroups, for each part.
    pub(crate) groups_per_layer: u32,
    pub(crate) layers: u32,
    pub(crate) parts: u32,
    pub(crate) part_depth: u32,
}

impl Problem {
    /// The plan of least estimated time on a device of `units`, with `room` sums of workspace.
    pub(crate) fn best_plan(&self, table: &Table, units: u32, room: u64) -> Result<Plan> {
        let [m, n, k] = self.sizes;
        let units = units.max(1);
        let part_size = (u64::from(m) * u64::from(n)).next_multiple_of(4);
        let most_parts = match self.batch {
            batch @ ..=MOST_LAYERS => (room / part_size / u64::from(batch)).min(MOST_LAYERS.into()),
            _ => 0,
        };
        let most_parts = (most_parts as u32).min(k / LEAST_PART_DEPTH);

        let mut best: Option<(f32, Plan)> = None;
        for row in &table.rows {
            let may_mirror = m < n && row.method.mirrors();
            let Some(whole) = self.plan(row, may_mirror) else { continue };
            let mut consider = |plan: Plan| {
                let time = self.nanoseconds(table, units, row, &plan);
                if best.is_none_or(|(least, _)| time < least) {
                    best = Some((time, plan));
                }
            };
            consider(whole);
            if most_parts < 2 || matches!(row.method, Method::Packed { .. }) {
                continue;
            }
            // Enough parts to fill the units once or twice, or a few to even out the last round.
            let filling = [1, 2, row.resident, 2 * row.resident]
                .map(|each| (u64::from(each * units) / whole.groups()) as u32);
            for parts in filling.into_iter().chain(2..=4).filter(|&parts| parts > 1) {
                consider(whole.split(parts.min(most_parts)));
            }
        }
        let too_large = || {
            cannot_multiply(
                ErrorKind::TooLarge,
                format!("C, at {m} by {n}, is too large for one launch"),
            )
        };
        best.map(|(_, plan)| plan).ok_or_else(too_large)
    }

    /// The plan that uses `row` on the whole depth, if it can serve.
    pub(crate) fn plan(&self, row: &Row, mirrored: bool) -> Option<Plan> {
        let ([mut m, mut n, k], mut along) = (self.sizes, self.along);
        if mirrored {
            (m, n, along) = (n, m, [along[1], along[0]]);
        }
        if !row.serves(along) || (row.sums_in_f16 && !self.may_sum_in_f16) {
            return None;
        }
        let [height, width, _] = row.method.tile(self.input);
        let tiles = [m.div_ceil(height), n.div_ceil(width)];
        let count = tiles[0].checked_mul(tiles[1])?;
        let threads = row.method.threads();
        let (groups_per_layer, layers) = match row.method {
            Method::Packed { .. } if count <= threads => (1, self.batch.div_ceil(threads / count)),
            Method::Packed { .. } if self.is_narrow() => (count.div_ceil(threads), self.batch),
            Method::Packed { .. } => return None,
            _ => (count, self.batch),
        };
        // HIP counts a grid's threads along x in 32 bits.
        groups_per_layer.checked_mul(threads)?;
        let kernel = row.kernel(self.input, along);
        Some(Plan { kernel, mirrored, tiles, groups_per_layer, layers, parts: 1, part_depth: k })
    }

    /// Whether threads that each take four lines of the long input, whole, would read it once and
    /// side by side.
    fn is_narrow(&self) -> bool {
        let [m, n, k] = self.sizes;
        m.min(n) <= 4 && (self.along[usize::from(m < n)] == Along::Outer || k <= 32)
    }

    pub(crate) fn nanoseconds(&self, table: &Table, units: u32, row: &Row, plan: &Plan) -> f32 {
        let cost = &row.cost;
        let groups = plan.groups().div_ceil(units.into());
        let rounds = groups.div_ceil(row.resident.into()) as f32;
        let step_depth = row.method.tile(self.input)[2];
        let steps = plan.part_depth.div_ceil(step_depth) as f32;
        // Only a tiled kernel multiplies the padding of its last step.
        let busy_steps =
            if row.method.is_tiled() { steps } else { plan.part_depth as f32 / step_depth as f32 };
        let penalty = if self.reads_runs(table, plan) { 1.0 } else { cost.by_elements };
        let latency = rounds * (cost.start + steps * cost.wait);
        let arithmetic = groups as f32 * (cost.finish + busy_steps * cost.work * penalty);

        let [m, n, k] = self.sizes.map(|size| size as f32);
        let per_byte = self.batch as f32 / (table.bandwidth * units as f32);
        // A streaming kernel reads its long input again for each tile of columns, often from the cache.
        let is_streaming = matches!(row.method, Method::Streaming { .. });
        let again =
            if is_streaming { 0.4 * (plan.tiles[1] - 1) as f32 * m.max(n) * k } else { 0.0 };
        let traffic = (m * k + n * k + m * n + again) * self.input.size() as f32 * per_byte;
        let part = m * n * self.input.sum().size() as f32 * per_byte;
        // The parts are mostly still in the cache when they are gathered.
        let gathering = table.second_launch + 0.45 * plan.parts as f32 * part;
        let computing = latency + arithmetic;
        let overlapped = computing.max(traffic) + 0.1 * computing.min(traffic);
        overlapped + if plan.parts > 1 { gathering } else { 0.0 }
    }

    fn reads_runs(&self, table: &Table, plan: &Plan) -> bool {
        let run = plan.kernel.method.run(self.input);
        let cut =
            |side: usize| self.along[side] == Along::Outer && !self.sizes[side].is_multiple_of(run);
        // An edge that cuts a run slows only the tiles along it.
        let tiles = |side: usize| plan.tiles[side ^ usize::from(plan.mirrored)];
        let is_tiled = plan.kernel.method.is_tiled();
        let slows = |side: usize| cut(side) && !(is_tiled && tiles(side) > 2);
        let aligned = self.alignment >= (run * self.input.size() as u32).min(16);
        (aligned || !table.runs_need_alignment) && !slows(0) && !slows(1)
    }
}

impl Plan {
    /// The same plan in at most `parts`, each of whole steps so that it starts on a run.
    pub(crate) fn split(self, parts: u32) -> Self {
        let (depth, step) = (self.part_depth, self.kernel.tile()[2]);
        let part_depth = depth.div_ceil(parts).next_multiple_of(step);
        if part_depth >= depth {
            return self;
        }
        Self { parts: depth.div_ceil(part_depth), part_depth, ..self }
    }

    fn groups(&self) -> u64 {
        u64::from(self.groups_per_layer) * u64::from(self.layers) * u64::from(self.parts)
    }
}
