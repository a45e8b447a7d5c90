//! The Poisson distribution, and the ways around two faults in rocRAND's tables for it.

use rock_hip::SliceMut;
use rock_rand_sys as sys;

use crate::distribution::sealed::Draw;
use crate::{Error, ErrorKind, Generator, Result};

/// Well over six standard deviations below the greatest `u32`.
const MAX_RATE: f64 = 4e9;
/// rocRAND draws from a table up to 4,000. From about 3,994 on, a stock one overruns that table.
const LAST_TABLE: f64 = 3980.0;

/// The Poisson distribution, as `u32`.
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
        Err(Error::new(ErrorKind::InvalidInput, message))
    }
}

impl Draw<u32> for Poisson {
    fn draw(&self, generator: &mut Generator, out: SliceMut<'_, u32>) -> Result<()> {
        let rate = self.rate;
        if rate > LAST_TABLE {
            return generator.poisson_quantiles(out, rate);
        }
        // A stock rocRAND fills its table in a callback, and learns the table's rate only then. With the
        // callback for one rate still queued, it would take the table for that of the rate before.
        let is_new = !out.is_empty() && generator.poisson_rate != Some(rate);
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
            return queued.and(waited);
        }
        queued
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rate_that_rocrand_cannot_take_is_refused() {
        for rate in [-1.0, f64::NAN, f64::INFINITY, 4.3e9] {
            let error = Poisson::new(rate).unwrap_err();
            assert!(error.kind() == ErrorKind::InvalidInput, "{error:?}");
            assert!(error.to_string().ends_with(&format!("and {rate} is not")), "{error}");
        }
    }
}
