//! Safe random numbers on AMD GPUs, over rocRAND.
//!
//! A [`Generator`] runs an [`Engine`] on one stream, and fills buffers from a [`Distribution`].
//! The same engine, offset and sequence of calls give the same numbers. None is fit for secrets.
//!
//! ```no_run
//! use rock_hip::{Buffer, Device};
//! use rock_rand::{Engine, Generator, Normal, Poisson, Uniform};
//!
//! let stream = Device::best()?.stream()?;
//! let mut random = Generator::new(&stream, Engine::Philox { seed: 42 })?;
//! let noise: Buffer<f32> = random.sample(1001, Normal::new(0.0, 0.1)?)?;
//!
//! let mut counts = Buffer::zeroed(&stream, 100)?;
//! random.fill(counts.slice_mut(..7)?, Poisson::new(3.5)?)?;
//!
//! // 256 points in three dimensions: every x, then every y, then every z.
//! let mut sobol = Generator::new(&stream, Engine::Sobol { dimensions: 3 })?;
//! let points: Buffer<f64> = sobol.sample(3 * 256, Uniform)?;
//! # Ok::<(), rock_rand::Error>(())
//! ```
//!
//! rocRAND is loaded at run time; without it, making a generator is an [`Error`] that says where it
//! looked.

mod distribution;
mod engine;
mod generator;
mod poisson;
mod quantiles;

pub use distribution::{Bits, Distribution, LogNormal, Normal, Uniform};
pub use engine::Engine;
pub use generator::Generator;
pub use poisson::Poisson;
pub use rock_hip::{Error, ErrorKind, Real, Result};
