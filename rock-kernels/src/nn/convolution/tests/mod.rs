//! What rock-miopen's sweep cannot reach: each kernel and split, whichever the model would choose.

mod case;
mod planning;
mod with_gpu;
mod with_toolchain;

use super::kernel::Kernel;
use super::table::serves;
use crate::DataType;
use crate::catalog::Table;
use crate::nn::Layout;

/// Every kernel of conv_tiled.h that a plan made from `table` can launch.
fn tiled_kernels(table: &Table) -> Vec<Kernel> {
    let plain = table.rows.iter().filter(|row| !row.method.uses_matrix_instructions());
    let all = plain.flat_map(|row| WAYS.map(|(layout, quads)| (row, layout, quads)));
    let served = all.filter(|&(row, _, quads)| serves(row, quads));
    served.map(|(row, layout, quads)| Kernel::tiled(row, layout, quads)).collect()
}

const TYPES: [DataType; 3] = [DataType::F32, DataType::F16, DataType::Bf16];

/// A layout, and whether it is read by quads.
const WAYS: [(Layout, bool); 4] =
    [(Layout::Nhwc, true), (Layout::Nhwc, false), (Layout::Nchw, true), (Layout::Nchw, false)];
