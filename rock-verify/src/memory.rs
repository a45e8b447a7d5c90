//! Probes for caches that go stale. Each rewrites one small buffer many times, so that its reader
//! holds the values of the round before. The error is the share of words that were stale.

use anyhow::Result;
use rock_hip::{Buffer, Function, Grid, Module, Source, Stream};

use crate::report::Report;

const WORDS: u32 = 4096;
const ROUNDS: u32 = 64;
const BLOCK: u32 = 64;

struct Probes {
    write: Function,
    read: Function,
}

pub(crate) fn run(stream: &Stream, report: &mut Report) -> Result<()> {
    let device = stream.device();
    let code = Source::new("probes.hip", include_str!("probes.hip")).compile(device.arch())?;
    // SAFETY: the code is the compiler's whole output, and has no device variables.
    let module = unsafe { Module::load(device, code.bytes()) }?;
    let probes =
        Probes { write: module.function("probe_write")?, read: module.function("probe_read")? };
    let other = device.stream()?;
    report.check("stale between launches".into(), 0.0, &mut || probes.on_device(stream, stream));
    report.check("stale across streams".into(), 0.0, &mut || probes.on_device(stream, &other));
    report.check("stale in a copy to the host".into(), 0.0, &mut || probes.on_host(stream));
    Ok(())
}

impl Probes {
    fn write(&self, words: &mut Buffer<u32>, round: u32) -> Result<()> {
        let (stream, grid) = (words.stream().clone(), Grid::new(WORDS / BLOCK, BLOCK));
        // SAFETY: each of `WORDS` threads writes its own word, and the buffer has as many.
        Ok(unsafe { self.write.launch(&stream, grid, [&words.as_slice_mut(), &round]) }?)
    }

    fn on_device(&self, writer: &Stream, reader: &Stream) -> Result<f64> {
        let mut words = Buffer::zeroed(writer, WORDS as usize)?;
        let mut fresh = Buffer::<u32>::zeroed(reader, words.len())?;
        let grid = Grid::new(WORDS / BLOCK, BLOCK);
        for round in 0..ROUNDS {
            words.move_to(writer)?;
            self.write(&mut words, round)?;
            words.move_to(reader)?;
            // SAFETY: each thread reads one word of `words`, and changes its own of `fresh`.
            unsafe { self.read.launch(reader, grid, [&words, &round, &fresh.as_slice_mut()]) }?;
        }
        // Through a copy on the device, so that this does not also probe the copy to the host.
        let mut counts = Buffer::<u32>::zeroed(reader, fresh.len())?;
        counts.as_slice_mut().copy_from(&fresh)?;
        Ok(share(counts.download()?.iter().map(|&count| f64::from(count.abs_diff(ROUNDS))).sum()))
    }

    fn on_host(&self, stream: &Stream) -> Result<f64> {
        let mut words = Buffer::zeroed(stream, WORDS as usize)?;
        let mut stale = 0;
        for round in 0..ROUNDS {
            self.write(&mut words, round)?;
            let stamps = (0..).map(|i| (round + 1) << 16 | i);
            stale +=
                words.download()?.into_iter().zip(stamps).filter(|(got, want)| got != want).count();
        }
        Ok(share(stale as f64))
    }
}

fn share(words: f64) -> f64 {
    words / f64::from(WORDS * ROUNDS)
}
