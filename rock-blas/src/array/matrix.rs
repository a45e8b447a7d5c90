//! Matrices: owned ones, and views to read or to write.

use std::marker::PhantomData;
use std::ops::RangeBounds;

use ndarray::{Array, Array3, AsArray};
use rock_hip::{Buffer, Slice, SliceMut, Stream};

use super::{Batch, Batched, Exclusive, Layout, MatrixDim, Order, Single, Storage, View, host};
use crate::element::part_of;
use crate::{Element, Error, Result, VectorBase, VectorRef};

/// A matrix, or a batch of them, that owns dense device memory.
///
/// ```no_run
/// use ndarray::array;
/// use rock_blas::Matrix;
///
/// let stream = rock_hip::Device::best()?.stream()?;
/// let a = Matrix::upload(&stream, &array![[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]])?;
/// assert_eq!(a.t().block(1.., ..)?.diagonal().download()?, array![2.0, 6.0]);
/// # Ok::<(), rock_blas::Error>(())
/// ```
pub type Matrix<T, B = Single> = MatrixBase<Buffer<T>, B>;

/// Matrices of one shape, one after the other.
pub type MatrixBatch<T> = Matrix<T, Batched>;

/// A view of a matrix that may be read.
pub type MatrixRef<'a, T, B = Single> = MatrixBase<Slice<'a, T>, B>;

/// A view of a matrix that may be written, and that no other view overlaps.
///
/// ```compile_fail,E0499
/// # fn swap(blas: &rock_blas::Blas, mut a: rock_blas::Matrix<f32>) {
/// blas.swap(a.view_mut().row(0).unwrap(), a.view_mut().col(0).unwrap());
/// # }
/// ```
pub type MatrixMut<'a, T, B = Single> = MatrixBase<Exclusive<'a, T>, B>;

/// What [`Matrix`], [`MatrixRef`] and [`MatrixMut`] have in common.
///
/// Of a batch, each view is that of every item.
#[derive(Clone, Copy, Debug)]
pub struct MatrixBase<S, B> {
    pub(super) storage: S,
    /// Inside the storage, and for storage that can be written, with no element twice.
    pub(crate) layout: Layout,
    batch: PhantomData<B>,
}

impl<S, B> MatrixBase<S, B> {
    pub(super) fn from_parts(storage: S, layout: Layout) -> Self {
        Self { storage, layout, batch: PhantomData }
    }
}

impl<T: Element, S: Storage<Element = T>, B: Batch> MatrixBase<S, B> {
    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.layout.rows
    }

    /// The number of columns.
    pub fn cols(&self) -> usize {
        self.layout.cols
    }

    /// [`Single`], or the size of the batch.
    pub fn batch(&self) -> B {
        B::of(self.layout.count)
    }

    /// The stream that its memory belongs to.
    pub fn stream(&self) -> &Stream {
        self.memory().stream()
    }

    /// All of it, to read.
    pub fn view(&self) -> MatrixRef<'_, T, B> {
        MatrixBase::from_parts(self.memory(), self.layout)
    }

    /// Waits for the stream, and returns the elements in the order that they have on the device.
    pub fn download(&self) -> Result<Array<T, B::MatrixDim>> {
        Ok(host::fewer_axes(host::download(self.memory(), self.layout)?.into_dyn()))
    }

    /// How it lies in memory. Where both orders are true, this is the column-major one.
    pub fn order(&self) -> Order {
        if self.layout.ld().is_some() { Order::ColumnMajor } else { Order::RowMajor }
    }

    /// The leading dimension: the step between columns, or in row-major order between rows.
    pub fn ld(&self) -> usize {
        self.layout.ld().or(self.layout.ld_by_rows()).expect("a matrix has one of the two orders")
    }

    /// The step between the items of a batch.
    pub fn batch_stride(&self) -> usize {
        self.layout.stride
    }

    /// Whether its elements are the conjugates of the stored ones.
    pub fn is_conjugated(&self) -> bool {
        self.layout.conj
    }

    /// The device's address of the first element.
    pub fn as_ptr(&self) -> *const T {
        self.memory().as_ptr().wrapping_add(self.layout.offset)
    }

    pub(crate) fn memory(&self) -> Slice<'_, T> {
        self.storage.memory().0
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
        let (buffer, layout) = host::upload(stream, host::three_axes(host.into()))?;
        Ok(Self::from_parts(buffer, layout))
    }

    /// Column-major matrices of zeros.
    pub fn zeros_batch(stream: &Stream, batch: B, rows: usize, cols: usize) -> Result<Self> {
        let (layout, len) = Layout::dense(batch.count(), (rows, cols), Order::ColumnMajor)?;
        Ok(Self::from_parts(Buffer::zeroed(stream, len)?, layout))
    }

    /// Column-major matrices with ones on the diagonal and zeros elsewhere.
    pub fn identity_batch(stream: &Stream, batch: B, rows: usize, cols: usize) -> Result<Self> {
        let mut identity = Self::zeros_batch(stream, batch, rows, cols)?;
        let element = |(_, col, row)| if row == col { T::ONE } else { T::ZERO };
        let host = Array3::from_shape_fn((batch.count(), cols, rows), element);
        identity.storage.copy_from_host(&host.into_raw_vec_and_offset().0)?;
        Ok(identity)
    }

    /// The matrices that fill `buffer` exactly.
    pub fn from_buffer(
        buffer: Buffer<T>,
        batch: B,
        rows: usize,
        cols: usize,
        order: Order,
    ) -> Result<Self> {
        let (layout, len) = Layout::dense(batch.count(), (rows, cols), order)?;
        if buffer.len() != len {
            let found = buffer.len();
            return Err(Error::shape(format!("{layout} needs {len} elements, not {found}")));
        }
        Ok(Self::from_parts(buffer, layout))
    }

    /// Its memory, with the elements in its [`order`](Self::order).
    pub fn into_buffer(self) -> Buffer<T> {
        self.storage
    }

    /// Hands it to another stream, as [`Buffer::move_to`] does.
    pub fn move_to(&mut self, stream: &Stream) -> Result<()> {
        Ok(self.storage.move_to(stream)?)
    }

    /// All of it, to write.
    pub fn view_mut(&mut self) -> MatrixMut<'_, T, B> {
        MatrixBase::from_parts(Exclusive::new(self.storage.as_slice_mut()), self.layout)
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
    pub fn t(self) -> Self {
        Self::from_parts(self.storage, self.layout.t())
    }

    /// These rows and columns. Fails if they do not lie inside.
    pub fn block(
        self,
        rows: impl RangeBounds<usize>,
        cols: impl RangeBounds<usize>,
    ) -> Result<Self> {
        Ok(Self::from_parts(self.storage, self.layout.block(rows, cols)?))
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
    pub fn diagonal(self) -> VectorBase<S, B> {
        VectorBase(Self::from_parts(self.storage, self.layout.diagonal()))
    }

    /// One item of the batch.
    pub fn item(self, index: usize) -> Result<MatrixBase<S, Single>> {
        Ok(MatrixBase::from_parts(self.storage, self.layout.item(index)?))
    }

    /// The rows before `row`, and the rest.
    pub fn split_at_row(self, row: usize) -> Result<(Self, Self)> {
        let (top, bottom) = (self.layout.block(..row, ..)?, self.layout.block(row.., ..)?);
        Ok(self.split(top, bottom))
    }

    /// The columns before `col`, and the rest.
    pub fn split_at_col(self, col: usize) -> Result<(Self, Self)> {
        let (left, right) = (self.layout.block(.., ..col)?, self.layout.block(.., col..)?);
        Ok(self.split(left, right))
    }

    fn split(self, first: Layout, second: Layout) -> (Self, Self) {
        let (one, other) = self.storage.twice();
        (Self::from_parts(one, first), Self::from_parts(other, second))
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
        let slice = slice.into();
        let layout = Layout::within(slice.len(), batch.count(), shape, order, ld, stride)?;
        Ok(Self::from_parts(slice, layout))
    }

    /// The complex conjugate.
    #[must_use]
    pub fn conj(mut self) -> Self {
        self.layout.conj ^= part_of(T::KIND).is_some();
        self
    }

    /// The conjugate transpose.
    #[must_use]
    pub fn adjoint(self) -> Self {
        self.t().conj()
    }

    pub(crate) fn into_memory(self) -> Slice<'a, T> {
        self.storage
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
        let slice = slice.into();
        let layout = Layout::within(slice.len(), batch.count(), shape, order, ld, stride)?;
        Ok(Self::from_parts(Exclusive::new(slice), layout.disjoint()?))
    }

    /// The same view for a shorter time, after which this one can be used again.
    pub fn view_mut(&mut self) -> MatrixMut<'_, T, B> {
        MatrixBase::from_parts(Exclusive(self.storage.0), self.layout)
    }

    /// The device's address of the first element.
    pub fn as_mut_ptr(&mut self) -> *mut T {
        self.as_ptr().cast_mut()
    }

    pub(crate) fn into_view(self) -> MatrixRef<'a, T, B> {
        MatrixBase::from_parts(self.storage.0, self.layout)
    }
}
