//! Products on pointers, with their types chosen at run time.

use std::ffi::c_void;

use crate::{Activation, Shape, Types, Value};

/// Where alpha or beta is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scalar<T> {
    /// Here.
    Host(T),
    /// In device memory, to be read when the product runs. For a `Scalar<Value>`, what lies there
    /// is one number of the product's compute type.
    Device(*const T),
}

/// Where one of A, B, C and D is, for every product of a batch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Matrices {
    /// The first matrix. The others follow it at the shape's stride.
    Strided(*const c_void),
    /// Each matrix has an address of its own, and the shape's stride is ignored.
    Pointers {
        /// An array in device memory, with one pointer for each product.
        array: *const *const c_void,
        /// Elements from each of those pointers to its matrix.
        offset: i64,
    },
}

/// `D = alpha op(A) op(B) + beta C`, or a batch of such products. D is C unless
/// [`output`](Self::output) says otherwise.
///
/// ```
/// use half::bf16;
/// use rock_hip::{Buffer, Device};
/// use rock_kernels::{Gemm, Matrices, Op, Scalar, Shape, Types};
///
/// let stream = Device::best()?.stream()?;
/// let a = Buffer::upload(&stream, &[bf16::ONE; 6])?;
/// let mut c = Buffer::<bf16>::zeroed(&stream, 4)?;
/// let shape = Shape::new(Op::None, Op::Transpose, 2, 2, 3);
/// let [alpha, beta] = [1.0f32, 0.0].map(|value| Scalar::Host(value.into()));
/// let [at_a, at_c] = [a.as_ptr(), c.as_mut_ptr()].map(|first| Matrices::Strided(first.cast()));
/// let gemm = Gemm::new(Types::of::<bf16>(), shape, alpha, at_a, at_a, beta, at_c);
/// // SAFETY: the buffers hold the matrices, and belong to the stream.
/// unsafe { gemm.queue(&stream) }?;
/// # Ok::<(), rock_kernels::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Gemm {
    /// The types of the matrices and of the scalars.
    pub types: Types,
    /// The sizes, and the layout of A, B and C.
    pub shape: Shape,
    /// The scale of the product. If it is 0, A and B and their arrays are not read.
    pub alpha: Scalar<Value>,
    /// The left input.
    pub a: Matrices,
    /// The right input.
    pub b: Matrices,
    /// The scale of C. If it is 0, C is not read; nor is its array, if D is elsewhere.
    pub beta: Scalar<Value>,
    /// What is added to the product.
    pub c: Matrices,
    /// D, with its leading dimension and stride.
    pub(crate) d: Option<(Matrices, usize, i64)>,
    /// The bias, which may be null, and the activation.
    pub(crate) fused: Option<(*const c_void, Activation)>,
}

impl Gemm {
    /// A product whose result replaces C.
    pub fn new(
        types: Types,
        shape: Shape,
        alpha: Scalar<Value>,
        a: Matrices,
        b: Matrices,
        beta: Scalar<Value>,
        c: Matrices,
    ) -> Self {
        Self { types, shape, alpha, a, b, beta, c, d: None, fused: None }
    }

    /// Sends the result to `d`, which has its own leading dimension and stride. C is only read.
    #[must_use]
    pub fn output(self, d: Matrices, ld: usize, stride: i64) -> Self {
        Self { d: Some((d, ld, stride)), ..self }
    }

    /// Makes it `D = activation(alpha op(A) op(B) + beta C + bias)`, which is rounded only
    /// once if k is at most 2³⁰. This is for inputs of `f16`, `bf16` and `f32`.
    ///
    /// `bias` has an element of D's type for each row of D, and serves the whole batch; or it is
    /// null. Each activation has kernels of its own, which are compiled when first needed, even
    /// with the feature `source`.
    #[must_use]
    pub fn fused(self, bias: *const c_void, activation: Activation) -> Self {
        Self { fused: Some((bias, activation)), ..self }
    }
}
