//! The array type: what all its forms have, and the form that owns its memory.

use ndarray::{AsArray, Dimension, IntoDimension, IxDyn, SliceArg};
use rock_hip::{Buffer, Pod, Slice, SliceMut, Stream};

use crate::layout::{self, Layout};
use crate::{Exclusive, Result, Storage, host, shape_error};

/// An array that owns its device memory. It has no gaps, and its axes may lie in any order.
pub type Array<T, D = IxDyn> = ArrayBase<Buffer<T>, D>;

/// A view that may be read. Its strides may be negative or zero.
pub type ArrayView<'a, T, D = IxDyn> = ArrayBase<Slice<'a, T>, D>;

/// A view that may be written, and that no other view overlaps.
pub type ArrayViewMut<'a, T, D = IxDyn> = ArrayBase<Exclusive<'a, T>, D>;

/// What [`Array`], [`ArrayView`] and [`ArrayViewMut`] have in common.
#[derive(Clone, Copy, Debug)]
pub struct ArrayBase<S, D> {
    pub(crate) storage: S,
    /// Inside the storage. If that can be written, it has no element twice and is not conjugated.
    pub(crate) layout: Layout<D>,
}

impl<T: Pod, S: Storage<Element = T>, D: Dimension> ArrayBase<S, D> {
    /// The length of each axis.
    #[inline]
    pub fn shape(&self) -> &[usize] {
        self.layout.shape.slice()
    }

    /// The step along each axis, in elements.
    #[inline]
    pub fn strides(&self) -> &[isize] {
        self.layout.strides()
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.layout.len()
    }

    /// Whether it has no elements.
    pub fn is_empty(&self) -> bool {
        self.layout.is_empty()
    }

    /// Whether its elements are the conjugates of the stored ones.
    #[inline]
    pub fn is_conjugated(&self) -> bool {
        self.layout.conj
    }

    /// The stream that its memory belongs to.
    pub fn stream(&self) -> &Stream {
        self.memory().stream()
    }

    /// All of it, to read.
    #[inline]
    pub fn view(&self) -> ArrayView<'_, T, D> {
        ArrayBase { storage: self.memory(), layout: self.layout.clone() }
    }

    /// The device's address of the element at index 0, which need not be the first in memory.
    #[inline]
    pub fn as_ptr(&self) -> *const T {
        self.memory().as_ptr().wrapping_add(self.layout.offset)
    }

    /// Waits for the stream, and returns the elements with their axes in the order that they have
    /// on the device.
    pub fn download(&self) -> Result<ndarray::Array<T, D>> {
        host::download(self.memory(), &self.layout)
    }

    /// Queues a copy into a new, row-major array.
    pub fn to_owned(&self) -> Result<Array<T, D>> {
        self.to_order(&layout::in_turn(self.shape().len()))
    }

    /// Queues a copy into a new array. `order` has each axis once, from the slowest in memory to
    /// the fastest: `[1, 0]` is column-major.
    pub fn to_order(&self, order: &[usize]) -> Result<Array<T, D>> {
        let mut copy = Array::zeros_in(self.stream(), self.layout.shape.clone(), order)?;
        copy.assign(self).map(|()| copy)
    }

    /// The same elements with their axes in this order.
    pub fn permuted_axes(self, axes: impl IntoDimension<Dim = D>) -> Result<Self> {
        let layout = self.layout.permuted(axes.into_dimension().slice());
        self.rearranged(layout)
    }

    /// The same elements, in the same row-major sequence, under another shape.
    ///
    /// This never copies, so it fails if no strides give that shape. For an [`Array`],
    /// [`Error::take_input`](crate::Error::take_input) then returns it, as an `Array<T, IxDyn>`.
    pub fn reshape<E: IntoDimension>(self, shape: E) -> Result<ArrayBase<S, E::Dim>> {
        let layout = self.layout.reshaped(shape.into_dimension());
        self.rearranged(layout)
    }

    /// The same array, with a number of axes that is known only at run time.
    pub fn into_dyn(self) -> ArrayBase<S, IxDyn> {
        ArrayBase { layout: self.layout.to_dyn(), storage: self.storage }
    }

    /// The same array as one of `E`, if that has as many axes.
    pub fn into_dimensionality<E: Dimension>(self) -> Result<ArrayBase<S, E>> {
        let layout = match E::NDIM.filter(|&rank| rank != self.shape().len()) {
            Some(rank) => {
                Err(shape_error(format!("the shape {:?} has not {rank} axes", self.shape())))
            }
            None => Ok(self.layout.with_axes(self.layout.axes())),
        };
        self.rearranged(layout)
    }

    /// `layout` has the same elements.
    fn rearranged<E>(self, layout: Result<Layout<E>>) -> Result<ArrayBase<S, E>> {
        let Self { storage, layout: old } = self;
        match layout {
            Ok(layout) => Ok(ArrayBase { storage, layout }),
            Err(error) => {
                Err(storage.give_back(error, |storage| ArrayBase { storage, layout: old.to_dyn() }))
            }
        }
    }

    #[inline]
    pub(crate) fn memory(&self) -> Slice<'_, T> {
        self.storage.memory().0
    }
}

impl<T: Pod, D: Dimension> Array<T, D> {
    /// A row-major array of zeros.
    pub fn zeros(stream: &Stream, shape: impl IntoDimension<Dim = D>) -> Result<Self> {
        let shape = shape.into_dimension();
        let order = layout::in_turn(shape.ndim());
        Self::zeros_in(stream, shape, &order)
    }

    /// An array of zeros whose axes lie in this [order](Self::to_order).
    pub fn zeros_in(
        stream: &Stream,
        shape: impl IntoDimension<Dim = D>,
        order: &[usize],
    ) -> Result<Self> {
        let layout = Layout::dense(shape.into_dimension(), order)?;
        Ok(Self { storage: Buffer::zeroed(stream, layout.len())?, layout })
    }

    /// A row-major array with whatever the memory held before.
    ///
    /// # Safety
    ///
    /// Each element is written before it is read.
    pub unsafe fn uninit(stream: &Stream, shape: impl IntoDimension<Dim = D>) -> Result<Self> {
        let layout = Layout::row_major(shape.into_dimension())?;
        // SAFETY: the caller's promise.
        Ok(Self { storage: unsafe { Buffer::uninit(stream, layout.len()) }?, layout })
    }

    /// A copy of any ndarray array or view, which keeps the order of its axes in memory.
    pub fn upload<'h>(stream: &Stream, host: impl AsArray<'h, T, D>) -> Result<Self> {
        let host = host.into();
        Self::upload_in(stream, &host, &layout::memory_order(host.strides()))
    }

    /// A copy of any ndarray array or view, with its axes in this [order](Self::to_order).
    pub fn upload_in<'h>(
        stream: &Stream,
        host: impl AsArray<'h, T, D>,
        order: &[usize],
    ) -> Result<Self> {
        let host = host.into();
        let layout = Layout::dense(host.raw_dim(), order)?;
        Ok(Self {
            storage: Buffer::upload_array(stream, &host.into_dyn().permuted_axes(order))?,
            layout,
        })
    }

    /// Gives a shape to a buffer of exactly as many elements, in row-major order.
    pub fn from_buffer(buffer: Buffer<T>, shape: impl IntoDimension<Dim = D>) -> Result<Self> {
        let shape = shape.into_dimension();
        let order = layout::in_turn(shape.ndim());
        Self::from_buffer_in(buffer, shape, &order)
    }

    /// Gives a shape to a buffer of exactly as many elements, whose axes lie in this
    /// [order](Self::to_order). On failure, [`Error::take_input`](crate::Error::take_input)
    /// returns the buffer.
    pub fn from_buffer_in(
        buffer: Buffer<T>,
        shape: impl IntoDimension<Dim = D>,
        order: &[usize],
    ) -> Result<Self> {
        let error = match Layout::dense(shape.into_dimension(), order) {
            Ok(layout) if layout.len() == buffer.len() => {
                return Ok(Self { storage: buffer, layout });
            }
            Ok(layout) => {
                let (shape, needed, found) = (layout.shape.slice(), layout.len(), buffer.len());
                shape_error(format!("the shape {shape:?} needs {needed} elements, not {found}"))
            }
            Err(error) => error,
        };
        Err(error.with_input(buffer))
    }

    /// Its elements with their axes in this [order](Self::to_order). They are copied only if they
    /// lie in another.
    pub fn into_buffer(self, order: &[usize]) -> Result<Buffer<T>> {
        self.into_order(order).map(|array| array.storage)
    }

    pub(crate) fn into_order(self, order: &[usize]) -> Result<Self> {
        match Layout::dense(self.layout.shape.clone(), order) {
            Ok(layout) if self.layout.is_dense(order) => Ok(Self { storage: self.storage, layout }),
            _ => self.to_order(order).map_err(|error| error.with_input(self.into_dyn())),
        }
    }

    /// Its elements as they lie in memory, whatever the order of its axes.
    pub fn as_memory(&self) -> Slice<'_, T> {
        self.storage.as_slice()
    }

    /// The same, to write.
    pub fn as_memory_mut(&mut self) -> SliceMut<'_, T> {
        self.storage.as_slice_mut()
    }

    /// Moves it to another stream, as [`Buffer::move_to`] does.
    pub fn move_to(&mut self, stream: &Stream) -> Result<()> {
        self.storage.move_to(stream)
    }

    /// All of it, to write.
    #[inline]
    pub fn view_mut(&mut self) -> ArrayViewMut<'_, T, D> {
        ArrayBase { storage: Exclusive(self.storage.as_slice()), layout: self.layout.clone() }
    }

    /// A view with the axes reversed.
    pub fn t(&self) -> ArrayView<'_, T, D> {
        self.view().t()
    }

    /// A view of what ndarray's [`s!`](crate::s) selects.
    pub fn slice<I: SliceArg<D>>(&self, selection: I) -> Result<ArrayView<'_, T, I::OutDim>> {
        self.view().slice(selection)
    }
}
