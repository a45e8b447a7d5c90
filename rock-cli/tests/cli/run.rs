//! `rock run`, on dists whose libraries are empty files: the loader skips those with a warning.

use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::{Outcome, assert_refused, outcome, rock};

const SHOW: &str = r#"echo "$ROCM_PATH|$LD_LIBRARY_PATH|$LD_PRELOAD|$ROCK_EMULATE""#;

fn dist(folder: PathBuf, libraries: &[&str]) -> PathBuf {
    for file in libraries.iter().chain(&["share/rock/manifest.json"]).map(|it| folder.join(it)) {
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, "").unwrap();
    }
    folder
}

fn whole_dist(folder: PathBuf) -> PathBuf {
    dist(folder, &["lib/rock/emu/librock_emu.so", "lib/librock_shim.so"])
}

fn run_in(dist: &Path, args: &[&str]) -> Command {
    let mut command = rock(&["run"]);
    command.args(args).env("ROCM_PATH", dist).env("LD_LIBRARY_PATH", "");
    command.env_remove("LD_PRELOAD").env_remove("ROCK_EMULATE").env_remove("ROCK_SHIM");
    command
}

#[track_caller]
fn assert_says(run: &Outcome, words: &str) {
    assert!(run.status == 2 && run.stderr.contains(words), "{run:?}");
}

#[test]
fn the_dists_libraries_come_first_and_nothing_is_preloaded_unasked() {
    let root = tempfile::tempdir().unwrap();
    let dist = whole_dist(root.path().into());
    let d = dist.display();
    let plain = outcome(&mut run_in(&dist, &["--", "sh", "-c", SHOW]));
    assert_eq!(plain.stdout, format!("{d}|{d}/lib||\n"));

    let args = ["--emulate", " GFX803; gfx1036", "--shim", "--emulate=gfx803", "sh", "-c", SHOW];
    let both = outcome(run_in(&dist, &args).env("LD_LIBRARY_PATH", "/mine"));
    let preloads = format!("{d}/lib/rock/emu/librock_emu.so:{d}/lib/librock_shim.so");
    let folders = format!("{d}/lib/rock/emu:{d}/lib:/mine");
    assert_eq!(both.stdout, format!("{d}|{folders}|{preloads}|gfx803,gfx1036,gfx803\n"));
}

#[test]
fn arguments_status_and_signals_pass_through() {
    let root = tempfile::tempdir().unwrap();
    let dist = dist(root.path().into(), &[]);
    let args = ["--", "sh", "-c", r#"printf '[%s]' "$@"; exit 7"#, "sh", "--shim", "--", "a $b"];
    let run = outcome(&mut run_in(&dist, &args));
    assert_eq!((run.status, run.stdout.as_str()), (7, "[--shim][--][a $b]"));
    let killed = run_in(&dist, &["sh", "-c", "kill -9 $$"]).status().unwrap();
    assert_eq!(killed.signal(), Some(9));
}

#[test]
fn a_space_in_the_dists_path_works_and_a_colon_is_refused() {
    let root = tempfile::tempdir().unwrap();
    let spaced = whole_dist(root.path().join("my dist"));
    let run = outcome(&mut run_in(&spaced, &["--emulate", "gfx1036", "sh", "-c", SHOW]));
    assert!(run.stdout.ends_with("/my dist/lib|librock_emu.so|gfx1036\n"), "{run:?}");
    let split = whole_dist(root.path().join("a:b"));
    assert_says(&outcome(&mut run_in(&split, &["true"])), "move the dist");
}

#[test]
fn the_dist_that_rock_lies_in_outranks_rocm_path() {
    let root = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let own = dist(root.path().canonicalize().unwrap().join("own"), &["bin/other"]);
    fs::hard_link(env!("CARGO_BIN_EXE_rock"), own.join("bin/rock")).unwrap();
    let mut command = Command::new(own.join("bin/rock"));
    command.args(["run", "printenv", "ROCM_PATH"]);
    let run = outcome(command.env("ROCM_PATH", whole_dist(root.path().join("named"))));
    assert_eq!(run.stdout.trim_end(), own.to_str().unwrap());
    assert!(run.stderr.trim_end().ends_with("/named/bin/rock"), "{run:?}");
    assert_eq!(outcome(command.env("ROCM_PATH", own.join("bin/.."))).stderr, "");
}

#[test]
fn what_is_missing_is_named_with_its_remedy() {
    let root = tempfile::tempdir().unwrap();
    let run = |args: &[&str]| outcome(&mut run_in(root.path(), args));
    assert_says(&outcome(rock(&["run", "true"]).env_remove("ROCM_PATH")), "cargo xtask dist");
    assert_says(&run(&["true"]), "has no share/rock/manifest.json");
    dist(root.path().into(), &[]);
    assert_says(&run(&["--emulate", "gfx1036", "true"]), "name `emu`");
    assert_says(&run(&["--shim", "true"]), "name `shim`");
    assert_says(&run(&["no-such-program"]), "cannot run no-such-program");
}

#[test]
fn a_device_must_be_one_chip() {
    assert_refused(&["run", "--emulate", "gfx1036"], "COMMAND");
    assert_refused(&["run", "--emulate", ",", "true"], "names no target");
    assert_refused(&["run", "--emulate", "gfx11-generic", "true"], "several chips");
    for name in ["gfx103", "gfx110X-all", "native"] {
        assert_refused(&["run", "--emulate", name, "true"], "one chip for each device");
    }
    assert_refused(&["run", "--emulate", "native", "true"], "`rock targets native` lists");
}

#[test]
fn an_unknown_word_in_rock_shim_stops_the_program_from_starting() {
    let root = tempfile::tempdir().unwrap();
    let mut command = run_in(&whole_dist(root.path().into()), &["--shim", "echo", "started"]);
    assert_eq!(outcome(command.env("ROCK_SHIM", "F32; -hook")).stdout, "started\n");
    let refused = outcome(command.env("ROCK_SHIM", "f32,sgem"));
    assert_says(&refused, "ROCK_SHIM does not know `sgem`");
    assert_eq!(refused.stdout, "");
}
