//! The types of elements, as values.

use std::fmt;

/// The type of an array's elements, or of a scalar.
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
    /// The types that a GEMM's inputs may have.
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

    /// The type of each part of a complex type. Any other type is its own.
    pub const fn real(self) -> Self {
        match self {
            Self::C32 => Self::F32,
            Self::C64 => Self::F64,
            _ => self,
        }
    }

    /// The type that its products are accumulated in.
    pub const fn sum(self) -> Self {
        match self {
            Self::F16 | Self::Bf16 => Self::F32,
            Self::I8 => Self::I32,
            _ => self,
        }
    }

    /// Its name in messages and tables, such as `bf16`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::F16 => "f16",
            Self::Bf16 => "bf16",
            Self::F32 => "f32",
            Self::F64 => "f64",
            Self::C32 => "c32",
            Self::C64 => "c64",
            Self::I8 => "i8",
            Self::I32 => "i32",
        }
    }
}

impl fmt::Display for DataType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
