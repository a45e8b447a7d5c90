//! Convolutions and their two gradients.

use rock_hip::Slice;
use rock_kernels::nn::{self, Operands, Window};

use crate::error::require;
use crate::operation::Sealed;
use crate::plan::Input;
use crate::tensor::check_shape;
use crate::unary::check_activation;
use crate::window::slide;
use crate::{Activation, Element, Operation, Plan, Result, Shape, TensorMut, TensorRef};

/// A two-dimensional convolution as PyTorch's `conv2d` has it: the filter is not mirrored.
///
/// Each pair of numbers is for the height and the width.
#[derive(Clone, Copy, Debug, PartialEq)]
#[doc(alias = "conv2d", alias = "miopenConvolutionForward")]
#[must_use]
pub struct Convolution {
    inner: nn::Convolution,
    pub(crate) activation: Activation,
}

/// The gradient of a loss with respect to a convolution's input, which is also a transposed convolution.
#[derive(Clone, Copy, Debug, PartialEq)]
#[doc(alias = "conv_transpose2d", alias = "miopenConvolutionBackwardData")]
pub struct InputGradient(Convolution);

/// The gradient of a loss with respect to a convolution's filter.
#[derive(Clone, Copy, Debug, PartialEq)]
#[doc(alias = "miopenConvolutionBackwardWeights")]
pub struct FilterGradient(Convolution);

impl Convolution {
    /// A convolution with a filter of `[outputs, inputs / groups, height, width]`, in the layout of
    /// the input. It has one group, a stride and a dilation of 1, and no padding.
    pub fn new(filter: Shape) -> Self {
        let [_, _, height, width] = filter.dims();
        let window =
            Window { size: [height, width], stride: [1; 2], padding: [0; 2], dilation: [1; 2] };
        let inner = nn::Convolution { filter, window, groups: 1, allows_winograd: true };
        Self { inner, activation: Activation::Identity }
    }

    /// How far the filter moves between outputs.
    pub fn stride(mut self, stride: [usize; 2]) -> Self {
        self.inner.window.stride = stride;
        self
    }

    /// The zero padding on each side of the input.
    pub fn padding(mut self, padding: [usize; 2]) -> Self {
        self.inner.window.padding = padding;
        self
    }

    /// The distance in the input between the filter's elements.
    pub fn dilation(mut self, dilation: [usize; 2]) -> Self {
        self.inner.window.dilation = dilation;
        self
    }

    /// Splits the channels into independent groups. With as many as the input has
    /// channels, the convolution is depthwise.
    pub fn groups(mut self, groups: usize) -> Self {
        self.inner.groups = groups;
        self
    }

    /// What is applied last, after the bias and the residual of [`Plan::run_fused`].
    pub fn activation(mut self, activation: Activation) -> Self {
        self.activation = activation;
        self
    }

    /// Rules out Winograd's method in the forward pass, so that an output's rounding error depends
    /// only on its own window. Sums of small whole numbers are then exact.
    pub fn without_winograd(mut self) -> Self {
        self.inner.allows_winograd = false;
        self
    }

    /// The backward pass to the input. Its plan is made with the shape of the forward input.
    pub fn input_gradient(self) -> InputGradient {
        InputGradient(self)
    }

    /// The backward pass to the filter. Its plan is made with the shape of the forward input.
    pub fn filter_gradient(self) -> FilterGradient {
        FilterGradient(self)
    }

    fn output(&self, input: Shape) -> Result<Shape> {
        let nn::Convolution { filter, window, groups, .. } = self.inner;
        check_shape("filter", filter)?;
        let (inputs, [outputs, seen, ..]) = (input.dims()[1], filter.dims());
        require!(groups > 0, InvalidInput, "a convolution needs at least one group");
        require!(
            inputs.is_multiple_of(groups),
            Shape,
            "{groups} groups do not divide the {inputs} channels of the input, {input}"
        );
        require!(
            outputs.is_multiple_of(groups),
            Shape,
            "{groups} groups do not divide the {outputs} output channels of the filter, {filter}"
        );
        require!(
            seen == inputs / groups,
            Shape,
            "the filter, {filter}, is for {seen} channels in each group, and the input, {input}, \
             has {} in each of {groups}",
            inputs / groups
        );
        require!(
            filter.layout() == input.layout(),
            Shape,
            "the filter, {filter}, must have the layout of the input, {input}"
        );
        slide("filter", window, input, outputs)
    }

    fn output_of_gradient(&self, input: Shape) -> Result<Shape> {
        require!(
            self.activation == Activation::Identity,
            Unsupported,
            "the gradient of a convolution that is fused with {:?} needs its input and filter; use \
             `Plan::backward`",
            self.activation
        );
        self.output(input)
    }
}

impl Operation for Convolution {}
impl Sealed for Convolution {
    fn describe(&self, input: Shape) -> Result<(nn::Operation, Shape)> {
        check_activation(self.activation)?;
        Ok((nn::Operation::Convolution(self.inner, self.activation), self.output(input)?))
    }
}

impl Operation for InputGradient {}
impl Sealed for InputGradient {
    fn describe(&self, input: Shape) -> Result<(nn::Operation, Shape)> {
        Ok((nn::Operation::InputGradient(self.0.inner), self.0.output_of_gradient(input)?))
    }
}

impl Operation for FilterGradient {}
impl Sealed for FilterGradient {
    fn describe(&self, input: Shape) -> Result<(nn::Operation, Shape)> {
        Ok((nn::Operation::FilterGradient(self.0.inner), self.0.output_of_gradient(input)?))
    }
}

impl<T: Element> Plan<T, Convolution> {
    /// Queues `output = activation(input ⋆ filter)`.
    pub fn run<'a>(
        &self,
        input: impl Into<TensorRef<'a, T>>,
        filter: impl Into<TensorRef<'a, T>>,
        output: impl Into<TensorMut<'a, T>>,
    ) -> Result<()> {
        self.run_fused(input, filter, None, None, output)
    }

    /// Queues `output = activation(input ⋆ filter + bias + residual)`. The bias has an element for
    /// each output channel, and the residual has the output's shape.
    pub fn run_fused<'a>(
        &self,
        input: impl Into<TensorRef<'a, T>>,
        filter: impl Into<TensorRef<'a, T>>,
        bias: Option<Slice<'a, T>>,
        residual: Option<TensorRef<'a, T>>,
        output: impl Into<TensorMut<'a, T>>,
    ) -> Result<()> {
        let (shape, mut operands) = (self.problem.output, Operands::NONE);
        let filter = self.read("filter", filter.into(), self.operation.inner.filter)?;
        let bias = bias.map(|bias| self.read_list("bias", bias, shape.dims()[1])).transpose()?;
        let residual = residual.map(|it| self.read("residual", it, shape)).transpose()?;
        operands.filter = filter.address();
        operands.bias = bias.as_ref().map_or(operands.bias, Input::address);
        operands.residual = residual.as_ref().map_or(operands.residual, Input::address);
        // SAFETY: these are the operands of a convolution, and each has been checked.
        unsafe { self.queue_between(input.into(), output.into(), operands) }
    }
}

impl<T: Element> Plan<T, InputGradient> {
    /// Queues the gradient with respect to the input, given the gradient with respect to the output.
    pub fn run<'a>(
        &self,
        output_gradient: impl Into<TensorRef<'a, T>>,
        filter: impl Into<TensorRef<'a, T>>,
        input_gradient: impl Into<TensorMut<'a, T>>,
    ) -> Result<()> {
        let gradient =
            self.read("output's gradient", output_gradient.into(), self.problem.output)?;
        let weights = self.read("filter", filter.into(), self.operation.0.inner.filter)?;
        let (output, filter) = (gradient.address(), weights.address());
        self.write("input's gradient", input_gradient.into(), self.problem.input, |input| {
            // SAFETY: these are the operands of this gradient, and each has been checked.
            unsafe { self.queue(Operands { input, output, filter, ..Operands::NONE }) }
        })
    }
}

impl<T: Element> Plan<T, FilterGradient> {
    /// Queues the gradient with respect to the filter, given the input and the gradient with respect to the output.
    pub fn run<'a>(
        &self,
        input: impl Into<TensorRef<'a, T>>,
        output_gradient: impl Into<TensorRef<'a, T>>,
        filter_gradient: impl Into<TensorMut<'a, T>>,
    ) -> Result<()> {
        let source = self.read("input", input.into(), self.problem.input)?;
        let gradient =
            self.read("output's gradient", output_gradient.into(), self.problem.output)?;
        let (input, output) = (source.address(), gradient.address());
        self.write("filter's gradient", filter_gradient.into(), self.output_shape(), |filter| {
            // SAFETY: these are the operands of this gradient, and each has been checked.
            unsafe { self.queue(Operands { input, output, filter, ..Operands::NONE }) }
        })
    }
}
