//! Dense operands: a vector or a matrix of any strides, as the columns that rocSPARSE takes.

use rock_array::{Array, ArrayBase, ArrayView, ArrayViewMut, Dimension, Ix2, Storage, View};

use crate::{Error, ErrorKind, Field, Result};

/// The order of the axes of a column-major matrix, slowest first.
pub(crate) const BY_COLUMNS: &[usize] = &[1, 0];

/// A matrix as it is, and a vector as one column.
pub(crate) fn as_matrix<S: View + Storage, D: Dimension>(
    routine: &str,
    dense: ArrayBase<S, D>,
) -> Result<ArrayBase<S, Ix2>> {
    match *dense.shape() {
        [_] => dense.into_dyn().insert_axis(1)?.into_dimensionality(),
        [_, _] => dense.into_dimensionality(),
        ref shape => {
            let message =
                format_args!("{routine} takes a vector or a matrix, and the shape is {shape:?}");
            Err(Error::new(ErrorKind::Shape, message))
        }
    }
}

/// Column-major zeros like `like`, with another number of rows.
pub(crate) fn zeros_like<T: Field, D: Dimension>(
    like: &ArrayView<'_, T, D>,
    rows: usize,
) -> Result<Array<T, D>> {
    let mut shape = D::zeros(like.shape().len());
    shape.slice_mut().copy_from_slice(like.shape());
    shape.slice_mut().iter_mut().take(1).for_each(|first| *first = rows);
    let order: Vec<usize> = (0..shape.ndim()).rev().collect();
    Array::zeros_in(like.stream(), shape, &order)
}

/// Calls `work` with the address of the elements of `x` in column-major order, or of a copy.
pub(crate) fn read<T: Field>(
    x: ArrayView<'_, T, Ix2>,
    work: impl FnOnce(*const T) -> Result<()>,
) -> Result<()> {
    match x.view().t().as_slice() {
        Some(plain) => work(plain.as_ptr()),
        None => work(x.to_order(BY_COLUMNS)?.as_ptr()),
    }
}

/// Likewise for an output. A copy is copied back.
pub(crate) fn write<T: Field>(
    mut y: ArrayViewMut<'_, T, Ix2>,
    work: impl FnOnce(*mut T) -> Result<()>,
) -> Result<()> {
    if let Some(mut plain) = y.view_mut().t().as_slice_mut() {
        return work(plain.as_mut_ptr());
    }
    let mut copy = y.to_order(BY_COLUMNS)?;
    work(copy.as_memory_mut().as_mut_ptr())?;
    y.assign(&copy)
}
