//! Debian's programs, unpacked in the cache and started by the C library of their build.

use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};
use rock_build::{Builder, Pin};
use rock_core::elf::Elf;
use serde::Deserialize;
use tempfile::TempDir;

use super::machine::Machine;
use crate::suite::{self, LIBRARIES};

/// The loader's option replaces the library path that `rock run` sets, so a shell joins the two.
const LOAD: &str = r#"loader=$1 folders=$2; shift 2
exec "$loader" --library-path "${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}$folders" "$@""#;

pub(super) struct Packages {
    roots: Vec<PathBuf>,
    stubs: TempDir,
}

/// What a program links and never calls here, such as a video codec. A call ends it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct Absent {
    sonames: Vec<String>,
    /// A GoogleTest filter over the imports of the files in `imported_by`.
    symbols: String,
    imported_by: Vec<String>,
}

impl Packages {
    pub(super) fn unpack<'a>(
        builder: &Builder,
        pins: impl IntoIterator<Item = &'a Pin>,
    ) -> Result<Self> {
        let unpack =
            |pin: &Pin| builder.unpacked(pin.file().split('_').next().unwrap_or("deb"), pin);
        let pins: Vec<Pin> = pins.into_iter().cloned().chain(suite::base_packages()?).collect();
        Ok(Self {
            roots: pins.iter().map(unpack).collect::<Result<_, _>>()?,
            stubs: TempDir::new()?,
        })
    }

    /// Puts a library of stubs on the library path, under each absent soname.
    pub(super) fn stub(self, builder: &Builder, absent: &Absent) -> Result<Self> {
        let mut names = Vec::new();
        for file in &absent.imported_by {
            let bytes = fs::read(self.find(file)?)?;
            let imports = Elf::parse(&bytes)?.imports()?.into_iter().map(|it| it.name.to_owned());
            names.extend(imports.filter(|name| crate::own::is_chosen(&absent.symbols, name)));
        }
        let library = suite::stub(&builder.toolchain()?, &names, "", self.stubs.path())?;
        absent
            .sonames
            .iter()
            .try_for_each(|name| symlink(&library, self.stubs.path().join(name)))?;
        Ok(self)
    }

    /// One of the packages' programs, with no ROCm and only ggml's CPU back end.
    pub(super) fn on_cpu(&self, program: &str) -> Result<Command> {
        let mut clean = Command::new("env");
        clean.arg("-i");
        self.start(clean, program)
    }

    /// One of the packages' programs, with ggml's HIP back end too.
    pub(super) fn on(&self, machine: &Machine<'_>, program: &str) -> Result<Command> {
        let mut command = self.start(machine.command(), program)?;
        let back_end = match machine.has_own_ggml {
            true => machine.dist.join("lib/ggml/libggml-hip.so"),
            false => self.library("ggml/backends0/libggml-hip.so")?,
        };
        command.env("GGML_BACKEND_PATH", back_end);
        Ok(command)
    }

    /// Has `runner` start one of the packages' programs.
    pub(super) fn start(&self, mut runner: Command, program: &str) -> Result<Command> {
        // ggml looks for back ends in the current folder too.
        for folder in self.all(&format!("{LIBRARIES}/ggml/backends0/libggml-cpu-x64.so")) {
            runner.current_dir(folder.parent().context("a file lies in a folder")?);
        }
        let inner = ["", "/llama", "/migraphx/lib"].map(|it| self.all(&format!("{LIBRARIES}{it}")));
        let folders = inner.into_iter().flatten().chain([self.stubs.path().to_owned()]);
        runner.args(["/bin/sh", "-c", LOAD, "sh"]).arg(self.library("ld-linux-x86-64.so.2")?);
        runner.arg(env::join_paths(folders)?).arg(self.find(program)?);
        Ok(runner)
    }

    fn library(&self, name: &str) -> Result<PathBuf> {
        self.find(&format!("{LIBRARIES}/{name}"))
    }

    pub(super) fn find(&self, path: &str) -> Result<PathBuf> {
        self.all(path).pop().with_context(|| format!("no package has {path}"))
    }

    fn all(&self, path: &str) -> Vec<PathBuf> {
        self.roots.iter().map(|root| root.join(path)).filter(|path| path.exists()).collect()
    }
}
