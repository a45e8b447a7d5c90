//! What makes a machine with a sound GPU and a fitting ROCm fail all the same.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use rock_core::manifest::{File, Manifest};

use super::tree::Tree;
use super::{DIST, NO_ROCM, with_dist};

#[test]
fn a_damaged_library_is_named_in_a_dist_and_elsewhere() {
    let tree = with_dist(100306, "gfx1036");
    let mut manifest = Manifest::read(&tree.path("/dist")).unwrap();
    for (path, component) in [("lib/librock_shim.so", "shim"), ("lib/libhsa.so.1", "hip")] {
        tree.write(&format!("/dist/{path}"), "whole");
        manifest.files.push(File::describe(&tree.path("/dist"), path, component).unwrap());
    }
    manifest.write(&tree.path("/dist")).unwrap();
    let with = |path, text| tree.write(path, text).diagnose(&[DIST]);
    with("/dist/lib/librock_shim.so", "who")
        .assert_problems(&[&["warning", "damaged lib/librock_shim"]]);
    with("/dist/lib/libhsa.so.1", "whale")
        .assert_problems(&[&["failed", "damaged lib/libhsa.so.1"]]);

    let stock = Tree::with_gpus(&[100306]);
    stock.hip("/opt/rocm/lib", "6.4.0").write("/opt/rocm/lib/libamdhip64.so.6.4.0", "");
    stock
        .diagnose(&[])
        .assert_problems(&[&["failed", "libamdhip64.so.6.4.0 is damaged: it is empty"]]);
}

#[test]
fn what_keeps_hip_from_compiling_is_named() {
    let tree = with_dist(100306, "gfx1036");
    tree.write("/locked/file", "").write("/bitcode/ockl.bc", "");
    fs::set_permissions(tree.path("/locked"), Permissions::from_mode(0o555)).unwrap();
    let with = |name, value| tree.diagnose(&[DIST, (name, value)]);
    with("TMPDIR", "/bitcode").assert_problems(&[]);
    with("TMPDIR", "/locked").assert_problems(&[&[
        "failed",
        "which TMPDIR names",
        "out of memory",
    ]]);
    with("TMP", "/locked/file").assert_problems(&[&[
        "failed",
        "which TMP names",
        "not a directory",
    ]]);
    with("HIP_DEVICE_LIB_PATH", "/locked").assert_problems(&[&["failed", "holds no device lib"]]);
    with("HIP_DEVICE_LIB_PATH", "/x:/bitcode").assert_problems(&[&["warning", "replaces"]]);
    fs::set_permissions(tree.path("/locked"), Permissions::from_mode(0o755)).unwrap();
}

#[test]
fn wsl_is_not_told_to_load_the_driver() {
    let tree = Tree::with_gpus(&[]);
    fs::remove_file(tree.write("/dev/dxg", "").path("/dev/kfd")).unwrap();
    let diagnosis = tree.diagnose(&[]);
    assert!(
        !diagnosis
            .assert_problems(&[&["failed", "WSL"], NO_ROCM])
            .0
            .to_string()
            .contains("modprobe")
    );
}

#[test]
fn an_override_that_can_hang_the_card_fails_and_one_for_no_gpu_is_named() {
    let tree = Tree::with_gpus(&[110003]);
    let with = |name, value| tree.diagnose(&[(name, value)]);
    with("HSA_OVERRIDE_GFX_VERSION", "11.0.0")
        .assert_problems(&[NO_ROCM, &["failed", "VGPRs", "hang"]]);
    let idle = ["warning", "VERSION_0 does nothing", "VERSION_1 is for gfx1103"];
    with("HSA_OVERRIDE_GFX_VERSION_0", "11.0.2").assert_problems(&[NO_ROCM, &idle]);
}

#[test]
fn a_gpu_that_cannot_be_opened_is_not_counted_and_a_uuid_must_match() {
    let tree = Tree::with_gpus(&[100306, 110000]);
    let properties =
        "simd_count 8\ngfx_target_version 110000\ndrm_render_minor 129\nunique_id 255\n";
    tree.write("/sys/devices/virtual/kfd/kfd/topology/nodes/2/properties", properties);
    let devices = |variables: &[_]| {
        let diagnosis = tree.diagnose(variables);
        [0, 1].map(|at| diagnosis.0["gpus"][at]["device"].as_u64())
    };
    assert_eq!(devices(&[("ROCR_VISIBLE_DEVICES", "GPU-00000000000000ff,0")]), [Some(1), Some(0)]);
    let hidden = ["failed", "hides every GPU", "1 or GPU-00000000000000ff for gfx1100"];
    tree.diagnose(&[("HIP_VISIBLE_DEVICES", "GPU-0123")]).assert_problems(&[NO_ROCM, &hidden]);

    fs::remove_file(tree.path("/dev/dri/renderD128")).unwrap();
    assert_eq!(devices(&[("ROCR_VISIBLE_DEVICES", "0")]), [None, Some(0)]);
    let posing = tree.diagnose(&[("HSA_OVERRIDE_GFX_VERSION_1", "10.3.0")]);
    assert!(posing.0["findings"].to_string().contains("makes gfx1100 pose"));
}
