//! The peer on NVIDIA's GPUs: cuBLAS, in true single precision.

use anyhow::{Result, ensure};
use cudarc::cublas::{result, sys};
use rock_benches::shapes::Product;
use rock_hip::{Buffer, Stream};
use rock_kernels::Op;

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
        let mut cublas = Self { handle: result::create_handle()?, workspace };
        let workspace = cublas.workspace.as_mut_ptr().cast();
        // SAFETY: the handle is alive, and the workspace and its stream outlive it.
        unsafe {
            result::set_stream(cublas.handle, stream.as_raw().cast())?;
            sys::cublasSetWorkspace_v2(cublas.handle, workspace, WORKSPACE_BYTES).result()?;
            // This mode never rounds to TF32. The check of each result would show if it did.
            sys::cublasSetMathMode(cublas.handle, sys::cublasMath_t::CUBLAS_DEFAULT_MATH)
                .result()?;
        }
        Ok(cublas)
    }

    pub(crate) fn multiply(
        &self,
        product: &Product,
        a: &Buffer<f32>,
        b: &Buffer<f32>,
        c: &mut Buffer<f32>,
    ) -> Result<()> {
        let fits = [a, b, &*c].into_iter().zip(product.elements()).all(|(buffer, elements)| {
            buffer.len() == elements * product.batch && buffer.stream() == self.workspace.stream()
        });
        ensure!(fits, "the buffers are not those of {}", product.name);
        let ([m, n, k], batch) = (product.sizes.map(|size| size as i32), product.batch as i32);
        let [stride_a, stride_b, stride_c] = product.elements().map(|elements| elements as i64);
        let stored = |op, rows, columns| match op {
            Op::None => (sys::cublasOperation_t::CUBLAS_OP_N, rows),
            _ => (sys::cublasOperation_t::CUBLAS_OP_T, columns),
        };
        let ((op_a, lda), (op_b, ldb)) =
            (stored(product.ops[0], m, k), stored(product.ops[1], k, n));
        let (handle, a, b, c) = (self.handle, a.as_ptr(), b.as_ptr(), c.as_mut_ptr());
        // SAFETY: the buffers hold the product's matrices, and belong to the handle's stream.
        let queued = unsafe {
            match batch {
                1 => result::sgemm(handle, op_a, op_b, m, n, k, &1.0, a, lda, b, ldb, &0.0, c, m),
                _ => result::sgemm_strided_batched(
                    handle, op_a, op_b, m, n, k, &1.0, a, lda, stride_a, b, ldb, stride_b, &0.0, c,
                    m, stride_c, batch,
                ),
            }
        };
        Ok(queued?)
    }
}

impl Drop for Cublas {
    fn drop(&mut self) {
        // SAFETY: this is the handle's only owner.
        let _ = unsafe { result::destroy_handle(self.handle) };
    }
}
