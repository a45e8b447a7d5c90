//! Each backward pass, against finite differences of the reference.

use ndarray::{Array4, Zip};
use rock_array::{Array, Ix1};
use rock_miopen::{
    Activation, BatchNorm, Convolution, LayerNorm, Layout, Over, Pooling, Reduce, Reduction,
    RmsNorm, Softmax, Tensor, bf16,
};

use super::normalization::members;
use super::operand::Operand;
use super::unary::ACTIVATIONS;
use super::{Number, Sweep, Typed};
use crate::reference::{self, Conv, Exact, Host, Pool, Slide, axes_of, moments, normalize};

/// Each type compiles dozens of kernels, and those of f16 differ from bf16's only in their casts.
pub(crate) const ALL: Typed = [all::<f32>, |_| {}, all::<bf16>];

const DIMS: [usize; 4] = [2, 3, 5, 4];
const EPSILON: f32 = 1e-3;

fn all<T: Number>(sweep: &mut Sweep) {
    unary::<T>(sweep);
    poolings::<T>(sweep);
    normalizations::<T>(sweep);
    fused_convolution::<T>(sweep);
}

impl Sweep {
    /// An input with no two magnitudes equal, and none at a kink.
    fn distinct<T: Number>(&mut self) -> Operand<T> {
        let mut values = Vec::from_iter((0..120).map(|it| f64::from(2 * it + 1) / 128.0));
        self.rng.shuffle(&mut values);
        values.iter_mut().for_each(|it| *it *= self.pick(&[1.0, -1.0]));
        self.operand(Array4::from_shape_vec(DIMS, values).unwrap())
    }

    /// Compares `found` with the derivative at `at` of `forward`'s result dotted with `dy`.
    fn check<T: Number>(
        &self,
        found: &Tensor<T>,
        at: &Host,
        dy: &Host,
        forward: impl Fn(&Host) -> Array4<Exact>,
    ) {
        let loss = |index, step: f64| {
            let mut moved = at.clone();
            moved[index] += step;
            Zip::from(&forward(&moved)).and(dy).fold(0.0, |sum, y, dy| sum + y.value * dy)
        };
        let expected =
            Array4::from_shape_fn(at.dim(), |it| (loss(it, 1e-6) - loss(it, -1e-6)) / 2e-6);
        let size = expected.iter().fold(0.0, |most, it| it.abs().max(most));
        let errors = found.download().unwrap().mapv(Into::<f64>::into) - expected;
        let allowed = (2.0 * T::EPSILON + 2e-6) * size;
        assert!(
            size > 0.0 && errors.iter().all(|it| it.abs() <= allowed),
            "{}: {errors:e}",
            self.case
        );
    }

    fn parameter<T: Number>(&self, list: Array<T, Ix1>, like: &Host) -> Tensor<T> {
        Tensor::from_buffer(list.into_buffer(&[0]).unwrap(), self.shape(like.dim().into())).unwrap()
    }
}

/// Checks the backward pass of an operation that has only an input.
macro_rules! check_unary {
    ($sweep:ident, $operation:expr, $x:expr, $forward:expr) => {
        let plan = $sweep.plan::<T, _>($operation, DIMS).unwrap();
        let dy = $sweep.random::<T>(plan.output_shape().dims(), -1.0..1.0);
        $sweep.check(
            &plan.backward($x.tensor(), dy.tensor()).unwrap(),
            &$x.host,
            &dy.host,
            $forward,
        );
    };
}

fn unary<T: Number>(sweep: &mut Sweep) {
    let x = sweep.distinct::<T>();
    for activation in ACTIVATIONS {
        check_unary!(sweep, activation, x, |x| x.mapv(|it| reference::activate(activation, it)));
    }
    for over in [Over::Channels, Over::Sample] {
        check_unary!(sweep, Softmax::new(over), x, |x| reference::softmax(x, over, false));
        check_unary!(sweep, Softmax::log(over), x, |x| reference::softmax(x, over, true));
    }
    use Reduction::*;
    for reduction in [Sum, Product, Min, Max, Mean, Norm1, Norm2, AbsMax] {
        let axes: &[usize] = sweep.pick(&[&[1][..], &[0, 2], &[3]]);
        check_unary!(sweep, Reduce::new(reduction, axes.to_vec()), x, |x| reference::reduce(
            x, reduction, axes
        ));
    }
    let zeros = sweep.operand::<T>(x.host.mapv(|it| if it.abs() < 0.5 { 0.0 } else { it }));
    check_unary!(sweep, Reduce::new(Product, [1]), zeros, |x| reference::reduce(x, Product, &[1]));
}

fn poolings<T: Number>(sweep: &mut Sweep) {
    let x = sweep.distinct::<T>();
    for [size, stride, padding] in
        [[[3, 2], [2, 1], [1, 1]], [[2, 1], [3, 2], [0, 0]], [[5, 4], [5, 4], [0, 0]]]
    {
        let slide = Slide { size, stride, padding, dilation: [1; 2] };
        for (pool, pooling) in [
            (Pool::Max, Pooling::max(size)),
            (Pool::Average, Pooling::average(size)),
            (Pool::AverageInside, Pooling::average_inside(size)),
        ] {
            check_unary!(sweep, pooling.stride(stride).padding(padding), x, |x| reference::pool(
                x, pool, slide
            ));
        }
    }
}

fn normalizations<T: Number>(sweep: &mut Sweep) {
    let [x, dy] = [(); 2].map(|()| sweep.random::<T>(DIMS, -1.0..2.0));
    // `forward` takes the input, the scale and the bias.
    macro_rules! check {
        ($found:expr, $scale:expr, $forward:expr) => {
            let (found, scale, bias) = ($found.unwrap(), &$scale.host, &(&$scale.host * 0.0));
            let forward: &dyn Fn(&Host, &Host, &Host) -> Array4<Exact> = &$forward;
            sweep.check(&found.input, &x.host, &dy.host, |x| forward(x, scale, bias));
            sweep.check(&sweep.parameter(found.scale, scale), scale, &dy.host, |it| {
                forward(&x.host, it, bias)
            });
            sweep.check(&sweep.parameter(found.bias, bias), bias, &dy.host, |it| {
                forward(&x.host, scale, it)
            });
        };
    }
    for over in [Over::Channels, Over::Sample] {
        let scale = sweep.random::<T>(members(DIMS, over), -2.0..2.0);
        let plan = sweep.plan::<T, _>(LayerNorm::new(over, EPSILON), DIMS).unwrap();
        check!(plan.backward(x.tensor(), scale.list(), dy.tensor()), scale, |x, scale, bias| {
            normalize(x, &moments(x, axes_of(over)), [scale, bias], EPSILON)
        });
        let plan = sweep.plan::<T, _>(RmsNorm::new(over, EPSILON), DIMS).unwrap();
        check!(plan.backward(x.tensor(), scale.list(), dy.tensor()), scale, |x, scale, bias| {
            let mut y = reference::rms_normalize(x, over, scale, EPSILON);
            y.zip_mut_with(bias, |y, bias| y.value += bias);
            y
        });
    }
    let [scale, mean, variance] = [(); 3].map(|()| sweep.random::<f32>([1, 3, 1, 1], 0.5..2.0));
    let plan = sweep.plan::<T, _>(BatchNorm::new(EPSILON).training(0.1), DIMS).unwrap();
    check!(plan.backward(x.tensor(), scale.list(), dy.tensor()), scale, |x, scale, bias| {
        normalize(x, &moments(x, &[0, 2, 3]), [scale, bias], EPSILON)
    });
    let plan = sweep.plan::<T, _>(BatchNorm::new(EPSILON), DIMS).unwrap();
    let given = Zip::from(&mean.host).and(&variance.host).map_collect(|&a, &b| [a, b]);
    check!(
        plan.backward(x.tensor(), scale.list(), mean.list(), variance.list(), dy.tensor()),
        scale,
        |x, scale, bias| { normalize(x, &given, [scale, bias], EPSILON) }
    );
}

fn fused_convolution<T: Number>(sweep: &mut Sweep) {
    let (stride, activation) =
        ([1, 1 + usize::from(sweep.layout == Layout::Nhwc)], Activation::Silu);
    let slide = Slide { size: [3, 2], stride, padding: [1, 0], dilation: [1; 2] };
    let case = Conv { input: DIMS, outputs: 2, groups: 1, slide };
    let convolution =
        Convolution::new(sweep.shape(case.filter())).stride(stride).padding(slide.padding);
    let plan = sweep.plan::<T, _>(convolution.activation(activation), DIMS).unwrap();
    let operands = [DIMS, case.filter(), [1, 2, 1, 1], case.output()]
        .map(|it| sweep.random::<T>(it, -1.0..1.0));
    let ([x, w, bias, residual], dy) = (&operands, sweep.random::<T>(case.output(), -1.0..1.0));
    let found = plan.backward(
        x.tensor(),
        w.tensor(),
        Some(bias.list()),
        Some(residual.tensor()),
        dy.tensor(),
    );
    let found = found.unwrap();
    let found =
        [found.input, found.filter, sweep.parameter(found.bias, &bias.host), found.residual];
    for (which, found) in found.iter().enumerate() {
        sweep.check(found, &operands[which].host, &dy.host, |moved| {
            let [x, w, bias, residual] =
                [0, 1, 2, 3].map(|it| if it == which { moved } else { &operands[it].host });
            let all = case.pass([Some(x), Some(w), None]);
            let all = Zip::from(&all).and_broadcast(bias).and(residual);
            all.map_collect(|&sum, &bias, &residual| {
                reference::fuse(sum, bias, residual, activation)
            })
        });
    }
}
