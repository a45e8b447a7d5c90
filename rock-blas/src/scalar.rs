//! Alpha, beta and their kin, on the host or on the device.

use std::ptr;

use rock_hip::Stream;

use crate::operand::Operand;
use crate::{DataType, Element, Vector, VectorRef};

/// A number that a routine takes: a value, or a vector of one element on the device.
///
/// With the second, one routine's result feeds the next and the host never waits.
///
/// ```
/// # use rock_blas::{Blas, Vector};
/// # fn project(blas: &Blas, x: &Vector<f32>, y: &mut Vector<f32>) -> rock_blas::Result<()> {
/// let mut alpha = Vector::zeros(blas.stream(), 1)?;
/// blas.dot_into(x, &*y, &mut alpha)?;
/// blas.axpy(&alpha, x, y)
/// # }
/// ```
///
/// rocBLAS wants all of a call's scalars in one place, so if they are mixed, those on the host are
/// uploaded first, which waits for the stream.
#[derive(Clone, Copy, Debug)]
pub enum Scalar<'a, T: Element> {
    /// A value.
    Host(T),
    /// The only element of a vector, as it is when the routine runs.
    Device(VectorRef<'a, T>),
}

impl<T: Element> From<T> for Scalar<'_, T> {
    fn from(value: T) -> Self {
        Self::Host(value)
    }
}

impl<'a, T: Element> From<VectorRef<'a, T>> for Scalar<'a, T> {
    fn from(vector: VectorRef<'a, T>) -> Self {
        Self::Device(vector)
    }
}

impl<'a, T: Element> From<&'a Vector<T>> for Scalar<'a, T> {
    fn from(vector: &'a Vector<T>) -> Self {
        Self::Device(vector.view())
    }
}

/// A [`Scalar`] without its type.
#[derive(Clone, Copy)]
// C may load a complex number as one aligned pair.
#[repr(C, align(16))]
pub(crate) struct Number<'a> {
    /// On the host, its bytes. On the device, its vector's address and length.
    words: [u64; 2],
    /// `None` on the host.
    pub(crate) stream: Option<&'a Stream>,
    pub(crate) kind: DataType,
    /// Whether it is the conjugate of what the device holds.
    pub(crate) is_conj: bool,
}

impl<'a> Number<'a> {
    #[inline]
    pub(crate) fn new<T: Element>(scalar: impl Into<Scalar<'a, T>>) -> Self {
        match scalar.into() {
            Scalar::Host(value) => {
                let mut number = Self::zero(T::KIND);
                bytemuck::bytes_of_mut(&mut number.words)[..size_of::<T>()]
                    .copy_from_slice(bytemuck::bytes_of(&value));
                number
            }
            Scalar::Device(vector) => Self::on_device(Operand::of('s', vector.into_items())),
        }
    }

    /// The number 0, on the host.
    #[inline]
    pub(crate) fn zero(kind: DataType) -> Self {
        Self { words: [0; 2], stream: None, kind, is_conj: false }
    }

    #[inline]
    pub(crate) fn on_device(vector: Operand<'a>) -> Self {
        let words = [vector.raw_vector().at.expose_provenance() as u64, vector.rows() as u64];
        Self { words, stream: Some(vector.stream), kind: vector.kind, is_conj: vector.is_conj() }
    }

    /// The length of the vector that holds a number on the device.
    #[inline]
    pub(crate) fn vector_len(&self) -> usize {
        self.words[1] as usize
    }

    /// A real number of a kind that is summed in itself, on the host.
    pub(crate) fn real(kind: DataType, value: f32) -> Self {
        match kind {
            DataType::F32 | DataType::C32 => Self { kind, ..Self::new::<f32>(value) },
            _ => Self { kind, ..Self::new::<f64>(f64::from(value)) },
        }
    }

    /// The `Scalar` of stock/kernels.hip.
    pub(crate) fn words(&self) -> [u64; 3] {
        [self.words[0], self.words[1], u64::from(self.place() == Place::Device)]
    }

    /// The bytes of a number on the host.
    pub(crate) fn bytes(&self) -> &[u8] {
        &bytemuck::bytes_of(&self.words)[..self.kind.size()]
    }

    #[inline(always)]
    pub(crate) fn conjugate_if(&mut self, conjugate: bool) {
        // The sign of the imaginary part is the last bit; ROCm runs on little-endian hosts.
        match (conjugate, self.kind, self.place()) {
            (true, DataType::C32 | DataType::C64, Place::Device) => self.is_conj ^= true,
            (true, DataType::C32, Place::Host) => self.words[0] ^= 1 << 63,
            (true, DataType::C64, Place::Host) => self.words[1] ^= 1 << 63,
            _ => {}
        }
    }

    #[inline]
    pub(crate) fn place(&self) -> Place {
        if self.stream.is_some() { Place::Device } else { Place::Host }
    }

    /// Its address in its place. On the host, that is inside `self`.
    #[inline]
    pub(crate) fn address(&self) -> *const u8 {
        match self.place() {
            Place::Host => self.words.as_ptr().cast(),
            Place::Device => ptr::with_exposed_provenance(self.words[0] as usize),
        }
    }
}

/// Where the scalars and results of a call are: rocBLAS's pointer mode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    Host,
    Device,
}
