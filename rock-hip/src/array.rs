//! Copying ndarray's arrays and views, of any order and strides.

use ndarray::{Array, ArrayRef, Dimension, ShapeBuilder};

use crate::copy::check_lengths;
use crate::error::host_zeros;
use crate::{Buffer, Error, ErrorKind, Pod, Result, Slice, SliceMut, Stream};

impl<T: Pod> Buffer<T> {
    /// A buffer of the elements of `array` in row-major order, whatever its strides.
    /// For column-major order, pass `&array.t()`.
    ///
    /// ```
    /// use ndarray::{array, s};
    /// use rock_hip::{Buffer, Device};
    ///
    /// let host = array![[1.0f32, 2.0, 3.0], [4.0, 5.0, 6.0]];
    /// let buffer = Buffer::upload_array(&Device::best()?.stream()?, &host.slice(s![..;-1, ..;2]))?;
    /// assert_eq!(buffer.download_array((2, 2))?, array![[4.0, 6.0], [1.0, 3.0]]);
    /// # Ok::<(), rock_hip::Error>(())
    /// ```
    pub fn upload_array<D: Dimension>(stream: &Stream, array: &ArrayRef<T, D>) -> Result<Self> {
        // SAFETY: every element is written before the buffer is returned.
        let mut buffer = unsafe { Self::uninit(stream, array.len())? };
        buffer.as_slice_mut().copy_from_array(array)?;
        Ok(buffer)
    }

    /// See [`Slice::download_array`].
    pub fn download_array<S: ShapeBuilder>(&self, shape: S) -> Result<Array<T, S::Dim>> {
        self.as_slice().download_array(shape)
    }
}

impl<T: Pod> Slice<'_, T> {
    /// Waits for the stream, and returns the elements as an array of `shape`: `(m, n)` if they are
    /// in row-major order, and `(m, n).f()` if in column-major.
    pub fn download_array<S: ShapeBuilder>(&self, shape: S) -> Result<Array<T, S::Dim>> {
        let shape = shape.into_shape_with_order();
        let (sides, len) = (shape.raw_dim().clone(), self.len());
        let misfit = || {
            let message = format!("{len} elements do not make an array of shape {sides:?}");
            Error::new(ErrorKind::OutOfBounds, message)
        };
        if sides.size_checked() != Some(len) {
            return Err(misfit());
        }
        Array::from_shape_vec(shape, self.download()?).map_err(|_| misfit())
    }

    /// Waits for the stream, and copies the elements, taken in row-major order, to `array`.
    pub fn copy_to_array<D: Dimension>(&self, array: &mut ArrayRef<T, D>) -> Result<()> {
        if let Some(host) = array.as_slice_mut() {
            return self.copy_to_host(host);
        }
        check_lengths(self.len(), array.len())?;
        array.iter_mut().zip(self.download()?).for_each(|(to, from)| *to = from);
        Ok(())
    }
}

impl<T: Pod> SliceMut<'_, T> {
    /// Copies the elements of `array` in row-major order, and waits for the stream.
    pub fn copy_from_array<D: Dimension>(&mut self, array: &ArrayRef<T, D>) -> Result<()> {
        if let Some(host) = array.as_slice() {
            return self.copy_from_host(host);
        }
        check_lengths(array.len(), self.len())?;
        let mut host = host_zeros(array.len())?;
        host.iter_mut().zip(array).for_each(|(to, from)| *to = *from);
        self.copy_from_host(&host)
    }
}
