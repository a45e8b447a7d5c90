//! The tensors of a case, on both sides, and their comparison.

use std::ops::Range;

use ndarray::{Array4, ArrayView4, ShapeBuilder};
use rock_hip::{Buffer, Slice, SliceMut};
use rock_miopen::{Element, Shape, TensorMut, TensorRef, bf16, f16};

use super::Sweep;
use crate::reference::{Exact, Host};

pub(crate) trait Number: Element + rock_array::Value + Into<f64> {
    /// The distance from 1 to the next number.
    const EPSILON: f64;
    /// Less than this may be taken for zero.
    const TINY: f64;
    fn round(value: f64) -> Self;
}

impl Number for f32 {
    const EPSILON: f64 = f32::EPSILON as f64;
    const TINY: f64 = f32::MIN_POSITIVE as f64;
    fn round(value: f64) -> Self {
        value as f32
    }
}

impl Number for f16 {
    const EPSILON: f64 = f16::EPSILON.to_f64_const();
    const TINY: f64 = f16::MIN_POSITIVE_SUBNORMAL.to_f64_const();
    fn round(value: f64) -> Self {
        f16::from_f64(value)
    }
}

impl Number for bf16 {
    const EPSILON: f64 = bf16::EPSILON.to_f64_const();
    const TINY: f64 = f32::MIN_POSITIVE as f64;
    fn round(value: f64) -> Self {
        bf16::from_f64(value)
    }
}

/// A tensor that ends with its allocation, so that the emulator sees any access past it. Some
/// begin one NaN into it, which leaves them aligned only as an element is.
pub(crate) struct Operand<T: Number> {
    pub(crate) host: Host,
    buffer: Buffer<T>,
    start: usize,
    shape: Shape,
}

impl<T: Number> Operand<T> {
    pub(crate) fn list(&self) -> Slice<'_, T> {
        self.buffer.slice(self.start..).unwrap()
    }

    pub(crate) fn list_mut(&mut self) -> SliceMut<'_, T> {
        self.buffer.slice_mut(self.start..).unwrap()
    }

    pub(crate) fn tensor(&self) -> TensorRef<'_, T> {
        TensorRef::new(self.list(), self.shape).unwrap()
    }

    pub(crate) fn tensor_mut(&mut self) -> TensorMut<'_, T> {
        let shape = self.shape;
        TensorMut::new(self.list_mut(), shape).unwrap()
    }
}

impl Sweep {
    pub(super) fn operand<T: Number>(&mut self, host: Host) -> Operand<T> {
        let (shape, start) = (self.shape(host.dim().into()), self.pick(&[0, 0, 0, 1]));
        let [sn, sc, sh, sw] = shape.strides();
        let mut memory = vec![T::round(f64::NAN); start + host.len()];
        for ((n, c, h, w), &value) in host.indexed_iter() {
            memory[start + n * sn + c * sc + h * sh + w * sw] = T::round(value);
        }
        let buffer = Buffer::upload(&self.stream, &memory).unwrap();
        Operand { host: host.mapv(|value| T::round(value).into()), buffer, start, shape }
    }

    pub(super) fn random<T: Number>(&mut self, dims: [usize; 4], range: Range<f64>) -> Operand<T> {
        let draw = || range.start + self.rng.f64() * (range.end - range.start);
        let host = Array4::from_shape_simple_fn(dims, draw);
        self.operand(host)
    }

    /// A tensor to be written, which is wrong wherever it is not.
    pub(super) fn blank<T: Number>(&mut self, shape: Shape) -> Operand<T> {
        self.operand(Array4::from_elem(shape.dims(), f64::NAN))
    }

    pub(super) fn succeed(&self, queued: rock_miopen::Result<()>) {
        let done = queued.and_then(|()| self.stream.synchronize());
        done.unwrap_or_else(|error| panic!("{}: {error}", self.case));
    }

    /// Allows a unit in the last place of what is stored, and 16 of an `f32` in what is added up.
    pub(super) fn compare<T: Number>(&self, operand: &Operand<T>, expected: &Array4<Exact>) {
        let memory = operand.buffer.download().unwrap();
        let (before, elements) = memory.split_at(operand.start);
        assert!(before.iter().all(|&x| x.into().is_nan()), "{}: wrote before it", self.case);
        let layout = operand.shape.dims().strides(operand.shape.strides());
        let result = ArrayView4::from_shape(layout, elements).unwrap();
        assert_eq!(result.dim(), expected.dim(), "{}", self.case);
        for (at, exact) in expected.indexed_iter() {
            let allowed = T::EPSILON * exact.stored + 16.0 * f64::from(f32::EPSILON) * exact.terms;
            let found: f64 = result[at].into();
            assert!(
                (found - exact.value).abs() <= allowed + T::TINY,
                "{}: {found} at {at:?}, and {} is right, within {allowed:e}",
                self.case,
                exact.value
            );
        }
    }
}
