//! Householder's QR, and least squares for matrices of full rank.

use rock_blas::{AsMatrix, Complex64, Diagonal, Field, Matrix, Side, Single, Triangle, Vector};

use crate::kernels::Part;
use crate::outcome::{Outcome, SOLVE};
use crate::product::Product;
use crate::screen::{Info, Scaling, Screen};
use crate::shape::{COLUMNS_IN_BLOCK, Form, Shape};
use crate::view::{View, ViewMut};
use crate::{Failure, Items, Result, Rhs, Solver};

/// rocSOLVER multiplies by Q one item at a time, with several launches for each reflector. Up to
/// this many rows for each item of a batch, our one launch for them all is chosen instead.
const ROWS_FOR_EACH_ITEM: usize = 1024;

/// `A = Q R`, from [`Solver::qr`].
///
/// ```
/// use ndarray::array;
/// use rock_blas::{Matrix, Vector};
///
/// // The line nearest to (0, 1), (1, 3) and (2, 4).
/// let stream = rock_hip::Device::best()?.stream()?;
/// let a = Matrix::upload(&stream, &array![[1.0, 0.0], [1.0, 1.0], [1.0, 2.0]])?;
/// let b = Vector::upload(&stream, &array![1.0f64, 3.0, 4.0])?;
/// let line = rock_solver::Solver::new(&stream)?.qr(a)?.solve(b)?.download()?;
/// assert!((line[1] - 1.5).abs() < 1e-12);
/// # Ok::<(), rock_solver::Error>(())
/// ```
#[derive(Debug)]
pub struct Qr<T: Field, B: Items = Single> {
    outcome: Outcome<B>,
    /// R, and the reflectors below it.
    packed: Matrix<T, B>,
    scalars: Vector<T, B>,
}

impl Solver {
    /// Factors any matrix as `A = Q R`, without pivoting.
    #[doc(alias("geqrf", "geqr2"))]
    pub fn qr<T: Field, B: Items>(&self, a: impl AsMatrix<T, Batch = B>) -> Result<Qr<T, B>> {
        const ACTION: &str = "factor by QR";
        Qr::new(self, ACTION, self.take_to_factor(ACTION, "A", Form::Any, a)?)
    }
}

impl<T: Field, B: Items> Qr<T, B> {
    fn new(solver: &Solver, action: &str, mut a: Matrix<T, B>) -> Result<Self> {
        let (batch, shape) = (a.batch(), Shape::of::<B>(View::of(&a)));
        shape.check_columns(action, solver.stream().device().arch(), COLUMNS_IN_BLOCK)?;
        let mut scalars = solver.vector(batch, shape.rows.min(shape.cols))?;
        let mut screen =
            Screen::input(solver.kernels(), ViewMut::of(&mut a), Part::Whole, Scaling::Keep)?;
        // Scaling a column changes only that column of R, so each can have its own scale.
        let peaks = solver.kernels().normalize_columns(ViewMut::of(&mut a))?;
        solver.reflecting(action, &mut a, |a, input| {
            solver.geqrf(ViewMut::of(a), ViewMut::of_vector(&mut scalars))?;
            input.map_or(Ok(Vec::new()), |_| solver.reflector_errors(a, View::of_vector(&scalars)))
        })?;
        solver.kernels().unscale_upper(ViewMut::of(&mut a), peaks.as_slice())?;
        screen.output(View::of(&a), Part::Whole)?;
        // A wide matrix can have full rank with zeros on R's diagonal.
        if shape.rows >= shape.cols {
            screen.pivots(View::of(&a).diagonal())?;
        }
        let outcome = Outcome::new(solver, action, batch, shape, screen.finish(Info::Singular)?)?;
        Ok(Self { outcome, packed: a, scalars })
    }

    /// The X that minimises `‖A X − B‖` if A is tall, and the minimum-norm X with `A X = B` if it is
    /// wide.
    ///
    /// A must have full rank. Only an exact zero on R's diagonal is [`Failure::Singular`], so where
    /// the rank is in doubt use [`Solver::least_squares`]. For a wide A, each call factors R again
    /// and waits for the stream.
    #[doc(alias = "gels")]
    pub fn solve<R: Rhs<T, B>>(&self, b: R) -> Result<B::Device<R::Solution>> {
        let Outcome { solver, batch, shape, .. } = &self.outcome;
        if shape.rows >= shape.cols {
            return self.outcome.solve(b, |b| self.nearest(b));
        }
        solver.check_can_wait(SOLVE)?;
        let mut b = self.outcome.columns(b)?;
        let r_adjoint = solver.copy(*batch, View::of(&self.packed).adjoint(), Part::Lower)?;
        let of_r = Self::new(solver, SOLVE, r_adjoint)?;
        self.outcome.and(of_r.failures().iter().copied()).answer(SOLVE, || {
            self.reflect(&mut b, true)?;
            of_r.shortest_for_adjoint(b)
        })
    }

    /// The inverse of a square A.
    pub fn inverse(&self) -> Result<B::Device<Matrix<T, B>>> {
        self.outcome.inverse(|b| self.nearest(b))
    }

    /// The determinant of a square A.
    pub fn determinant(&self) -> Result<B::Host<T>> {
        self.outcome.determinant(self.products()?)
    }

    /// See [`Lu::log_determinant`](crate::Lu::log_determinant).
    pub fn log_determinant(&self) -> Result<B::Host<(T, T::Real)>> {
        self.outcome.log_determinant(self.products()?)
    }

    /// The thin Q: `m × min(m, n)`, with orthonormal columns.
    #[doc(alias("orgqr", "ungqr", "org2r", "ung2r"))]
    pub fn q(&self) -> Result<Matrix<T, B>> {
        self.columns_of_q(self.scalars.len())
    }

    /// The square Q, whose first columns are [`q`](Self::q).
    pub fn full_q(&self) -> Result<Matrix<T, B>> {
        self.columns_of_q(self.outcome.shape.rows)
    }

    /// R: upper triangular, and `min(m, n) × n`.
    pub fn r(&self) -> Result<Matrix<T, B>> {
        let rows = View::of(&self.packed).block(0..self.scalars.len(), 0..self.outcome.shape.cols);
        self.outcome.unpack(rows, Part::Upper)
    }

    /// What is wrong with each item, if anything. A single matrix is one item.
    pub fn failures(&self) -> &[Option<Failure>] {
        &self.outcome.failures
    }

    fn columns_of_q(&self, cols: usize) -> Result<Matrix<T, B>> {
        let Outcome { solver, batch, shape, .. } = &self.outcome;
        let mut q = solver.identity(*batch, shape.rows, cols)?;
        self.reflect(&mut q, false)?;
        self.outcome.blanked(q)
    }

    /// Multiplies `b` by the square Q, or by its adjoint.
    fn reflect(&self, b: &mut Matrix<T, B>, adjoint: bool) -> Result<()> {
        let (solver, mut b) = (&self.outcome.solver, ViewMut::of(b));
        let (qr, scalars) = (View::of(&self.packed), View::of_vector(&self.scalars));
        if qr.count > 1 && qr.rows / qr.count <= ROWS_FOR_EACH_ITEM {
            return solver.kernels().reflect(b, qr, scalars, adjoint);
        }
        for item in 0..qr.count {
            // rocSOLVER changes the factors while it works, and a graph that reads ours may be
            // replayed from another thread meanwhile.
            let copy =
                |view: View| solver.copy::<T, _>(Single, view.items(item..item + 1), Part::Whole);
            let (mut qr, mut scalars) = (copy(qr)?, copy(scalars)?);
            let b = b.reborrow().items(item..item + 1);
            solver.ormqr(b, ViewMut::of(&mut qr), ViewMut::of(&mut scalars), adjoint)?;
        }
        Ok(())
    }

    /// The least-squares solution for an A that is not wide.
    fn nearest(&self, mut b: Matrix<T, B>) -> Result<Matrix<T, B>> {
        let (solver, n) = (&self.outcome.solver, self.outcome.shape.cols);
        self.reflect(&mut b, true)?;
        if b.rows() > n {
            b = solver.copy(b.batch(), View::of(&b).block(0..n, 0..b.cols()), Part::Whole)?;
        }
        let r = self.packed.block(..n, ..n)?;
        solver.blas().trsm(Side::Left, Triangle::Upper, Diagonal::NonUnit, T::ONE, r, &mut b)?;
        Ok(b)
    }

    /// The shortest X with `Aᴴ X = B`, for a tall A.
    fn shortest_for_adjoint(&self, mut b: Matrix<T, B>) -> Result<Matrix<T, B>> {
        let (solver, Shape { rows, cols: n, .. }) = (&self.outcome.solver, self.outcome.shape);
        let l = self.packed.block(..n, ..n)?.adjoint();
        solver.blas().trsm(Side::Left, Triangle::Lower, Diagonal::NonUnit, T::ONE, l, &mut b)?;
        let mut x = solver.zeros(b.batch(), rows, b.cols())?;
        let top = ViewMut::of(&mut x).block(0..n, 0..b.cols());
        solver.kernels().copy(top, View::of(&b), Part::Whole)?;
        self.reflect(&mut x, false)?;
        Ok(x)
    }

    fn products(&self) -> Result<Vec<Product>> {
        let products = self.outcome.products::<T>(View::of(&self.packed).diagonal())?;
        let scalars = self.outcome.solver.fetch::<T>(View::of_vector(&self.scalars))?;
        // The reflector I − τ v vᴴ has the determinant −τ/τ̄, unless it is the identity.
        let turned = |(product, scalars): (Product, Vec<T>)| {
            let scalars = scalars.into_iter().map(T::to_c64).filter(|tau| *tau != Complex64::ZERO);
            scalars.fold(product, |product, tau| product.times(-tau / tau.conj()))
        };
        Ok(products.into_iter().zip(scalars).map(turned).collect())
    }
}
