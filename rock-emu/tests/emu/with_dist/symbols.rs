//! The emulator's symbols, held against the real runtime's.

use std::collections::BTreeSet;
use std::path::Path;

use super::{dist, outcome, tool};

/// Each of HIP's symbols in a library as `name@version`.
fn symbols(library: &Path) -> BTreeSet<String> {
    let listed = outcome(
        tool("llvm-nm").args(["--dynamic", "--just-symbol-name", "--defined-only"]).arg(library),
    );
    assert!(listed.succeeded, "{listed:?}");
    let is_hip = |line: &&str| line.contains("@hip_") && !line.starts_with("hip_");
    listed.stdout.lines().filter(is_hip).map(|line| line.replace("@@", "@")).collect()
}

fn emulated() -> BTreeSet<String> {
    symbols(&dist().join("lib/rock/emu/libamdhip64.so.6"))
}

#[test]
#[ignore = "needs a dist"]
fn the_exports_and_their_versions_are_upstreams() {
    let (emulated, real) = (emulated(), symbols(&dist().join("lib/libamdhip64.so.6")));
    assert!(emulated.contains("hipGetDevicePropertiesR0600@hip_6.0"));
    assert_eq!(emulated.symmetric_difference(&real).collect::<Vec<_>>(), [""; 0]);
}
