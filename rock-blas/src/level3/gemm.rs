//! The general matrix product, and the choice of who computes it.

use rock_blas_sys::rocblas_gemm_algo;

use super::Terms;
use crate::call::Call;
use crate::operand::Operand;
use crate::symbols::rocblas;
use crate::{
    AsMatrix, AsMatrixMut, Batch, Blas, Element, ElementKind, Error, ErrorKind, Float, Matrix,
    Result, Scalar,
};

/// Who computes a matrix product.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum GemmBackend {
    /// Our own kernels, from rock-kernels.
    Engine,
    /// The loaded rocBLAS: its Tensile kernels, or its plain one if it was built without them.
    Rocblas,
}

/// The matrix that `A` times `B` makes.
type Product<T, A, B> =
    Matrix<T, <<A as AsMatrix<T>>::Batch as Batch>::With<<B as AsMatrix<T>>::Batch>>;

impl Blas {
    /// `A B`, as a new column-major matrix.
    pub fn matmul<T: Float, A: AsMatrix<T>, B: AsMatrix<T>>(
        &self,
        a: A,
        b: B,
    ) -> Result<Product<T, A, B>> {
        let (a, b) = (a.as_matrix(), b.as_matrix());
        check_factors(self, Operand::of('A', a), Operand::of('B', b))?;
        let batch = a.batch().with(b.batch());
        let mut c = Matrix::zeros_batch(self.stream(), batch, a.rows(), b.cols())?;
        self.gemm(T::Compute::ONE, a, b, T::Compute::ZERO, &mut c)?;
        Ok(c)
    }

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

    /// Has `backend` compute this handle's products from now on. `None` restores the rule:
    ///
    /// rocBLAS computes them if it has Tensile kernels for the device, unless those are known to
    /// miscompute there (gfx803) or `rock tune` measured our engine faster. Otherwise the engine
    /// does.
    ///
    /// Fails if rocBLAS is asked for and cannot multiply on this device.
    pub fn set_gemm_backend(&self, backend: Option<GemmBackend>) -> Result<()> {
        if backend == Some(GemmBackend::Rocblas) {
            self.handle_with_gemm("rocBLAS's GEMM")?;
        }
        self.chosen_backend.set(backend);
        Ok(())
    }

    /// Who computed this handle's last product, if it has had one.
    pub fn last_gemm_backend(&self) -> Option<GemmBackend> {
        self.last_backend.get()
    }
}

/// What can be checked before the result is allocated.
fn check_factors(blas: &Blas, a: Operand<'_>, b: Operand<'_>) -> Result<()> {
    let call = Call::new(blas, "matmul", &[], &[&a, &b])?;
    call.require(a.cols() == b.rows(), "A needs a column for each row of B", &[&a, &b])
}

fn gemm(blas: &Blas, compute: ElementKind, terms: Terms<'_>) -> Result<()> {
    let Terms { a, b, c, .. } = terms;
    let mut call = Call::new(blas, "gemm", &[&c], &[&a, &b])?;
    terms.check_product(&call)?;
    let terms =
        if c.is_column_major() { terms } else { Terms { a: b.t(), b: a.t(), c: c.t(), ..terms } };
    let backend = GemmBackend::Rocblas;
    by_rocblas(&mut call, compute, terms)?;
    blas.last_backend.set(Some(backend));
    Ok(())
}

fn by_rocblas<'a>(call: &mut Call<'a>, compute: ElementKind, terms: Terms<'a>) -> Result<()> {
    let Terms { alpha, a, b, beta, c } = terms;
    if call.uses_gemm(&[alpha, beta])?.is_legacy && a.kind == ElementKind::I8 {
        let message = "gemm: before ROCm 6, rocBLAS may want i8 packed in fours; use the engine";
        return Err(Error::new(ErrorKind::Unsupported, message));
    }
    let [alpha, beta] = call.scalars(alpha, beta)?;
    let (m, n, k, input, output) = (c.rows(), c.cols(), a.cols(), a.kind, c.kind);
    let ((op_a, a), (op_b, b), c) = (call.flagged(a)?, call.flagged(b)?, c.raw_matrix());
    let algorithm = rocblas_gemm_algo::rocblas_gemm_algo_standard;
    // SAFETY: the shapes agree, C is an output, and the scalars are of the type `compute`.
    unsafe {
        rocblas!(call, alpha.place(), input, [_: gemm ex], (
            op_a, op_b, m, n, k, alpha, a.at, input, a.step, a.stride, b.at, input, b.step, b.stride,
            beta, c.at, output, c.step, c.stride, c.at, output, c.step, c.stride, call.count,
            compute, algorithm, 0usize, 0u32
        ))
    }
}
