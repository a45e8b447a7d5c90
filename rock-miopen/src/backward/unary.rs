//! The gradients of activations, softmaxes and reductions.

use std::f32::consts::{FRAC_1_SQRT_2, PI};

use rock_array::Value;
use rock_array::prelude::*;

use super::{Values, axes_of};
use crate::{Activation, Element, Plan, Reduce, Reduction, Result, Softmax, Tensor, TensorRef};

impl<T: Element + Value> Plan<T, Activation> {
    /// Queues the gradient with respect to the input, given that with respect to the output. At a
    /// kink, it is PyTorch's.
    pub fn backward<'a>(
        &self,
        input: impl Into<TensorRef<'a, T>>,
        output_gradient: impl Into<TensorRef<'a, T>>,
    ) -> Result<Tensor<T>> {
        let [x, dy] = self.checked(input.into(), output_gradient.into())?;
        self.tensor(self.problem.input, through(self.operation, &x, &dy))
    }
}

/// The gradient at the input `x` of an activation.
pub(super) fn through<'a>(activation: Activation, x: &Values<'a>, dy: &Values<'a>) -> Values<'a> {
    let sigmoid = |x: Values<'a>| ((-x).exp() + 1.0).recip();
    // The sigmoid's derivative, which keeps its digits in both tails.
    let bell = |x: &Values<'a>| {
        let tail = (-x.abs()).exp();
        &tail / (&tail + 1.0).pow2()
    };
    match activation {
        Activation::Relu => x.less_equal(0.0).if_else(0.0, dy),
        Activation::LeakyRelu(slope) => x.greater(0.0).if_else(dy, dy * slope),
        Activation::ClippedRelu(top) => (x.less_equal(0.0) | x.greater_equal(top)).if_else(0.0, dy),
        Activation::Elu(scale) => x.greater(0.0).if_else(dy, dy * scale * x.exp()),
        Activation::Sigmoid => dy * bell(x),
        Activation::Tanh => dy * 4.0 * bell(&(x * 2.0)),
        Activation::Silu => dy * (sigmoid(x.clone()) + x * bell(x)),
        Activation::Gelu => {
            let density = (x.pow2() * -0.5).exp() / (2.0 * PI).sqrt();
            dy * ((x * -FRAC_1_SQRT_2).erfc() * 0.5 + x * density)
        }
        Activation::GeluTanh => {
            // The slope is 0 or 1 long before the cube overflows.
            let (x, by) = (x.clamp(-100.0, 100.0), (8.0 / PI).sqrt());
            let square = (&x).pow2() * 0.044715;
            let inner = &x * by * (&square + 1.0);
            dy * (bell(&inner) * x * by * (square * 3.0 + 1.0) + sigmoid(inner))
        }
        Activation::Identity => dy.clone(),
        _ => unreachable!("{activation:?} has no derivative here"),
    }
}

impl<T: Element + Value> Plan<T, Softmax> {
    /// Queues the gradient with respect to the input, given that with respect to the output.
    pub fn backward<'a>(
        &self,
        input: impl Into<TensorRef<'a, T>>,
        output_gradient: impl Into<TensorRef<'a, T>>,
    ) -> Result<Tensor<T>> {
        let [x, dy] = self.checked(input.into(), output_gradient.into())?;
        let axes = Keep(axes_of(self.operation.over));
        let odds = (&x - (&x).max_axis(axes)).exp();
        let share = &odds / (&odds).sum_axis(axes);
        let dx = match self.operation.log {
            true => &dy - share * (&dy).sum_axis(axes),
            false => (&dy - (&dy * &share).sum_axis(axes)) * share,
        };
        self.tensor(self.problem.input, dx)
    }
}

impl<T: Element + Value> Plan<T, Reduce> {
    /// Queues the gradient with respect to the input, given that with respect to the output. Equal
    /// extremes share theirs evenly.
    pub fn backward<'a>(
        &self,
        input: impl Into<TensorRef<'a, T>>,
        output_gradient: impl Into<TensorRef<'a, T>>,
    ) -> Result<Tensor<T>> {
        let [x, dy] = &self.checked(input.into(), output_gradient.into())?;
        let (Reduce { reduction, axes }, shape) = (&self.operation, self.problem.input);
        let (axes, is_zero) = (Keep(&axes[..]), &x.equal(0.0));
        let sign = is_zero.if_else(0.0, x.signum());
        let among = |values: &Values<'a>, extreme: Values<'a>| {
            let wins = values.equal(extreme).cast::<f32>();
            dy * &wins / (&wins).sum_axis(axes)
        };
        let dx = match reduction {
            Reduction::Sum => dy.clone(),
            Reduction::Mean => dy / (shape.elements() / self.problem.output.elements()) as f32,
            Reduction::Norm1 => dy * sign,
            Reduction::Norm2 => is_zero.if_else(0.0, x / x.norm_l2_axis(axes) * dy),
            Reduction::Min => among(x, x.min_axis(axes)),
            Reduction::Max => among(x, x.max_axis(axes)),
            Reduction::AbsMax => among(&x.abs(), x.norm_max_axis(axes)) * sign,
            Reduction::Product => {
                let factors: Expr<'_, f64, _> = is_zero.if_else(1.0, x.cast::<f64>());
                let others = ((&factors).product_axis(axes) / factors).cast::<f32>();
                is_zero.sum_axis(axes).equal(is_zero.cast::<usize>()).if_else(others * dy, 0.0)
            }
            _ => unreachable!("{reduction:?} has no derivative here"),
        };
        self.tensor(shape, dx)
    }
}
