//! The bindings against a dist's headers and libraries.

mod with_dist {
    use std::mem::offset_of;
    use std::path::Path;

    use rock_hip_sys::*;

    include!("layouts.rs");

    #[test]
    #[ignore = "needs a dist"]
    fn both_libraries_load_from_the_dist_and_answer() {
        let dist = rock_harness::dist();
        let lib = Path::new(&dist).join("lib");
        assert_eq!(RUNTIME.load().unwrap(), lib.join("libamdhip64.so.6"));
        assert_eq!(RTC.load().unwrap(), lib.join("libhiprtc.so.6"));
        // SAFETY: both take any status, and return a static string.
        let (runtime, rtc) = unsafe {
            let runtime = hipGetErrorName(hipError_t::hipErrorOutOfMemory).unwrap();
            let rtc = hiprtcGetErrorString(hiprtcResult::HIPRTC_ERROR_COMPILATION).unwrap();
            (std::ffi::CStr::from_ptr(runtime), std::ffi::CStr::from_ptr(rtc))
        };
        assert_eq!((runtime, rtc), (c"hipErrorOutOfMemory", c"HIPRTC_ERROR_COMPILATION"));
    }
}

#[test]
fn both_property_layouts_are_the_ones_that_installed_runtimes_fill() {
    use std::mem::offset_of;

    use rock_hip_sys::{hipDeviceProp_tR0000 as Old, hipDeviceProp_tR0600 as New};

    assert_eq!((size_of::<Old>(), offset_of!(Old, gcnArchName)), (792, 396));
    assert_eq!((size_of::<New>(), offset_of!(New, gcnArchName)), (1472, 1160));
}
