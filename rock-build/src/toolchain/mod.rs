//! The pinned compiler and every tool that upstream's builds call, unpacked without root.

mod conda;

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::cache::{Entry, Lease, Shelf, Workshop};
use crate::error::Result;
use crate::fetch::Fetcher;
use crate::patch::Patch;
use crate::preflight::{self, Needs};
use crate::series::Series;
use crate::{digest, tree};

/// Disk for the packages, their unpacked form and the build of comgr.
const DISK_MB: u64 = 3500;

/// An unpacked toolchain: clang, lld, CMake, Ninja, the device libraries, comgr and a sysroot.
#[derive(Clone, Debug)]
pub struct Toolchain {
    prefix: PathBuf,
    _lease: Lease,
}

impl Toolchain {
    pub(crate) fn at(prefix: &Path) -> Self {
        Self { prefix: prefix.to_owned(), _lease: Lease::take(prefix) }
    }

    pub(crate) fn key(series: &Series) -> String {
        let patches: Vec<_> = series.own.patches.iter().map(Patch::sha256).collect();
        digest::key((series, patches))
    }

    pub(crate) fn entry(series: &Series, cache: &crate::cache::Cache) -> Entry {
        cache.entry(Shelf::Toolchains, "toolchain", &Self::key(series))
    }

    /// The folder that holds `bin`, `lib` and `include`.
    pub fn prefix(&self) -> &Path {
        &self.prefix
    }

    /// The old C library that everything is linked against, so that it runs on old systems too.
    pub fn sysroot(&self) -> PathBuf {
        self.prefix.join("x86_64-conda-linux-gnu/sysroot")
    }

    /// A command for one of the toolchain's programs, with none of the caller's environment:
    /// another ROCm, compiler or set of flags on this machine has no say in its result.
    pub fn command(&self, tool: &str) -> Command {
        let mut command = Command::new(self.prefix.join("bin").join(tool));
        command.env_clear().env("PATH", self.prefix.join("bin")).env("LC_ALL", "C");
        // Clang chases pointers through a heap of up to a gigabyte, and is faster on huge pages.
        command.env("GLIBC_TUNABLES", "glibc.malloc.hugetlb=1");
        command.envs(std::env::var_os("TMPDIR").map(|folder| ("TMPDIR", folder)));
        command
    }
}

/// Unpacks every package into one prefix, fitted for its final place `home`. The development
/// packages go beside it.
pub(crate) fn unpack(
    series: &Series,
    fetcher: &Fetcher<'_>,
    workshop: &Workshop<'_>,
    home: &Path,
) -> Result<PathBuf> {
    let prefix = workshop.folder.join("prefix");
    tree::reset(&prefix)?;
    preflight::check(
        "the toolchain",
        workshop.folder,
        &Needs { disk_mb: DISK_MB, ..Needs::default() },
    )?;
    let development = workshop.folder.join("development");
    tree::reset(&development)?;
    let packages = series.packages.iter().map(|package| (package, &prefix));
    for (package, folder) in packages.chain(series.development.iter().map(|it| (it, &development)))
    {
        let archive = fetcher.fetch(&package.pin)?;
        workshop.log.step(&format!("unpacking {}", package.pin.file));
        conda::install(&archive, package, folder, home, &workshop.folder.join("info"))?;
    }
    let toolchain = Toolchain::at(&prefix);
    for tool in ["clang++", "ld.lld", "cmake", "ninja", "python3", "perl", "xxd"] {
        let step = format!("starting the toolchain's {tool}");
        crate::process::run(toolchain.command(tool).arg("--version"), &step, workshop, |_| {})?;
    }
    Ok(prefix)
}
