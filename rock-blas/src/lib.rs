//! Safe dense linear algebra on AMD GPUs: all of BLAS, at home with ndarray.
//!
//! ```
//! use ndarray::array;
//! use rock_blas::{Blas, Matrix};
//! use rock_hip::Device;
//!
//! let stream = Device::best()?.stream()?;
//! let blas = Blas::new(&stream)?;
//! let a = Matrix::upload(&stream, &array![[1.0f32, 2.0], [3.0, 4.0], [5.0, 6.0]])?;
//! let gram = blas.matmul(a.t(), &a)?;
//! assert_eq!(gram.download()?, array![[35.0, 44.0], [44.0, 56.0]]);
//! # Ok::<(), rock_blas::Error>(())
//! ```
//!
//! The routines are methods of [`Blas`], under their BLAS names without the type's letter. Sizes,
//! strides and transposes are no arguments: they belong to a [`Matrix`], a [`Vector`] or a view of
//! one, which may lie in either [`Order`]. Every routine also takes a [`Batch`].
//!
//! An output cannot overlap an input.
//!
//! Nor can it hold a scalar of the same call.
//!
//! To use one part of a matrix to update another, split it:
//!
//! ```
//! # fn update(blas: &rock_blas::Blas, mut a: rock_blas::Matrix<f32>) -> rock_blas::Result<()> {
//! let (top, bottom) = a.view_mut().split_at_row(1)?;
//! blas.axpy(-2.0, top.row(0)?, bottom.row(0)?)
//! # }
//! ```

mod backend;
mod blas;
mod call;
mod flags;
mod handle;
mod layout;
mod level1;
mod level2;
mod level3;
mod operand;
mod scalar;
mod stock;
mod symbols;
mod symmetry;
mod tensile;

pub use backend::GemmBackend;
pub use blas::Blas;
pub use flags::{Diagonal, Op, Side, Triangle};
pub use half::{bf16, f16};
pub use level1::{Givens, ModifiedGivens};
pub use level3::{ArrayRank, Factor, MatrixRank, Product};
pub use num_complex::{Complex32, Complex64};
pub use rock_array::{
    AsMatrix, AsMatrixMut, AsVector, AsVectorMut, Batch, Batched, Exclusive, Matrix, MatrixBase,
    MatrixBatch, MatrixDim, MatrixMut, MatrixRef, Order, Single, Storage, Vector, VectorBase,
    VectorBatch, VectorDim, VectorMut, VectorRef, View,
};
pub use rock_hip::{DataType, Element, Error, ErrorKind, Field, Float, Real, Result};
pub use scalar::Scalar;

#[cold]
fn shape_error(message: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Shape, message)
}
