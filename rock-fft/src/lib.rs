//! Safe Fourier transforms on AMD GPUs, over rocFFT.
//!
//! A [`Transform`] says what to compute, in NumPy's terms. A [`Plan`] or an [`InPlacePlan`]
//! compiles its kernels once, owns its workspace, and checks every buffer that it is given.
//!
//! ```no_run
//! use ndarray::array;
//! use rock_fft::{Complex64, Plan};
//! use rock_hip::{Buffer, Device};
//!
//! let stream = Device::best()?.stream()?;
//! let plan = Plan::rfft(&stream, 4)?;
//!
//! let signal = Buffer::upload(&stream, &[1.0, 2.0, 3.0, 4.0])?;
//! let mut spectrum = Buffer::zeroed(&stream, plan.output_len())?;
//! plan.execute(&signal, &mut spectrum)?;
//! assert_eq!(spectrum.download()?[1], Complex64::new(-2.0, 2.0));
//!
//! // Or from the host's arrays, and back.
//! assert_eq!(plan.apply(&array![1.0, 2.0, 3.0, 4.0])?[0].re, 10.0);
//! # Ok::<(), rock_fft::Error>(())
//! ```
//!
//! rocFFT is loaded at run time; without it, making a plan is an [`Error`] that says where it looked.

mod cache;
mod engine;
mod geometry;
mod in_place;
mod plan;
mod transform;

pub use in_place::InPlacePlan;
pub use num_complex::{Complex, Complex32, Complex64};
pub use plan::Plan;
pub use rock_hip::{Error, ErrorKind, Field, Real, Result};
pub use transform::{Norm, Transform};
