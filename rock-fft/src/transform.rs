//! What a plan is to compute. It is plain data, checked when a plan is made from it.

/// Which direction is scaled, where `n` is the number of points in one transform. These are NumPy's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Norm {
    /// The inverse is divided by `n`.
    #[default]
    Backward,
    /// Both are divided by `√n`, and so preserve the norm.
    Ortho,
    /// The forward transform is divided by `n`.
    Forward,
}

/// The shape, batch, scaling and memory layout of a transform and of its inverse.
///
/// The *signal* is what the forward transform reads, and the *spectrum* what it writes. Axes are in
/// row-major order, as in NumPy. A real signal's spectrum has `n / 2 + 1` values on the last axis.
///
/// A length, or an array of lengths, converts into one:
///
/// ```no_run
/// use rock_fft::{InPlacePlan, Norm, Plan, Transform};
///
/// let stream = rock_hip::Device::best()?.stream()?;
/// let image = Plan::<f32, _>::rfft(&stream, [480, 640])?;
/// // Each column of a row-major matrix of 480 by 640.
/// let columns = Transform::new([480]).batch(640).signal_layout([640], 1).norm(Norm::Ortho);
/// let columns = InPlacePlan::<f32>::fft(&stream, columns)?;
/// # Ok::<(), rock_fft::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[must_use]
pub struct Transform {
    pub(crate) shape: Vec<usize>,
    pub(crate) batch: usize,
    pub(crate) norm: Norm,
    /// The batch's distance, and then each axis's stride.
    pub(crate) signal: Option<Vec<usize>>,
    pub(crate) spectrum: Option<Vec<usize>>,
}

impl Transform {
    /// One transform of a signal with one, two or three axes, with no gaps in memory.
    pub fn new(shape: impl AsRef<[usize]>) -> Self {
        let shape = shape.as_ref().to_vec();
        Self { shape, batch: 1, norm: Norm::default(), signal: None, spectrum: None }
    }

    /// This many transforms at once. Unless a layout says otherwise, each follows the last.
    pub fn batch(self, batch: usize) -> Self {
        Self { batch, ..self }
    }

    /// Chooses the scaling.
    pub fn norm(self, norm: Norm) -> Self {
        Self { norm, ..self }
    }

    /// Where the signal lies, in its own elements: a stride for each axis, and the distance from one
    /// item of the batch to the next.
    ///
    /// The buffer must hold the length times the stride of its slowest axis. A plan may overwrite
    /// the gaps in a buffer that it writes.
    pub fn signal_layout(self, strides: impl AsRef<[usize]>, distance: usize) -> Self {
        Self { signal: Some([&[distance], strides.as_ref()].concat()), ..self }
    }

    /// Where the spectrum lies, in complex elements. See [`signal_layout`](Self::signal_layout).
    pub fn spectrum_layout(self, strides: impl AsRef<[usize]>, distance: usize) -> Self {
        Self { spectrum: Some([&[distance], strides.as_ref()].concat()), ..self }
    }
}

impl From<usize> for Transform {
    fn from(length: usize) -> Self {
        Self::new([length])
    }
}

impl<const N: usize> From<[usize; N]> for Transform {
    fn from(shape: [usize; N]) -> Self {
        Self::new(shape)
    }
}

impl From<&Transform> for Transform {
    fn from(transform: &Transform) -> Self {
        transform.clone()
    }
}
