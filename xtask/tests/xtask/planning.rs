//! What `dist` and `cache` say and do before anything is built.

use std::fs;
use std::path::Path;
use std::process::Command;

/// The exit status, and all that was printed. No network is used.
fn xtask(folder: &Path, arguments: &str) -> (i32, String) {
    let output = Command::new(env!("CARGO_BIN_EXE_xtask"))
        .args(arguments.split(' ').map(|word| word.replace("HERE", folder.to_str().unwrap())))
        .envs([("ROCK_GFX", "gfx1036"), ("CARGO_NET_OFFLINE", "true")])
        .env("ROCK_CACHE", folder.join("cache"))
        .env_remove("ROCK_MIRROR")
        .output()
        .unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    (output.status.code().unwrap(), text)
}

#[test]
fn a_dry_run_names_what_it_would_build_and_download_and_leaves_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let (status, text) = xtask(folder.path(), "dist --only blas --plain --dry-run --out HERE/out");
    assert_eq!(status, 0, "{text}");
    for part in ["to build, with --plain blas", "the toolchain: ", "rocblas_", "rocr-runtime_"] {
        assert!(text.contains(part), "{text}");
    }
    assert!(!text.contains("rocsolver"), "{text}");
    assert_eq!(xtask(folder.path(), "cache trim").0, 0);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}

#[test]
fn what_cannot_work_is_said_before_anything_is_built() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.diff"), "--- a/f\n+++ b/f\n@@ -1 +1 @@\n-a\n+b\n").unwrap();
    for (arguments, status, part) in [
        ("dist --fetch", 1, "is not in the cache"),
        ("dist --dry-run --patches HERE/a.diff", 2, "--patches blas=DIR"),
        ("dist --dry-run --patches blas=HERE/a.diff", 0, "with --patches rocblas/a"),
        ("dist --only hip --plain blas", 2, "this dist builds hip"),
        ("dist --launcher HERE/absent --out HERE/out", 2, "no launcher"),
        ("cache trim --older-than 30", 2, "30d"),
    ] {
        let (found, text) = xtask(folder.path(), arguments);
        assert!(found == status && text.contains(part), "{arguments}: {found}: {text}");
    }
}
