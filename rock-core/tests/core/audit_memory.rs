//! Auditing large files in small memory.

use std::fs::{self, File};
use std::io::Write;
use std::process::Command;
use std::{env, iter};

use rock_core::audit::Verdict::{Failed, NotChecked, Passed};
use rock_core::audit::{self, Check};
use rock_core::fatbin;
use tempfile::TempDir;

use rock_harness::binaries::*;

#[test]
fn a_bundle_too_large_for_the_memory_allowed_is_judged_by_its_labels() {
    // Longer than any table, so that decompression stops short of the end.
    let mut code = code_object("gfx1036", 2);
    code.resize(5 << 20, 0);
    let plain = fatbin::write(&[(id("gfx1036"), code)]);
    let file = tempfile::NamedTempFile::new().unwrap();
    for method in [ZLIB, ZSTD] {
        fs::write(&file, compress(&plain, 2, method)).unwrap();
        let audit = |spec: &str, megabytes: u64| {
            audit::check_within(file.path(), Some(&spec.parse().unwrap()), megabytes << 20).unwrap()
        };
        assert_worst(&audit("gfx1036", 11), Passed, &["2 kernels for gfx1036"]);
        assert_worst(&audit("gfx1036", 9), NotChecked, &["labels of 1 bundle too large"]);
        assert_only(&audit("gfx803", 9), Check::DeviceCode, Failed, &["it holds gfx1036"]);
    }
}

/// Memory is a property of a process, so the test runs itself again to audit alone.
#[test]
fn the_pages_of_a_large_library_do_not_pile_up() {
    const LIBRARY: &str = "ROCK_TEST_LARGE_LIBRARY";
    const BUNDLES: usize = 2048;
    const EACH: usize = 64 << 10;
    if let Some(library) = env::var_os(LIBRARY) {
        let report = audit::check(library.as_ref(), None).unwrap();
        assert_worst(&report, Passed, &[&format!("{BUNDLES} kernels")]);
        let status = fs::read_to_string("/proc/self/status").unwrap();
        let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
        let peak: usize = peak.trim().trim_end_matches(" kB").parse().unwrap();
        return assert!(peak << 10 < BUNDLES * EACH / 2, "{peak} kB");
    }

    let folder = TempDir::new().unwrap();
    let (section, library) = (folder.path().join("section"), folder.path().join("libbig.so"));
    let mut code = code_object("gfx1036", 1);
    code.resize(EACH - 4096, 1);
    let (bundle, mut file) =
        (fatbin::write(&[(id("gfx1036"), code)]), File::create(&section).unwrap());
    iter::repeat_n(&bundle, BUNDLES).for_each(|bundle| file.write_all(bundle).unwrap());
    compile(&library, "int host;", &[]);
    run(Command::new("objcopy")
        .args(["--add-section", ".hip_fatbin=section", "libbig.so"])
        .current_dir(&folder));
    rock_harness::child::again(|child| _ = child.env(LIBRARY, library));
}
