//! The singular value decomposition, and what rests on it: least squares for any rank, the
//! pseudo-inverse, the rank and the condition number.

use rock_blas::{AsMatrix, Field, Matrix, Single, Vector};

use crate::kernels::{Part, epsilon};
use crate::outcome::{DETERMINANT, INVERT, Outcome};
use crate::product::Product;
use crate::routines::Bases;
use crate::screen::{Info, Scaling, Screen};
use crate::shape::{COLUMNS_IN_BLOCK, Form, Shape};
use crate::view::{View, ViewMut};
use crate::{Failure, Items, Result, Rhs, Solver};

/// The greatest even k for which `bdsqr`'s limit of 6k² steps fits an `i32`.
const MOST_VALUES: usize = 18918;

const ACTION: &str = "find the singular values";
const PSEUDO_INVERT: &str = "find the pseudo-inverse";

/// `A = U S Vᴴ`, from [`Solver::svd`] or [`Solver::full_svd`].
///
/// ```
/// use ndarray::array;
/// use rock_blas::{Matrix, Vector};
///
/// // Of all x with x₀ + x₁ = 2, the shortest.
/// let stream = rock_hip::Device::best()?.stream()?;
/// let a = Matrix::upload(&stream, &array![[1.0f64, 1.0], [2.0, 2.0]])?;
/// let svd = rock_solver::Solver::new(&stream)?.svd(a)?;
/// assert_eq!(svd.rank()?, 1);
/// let x = svd.solve(Vector::upload(&stream, &array![2.0, 4.0])?)?.download()?;
/// assert!(x.iter().all(|x| (x - 1.0).abs() < 1e-12));
/// # Ok::<(), rock_solver::Error>(())
/// ```
#[derive(Debug)]
pub struct Svd<T: Field, B: Items = Single> {
    outcome: Outcome<B>,
    u: Matrix<T, B>,
    values: Vector<T::Real, B>,
    v: Matrix<T, B>,
    cutoff: f64,
}

/// Which singular vectors are wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Vectors {
    None,
    Thin,
    Full,
}

impl Solver {
    /// The thin decomposition: for `k = min(m, n)`, U is `m × k` and V is `n × k`.
    #[doc(alias("gesvd", "thin_svd"))]
    pub fn svd<T: Field, B: Items>(&self, a: impl AsMatrix<T, Batch = B>) -> Result<Svd<T, B>> {
        self.decompose(a, Vectors::Thin)
    }

    /// The full decomposition: U is `m × m` and V is `n × n`.
    pub fn full_svd<T: Field, B: Items>(
        &self,
        a: impl AsMatrix<T, Batch = B>,
    ) -> Result<Svd<T, B>> {
        self.decompose(a, Vectors::Full)
    }

    /// The singular values alone, in descending order.
    #[doc(alias = "svdvals")]
    pub fn singular_values<T: Field, B: Items>(
        &self,
        a: impl AsMatrix<T, Batch = B>,
    ) -> Result<B::Device<Vector<T::Real, B>>> {
        let svd = self.decompose(a, Vectors::None)?;
        Ok(svd.outcome.on_device(ACTION, svd.values))
    }

    /// The minimum-norm X that minimises `‖A X − B‖`, for an A of any shape and rank.
    ///
    /// This is [`Svd::solve`]. Where A is known to have full rank, [`Qr::solve`](crate::Qr::solve)
    /// does less work.
    #[doc(alias("lstsq", "gelss"))]
    pub fn least_squares<T: Field, B: Items, R: Rhs<T, B>>(
        &self,
        a: impl AsMatrix<T, Batch = B>,
        b: R,
    ) -> Result<B::Device<R::Solution>> {
        self.svd(a)?.solve(b)
    }

    /// See [`Svd::pseudo_inverse`].
    #[doc(alias = "pinv")]
    pub fn pseudo_inverse<T: Field, B: Items>(
        &self,
        a: impl AsMatrix<T, Batch = B>,
    ) -> Result<B::Device<Matrix<T, B>>> {
        self.svd(a)?.pseudo_inverse()
    }

    /// As [`Svd::rank`], without computing U and V.
    pub fn rank<T: Field, B: Items>(
        &self,
        a: impl AsMatrix<T, Batch = B>,
    ) -> Result<B::Host<usize>> {
        self.decompose(a, Vectors::None)?.rank()
    }

    /// As [`Svd::condition_number`], without computing U and V.
    #[doc(alias = "cond")]
    pub fn condition_number<T: Field, B: Items>(
        &self,
        a: impl AsMatrix<T, Batch = B>,
    ) -> Result<B::Host<T::Real>> {
        self.decompose(a, Vectors::None)?.condition_number()
    }

    pub(crate) fn decompose<T: Field, B: Items>(
        &self,
        a: impl AsMatrix<T, Batch = B>,
        vectors: Vectors,
    ) -> Result<Svd<T, B>> {
        Svd::new(self, self.take_to_factor(ACTION, "A", Form::Any, a)?, vectors)
    }
}

impl<T: Field, B: Items> Svd<T, B> {
    fn new(solver: &Solver, mut a: Matrix<T, B>, vectors: Vectors) -> Result<Self> {
        let (batch, shape, kernels) = (a.batch(), Shape::of::<B>(View::of(&a)), solver.kernels());
        shape.check_order(ACTION, MOST_VALUES)?;
        let mut screen =
            Screen::input(kernels, ViewMut::of(&mut a), Part::Whole, Scaling::Normalize)?;

        // For an odd number of values, a stock `bdsqr` has no room for the last of the blocks that
        // it may split into. So A gets a border, with one more value in the corner. That is greater
        // than any of A's and nothing couples to it, so it stays first and is cut off again.
        let Shape { rows, cols, .. } = shape;
        let border = usize::from(rows.min(cols) > 1 && rows.min(cols) % 2 == 1);
        let (m, n) = (rows + border, cols + border);
        let arch = solver.stream().device().arch();
        Shape { rows: m, cols: n, ..shape }.check_columns(ACTION, arch, COLUMNS_IN_BLOCK)?;
        if border == 1 {
            let mut bordered = solver.zeros(batch, m, n)?;
            let corner = 4.0 * ((rows * cols) as f64).sqrt().ceil();
            kernels.fill(ViewMut::of(&mut bordered).block(0..1, 0..1), corner)?;
            kernels.copy(
                ViewMut::of(&mut bordered).block(1..m, 1..n),
                View::of(&a),
                Part::Whole,
            )?;
            a = bordered;
        }

        let k = m.min(n);
        let ([u_rows, u_cols], [v_rows, v_cols]) = match vectors {
            Vectors::None => ([border; 2], [border; 2]),
            Vectors::Thin => ([m, k], [n, k]),
            Vectors::Full => ([m, m], [n, n]),
        };
        // Identities are the answer for an empty A, for which rocSOLVER writes nothing.
        let mut u: Matrix<T, B> = solver.identity(batch, u_rows, u_cols)?;
        let mut v_adjoint: Matrix<T, B> = solver.identity(batch, v_cols, v_rows)?;
        let mut all_values = solver.vector::<T::Real, B>(batch, k)?;
        let mut scratch = solver.vector::<T::Real, B>(batch, k)?;
        solver.reflecting(ACTION, &mut a, |a, input| {
            let bases = Bases { u: ViewMut::of(&mut u), v_adjoint: ViewMut::of(&mut v_adjoint) };
            let bases = (vectors != Vectors::None).then_some(bases);
            let [s, e] = [&mut all_values, &mut scratch].map(ViewMut::of_vector);
            // SAFETY: the border has made `k` even unless it is 1, and it is at most `MOST_VALUES`.
            unsafe { solver.gesvd(ViewMut::of(a), s, e, bases, screen.info()?) }?;
            let Some(input) = input else { return Ok(Vec::new()) };
            let bases = [u.view(), v_adjoint.adjoint()];
            let bases = if vectors == Vectors::None { &[] } else { &bases[..] };
            let values = View::of_vector(&all_values);
            screen.or_reported(solver.spectrum_errors(solver.squares(input)?, values, bases)?)
        })?;
        drop(a);

        if border == 1 {
            u = solver.copy(batch, View::of(&u).block(1..u_rows, 1..u_cols), Part::Whole)?;
        }
        let v = View::of(&v_adjoint).adjoint().block(border..v_rows, border..v_cols);
        let mut v = solver.copy(batch, v, Part::Whole)?;
        let mut values = solver.vector(batch, k - border)?;
        let own_values = View::of_vector(&all_values).block(border..k, 0..1);
        kernels.copy(ViewMut::of_vector(&mut values), own_values, Part::Whole)?;
        screen.unscale(ViewMut::of_vector(&mut values))?;

        for result in [View::of_vector(&values), View::of(&u), View::of(&v)] {
            screen.output(result, Part::Whole)?;
        }
        let outcome =
            Outcome::new(solver, ACTION, batch, shape, screen.finish(Info::NotConverged)?)?;
        for result in [ViewMut::of_vector(&mut values), ViewMut::of(&mut u), ViewMut::of(&mut v)] {
            outcome.blank(result)?;
        }
        Ok(Self { outcome, u, values, v, cutoff: rows.max(cols) as f64 * epsilon(T::KIND) })
    }

    /// Treats the singular values that are at most `fraction` of the greatest as zero, in
    /// [`solve`](Self::solve), both inverses and [`rank`](Self::rank).
    ///
    /// The default is `max(m, n)` times the type's epsilon. A negative fraction or a NaN counts as
    /// 0, which drops only exact zeros.
    #[doc(alias("rcond", "rtol"))]
    #[must_use]
    pub fn with_cutoff(self, fraction: f64) -> Self {
        Self { cutoff: if fraction > 0.0 { fraction.min(1.0) } else { 0.0 }, ..self }
    }

    /// U, with orthonormal columns.
    pub fn u(&self) -> &Matrix<T, B> {
        &self.u
    }

    /// The diagonal of S, in descending order.
    pub fn values(&self) -> &Vector<T::Real, B> {
        &self.values
    }

    /// V itself, not its adjoint, with orthonormal columns.
    pub fn v(&self) -> &Matrix<T, B> {
        &self.v
    }

    /// U, the values and V.
    #[allow(clippy::type_complexity, reason = "a name for the tuple would hide its order")]
    pub fn into_parts(self) -> (Matrix<T, B>, Vector<T::Real, B>, Matrix<T, B>) {
        (self.u, self.values, self.v)
    }

    /// The minimum-norm X that minimises `‖A X − B‖`.
    pub fn solve<R: Rhs<T, B>>(&self, b: R) -> Result<B::Device<R::Solution>> {
        self.outcome.solve(b, |b| {
            let (solver, k) = (&self.outcome.solver, self.values.len());
            let mut along = solver.zeros(b.batch(), k, b.cols())?;
            solver.blas().gemm(
                T::ONE,
                self.u.block(.., ..k)?.adjoint(),
                &b,
                T::ZERO,
                &mut along,
            )?;
            self.expand(along)
        })
    }

    /// The `n × m` Moore–Penrose pseudo-inverse, which exists for any shape and rank.
    pub fn pseudo_inverse(&self) -> Result<B::Device<Matrix<T, B>>> {
        self.outcome.answer(PSEUDO_INVERT, || self.invert())
    }

    /// The inverse of a square A. A [`rank`](Self::rank) that is not full is the index of
    /// [`Failure::Singular`].
    pub fn inverse(&self) -> Result<B::Device<Matrix<T, B>>> {
        self.outcome.shape.check_square(INVERT, "A")?;
        let failure = |values: Vec<f64>| {
            let index = self.count_kept(&values);
            (index < values.len()).then_some(Failure::Singular { index })
        };
        let failures = self.host_values()?.into_iter().map(failure);
        self.outcome.and(failures).answer(INVERT, || self.invert())
    }

    /// The determinant of a square A. Its sign takes an LU of U and of V.
    pub fn determinant(&self) -> Result<B::Host<T>> {
        self.outcome.determinant(self.products()?)
    }

    /// See [`Lu::log_determinant`](crate::Lu::log_determinant).
    pub fn log_determinant(&self) -> Result<B::Host<(T, T::Real)>> {
        self.outcome.log_determinant(self.products()?)
    }

    /// How many singular values are above the [cutoff](Self::with_cutoff).
    pub fn rank(&self) -> Result<B::Host<usize>> {
        self.outcome.on_host(self.host_values()?.iter().map(|values| self.count_kept(values)))
    }

    /// The ratio of the largest singular value to the smallest. It is infinite if that is zero, and 1 for
    /// an empty matrix.
    pub fn condition_number(&self) -> Result<B::Host<T::Real>> {
        self.summarize(|values| match (values.first(), values.last()) {
            (_, Some(0.0)) => f64::INFINITY,
            (Some(greatest), Some(least)) => greatest / least,
            _ => 1.0,
        })
    }

    /// What is wrong with each item, if anything. A single matrix is one item.
    pub fn failures(&self) -> &[Option<Failure>] {
        &self.outcome.failures
    }

    /// One number from each item's singular values.
    pub(crate) fn summarize(&self, summary: fn(&[f64]) -> f64) -> Result<B::Host<T::Real>> {
        let number = |values: Vec<f64>| Field::from_c64(summary(&values).into());
        self.outcome.on_host(self.host_values()?.into_iter().map(number))
    }

    fn host_values(&self) -> Result<Vec<Vec<f64>>> {
        self.outcome.solver.check_can_wait("read the singular values")?;
        let items = self.outcome.solver.fetch::<T::Real>(View::of_vector(&self.values))?;
        Ok(items.iter().map(|values| values.iter().map(|s| s.to_c64().re).collect()).collect())
    }

    fn count_kept(&self, values: &[f64]) -> usize {
        values.iter().take_while(|&&value| value > self.cutoff * values[0]).count()
    }

    fn invert(&self) -> Result<Matrix<T, B>> {
        let thin = View::of(&self.u).block(0..self.u.rows(), 0..self.values.len());
        self.expand(self.outcome.solver.copy(self.outcome.batch, thin.adjoint(), Part::Whole)?)
    }

    /// `V S⁺ along`.
    fn expand(&self, mut along: Matrix<T, B>) -> Result<Matrix<T, B>> {
        let (solver, values) = (&self.outcome.solver, View::of_vector(&self.values));
        solver.kernels().divide_rows(ViewMut::of(&mut along), values, Some(self.cutoff))?;
        let mut x = solver.zeros(along.batch(), self.v.rows(), along.cols())?;
        solver.blas().gemm(T::ONE, self.v.block(.., ..values.rows)?, &along, T::ZERO, &mut x)?;
        Ok(x)
    }

    fn products(&self) -> Result<Vec<Product>> {
        self.outcome.shape.check_square(DETERMINANT, "A")?;
        let mut products = self.outcome.products::<T::Real>(View::of_vector(&self.values))?;
        for basis in [self.u.view(), self.v.adjoint()] {
            let turns = self.outcome.solver.lu(basis)?.products()?;
            for (product, turn) in products.iter_mut().zip(turns) {
                *product = product.times(turn.sign());
            }
        }
        Ok(products)
    }
}
