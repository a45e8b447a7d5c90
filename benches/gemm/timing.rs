//! Checking one library's result for one product, then timing it on the device.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use criterion::BenchmarkGroup;
use criterion::measurement::WallTime;
use fastrand::Rng;
use rock_benches::verify;
use rock_hip::{Buffer, Graph, Stream};
use rock_shapes::Product;

/// A graph holds about this much work, so that the gap between two replays does not count.
const GRAPH_TIME: Duration = Duration::from_millis(2);
const MOST_CALLS: f64 = 200.0;

/// A product's matrices: random inputs on both sides, and room for the result.
pub(crate) struct Operands<'a> {
    product: &'a Product,
    host: [Vec<u8>; 2],
    device: [Buffer<u8>; 3],
}

impl<'a> Operands<'a> {
    pub(crate) fn new(stream: &Stream, product: &'a Product) -> Result<Self> {
        let bytes @ [in_a, in_b, in_c] = product.bytes();
        let needed = bytes.into_iter().fold(0, usize::saturating_add);
        let memory = stream.device().limits().memory;
        ensure!(needed <= memory, "it needs {needed} bytes, and the device has {memory}");
        let rng = &mut Rng::with_seed(1);
        let host = [in_a, in_b].map(|len| verify::random_values(rng, product.input, len));
        let (a, b) = (Buffer::upload(stream, &host[0])?, Buffer::upload(stream, &host[1])?);
        Ok(Self { product, host, device: [a, b, Buffer::zeroed(stream, in_c)?] })
    }

    pub(crate) fn try_once(
        &mut self,
        multiply: impl FnOnce(&Buffer<u8>, &Buffer<u8>, &mut Buffer<u8>) -> Result<()>,
    ) -> Result<()> {
        let [a, b, c] = &mut self.device;
        multiply(a, b, c)
    }

    /// The median seconds that `multiply` takes, or `None` if criterion's filter leaves it out.
    pub(crate) fn time(
        &mut self,
        group: &mut BenchmarkGroup<'_, WallTime>,
        library: &str,
        mut multiply: impl FnMut(&Buffer<u8>, &Buffer<u8>, &mut Buffer<u8>) -> Result<()>,
    ) -> Option<f64> {
        let (mut prepared, mut samples) = (None, Vec::new());
        // Criterion has no way to stop a benchmark, so a failure ends the program from inside it.
        let name = self.product.name.clone();
        let or_exit = |error: anyhow::Error| -> ! {
            crate::fail(1, error.context(format!("{name}, by {library}")))
        };
        group.bench_function(library, |bencher| {
            let (graph, calls) = prepared
                .get_or_insert_with(|| self.prepare(&mut multiply).unwrap_or_else(|e| or_exit(e)));
            bencher.iter_custom(|wanted| {
                let replays = wanted.div_ceil(*calls);
                let time = self.replay(graph, replays).unwrap_or_else(|error| or_exit(error));
                let each = time.as_secs_f64() / (replays * *calls) as f64;
                samples.push(each);
                Duration::from_secs_f64(each * wanted as f64)
            });
        });
        // The calls before these were criterion's warm-up.
        let mut samples = samples.split_off(samples.len().saturating_sub(crate::SAMPLES));
        samples.sort_by(f64::total_cmp);
        samples.get(samples.len() / 2).copied()
    }

    /// A graph whose result has been checked, and the number of calls in it.
    fn prepare(
        &mut self,
        multiply: &mut impl FnMut(&Buffer<u8>, &Buffer<u8>, &mut Buffer<u8>) -> Result<()>,
    ) -> Result<(Graph, u64)> {
        let [a, b, c] = &mut self.device;
        let stream = c.stream().clone();
        // The first call compiles and loads.
        multiply(a, b, c)?;
        let start = stream.record()?;
        multiply(a, b, c)?;
        let once = stream.record()?.since(&start)?;
        let calls = GRAPH_TIME.div_duration_f64(once).clamp(1.0, MOST_CALLS) as u64;
        let (graph, queued) =
            stream.capture_with(|| Ok((0..calls).try_for_each(|_| multiply(a, b, c))))?;
        queued?;

        // These bytes are a NaN in every floating-point type.
        c.copy_from_host(&vec![0xff; c.len()])?;
        self.replay(&graph, 1)?;
        let result = self.device[2].download()?;
        verify::check(self.product, &self.host[0], &self.host[1], &result)
            .context("the result is wrong")?;
        Ok((graph, calls))
    }

    fn replay(&self, graph: &Graph, times: u64) -> Result<Duration> {
        let stream = self.device[2].stream();
        let start = stream.record()?;
        (0..times).try_for_each(|_| graph.replay())?;
        Ok(stream.record()?.since(&start)?)
    }
}
