//! Times rock-blas on the best HIP device, beside the same calls through rock-blas-sys.
//!
//! The first table isolates the safe layer: alpha is 0, so rocBLAS checks its arguments and returns
//! without a launch. The second has real work. An argument sets its matrices' order.

use std::hint::black_box;
use std::time::{Duration, Instant};
use std::{env, ptr};

use anyhow::{Context, Result, ensure};
use ndarray::{Array2, s};
use rock_blas::{Blas, Diagonal, GemmBackend, Matrix, Side, Triangle, Vector};
use rock_blas_sys::{
    self as sys, LoadError, rocblas_datatype, rocblas_diagonal, rocblas_fill, rocblas_gemm_algo,
    rocblas_handle, rocblas_operation, rocblas_side, rocblas_status,
};
use rock_hip::{Device, Platform, Stream};

/// What the safe layer may add to a call.
const BUDGET: f64 = 100e-9;
const ROUND: Duration = Duration::from_millis(2);
const TIME_FOR_A_ROW: Duration = Duration::from_secs(1);

const PLAIN: rocblas_operation = rocblas_operation::rocblas_operation_none;
const LOWER: rocblas_fill = rocblas_fill::rocblas_fill_lower;
const LEFT: rocblas_side = rocblas_side::rocblas_side_left;
const UNIT: rocblas_diagonal = rocblas_diagonal::rocblas_diagonal_unit;
const F32: rocblas_datatype = rocblas_datatype::rocblas_datatype_f32_r;
const STANDARD: rocblas_gemm_algo = rocblas_gemm_algo::rocblas_gemm_algo_standard;

fn main() -> Result<()> {
    // `cargo test --all-targets` runs benchmarks too, and is no request to time anything.
    if !env::args().any(|argument| argument == "--bench") {
        return Ok(());
    }
    let hip = Device::list()?.into_iter().filter(|device| device.platform() == Platform::Hip);
    let device = hip
        .max_by_key(|device| (!device.is_integrated(), device.compute_units()))
        .context("no HIP device was found, so nothing was timed")?;
    let size = env::args().skip(1).find(|argument| !argument.starts_with('-'));
    // A card's sizes would take the emulator hours.
    let usual = if device.name().contains("emu") { 64 } else { 2048 };
    let n: u16 = size.map_or(Ok(usual), |n| n.parse()).context("the order must be below 65536")?;

    let blas = Blas::new(&device.stream()?)?;
    let _current = device.make_current()?;
    let mut handle = ptr::null_mut();
    // SAFETY: the pointer is to a live variable, and the stream outlives every use of the handle.
    unsafe {
        succeeded(sys::rocblas_create_handle(&mut handle))?;
        succeeded(sys::rocblas_set_stream(handle, blas.stream().as_raw().cast()))?;
    }

    println!("{device}, f32\n\nWith nothing to compute, in ns a call:");
    println!("{:<8}{:>12}{:>12}{:>12}", "", "rock-blas", "C", "added");
    let has_gemm = blas.set_gemm_backend(Some(GemmBackend::Rocblas)).is_ok();
    let mut most = 0.0f64;
    for (name, safe, raw) in compare(&blas, handle, has_gemm, 8, 0.0)? {
        println!("{name:<8}{:>12.0}{:>12.0}{:>12.0}", safe * 1e9, raw * 1e9, (safe - raw) * 1e9);
        most = most.max(safe - raw);
    }
    println!("The safe layer adds at most {:.0} ns, of {:.0} allowed.", most * 1e9, BUDGET * 1e9);

    println!("\nOn matrices of order {n}, in microseconds a call:");
    println!("{:<8}{:>12}{:>12}{:>12}", "", "rock-blas", "C", "ratio");
    blas.set_gemm_backend(None)?;
    for (name, safe, raw) in compare(&blas, handle, has_gemm, n.max(1).into(), 1.0)? {
        println!("{name:<8}{:>12.1}{:>12.1}{:>12.2}", safe * 1e6, raw * 1e6, safe / raw);
    }
    Ok(())
}

fn succeeded(status: Result<rocblas_status, LoadError>) -> Result<()> {
    let status = status?;
    ensure!(status == rocblas_status::rocblas_status_success, "rocBLAS returned {status:?}");
    Ok(())
}

/// The seconds that each routine takes through rock-blas, and through the C function that it calls.
fn compare(
    blas: &Blas,
    handle: rocblas_handle,
    has_gemm: bool,
    order: usize,
    alpha: f32,
) -> Result<Vec<(&'static str, f64, f64)>> {
    let (stream, n, one) = (blas.stream(), order as i32, &1.0f32);
    // Small, so that repeated solves stay finite.
    let host = Array2::from_shape_simple_fn((order, order), || fastrand::f32() * 1e-9);
    let (a, x) = (Matrix::upload(stream, host.t())?, Vector::upload(stream, host.row(0))?);
    let (mut c, mut y) = (Matrix::upload(stream, host.t())?, Vector::zeros(stream, order)?);
    let (at, xt, ct, yt) = (a.as_ptr(), x.as_ptr(), c.as_mut_ptr(), y.as_mut_ptr());
    // `black_box` keeps the checks from being lifted out of the loop.
    let (a, x) = (|| black_box(&a), || black_box(&x));
    let mut rows = Vec::new();
    let mut row = |name, safe: Safe<'_>, raw: Raw<'_>| {
        match safe() {
            // Without Tensile files, the C call would abort.
            Err(error) => println!("{name:<8}{error}"),
            Ok(()) => rows.push(time(stream, safe, raw).map(|[safe, raw]| (name, safe, raw))?),
        }
        anyhow::Ok(())
    };
    let (p, q) = (ptr::from_ref(&alpha), ptr::from_ref(one));
    // `gemm_ex` launches a kernel even for an alpha of 0, so it is given no columns instead.
    let cols = if alpha == 0.0 { 0 } else { order };
    let b = Matrix::upload(stream, host.t().slice(s![.., ..cols]))?;
    let mut d = Matrix::<f32>::zeros(stream, order, cols)?;
    let (bt, dt) = (b.as_ptr().cast(), d.as_mut_ptr().cast::<std::ffi::c_void>());
    // SAFETY: each call is on the operands above, with their own sizes.
    unsafe {
        row("axpy", &mut || blas.axpy(alpha, x(), black_box(&mut y)), &|| {
            let (p, xt, yt) = (p.cast(), xt.cast(), yt.cast());
            sys::rocblas_axpy_strided_batched_ex(
                handle, n, p, F32, xt, F32, 1, 0, yt, F32, 1, 0, 1, F32,
            )
        })?;
        row("gemv", &mut || blas.gemv(alpha, a(), x(), 1.0, black_box(&mut y)), &|| {
            sys::rocblas_sgemv_strided_batched(
                handle, PLAIN, n, n, p, at, n, 0, xt, 1, 0, q, yt, 1, 0, 1,
            )
        })?;
        row("ger", &mut || blas.ger(alpha, x(), x(), black_box(&mut c)), &|| {
            sys::rocblas_sger_strided_batched(handle, n, n, p, xt, 1, 0, xt, 1, 0, ct, n, 0, 1)
        })?;
        row(
            "syrk",
            &mut || blas.syrk(Triangle::Lower, alpha, a(), 1.0, black_box(&mut c)),
            &|| {
                sys::rocblas_ssyrk_strided_batched(
                    handle, LOWER, PLAIN, n, n, p, at, n, 0, q, ct, n, 0, 1,
                )
            },
        )?;
        if has_gemm {
            row(
                "gemm",
                &mut || blas.gemm(alpha, a(), black_box(&b), 1.0, black_box(&mut d)),
                &|| {
                    let (p, q, at, cols) = (p.cast(), q.cast(), at.cast(), cols as i32);
                    sys::rocblas_gemm_strided_batched_ex(
                        handle, PLAIN, PLAIN, n, cols, n, p, at, F32, n, 0, bt, F32, n, 0, q, dt,
                        F32, n, 0, dt, F32, n, 0, 1, F32, STANDARD, 0, 0,
                    )
                },
            )?;
        }
        if alpha != 0.0 {
            let mut safe =
                || blas.trsm(Side::Left, Triangle::Lower, Diagonal::Unit, 1.0, a(), &mut c);
            row("trsm", &mut safe, &|| {
                sys::rocblas_strsm_strided_batched(
                    handle, LEFT, LOWER, PLAIN, UNIT, n, n, q, at, n, 0, ct, n, 0, 1,
                )
            })?;
            row("dot", &mut || blas.dot(x(), x()).map(drop), &|| {
                let (mut sum, xt) = (0.0f32, xt.cast());
                let sum = (&raw mut sum).cast();
                sys::rocblas_dot_strided_batched_ex(
                    handle, n, xt, F32, 1, 0, xt, F32, 1, 0, 1, sum, F32, F32,
                )
            })?;
        }
    }
    Ok(rows)
}

type Safe<'a> = &'a mut dyn FnMut() -> rock_blas::Result<()>;
type Raw<'a> = &'a dyn Fn() -> Result<rocblas_status, LoadError>;

/// The best round of each. They take turns, so that a busy machine slows both alike.
fn time(stream: &Stream, safe: Safe<'_>, raw: Raw<'_>) -> Result<[f64; 2]> {
    let mut round = |which: usize, calls: u32| {
        let began = Instant::now();
        for _ in 0..calls {
            if which == 0 { safe()? } else { succeeded(raw())? }
        }
        stream.synchronize()?;
        anyhow::Ok(began.elapsed())
    };
    round(1, 1)?;
    let mut calls = 1;
    while round(0, calls)?.min(round(0, calls)?) < ROUND {
        calls *= 2;
    }
    let (mut best, began, mut rounds) = ([f64::INFINITY; 2], Instant::now(), 0);
    while rounds < 3 || began.elapsed() < TIME_FOR_A_ROW {
        for (which, best) in best.iter_mut().enumerate() {
            *best = best.min(round(which, calls)?.as_secs_f64() / f64::from(calls));
        }
        rounds += 1;
    }
    Ok(best)
}
