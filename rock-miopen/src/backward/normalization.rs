//! The gradients of batch, layer and RMS normalisation.

use rock_array::prelude::*;
use rock_array::{ArrayView, IntoView, Ix1, Ix4, Value};

use super::{Values, axes_of};
use crate::tensor::memory_order;
use crate::{
    BatchNorm, BatchNormTraining, Element, LayerNorm, Operation, Plan, Result, RmsNorm, Shape,
    Tensor, TensorRef,
};

/// The gradients with respect to a normalisation's operands. Its parameters are of type `P`.
#[derive(Debug)]
#[non_exhaustive]
pub struct NormGradients<T: Element, P: Element = T> {
    /// Of the input's shape.
    pub input: Tensor<T>,
    /// As long as the scale.
    pub scale: Array<P, Ix1>,
    /// As long as the scale. For [`RmsNorm`], it is that of a bias added afterwards.
    pub bias: Array<P, Ix1>,
}

const NOT_CHANNELS: &[usize] = &[0, 2, 3];

/// The input less its mean, and the reciprocal of its deviation.
struct Statistics<'a> {
    centred: Values<'a>,
    gain: Values<'a>,
}

impl<'a> Statistics<'a> {
    fn measure(x: Values<'a>, axes: &[usize], epsilon: f32, has_mean: bool) -> Self {
        let x = x.cast::<f64>();
        let centred = if has_mean { &x - (&x).mean_axis(Keep(axes)) } else { x };
        let variance = (&centred).pow2().mean_axis(Keep(axes)).cast::<f32>();
        Self { centred: centred.cast(), gain: (variance + epsilon).sqrt().recip() }
    }

    fn normal(&self) -> Values<'a> {
        &self.centred * &self.gain
    }

    /// The input's gradient, where the statistics depend on it too.
    fn through(&self, scaled: Values<'a>, axes: &[usize], has_mean: bool) -> Values<'a> {
        let (normal, axes) = (self.normal(), Keep(axes));
        let along = (&scaled * &normal).mean_axis(axes);
        let centred = if has_mean { &scaled - (&scaled).mean_axis(axes) } else { scaled };
        (centred - normal * along) * &self.gain
    }
}

impl<T: Element + Value, O: Operation> Plan<T, O> {
    /// The shape of a parameter that varies along `axes`.
    fn parameter_shape(&self, axes: &[usize]) -> Shape {
        let input = self.problem.input;
        let dims = std::array::from_fn(|it| if axes.contains(&it) { input.dims()[it] } else { 1 });
        Shape::new(dims, input.layout())
    }

    /// A list as such a parameter.
    fn parameter<'a, P: Element + Value>(
        &self,
        name: &str,
        list: impl IntoView<'a, P>,
        axes: &[usize],
    ) -> Result<Tensor<P>> {
        let (list, shape) = (list.into_view(), self.parameter_shape(axes));
        self.check_list(name, list.stream(), list.len(), shape.elements())?;
        let order = Vec::from_iter(0..list.shape().len());
        Tensor::from_buffer(list.to_owned()?.into_buffer(&order)?, shape)
    }

    fn gradients<P: Element + Value>(
        &self,
        [dx, normal, dy]: [Values<'_>; 3],
        axes: &[usize],
    ) -> Result<NormGradients<T, P>> {
        let (shape, others) =
            (self.parameter_shape(axes), Vec::from_iter((0..4).filter(|it| !axes.contains(it))));
        let list = |terms: Values<'_>| {
            let order = memory_order(shape.layout());
            let mut sums = Array::<P, Ix4>::zeros_in(self.stream(), shape.dims(), &order)?;
            sums.assign(terms.sum_axis(Keep(&others[..])).cast::<P>())?;
            Array::from_buffer(sums.into_buffer(&order)?, shape.elements())
        };
        let input = self.tensor(self.problem.input, dx)?;
        Ok(NormGradients { input, scale: list(&dy * normal)?, bias: list(dy)? })
    }

    /// For a normalisation by the input's own statistics over `axes`.
    fn own_statistics<P: Element + Value>(
        &self,
        [input, gradient]: [TensorRef<'_, T>; 2],
        scale: ArrayView<'_, P>,
        [axes, scale_axes]: [&[usize]; 2],
        (epsilon, has_mean): (f32, bool),
    ) -> Result<NormGradients<T, P>> {
        let scale = self.parameter("scale", scale, scale_axes)?;
        let [x, dy] = self.checked(input, gradient)?;
        let statistics = Statistics::measure(x, axes, epsilon, has_mean);
        let dx = statistics.through(&dy * scale.view().cast::<f32>(), axes, has_mean);
        self.gradients([dx, statistics.normal(), dy], scale_axes)
    }
}

impl<T: Element + Value> Plan<T, BatchNorm> {
    /// Queues the gradients, given that with respect to the output. The statistics are constants.
    pub fn backward<'a>(
        &self,
        input: impl Into<TensorRef<'a, T>>,
        scale: impl IntoView<'a, f32>,
        mean: impl IntoView<'a, f32>,
        variance: impl IntoView<'a, f32>,
        output_gradient: impl Into<TensorRef<'a, T>>,
    ) -> Result<NormGradients<T, f32>> {
        let (scale, mean) =
            (self.parameter("scale", scale, &[1])?, self.parameter("mean", mean, &[1])?);
        let variance = self.parameter("variance", variance, &[1])?;
        let [x, dy] = self.checked(input.into(), output_gradient.into())?;
        let gain = (variance.view() + self.operation.epsilon).sqrt().recip();
        self.gradients([&dy * scale.view() * &gain, (x - mean.view()) * gain, dy], &[1])
    }
}

impl<T: Element + Value> Plan<T, BatchNormTraining> {
    /// Queues the gradients, given that with respect to the output.
    pub fn backward<'a>(
        &self,
        input: impl Into<TensorRef<'a, T>>,
        scale: impl IntoView<'a, f32>,
        output_gradient: impl Into<TensorRef<'a, T>>,
    ) -> Result<NormGradients<T, f32>> {
        let (tensors, scale) =
            ([input.into(), output_gradient.into()], scale.into_view().into_dyn());
        self.own_statistics(tensors, scale, [NOT_CHANNELS, &[1]], (self.operation.epsilon, true))
    }
}

impl<T: Element + Value> Plan<T, LayerNorm> {
    /// Queues the gradients, given that with respect to the output.
    pub fn backward<'a>(
        &self,
        input: impl Into<TensorRef<'a, T>>,
        scale: impl IntoView<'a, T>,
        output_gradient: impl Into<TensorRef<'a, T>>,
    ) -> Result<NormGradients<T>> {
        let (tensors, scale) =
            ([input.into(), output_gradient.into()], scale.into_view().into_dyn());
        let LayerNorm { over, epsilon } = self.operation;
        self.own_statistics(tensors, scale, [axes_of(over); 2], (epsilon, true))
    }
}

impl<T: Element + Value> Plan<T, RmsNorm> {
    /// Queues the gradients, given that with respect to the output.
    pub fn backward<'a>(
        &self,
        input: impl Into<TensorRef<'a, T>>,
        scale: impl IntoView<'a, T>,
        output_gradient: impl Into<TensorRef<'a, T>>,
    ) -> Result<NormGradients<T>> {
        let (tensors, scale) =
            ([input.into(), output_gradient.into()], scale.into_view().into_dyn());
        let RmsNorm { over, epsilon } = self.operation;
        self.own_statistics(tensors, scale, [axes_of(over); 2], (epsilon, false))
    }
}
