//! A tuned matrix product for AMD GPUs, in portable HIP.
//!
//! Matrices are column-major, as in BLAS. A [`Shape`] describes a product or a batch of them, and
//! an [`Engine`] computes it on buffers of any [`Element`]. A [`Gemm`] is a product on pointers,
//! whose [`Types`] are chosen at run time.
//!
//! ```
//! use rock_hip::{Buffer, Device};
//! use rock_kernels::{Engine, Op, Shape};
//!
//! let stream = Device::best()?.stream()?;
//! let a = Buffer::upload(&stream, &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0])?; // 3 by 2
//! let b = Buffer::upload(&stream, &[1.0, 1.0, 1.0])?;
//! let mut c = Buffer::zeroed(&stream, 2)?;
//! let shape = Shape::new(Op::Transpose, Op::None, 2, 1, 3);
//! Engine::new(&stream)?.gemm::<f32, f32>(&shape, 1.0, &a, &b, 0.0, &mut c)?;
//! assert_eq!(c.download()?, [6.0, 15.0]);
//! # Ok::<(), rock_kernels::Error>(())
//! ```
//!
//! # What a product guarantees
//!
//! - With alpha or k equal to 0, A and B are not read. With beta equal to 0, C is not read.
//! - Nothing outside the matrices is read or written, whatever their alignment.
//! - The same call on the same device gives the same bits, in a graph too: no kernel uses atomics.
//!   A call is the same if its matrices are aligned alike, up to 128 bytes, and its scalars are in
//!   the same kind of memory. Only if memory for a workspace is short does [`Gemm::queue`] add in another order.
//! - Sums are kept in the compute type or a wider one, and integers wrap. A target's dot and matrix
//!   instructions round as that target has them.
//!
//! # Where the kernels come from
//!
//! A kernel is compiled when a device first needs it, which takes about a second, and is then kept
//! in rock's cache on disk. With the feature `source`, all but the fused ones are compiled into the
//! crate, for the targets in `ROCK_GFX`.
//! The feature `nvidia` adds NVIDIA's GPUs.
//!
//! Each product gets the kernel that a model of the device expects to be fastest. `rock tune`
//! replaces the model's costs with measured ones.
//!
//! What this documentation does not show serves rock's other crates, and may change in any release.

mod activation;
mod arguments;
mod catalog;
mod divisor;
mod engine;
mod estimate;
mod gemm;
pub mod hook;
mod launch;
mod loaded;
mod modelled;
#[doc(hidden)]
pub mod nn;
mod plan;
mod schedule;
mod shape;
#[cfg(test)]
mod tests;
#[doc(hidden)]
pub mod tune;
mod tuning;
mod types;
mod workspace;

pub use activation::Activation;
pub use engine::Engine;
pub use gemm::{Gemm, Matrices, Scalar};
pub use rock_hip::{DataType, Element, Error, ErrorKind, Result};
pub use shape::{Op, Shape};
pub use types::{Types, Value};

#[cold]
fn cannot_multiply(kind: ErrorKind, reason: impl std::fmt::Display) -> Error {
    let advice =
        if kind == ErrorKind::TooLarge { "; split the product into smaller ones" } else { "" };
    Error::new(kind, format_args!("cannot multiply: {reason}{advice}"))
}
