//! The CPU time in which a program that links rocBLAS gets its first result on the real runtime.
//!
//! `ROCM_PATH=DIST ROCK_BENCH_PEER=OTHER_DIST cargo bench -p rock-emu --bench start`, both for gfx1036.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

const TURNS: usize = 9;

/// The user and system time of all children that have ended.
fn children_seconds() -> f64 {
    // SAFETY: zeros are a valid `rusage`, and the call only writes to it.
    let usage = unsafe {
        let mut usage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_CHILDREN, &raw mut usage);
        usage
    };
    [usage.ru_utime, usage.ru_stime]
        .iter()
        .map(|it| it.tv_sec as f64 + it.tv_usec as f64 / 1e6)
        .sum()
}

fn seconds(command: &mut Command) -> Result<f64, Box<dyn Error>> {
    let before = children_seconds();
    let output = command.stdout(Stdio::null()).output()?;
    if !output.status.success() {
        return Err(format!("{command:?}: {}", String::from_utf8_lossy(&output.stderr)).into());
    }
    Ok(children_seconds() - before)
}

fn main() -> Result<(), Box<dyn Error>> {
    let dist =
        |name| std::env::var_os(name).map(PathBuf::from).ok_or(format!("set {name} to a dist"));
    let dists = [dist("ROCM_PATH")?, dist("ROCK_BENCH_PEER")?];
    let program = Path::new(env!("CARGO_TARGET_TMPDIR")).join("start");
    let mut cc = rock_harness::cc();
    cc.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/emu/programs/start.c"));
    cc.arg("-I").arg(dists[0].join("include")).arg("-L").arg(dists[0].join("lib"));
    seconds(
        cc.args(["-D__HIP_PLATFORM_AMD__", "-DWITH_BLAS", "-lrocblas", "-lamdhip64", "-o"])
            .arg(&program),
    )?;

    let mut times = [Vec::new(), Vec::new()];
    for turn in 0..2 * TURNS {
        let mut rock = Command::new(dists[turn % 2].join("bin/rock"));
        rock.args(["run", "--emulate", "gfx1036", "--driver", "--"]).arg(&program);
        times[turn % 2].push(seconds(&mut rock)?);
    }
    let [ours, peer] =
        times.map(|mut times| *times.select_nth_unstable_by(TURNS / 2, f64::total_cmp).1);
    println!("median CPU time, emulated: {ours:.3} s, peer {peer:.3} s, ratio {:.2}", ours / peer);
    Ok(())
}
