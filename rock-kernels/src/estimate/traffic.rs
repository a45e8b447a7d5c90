//! The bytes that a plan moves, as if each came from memory.

use crate::catalog::{Along, Method, Table};
use crate::plan::{Plan, Problem};
use crate::{DataType, Types};

impl Problem {
    /// Of A and B. A streaming kernel reads its long input again for each tile of columns, often from the cache.
    pub(super) fn read_bytes(&self, plan: &Plan) -> f32 {
        let [m, n, k] = self.sizes.map(|size| size as f32);
        let is_streaming = matches!(plan.kernel.method, Method::Streaming { .. });
        let again =
            if is_streaming { 0.4 * (plan.tiles[1] - 1) as f32 * m.max(n) * k } else { 0.0 };
        (m * k + n * k + again) * self.input.size() as f32 * self.batch as f32
    }

    /// The usual type of C.
    pub(super) fn output(&self) -> DataType {
        Types::usual(self.input).output()
    }

    /// For a table that does not describe its [`Caches`](crate::catalog::Caches).
    pub(super) fn moved_bytes(&self, table: &Table, plan: &Plan) -> f32 {
        let read = self.read_bytes(plan);
        let elements = self.sizes[0] as f32 * self.sizes[1] as f32 * self.batch as f32;
        (read + elements * self.output().size() as f32 + self.wasted_bytes(table, plan, read))
            .max(table.rereading * self.cached_bytes(plan))
    }

    /// Tiles that are narrower than a line of the cache fetch some of it twice, unless it stays there.
    fn wasted_bytes(&self, table: &Table, plan: &Plan, read: f32) -> f32 {
        let (side, size) = (plan.axis(0), self.input.size() as f32);
        let is_narrow = plan.kernel.method.uses_matrix_instructions()
            && self.along[side] == Along::Outer
            && plan.tiles[0] > 1
            && plan.kernel.tile()[0] as f32 * size < 128.0;
        if !is_narrow || table.cache.is_none_or(|(bytes, _)| read <= bytes) {
            return 0.0;
        }
        let bytes = self.sizes[side] as f32 * self.sizes[2] as f32 * size * self.batch as f32;
        0.5 * self.straddling(plan, side) * bytes
    }

    /// What all the tiles ask of the cache, where matrix instructions are so fast that it may bind them.
    fn cached_bytes(&self, plan: &Plan) -> f32 {
        if !plan.kernel.method.uses_matrix_instructions() {
            return 0.0;
        }
        let lines = |side: usize| {
            let passes = plan.tiles[plan.axis(1 - side)] as f32;
            self.sizes[side] as f32 * passes * (1.0 + self.straddling(plan, side))
        };
        (lines(0) + lines(1)) * self.sizes[2] as f32 * self.input.size() as f32 * self.batch as f32
    }
}
