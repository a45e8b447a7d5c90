//! Choosing a kernel, and how far to split the depth, from a model of the time each would take.
//!
//! A tiled kernel is the matrix product's, and so is its model: workgroups are dealt evenly to the
//! compute units, so a last round that leaves most of them idle costs as much as a full one.

use super::kernel::{Kernel, STRIP};
use super::sizes::Sizes;
use super::table::serves;
use crate::catalog::{Along, Row, Table};
use crate::nn::Layout;
use crate::plan::{LEAST_PART_DEPTH, MOST_LAYERS, Problem};

const MOST_PARTS: u32 = 64;

/// Every plan has a workspace of its own, so none may ask for much.
const MOST_WORKSPACE_BYTES: usize = 32 << 20;

/// One way to compute a convolution.
#[derive(Clone, Copy, Debug)]
pub(super) struct Choice {
    pub(super) kernel: Kernel,
    /// The grid is `workgroups` by `parts` by `layers`.
    pub(super) workgroups: u32,
    pub(super) parts: u32,
    pub(super) layers: u32,
    pub(super) part_depth: u32,
    /// What the model expects.
    pub(super) nanoseconds: f32,
}

/// A convolution on a device with so many compute `units`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Model<'a> {
    pub(super) sizes: &'a Sizes,
    pub(super) table: &'a Table,
    pub(super) units: u32,
}

impl Model<'_> {
    /// The choice of least estimated time.
    pub(super) fn best(&self) -> Choice {
        let tiled = self.table.rows.iter().flat_map(|row| self.splits(row));
        let faster = |a: Choice, b: Choice| if b.nanoseconds < a.nanoseconds { b } else { a };
        tiled.fold(self.direct(), faster)
    }

    /// A choice that serves any addresses. It is seldom needed, so all plans share its kernel.
    pub(super) fn unaligned(&self) -> Choice {
        let tiled = self.table.rows.last().and_then(|row| self.tiled(row, false, 1));
        tiled.unwrap_or_else(|| self.direct())
    }

    /// The choices with `row` that are worth considering, from the fewest parts to the most.
    pub(super) fn splits(&self, row: &Row) -> Vec<Choice> {
        let sizes = self.sizes;
        let quads = sizes.suits_quads(row.method.tile(sizes.data)[2]);
        let room = MOST_WORKSPACE_BYTES / size_of::<f32>() / sizes.part_pitch() as usize;
        let most = (sizes.depth() / LEAST_PART_DEPTH).min(room as u32).clamp(1, MOST_PARTS);
        let mut all: Vec<_> =
            (1..=most).filter_map(|parts| self.tiled(row, quads, parts)).collect();
        all.dedup_by_key(|choice| choice.parts);
        all
    }

    /// `row` on at most `parts` of the depth, if it reads that way and a grid holds that much.
    pub(super) fn tiled(&self, row: &Row, quads: bool, parts: u32) -> Option<Choice> {
        if !serves(row, quads) {
            return None;
        }
        let sizes = self.sizes;
        // Its lanes would each read an element from a cache line of its own.
        let is_scattered = !quads && sizes.layout == Layout::Nhwc && sizes.input[1] > 8;
        // `WindowElements` has 16 bits for a filter's rows, and as many for its columns.
        let is_too_wide = !quads && sizes.window.size.iter().any(|&side| side > 16);
        if (is_scattered || is_too_wide) && row.method.uses_matrix_instructions() {
            return None;
        }
        // Described like this, the product's model charges nothing more for its way of reading.
        let product = Problem::new(sizes.data, sizes.product(), sizes.groups, [Along::Depth; 2]);
        let mut row = *row;
        row.cost.work *= if quads { 1.0 } else { row.cost.by_elements };
        let plan =
            product.plan(&row, false).filter(|plan| plan.layers <= MOST_LAYERS)?.split(parts);
        Some(Choice {
            kernel: Kernel::tiled(&row, sizes.layout, quads),
            workgroups: plan.groups_per_layer,
            parts: plan.parts,
            layers: plan.layers,
            part_depth: plan.part_depth,
            nanoseconds: product.nanoseconds(self.table, self.units.max(1), &row, &plan),
        })
    }

    /// The direct kernel, which serves every convolution. Its costs are estimates, never timed.
    pub(super) fn direct(&self) -> Choice {
        /// A thread's work for each tap and at its end, in a tiled kernel's multiply-adds.
        const WORK: [f32; 2] = [80.0, 160.0];
        /// Nanoseconds for which it waits at the same two, together with its unit's other threads.
        const WAIT: [f32; 2] = [150.0, 1000.0];
        const RESIDENT: u32 = 8;

        let (sizes, kernel, units) = (self.sizes, Kernel::Direct, self.units.max(1));
        let [batch, channels, height, width] = sizes.output;
        let strips = batch * channels * height.div_ceil(STRIP) * width;
        let (workgroups, part_depth) = (strips.div_ceil(kernel.threads()), sizes.depth());

        let largest = &self.table.rows[0];
        let per_product =
            largest.cost.work / largest.method.tile(sizes.data).iter().product::<u32>() as f32;
        let total = |[each_tap, once]: [f32; 2]| each_tap * part_depth as f32 + once;
        let each_unit = workgroups.div_ceil(units);
        let arithmetic = (each_unit * kernel.threads()) as f32 * total(WORK) * per_product;
        let latency = each_unit.div_ceil(RESIDENT) as f32 * total(WAIT);
        let nanoseconds = latency + arithmetic;
        Choice { kernel, workgroups, parts: 1, layers: 1, part_depth, nanoseconds }
    }
}

impl Choice {
    pub(super) fn workspace_bytes(&self, sizes: &Sizes) -> usize {
        let parts = if self.parts > 1 { self.parts as usize } else { 0 };
        parts * sizes.part_pitch() as usize * size_of::<f32>()
    }
}
