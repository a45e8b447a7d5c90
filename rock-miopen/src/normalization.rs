//! Batch, layer and RMS normalisation: `(x - mean) / sqrt(variance + epsilon) * scale + bias`.

use rock_array::{IntoView, IntoViewMut};
use rock_kernels::nn::{self, Operands};

use crate::error::require;
use crate::operation::Sealed;
use crate::{Element, Operation, Over, Plan, Result, Shape, TensorMut, TensorRef};

/// Normalises each channel by a mean and a variance that are given.
#[derive(Clone, Copy, Debug, PartialEq)]
#[doc(alias = "miopenBatchNormalizationForwardInference")]
pub struct BatchNorm {
    pub(crate) epsilon: f32,
}

/// Normalises each channel by its own mean and variance in the batch, and keeps running ones.
#[derive(Clone, Copy, Debug, PartialEq)]
#[doc(alias = "miopenBatchNormalizationForwardTraining")]
pub struct BatchNormTraining {
    pub(crate) epsilon: f32,
    momentum: f32,
}

/// Normalises each pixel's channels, or each sample, by its own mean and variance.
#[derive(Clone, Copy, Debug, PartialEq)]
#[doc(alias = "miopenLayerNormForward")]
pub struct LayerNorm {
    pub(crate) over: Over,
    pub(crate) epsilon: f32,
}

/// Divides each pixel's channels, or each sample, by its own root mean square, and scales it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RmsNorm {
    pub(crate) over: Over,
    pub(crate) epsilon: f32,
}

impl RmsNorm {
    /// `epsilon` is added to each mean square.
    pub fn new(over: Over, epsilon: f32) -> Self {
        Self { over, epsilon }
    }
}

impl BatchNorm {
    /// `epsilon` is added to each variance. PyTorch's is 1e-5.
    pub fn new(epsilon: f32) -> Self {
        Self { epsilon }
    }

    /// The form for training. `momentum`, from 0 to 1, is the weight of each batch in the running
    /// statistics. PyTorch's is 0.1.
    pub fn training(self, momentum: f32) -> BatchNormTraining {
        BatchNormTraining { epsilon: self.epsilon, momentum }
    }
}

impl LayerNorm {
    /// `epsilon` is added to each variance. PyTorch's is 1e-5.
    pub fn new(over: Over, epsilon: f32) -> Self {
        Self { over, epsilon }
    }
}

fn check_epsilon(epsilon: f32) -> Result<()> {
    require!(
        epsilon.is_finite() && epsilon >= 0.0,
        InvalidInput,
        "a normalisation's epsilon is {epsilon}, and must be finite and not negative"
    );
    Ok(())
}

impl Operation for BatchNorm {}
impl Sealed for BatchNorm {
    fn describe(&self, input: Shape) -> Result<(nn::Operation, Shape)> {
        check_epsilon(self.epsilon)?;
        Ok((nn::Operation::BatchNorm { epsilon: self.epsilon, momentum: None }, input))
    }
}

impl Operation for BatchNormTraining {}
impl Sealed for BatchNormTraining {
    fn describe(&self, input: Shape) -> Result<(nn::Operation, Shape)> {
        let Self { epsilon, momentum } = *self;
        check_epsilon(epsilon)?;
        require!(
            (0.0..=1.0).contains(&momentum),
            InvalidInput,
            "a batch normalisation's momentum is {momentum}, not from 0 to 1"
        );
        require!(
            input.elements() > input.dims()[1],
            Shape,
            "training needs a variance, and each channel of the input, {input}, has one element"
        );
        Ok((nn::Operation::BatchNorm { epsilon, momentum: Some(momentum) }, input))
    }
}

impl Operation for LayerNorm {}
impl Sealed for LayerNorm {
    fn describe(&self, input: Shape) -> Result<(nn::Operation, Shape)> {
        check_epsilon(self.epsilon)?;
        Ok((nn::Operation::LayerNorm { over: self.over, epsilon: self.epsilon }, input))
    }
}

impl Operation for RmsNorm {}
impl Sealed for RmsNorm {
    fn describe(&self, input: Shape) -> Result<(nn::Operation, Shape)> {
        check_epsilon(self.epsilon)?;
        Ok((nn::Operation::RmsNorm { over: self.over, epsilon: self.epsilon }, input))
    }
}

impl<T: Element> Plan<T, BatchNorm> {
    /// Queues the normalisation. Each list has an `f32` for each channel, whatever the tensors hold.
    pub fn run<'a>(
        &self,
        input: impl Into<TensorRef<'a, T>>,
        scale: impl IntoView<'a, f32>,
        bias: impl IntoView<'a, f32>,
        mean: impl IntoView<'a, f32>,
        variance: impl IntoView<'a, f32>,
        output: impl Into<TensorMut<'a, T>>,
    ) -> Result<()> {
        let channels = self.problem.input.dims()[1];
        let scale = self.read_list("scale", scale, channels)?;
        let bias = self.read_list("bias", bias, channels)?;
        let mean = self.read_list("mean", mean, channels)?;
        let variance = self.read_list("variance", variance, channels)?;
        let [scale, bias, mean, variance] =
            [&scale, &bias, &mean, &variance].map(|it| it.address());
        let others = Operands { scale, bias, mean, variance, ..Operands::NONE };
        // SAFETY: these are the operands of a batch normalisation, and each has been checked.
        // Without a momentum it only reads the statistics.
        unsafe { self.queue_between(input.into(), output.into(), others) }
    }
}

impl<T: Element> Plan<T, BatchNormTraining> {
    /// Queues the normalisation, and moves the running statistics towards the batch's mean and its
    /// unbiased variance. Each list has an `f32` for each channel, whatever the tensors hold.
    pub fn run<'a>(
        &self,
        input: impl Into<TensorRef<'a, T>>,
        scale: impl IntoView<'a, f32>,
        bias: impl IntoView<'a, f32>,
        running_mean: impl IntoViewMut<'a, f32>,
        running_variance: impl IntoViewMut<'a, f32>,
        output: impl Into<TensorMut<'a, T>>,
    ) -> Result<()> {
        let channels = self.problem.input.dims()[1];
        let scale = self.read_list("scale", scale, channels)?;
        let bias = self.read_list("bias", bias, channels)?;
        let (scale, bias) = (scale.address(), bias.address());
        self.write_list("running mean", running_mean, channels, |mean| {
            self.write_list("running variance", running_variance, channels, |variance| {
                let others = Operands { scale, bias, mean, variance, ..Operands::NONE };
                // SAFETY: these are the operands of a batch normalisation, and each has been checked.
                unsafe { self.queue_between(input.into(), output.into(), others) }
            })
        })
    }
}

impl<T: Element> Plan<T, LayerNorm> {
    /// Queues the normalisation. `scale` and `bias` have an element for each of those that are
    /// taken together: for each channel, or for each of a sample's in the layout's order.
    pub fn run<'a>(
        &self,
        input: impl Into<TensorRef<'a, T>>,
        scale: impl IntoView<'a, T>,
        bias: impl IntoView<'a, T>,
        output: impl Into<TensorMut<'a, T>>,
    ) -> Result<()> {
        let len = members(self.problem.input, self.operation.over);
        let scale = self.read_list("scale", scale, len)?;
        let bias = self.read_list("bias", bias, len)?;
        let others = Operands { scale: scale.address(), bias: bias.address(), ..Operands::NONE };
        // SAFETY: these are the operands of a layer normalisation, and each has been checked.
        unsafe { self.queue_between(input.into(), output.into(), others) }
    }
}

impl<T: Element> Plan<T, RmsNorm> {
    /// Queues the normalisation. `scale` is as a [`LayerNorm`]'s.
    pub fn run<'a>(
        &self,
        input: impl Into<TensorRef<'a, T>>,
        scale: impl IntoView<'a, T>,
        output: impl Into<TensorMut<'a, T>>,
    ) -> Result<()> {
        let scale =
            self.read_list("scale", scale, members(self.problem.input, self.operation.over))?;
        let others = Operands { scale: scale.address(), ..Operands::NONE };
        // SAFETY: the scale is its only other operand, and has been checked.
        unsafe { self.queue_between(input.into(), output.into(), others) }
    }
}

/// How many elements are taken together.
fn members(input: Shape, over: Over) -> usize {
    let [_, channels, height, width] = input.dims();
    if over == Over::Channels { channels } else { channels * height * width }
}
