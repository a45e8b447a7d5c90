//! The launches of one plan.

use bytemuck::Zeroable;
use rock_hip::library::overlapping;
use rock_hip::{Grid, Stream};

use super::{Call, hopper};
use crate::arguments::{Arguments, Operand};
use crate::catalog::Method;
use crate::divisor::Divisor;
use crate::loaded::Prepared;
use crate::plan::{MOST_LAYERS, Plan};
use crate::{Matrices, Result};

impl Call {
    /// # Safety
    ///
    /// That of [`Call::follow`], for a plan.
    pub(crate) unsafe fn launch(
        &self,
        stream: &Stream,
        prepared: &Prepared,
        mut workspace: u64,
    ) -> Result<()> {
        let Plan { tiles, parts, part_depth, mirrored, .. } = prepared.plan;
        let [m, n, k, batch] = self.sizes.map(|size| size as u32);
        let mut whole = Arguments { sizes: [m, n, k], batch, parts, ..self.arguments };
        if let Some(realign) = prepared.realign {
            // SAFETY: the workspace has room for the plan's copies.
            [whole.a, whole.b] =
                unsafe { self.realign(stream, realign, &prepared.plan, &mut workspace) }?;
        }
        let mut product = Arguments { part_depth, tiles, ..whole };
        if mirrored {
            (product.a, product.b, product.sizes) = (whole.b, whole.a, [n, m, k]);
            product.mirrored = 1;
        }
        let (Some(add), (_, Some(gather))) = (prepared.gather, prepared.plan.kernels()) else {
            // SAFETY: the caller vouches for the matrices.
            return unsafe { multiply(stream, prepared, product) };
        };

        let quads = (m * n).div_ceil(4);
        let stride_part = i64::from(4 * quads);
        let at = Matrices::Strided(workspace as *const _);
        let partial = Operand::new(at, m as usize, stride_part * i64::from(parts));
        let sum = Arguments { a: partial, stride_part, ..whole };
        (product.c, product.d, product.stride_part) = (partial, partial, stride_part);
        (product.beta, product.narrow_output) = (Zeroable::zeroed(), 0);

        let groups = quads.div_ceil(gather.tile()[0] / 4);
        let second = Grid::new([groups, 1, batch], gather.method.threads());
        // SAFETY: the first kernel reads the inputs and writes only the workspace. The second
        // waits for it, and each element of D has one writer.
        unsafe {
            multiply(stream, prepared, product)?;
            add.launch(stream, overlapping(second, stream.device()), [&sum.sealed()])
        }
    }
}

/// # Safety
///
/// The stream may use the matrices that `product` names, and the plan was made for them.
unsafe fn multiply(stream: &Stream, prepared: &Prepared, product: Arguments) -> Result<()> {
    let Plan { kernel, parts, layers, groups_per_layer, .. } = prepared.plan;
    let (device, method) = (stream.device(), kernel.method);
    let grid = |blocks: [u32; 3]| {
        let grid = Grid::new(blocks, method.threads());
        overlapping(grid.shared_memory(method.shared_memory(kernel.input)), device)
    };
    if let Method::Hopper { cluster, .. } = method {
        let room = (device.compute_units() * kernel.resident).next_multiple_of(cluster);
        let groups = prepared.plan.groups().min(room.into()) as u32;
        let maps = hopper::Maps::new(device, &kernel, &product)?;
        // SAFETY: the maps describe the same matrices, and each element of D has one writer.
        return unsafe {
            prepared.multiply.launch(stream, grid([groups, 1, 1]), [&product, &maps])
        };
    }
    let layers_z = layers.div_ceil(MOST_LAYERS);
    let grid_y = layers.div_ceil(layers_z);
    let [y, z] = if parts > 1 { [parts, layers] } else { [grid_y, layers_z] };
    let mut product = Arguments { grid_y, ..product }.sealed();
    if let Method::Flat { .. } = method {
        product.band = Divisor::new(prepared.plan.band());
        product.columns = Divisor::new(product.tiles[1]);
    }
    // SAFETY: the kernel stays inside the matrices, and each element of D has one writer.
    unsafe { prepared.multiply.launch(stream, grid([groups_per_layer, y, z]), [&product]) }
}
