//! Raw bindings to MIOpen, loaded at run time.
//!
//! Names are C's. Each function's result is wrapped in `Result<_, LoadError>`, since the library or
//! the symbol may be missing.
//!
//! ```
//! let [mut major, mut minor, mut patch] = [0; 3];
//! // SAFETY: the pointers are to live integers.
//! match unsafe { rock_miopen_sys::miopenGetVersion(&mut major, &mut minor, &mut patch) } {
//!     Ok(_) => println!("MIOpen {major}.{minor}.{patch} is installed"),
//!     Err(missing) => println!("{missing}"),
//! }
//! ```
//!
//! The types are those of ROCm 6.4. Bound are handles, tensors, convolutions, pooling, activations,
//! softmax, batch and layer normalisation, and reductions, with their backward passes.
//!
//! The feature `source` builds only HIP. `source-miopen` builds MIOpen too, by a recipe that has
//! never been built.

use rock_core::loader::Library;
pub use rock_core::loader::LoadError;

pub use generated::*;

/// MIOpen, `libMIOpen`.
pub static LIBRARY: Library = {
    // SAFETY: MIOpen is made to be loaded; its initialisers only fill tables and register code.
    unsafe { Library::new("MIOpen", &["libMIOpen.so.1", "libMIOpen.so"]) }
        .built_in(option_env!("ROCK_BUILT_PREFIX"))
        .hinted(option_env!("ROCK_PKG_CONFIG_LIB"))
        .belongs_to(&rock_hip_sys::RUNTIME)
};

#[allow(
    missing_debug_implementations,
    missing_docs,
    non_camel_case_types,
    non_snake_case,
    non_upper_case_globals,
    clippy::all,
    clippy::undocumented_unsafe_blocks
)]
mod generated {
    use core::ffi::*;

    use rock_hip_sys::hipStream_t;

    include!("types.rs");
    include!("functions.rs");
}
