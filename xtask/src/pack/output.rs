//! A packed file, with its checksum beside it. It appears whole, and is left alone while current.

use std::fmt;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use indicatif::DecimalBytes;
use sha2::{Digest, Sha256};

/// All the code that decides a file's bytes, so that a change to it packs anew.
const PACKER: [&str; 6] = [
    include_str!("archive.rs"),
    include_str!("base.rs"),
    include_str!("deb.rs"),
    include_str!("floors.rs"),
    include_str!("image.rs"),
    include_str!("parcel.rs"),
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
        let (sha256, size) = match self.current() {
            Some(current) => current,
            None => self.replace(write)?,
        };
        // The form that `sha256sum --check` reads.
        let (line, file) = (format!("{sha256}  {}\n", self.name()), self.checksum_file());
        if !fs::read_to_string(&file).is_ok_and(|found| found == line) {
            fs::write(&file, line).with_context(|| format!("cannot write {}", file.display()))?;
        }
        Ok(Packed { path: self.path, size })
    }

    fn checksum_file(&self) -> PathBuf {
        self.path.with_added_extension("sha256")
    }

    fn current(&self) -> Option<(String, u64)> {
        let (wanted, mut sink) = (fs::read_to_string(&self.stamp).ok()?, Hashing::new(io::sink()));
        io::copy(&mut File::open(&self.path).ok()?, &mut sink).ok()?;
        let (_, sha256, size) = sink.finish();
        (sha256 == wanted).then_some((sha256, size))
    }

    fn replace(&self, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<(String, u64)> {
        let partial = self.path.with_added_extension("partial");
        let fill = || {
            let mut out = Hashing::new(BufWriter::new(File::create(&partial)?));
            write(&mut out)?;
            let (file, sha256, size) = out.finish();
            file.into_inner()?.sync_all()?;
            fs::rename(&partial, &self.path)?;
            anyhow::Ok((sha256, size))
        };
        let (sha256, size) = fill()
            .inspect_err(|_| drop(fs::remove_file(&partial)))
            .with_context(|| format!("cannot write {}", self.path.display()))?;
        // Without its stamp the file is only packed once more.
        let _ = self.stamp.parent().map(fs::create_dir_all);
        let _ = fs::write(&self.stamp, &sha256);
        Ok((sha256, size))
    }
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
