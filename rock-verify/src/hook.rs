//! The path that programs take: rocBLAS and rocSOLVER, with rock's GEMM inside their routines.

use anyhow::{Result, ensure};
use ndarray::s;
use rock_blas::Diagonal::NonUnit;
use rock_blas::Side::Left;
use rock_blas::Triangle::Lower;
use rock_blas::{Blas, Real};
use rock_hip::Stream;
use rock_solver::Solver;

use crate::host::{self, Number, Random, distance, download, lower, symmetric};
use crate::libraries;
use crate::report::{Report, Unavailable};

/// Past the blocks of 128 below which these routines call no GEMM.
const N: usize = 197;
const COLUMNS: usize = 131;

pub(crate) fn run(stream: &Stream, report: &mut Report) -> Result<()> {
    libraries::rocblas(stream.device())?;
    let has_hook = rock_blas_sys::LIBRARY.has(c"rock_register_gemm_hook_v1")?;
    let reason = "this rocBLAS has no hook, so programs run what the two suites above checked";
    ensure!(has_hook, Unavailable(reason.to_owned()));
    let blas = Blas::new(stream)?;
    triangular::<f32>(&blas, report);
    triangular::<f64>(&blas, report);
    libraries::rocsolver(stream.device())?;
    let solver = Solver::new(stream)?;
    factorisations::<f32>(&solver, report);
    factorisations::<f64>(&solver, report);
    Ok(())
}

fn triangular<T: Number + Real>(blas: &Blas, report: &mut Report) {
    let mut random = Random::new();
    let (a, b) = (random.dominant(N), random.matrix(N, COLUMNS));
    report.check(format!("{} trsm", T::NAME), host::limit::<T>(), &mut || {
        let mut x = host::upload::<T>(blas.stream(), &b)?;
        blas.trsm(Left, Lower, NonUnit, T::ONE, host::upload::<T>(blas.stream(), &a)?, &mut x)?;
        Ok(distance(&lower(&a).dot(&download(&x)?), &b))
    });
}

fn factorisations<T: Number + Real>(solver: &Solver, report: &mut Report) {
    let matrix = |a| host::upload::<T>(solver.stream(), a);
    let mut random = Random::new();
    let (a, b) = (random.dominant(N).slice_move(s![..;-1, ..]), random.matrix(N, 3));
    let definite = symmetric(random.dominant(N));
    report.check(format!("{} solve", T::NAME), host::limit::<T>(), &mut || {
        Ok(distance(&a.dot(&download(&solver.solve(matrix(&a)?, matrix(&b)?)?)?), &b))
    });
    report.check(format!("{} cholesky", T::NAME), host::limit::<T>(), &mut || {
        let l = download(&solver.cholesky(matrix(&definite)?)?.l()?)?;
        Ok(distance(&l.dot(&l.t()), &definite))
    });
}
