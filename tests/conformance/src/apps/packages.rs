//! Debian's llama.cpp and ggml, unpacked in the cache and started by the C library of their build.

use std::env;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};
use rock_build::{Builder, Pin};

use super::machine::Machine;
use crate::suite::{self, LIBRARIES};

/// The loader's option replaces the library path that `rock run` sets, so a shell joins the two.
const LOAD: &str = r#"loader=$1 folders=$2; shift 2
exec "$loader" --library-path "${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}$folders" "$@""#;

pub(super) struct Packages {
    roots: Vec<PathBuf>,
}

impl Packages {
    pub(super) fn unpack(builder: &Builder, pins: &[Pin]) -> Result<Self> {
        let unpack =
            |pin: &Pin| builder.unpacked(pin.file().split('_').next().unwrap_or("deb"), pin);
        let base = suite::base_packages()?;
        Ok(Self { roots: pins.iter().chain(&base).map(unpack).collect::<Result<_, _>>()? })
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
        command.env("GGML_BACKEND_PATH", self.library("ggml/backends0/libggml-hip.so")?);
        Ok(command)
    }

    fn start(&self, mut runner: Command, program: &str) -> Result<Command> {
        // ggml looks for back ends in the current folder too.
        let cpu = self.library("ggml/backends0/libggml-cpu-x64.so")?;
        runner.current_dir(cpu.parent().context("a file lies in a folder")?);
        let folders = [self.all(LIBRARIES), self.all(&format!("{LIBRARIES}/llama"))].concat();
        runner.args(["/bin/sh", "-c", LOAD, "sh"]).arg(self.library("ld-linux-x86-64.so.2")?);
        runner.arg(env::join_paths(folders)?).arg(self.find(program)?);
        Ok(runner)
    }

    fn library(&self, name: &str) -> Result<PathBuf> {
        self.find(&format!("{LIBRARIES}/{name}"))
    }

    fn find(&self, path: &str) -> Result<PathBuf> {
        self.all(path).pop().with_context(|| format!("no package has {path}"))
    }

    fn all(&self, path: &str) -> Vec<PathBuf> {
        self.roots.iter().map(|root| root.join(path)).filter(|path| path.exists()).collect()
    }
}
