//! The real archive, as someone who downloads it meets it.

use std::process::Command;

use super::succeed;

#[test]
#[ignore = "needs a dist"]
fn the_default_archive_is_small_and_verifies_elsewhere_with_no_cache_and_no_environment() {
    let dist = rock_harness::dist();
    let archive = dist.with_added_extension("tar.zst");
    assert!(archive.metadata().unwrap().len() <= 120_000_000);
    let folder = tempfile::Builder::new().prefix("my dists").tempdir().unwrap();
    rock_build::unpack(&archive, folder.path()).unwrap();
    let moved = folder.path().join(dist.file_name().unwrap());
    for library in
        ["amdhip64.so.6", "rocblas.so.4", "hipblas.so.2", "rocsolver.so.0", "rock_shim.so"]
    {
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
