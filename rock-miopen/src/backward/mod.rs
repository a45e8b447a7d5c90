//! The backward pass of each operation. All but convolution's are expressions, computed in `f32`.

mod convolution;
mod normalization;
mod pooling;
mod unary;

pub use convolution::ConvolutionGradients;
pub use normalization::NormGradients;
use rock_array::prelude::*;
use rock_array::{Ix4, Value};

use crate::{Element, Operation, Over, Plan, Result, Shape, Tensor, TensorRef};

/// A tensor's values.
type Values<'a> = Expr<'a, f32, Ix4>;

impl<T: Element + Value, O: Operation> Plan<T, O> {
    /// The input and the output's gradient, once they have been checked.
    fn checked<'a>(
        &self,
        input: TensorRef<'a, T>,
        gradient: TensorRef<'a, T>,
    ) -> Result<[Values<'a>; 2]> {
        self.check("input", input, self.problem.input)?;
        self.check("output's gradient", gradient, self.problem.output)?;
        Ok([input, gradient].map(|it| it.view().cast()))
    }

    /// Queues `values`, broadcast, into a new tensor of `shape`.
    fn tensor(&self, shape: Shape, values: Values<'_>) -> Result<Tensor<T>> {
        let mut tensor = Tensor::zeroed(self.stream(), shape)?;
        tensor.view_mut().assign(values.cast::<T>()).map(|()| tensor)
    }
}

fn axes_of(over: Over) -> &'static [usize] {
    if over == Over::Channels { &[1] } else { &[1, 2, 3] }
}
