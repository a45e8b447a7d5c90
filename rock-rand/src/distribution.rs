//! The distributions of integers and of real numbers, each checked when it is made.

use std::fmt::Display;

use rock_hip::{Pod, SliceMut};
use rock_rand_sys as sys;

use self::sealed::Draw;
use crate::{Error, ErrorKind, Generator, Result};

/// What a [`Generator`] can fill a buffer of `T` from.
pub trait Distribution<T: Pod>: Draw<T> {}

impl<T: Pod, D: Draw<T>> Distribution<T> for D {}

/// `f32` or `f64`.
pub trait Real: Pod + Display + Into<f64> + sealed::Routines {}

impl Real for f32 {}
impl Real for f64 {}

/// Every value of an integer type alike: `u8` to `u64`, or `i8` to `i64`.
///
/// The two of 64 bits take two words of an engine, and so cannot come from Sobol's.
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
        Err(Error::new(ErrorKind::Parameter, message))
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
            let message = "Sobol's coordinates have 32 bits, and cannot fill integers of 64";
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
        unsafe { generator.run(out, |raw, start, len| T::UNIFORM(raw, start, len)) }
    }
}

impl<T: Real> Draw<T> for Normal<T> {
    fn draw(&self, generator: &mut Generator, out: SliceMut<'_, T>) -> Result<()> {
        let Self { mean, deviation } = *self;
        if generator.engine().is_sobol() {
            return generator.normal_quantiles(out, [mean, deviation], false);
        }
        // SAFETY: the routine writes `len` elements.
        unsafe { generator.run(out, |raw, start, len| T::NORMAL(raw, start, len, mean, deviation)) }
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
            generator.run(out, |raw, start, len| T::LOG_NORMAL(raw, start, len, mean, deviation))
        }
    }
}

pub(crate) mod sealed {
    use rock_rand_sys::{LoadError, rocrand_generator, rocrand_status};

    use super::*;

    type Outcome = Result<rocrand_status, LoadError>;
    type Plain<T> = unsafe fn(rocrand_generator, *mut T, usize) -> Outcome;
    type Shaped<T> = unsafe fn(rocrand_generator, *mut T, usize, T, T) -> Outcome;

    pub trait Draw<T: Pod> {
        fn draw(&self, generator: &mut Generator, out: SliceMut<'_, T>) -> Result<()>;
    }

    pub trait Routines: Sized {
        const UNIFORM: Plain<Self>;
        const NORMAL: Shaped<Self>;
        const LOG_NORMAL: Shaped<Self>;
    }

    impl Routines for f32 {
        const UNIFORM: Plain<Self> = sys::rocrand_generate_uniform;
        const NORMAL: Shaped<Self> = sys::rocrand_generate_normal;
        const LOG_NORMAL: Shaped<Self> = sys::rocrand_generate_log_normal;
    }

    impl Routines for f64 {
        const UNIFORM: Plain<Self> = sys::rocrand_generate_uniform_double;
        const NORMAL: Shaped<Self> = sys::rocrand_generate_normal_double;
        const LOG_NORMAL: Shaped<Self> = sys::rocrand_generate_log_normal_double;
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
                assert!(error.kind() == ErrorKind::Parameter, "{error:?}");
                assert!(error.to_string().starts_with(text), "{error}");
            }
        }
        Normal::new(-3.0, 0.0).unwrap();
    }
}
