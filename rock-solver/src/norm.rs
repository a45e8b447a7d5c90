//! Matrix norms.

use rock_blas::{AsMatrix, Field};

use crate::kernels::Reduction;
use crate::solver::split;
use crate::svd::Vectors;
use crate::view::View;
use crate::{Items, Result, Solver};

/// A measure of a matrix's size, for [`Solver::norm`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Norm {
    /// The greatest sum of magnitudes in a column.
    One,
    /// The greatest sum of magnitudes in a row.
    Infinity,
    /// The square root of the sum of all squared magnitudes.
    Frobenius,
    /// The greatest magnitude.
    Max,
    /// The greatest singular value: the 2-norm.
    Spectral,
    /// The sum of the singular values.
    Nuclear,
}

impl Solver {
    /// A norm of `a`, which is 0 for an empty matrix. It overflows only if the result does.
    ///
    /// A NaN in `a` gives NaN. The two norms that take singular values report it as
    /// [`Failure::NotFinite`](crate::Failure::NotFinite) instead.
    #[doc(alias = "lange")]
    pub fn norm<T: Field, B: Items>(
        &self,
        a: impl AsMatrix<T, Batch = B>,
        norm: Norm,
    ) -> Result<B::Host<T::Real>> {
        const ACTION: &str = "find the norm";
        let matrix = a.as_matrix();
        self.admit(ACTION, "A", matrix)?;
        self.check_can_wait(ACTION)?;
        let view = View::of(&matrix);
        // Where either would do, threads read along the direction that memory runs in.
        let along_memory = if view.row_step <= view.col_step { view } else { view.t() };
        let (lines, within, across) = match norm {
            Norm::One => (view, Reduction::Sum, Reduction::Greatest),
            Norm::Infinity => (view.t(), Reduction::Sum, Reduction::Greatest),
            Norm::Frobenius => (along_memory, Reduction::Length, Reduction::Length),
            Norm::Max => (along_memory, Reduction::Greatest, Reduction::Greatest),
            Norm::Spectral => {
                return self.decompose(a, Vectors::None)?.summarize(|s| *s.first().unwrap_or(&0.0));
            }
            Norm::Nuclear => {
                return self.decompose(a, Vectors::None)?.summarize(|s| total(Reduction::Sum, s));
            }
        };
        let items = split(&self.kernels().reduce_columns(lines, within)?, view.count);
        let norm = |lines: &Vec<f64>| Ok(Field::from_c64(total(across, lines).into()));
        Ok(B::host(items.iter().map(norm).collect())?)
    }
}

/// As `combine` in kernels/matrix.h: a NaN wins.
fn total(how: Reduction, magnitudes: &[f64]) -> f64 {
    magnitudes.iter().fold(0.0, |total: f64, &next| match how {
        _ if total.is_nan() || next.is_nan() => f64::NAN,
        Reduction::Sum => total + next,
        Reduction::Greatest => total.max(next),
        Reduction::Length => total.hypot(next),
    })
}
