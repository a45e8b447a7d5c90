//! The element types.

use num_complex::Complex;
use rock_hip::Pod;

/// What a buffer may hold: `f32`, `f64`, or a [`Complex`] of either.
pub trait Element: Pod + sealed::Sealed {
    /// Its precision.
    type Real: Real;
}

/// A precision: `f32` or `f64`.
pub trait Real: Element<Real = Self> {}

impl Real for f32 {}
impl Real for f64 {}

impl Element for f32 {
    type Real = f32;
}

impl Element for f64 {
    type Real = f64;
}

impl<T: Real> Element for Complex<T> {
    type Real = T;
}

mod sealed {
    pub trait Sealed {}

    impl Sealed for f32 {}
    impl Sealed for f64 {}
    impl<T: Sealed> Sealed for super::Complex<T> {}
}
