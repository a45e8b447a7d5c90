//! Cholesky's factorisation of positive definite matrices.

use rock_blas::{AsMatrix, AsMatrixMut, Field, Matrix, MatrixMut, Side, Single, Triangle};

use crate::kernels::Part;
use crate::outcome::Outcome;
use crate::product::Product;
use crate::screen::{Info, Scaling, Screen};
use crate::shape::{Form, Shape};
use crate::view::{View, ViewMut};
use crate::{Failure, Items, Result, Rhs, Solver};

/// `A = L Lᴴ`, from [`Solver::cholesky`].
///
/// ```
/// use ndarray::array;
/// use rock_blas::Matrix;
/// use rock_solver::{Failure, Solver};
///
/// let stream = rock_hip::Device::best()?.stream()?;
/// let solver = Solver::new(&stream)?;
/// let a = Matrix::upload(&stream, &array![[4.0, 2.0], [2.0, 10.0]])?;
/// assert_eq!(solver.cholesky(a)?.l()?.download()?, array![[2.0, 0.0], [1.0, 3.0]]);
///
/// let a = Matrix::upload(&stream, &array![[1.0, 2.0], [2.0, 1.0]])?;
/// let error = solver.cholesky(a).unwrap_err();
/// assert_eq!(error.failure(), Some(Failure::NotPositiveDefinite { index: 1 }));
/// # Ok::<(), rock_solver::Error>(())
/// ```
#[derive(Debug)]
pub struct Cholesky<T: Field, B: Items = Single> {
    pub(crate) outcome: Outcome<B>,
    pub(crate) l: Matrix<T, B>,
}

impl Solver {
    /// Factors a symmetric or Hermitian, positive definite matrix as `A = L Lᴴ`.
    ///
    /// Only the lower triangle is read. Any other matrix is [`Failure::NotPositiveDefinite`].
    #[doc(alias("potrf", "potf2", "llt"))]
    pub fn cholesky<T: Field, B: Items>(
        &self,
        a: impl AsMatrix<T, Batch = B>,
    ) -> Result<Cholesky<T, B>> {
        const ACTION: &str = "factor by Cholesky";
        Cholesky::new(self, ACTION, self.take_to_factor(ACTION, "A", Form::Square, a)?)
    }
}

impl<T: Field, B: Items> Cholesky<T, B> {
    pub(crate) fn new(solver: &Solver, action: &str, mut a: Matrix<T, B>) -> Result<Self> {
        let (batch, shape) = (a.batch(), Shape::of::<B>(View::of(&a)));
        let part = Part::HermitianLower;
        let mut screen = Screen::input(solver.kernels(), ViewMut::of(&mut a), part, Scaling::Keep)?;
        match solver.patched.cholesky {
            true => solver.potrf(ViewMut::of(&mut a), screen.info()?)?,
            false => solver.own_potrf(a.view_mut(), 0, &mut screen.info()?)?,
        }
        screen.output(View::of(&a), part)?;
        let failures = screen.finish(Info::NotPositiveDefinite)?;
        Ok(Self { outcome: Outcome::new(solver, action, batch, shape, failures)?, l: a })
    }

    /// Solves `A X = B`.
    #[doc(alias("potrs", "posv"))]
    pub fn solve<R: Rhs<T, B>>(&self, b: R) -> Result<B::Device<R::Solution>> {
        self.outcome.solve(b, |mut b| self.divide(b.view_mut()).map(|()| b))
    }

    /// Overwrites B with the solution of `A X = B`. A column-major B is not copied.
    pub fn solve_in_place(&self, b: impl AsMatrixMut<T, Batch = B>) -> Result<B::Device<()>> {
        self.outcome.solve_in_place(b, |b| self.divide(b))
    }

    /// The inverse of A, with both triangles.
    #[doc(alias = "potri")]
    pub fn inverse(&self) -> Result<B::Device<Matrix<T, B>>> {
        self.outcome.inverse(|mut b| self.divide(b.view_mut()).map(|()| b))
    }

    /// The determinant of A.
    pub fn determinant(&self) -> Result<B::Host<T>> {
        self.outcome.determinant(self.products()?)
    }

    /// See [`Lu::log_determinant`](crate::Lu::log_determinant). The sign is 1.
    pub fn log_determinant(&self) -> Result<B::Host<(T, T::Real)>> {
        self.outcome.log_determinant(self.products()?)
    }

    /// L: lower triangular, with a positive diagonal.
    pub fn l(&self) -> Result<Matrix<T, B>> {
        self.outcome.unpack(View::of(&self.l), Part::Lower)
    }

    /// What is wrong with each item, if anything. A single matrix is one item.
    pub fn failures(&self) -> &[Option<Failure>] {
        &self.outcome.failures
    }

    fn divide(&self, mut b: MatrixMut<T, B>) -> Result<()> {
        let solver = &self.outcome.solver;
        if solver.patched.trsm {
            return solver.potrs(View::of(&self.l), ViewMut::of_view(&mut b));
        }
        solver.divide_by(Side::Left, Triangle::Lower, self.l.view(), b.view_mut())?;
        solver.divide_by(Side::Left, Triangle::Upper, self.l.adjoint(), b)
    }

    fn products(&self) -> Result<Vec<Product>> {
        let roots = self.outcome.products::<T>(View::of(&self.l).diagonal())?;
        Ok(roots.into_iter().map(Product::squared).collect())
    }
}
