//! What operations accept and refuse, which needs no device.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::*;

fn nchw(dims: [usize; 4]) -> Shape {
    Shape::new(dims, Layout::Nchw)
}

#[track_caller]
fn refused(operation: impl Operation, input: [usize; 4], kind: ErrorKind, words: &str) {
    let error = operation.output_shape(nchw(input)).unwrap_err();
    assert_eq!(error.kind(), kind, "{error}");
    assert!(error.to_string().contains(words), "{error}");
}

#[test]
fn outputs_have_the_shapes_of_resnets_first_layers() {
    let stem = Convolution::new(nchw([64, 3, 7, 7])).stride([2, 2]).padding([3, 3]);
    let picture = nchw([8, 3, 224, 224]);
    let features = stem.output_shape(picture).unwrap();
    assert_eq!(features, nchw([8, 64, 112, 112]));
    let pooling = Pooling::max([3, 3]).stride([2, 2]).padding([1, 1]);
    assert_eq!(pooling.output_shape(features).unwrap(), nchw([8, 64, 56, 56]));
    assert_eq!(Pooling::average([2, 3]).output_shape(features).unwrap(), nchw([8, 64, 56, 37]));
    assert_eq!(stem.input_gradient().output_shape(picture).unwrap(), picture);
    assert_eq!(stem.filter_gradient().output_shape(picture).unwrap(), nchw([64, 3, 7, 7]));
    let mean = Reduce::new(Reduction::Mean, [3, 2]);
    assert_eq!(mean.output_shape(features).unwrap(), nchw([8, 64, 1, 1]));
}

#[test]
fn a_filter_must_fit_the_inputs_channels_and_layout() {
    let filter = |dims| Convolution::new(nchw(dims));
    let (input, shape) = ([1, 6, 5, 5], ErrorKind::Shape);
    refused(filter([8, 2, 3, 3]).groups(4), input, shape, "4 groups do not divide the 6 channels");
    refused(filter([8, 2, 3, 3]).groups(3), input, shape, "do not divide the 8 output channels");
    refused(filter([8, 6, 3, 3]).groups(2), input, shape, "is for 6 channels in each group");
    refused(filter([8, 3, 3, 3]), input, shape, "8×3×3×3 (NCHW)");
    refused(filter([8, 6, 3, 3]).groups(0), input, ErrorKind::InvalidInput, "at least one group");
    refused(filter([0, 6, 3, 3]), input, shape, "the filter is 0×6×3×3 (NCHW), and has no");
    refused(Convolution::new(Shape::new([8, 6, 3, 3], Layout::Nhwc)), input, shape, "layout");
}

#[test]
fn a_window_may_be_as_large_as_its_padded_input_and_no_larger() {
    let wide = Convolution::new(nchw([1, 1, 3, 4])).padding([0, 1]).dilation([1, 2]);
    assert_eq!(wide.output_shape(nchw([1, 1, 3, 5])).unwrap(), nchw([1; 4]));
    refused(wide, [1, 1, 3, 4], ErrorKind::Shape, "it spans 7 of the width");
    refused(wide, [1, 1, 2, 5], ErrorKind::Shape, "the filter is larger than its padded input");
    refused(Pooling::max([4, 1]), [1, 1, 3, 3], ErrorKind::Shape, "the window is larger");
}

#[test]
fn a_setting_out_of_its_range_is_named() {
    let (input, setting) = ([2, 1, 4, 4], ErrorKind::InvalidInput);
    let point = Convolution::new(nchw([1; 4]));
    refused(point.stride([1, 0]), input, setting, "stride along the width is 0");
    refused(point.dilation([0, 1]), input, setting, "dilation along the height is 0");
    refused(point.activation(Activation::Elu(f32::NAN)), input, setting, "finite");
    refused(Activation::ClippedRelu(-1.0), input, setting, "ceiling");
    refused(Pooling::max([0, 1]), input, setting, "size along the height is 0");
    refused(Pooling::max([3, 3]).padding([1, 2]), input, setting, "at most half");
    refused(BatchNorm::new(-1e-5), input, setting, "epsilon");
    refused(LayerNorm::new(Over::Sample, f32::NAN), input, setting, "epsilon");
    refused(BatchNorm::new(1e-5).training(1.5), input, setting, "momentum");
    refused(Reduce::new(Reduction::Sum, []), input, setting, "no axis");
    refused(Reduce::new(Reduction::Sum, [4]), input, setting, "no axis 4");
    refused(Reduce::new(Reduction::Sum, [1, 2, 1]), input, setting, "axis 1 twice");
    refused(BatchNorm::new(1e-5).training(0.1), [1, 3, 1, 1], ErrorKind::Shape, "one element");
    let fused = point.activation(Activation::Relu);
    refused(fused.filter_gradient(), input, ErrorKind::Unsupported, "fused with Relu");
}

#[test]
fn tensors_end_at_31_bits() {
    let most = i32::MAX as usize;
    assert!(Activation::Relu.output_shape(nchw([1, 1, 1, most])).is_ok());
    refused(Activation::Relu, [1, 2, 1 << 15, 1 << 15], ErrorKind::TooLarge, "the input");
    refused(Activation::Relu, [usize::MAX, 2, 1, 0], ErrorKind::Shape, "no elements");
    let widening = Convolution::new(nchw([2, 1, 1, 1]));
    refused(widening, [1, 1, 1, most], ErrorKind::TooLarge, "the output");
    refused(widening.padding([0, 1]), [1, 1, 1, most], ErrorKind::TooLarge, "padding");
}

fn number() -> impl Strategy<Value = usize> + Clone {
    let edges = vec![0, 1 << 15, i32::MAX as usize, 1 << 31, 1 << 32, usize::MAX / 2, usize::MAX];
    prop_oneof![12 => 1..6usize, 1 => prop::sample::select(edges)]
}

proptest! {
    #![proptest_config(Config {
        cases: 4096,
        rng_seed: RngSeed::Fixed(8),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn the_last_window_of_an_accepted_convolution_is_the_last_that_fits(
        picture in [number(), number()],
        size in [number(), number()],
        stride in [number(), number()],
        padding in [number(), number()],
        dilation in [number(), number()],
    ) {
        let filter = Convolution::new(nchw([1, 1, size[0], size[1]]));
        let convolution = filter.stride(stride).padding(padding).dilation(dilation);
        if let Ok(output) = convolution.output_shape(nchw([1, 1, picture[0], picture[1]])) {
            for axis in 0..2 {
                let [length, size, stride, padding, dilation] =
                    [picture, size, stride, padding, dilation].map(|pair| pair[axis] as u128);
                let end = |window: u128| window * stride + (size - 1) * dilation + 1;
                let (count, padded) = (output.dims()[2 + axis] as u128, length + 2 * padding);
                prop_assert!(end(count - 1) <= padded && padded < end(count));
                prop_assert!(padded <= i32::MAX as u128);
            }
        }
    }
}
