//! rock-fft on a device. The tests that need rocFFT are run by `cargo xtask conformance fft`.

mod with_library;

use rock_hip::{Device, Stream};

fn stream() -> Stream {
    Device::best().unwrap().stream().unwrap()
}

mod with_gpu {
    use rock_fft::{ErrorKind, InPlacePlan, Plan};

    #[test]
    #[ignore = "needs a GPU"]
    fn a_bad_transform_or_a_capture_is_refused_whether_or_not_rocfft_is_installed() {
        let stream = super::stream();
        assert_eq!(Plan::<f32, _>::rfft(&stream, 0).unwrap_err().kind(), ErrorKind::Shape);
        let huge = InPlacePlan::<f64>::fft(&stream, [1 << 16; 2]);
        assert_eq!(huge.unwrap_err().kind(), ErrorKind::TooLarge);

        // Planning would spoil even the capture of another stream.
        let plan = || Plan::<f32, _>::rfft(&stream, 8);
        let error = super::stream().capture_with(plan).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Capturing, "{error}");
    }
}
