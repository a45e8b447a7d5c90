//! rock-solver's calls beside the rocSOLVER calls beneath them, in f32, on the best HIP device.
//!
//! The raw side copies its input, calls the plain C function on memory that it allocated before,
//! and fetches `info`. Orders grow fourfold until a call takes a tenth of a second.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use rock_blas::{Matrix, Order, Single};
use rock_blas_sys::{self as blas, LoadError, rocblas_handle, rocblas_status};
use rock_hip::{Buffer, Device, Stream};
use rock_solver::Solver;
use rock_solver_sys::*;

const LOWER: blas::rocblas_fill = blas::rocblas_fill::rocblas_fill_lower;
const PLAIN: blas::rocblas_operation = blas::rocblas_operation::rocblas_operation_none;
const ROUTINES: [&str; 5] = ["lu", "cholesky", "qr", "svd", "eigh"];

/// One positive definite matrix, and all that the C functions need to work on it.
struct Raw {
    handle: rocblas_handle,
    n: usize,
    input: Buffer<f32>,
    /// A, U and V, and two vectors.
    arrays: [Buffer<f32>; 5],
    pivots: Buffer<i32>,
    info: Buffer<i32>,
}

impl Raw {
    fn new(stream: &Stream, handle: rocblas_handle, n: usize) -> Result<Self> {
        let mut random = fastrand::Rng::with_seed(1);
        let diagonal =
            |at: usize| if at.is_multiple_of(n + 1) { (n as f32).sqrt() + 1.0 } else { 0.0 };
        let host: Vec<_> = (0..n * n).map(|at| random.f32() - 0.5 + diagonal(at)).collect();
        let [a, u, v, d, e] = [n * n, n * n, n * n, n, n].map(|len| Buffer::zeroed(stream, len));
        let (pivots, info) = (Buffer::zeroed(stream, n)?, Buffer::zeroed(stream, 1)?);
        let input = Buffer::upload(stream, &host)?;
        Ok(Self { handle, n, input, arrays: [a?, u?, v?, d?, e?], pivots, info })
    }

    fn matrix(&self) -> Result<Matrix<f32>> {
        let copy = Buffer::upload(self.input.stream(), &self.input.download()?)?;
        Ok(Matrix::from_buffer(copy, Single, self.n, self.n, Order::ColumnMajor)?)
    }

    fn factor(&mut self, routine: &str) -> Result<()> {
        self.arrays[0].as_slice_mut().copy_from(&self.input)?;
        let [a, u, v, d, e] = self.arrays.each_mut().map(Buffer::as_mut_ptr);
        let (h, n, info) = (self.handle, self.n as i32, self.info.as_mut_ptr());
        let (thin, mode) =
            (rocblas_svect::rocblas_svect_singular, rocblas_workmode::rocblas_outofplace);
        // SAFETY: each array has the size that its routine needs for order n, which is even.
        check(unsafe {
            match routine {
                "lu" => rocsolver_sgetrf(h, n, n, a, n, self.pivots.as_mut_ptr(), info),
                "cholesky" => rocsolver_spotrf(h, LOWER, n, a, n, info),
                "qr" => rocsolver_sgeqrf(h, n, n, a, n, d),
                "svd" => rocsolver_sgesvd(h, thin, thin, n, n, a, n, d, u, n, v, n, e, mode, info),
                _ => rocsolver_ssyevd(
                    h,
                    rocblas_evect::rocblas_evect_original,
                    LOWER,
                    n,
                    a,
                    n,
                    d,
                    e,
                    info,
                ),
            }
        })?;
        ensure!(self.info.download()? == [0], "{routine} failed");
        Ok(())
    }

    /// Queues a solve with the factors of "lu", through the entry point that rock-solver takes.
    fn solve(&mut self) -> Result<()> {
        let (a, b, n) = (self.arrays[0].as_mut_ptr(), self.arrays[3].as_mut_ptr(), self.n as i32);
        let (h, pivots) = (self.handle, self.pivots.as_ptr());
        // SAFETY: `getrf` made the pivots, and `b` has n elements.
        check(unsafe {
            rocsolver_sgetrs_strided_batched(h, PLAIN, n, 1, a, n, 0, pivots, 0, b, n, 0, 1)
        })
    }
}

fn check(status: Result<rocblas_status, LoadError>) -> Result<()> {
    let status = status?;
    ensure!(status == rocblas_status::rocblas_status_success, "the call returned {status:?}");
    Ok(())
}

fn factor(solver: &Solver, routine: &str, a: &Matrix<f32>) -> Result<()> {
    match routine {
        "lu" => drop(solver.lu(a)?),
        "cholesky" => drop(solver.cholesky(a)?),
        "qr" => drop(solver.qr(a)?),
        "svd" => drop(solver.svd(a)?),
        _ => drop(solver.eigh(a)?),
    }
    Ok(())
}

/// Prints the median times of both sides, which take turns of `calls` calls on an idle stream.
fn compare(
    stream: &Stream,
    (name, n): (&str, usize),
    calls: u32,
    mut sides: [&mut dyn FnMut() -> Result<()>; 2],
) -> Result<f64> {
    sides.iter_mut().try_for_each(|side| side())?;
    let (began, mut times) = (Instant::now(), [Vec::new(), Vec::new()]);
    while times[0].len() < 5 || began.elapsed() < Duration::from_secs(2) {
        for (side, times) in sides.iter_mut().zip(&mut times) {
            stream.synchronize()?;
            let start = Instant::now();
            (0..calls).try_for_each(|_| side())?;
            times.push(start.elapsed());
        }
    }
    let [raw, safe] = times.map(|mut times| {
        times.sort();
        times[times.len() / 2].as_secs_f64() * 1e6 / f64::from(calls)
    });
    println!(
        "{name:<22} {n:>5} {raw:>12.3} {safe:>12.3} {:>+12.3} {:>6.2}",
        safe - raw,
        safe / raw
    );
    Ok(raw / 1e6)
}

fn main() -> Result<()> {
    let device = Device::best()?;
    let (_current, stream) = (device.make_current()?, device.stream()?);
    let solver = Solver::new(&stream)?;
    let mut handle = std::ptr::null_mut();
    // SAFETY: the pointer is to a live variable, and the stream outlives every use of the handle.
    unsafe {
        check(blas::rocblas_create_handle(&mut handle))?;
        check(blas::rocblas_set_stream(handle, stream.as_raw().cast()))?;
    }

    println!("{device}, f32, median microseconds");
    println!(
        "{:<22} {:>5} {:>12} {:>12} {:>12} {:>6}",
        "call", "order", "raw", "safe", "added", "ratio"
    );
    for routine in ROUTINES {
        for n in [16, 64, 256, 1024, 4096] {
            let mut raw = Raw::new(&stream, handle, n)?;
            let a = raw.matrix()?;
            let mut safe = || factor(&solver, routine, &a);
            if compare(&stream, (routine, n), 1, [&mut || raw.factor(routine), &mut safe])? > 0.1 {
                break;
            }
        }
    }

    // Only the queueing is timed, so the difference is the safe layer's own.
    let mut raw = Raw::new(&stream, handle, 2)?;
    raw.factor("lu")?;
    let (lu, mut b) = (solver.lu(raw.matrix()?)?, Matrix::<f32>::zeros(&stream, 2, 1)?);
    let mut safe = || Ok(lu.solve_in_place(&mut b)?);
    compare(&stream, ("queue solve_in_place", 2), 50, [&mut || raw.solve(), &mut safe])?;
    Ok(stream.synchronize()?)
}
