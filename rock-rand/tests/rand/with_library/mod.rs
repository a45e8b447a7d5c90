//! Tests that need rocRAND.
//!
//! One captures a stream, which no other may make a generator during: give each a process, or use
//! one thread.

mod generators;
mod sequences;
mod statistics;

use rock_hip::Pod;
use rock_rand::{Distribution, Engine, Generator};

fn generator(engine: Engine, offset: u64) -> Generator {
    Generator::with_offset(&crate::stream(), engine, offset).unwrap()
}

fn draw<T: Pod>(generator: &mut Generator, len: usize, from: impl Distribution<T>) -> Vec<T> {
    generator.sample(len, from).unwrap().download().unwrap()
}
