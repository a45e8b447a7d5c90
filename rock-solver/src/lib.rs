//! Factorisations, least squares, singular values and eigenproblems on AMD GPUs.
//!
//! A [`Solver`] turns the matrices of [`rock_blas`] into values that solve, invert and give their
//! factors. Every method serves `f32`, `f64`, `Complex32` and `Complex64`, either memory order, any
//! view, and batches.
//!
//! ```
#![doc = include_str!("../examples/quickstart.rs")]
//! ```
//!
//! | the matrix is | factor it with | to get |
//! |---|---|---|
//! | square | [`Solver::lu`] | [`Lu`] |
//! | positive definite | [`Solver::cholesky`] | [`Cholesky`] |
//! | symmetric or Hermitian | [`Solver::ldl`], [`Solver::eigh`] | [`Ldl`], [`Eigen`] |
//! | of any shape and full rank | [`Solver::qr`] | [`Qr`] |
//! | of any shape and rank | [`Solver::svd`] | [`Svd`] |
//!
//! # Reading the signatures
//!
//! `B` is [`Single`](rock_blas::Single) or [`Batched`](rock_blas::Batched). For a single matrix,
//! `B::Host<X>` and `B::Device<X>` are just `X`, and a [`Failure`] is the call's error. For a batch
//! they carry each item's failure beside the other items' results: see [`Items`].
//!
//! # Memory and waiting
//!
//! A matrix that is passed by value and is column-major is factored where it lies, unless a graph
//! uses it. Anything else is copied first, and left as it was. Factoring waits for the stream, to learn whether it worked,
//! and so does each method that returns numbers to the host. Solving only queues work.
//!
//! A right-hand side that is overwritten cannot also be read.

mod cholesky;
mod eigen;
mod error;
mod items;
mod kernels;
mod ldl;
mod lu;
mod norm;
mod outcome;
mod patched;
mod product;
mod qr;
mod rhs;
mod routines;
mod screen;
mod shape;
mod solver;
mod stock;
mod svd;
mod view;

pub use cholesky::Cholesky;
pub use eigen::Eigen;
pub use items::{Items, Partial};
pub use ldl::Ldl;
pub use lu::Lu;
pub use norm::Norm;
pub use qr::Qr;
pub use rhs::Rhs;
pub use rock_hip::{Error, ErrorKind, Failure, Result};
pub use solver::Solver;
pub use svd::Svd;
