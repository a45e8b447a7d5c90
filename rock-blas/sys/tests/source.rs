//! The feature `source`: Cargo alone builds upstream, and the crates load that result.
#![cfg(feature = "source")]

mod with_source {
    use rock_blas_sys::{LIBRARY, rocblas_get_version_string_size, rocblas_status};

    #[test]
    #[ignore = "needs ROCK_GFX at build time"]
    fn rocblas_and_hip_load_from_the_cache() {
        let components = rock_core::cache::root().unwrap().join("v1/components");
        for library in [&LIBRARY, &rock_hip_sys::RUNTIME] {
            let path = library.load().unwrap();
            assert!(path.starts_with(&components), "{}", path.display());
        }
        let mut size = 0;
        // SAFETY: the pointer is to a live integer.
        let status = unsafe { rocblas_get_version_string_size(&mut size) };
        assert_eq!(status.unwrap(), rocblas_status::rocblas_status_success);
        assert!(size > "4.4.1".len());
    }
}
