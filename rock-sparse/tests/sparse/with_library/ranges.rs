//! The matrices that a stock rocSPARSE gets wrong. Each is right on ours, and right or an error on that.

use std::ffi::CStr;

use rock_sparse::{Complex32, Diagonal, ErrorKind, Result, Triangle};

use super::*;

const MARKER: &CStr = c"rock_patched_division";

/// Runs `body` here, where it must succeed, and in a process that takes the library for a stock one.
fn right_or_refused(body: impl Fn(&Sparse) -> Result<()>) {
    let sparse = sparse();
    if rock_harness::child::is_child() {
        return assert_eq!(body(&sparse).unwrap_err().kind(), ErrorKind::Unsupported);
    }
    assert!(rock_sparse_sys::LIBRARY.has(MARKER).unwrap(), "this rocSPARSE is not ours");
    body(&sparse).unwrap();
    again_as_stock();
}

/// `A X = B` where both are multiples of `scale`, and `X` is all ones.
fn solve_scaled<T: Field>(sparse: &Sparse, scale: Complex64) -> Result<()> {
    let a = ndarray::array![[2.0, 0.0], [1.0, 4.0]].mapv(|it| scale * it);
    let (stored, ones) = (csr::<T>(sparse, &a), Dense::ones((2, 2)));
    let solver = sparse.triangular(&stored, Triangle::Lower, Diagonal::NonUnit)?;
    let b = upload::<T>(sparse, &a.dot(&ones), [1, 0]);
    assert_near::<T>(download(&solver.solve(&b)?).view(), &ones, 2);
    let first = b.slice(rock_array::s![.., ..1])?;
    assert_near::<T>(download(&solver.solve(first)?).view(), &Dense::ones((2, 1)), 2);
    assert_near::<T>(download(&sparse.incomplete_lu(&stored)?.solve(&b)?).view(), &ones, 2);
    Ok(())
}

#[test]
#[ignore = "needs rocSPARSE"]
fn a_diagonal_whose_reciprocal_overflows_divides() {
    right_or_refused(|sparse| solve_scaled::<f32>(sparse, 2f64.powi(-140).into()));
}

#[test]
#[ignore = "needs rocSPARSE"]
fn complex_pivots_whose_squares_leave_the_range_divide() {
    right_or_refused(|sparse| {
        let unit = Complex64::new(1.0, -2.0);
        [80, -80, 120, -140]
            .iter()
            .try_for_each(|&it| solve_scaled::<Complex32>(sparse, unit * 2f64.powi(it)))?;
        [600, -600]
            .iter()
            .try_for_each(|&it| solve_scaled::<Complex64>(sparse, unit * 2f64.powi(it)))
    });
}

#[test]
#[ignore = "needs rocSPARSE"]
fn a_row_that_fills_choleskys_hash_table_is_factored() {
    // The last row has 64 entries, and lacks column 0, which row 1 has.
    let (sparse, mut a) = (sparse(), Dense::eye(65) * 100.0);
    a.row_mut(64).slice_mut(ndarray::s![1..64]).fill(Complex64::ONE);
    a[[1, 0]] = Complex64::ONE;
    let l = full(sparse.incomplete_cholesky(&csr::<f64>(&sparse, &a)).unwrap().l().matrix());
    assert!((l.dot(&adjoint(&l))[[64, 64]].re - 100.0).abs() < 1e-12);
    again_as_stock();
}
