//! A failed build names its cause and its log, and caches nothing.

use std::fs;

use rock_core::manifest::Manifest;

use super::super::fixture::{assert_told, targets};
use super::{Bench, LIBRARY, build, demo, six_files, started};
use crate::{Component, Recipe, tree};

fn assert_fails(bench: &Bench, recipe: &Recipe, parts: &[&str]) {
    assert_told(&build(&bench.builder(), recipe).unwrap_err(), parts);
    assert!(bench.shelf("components").is_empty());
}

#[test]
#[ignore = "needs the toolchain"]
fn a_compile_error_is_quoted() {
    let bench = Bench::with_toolchain();
    let recipe = demo(&bench, &[("a.cpp", "int a = missing;")], "", LIBRARY);
    assert_fails(
        &bench,
        &recipe,
        &["a.cpp:1:9: error: use of undeclared identifier 'missing'", "compiling src"],
    );
}

#[test]
#[ignore = "needs the toolchain"]
fn a_full_disk_is_named_and_the_build_goes_on_once_there_is_room() {
    let bench = Bench::with_toolchain();
    let recipe = six_files(&bench);
    fs::write(bench.path("hook"), r#"case $file in */f.cpp) set -- "$@" -o /dev/full;; esac"#)
        .unwrap();
    assert_fails(&bench, &recipe, &["is full", "ROCK_CACHE"]);
    fs::remove_file(bench.path("hook")).unwrap();
    build(&bench.builder(), &recipe).unwrap();
    assert_eq!(started(&bench).len(), 7);
}

#[test]
#[ignore = "needs the toolchain"]
fn a_patch_that_does_not_apply_stops_the_build() {
    let bench = Bench::with_toolchain();
    let patch = "Reason: r\nTargets: all\nChecked: c\nMarker: rock\n\n\
                 --- a/src/a.cpp\n+++ b/src/a.cpp\n@@ -1,2 +1,2 @@\n int moved;\n-int b;\n+int rock;\n";
    tree::write(&bench.path("demo/patches/mend.patch"), patch).unwrap();
    let recipe = demo(&bench, &[("a.cpp", "int a;\nint b;\n")], "", LIBRARY);
    assert_fails(&bench, &recipe, &["patch mend does not apply"]);
}

#[test]
#[ignore = "needs the toolchain"]
fn a_build_that_exits_0_without_the_targets_device_code_fails() {
    let kernel = "extern \"C\" int hipConfigureCall(...); __attribute__((global)) void kernel() {}";
    let cases = [
        ("", "-x c++"),
        ("", "-x hip --offload-arch=gfx1036"),
        (kernel, "-x hip --offload-arch=gfx803"),
    ];
    for (source, flags) in cases {
        let bench = Bench::with_toolchain();
        let cmake = format!(
            "target_compile_options(demo PRIVATE \"SHELL:{flags} -nogpuinc -nogpulib -fno-hip-new-launch-api\")"
        );
        let recipe = demo(
            &bench,
            &[("a.cpp", source)],
            &cmake,
            "[result]\ndevice_code = ['lib/libdemo.so']",
        );
        assert_fails(&bench, &recipe, &["built with no error", "libdemo.so", "gfx1036"]);
    }
}

#[test]
#[ignore = "needs the toolchain"]
fn a_build_that_exits_0_without_its_library_fails() {
    let bench = Bench::with_toolchain();
    let recipe = demo(&bench, &[("a.cpp", "")], "", "[result]\nlibraries = ['lib/libother.so']");
    assert_fails(&bench, &recipe, &["lib/libother.so: it was not installed"]);
}

#[test]
#[ignore = "needs the toolchain"]
fn a_component_of_another_line_in_the_prefix_stops_the_build() {
    let bench = Bench::with_toolchain();
    let mut manifest = Manifest::new("7.0", targets("gfx1036"));
    manifest.components.push(rock_core::manifest::Component::new("hip", "7.0.0", "7.0"));
    manifest.write(&bench.path("other")).unwrap();
    let other = Component::open(&bench.path("other")).unwrap();
    let error =
        bench.builder().build(&six_files(&bench), &targets("gfx1036"), &[other]).unwrap_err();
    assert!(
        error.to_string().contains("hip in") && error.to_string().contains("is of ROCm 7.0"),
        "{error}"
    );
}

#[test]
#[ignore = "needs the toolchain"]
fn a_unit_that_matches_no_file_is_an_error() {
    let bench = Bench::with_toolchain();
    let group =
        "group = { target = 'demo', units = [{ name = 'u', files = 'gone', seconds = 1 }] }";
    let recipe = demo(&bench, &[("a.cpp", "")], "", &format!("{group}\n{LIBRARY}"));
    assert_fails(&bench, &recipe, &["unit u matches none"]);
}

#[test]
#[ignore = "needs the toolchain"]
fn a_library_to_open_that_the_toolchain_lacks_fails() {
    let bench = Bench::with_toolchain();
    let recipe = demo(&bench, &[("a.cpp", "")], "", "[result]\nopens = ['libabsent.so.3']");
    assert_fails(&bench, &recipe, &["libabsent.so.3"]);
}
