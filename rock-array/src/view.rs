//! Making views, and narrowing them.

use ndarray::{Dimension, IntoDimension, SliceArg};
use rock_hip::{Pod, Slice, SliceMut, Stream};

use crate::layout::{Layout, in_turn};
use crate::{ArrayBase, ArrayView, ArrayViewMut, AxisIndex, Element, Exclusive, Result, View};

impl<S: View, D: Dimension> ArrayBase<S, D> {
    /// The transpose: the same elements with the axes reversed.
    #[must_use]
    pub fn t(self) -> Self {
        Self { layout: self.layout.transposed(), ..self }
    }

    /// The same elements with an axis of length 1 before `axis`.
    pub fn insert_axis(self, axis: impl AxisIndex) -> Result<ArrayBase<S, D::Larger>> {
        Ok(ArrayBase { layout: self.layout.with_new_axis(axis.index())?, storage: self.storage })
    }

    /// What ndarray's [`s!`](crate::s) selects. Fails if that does not lie inside.
    pub fn slice<I: SliceArg<D>>(self, selection: I) -> Result<ArrayBase<S, I::OutDim>> {
        Ok(ArrayBase { layout: self.layout.slice(selection.as_ref())?, storage: self.storage })
    }

    /// The elements before `index` along `axis`, and the rest. Of a mutable view, both may be written.
    pub fn split_at(self, axis: usize, index: usize) -> Result<(Self, Self)> {
        let first = self.layout.clone().narrow(axis, ..index)?;
        let rest = self.layout.narrow(axis, index..)?;
        let (one, other) = self.storage.twice();
        Ok((Self { storage: one, layout: first }, Self { storage: other, layout: rest }))
    }
}

impl<'a, T: Pod, D: Dimension> ArrayView<'a, T, D> {
    /// Views `slice` with these strides. The elements must lie inside it, and may overlap. The
    /// first of them in memory is the slice's first.
    pub fn from_slice(
        slice: impl Into<Slice<'a, T>>,
        shape: impl IntoDimension<Dim = D>,
        strides: &[isize],
    ) -> Result<Self> {
        let storage = slice.into();
        Ok(Self {
            layout: Layout::within(storage.len(), shape.into_dimension(), strides)?,
            storage,
        })
    }

    /// Repeats it to fill `shape`, by NumPy's rule: axes are matched from the last, and one of
    /// length 1 repeats.
    pub fn broadcast<E: IntoDimension>(self, shape: E) -> Result<ArrayView<'a, T, E::Dim>> {
        Ok(ArrayBase {
            layout: self.layout.broadcast(shape.into_dimension())?,
            storage: self.storage,
        })
    }

    /// Its elements, if they lie in row-major order with no gaps and are not conjugated.
    pub fn as_slice(&self) -> Option<Slice<'a, T>> {
        self.dense_slice(&in_turn(self.shape().len()))
    }

    /// [`stream`](Self::stream), for as long as the memory is borrowed.
    #[inline]
    pub fn owner(&self) -> &'a Stream {
        self.storage.stream()
    }

    pub(crate) fn dense_slice(&self, order: &[usize]) -> Option<Slice<'a, T>> {
        let is_plain = self.layout.is_dense(order) && !self.layout.conj;
        self.storage.slice(self.layout.span()).ok().filter(|_| is_plain)
    }
}

impl<T: Element, D: Dimension> ArrayView<'_, T, D> {
    /// The complex conjugate. Other types are unchanged.
    #[must_use]
    pub fn conj(mut self) -> Self {
        self.layout.conj ^= T::KIND.is_complex();
        self
    }
}

impl<'a, T: Pod, D: Dimension> ArrayViewMut<'a, T, D> {
    /// As [`ArrayView::from_slice`], but the elements must not overlap.
    pub fn from_slice(
        slice: impl Into<SliceMut<'a, T>>,
        shape: impl IntoDimension<Dim = D>,
        strides: &[isize],
    ) -> Result<Self> {
        let ArrayBase { storage, layout } = ArrayView::from_slice(slice.into(), shape, strides)?;
        Ok(Self { storage: Exclusive(storage), layout: layout.disjoint()? })
    }

    /// The same view for a shorter time, after which this one can be used again.
    #[inline]
    pub fn view_mut(&mut self) -> ArrayViewMut<'_, T, D> {
        ArrayBase { storage: Exclusive(self.storage.0), layout: self.layout.clone() }
    }

    /// Its elements, if they lie in row-major order with no gaps.
    pub fn as_slice_mut(&mut self) -> Option<SliceMut<'_, T>> {
        self.dense_slice_mut(&in_turn(self.shape().len()))
    }

    /// The device's address of the element at index 0.
    pub fn as_mut_ptr(&mut self) -> *mut T {
        self.as_ptr().cast_mut()
    }

    pub(crate) fn dense_slice_mut(&mut self, order: &[usize]) -> Option<SliceMut<'_, T>> {
        // SAFETY: the slice has no gaps, so all its elements are this view's.
        self.view().dense_slice(order).map(|slice| unsafe { slice.assume_mut() })
    }
}

impl<'a, T: Pod, D> From<ArrayViewMut<'a, T, D>> for ArrayView<'a, T, D> {
    #[inline]
    fn from(view: ArrayViewMut<'a, T, D>) -> Self {
        Self { storage: view.storage.0, layout: view.layout }
    }
}
