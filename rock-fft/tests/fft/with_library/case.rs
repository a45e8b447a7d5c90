//! Runs one transform on the device, and compares it with rustfft's in f64.

use ndarray::{ArrayD, Axis, Dimension, IxDyn, Slice};
use rock_fft::{Complex, Complex64, Field, InPlacePlan, Norm, Plan, Real, Transform};
use rock_hip::Buffer;
use rustfft::FftPlanner;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    Fft,
    Ifft,
    Rfft,
    Irfft,
}

pub(super) trait Precision: Real + Into<f64> {
    const EPSILON: f64;
    fn round_from(value: f64) -> Self;
}

impl Precision for f32 {
    const EPSILON: f64 = f32::EPSILON as f64;

    fn round_from(value: f64) -> Self {
        value as f32
    }
}

impl Precision for f64 {
    const EPSILON: f64 = f64::EPSILON;

    fn round_from(value: f64) -> Self {
        value
    }
}

/// A shape begins with the batch, and strides with its distance.
#[derive(Clone, Debug, Default)]
pub(super) struct Case {
    pub(super) shape: Vec<usize>,
    pub(super) norm: Norm,
    pub(super) is_in_place: bool,
    pub(super) signal: Option<Vec<usize>>,
    pub(super) spectrum: Option<Vec<usize>>,
}

/// The unscaled forward transform over every axis but the first.
pub(super) fn reference(signal: &ArrayD<Complex64>) -> ArrayD<Complex64> {
    let mut data = signal.clone();
    for axis in 1..data.ndim() {
        let fft = FftPlanner::new().plan_fft_forward(data.shape()[axis]);
        for mut lane in data.lanes_mut(Axis(axis)) {
            let mut line = lane.to_vec();
            fft.process(&mut line);
            lane.assign(&ndarray::aview1(&line));
        }
    }
    data
}

/// An array, and where its elements lie in a run of real numbers.
struct Data {
    values: ArrayD<Complex64>,
    strides: Vec<usize>,
    /// The real numbers in an element.
    width: usize,
}

impl Data {
    fn reals(&self) -> impl Iterator<Item = (usize, f64)> {
        self.values.indexed_iter().flat_map(|(index, value)| {
            let at: usize = index.slice().iter().zip(&self.strides).map(|(i, step)| i * step).sum();
            (at * self.width..).zip([value.re, value.im]).take(self.width)
        })
    }

    /// With NaN in the gaps, which would spread if it were read.
    fn spread<T: Precision>(&self, len: usize) -> Vec<T> {
        let mut run = vec![T::round_from(f64::NAN); len];
        self.reals().for_each(|(at, value)| run[at] = T::round_from(value));
        run
    }

    fn distance<T: Precision>(&self, run: &[T]) -> f64 {
        let error: f64 = self.reals().map(|(at, value)| (run[at].into() - value).powi(2)).sum();
        (error / self.reals().map(|(_, value)| value * value).sum::<f64>()).sqrt()
    }
}

fn dense(shape: &[usize]) -> Vec<usize> {
    (1..=shape.len()).map(|axis| shape[axis..].iter().product()).collect()
}

impl Case {
    pub(super) fn new(batch: usize, shape: &[usize]) -> Self {
        Self { shape: [&[batch], shape].concat(), ..Self::default() }
    }

    pub(super) fn in_place(self) -> Self {
        Self { is_in_place: true, ..self }
    }

    fn transform(&self) -> Transform {
        let mut transform = Transform::new(&self.shape[1..]).batch(self.shape[0]).norm(self.norm);
        if let Some(strides) = &self.signal {
            transform = transform.signal_layout(&strides[1..], strides[0]);
        }
        if let Some(strides) = &self.spectrum {
            transform = transform.spectrum_layout(&strides[1..], strides[0]);
        }
        transform
    }

    /// A random signal and its spectrum, scaled as NumPy would.
    fn data(&self, is_real: bool) -> (Data, Data) {
        let mut random = fastrand::Rng::with_seed(7);
        let mut draw = || f64::from(random.f32() - 0.5);
        let signal = ArrayD::from_shape_simple_fn(IxDyn(&self.shape), || {
            Complex64::new(draw(), if is_real { 0.0 } else { draw() })
        });
        let (last, points) = (self.shape.len() - 1, (signal.len() / self.shape[0]) as f64);
        let divisor = match self.norm {
            Norm::Backward => 1.0,
            Norm::Ortho => points.sqrt(),
            Norm::Forward => points,
        };
        let mut spectrum = reference(&signal).mapv(|value| value / divisor);
        let mut rows = self.shape.clone();
        if is_real {
            spectrum.slice_axis_inplace(Axis(last), Slice::from(..rows[last] / 2 + 1));
            if self.is_in_place {
                rows[last] = 2 * spectrum.shape()[last];
            }
        }
        let strides = self.signal.clone().unwrap_or_else(|| dense(&rows));
        let signal = Data { values: signal, strides, width: if is_real { 1 } else { 2 } };
        let strides = self.spectrum.clone().unwrap_or_else(|| dense(spectrum.shape()));
        (signal, Data { values: spectrum, strides, width: 2 })
    }

    /// Every buffer is as short as the plan allows, so that the emulator sees an overrun.
    pub(super) fn check<T: Precision>(&self, kinds: &[Kind]) {
        let (stream, transform) = (&crate::stream(), &self.transform());
        for &kind in kinds {
            // Shown if it fails, or faults.
            println!("{kind:?} in {}: {self:?}", std::any::type_name::<T>());
            let (signal, spectrum) = self.data(matches!(kind, Kind::Rfft | Kind::Irfft));
            let (input, want) = match kind {
                Kind::Fft | Kind::Rfft => (&signal, &spectrum),
                Kind::Ifft | Kind::Irfft => (&spectrum, &signal),
            };
            let got: Vec<T> = match (self.is_in_place, kind) {
                (false, Kind::Fft) => {
                    apart::<T, Complex<T>, _>(Plan::fft(stream, transform), input)
                }
                (false, Kind::Ifft) => {
                    apart::<T, Complex<T>, _>(Plan::ifft(stream, transform), input)
                }
                (false, Kind::Rfft) => apart::<T, T, _>(Plan::rfft(stream, transform), input),
                (false, Kind::Irfft) => apart::<T, _, T>(Plan::irfft(stream, transform), input),
                (true, Kind::Fft) => in_place(InPlacePlan::fft(stream, transform), input),
                (true, Kind::Ifft) => in_place(InPlacePlan::ifft(stream, transform), input),
                (true, Kind::Rfft) => in_place(InPlacePlan::rfft(stream, transform), input),
                (true, Kind::Irfft) => in_place(InPlacePlan::irfft(stream, transform), input),
            };
            let error = want.distance(&got) / T::EPSILON;
            assert!(error <= 16.0, "the error is {error} ε");
        }
    }
}

fn apart<T: Precision, I: Field, O: Field>(
    plan: rock_fft::Result<Plan<I, O>>,
    input: &Data,
) -> Vec<T> {
    let plan = plan.unwrap();
    let host = input.spread::<T>(plan.input_len() * input.width);
    let input = Buffer::<I>::upload(plan.stream(), bytemuck::cast_slice(&host)).unwrap();
    let mut output = Buffer::zeroed(plan.stream(), plan.output_len()).unwrap();
    plan.execute(&input, &mut output).unwrap();
    let after = input.download().unwrap();
    let bytes = bytemuck::cast_slice::<T, u8>(&host);
    assert!(bytemuck::cast_slice::<I, u8>(&after) == bytes, "the input was changed");
    bytemuck::cast_slice(&output.download().unwrap()).to_vec()
}

fn in_place<T: Precision>(plan: rock_fft::Result<InPlacePlan<T>>, input: &Data) -> Vec<T> {
    let plan = plan.unwrap();
    let host = input.spread::<T>(plan.buffer_len::<T>());
    let mut data = Buffer::upload(plan.stream(), &host).unwrap();
    plan.execute(&mut data).unwrap();
    data.download().unwrap()
}
