//! Multiplies matrices of each type on the best GPU, and compares with ndarray on the CPU.

use ndarray::Array2;
use rock_blas::{Blas, Complex32, Complex64, Float, Matrix, Vector, bf16, f16};
use rock_hip::Device;

fn main() -> rock_blas::Result<()> {
    let blas = Blas::new(&Device::best()?.stream()?)?;
    println!("{}", blas.stream().device());
    compare(&blas, |z| f16::from_f64(z.re), |x| x.to_f64().into(), 1e-3)?;
    compare(&blas, |z| bf16::from_f64(z.re), |x| x.to_f64().into(), 8e-3)?;
    compare(&blas, |z| z.re as f32, |x| f64::from(x).into(), 1e-5)?;
    compare(&blas, |z| z.re, Complex64::from, 1e-14)?;
    compare::<Complex32>(&blas, rock_blas::Field::from_c64, rock_blas::Field::to_c64, 1e-5)?;
    compare(&blas, |z| z, |z| z, 1e-14)?;

    // Every routine but the products needs rocBLAS, so on an NVIDIA GPU this is an error.
    match blas.nrm2(Vector::upload(blas.stream(), &[3.0, 4.0])?) {
        Ok(norm) => println!("the norm of (3, 4) is {norm}"),
        Err(error) => println!("{error}"),
    }
    Ok(())
}

fn compare<T: Float>(
    blas: &Blas,
    narrow: fn(Complex64) -> T,
    widen: fn(T) -> Complex64,
    tolerance: f64,
) -> rock_blas::Result<()> {
    let element = |(i, j)| narrow(Complex64::cis((i * i + 3 * j) as f64));
    let (a, b) =
        (Array2::from_shape_fn((70, 45), element), Array2::from_shape_fn((70, 33), element));
    let (on_a, on_b) = (Matrix::upload(blas.stream(), &a)?, Matrix::upload(blas.stream(), &b)?);
    let found = blas.matmul(on_a.adjoint(), &on_b)?.download()?.mapv(widen);

    let wanted = a.t().mapv(|x| widen(x).conj()).dot(&b.mapv(widen));
    let norm = |m: &Array2<Complex64>| m.mapv(|z| z.norm_sqr()).sum().sqrt();
    let error = norm(&(found - &wanted)) / norm(&wanted);
    println!(
        "{:?} by {:?}: relative error {error:.1e}",
        T::KIND,
        blas.last_gemm_backend().unwrap()
    );
    assert!(error < tolerance);
    Ok(())
}
