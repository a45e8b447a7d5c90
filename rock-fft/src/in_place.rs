//! Transforms that replace their input.

use std::marker::PhantomData;

use rock_array::IntoViewMut;
use rock_hip::Stream;

use crate::engine::Engine;
use crate::geometry::{Geometry, Kind};
use crate::{Field, Real, Result, Transform};

/// A compiled transform, in the precision `T`, that writes its result over its input.
///
/// Its buffer may be of `T` or of `Complex<T>`: either is taken as a run of real numbers. A real
/// signal shares its rows with its spectrum, so each row of `n` values is padded to
/// `2 * (n / 2 + 1)`. If only one side has a layout, the other's follows from it.
///
/// ```no_run
/// use rock_fft::InPlacePlan;
/// use rock_hip::{Buffer, Device};
///
/// let stream = Device::best()?.stream()?;
/// let mut data = Buffer::upload(&stream, &[1.0f32, 2.0, 3.0, 4.0, 0.0, 0.0])?;
/// InPlacePlan::rfft(&stream, 4)?.execute(&mut data)?;
/// assert_eq!(data.download()?, [10.0, 0.0, -2.0, 2.0, -2.0, 0.0]);
/// # Ok::<(), rock_fft::Error>(())
/// ```
///
/// What [`Plan`](crate::Plan) says of compiling, graphs and threads holds here too.
#[derive(Debug)]
pub struct InPlacePlan<T: Real> {
    engine: Engine,
    precision: PhantomData<T>,
}

impl<T: Real> InPlacePlan<T> {
    /// See [`Plan::fft`](crate::Plan::fft).
    pub fn fft(stream: &Stream, transform: impl Into<Transform>) -> Result<Self> {
        Self::new(stream, &transform.into(), Kind::Fft)
    }

    /// See [`Plan::ifft`](crate::Plan::ifft).
    pub fn ifft(stream: &Stream, transform: impl Into<Transform>) -> Result<Self> {
        Self::new(stream, &transform.into(), Kind::Ifft)
    }

    /// See [`Plan::rfft`](crate::Plan::rfft).
    pub fn rfft(stream: &Stream, transform: impl Into<Transform>) -> Result<Self> {
        Self::new(stream, &transform.into(), Kind::Rfft)
    }

    /// See [`Plan::irfft`](crate::Plan::irfft). It may leave anything in the rows' padding.
    pub fn irfft(stream: &Stream, transform: impl Into<Transform>) -> Result<Self> {
        Self::new(stream, &transform.into(), Kind::Irfft)
    }

    fn new(stream: &Stream, transform: &Transform, kind: Kind) -> Result<Self> {
        let engine = Engine::new::<T>(stream, Geometry::new(transform, kind, true)?)?;
        Ok(Self { engine, precision: PhantomData })
    }

    /// The stream that its work is queued on, and that its buffer must belong to.
    pub fn stream(&self) -> &Stream {
        self.engine.stream()
    }

    /// The fewest elements that a buffer of `E` may have. Any beyond them are left alone.
    pub fn buffer_len<E: Field<Real = T>>(&self) -> usize {
        self.engine.geometry.reals_in_place().div_ceil(size_of::<E>() / size_of::<T>())
    }

    /// Queues the transform of `data`. For `fft` and `ifft`, an array of complex numbers is taken as
    /// by [`Plan::execute`](crate::Plan::execute). Any other is plain memory in row-major order.
    pub fn execute<'a, E: Field<Real = T>>(&self, data: impl IntoViewMut<'a, E>) -> Result<()> {
        let (mut data, geometry) = (data.into_view_mut(), &self.engine.geometry);
        let order = match E::IS_COMPLEX && !geometry.kind.is_real() {
            true => geometry.input().order_of("buffer", data.shape())?,
            false => (0..data.shape().len()).collect(),
        };
        data.with_packed(&order, |mut data| {
            self.engine.check("buffer", data.stream(), data.len(), self.buffer_len::<E>())?;
            let start = data.as_mut_ptr().cast();
            // SAFETY: the plan is in place, and the buffer is checked and may be written.
            unsafe { self.engine.execute(start, start) }
        })
    }
}
