//! Trains a small convolutional network to tell which of four ways a line runs through a noisy picture.

use fastrand::Rng;
use ndarray::{Array1, Array4};
use rock_array::prelude::*;
use rock_array::{Ix1, Ix4};
use rock_hip::{Device, Stream};
use rock_miopen::{
    Activation, Convolution, Layout, Over, Plan, Pooling, Result, Shape, Softmax, Tensor,
};

const BATCH: usize = 32;
const SIDE: usize = 10;
const CLASSES: usize = 4;
const RATE: f32 = 0.3;

/// New pictures, and their classes.
fn batch(stream: &Stream, rng: &mut Rng) -> Result<(Tensor<f32>, Array<usize, Ix4>)> {
    let classes = Array1::from_shape_simple_fn(BATCH, || rng.usize(..CLASSES));
    let through = Array1::from_shape_simple_fn(BATCH, || [rng.i32(3..7), rng.i32(3..7)]);
    let pictures = Array4::from_shape_fn((BATCH, 1, SIDE, SIDE), |(item, _, y, x)| {
        let (y, x) = (y as i32 - through[item][0], x as i32 - through[item][1]);
        f32::from([y, x, y - x, y + x][classes[item]] == 0) + 0.6 * rng.f32() - 0.3
    });
    let classes = Array::upload(stream, &classes)?.reshape((BATCH, 1, 1, 1))?;
    Ok((Tensor::upload(stream, &pictures, Layout::Nchw)?, classes))
}

/// A convolution with its parameters.
struct Layer {
    plan: Plan<f32, Convolution>,
    filter: Tensor<f32>,
    bias: Array<f32, Ix1>,
}

impl Layer {
    fn new(
        stream: &Stream,
        input: Shape,
        dims: [usize; 4],
        activation: Activation,
        rng: &mut Rng,
    ) -> Result<Self> {
        let spread = (dims[1..].iter().product::<usize>() as f32).sqrt().recip();
        let filter = Array4::from_shape_simple_fn(dims, || spread * (2.0 * rng.f32() - 1.0));
        let filter = Tensor::upload(stream, &filter, Layout::Nchw)?;
        let plan =
            Plan::new(stream, Convolution::new(filter.shape()).activation(activation), input)?;
        Ok(Self { plan, filter, bias: Array::zeros(stream, dims[0])? })
    }

    fn forward(&self, x: &Tensor<f32>) -> Result<Tensor<f32>> {
        let mut y = Tensor::zeroed(self.plan.stream(), self.plan.output_shape())?;
        self.plan.run_fused(x, &self.filter, Some(self.bias.as_memory()), None, &mut y)?;
        Ok(y)
    }

    /// Takes a step of gradient descent, and returns the gradient at the input.
    fn learn(&mut self, x: &Tensor<f32>, dy: &Tensor<f32>) -> Result<Tensor<f32>> {
        let gradients =
            self.plan.backward(x, &self.filter, Some(self.bias.as_memory()), None, dy)?;
        self.filter.view_mut().update(|filter| filter - RATE * gradients.filter.view())?;
        self.bias.update(|bias| bias - RATE * &gradients.bias)?;
        Ok(gradients.input)
    }
}

pub(crate) fn main() -> Result<()> {
    let (stream, rng) = (&Device::best()?.stream()?, &mut Rng::with_seed(1));
    let input = Shape::new([BATCH, 1, SIDE, SIDE], Layout::Nchw);
    let mut edges = Layer::new(stream, input, [8, 1, 3, 3], Activation::Relu, rng)?;
    let pooling = Plan::new(stream, Pooling::max([4, 4]), edges.plan.output_shape())?;
    let mut head =
        Layer::new(stream, pooling.output_shape(), [CLASSES, 8, 2, 2], Activation::Identity, rng)?;
    let softmax = Plan::new(stream, Softmax::log(Over::Channels), head.plan.output_shape())?;

    let mut accuracy = 0.0;
    for step in 0..=60 {
        let (pictures, classes) = batch(stream, rng)?;
        let features = edges.forward(&pictures)?;
        let pooled = pooling.apply(&features)?;
        let logits = head.forward(&pooled)?;
        if step % 10 == 0 {
            let loss = (-softmax.apply(&logits)?.take_along_axis(1, &classes).mean()).item()?;
            accuracy = logits.argmax_axis(Keep(1)).equal(&classes).mean().item()?;
            println!(
                "step {step:2}: loss {loss:.3}, {:.0}% right on new pictures",
                100.0 * accuracy
            );
        }

        let is_right = Expr::indices(stream, CLASSES).reshape((1, CLASSES, 1, 1)).equal(&classes);
        let gradient = (is_right.cast::<f32>() / -(BATCH as f32)).eval()?;
        let gradient = head.learn(&pooled, &softmax.backward(&logits, &gradient)?)?;
        edges.learn(&pictures, &pooling.backward(&features, &gradient)?)?;
    }
    assert!(accuracy > 0.9, "the network has not learnt");
    Ok(())
}
