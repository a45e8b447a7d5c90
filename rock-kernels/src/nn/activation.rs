//! An activation as a kernel is given it.

use bytemuck::{Pod, Zeroable};

use super::Activation;

/// `Activation` of activation.h.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Encoded {
    kind: u32,
    parameter: f32,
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
