//! The factorisation of symmetric and Hermitian matrices that may be indefinite.
//!
//! It is our own kernel, kernels/ldl.h. rocSOLVER has no Hermitian form and no solve, and a stock
//! `sytrf` leaves its memory on a batch past order 128, and when a tiny pivot makes a NaN.

use rock_blas::{AsMatrix, Complex64, Diagonal, Field, Matrix, Side, Single, Triangle, Vector};
use rock_hip::Buffer;

use crate::kernels::Part;
use crate::outcome::{DETERMINANT, Outcome};
use crate::product::Product;
use crate::screen::{Info, Scaling, Screen};
use crate::shape::{Form, Shape};
use crate::solver::split;
use crate::view::{View, ViewMut};
use crate::{Failure, Items, Result, Rhs, Solver};

/// `P A Pᵀ = L D Lᴴ` from [`Solver::ldl`], or `L D Lᵀ` from [`Solver::ldl_symmetric`].
///
/// ```
/// use ndarray::array;
/// use rock_blas::{Matrix, Vector};
///
/// let stream = rock_hip::Device::best()?.stream()?;
/// let a = Matrix::upload(&stream, &array![[0.0, 2.0], [2.0, 0.0]])?;
/// let b = Vector::upload(&stream, &array![2.0, 6.0])?;
/// let ldl = rock_solver::Solver::new(&stream)?.ldl(a)?;
/// assert_eq!(ldl.solve(b)?.download()?, array![3.0, 1.0]);
/// # Ok::<(), rock_solver::Error>(())
/// ```
#[derive(Debug)]
pub struct Ldl<T: Field, B: Items = Single> {
    outcome: Outcome<B>,
    /// L below the diagonal, and D's diagonal on it.
    packed: Matrix<T, B>,
    /// D's subdiagonal, and a last zero.
    couplings: Vector<T, B>,
    orders: Buffer<i32>,
    hermitian: bool,
}

impl Solver {
    /// Factors a real symmetric or complex Hermitian matrix, definite or not, by Bunch and
    /// Kaufman's pivoting.
    ///
    /// Only the lower triangle is read. As with [`lu`](Self::lu), a singular matrix fails only in
    /// `solve` and `inverse`. One block of threads works on each matrix, so for a single large one
    /// `lu` uses more of the device.
    #[doc(alias("hetrf", "lblt", "bunch_kaufman"))]
    pub fn ldl<T: Field, B: Items>(&self, a: impl AsMatrix<T, Batch = B>) -> Result<Ldl<T, B>> {
        Ldl::new(self, self.take_to_factor(ACTION, "A", Form::Square, a)?, true)
    }

    /// As [`ldl`](Self::ldl), for a matrix that equals its transpose even though it is complex.
    #[doc(alias("sytrf", "sytf2"))]
    pub fn ldl_symmetric<T: Field, B: Items>(
        &self,
        a: impl AsMatrix<T, Batch = B>,
    ) -> Result<Ldl<T, B>> {
        Ldl::new(self, self.take_to_factor(ACTION, "A", Form::Square, a)?, false)
    }
}

const ACTION: &str = "factor by LDL";

impl<T: Field, B: Items> Ldl<T, B> {
    fn new(solver: &Solver, mut a: Matrix<T, B>, hermitian: bool) -> Result<Self> {
        let (batch, shape, kernels) = (a.batch(), Shape::of::<B>(View::of(&a)), solver.kernels());
        let mut couplings = solver.vector(batch, shape.rows)?;
        let mut orders = Buffer::zeroed(solver.stream(), batch.count() * shape.rows)?;
        let part = if hermitian { Part::HermitianLower } else { Part::Lower };
        let mut screen = Screen::input(kernels, ViewMut::of(&mut a), part, Scaling::Keep)?;
        let (packed, below) = (ViewMut::of(&mut a), ViewMut::of_vector(&mut couplings));
        kernels.ldl(packed, below, hermitian, orders.as_slice_mut(), screen.info()?)?;
        screen.output(View::of(&a), part)?;
        screen.output(View::of_vector(&couplings), Part::Whole)?;
        let outcome = Outcome::new(solver, ACTION, batch, shape, screen.finish(Info::Singular)?)?;
        Ok(Self { outcome, packed: a, couplings, orders, hermitian })
    }

    /// Solves `A X = B`.
    #[doc(alias("sytrs", "hetrs", "sysv", "hesv"))]
    pub fn solve<R: Rhs<T, B>>(&self, b: R) -> Result<B::Device<R::Solution>> {
        self.outcome.solve(b, |b| self.divide(b))
    }

    /// The inverse of A, with both triangles.
    #[doc(alias("sytri", "hetri"))]
    pub fn inverse(&self) -> Result<B::Device<Matrix<T, B>>> {
        self.outcome.inverse(|b| self.divide(b))
    }

    /// The determinant of A.
    pub fn determinant(&self) -> Result<B::Host<T>> {
        self.outcome.determinant(self.products()?)
    }

    /// See [`Lu::log_determinant`](crate::Lu::log_determinant).
    pub fn log_determinant(&self) -> Result<B::Host<(T, T::Real)>> {
        self.outcome.log_determinant(self.products()?)
    }

    /// L: lower triangular, with ones on its diagonal.
    pub fn l(&self) -> Result<Matrix<T, B>> {
        self.outcome.unpack(View::of(&self.packed), Part::UnitLower)
    }

    /// D: block diagonal, with blocks of order 1 and 2.
    pub fn d(&self) -> Result<Matrix<T, B>> {
        let Outcome { solver, batch, shape: Shape { rows: n, .. }, .. } = &self.outcome;
        let (n, kernels) = (*n, solver.kernels());
        let mut d = solver.zeros(*batch, n, n)?;
        let diagonal = View::of(&self.packed).diagonal();
        kernels.copy(ViewMut::of(&mut d).diagonal(), diagonal, Part::Whole)?;
        if n > 1 {
            let below = View::of_vector(&self.couplings).block(0..n - 1, 0..1);
            let above = if self.hermitian { below.adjoint().t() } else { below };
            for (rows, cols, from) in [(1..n, 0..n, below), (0..n, 1..n, above)] {
                kernels.copy(
                    ViewMut::of(&mut d).block(rows, cols).diagonal(),
                    from,
                    Part::Whole,
                )?;
            }
        }
        self.outcome.blanked(d)
    }

    /// P, as a copy on the host: element `(i, j)` of the factors' product is element
    /// `(p[i], p[j])` of A.
    pub fn permutation(&self) -> Result<B::Host<Vec<usize>>> {
        let rows: Vec<_> = self.orders.download()?.iter().map(|&row| row as usize).collect();
        self.outcome.on_host(split(&rows, self.outcome.batch.count()))
    }

    /// What is wrong with each item, if anything. A single matrix is one item.
    pub fn failures(&self) -> &[Option<Failure>] {
        &self.outcome.failures
    }

    fn divide(&self, mut b: Matrix<T, B>) -> Result<Matrix<T, B>> {
        let solver = &self.outcome.solver;
        let (kernels, orders, l) = (solver.kernels(), self.orders.as_slice(), self.packed.view());
        let (d, couplings) = (View::of(&self.packed), View::of_vector(&self.couplings));
        let mirrored = if self.hermitian { l.adjoint() } else { l.t() };
        let mut y = solver.zeros(b.batch(), b.rows(), b.cols())?;
        // SAFETY: `ldl` made the orders and the couplings, and neither has been written since.
        unsafe {
            kernels.permute_rows(ViewMut::of(&mut y), View::of(&b), orders, false)?;
            solver.blas().trsm(Side::Left, Triangle::Lower, Diagonal::Unit, T::ONE, l, &mut y)?;
            kernels.ldl_divide(ViewMut::of(&mut y), d, couplings, self.hermitian)?;
            let upper = Triangle::Upper;
            solver.blas().trsm(Side::Left, upper, Diagonal::Unit, T::ONE, mirrored, &mut y)?;
            kernels.permute_rows(ViewMut::of(&mut b), View::of(&y), orders, true)?;
        }
        Ok(b)
    }

    fn products(&self) -> Result<Vec<Product>> {
        let solver = &self.outcome.solver;
        solver.check_can_wait(DETERMINANT)?;
        let diagonals = solver.fetch::<T>(View::of(&self.packed).diagonal())?;
        let couplings = solver.fetch::<T>(View::of_vector(&self.couplings))?;
        let of_item = |(d, couplings): (Vec<T>, Vec<T>)| {
            let mut factors: Vec<_> = d.into_iter().map(T::to_c64).collect();
            for (k, below) in couplings.into_iter().map(T::to_c64).enumerate() {
                if below != Complex64::ZERO {
                    // A block's determinant, as two factors that are each of the elements' size.
                    let above = if self.hermitian { below.conj() } else { below };
                    let size = below.norm();
                    factors[k] = factors[k] / size / (below / size) * factors[k + 1] - above;
                    factors[k + 1] = below;
                }
            }
            factors.into_iter().collect()
        };
        Ok(diagonals.into_iter().zip(couplings).map(of_item).collect())
    }
}
