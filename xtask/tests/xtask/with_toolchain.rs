//! rock-hip on the real HIP 5.2 of Debian 12.

use std::collections::HashMap;
use std::env;
use std::process::Command;

use rock_build::{Builder, Pin, Settings};
use rock_hip::{Device, ErrorKind};

const CHILD: &str = "ROCK_TEST_CHILD";

#[test]
#[ignore = "needs a download"]
fn hip_5_2_loads_and_reports_no_device() {
    if env::var_os(CHILD).is_some() {
        let error = Device::best().unwrap_err();
        assert_eq!((error.kind(), error.status()), (ErrorKind::NoDevice, Some(100)), "{error}");
        let message = error.to_string();
        assert!(message.contains("libamdhip64.so.5") && message.contains("no AMD GPU"), "{error}");
        return;
    }
    let pins: HashMap<String, Vec<Pin>> = toml::from_str(include_str!("hip-5.2.toml")).unwrap();
    let (builder, root) =
        (Builder::new(Settings::from_env().unwrap()), tempfile::tempdir().unwrap());
    for pin in &pins["packages"] {
        rock_build::unpack(&builder.fetch(pin).unwrap(), root.path()).unwrap();
    }
    // In a process of its own, whose library path lets HIP find the libraries that it needs.
    let output = Command::new(env::current_exe().unwrap())
        .args([std::thread::current().name().unwrap(), "--exact", "--ignored"])
        .env_clear()
        .envs([(CHILD, "1"), ("HIP_VISIBLE_DEVICES", "-1"), ("CUDA_VISIBLE_DEVICES", "-1")])
        .env("ROCM_PATH", root.path().join("usr"))
        .env("LD_LIBRARY_PATH", root.path().join("usr/lib/x86_64-linux-gnu"))
        .output()
        .unwrap();
    let report = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success() && report.contains(" 1 passed"), "{report}");
}
