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
        let dist = Self { root: root.to_owned() };
        if !dist.clang_folder().join("clang++").exists() {
            return Err(format!(
                "{} has no clang++; this program works only in the bin/ of a dist made with --dev, \
                 or through a link to it",
                dist.clang_folder().display()
            ));
        }
        Ok(dist)
    }

    pub(crate) fn clang_folder(&self) -> PathBuf {
        self.root.join("lib/llvm/bin")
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
            format!("cannot read {path}: {error}; the compiler needs the dist's headers part too")
        })
    }
}

/// A list of targets, however it is separated.
pub(crate) fn words(list: &str) -> Vec<String> {
    typed::words(list).map(str::to_ascii_lowercase).collect()
}
