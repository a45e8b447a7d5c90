//! The real archive and wheel, as someone who downloads them meets them.

use std::process::Command;
use std::{env, fs};

use rock_hip::Device;

use super::succeed;

#[test]
#[ignore = "needs a dist"]
fn the_default_archive_is_small_and_verifies_elsewhere_with_no_cache_and_no_environment() {
    let dist = rock_harness::dist();
    let archive = dist.with_added_extension("tar.zst");
    assert!(archive.metadata().unwrap().len() <= 60_000_000);
    let folder = tempfile::Builder::new().prefix("my dists").tempdir().unwrap();
    rock_build::unpack(&archive, folder.path()).unwrap();
    let moved = folder.path().join(dist.file_name().unwrap());
    for library in [
        "amdhip64.so.6",
        "rocblas.so.4",
        "hipblas.so.2",
        "rocsolver.so.0",
        "hipsolver.so.0",
        "rock_shim.so",
    ] {
        assert!(moved.join(format!("lib/lib{library}")).exists(), "{library}");
    }
    assert!(moved.join("include/hip/hip_runtime.h").exists() && !moved.join("bin/hipcc").exists());

    // With no HOME, the cache would be looked for in the user's own folder.
    let mut rock = Command::new(moved.join("bin/rock"));
    rock.env_clear().env("HOME", folder.path().join("nobody"));
    let report = succeed(rock.args(["verify", "--emulate", "gfx1036"]));
    // rocFFT, rocRAND and MIOpen are in no default dist.
    assert!(report.contains(" ok, 0 failed, 3 not run"), "{report}");
}

#[test]
#[ignore = "needs a dist"]
fn the_wheel_verifies_builds_programs_and_is_found_by_the_crates() {
    if rock_harness::child::is_child() {
        // There is no GPU, but HIP has been loaded to say so.
        let message = Device::best().unwrap_err().to_string();
        return assert!(
            message.contains("site-packages/rock_gfx1036/lib/libamdhip64"),
            "{message}"
        );
    }
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let (copy, venv) = (folder.path().join("rock-gfx1036"), folder.path().join("my venv"));
    succeed(Command::new("cp").arg("-a").arg(rock_harness::dist()).arg(&copy));
    succeed(Command::new(env!("CARGO_BIN_EXE_xtask")).arg("pack").arg(&copy).arg("--format=wheel"));
    fs::remove_dir_all(copy).unwrap();
    super::with_tools::install_wheels(folder.path(), &venv);

    let activated = |program: &str| {
        let path = env::join_paths([venv.join("bin"), "/usr/bin".into(), "/bin".into()]).unwrap();
        let mut command = Command::new(program);
        command.env_clear().env("PATH", path).env("HOME", folder.path()).current_dir(&folder);
        command
    };
    for front_end in [&[][..], &["--driver"]] {
        let only = ["verify", "--emulate", "gfx1036", "--only", "memory,gemm,solver"];
        assert!(succeed(activated("rock").args(only).args(front_end)).contains(" 0 failed"));
    }
    let kernel =
        concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/workspace/contents/project/kernel.hip");
    succeed(activated("hipcc").args([kernel, "-lrocblas"]));
    let roots = succeed(activated("rock").args([
        "run",
        "--emulate",
        "gfx1036",
        "--driver",
        "--",
        "./a.out",
        "compute",
    ]));
    assert!(roots.starts_with("roots 0.5"), "{roots}");

    let one_hip = "import ctypes as c, rock_gfx1036 as r
a, b = (c.cast(c.CDLL(f'{r.ROOT}/lib/libamdhip64.so{end}').hipInit, c.c_void_p) for end in ('', '.6'))
assert a.value == b.value";
    succeed(activated("python3").args(["-c", one_hip]));
    rock_harness::child::again(|child| {
        child.env_clear().env("VIRTUAL_ENV", &venv);
        child.envs([("HIP_VISIBLE_DEVICES", "-1"), ("CUDA_VISIBLE_DEVICES", "-1")]);
    });
}
