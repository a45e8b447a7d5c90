//! What a kernel is given: the structures of problem.h, field for field.

use bytemuck::{Pod, Zeroable};

use crate::divisor::Divisor;
use crate::{DataType, Matrices, Scalar, Value};

/// `Problem`.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Arguments {
    pub(crate) a: Operand,
    pub(crate) b: Operand,
    pub(crate) c: Operand,
    pub(crate) d: Operand,
    pub(crate) stride_part: i64,
    pub(crate) alpha: Factor,
    pub(crate) beta: Factor,
    /// m, n and k.
    pub(crate) sizes: [u32; 3],
    pub(crate) batch: u32,
    pub(crate) parts: u32,
    pub(crate) part_depth: u32,
    pub(crate) tiles: [u32; 2],
    pub(crate) grid_y: u32,
    pub(crate) mirrored: u32,
    pub(crate) narrow_output: u32,
    pub(crate) f16_scalars: u32,
    pub(crate) c_is_d: u32,
    pub(crate) indirect: u32,
    pub(crate) bias: u64,
    pub(crate) parameter: f32,
    pub(crate) band: Divisor,
    pub(crate) columns: Divisor,
    /// Fills the size up to a multiple of the pointers'.
    pub(crate) unused: u32,
}

/// `Matrices`.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Operand {
    pub(crate) address: u64,
    pub(crate) ld: i64,
    pub(crate) stride: i64,
    listed: u32,
    pub(crate) conjugate: u32,
}

/// `Scalar`.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Factor {
    pub(crate) address: u64,
    value: [u8; 16],
}

impl Arguments {
    /// The same, with `indirect` set by what they hold.
    pub(crate) fn sealed(self) -> Self {
        Self { indirect: self.is_indirect().into(), ..self }
    }

    /// Whether any scalar or address is in device memory.
    pub(crate) fn is_indirect(&self) -> bool {
        let is_listed = [self.a, self.b, self.c, self.d].iter().any(|operand| operand.listed != 0);
        is_listed || self.alpha.address != 0 || self.beta.address != 0
    }
}

impl Operand {
    pub(crate) fn new(matrices: Matrices, ld: usize, stride: i64) -> Self {
        let (address, stride, listed) = match matrices {
            Matrices::Strided(first) => (first as u64, stride, 0),
            Matrices::Pointers { array, offset } => (array as u64, offset, 1),
        };
        Self { address, ld: ld as i64, stride, listed, conjugate: 0 }
    }

    /// The same matrices from number `index` on, each from this row and column on. An operand that
    /// is never read may hold anything, so the arithmetic wraps.
    pub(crate) fn from(self, elements: DataType, index: u64, [row, column]: [u64; 2]) -> Self {
        let within = row.wrapping_add(column.wrapping_mul(self.ld as u64));
        if self.listed != 0 {
            let address = self.address.wrapping_add(index * 8);
            return Self { address, stride: self.stride.wrapping_add(within as i64), ..self };
        }
        let offset = within.wrapping_add(index.wrapping_mul(self.stride as u64));
        let address = self.address.wrapping_add(offset.wrapping_mul(elements.size() as u64));
        Self { address, ..self }
    }

    /// Whether each column of so many `rows` is a whole number of aligned runs of 16 bytes.
    pub(crate) fn has_aligned_columns(&self, elements: DataType, rows: u32) -> bool {
        self.alignment(elements) >= 16 && (rows as usize * elements.size()).is_multiple_of(16)
    }

    /// Whether `batch` matrices of these sizes lie within 2³¹ bytes after the first one's address.
    pub(crate) fn is_compact(
        &self,
        elements: DataType,
        [rows, columns]: [u32; 2],
        batch: u32,
    ) -> bool {
        let along = |step: i64, count: u32| i128::from(step) * i128::from(count.saturating_sub(1));
        let span = along(self.stride, batch) + along(self.ld, columns) + i128::from(rows);
        self.listed == 0 && self.stride >= 0 && span * (elements.size() as i128) < 1 << 31
    }

    /// Whether a tensor map can hold its distances, be they aligned or not.
    pub(crate) fn suits_maps(&self, elements: DataType) -> bool {
        let most = (1 << 40) / elements.size() as i64;
        [self.ld, self.stride].iter().all(|distance| (0..most).contains(distance))
    }

    /// The power of two, up to 128, that each line's address is a multiple of. The pointers in an
    /// array cannot be seen from here and are taken to be aligned; kernels check for themselves.
    pub(crate) fn alignment(&self, elements: DataType) -> u32 {
        let steps = ((self.ld | self.stride) as u64).wrapping_mul(elements.size() as u64);
        let start = if self.listed != 0 { 0 } else { self.address };
        1 << (start | steps | 128).trailing_zeros()
    }
}

impl Factor {
    /// Whether the host knows it to be 0.
    pub(crate) fn is_zero(&self) -> bool {
        self.address == 0 && self.value == [0; 16]
    }
}

impl From<Scalar<Value>> for Factor {
    fn from(scalar: Scalar<Value>) -> Self {
        match scalar {
            Scalar::Host(value) => Self { address: 0, value: value.as_sum() },
            Scalar::Device(address) => Self { address: address as u64, value: [0; 16] },
        }
    }
}
