//! The sweep through MIOpen, with the backward passes.

use rock_miopen::{Activation, BatchNorm, Engine, LayerNorm, Layout, Over, Plan, Shape};

use crate::sweep::{convolution, normalization, run, unary};

#[test]
#[ignore = "needs MIOpen"]
fn convolutions_match_the_reference() {
    run(Engine::Miopen, convolution::FORWARD);
}

#[test]
#[ignore = "needs MIOpen"]
fn gradients_match_the_reference() {
    assert_eq!(run(Engine::Miopen, convolution::BACKWARD), 0);
}

#[test]
#[ignore = "needs MIOpen"]
fn poolings_match_the_reference() {
    run(Engine::Miopen, unary::POOLING);
}

#[test]
#[ignore = "needs MIOpen"]
fn activations_match_the_reference() {
    run(Engine::Miopen, unary::ACTIVATION);
}

#[test]
#[ignore = "needs MIOpen"]
fn softmaxes_match_the_reference() {
    run(Engine::Miopen, unary::SOFTMAX);
}

#[test]
#[ignore = "needs MIOpen"]
fn reductions_match_the_reference() {
    run(Engine::Miopen, unary::REDUCTION);
}

#[test]
#[ignore = "needs MIOpen"]
fn batch_norms_match_the_reference() {
    run(Engine::Miopen, normalization::BATCH);
}

#[test]
#[ignore = "needs MIOpen"]
fn batch_norms_in_training_match_the_reference() {
    run(Engine::Miopen, normalization::TRAINING);
}

#[test]
#[ignore = "needs MIOpen"]
fn layer_norms_match_the_reference() {
    run(Engine::Miopen, normalization::LAYER);
}

#[test]
#[ignore = "needs MIOpen"]
fn installing_miopen_does_not_change_the_default() {
    let (stream, shape) = (crate::stream(), Shape::new([2, 4, 4, 4], Layout::Nchw));
    let engines = [
        Plan::<f32, _>::new(&stream, Activation::Tanh, shape).map(|plan| plan.engine()),
        Plan::<f32, _>::new(&stream, LayerNorm::new(Over::Sample, 1e-5), shape)
            .map(|plan| plan.engine()),
        Plan::<f32, _>::new(&stream, BatchNorm::new(1e-5).training(0.1), shape)
            .map(|plan| plan.engine()),
    ];
    assert_eq!(engines.map(Result::unwrap), [Engine::Kernels; 3]);
}
