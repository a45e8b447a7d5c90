//! Vectors: owned ones, and views to read or to write.

use std::ops::RangeBounds;

use ndarray::{AsArray, Dimension, Ix3};
use rock_hip::{Buffer, Slice, SliceMut, Stream};

use super::{
    Batch, Batched, Matrix, MatrixBase, MatrixMut, MatrixRef, Order, Single, VectorDim, with_items,
};
use crate::layout::in_turn;
use crate::{Array, ArrayBase, Element, Exclusive, IntoView, Result, Storage, View, shape_error};

/// A vector, or a batch of them, that owns dense device memory.
///
/// ```
/// use ndarray::array;
/// use rock_array::Vector;
///
/// let stream = rock_hip::Device::best()?.stream()?;
/// let x = Vector::upload(&stream, &[1.0, 2.0, 3.0])?;
/// assert_eq!(x.slice(1..)?.reversed().download()?, array![3.0, 2.0]);
/// # Ok::<(), rock_array::Error>(())
/// ```
pub type Vector<T, B = Single> = VectorBase<Buffer<T>, B>;

/// Vectors of one length, one after the other.
pub type VectorBatch<T> = Vector<T, Batched>;

/// A view of a vector that may be read.
pub type VectorRef<'a, T, B = Single> = VectorBase<Slice<'a, T>, B>;

/// A view of a vector that may be written, and that no other view overlaps.
pub type VectorMut<'a, T, B = Single> = VectorBase<Exclusive<'a, T>, B>;

/// What [`Vector`], [`VectorRef`] and [`VectorMut`] have in common.
///
/// Of a batch, each view is that of every item.
#[derive(Clone, Copy, Debug)]
pub struct VectorBase<S, B>(pub(super) MatrixBase<S, B>);

impl<S, B> VectorBase<S, B> {
    #[inline]
    pub(super) fn new<D: Dimension>(array: ArrayBase<S, D>) -> Self {
        Self(MatrixBase::new(with_items(array, Some((1, 1)))))
    }

    /// The same elements as an array of items by elements by 1, whether or not it is a batch.
    #[inline]
    pub fn into_items(self) -> ArrayBase<S, Ix3> {
        self.0.array
    }
}

impl<T: Element, S: Storage<Element = T>, B: Batch> VectorBase<S, B> {
    /// The number of elements.
    pub fn len(&self) -> usize {
        self.0.rows()
    }

    /// Whether its length is 0.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// [`Single`], or the size of the batch.
    pub fn batch(&self) -> B {
        self.0.batch()
    }

    /// The stream that its memory belongs to.
    pub fn stream(&self) -> &Stream {
        self.0.stream()
    }

    /// All of it, to read.
    pub fn view(&self) -> VectorRef<'_, T, B> {
        VectorBase(self.0.view())
    }

    /// Waits for the stream, and returns the elements.
    pub fn download(&self) -> Result<ndarray::Array<T, B::VectorDim>> {
        self.into_view().download()
    }

    /// The step from one element to the next, which is negative in a reversed view.
    pub fn step(&self) -> isize {
        self.0.array.strides()[1]
    }

    /// The step between the items of a batch.
    pub fn batch_stride(&self) -> usize {
        self.0.batch_stride()
    }

    /// Whether its elements are the conjugates of the stored ones.
    pub fn is_conjugated(&self) -> bool {
        self.0.is_conjugated()
    }

    /// The device's address of element 0, which in a reversed view is the last in memory.
    pub fn as_ptr(&self) -> *const T {
        self.0.as_ptr()
    }
}

impl<T: Element> Vector<T> {
    /// A vector of zeros.
    pub fn zeros(stream: &Stream, len: usize) -> Result<Self> {
        Self::zeros_batch(stream, Single, len)
    }
}

impl<T: Element, B: Batch> Vector<T, B> {
    /// A copy of a slice or of any array or view: of elements, or for a batch of items by elements.
    pub fn upload<'h, D: VectorDim<Batch = B>>(
        stream: &Stream,
        host: impl AsArray<'h, T, D>,
    ) -> Result<Self> {
        let host = host.into();
        Array::upload_in(stream, &host, &in_turn(host.ndim())).map(Self::new)
    }

    /// Takes over an array of elements, or for a batch of items by elements. It is copied only if
    /// the items interleave.
    pub fn from_array<D: VectorDim<Batch = B>>(array: Array<T, D>) -> Result<Self> {
        let order = in_turn(array.shape().len());
        array.into_order(&order).map(Self::new)
    }

    /// Vectors of zeros.
    pub fn zeros_batch(stream: &Stream, batch: B, len: usize) -> Result<Self> {
        Matrix::zeros_batch(stream, batch, len, 1).map(Self)
    }

    /// The vectors that fill `buffer` exactly.
    pub fn from_buffer(buffer: Buffer<T>, batch: B, len: usize) -> Result<Self> {
        Matrix::from_buffer(buffer, batch, len, 1, Order::ColumnMajor).map(Self)
    }

    /// Its memory.
    pub fn into_buffer(self) -> Buffer<T> {
        self.0.array.storage
    }

    /// Moves it to another stream, as [`Buffer::move_to`] does.
    pub fn move_to(&mut self, stream: &Stream) -> Result<()> {
        self.0.move_to(stream)
    }

    /// All of it, to write.
    pub fn view_mut(&mut self) -> VectorMut<'_, T, B> {
        VectorBase(self.0.view_mut())
    }

    /// The device's address of the first element.
    pub fn as_mut_ptr(&mut self) -> *mut T {
        self.0.as_mut_ptr()
    }

    /// A view of a part of it.
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Result<VectorRef<'_, T, B>> {
        self.view().slice(range)
    }

    /// A view of it from the last element to the first.
    pub fn reversed(&self) -> VectorRef<'_, T, B> {
        self.view().reversed()
    }

    /// A view of the complex conjugate.
    pub fn conj(&self) -> VectorRef<'_, T, B> {
        self.view().conj()
    }

    /// A view of one item of the batch.
    pub fn item(&self, index: usize) -> Result<VectorRef<'_, T>> {
        self.view().item(index)
    }

    /// A view of it as a matrix of one column.
    pub fn as_column(&self) -> Result<MatrixRef<'_, T, B>> {
        self.view().as_column()
    }
}

impl<S: View, B: Batch> VectorBase<S, B> {
    /// A part of it. Fails if `range` does not lie inside.
    pub fn slice(self, range: impl RangeBounds<usize>) -> Result<Self> {
        self.0.block(range, ..).map(Self)
    }

    /// Its elements from the last to the first.
    #[must_use]
    pub fn reversed(mut self) -> Self {
        self.0.array.layout = self.0.array.layout.reversed(1);
        self
    }

    /// One item of the batch.
    pub fn item(self, index: usize) -> Result<VectorBase<S, Single>> {
        self.0.item(index).map(VectorBase)
    }

    /// The elements before `middle`, and the rest.
    pub fn split_at(self, middle: usize) -> Result<(Self, Self)> {
        self.0.split_at_row(middle).map(|(first, rest)| (Self(first), Self(rest)))
    }

    /// A matrix of one column. Fails for a reversed view, since no matrix runs backwards.
    #[allow(clippy::wrong_self_convention)]
    pub fn as_column(self) -> Result<MatrixBase<S, B>> {
        match self.0.array.layout.axis(1) {
            (2.., ..0) => {
                Err(shape_error("a reversed vector cannot be viewed as a matrix; copy it"))
            }
            _ => Ok(self.0),
        }
    }
}

impl<'a, T: Element, B: Batch> VectorRef<'a, T, B> {
    /// Views `slice` as vectors whose elements are `step` apart, and which are `stride` apart.
    ///
    /// They must lie inside it, and may overlap each other.
    pub fn from_slice(
        slice: impl Into<Slice<'a, T>>,
        batch: B,
        len: usize,
        step: usize,
        stride: usize,
    ) -> Result<Self> {
        MatrixRef::from_slice(slice, batch, (len, 1), Order::RowMajor, step, stride).map(Self)
    }

    /// The complex conjugate.
    #[must_use]
    pub fn conj(self) -> Self {
        Self(self.0.conj())
    }
}

impl<'a, T: Element, B: Batch> VectorMut<'a, T, B> {
    /// Views `slice` as vectors whose elements are `step` apart, and which are `stride` apart.
    ///
    /// They must lie inside it, and must not overlap each other.
    pub fn from_slice(
        slice: impl Into<SliceMut<'a, T>>,
        batch: B,
        len: usize,
        step: usize,
        stride: usize,
    ) -> Result<Self> {
        MatrixMut::from_slice(slice, batch, (len, 1), Order::RowMajor, step, stride).map(Self)
    }

    /// The same view for a shorter time, after which this one can be used again.
    pub fn view_mut(&mut self) -> VectorMut<'_, T, B> {
        VectorBase(self.0.view_mut())
    }

    /// The device's address of element 0, which in a reversed view is the last in memory.
    pub fn as_mut_ptr(&mut self) -> *mut T {
        self.0.as_mut_ptr()
    }
}
