//! The peer on AMD's GPUs: the installed rocBLAS, with rock's hook and shim standing aside.

use anyhow::Result;
use rock_blas::{Blas, GemmBackend};
use rock_blas_sys::{self as sys, rocblas_datatype as Type, rocblas_operation as Operation};
use rock_hip::{Buffer, Stream};
use rock_kernels::DataType::{self, *};
use rock_kernels::{Types, hook};
use rock_shapes::Product;

use crate::peer::{Call, Peer};

pub(crate) struct Rocblas(Blas);

impl Rocblas {
    /// Fails if there is no rocBLAS, or if it cannot multiply on the stream's device.
    pub(crate) fn new(stream: &Stream) -> Result<Self> {
        let blas = Blas::new(stream)?;
        blas.set_gemm_backend(Some(GemmBackend::Rocblas))?;
        println!("rocBLAS is {}\n", sys::LIBRARY.load()?.display());
        Ok(Self(blas))
    }
}

impl Peer for Rocblas {
    fn name(&self) -> &'static str {
        "rocBLAS"
    }

    fn multiply(
        &self,
        product: &Product,
        a: &Buffer<u8>,
        b: &Buffer<u8>,
        c: &mut Buffer<u8>,
    ) -> Result<()> {
        let call = Call::new(product, self.0.stream(), [a, b, c])?;
        let ([m, n, k], [lda, ldb, ldc], batch) = (call.sizes, call.leading_dimensions, call.batch);
        let [stride_a, stride_b, stride_c] = call.strides;
        let [op_a, op_b] = call.transposed.map(|is| match is {
            true => Operation::rocblas_operation_transpose,
            false => Operation::rocblas_operation_none,
        });
        let types = Types::usual(product.input);
        let [input, output, compute] =
            [types.input(), types.output(), types.compute()].map(data_type);
        let (a, b, c) = (a.as_ptr().cast(), b.as_ptr().cast(), c.as_mut_ptr().cast());
        let algorithm = sys::rocblas_gemm_algo::rocblas_gemm_algo_standard;
        // SAFETY: the buffers hold the product's matrices, and belong to the handle's stream.
        #[rustfmt::skip]
        let queue = || unsafe {
            self.0.with_handle("gemm", |handle| sys::rocblas_gemm_strided_batched_ex(
                handle, op_a, op_b, m, n, k, call.one(), a, input, lda, stride_a,
                b, input, ldb, stride_b, call.zero(), c as *const _, output, ldc, stride_c,
                c, output, ldc, stride_c, batch, compute, algorithm, 0, 0,
            ))
        };
        Ok(hook::bypass(queue)?)
    }
}

fn data_type(of: DataType) -> Type {
    match of {
        F16 => Type::rocblas_datatype_f16_r,
        Bf16 => Type::rocblas_datatype_bf16_r,
        F32 => Type::rocblas_datatype_f32_r,
        F64 => Type::rocblas_datatype_f64_r,
        C32 => Type::rocblas_datatype_f32_c,
        C64 => Type::rocblas_datatype_f64_c,
        I8 => Type::rocblas_datatype_i8_r,
        _ => Type::rocblas_datatype_i32_r,
    }
}
