//! Tests of the workspace as a whole, and of its crates against pinned downloads, which only this
//! package can fetch without a heavy build.

mod component;
mod contents;
mod interrupted;
mod manual;
mod pack;
mod planning;
mod with_packages;
mod with_toolchain;

/// Takes away every word of ROCm, and the variables in which Cargo describes this test's package,
/// which some build scripts watch.
fn as_from_a_new_shell(command: &mut std::process::Command) {
    let starts = ["CARGO_PKG_", "CARGO_MANIFEST_", "ROCM_PATH", "HIP_PATH", "ROCK_GFX"];
    for name in std::env::vars_os().filter_map(|(name, _)| name.into_string().ok()) {
        if starts.iter().any(|start| name.starts_with(start)) {
            command.env_remove(name);
        }
    }
}

#[test]
fn users_kernels_get_the_headers_that_hip_is_built_with() {
    let recipe = include_str!("../../rock-hip/sys/recipe.toml");
    let series = rock_build::Series::built_in();
    assert!(recipe.contains(series.compiler.hip_headers.sha256()));
}
