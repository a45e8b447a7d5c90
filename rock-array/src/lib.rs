//! Strided N-dimensional arrays in GPU memory, which every rock crate takes.
//!
//! ```
//! use ndarray::array;
//! use rock_array::{Array, s};
//!
//! let stream = rock_hip::Device::best()?.stream()?;
//! let a = Array::upload(&stream, &array![[1, 2, 3], [4, 5, 6]])?;
//! let corners = a.slice(s![.., ..;-2])?.t();
//! assert_eq!(corners.download()?, array![[3, 6], [1, 4]]);
//! assert_eq!(corners.to_owned()?.reshape(4)?.download()?, array![3, 6, 1, 4]);
//! # Ok::<(), rock_array::Error>(())
//! ```
//!
//! | owns its memory | reads | writes | has |
//! |---|---|---|---|
//! | [`Array`] | [`ArrayView`] | [`ArrayViewMut`] | any axes, with ndarray's [`Dimension`] types |
//! | [`Matrix`] | [`MatrixRef`] | [`MatrixMut`] | rows and columns, and items if it is a [`Batch`] |
//! | [`Vector`] | [`VectorRef`] | [`VectorMut`] | elements, and items if it is a batch |
//!
//! Matrices and vectors are arrays with named axes, and `From` converts views both ways with no
//! copy. A function that takes [`IntoView`], [`AsMatrix`] or [`AsVector`] needs no conversion.
//!
//! Operators, and the methods of [`Elementwise`], [`Reductions`] and [`AlongAxis`], make a lazy
//! [`Expr`] of any of them. The [`prelude`] imports those traits.

mod argument;
mod array;
mod convert;
mod copy;
mod expr;
mod host;
mod layout;
mod matrix;
mod packed;
mod storage;
mod view;

pub use argument::Strided;
pub use array::{Array, ArrayBase, ArrayView, ArrayViewMut};
pub use convert::{IntoView, IntoViewMut};
pub use expr::{
    AlongAxis, Assign, Axes, AxisIndex, Bits, Bool, Clamped, Elementwise, Expr, Indices, Integer,
    IntoExpr, Keep, Number, Operand, Ordered, Reductions, Term, Value, concatenate, stack,
};
pub use matrix::{
    AsMatrix, AsMatrixMut, AsVector, AsVectorMut, Batch, Batched, Matrix, MatrixBase, MatrixBatch,
    MatrixDim, MatrixMut, MatrixRef, Order, Single, Vector, VectorBase, VectorBatch, VectorDim,
    VectorMut, VectorRef,
};
pub use ndarray::{Axis, DimMax, Dimension, Ix0, Ix1, Ix2, Ix3, Ix4, Ix5, Ix6, IxDyn, NewAxis, s};
pub use packed::Packed;
pub use rock_hip::{Element, Error, ErrorKind, Field, Float, Pod, Result};
pub use storage::{Exclusive, Storage, View};

/// The traits that give arrays their methods, and the names that most programs use.
pub mod prelude {
    pub use crate::{
        AlongAxis, Array, Axis, Bool, Clamped, Elementwise, Expr, IntoExpr, Keep, NewAxis,
        Reductions, s,
    };
}

#[cold]
fn shape_error(message: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Shape, message)
}
