//! Safe devices, streams, buffers and kernels on AMD's HIP.
//!
//! HIP is loaded at run time, so a program builds and starts without ROCm and gets an [`Error`]
//! that says where it looked. With the feature `nvidia`, the same calls reach NVIDIA GPUs too.
//!
//! ```
//! use rock_hip::{Buffer, Device, Grid, Module, Source};
//!
//! const SAXPY: &str = r#"
//!     extern "C" __global__ void saxpy(unsigned n, float a, const float* x, float* y) {
//!         unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
//!         if (i < n) y[i] += a * x[i];
//!     }"#;
//!
//! let device = Device::best()?;
//! let stream = device.stream()?;
//! let x = Buffer::upload(&stream, &[1.0f32, 2.0, 3.0])?;
//! let mut y = Buffer::<f32>::zeroed(&stream, 3)?;
//! let code = Source::new("saxpy.hip", SAXPY).compile(device.arch())?;
//! // SAFETY: the kernel is the one above. It stays within `n` elements and writes only `y`.
//! unsafe {
//!     let saxpy = Module::load(device, code.bytes())?.function("saxpy")?;
//!     saxpy.launch(&stream, Grid::new(1, 64), [&3u32, &2.0f32, &x, &y.as_slice_mut()])?;
//! }
//! assert_eq!(y.download()?, [2.0, 4.0, 6.0]);
//! # Ok::<(), rock_hip::Error>(())
//! ```
//!
//! # What safe code cannot do
//!
//! - A [`Buffer`] holds plain data, and its slices are checked once, when they are made.
//! - A buffer belongs to one [`Stream`], so all work on it is ordered. [`Buffer::move_to`] hands
//!   it to another, and a [`Frozen`] one is read by many.
//! - A copy that borrows host memory has finished when it returns. One that has not, a
//!   [`Transfer`], owns its [`Pinned`] memory. The host reaches [`Managed`] memory after a wait.
//! - A [`Graph`] keeps its memory and modules, and is replayed on the stream that owns them.
//! - Memory and modules are released only after the work that was queued on them.
//! - Every call leaves the thread's current device as it found it.

mod allocation;
mod arch;
#[cfg(feature = "ndarray")]
mod array;
mod backend;
mod bounds;
mod buffer;
mod capture;
mod compile;
mod completion;
mod copy;
mod cubin;
mod device;
mod drain;
mod element;
mod embedded;
mod error;
mod event;
mod failure;
mod frozen;
mod function;
mod graph;
mod grid;
mod launch;
pub mod library;
mod limits;
mod managed;
mod module;
mod parking;
mod pinned;
mod priority;
mod readers;
mod recorder;
mod slice;
mod stream;
mod variable;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use arch::{Arch, Platform};
pub use buffer::Buffer;
pub use bytemuck::Pod;
#[doc(hidden)]
pub use compile::helper;
pub use compile::{Code, Source};
pub use completion::Completion;
pub use device::{CurrentDevice, Device};
pub use element::{Element, Field, Float, Real};
pub use embedded::Embedded;
pub use error::{Error, ErrorKind, Result};
pub use event::Event;
pub use failure::Failure;
pub use frozen::Frozen;
pub use function::Function;
pub use graph::Graph;
pub use grid::{Dim3, Grid};
pub use launch::{Argument, Parts};
pub use limits::Limits;
pub use limits::Resources;
pub use managed::{HostAccess, Managed};
pub use module::Module;
pub use pinned::{Pinned, Transfer};
pub use priority::Priority;
pub use rock_core::DataType;
pub use slice::{Slice, SliceMut};
pub use stream::Stream;

/// No lock here guards a state that a panic can leave half changed, and `Drop` must not panic.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
