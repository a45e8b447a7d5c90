//! Keeping every compute unit busy in a product's last round of workgroups.
//!
//! Where the tiles do not divide evenly among the units, the product is cut in two. The head has
//! whole rounds of large tiles. The tail gets a plan of its own, with split-K or smaller tiles. This
//! is stream-K's gain, but no workgroup waits for another, so it needs no atomics and no promise
//! that workgroups run together.

use std::fmt;

use crate::Result;
use crate::catalog::Table;
use crate::plan::{Plan, Problem};

/// One or two plans, or whatever has been made of each.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Schedule<P = Plan> {
    pub(crate) head: P,
    pub(crate) tail: Option<(Cut, P)>,
    /// The workspace that they use, one after the other.
    pub(crate) bytes: u64,
    /// What the model expects.
    pub(crate) nanoseconds: f32,
}

/// Where a product is cut.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cut {
    /// Of m, n, k and the batch.
    pub(crate) axis: usize,
    pub(crate) at: u32,
}

impl Problem {
    /// The schedule of least estimated time on a device of `units`, with `room` bytes of workspace.
    pub(crate) fn best_schedule(&self, table: &Table, units: u32, room: u64) -> Result<Schedule> {
        let (plan, time) = self.best_plan(table, units, room)?;
        let mut best = self.uncut(plan, time);
        // A shorter product cannot win back a second launch.
        if time > 8.0 * table.second_launch {
            // The model errs by a few percent, and most cuts that promise no more turn out to lose.
            let limit = 0.96 * time;
            self.for_each_cut(table, units, room, limit, |schedule| {
                if schedule.nanoseconds < best.nanoseconds.min(limit) {
                    best = schedule;
                }
            });
        }
        Ok(best)
    }

    pub(crate) fn uncut(&self, head: Plan, nanoseconds: f32) -> Schedule {
        Schedule { head, tail: None, bytes: self.workspace_bytes(&head), nanoseconds }
    }

    /// Calls `weigh` with each schedule of two plans that might take less than `limit`.
    pub(crate) fn for_each_cut(
        &self,
        table: &Table,
        units: u32,
        room: u64,
        limit: f32,
        mut weigh: impl FnMut(Schedule),
    ) {
        let units = units.max(1);
        for row in table.rows.iter().filter(|row| row.method.is_tiled()) {
            let Some(whole) = self.plan(row, false) else { continue };
            let ([height, width, _], groups) = (whole.kernel.tile(), whole.groups());
            let in_whole_rounds = groups - groups % u64::from(units);
            let axes =
                [(0, whole.tiles[0], height), (1, whole.tiles[1], width), (3, self.batch, 1)];
            for (axis, count, each) in axes {
                let kept = (in_whole_rounds / (groups / u64::from(count))) as u32;
                if kept == 0 || kept == count {
                    continue;
                }
                let cut = Cut { axis, at: kept * each };
                let [first, rest] = self.halves(cut);
                let Some(head) = first.plan(row, false) else { continue };
                let time = first.nanoseconds(table, units, row, &head);
                // The tail is no faster than the head, for its size.
                if time * self.length(axis) as f32 / cut.at as f32 + table.second_launch > limit {
                    continue;
                }
                let Ok((tail, more)) = rest.best_plan(table, units, room) else { continue };
                let (bytes, nanoseconds) =
                    (rest.workspace_bytes(&tail), time + table.second_launch + more);
                weigh(Schedule { head, tail: Some((cut, tail)), bytes, nanoseconds });
            }
        }
    }

    fn length(&self, axis: usize) -> u32 {
        *self.sizes.get(axis).unwrap_or(&self.batch)
    }

    /// A cut falls between tiles or matrices, so both halves keep the alignment.
    pub(crate) fn halves(&self, Cut { axis, at }: Cut) -> [Self; 2] {
        [at, self.length(axis) - at].map(|length| {
            let mut half =
                Self { whole_over_own: self.length(axis) as f32 / length as f32, ..*self };
            *half.sizes.get_mut(axis).unwrap_or(&mut half.batch) = length;
            half
        })
    }
}

impl Schedule {
    pub(crate) fn try_map<P>(self, make: impl Fn(Plan) -> Result<P>) -> Result<Schedule<P>> {
        let Self { head, tail, bytes, nanoseconds } = self;
        let tail = tail.map(|(cut, plan)| make(plan).map(|made| (cut, made))).transpose()?;
        Ok(Schedule { head: make(head)?, tail, bytes, nanoseconds })
    }
}

impl fmt::Display for Schedule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.head.fmt(f)?;
        let Some((Cut { axis, at }, tail)) = self.tail else { return Ok(()) };
        write!(f, " up to {} = {at} then {tail}", ["m", "n", "k", "batch"][axis])
    }
}
