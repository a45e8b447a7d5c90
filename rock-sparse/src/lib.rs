//! Safe sparse matrices on AMD GPUs, over rocSPARSE.
//!
//! A [`Csr`] or a [`Coo`] is checked once, when it is made, and its indices never change. [`Sparse`]
//! multiplies, converts and factors them. Dense operands are rock-array's vectors and matrices.
//!
//! ```no_run
//! use rock_array::Array;
//! use rock_hip::Device;
//! use rock_sparse::{Csr, Sparse};
//!
//! let stream = Device::best()?.stream()?;
//! let sparse = Sparse::new(&stream)?;
//! let a = Csr::from_triplets(&stream, (2, 2), [(0, 0, 4.0), (1, 1, 3.0), (1, 0, 1.0), (0, 1, 1.0)])?;
//! let b = sparse.matmul(&a, &Array::<f64, _>::ones(&stream, 2)?)?;
//! let x = sparse.incomplete_cholesky(&a)?.solve(&b)?;
//! # Ok::<(), rock_sparse::Error>(())
//! ```
//!
//! rocSPARSE is loaded at run time; without it, [`Sparse::new`] is an [`Error`] that says where it
//! looked.

mod convert;
mod coo;
mod csr;
mod dense;
mod factor;
mod handle;
mod host;
mod product;
#[cfg(feature = "sprs")]
mod sprs;
mod triangular;

pub use coo::Coo;
pub use csr::Csr;
pub use factor::Incomplete;
pub use handle::Sparse;
pub use host::{Index, MAX_ENTRIES, MAX_SIDE};
pub use product::SparseRef;
pub use rock_blas::{Complex32, Complex64, Diagonal, Triangle};
pub use rock_hip::{Error, ErrorKind, Failure, Field, Result};
pub use triangular::Triangular;
