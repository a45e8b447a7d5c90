//! The bindings against a dist's headers and library.

mod with_dist {
    use std::ffi::CString;
    use std::mem::offset_of;
    use std::path::Path;

    use rock_blas_sys::*;

    include!("layouts.rs");

    #[test]
    #[ignore = "needs a dist"]
    fn rocblas_loads_from_the_dist_and_answers() {
        let dist = rock_harness::dist();
        assert_eq!(LIBRARY.load().unwrap(), Path::new(&dist).join("lib/librocblas.so.4"));
        let mut mode = rocblas_pointer_mode::rocblas_pointer_mode_host;
        // SAFETY: rocBLAS refuses a null handle before it reads or writes anything.
        let status = unsafe { rocblas_get_pointer_mode(std::ptr::null_mut(), &mut mode) };
        assert_eq!(status.unwrap(), rocblas_status::rocblas_status_invalid_handle);
    }

    #[test]
    #[ignore = "needs a dist"]
    fn the_library_exports_every_bound_function() {
        let lines = include_str!("../../src/functions.rs").lines();
        let names: Vec<_> =
            lines.filter_map(|line| line.strip_prefix("    pub fn ")?.split('(').next()).collect();
        assert!(names.contains(&"rocblas_sgemm"));
        let is_missing = |name: &&str| !LIBRARY.has(&CString::new(*name).unwrap()).unwrap();
        assert_eq!(names.into_iter().filter(is_missing).collect::<Vec<_>>(), [""; 0]);
    }
}
