//! Batches of matrices with their element type erased, so that the code that calls C and launches
//! kernels is compiled once.

use std::marker::PhantomData;
use std::ops::Range;

use rock_blas::{AsMatrix, Batch, DataType, Field, Matrix, MatrixMut, Order, Vector};

/// Elements that may be read for `'a`. Every way to narrow it stays inside them, or panics.
#[derive(Clone, Copy, Debug)]
pub(crate) struct View<'a> {
    address: usize,
    element_size: usize,
    pub(crate) kind: DataType,
    pub(crate) rows: usize,
    pub(crate) cols: usize,
    pub(crate) count: usize,
    pub(crate) row_step: usize,
    pub(crate) col_step: usize,
    pub(crate) item_step: usize,
    conjugated: bool,
    memory: PhantomData<&'a ()>,
}

/// Elements that may be written for `'a`, and that no other view reaches.
#[derive(Debug)]
pub(crate) struct ViewMut<'a>(View<'a>);

impl<'a> View<'a> {
    #[inline]
    pub(crate) fn of<T: Field, A: AsMatrix<T>>(matrix: &'a A) -> Self {
        let matrix = matrix.as_matrix();
        let [item_step, row_step, col_step] = match matrix.order() {
            // Such a view is asked only for its shape. With no steps, it stays inside anyway.
            _ if !matrix.has_blas_layout() => [0; 3],
            Order::ColumnMajor => [matrix.batch_stride(), 1, matrix.ld()],
            Order::RowMajor => [matrix.batch_stride(), matrix.ld(), 1],
        };
        Self {
            address: matrix.as_ptr().expose_provenance(),
            element_size: size_of::<T>(),
            kind: T::KIND,
            rows: matrix.rows(),
            cols: matrix.cols(),
            count: matrix.batch().count(),
            row_step,
            col_step,
            item_step,
            conjugated: T::IS_COMPLEX && matrix.is_conjugated(),
            memory: PhantomData,
        }
    }

    /// Each vector as a matrix of one column.
    pub(crate) fn of_vector<T: Field, B: Batch>(vector: &'a Vector<T, B>) -> Self {
        let len = vector.len();
        Self {
            address: vector.view().as_ptr().expose_provenance(),
            element_size: size_of::<T>(),
            kind: T::KIND,
            rows: len,
            cols: 1,
            count: vector.batch().count(),
            row_step: 1,
            col_step: len.max(1),
            item_step: len,
            conjugated: false,
            memory: PhantomData,
        }
    }

    pub(crate) fn shape(self) -> [usize; 3] {
        [self.count, self.rows, self.cols]
    }

    pub(crate) fn is_empty(self) -> bool {
        self.shape().contains(&0)
    }

    /// Whether C can take it as it is.
    #[inline]
    pub(crate) fn is_column_major(self) -> bool {
        self.row_step == 1 && self.col_step >= self.rows && !self.conjugated
    }

    pub(crate) fn t(self) -> Self {
        let Self { rows, cols, row_step, col_step, .. } = self;
        Self { rows: cols, cols: rows, row_step: col_step, col_step: row_step, ..self }
    }

    pub(crate) fn adjoint(self) -> Self {
        Self { conjugated: !self.conjugated, ..self.t() }
    }

    pub(crate) fn block(self, rows: Range<usize>, cols: Range<usize>) -> Self {
        assert!(rows.end <= self.rows && cols.end <= self.cols);
        let offset = rows.start * self.row_step + cols.start * self.col_step;
        Self { rows: rows.len(), cols: cols.len(), ..self.shifted(offset) }
    }

    /// The diagonal, as one column.
    pub(crate) fn diagonal(self) -> Self {
        let (rows, row_step) = (self.rows.min(self.cols), self.row_step + self.col_step);
        Self { rows, cols: 1, row_step, ..self }
    }

    pub(crate) fn items(self, items: Range<usize>) -> Self {
        assert!(items.end <= self.count);
        Self { count: items.len(), ..self.shifted(items.start * self.item_step) }
    }

    fn shifted(self, elements: usize) -> Self {
        Self { address: self.address + elements * self.element_size, ..self }
    }

    /// The first element of `item`, as C takes it whether or not it writes.
    pub(crate) fn at<C>(self, item: usize) -> *mut C {
        std::ptr::with_exposed_provenance_mut(self.shifted(item * self.item_step).address)
    }

    /// The `View` of kernels/view.h.
    pub(crate) fn words(self) -> [usize; 8] {
        let Self { address, row_step, col_step, item_step, rows, cols, count, .. } = self;
        [address, row_step, col_step, item_step, rows, cols, count, self.conjugated.into()]
    }
}

impl<'a> ViewMut<'a> {
    #[inline]
    pub(crate) fn of<T: Field, B: Batch>(matrix: &'a mut Matrix<T, B>) -> Self {
        Self(View::of(matrix))
    }

    #[inline]
    pub(crate) fn of_view<T: Field, B: Batch>(matrix: &'a mut MatrixMut<T, B>) -> Self {
        Self(View::of(matrix))
    }

    pub(crate) fn of_vector<T: Field, B: Batch>(vector: &'a mut Vector<T, B>) -> Self {
        Self(View::of_vector(vector))
    }

    #[inline]
    pub(crate) fn view(&self) -> View<'_> {
        self.0
    }

    #[inline]
    pub(crate) fn reborrow(&mut self) -> ViewMut<'_> {
        ViewMut(self.0)
    }

    pub(crate) fn block(self, rows: Range<usize>, cols: Range<usize>) -> Self {
        Self(self.0.block(rows, cols))
    }

    pub(crate) fn diagonal(self) -> Self {
        Self(self.0.diagonal())
    }

    pub(crate) fn items(self, items: Range<usize>) -> Self {
        Self(self.0.items(items))
    }
}
