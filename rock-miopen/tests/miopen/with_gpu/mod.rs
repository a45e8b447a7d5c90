//! Our own kernels, and what a plan checks on either engine.

mod attention;
mod graphs;
mod plans;
mod tensors;
#[path = "../../../examples/train.rs"]
mod train;
mod values;

use rock_miopen::Engine;

use crate::sweep::{convolution, gradients, normalization, run, unary};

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

#[test]
#[ignore = "needs a GPU"]
fn rms_norms_match_the_reference() {
    run(Engine::Kernels, normalization::RMS);
}

#[test]
#[ignore = "needs a GPU"]
fn convolutions_gradients_match_the_reference() {
    run(Engine::Kernels, convolution::BACKWARD);
}

#[test]
#[ignore = "needs a GPU"]
fn gradients_agree_with_finite_differences() {
    run(Engine::Kernels, gradients::ALL);
}

#[test]
#[ignore = "needs a GPU"]
fn the_example_learns() {
    train::main().unwrap();
}
