//! Matrices and vectors on the device, alone or in batches, and their views.

mod batch;
mod convert;
mod host;
mod layout;
mod matrix;
mod storage;
mod vector;

pub use batch::{Batch, Batched, MatrixDim, Single, VectorDim};
pub use convert::{AsMatrix, AsMatrixMut, AsVector, AsVectorMut};
pub(crate) use layout::Layout;
pub use layout::Order;
pub use matrix::{Matrix, MatrixBase, MatrixBatch, MatrixMut, MatrixRef};
pub use storage::{Exclusive, Storage, View};
pub use vector::{Vector, VectorBase, VectorBatch, VectorMut, VectorRef};
