//! `cargo xtask bindings`: writes, or checks, the generated files of every -sys crate.
//!
//! A crate takes part by having a `bindings.toml` beside its recipe. libclang and every header
//! come from the pinned toolchain and sources, so the result is the same on any machine.

mod generate;
mod layouts;

use std::path::Path;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use rock_build::{Builder, Settings};

use rock_dist::workspace::Workspace;

const NOTICE: &str = "// Written by `cargo xtask bindings` from bindings.toml. Do not edit.\n\n";

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Writes nothing, and fails if a committed file differs
    #[arg(long)]
    check: bool,
}

pub(crate) fn run(workspace: &Workspace, arguments: &Arguments) -> Result<()> {
    let builder = Builder::new(workspace.series.clone(), Settings::from_env()?);
    let toolchain = builder.toolchain()?;
    point_bindgen_at(toolchain.prefix());
    let mut stale = Vec::new();
    for sys in &workspace.components {
        let path = sys.folder.join("bindings.toml");
        if !path.exists() {
            continue;
        }
        let files = (|| {
            let spec: generate::Spec = toml::from_str(&fs::read_to_string(&path)?)?;
            let needs = sys.needs.iter().map(|&need| &workspace.components[need]);
            let own = match &spec.package {
                Some(pin) => builder.unpacked(&format!("{}-headers", sys.recipe.name()), pin),
                None => builder.sources(&sys.recipe),
            };
            let sources = [own].into_iter().chain(needs.map(|sys| builder.sources(&sys.recipe)));
            generate::files(&spec, &sources.collect::<Result<Vec<_>, _>>()?, &toolchain)
        })()
        .with_context(|| format!("cannot generate bindings from {}", path.display()))?;
        for (name, text) in files {
            let path = sys.folder.join(name);
            if update(&path, &text, arguments.check)? {
                stale.push(
                    path.strip_prefix(&workspace.root).unwrap_or(&path).display().to_string(),
                );
            }
        }
    }
    ensure!(
        !arguments.check || stale.is_empty(),
        "generated files are out of date: {}; run `cargo xtask bindings`",
        stale.join(", ")
    );
    stale.iter().for_each(|path| println!("wrote {path}"));
    Ok(())
}

/// Only the environment tells bindgen which libclang to load, and it must add nothing else.
fn point_bindgen_at(toolchain: &Path) {
    let names = env::vars_os().map(|(name, _)| name);
    let extras: Vec<_> =
        names.filter(|name| name.to_string_lossy().starts_with("BINDGEN_")).collect();
    // SAFETY: nothing is being downloaded or built, so no other thread reads the environment.
    unsafe {
        env::set_var("LIBCLANG_PATH", toolchain.join("lib"));
        extras.iter().for_each(|name| env::remove_var(name));
    }
}

/// Whether the file differed from `text`. Unless `check` is set, it no longer does.
fn update(path: &Path, text: &str, check: bool) -> Result<bool> {
    let differs = !fs::read(path).is_ok_and(|present| present == text.as_bytes());
    if differs && !check {
        (path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(path, text)))
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(differs)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_check_reports_what_a_run_would_write_and_writes_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("src/types.rs");
        assert!(update(&path, "new", true).unwrap() && !path.exists());
        assert!(update(&path, "new", false).unwrap());
        assert!(!update(&path, "new", true).unwrap());
        assert!(update(&path, "newer", true).unwrap());
        assert_eq!(fs::read_to_string(&path).unwrap(), "new");
    }
}
