//! The example runs on the HIP that Cargo built.

mod with_source {
    use std::process::Command;

    #[test]
    #[ignore = "needs ROCK_GFX and CMake at build time"]
    fn c_and_rust_see_the_same_runtime() {
        let mut version = 0;
        // SAFETY: the pointer is to a live integer.
        let _ = unsafe { rock_hip_sys::hipRuntimeGetVersion(&mut version) }.unwrap();
        let mut example = Command::new(env!("CARGO_BIN_EXE_hip-version"));
        let [out, _] = rock_harness::output_of(example.env_clear());
        assert!(version > 0 && out == format!("{version}\n"), "{version}: {out}");
    }
}
