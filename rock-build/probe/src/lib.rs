//! Finds a system ROCm for the build script of a -sys crate, and tells Cargo where a ROCm is.
//!
//! **This crate is internal**, and its API may change in any release.

use std::path::Path;

/// Asks pkg-config for the first of `packages` that it knows. Finding none is no error.
///
/// Nothing is linked. The crate sees the library folder as `env!("ROCK_PKG_CONFIG_LIB")`, which it
/// gives to the loader as a hint.
pub fn system(packages: &[&str]) {
    let mut config = pkg_config::Config::new();
    config.cargo_metadata(false).env_metadata(true);
    let Some(found) = packages.iter().find_map(|name| config.probe(name).ok()) else { return };
    let Some(lib) = found.link_paths.first() else { return };
    println!("cargo::rustc-env=ROCK_PKG_CONFIG_LIB={}", lib.display());
    // Debian's libraries are one level further down, in `lib/x86_64-linux-gnu`.
    if let Some(root) = lib.ancestors().skip(1).take(2).find(|it| it.join("include").is_dir()) {
        tell(root, lib);
    }
}

/// Gives dependents' build scripts the install at `root`, as `DEP_<LINKS>_ROOT`, `_INCLUDE` and
/// `_LIB`. It replaces what [`system`] found.
pub fn publish(root: &Path) {
    tell(root, &root.join("lib"));
}

fn tell(root: &Path, lib: &Path) {
    for (key, folder) in [("root", root), ("include", &root.join("include")), ("lib", lib)] {
        println!("cargo::metadata={key}={}", folder.display());
    }
}
