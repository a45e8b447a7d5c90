//! Right-hand sides: matrices and vectors, whose solutions are of the same kind.

use rock_blas::{Batch, Field, Matrix, MatrixRef, Order, Vector, VectorRef};

use crate::{Result, Solver};

/// A right-hand side: a matrix or a vector, owned, borrowed or viewed.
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
        Ok(Vector::from_buffer(columns.into_buffer(), batch, len)?)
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
        let mut dense = Vector::zeros_batch(solver.stream(), self.batch(), self.len())?;
        solver.blas().copy(self, &mut dense)?;
        dense.into_columns(solver, action)
    }
}
