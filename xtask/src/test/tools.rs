//! The servers and packaging tools of the `with_tools` tests, and the Python linters, unpacked without root.

use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};
use rock_build::{Builder, Pin, Toolchain};
use serde::Deserialize;

const TOOLS: &str = include_str!("tools.toml");

/// Starts Debian's program of the script's own name with Debian's libraries.
const LAUNCHER: &str = r#"#!/bin/sh
root=${0%/bin/*}
LD_LIBRARY_PATH=$root/usr/lib/x86_64-linux-gnu:$root/lib/x86_64-linux-gnu exec "$root/usr/bin/${0##*/}" "$@"
"#;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Tools {
    programs: Vec<String>,
    libraries: Vec<String>,
    package: Vec<Pin>,
}

/// Leaves every tool in `root/bin`.
pub(super) fn install(builder: &Builder, toolchain: &Toolchain, root: &Path) -> Result<()> {
    let stamp = root.join("tools.toml");
    let wanted = format!("{TOOLS}# {}\n", toolchain.prefix().display());
    if fs::read_to_string(&stamp).is_ok_and(|found| found == wanted) {
        return Ok(());
    }
    root.exists().then(|| fs::remove_dir_all(root)).transpose()?;
    let tools: Tools = toml::from_str(TOOLS)?;
    for package in &tools.package {
        rock_build::unpack(&builder.fetch(package)?, root)?;
    }
    for (soname, file) in toolchain.libraries(tools.libraries)? {
        symlink(file, root.join("lib").join(soname))?;
    }
    for program in &tools.programs {
        fs::metadata(root.join(program)).with_context(|| format!("no package has {program}"))?;
        if let Some(launcher) = program.strip_prefix("usr/").map(|path| root.join(path)) {
            fs::write(&launcher, LAUNCHER)?;
            fs::set_permissions(&launcher, fs::Permissions::from_mode(0o755))?;
        }
    }
    Ok(fs::write(stamp, wanted)?)
}

/// ruff and mypy, from `root`, each waiting for the files to check.
pub(super) fn python_checks(toolchain: &Toolchain, root: &Path) -> Result<[Command; 2]> {
    let mut ruff = Command::new(root.join("python-scripts/ruff"));
    ruff.args(["check", "--no-cache"]);
    let packages = ["site-packages", "lib/python3.12/site-packages"].map(|it| root.join(it));
    let mut mypy = Command::new(toolchain.prefix().join("bin/python3"));
    // PyTorch and CuPy are not installed.
    mypy.args(["-m", "mypy", "--strict", "--ignore-missing-imports", "--no-site-packages"]);
    mypy.arg("--cache-dir=/dev/null").env("PYTHONPATH", env::join_paths(packages)?);
    mypy.env("PYTHONDONTWRITEBYTECODE", "1");
    Ok([ruff, mypy])
}
