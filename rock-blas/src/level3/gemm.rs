//! The general matrix product, by our engine or by rocBLAS.

use rock_blas_sys::rocblas_gemm_algo;
use rock_kernels::{Gemm, Matrices, Shape, Types, Value, hook};

use super::Terms;
use crate::backend::GemmBackend;
use crate::call::Call;
use crate::scalar::Place;
use crate::symbols::rocblas;
use crate::{
    AsMatrix, AsMatrixMut, Blas, DataType, Element, Error, ErrorKind, Float, Op, Result, Scalar,
};

impl Blas {
    /// `C = alpha A B + beta C`. If `beta` is 0, `C` is not read.
    ///
    /// The 16-bit types are summed in `f32`.
    #[doc(alias("rocblas_hgemm", "rocblas_sgemm", "rocblas_dgemm", "rocblas_cgemm"))]
    #[doc(alias("rocblas_zgemm"))]
    pub fn gemm<'s, T: Float>(
        &self,
        alpha: impl Into<Scalar<'s, T::Compute>>,
        a: impl AsMatrix<T>,
        b: impl AsMatrix<T>,
        beta: impl Into<Scalar<'s, T::Compute>>,
        mut c: impl AsMatrixMut<T>,
    ) -> Result<()> {
        gemm(self, T::Compute::KIND, Terms::new(alpha, &a, &b, beta, &mut c))
    }

    /// [`gemm`](Self::gemm) from `f16` or `bf16` into `f32`, or from `i8` into `i32`.
    #[doc(alias("rocblas_gemm_ex"))]
    pub fn gemm_mixed<'s, T: Element>(
        &self,
        alpha: impl Into<Scalar<'s, T::Compute>>,
        a: impl AsMatrix<T>,
        b: impl AsMatrix<T>,
        beta: impl Into<Scalar<'s, T::Compute>>,
        mut c: impl AsMatrixMut<T::Compute>,
    ) -> Result<()> {
        gemm(self, T::Compute::KIND, Terms::new(alpha, &a, &b, beta, &mut c))
    }
}

pub(super) fn gemm<'a>(blas: &'a Blas, compute: DataType, mut terms: Terms<'a>) -> Result<()> {
    let Terms { a, b, c, .. } = &terms;
    let mut call = Call::new(blas, "gemm");
    call.writes(c)?.reads(a)?.reads(b)?;
    terms.check_product(&call)?;

    let Some(types) = Types::new(a.kind, c.kind, compute) else {
        let message = format!("gemm: there is no product of {} into {}", a.kind, c.kind);
        return Err(Error::new(ErrorKind::Unsupported, message));
    };
    terms.orient_product();
    match blas.products.next(types.input()) {
        GemmBackend::Engine => by_engine(&mut call, types, &mut terms),
        GemmBackend::Rocblas => by_rocblas(&mut call, compute, &mut terms),
    }
}

fn by_engine<'a>(call: &mut Call<'a>, types: Types, terms: &mut Terms<'a>) -> Result<()> {
    let Terms { alpha, a, b, beta, c } = terms;
    call.scalar(alpha)?;
    call.scalar(beta)?;
    let [alpha, beta] = [alpha, beta].map(|number| match number.place() {
        Place::Host => {
            // SAFETY: the address is that of a number of this type.
            rock_kernels::Scalar::Host(unsafe { Value::read(number.kind, number.address().cast()) })
        }
        Place::Device => rock_kernels::Scalar::Device(number.address().cast()),
    });
    let [(op_a, raw_a), (op_b, raw_b)] = [&*a, b].map(|matrix| match matrix.flagged() {
        Some((Op::None, raw)) => (rock_kernels::Op::None, raw),
        Some((Op::Transpose, raw)) => (rock_kernels::Op::Transpose, raw),
        Some((Op::Adjoint, raw)) => (rock_kernels::Op::ConjugateTranspose, raw),
        None => (rock_kernels::Op::Conjugate, matrix.raw_matrix()),
    });
    let all = [raw_a, raw_b, c.raw_matrix()];
    let shape = Shape::new(op_a, op_b, c.rows(), c.cols(), a.cols())
        .batch(call.count)
        .leading_dimensions(all.map(|raw| raw.step.unsigned_abs()))
        .strides(all.map(|raw| raw.stride));
    let [a, b, c] = all.map(|raw| Matrices::Strided(raw.at.cast()));
    // SAFETY: the shape is that of the operands, which belong to the stream, and C is an output.
    unsafe { Gemm::new(types, shape, alpha, a, b, beta, c).queue(call.blas.stream())? };
    Ok(())
}

fn by_rocblas<'a>(call: &mut Call<'a>, compute: DataType, terms: &mut Terms<'a>) -> Result<()> {
    let Terms { alpha, a, beta, .. } = &*terms;
    call.blas.handle_with_tensile(call.routine)?;
    call.fetches(&[alpha, beta])?;
    if call.blas.is_legacy() && a.kind == DataType::I8 {
        let message = "gemm: before ROCm 6, rocBLAS may want i8 packed in fours; use the engine";
        return Err(Error::new(ErrorKind::Unsupported, message));
    }
    terms.prepare_scalars(call)?;
    let Terms { alpha, a, b, beta, c } = &*terms;
    let (m, n, k, input, output) = (c.rows(), c.cols(), a.cols(), a.kind, c.kind);
    let ((op_a, a), (op_b, b), c) = (call.flagged(a)?, call.flagged(b)?, c.raw_matrix());
    let algorithm = rocblas_gemm_algo::rocblas_gemm_algo_standard;
    // rocBLAS itself is meant, even if a shim is preloaded or our hook is in the library.
    // SAFETY: the shapes agree, C is an output, and the scalars are of the type `compute`.
    hook::bypass(|| unsafe {
        rocblas!(call, alpha.place(), input, [_: gemm ex], (
            op_a, op_b, m, n, k, alpha, a.at, input, a.step, a.stride,
            b.at, input, b.step, b.stride, beta, c.at, output, c.step, c.stride,
            c.at, output, c.step, c.stride, call.count, compute, algorithm, 0usize, 0u32
        ))
    })
}
