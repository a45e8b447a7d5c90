//! Plans in a graph.

use ndarray::Array4;
use rock_hip::{Device, Stream};
use rock_miopen::*;

fn ones(stream: &Stream, dims: [usize; 4]) -> Tensor<f32> {
    Tensor::upload(stream, &Array4::ones(dims), Layout::Nhwc).unwrap()
}

#[test]
#[ignore = "needs a GPU"]
fn a_graph_outlives_its_plans_and_frozen_weights_serve_another_stream() {
    let [loader, stream] = [(); 2].map(|()| Device::best().unwrap().stream().unwrap());
    let filter = Shape::new([4, 512, 3, 3], Layout::Nhwc);
    let weights = ones(&loader, filter.dims()).into_buffer().freeze().unwrap();
    let (mut x, mut y) = (ones(&stream, [1, 512, 3, 3]), ones(&stream, [1, 4, 1, 1]));
    let ours = Engine::Kernels;
    let plan = Plan::with_engine(&stream, Convolution::new(filter), x.shape(), ours).unwrap();
    let sum = Plan::with_engine(&stream, Reduce::new(Reduction::Sum, 0..4), y.shape(), ours);
    let (sum, w) = (sum.unwrap(), TensorRef::new(weights.on(&stream).unwrap(), filter).unwrap());

    let (graph, total) = stream
        .capture_with(|| {
            plan.run(&x, w, &mut y).unwrap();
            let total = sum.apply(&y).unwrap();
            let refused = Plan::<f32, _>::new(&stream, Activation::Relu, filter).unwrap_err();
            assert_eq!(refused.kind(), ErrorKind::Capturing);
            Ok(total)
        })
        .unwrap();
    drop((plan, sum, y));

    for value in [1.0, -2.0] {
        x.copy_from_array(&Array4::from_elem((1, 512, 3, 3), value)).unwrap();
        graph.replay().unwrap();
        assert_eq!(total.download().unwrap()[[0; 4]], value * filter.elements() as f32);
    }
}
