//! The bindings against the headers and the library of a dist that has rocFFT.

mod with_library {
    use std::ffi::CString;

    use rock_fft_sys::*;

    include!("layouts.rs");

    #[test]
    #[ignore = "needs rocFFT"]
    fn the_library_exports_every_bound_function() {
        let lines = include_str!("../../src/functions.rs").lines();
        let names: Vec<_> =
            lines.filter_map(|line| line.strip_prefix("    pub fn ")?.split('(').next()).collect();
        assert!(names.contains(&"rocfft_execute"));
        let is_missing = |name: &&str| !LIBRARY.has(&CString::new(*name).unwrap()).unwrap();
        assert_eq!(names.into_iter().filter(is_missing).collect::<Vec<_>>(), [""; 0]);
    }
}
