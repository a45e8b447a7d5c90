//! Routines of each level of rocBLAS other than GEMM.

use anyhow::Result;
use ndarray::{Array1, Axis, arr0};
use rock_blas::Diagonal::NonUnit;
use rock_blas::Side::Left;
use rock_blas::Triangle::Lower;
use rock_blas::{Blas, Matrix, Real};
use rock_hip::Stream;

use crate::host::{self, Number, Random, distance, download, lower, widen};
use crate::libraries;
use crate::report::Report;

/// Past a wave and a block of 64.
const N: usize = 71;
const COLUMNS: usize = 19;
/// Enough for a sum to span several workgroups.
const LONG: usize = 5003;

pub(crate) fn run(stream: &Stream, report: &mut Report) -> Result<()> {
    libraries::rocblas(stream.device())?;
    let blas = Blas::new(stream)?;
    checks::<f32>(&blas, report);
    checks::<f64>(&blas, report);
    Ok(())
}

fn checks<T: Number + Real>(blas: &Blas, report: &mut Report) {
    let mut check = |name: &str, measure: &mut dyn FnMut() -> Result<f64>| {
        report.check(format!("{} {name}", T::NAME), host::limit::<T>(), measure);
    };
    let matrix = |a| host::upload::<T>(blas.stream(), a);
    let vector = |x| host::upload_vector::<T>(blas.stream(), x);
    let scalar = |got: T, want: f64| distance(&arr0(got.widen().re), &arr0(want));
    let mut random = Random::new();
    let (a, b, x) = (random.dominant(N), random.matrix(N, COLUMNS), random.vector(N));
    // Terms of one sign, so that the size of their sum is the measure of its error.
    let [u, v]: [Array1<f64>; 2] = [(); 2].map(|()| random.vector(LONG).abs());
    let (l, symmetric) = (lower(&a), host::symmetric(a.clone()));

    check("axpy", &mut || {
        let mut y = vector(&v)?;
        blas.axpy(-T::ONE, vector(&u)?, &mut y)?;
        Ok(distance(&widen(y.download()?), &(&v - &u)))
    });
    check("dot", &mut || Ok(scalar(blas.dot(vector(&u)?, vector(&v)?)?, u.dot(&v))));
    check("nrm2", &mut || Ok(scalar(blas.nrm2(vector(&u)?)?, u.dot(&u).sqrt())));
    check("gemv", &mut || {
        let (mut y, on_device) = (vector(&x)?, matrix(&a)?);
        blas.gemv(T::ONE, &on_device, vector(&x)?, T::ONE, &mut y)?;
        blas.gemv(T::ONE, on_device.t(), vector(&x)?, T::ONE, &mut y)?;
        Ok(distance(&widen(y.download()?), &(a.dot(&x) + a.t().dot(&x) + &x)))
    });
    check("ger", &mut || {
        let mut c = matrix(&a)?;
        blas.ger(T::ONE, vector(&x)?, vector(&x)?, &mut c)?;
        Ok(distance(&download(&c)?, &(&x.view().insert_axis(Axis(1)) * &x + &a)))
    });
    check("trsv", &mut || {
        let mut y = vector(&x)?;
        blas.trsv(Lower, NonUnit, matrix(&a)?, &mut y)?;
        Ok(distance(&l.dot(&widen(y.download()?)), &x))
    });
    check("geam", &mut || {
        let mut c = matrix(&a)?;
        blas.geam(T::ONE, matrix(&a)?.t(), T::ONE, matrix(&l)?, &mut c)?;
        Ok(distance(&download(&c)?, &(&a.t() + &l)))
    });
    check("symm", &mut || {
        let mut c = matrix(&b)?;
        blas.symm(Left, Lower, T::ONE, matrix(&symmetric)?, matrix(&b)?, T::ONE, &mut c)?;
        Ok(distance(&download(&c)?, &(symmetric.dot(&b) + &b)))
    });
    check("syrk", &mut || {
        let mut c = Matrix::zeros(blas.stream(), N, N)?;
        blas.syrk(Lower, T::ONE, matrix(&b)?, T::ZERO, &mut c)?;
        Ok(distance(&download(&c)?, &lower(&b.dot(&b.t()))))
    });
    check("trmm", &mut || {
        let mut c = matrix(&b)?;
        blas.trmm(Left, Lower, NonUnit, T::ONE, matrix(&a)?, matrix(&b)?, &mut c)?;
        Ok(distance(&download(&c)?, &l.dot(&b)))
    });
    check("trsm", &mut || {
        let mut c = matrix(&b)?;
        blas.trsm(Left, Lower, NonUnit, T::ONE, matrix(&a)?, &mut c)?;
        Ok(distance(&l.dot(&download(&c)?), &b))
    });
}
