//! Hands a checked call to rock-kernels.

use std::sync::{PoisonError, RwLock};

use rock_blas_sys::rocblas_operation;
use rock_hip::{Device, ErrorKind, Stream};
use rock_kernels::{Error, Op, Scalar, Shape};

use crate::call::Call;

type Product<T> = unsafe fn(
    &Stream,
    &Shape,
    Scalar<T>,
    *const T,
    *const T,
    Scalar<T>,
    *mut T,
) -> rock_kernels::Result<()>;

/// A type that rock-kernels multiplies.
pub(crate) trait Element: Copy + PartialEq {
    const ZERO: Self;
    const ONE: Self;
    const PRODUCT: Product<Self>;
}

impl Element for f32 {
    const ZERO: Self = 0.0;
    const ONE: Self = 1.0;
    const PRODUCT: Product<Self> = rock_kernels::sgemm_raw;
}

/// The devices that no kernel can be compiled for, and why. Each attempt would search the disk
/// again, at far more than the cost of the GEMM. A failed compilation may succeed later, and
/// is not kept.
static HOPELESS: RwLock<Vec<(Device, Error)>> = RwLock::new(Vec::new());

/// Queues the product as one launch. After an error, nothing has been queued.
///
/// # Safety
///
/// `call` has passed every check, its memory is as rocBLAS requires, and the scalars are its own.
pub(crate) unsafe fn run<T: Element>(
    stream: &Stream,
    call: &Call<T>,
    [alpha, beta]: [Scalar<T>; 2],
) -> Result<(), Error> {
    let device = stream.device();
    let hopeless = HOPELESS.read().unwrap_or_else(PoisonError::into_inner);
    if let Some((_, error)) = hopeless.iter().find(|(known, _)| *known == device) {
        return Err(error.clone());
    }
    drop(hopeless);

    // On a real type, the conjugate transpose is the transpose.
    let [op_a, op_b] = call.operations.map(|operation| match operation {
        rocblas_operation::rocblas_operation_none => Op::None,
        _ => Op::Transpose,
    });
    // The checks have ruled out negative sizes and leading dimensions.
    let [m, n, k, batch] = call.sizes.map(|size| size as usize);
    let matrices = [&call.a, &call.b, &call.c];
    let shape = Shape::new(op_a, op_b, m, n, k)
        .batch(batch)
        .leading_dimensions(matrices.map(|matrix| matrix.leading as usize))
        .strides(matrices.map(|matrix| matrix.stride));
    let [a, b, c] = matrices.map(|matrix| matrix.start);
    // SAFETY: rocBLAS asks the same of the memory as the kernels do.
    let result = unsafe { T::PRODUCT(stream, &shape, alpha, a, b, beta, c.cast_mut()) };
    if let Err(error @ Error::Device(cause)) = &result
        && let ErrorKind::NotInstalled | ErrorKind::UnknownTarget = cause.kind()
    {
        HOPELESS.write().unwrap_or_else(PoisonError::into_inner).push((device, error.clone()));
    }
    result
}
