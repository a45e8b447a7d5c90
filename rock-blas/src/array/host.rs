//! Copies between ndarray's arrays and views on the device, as items by rows by columns.

use ndarray::{Array, Array3, ArrayView, ArrayView3, Axis, Dimension};
use rock_hip::{Buffer, Slice, Stream};

use super::{Layout, Order};
use crate::error::host_room;
use crate::{Element, Result};

/// A gap of this many bytes costs about as much to copy as one more copy costs to start.
const GAP_WORTH_SKIPPING: usize = 1 << 18;

/// Gives `host` leading axes of one element until it has three.
pub(super) fn three_axes<T, D: Dimension>(host: ArrayView<'_, T, D>) -> ArrayView3<'_, T> {
    let mut host = host.into_dyn();
    while host.ndim() < 3 {
        host.insert_axis_inplace(Axis(0));
    }
    host.into_dimensionality().expect("matrices have at most three axes")
}

/// Drops leading axes of one element until `D` is left.
pub(super) fn fewer_axes<T, D: Dimension>(host: ndarray::ArrayD<T>) -> Array<T, D> {
    let mut host = host;
    while Some(host.ndim()) > D::NDIM {
        host = host.remove_axis(Axis(0));
    }
    host.into_dimensionality().expect("the extra axes are gone")
}

/// Copies `host` in the order that it has, so that a dense array is never rearranged.
pub(super) fn upload<T: Element>(
    stream: &Stream,
    mut host: ArrayView3<'_, T>,
) -> Result<(Buffer<T>, Layout)> {
    let (count, rows, cols) = host.dim();
    let step = |axis| host.stride_of(Axis(axis)).unsigned_abs();
    let by_rows = rows > 1 && cols > 1 && step(2) < step(1);
    let order = if by_rows { Order::RowMajor } else { Order::ColumnMajor };
    let (layout, _) = Layout::dense(count, (rows, cols), order)?;
    if !by_rows {
        host.swap_axes(1, 2);
    }
    let host = host.as_standard_layout();
    Ok((Buffer::upload(stream, host.as_slice().expect("the layout is standard"))?, layout))
}

pub(super) fn download<T: Element>(memory: Slice<'_, T>, layout: Layout) -> Result<Array3<T>> {
    let by_rows = layout.cols == 1 || layout.ld().is_none();
    let lines = if by_rows { layout } else { layout.t() };
    let mut elements = host_room(lines.count * lines.rows * lines.cols)?;
    if !lines.is_empty() {
        gather(memory, lines, &mut elements)?;
    }
    if layout.conj {
        elements.iter_mut().for_each(|element| *element = element.conj());
    }
    let mut host = Array3::from_shape_vec((lines.count, lines.rows, lines.cols), elements)
        .expect("every element was gathered");
    if !by_rows {
        host.swap_axes(1, 2);
    }
    Ok(host)
}

/// Appends the elements row after row, with one copy unless wide gaps part items or rows.
fn gather<T: Element>(memory: Slice<'_, T>, layout: Layout, host: &mut Vec<T>) -> Result<()> {
    let Layout { count, rows, cols, row_step, col_step, stride, .. } = layout;
    let span = layout.span();
    let gaps = span.len().saturating_sub(count * rows * cols) * size_of::<T>();
    if gaps > count * GAP_WORTH_SKIPPING && count > 1 {
        return (0..count).try_for_each(|item| gather(memory, layout.item(item)?, host));
    }
    if gaps > rows * GAP_WORTH_SKIPPING && count == 1 && rows > 1 {
        return (0..rows).try_for_each(|row| gather(memory, layout.block(row..=row, ..)?, host));
    }
    let stored = memory.slice(span.clone())?.download()?;
    let in_order = (cols == 1 || col_step == 1)
        && (rows == 1 || row_step == cols as isize)
        && (count == 1 || stride == rows * cols);
    if in_order && host.is_empty() {
        *host = stored;
        return Ok(());
    }
    let first = layout.offset - span.start;
    host.extend(ndarray::indices((count, rows, cols)).into_iter().map(|(item, row, col)| {
        let shift = row as isize * row_step + col as isize * col_step;
        stored[(first + item * stride).wrapping_add_signed(shift)]
    }));
    Ok(())
}
