//! The bindings against the headers and the library of a dist that has rocSPARSE.

mod with_library {
    mod patches;

    use std::ffi::CString;
    use std::mem::offset_of;

    use rock_sparse_sys::*;

    include!("layouts.rs");

    #[test]
    #[ignore = "needs rocSPARSE"]
    fn the_library_exports_every_bound_function() {
        let lines = include_str!("../../src/functions.rs").lines();
        let names: Vec<_> =
            lines.filter_map(|line| line.strip_prefix("    pub fn ")?.split('(').next()).collect();
        assert!(names.contains(&"rocsparse_scsrmv"));
        let is_missing = |name: &&str| !LIBRARY.has(&CString::new(*name).unwrap()).unwrap();
        assert_eq!(names.into_iter().filter(is_missing).collect::<Vec<_>>(), [""; 0]);
    }
}
