//! The Poisson distribution, and the ways around two faults in rocRAND's tables for it.

use rock_hip::SliceMut;
use rock_rand_sys as sys;

use crate::distribution::sealed::Draw;
use crate::{Bits, Error, ErrorKind, Generator, Result};

/// Well over six standard deviations below the greatest `u32`.
const MAX_RATE: f64 = 4e9;
/// rocRAND draws from a table up to this rate, and sizes every table for it.
const LAST_TABLE: f64 = 4000.0;
/// From about 3994 on, some rates need one entry more than that, and overrun a stock rocRAND's.
const LAST_SOUND_TABLE: f64 = 3980.0;

/// Counts of events, as `u32`. Above a rate of 4,000 they are rounded normal values.
///
/// A draw waits for the stream if its rate is not that of the generator's last.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Poisson {
    rate: f64,
}

impl Poisson {
    /// Fails unless the rate, which is the mean, is from 0 to 4 × 10⁹.
    pub fn new(rate: f64) -> Result<Self> {
        if (0.0..=MAX_RATE).contains(&rate) {
            // rocRAND refuses zero, and gives only zeros for this.
            return Ok(Self { rate: rate.max(f64::MIN_POSITIVE) });
        }
        let message = format!("a Poisson rate must be from 0 to {MAX_RATE:e}, and {rate} is not");
        Err(Error::new(ErrorKind::Parameter, message))
    }
}

impl Draw<u32> for Poisson {
    fn draw(&self, generator: &mut Generator, mut out: SliceMut<'_, u32>) -> Result<()> {
        let rate = self.rate;
        if rate > LAST_SOUND_TABLE && rate <= LAST_TABLE {
            Bits.draw(generator, out.slice_mut(..)?)?;
            let mut values = out.as_slice().download()?;
            invert(rate, &mut values);
            return Ok(out.copy_from_host(&values)?);
        }
        // rocRAND fills its table in a callback, and learns the table's rate only then. With the
        // callback for one rate still queued, it would take the table for that of the rate before.
        let is_new = rate <= LAST_TABLE && !out.is_empty() && generator.poisson_rate != Some(rate);
        // SAFETY: the routine writes `len` elements, and its table has room for this rate.
        let queued = unsafe {
            generator
                .run(out, |raw, start, len| sys::rocrand_generate_poisson(raw, start, len, rate))
        };
        if is_new {
            generator.poisson_rate = None;
            // Even a call that failed may have queued the callback.
            let waited = generator.stream().synchronize();
            generator.poisson_rate = (queued.is_ok() && waited.is_ok()).then_some(rate);
            return queued.and(waited.map_err(Error::from));
        }
        queued
    }
}

/// Turns random words into counts, by the inverse of the distribution function.
fn invert(rate: f64, values: &mut [u32]) {
    // Far less than the 2⁻³² of one word lies outside.
    let reach = 8.0 * rate.sqrt();
    let (first, last) = ((rate - reach) as u32, (rate + reach) as u32);
    let mass = |count: f64| (count * rate.ln() - rate - libm::lgamma(count + 1.0)).exp();
    let sums = (first..last).scan(0.0, |sum, count| {
        *sum += mass(count.into());
        Some(*sum * 2f64.powi(32))
    });
    let sums: Vec<f64> = sums.collect();
    for value in values {
        *value = first + sums.partition_point(|&sum| sum < f64::from(*value) + 0.5) as u32;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rate_that_rocrand_cannot_take_is_refused() {
        for rate in [-1.0, f64::NAN, f64::INFINITY, 4.3e9] {
            let error = Poisson::new(rate).unwrap_err();
            assert!(error.kind() == ErrorKind::Parameter, "{error:?}");
            assert!(error.to_string().ends_with(&format!("and {rate} is not")), "{error}");
        }
    }

    #[test]
    fn evenly_spread_words_invert_to_counts_whose_mean_and_variance_are_the_rate() {
        let (rate, n) = (3999.7, 1 << 16);
        let mut values: Vec<u32> = (0..n).map(|at| (at << 16) + (1 << 15)).collect();
        invert(rate, &mut values);
        let moment = |power| {
            values.iter().map(|&it| (f64::from(it) - rate).powi(power)).sum::<f64>() / f64::from(n)
        };
        assert!(moment(1).abs() < 0.01 && (moment(2) / rate - 1.0).abs() < 1e-3);
    }
}
