//! The types of numbers, from all that can be stored to those that every routine takes.

use std::fmt::Debug;
use std::ops::Neg;

use half::{bf16, f16};
use num_complex::{Complex, Complex32, Complex64};
use num_traits::NumAssign;
use rock_hip::Pod;

/// An [`Element`] type, as a value.
pub use rock_kernels::DataType as ElementKind;

/// The type of each part of a complex type, and `None` for the others.
#[inline]
pub(crate) fn part_of(kind: ElementKind) -> Option<ElementKind> {
    match kind {
        ElementKind::C32 => Some(ElementKind::F32),
        ElementKind::C64 => Some(ElementKind::F64),
        _ => None,
    }
}

mod sealed {
    #[allow(unreachable_pub)]
    pub trait Sealed {}
}

/// What a matrix can hold: a [`Float`], or `i8` and `i32` for integer products and indices.
pub trait Element: Pod + PartialEq + Debug + Send + Sync + sealed::Sealed {
    /// The type of sums, and of alpha and beta: `f32` for the 16-bit types, `i32` for `i8`, and
    /// otherwise the type itself.
    type Compute: Element;
    /// This type, as a value.
    const KIND: ElementKind;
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
pub trait Float: Element {
    /// The type of a norm: that of each part of a complex type, and otherwise the type itself.
    type Magnitude: Float;
}

/// `f32`, `f64`, `Complex32` and `Complex64`.
pub trait Field:
    Float<Magnitude = <Self as Field>::Real, Compute = Self> + NumAssign + Neg<Output = Self>
{
    /// The type of each part.
    type Real: Real;

    /// Whether it has an imaginary part.
    const IS_COMPLEX: bool = matches!(Self::KIND, ElementKind::C32 | ElementKind::C64);

    /// The number with this real part and no imaginary one.
    fn from_real(real: Self::Real) -> Self;
    /// The same number, exactly.
    fn to_c64(self) -> Complex64;
    /// The nearest number. A real type drops the imaginary part.
    fn from_c64(value: Complex64) -> Self;
}

/// `f32` and `f64`.
pub trait Real: Field<Real = Self> + num_traits::Float {}

macro_rules! elements {
    ($($type:ty: $kind:ident, $compute:ty, $zero:expr, $one:expr $(, $conj:item)?;)*) => {$(
        impl sealed::Sealed for $type {}
        impl Element for $type {
            type Compute = $compute;
            const KIND: ElementKind = ElementKind::$kind;
            const ZERO: Self = $zero;
            const ONE: Self = $one;
            $($conj)?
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
    Complex32: C32, Self, Complex::new(0.0, 0.0), Complex::new(1.0, 0.0),
        fn conj(self) -> Self { Complex::conj(&self) };
    Complex64: C64, Self, Complex::new(0.0, 0.0), Complex::new(1.0, 0.0),
        fn conj(self) -> Self { Complex::conj(&self) };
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

impl Float for Complex32 {
    type Magnitude = f32;
}

impl Float for Complex64 {
    type Magnitude = f64;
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

impl Field for Complex32 {
    type Real = f32;

    fn from_real(real: f32) -> Self {
        real.into()
    }

    fn to_c64(self) -> Complex64 {
        Complex::new(self.re.into(), self.im.into())
    }

    fn from_c64(value: Complex64) -> Self {
        Complex::new(value.re as f32, value.im as f32)
    }
}

impl Field for Complex64 {
    type Real = f64;

    fn from_real(real: f64) -> Self {
        real.into()
    }

    fn to_c64(self) -> Complex64 {
        self
    }

    fn from_c64(value: Complex64) -> Self {
        value
    }
}

impl Real for f32 {}

impl Real for f64 {}
