//! Fits a trend and two seasonal cycles to thirty years of noisy monthly readings.
//!
//! QR gives the coefficients, and its R gives their standard errors. A redundant column then shows
//! what `least_squares` adds: an answer where the rank is not full.

use std::f64::consts::TAU;

use ndarray::{Array1, Array2, Axis, concatenate, s};
use rock_blas::{Matrix, Vector};
use rock_hip::Device;
use rock_solver::Solver;

const MONTHS: usize = 360;
const NOISE: f64 = 0.4;

/// A term of the model: its name, its true coefficient and its value after so many years.
type Term = (&'static str, f64, fn(f64) -> f64);

const TERMS: [Term; 7] = [
    ("level", 354.0, |_| 1.0),
    ("growth", 1.3, |years| years),
    ("acceleration", 0.02, |years| years * years),
    ("yearly sine", 2.8, |years| (TAU * years).sin()),
    ("yearly cosine", -0.9, |years| (TAU * years).cos()),
    ("half-yearly sine", -0.6, |years| (2.0 * TAU * years).sin()),
    ("half-yearly cosine", 0.5, |years| (2.0 * TAU * years).cos()),
];

fn main() -> rock_solver::Result<()> {
    let shape = (MONTHS, TERMS.len());
    let design = Array2::from_shape_fn(shape, |(month, term)| TERMS[term].2(month as f64 / 12.0));
    let truth = Array1::from_iter(TERMS.map(|term| term.1));
    let mut random = fastrand::Rng::with_seed(1);
    let mut normal = || (0..12).map(|_| random.f64()).sum::<f64>() - 6.0;
    let readings = design.dot(&truth).mapv(|exact| exact + NOISE * normal());

    let stream = Device::best()?.stream()?;
    let solver = Solver::new(&stream)?;
    let a = Matrix::upload(&stream, &design)?;
    let b = Vector::upload(&stream, &readings)?;
    let qr = solver.qr(&a)?;
    let fit = qr.solve(&b)?.download()?;

    // The coefficients' covariance is σ² (AᵀA)⁻¹, which is σ² R⁻¹ R⁻ᵀ.
    let residual = &readings - design.dot(&fit);
    let noise = (residual.dot(&residual) / (MONTHS - TERMS.len()) as f64).sqrt();
    let r_inverse = solver.inverse(qr.r()?)?.download()?;
    let errors = r_inverse.map_axis(Axis(1), |row| noise * row.dot(&row).sqrt());

    println!("condition number {:.0}, noise {noise:.3}", solver.condition_number(&a)?);
    for (term, (name, exact, _)) in TERMS.iter().enumerate() {
        println!("{name:>20} {:9.4} ± {:.4}   (true: {exact})", fit[term], errors[term]);
        assert!((fit[term] - exact).abs() < 4.0 * errors[term]);
    }
    assert!((noise / NOISE - 1.0).abs() < 0.15);

    // With the level twice, the shortest of the best fits gives half of it to each.
    let twice = Matrix::upload(&stream, &concatenate![Axis(1), design, design.slice(s![.., ..1])])?;
    let (rank, shared) = (solver.rank(&twice)?, solver.least_squares(&twice, &b)?.download()?);
    let halves = [shared[0], shared[TERMS.len()]];
    println!("with the level twice: rank {rank} of {}, levels {halves:.4?}", twice.cols());
    assert_eq!(rank, TERMS.len());
    assert!(halves.iter().all(|half| (half - fit[0] / 2.0).abs() < 1e-6));
    Ok(())
}
