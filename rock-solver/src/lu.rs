//! LU with partial pivoting, and the questions that it answers best.

use rock_blas::{
    AsMatrix, AsMatrixMut, Complex64, Diagonal, Field, Matrix, MatrixMut, Side, Single, Triangle,
};
use rock_hip::Buffer;

use crate::error::cannot;
use crate::kernels::Part;
use crate::outcome::{DETERMINANT, INVERT, Outcome, SOLVE};
use crate::product::Product;
use crate::screen::{Info, Scaling, Screen};
use crate::shape::{Form, Shape, columns_in_solving_block};
use crate::solver::split;
use crate::view::{View, ViewMut};
use crate::{ErrorKind, Failure, Items, Result, Rhs, Solver};

/// `P A = L U`, from [`Solver::lu`].
///
/// ```
/// use ndarray::array;
/// use rock_blas::{Matrix, Vector};
///
/// let stream = rock_hip::Device::best()?.stream()?;
/// let a = Matrix::upload(&stream, &array![[0.0, 2.0], [4.0, 1.0]])?;
/// let b = Vector::upload(&stream, &array![4.0, 6.0])?;
/// let lu = rock_solver::Solver::new(&stream)?.lu(a)?;
/// assert_eq!(lu.solve(&b)?.download()?, array![1.0, 2.0]);
/// assert_eq!(lu.determinant()?, -8.0);
/// # Ok::<(), rock_solver::Error>(())
/// ```
#[derive(Debug)]
pub struct Lu<T: Field, B: Items = Single> {
    outcome: Outcome<B>,
    packed: Matrix<T, B>,
    /// As `getrf` left them: each step's row, counted from 1.
    pivots: Buffer<i32>,
}

impl Solver {
    /// Factors any matrix as `P A = L U`.
    ///
    /// A singular matrix has factors and a determinant too. It is `solve` and `inverse` that fail
    /// with [`Failure::Singular`].
    #[doc(alias("getrf", "getf2"))]
    pub fn lu<T: Field, B: Items>(&self, a: impl AsMatrix<T, Batch = B>) -> Result<Lu<T, B>> {
        const ACTION: &str = "factor by LU";
        Lu::new(self, ACTION, self.take_to_factor(ACTION, "A", Form::Any, a)?)
    }

    /// Solves the square system `A X = B`, by [`lu`](Self::lu).
    #[doc(alias = "gesv")]
    pub fn solve<T: Field, B: Items, R: Rhs<T, B>>(
        &self,
        a: impl AsMatrix<T, Batch = B>,
        b: R,
    ) -> Result<B::Device<R::Solution>> {
        Lu::new(self, SOLVE, self.take_to_factor(SOLVE, "A", Form::Square, a)?)?.solve(b)
    }

    /// The inverse of a square matrix, by [`lu`](Self::lu).
    #[doc(alias = "inv")]
    pub fn inverse<T: Field, B: Items>(
        &self,
        a: impl AsMatrix<T, Batch = B>,
    ) -> Result<B::Device<Matrix<T, B>>> {
        Lu::new(self, INVERT, self.take_to_factor(INVERT, "A", Form::Square, a)?)?.inverse()
    }

    /// The determinant of a square matrix, by [`lu`](Self::lu).
    #[doc(alias = "det")]
    pub fn determinant<T: Field, B: Items>(
        &self,
        a: impl AsMatrix<T, Batch = B>,
    ) -> Result<B::Host<T>> {
        let a = self.take_to_factor(DETERMINANT, "A", Form::Square, a)?;
        Lu::new(self, DETERMINANT, a)?.determinant()
    }
}

impl<T: Field, B: Items> Lu<T, B> {
    fn new(solver: &Solver, action: &str, mut a: Matrix<T, B>) -> Result<Self> {
        let (batch, shape) = (a.batch(), Shape::of::<B>(View::of(&a)));
        let arch = solver.stream().device().arch();
        shape.check_columns(action, arch, columns_in_solving_block(shape.rows))?;
        let steps = batch.count() * shape.rows.min(shape.cols);
        let mut pivots = Buffer::zeroed(solver.stream(), steps)?;
        let mut screen =
            Screen::input(solver.kernels(), ViewMut::of(&mut a), Part::Whole, Scaling::Keep)?;
        match solver.patched.pivots {
            true => solver.getrf(ViewMut::of(&mut a), pivots.as_slice_mut(), screen.info()?)?,
            false => solver.own_getrf(&mut a, pivots.as_slice_mut(), screen.info()?)?,
        }
        screen.output(View::of(&a), Part::Whole)?;
        // A stock rocBLAS's solves multiply by each pivot's reciprocal, which gfx803 may flush to zero.
        if !solver.patched.pivots && arch.to_string().starts_with("gfx8") {
            screen.divisors(View::of(&a).diagonal())?;
        }
        let outcome = Outcome::new(solver, action, batch, shape, screen.finish(Info::Singular)?)?;
        Ok(Self { outcome, packed: a, pivots })
    }

    /// Solves `A X = B`, for a square A.
    #[doc(alias = "getrs")]
    pub fn solve<R: Rhs<T, B>>(&self, b: R) -> Result<B::Device<R::Solution>> {
        self.outcome.shape.check_square(SOLVE, "A")?;
        self.outcome.solve(b, |mut b| self.divide(b.view_mut()).map(|()| b))
    }

    /// Overwrites B with the solution of `A X = B`. A column-major B is not copied.
    pub fn solve_in_place(&self, b: impl AsMatrixMut<T, Batch = B>) -> Result<B::Device<()>> {
        self.outcome.shape.check_square(SOLVE, "A")?;
        self.outcome.solve_in_place(b, |b| self.divide(b))
    }

    /// The inverse of a square A.
    #[doc(alias("getri", "getri_outofplace"))]
    pub fn inverse(&self) -> Result<B::Device<Matrix<T, B>>> {
        self.outcome.inverse(|mut b| self.divide(b.view_mut()).map(|()| b))
    }

    /// The determinant of a square A. It overflows only if the result is out of range.
    pub fn determinant(&self) -> Result<B::Host<T>> {
        self.outcome.determinant(self.products()?)
    }

    /// The determinant's sign, which has magnitude 1 or is 0, and the natural logarithm of its
    /// magnitude. These stay in range where a large matrix's determinant does not.
    #[doc(alias = "slogdet")]
    pub fn log_determinant(&self) -> Result<B::Host<(T, T::Real)>> {
        self.outcome.log_determinant(self.products()?)
    }

    /// L: lower triangular with ones on its diagonal, and `m × min(m, n)`.
    pub fn l(&self) -> Result<Matrix<T, B>> {
        let Shape { rows, cols, .. } = self.outcome.shape;
        let columns = View::of(&self.packed).block(0..rows, 0..rows.min(cols));
        self.outcome.unpack(columns, Part::UnitLower)
    }

    /// U: upper triangular, and `min(m, n) × n`.
    pub fn u(&self) -> Result<Matrix<T, B>> {
        let Shape { rows, cols, .. } = self.outcome.shape;
        self.outcome.unpack(View::of(&self.packed).block(0..rows.min(cols), 0..cols), Part::Upper)
    }

    /// P, as a copy on the host: row `i` of `L U` is row `p[i]` of A.
    pub fn permutation(&self) -> Result<B::Host<Vec<usize>>> {
        self.outcome.on_host(self.swaps()?.into_iter().map(|swaps| {
            let mut order: Vec<usize> = (0..self.outcome.shape.rows).collect();
            swaps.into_iter().enumerate().for_each(|(step, row)| order.swap(step, row));
            order
        }))
    }

    /// What is wrong with each item, if anything. A single matrix is one item.
    pub fn failures(&self) -> &[Option<Failure>] {
        &self.outcome.failures
    }

    fn divide(&self, mut b: MatrixMut<T, B>) -> Result<()> {
        let (solver, packed, pivots) = (&self.outcome.solver, &self.packed, self.pivots.as_slice());
        // SAFETY: `getrf` made the pivots, and they have not been written since.
        unsafe {
            if solver.patched.trsm {
                return solver.getrs(View::of(packed), pivots, ViewMut::of_view(&mut b));
            }
            solver.kernels().swap_rows(ViewMut::of_view(&mut b), pivots)?;
        }
        solver.blas().trsm(Side::Left, Triangle::Lower, Diagonal::Unit, T::ONE, packed, &mut b)?;
        solver.divide_by(Side::Left, Triangle::Upper, packed.view(), b)
    }

    /// For each item, the row that each step swapped with.
    fn swaps(&self) -> Result<Vec<Vec<usize>>> {
        let rows = rows_named(&self.pivots.download()?, self.outcome.shape.rows)?;
        Ok(split(&rows, self.outcome.batch.count()))
    }

    pub(crate) fn products(&self) -> Result<Vec<Product>> {
        let products = self.outcome.products::<T>(View::of(&self.packed).diagonal())?;
        let signed = |(product, swaps): (Product, Vec<usize>)| {
            let count = swaps.iter().enumerate().filter(|(step, row)| step != *row).count();
            if count % 2 == 0 { product } else { product.times(-Complex64::ONE) }
        };
        Ok(products.into_iter().zip(self.swaps()?).map(signed).collect())
    }
}

/// The rows, counted from zero, that `pivots` name. Only a faulty device names one past `rows`.
fn rows_named(pivots: &[i32], rows: usize) -> Result<Vec<usize>> {
    let row = |&pivot: &i32| match usize::try_from(pivot) {
        Ok(row) if (1..=rows).contains(&row) => Ok(row - 1),
        _ => {
            let reason = format_args!("the device names row {pivot} of {rows}; run `rock verify`");
            Err(cannot(ErrorKind::Library, "read the pivots", reason))
        }
    };
    pivots.iter().map(row).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pivot_outside_the_matrix_is_an_error() {
        assert_eq!(rows_named(&[3, 1], 3).unwrap(), [2, 0]);
        for pivot in [0, -1, 4] {
            assert_eq!(rows_named(&[1, pivot], 3).unwrap_err().kind(), ErrorKind::Library);
        }
    }
}
