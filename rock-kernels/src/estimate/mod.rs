//! The model of the time that a plan takes.
//!
//! Workgroups are dealt evenly to the compute units. A unit's time is the latency of each round of
//! resident workgroups, which they share, plus the arithmetic of each workgroup, which they do
//! not. That overlaps, though never wholly, with the time it takes to move the matrices.

mod caches;
mod traffic;

use crate::catalog::{Along, Method, Row, Table};
use crate::plan::{Plan, Problem};

/// The power of the norm in which arithmetic and traffic add up: the higher, the more they overlap.
fn overlap(units: u32, row: &Row, plan: &Plan) -> f32 {
    if row.method.is_tiled() {
        // A workgroup's stores hide only behind the arithmetic of others.
        return row.resident.min(4) as f32;
    }
    // These fetch nothing ahead, and the waves of the first round all wait at the same time.
    let rounds = plan.groups().div_ceil(u64::from(units * row.resident));
    4.0 - 2.0 / rounds as f32
}

impl Problem {
    pub(crate) fn nanoseconds(&self, table: &Table, units: u32, row: &Row, plan: &Plan) -> f32 {
        let ([m, n, _], batch) = (self.sizes.map(|size| size as f32), self.batch as f32);
        let per_byte = 1.0 / (table.bandwidth * units as f32);
        let read = self.read_bytes(plan);
        let moved = match table.caches {
            Some(caches) => caches.moved_bytes(self, table, units, row, plan),
            None => self.moved_bytes(table, plan),
        };
        let (traffic, computing) =
            (moved * per_byte, self.computing(table, units, row, plan, read));

        let (longer, shorter) = (computing.max(traffic), computing.min(traffic));
        let mut total = match table.caches {
            // The first round also waits for its instructions to be fetched.
            Some(_) => {
                let power = overlap(units, row, plan);
                longer * (1.0 + (shorter / longer).powf(power)).powf(1.0 / power)
                    + 1.5 * row.cost.start
            }
            None => longer + table.exposed * shorter,
        };
        if plan.parts > 1 {
            let part = m * n * batch * self.input.sum().size() as f32;
            total += table.second_launch + table.gathering * plan.parts as f32 * part * per_byte;
        }
        if plan.realigned != [false; 2] {
            // A copy that transposes writes a piece of a line at a time.
            let passes = |side: usize, along| if along == self.along[side] { 1.8 } else { 4.8 };
            let copied =
                |side| self.copy(plan, side).map(|it| passes(side, it.along) * it.bytes as f32);
            total += table.second_launch + (0..2).filter_map(copied).sum::<f32>() * per_byte;
        }
        total
    }

    /// The busiest unit's time, if memory had no limit of bandwidth. So many bytes are `read`.
    fn computing(&self, table: &Table, units: u32, row: &Row, plan: &Plan, read: f32) -> f32 {
        let (cost, method) = (&row.cost, row.method);
        let groups = plan.groups().div_ceil(units.into());
        let rounds = groups.div_ceil(row.resident.into()) as f32;
        let step_depth = method.tile(self.input)[2];
        let (whole, rest) = (plan.part_depth / step_depth, plan.part_depth % step_depth);
        let ends = if let Method::Shallow { .. } | Method::Flat { .. } = method {
            rest.count_ones()
        } else {
            rest.min(1)
        };
        let steps = rounds * (whole + ends) as f32;
        let padded = plan.part_depth.next_multiple_of(self.grain(table, method));
        let penalty = self.penalty(table, row, plan, rounds);
        // Where runs must be aligned, an odd end is copied by elements. This is in steps.
        let is_waved = matches!(method, Method::WaveTiled { .. });
        let has_slow_end = is_waved && rest > 0 && table.runs_need_alignment;
        let end = if has_slow_end { 0.85 * (cost.by_elements - penalty) } else { 0.0 };

        let latency = match method {
            // Its workgroups start only once.
            Method::Hopper { .. } => cost.start + steps * cost.wait,
            _ if is_waved => rounds * cost.start + (steps * penalty + rounds * end) * cost.wait,
            _ => rounds * cost.start + steps * cost.wait,
        };
        // The copy engine is slow, and at times very slow, on lines that are shorter than its boxes.
        let is_short = |side: usize| {
            plan.kernel.along.is_some_and(|it| it[side] == Along::Outer)
                && (self.sizes[side] as usize) < 128 / self.input.size()
        };
        let delay = if matches!(method, Method::Hopper { .. }) && (0..2).any(is_short) {
            90.0
        } else {
            0.0
        };
        let work =
            padded as f32 / step_depth as f32 * (penalty * cost.work + delay) + end * cost.work;
        let arithmetic = groups as f32 * (cost.finish * self.finishing(table, plan) + work);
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

    /// What `method` rounds the depth up to a multiple of.
    fn grain(&self, table: &Table, method: Method) -> u32 {
        match method {
            // It reads whole runs along the depth, and each slice multiplies two lines at a time.
            Method::Tiled { each: [rows, columns], slices, pack, .. }
                if table.skips_padding && rows * columns <= 32 =>
            {
                let run = if self.along.contains(&Along::Depth) { 4 } else { 1 };
                pack * run.max(2 * slices)
            }
            _ => method.grain(self.input),
        }
    }

    /// The factor on writing a tile, for how C lies and how little of the tile it may fill.
    fn finishing(&self, table: &Table, plan: &Plan) -> f32 {
        let is_aligned = match plan.parts {
            1 => self.has_aligned_output,
            _ => (self.sizes[0] as usize * self.input.sum().size()).is_multiple_of(16),
        };
        let (method, tile) = (plan.kernel.method, plan.kernel.tile());
        let filled = |axis: usize, length: u32| {
            (self.sizes[plan.axis(axis)] as f32 / length as f32).min(1.0)
        };
        let share = (filled(0, tile[0]) * filled(1, tile[1] / method.cluster())).sqrt();
        let is_ragged = !is_aligned || plan.mirrored;
        match method {
            // An edge sends the whole tile through shared memory.
            Method::Tiled { .. } if is_ragged || share < 1.0 => table.ragged_finish,
            Method::Shallow { .. } | Method::Flat { .. } => 1.0,
            // Its lanes must then store what the copy engine would have.
            Method::Hopper { .. } if is_ragged => 2.1 * table.ragged_finish * share,
            _ if is_ragged => table.ragged_finish * share,
            _ => share,
        }
    }

    /// The factor on a step's work for the way in which the inputs lie, over so many `rounds` of workgroups.
    fn penalty(&self, table: &Table, row: &Row, plan: &Plan, rounds: f32) -> f32 {
        let most = row.cost.by_elements;
        match row.method {
            // Its threads copy an element at a time, and small teams share out little of that.
            Method::Staged { .. } => {
                1.0 + most * plan.tiles.iter().map(|&it| 1.0 / it as f32).sum::<f32>()
            }
            // A load along the outer axis serves one depth. One along the depth serves a step, but its
            // lanes may each meet a line of the cache.
            Method::Shallow { tile: [m, _, depth], each } => {
                let spread = (self.sizes[2] as f32 * self.input.size() as f32 / 128.0).min(1.0);
                let lanes = [self.sizes[0].min(m / each[0]), 32 / (m / each[0])];
                let of_side = |side: usize| match self.along[side] {
                    Along::Outer => each[side] as f32,
                    Along::Depth => {
                        let lines = (lanes[side] as f32 * spread).max(1.0);
                        each[side] as f32 * most * lines / depth as f32
                    }
                };
                (of_side(0) + of_side(1)) / (each[0] + each[1]) as f32
            }
            Method::Hopper { tile: [m, n], cluster, .. } => {
                let [of_a, of_b] = [m / cluster, n].map(|lines| lines as f32);
                let straddling = of_a * self.straddling(plan, 0) + of_b * self.straddling(plan, 1);
                1.0 + (most - 1.0) * straddling / (of_a + of_b)
            }
            // A load along the outer axis serves one depth, and one along the depth 16 bytes of a line.
            Method::Flat { each, .. } => {
                let loads = |side: usize| match self.along[side] {
                    Along::Outer => each[2],
                    Along::Depth => each[side] * (each[2] * self.input.size() as u32).div_ceil(16),
                };
                1.0 + (most - 1.0) * (loads(0) + loads(1)) as f32 / (2 * each[2]) as f32
            }
            _ if self.reads_runs(table, plan, rounds) => 1.0,
            Method::WaveTiled { .. } if table.runs_need_alignment && self.has_words() => {
                1.0 + 0.2 * (most - 1.0)
            }
            _ => most,
        }
    }

    /// Whether narrow elements can be copied by words, as `multiply_unaligned` of wave_tiled.h asks.
    fn has_words(&self) -> bool {
        let is_turned = self.input.size() == 1 && self.along.contains(&Along::Outer);
        let length =
            |side: usize| self.sizes[if self.along[side] == Along::Outer { side } else { 2 }];
        let are_whole =
            (0..2).all(|side| (length(side) as usize * self.input.size()).is_multiple_of(4));
        self.input.size() < 4 && !is_turned && are_whole && self.alignment.iter().all(|&it| it >= 4)
    }

    /// From 0 to 1: the lines of A or B may straddle those of the cache, and worse, its sectors.
    fn straddling(&self, plan: &Plan, side: usize) -> f32 {
        match self.alignment_in(plan, side) {
            128.. => 0.0,
            32.. => 0.5,
            _ => 1.0,
        }
    }

    /// That of A or B, or of the copy that `plan` reads.
    fn alignment_in(&self, plan: &Plan, side: usize) -> u32 {
        let of_pitch =
            |pitch: u32| 1 << (pitch.wrapping_mul(self.input.size() as u32) | 128).trailing_zeros();
        self.copy(plan, side).map_or(self.alignment[side], |copy| of_pitch(copy.pitch))
    }

    fn reads_runs(&self, table: &Table, plan: &Plan, rounds: f32) -> bool {
        let (method, size) = (plan.kernel.method, self.input.size() as u32);
        let is_waved = matches!(method, Method::WaveTiled { .. });
        (0..2).all(|side| {
            let by_outer = self.along[side] == Along::Outer;
            // Bytes along the outer axis are transposed in fours.
            let run = if is_waved && by_outer && size == 1 { 4 } else { method.run(self.input) };
            let is_cut = match is_waved && !table.runs_need_alignment {
                // It steps back from the edge, if there is room.
                true => self.sizes[side] < 4,
                false => !self.sizes[side].is_multiple_of(run),
            };
            // An edge that cuts a run slows only the tiles along it, which later rounds hide.
            let tiles = plan.tiles[plan.axis(side)];
            let is_hidden = method.is_tiled() && tiles > 2 && rounds > 1.0;
            let is_aligned = self.alignment_in(plan, side) >= (run * size).min(16);
            (is_aligned || !table.runs_need_alignment) && (!by_outer || !is_cut || is_hidden)
        })
    }
}
