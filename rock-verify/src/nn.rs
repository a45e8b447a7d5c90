//! Convolution, pooling and reduction on each of rock-miopen's engines, against loops in `f64`.

use anyhow::Result;
use ndarray::{Array4, Axis, Zip, indices};
use rock_hip::Stream;
use rock_miopen::{
    Convolution, Element, Engine, Layout, Operation, Plan, Pooling, Reduce, Reduction, Tensor,
    Unary, f16,
};

use crate::host::{Number, Random, narrow, widen, worst};
use crate::libraries;
use crate::report::Report;

/// In the name of each check that may go through a GEMM.
pub(crate) const CONVOLUTION: &str = "convolution";

/// An element of a result, and the size of the terms that it was made from.
type Exact = [f64; 2];

/// A square window.
#[derive(Clone, Copy)]
struct Window {
    size: usize,
    stride: usize,
    padding: usize,
}

const DENSE: Window = Window { size: 3, stride: 1, padding: 1 };
const STRIDED: Window = Window { stride: 2, ..DENSE };

struct Checks<'a> {
    stream: &'a Stream,
    engine: Engine,
    report: &'a mut Report,
    random: Random,
}

pub(crate) fn run_kernels(stream: &Stream, report: &mut Report) -> Result<()> {
    Checks { stream, engine: Engine::Kernels, report, random: Random::new() }.run();
    Ok(())
}

pub(crate) fn run_miopen(stream: &Stream, report: &mut Report) -> Result<()> {
    // It compiles its kernels for whichever device it meets.
    libraries::load(
        &rock_miopen_sys::LIBRARY,
        "miopen",
        "MIOpen is absent; rock's own kernels serve without it",
    )?;
    Checks { stream, engine: Engine::Miopen, report, random: Random::new() }.run();
    Ok(())
}

impl Checks<'_> {
    /// Few, since each kernel is compiled on the first run.
    fn run(&mut self) {
        use Layout::{Nchw, Nhwc};
        self.convolution::<f32>("NCHW", Nchw, [2, 19, 13, 11], [37, 1], DENSE);
        self.convolution::<f32>("NHWC", Nhwc, [2, 24, 13, 11], [40, 1], STRIDED);
        self.convolution::<f32>("grouped", Nchw, [2, 15, 9, 7], [21, 3], STRIDED);
        self.convolution::<f32>("depthwise", Nchw, [2, 11, 13, 9], [11, 11], DENSE);
        self.convolution::<f16>("NHWC", Nhwc, [2, 16, 9, 7], [24, 1], DENSE);

        // All negative, so that a zero of the padding would be the greatest.
        let x = self.input::<f32>([2, 7, 13, 11], |x| x - 2.0);
        let pooling = |new: fn([usize; 2]) -> Pooling| {
            let Window { size, stride, padding } = STRIDED;
            new([size; 2]).stride([stride; 2]).padding([padding; 2])
        };
        let greatest = |[a, _]: Exact, x: f64| [a.max(x), a.max(x).abs()];
        let want = pool(&x, STRIDED, [f64::MIN, 0.0], &greatest);
        self.unary("max pooling", pooling(Pooling::max), Nchw, &x, &want);
        let area = STRIDED.size.pow(2) as f64;
        let want = pool(&x, STRIDED, [0.0; 2], &|sum, x| add(sum, x / area));
        // NHWC has a path of its own in our kernel, and MIOpen is not asked to pool it.
        let layout = if self.engine == Engine::Kernels { Nhwc } else { Nchw };
        self.unary("average pooling", pooling(Pooling::average), layout, &x, &want);

        // Long enough to be shared among several workgroups.
        let x = self.input::<f32>([3, 2, 83, 89], |x| x + 0.5);
        let want = reduce(&x, &[0, 2, 3], [0.0; 2], &add);
        self.unary("sum reduction", Reduce::new(Reduction::Sum, [0, 2, 3]), Nchw, &x, &want);
        let x = self.input::<f32>([3, 67, 5, 3], |x| x - 2.0);
        let want = reduce(&x, &[1], [f64::MIN, 0.0], &greatest);
        self.unary("max reduction", Reduce::new(Reduction::Max, [1]), Nchw, &x, &want);
        let x = self.input::<f32>([3, 5, 5, 7], |x| x + 0.5f64.copysign(x));
        let want = reduce(&x, &[2, 3], [1.0; 2], &|[a, size], x| [a * x, size * x.abs()]);
        self.unary("product reduction", Reduce::new(Reduction::Product, [2, 3]), Nchw, &x, &want);
    }

    /// What `spread` makes of numbers between -1 and 1, rounded to `T`.
    fn input<T: Number>(&mut self, dims: [usize; 4], spread: fn(f64) -> f64) -> Array4<f64> {
        widen(narrow::<T, _>(&Array4::from_shape_simple_fn(dims, || spread(self.random.next()))))
    }

    fn convolution<T: Number + Element>(
        &mut self,
        kind: &str,
        layout: Layout,
        dims: [usize; 4],
        [outputs, groups]: [usize; 2],
        window: Window,
    ) {
        let x = self.input::<T>(dims, |x| x);
        let w = self.input::<T>([outputs, dims[1] / groups, window.size, window.size], |x| x);
        let (stream, engine, want) = (self.stream, self.engine, convolve(&x, &w, window));
        self.check::<T>(&format!("{kind} {CONVOLUTION}"), &want, &|| {
            let upload = |array| Tensor::upload(stream, &narrow::<T, _>(array), layout);
            let (x, w) = (upload(&x)?, upload(&w)?);
            let convolution = Convolution::new(w.shape())
                .stride([window.stride; 2])
                .padding([window.padding; 2])
                .groups(groups);
            let plan = Plan::with_engine(stream, convolution, x.shape(), engine)?;
            let mut y = blank(&plan)?;
            plan.run(&x, &w, &mut y)?;
            Ok(y)
        });
    }

    fn unary(
        &mut self,
        name: &str,
        operation: impl Unary + Clone,
        layout: Layout,
        x: &Array4<f64>,
        want: &Array4<Exact>,
    ) {
        let (stream, engine) = (self.stream, self.engine);
        self.check::<f32>(name, want, &|| {
            let x = Tensor::upload(stream, &narrow(x), layout)?;
            let plan = Plan::with_engine(stream, operation.clone(), x.shape(), engine)?;
            let mut y = blank(&plan)?;
            plan.run(&x, &mut y)?;
            Ok(y)
        });
    }

    /// The error is the worst element's, over the size of its terms.
    fn check<T: Number + Element>(
        &mut self,
        name: &str,
        want: &Array4<Exact>,
        compute: &dyn Fn() -> Result<Tensor<T>>,
    ) {
        // The sums are in f32, and Winograd's algorithm loses more than a plain one does.
        let limit = T::EPSILON + 100.0 * f32::EPSILON as f64;
        self.report.check(format!("{} {name}, {}", T::NAME, self.engine), limit, &mut || {
            let got = widen(compute()?.download()?);
            let error = |got: &f64, [want, size]: &Exact| (got - want).abs() / size;
            Ok(worst(Zip::from(&got).and(want).map_collect(error)))
        });
    }
}

/// An output that is wrong wherever it is not written.
fn blank<T: Number + Element, O: Operation>(plan: &Plan<T, O>) -> Result<Tensor<T>> {
    let shape = plan.output_shape();
    let values = Array4::from_elem(shape.dims(), T::round_from(f64::NAN.into()));
    Ok(Tensor::upload(plan.stream(), &values, shape.layout())?)
}

fn add([sum, size]: Exact, term: f64) -> Exact {
    [sum + term, size + term.abs()]
}

impl Window {
    fn output(self, x: &Array4<f64>, channels: usize) -> [usize; 4] {
        let (batch, _, height, width) = x.dim();
        let count = |length| (length + 2 * self.padding - self.size) / self.stride + 1;
        [batch, channels, count(height), count(width)]
    }

    /// The elements of `x` that one output sees in one channel, each with its place in the window.
    fn over(self, x: &Array4<f64>, at: [usize; 4]) -> impl Iterator<Item = ([usize; 2], f64)> {
        let [n, c, row, column] = at;
        let place =
            move |output: usize, i| usize::checked_sub(output * self.stride + i, self.padding);
        let seen = move |(i, j)| Some(([i, j], *x.get([n, c, place(row, i)?, place(column, j)?])?));
        indices((self.size, self.size)).into_iter().filter_map(seen)
    }
}

fn convolve(x: &Array4<f64>, w: &Array4<f64>, window: Window) -> Array4<Exact> {
    let (outputs, inputs, ..) = w.dim();
    let in_group = outputs / (x.dim().1 / inputs);
    Array4::from_shape_fn(window.output(x, outputs), |(n, k, row, column)| {
        let terms = |c| {
            let seen = window.over(x, [n, k / in_group * inputs + c, row, column]);
            seen.map(move |([i, j], x)| x * w[[k, c, i, j]])
        };
        (0..inputs).flat_map(terms).fold([0.0; 2], add)
    })
}

type Step<'a> = &'a dyn Fn(Exact, f64) -> Exact;

fn pool(x: &Array4<f64>, window: Window, start: Exact, step: Step) -> Array4<Exact> {
    Array4::from_shape_fn(window.output(x, x.dim().1), |at| {
        window.over(x, at.into()).map(|(_, x)| x).fold(start, step)
    })
}

fn reduce(x: &Array4<f64>, axes: &[usize], start: Exact, step: Step) -> Array4<Exact> {
    let mut dims: [usize; 4] = x.dim().into();
    axes.iter().for_each(|&axis| dims[axis] = 1);
    Array4::from_shape_fn(dims, |at| {
        let (at, mut set): ([usize; 4], _) = (at.into(), x.view());
        for axis in (0..4).filter(|axis| !axes.contains(axis)) {
            set.collapse_axis(Axis(axis), at[axis]);
        }
        set.iter().copied().fold(start, step)
    })
}
