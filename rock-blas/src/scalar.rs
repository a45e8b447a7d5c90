//! Alpha, beta and their kin, on the host or on the device.

use crate::operand::Operand;
use crate::{Element, Vector, VectorRef};

/// A number that a routine takes: a value, or a vector of one element on the device.
///
/// With the second, one routine's result feeds the next and the host never waits.
///
/// ```no_run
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
pub(crate) enum Number<'a> {
    Host(Bits),
    Device(Operand<'a>),
}

/// The bytes of a number, aligned for any type.
#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub(crate) struct Bits {
    pub(crate) bytes: [u8; 16],
    pub(crate) kind: crate::ElementKind,
}

impl<'a> Number<'a> {
    #[inline]
    pub(crate) fn new<T: Element>(scalar: impl Into<Scalar<'a, T>>) -> Self {
        match scalar.into() {
            Scalar::Host(value) => {
                let mut bytes = [0; 16];
                bytes[..size_of::<T>()].copy_from_slice(bytemuck::bytes_of(&value));
                Self::Host(Bits { bytes, kind: T::KIND })
            }
            Scalar::Device(vector) => Self::Device(Operand::of('s', vector.0)),
        }
    }

    /// The number 0 in the type of this one, on the host.
    pub(crate) fn zero(&self) -> Self {
        let kind = match self {
            Self::Host(bits) => bits.kind,
            Self::Device(operand) => operand.kind,
        };
        Self::Host(Bits { bytes: [0; 16], kind })
    }

    #[inline]
    pub(crate) fn conj_if(self, conjugate: bool) -> Self {
        match self {
            Self::Host(mut bits) if conjugate && crate::element::part_of(bits.kind).is_some() => {
                // The sign of the imaginary part is the last bit; ROCm runs on little-endian hosts.
                bits.bytes[bits.kind.size() - 1] ^= 0x80;
                Self::Host(bits)
            }
            Self::Host(_) => self,
            Self::Device(operand) => Self::Device(operand.conj_if(conjugate)),
        }
    }

    #[inline]
    pub(crate) fn place(&self) -> Place {
        match self {
            Self::Host(_) => Place::Host,
            Self::Device(_) => Place::Device,
        }
    }

    /// Its address in its place. On the host, that is inside `self`.
    #[inline]
    pub(crate) fn address(&self) -> *const u8 {
        match self {
            Self::Host(bits) => bits.bytes.as_ptr(),
            Self::Device(operand) => operand.raw_vector().at,
        }
    }
}

/// Where the scalars and results of a call are: rocBLAS's pointer mode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    Host,
    Device,
}
