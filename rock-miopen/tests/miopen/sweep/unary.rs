//! Pooling, activations, softmax and reductions.

use std::fmt::Debug;

use ndarray::Array4;
use rock_miopen::{
    Activation, Engine, Over, Pooling, Reduce, Reduction, Softmax, Unary, bf16, f16,
};

use super::operand::Operand;
use super::{Number, Sweep, Typed};
use crate::reference::{self, Exact, Pool, Slide};

pub(crate) const POOLING: Typed = [pooling::<f32>, pooling::<f16>, pooling::<bf16>];
pub(crate) const ACTIVATION: Typed = [activation::<f32>, activation::<f16>, activation::<bf16>];
pub(crate) const SOFTMAX: Typed = [softmax::<f32>, softmax::<f16>, softmax::<bf16>];
pub(crate) const REDUCTION: Typed = [reduction::<f32>, reduction::<f16>, reduction::<bf16>];

pub(super) const ACTIVATIONS: [Activation; 10] = [
    Activation::Identity,
    Activation::Relu,
    Activation::LeakyRelu(0.125),
    Activation::ClippedRelu(1.5),
    Activation::Elu(0.75),
    Activation::Sigmoid,
    Activation::Tanh,
    Activation::Silu,
    Activation::Gelu,
    Activation::GeluTanh,
];

/// Shapes whose sums are too long for one block of threads, along each kind of axis.
const LONG: [[usize; 4]; 4] = [[2, 3, 67, 131], [1, 17001, 1, 2], [700, 8, 3, 4], [1, 301, 5, 27]];

/// Each of those where it takes no more compiling, in one type, and otherwise any one.
pub(super) fn long<T: Number>(sweep: &mut Sweep) -> Vec<[usize; 4]> {
    let all = sweep.engine == Engine::Kernels && size_of::<T>() == 4;
    if all { LONG.to_vec() } else { vec![sweep.pick(&LONG)] }
}

fn check<T: Number>(
    sweep: &mut Sweep,
    operation: impl Unary + Debug,
    x: &Operand<T>,
    expected: &Array4<Exact>,
) {
    if let Some(plan) = sweep.plan::<T, _>(operation, x.host.dim().into()) {
        let mut y = sweep.blank(plan.output_shape());
        sweep.succeed(plan.run(x.tensor(), y.tensor_mut()));
        sweep.compare(&y, expected);
    }
}

fn pooling<T: Number>(sweep: &mut Sweep) {
    for (index, pool) in
        [Pool::Max, Pool::Average, Pool::AverageInside].repeat(5).into_iter().enumerate()
    {
        let dims = sweep.dims();
        let padding = [0; 2].map(|_| sweep.pick(&[0, 0, 1, 1, 2]));
        let size = [0, 1].map(|a| {
            sweep.rng.usize((2 * padding[a]).max(1)..=(dims[2 + a] + 2 * padding[a]).min(7))
        });
        // Each kind once takes the whole picture.
        let (size, padding) =
            if index < 3 { ([dims[2], dims[3]], [0; 2]) } else { (size, padding) };
        let stride = [0; 2].map(|_| sweep.pick(&[1, 2, 2, 3]));
        let operation = match pool {
            Pool::Max => Pooling::max(size),
            Pool::Average => Pooling::average(size),
            Pool::AverageInside => Pooling::average_inside(size),
        };
        // Mostly negative, so that a zero of the padding would be the maximum.
        let x = sweep.random::<T>(dims, -4.0..0.5);
        let expected =
            reference::pool(&x.host, pool, Slide { size, stride, padding, dilation: [1; 2] });
        check(sweep, operation.stride(stride).padding(padding), &x, &expected);
    }
}

fn activation<T: Number>(sweep: &mut Sweep) {
    for activation in ACTIVATIONS {
        let (dims, reach) = (sweep.dims(), sweep.pick(&[3.0, 3.0, 120.0]));
        let mut x = sweep.random::<T>(dims, -reach..reach);
        let expected = x.host.mapv(|x| reference::activate(activation, x));
        check(sweep, activation, &x, &expected);
        if let Some(plan) = sweep.plan::<T, _>(activation, dims) {
            sweep.succeed(plan.run_in_place(x.tensor_mut()));
            sweep.compare(&x, &expected);
        }
    }
}

fn softmax<T: Number>(sweep: &mut Sweep) {
    for over in [Over::Channels, Over::Sample] {
        let short = [sweep.dims(), sweep.dims(), [3, 1000, 1, 1]];
        for dims in short.into_iter().chain(long::<T>(sweep)) {
            // The exponentials of the second range overflow.
            let middle = sweep.pick(&[0.0, 100.0]);
            let x = sweep.random::<T>(dims, middle - 4.0..middle + 4.0);
            check(sweep, Softmax::new(over), &x, &reference::softmax(&x.host, over, false));
            check(sweep, Softmax::log(over), &x, &reference::softmax(&x.host, over, true));
        }
    }
}

fn reduction<T: Number>(sweep: &mut Sweep) {
    use Reduction::*;
    let mut reductions = [Sum, Product, Min, Max, Mean, Norm1, Norm2, AbsMax];
    sweep.rng.shuffle(&mut reductions);
    let mut cases: Vec<_> = (1..16).map(|axes| (axes, sweep.dims())).collect();
    cases.extend([0b1101, 0b0010, 0b0001, 0b0010].into_iter().zip(LONG));
    cases.extend([(0b1111, LONG[0]), (0b1101, LONG[2])]);
    // Kept and reduced axes take turns, in one layout or the other.
    cases.extend([(0b0101, [131, 2, 37, 9]), (0b1010, [2, 131, 2, 141])]);
    for ((axes, dims), reduction) in cases.into_iter().zip(reductions.repeat(3)) {
        let axes: Vec<_> = (0..4).filter(|axis| axes >> axis & 1 == 1).collect();
        let x = match reduction {
            // Factors of either sign, whose product stays in every type's range.
            Product => {
                let count: usize = axes.iter().map(|&axis| dims[axis]).product();
                let (rng, spread) = (&mut sweep.rng, 2.0 / (count as f64).sqrt());
                let host = Array4::from_shape_simple_fn(dims, || {
                    ((rng.f64() - 0.5) * spread).exp() * if rng.bool() { 1.0 } else { -1.0 }
                });
                sweep.operand::<T>(host)
            }
            // All of one sign, so that a start at zero would show.
            Min => sweep.random(dims, 0.5..2.0),
            Max => sweep.random(dims, -2.0..-0.5),
            _ => sweep.random(dims, -1.0..0.75),
        };
        let expected = reference::reduce(&x.host, reduction, &axes);
        check(sweep, Reduce::new(reduction, axes), &x, &expected);
    }
}
