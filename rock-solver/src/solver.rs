//! The handle, and the checks that every operand passes on its way in.

use std::sync::Arc;

use rock_blas::{AsMatrix, Batch, Blas, Field, Matrix, MatrixRef, Order, Vector};
use rock_hip::Stream;

use crate::error::cannot;
use crate::kernels::{Kernels, Part};
use crate::patched::Patched;
use crate::shape::{Form, Shape, check_size};
use crate::view::{View, ViewMut};
use crate::{ErrorKind, Items, Result};

/// rocSOLVER on one stream. Its methods factor matrices, and answer questions about them.
///
/// A factorisation holds a clone, which shares the handle and its workspace, so it may outlive
/// the solver. Threads and tasks may share either.
#[derive(Clone, Debug)]
pub struct Solver {
    stream: Stream,
    blas: Arc<Blas>,
    pub(crate) patched: Patched,
}

impl Solver {
    /// A solver whose work is queued on `stream`.
    ///
    /// It fails if rocSOLVER is missing or has no code for this device, or if the installed rocBLAS
    /// would abort on it without Tensile's kernels, or miscompute with them.
    pub fn new(stream: &Stream) -> Result<Self> {
        let blas = Arc::new(Blas::new(stream)?);
        let patched = Patched::default();
        let mut solver = Self { stream: stream.clone(), blas, patched };
        solver.check_installed()?;
        solver.patched = Patched::read()?;
        Ok(solver)
    }

    /// The stream that its work is queued on, and that its operands must belong to.
    pub fn stream(&self) -> &Stream {
        &self.stream
    }

    pub(crate) fn blas(&self) -> &Blas {
        &self.blas
    }

    pub(crate) fn kernels(&self) -> Kernels<'_> {
        Kernels(&self.stream)
    }

    #[inline]
    pub(crate) fn check_stream(&self, action: &str, name: &str, owner: &Stream) -> Result<()> {
        if *owner == self.stream {
            return Ok(());
        }
        let reason = format_args!(
            "{name} belongs to another stream than the solver, on {}; make both on one stream",
            owner.device()
        );
        Err(cannot(ErrorKind::WrongStream, action, reason))
    }

    /// Fails during capture, before anything is recorded: what follows must read the device.
    pub(crate) fn check_can_wait(&self, action: &str) -> Result<()> {
        if self.stream.is_capturing()? {
            let kind = ErrorKind::Capturing;
            let reason = "it waits for the stream, which is being captured into a graph; factor \
                          first, and capture only the solves";
            return Err(cannot(kind, action, reason));
        }
        Ok(())
    }

    /// Checks that `a` may be given to kernels and to rocSOLVER.
    #[inline]
    pub(crate) fn admit<T: Field, B: Batch>(
        &self,
        action: &str,
        name: &str,
        a: MatrixRef<T, B>,
    ) -> Result<()> {
        self.check_stream(action, name, a.stream())?;
        if !a.has_blas_layout() {
            let reason =
                format_args!("{name} has strides that BLAS cannot take; copy it with `to_owned`");
            return Err(cannot(ErrorKind::Shape, action, reason));
        }
        check_size(action, name, a.rows(), a.cols())
    }

    /// Admits `a`, as a dense and column-major matrix that may be overwritten.
    pub(crate) fn take<T: Field, A: AsMatrix<T>>(
        &self,
        action: &str,
        name: &str,
        a: A,
    ) -> Result<Matrix<T, A::Batch>> {
        let view = a.as_matrix();
        self.check_stream(action, name, view.stream())?;
        check_size(action, name, view.rows(), view.cols())?;
        self.blas().to_column_major(a)
    }

    /// As [`take`](Self::take), for a matrix that is about to be factored.
    pub(crate) fn take_to_factor<T: Field, B: Items>(
        &self,
        action: &str,
        name: &str,
        form: Form,
        a: impl AsMatrix<T, Batch = B>,
    ) -> Result<Matrix<T, B>> {
        if form == Form::Square {
            Shape::of::<B>(View::of(&a)).check_square(action, name)?;
        }
        self.check_can_wait(action)?;
        self.take(action, name, a)
    }

    /// A result of this size, in column-major order.
    pub(crate) fn zeros<T: Field, B: Batch>(
        &self,
        batch: B,
        rows: usize,
        cols: usize,
    ) -> Result<Matrix<T, B>> {
        check_size(ALLOCATE, "it", rows, cols)?;
        Matrix::zeros_batch(&self.stream, batch, rows, cols)
    }

    pub(crate) fn identity<T: Field, B: Batch>(
        &self,
        batch: B,
        rows: usize,
        cols: usize,
    ) -> Result<Matrix<T, B>> {
        let mut identity = self.zeros(batch, rows, cols)?;
        self.kernels().fill(ViewMut::of(&mut identity).diagonal(), 1.0)?;
        Ok(identity)
    }

    /// A new matrix that holds `part` of `from`.
    pub(crate) fn copy<T: Field, B: Batch>(
        &self,
        batch: B,
        from: View,
        part: Part,
    ) -> Result<Matrix<T, B>> {
        let mut copy = self.zeros(batch, from.rows, from.cols)?;
        self.kernels().copy(ViewMut::of(&mut copy), from, part)?;
        Ok(copy)
    }

    pub(crate) fn vector<T: Field, B: Batch>(&self, batch: B, len: usize) -> Result<Vector<T, B>> {
        Vector::zeros_batch(&self.stream, batch, len)
    }

    /// The elements of each item of `column`, on the host.
    pub(crate) fn fetch<T: Field>(&self, column: View) -> Result<Vec<Vec<T>>> {
        let dense = self.copy::<T, _>(rock_blas::Batched(column.count), column, Part::Whole)?;
        Ok(split(&dense.into_buffer(Order::ColumnMajor)?.download()?, column.count))
    }
}

const ALLOCATE: &str = "make the result";

/// Cuts `all` into `count` equal parts, which may be empty.
pub(crate) fn split<X: Clone>(all: &[X], count: usize) -> Vec<Vec<X>> {
    let len = all.len().checked_div(count).unwrap_or(0);
    (0..count).map(|item| all[item * len..][..len].to_vec()).collect()
}
