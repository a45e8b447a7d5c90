//! Timing each row of a table on products that are made from its own tile, and on common ones.

use std::collections::HashSet;
use std::time::Duration;

use num_complex::Complex64;
use rock_hip::{Buffer, Stream};

use super::fit::{self, Sample};
use super::probes;
use crate::catalog::{Method, Row, Table};
use crate::launch::Call;
use crate::loaded::{self, Loaded};
use crate::plan::Plan;
use crate::tuning::{Measured, Tuning};
use crate::types::encode;
use crate::{DataType, Error, Gemm, Matrices, Op, Result, Scalar, Shape, Types, Value};

/// A graph holds about this much work, so that the gap between two replays does not count.
const GRAPH_TIME: Duration = Duration::from_micros(400);
const MOST_CALLS: f64 = 40.0;

/// Work that takes this long is timed only once, and a row is not tried on anything larger.
const LONG: Duration = Duration::from_millis(8);

/// On a common product, a row that is expected to take so many times as long as another is not timed.
const HOPELESS: f32 = 2.0;

/// The weights of a row's own probes, on which no other row is timed, and of its few steady ones. That of a
/// common product is at most 1.
const OWN_WEIGHT: f32 = 0.3;
const STEADY_WEIGHT: f32 = 10.0;

/// How well a table's costs describe the timings that they were fitted to.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Fit {
    /// The tile shapes that were timed.
    pub candidates: usize,
    /// The products that were timed, over all of them.
    pub timings: usize,
    /// The typical factor between an estimate and its timing, with the built-in costs.
    pub error_before: f32,
    /// The same with the measured costs.
    pub error_after: f32,
}

impl Tuning {
    /// Times every candidate for `input` on `stream`'s device, which should be otherwise idle, and
    /// keeps their costs in place of all that this held for `input`.
    pub fn measure(&mut self, stream: &Stream, input: DataType) -> Result<Fit> {
        let input = Types::usual(input).input();
        let loaded = Loaded::new(stream.device(), loaded::usable_table(stream.device(), input));
        let mut bench = Bench::new(stream, loaded)?;
        let mut table = Table { bandwidth: bench.bandwidth()?, ..loaded.table.clone() };
        let own = table.rows.iter().map(|row| bench.samples(row)).collect::<Result<Vec<_>>>()?;
        // A first fit tells which rows compete for each common product.
        for (at, samples) in own.iter().enumerate() {
            table.rows[at].cost = fit::cost(&table, &table.rows[at], samples);
        }
        let common = bench.common_samples(&table)?;

        let (mut before, mut after) = (Vec::new(), Vec::new());
        let mut measured = Measured { bandwidth: Some(table.bandwidth), ..Measured::default() };
        for (row, mut samples) in loaded.table.rows.iter().zip(own) {
            samples.extend(common.iter().filter(|it| it.plan.kernel.method == row.method));
            let fitted = Row { cost: fit::cost(&table, row, &samples), ..*row };
            before.extend(samples.iter().map(|sample| sample.error(&loaded.table, row)));
            after.extend(samples.iter().map(|sample| sample.error(&table, &fitted)));
            measured.costs.insert(row.method.name(), fitted.cost);
        }
        self.0.insert(input, measured);
        let typical = |errors: &[f32]| {
            (errors.iter().map(|error| error.abs()).sum::<f32>() / errors.len() as f32).exp()
        };
        Ok(Fit {
            candidates: table.rows.len(),
            timings: after.len(),
            error_before: typical(&before),
            error_after: typical(&after),
        })
    }
}

/// The device's time for the work that `queue` puts on `stream`, without the host's time to issue
/// it. `queue` is called several times, and also while the stream is captured.
pub fn time<E: From<rock_hip::Error>>(
    stream: &Stream,
    mut queue: impl FnMut() -> Result<(), E>,
) -> Result<Duration, E> {
    let once = |queue: &mut dyn FnMut() -> Result<(), E>| {
        let start = stream.record()?;
        queue()?;
        Ok::<_, E>(stream.record()?.since(&start)?)
    };
    // The first call compiles and loads.
    queue()?;
    let rough = once(&mut queue)?;
    if rough > LONG {
        return Ok(rough);
    }
    let calls = GRAPH_TIME.div_duration_f64(rough).clamp(1.0, MOST_CALLS).max(1.0) as u32;
    let (graph, queued) = stream.capture_with(|| Ok((0..calls).try_for_each(|_| queue())))?;
    queued?;
    let mut least = Duration::MAX;
    for _ in 0..3 {
        // The first replay keeps the device busy while the host issues the second.
        graph.replay()?;
        least = least.min(once(&mut || Ok(graph.replay()?))?);
    }
    Ok(least / calls)
}

/// Operands for products of any shape that fits them.
pub(crate) struct Bench {
    loaded: &'static Loaded,
    buffers: [Buffer<u8>; 3],
    workspace: Buffer<u8>,
    /// Nanoseconds of a launch with next to nothing to do, which the model leaves out.
    floor: f32,
}

impl Bench {
    pub(crate) fn new(stream: &Stream, loaded: &'static Loaded) -> Result<Self> {
        const PERIOD: usize = 1 << 16;
        let (device, input) = (stream.device(), loaded.table.input);
        let bytes = ((device.compute_units() as usize) << 21).min(device.limits().memory / 16);
        // Zeros would draw less power than real data, and so run faster.
        let mut pattern = vec![0; PERIOD];
        let scale = if input == DataType::I8 { 100.0 } else { 1.0 };
        for (index, element) in pattern.chunks_mut(input.size()).enumerate() {
            encode(input, Complex64::from_polar(scale, (index * index) as f64), element);
        }
        let values = pattern.repeat(bytes.div_ceil(PERIOD));
        let [a, b] = [Buffer::upload(stream, &values)?, Buffer::upload(stream, &values)?];
        let buffers = [a, b, Buffer::zeroed(stream, values.len())?];
        let workspace = Buffer::zeroed(stream, crate::workspace::bytes(device))?;
        let mut bench = Self { loaded, buffers, workspace, floor: 0.0 };
        let lightest =
            loaded.table.rows.iter().find(|row| matches!(row.method, Method::Packed { .. }));
        if let Some(row) = lightest {
            let sample = bench.sample(row, Shape::new(Op::Transpose, Op::None, 4, 4, 0))?;
            // Even that kernel takes longer than the start of the lightest rows, so a tiny copy may be nearer.
            let copy = bench.copy(4)?;
            bench.floor = sample.map_or(0.0, |sample| sample.nanoseconds.min(copy));
        }
        Ok(bench)
    }

    /// Bytes a nanosecond for each compute unit, read and written by a copy. It is of a size that
    /// an Infinity Cache holds, as most products are: too low a figure would hide every other cost.
    pub(crate) fn bandwidth(&mut self) -> Result<f32> {
        let len = self.buffers[0].len() / 4;
        let per_unit =
            2.0 * len as f32 / self.workspace.stream().device().compute_units().max(1) as f32;
        let time = self.copy(len)?;
        Ok(per_unit / (time - self.floor).max(time / 2.0))
    }

    /// The nanoseconds of a copy of so many bytes.
    fn copy(&mut self, len: usize) -> Result<f32> {
        let [from, _, to] = &mut self.buffers;
        let time = time(from.stream(), || to.slice_mut(..len)?.copy_from(from.slice(..len)?))?;
        Ok(time.as_nanos().max(1) as f32)
    }

    /// Timings of `row`, from the least work on, until one takes long.
    pub(crate) fn samples(&mut self, row: &Row) -> Result<Vec<Sample>> {
        let units = self.workspace.stream().device().compute_units() as usize;
        let mut samples = Vec::new();
        let input = self.loaded.table.input;
        let own = probes::own(row, input, units).into_iter().map(|it| (it, OWN_WEIGHT));
        let steady = probes::steady(row, input, units).into_iter().map(|it| (it, STEADY_WEIGHT));
        for (shape, weight) in own.chain(steady) {
            let Some(sample) = self.sample(row, shape)? else { continue };
            samples.push(Sample { weight, ..sample });
            if sample.nanoseconds > LONG.as_nanos() as f32 {
                break;
            }
        }
        Ok(samples)
    }

    /// Timings of the rows that might be chosen for each common product, until one takes long. Those
    /// that come near the fastest weigh most, since only there does an error change a choice.
    fn common_samples(&mut self, table: &Table) -> Result<Vec<Sample>> {
        let units = self.workspace.stream().device().compute_units().max(1);
        let mut samples = Vec::new();
        for shape in probes::common(units as usize) {
            let Some(call) = self.call(Types::usual(table.input), shape)? else { continue };
            let mut plans = Vec::new();
            let room = self.workspace.len() as u64;
            call.problem().for_each_plan(table, units, room, |plan, time| {
                plans.push((time + self.floor, plan))
            });
            plans.sort_by(|a, b| a.0.total_cmp(&b.0));
            let mut seen = HashSet::new();
            let rivals = plans
                .iter()
                .filter(|it| it.0 < HOPELESS * plans[0].0 && seen.insert(it.1.kernel.method));
            let timed = rivals.map(|it| self.time(&call, it.1)).collect::<Result<Vec<_>>>()?;
            let least = timed.iter().map(|it| it.nanoseconds).fold(f32::MAX, f32::min);
            let weighed = |it: Sample| Sample {
                weight: (1.5 * least / it.nanoseconds).min(1.0).powi(2),
                ..it
            };
            samples.extend(timed.into_iter().map(weighed));
            if least > LONG.as_nanos() as f32 {
                break;
            }
        }
        Ok(samples)
    }

    /// Times `row` on `shape`, unless it cannot serve that or the operands are too small.
    fn sample(&mut self, row: &Row, shape: Shape) -> Result<Option<Sample>> {
        let input = self.loaded.table.input;
        let f16_sums = Types::new(input, input, input).filter(|_| row.sums_in_f16);
        let Some(call) = self.call(f16_sums.unwrap_or(Types::usual(input)), shape)? else {
            return Ok(None);
        };
        call.problem().plan(row, false).map(|plan| self.time(&call, plan)).transpose()
    }

    /// The product of `shape`, if the operands are large enough.
    fn call(&mut self, types: Types, shape: Shape) -> Result<Option<Call>> {
        let input = types.input();
        let sizes = [input, input, types.output()].map(DataType::size);
        let fits = shape.matrices()?.iter().zip(sizes).all(|(matrix, size)| {
            matrix.check_fits(shape.batch, self.buffers[0].len() / size).is_ok()
        });

        let [one, zero] = [1.0, 0.0].map(|x| Scalar::Host(Value::real(types.compute(), x)));
        let [a, b, c] = self.buffers.each_mut().map(|at| Matrices::Strided(at.as_mut_ptr().cast()));
        Ok(Call::new(&Gemm::new(types, shape, one, a, b, zero, c))?.filter(|_| fits))
    }

    /// The plan is one for `call` that fits the workspace.
    fn time(&mut self, call: &Call, plan: Plan) -> Result<Sample> {
        let (stream, prepared) = (self.workspace.stream().clone(), self.loaded.load(plan)?);
        let workspace = self.workspace.as_mut_ptr() as u64;
        // SAFETY: the matrices and the parts fit their buffers, which belong to the stream and
        // outlive the graph.
        let time =
            time::<Error>(&stream, || unsafe { call.launch(&stream, &prepared, workspace) })?;
        Ok(Sample {
            problem: call.problem(),
            plan,
            units: stream.device().compute_units().max(1),
            floor: self.floor,
            nanoseconds: time.as_nanos().max(1) as f32,
            weight: 1.0,
        })
    }
}
