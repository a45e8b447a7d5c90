//! Transforms from one buffer to another.

use std::marker::PhantomData;

use ndarray::{Array, ArrayRef, Dimension};
use rock_array::{IntoView, IntoViewMut};
use rock_hip::library::Workspace;
use rock_hip::{Buffer, Slice, SliceMut, Stream};

use crate::engine::Engine;
use crate::geometry::{Geometry, Kind};
use crate::{Complex, Field, Real, Result, Transform};

/// A compiled transform from a buffer of `I` to another of `O`. It never changes its input.
///
/// Making one compiles kernels, unless they are in rock's cache, and cannot be done
/// during a capture. Executing one only queues work, and can be captured; the graph then keeps what
/// it needs of the plan. Dropping one waits for its stream.
///
/// Threads may share it. A lock serialises their calls.
///
/// One buffer cannot be both its input and its output; that is an [`InPlacePlan`](crate::InPlacePlan).
#[derive(Debug)]
pub struct Plan<I: Field, O: Field> {
    engine: Engine,
    /// Room for a copy of the input, where rocFFT would overwrite that.
    copy: Option<Workspace<I>>,
    output: PhantomData<O>,
}

impl<T: Real> Plan<Complex<T>, Complex<T>> {
    /// The forward transform, whose exponents are negative.
    #[doc(alias = "rocfft_plan_create", alias = "fft2", alias = "fftn", alias = "c2c")]
    pub fn fft(stream: &Stream, transform: impl Into<Transform>) -> Result<Self> {
        Self::new(stream, &transform.into(), Kind::Fft)
    }

    /// The inverse of [`fft`](Self::fft).
    #[doc(alias = "ifft2", alias = "ifftn")]
    pub fn ifft(stream: &Stream, transform: impl Into<Transform>) -> Result<Self> {
        Self::new(stream, &transform.into(), Kind::Ifft)
    }
}

impl<T: Real> Plan<T, Complex<T>> {
    /// The forward transform of a real signal, with only the `n / 2 + 1` frequencies of the last
    /// axis that are not negative.
    #[doc(alias = "rfft2", alias = "rfftn", alias = "r2c")]
    pub fn rfft(stream: &Stream, transform: impl Into<Transform>) -> Result<Self> {
        Self::new(stream, &transform.into(), Kind::Rfft)
    }
}

impl<T: Real> Plan<Complex<T>, T> {
    /// The inverse of [`rfft`](Plan::rfft). The shape is still the signal's.
    ///
    /// The input must be the spectrum of some real signal, or the values of the result are
    /// unspecified. In one dimension: its first value is real, and for an even length its last.
    #[doc(alias = "irfft2", alias = "irfftn", alias = "c2r")]
    pub fn irfft(stream: &Stream, transform: impl Into<Transform>) -> Result<Self> {
        Self::new(stream, &transform.into(), Kind::Irfft)
    }
}

impl<I: Field, O: Field> Plan<I, O> {
    fn new(stream: &Stream, transform: &Transform, kind: Kind) -> Result<Self> {
        let engine = Engine::new::<I::Real>(stream, Geometry::new(transform, kind, false)?)?;
        let overwrites_input = match kind {
            Kind::Irfft => true,
            // The release that brought fields stopped doing so.
            Kind::Rfft => !rock_fft_sys::LIBRARY.has(c"rocfft_field_create")?,
            Kind::Fft | Kind::Ifft => false,
        };
        let copy = overwrites_input.then(|| Workspace::new(stream, engine.geometry.input().len));
        Ok(Self { copy: copy.transpose()?, engine, output: PhantomData })
    }

    /// The stream that its work is queued on, and that its buffers must belong to.
    pub fn stream(&self) -> &Stream {
        self.engine.stream()
    }

    /// The fewest elements that an input may have.
    pub fn input_len(&self) -> usize {
        self.engine.geometry.input().len
    }

    /// The fewest elements that an output may have. Any beyond them are left alone.
    pub fn output_len(&self) -> usize {
        self.engine.geometry.output().len
    }

    /// Queues the transform of `input` into `output`.
    ///
    /// A buffer, or an array of one axis, is plain memory in the plan's layout. An array of more
    /// axes has the transform's last, and any before them make up the batch. It is copied only if it
    /// is not row-major.
    #[doc(alias = "rocfft_execute")]
    pub fn execute<'i, 'o>(
        &self,
        input: impl IntoView<'i, I>,
        output: impl IntoViewMut<'o, O>,
    ) -> Result<()> {
        let (input, mut output) = (input.into_view(), output.into_view_mut());
        let geometry = &self.engine.geometry;
        let input = input.packed(&geometry.input().order_of("input", input.shape())?)?;
        let order = geometry.output().order_of("output", output.shape())?;
        output.with_packed(&order, |output| self.run(input.as_slice(), output))
    }

    fn run(&self, input: Slice<'_, I>, mut output: SliceMut<'_, O>) -> Result<()> {
        self.engine.check("input", input.stream(), input.len(), self.input_len())?;
        self.engine.check("output", output.stream(), output.len(), self.output_len())?;
        let output = output.as_mut_ptr().cast();
        match &self.copy {
            // SAFETY: both are checked, the borrows keep them apart, and the input is only read.
            None => unsafe { self.engine.execute(input.as_ptr().cast_mut().cast(), output) },
            Some(copy) => copy.with(|mut copy| {
                copy.copy_from(input.slice(..self.input_len())?)?;
                // SAFETY: the output is checked, and the copy is ours and as long as an input.
                unsafe { self.engine.execute(copy.as_mut_ptr().cast(), output) }
            }),
        }
    }

    /// Transforms an array on the host, of any order and strides, and waits for the result.
    ///
    /// Its last axes are those of the transform, and any before them make up the batch. The plan
    /// must have no layout of its own.
    pub fn apply<D: Dimension>(&self, array: &ArrayRef<I, D>) -> Result<Array<O, D>> {
        let mut shape = array.raw_dim();
        shape.slice_mut().copy_from_slice(&self.engine.geometry.result_shape(array.shape())?);
        let mut output = Buffer::zeroed(self.stream(), self.output_len())?;
        self.execute(&Buffer::upload_array(self.stream(), array)?, &mut output)?;
        output.download_array(shape)
    }
}
