//! The bindings against a dist's headers and library.

mod with_gpu;

mod with_dist {
    use std::ffi::CString;
    use std::path::Path;
    use std::ptr::null_mut;

    use rock_blas_sys::rocblas_status;
    use rock_solver_sys::*;

    include!("layouts.rs");

    #[test]
    #[ignore = "needs a dist"]
    fn rocsolver_loads_from_the_dist_and_answers() {
        let dist = rock_harness::dist();
        assert_eq!(LIBRARY.load().unwrap(), Path::new(&dist).join("lib/librocsolver.so.0"));
        // SAFETY: rocSOLVER refuses a null handle before it reads or writes anything.
        let status = unsafe { rocsolver_clacgv(null_mut(), 0, null_mut(), 1) };
        assert_eq!(status.unwrap(), rocblas_status::rocblas_status_invalid_handle);
    }

    #[test]
    #[ignore = "needs a dist"]
    fn the_library_exports_every_bound_function() {
        let lines = include_str!("../../src/functions.rs").lines();
        let names: Vec<_> =
            lines.filter_map(|line| line.strip_prefix("    pub fn ")?.split('(').next()).collect();
        assert!(names.contains(&"rocsolver_sgetrf"));
        let is_missing = |name: &&str| !LIBRARY.has(&CString::new(*name).unwrap()).unwrap();
        assert_eq!(names.into_iter().filter(is_missing).collect::<Vec<_>>(), [""; 0]);
    }
}
