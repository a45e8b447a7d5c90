//! The emulator's symbols, held against the real runtime's and against what the dist imports.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use super::{dist, outcome, tool};

/// Each of HIP's symbols in a library as `name@version`. `which` is an option of `nm`.
fn symbols(library: &Path, which: &str) -> BTreeSet<String> {
    let listed =
        outcome(tool("llvm-nm").args(["--dynamic", "--just-symbol-name", which]).arg(library));
    assert!(listed.succeeded, "{listed:?}");
    let is_hip = |line: &&str| line.contains("@hip_") && !line.starts_with("hip_");
    listed.stdout.lines().filter(is_hip).map(|line| line.replace("@@", "@")).collect()
}

fn emulated() -> BTreeSet<String> {
    symbols(&dist().join("lib/rock/emu/libamdhip64.so.6"), "--defined-only")
}

#[test]
#[ignore = "needs a dist"]
fn every_export_has_upstreams_version() {
    let (emulated, real) =
        (emulated(), symbols(&dist().join("lib/libamdhip64.so.6"), "--defined-only"));
    assert!(emulated.contains("hipGetDevicePropertiesR0600@hip_6.0"));
    assert_eq!(emulated.difference(&real).collect::<Vec<_>>(), [""; 0]);
}

#[test]
#[ignore = "needs a dist"]
fn everything_that_the_dists_libraries_import_is_emulated() {
    let files = fs::read_dir(dist().join("lib")).unwrap().map(Result::unwrap);
    let is_library = |file: &fs::DirEntry| {
        file.file_type().unwrap().is_file() && file.file_name().to_string_lossy().contains(".so")
    };
    let imports = files.filter(is_library).flat_map(|it| symbols(&it.path(), "--undefined-only"));
    let imports: BTreeSet<_> = imports.collect();
    assert!(imports.contains("hipLaunchKernel@hip_4.2"));
    assert_eq!(imports.difference(&emulated()).collect::<Vec<_>>(), [""; 0]);
}
