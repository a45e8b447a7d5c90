//! Giving an array to a library that takes only dense memory, with a copy only if it is needed.

use ndarray::Dimension;
use rock_hip::{Buffer, Pod, Slice, SliceMut};

use crate::layout::check_permutation;
use crate::{ArrayView, ArrayViewMut, Result};

/// A view's elements with no gaps, from [`ArrayView::packed`].
#[derive(Debug)]
pub enum Packed<'a, T: Pod> {
    /// They lay so already.
    Borrowed(Slice<'a, T>),
    /// They were copied.
    Copied(Buffer<T>),
}

impl<T: Pod> Packed<'_, T> {
    /// The elements.
    pub fn as_slice(&self) -> Slice<'_, T> {
        match self {
            Self::Borrowed(slice) => *slice,
            Self::Copied(buffer) => buffer.as_slice(),
        }
    }
}

impl<'a, T: Pod, D: Dimension> ArrayView<'a, T, D> {
    /// Its elements with no gaps, and with their axes in this [order](Self::to_order).
    pub fn packed(&self, order: &[usize]) -> Result<Packed<'a, T>> {
        check_permutation(order, self.shape().len())?;
        match self.dense_slice(order) {
            Some(slice) => Ok(Packed::Borrowed(slice)),
            None => Ok(Packed::Copied(self.to_order(order)?.storage)),
        }
    }
}

impl<T: Pod, D: Dimension> ArrayViewMut<'_, T, D> {
    /// Lets `update` read and write its elements with no gaps, and with their axes in this
    /// [order](Self::to_order). If they lie otherwise, they are copied there and back.
    pub fn with_packed<R>(
        &mut self,
        order: &[usize],
        update: impl FnOnce(SliceMut<'_, T>) -> Result<R>,
    ) -> Result<R> {
        check_permutation(order, self.shape().len())?;
        if let Some(slice) = self.dense_slice_mut(order) {
            return update(slice);
        }
        let mut copy = self.to_order(order)?;
        let result = update(copy.storage.as_slice_mut())?;
        self.assign(&copy).map(|()| result)
    }
}
