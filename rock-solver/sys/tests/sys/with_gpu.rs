//! Our patches to rocSOLVER, where upstream's own tests do not reach them.

use std::ptr;

use rock_blas_sys::{
    LoadError, rocblas_create_handle, rocblas_destroy_handle, rocblas_fill, rocblas_handle,
    rocblas_set_stream, rocblas_set_workspace, rocblas_start_device_memory_size_query,
    rocblas_status, rocblas_stop_device_memory_size_query,
};
use rock_hip::{Buffer, Device, Stream};
use rock_solver_sys::{rocsolver_sbdsqr, rocsolver_ssytrf_strided_batched};

/// Makes `call` with no more workspace than it asks for, so the emulator sees an overrun.
fn run(stream: &Stream, mut call: impl FnMut(rocblas_handle) -> Result<rocblas_status, LoadError>) {
    let succeed = |status: Result<rocblas_status, LoadError>| {
        assert_eq!(status.unwrap(), rocblas_status::rocblas_status_success);
    };
    let (mut handle, mut size) = (ptr::null_mut(), 0);
    // SAFETY: the handle is made first and destroyed last, while its stream and workspace live.
    unsafe {
        succeed(rocblas_create_handle(&mut handle));
        succeed(rocblas_set_stream(handle, stream.as_raw().cast()));
        succeed(rocblas_start_device_memory_size_query(handle));
        let _ = call(handle).unwrap();
        succeed(rocblas_stop_device_memory_size_query(handle, &mut size));
        let mut workspace = Buffer::<u8>::uninit(stream, size).unwrap();
        succeed(rocblas_set_workspace(handle, workspace.as_mut_ptr().cast(), size));
        succeed(call(handle));
        stream.synchronize().unwrap();
        succeed(rocblas_destroy_handle(handle));
    }
}

/// The factors of symmetric matrices of order `n` that follow one another.
fn sytrf(n: usize, matrices: &[f32]) -> Vec<f32> {
    let stream = Device::best().unwrap().stream().unwrap();
    let count = matrices.len() / (n * n);
    let mut a = Buffer::upload(&stream, matrices).unwrap();
    let [mut pivots, mut info] =
        [n * count, count].map(|len| Buffer::zeroed(&stream, len).unwrap());
    let (a_start, pivots, info) = (a.as_mut_ptr(), pivots.as_mut_ptr(), info.as_mut_ptr());
    let (lower, order, count) = (rocblas_fill::rocblas_fill_lower, n as i32, count as i32);
    let [area, side] = [n * n, n].map(|stride| stride as i64);
    // SAFETY: each buffer holds what the routine documents, and outlives its work.
    run(&stream, |handle| unsafe {
        rocsolver_ssytrf_strided_batched(
            handle, lower, order, a_start, order, area, pivots, side, info, count,
        )
    });
    a.download().unwrap()
}

#[test]
#[ignore = "needs a GPU"]
fn each_large_matrix_of_a_batch_is_factored_as_it_is_alone() {
    let n = 130;
    let one: Vec<f32> = (0..n * n).map(|at| ((at / n) * (at % n) % 131) as f32 - 65.0).collect();
    assert!(sytrf(n, &one.repeat(2)) == sytrf(n, &one).repeat(2));
}

#[test]
#[ignore = "needs a GPU"]
fn a_nan_on_the_last_diagonal_stays_there() {
    let factors = sytrf(2, &[2.0, 1.0, 0.0, f32::NAN]);
    assert!(factors[..3] == [2.0, 0.5, 0.0] && factors[3].is_nan(), "{factors:?}");
}

#[test]
#[ignore = "needs a GPU"]
fn a_bidiagonal_matrix_may_end_in_a_block_of_one_row() {
    let stream = Device::best().unwrap().stream().unwrap();
    let mut d = Buffer::upload(&stream, &[3.0f32, 5.0, 1.0]).unwrap();
    let mut e = Buffer::upload(&stream, &[4.0f32, 0.0]).unwrap();
    let mut info = Buffer::zeroed(&stream, 1).unwrap();
    let (d_start, e, info, none) =
        (d.as_mut_ptr(), e.as_mut_ptr(), info.as_mut_ptr(), ptr::null_mut());
    // SAFETY: D has n elements and E one fewer, and no vectors are asked for.
    run(&stream, |handle| unsafe {
        let lower = rocblas_fill::rocblas_fill_lower;
        rocsolver_sbdsqr(handle, lower, 3, 0, 0, 0, d_start, e, none, 1, none, 1, none, 1, info)
    });
    for (value, square) in d.download().unwrap().into_iter().zip([45.0, 5.0, 1.0]) {
        assert!((value * value / square - 1.0f32).abs() < 1e-5, "{value}");
    }
}
