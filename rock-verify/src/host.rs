//! The CPU's side of a check: inputs that are the same in every run, and distances between results.

use anyhow::Result;
use ndarray::{Array, Array1, Array2, ArrayRef, Dimension};
use rock_blas::{Complex32, Complex64, Matrix, Real, Vector, f16};
use rock_hip::Stream;

/// An element type that is checked.
pub(crate) trait Number: Copy {
    const NAME: &'static str;
    const EPSILON: f64;
    /// A real type drops the imaginary part.
    fn round_from(value: Complex64) -> Self;
    fn widen(self) -> Complex64;
}

impl Number for f16 {
    const NAME: &'static str = "f16";
    const EPSILON: f64 = f16::EPSILON.to_f64_const();

    fn round_from(value: Complex64) -> Self {
        f16::from_f64(value.re)
    }

    fn widen(self) -> Complex64 {
        self.to_f64().into()
    }
}

impl Number for f32 {
    const NAME: &'static str = "f32";
    const EPSILON: f64 = f32::EPSILON as f64;

    fn round_from(value: Complex64) -> Self {
        value.re as f32
    }

    fn widen(self) -> Complex64 {
        f64::from(self).into()
    }
}

impl Number for f64 {
    const NAME: &'static str = "f64";
    const EPSILON: f64 = f64::EPSILON;

    fn round_from(value: Complex64) -> Self {
        value.re
    }

    fn widen(self) -> Complex64 {
        self.into()
    }
}

impl Number for Complex32 {
    const NAME: &'static str = "c32";
    const EPSILON: f64 = f32::EPSILON as f64;

    fn round_from(value: Complex64) -> Self {
        Self::new(value.re as f32, value.im as f32)
    }

    fn widen(self) -> Complex64 {
        Complex64::new(self.re.into(), self.im.into())
    }
}

/// A source of inputs.
pub(crate) struct Random(fastrand::Rng);

impl Random {
    pub(crate) fn new() -> Self {
        Self(fastrand::Rng::with_seed(1036))
    }

    /// Each part lies between -1 and 1, and uses every bit of the type.
    pub(crate) fn next<T: Number>(&mut self) -> T {
        T::round_from(Complex64::new(2.0 * self.0.f64() - 1.0, 2.0 * self.0.f64() - 1.0))
    }

    pub(crate) fn vector(&mut self, len: usize) -> Array1<f64> {
        Array1::from_shape_simple_fn(len, || self.next())
    }

    pub(crate) fn matrix(&mut self, rows: usize, cols: usize) -> Array2<f64> {
        Array2::from_shape_simple_fn((rows, cols), || self.next())
    }

    /// Far from singular, with its weight on the diagonal.
    pub(crate) fn dominant(&mut self, n: usize) -> Array2<f64> {
        self.matrix(n, n) + Array2::<f64>::eye(n) * 2.0 * (n as f64).sqrt()
    }
}

/// The mean of a matrix and its transpose. That of a dominant one is positive definite.
pub(crate) fn symmetric(a: Array2<f64>) -> Array2<f64> {
    (&a + &a.t()) / 2.0
}

pub(crate) fn lower(a: &Array2<f64>) -> Array2<f64> {
    Array2::from_shape_fn(a.dim(), |(i, j)| if j <= i { a[(i, j)] } else { 0.0 })
}

pub(crate) fn narrow<T: Number, D: Dimension>(array: &ArrayRef<f64, D>) -> Array<T, D> {
    array.mapv(|x| T::round_from(x.into()))
}

pub(crate) fn widen<T: Number, D: Dimension>(array: Array<T, D>) -> Array<f64, D> {
    array.mapv(|x| x.widen().re)
}

pub(crate) fn upload<T: Number + Real>(stream: &Stream, a: &Array2<f64>) -> Result<Matrix<T>> {
    Ok(Matrix::upload(stream, &narrow(a))?)
}

pub(crate) fn upload_vector<T: Number + Real>(
    stream: &Stream,
    x: &Array1<f64>,
) -> Result<Vector<T>> {
    Ok(Vector::upload(stream, &narrow(x))?)
}

pub(crate) fn download<T: Number + Real>(a: &Matrix<T>) -> Result<Array2<f64>> {
    Ok(widen(a.download()?))
}

/// The largest, or infinity if any is NaN.
pub(crate) fn worst(errors: impl IntoIterator<Item = f64>) -> f64 {
    errors.into_iter().map(|it| if it.is_nan() { f64::INFINITY } else { it }).fold(0.0, f64::max)
}

/// The Frobenius norm of the difference, as a share of that of `want`.
pub(crate) fn distance<D: Dimension>(got: &ArrayRef<f64, D>, want: &ArrayRef<f64, D>) -> f64 {
    let difference: f64 = got.iter().zip(want).map(|(got, want)| (got - want).powi(2)).sum();
    let size: f64 = want.iter().map(|want| want * want).sum();
    if got.shape() == want.shape() { (difference / size).sqrt() } else { f64::INFINITY }
}

/// The limit on a [`distance`], for the well-conditioned inputs that are used here.
pub(crate) fn limit<T: Number>() -> f64 {
    100.0 * T::EPSILON
}
