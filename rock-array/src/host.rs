//! Downloading a view of any strides.

use ndarray::{Dimension, IxDyn};
use rock_hip::library::host_zeros;
use rock_hip::{Pod, Slice};

use crate::Result;
use crate::layout::{self, Axis, Layout};

/// A gap of this many bytes costs about as much to copy as one more copy costs to start.
const GAP_WORTH_SKIPPING: usize = 1 << 18;

pub(crate) fn download<T: Pod, D: Dimension>(
    memory: Slice<'_, T>,
    layout: &Layout<D>,
) -> Result<ndarray::Array<T, D>> {
    let order = layout.memory_order();
    let (stored, mut elements) = (layout.permuted(&order)?, host_zeros(layout.len())?);
    if !elements.is_empty() {
        gather(memory, stored.offset, &layout::merged(stored.axes()), &mut elements)?;
    }
    if layout.conj {
        // The sign of the imaginary part is the last bit; ROCm runs on little-endian hosts.
        let bytes = bytemuck::cast_slice_mut::<T, u8>(&mut elements);
        bytes.chunks_mut(size_of::<T>()).for_each(|element| element[size_of::<T>() - 1] ^= 0x80);
    }
    let mut inverse = D::zeros(order.len());
    order.iter().enumerate().for_each(|(place, &axis)| inverse[axis] = place);
    let host = ndarray::Array::from_shape_vec(stored.shape, elements);
    Ok(host.expect("there is an element for each index").permuted_axes(inverse))
}

/// Fills `host` in row-major order, with one copy unless wide gaps divide the first axis.
fn gather<T: Pod>(
    memory: Slice<'_, T>,
    offset: usize,
    axes: &[Axis],
    host: &mut [T],
) -> Result<()> {
    let span = layout::span(offset, axes.iter().copied());
    let gaps = span.len().saturating_sub(host.len()) * size_of::<T>();
    match *axes {
        [] | [(_, 1)] => memory.slice(span)?.copy_to_host(host),
        [(len, stride), ref inner @ ..] if gaps / len > GAP_WORTH_SKIPPING => {
            (0..).zip(host.chunks_mut(host.len() / len)).try_for_each(|(index, part)| {
                gather(memory, offset.wrapping_add_signed(index * stride), inner, part)
            })
        }
        _ => {
            let stored = memory.slice(span.clone())?.download()?;
            let shape: Vec<_> = axes.iter().map(|axis| axis.0).collect();
            for (to, index) in host.iter_mut().zip(ndarray::indices(IxDyn(&shape))) {
                let steps = axes.iter().zip(index.slice()).map(|(axis, &at)| at as isize * axis.1);
                *to = stored[(offset - span.start).wrapping_add_signed(steps.sum())];
            }
            Ok(())
        }
    }
}
