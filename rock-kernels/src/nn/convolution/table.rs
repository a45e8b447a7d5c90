//! The tiles that each kind of device has for convolutions, and what each costs there.
//!
//! A tile's first side follows the output's fastest axis. Every type has the plain tiles, since all
//! are widened to `f32` on their way into shared memory. The last is a small one that suits any
//! problem tolerably.

use rock_core::Target;
use rock_hip::Arch;

use crate::DataType;
use crate::catalog::nvidia::waves;
use crate::catalog::{Row, Table, amd, nvidia, tiled};

pub(super) fn table_for(arch: &Arch, data: DataType) -> Table {
    match arch.sm() {
        Some(sm) => {
            let mut rows = nvidia_rows();
            let has_matrix_instructions = sm == 90 && data == DataType::F32;
            rows.retain(|row| has_matrix_instructions || !row.method.uses_matrix_instructions());
            Table { rows, ..nvidia::table(sm, data) }
        }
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
/// H200, in both layouts at batches of 1, 6 and 32.
#[rustfmt::skip]
fn nvidia_rows() -> Vec<Row> {
    let row = |method, resident, cost| Row::new(method, None, resident, cost);
    vec![
        row(waves([64, 64, 16], [32, 32], 1, 4),     3, [1794., 160., 225.,   0., 1.19]),
        row(waves([32, 128, 16], [32, 32], 1, 4),    3, [1768., 167., 232.,   0., 1.08]),
        row(waves([64, 32, 32], [32, 16], 1, 3),     4, [1144., 147., 247.,   0., 1.52]),
        row(waves([32, 64, 32], [16, 32], 1, 3),     4, [1037., 263., 218.,  92., 1.30]),
        row(waves([32, 32, 32], [16, 16], 1, 3),     4, [ 568., 235.,  99.,  52., 1.68]),
        row(waves([32, 32, 64], [32, 32], 4, 3),     2, [ 751., 299., 162., 107., 1.45]),
        row(tiled([64, 128, 16], [8, 8], 2),         2, [ 498.,  50., 665., 1278., NEVER]),
        row(tiled([128, 64, 8], [8, 8], 1),          3, [1871.,  93., 329.,   0., 1.18]),
        row(tiled([64, 128, 8], [8, 8], 1),          3, [2145.,  84., 333.,   0., 1.12]),
        row(tiled([64, 64, 16], [8, 8], 2),          3, [1311., 125., 315., 309., 1.24]),
        row(tiled([64, 32, 32], [8, 8], 4),          3, [ 699., 124., 319., 377., 1.66]),
        row(tiled([32, 16, 64], [4, 4], 4),          4, [ 712.,  97., 240.,   0., 1.70]),
        row(tiled([64, 32, 16], [4, 4], 1),          4, [ 541.,  93., 214.,  19., 1.29]),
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
