//! Raw bindings to rocRAND's host API, loaded at run time.
//!
//! Names are C's. Each function's result is wrapped in `Result<_, LoadError>`, since the library or
//! the symbol may be missing.
//!
//! ```
//! let mut version = 0;
//! // SAFETY: the pointer is to a live integer.
//! match unsafe { rock_rand_sys::rocrand_get_version(&mut version) } {
//!     Ok(_) => println!("rocRAND {version} is installed"),
//!     Err(missing) => println!("{missing}"),
//! }
//! ```
//!
//! The types are those of ROCm 6.4. The four functions that take C++'s `half` or `uint4` are not
//! bound.

use rock_core::loader::Library;
pub use rock_core::loader::LoadError;

pub use generated::*;

/// rocRAND, `librocrand`.
pub static LIBRARY: Library = {
    // SAFETY: rocRAND is made to be loaded; its initialisers only register its device code.
    unsafe { Library::new("rocRAND", &["librocrand.so.1", "librocrand.so"]) }
        .built_in(option_env!("ROCK_BUILT_PREFIX"))
        .hinted(option_env!("ROCK_PKG_CONFIG_LIB"))
        .belongs_to(&rock_hip_sys::RUNTIME)
        .with_remedy(
            "Install rocRAND, or build a dist whose `--only` names `rand` or says `all`, and set \
             ROCM_PATH to the folder that holds its lib/.",
        )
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
