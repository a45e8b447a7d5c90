//! Every operation as its definition has it, in `f64` on the host.

use ndarray::{Array4, Zip};
use rock_miopen::{Activation, Over, Reduction};

pub(crate) type Host = Array4<f64>;

/// A right result, and the two sizes that a fair rounding error is in proportion to.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Exact {
    pub(crate) value: f64,
    /// The greatest of the values that an engine may store in the tensor's type on its way.
    pub(crate) stored: f64,
    /// The magnitudes of the terms that it adds up in `f32`, together.
    pub(crate) terms: f64,
}

impl Exact {
    fn new(value: f64, terms: f64) -> Self {
        Self { value, stored: value.abs(), terms }
    }

    fn add(&mut self, term: f64) {
        *self = Self::new(self.value + term, self.terms + term.abs());
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Slide {
    pub(crate) size: [usize; 2],
    pub(crate) stride: [usize; 2],
    pub(crate) padding: [usize; 2],
    pub(crate) dilation: [usize; 2],
}

impl Slide {
    /// The places of the window in `picture`, counted one by one.
    pub(crate) fn places(&self, picture: [usize; 2]) -> [usize; 2] {
        [0, 1].map(|a| {
            let last =
                |place: usize| place * self.stride[a] + (self.size[a] - 1) * self.dilation[a];
            (0..).take_while(|&place| last(place) < picture[a] + 2 * self.padding[a]).count()
        })
    }

    /// Each element of the window at `place` that is no padding, and the pixel under it.
    fn taps(&self, place: [usize; 2], picture: [usize; 2]) -> Vec<([usize; 2], [usize; 2])> {
        let along = |a: usize| {
            (0..self.size[a]).filter_map(move |tap| {
                let padded = place[a] * self.stride[a] + tap * self.dilation[a];
                Some((tap, padded.checked_sub(self.padding[a]).filter(|&at| at < picture[a])?))
            })
        };
        along(0).flat_map(|(r, y)| along(1).map(move |(s, x)| ([r, s], [y, x]))).collect()
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Conv {
    pub(crate) input: [usize; 4],
    pub(crate) outputs: usize,
    pub(crate) groups: usize,
    pub(crate) slide: Slide,
}

impl Conv {
    pub(crate) fn filter(&self) -> [usize; 4] {
        [self.outputs, self.input[1] / self.groups, self.slide.size[0], self.slide.size[1]]
    }

    pub(crate) fn output(&self) -> [usize; 4] {
        let [height, width] = self.slide.places([self.input[2], self.input[3]]);
        [self.input[0], self.outputs, height, width]
    }

    /// The sums of all three passes have the same terms. This visits each, with its offsets in
    /// row-major order in the input, the filter and the output.
    fn each_term(&self, mut visit: impl FnMut([usize; 3])) {
        let ([batch, inputs, height, width], [_, seen, rows, columns]) =
            (self.input, self.filter());
        let [_, outputs, high, wide] = self.output();
        for place in 0..high * wide {
            let taps = self.slide.taps([place / wide, place % wide], [height, width]);
            for (n, k) in ndarray::indices((batch, outputs)) {
                let first = n * inputs + k / (outputs / self.groups) * seen;
                for &([r, s], [y, x]) in &taps {
                    for c in 0..seen {
                        visit([
                            ((first + c) * height + y) * width + x,
                            ((k * seen + c) * rows + r) * columns + s,
                            (n * outputs + k) * high * wide + place,
                        ]);
                    }
                }
            }
        }
    }

    /// The one of input, filter and output that is `None`, from the other two.
    pub(crate) fn pass(&self, operands: [Option<&Host>; 3]) -> Array4<Exact> {
        let wanted = operands.iter().position(Option::is_none).unwrap();
        let [i, j] = [(wanted + 1) % 3, (wanted + 2) % 3];
        let [a, b] = [i, j].map(|given| operands[given].unwrap().as_slice().unwrap());
        let mut result =
            Array4::<Exact>::default([self.input, self.filter(), self.output()][wanted]);
        let sums = result.as_slice_mut().unwrap();
        self.each_term(|at| sums[at[wanted]].add(a[at[i]] * b[at[j]]));
        result
    }
}

/// `activation(sum + bias + residual)`. No activation that is tested has a slope above 2.
pub(crate) fn fuse(sum: Exact, bias: f64, residual: f64, activation: Activation) -> Exact {
    let result = activate(activation, sum.value + bias + residual);
    let added = bias.abs() + residual.abs();
    let stored = 2.0 * (sum.stored + added) + result.stored;
    Exact { value: result.value, stored, terms: 2.0 * (sum.terms + added) + result.terms }
}

pub(crate) fn activate(activation: Activation, x: f64) -> Exact {
    let sigmoid = 1.0 / (1.0 + (-x).exp());
    let value = match activation {
        Activation::Identity => x,
        Activation::Relu => x.max(0.0),
        Activation::LeakyRelu(slope) => x.max(0.0) + f64::from(slope) * x.min(0.0),
        Activation::ClippedRelu(ceiling) => x.clamp(0.0, ceiling.into()),
        Activation::Elu(scale) => x.max(0.0) + f64::from(scale) * x.min(0.0).exp_m1(),
        Activation::Sigmoid => sigmoid,
        Activation::Tanh => x.tanh(),
        Activation::Silu => x * sigmoid,
        Activation::Gelu => x * (1.0 + libm::erf(x / std::f64::consts::SQRT_2)) / 2.0,
        Activation::GeluTanh => {
            x * (1.0 + (std::f64::consts::FRAC_2_PI.sqrt() * (x + 0.044715 * x.powi(3))).tanh())
                / 2.0
        }
        other => panic!("{other:?} has no reference"),
    };
    Exact::new(value, 1.0 + x.abs())
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Pool {
    Max,
    Average,
    AverageInside,
}

pub(crate) fn pool(x: &Host, pool: Pool, slide: Slide) -> Array4<Exact> {
    let (batch, channels, height, width) = x.dim();
    let [high, wide] = slide.places([height, width]);
    Array4::from_shape_fn((batch, channels, high, wide), |(n, c, p, q)| {
        let taps = slide.taps([p, q], [height, width]);
        let mut values: Vec<_> = taps.iter().map(|(_, [i, j])| x[[n, c, *i, *j]]).collect();
        match pool {
            Pool::Max => return reduce_values(Reduction::Max, &values),
            Pool::Average => values.resize(slide.size[0] * slide.size[1], 0.0),
            Pool::AverageInside => {}
        }
        reduce_values(Reduction::Mean, &values)
    })
}

fn reduce_values(reduction: Reduction, values: &[f64]) -> Exact {
    let (count, all) = (values.len() as f64, || values.iter().copied());
    let magnitudes: f64 = all().map(f64::abs).sum();
    let chosen = |value: Option<f64>| Exact { value: value.unwrap(), stored: 0.0, terms: 0.0 };
    match reduction {
        Reduction::Sum => Exact::new(all().sum(), magnitudes),
        Reduction::Mean => Exact::new(all().sum::<f64>() / count, magnitudes / count),
        Reduction::Norm1 => Exact::new(magnitudes, magnitudes),
        Reduction::Norm2 => {
            let norm = all().map(|x| x * x).sum::<f64>().sqrt();
            Exact::new(norm, norm)
        }
        Reduction::Product => {
            let product: f64 = all().product();
            Exact::new(product, product.abs() * count.sqrt())
        }
        Reduction::Min => chosen(all().reduce(f64::min)),
        Reduction::Max => chosen(all().reduce(f64::max)),
        Reduction::AbsMax => chosen(all().map(f64::abs).reduce(f64::max)),
        other => panic!("{other:?} has no reference"),
    }
}

/// The values that differ only in their indices along `axes`, which keep a length of 1.
fn gather(x: &Host, axes: &[usize]) -> Array4<Vec<f64>> {
    let mut dims: [usize; 4] = x.dim().into();
    axes.iter().for_each(|&axis| dims[axis] = 1);
    let mut lists = Array4::<Vec<f64>>::default(dims);
    for (at, &value) in x.indexed_iter() {
        let mut at: [usize; 4] = at.into();
        axes.iter().for_each(|&axis| at[axis] = 0);
        lists[at].push(value);
    }
    lists
}

pub(crate) fn reduce(x: &Host, reduction: Reduction, axes: &[usize]) -> Array4<Exact> {
    gather(x, axes).map(|values| reduce_values(reduction, values))
}

pub(crate) fn axes_of(over: Over) -> &'static [usize] {
    match over {
        Over::Channels => &[1],
        Over::Sample => &[1, 2, 3],
        other => panic!("{other:?} has no reference"),
    }
}

pub(crate) fn softmax(x: &Host, over: Over, log: bool) -> Array4<Exact> {
    let sums = gather(x, axes_of(over)).map(|values| {
        let top = values.iter().copied().fold(f64::MIN, f64::max);
        (top, values.iter().map(|x| (x - top).exp()).sum::<f64>().ln())
    });
    Zip::from(x).and_broadcast(&sums).map_collect(|x, (top, log_sum)| {
        let (exponent, terms) = (x - top - log_sum, 1.0 + (x - top).abs() + log_sum);
        match log {
            true => Exact::new(exponent, terms),
            false => Exact::new(exponent.exp(), exponent.exp() * terms),
        }
    })
}

/// The mean and the biased variance over `axes`.
pub(crate) fn moments(x: &Host, axes: &[usize]) -> Array4<[f64; 2]> {
    gather(x, axes).map(|values| {
        let count = values.len() as f64;
        let mean = values.iter().sum::<f64>() / count;
        [mean, values.iter().map(|x| (x - mean).powi(2)).sum::<f64>() / count]
    })
}

/// All but `x` are broadcast.
pub(crate) fn normalize(
    x: &Host,
    moments: &Array4<[f64; 2]>,
    [scale, bias]: [&Host; 2],
    epsilon: f32,
) -> Array4<Exact> {
    let all = Zip::from(x).and_broadcast(moments).and_broadcast(scale).and_broadcast(bias);
    all.map_collect(|x, [mean, variance], scale, bias| {
        let factor = scale / (variance + f64::from(epsilon)).sqrt();
        let terms = (x.abs() + mean.abs() + variance.sqrt()) * factor.abs() + bias.abs();
        Exact::new((x - mean) * factor + bias, terms)
    })
}

pub(crate) fn rms_normalize(x: &Host, over: Over, scale: &Host, epsilon: f32) -> Array4<Exact> {
    let squares = reduce(&x.pow2(), Reduction::Mean, axes_of(over)).mapv(|it| [0.0, it.value]);
    normalize(x, &squares, [scale, &(scale * 0.0)], epsilon)
}
