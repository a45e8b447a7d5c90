//! A dist's manifest: what it was built from, and every file that it holds.
//!
//! The types may gain fields. Readers ignore those that they do not know; a change that they must
//! not ignore raises [`FORMAT`].
//!
//! ```no_run
//! use rock_core::manifest::Manifest;
//!
//! for component in Manifest::read("target/dist/rock-gfx1036".as_ref())?.components {
//!     println!("{} {}", component.name, component.version);
//! }
//! # Ok::<(), rock_core::manifest::ManifestError>(())
//! ```

mod file;

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::io::{self, Read};
use std::path::{self, Path, PathBuf};

use serde::{Deserialize, Serialize};

pub use self::file::{Contents, File, Part};
use crate::TargetSet;
use crate::elf::Version;

/// Where the manifest lies in a dist.
pub const PATH: &str = "share/rock/manifest.json";

/// The newest format that this version of rock reads, and the one that it writes.
pub const FORMAT: u32 = 1;

/// The size of the largest manifest that is read or written.
pub const SIZE_LIMIT: u64 = 64 << 20;
const TOO_LARGE: &str = "it is larger than 64 MiB";

/// The record of one dist.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Manifest {
    format: u32,
    /// The version of rock that made the dist.
    pub rock_version: String,
    /// The ROCm release series, such as `6.4`.
    pub line: String,
    /// The targets that its device code is for.
    #[serde(with = "target_list")]
    pub targets: TargetSet,
    /// The oldest glibc that it runs on: no file needs a newer `GLIBC_` symbol version, but for
    /// those of a component with a floor of its own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub glibc_floor: Option<Version>,
    /// The same for libstdc++'s `GLIBCXX_` versions.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub glibcxx_floor: Option<Version>,
    /// The pinned image that `rock import` took it from. rock built nothing in such a tree.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub image: Option<String>,
    /// The packages of the toolchain that built it.
    #[serde(default)]
    pub toolchain: Vec<Download>,
    /// What it is made of.
    pub components: Vec<Component>,
    /// Every file and link in it, but for the manifest.
    pub files: Vec<File>,
}

/// A pinned download: a source archive or a package of the toolchain.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Download {
    /// The file's name.
    pub file: String,
    /// Its SHA-256, in hexadecimal.
    pub sha256: String,
}

/// A piece of a dist that is built as one, such as rocBLAS.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Component {
    /// Its name, by which files refer to it.
    pub name: String,
    /// Its own version.
    pub version: String,
    /// The release series that it was built for, which must be the dist's.
    pub line: String,
    /// The key of its entry in the build cache, if it has one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cache_key: Option<String>,
    /// What it was built from.
    #[serde(default)]
    pub sources: Vec<Download>,
    /// The patches applied to those sources, in order.
    #[serde(default)]
    pub patches: Vec<Patch>,
    /// The names of the patches that its recipe has for the dist's targets, applied or not. The
    /// first release did not record them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub required_patches: Option<Vec<String>>,
    /// The options that it was configured with.
    #[serde(default)]
    pub options: BTreeMap<String, String>,
    /// Whether it is somebody else's build, so that its `sources` are binary packages.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub prebuilt: bool,
    /// The oldest glibc that its files run on, where that is its own and not the dist's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub glibc_floor: Option<Version>,
    /// The licences of all that its files hold, as an SPDX expression.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub license: Option<String>,
}

/// A patch to a component's sources.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Patch {
    /// The patch file's name.
    pub name: String,
    /// The text by which the patch is recognised once applied.
    pub marker: String,
    /// The patch file's SHA-256, in hexadecimal.
    pub sha256: String,
    /// What it leaves in a library, if that can be seen from outside.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub trace: Option<Trace>,
}

/// Evidence in a built library that a patch was applied.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged, expecting = "a trace needs `library`, and either `export` or `text`")]
#[non_exhaustive]
pub enum Trace {
    /// An exported symbol.
    Export {
        /// The library's file name up to `.so`.
        library: String,
        /// The symbol.
        export: String,
    },
    /// A string constant.
    Text {
        /// The library's file name up to `.so`.
        library: String,
        /// The string.
        text: String,
    },
}

/// A manifest that cannot be read or written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message shows what its fields are")]
pub enum ManifestError {
    /// The file system refused.
    #[error("cannot {action} {}: {error}", path.display())]
    #[non_exhaustive]
    Io { action: &'static str, path: PathBuf, error: io::Error },

    /// The file is not a manifest.
    #[error("{} is not a valid manifest: {reason}", path.display())]
    #[non_exhaustive]
    Invalid { path: PathBuf, reason: String },

    /// A later version of rock wrote it.
    #[error(
        "{} has format {format}, but this rock reads only up to {FORMAT}; use the dist's own \
         bin/rock, or a newer one", path.display()
    )]
    #[non_exhaustive]
    Newer { path: PathBuf, format: u64 },
}

impl Manifest {
    /// The manifest of an empty dist, made by this version of rock.
    pub fn new(line: impl Into<String>, targets: TargetSet) -> Self {
        Self {
            format: FORMAT,
            rock_version: env!("CARGO_PKG_VERSION").to_owned(),
            line: line.into(),
            targets,
            glibc_floor: None,
            glibcxx_floor: None,
            image: None,
            toolchain: Vec::new(),
            components: Vec::new(),
            files: Vec::new(),
        }
    }

    /// Reads the manifest of the dist at this folder. It may have 64 MiB at most.
    pub fn read(dist: &Path) -> Result<Self, ManifestError> {
        #[derive(Deserialize)]
        struct Header {
            format: u64,
        }

        let path = dist.join(PATH);
        let invalid = |reason: String| ManifestError::Invalid { path: path.clone(), reason };
        let mut json = Vec::new();
        fs::File::open(&path)
            .and_then(|file| file.take(SIZE_LIMIT + 1).read_to_end(&mut json))
            .map_err(|error| ManifestError::Io { action: "read", path: path.clone(), error })?;
        if json.len() as u64 > SIZE_LIMIT {
            return Err(invalid(TOO_LARGE.to_owned()));
        }
        // The format is read alone first, since a newer one may change any other field.
        let Header { format } =
            serde_json::from_slice(&json).map_err(|e| invalid(e.to_string()))?;
        if format > FORMAT.into() {
            return Err(ManifestError::Newer { path, format });
        }
        let manifest: Self = serde_json::from_slice(&json).map_err(|e| invalid(e.to_string()))?;
        manifest.validate().map_err(invalid)?;
        Ok(manifest)
    }

    /// Writes the manifest into the dist at this folder, whole or not at all.
    ///
    /// ```
    /// use rock_core::manifest::{Component, File, Manifest};
    ///
    /// # let folder = tempfile::tempdir()?;
    /// # let dist = folder.path();
    /// # std::fs::write(dist.join("hip.h"), "")?;
    /// let mut manifest = Manifest::new("6.4", "gfx1036".parse()?);
    /// manifest.components.push(Component::new("hip", "6.4.3", "6.4"));
    /// manifest.files.push(File::describe(dist, "hip.h", "hip")?);
    /// manifest.write(dist)?;
    /// assert_eq!(Manifest::read(dist)?, manifest);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn write(&self, dist: &Path) -> Result<(), ManifestError> {
        let path = dist.join(PATH);
        let invalid = |reason: String| ManifestError::Invalid { path: path.clone(), reason };
        self.validate().map_err(invalid)?;
        let json = serde_json::to_string_pretty(self).map_err(|e| invalid(e.to_string()))? + "\n";
        if json.len() as u64 > SIZE_LIMIT {
            return Err(invalid(format!("{TOO_LARGE}, with {} files", self.files.len())));
        }
        let partial = path.with_extension("partial");
        fs::create_dir_all(path.parent().unwrap_or(dist))
            .and_then(|()| fs::write(&partial, json))
            .and_then(|()| fs::rename(&partial, &path))
            .map_err(|error| ManifestError::Io { action: "write", path, error })
    }

    fn validate(&self) -> Result<(), String> {
        if self.format == 0 {
            return Err("there is no format 0".to_owned());
        }
        let inside =
            |path: &Path| path.components().all(|part| matches!(part, path::Component::Normal(_)));
        let mut seen = HashSet::new();
        for File { path, .. } in &self.files {
            if !inside(path) || path.as_os_str().is_empty() {
                return Err(format!("{} is not a plain path inside the dist", path.display()));
            }
            if !seen.insert(path) {
                return Err(format!("{} is listed twice", path.display()));
            }
        }
        Ok(())
    }
}

impl Download {
    /// A download of this name and hash.
    pub fn new(file: impl Into<String>, sha256: impl Into<String>) -> Self {
        Self { file: file.into(), sha256: sha256.into() }
    }
}

impl Component {
    /// A component that has no sources, patches or options yet.
    pub fn new(
        name: impl Into<String>,
        version: impl Into<String>,
        line: impl Into<String>,
    ) -> Self {
        Self {
            name: name.into(),
            version: version.into(),
            line: line.into(),
            cache_key: None,
            sources: Vec::new(),
            patches: Vec::new(),
            required_patches: None,
            options: BTreeMap::new(),
            prebuilt: false,
            glibc_floor: None,
            license: None,
        }
    }
}

impl Patch {
    /// A patch of this name, marker and hash.
    pub fn new(
        name: impl Into<String>,
        marker: impl Into<String>,
        sha256: impl Into<String>,
    ) -> Self {
        Self { name: name.into(), marker: marker.into(), sha256: sha256.into(), trace: None }
    }
}

/// Targets are stored one by one, since what a family or `native` means can change.
mod target_list {
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serializer};

    use crate::{TargetId, TargetSet};

    pub(super) fn serialize<S: Serializer>(set: &TargetSet, to: S) -> Result<S::Ok, S::Error> {
        to.collect_seq(set.iter().map(TargetId::to_string))
    }

    pub(super) fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<TargetSet, D::Error> {
        let names = Vec::<String>::deserialize(from)?;
        for name in &names {
            name.parse::<TargetId>().map_err(Error::custom)?;
        }
        TargetSet::resolve(&names.join(",")).map_err(Error::custom)
    }
}
