//! Seeded tests of each distribution's moments, and Kolmogorov and Smirnov's of its whole shape.

use std::f64::consts::SQRT_2;

use rock_hip::Pod;
use rock_rand::{Bits, Distribution, Engine, Generator, LogNormal, Normal, Poisson, Real, Uniform};

use super::{draw, generator};

/// Odd, so that every routine has a last value with no partner.
const N: usize = 20_001;

/// What a sample should look like.
struct Law<'a> {
    mean: f64,
    variance: f64,
    kurtosis: f64,
    /// The probability of a value up to this one.
    up_to: &'a dyn Fn(f64) -> f64,
    /// The gap between possible values.
    step: f64,
}

impl Law<'_> {
    /// A sound generator fails each of the three tests for about one seed in 15,000.
    fn objection(&self, mut sample: Vec<f64>) -> Option<String> {
        let n = sample.len() as f64;
        let moment = |k| sample.iter().map(|x| (x - self.mean).powi(k)).sum::<f64>() / n;
        let mean = moment(1) / (self.variance / n).sqrt();
        let variance = (moment(2) / self.variance - 1.0) / ((self.kurtosis - 1.0) / n).sqrt();

        sample.sort_by(f64::total_cmp);
        let (mut below, mut widest) = (0.0, 0.0f64);
        for equal in sample.chunk_by(|a, b| a == b) {
            widest = widest.max((below / n - (self.up_to)(equal[0] - self.step)).abs());
            below += equal.len() as f64;
            widest = widest.max((below / n - (self.up_to)(equal[0])).abs());
        }
        let shape = widest * n.sqrt();
        let is_sound = mean.abs() < 4.0 && variance.abs() < 4.0 && shape < 2.27;
        (!is_sound).then(|| format!("mean {mean:.1} σ, variance {variance:.1} σ, √n D {shape:.2}"))
    }

    #[track_caller]
    fn assert_fits(&self, sample: Vec<f64>) {
        assert_eq!(self.objection(sample), None, "of mean {}", self.mean);
    }
}

fn sample<T: Pod + Into<f64>>(generator: &mut Generator, from: impl Distribution<T>) -> Vec<f64> {
    draw(generator, N, from).into_iter().map(Into::into).collect()
}

fn phi(x: f64) -> f64 {
    libm::erfc(-x / SQRT_2) / 2.0
}

const UNIT: Law<'_> =
    Law { mean: 0.5, variance: 1.0 / 12.0, kurtosis: 1.8, up_to: &|x| x, step: 0.0 };
const NORMAL: Law<'_> =
    Law { mean: 3.0, variance: 4.0, kurtosis: 3.0, up_to: &|x| phi((x - 3.0) / 2.0), step: 0.0 };

fn reals<T: Real + From<f32>>(generator: &mut Generator) {
    let uniform = sample::<T>(generator, Uniform);
    assert!(uniform.iter().all(|&x| x > 0.0 && x <= 1.0));
    UNIT.assert_fits(uniform);
    NORMAL.assert_fits(sample(generator, Normal::<T>::new(3.0.into(), 2.0.into()).unwrap()));

    let (mu, sigma) = (1.0, 0.25f64);
    let w = (sigma * sigma).exp();
    let law = Law {
        mean: f64::exp(mu) * w.sqrt(),
        variance: (2.0 * mu).exp() * w * (w - 1.0),
        kurtosis: w.powi(4) + 2.0 * w.powi(3) + 3.0 * w * w - 3.0,
        up_to: &|x| phi((x.ln() - mu) / sigma),
        step: 0.0,
    };
    law.assert_fits(sample(generator, LogNormal::<T>::new(1.0.into(), 0.25.into()).unwrap()));
}

fn integers<T: Pod + Into<f64>>(generator: &mut Generator)
where
    Bits: Distribution<T>,
{
    let size = 256f64.powi(size_of::<T>() as i32);
    let (mean, variance) = ((size - 1.0) / 2.0, (size * size - 1.0) / 12.0);
    let law = Law { mean, variance, kurtosis: 1.8, up_to: &|x| (x + 1.0) / size, step: 1.0 };
    law.assert_fits(sample::<T>(generator, Bits));
}

fn assert_is_poisson(rate: f64, counts: Vec<u32>) {
    let mass = |k: f64| (k * rate.ln() - rate - libm::lgamma(k + 1.0)).exp();
    let sums = (0..2 * rate as u32 + 40).scan(0.0, |sum, k| {
        *sum += mass(k.into());
        Some(*sum)
    });
    let sums: Vec<f64> = sums.collect();
    let up_to = &|k: f64| if k < 0.0 { 0.0 } else { sums.get(k as usize).copied().unwrap_or(1.0) };
    let law = Law { mean: rate, variance: rate, kurtosis: 3.0 + 1.0 / rate, up_to, step: 1.0 };
    law.assert_fits(counts.into_iter().map(f64::from).collect());
}

fn every_distribution(engine: Engine) {
    // Sobol's first point is the origin, which is far out in a normal distribution's tail.
    let generator = &mut generator(engine, 1);
    reals::<f32>(generator);
    reals::<f64>(generator);
    integers::<u8>(generator);
    integers::<u16>(generator);
    integers::<u32>(generator);
    // From rocRAND's tables, from ours, and from the normal distribution.
    for rate in [0.3, 25.0, 3980.0, 3999.7, 1e5] {
        assert_is_poisson(rate, draw(generator, N, Poisson::new(rate).unwrap()));
    }
    assert_eq!(draw(generator, 99, Poisson::new(0.0).unwrap()), [0; 99]);
    assert_eq!(draw(generator, 3, Normal::new(7.0f32, 0.0).unwrap()), [7.0; 3]);
}

#[test]
#[ignore = "needs rocRAND"]
fn philox_fits_every_distribution() {
    every_distribution(Engine::Philox { seed: 1 });
}

#[test]
#[ignore = "needs rocRAND"]
fn xorwow_fits_every_distribution() {
    every_distribution(Engine::Xorwow { seed: 1 });
}

#[test]
#[ignore = "needs rocRAND"]
fn mrg32k3a_fits_every_distribution() {
    every_distribution(Engine::Mrg32k3a { seed: 1 });
}

#[test]
#[ignore = "needs rocRAND"]
fn sobol_fits_every_distribution() {
    every_distribution(Engine::Sobol { dimensions: 1 });
}

#[test]
#[ignore = "needs rocRAND"]
fn these_tests_reject_a_shift_a_stretch_and_a_wrong_shape() {
    let generator = &mut generator(Engine::Philox { seed: 1 }, 0);
    for (mean, deviation) in [(3.1, 2.0), (3.0, 2.1)] {
        let near = sample::<f64>(generator, Normal::new(mean, deviation).unwrap());
        assert!(NORMAL.objection(near).is_some());
    }
    // Of the right mean and variance.
    let flat = sample::<f64>(generator, Uniform).into_iter();
    assert!(NORMAL.objection(flat.map(|x| 3.0 + (x - 0.5) * 48f64.sqrt()).collect()).is_some());
}

#[test]
#[ignore = "needs rocRAND"]
fn rates_that_alternate_with_no_wait_between_each_get_their_own_table() {
    let mut generator = generator(Engine::Philox { seed: 2 }, 0);
    let rates = [4.0, 900.0, 4.0, 4.0, 900.0, 4.0];
    let queued = rates.map(|rate| generator.sample(N, Poisson::new(rate).unwrap()).unwrap());
    for (rate, counts) in rates.into_iter().zip(queued) {
        assert_is_poisson(rate, counts.download().unwrap());
    }
}

#[test]
#[ignore = "needs rocRAND"]
fn sobols_normal_values_are_quantiles() {
    let sobol = || generator(Engine::Sobol { dimensions: 1 }, 0);
    let words = draw::<u32>(&mut sobol(), N, Bits);
    let wide = sample(&mut sobol(), Normal::new(0.0f64, 1.0).unwrap());
    let narrow = sample(&mut sobol(), Normal::new(0.0f32, 1.0).unwrap());
    for ((word, wide), narrow) in words.into_iter().zip(wide).zip(narrow) {
        let level = (f64::from(word) + 0.5) / 2f64.powi(32);
        assert!((phi(wide) / level - 1.0).abs() < 1e-13, "{wide} for {level}");
        assert!((narrow - wide).abs() < 2e-6, "{narrow} for {wide}");
    }
}

#[test]
#[ignore = "needs rocRAND"]
fn counts_at_a_large_rate_are_poissons_quantiles() {
    let sobol = || generator(Engine::Sobol { dimensions: 1 }, 1);
    let (rate, words) = (4100.5, draw::<u32>(&mut sobol(), 2000, Bits));
    let counts = draw(&mut sobol(), words.len(), Poisson::new(rate).unwrap());
    let mass = |count: f64| (count * rate.ln() - rate - libm::lgamma(count + 1.0)).exp();
    let below = |count: u32| (3000..count).map(f64::from).map(mass).sum::<f64>();
    for (word, count) in words.into_iter().zip(counts) {
        let level = f64::from(word) / 2f64.powi(32);
        assert!(
            below(count) - 1e-7 < level && level < below(count + 1) + 1e-7,
            "{count} at {level}"
        );
    }
}
