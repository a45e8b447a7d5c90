//! One layer's tensors in one layout: timing a way to convolve them, and checking its result.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use fastrand::Rng;
use rock_hip::{Buffer, Graph, Stream};
use rock_miopen::{Layout, Shape};

use crate::layers::Layer;

/// A graph holds about this much work, so that the gap between two replays does not count.
const GRAPH_TIME: Duration = Duration::from_millis(2);
const MOST_CALLS: f64 = 200.0;

/// Replays are timed until there are this many, or they have taken this long.
const SAMPLES: usize = 21;
const MOST_TIME: Duration = Duration::from_millis(250);

/// How many outputs are computed in double precision.
const PROBES: usize = 500;

/// Errors, as shares of the outputs' root mean square. The first bounds their own root mean square,
/// and admits Winograd's transforms but not TF32, which errs by 3e-4. The second bounds each.
const TOLERANCES: [f64; 2] = [1e-4, 2e-3];

pub(crate) struct Tensors {
    pub(crate) input: Buffer<f32>,
    pub(crate) filter: Buffer<f32>,
    pub(crate) output: Buffer<f32>,
}

pub(crate) struct Trial {
    pub(crate) layer: Layer,
    pub(crate) layout: Layout,
    pub(crate) tensors: Tensors,
    /// Places in the output, and what belongs there.
    probes: Vec<(usize, f64)>,
    /// The first result that passed. Every later one must agree with it everywhere.
    first: Option<Vec<f32>>,
}

impl Trial {
    pub(crate) fn new(stream: &Stream, layer: Layer, layout: Layout) -> Result<Self> {
        let (rng, shapes) = (&mut Rng::with_seed(1), layer.shapes(layout));
        let [input, filter] = [shapes[0], shapes[1]]
            .map(|shape| (0..shape.elements()).map(|_| 2.0 * rng.f32() - 1.0).collect::<Vec<_>>());
        let elements = shapes[2].elements();
        let places = (0..PROBES).map(|_| rng.usize(..elements)).chain([0, elements - 1]);
        let probes = places.map(|at| (at, exact(layer, shapes, &input, &filter, at))).collect();
        let tensors = Tensors {
            input: Buffer::upload(stream, &input)?,
            filter: Buffer::upload(stream, &filter)?,
            output: Buffer::zeroed(stream, elements)?,
        };
        Ok(Self { layer, layout, tensors, probes, first: None })
    }

    pub(crate) fn stream(&self) -> &Stream {
        self.tensors.output.stream()
    }

    /// The median seconds that `convolve` takes in a graph, whose result has been checked.
    pub(crate) fn time(
        &mut self,
        mut convolve: impl FnMut(&mut Tensors) -> Result<()>,
    ) -> Result<f64> {
        let stream = self.stream().clone();
        // The first call may load code.
        convolve(&mut self.tensors)?;
        let start = stream.record()?;
        convolve(&mut self.tensors)?;
        let once = stream.record()?.since(&start)?;
        let calls = GRAPH_TIME.div_duration_f64(once).clamp(1.0, MOST_CALLS).floor();
        let (graph, queued) = stream
            .capture_with(|| Ok((0..calls as u32).try_for_each(|_| convolve(&mut self.tensors))))?;
        queued?;

        let output = &mut self.tensors.output;
        output.copy_from_host(&vec![f32::NAN; output.len()])?;
        self.replay(&graph)?;
        self.check()?;

        let (began, mut samples) = (Instant::now(), vec![self.replay(&graph)?]);
        while samples.len() < SAMPLES && began.elapsed() < MOST_TIME {
            samples.push(self.replay(&graph)?);
        }
        samples.sort();
        Ok(samples[samples.len() / 2].as_secs_f64() / calls)
    }

    fn replay(&self, graph: &Graph) -> Result<Duration> {
        let start = self.stream().record()?;
        graph.replay()?;
        Ok(self.stream().record()?.since(&start)?)
    }

    fn check(&mut self) -> Result<()> {
        let result = self.tensors.output.download()?;
        ensure!(result.iter().all(|x| x.is_finite()), "an output is unwritten or not finite");
        compare("double precision", self.probes.iter().map(|&(at, exact)| (result[at], exact)))?;
        match &self.first {
            Some(first) => {
                compare("the first result", result.iter().zip(first).map(|(&x, &y)| (x, y.into())))?
            }
            None => self.first = Some(result),
        }
        Ok(())
    }
}

fn compare(reference: &str, pairs: impl ExactSizeIterator<Item = (f32, f64)>) -> Result<()> {
    let (count, mut squares, mut errors, mut worst) = (pairs.len() as f64, 0.0, 0.0, 0f64);
    for (found, expected) in pairs {
        let error = (f64::from(found) - expected).abs();
        (squares, errors) = (squares + expected * expected, errors + error * error);
        worst = worst.max(error);
    }
    let (mean, worst) = ((errors / squares).sqrt(), worst / (squares / count).sqrt());
    ensure!(
        mean <= TOLERANCES[0] && worst <= TOLERANCES[1],
        "the result differs from {reference} by {mean:.1e}, and at worst by {worst:.1e}"
    );
    Ok(())
}

/// The output that is stored `at` elements from the first.
fn exact(layer: Layer, shapes: [Shape; 3], input: &[f32], filter: &[f32], at: usize) -> f64 {
    let [of_input, of_filter, of_output] = shapes.map(Shape::strides);
    let [n, k, p, q] = [0, 1, 2, 3].map(|axis| at / of_output[axis] % shapes[2].dims()[axis]);
    let offset = |strides: [usize; 4], place: [usize; 4]| -> usize {
        strides.into_iter().zip(place).map(|(stride, index)| stride * index).sum()
    };
    let taps = |place: usize| {
        let inside = move |tap: usize| (place * layer.stride + tap).checked_sub(layer.padding());
        (0..layer.size).filter_map(move |tap| Some((tap, inside(tap).filter(|&i| i < layer.side)?)))
    };
    let mut sum = 0.0;
    for ((r, y), (s, x)) in taps(p).flat_map(|row| taps(q).map(move |column| (row, column))) {
        for c in 0..layer.inputs {
            let weight = filter[offset(of_filter, [k, c, r, s])];
            sum += f64::from(input[offset(of_input, [n, c, y, x])]) * f64::from(weight);
        }
    }
    sum
}
