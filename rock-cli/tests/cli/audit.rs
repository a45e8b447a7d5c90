//! `rock audit`. What counts as a fault is tested in rock-core; here, how the user is told.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;

use rock_core::manifest::{File, Manifest};
use rock_core::tensile;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{assert_refused, into_closed_pipe, outcome, rock};

/// A dist that holds one small program.
fn dist() -> TempDir {
    let dist = TempDir::new().unwrap();
    fs::copy("/bin/true", dist.path().join("rock")).unwrap();
    let mut manifest = Manifest::new("6.4", "gfx1036".parse().unwrap());
    manifest.files.push(File::describe(dist.path(), "rock", "cli").unwrap());
    manifest.write(dist.path()).unwrap();
    dist
}

#[test]
fn a_sound_dist_exits_with_0_and_a_broken_one_with_1() {
    let dist = dist();
    let run = outcome(rock(&["audit", "."]).current_dir(&dist));
    assert!(
        run.status == 0 && run.stdout.ends_with("audit passed: 1 binary for gfx1036\n"),
        "{run:?}"
    );

    fs::remove_file(dist.path().join("rock")).unwrap();
    let run = outcome(rock(&["audit", "."]).current_dir(&dist));
    assert!(run.stdout.starts_with("FAILED       rock: is missing"), "{run:?}");
    assert_eq!((run.status, &*run.stderr), (1, ""));
}

#[test]
fn json_has_a_version_and_the_same_exit_status() {
    let dist = dist();
    let audit = || {
        let run = outcome(rock(&["audit", ".", "--json"]).current_dir(&dist));
        (run.status, serde_json::from_str::<Value>(&run.stdout).unwrap())
    };
    let listed = json!({
        "verdict": "ok", "check": "manifest", "path": "share/rock/manifest.json",
        "message": "1 file is as listed",
    });
    let report = json!({
        "format": 1, "passed": true, "targets": ["gfx1036"], "binaries": 1, "findings": [listed],
    });
    assert_eq!(audit(), (0, report));

    fs::write(dist.path().join("lib\"\n.so"), "").unwrap();
    symlink("nowhere", dist.path().join(OsStr::from_bytes(b"\xff"))).unwrap();
    let (status, report) = audit();
    assert_eq!((status, &report["passed"]), (1, &json!(false)));
    let failure = |at: usize| ["verdict", "check", "path"].map(|key| &report["findings"][at][key]);
    assert_eq!(failure(1), ["failed", "empty_files", "lib\"\n.so"]);
    assert_eq!(failure(2), ["failed", "links", "\u{fffd}"]);
    assert_eq!(report["findings"][2]["remedy"], "Unpack or install it again.");
}

#[test]
fn a_failure_names_every_target_and_survives_a_closed_pipe() {
    let args = ["audit", env!("CARGO_BIN_EXE_rock"), "--gfx", "gfx1100", "--gfx", "gfx803"];
    let run = outcome(&mut rock(&args));
    assert!(run.stdout.contains("rock: no device code for gfx803, gfx1100"), "{run:?}");
    assert!(run.stdout.contains("`cargo xtask dist --gfx gfx803,gfx1100`"), "{run:?}");
    let run = into_closed_pipe(&args);
    assert_eq!((run.status, &*run.stderr), (1, ""));
}

#[test]
fn a_file_that_the_chosen_tensile_folder_lacks_is_named() {
    let (tree, chosen) = (TempDir::new().unwrap(), TempDir::new().unwrap());
    let library = tree.path().join("librocblas.so.4");
    fs::write(&library, [fs::read("/bin/true").unwrap(), tensile::VARIABLE.into()].concat())
        .unwrap();
    fs::write(chosen.path().join("TensileLibrary_lazy_gfx1030.dat"), "index").unwrap();
    let mut audit = rock(&["audit", "--gfx", "gfx1030"]);
    let run = outcome(audit.arg(library).env(tensile::VARIABLE, chosen.path()));
    let words = "which ROCBLAS_TENSILE_LIBPATH names, has no Kernels.so-000-gfx1030.hsaco\n";
    assert!(run.status == 1 && run.stdout.contains(words), "{run:?}");
}

#[test]
fn what_cannot_be_audited_exits_with_2() {
    assert_refused(&["audit", "no/such/path"], "cannot audit no/such/path");
    assert_refused(&["audit", "Cargo.toml"], "no library is there");
    assert_refused(&["audit", ".", "--gfx", "gfx103"], "gfx103X-all");
}

mod with_dist {
    use std::env;

    use crate::{outcome, rock};

    #[test]
    #[ignore = "needs a dist"]
    fn the_real_dist_passes_for_its_target_only() {
        let dist = env::var("ROCM_PATH").expect("ROCM_PATH is unset");
        let mentions_rocblas = |stdout: &str, words: &str| {
            stdout.lines().any(|line| line.contains("librocblas.so") && line.contains(words))
        };
        let run = outcome(&mut rock(&["audit", &dist]));
        assert!(run.status == 0 && mentions_rocblas(&run.stdout, "kernels for gfx1036"), "{run:?}");
        assert!(mentions_rocblas(&run.stdout, "from the patch gemm-hook"), "{run:?}");
        let run = outcome(&mut rock(&["audit", &dist, "--gfx", "gfx1030"]));
        assert!(run.status == 1 && mentions_rocblas(&run.stdout, "no device code"), "{run:?}");
    }
}
