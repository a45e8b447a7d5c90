//! What `dist` and `cache` say and do before anything is built.

use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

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
fn miopen_is_planned_only_by_name_and_is_said_never_to_have_been_built() {
    let folder = tempfile::tempdir().unwrap();
    let (status, text) = xtask(folder.path(), "dist --only all --dry-run --out HERE/out");
    assert!(status == 0 && !text.to_lowercase().contains("miopen"), "{text}");
    let (status, text) = xtask(folder.path(), "dist --only miopen --dry-run --out HERE/out");
    let warned: Vec<_> = text.lines().filter(|line| line.contains("never been built")).collect();
    assert!(status == 0 && warned.len() == 1 && warned[0].starts_with("  miopen"), "{text}");
    // Its source is asked for before the long builds that it stands on.
    let (status, text) = xtask(folder.path(), "dist --only miopen --out HERE/out");
    assert!(status == 1 && text.contains("MIOpen-rocm-6.4.2.tar.gz is not in the cache"), "{text}");
}

#[test]
fn a_dry_run_names_the_files_that_it_would_pack() {
    let folder = tempfile::tempdir().unwrap();
    let packed = |options: &str| {
        let (status, text) = xtask(folder.path(), &format!("dist --dry-run {options}"));
        assert_eq!(status, 0, "{text}");
        let files = text.lines().filter_map(|line| line.strip_prefix("packed as "));
        files.map(PathBuf::from).collect::<Vec<_>>()
    };
    let names = ["rock-gfx1036.deb", "rock-gfx1036-dev.deb"];
    assert_eq!(packed("--out HERE --format deb --dev"), names.map(|it| folder.path().join(it)));
    assert!(packed("--out HERE --format none").is_empty());
    // A shell leaves this `~` alone.
    assert_eq!(packed("--out=~/a"), [env::home_dir().unwrap().join("a/rock-gfx1036.tar.zst")]);
}

#[test]
fn what_cannot_work_is_said_before_anything_is_built() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.diff"), "--- a/f\n+++ b/f\n@@ -1 +1 @@\n-a\n+b\n").unwrap();
    fs::create_dir(folder.path().join("rock-gfx1036")).unwrap();
    fs::write(folder.path().join("rock-gfx1036/notes"), "mine").unwrap();
    for (arguments, status, part) in [
        ("dist --fetch", 1, "is not in the cache"),
        ("dist --dry-run --patches HERE/a.diff", 2, "--patches blas=DIR"),
        ("dist --dry-run --patches blas=HERE/a.diff --out HERE/out", 0, "with --patches rocblas/a"),
        ("dist --only hip --plain blas", 2, "this dist builds hip"),
        ("dist --launcher HERE/absent --out HERE/out", 2, "no launcher"),
        ("dist --dry-run --out HERE", 2, "holds notes, which no dist put there"),
        ("cache trim --older-than 30", 2, "30d"),
    ] {
        let (found, text) = xtask(folder.path(), arguments);
        assert!(found == status && text.contains(part), "{arguments}: {found}: {text}");
    }
}

#[test]
fn a_fetch_does_not_promise_offline_use_of_a_base_in_a_registry() {
    let registry = TcpListener::bind("127.0.0.1:0").unwrap();
    let base = format!("{}/base@sha256:{}", registry.local_addr().unwrap(), "0".repeat(64));
    std::thread::spawn(move || registry.incoming().for_each(drop));
    let output = Command::new(env!("CARGO_BIN_EXE_xtask"))
        .args(["dist", "--gfx=gfx1036", "--fetch", "--format=oci", "--base", &base])
        .env_remove("CARGO_NET_OFFLINE")
        .output()
        .unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(2) && message.contains("oci:DIR"), "{message}");
}
