//! The element types of expressions, and which operations each has.

use std::fmt::{self, Debug, Display};

use bytemuck::Zeroable;
use half::{bf16, f16};
use num_complex::{Complex32, Complex64};
use rock_hip::Pod;

/// A boolean in device memory, where any byte is valid. All but zero are true.
///
/// Comparisons make these. On the host, an expression's results are plain `bool`s.
#[derive(Clone, Copy, Default, Eq)]
#[repr(transparent)]
pub struct Bool(u8);

// SAFETY: it is one byte, which may have any value.
unsafe impl Zeroable for Bool {}
// SAFETY: as above.
unsafe impl Pod for Bool {}

impl From<bool> for Bool {
    fn from(value: bool) -> Self {
        Self(value.into())
    }
}

impl From<Bool> for bool {
    fn from(value: Bool) -> Self {
        value.0 != 0
    }
}

impl<B: Into<bool> + Copy> PartialEq<B> for Bool {
    fn eq(&self, other: &B) -> bool {
        bool::from(*self) == (*other).into()
    }
}

impl Display for Bool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(&bool::from(*self), f)
    }
}

impl Debug for Bool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

/// An element type, by its name in types.h.
#[allow(unreachable_pub, reason = "part of a bound that no other crate can name")]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Bool,
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    U32,
    U64,
    F16,
    Bf16,
    F32,
    F64,
    C32,
    C64,
}

impl Type {
    pub(super) const fn size(self) -> usize {
        match self {
            Self::Bool | Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 | Self::F16 | Self::Bf16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 | Self::C32 => 8,
            Self::C64 => 16,
        }
    }

    /// The type that it has between operations.
    pub(super) const fn computed(self) -> Self {
        if matches!(self, Self::F16 | Self::Bf16) { Self::F32 } else { self }
    }

    /// The type that its sums are kept in: `Wide` of types.h.
    pub(super) const fn wide(self) -> Self {
        match self {
            Self::C32 | Self::C64 => Self::C64,
            Self::F16 | Self::Bf16 | Self::F32 | Self::F64 => Self::F64,
            _ => Self::U64,
        }
    }

    pub(super) const fn is_signed_integer(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64)
    }
}

#[allow(unreachable_pub, reason = "a bound that no other crate can name")]
pub trait Sealed: Sized {
    const TYPE: Type;
}

/// An element of an expression: [`Bool`], any integer of up to 64 bits, `f16`, `bf16`, `f32`,
/// `f64`, `Complex32` or `Complex64`.
#[diagnostic::on_unimplemented(note = "for booleans, use `rock_array::Bool`")]
pub trait Value: Pod + Debug + Send + Sync + Sealed {
    /// What it is on the host: `bool` for [`Bool`], and otherwise itself.
    type Host: Copy + Debug + Display + From<Self>;
    /// The type of a sum or a product. As in NumPy, integers and booleans widen to 64 bits.
    type Sum: Value;
    /// The type of a mean: `f64` for integers and booleans.
    type Mean: Value;
    /// The type of an absolute value: that of each part of a complex number.
    type Abs: Ordered;
}

/// Every [`Value`] but [`Bool`].
#[diagnostic::on_unimplemented(note = "to compute with booleans, `cast` them first")]
pub trait Number: Value {}

/// Every [`Value`] but the complex ones.
pub trait Ordered: Value {}

/// The integers and [`Bool`].
pub trait Bits: Ordered {}

/// The integers.
pub trait Integer: Bits + Number {}

macro_rules! values {
    ($($type:ty: $name:ident, $host:ty, $sum:ty, $mean:ty, $abs:ty, [$($class:ident)*];)*) => {$(
        impl Sealed for $type {
            const TYPE: Type = Type::$name;
        }

        impl Value for $type {
            type Host = $host;
            type Sum = $sum;
            type Mean = $mean;
            type Abs = $abs;
        }

        $(impl $class for $type {})*
    )*};
}

values! {
    Bool: Bool, bool, usize, f64, Bool, [Ordered Bits];
    i8: I8, i8, i64, f64, i8, [Number Ordered Bits Integer];
    i16: I16, i16, i64, f64, i16, [Number Ordered Bits Integer];
    i32: I32, i32, i64, f64, i32, [Number Ordered Bits Integer];
    i64: I64, i64, i64, f64, i64, [Number Ordered Bits Integer];
    isize: I64, isize, isize, f64, isize, [Number Ordered Bits Integer];
    u8: U8, u8, u64, f64, u8, [Number Ordered Bits Integer];
    u16: U16, u16, u64, f64, u16, [Number Ordered Bits Integer];
    u32: U32, u32, u64, f64, u32, [Number Ordered Bits Integer];
    u64: U64, u64, u64, f64, u64, [Number Ordered Bits Integer];
    usize: U64, usize, usize, f64, usize, [Number Ordered Bits Integer];
    f16: F16, f16, f16, f16, f16, [Number Ordered];
    bf16: Bf16, bf16, bf16, bf16, bf16, [Number Ordered];
    Complex32: C32, Complex32, Complex32, Complex32, f32, [Number];
    Complex64: C64, Complex64, Complex64, Complex64, f64, [Number];
}

/// `f32` and `f64`. They share their impls, so that results have a type even where the elements
/// are literals whose own is still open.
#[allow(unreachable_pub, reason = "a bound that no other crate can name")]
pub trait Native: Pod + Debug + Display + Send + Sync {}

impl Native for f32 {}
impl Native for f64 {}

impl<T: Native> Sealed for T {
    const TYPE: Type = if size_of::<T>() == 4 { Type::F32 } else { Type::F64 };
}

#[diagnostic::do_not_recommend]
impl<T: Native> Value for T {
    type Host = T;
    type Sum = T;
    type Mean = T;
    type Abs = T;
}

#[diagnostic::do_not_recommend]
impl<T: Native> Number for T {}
#[diagnostic::do_not_recommend]
impl<T: Native> Ordered for T {}
