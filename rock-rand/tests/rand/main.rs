//! rock-rand on a device. The tests that need rocRAND are run by `cargo xtask conformance rand`.

mod with_library;

use rock_hip::{Device, Stream};

fn stream() -> Stream {
    Device::best().unwrap().stream().unwrap()
}

mod with_gpu {
    use rock_rand::{Engine, ErrorKind, Generator};

    #[test]
    #[ignore = "needs a GPU"]
    fn a_bad_engine_is_refused_whether_or_not_rocrand_is_installed() {
        let error = Generator::new(&super::stream(), Engine::Sobol { dimensions: 0 }).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidInput);
    }
}
