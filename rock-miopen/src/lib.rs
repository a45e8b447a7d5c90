//! Safe convolutions and other operations of neural networks, with or without MIOpen.
//!
//! A [`Plan`] is made once from an operation and the [`Shape`] of its input. It owns its algorithm
//! and workspace, and checks every [`Tensor`] that it is given.
//!
//! ```
//! use ndarray::Array4;
//! use rock_hip::Device;
//! use rock_miopen::{Activation, Convolution, Layout, Plan, Tensor};
//!
//! let stream = Device::best()?.stream()?;
//! let x = Tensor::upload(&stream, &Array4::<f32>::ones((1, 3, 8, 8)), Layout::Nhwc)?;
//! let w = Tensor::upload(&stream, &Array4::ones((16, 3, 3, 3)), Layout::Nhwc)?;
//!
//! let convolution = Convolution::new(w.shape()).padding([1, 1]).activation(Activation::Relu);
//! let plan = Plan::new(&stream, convolution, x.shape())?;
//! let mut y = Tensor::zeroed(&stream, plan.output_shape())?;
//! plan.run(&x, &w, &mut y)?;
//! assert_eq!(y.download()?[[0, 15, 4, 4]], 27.0);
//! # Ok::<(), rock_miopen::Error>(())
//! ```
//!
//! Each plan also has a `backward` pass. [`Attention`] needs no plan, since its lengths vary.
//!
//! Our own kernels serve every operation, on any AMD GPU and, with the feature `nvidia`, on
//! NVIDIA's. MIOpen is loaded at run time, on request. See [`Engine`].

mod attention;
mod backward;
mod cache;
mod convolution;
mod engine;
mod error;
mod miopen;
mod normalization;
mod operation;
mod plan;
mod pooling;
mod reduce;
mod tensor;
#[cfg(test)]
mod tests;
mod unary;
mod window;

pub use attention::{Attention, AttentionGradients};
pub use backward::{ConvolutionGradients, NormGradients};
pub use cache::KvCache;
pub use convolution::{Convolution, FilterGradient, InputGradient};
pub use engine::Engine;
pub use half::{bf16, f16};
pub use normalization::{BatchNorm, BatchNormTraining, LayerNorm, RmsNorm};
pub use operation::Operation;
pub use plan::Plan;
pub use pooling::Pooling;
pub use reduce::Reduce;
pub use rock_hip::{Element, Error, ErrorKind, Result};
#[doc(inline)]
pub use rock_kernels::nn::{Activation, Layout, Over, Reduction, Shape};
pub use tensor::{Tensor, TensorDim, TensorMut, TensorRef};
pub use unary::{Softmax, Unary};
