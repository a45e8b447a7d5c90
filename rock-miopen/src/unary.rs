//! Operations from one tensor to another, and the two that keep its shape.

use rock_kernels::nn::{self, Operands};

use crate::error::require;
use crate::operation::Sealed;
use crate::{
    Activation, Element, Operation, Over, Plan, Result, Shape, Tensor, TensorMut, TensorRef,
};

/// An operation that reads nothing but its input.
pub trait Unary: Operation {}

impl<T: Element, O: Unary> Plan<T, O> {
    /// Queues the operation.
    pub fn run<'a>(
        &self,
        input: impl Into<TensorRef<'a, T>>,
        output: impl Into<TensorMut<'a, T>>,
    ) -> Result<()> {
        // SAFETY: the operation has no other operands.
        unsafe { self.queue_between(input.into(), output.into(), Operands::NONE) }
    }

    /// Queues the operation into a new tensor.
    pub fn apply<'a>(&self, input: impl Into<TensorRef<'a, T>>) -> Result<Tensor<T>> {
        let (input, mut output) =
            (input.into(), Tensor::zeroed(self.stream(), self.output_shape())?);
        self.run(input, &mut output)?;
        Ok(output)
    }
}

impl<T: Element> Plan<T, Activation> {
    /// Queues the activation in place.
    #[doc(alias = "miopenActivationForward")]
    pub fn run_in_place<'a>(&self, tensor: impl Into<TensorMut<'a, T>>) -> Result<()> {
        self.write("tensor", tensor.into(), self.problem.output, |address| {
            // SAFETY: the tensor has been checked, and an activation may write what it reads.
            unsafe { self.queue(Operands { input: address, output: address, ..Operands::NONE }) }
        })
    }
}

impl Operation for Activation {}
impl Unary for Activation {}
impl Sealed for Activation {
    fn describe(&self, input: Shape) -> Result<(nn::Operation, Shape)> {
        check_activation(*self)?;
        Ok((nn::Operation::Activation(*self), input))
    }
}

pub(crate) fn check_activation(activation: Activation) -> Result<()> {
    match activation {
        Activation::LeakyRelu(factor) | Activation::Elu(factor) => {
            require!(factor.is_finite(), InvalidInput, "{activation:?} needs a finite factor");
        }
        Activation::ClippedRelu(ceiling) => {
            require!(ceiling >= 0.0, InvalidInput, "{activation:?} needs a ceiling of 0 or more");
        }
        _ => {}
    }
    Ok(())
}

/// `exp(x)` divided by its sum over the chosen elements. Large inputs do not overflow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(alias = "miopenSoftmaxForward")]
pub struct Softmax {
    pub(crate) over: Over,
    pub(crate) log: bool,
}

impl Softmax {
    /// The softmax.
    pub fn new(over: Over) -> Self {
        Self { over, log: false }
    }

    /// Its logarithm, which stays exact where the softmax would round to zero.
    pub fn log(over: Over) -> Self {
        Self { over, log: true }
    }
}

impl Operation for Softmax {}
impl Unary for Softmax {}
impl Sealed for Softmax {
    fn describe(&self, input: Shape) -> Result<(nn::Operation, Shape)> {
        Ok((nn::Operation::Softmax { over: self.over, log: self.log }, input))
    }
}
