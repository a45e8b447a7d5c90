//! The types of elements, as values.

use std::fmt;

/// The type of a matrix's elements, or of alpha and beta.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DataType {
    /// IEEE half precision.
    F16,
    /// The upper half of an `f32`.
    Bf16,
    /// IEEE single precision.
    F32,
    /// IEEE double precision.
    F64,
    /// A complex number of two `f32`.
    C32,
    /// A complex number of two `f64`.
    C64,
    /// A signed byte.
    I8,
    /// A signed integer of 32 bits, which products of [`I8`](Self::I8) are added up in.
    I32,
}

impl DataType {
    /// The types that A and B may have.
    pub const INPUTS: &[Self] =
        &[Self::F16, Self::Bf16, Self::F32, Self::F64, Self::C32, Self::C64, Self::I8];

    /// The bytes in an element.
    pub const fn size(self) -> usize {
        match self {
            Self::I8 => 1,
            Self::F16 | Self::Bf16 => 2,
            Self::F32 | Self::I32 => 4,
            Self::F64 | Self::C32 => 8,
            Self::C64 => 16,
        }
    }

    /// What an element's address must be a multiple of.
    pub const fn alignment(self) -> usize {
        if self.is_complex() { self.size() / 2 } else { self.size() }
    }

    /// Whether an element has a real and an imaginary part.
    pub const fn is_complex(self) -> bool {
        matches!(self, Self::C32 | Self::C64)
    }

    /// The type that the kernels add its products up in: `Sum` of types.h.
    pub(crate) const fn sum(self) -> Self {
        match self {
            Self::F16 | Self::Bf16 => Self::F32,
            Self::I8 => Self::I32,
            _ => self,
        }
    }

    /// Its name, its letter in a kernel's symbol, and its name in HIP.
    pub(crate) const fn names(self) -> (&'static str, char, &'static str) {
        match self {
            Self::F16 => ("f16", 'h', "rock::F16"),
            Self::Bf16 => ("bf16", 'b', "rock::Bf16"),
            Self::F32 => ("f32", 's', "float"),
            Self::F64 => ("f64", 'd', "double"),
            Self::C32 => ("c32", 'c', "rock::Complex<float>"),
            Self::C64 => ("c64", 'z', "rock::Complex<double>"),
            Self::I8 => ("i8", 'i', "rock::I8"),
            Self::I32 => ("i32", 'w', "rock::u32"),
        }
    }
}

impl fmt::Display for DataType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.names().0)
    }
}
