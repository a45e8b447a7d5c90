//! Raw bindings to rocSOLVER, loaded at run time.
//!
//! Names are C's. Handles, statuses and complex numbers are those of [`rock_blas_sys`]. Each
//! function's result is wrapped in `Result<_, LoadError>`, since the library or the symbol may be
//! missing.
//!
//! ```
//! let mut size = 0;
//! // SAFETY: the pointer is to a live integer.
//! match unsafe { rock_solver_sys::rocsolver_get_version_string_size(&mut size) } {
//!     Ok(status) => println!("rocSOLVER is installed and says {status:?}"),
//!     Err(missing) => println!("{missing}"),
//! }
//! ```
//!
//! The types are those of ROCm 6.4. The deprecated aliases of rocBLAS's names are not bound.

use rock_core::loader::Library;
pub use rock_core::loader::LoadError;

pub use generated::*;

/// rocSOLVER, `librocsolver`.
pub static LIBRARY: Library = {
    let sonames = &["librocsolver.so.1", "librocsolver.so.0", "librocsolver.so"];
    // SAFETY: rocSOLVER is made to be loaded; its initialisers only register its device code.
    unsafe { Library::new("rocSOLVER", sonames) }
        .built_in(option_env!("ROCK_BUILT_PREFIX"))
        .hinted(option_env!("ROCK_PKG_CONFIG_LIB"))
        .belongs_to(&rock_blas_sys::LIBRARY)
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

    use rock_blas_sys::{
        rocblas_diagonal, rocblas_double_complex, rocblas_fill, rocblas_float_complex,
        rocblas_handle, rocblas_int, rocblas_operation, rocblas_side, rocblas_status,
        rocblas_stride,
    };

    include!("types.rs");
    include!("functions.rs");
}
