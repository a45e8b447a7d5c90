//! Right-hand sides: matrices and vectors, whose solutions are of the same kind.

use rock_array::{Array, ArrayView, IntoView, Ix1, Ix2, Ix3};
use rock_blas::{Batch, Batched, Field, Matrix, MatrixRef, Order, Single, Vector, VectorRef};
use rock_hip::{Buffer, Slice};

use crate::{Result, Solver};

/// A right-hand side: a matrix or a vector, owned, borrowed or viewed. A borrowed buffer or array of
/// one axis is a vector, and an array of two or three is a matrix or a batch of them.
///
/// The memory of an owned, column-major one is used again.
pub trait Rhs<T: Field, B: Batch>: sealed::Rhs<T, B> {
    /// A [`Matrix`] for a matrix, and a [`Vector`] for a vector.
    type Solution: sealed::Solution<T, B>;
}

pub(crate) mod sealed {
    use super::*;

    pub trait Rhs<T: Field, B: Batch> {
        /// A dense, column-major matrix on the solver's stream.
        fn into_columns(self, solver: &Solver, action: &'static str) -> Result<Matrix<T, B>>;
    }

    pub trait Solution<T: Field, B: Batch>: Sized {
        fn from_columns(columns: Matrix<T, B>) -> Result<Self>;
    }
}

impl<T: Field, B: Batch> sealed::Solution<T, B> for Matrix<T, B> {
    fn from_columns(columns: Self) -> Result<Self> {
        Ok(columns)
    }
}

impl<T: Field, B: Batch> sealed::Solution<T, B> for Vector<T, B> {
    fn from_columns(columns: Matrix<T, B>) -> Result<Self> {
        let (batch, len) = (columns.batch(), columns.rows());
        Vector::from_buffer(columns.into_buffer(Order::ColumnMajor)?, batch, len)
    }
}

impl<T: Field, B: Batch> Rhs<T, B> for Matrix<T, B> {
    type Solution = Self;
}

impl<T: Field, B: Batch> sealed::Rhs<T, B> for Matrix<T, B> {
    fn into_columns(self, solver: &Solver, action: &'static str) -> Result<Self> {
        solver.take(action, "B", self)
    }
}

impl<T: Field, B: Batch> Rhs<T, B> for &Matrix<T, B> {
    type Solution = Matrix<T, B>;
}

impl<T: Field, B: Batch> sealed::Rhs<T, B> for &Matrix<T, B> {
    fn into_columns(self, solver: &Solver, action: &'static str) -> Result<Matrix<T, B>> {
        self.view().into_columns(solver, action)
    }
}

impl<T: Field, B: Batch> Rhs<T, B> for MatrixRef<'_, T, B> {
    type Solution = Matrix<T, B>;
}

impl<T: Field, B: Batch> sealed::Rhs<T, B> for MatrixRef<'_, T, B> {
    fn into_columns(self, solver: &Solver, action: &'static str) -> Result<Matrix<T, B>> {
        solver.take(action, "B", self)
    }
}

impl<T: Field, B: Batch> Rhs<T, B> for Vector<T, B> {
    type Solution = Self;
}

impl<T: Field, B: Batch> sealed::Rhs<T, B> for Vector<T, B> {
    fn into_columns(self, solver: &Solver, action: &'static str) -> Result<Matrix<T, B>> {
        let (batch, len) = (self.batch(), self.len());
        let column = Matrix::from_buffer(self.into_buffer(), batch, len, 1, Order::ColumnMajor)?;
        column.into_columns(solver, action)
    }
}

impl<T: Field, B: Batch> Rhs<T, B> for &Vector<T, B> {
    type Solution = Vector<T, B>;
}

impl<T: Field, B: Batch> sealed::Rhs<T, B> for &Vector<T, B> {
    fn into_columns(self, solver: &Solver, action: &'static str) -> Result<Matrix<T, B>> {
        self.view().into_columns(solver, action)
    }
}

impl<T: Field, B: Batch> Rhs<T, B> for VectorRef<'_, T, B> {
    type Solution = Vector<T, B>;
}

impl<T: Field, B: Batch> sealed::Rhs<T, B> for VectorRef<'_, T, B> {
    fn into_columns(self, solver: &Solver, action: &'static str) -> Result<Matrix<T, B>> {
        solver.check_stream(action, "B", self.stream())?;
        Vector::from_array(self.into_view().to_owned()?)?.into_columns(solver, action)
    }
}

/// Each line is a type, what it stands for, and its solution.
macro_rules! views {
    ($($type:ty: $view:ident<$batch:ty> => $solution:ident;)*) => {$(
        impl<T: Field> Rhs<T, $batch> for $type {
            type Solution = $solution<T, $batch>;
        }

        impl<T: Field> sealed::Rhs<T, $batch> for $type {
            fn into_columns(self, solver: &Solver, action: &'static str) -> Result<Matrix<T, $batch>> {
                $view::from(self.into_view()).into_columns(solver, action)
            }
        }
    )*};
}

views! {
    &Buffer<T>: VectorRef<Single> => Vector;
    Slice<'_, T>: VectorRef<Single> => Vector;
    &Array<T, Ix1>: VectorRef<Single> => Vector;
    ArrayView<'_, T, Ix1>: VectorRef<Single> => Vector;
    &Array<T, Ix2>: MatrixRef<Single> => Matrix;
    ArrayView<'_, T, Ix2>: MatrixRef<Single> => Matrix;
    &Array<T, Ix3>: MatrixRef<Batched> => Matrix;
    ArrayView<'_, T, Ix3>: MatrixRef<Batched> => Matrix;
}
