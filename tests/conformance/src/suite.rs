//! A component's `conformance.toml`, and the folder of Debian packages that it describes.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use rock_build::{Builder, Pin, Recipe, Toolchain};
use serde::Deserialize;

use super::entry_point::EntryPoint;
use super::sample::Sample;
use rock_dist::Usage;

pub(super) const LIBRARIES: &str = "usr/lib/x86_64-linux-gnu";
const STUBS: &str = "absent.so";

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct Suite {
    /// The test program and all that it needs but ROCm. Those of `base.toml` join them, and bring
    /// a C library, so they run on a system older than the one they were built for.
    packages: Vec<Pin>,
    /// A GoogleTest program among the packages' files, or a folder of them named `test_*`.
    program: PathBuf,
    /// Other components that it needs in the dist.
    #[serde(default)]
    pub(super) with: Vec<String>,
    #[serde(default)]
    arguments: Vec<String>,
    #[serde(default)]
    environment: BTreeMap<String, String>,
    /// A Python script and its arguments, which write the program's data. `{sources}` stands for
    /// the folder of the recipe's sources, and `{here}` for that of this file.
    #[serde(default)]
    generate: Vec<String>,
    /// What runs unless `--filter` chooses; without it, everything.
    pub(super) sample: Option<Sample>,
    /// Other cases than the usual ones, which `--set` chooses by name.
    #[serde(default)]
    sets: BTreeMap<String, Set>,
    /// The entry points of the chosen set.
    #[serde(skip)]
    pub(super) entry_points: Vec<EntryPoint>,
    /// Symbols that the program imports and our build lacks. A case that calls one fails.
    #[serde(default)]
    absent: Vec<String>,
    #[serde(default)]
    pub(super) left_out: Vec<LeftOut>,
}

#[derive(Deserialize)]
struct Base {
    packages: Vec<Pin>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Set {
    /// It takes the place of the suite's.
    generate: Vec<String>,
    /// The cases are run through each of these in turn.
    #[serde(default)]
    entry_points: Vec<EntryPoint>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct LeftOut {
    /// A GoogleTest filter.
    pub(super) cases: String,
    pub(super) reason: String,
}

impl Suite {
    /// The suite with its usual cases, or with those of the named set. In a file that lists our own
    /// tests it is the table `upstream`, if there is one.
    pub(super) fn load(file: &Path, set: Option<&str>) -> Result<Option<Self>> {
        let read = || {
            let mut table: toml::Table = fs::read_to_string(file)?.parse()?;
            let found = if table.contains_key("tests") {
                table.remove("upstream")
            } else {
                Some(table.into())
            };
            anyhow::Ok(found.map(toml::Value::try_into::<Self>).transpose()?)
        };
        let Some(mut suite) = read().with_context(|| format!("cannot read {}", file.display()))?
        else {
            return Ok(None);
        };
        suite.packages.extend(base_packages()?);
        if let Some(name) = set {
            let Some(set) = suite.sets.remove(&name.to_lowercase()) else {
                let (file, known) = (file.display(), suite.sets.keys().collect::<Vec<_>>());
                return Err(Usage(format!("{file} has no set `{name}`; it has {known:?}")).into());
            };
            (suite.generate, suite.entry_points) = (set.generate, set.entry_points);
        }
        let here =
            file.parent().and_then(Path::to_str).context("the checkout's path is not UTF-8")?;
        suite.generate.iter_mut().for_each(|word| *word = word.replace("{here}", here));
        Ok(Some(suite))
    }

    /// The programs, by their paths in the folder `root` that the suite is installed in.
    pub(super) fn programs(&self, root: &Path) -> Result<Vec<PathBuf>> {
        if !root.join(&self.program).is_dir() {
            return Ok(vec![self.program.clone()]);
        }
        let mut programs = Vec::new();
        for entry in fs::read_dir(root.join(&self.program))? {
            let name = entry?.file_name();
            programs.extend(
                name.as_encoded_bytes().starts_with(b"test_").then(|| self.program.join(name)),
            );
        }
        programs.sort();
        Ok(programs)
    }

    /// Fills the empty folder `root` with all that the program needs.
    pub(super) fn install(&self, builder: &Builder, recipe: &Recipe, root: &Path) -> Result<()> {
        for package in &self.packages {
            rock_build::unpack(&builder.fetch(package)?, root)?;
        }
        let toolchain = builder.toolchain()?;
        if !self.generate.is_empty() {
            let sources = builder.sources(recipe)?;
            let sources = sources.to_str().context("the cache's path is not UTF-8")?;
            let mut python = toolchain.command("python3");
            python
                .arg("-B")
                .args(self.generate.iter().map(|word| word.replace("{sources}", sources)));
            succeed(python.env("PYTHONPATH", root.join("usr/lib/python3/dist-packages")), root)?;
        }
        stub(&toolchain, &self.absent, "", root).map(drop)
    }

    /// A program, started by the dist's `rock run` with `options`, through the packages' loader.
    pub(super) fn command(
        &self,
        root: &Path,
        program: &Path,
        dist: &Path,
        options: &[String],
    ) -> Command {
        let mut command = Command::new(dist.join("bin/rock"));
        command.current_dir(root).envs(&self.environment).arg("run").args(options).arg("--");
        load(&mut command, dist, STUBS).arg(program).args(&self.arguments);
        command
    }
}

/// Adds the packages' dynamic loader and its options to a command that runs in their folder.
pub(super) fn load<'a>(command: &'a mut Command, dist: &Path, preload: &str) -> &'a mut Command {
    // This list replaces the one that `rock run` sets, so it names the emulator's folder too.
    let mut folders = dist.join("lib/rock/emu:").into_os_string();
    folders.push(dist.join("lib"));
    // Relative paths keep a colon or a space in the checkout's path from splitting the lists.
    folders.push(format!(":{LIBRARIES}:{LIBRARIES}/blas:{LIBRARIES}/lapack"));
    command.arg(format!("{LIBRARIES}/ld-linux-x86-64.so.2")).arg("--library-path").arg(folders);
    command.args(["--preload", &format!("./{preload}")])
}

pub(super) fn base_packages() -> Result<Vec<Pin>> {
    Ok(toml::from_str::<Base>(include_str!("base.toml"))?.packages)
}

/// Compiles a library in `folder`, of the C text `source` and a function for each `absent` symbol
/// that ends the process.
pub(super) fn stub(
    toolchain: &Toolchain,
    absent: &[String],
    source: &str,
    folder: &Path,
) -> Result<PathBuf> {
    let stub =
        |name| format!("void {name}(void) {{ puts(\"our build lacks {name}\"); exit(1); }}\n");
    let stubs: String = absent.iter().map(stub).collect();
    let source = format!("{source}#include <stdio.h>\n#include <stdlib.h>\n{stubs}");
    fs::write(folder.join("absent.c"), source)?;
    let mut clang = toolchain.command("clang");
    clang.arg("--sysroot").arg(toolchain.sysroot());
    succeed(clang.args(["-shared", "-fPIC", "-fuse-ld=lld", "absent.c", "-o", STUBS]), folder)?;
    Ok(folder.join(STUBS))
}

fn succeed(command: &mut Command, folder: &Path) -> Result<()> {
    let name = command.get_program().display().to_string();
    let output =
        command.current_dir(folder).output().with_context(|| format!("cannot start {name}"))?;
    ensure!(output.status.success(), "{name} failed:\n{}", String::from_utf8_lossy(&output.stderr));
    Ok(())
}
