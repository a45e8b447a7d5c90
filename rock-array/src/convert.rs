//! What a function accepts where it reads or writes an array.

use ndarray::{Dimension, Ix1};
use rock_hip::{Pod, Slice, SliceMut};

use crate::layout::Layout;
use crate::{Array, ArrayBase, ArrayView, ArrayViewMut, Exclusive, Storage};

/// An input: a view, or a reference to an array, matrix, vector, tensor or buffer.
///
/// A buffer or a slice has one axis.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be read as a device array of `{T}`",
    note = "pass a view, or a reference to an array, matrix, vector, tensor or buffer",
    note = "host data must be uploaded first"
)]
pub trait IntoView<'a, T: Pod> {
    /// Its axes.
    type Dim: Dimension;

    /// A view of all of it.
    fn into_view(self) -> ArrayView<'a, T, Self::Dim>;
}

/// An output: a mutable view, or `&mut` of an array, matrix, vector, tensor or buffer.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be written as a device array of `{T}`",
    note = "pass `&mut` of an array, matrix, vector, tensor or buffer, or a part of its `view_mut()`"
)]
pub trait IntoViewMut<'a, T: Pod> {
    /// Its axes.
    type Dim: Dimension;

    /// A mutable view of all of it.
    fn into_view_mut(self) -> ArrayViewMut<'a, T, Self::Dim>;
}

#[diagnostic::do_not_recommend]
impl<'a, T: Pod, S: Into<Slice<'a, T>>> IntoView<'a, T> for S {
    type Dim = Ix1;

    #[inline]
    fn into_view(self) -> ArrayView<'a, T, Ix1> {
        let storage = self.into();
        ArrayBase { layout: Layout::flat(storage.len()), storage }
    }
}

#[diagnostic::do_not_recommend]
impl<'a, T: Pod, S: Into<SliceMut<'a, T>>> IntoViewMut<'a, T> for S {
    type Dim = Ix1;

    #[inline]
    fn into_view_mut(self) -> ArrayViewMut<'a, T, Ix1> {
        let slice = Slice::from(self.into());
        ArrayBase { layout: Layout::flat(slice.len()), storage: Exclusive(slice) }
    }
}

impl<'a, T: Pod, S: Storage<Element = T>, D: Dimension> IntoView<'a, T> for &'a ArrayBase<S, D> {
    type Dim = D;

    fn into_view(self) -> ArrayView<'a, T, D> {
        self.view()
    }
}

impl<'a, T: Pod, D: Dimension> IntoView<'a, T> for ArrayView<'a, T, D> {
    type Dim = D;

    fn into_view(self) -> Self {
        self
    }
}

impl<'a, T: Pod, D: Dimension> IntoViewMut<'a, T> for &'a mut Array<T, D> {
    type Dim = D;

    fn into_view_mut(self) -> ArrayViewMut<'a, T, D> {
        self.view_mut()
    }
}

impl<'a, T: Pod, D: Dimension> IntoViewMut<'a, T> for &'a mut ArrayViewMut<'_, T, D> {
    type Dim = D;

    fn into_view_mut(self) -> ArrayViewMut<'a, T, D> {
        self.view_mut()
    }
}

impl<'a, T: Pod, D: Dimension> IntoViewMut<'a, T> for ArrayViewMut<'a, T, D> {
    type Dim = D;

    fn into_view_mut(self) -> Self {
        self
    }
}
