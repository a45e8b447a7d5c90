//! Which of a dist's files are packed together, and the tar stream that every format makes of them.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rock_core::elf::Version;
use rock_core::manifest::{self, Manifest, Part};
use sha2::{Digest, Sha256};
use tar::{EntryType, Header};

use super::floors;
use super::output::hex;
use crate::Usage;

pub(super) struct Dist {
    pub(super) root: PathBuf,
    /// The name of its folder, such as `rock-gfx1036`.
    pub(super) name: String,
    pub(super) manifest: Manifest,
    /// The manifest's SHA-256, and so a name for all that the dist holds.
    pub(super) digest: String,
}

/// The files of one archive, package or layer.
pub(super) struct Parcel<'a> {
    pub(super) dist: &'a Dist,
    /// Whether it adds the means to build programs to the first parcel.
    pub(super) development: bool,
    /// Whether the headers go with the second parcel.
    pub(super) runtime_only: bool,
    /// Files and links, by their paths in the dist. The manifest is not among them.
    pub(super) files: Vec<&'a Path>,
    pub(super) time: u64,
}

impl Dist {
    pub(super) fn open(root: &Path) -> Result<Self> {
        let mut manifest = Manifest::read(root)?;
        let digest = hex(&Sha256::digest(fs::read(root.join(manifest::PATH))?));
        let name = root.file_name().and_then(|name| name.to_str()).filter(|name| {
            name.starts_with(|c: char| c.is_ascii_alphanumeric())
                && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.+".contains(c))
        });
        let name = name.ok_or_else(|| {
            Usage(format!(
                "packages take the name of {}; rename it with only letters, digits and - _ . +",
                root.display()
            ))
        })?;
        if manifest.image.is_some() {
            floors::measure(root, &mut manifest)?;
        }
        Ok(Self { root: root.to_owned(), name: name.to_owned(), manifest, digest })
    }

    /// The main parcel, and one for development if any file is left for it.
    pub(super) fn parcels(&self, runtime_only: bool, time: u64) -> Vec<Parcel<'_>> {
        let is_main = |part| part == Part::Runtime || (part == Part::Headers && !runtime_only);
        // A dist that was itself unpacked from an archive may lack a whole part.
        let present = |path: &&Path| self.root.join(path).symlink_metadata().is_ok();
        let parcel = |development| {
            let files = self.manifest.files.iter().filter(|it| is_main(it.part) != development);
            let files = files.map(|file| file.path.as_path()).filter(present).collect();
            Parcel { dist: self, development, runtime_only, files, time }
        };
        let more = Some(parcel(true)).filter(|parcel| !parcel.files.is_empty());
        [parcel(false)].into_iter().chain(more).collect()
    }

    /// A package's version, such as `6.4+rock0.1.0`.
    pub(super) fn version(&self) -> String {
        let line = word(&self.manifest.line);
        let series = if line.starts_with(|c: char| c.is_ascii_digit()) { &line } else { "0" };
        format!("{series}+rock{}", word(&self.manifest.rock_version))
    }

    /// A package's description, in one line.
    pub(super) fn summary(&self) -> String {
        let made = if self.manifest.image.is_some() { "imported" } else { "built" };
        format!("ROCm {} for {}, {made} by rock", word(&self.manifest.line), self.manifest.targets)
    }

    /// The oldest glibc on which every file runs, and the component that asks for more than the rest.
    pub(super) fn glibc_floor(&self) -> Option<(&Version, Option<&str>)> {
        let own = self.manifest.components.iter().filter_map(|component| {
            Some((component.glibc_floor.as_ref()?, Some(component.name.as_str())))
        });
        // The last of equal floors wins, so a component is named only if it alone needs that one.
        let common = self.manifest.glibc_floor.as_ref().map(|floor| (floor, None));
        own.chain(common).max_by_key(|(floor, _)| *floor)
    }
}

impl Parcel<'_> {
    pub(super) fn name(&self) -> String {
        format!("{}{}", self.dist.name, suffix(self.development))
    }

    pub(super) fn purpose(&self) -> &'static str {
        match self.development {
            true => "What is needed to build programs",
            false => "What is needed to run programs",
        }
    }

    /// A virtual package. Two builds can have one version and other files, and `-dev` belongs to
    /// just one of them.
    pub(super) fn build_name(&self) -> String {
        format!("{}-build-{}", word(&package_name(&self.dist.name)), self.build_id())
    }

    /// What tells this build from another of the same version.
    pub(super) fn build_id(&self) -> String {
        let split = if self.runtime_only { "-runtime" } else { "" };
        format!("{}{split}", &self.dist.digest[..12])
    }

    /// What the manifest does not settle: which of its files are there, and which may be executed.
    pub(super) fn outline(&self) -> Vec<(&Path, bool)> {
        let found = |path| self.dist.root.join(path).symlink_metadata();
        self.files.iter().map(|&path| (path, found(path).is_ok_and(is_executable))).collect()
    }

    /// Its files and the manifest.
    pub(super) fn with_manifest(&self) -> Vec<&Path> {
        self.files.iter().copied().chain([Path::new(manifest::PATH)]).collect()
    }

    /// The files of a package or a layer, where no two may hold the same one.
    pub(super) fn owned(&self) -> Vec<&Path> {
        if self.development { self.files.clone() } else { self.with_manifest() }
    }

    /// Writes `files` under the folder `prefix`, sorted, each after its folders. Of their metadata
    /// only the right to execute is kept.
    pub(super) fn write_tar<W: Write>(&self, files: &[&Path], prefix: &Path, out: W) -> Result<W> {
        let mut entries: BTreeMap<PathBuf, Option<PathBuf>> = BTreeMap::new();
        for file in files {
            let path = prefix.join(file);
            let folders = path.ancestors().skip(1).filter(|it| !it.as_os_str().is_empty());
            entries.extend(folders.map(|folder| (folder.to_owned(), None)));
            entries.insert(path, Some(self.dist.root.join(file)));
        }
        let mut tar = Tar::new(out, self.time);
        for (path, from) in &entries {
            match from {
                None => tar.folder(path),
                Some(from) => tar.copy(path, from),
            }
            .with_context(|| format!("cannot pack {}", path.display()))?;
        }
        Ok(tar.finish()?)
    }
}

/// What follows the dist's name in a parcel's.
pub(super) fn suffix(development: bool) -> &'static str {
    if development { "-dev" } else { "" }
}

/// A package's name, and its folder. An import's folder may well be `rocm`, which as either is AMD's.
pub(super) fn package_name(dist: &str) -> String {
    format!("rock-{}", dist.strip_prefix("rock-").unwrap_or(dist))
}

/// `text` in the characters that a package's name and its version may both have.
pub(super) fn word(text: &str) -> String {
    let allowed = |c: char| c.is_ascii_alphanumeric() || "+.-".contains(c);
    text.chars().map(|c| if allowed(c) { c.to_ascii_lowercase() } else { '-' }).collect()
}

pub(super) fn is_executable(file: fs::Metadata) -> bool {
    file.permissions().mode() & 0o100 != 0
}

/// A tar stream in which root owns everything, and everything has one time.
pub(super) struct Tar<W: Write> {
    builder: tar::Builder<W>,
    time: u64,
}

impl<W: Write> Tar<W> {
    pub(super) fn new(out: W, time: u64) -> Self {
        Self { builder: tar::Builder::new(out), time }
    }

    pub(super) fn folder(&mut self, path: &Path) -> io::Result<()> {
        let mut header = self.header(EntryType::Directory, 0o755, 0);
        self.builder.append_data(&mut header, path.join(""), io::empty())
    }

    pub(super) fn text(&mut self, path: &str, bytes: &[u8]) -> io::Result<()> {
        self.stream(path, bytes.len() as u64, bytes)
    }

    /// `bytes` must give exactly `size` of them.
    pub(super) fn stream(&mut self, path: &str, size: u64, bytes: impl Read) -> io::Result<()> {
        let mut header = self.header(EntryType::Regular, 0o644, size);
        self.builder.append_data(&mut header, path, bytes)
    }

    pub(super) fn finish(self) -> io::Result<W> {
        self.builder.into_inner()
    }

    fn copy(&mut self, path: &Path, from: &Path) -> io::Result<()> {
        let found = from.symlink_metadata()?;
        if found.is_symlink() {
            let mut header = self.header(EntryType::Symlink, 0o777, 0);
            return self.builder.append_link(&mut header, path, fs::read_link(from)?);
        }
        let size = found.len();
        let mode = if is_executable(found) { 0o755 } else { 0o644 };
        let mut header = self.header(EntryType::Regular, mode, size);
        self.builder.append_data(&mut header, path, fs::File::open(from)?)
    }

    fn header(&self, kind: EntryType, mode: u32, size: u64) -> Header {
        let mut header = Header::new_gnu();
        header.set_entry_type(kind);
        header.set_mode(mode);
        header.set_size(size);
        header.set_uid(0);
        header.set_gid(0);
        header.set_mtime(self.time);
        header
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dists_name_becomes_a_packages_and_can_start_no_field() {
        assert_eq!(word("rock-gfx803_gfx110X-all"), "rock-gfx803-gfx110x-all");
        assert_eq!(word("6.4\nEssential: yes"), "6.4-essential--yes");
    }
}
