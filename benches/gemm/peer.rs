//! The library that rock is timed beside, and a product in the terms that every BLAS shares.

use std::ffi::c_void;

use anyhow::{Result, ensure};
use rock_hip::{Buffer, Stream};
use rock_kernels::{DataType, Gemm, Matrices, Scalar, Types, Value};
use rock_shapes::Product;

pub(crate) trait Peer {
    fn name(&self) -> &'static str;

    /// Queues `C = op(A) op(B)`.
    fn multiply(
        &self,
        product: &Product,
        a: &Buffer<u8>,
        b: &Buffer<u8>,
        c: &mut Buffer<u8>,
    ) -> Result<()>;
}

/// The product as rock takes it. Fails unless the buffers are its own, on `stream`.
pub(crate) fn as_gemm(
    product: &Product,
    stream: &Stream,
    a: &Buffer<u8>,
    b: &Buffer<u8>,
    c: &mut Buffer<u8>,
) -> Result<Gemm> {
    let call = Call::new(product, stream, [a, b, c])?;
    let [a, b, c] = [a.as_ptr(), b.as_ptr(), c.as_mut_ptr()].map(|at| Matrices::Strided(at.cast()));
    // SAFETY: the scalars are of the compute type.
    let scalar =
        |at| Scalar::Host(unsafe { Value::read(Types::usual(product.input).compute(), at) });
    let (alpha, beta) = (scalar(call.one()), scalar(call.zero()));
    Ok(Gemm::new(Types::usual(product.input), rock_benches::shape(product), alpha, a, b, beta, c))
}

pub(crate) struct Call {
    compute: DataType,
    pub(crate) transposed: [bool; 2],
    pub(crate) sizes: [i32; 3],
    pub(crate) leading_dimensions: [i32; 3],
    pub(crate) strides: [i64; 3],
    pub(crate) batch: i32,
}

impl Call {
    /// Fails unless `buffers` belong to `stream` and hold the product's A, B and C.
    pub(crate) fn new(
        product: &Product,
        stream: &Stream,
        buffers: [&Buffer<u8>; 3],
    ) -> Result<Self> {
        let fits = buffers.map(Buffer::len) == product.bytes()
            && buffers.iter().all(|buffer| buffer.stream() == stream);
        ensure!(fits, "the buffers are not those of {}", product.name);
        let sizes @ [m, n, k] = product.sizes.map(|size| size as i32);
        let transposed = product.transposed;
        Ok(Self {
            compute: Types::usual(product.input).compute(),
            transposed,
            sizes,
            leading_dimensions: [
                if transposed[0] { k } else { m },
                if transposed[1] { n } else { k },
                m,
            ],
            strides: product.elements().map(|elements| elements as i64),
            batch: product.batch as i32,
        })
    }

    /// The address of a 1 of the compute type.
    pub(crate) fn one(&self) -> *const c_void {
        #[repr(C, align(16))]
        struct Number<T>([T; 2]);
        static SINGLE: Number<f32> = Number([1.0, 0.0]);
        static DOUBLE: Number<f64> = Number([1.0, 0.0]);
        static INTEGER: Number<i32> = Number([1, 0]);
        match self.compute {
            DataType::F64 | DataType::C64 => DOUBLE.0.as_ptr().cast(),
            DataType::I32 => INTEGER.0.as_ptr().cast(),
            _ => SINGLE.0.as_ptr().cast(),
        }
    }

    /// The address of a 0 of any type.
    pub(crate) fn zero(&self) -> *const c_void {
        static ZERO: u128 = 0;
        (&raw const ZERO).cast()
    }
}
