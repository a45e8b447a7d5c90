//! Programs that open HIP while they run, instead of linking it.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use super::{FRONT_ENDS, compile, dist, on, outcome, rock_run};

static PROGRAM: LazyLock<PathBuf> =
    LazyLock::new(|| compile("open.c", &["-ldl", "-Wl,--enable-new-dtags,-rpath,$ORIGIN/opened"]));

/// The devices that each library has: 0 if it is not HIP, and -1 if it does not open.
fn devices(names: &[&Path]) -> String {
    let run = outcome(rock_run(&["--emulate", "gfx1036,gfx803"], &PROGRAM).args(names));
    assert!(run.succeeded && run.stderr.is_empty(), "{run:?}");
    run.stdout.trim().to_owned()
}

#[test]
#[ignore = "needs a dist"]
fn hip_is_the_emulator_by_every_name_and_path() {
    let names = ["libamdhip64.so", "libamdhip64.so.6"].map(Path::new);
    let [first, second] = names.map(|name| dist().join("lib").join(name));
    let absent = dist().join("absent/libamdhip64.so");
    assert_eq!(devices(&[names[0], names[1], &first, &second, &absent]), "2 2 2 2 -1");
}

#[test]
#[ignore = "needs a dist"]
fn other_libraries_are_still_found_from_the_caller() {
    let folder = PROGRAM.with_file_name("opened");
    let _ = fs::remove_dir_all(&folder);
    fs::create_dir(&folder).unwrap();
    symlink(dist().join("lib/libhsa-runtime64.so.1"), folder.join("libprivate.so")).unwrap();
    let names = ["$ORIGIN/opened/libprivate.so", "libprivate.so"].map(Path::new);
    assert_eq!(devices(&names), "0 0");
}

#[test]
#[ignore = "needs a dist"]
fn only_comgrs_destructors_are_left_out_at_exit() {
    let program = compile("exit.c", &["-ldl"]);
    for front_end in FRONT_ENDS {
        let run = outcome(&mut on("gfx1036", front_end, &program));
        assert!(run.succeeded && run.stdout == "own\n", "{run:?}");
    }
}
