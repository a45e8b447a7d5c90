//! The tiles that each kind of device has for convolutions, and what each costs there.
//!
//! A tile's first side follows the output's fastest axis. Every type has the same tiles, since all
//! are widened to `f32` on their way into shared memory. The last is a small one that suits any
//! problem tolerably.

use rock_core::Target;
use rock_hip::Arch;

use crate::DataType;
use crate::catalog::{Row, Table, amd, nvidia, tiled};

pub(super) fn table_for(arch: &Arch, data: DataType) -> Table {
    match arch.sm() {
        Some(sm) => Table { rows: nvidia_rows(), ..nvidia::table(sm, data) },
        None => amd_table(arch.target_id().map(|id| id.target()), data),
    }
}

/// The `by_elements` of a tile whose registers hold no windows of single elements.
const NEVER: f32 = f32::INFINITY;

/// Whether `row` has a kernel that reads by quads, or else by elements.
pub(super) fn serves(row: &Row, quads: bool) -> bool {
    quads || row.cost.by_elements < NEVER
}

/// Method, resident, then start, wait, work, finish and by_elements.
///
/// The costs are a least-squares fit of the model to `cargo bench --bench conv -- --tune` on an
/// H200, in both layouts at batches of 1 and 32.
#[rustfmt::skip]
fn nvidia_rows() -> Vec<Row> {
    let row = |method, resident, cost| Row::new(method, None, resident, cost);
    vec![
        row(tiled([128, 128, 16], [8, 8], 1), 2, [3774., 211., 1211.,    0., NEVER]),
        row(tiled([64, 128, 16], [8, 8], 2),  2, [3650.,  54.,  648.,  231., NEVER]),
        row(tiled([128, 64, 8], [8, 8], 1),   3, [3719., 110.,  332.,    0., 1.19]),
        row(tiled([64, 128, 8], [8, 8], 1),   3, [3908.,  99.,  327.,    0., 1.16]),
        row(tiled([64, 64, 16], [8, 8], 2),   3, [3476.,  74.,  329.,    0., 1.30]),
        row(tiled([64, 32, 32], [8, 8], 4),   3, [2453., 112.,  323.,   53., 1.76]),
        row(tiled([32, 16, 64], [4, 4], 4),   4, [1532., 118.,  234.,    0., 1.73]),
        row(tiled([64, 32, 16], [4, 4], 1),   4, [1560., 102.,  205.,  184., 1.36]),
    ]
}

/// These fit in 128 registers, so that two waves share each of GCN's SIMDs.
fn amd_table(target: Option<&Target>, data: DataType) -> Table {
    // A window takes more registers than a matrix's line, and GCN has none to spare for 64 sums.
    let large = match target.map_or(32, Target::wave_size) {
        64 => tiled([128, 64, 16], [8, 4], 1),
        _ => tiled([128, 128, 8], [8, 8], 1),
    };
    let (middle, small) = (tiled([64, 64, 8], [8, 4], 1), tiled([32, 32, 16], [4, 4], 1));
    amd::table_of(target, data, &[(large, None, 2), (middle, None, 4), (small, None, 6)])
}
