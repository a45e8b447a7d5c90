//! Batches of matrices on the device, of a type that is chosen at run time.

use std::ffi::c_void;
use std::ptr::null_mut;

use half::{bf16, f16};
use rock_hip_sys::{self as hip, hipError_t, hipMemcpyKind};

use crate::matrix::{C, Matrix};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Type {
    F32,
    F64,
    C32,
    C64,
    F16,
    Bf16,
    I32,
    I64,
}

impl Type {
    pub(crate) fn real(self) -> Self {
        match self {
            Self::C32 => Self::F32,
            Self::C64 => Self::F64,
            real => real,
        }
    }

    pub(crate) fn is_complex(self) -> bool {
        self != self.real()
    }

    pub(crate) fn encode(self, x: C) -> Vec<u8> {
        match self {
            Self::F32 => (x.re as f32).to_ne_bytes().into(),
            Self::F64 => x.re.to_ne_bytes().into(),
            Self::F16 => f16::from_f64(x.re).to_ne_bytes().into(),
            Self::Bf16 => bf16::from_f64(x.re).to_ne_bytes().into(),
            Self::I32 => (x.re as i32).to_ne_bytes().into(),
            Self::I64 => (x.re as i64).to_ne_bytes().into(),
            Self::C32 | Self::C64 => [x.re, x.im].map(|it| self.real().encode(it.into())).concat(),
        }
    }

    pub(crate) fn decode(self, bytes: &[u8]) -> C {
        use bytemuck::pod_read_unaligned as read;
        let half =
            |at: usize| self.real().decode(&bytes[at * bytes.len() / 2..][..bytes.len() / 2]);
        C::from(match self {
            Self::F32 => read::<f32>(bytes).into(),
            Self::F64 => read::<f64>(bytes),
            Self::F16 => read::<f16>(bytes).into(),
            Self::Bf16 => read::<bf16>(bytes).into(),
            Self::I32 => read::<i32>(bytes).into(),
            Self::I64 => read::<i64>(bytes) as f64,
            Self::C32 | Self::C64 => return C::new(half(0).re, half(1).re),
        })
    }

    pub(crate) fn round(self, x: C) -> C {
        self.decode(&self.encode(x))
    }

    fn size(self) -> usize {
        self.encode(C::ZERO).len()
    }
}

/// An allocation of exactly this many bytes, so that the emulator sees any overrun.
pub(crate) struct Memory {
    pub(crate) address: *mut c_void,
    len: usize,
}

fn copy(to: *mut c_void, from: *const c_void, len: usize) {
    // SAFETY: each caller has `len` bytes at both ends.
    let status = unsafe { hip::hipMemcpy(to, from, len, hipMemcpyKind::hipMemcpyDefault) };
    assert_eq!(status.unwrap(), hipError_t::hipSuccess);
}

impl Memory {
    pub(crate) fn new(bytes: &[u8]) -> Self {
        let (mut address, len) = (null_mut(), bytes.len());
        // SAFETY: the pointer is to a live value.
        let status = unsafe { hip::hipMalloc(&mut address, len.max(1)) };
        assert_eq!(status.unwrap(), hipError_t::hipSuccess);
        let memory = Self { address, len };
        memory.write(bytes);
        memory
    }

    pub(crate) fn write(&self, bytes: &[u8]) {
        copy(self.address, bytes[..self.len].as_ptr().cast(), self.len);
    }

    pub(crate) fn bytes(&self) -> Vec<u8> {
        let mut bytes = vec![0; self.len];
        copy(bytes.as_mut_ptr().cast(), self.address, self.len);
        bytes
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        // SAFETY: the memory is ours, and HIP waits for the work on it.
        let _ = unsafe { hip::hipFree(self.address) };
    }
}

/// Its gaps, and all of a blank one, are NaN.
pub(crate) struct Array {
    kind: Type,
    rows: usize,
    cols: usize,
    count: usize,
    pub(crate) ld: usize,
    pub(crate) stride: usize,
    pub(crate) memory: Memory,
    /// The address of each item.
    pub(crate) list: Memory,
}

impl Array {
    /// With gaps between its columns and items, unless each item is one number.
    pub(crate) fn new(kind: Type, [rows, cols, count]: [usize; 3], items: &[Matrix]) -> Self {
        let gap = usize::from(rows * cols != 1);
        let ld = rows + gap;
        let (stride, size) = (ld * cols + gap, kind.size());
        let span = (ld * cols).saturating_sub(gap);
        let mut bytes = vec![0xff; (stride * (count - 1) + span) * size];
        for (item, matrix) in items.iter().enumerate() {
            for (k, &x) in matrix.data.iter().enumerate() {
                let at = item * stride + k / rows * ld + k % rows;
                bytes[at * size..][..size].copy_from_slice(&kind.encode(x));
            }
        }
        let memory = Memory::new(&bytes);
        let address = |item: usize| (memory.address.addr() + item * stride * size).to_ne_bytes();
        let list = Memory::new(&(0..count).flat_map(address).collect::<Vec<_>>());
        Self { kind, rows, cols, count, ld, stride, memory, list }
    }

    pub(crate) fn of(kind: Type, items: &[Matrix]) -> Self {
        Self::new(kind, [items[0].rows, items[0].cols, items.len()], items)
    }

    /// Requires that the gaps are as they were.
    pub(crate) fn download(&self) -> Vec<Matrix> {
        let (mut bytes, size) = (self.memory.bytes(), self.kind.size());
        let mut take = |at: usize| {
            let element = &mut bytes[at * size..][..size];
            (self.kind.decode(element), element.fill(0xff)).0
        };
        let item = |item| {
            Matrix::new(self.rows, self.cols, |i, j| take(item * self.stride + j * self.ld + i))
        };
        let items = (0..self.count).map(item).collect();
        assert!(bytes.iter().all(|&byte| byte == 0xff), "a gap was written");
        items
    }

    pub(crate) fn integers(&self) -> Vec<usize> {
        self.download().iter().map(|item| item.data[0].re as i64 as usize).collect()
    }
}
