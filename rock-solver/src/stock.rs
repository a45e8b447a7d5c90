//! The ways around a stock rocSOLVER's wrong results. rock's build is patched, says so by exported
//! markers, and needs none of them.

use std::ops::Range;

use rock_blas::{Batch, Diagonal, Field, Matrix, MatrixMut, MatrixRef, Side, Triangle};
use rock_hip::{Buffer, SliceMut};

use crate::error::cannot;
use crate::kernels::{Part, Reduction, epsilon};
use crate::view::{View, ViewMut};
use crate::{ErrorKind, Result, Solver};

/// The greatest order that one block of threads factors by Cholesky.
const ORDER: usize = 32;

/// The most columns that one block of threads factors by LU.
const PANEL: usize = 16;

impl Solver {
    /// As `getrf`, whose kernels for small panels race in a stock build. `info` starts as zeros.
    pub(crate) fn own_getrf<T: Field, B: Batch>(
        &self,
        a: &mut Matrix<T, B>,
        mut pivots: SliceMut<i32>,
        mut info: SliceMut<i32>,
    ) -> Result<()> {
        let steps = a.rows().min(a.cols());
        self.factor_columns(a, 0..steps, &mut pivots, &mut info)?;
        self.eliminate(a, 0..steps, a.cols())
    }

    fn factor_columns<T: Field, B: Batch>(
        &self,
        a: &mut Matrix<T, B>,
        columns: Range<usize>,
        pivots: &mut SliceMut<i32>,
        info: &mut SliceMut<i32>,
    ) -> Result<()> {
        if columns.len() <= PANEL {
            return self.kernels().lu_panel(ViewMut::of(a), columns, pivots, info);
        }
        let middle = columns.start + (columns.len() / 2).next_multiple_of(PANEL);
        self.factor_columns(a, columns.start..middle, pivots, info)?;
        self.eliminate(a, columns.start..middle, columns.end)?;
        self.factor_columns(a, middle..columns.end, pivots, info)
    }

    /// Applies the `factored` columns to those after them, up to `end`.
    fn eliminate<T: Field, B: Batch>(
        &self,
        a: &mut Matrix<T, B>,
        factored: Range<usize>,
        end: usize,
    ) -> Result<()> {
        if factored.is_empty() || factored.end == end {
            return Ok(());
        }
        let (rows, width) = (factored.start..a.rows(), factored.len());
        let (left, right) = a.view_mut().block(rows, factored.start..end)?.split_at_col(width)?;
        let ((top, below), (mut u, mut rest)) =
            (left.split_at_row(width)?, right.split_at_row(width)?);
        self.blas().trsm(Side::Left, Triangle::Lower, Diagonal::Unit, T::ONE, &top, &mut u)?;
        self.blas().gemm(T::from_c64((-1.0).into()), &below, &u, T::ONE, &mut rest)
    }

    /// As `potrf`, for a block that begins at row `first` of its matrix. `info` starts as zeros.
    pub(crate) fn own_potrf<T: Field, B: Batch>(
        &self,
        mut a: MatrixMut<T, B>,
        first: usize,
        info: &mut SliceMut<i32>,
    ) -> Result<()> {
        if a.rows() <= ORDER {
            return self.kernels().cholesky(ViewMut::of_view(&mut a), first, info);
        }
        let middle = (a.rows() / 2).next_multiple_of(ORDER);
        let (left, right) = a.split_at_col(middle)?;
        let (mut top, mut below) = left.split_at_row(middle)?;
        let (_, mut rest) = right.split_at_row(middle)?;
        self.own_potrf(top.view_mut(), first, info)?;
        self.divide_by(Side::Right, Triangle::Upper, top.view().adjoint(), below.view_mut())?;
        let [minus, one] = [-1.0, 1.0].map(|it| <T::Real as Field>::from_c64(it.into()));
        self.blas().herk(Triangle::Lower, minus, &below, one, &mut rest)?;
        self.own_potrf(rest, first + middle, info)
    }

    /// As `sygst`.
    pub(crate) fn own_sygst<T: Field, B: Batch>(
        &self,
        a: &mut Matrix<T, B>,
        l: &Matrix<T, B>,
    ) -> Result<()> {
        self.kernels().mirror_lower(ViewMut::of(a))?;
        self.divide_by(Side::Left, Triangle::Lower, l.view(), a.view_mut())?;
        self.divide_by(Side::Right, Triangle::Upper, l.adjoint(), a.view_mut())
    }

    /// rock-blas's `trsm`, which is right on any rocBLAS.
    pub(crate) fn divide_by<T: Field, B: Batch>(
        &self,
        side: Side,
        triangle: Triangle,
        a: MatrixRef<T, B>,
        b: MatrixMut<T, B>,
    ) -> Result<()> {
        self.blas().trsm(side, triangle, Diagonal::NonUnit, T::ONE, a, b)
    }

    /// Has `factor` overwrite `a`, whose elements are at most near 1, by Householder reflectors.
    ///
    /// What is left of a matrix of low rank can shrink at each step until its squares are subnormal,
    /// and a stock rocSOLVER's reflectors are then not unitary. There, `factor` is given the input as
    /// well, and returns a relative error for each item. Items with a large one are factored again
    /// with noise of one rounding error, which keeps what is left from shrinking.
    pub(crate) fn reflecting<T: Field, B: Batch>(
        &self,
        action: &str,
        a: &mut Matrix<T, B>,
        mut factor: impl FnMut(&mut Matrix<T, B>, Option<View>) -> Result<Vec<f64>>,
    ) -> Result<()> {
        if self.patched.reflectors || View::of(a).is_empty() {
            return factor(a, None).map(drop);
        }
        let input: Matrix<T, B> = self.copy(a.batch(), View::of(a), Part::Whole)?;
        let unit = a.rows().max(a.cols()) as f64 * epsilon(T::KIND);
        let mut attempt = |a: &mut Matrix<T, B>, limit: f64| -> Result<Vec<i32>> {
            let errors = factor(a, Some(View::of(&input)))?;
            Ok(errors.iter().map(|&error| i32::from(error.is_nan() || error > limit)).collect())
        };
        // Netlib's tests allow 30 units. A first result near that is not worth keeping.
        let spoiled = attempt(a, 8.0 * unit)?;
        if !spoiled.contains(&1) {
            return Ok(());
        }
        self.kernels().copy(ViewMut::of(a), View::of(&input), Part::Whole)?;
        self.kernels()
            .perturb(ViewMut::of(a), Buffer::upload(self.stream(), &spoiled)?.as_slice())?;
        if attempt(a, 30.0 * unit)?.contains(&1) {
            let reason =
                "this rocSOLVER's result fails its check; use the libraries of `cargo xtask dist`";
            return Err(cannot(ErrorKind::Library, action, reason));
        }
        Ok(())
    }

    /// For each item, the sum of its elements' squared magnitudes.
    pub(crate) fn squares(&self, a: View) -> Result<Vec<f64>> {
        let lengths = self.kernels().reduce_columns(a, Reduction::Length)?;
        Ok(lengths.chunks(a.cols).map(|item| item.iter().map(|it| it * it).sum()).collect())
    }

    /// For each item, how far the squares of `values` are from adding up to `squares`, as those of
    /// a matrix's eigenvalues or singular values do, and how far each basis is from orthonormal.
    pub(crate) fn spectrum_errors<T: Field, B: Batch>(
        &self,
        squares: Vec<f64>,
        values: View,
        bases: &[MatrixRef<T, B>],
    ) -> Result<Vec<f64>> {
        let pairs = self.squares(values)?.into_iter().zip(squares);
        let mut errors: Vec<f64> =
            pairs.map(|(found, wanted)| (found - wanted).abs() / wanted.max(1.0)).collect();
        for basis in bases {
            let order = basis.cols();
            let mut excess = self.identity(basis.batch(), order, order)?;
            let minus = T::from_c64((-1.0).into());
            self.blas().gemm(T::ONE, basis.adjoint(), basis, minus, &mut excess)?;
            for (error, sum) in errors.iter_mut().zip(self.squares(View::of(&excess))?) {
                *error += (sum / order as f64).sqrt();
            }
        }
        Ok(errors)
    }

    /// For each item that `geqrf` left, how far its reflectors `I − τ v vᴴ` are from unitary.
    pub(crate) fn reflector_errors<T: Field, B: Batch>(
        &self,
        packed: &Matrix<T, B>,
        scalars: View,
    ) -> Result<Vec<f64>> {
        let columns = View::of(packed).block(0..packed.rows(), 0..scalars.rows);
        let vectors: Matrix<T, B> = self.copy(packed.batch(), columns, Part::UnitLower)?;
        let lengths = self.kernels().reduce_columns(View::of(&vectors), Reduction::Length)?;
        let error = |(lengths, scalars): (&[f64], Vec<T>)| {
            let each = lengths.iter().zip(scalars.into_iter().map(T::to_c64));
            let each = each.map(|(length, tau)| 2.0 * tau.re - tau.norm_sqr() * length * length);
            // Q is their product, so their errors add up.
            2.0 * each.map(f64::abs).sum::<f64>()
        };
        Ok(lengths.chunks(scalars.rows).zip(self.fetch(scalars)?).map(error).collect())
    }
}
