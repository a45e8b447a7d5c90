//! What every factorisation knows beside its factors, and the steps that all of them share.

use rock_blas::{AsMatrixMut, Field, Matrix, MatrixMut};

use crate::error::{failed, is_fatal};
use crate::kernels::Part;
use crate::product::Product;
use crate::rhs::sealed::Solution;
use crate::shape::Shape;
use crate::view::{View, ViewMut};
use crate::{Failure, Items, Result, Rhs, Solver};

pub(crate) const SOLVE: &str = "solve A X = B";
pub(crate) const INVERT: &str = "invert A";
pub(crate) const DETERMINANT: &str = "find the determinant";

/// The shape of what was factored, and how each item fared.
#[derive(Clone, Debug)]
pub(crate) struct Outcome<B> {
    pub(crate) solver: Solver,
    pub(crate) batch: B,
    pub(crate) shape: Shape,
    pub(crate) failures: Vec<Option<Failure>>,
}

impl<B: Items> Outcome<B> {
    /// Fails for a single matrix that has no factors.
    pub(crate) fn new(
        solver: &Solver,
        action: &str,
        batch: B,
        shape: Shape,
        failures: Vec<Option<Failure>>,
    ) -> Result<Self> {
        let outcome = Self { solver: solver.clone(), batch, shape, failures };
        outcome.check(action, is_fatal)?;
        Ok(outcome)
    }

    /// The same, with further failures for items that had none.
    pub(crate) fn and(&self, further: impl IntoIterator<Item = Option<Failure>>) -> Self {
        Self { failures: earliest(&self.failures, further), ..self.clone() }
    }

    /// Fails if this is a single matrix, and its failure `matters`.
    #[inline]
    fn check(&self, action: &str, matters: fn(&Failure) -> bool) -> Result<()> {
        match self.failures[..] {
            [Some(failure)] if !B::IS_BATCH && matters(&failure) => {
                Err(failed(action, failure, None))
            }
            _ => Ok(()),
        }
    }

    /// Fills the items that have no factors with NaN.
    pub(crate) fn blank(&self, factor: ViewMut) -> Result<()> {
        blank(&self.solver, factor, &self.failures, is_fatal)
    }

    /// `factor`, once blanked.
    pub(crate) fn blanked<T: Field>(&self, mut factor: Matrix<T, B>) -> Result<Matrix<T, B>> {
        self.blank(ViewMut::of(&mut factor))?;
        Ok(factor)
    }

    /// A factor that lies in `part` of `packed`.
    pub(crate) fn unpack<T: Field>(&self, packed: View, part: Part) -> Result<Matrix<T, B>> {
        self.blanked(self.solver.copy(self.batch, packed, part)?)
    }

    /// A result that needs only that there were factors.
    pub(crate) fn on_device<X>(&self, action: &'static str, value: X) -> B::Device<X> {
        let fatal: Vec<_> = self.failures.iter().map(|f| f.filter(is_fatal)).collect();
        B::device(value, action, &fatal)
    }

    /// The `values` of the items that have factors.
    pub(crate) fn on_host<X>(&self, values: impl IntoIterator<Item = X>) -> Result<B::Host<X>> {
        let fatal = self.failures.iter().map(|failure| failure.filter(is_fatal));
        Ok(B::host(fatal.zip(values).map(|(failure, x)| failure.map_or(Ok(x), Err)).collect())?)
    }

    pub(crate) fn determinant<T: Field>(&self, products: Vec<Product>) -> Result<B::Host<T>> {
        self.on_host(products.into_iter().map(Product::value))
    }

    pub(crate) fn log_determinant<T: Field>(
        &self,
        products: Vec<Product>,
    ) -> Result<B::Host<(T, T::Real)>> {
        self.on_host(products.into_iter().map(Product::sign_and_log))
    }

    /// The product of the column `diagonal` of each item, which must be square.
    pub(crate) fn products<T: Field>(&self, diagonal: View) -> Result<Vec<Product>> {
        self.shape.check_square(DETERMINANT, "A")?;
        self.solver.check_can_wait(DETERMINANT)?;
        let product = |values: Vec<T>| values.into_iter().map(T::to_c64).collect();
        Ok(self.solver.fetch(diagonal)?.into_iter().map(product).collect())
    }

    /// `b` as columns that fit A.
    pub(crate) fn columns<T: Field>(&self, b: impl Rhs<T, B>) -> Result<Matrix<T, B>> {
        let b = b.into_columns(&self.solver, SOLVE)?;
        self.shape.check_rows(SOLVE, Shape::of::<B>(View::of(&b)))?;
        Ok(b)
    }

    /// Solves by `apply`, which is given dense columns that fit A.
    pub(crate) fn solve<T: Field, R: Rhs<T, B>>(
        &self,
        b: R,
        apply: impl FnOnce(Matrix<T, B>) -> Result<Matrix<T, B>>,
    ) -> Result<B::Device<R::Solution>> {
        let b = self.columns(b)?;
        self.answer(SOLVE, || apply(b))
    }

    /// Solves for the identity by `apply`.
    pub(crate) fn inverse<T: Field>(
        &self,
        apply: impl FnOnce(Matrix<T, B>) -> Result<Matrix<T, B>>,
    ) -> Result<B::Device<Matrix<T, B>>> {
        self.shape.check_square(INVERT, "A")?;
        let n = self.shape.rows;
        self.answer(INVERT, || apply(self.solver.identity(self.batch, n, n)?))
    }

    /// A result that any failure spoils.
    pub(crate) fn answer<T: Field, X: Solution<T, B>>(
        &self,
        action: &'static str,
        compute: impl FnOnce() -> Result<Matrix<T, B>>,
    ) -> Result<B::Device<X>> {
        self.check(action, |_| true)?;
        let mut x = compute()?;
        blank(&self.solver, ViewMut::of(&mut x), &self.failures, |_| true)?;
        Ok(B::device(X::from_columns(x)?, action, &self.failures))
    }

    /// Solves by `apply`, which overwrites a column-major view. Any other `b` is copied.
    pub(crate) fn solve_in_place<T: Field>(
        &self,
        mut b: impl AsMatrixMut<T, Batch = B>,
        apply: impl FnOnce(MatrixMut<T, B>) -> Result<()>,
    ) -> Result<B::Device<()>> {
        let mut b = b.as_matrix_mut();
        self.solver.admit(SOLVE, "B", b.view())?;
        let view = View::of(&b);
        self.shape.check_rows(SOLVE, Shape::of::<B>(view))?;
        self.check(SOLVE, |_| true)?;
        if view.is_column_major() && view.col_step.saturating_mul(view.cols) <= i32::MAX as usize {
            apply(b.view_mut())?;
        } else {
            let mut x: Matrix<T, B> = self.solver.copy(self.batch, view, Part::Whole)?;
            apply(x.view_mut())?;
            self.solver.kernels().copy(ViewMut::of_view(&mut b), View::of(&x), Part::Whole)?;
        }
        if B::IS_BATCH {
            blank(&self.solver, ViewMut::of_view(&mut b), &self.failures, |_| true)?;
        }
        Ok(B::device((), SOLVE, &self.failures))
    }
}

/// For each item, its failure in `first`, or else the one in `second`.
pub(crate) fn earliest(
    first: &[Option<Failure>],
    second: impl IntoIterator<Item = Option<Failure>>,
) -> Vec<Option<Failure>> {
    first.iter().zip(second).map(|(first, second)| first.or(second)).collect()
}

/// Fills the items whose failure `matters` with NaN, a run of neighbours at a time.
fn blank(
    solver: &Solver,
    mut result: ViewMut,
    failures: &[Option<Failure>],
    matters: fn(&Failure) -> bool,
) -> Result<()> {
    let failed = |failure: &Option<Failure>| failure.as_ref().is_some_and(matters);
    let mut start = 0;
    for run in failures.chunk_by(|a, b| failed(a) == failed(b)) {
        if failed(&run[0]) {
            solver.kernels().fill(result.reborrow().items(start..start + run.len()), f64::NAN)?;
        }
        start += run.len();
    }
    Ok(())
}
