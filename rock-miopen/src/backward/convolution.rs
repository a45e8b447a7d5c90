//! All the gradients of a fused convolution at once.

use rock_array::prelude::*;
use rock_array::{Ix1, Value};
use rock_hip::Slice;

use super::unary::through;
use crate::{Activation, Convolution, Element, Operation, Plan, Result, Tensor, TensorRef};

/// The gradients with respect to a convolution's operands.
#[derive(Debug)]
#[non_exhaustive]
pub struct ConvolutionGradients<T: Element> {
    /// Of the input's shape.
    pub input: Tensor<T>,
    /// Of the filter's shape.
    pub filter: Tensor<T>,
    /// With an element for each output channel.
    pub bias: Array<T, Ix1>,
    /// Of the output's shape.
    pub residual: Tensor<T>,
}

impl<T: Element + Value> Plan<T, Convolution> {
    /// Queues the gradients of [`run_fused`](Self::run_fused), given that with respect to the output.
    ///
    /// It makes plans, so a graph cannot record it. Those of [`Convolution::input_gradient`] and
    /// [`Convolution::filter_gradient`] can be kept and recorded.
    pub fn backward<'a>(
        &self,
        input: impl Into<TensorRef<'a, T>>,
        filter: impl Into<TensorRef<'a, T>>,
        bias: Option<Slice<'a, T>>,
        residual: Option<TensorRef<'a, T>>,
        output_gradient: impl Into<TensorRef<'a, T>>,
    ) -> Result<ConvolutionGradients<T>> {
        let (input, filter, shape) = (input.into(), filter.into(), self.problem.output);
        let [_, dy] = self.checked(input, output_gradient.into())?;
        let (activation, linear) =
            (self.operation.activation, self.operation.activation(Activation::Identity));
        let residual = match activation {
            Activation::Identity => self.tensor(shape, dy)?,
            _ => {
                let (plan, mut sums) = self.sibling(linear)?;
                plan.run_fused(input, filter, bias, residual, &mut sums)?;
                self.tensor(shape, through(activation, &sums.view().cast(), &dy))?
            }
        };
        let (plan, mut d_input) = self.sibling(linear.input_gradient())?;
        plan.run(&residual, filter, &mut d_input)?;
        let (plan, mut d_filter) = self.sibling(linear.filter_gradient())?;
        plan.run(input, &residual, &mut d_filter)?;
        let bias = residual.view().cast::<f32>().sum_axis([0, 2, 3]).cast().eval()?;
        Ok(ConvolutionGradients { input: d_input, filter: d_filter, bias, residual })
    }

    /// A plan for the same input and engine, and a tensor for its result.
    fn sibling<O: Operation>(&self, operation: O) -> Result<(Plan<T, O>, Tensor<T>)> {
        let plan = Plan::with_engine(self.stream(), operation, self.problem.input, self.engine())?;
        Tensor::zeroed(self.stream(), plan.output_shape()).map(|tensor| (plan, tensor))
    }
}
