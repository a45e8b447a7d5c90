//! Compiles HIP kernels and ROCm's components from a build script, with a pinned toolchain that
//! needs no root.
//!
//! [`Kernels`] compiles a crate's own kernels, and embeds them in the program:
//!
//! ```no_run
//! fn main() -> rock_build::Result<()> {
//!     rock_build::Kernels::new("kernels/saxpy.hip").compile("saxpy")
//! }
//! ```
//!
//! [`build_recipe`] is the whole build script of a -sys crate. In the cache that it shares with
//! `cargo xtask dist`, a component is built once for each set of inputs, resumes when it is
//! interrupted, and appears only after its audit has passed.
//!
//! The default feature `compile` is everything that downloads or compiles. Without it, [`Kernels`]
//! embeds only the source.
//!
//! What this documentation does not show serves rock's other crates, and may change in any release.
#![allow(clippy::needless_doctest_main)]
#![cfg_attr(not(feature = "compile"), allow(dead_code, reason = "only builds use most errors"))]

#[cfg(feature = "compile")]
mod alter;
#[cfg(feature = "compile")]
mod archive;
#[cfg(feature = "compile")]
mod builder;
#[cfg(feature = "compile")]
mod cache;
#[cfg(feature = "compile")]
mod checkout;
#[cfg(feature = "compile")]
mod closure;
#[cfg(feature = "compile")]
mod cmake;
#[cfg(feature = "compile")]
mod component;
#[cfg(feature = "compile")]
mod device;
#[cfg(feature = "compile")]
mod digest;
mod error;
#[cfg(feature = "compile")]
mod fetch;
#[cfg(feature = "compile")]
mod incremental;
#[cfg(feature = "compile")]
mod jobs;
mod kernels;
#[cfg(feature = "compile")]
mod launcher;
#[cfg(feature = "compile")]
mod log;
#[cfg(feature = "compile")]
mod patch;
#[cfg(feature = "compile")]
mod preflight;
#[cfg(feature = "compile")]
mod process;
#[cfg(feature = "compile")]
mod progress;
#[cfg(feature = "compile")]
mod recipe;
#[cfg(feature = "compile")]
mod script;
#[cfg(feature = "compile")]
mod series;
#[cfg(feature = "compile")]
mod settings;
#[cfg(feature = "compile")]
mod source;
#[cfg(feature = "compile")]
mod template;
#[cfg(all(test, feature = "compile"))]
mod tests;
#[cfg(feature = "compile")]
mod toolchain;
mod tree;

pub use error::{Error, Result};
pub use kernels::Kernels;
#[cfg(feature = "compile")]
pub use script::build_recipe;

#[cfg(feature = "compile")]
#[doc(hidden)]
pub use self::{
    archive::{unpack, unpack_licenses, unpack_where},
    builder::{Builder, Plan},
    cache::Stored,
    component::Component,
    device::DeviceCompiler,
    fetch::Pin,
    patch::Control,
    progress::Event,
    recipe::Recipe,
    script::configured_targets,
    series::{Carried, Series},
    settings::Settings,
    toolchain::Toolchain,
};
