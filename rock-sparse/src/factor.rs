//! Incomplete Cholesky and LU with no fill-in, as preconditioners.

use rock_array::{Array, IntoView, IntoViewMut};
use rock_hip::Buffer;

use crate::handle::typed;
use crate::host::Host;
use crate::triangular::{ANEW, POLICY, arguments, check_finite, check_range, failed};
use crate::{Csr, Diagonal, Failure, Field, Result, Sparse, Triangle, Triangular};

/// Factors whose product `L U` equals a matrix wherever that stores an entry.
#[derive(Debug)]
pub struct Incomplete<T: Field> {
    lower: Triangular<T>,
    upper: Triangular<T>,
}

impl<T: Field> Incomplete<T> {
    /// `L`. That of an LU has ones on its diagonal.
    pub fn l(&self) -> &Triangular<T> {
        &self.lower
    }

    /// `U`, which is `Lᴴ` for Cholesky.
    pub fn u(&self) -> &Triangular<T> {
        &self.upper
    }

    /// `U⁻¹ L⁻¹ B`, for a vector or a matrix `b`.
    pub fn solve<'a, B: IntoView<'a, T>>(&self, b: B) -> Result<Array<T, B::Dim>> {
        self.upper.solve(&self.lower.solve(b)?)
    }

    /// `X = U⁻¹ L⁻¹ B`. A graph can capture it for one right-hand side.
    pub fn solve_into<'a>(
        &self,
        b: impl IntoView<'a, T>,
        x: impl IntoViewMut<'a, T>,
    ) -> Result<()> {
        let mut x = x.into_view_mut();
        self.upper.solve_into(&self.lower.solve(b)?, x.view_mut())
    }
}

impl Sparse {
    /// IC(0) of a Hermitian matrix. Only its lower triangle is read.
    ///
    /// Fails with [`Failure::NotPositiveDefinite`] at a pivot that is not positive. That can happen
    /// to a positive definite matrix too; add a little to its diagonal.
    #[doc(alias = "csric0", alias = "ic0")]
    pub fn incomplete_cholesky<T: Field>(&self, a: &Csr<T>) -> Result<Incomplete<T>> {
        const NAME: &str = "incomplete_cholesky";
        let mut a = self.square(NAME, a)?.filter(|row, column| column <= row);
        check_finite(NAME, &a)?;
        let (order, indefinite) = (a.shape.0, |index| {
            let why = format_args!("the pivot in row {index} is not positive");
            Err(failed(NAME, Failure::NotPositiveDefinite { index }, why))
        });
        for row in 0..order {
            let real = a.diagonal(row).to_c64().re;
            if real <= 0.0 {
                return indefinite(row);
            }
            // As in LAPACK, the imaginary parts of the diagonal are taken to be 0.
            let last = a.row(row).end - 1;
            a.values[last] = T::from_c64(real.into());
        }
        let l = match self.is_patched {
            true => self.factor(NAME, &a, true)?,
            false => self.cholesky_by_lu(NAME, &a)?,
        };
        // rocSPARSE takes the root of a pivot's absolute value.
        for row in 0..order {
            let beside = l.row(row).start..l.row(row).end - 1;
            let taken: f64 = l.values[beside].iter().map(|it| it.to_c64().norm_sqr()).sum();
            if !(taken < a.diagonal(row).to_c64().re && l.diagonal(row) != T::ZERO) {
                return indefinite(row);
            }
        }
        let adjoint = Host::from_triplets(
            l.shape,
            l.entries().map(|(row, column, it)| (column, row, it.conj())),
        )?;
        Ok(Incomplete {
            lower: Triangular::new(self, NAME, &l, Triangle::Lower, Diagonal::NonUnit)?,
            upper: Triangular::new(self, NAME, &adjoint, Triangle::Upper, Diagonal::NonUnit)?,
        })
    }

    /// ILU(0) of a square matrix, with no pivoting.
    ///
    /// Fails with [`Failure::Singular`] at a pivot that is zero or not stored.
    #[doc(alias = "csrilu0", alias = "ilu0")]
    pub fn incomplete_lu<T: Field>(&self, a: &Csr<T>) -> Result<Incomplete<T>> {
        const NAME: &str = "incomplete_lu";
        let a = self.square(NAME, a)?;
        check_finite(NAME, &a)?;
        let singular = |index| {
            Err(failed(
                NAME,
                Failure::Singular { index },
                format_args!("the pivot in row {index} is zero or not stored"),
            ))
        };
        if let Some(index) =
            (0..a.shape.0).find(|&row| !a.columns[a.row(row)].contains(&(row as i32)))
        {
            return singular(index);
        }
        let factors = self.factor(NAME, &a, false)?;
        for index in 0..a.shape.0 {
            if factors.values[factors.row(index)].iter().any(|it| !it.to_c64().is_finite()) {
                return Err(failed(NAME, Failure::Overflow, Failure::Overflow));
            }
            if factors.diagonal(index) == T::ZERO {
                return singular(index);
            }
        }
        Ok(Incomplete {
            lower: Triangular::new(self, NAME, &factors, Triangle::Lower, Diagonal::Unit)?,
            upper: Triangular::new(self, NAME, &factors, Triangle::Upper, Diagonal::NonUnit)?,
        })
    }

    /// A stock IC(0) conjugates the wrong factor of each product, and hangs on some patterns. The
    /// ILU(0) of a Hermitian matrix is `L D Lᴴ`, which gives the same factor for twice the work.
    fn cholesky_by_lu<T: Field>(&self, routine: &str, lower: &Host<T>) -> Result<Host<T>> {
        let above = lower.entries().filter(|(row, column, _)| column < row);
        let above = above.map(|(row, column, it)| (column, row, it.conj()));
        let lu = self.factor(
            routine,
            &Host::from_triplets(lower.shape, lower.entries().chain(above))?,
            false,
        )?;
        let roots: Vec<f64> =
            (0..lu.shape.0).map(|row| lu.diagonal(row).to_c64().re.abs().sqrt()).collect();
        let scaled =
            lu.entries().filter(|(row, column, _)| column <= row).map(|(row, column, it)| {
                let unit = if row == column { T::ONE } else { it };
                (row, column, T::from_c64(unit.to_c64() * roots[column]))
            });
        Host::from_triplets(lower.shape, scaled)
    }

    /// The factors of a square matrix that stores its whole diagonal, in its own pattern.
    fn factor<T: Field>(&self, routine: &str, a: &Host<T>, is_cholesky: bool) -> Result<Host<T>> {
        if T::IS_COMPLEX {
            a.values.iter().try_for_each(|&value| check_range(self, routine, value))?;
        }
        let (mut factors, info, mut size) = (Csr::from_host(self.stream(), a)?, self.info()?, 0);
        let (m, nnz, _, offsets, columns) = arguments(&factors);
        let values = factors.values.as_mut_ptr();
        // Each step of the two factorisations takes the same arguments, and all steps begin alike.
        macro_rules! step {
            ($cholesky:tt, $lu:tt, $($last:expr),+) => {
                |handle, general| match is_cholesky {
                    true => typed!(T, $cholesky, (
                        handle, m, nnz, general, values.cast(), offsets, columns, info.pointer, $($last),+
                    )),
                    false => typed!(T, $lu, (
                        handle, m, nnz, general, values.cast(), offsets, columns, info.pointer, $($last),+
                    )),
                }
            };
        }
        // SAFETY: the indices have been checked, and the workspace has the size asked for.
        unsafe {
            self.queue(
                routine,
                step!(
                    [
                        rocsparse_scsric0_buffer_size,
                        rocsparse_dcsric0_buffer_size,
                        rocsparse_ccsric0_buffer_size,
                        rocsparse_zcsric0_buffer_size
                    ],
                    [
                        rocsparse_scsrilu0_buffer_size,
                        rocsparse_dcsrilu0_buffer_size,
                        rocsparse_ccsrilu0_buffer_size,
                        rocsparse_zcsrilu0_buffer_size
                    ],
                    &mut size
                ),
            )?;
            let mut work = Buffer::<u8>::zeroed(self.stream(), size.max(1))?;
            let work = work.as_mut_ptr().cast();
            self.block(
                routine,
                step!(
                    [
                        rocsparse_scsric0_analysis,
                        rocsparse_dcsric0_analysis,
                        rocsparse_ccsric0_analysis,
                        rocsparse_zcsric0_analysis
                    ],
                    [
                        rocsparse_scsrilu0_analysis,
                        rocsparse_dcsrilu0_analysis,
                        rocsparse_ccsrilu0_analysis,
                        rocsparse_zcsrilu0_analysis
                    ],
                    ANEW,
                    POLICY,
                    work
                ),
            )?;
            self.block(
                routine,
                step!(
                    [rocsparse_scsric0, rocsparse_dcsric0, rocsparse_ccsric0, rocsparse_zcsric0],
                    [
                        rocsparse_scsrilu0,
                        rocsparse_dcsrilu0,
                        rocsparse_ccsrilu0,
                        rocsparse_zcsrilu0
                    ],
                    POLICY,
                    work
                ),
            )?;
        }
        factors.to_host()
    }
}
