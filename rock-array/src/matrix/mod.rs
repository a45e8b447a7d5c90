//! Matrices: owned ones, and views to read or to write.

mod batch;
mod convert;
mod order;
mod vector;

use std::marker::PhantomData;
use std::ops::RangeBounds;

use ndarray::{AsArray, Axis, Dimension, Ix3};
use rock_hip::library::host_zeros;
use rock_hip::{Buffer, Slice, SliceMut, Stream};

pub use self::batch::{Batch, Batched, MatrixDim, Single, VectorDim};
pub use self::convert::{AsMatrix, AsMatrixMut, AsVector, AsVectorMut};
pub use self::order::Order;
pub use self::vector::{Vector, VectorBase, VectorBatch, VectorMut, VectorRef};
use crate::layout::Layout;
use crate::{
    Array, ArrayBase, ArrayView, Element, Exclusive, IntoView, Result, Storage, View, shape_error,
};

/// A matrix, or a batch of them, that owns dense device memory.
///
/// ```
/// use ndarray::array;
/// use rock_array::Matrix;
///
/// let stream = rock_hip::Device::best()?.stream()?;
/// let a = Matrix::upload(&stream, &array![[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]])?;
/// assert_eq!(a.t().block(1.., ..)?.diagonal().download()?, array![2.0, 6.0]);
/// # Ok::<(), rock_array::Error>(())
/// ```
pub type Matrix<T, B = Single> = MatrixBase<Buffer<T>, B>;

/// Matrices of one shape, one after the other.
pub type MatrixBatch<T> = Matrix<T, Batched>;

/// A view of a matrix that may be read.
pub type MatrixRef<'a, T, B = Single> = MatrixBase<Slice<'a, T>, B>;

/// A view of a matrix that may be written, and that no other view overlaps.
pub type MatrixMut<'a, T, B = Single> = MatrixBase<Exclusive<'a, T>, B>;

/// What [`Matrix`], [`MatrixRef`] and [`MatrixMut`] have in common.
///
/// Of a batch, each view is that of every item.
#[derive(Clone, Copy, Debug)]
pub struct MatrixBase<S, B> {
    /// Items by rows by columns. An owned one has its items one after the other.
    array: ArrayBase<S, Ix3>,
    batch: PhantomData<B>,
}

impl<S, B> MatrixBase<S, B> {
    #[inline]
    fn new(array: ArrayBase<S, Ix3>) -> Self {
        Self { array, batch: PhantomData }
    }

    /// The same elements as an array of items by rows by columns, whether or not it is a batch.
    #[inline]
    pub fn into_items(self) -> ArrayBase<S, Ix3> {
        self.array
    }

    fn with_layout(self, change: impl FnOnce(Layout<Ix3>) -> Result<Layout<Ix3>>) -> Result<Self> {
        Ok(Self::new(ArrayBase { layout: change(self.array.layout)?, ..self.array }))
    }
}

impl<T: Element, S: Storage<Element = T>, B: Batch> MatrixBase<S, B> {
    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.array.shape()[1]
    }

    /// The number of columns.
    pub fn cols(&self) -> usize {
        self.array.shape()[2]
    }

    /// [`Single`], or the size of the batch.
    pub fn batch(&self) -> B {
        B::of(self.array.shape()[0])
    }

    /// The stream that its memory belongs to.
    pub fn stream(&self) -> &Stream {
        self.array.stream()
    }

    /// All of it, to read.
    #[inline]
    pub fn view(&self) -> MatrixRef<'_, T, B> {
        MatrixBase::new(self.array.view())
    }

    /// Waits for the stream, and returns the elements in the order that they have on the device.
    pub fn download(&self) -> Result<ndarray::Array<T, B::MatrixDim>> {
        self.into_view().download()
    }

    /// Queues a copy into a new matrix of this order.
    pub fn to_order(&self, order: Order) -> Result<Matrix<T, B>> {
        self.array.to_order(order.axes()).map(MatrixBase::new)
    }

    /// How it lies in memory. Where both orders are true, this is the column-major one.
    pub fn order(&self) -> Order {
        self.ld_in(Order::ColumnMajor).map_or(Order::RowMajor, |_| Order::ColumnMajor)
    }

    /// The leading dimension: the step between columns, or in row-major order between rows.
    ///
    /// # Panics
    ///
    /// For a view of an array that fails [`has_blas_layout`](Self::has_blas_layout).
    pub fn ld(&self) -> usize {
        self.ld_in(self.order())
            .expect("the view has no leading dimension; copy it with `to_order`")
    }

    /// Whether an order, a leading dimension and a batch stride describe it. Only a view that was
    /// made from an [`ArrayView`] can have other strides.
    pub fn has_blas_layout(&self) -> bool {
        let (count, stride) = self.array.layout.axis(0);
        self.ld_in(self.order()).is_some() && (count <= 1 || stride >= 0)
    }

    /// The step between the items of a batch.
    pub fn batch_stride(&self) -> usize {
        self.array.strides()[0].unsigned_abs()
    }

    /// Whether its elements are the conjugates of the stored ones.
    pub fn is_conjugated(&self) -> bool {
        self.array.is_conjugated()
    }

    /// The device's address of the first element.
    pub fn as_ptr(&self) -> *const T {
        self.array.as_ptr()
    }

    fn ld_in(&self, order: Order) -> Option<usize> {
        let strides = self.array.strides();
        order.leading_dimension([self.rows(), self.cols()], [strides[1], strides[2]])
    }
}

impl<T: Element> Matrix<T> {
    /// A column-major matrix of zeros.
    pub fn zeros(stream: &Stream, rows: usize, cols: usize) -> Result<Self> {
        Self::zeros_batch(stream, Single, rows, cols)
    }

    /// The column-major identity matrix.
    pub fn identity(stream: &Stream, n: usize) -> Result<Self> {
        Self::identity_batch(stream, Single, n, n)
    }
}

impl<T: Element, B: Batch> Matrix<T, B> {
    /// A copy of any array or view: of rows by columns, or for a batch of items by both.
    ///
    /// It keeps the array's order.
    pub fn upload<'h, D: MatrixDim<Batch = B>>(
        stream: &Stream,
        host: impl AsArray<'h, T, D>,
    ) -> Result<Self> {
        let mut host = host.into().into_dyn();
        if host.ndim() == 2 {
            host.insert_axis_inplace(Axis(0));
        }
        let host = host.into_dimensionality::<Ix3>().expect("a batch of matrices has three axes");
        let order = nearest_order(host.shape(), host.strides());
        Array::upload_in(stream, host, order.axes()).map(Self::new)
    }

    /// Takes over an array of rows by columns, or for a batch of items by both. It is copied only
    /// if the items of a batch interleave.
    pub fn from_array<D: MatrixDim<Batch = B>>(array: Array<T, D>) -> Result<Self> {
        let array = with_items(array, None);
        let order = nearest_order(array.shape(), array.strides());
        array.into_order(order.axes()).map(Self::new)
    }

    /// Column-major matrices of zeros.
    pub fn zeros_batch(stream: &Stream, batch: B, rows: usize, cols: usize) -> Result<Self> {
        Array::zeros_in(stream, (batch.count(), rows, cols), Order::ColumnMajor.axes())
            .map(Self::new)
    }

    /// Column-major matrices with ones on the diagonal and zeros elsewhere.
    pub fn identity_batch(stream: &Stream, batch: B, rows: usize, cols: usize) -> Result<Self> {
        let mut identity = Self::zeros_batch(stream, batch, rows, cols)?;
        let mut host = host_zeros(identity.array.len())?;
        for item in host.chunks_mut((rows * cols).max(1)) {
            item.iter_mut().step_by(rows + 1).take(rows.min(cols)).for_each(|it| *it = T::ONE);
        }
        identity.array.storage.copy_from_host(&host).map(|()| identity)
    }

    /// The matrices that fill `buffer` exactly.
    pub fn from_buffer(
        buffer: Buffer<T>,
        batch: B,
        rows: usize,
        cols: usize,
        order: Order,
    ) -> Result<Self> {
        Array::from_buffer_in(buffer, (batch.count(), rows, cols), order.axes()).map(Self::new)
    }

    /// Its elements in `order`. They are copied only if they lie in the other.
    pub fn into_buffer(self, order: Order) -> Result<Buffer<T>> {
        self.array.into_buffer(order.axes())
    }

    /// Moves it to another stream, as [`Buffer::move_to`] does.
    pub fn move_to(&mut self, stream: &Stream) -> Result<()> {
        self.array.move_to(stream)
    }

    /// All of it, to write.
    #[inline]
    pub fn view_mut(&mut self) -> MatrixMut<'_, T, B> {
        MatrixBase::new(self.array.view_mut())
    }

    /// The device's address of the first element.
    pub fn as_mut_ptr(&mut self) -> *mut T {
        self.view_mut().as_mut_ptr()
    }

    /// A view of the transpose.
    pub fn t(&self) -> MatrixRef<'_, T, B> {
        self.view().t()
    }

    /// A view of the conjugate transpose.
    pub fn adjoint(&self) -> MatrixRef<'_, T, B> {
        self.view().adjoint()
    }

    /// A view of the complex conjugate.
    pub fn conj(&self) -> MatrixRef<'_, T, B> {
        self.view().conj()
    }

    /// A view of these rows and columns.
    pub fn block(
        &self,
        rows: impl RangeBounds<usize>,
        cols: impl RangeBounds<usize>,
    ) -> Result<MatrixRef<'_, T, B>> {
        self.view().block(rows, cols)
    }

    /// A view of one row.
    pub fn row(&self, index: usize) -> Result<VectorRef<'_, T, B>> {
        self.view().row(index)
    }

    /// A view of one column.
    pub fn col(&self, index: usize) -> Result<VectorRef<'_, T, B>> {
        self.view().col(index)
    }

    /// A view of the diagonal.
    pub fn diagonal(&self) -> VectorRef<'_, T, B> {
        self.view().diagonal()
    }

    /// A view of one item of the batch.
    pub fn item(&self, index: usize) -> Result<MatrixRef<'_, T>> {
        self.view().item(index)
    }
}

impl<S: View, B: Batch> MatrixBase<S, B> {
    /// The transpose.
    #[must_use]
    #[inline]
    pub fn t(mut self) -> Self {
        let layout = self.array.layout;
        self.array.layout = layout.with_axes([0, 2, 1].map(|axis| layout.axis(axis)).into_iter());
        self
    }

    /// These rows and columns. Fails if they do not lie inside.
    pub fn block(
        self,
        rows: impl RangeBounds<usize>,
        cols: impl RangeBounds<usize>,
    ) -> Result<Self> {
        self.with_layout(|layout| layout.narrow(1, rows)?.narrow(2, cols))
    }

    /// One row.
    pub fn row(self, index: usize) -> Result<VectorBase<S, B>> {
        Ok(VectorBase(self.block(index..=index, ..)?.t()))
    }

    /// One column.
    pub fn col(self, index: usize) -> Result<VectorBase<S, B>> {
        Ok(VectorBase(self.block(.., index..=index)?))
    }

    /// The main diagonal. Another is that of a block.
    pub fn diagonal(mut self) -> VectorBase<S, B> {
        let layout = &mut self.array.layout;
        let [(rows, down), (cols, across)] = [1, 2].map(|axis| layout.axis(axis));
        let len = rows.min(cols);
        layout.set(1, (len, if len > 1 && !layout.is_empty() { down + across } else { 1 }));
        layout.set(2, (1, 1));
        VectorBase(self)
    }

    /// One item of the batch.
    pub fn item(self, index: usize) -> Result<MatrixBase<S, Single>> {
        Ok(MatrixBase::new(self.with_layout(|layout| layout.narrow(0, index..=index))?.array))
    }

    /// The rows before `row`, and the rest.
    pub fn split_at_row(self, row: usize) -> Result<(Self, Self)> {
        self.array.split_at(1, row).map(|(top, bottom)| (Self::new(top), Self::new(bottom)))
    }

    /// The columns before `col`, and the rest.
    pub fn split_at_col(self, col: usize) -> Result<(Self, Self)> {
        self.array.split_at(2, col).map(|(left, right)| (Self::new(left), Self::new(right)))
    }
}

impl<'a, T: Element, B: Batch> MatrixRef<'a, T, B> {
    /// Views `slice` as matrices with the leading dimension `ld`, `stride` elements apart.
    ///
    /// They must lie inside it, and may overlap each other.
    pub fn from_slice(
        slice: impl Into<Slice<'a, T>>,
        batch: B,
        shape: (usize, usize),
        order: Order,
        ld: usize,
        stride: usize,
    ) -> Result<Self> {
        let (slice, (rows, cols)) = (slice.into(), shape);
        let line = if order == Order::ColumnMajor { rows } else { cols };
        if ld < line {
            return Err(shape_error(format!(
                "a {rows}x{cols} view in {order:?} order needs a leading dimension of at least {line}, and has {ld}"
            )));
        }
        let [ld, stride] = [ld, stride].map(|step| isize::try_from(step).unwrap_or(isize::MAX));
        let strides = if order == Order::ColumnMajor { [stride, 1, ld] } else { [stride, ld, 1] };
        ArrayView::from_slice(slice, (batch.count(), rows, cols), &strides).map(Self::new)
    }

    /// The complex conjugate.
    #[must_use]
    pub fn conj(self) -> Self {
        Self::new(self.array.conj())
    }

    /// The conjugate transpose.
    #[must_use]
    pub fn adjoint(self) -> Self {
        self.t().conj()
    }
}

impl<'a, T: Element, B: Batch> MatrixMut<'a, T, B> {
    /// Views `slice` as matrices with the leading dimension `ld`, `stride` elements apart.
    ///
    /// They must lie inside it, and must not overlap each other.
    pub fn from_slice(
        slice: impl Into<SliceMut<'a, T>>,
        batch: B,
        shape: (usize, usize),
        order: Order,
        ld: usize,
        stride: usize,
    ) -> Result<Self> {
        let shared = MatrixRef::from_slice(slice.into(), batch, shape, order, ld, stride)?.array;
        let (storage, layout) = (Exclusive(shared.storage), shared.layout.disjoint()?);
        Ok(Self::new(ArrayBase { storage, layout }))
    }

    /// The same view for a shorter time, after which this one can be used again.
    pub fn view_mut(&mut self) -> MatrixMut<'_, T, B> {
        MatrixBase::new(self.array.view_mut())
    }

    /// The device's address of the first element.
    pub fn as_mut_ptr(&mut self) -> *mut T {
        self.as_ptr().cast_mut()
    }
}

/// The order in which items by rows by columns of these strides are best kept.
fn nearest_order(shape: &[usize], strides: &[isize]) -> Order {
    let by_rows =
        shape[1] > 1 && shape[2] > 1 && strides[2].unsigned_abs() < strides[1].unsigned_abs();
    if by_rows { Order::RowMajor } else { Order::ColumnMajor }
}

/// Makes three axes of `array`'s and then `last`, with one item if there are only two.
#[inline]
fn with_items<S, D: Dimension>(
    array: ArrayBase<S, D>,
    last: Option<crate::layout::Axis>,
) -> ArrayBase<S, Ix3> {
    let mut axes = [(1, 0), (1, 0), last.unwrap_or_default()];
    let end = 3 - usize::from(last.is_some());
    let start = end - array.layout.shape.ndim();
    axes[start..end].iter_mut().zip(array.layout.axes()).for_each(|(slot, axis)| *slot = axis);
    ArrayBase { layout: array.layout.with_axes(axes.into_iter()), storage: array.storage }
}

/// Undoes [`with_items`]: `D`'s axes are the last of those before `end`.
fn without_items<S, D: Dimension>(array: ArrayBase<S, Ix3>, end: usize) -> ArrayBase<S, D> {
    let kept = end - D::NDIM.unwrap_or(end)..end;
    let layout = array.layout.with_axes(kept.map(|axis| array.layout.axis(axis)));
    ArrayBase { storage: array.storage, layout }
}
