//! Raw bindings to the HIP runtime and hipRTC, loaded at run time. rock-hip is the safe layer.
//!
//! Names are C's. An enum is an integer with constants, so a value from a later release is no
//! undefined behaviour. Each function's result is wrapped in `Result<_, LoadError>`, since its
//! library or symbol may be missing.
//!
//! ```
//! use rock_hip_sys::{hipError_t, hipGetDeviceCount};
//!
//! let mut count = 0;
//! // SAFETY: the pointer is to a live integer.
//! match unsafe { hipGetDeviceCount(&mut count) } {
//!     Ok(hipError_t::hipSuccess) => println!("{count} devices"),
//!     Ok(status) => println!("HIP is installed and says {status:?}"),
//!     Err(missing) => println!("{missing}"),
//! }
//! ```
//!
//! The types are HIP 6.4's. [`hipGetDevicePropertiesR0600`] is in HIP 6 and later, and
//! [`hipGetDeviceProperties`] fills the older layout; ask [`RUNTIME`] which it has.

use rock_core::loader::Library;
pub use rock_core::loader::LoadError;

pub use generated::*;

/// The HIP runtime, `libamdhip64`.
pub static RUNTIME: Library = {
    let sonames = &["libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5", "libamdhip64.so"];
    // SAFETY: HIP is made to be loaded; it touches no device before its first call.
    unsafe { Library::new("the HIP runtime", sonames) }
        .built_in(option_env!("ROCK_BUILT_PREFIX"))
        .hinted(option_env!("ROCK_PKG_CONFIG_LIB"))
};

/// HIP's run-time compiler: `libhiprtc`, or the runtime itself in releases before HIP 7.
pub static RTC: Library = {
    let sonames = &["libhiprtc.so.7", "libhiprtc.so.6", "libhiprtc.so.5", "libhiprtc.so"];
    // SAFETY: hipRTC is made to be loaded, and needs no device.
    unsafe { Library::new("hipRTC", sonames) }
        .built_in(option_env!("ROCK_BUILT_PREFIX"))
        .hinted(option_env!("ROCK_PKG_CONFIG_LIB"))
        .belongs_to(&RUNTIME)
        .or_inside(&RUNTIME, c"hiprtcCompileProgram")
};

#[allow(
    missing_debug_implementations,
    missing_docs,
    non_camel_case_types,
    non_snake_case,
    non_upper_case_globals,
    unsafe_op_in_unsafe_fn,
    clippy::all,
    clippy::undocumented_unsafe_blocks
)]
mod generated {
    use core::ffi::*;

    include!("types.rs");
    include!("functions.rs");
}
