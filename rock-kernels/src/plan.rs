//! The ways to compute a product: a kernel, whether it reads copies, and how far the depth is split.

use std::fmt;

use crate::catalog::{Along, DataType, Kernel, Method, Row, Table};
use crate::{ErrorKind, Result, cannot_multiply};

/// The most workgroups that every runtime allows along a grid's y and z.
pub(crate) const MOST_LAYERS: u32 = 65535;

/// A part shallower than this costs more to start and to gather than it saves.
pub(crate) const LEAST_PART_DEPTH: u32 = 64;

/// The most bytes of a column of C in one of `Flat`'s bands. A band's rows of A should stay in the vector cache.
const MOST_BAND_BYTES: u32 = 256;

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
    /// For A and for B, the power of two, up to 128, that every line's address is a multiple of.
    pub(crate) alignment: [u32; 2],
    /// The same for D.
    pub(crate) output_alignment: u32,
    /// Whether the whole batch has one A, and whether it has one B.
    pub(crate) is_shared: [bool; 2],
    /// Whether each column of D is a whole number of aligned runs of 16 bytes.
    pub(crate) has_aligned_output: bool,
    /// Whether the host knows every address and scalar, and tensor maps can describe the inputs.
    pub(crate) is_direct: bool,
    /// Whether offsets of 31 bits reach every element of each operand, for the whole batch.
    pub(crate) is_compact: bool,
    /// If it is one half of a product, the whole's size over its own. Both halves' data share the caches.
    pub(crate) whole_over_own: f32,
    /// That of [`Kernel::fused`].
    pub(crate) fused: Option<u8>,
}

/// One way to compute a problem.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Plan {
    pub(crate) kernel: Kernel,
    /// Whether the kernel computes the transposed product, so that few rows become few columns.
    pub(crate) mirrored: bool,
    /// Whether the kernel reads aligned copies of A and of B, which start the workspace.
    pub(crate) realigned: [bool; 2],
    /// Tiles along the kernel's m and n.
    pub(crate) tiles: [u32; 2],
    /// The grid is `layers` of `groups_per_layer` workgroups, for each part.
    pub(crate) groups_per_layer: u32,
    pub(crate) layers: u32,
    pub(crate) parts: u32,
    pub(crate) part_depth: u32,
}

/// A batch of inputs in the workspace: `lines` of `length` elements each, `pitch` apart.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Realigned {
    pub(crate) along: Along,
    pub(crate) length: u32,
    pub(crate) lines: u32,
    pub(crate) pitch: u32,
    pub(crate) matrices: u32,
    pub(crate) bytes: u64,
}

impl Problem {
    /// A product that is aligned, has nothing fused, and whose addresses the host knows.
    pub(crate) fn new(input: DataType, sizes: [u32; 3], batch: u32, along: [Along; 2]) -> Self {
        let (alignment, is_direct) = ([128; 2], true);
        Self {
            input,
            may_sum_in_f16: false,
            sizes,
            batch,
            along,
            alignment,
            output_alignment: 128,
            is_shared: [false; 2],
            has_aligned_output: true,
            is_direct,
            is_compact: true,
            whole_over_own: 1.0,
            fused: None,
        }
    }

    /// The plan of least estimated time on a device of `units`, with `room` bytes of workspace.
    pub(crate) fn best_plan(&self, table: &Table, units: u32, room: u64) -> Result<(Plan, f32)> {
        let mut best: Option<(Plan, f32)> = None;
        self.for_each_plan(table, units, room, |plan, time| {
            // The estimate cannot tell 1% apart, so the earlier row wins.
            if best.is_none_or(|(_, least)| time < 0.99 * least) {
                best = Some((plan, time));
            }
        });
        best.ok_or_else(|| {
            let [m, n, _] = self.sizes;
            let reason = format!("C, at {m} by {n}, is too large for one launch");
            cannot_multiply(ErrorKind::TooLarge, reason)
        })
    }

    /// Calls `weigh` with each plan that is worth a thought, and its estimated nanoseconds.
    pub(crate) fn for_each_plan(
        &self,
        table: &Table,
        units: u32,
        room: u64,
        mut weigh: impl FnMut(Plan, f32),
    ) {
        let ([m, n, k], units) = (self.sizes, units.max(1));
        // `Packed` takes whole quads faster than they could pass through shared memory.
        let quad = (4 * self.input.size() as u32).min(16);
        let is_odd = (m | n | k) % 4 != 0 || self.alignment.iter().any(|&it| it < quad);
        // `Flat` is seldom slower than the other kernels for small products, which are harder to estimate.
        let is_flat =
            |row: &&Row| matches!(row.method, Method::Flat { .. }) && k <= row.method.most_depth();
        let has_flat = table.rows.iter().filter(is_flat).any(|row| self.plan(row, false).is_some());
        let may_gain = |row: &&Row| match row.method {
            Method::Shallow { .. } | Method::Packed { .. } | Method::Staged { .. } if has_flat => {
                false
            }
            Method::Staged { .. } => is_odd,
            method => k <= method.most_depth(),
        };
        for row in table.rows.iter().filter(may_gain) {
            // A tile that is written transposed touches many lines, which only few rows make up for.
            let has_few_rows = m < n && (m <= 32 || !row.method.is_tiled());
            let as_it_is = self.plan(row, has_few_rows && row.method.mirrors());
            let realigned = table.runs_need_alignment.then(|| self.realigned_plan(row)).flatten();
            for whole in as_it_is.into_iter().chain(realigned) {
                let Some(room) = room.checked_sub(self.workspace_bytes(&whole)) else { continue };
                weigh(whole, self.nanoseconds(table, units, row, &whole));
                if row.method.packs() || self.batch > MOST_LAYERS || k < 2 * LEAST_PART_DEPTH {
                    continue;
                }
                let most =
                    (room / self.part_bytes()).min((k / LEAST_PART_DEPTH).min(MOST_LAYERS).into());
                // Enough parts to fill the units once or twice, or a few to even out the last round.
                let [a, b, c, d] = [1, 2, row.resident, 2 * row.resident]
                    .map(|each| u64::from(each * units) / whole.groups());
                let counts = [a, b, c, d, 2, 3, 4].map(|parts| parts.min(most) as u32);
                for (at, &parts) in counts.iter().enumerate() {
                    if parts > 1 && !counts[..at].contains(&parts) {
                        let plan = whole.split(parts);
                        weigh(plan, self.nanoseconds(table, units, row, &plan));
                    }
                }
            }
        }
    }

    /// The plan that uses `row` on the whole depth, if it can serve.
    pub(crate) fn plan(&self, row: &Row, mirrored: bool) -> Option<Plan> {
        let ([mut m, mut n, k], mut along) = (self.sizes, self.along);
        if mirrored {
            (m, n, along) = (n, m, [along[1], along[0]]);
        }
        if !row.serves(self.input, along) || (row.sums_in_f16 && !self.may_sum_in_f16) {
            return None;
        }
        let [height, width, _] = row.method.tile(self.input);
        let tiles = [m.div_ceil(height), n.div_ceil(width)];
        let count = tiles[0].checked_mul(tiles[1])?;
        let threads = row.method.threads();
        let (groups_per_layer, layers) = match row.method {
            Method::Flat { .. } => {
                let bands =
                    tiles[0].div_ceil(MOST_BAND_BYTES / (height * self.input.size() as u32));
                let in_band = (tiles[0].div_ceil(bands) * tiles[1]).checked_mul(self.batch)?;
                let can_serve = self.is_compact && m >= height && n >= width && in_band < 1 << 30;
                can_serve.then_some((bands, in_band.div_ceil(threads)))?
            }
            method if method.packs() && count <= threads => {
                (1, self.batch.div_ceil(threads / count))
            }
            Method::Packed { .. } if self.is_narrow() => (count.div_ceil(threads), self.batch),
            method if method.packs() => return None,
            Method::Hopper { .. } if !self.suits_maps(count) => return None,
            method => (count.checked_mul(method.cluster())?, self.batch),
        };
        // HIP counts a grid's threads along x in 32 bits.
        groups_per_layer.checked_mul(threads)?;
        Some(Plan {
            kernel: Kernel { fused: self.fused, ..row.kernel(self.input, along) },
            mirrored,
            realigned: [false; 2],
            tiles,
            groups_per_layer,
            layers,
            parts: 1,
            part_depth: k,
        })
    }

    /// The plan that uses `row` on copies of the inputs that it cannot read by runs, if there are any.
    pub(crate) fn realigned_plan(&self, row: &Row) -> Option<Plan> {
        let along = if row.serves(self.input, self.along) { self.along } else { [Along::Depth; 2] };
        let realigned =
            [0, 1].map(|side| self.alignment[side] < 16 || along[side] != self.along[side]);
        let is_wanted = realigned != [false; 2] && row.method.uses_matrix_instructions();
        if !(is_wanted && self.is_direct && self.sizes[2] > 0) {
            return None;
        }
        let plan = Self { along, alignment: [128; 2], ..*self }.plan(row, false)?;
        Some(Plan { realigned, ..plan })
    }

    /// Hopper's kernel counts a line's bytes, and the parts of all of so many `tiles`, in 31 bits.
    fn suits_maps(&self, tiles: u32) -> bool {
        let most_parts = self.sizes[2].div_ceil(LEAST_PART_DEPTH);
        let tasks = u128::from(tiles) * u128::from(self.batch) * u128::from(most_parts);
        let fits = self.sizes.iter().all(|size| (1..1 << 26).contains(size)) && tasks < 1 << 31;
        self.is_direct && self.alignment.iter().all(|&it| it >= 16) && fits
    }

    /// The copy of A or B that `plan` reads, if it reads one.
    pub(crate) fn copy(&self, plan: &Plan, side: usize) -> Option<Realigned> {
        let along = plan.kernel.along.filter(|_| plan.realigned[side])?[side];
        let (outer, depth) = (self.sizes[side], self.sizes[2]);
        let (length, lines) = if along == Along::Outer { (outer, depth) } else { (depth, outer) };
        // Long lines start on a line of the cache.
        let run = 16 / self.input.size() as u32;
        let pitch = length.next_multiple_of(if length > 32 * run { 8 * run } else { run });
        let line_bytes = u64::from(pitch) * self.input.size() as u64;
        let matrices = if self.is_shared[side] { 1 } else { self.batch };
        let bytes = line_bytes.saturating_mul(u64::from(lines) * u64::from(matrices));
        Some(Realigned {
            along,
            length,
            lines,
            pitch,
            matrices,
            bytes: bytes.saturating_add(255) & !255,
        })
    }

    pub(crate) fn copied_bytes(&self, plan: &Plan) -> u64 {
        (0..2)
            .filter_map(|side| self.copy(plan, side))
            .fold(0, |sum, it| it.bytes.saturating_add(sum))
    }

    /// The sums of one part of the depth, for the whole batch.
    fn part_bytes(&self) -> u64 {
        let sums = (u64::from(self.sizes[0]) * u64::from(self.sizes[1])).next_multiple_of(4);
        sums.saturating_mul(u64::from(self.batch) * self.input.sum().size() as u64)
    }

    /// The workspace that `plan` needs.
    pub(crate) fn workspace_bytes(&self, plan: &Plan) -> u64 {
        let parts = if plan.parts > 1 { u64::from(plan.parts) * self.part_bytes() } else { 0 };
        self.copied_bytes(plan) + parts
    }

    /// Whether threads that each take four lines of the long input, whole, would read it once and
    /// side by side.
    fn is_narrow(&self) -> bool {
        let [m, n, k] = self.sizes;
        m.min(n) <= 4 && (self.along[usize::from(m < n)] == Along::Outer || k <= 32)
    }
}

impl Plan {
    /// The kernel's axis for the problem's m or n, which are 0 and 1; or the other way round.
    pub(crate) fn axis(&self, axis: usize) -> usize {
        axis ^ usize::from(self.mirrored)
    }

    /// The threads down one of `Flat`'s bands.
    pub(crate) fn band(&self) -> u32 {
        self.tiles[0].div_ceil(self.groups_per_layer)
    }

    /// The same plan in at most `parts`, each of whole steps so that it starts on a run.
    pub(crate) fn split(self, parts: u32) -> Self {
        let (depth, step) = (self.part_depth, self.kernel.tile()[2]);
        let part_depth = depth.div_ceil(parts).next_multiple_of(step);
        if part_depth >= depth {
            return self;
        }
        Self { parts: depth.div_ceil(part_depth), part_depth, ..self }
    }

    /// The kernel that multiplies, and the one that adds up the parts. The last has the epilogue.
    pub(crate) fn kernels(&self) -> (Kernel, Option<Kernel>) {
        if self.parts == 1 {
            return (self.kernel, None);
        }
        let gather =
            Kernel { fused: self.kernel.fused, ..Kernel::gather(self.kernel.input, self.parts) };
        (Kernel { fused: None, ..self.kernel }, Some(gather))
    }

    pub(crate) fn groups(&self) -> u64 {
        u64::from(self.groups_per_layer) * u64::from(self.layers) * u64::from(self.parts)
    }
}

/// Such as `tiled_64x32x16x4x4x1 in 3 parts`.
impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.kernel.method.name())?;
        if self.mirrored {
            f.write_str(" mirrored")?;
        }
        if self.realigned != [false; 2] {
            f.write_str(" realigned")?;
        }
        if self.parts > 1 { write!(f, " in {} parts", self.parts) } else { Ok(()) }
    }
}
