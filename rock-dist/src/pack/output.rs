//! A packed file, with its checksum beside it. It appears whole, and is left alone while current.
//!
//! The checksum is written first, so a file that does not match it is not ours, and is never replaced.

use std::fmt;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use indicatif::DecimalBytes;
use sha2::{Digest, Sha256};

use crate::Usage;

/// All the code that decides a file's bytes, so that a change to it packs anew.
const PACKER: [&str; 11] = [
    include_str!("archive.rs"),
    include_str!("base.rs"),
    include_str!("deb.rs"),
    include_str!("floors.rs"),
    include_str!("image.rs"),
    include_str!("parcel.rs"),
    include_str!("rpm.rs"),
    include_str!("wheel/filter.rs"),
    include_str!("wheel/launcher.py"),
    include_str!("wheel/links.rs"),
    include_str!("wheel/mod.rs"),
];

pub(super) struct Output {
    path: PathBuf,
    /// A file that holds the checksum which these inputs gave.
    stamp: PathBuf,
}

pub(super) struct Packed {
    path: PathBuf,
    size: u64,
}

impl Output {
    pub(super) fn new(path: PathBuf, stamps: &Path, inputs: &str) -> Self {
        let mut key = Sha256::new_with_prefix(path.as_os_str().as_bytes());
        PACKER.iter().chain([&inputs]).for_each(|text| key.update(text));
        Self { path, stamp: stamps.join(hex(&key.finalize())) }
    }

    pub(super) fn name(&self) -> String {
        self.path.file_name().unwrap_or_default().display().to_string()
    }

    pub(super) fn make(self, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<Packed> {
        let found = self.found()?;
        let stamp = fs::read_to_string(&self.stamp).ok();
        let checksum = fs::read_to_string(self.checksum_file()).ok();
        let size = match found {
            Some((sha256, size)) if stamp.as_ref() == Some(&sha256) => {
                checksum.is_none().then(|| self.write_checksum(&sha256)).transpose()?;
                size
            }
            Some((sha256, _)) if checksum != Some(self.checksum_line(&sha256)) => {
                return Err(Usage(format!(
                    "{} does not match {}.sha256, so it is not what was packed there and would be \
                     lost; move it away",
                    self.path.display(),
                    self.name()
                ))
                .into());
            }
            _ => self.replace(write)?,
        };
        Ok(Packed { path: self.path, size })
    }

    fn checksum_file(&self) -> PathBuf {
        self.path.with_added_extension("sha256")
    }

    /// In the form that `sha256sum --check` reads.
    fn checksum_line(&self, sha256: &str) -> String {
        format!("{sha256}  {}\n", self.name())
    }

    fn write_checksum(&self, sha256: &str) -> Result<()> {
        let file = self.checksum_file();
        fs::write(work_path(&file), self.checksum_line(sha256))
            .and_then(|()| fs::rename(work_path(&file), &file))
            .with_context(|| format!("cannot write {}", file.display()))
    }

    /// The SHA-256 and the size of the file that is there now.
    fn found(&self) -> Result<Option<(String, u64)>> {
        if !self.path.exists() {
            return Ok(None);
        }
        let mut sink = Hashing::new(io::sink());
        File::open(&self.path)
            .and_then(|mut file| io::copy(&mut file, &mut sink))
            .with_context(|| format!("cannot read {}", self.path.display()))?;
        let (_, sha256, size) = sink.finish();
        Ok(Some((sha256, size)))
    }

    fn replace(&self, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<u64> {
        let partial = work_path(&self.path);
        let fill = || {
            let mut out = Hashing::new(BufWriter::new(File::create(&partial)?));
            write(&mut out)?;
            let (file, sha256, size) = out.finish();
            file.into_inner()?.sync_all()?;
            self.path.exists().then(|| fs::remove_file(&self.path)).transpose()?;
            self.write_checksum(&sha256)?;
            fs::rename(&partial, &self.path)?;
            anyhow::Ok((sha256, size))
        };
        let (sha256, size) = fill()
            .inspect_err(|_| drop(fs::remove_file(&partial)))
            .with_context(|| format!("cannot write {}", self.path.display()))?;
        // Without its stamp the file is only packed once more.
        let _ = self.stamp.parent().map(fs::create_dir_all);
        let _ = fs::write(&self.stamp, &sha256);
        Ok(size)
    }
}

/// Where `path` is made before it takes its name. It is hidden, and the next run deletes it.
pub(crate) fn work_path(path: &Path) -> PathBuf {
    path.with_file_name(format!(".{}.rock-work", path.file_name().unwrap_or_default().display()))
}

impl fmt::Display for Packed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.path.display(), DecimalBytes(self.size))
    }
}

/// Passes bytes on, and takes their SHA-256 and their number.
pub(super) struct Hashing<W> {
    inner: W,
    hash: Sha256,
    size: u64,
}

impl<W> Hashing<W> {
    pub(super) fn new(inner: W) -> Self {
        Self { inner, hash: Sha256::new(), size: 0 }
    }

    pub(super) fn finish(self) -> (W, String, u64) {
        (self.inner, hex(&self.hash.finalize()), self.size)
    }
}

impl<W: Write> Write for Hashing<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.inner.write(bytes)?;
        self.hash.update(&bytes[..written]);
        self.size += written as u64;
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.inner.flush()
    }
}

pub(super) fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_file_that_was_packed_here_and_is_unchanged_is_replaced() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.tar");
        let pack = |text: &str| {
            let output = Output::new(path.clone(), &folder.path().join("stamps"), text);
            let made = output.make(|out| Ok(out.write_all(text.as_bytes())?));
            (made.is_ok(), fs::read_to_string(&path).unwrap())
        };
        fs::write(&path, "mine").unwrap();
        assert_eq!(pack("one"), (false, "mine".into()));
        fs::remove_file(&path).unwrap();
        assert_eq!(pack("one"), (true, "one".into()));
        assert_eq!(pack("two"), (true, "two".into()));
        fs::write(&path, "two, signed").unwrap();
        assert_eq!(pack("two"), (false, "two, signed".into()));
    }
}
