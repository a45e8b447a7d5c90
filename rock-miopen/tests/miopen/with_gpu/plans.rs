//! What a plan refuses, how it is chosen, and how long it lasts.

use ndarray::Array4;
use rock_hip::{Buffer, Stream};
use rock_miopen::*;

use crate::stream;

fn ones(stream: &Stream, dims: [usize; 4]) -> Tensor<f32> {
    Tensor::upload(stream, &Array4::ones(dims), Layout::Nhwc).unwrap()
}

#[test]
#[ignore = "needs a GPU"]
fn a_misfit_operand_is_named_and_nothing_is_written() {
    let (stream, other) = (stream(), stream());
    let [x, w, mut y] = [[1, 2, 4, 4], [3, 2, 3, 3], [1, 3, 2, 2]].map(|dims| ones(&stream, dims));
    let plan = Plan::new(&stream, Convolution::new(w.shape()), x.shape()).unwrap();
    let (two, foreign) = (Buffer::zeroed(&stream, 2).unwrap(), ones(&other, [3, 2, 3, 3]));
    for (result, words) in [
        (plan.run(&w, &w, &mut y), "input is 3×2×3×3 (NHWC), and the plan was made for 1×2×4×4"),
        (plan.run(&x, &x, &mut y), "the filter is 1×2×4×4"),
        (plan.run(&x, &w, &mut ones(&stream, [1, 3, 4, 1])), "the output is 1×3×4×1"),
        (plan.run_fused(&x, &w, Some(two.as_slice()), None, &mut y), "the bias has 2 elements"),
        (plan.run_fused(&x, &w, None, Some((&x).into()), &mut y), "the residual is 1×2×4×4"),
    ] {
        let error = result.unwrap_err();
        assert!(error.kind() == ErrorKind::Shape && error.to_string().contains(words), "{error}");
    }
    assert_eq!(plan.run(&x, &foreign, &mut y).unwrap_err().kind(), ErrorKind::WrongStream);

    let norm = Plan::new(&stream, LayerNorm::new(Over::Sample, 1e-5), x.shape()).unwrap();
    let error = norm.run(&x, &two, &two, &mut ones(&stream, [1, 2, 4, 4])).unwrap_err();
    assert!(error.to_string().contains("the scale has 2 elements, and the plan needs 32"));
    assert_eq!(y.download().unwrap(), Array4::<f32>::ones((1, 3, 2, 2)));
}

#[test]
#[ignore = "needs a GPU"]
fn our_kernels_serve_by_default() {
    let (stream, shape) = (stream(), Shape::new([1, 2, 3, 3], Layout::Nchw));
    let convolution = Convolution::new(shape);
    let forward = Plan::<f32, _>::new(&stream, convolution, shape).unwrap();
    let backward = Plan::<f32, _>::new(&stream, convolution.input_gradient(), shape).unwrap();
    assert_eq!([forward.engine(), backward.engine()], [Engine::Kernels; 2]);
}

#[test]
#[ignore = "needs a GPU"]
fn a_wide_3_by_3_layer_takes_winograds_method_unless_that_is_ruled_out() {
    let stream = rock_hip::Device::best().unwrap().stream().unwrap();
    let [input, filter] =
        [[32, 128, 28, 28], [128, 128, 3, 3]].map(|it| Shape::new(it, Layout::Nhwc));
    let convolution = Convolution::new(filter).padding([1, 1]);
    let takes_it =
        |it| Plan::<f32, _>::new(&stream, it, input).unwrap().algorithm().contains("winograd");
    assert_eq!([convolution, convolution.without_winograd()].map(takes_it), [true, false]);
}
