//! The dist around this program: its folders, HIP's version and the default targets.

use std::env;
use std::path::{Path, PathBuf};

use rock_core::typed;

use crate::Result;

pub(crate) struct Dist {
    pub(crate) root: PathBuf,
}

impl Dist {
    pub(crate) fn around_this_program() -> Result<Self> {
        let program = env::current_exe().map_err(|error| format!("cannot find itself: {error}"))?;
        let root = program.ancestors().nth(2).unwrap_or(Path::new("/"));
        Ok(Self { root: root.to_owned() })
    }

    pub(crate) fn clang_folder(&self) -> Result<PathBuf> {
        let folder = self.root.join("lib/llvm/bin");
        match folder.join("clang++").exists() {
            true => Ok(folder),
            false => Err(format!(
                "{} has no clang++; the compiler is only in a dist made with --dev",
                folder.display()
            )),
        }
    }

    /// Those that the dist was built for, unless the user has edited the list.
    pub(crate) fn targets(&self) -> Result<Vec<String>> {
        let targets = words(&self.read("bin/target.lst")?);
        match targets.is_empty() {
            true => Err(format!("{}/bin/target.lst names no target", self.root.display())),
            false => Ok(targets),
        }
    }

    /// As upstream writes it: `6.4.43484-`, and then a commit if there is one.
    pub(crate) fn hip_version(&self) -> Result<String> {
        let text = self.read("share/hip/version")?;
        let field = |name: &str| {
            let key = format!("HIP_VERSION_{name}=");
            let value = text.lines().find_map(|line| line.strip_prefix(&key));
            value.ok_or_else(|| format!("{}/share/hip/version has no {key}", self.root.display()))
        };
        let [major, minor, patch, commit] = ["MAJOR", "MINOR", "PATCH", "GITHASH"].map(field);
        Ok(format!("{}.{}.{}-{}", major?, minor?, patch?, commit?))
    }

    fn read(&self, path: &str) -> Result<String> {
        let path = self.root.join(path);
        typed::read(&path, 1 << 20).map_err(|error| {
            let path = path.display();
            format!("cannot read {path}: {error}; this program needs the headers part of the dist that it lies in")
        })
    }
}

/// A list of targets, however it is separated.
pub(crate) fn words(list: &str) -> Vec<String> {
    typed::words(list).map(str::to_ascii_lowercase).collect()
}
