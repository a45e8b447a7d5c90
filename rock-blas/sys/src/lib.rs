//! Raw bindings to rocBLAS, loaded at run time.
//!
//! Names are C's. An enum is an integer with constants, so a value from a later release is no
//! undefined behaviour. Each function's result is wrapped in `Result<_, LoadError>`, since the
//! library or the symbol may be missing.
//!
//! ```
//! let mut size = 0;
//! // SAFETY: the pointer is to a live integer.
//! match unsafe { rock_blas_sys::rocblas_get_version_string_size(&mut size) } {
//!     Ok(status) => println!("rocBLAS is installed and says {status:?}"),
//!     Err(missing) => println!("{missing}"),
//! }
//! ```
//!
//! The types are those of ROCm 6.4. The beta API, variadic functions and `rocblas_abort` are not
//! bound.

use rock_core::loader::Library;
pub use rock_core::loader::LoadError;

pub use generated::*;

/// rocBLAS, `librocblas`.
pub static LIBRARY: Library = {
    let sonames = &[
        "librocblas.so.5",
        "librocblas.so.4",
        "librocblas.so.3",
        "librocblas.so.0",
        "librocblas.so",
    ];
    // SAFETY: rocBLAS is made to be loaded; its initialisers only register its device code.
    unsafe { Library::new("rocBLAS", sonames) }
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

    use rock_hip_sys::{hipEvent_t, hipStream_t};

    include!("types.rs");
    include!("functions.rs");
}
