//! Our own kernels, and what a plan checks on either engine.

mod graphs;
mod plans;
mod tensors;
mod values;

use rock_miopen::Engine;

use crate::sweep::{convolution, normalization, run, unary};

#[test]
#[ignore = "needs a GPU"]
fn convolutions_match_the_reference() {
    run(Engine::Kernels, convolution::FORWARD);
}

#[test]
#[ignore = "needs a GPU"]
fn poolings_match_the_reference() {
    run(Engine::Kernels, unary::POOLING);
}

#[test]
#[ignore = "needs a GPU"]
fn activations_match_the_reference() {
    run(Engine::Kernels, unary::ACTIVATION);
}

#[test]
#[ignore = "needs a GPU"]
fn softmaxes_match_the_reference() {
    run(Engine::Kernels, unary::SOFTMAX);
}

#[test]
#[ignore = "needs a GPU"]
fn reductions_match_the_reference() {
    run(Engine::Kernels, unary::REDUCTION);
}

#[test]
#[ignore = "needs a GPU"]
fn batch_norms_match_the_reference() {
    run(Engine::Kernels, normalization::BATCH);
}

#[test]
#[ignore = "needs a GPU"]
fn batch_norms_in_training_match_the_reference() {
    run(Engine::Kernels, normalization::TRAINING);
}

#[test]
#[ignore = "needs a GPU"]
fn layer_norms_match_the_reference() {
    run(Engine::Kernels, normalization::LAYER);
}
