//! Builds ROCm components from upstream's pinned sources, with a toolchain that needs no root.
//!
//! A -sys crate holds a [`Recipe`], and its build script is one call:
//!
//! ```no_run
//! fn main() -> rock_build::Result<()> {
//!     rock_build::build_recipe()
//! }
//! ```
//!
//! A [`Builder`] does the same for any other program. Both share one cache, in which a component
//! is built once for each set of inputs, resumes when it is interrupted, and appears only after
//! its audit has passed. [`Kernels`] compiles and embeds a crate's own kernels with the same
//! toolchain, and [`DeviceCompiler`] is the bare compiler under it.
#![allow(clippy::needless_doctest_main)]

mod alter;
mod archive;
mod builder;
mod cache;
mod checkout;
mod closure;
mod cmake;
mod component;
mod device;
mod digest;
mod error;
mod fetch;
mod incremental;
mod jobs;
mod kernels;
mod launcher;
mod line;
mod log;
mod patch;
mod preflight;
mod process;
mod progress;
mod recipe;
mod script;
mod settings;
mod steps;
mod template;
#[cfg(test)]
mod tests;
mod toolchain;
mod tree;

pub use archive::{unpack, unpack_licenses};
pub use builder::{Builder, Plan};
pub use cache::Stored;
pub use component::Component;
pub use device::DeviceCompiler;
pub use error::{Error, Result};
pub use fetch::Pin;
pub use kernels::Kernels;
pub use line::Line;
pub use patch::Control;
pub use progress::Event;
pub use recipe::Recipe;
pub use script::{build_recipe, configured_targets};
pub use settings::Settings;
pub use toolchain::Toolchain;
