//! The peer on NVIDIA's GPUs: cuBLAS, with `f32` in true single precision.

use anyhow::{Result, ensure};
use cudarc::cublas::{result, sys};
use rock_hip::{Buffer, Stream};
use rock_kernels::DataType::{self, *};
use rock_kernels::Types;
use rock_shapes::Product;

use crate::peer::{self, Peer};

/// What NVIDIA recommends for Hopper. Without one, cuBLAS would allocate inside each graph.
const WORKSPACE_BYTES: usize = 32 << 20;

pub(crate) struct Cublas {
    handle: sys::cublasHandle_t,
    workspace: Buffer<u8>,
}

impl Cublas {
    /// A handle for `stream`, whose device is current.
    pub(crate) fn new(stream: &Stream) -> Result<Self> {
        // SAFETY: this only opens the library.
        let is_present = unsafe { sys::is_culib_present() };
        ensure!(is_present, "cuBLAS 13 was not found; put its folder on LD_LIBRARY_PATH");
        let workspace = Buffer::zeroed(stream, WORKSPACE_BYTES)?;
        let cublas = Self { handle: result::create_handle()?, workspace };
        // This mode never rounds to TF32. The check of each result would show if it did.
        let mode = sys::cublasMath_t::CUBLAS_DEFAULT_MATH;
        // SAFETY: the handle is alive.
        unsafe { sys::cublasSetMathMode(cublas.handle, mode) }.result()?;
        Ok(cublas)
    }
}

impl Peer for Cublas {
    fn name(&self) -> &'static str {
        "cuBLAS"
    }

    fn multiply(
        &self,
        product: &Product,
        a: &Buffer<u8>,
        b: &Buffer<u8>,
        c: &mut Buffer<u8>,
    ) -> Result<()> {
        use sys::cublasComputeType_t::*;
        use sys::cublasOperation_t::*;

        let stream = self.workspace.stream();
        let call = peer::Call::new(product, stream, [a, b, c])?;
        let ([m, n, k], [lda, ldb, ldc], batch) = (call.sizes, call.leading_dimensions, call.batch);
        let [stride_a, stride_b, stride_c] = call.strides;
        let [op_a, op_b] = call.transposed.map(|is| if is { CUBLAS_OP_T } else { CUBLAS_OP_N });
        let [input, output] = [product.input, Types::usual(product.input).output()].map(data_type);
        let compute = match Types::usual(product.input).compute() {
            F64 | C64 => CUBLAS_COMPUTE_64F,
            I32 => CUBLAS_COMPUTE_32I,
            _ => CUBLAS_COMPUTE_32F,
        };
        let (handle, algorithm) = (self.handle, sys::cublasGemmAlgo_t::CUBLAS_GEMM_DEFAULT);
        let (a, b, c) = (a.as_ptr().cast(), b.as_ptr().cast(), c.as_mut_ptr().cast());
        let (alpha, beta) = (call.one(), call.zero());
        // SAFETY: the buffers hold the product's matrices, and belong to the stream, as the
        // workspace does. Setting a stream, which is another during a capture, forgets that.
        #[rustfmt::skip]
        unsafe {
            result::set_stream(handle, stream.as_raw().cast())?;
            let workspace = self.workspace.as_ptr().cast_mut().cast();
            sys::cublasSetWorkspace_v2(handle, workspace, WORKSPACE_BYTES).result()?;
            match batch {
                1 => sys::cublasGemmEx(
                    handle, op_a, op_b, m, n, k, alpha, a, input, lda, b, input, ldb, beta,
                    c, output, ldc, compute, algorithm,
                ),
                _ => sys::cublasGemmStridedBatchedEx(
                    handle, op_a, op_b, m, n, k, alpha, a, input, lda, stride_a, b, input, ldb,
                    stride_b, beta, c, output, ldc, stride_c, batch, compute, algorithm,
                ),
            }
            .result()?;
        };
        Ok(())
    }
}

fn data_type(of: DataType) -> sys::cudaDataType {
    use sys::cudaDataType::*;
    match of {
        F16 => CUDA_R_16F,
        Bf16 => CUDA_R_16BF,
        F32 => CUDA_R_32F,
        F64 => CUDA_R_64F,
        C32 => CUDA_C_32F,
        C64 => CUDA_C_64F,
        I8 => CUDA_R_8I,
        _ => CUDA_R_32I,
    }
}

impl Drop for Cublas {
    fn drop(&mut self) {
        // SAFETY: this is the handle's only owner.
        let _ = unsafe { result::destroy_handle(self.handle) };
    }
}
