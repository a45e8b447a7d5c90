//! The parts of the benchmarks that need no GPU: reading and drawing shapes, and checking results.

pub mod random;
pub mod shapes;
pub mod verify;

/// The geometric mean of positive numbers.
pub fn geometric_mean(values: &[f64]) -> f64 {
    (values.iter().map(|value| value.ln()).sum::<f64>() / values.len() as f64).exp()
}
