//! rocRAND's generators: two sequences word for word, and each engine's distributions by their moments.

use anyhow::Result;
use rock_hip::{Buffer, Pod, Stream};
use rock_rand::{Bits, Engine, Generator, Normal, Poisson, Uniform};

use crate::host::worst;
use crate::libraries;
use crate::report::Report;

const N: usize = 10_001;
const SEED: u64 = 0x0123_4567_89ab_cdef;
/// In standard errors. The seed is fixed, so a sound device gives the same figure in every run.
const LIMIT: f64 = 5.0;

pub(crate) fn run(stream: &Stream, report: &mut Report) -> Result<()> {
    libraries::load_for(
        stream.device(),
        &rock_rand_sys::LIBRARY,
        "rand",
        &libraries::left_out("rand"),
    )?;
    let wrong_words = |engine, want: fn(usize) -> u32| {
        let got = Generator::new(stream, engine)?.sample::<u32>(N, Bits)?.download()?;
        Ok((0..N).filter(|&at| got[at] != want(at)).count() as f64 / N as f64)
    };
    report.check("philox words".to_owned(), 0.0, &mut || {
        wrong_words(Engine::Philox { seed: SEED }, |at| philox(at as u32 / 4)[at % 4])
    });
    // The first dimension is the Gray code of the index, with its bits reversed.
    report.check("sobol words".to_owned(), 0.0, &mut || {
        wrong_words(Engine::Sobol { dimensions: 1 }, |at| ((at ^ at >> 1) as u32).reverse_bits())
    });

    for (name, engine) in [
        ("philox", Engine::Philox { seed: SEED }),
        ("xorwow", Engine::Xorwow { seed: SEED }),
        ("mrg32k3a", Engine::Mrg32k3a { seed: SEED }),
    ] {
        report.check(format!("{name} uniform, normal and poisson"), LIMIT, &mut || {
            let mut random = Generator::new(stream, engine)?;
            Ok(worst([
                surprise(random.sample::<f32>(N, Uniform)?, [0.5, 1.0 / 12.0, 1.8])?,
                surprise(random.sample(N, Normal::new(3.0f32, 2.0)?)?, [3.0, 4.0, 3.0])?,
                surprise(random.sample(N, Normal::new(3.0f64, 2.0)?)?, [3.0, 4.0, 3.0])?,
                surprise(random.sample(N, Poisson::new(10.0)?)?, [10.0, 10.0, 3.1])?,
            ]))
        });
    }
    Ok(())
}

/// How many standard errors a sample's mean or variance lies from the distribution's.
fn surprise<T: Pod + Into<f64>>(sample: Buffer<T>, law: [f64; 3]) -> Result<f64> {
    let ([mean, variance, kurtosis], n, sample) = (law, N as f64, sample.download()?);
    let moment = |power| sample.iter().map(|&x| (x.into() - mean).powi(power)).sum::<f64>() / n;
    Ok(worst([
        moment(1).abs() / (variance / n).sqrt(),
        (moment(2) / variance - 1.0).abs() / ((kurtosis - 1.0) / n).sqrt(),
    ]))
}

/// A block of Philox4x32-10, whose key is the seed.
fn philox(counter: u32) -> [u32; 4] {
    (0..10u32).fold([counter, 0, 0, 0], |[a, b, c, d], round| {
        let key = |part: u64, step: u32| (part as u32).wrapping_add(round.wrapping_mul(step));
        let (first, second) = (a.carrying_mul(0xd251_1f53, 0), c.carrying_mul(0xcd9e_8d57, 0));
        [
            second.1 ^ b ^ key(SEED, 0x9e37_79b9),
            second.0,
            first.1 ^ d ^ key(SEED >> 32, 0xbb67_ae85),
            first.0,
        ]
    })
}
