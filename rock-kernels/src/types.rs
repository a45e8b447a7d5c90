//! Which types a product may have: as Rust types, and as values chosen at run time.

use std::ffi::c_void;
use std::fmt;

use half::{bf16, f16};
use num_complex::Complex64;

use crate::DataType::{self, *};
use crate::{Element, ErrorKind, Result, cannot_multiply};

/// The types of a product, in a combination that there are kernels for.
///
/// | A and B | C and D | alpha, beta and the sums |
/// |---|---|---|
/// | f16, f32, f64, c32 or c64 | the same | the same |
/// | f16 or bf16 | the same, or f32 | f32 |
/// | i8 | i32 | i32 |
///
/// Sums in f16 are kept in f32 wherever that is as fast.
///
/// ```
/// use rock_kernels::{DataType::*, Types};
///
/// assert_eq!(Types::new(Bf16, Bf16, F32), Some(Types::of::<half::bf16>()));
/// assert_eq!(Types::new(F64, F32, F64), None);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Types {
    input: DataType,
    output: DataType,
    compute: DataType,
}

impl Types {
    /// This combination, if it is one of those above.
    pub fn new(input: DataType, output: DataType, compute: DataType) -> Option<Self> {
        let is_served = match (input, output, compute) {
            (F16 | Bf16, _, F32) => output == input || output == F32,
            (I8, I32, I32) => true,
            (F16 | F32 | F64 | C32 | C64, ..) => output == input && compute == input,
            _ => false,
        };
        is_served.then_some(Self { input, output, compute })
    }

    /// The usual combination for matrices of `T`. For both `i8` and `i32` that is i8 into i32.
    pub fn of<T: Element>() -> Self {
        Self::usual(T::KIND)
    }

    /// [`of`](Self::of), for a type that is chosen at run time.
    pub fn usual(elements: DataType) -> Self {
        match elements {
            I8 | I32 => Self { input: I8, output: I32, compute: I32 },
            _ => Self { input: elements, output: elements, compute: elements.sum() },
        }
    }

    /// The type of A and B.
    pub fn input(self) -> DataType {
        self.input
    }

    /// The type of C and D.
    pub fn output(self) -> DataType {
        self.output
    }

    /// The type of alpha and beta.
    pub fn compute(self) -> DataType {
        self.compute
    }

    pub(crate) fn checked(input: DataType, output: DataType, compute: DataType) -> Result<Self> {
        Self::new(input, output, compute).ok_or_else(|| {
            let usual = Self::usual(input);
            cannot_multiply(
                ErrorKind::Unsupported,
                format!("no kernel takes {input} into {output}; there is {usual}"),
            )
        })
    }
}

impl fmt::Display for Types {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { input, output, compute } = self;
        if input == output && input == compute {
            return input.fmt(f);
        }
        f.pad(&format!("{input} into {output}, computed in {compute}"))
    }
}

/// A number of any [`Element`] type, for an alpha or beta whose type is chosen at run time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Value {
    data_type: DataType,
    /// Holds a number of each type exactly.
    number: Complex64,
}

impl<T: Element> From<T> for Value {
    fn from(value: T) -> Self {
        Self::from_bytes(T::KIND, bytemuck::bytes_of(&value))
    }
}

impl Value {
    /// The number of `data_type` at `address`.
    ///
    /// # Safety
    ///
    /// The host can read that many bytes there. They need not be aligned.
    pub unsafe fn read(data_type: DataType, address: *const c_void) -> Self {
        // SAFETY: the caller vouches for the bytes.
        let bytes = unsafe { std::slice::from_raw_parts(address.cast(), data_type.size()) };
        Self::from_bytes(data_type, bytes)
    }

    /// Its type.
    pub fn data_type(self) -> DataType {
        self.data_type
    }

    /// Whether it is 0, of either sign.
    pub fn is_zero(self) -> bool {
        self.number == Complex64::ZERO
    }

    /// Whether it is 1.
    pub fn is_one(self) -> bool {
        self.number == Complex64::ONE
    }

    /// A real number that `data_type` holds exactly.
    pub(crate) fn real(data_type: DataType, number: f64) -> Self {
        Self { data_type, number: number.into() }
    }

    pub(crate) fn from_bytes(data_type: DataType, bytes: &[u8]) -> Self {
        Self { data_type, number: decode(data_type, bytes) }
    }

    /// Its bits in the type that kernels add in.
    pub(crate) fn as_sum(self) -> [u8; 16] {
        let (sum, mut bytes) = (self.data_type.sum(), [0; 16]);
        encode(sum, self.number, &mut bytes[..sum.size()]);
        bytes
    }
}

/// The number in `bytes`, which are one element of `data_type`.
pub(crate) fn decode(data_type: DataType, bytes: &[u8]) -> Complex64 {
    use bytemuck::pod_read_unaligned as read;
    match data_type {
        F16 => read::<f16>(bytes).to_f64().into(),
        Bf16 => read::<bf16>(bytes).to_f64().into(),
        F32 => f64::from(read::<f32>(bytes)).into(),
        F64 => read::<f64>(bytes).into(),
        C32 => Complex64::new(read::<f32>(&bytes[..4]).into(), read::<f32>(&bytes[4..]).into()),
        C64 => read(bytes),
        I8 => f64::from(read::<i8>(bytes)).into(),
        I32 => f64::from(read::<i32>(bytes)).into(),
        _ => unreachable!("no kernel takes {data_type}"),
    }
}

/// Fills `bytes` with the element of `data_type` that `number` rounds to.
pub(crate) fn encode(data_type: DataType, number: Complex64, bytes: &mut [u8]) {
    use bytemuck::bytes_of;
    let Complex64 { re, im } = number;
    match data_type {
        F16 => bytes.copy_from_slice(bytes_of(&f16::from_f64(re))),
        Bf16 => bytes.copy_from_slice(bytes_of(&bf16::from_f64(re))),
        F32 => bytes.copy_from_slice(bytes_of(&(re as f32))),
        F64 => bytes.copy_from_slice(bytes_of(&re)),
        C32 => bytes.copy_from_slice(bytes_of(&[re as f32, im as f32])),
        C64 => bytes.copy_from_slice(bytes_of(&number)),
        I8 => bytes.copy_from_slice(bytes_of(&(re as i8))),
        I32 => bytes.copy_from_slice(bytes_of(&(re as i32))),
        _ => unreachable!("no kernel takes {data_type}"),
    }
}
