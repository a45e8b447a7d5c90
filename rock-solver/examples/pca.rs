//! Finds three hidden sources in the readings of 24 noisy sensors, by principal component analysis.
//!
//! The readings are centred, decomposed and compressed on the GPU. The covariance matrix's
//! eigenvalues are a second way to the same variances.

use ndarray::{Array2, s};
use rock_blas::{Blas, Matrix};
use rock_hip::Device;
use rock_solver::{Norm, Solver};

const SAMPLES: usize = 500;
const SENSORS: usize = 24;
const STRENGTHS: [f32; 3] = [5.0, 3.0, 2.0];
const NOISE: f32 = 0.1;

fn main() -> rock_solver::Result<()> {
    let mut random = fastrand::Rng::with_seed(1);
    let mut normal = || (0..12).map(|_| random.f32()).sum::<f32>() - 6.0;
    let sources = Array2::from_shape_fn((SAMPLES, 3), |(_, source)| STRENGTHS[source] * normal());
    let mixing = Array2::from_shape_simple_fn((3, SENSORS), &mut normal);
    let readings = sources.dot(&mixing).mapv(|signal| 20.0 + signal + NOISE * normal());

    let stream = Device::best()?.stream()?;
    let (blas, solver) = (Blas::new(&stream)?, Solver::new(&stream)?);
    let mut x = Matrix::upload(&stream, &readings)?;
    let ones = Matrix::upload(&stream, &Array2::<f32>::ones((SAMPLES, 1)))?;
    let sums = blas.matmul(ones.t(), &x)?;
    blas.gemm(-1.0 / SAMPLES as f32, &ones, &sums, 1.0, &mut x)?;

    let svd = solver.svd(&x)?;
    let variances = svd.values().download()?.mapv(|value| value * value / (SAMPLES - 1) as f32);
    let mut explained = 0.0;
    let mut kept = 0;
    while explained < 0.999 {
        explained += variances[kept] / variances.sum();
        println!(
            "component {kept}: variance {:7.2}, so far {:.2}%",
            variances[kept],
            100.0 * explained
        );
        kept += 1;
    }
    assert_eq!(kept, STRENGTHS.len());

    let covariance = blas.matmul(x.t(), &x)?;
    let eigenvalues = solver.eigh_values(covariance)?.download()? / (SAMPLES - 1) as f32;
    let difference = &eigenvalues.slice(s![..;-1]) - &variances;
    assert!(difference.iter().all(|difference| difference.abs() < 1e-5 * variances[0]));

    // What the kept components cannot rebuild is the noise in the other directions.
    let axes = svd.v().block(.., ..kept)?;
    let scores = blas.matmul(&x, axes)?;
    blas.gemm(-1.0, &scores, axes.t(), 1.0, &mut x)?;
    let noise = solver.norm(&x, Norm::Frobenius)? / ((SAMPLES * (SENSORS - kept)) as f32).sqrt();
    println!("{kept} numbers stand for {SENSORS}; what is lost is noise of {noise:.3}");
    assert!((noise / NOISE - 1.0).abs() < 0.05);
    Ok(())
}
