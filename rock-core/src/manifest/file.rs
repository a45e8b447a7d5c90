//! A manifest's entry for one file, and making it from the file on disk.

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

/// A file or a symbolic link in a dist.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct File {
    /// Its path from the dist's root, which it may not leave.
    pub path: PathBuf,
    /// The name of the component that it belongs to.
    pub component: String,
    /// What it holds.
    #[serde(flatten)]
    pub contents: Contents,
    /// Whether it must hold device code for every target.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub device_code: bool,
    /// The part that it is shipped with.
    #[serde(default, skip_serializing_if = "Part::is_runtime")]
    pub part: Part,
}

/// Files that are shipped together. One manifest lists every part, whichever of them are present.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Part {
    /// What programs need to run, with its licences.
    #[default]
    Runtime,
    /// What builds against the dist need: headers, CMake and pkg-config files, and `.so` links.
    Headers,
    /// The compiler, `hipcc` and `hipconfig`, and all that only they need.
    Compiler,
}

/// What a [`File`] holds.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged, expecting = "a file needs either `sha256` and `size`, or `link`")]
#[non_exhaustive]
pub enum Contents {
    /// An ordinary file.
    Regular {
        /// Its SHA-256, in lower-case hexadecimal.
        sha256: String,
        /// Its size in bytes.
        size: u64,
    },
    /// A symbolic link.
    Link {
        /// Where it leads, as it is written.
        link: PathBuf,
    },
}

impl File {
    /// Describes the file or link at `path` inside `dist`, as a run-time file with no device code.
    pub fn describe(
        dist: &Path,
        path: impl Into<PathBuf>,
        component: impl Into<String>,
    ) -> io::Result<Self> {
        let path = path.into();
        let contents = Contents::of(&dist.join(&path))?;
        Ok(Self {
            path,
            component: component.into(),
            contents,
            device_code: false,
            part: Part::Runtime,
        })
    }
}

impl Part {
    fn is_runtime(&self) -> bool {
        *self == Self::Runtime
    }
}

/// An empty file.
impl Default for Contents {
    fn default() -> Self {
        Self::hashed(Sha256::new(), 0)
    }
}

impl Contents {
    pub(crate) fn of(path: &Path) -> io::Result<Self> {
        let kind = path.symlink_metadata()?.file_type();
        if kind.is_symlink() {
            return Ok(Self::Link { link: path.read_link()? });
        }
        if !kind.is_file() {
            return Err(io::Error::other("it is neither a file nor a link"));
        }
        let mut file = fs::File::open(path)?;
        let (mut hasher, mut size) = (Sha256::new(), 0);
        let mut buffer = vec![0; 1 << 18];
        while let count @ 1.. = file.read(&mut buffer)? {
            hasher.update(&buffer[..count]);
            size += count as u64;
        }
        Ok(Self::hashed(hasher, size))
    }

    fn hashed(hasher: Sha256, size: u64) -> Self {
        let sha256 = hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect();
        Self::Regular { sha256, size }
    }
}
