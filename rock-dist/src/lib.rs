//! ROCm trees: making a dist, packing it, importing one from an image, examining a machine's
//! installs, and running a program on one.
//!
//! **This crate is internal.** It does the work of `rock` and `cargo xtask`, and its API may change
//! in any release.

#[cfg(feature = "make")]
pub mod cache;
#[cfg(feature = "make")]
pub mod display;
pub mod doctor;
#[cfg(feature = "import")]
pub mod import;
pub mod launch;
#[cfg(feature = "make")]
pub mod make;
pub mod oci;
#[cfg(feature = "make")]
pub mod pack;
pub mod terminal;
#[cfg(feature = "make")]
pub mod workspace;

/// An error in what was asked for, as opposed to a check or a build that failed.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Usage(pub String);

#[cfg(feature = "make")]
impl Usage {
    /// Whether `error` is one of these, or the builder's equivalent.
    pub fn caused(error: &anyhow::Error) -> bool {
        error.is::<Self>() || error.downcast_ref().is_some_and(rock_build::Error::is_usage)
    }
}
