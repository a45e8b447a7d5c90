//! The functions that kernels apply to each element.

use bytemuck::{Pod, Zeroable};

/// A function of each element.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Activation {
    /// `x`.
    Identity,
    /// `max(x, 0)`.
    Relu,
    /// `x` above zero, and otherwise `x` times this slope.
    LeakyRelu(f32),
    /// `x`, kept between zero and this ceiling.
    ClippedRelu(f32),
    /// `x` above zero, and otherwise `exp(x) - 1` times this scale.
    Elu(f32),
    /// `1 / (1 + exp(-x))`.
    Sigmoid,
    /// The hyperbolic tangent.
    Tanh,
    /// `x` times its sigmoid.
    Silu,
    /// `x` times the standard normal distribution function at `x`.
    Gelu,
    /// GPT-2's approximation of that, `x (1 + tanh(√(2/π) (x + 0.044715 x³))) / 2`.
    GeluTanh,
}

/// `Activation` of activation.h.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Encoded {
    pub(crate) kind: u32,
    pub(crate) parameter: f32,
}

impl From<Activation> for Encoded {
    fn from(activation: Activation) -> Self {
        let (kind, parameter) = match activation {
            Activation::Identity => (0, 0.0),
            Activation::Relu => (1, 0.0),
            Activation::LeakyRelu(slope) => (2, slope),
            Activation::ClippedRelu(ceiling) => (3, ceiling),
            Activation::Elu(scale) => (4, scale),
            Activation::Sigmoid => (5, 0.0),
            Activation::Tanh => (6, 0.0),
            Activation::Silu => (7, 0.0),
            Activation::Gelu => (8, 0.0),
            Activation::GeluTanh => (9, 0.0),
        };
        Self { kind, parameter }
    }
}
