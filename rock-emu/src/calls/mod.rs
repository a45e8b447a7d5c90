//! What HIP's calls do to a runtime, once `ffi` has converted their arguments.

pub(crate) mod capture;
pub(crate) mod code;
pub(crate) mod event;
pub(crate) mod graph;
pub(crate) mod memory;
pub(crate) mod stream;
