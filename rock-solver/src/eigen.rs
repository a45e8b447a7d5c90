//! Eigenvalues and eigenvectors of symmetric and Hermitian matrices, and of definite pairs.

use rock_blas::{AsMatrix, Diagonal, Field, Matrix, Side, Single, Triangle, Vector};

use crate::kernels::Part;
use crate::outcome::{Outcome, earliest};
use crate::product::Product;
use crate::screen::{Info, Scaling, Screen};
use crate::shape::{Form, Shape};
use crate::view::{View, ViewMut};
use crate::{Cholesky, Failure, Items, Result, Rhs, Solver};

/// The greatest n for which `stedc`'s stride of 2n² fits an `i32`.
const MOST_VALUES: usize = 32767;

const ACTION: &str = "find the eigenvalues";

/// `A V = V Λ` from [`Solver::eigh`], or `A V = B V Λ` from [`Solver::generalized_eigh`].
///
/// ```
/// use ndarray::array;
/// use rock_blas::Matrix;
///
/// let stream = rock_hip::Device::best()?.stream()?;
/// let a = Matrix::upload(&stream, &array![[2.0f64, 1.0], [1.0, 2.0]])?;
/// let values = rock_solver::Solver::new(&stream)?.eigh(a)?.values().download()?;
/// assert!((values[0] - 1.0).abs() < 1e-12 && (values[1] - 3.0).abs() < 1e-12);
/// # Ok::<(), rock_solver::Error>(())
/// ```
#[derive(Debug)]
pub struct Eigen<T: Field, B: Items = Single> {
    outcome: Outcome<B>,
    values: Vector<T::Real, B>,
    /// Scratch, if only the values were asked for.
    vectors: Matrix<T, B>,
}

impl Solver {
    /// The eigenvalues and orthonormal eigenvectors of a real symmetric or complex Hermitian
    /// matrix. Only the lower triangle is read.
    #[doc(alias("syev", "heev", "syevd", "heevd", "self_adjoint_eigen"))]
    pub fn eigh<T: Field, B: Items>(&self, a: impl AsMatrix<T, Batch = B>) -> Result<Eigen<T, B>> {
        Eigen::new(self, self.take_to_factor(ACTION, "A", Form::Square, a)?, true, None)
    }

    /// As [`eigh`](Self::eigh), for the eigenvalues alone.
    #[doc(alias = "eigvalsh")]
    pub fn eigh_values<T: Field, B: Items>(
        &self,
        a: impl AsMatrix<T, Batch = B>,
    ) -> Result<B::Device<Vector<T::Real, B>>> {
        let eigen =
            Eigen::new(self, self.take_to_factor(ACTION, "A", Form::Square, a)?, false, None)?;
        Ok(eigen.outcome.on_device(ACTION, eigen.values))
    }

    /// Solves `A v = λ B v`, where both are symmetric or Hermitian and B is positive definite.
    ///
    /// The vectors satisfy `Vᴴ B V = I`. Only the lower triangles are read.
    /// [`Failure::NotPositiveDefinite`] is about B.
    #[doc(alias("sygv", "hegv", "sygvd", "hegvd"))]
    pub fn generalized_eigh<T: Field, B: Items>(
        &self,
        a: impl AsMatrix<T, Batch = B>,
        b: impl AsMatrix<T, Batch = B>,
    ) -> Result<Eigen<T, B>> {
        let a = self.take_to_factor(ACTION, "A", Form::Square, a)?;
        let b = self.take_to_factor(ACTION, "B", Form::Square, b)?;
        Eigen::of_pair(self, a, b, true)
    }

    /// As [`generalized_eigh`](Self::generalized_eigh), for the eigenvalues alone.
    pub fn generalized_eigh_values<T: Field, B: Items>(
        &self,
        a: impl AsMatrix<T, Batch = B>,
        b: impl AsMatrix<T, Batch = B>,
    ) -> Result<B::Device<Vector<T::Real, B>>> {
        let a = self.take_to_factor(ACTION, "A", Form::Square, a)?;
        let b = self.take_to_factor(ACTION, "B", Form::Square, b)?;
        let eigen = Eigen::of_pair(self, a, b, false)?;
        Ok(eigen.outcome.on_device(ACTION, eigen.values))
    }
}

/// What a pair leaves behind once it has been reduced to one matrix.
struct Reduced<T: Field, B: Items> {
    l: Matrix<T, B>,
    failures: Vec<Option<Failure>>,
}

impl<T: Field, B: Items> Eigen<T, B> {
    /// This takes the steps of `sygvd` one by one, since that goes on with the NaNs that a B which
    /// is not positive definite leaves.
    fn of_pair(
        solver: &Solver,
        mut a: Matrix<T, B>,
        b: Matrix<T, B>,
        with_vectors: bool,
    ) -> Result<Self> {
        Shape::of::<B>(View::of(&a)).check_rows(ACTION, Shape::of::<B>(View::of(&b)))?;
        let part = Part::HermitianLower;
        let mut screen = Screen::input(solver.kernels(), ViewMut::of(&mut a), part, Scaling::Keep)?;
        let Cholesky { outcome, mut l } = Cholesky::new(solver, "factor B of A v = λ B v", b)?;
        match solver.patched.trsm {
            true => solver.sygst(ViewMut::of(&mut a), ViewMut::of(&mut l))?,
            false => solver.own_sygst(&mut a, &l)?,
        }
        screen.output(View::of(&a), part)?;
        let failures = earliest(&outcome.failures, screen.finish(Info::NotConverged)?);
        Self::new(solver, a, with_vectors, Some(Reduced { l, failures }))
    }

    fn new(
        solver: &Solver,
        mut a: Matrix<T, B>,
        with_vectors: bool,
        pair: Option<Reduced<T, B>>,
    ) -> Result<Self> {
        let (batch, shape) = (a.batch(), Shape::of::<B>(View::of(&a)));
        shape.check_order(ACTION, MOST_VALUES)?;
        let mut values = solver.vector::<T::Real, B>(batch, shape.rows)?;
        let mut scratch = solver.vector::<T::Real, B>(batch, shape.rows)?;
        let (kernels, part) = (solver.kernels(), Part::HermitianLower);
        let mut screen = Screen::input(kernels, ViewMut::of(&mut a), part, Scaling::Normalize)?;
        solver.reflecting(ACTION, &mut a, |a, input| {
            let [d, e] = [&mut values, &mut scratch].map(ViewMut::of_vector);
            // SAFETY: the screen has left it finite and near 1, and its order is at most `MOST_VALUES`.
            unsafe { solver.syevd(ViewMut::of(a), d, e, with_vectors, screen.info()?) }?;
            let Some(lower) = input else { return Ok(Vec::new()) };
            let sums = solver.squares(lower)?.into_iter().zip(solver.squares(lower.diagonal())?);
            let squares = sums.map(|(lower, diagonal)| 2.0 * lower - diagonal).collect();
            let basis = with_vectors.then(|| a.view());
            let values = View::of_vector(&values);
            screen.or_reported(solver.spectrum_errors(squares, values, basis.as_slice())?)
        })?;
        screen.unscale(ViewMut::of_vector(&mut values))?;
        screen.output(View::of_vector(&values), Part::Whole)?;
        screen.pivots(View::of_vector(&values))?;
        if with_vectors {
            if let Some(Reduced { l, .. }) = &pair {
                let (upper, diagonal) = (Triangle::Upper, Diagonal::NonUnit);
                solver.blas().trsm(Side::Left, upper, diagonal, T::ONE, l.adjoint(), &mut a)?;
            }
            screen.output(View::of(&a), Part::Whole)?;
        }

        let mut failures = screen.finish(Info::NotConverged)?;
        if let Some(pair) = pair {
            failures = earliest(&pair.failures, failures);
        }
        let outcome = Outcome::new(solver, ACTION, batch, shape, failures)?;
        outcome.blank(ViewMut::of_vector(&mut values))?;
        let vectors = outcome.blanked(a)?;
        Ok(Self { outcome, values, vectors })
    }

    /// The eigenvalues, in ascending order.
    pub fn values(&self) -> &Vector<T::Real, B> {
        &self.values
    }

    /// V, whose columns are the eigenvectors, in the order of the values.
    pub fn vectors(&self) -> &Matrix<T, B> {
        &self.vectors
    }

    /// The values and the vectors.
    pub fn into_parts(self) -> (Vector<T::Real, B>, Matrix<T, B>) {
        (self.values, self.vectors)
    }

    /// Solves `A X = B`, as `V Λ⁻¹ Vᴴ B`. An eigenvalue of exactly zero is [`Failure::Singular`].
    pub fn solve<R: Rhs<T, B>>(&self, b: R) -> Result<B::Device<R::Solution>> {
        self.outcome.solve(b, |b| self.divide(b))
    }

    /// The inverse of A, with both triangles.
    pub fn inverse(&self) -> Result<B::Device<Matrix<T, B>>> {
        self.outcome.inverse(|b| self.divide(b))
    }

    /// The product of the eigenvalues: the determinant of A, divided for a pair by that of B.
    pub fn determinant(&self) -> Result<B::Host<T>> {
        self.outcome.determinant(self.products()?)
    }

    /// See [`Lu::log_determinant`](crate::Lu::log_determinant).
    pub fn log_determinant(&self) -> Result<B::Host<(T, T::Real)>> {
        self.outcome.log_determinant(self.products()?)
    }

    /// What is wrong with each item, if anything. A single matrix is one item.
    pub fn failures(&self) -> &[Option<Failure>] {
        &self.outcome.failures
    }

    fn divide(&self, mut b: Matrix<T, B>) -> Result<Matrix<T, B>> {
        let (solver, values) = (&self.outcome.solver, View::of_vector(&self.values));
        let mut along = solver.zeros(b.batch(), b.rows(), b.cols())?;
        solver.blas().gemm(T::ONE, self.vectors.adjoint(), &b, T::ZERO, &mut along)?;
        solver.kernels().divide_rows(ViewMut::of(&mut along), values, None)?;
        solver.blas().gemm(T::ONE, &self.vectors, &along, T::ZERO, &mut b)?;
        Ok(b)
    }

    fn products(&self) -> Result<Vec<Product>> {
        self.outcome.products::<T::Real>(View::of_vector(&self.values))
    }
}
