//! The model of the time that a plan takes.
//!
//! Workgroups are dealt evenly to the compute units. A unit's time is the latency of each round of
//! resident workgroups, which they share, plus the arithmetic of each workgroup, which they do
//! not. That overlaps, though never wholly, with the time it takes to move the matrices once.

use crate::catalog::{Along, Method, Row, Table};
use crate::plan::{Plan, Problem};

impl Problem {
    pub(crate) fn nanoseconds(&self, table: &Table, units: u32, row: &Row, plan: &Plan) -> f32 {
        let ([m, n, k], batch) = (self.sizes.map(|size| size as f32), self.batch as f32);
        let (size, per_byte) = (self.input.size() as f32, 1.0 / (table.bandwidth * units as f32));
        // A streaming kernel reads its long input again for each tile of columns, often from the cache.
        let is_streaming = matches!(row.method, Method::Streaming { .. });
        let again =
            if is_streaming { 0.4 * (plan.tiles[1] - 1) as f32 * m.max(n) * k } else { 0.0 };
        let read = (m * k + n * k + again) * size * batch;
        let traffic = (read + m * n * size * batch) * per_byte;
        let computing = self.computing(table, units, row, plan, read);

        let mut total = computing.max(traffic) + 0.1 * computing.min(traffic);
        if plan.parts > 1 {
            let part = m * n * batch * self.input.sum().size() as f32;
            total += table.second_launch + table.gathering * plan.parts as f32 * part * per_byte;
        }
        if plan.realigned != [false; 2] {
            total += table.second_launch + 2.1 * self.copied_bytes(plan) as f32 * per_byte;
        }
        total
    }

    /// The busiest unit's time, if memory had no limit of bandwidth. So many bytes are `read`.
    fn computing(&self, table: &Table, units: u32, row: &Row, plan: &Plan, read: f32) -> f32 {
        let (cost, method) = (&row.cost, row.method);
        let groups = plan.groups().div_ceil(units.into());
        let rounds = groups.div_ceil(row.resident.into()) as f32;
        let step_depth = method.tile(self.input)[2];
        let steps = rounds * plan.part_depth.div_ceil(step_depth) as f32;
        let padded = plan.part_depth.next_multiple_of(method.grain(self.input));
        let penalty = self.penalty(table, row, plan, rounds);

        let latency = match method {
            // Its workgroups start only once.
            Method::Hopper { .. } => cost.start + steps * cost.wait,
            Method::WaveTiled { .. } => rounds * cost.start + steps * cost.wait * penalty,
            _ => rounds * cost.start + steps * cost.wait,
        };
        let is_aligned = match plan.parts {
            1 => self.has_aligned_output,
            _ => (self.sizes[0] as usize * self.input.sum().size()).is_multiple_of(16),
        };
        let finish =
            cost.finish * if is_aligned && !plan.mirrored { 1.0 } else { table.ragged_finish };
        let arithmetic =
            groups as f32 * (finish + padded as f32 / step_depth as f32 * cost.work * penalty);
        // A ring has all but one of its stages in flight.
        let starved = match (method, table.cache) {
            (
                Method::Hopper { stages, .. } | Method::WaveTiled { stages, .. },
                Some((bytes, far)),
            ) if read > bytes => steps * far / (stages - 1) as f32,
            _ => 0.0,
        };
        (latency + arithmetic).max(starved)
    }

    /// The factor on a step's work for the way in which the inputs lie, over so many `rounds` of workgroups.
    fn penalty(&self, table: &Table, row: &Row, plan: &Plan, rounds: f32) -> f32 {
        let most = row.cost.by_elements;
        match row.method {
            // Its threads copy an element at a time, and small teams share out little of that.
            Method::Staged { .. } => {
                1.0 + most * plan.tiles.iter().map(|&it| 1.0 / it as f32).sum::<f32>()
            }
            // The engine is slower on lines that straddle those of the cache, and more so its sectors.
            Method::Hopper { tile: [m, n], cluster, .. } => {
                let straddling = |side| match self.alignment_in(plan, side) {
                    128.. => 0.0,
                    32.. => 0.5,
                    _ => 1.0,
                };
                let [of_a, of_b] = [m / cluster, n].map(|lines| lines as f32);
                1.0 + (most - 1.0) * (of_a * straddling(0) + of_b * straddling(1)) / (of_a + of_b)
            }
            _ if self.reads_runs(table, plan, rounds) => 1.0,
            _ => most,
        }
    }

    /// That of A or B, or of the copy that `plan` reads.
    fn alignment_in(&self, plan: &Plan, side: usize) -> u32 {
        let of_pitch =
            |pitch: u32| 1 << (pitch.wrapping_mul(self.input.size() as u32) | 128).trailing_zeros();
        self.copy(plan, side).map_or(self.alignment[side], |copy| of_pitch(copy.pitch))
    }

    fn reads_runs(&self, table: &Table, plan: &Plan, rounds: f32) -> bool {
        let run = plan.kernel.method.run(self.input);
        let cut =
            |side: usize| self.along[side] == Along::Outer && !self.sizes[side].is_multiple_of(run);
        // An edge that cuts a run slows only the tiles along it, which later rounds hide.
        let tiles = |side: usize| plan.tiles[side ^ usize::from(plan.mirrored)];
        let is_tiled = plan.kernel.method.is_tiled();
        let slows = |side: usize| cut(side) && !(is_tiled && tiles(side) > 2 && rounds > 1.0);
        let least = (run * self.input.size() as u32).min(16);
        let aligned = (0..2).all(|side| self.alignment_in(plan, side) >= least);
        (aligned || !table.runs_need_alignment) && !slows(0) && !slows(1)
    }
}
