//! rock-hip on the real HIP 5.2 of Debian 12.

use std::collections::HashMap;

use rock_build::{Builder, Pin, Settings};
use rock_hip::{Device, ErrorKind};

#[test]
#[ignore = "needs a download"]
fn hip_5_2_loads_and_reports_no_device() {
    if rock_harness::child::is_child() {
        let error = Device::best().unwrap_err();
        assert_eq!((error.kind(), error.status()), (ErrorKind::NoDevice, Some(100)), "{error}");
        let message = error.to_string();
        assert!(message.contains("libamdhip64.so.5") && message.contains("no AMD GPU"), "{error}");
        return;
    }
    let pins: HashMap<String, Vec<Pin>> = toml::from_str(include_str!("hip-5.2.toml")).unwrap();
    let (builder, root) = (
        Builder::new(rock_build::Series::built_in(), Settings::from_env().unwrap()),
        tempfile::tempdir().unwrap(),
    );
    for pin in &pins["packages"] {
        rock_build::unpack(&builder.fetch(pin).unwrap(), root.path()).unwrap();
    }
    // In a process of its own, whose library path lets HIP find the libraries that it needs.
    rock_harness::child::again(|child| {
        child.env_clear().envs([("HIP_VISIBLE_DEVICES", "-1"), ("CUDA_VISIBLE_DEVICES", "-1")]);
        child.env("ROCM_PATH", root.path().join("usr"));
        child.env("LD_LIBRARY_PATH", root.path().join("usr/lib/x86_64-linux-gnu"));
    });
}
