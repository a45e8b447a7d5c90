//! The tensor maps through which Hopper's kernel reads and writes.

use bytemuck::{Pod, Zeroable};
use rock_hip::Device;
use rock_hip::library::{TensorMap, Tiling};

use crate::arguments::{Arguments, Operand};
use crate::catalog::{Along, Kernel};
use crate::{DataType, Result};

/// `Maps` of hopper.h.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Maps {
    /// Each has whole boxes, and then those at the edge.
    a: [TensorMap; 2],
    b: [TensorMap; 2],
    d: TensorMap,
    has_d: u32,
    /// Fills the size up to a multiple of a map's alignment.
    unused: [u32; 15],
}

impl Maps {
    pub(super) fn new(device: Device, kernel: &Kernel, product: &Arguments) -> Result<Self> {
        let ([m, n, k], [height, width, depth]) = (product.sizes, kernel.tile());
        let (along, cluster) = (kernel.along.expect("it reads A and B"), kernel.method.cluster());
        let input = |operand, along, [outer, in_tile]: [u32; 2], sharers: u32| {
            let (sides, all_lines, lines) = match along {
                Along::Outer => {
                    ([outer, k], k.next_multiple_of(kernel.method.grain(kernel.input)), depth)
                }
                Along::Depth => ([k, outer], outer, in_tile),
            };
            let map =
                |lines| tiling(operand, kernel.input, sides, product.batch, lines).map(device);
            let (whole, left) = (map(lines / sharers)?, all_lines % (lines / sharers));
            Result::<_>::Ok([whole, if left == 0 { whole } else { map(left)? }])
        };
        let mut maps = Self {
            a: input(product.a, along[0], [m, height], cluster)?,
            b: input(product.b, along[1], [n, width / cluster], 1)?,
            ..Self::zeroed()
        };

        let output = if product.narrow_output != 0 { kernel.input } else { kernel.input.sum() };
        let mut d = product.d;
        if product.parts > 1 {
            d.stride = product.stride_part;
        }
        // The engine stores 16 bytes at a time, even where that passes the end of a column.
        if product.beta.is_zero() && d.has_aligned_columns(output, m) && d.suits_maps(output) {
            maps.d = tiling(d, output, [m, n], product.batch * product.parts, 16).map(device)?;
            maps.has_d = 1;
        }
        Ok(maps)
    }
}

fn tiling(
    operand: Operand,
    of: DataType,
    [length, lines]: [u32; 2],
    batch: u32,
    box_lines: u32,
) -> Tiling {
    let (size, matrices) = (of.size() as u64, if operand.stride == 0 { 1 } else { batch });
    Tiling {
        address: operand.address,
        lengths: [u64::from(length) * size, lines.into(), matrices.into()],
        // A distance of 0 is along an axis of length 1.
        pitches: [operand.ld, operand.stride].map(|distance| (distance as u64 * size).max(16)),
        box_lines,
    }
}
