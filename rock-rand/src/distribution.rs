//! The distributions of integers and of real numbers, each checked when it is made.

use rock_array::IntoViewMut;
use rock_hip::{Buffer, Pod, SliceMut};
use rock_rand_sys as sys;

use self::sealed::Draw;
use crate::{Error, ErrorKind, Generator, Real, Result};

/// What a [`Generator`] can fill a buffer of `T` from.
pub trait Distribution<T: Pod>: Draw<T> {}

impl<T: Pod, D: Draw<T>> Distribution<T> for D {}

/// Uniform over all values of an integer type: `u8` to `u64`, or `i8` to `i64`.
///
/// A 64-bit value takes two words, so Sobol cannot produce it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Bits;

/// Real numbers above 0 and up to 1. Unlike NumPy's, they include 1 and never 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Uniform;

/// The normal distribution.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Normal<T> {
    mean: T,
    deviation: T,
}

/// The exponential of a [`Normal`] value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LogNormal<T>(Normal<T>);

impl<T: Real> Normal<T> {
    /// Fails unless both are finite, and the standard deviation is not negative.
    pub fn new(mean: T, deviation: T) -> Result<Self> {
        let message = if !mean.into().is_finite() {
            format!("a mean must be finite, and {mean} is not")
        } else if !(0.0..f64::INFINITY).contains(&deviation.into()) {
            format!("a standard deviation must be finite and not negative, and {deviation} is not")
        } else {
            return Ok(Self { mean, deviation });
        };
        Err(Error::new(ErrorKind::InvalidInput, message))
    }
}

impl<T: Real> LogNormal<T> {
    /// From the mean and the standard deviation of the logarithm; see [`Normal::new`].
    pub fn new(mean: T, deviation: T) -> Result<Self> {
        Normal::new(mean, deviation).map(Self)
    }
}

impl<T: sealed::Integer> Draw<T> for Bits {
    fn draw(&self, generator: &mut Generator, out: SliceMut<'_, T>) -> Result<()> {
        if size_of::<T>() > 4 && generator.engine().is_sobol() {
            let message = "Sobol's coordinates have 32 bits, and cannot fill 64-bit integers";
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        // SAFETY: each routine writes as many bytes as `len` elements have.
        unsafe {
            generator.run(out, |raw, start, len| match size_of::<T>() {
                1 => sys::rocrand_generate_char(raw, start.cast(), len),
                2 => sys::rocrand_generate_short(raw, start.cast(), len),
                size => sys::rocrand_generate(raw, start.cast(), len * (size / 4)),
            })
        }
    }
}

impl<T: Real> Draw<T> for Uniform {
    fn draw(&self, generator: &mut Generator, out: SliceMut<'_, T>) -> Result<()> {
        // SAFETY: the routine writes `len` elements.
        unsafe {
            generator.run(out, |raw, start, len| match size_of::<T>() {
                4 => sys::rocrand_generate_uniform(raw, start.cast(), len),
                _ => sys::rocrand_generate_uniform_double(raw, start.cast(), len),
            })
        }
    }
}

impl<T: Real> Draw<T> for Normal<T> {
    fn draw(&self, generator: &mut Generator, out: SliceMut<'_, T>) -> Result<()> {
        let Self { mean, deviation } = *self;
        if generator.engine().is_sobol() {
            return generator.normal_quantiles(out, [mean, deviation], false);
        }
        // SAFETY: the routine writes `len` elements.
        unsafe {
            generator.run(out, |raw, start, len| {
                match (size_of::<T>(), mean.into(), deviation.into()) {
                    (4, mean, deviation) => sys::rocrand_generate_normal(
                        raw,
                        start.cast(),
                        len,
                        mean as f32,
                        deviation as f32,
                    ),
                    (_, mean, deviation) => {
                        sys::rocrand_generate_normal_double(raw, start.cast(), len, mean, deviation)
                    }
                }
            })
        }
    }
}

impl<T: Real> Draw<T> for LogNormal<T> {
    fn draw(&self, generator: &mut Generator, out: SliceMut<'_, T>) -> Result<()> {
        let Normal { mean, deviation } = self.0;
        if generator.engine().is_sobol() {
            return generator.normal_quantiles(out, [mean, deviation], true);
        }
        // SAFETY: the routine writes `len` elements.
        unsafe {
            generator.run(out, |raw, start, len| {
                match (size_of::<T>(), mean.into(), deviation.into()) {
                    (4, mean, deviation) => sys::rocrand_generate_log_normal(
                        raw,
                        start.cast(),
                        len,
                        mean as f32,
                        deviation as f32,
                    ),
                    (_, mean, deviation) => sys::rocrand_generate_log_normal_double(
                        raw,
                        start.cast(),
                        len,
                        mean,
                        deviation,
                    ),
                }
            })
        }
    }
}

pub(crate) mod sealed {
    use super::*;

    pub trait Draw<T: Pod> {
        fn draw(&self, generator: &mut Generator, out: SliceMut<'_, T>) -> Result<()>;
    }

    pub trait Integer: Pod {}

    impl Integer for u8 {}
    impl Integer for u16 {}
    impl Integer for u32 {}
    impl Integer for u64 {}
    impl Integer for i8 {}
    impl Integer for i16 {}
    impl Integer for i32 {}
    impl Integer for i64 {}
}

impl Generator {
    /// Fills `out`, of any length, with the next values in row-major order. They do not depend on
    /// where or how it lies.
    #[doc(alias = "rocrand_generate")]
    pub fn fill<'a, T: Pod>(
        &mut self,
        out: impl IntoViewMut<'a, T>,
        distribution: impl Distribution<T>,
    ) -> Result<()> {
        let mut out = out.into_view_mut();
        let order = Vec::from_iter(0..out.shape().len());
        out.with_packed(&order, |out| distribution.draw(self, out))
    }

    /// A new buffer of the next `len` values.
    pub fn sample<T: Pod>(
        &mut self,
        len: usize,
        distribution: impl Distribution<T>,
    ) -> Result<Buffer<T>> {
        // SAFETY: every element is written before the buffer is returned.
        let mut buffer = unsafe { Buffer::uninit(&self.stream, len)? };
        self.fill(&mut buffer, distribution)?;
        Ok(buffer)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_negative_deviation_or_a_parameter_that_is_not_finite_is_refused_by_name() {
        for (mean, deviation, text) in [
            (0.0, -1.5, "a standard deviation must be finite and not negative, and -1.5 is not"),
            (0.0, f32::NAN, "a standard deviation"),
            (0.0, f32::INFINITY, "a standard deviation"),
            (f32::NAN, 1.0, "a mean must be finite"),
            (f32::NEG_INFINITY, 1.0, "a mean must be finite"),
        ] {
            let wide = Normal::<f64>::new(mean.into(), deviation.into()).unwrap_err();
            for error in [wide, LogNormal::new(mean, deviation).unwrap_err()] {
                assert!(error.kind() == ErrorKind::InvalidInput, "{error:?}");
                assert!(error.to_string().starts_with(text), "{error}");
            }
        }
        Normal::new(-3.0, 0.0).unwrap();
    }
}
