//! One release's packages, unpacked together, and programs that run on them.

use std::env;
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use rock_build::Pin;
use tempfile::TempDir;

use super::interpreter;
use crate::suite::LIBRARIES;
use crate::{PATIENCE, Session, process};

const DRIVER: &str = "lib/rock/driver/librock_driver.so";
const SHIM: &str = "lib/librock_shim.so";
/// A link to the libraries, beside the folders of programs.
const LINK: &str = "debian-libraries";

pub(super) struct Tree {
    /// The packages' files, which are kept from one run to the next.
    root: PathBuf,
    /// This run's copies of programs, in `bin`, `deps` and `examples`, and its preloads.
    programs: TempDir,
}

impl Tree {
    pub(super) fn new(session: &Session<'_>, root: PathBuf, dist: &Path) -> Result<Self> {
        // Not in the checkout, whose path may hold a space, which `LD_PRELOAD` cannot.
        let tree = Self { root, programs: tempfile::tempdir()? };
        let programs = tree.programs.path();
        symlink(tree.libraries(), programs.join(LINK))?;
        for part in [DRIVER, SHIM] {
            ensure!(dist.join(part).is_file(), "the dist {} has no {part}", dist.display());
            symlink(dist.join(part), tree.preload(part))?;
        }
        tree.adopt(&dist.join("bin/rock"), "bin")?;

        let toolchain = session.builder.toolchain()?;
        fs::write(programs.join("product.c"), include_str!("product.c"))?;
        let mut clang = toolchain.command("clang");
        clang.current_dir(programs).arg("--sysroot").arg(toolchain.sysroot());
        clang.args(["-O2", "-fuse-ld=lld", "product.c", "-ldl", "-o", "product"]);
        process::finish(&mut clang, PATIENCE)?.into_stdout().context("cannot compile product.c")?;
        tree.adopt(&programs.join("product"), "bin")?;
        Ok(tree)
    }

    pub(super) fn libraries(&self) -> PathBuf {
        self.root.join(LIBRARIES)
    }

    fn preload(&self, part: &str) -> PathBuf {
        self.programs.path().join(part.rsplit('/').next().unwrap_or(part))
    }

    /// A copy of `program` in `folder`, which the release's loader starts.
    pub(super) fn adopt(&self, program: &Path, folder: &str) -> Result<PathBuf> {
        let folder = self.programs.path().join(folder);
        let copy = folder.join(program.file_name().unwrap_or_default());
        let make = || {
            let mut bytes = fs::read(program)?;
            interpreter::replace(&mut bytes, &self.libraries().join("ld-linux-x86-64.so.2"))?;
            fs::create_dir_all(&folder)?;
            fs::write(&copy, bytes)?;
            anyhow::Ok(fs::set_permissions(&copy, fs::Permissions::from_mode(0o755))?)
        };
        if !copy.exists() {
            make().with_context(|| format!("cannot copy {}", program.display()))?;
        }
        Ok(copy)
    }

    /// Tests look for Cargo's examples beside their own folder.
    pub(super) fn adopt_examples(&self, examples: &Path) -> Result<()> {
        for entry in fs::read_dir(examples).into_iter().flatten() {
            let entry = entry?;
            // The others have a hash or an ending.
            if !entry.file_name().to_string_lossy().contains(['-', '.']) {
                self.adopt(&entry.path(), "examples")?;
            }
        }
        Ok(())
    }

    /// `rock`, `product`, or an example.
    pub(super) fn program(&self, name: &str) -> PathBuf {
        let [own, example] = ["bin", "examples"].map(|it| self.programs.path().join(it).join(name));
        if own.exists() { own } else { example }
    }

    /// Starts `program` with this release as the only ROCm, on emulated `gpus`.
    pub(super) fn command(&self, program: &Path, gpus: &str, shim: bool) -> Result<Command> {
        let preloads = shim.then_some(SHIM).into_iter().chain([DRIVER]);
        let mut command = Command::new(program);
        command.env("LD_PRELOAD", env::join_paths(preloads.map(|part| self.preload(part)))?);
        // The system's own programs, such as a test's `cc`, have no such link beside them.
        command.env("LD_LIBRARY_PATH", format!("$ORIGIN/../{LINK}"));
        command.env("ROCM_PATH", self.root.join("usr")).env_remove("HIP_PATH");
        // The usual pair has a gfx803, which ROCm 7 refuses, and too little memory for its pools.
        command.env("ROCK_TEST_TWO_GPUS", "gfx1036,gfx906").env("ROCK_TEST_TWO_GPUS_MIB", "1024");
        command.env("ROCK_EMULATE", gpus).env("AMD_COMGR_CACHE_DIR", self.root.join("cache"));
        Ok(command)
    }
}

/// Fills `root` with the packages' files, unless it holds just those.
pub(super) fn unpack(session: &Session<'_>, packages: &[Pin], root: &Path) -> Result<()> {
    let list = root.join("packages");
    let wanted: String =
        packages.iter().map(|pin| format!("{} {}\n", pin.sha256(), pin.file())).collect();
    if fs::read_to_string(&list).is_ok_and(|found| found == wanted) {
        return Ok(());
    }
    if root.exists() {
        fs::remove_dir_all(root).with_context(|| format!("cannot remove {}", root.display()))?;
    }
    for pin in packages {
        let package = session.builder.fetch(pin)?;
        session.display.step(&format!("unpacking {}", pin.file()));
        rock_build::unpack(&package, root)?;
    }
    fs::write(&list, wanted).with_context(|| format!("cannot write {}", list.display()))
}
