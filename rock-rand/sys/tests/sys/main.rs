//! The bindings against the headers and the library of a dist that has rocRAND.

mod with_library {
    use std::ffi::CString;
    use std::mem::offset_of;
    use std::ptr;

    use rock_hip::{Buffer, Device};
    use rock_rand_sys::*;

    include!("layouts.rs");

    #[test]
    #[ignore = "needs rocRAND"]
    fn the_library_exports_every_bound_function() {
        let lines = include_str!("../../src/functions.rs").lines();
        let names: Vec<_> =
            lines.filter_map(|line| line.strip_prefix("    pub fn ")?.split('(').next()).collect();
        assert!(names.contains(&"rocrand_generate"));
        let is_missing = |name: &&str| !LIBRARY.has(&CString::new(*name).unwrap()).unwrap();
        assert_eq!(names.into_iter().filter(is_missing).collect::<Vec<_>>(), [""; 0]);
    }

    #[test]
    #[ignore = "needs rocRAND"]
    fn our_build_has_room_for_the_largest_poisson_table() {
        let stream = Device::best().unwrap().stream().unwrap();
        let mut counts = Buffer::<u32>::zeroed(&stream, 20_000).unwrap();
        let (rate, mut generator) = (3999.7, ptr::null_mut());
        let succeed = |status: Result<rocrand_status, LoadError>| {
            assert_eq!(status.unwrap(), rocrand_status::ROCRAND_STATUS_SUCCESS);
        };
        // SAFETY: the generator is made first, and destroyed after its work on the buffer is done.
        unsafe {
            let philox = rocrand_rng_type::ROCRAND_RNG_PSEUDO_PHILOX4_32_10;
            succeed(rocrand_create_generator(&mut generator, philox));
            succeed(rocrand_set_stream(generator, stream.as_raw().cast()));
            succeed(rocrand_generate_poisson(generator, counts.as_mut_ptr(), counts.len(), rate));
            stream.synchronize().unwrap();
            succeed(rocrand_destroy_generator(generator));
        }
        let n = counts.len() as f64;
        let mean = counts.download().unwrap().into_iter().map(f64::from).sum::<f64>() / n;
        assert!((mean - rate).abs() < 4.0 * (rate / n).sqrt(), "{mean}");
    }
}
