//! What our patches mend, as a C program meets it.

use std::ptr::null_mut;

use num_complex::Complex64;
use rock_hip::{Buffer, Device};
use rock_sparse_sys::*;

const ANEW: rocsparse_analysis_policy = rocsparse_analysis_policy::rocsparse_analysis_policy_force;
const POLICY: rocsparse_solve_policy = rocsparse_solve_policy::rocsparse_solve_policy_auto;

#[test]
#[ignore = "needs rocSPARSE"]
fn the_whole_header_compiles_as_c() {
    let include = rock_harness::dist().join("include");
    let mut cc = rock_harness::cc();
    cc.args(["-fsyntax-only", "-D__HIP_PLATFORM_AMD__", "-xc", "-I"]).arg(&include);
    rock_harness::output_of(cc.arg(include.join("rocsparse/rocsparse.h")));
}

#[test]
#[ignore = "needs rocSPARSE"]
fn a_negative_complex_pivot_is_reported() -> Result<(), Box<dyn std::error::Error>> {
    let stream = Device::best()?.stream()?;
    let (offsets, columns) =
        (Buffer::upload(&stream, &[0, 1, 3])?, Buffer::upload(&stream, &[0, 0, 1])?);
    let mut values = Buffer::upload(&stream, &[[1.0f32, 0.0], [3.1, 0.7], [1.0, 0.0]])?;
    let mut work = Buffer::<u8>::zeroed(&stream, 1 << 20)?;
    let (rows, columns, values, work) =
        (offsets.as_ptr(), columns.as_ptr(), values.as_mut_ptr().cast(), work.as_mut_ptr().cast());
    let (mut handle, mut form, mut info, mut row) = (null_mut(), null_mut(), null_mut(), 0);
    // SAFETY: the matrix is sound, and the workspace is far larger than two rows need.
    let statuses = unsafe {
        [
            rocsparse_create_handle(&mut handle)?,
            rocsparse_set_stream(handle, stream.as_raw().cast())?,
            rocsparse_create_mat_descr(&mut form)?,
            rocsparse_create_mat_info(&mut info)?,
            rocsparse_ccsric0_analysis(
                handle, 2, 3, form, values, rows, columns, info, ANEW, POLICY, work,
            )?,
            rocsparse_ccsric0(handle, 2, 3, form, values, rows, columns, info, POLICY, work)?,
            rocsparse_csric0_singular_pivot(handle, info, &mut row)?,
        ]
    };
    assert_eq!((statuses, row), ([rocsparse_status::rocsparse_status_success; 7], 1));
    Ok(())
}

/// The factor of a full Hermitian matrix of `blocks` by `blocks` blocks, and the matrix.
fn block_factor(
    blocks: usize,
    side: usize,
    order: rocsparse_direction,
) -> Result<[Vec<Complex64>; 2], Box<dyn std::error::Error>> {
    let (n, rng) = (blocks * side, &mut fastrand::Rng::with_seed(1));
    let mut matrix = vec![Complex64::from(2.0 * n as f64); n * n];
    for (i, j) in (0..n).flat_map(|i| (0..i).map(move |j| (i, j))) {
        matrix[i * n + j] = Complex64::new(rng.f64(), rng.f64());
        matrix[j * n + i] = matrix[i * n + j].conj();
    }
    let place = |stored: usize| {
        let (block, mut i, mut j) = (stored / side / side, stored / side % side, stored % side);
        if order == rocsparse_direction::rocsparse_direction_column {
            (i, j) = (j, i);
        }
        (block / blocks * side + i) * n + block % blocks * side + j
    };

    let stream = Device::best()?.stream()?;
    let offsets = Vec::from_iter((0..=blocks).map(|row| (row * blocks) as i32));
    let columns = Vec::from_iter((0..blocks * blocks).map(|block| (block % blocks) as i32));
    let (offsets, columns) =
        (Buffer::upload(&stream, &offsets)?, Buffer::upload(&stream, &columns)?);
    let stored = (0..n * n).map(|at| matrix[place(at)]).map(|it| [it.re, it.im]);
    let mut values = Buffer::upload(&stream, &Vec::from_iter(stored))?;
    let mut work = Buffer::<u8>::zeroed(&stream, 1 << 22)?;
    let (rows, columns, a, work) =
        (offsets.as_ptr(), columns.as_ptr(), values.as_mut_ptr().cast(), work.as_mut_ptr().cast());
    let (mut handle, mut form, mut info) = (null_mut(), null_mut(), null_mut());
    let [m, count, dim] = [blocks, blocks * blocks, side].map(|it| it as i32);
    // SAFETY: the matrix is sound, and the workspace is far larger than it needs.
    let statuses = unsafe {
        [
            rocsparse_create_handle(&mut handle)?,
            rocsparse_set_stream(handle, stream.as_raw().cast())?,
            rocsparse_create_mat_descr(&mut form)?,
            rocsparse_create_mat_info(&mut info)?,
            rocsparse_zbsric0_analysis(
                handle, order, m, count, form, a, rows, columns, dim, info, ANEW, POLICY, work,
            )?,
            rocsparse_zbsric0(
                handle, order, m, count, form, a, rows, columns, dim, info, POLICY, work,
            )?,
        ]
    };
    assert_eq!(statuses, [rocsparse_status::rocsparse_status_success; 6]);
    let mut factor = matrix.clone();
    for (at, [re, im]) in values.download()?.into_iter().enumerate() {
        factor[place(at)] = Complex64::new(re, im);
    }
    Ok([factor, matrix])
}

/// A full matrix has no fill-in to drop. On waves of 64, the sizes reach each kernel.
#[test]
#[ignore = "needs rocSPARSE"]
fn a_complex_block_factor_times_its_adjoint_is_the_matrix() {
    use rocsparse_direction as Order;
    for order in [Order::rocsparse_direction_row, Order::rocsparse_direction_column] {
        for (blocks, side) in [(3, 1), (3, 2), (3, 8), (3, 9), (3, 17), (3, 33), (34, 2)] {
            let ([l, a], n) = (block_factor(blocks, side, order).unwrap(), blocks * side);
            for (i, j) in (0..n).flat_map(|i| (0..=i).map(move |j| (i, j))) {
                let found: Complex64 = (0..=j).map(|k| l[i * n + k] * l[j * n + k].conj()).sum();
                let error = (found - a[i * n + j]).norm();
                assert!(error < 1e-12, "{error:e} at {i}, {j} of {blocks} blocks of {side}");
            }
        }
    }
}
