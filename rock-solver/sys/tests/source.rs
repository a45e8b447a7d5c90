//! The feature `source`: Cargo alone builds upstream, and the crate loads that result.
#![cfg(feature = "source")]

mod with_source {
    use rock_blas_sys::rocblas_status;
    use rock_solver_sys::{LIBRARY, rocsolver_get_version_string_size};

    #[test]
    #[ignore = "needs ROCK_GFX at build time"]
    fn rocsolver_loads_from_the_cache() {
        let path = LIBRARY.load().unwrap();
        let components = rock_core::cache::root().unwrap().join("v1/components");
        assert!(path.starts_with(components), "{}", path.display());
        let mut size = 0;
        // SAFETY: the pointer is to a live integer.
        let status = unsafe { rocsolver_get_version_string_size(&mut size) };
        assert_eq!(status.unwrap(), rocblas_status::rocblas_status_success);
        assert!(size > "3.28.2".len());
    }
}
