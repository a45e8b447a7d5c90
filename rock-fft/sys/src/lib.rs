//! Raw bindings to rocFFT, loaded at run time.
//!
//! Names are C's. Each function's result is wrapped in `Result<_, LoadError>`, since the library or
//! the symbol may be missing.
//!
//! ```
//! let mut version = [0; 64];
//! // SAFETY: the array is as long as is said.
//! match unsafe { rock_fft_sys::rocfft_get_version_string(version.as_mut_ptr(), version.len()) } {
//!     Ok(status) => println!("rocFFT is installed and says {status:?}"),
//!     Err(missing) => println!("{missing}"),
//! }
//! ```
//!
//! The types are those of ROCm 6.4.

use rock_core::loader::Library;
pub use rock_core::loader::LoadError;

pub use generated::*;

/// rocFFT, `librocfft`.
pub static LIBRARY: Library = {
    // SAFETY: rocFFT is made to be loaded; its initialisers only register its device code.
    unsafe { Library::new("rocFFT", &["librocfft.so.0", "librocfft.so"]) }
        .built_in(option_env!("ROCK_BUILT_PREFIX"))
        .hinted(option_env!("ROCK_PKG_CONFIG_LIB"))
        .belongs_to(&rock_hip_sys::RUNTIME)
        .with_remedy(
            "Install rocFFT, or build a dist whose `--only` names `fft` or says `all`, and set \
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

    include!("types.rs");
    include!("functions.rs");
}
