//! The numeric element types, from all that can be stored to those that every routine takes.

use std::fmt::{Debug, Display};
use std::ops::Neg;

use half::{bf16, f16};
use num_complex::{Complex, Complex64};
use num_traits::NumAssign;

use crate::{DataType, Pod};

mod sealed {
    pub trait Sealed {}
}

/// A number that rock computes with: a [`Float`], or `i8` and `i32` for integer products.
#[diagnostic::on_unimplemented(
    note = "rock computes with f16, bf16, f32, f64, Complex32, Complex64, i8 and i32"
)]
pub trait Element: Pod + PartialEq + Debug + Send + Sync + sealed::Sealed {
    /// The type of sums, and of alpha and beta: `f32` for the 16-bit types, `i32` for `i8`, and
    /// otherwise the type itself.
    type Compute: Element;
    /// This type, as a value.
    const KIND: DataType;
    /// The number 0.
    const ZERO: Self;
    /// The number 1.
    const ONE: Self;

    /// The complex conjugate, which for other types is the number itself.
    #[must_use]
    fn conj(self) -> Self {
        self
    }
}

/// `f16`, `bf16` and the [`Field`] types.
#[diagnostic::on_unimplemented(note = "use f16, bf16, f32, f64, Complex32 or Complex64")]
pub trait Float: Element {
    /// The type of a norm: that of each part of a complex type, and otherwise the type itself.
    type Magnitude: Float;
}

/// `f32`, `f64`, `Complex32` and `Complex64`.
#[diagnostic::on_unimplemented(note = "use f32, f64, Complex32 or Complex64")]
pub trait Field:
    Float<Magnitude = <Self as Field>::Real, Compute = Self> + NumAssign + Neg<Output = Self>
{
    /// The type of each part.
    type Real: Real;
    /// Whether it has an imaginary part.
    const IS_COMPLEX: bool = Self::KIND.is_complex();

    /// The number with this real part and no imaginary one.
    fn from_real(real: Self::Real) -> Self;
    /// The same number, exactly.
    fn to_c64(self) -> Complex64;
    /// The nearest number. A real type drops the imaginary part.
    fn from_c64(value: Complex64) -> Self;
}

/// `f32` and `f64`.
#[diagnostic::on_unimplemented(note = "use f32 or f64")]
pub trait Real: Field<Real = Self> + num_traits::Float + Display + Into<f64> {}

macro_rules! elements {
    ($($type:ty: $kind:ident, $compute:ty, $zero:expr, $one:expr;)*) => {$(
        impl sealed::Sealed for $type {}
        impl Element for $type {
            type Compute = $compute;
            const KIND: DataType = DataType::$kind;
            const ZERO: Self = $zero;
            const ONE: Self = $one;
        }
    )*};
}

elements! {
    i8: I8, i32, 0, 1;
    i32: I32, i32, 0, 1;
    f16: F16, f32, f16::ZERO, f16::ONE;
    bf16: Bf16, f32, bf16::ZERO, bf16::ONE;
    f32: F32, f32, 0.0, 1.0;
    f64: F64, f64, 0.0, 1.0;
}

impl<T: Real> sealed::Sealed for Complex<T> {}

impl<T: Real> Element for Complex<T> {
    type Compute = Self;
    const KIND: DataType = if size_of::<T>() == 4 { DataType::C32 } else { DataType::C64 };
    const ZERO: Self = Complex::new(T::ZERO, T::ZERO);
    const ONE: Self = Complex::new(T::ONE, T::ZERO);

    fn conj(self) -> Self {
        Complex::conj(&self)
    }
}

impl Float for f16 {
    type Magnitude = Self;
}

impl Float for bf16 {
    type Magnitude = Self;
}

impl Float for f32 {
    type Magnitude = Self;
}

impl Float for f64 {
    type Magnitude = Self;
}

impl<T: Real> Float for Complex<T> {
    type Magnitude = T;
}

impl Field for f32 {
    type Real = f32;

    fn from_real(real: f32) -> Self {
        real
    }

    fn to_c64(self) -> Complex64 {
        f64::from(self).into()
    }

    fn from_c64(value: Complex64) -> Self {
        value.re as f32
    }
}

impl Field for f64 {
    type Real = f64;

    fn from_real(real: f64) -> Self {
        real
    }

    fn to_c64(self) -> Complex64 {
        self.into()
    }

    fn from_c64(value: Complex64) -> Self {
        value.re
    }
}

impl<T: Real> Field for Complex<T> {
    type Real = T;

    fn from_real(real: T) -> Self {
        Complex::new(real, T::ZERO)
    }

    fn to_c64(self) -> Complex64 {
        Complex::new(self.re.into(), self.im.into())
    }

    fn from_c64(value: Complex64) -> Self {
        Complex::new(T::from_c64(value.re.into()), T::from_c64(value.im.into()))
    }
}

impl Real for f32 {}

impl Real for f64 {}
