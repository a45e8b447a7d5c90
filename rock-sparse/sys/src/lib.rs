//! Raw bindings to rocSPARSE, loaded at run time.
//!
//! Names are C's. Each function's result is wrapped in `Result<_, LoadError>`, since the library or
//! the symbol may be missing.
//!
//! ```
//! match rock_sparse_sys::LIBRARY.load() {
//!     Ok(path) => println!("rocSPARSE is {}", path.display()),
//!     Err(missing) => println!("{missing}"),
//! }
//! ```
//!
//! The types are those of ROCm 6.4, with a `rocsparse_int` of 32 bits. The typed routines of level 1
//! are not bound; their generic forms, such as `rocsparse_axpby`, are.

use rock_core::loader::Library;
pub use rock_core::loader::LoadError;

pub use generated::*;

/// rocSPARSE, `librocsparse`.
pub static LIBRARY: Library = {
    // SAFETY: rocSPARSE is made to be loaded; its initialisers only register its device code.
    unsafe { Library::new("rocSPARSE", &["librocsparse.so.1", "librocsparse.so"]) }
        .built_in(option_env!("ROCK_BUILT_PREFIX"))
        .hinted(option_env!("ROCK_PKG_CONFIG_LIB"))
        .belongs_to(&rock_hip_sys::RUNTIME)
        .with_remedy(
            "Install rocSPARSE, or build a dist whose `--only` names `sparse` or says `all`, and set \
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
