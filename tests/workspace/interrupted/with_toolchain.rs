//! However a run of `dist` ends, the next gives the files of one that nothing disturbed.

use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::time::Instant;
use std::{env, fs, thread};

use walkdir::WalkDir;

use super::{Site, assert_same, said};

/// Set in the process that has mounts of its own.
const UNSHARED: &str = "ROCK_TEST_UNSHARED";

/// How often each test disturbs a run.
fn rounds() -> u32 {
    env::var("ROCK_TEST_ROUNDS").map_or(3, |text| text.parse().expect("a number of rounds"))
}

/// A random point in each of [`rounds`] equal parts of the range from 0 to 1.
fn shares() -> impl Iterator<Item = (u32, f64)> {
    let mut random = fastrand::Rng::with_seed(1036);
    (0..rounds()).map(move |round| (round, (f64::from(round) + random.f64()) / f64::from(rounds())))
}

#[test]
#[ignore = "needs the toolchain"]
fn a_killed_dist_is_followed_by_the_same_files() {
    let site = Site::new();
    let reset = || {
        site.reset();
        let _ = fs::remove_dir_all(site.path("target"));
    };
    reset();
    let began = Instant::now();
    let right = site.finish("nothing");
    let mut whole = began.elapsed();
    for (round, share) in shares() {
        loop {
            reset();
            let mut dist = site.dist();
            let mut dist =
                dist.process_group(0).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
            thread::sleep(whole.mul_f64(share));
            // By turns with its children, as a CI runner does it, and alone, as a lack of memory does.
            let id = dist.id().cast_signed();
            // SAFETY: the process has not been waited for, so its number is still its own.
            unsafe { libc::kill(if round % 2 == 0 { -id } else { id }, libc::SIGKILL) };
            if dist.wait().unwrap().code().is_none() {
                break;
            }
            // It had ended already, so runs have become faster.
            whole = whole.mul_f64(0.8);
        }
        let after = format!("a kill at {share:.2} of a run");
        assert_same(&site.finish(&after), &right, &after);
    }

    // The moments between the steps of replacing a dist are too short to hit.
    for leftover in ["new", "old"] {
        site.write(&format!("disk/out/.rock-gfx1036.rock-work/{leftover}/lib/half"), "");
    }
    assert_same(&site.finish("a replacement"), &right, "a replacement");
}

/// The disk is a tmpfs where a process may have mounts of its own. Elsewhere a limit on the size of
/// each file stands in for it.
#[test]
#[ignore = "needs the toolchain"]
fn a_dist_that_filled_its_disk_is_followed_by_the_same_files() {
    let unshare = || {
        let mut unshare = Command::new("unshare");
        unshare.args(["--map-root-user", "--mount"]).env(UNSHARED, "1");
        unshare
    };
    let has_mounts = env::var_os(UNSHARED).is_some();
    let probe = ["mount", "-t", "tmpfs", "probe", env!("CARGO_TARGET_TMPDIR")];
    if !has_mounts && unshare().args(probe).output().is_ok_and(|it| it.status.success()) {
        let mut again = unshare();
        again.arg(env::current_exe().unwrap()).args(thread::current().name());
        let output = again.args(["--exact", "--ignored", "--nocapture"]).output().unwrap();
        let text = String::from_utf8_lossy(&output.stdout);
        assert!(output.status.success() && text.contains(" 1 passed"), "{text}{}", said(&output));
        return println!("{text}");
    }

    let site = Site::new();
    let run = |program: &str, options: &[&str]| {
        assert!(
            Command::new(program).args(options).arg(site.path("disk")).status().unwrap().success()
        );
    };
    if has_mounts {
        run("mount", &["-t", "tmpfs", "disk"]);
    }
    site.reset();
    let (right, mut failed) = (site.finish("nothing"), 0);
    for (_, share) in shares() {
        site.reset();
        // From 128 KiB to 4 MiB, which is about what a run needs.
        let room = (131_072.0 * 32_f64.powf(share)) as u64;
        let mut dist = site.dist();
        let output = if has_mounts {
            // The options that the mount has name its owner by a number that means nothing here.
            let resize = |size: u64| {
                run("mount", &["--options-mode=ignore", "-o", &format!("remount,size={size}")]);
            };
            let sizes = WalkDir::new(site.path("disk")).into_iter().flatten();
            resize(room + sizes.map(|it| 512 * it.metadata().unwrap().blocks()).sum::<u64>());
            let output = dist.output();
            resize(1 << 30);
            output
        } else {
            let limit = libc::rlimit { rlim_cur: room / 8, rlim_max: room / 8 };
            // SAFETY: both are system calls, which are safe between fork and exec.
            unsafe {
                dist.pre_exec(move || {
                    libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
                    libc::setrlimit(libc::RLIMIT_FSIZE, &limit);
                    Ok(())
                })
            }
            .output()
        };
        let (output, after) = (output.unwrap(), format!("a run with {room} bytes"));
        if !output.status.success() {
            let text = said(&output);
            let error = text.lines().find(|line| line.starts_with("error: ")).unwrap_or_default();
            println!("{room} bytes: {error}");
            let is_named = ["is full", "No space left"].iter().any(|words| error.contains(words));
            assert!(
                output.status.code() == Some(1) && (is_named || !has_mounts),
                "{after}: {text}"
            );
            failed += 1;
        }
        assert_same(&site.finish(&after), &right, &after);
    }
    assert!(failed > 0);
    if has_mounts {
        run("umount", &[]);
    }
}
