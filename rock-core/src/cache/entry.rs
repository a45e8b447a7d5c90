//! The one file format for compiled code on disk.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::{fs, io, process};

use sha2::{Digest, Sha256};

/// A file of compiled code: the SHA-256 of its key and the code, then the code.
///
/// It appears by rename, so processes need no lock. A damaged file reads as absent.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Entry {
    path: PathBuf,
    key: Vec<u8>,
}

impl Entry {
    /// The entry in `folder` for code that depends on exactly `inputs`, named by their hash.
    pub fn for_inputs(folder: &Path, inputs: &[u8]) -> Self {
        let key = Sha256::digest(inputs).to_vec();
        let name: String = key.iter().map(|byte| format!("{byte:02x}")).collect();
        Self { path: folder.join(name), key }
    }

    /// An entry that has a fixed name, and whose contents grow.
    pub fn at(path: PathBuf) -> Self {
        Self { path, key: Vec::new() }
    }

    /// Its file.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The stored code, unless it is absent or damaged.
    pub fn read(&self) -> Option<Vec<u8>> {
        let file = fs::read(&self.path).ok()?;
        let (checksum, code) = file.split_first_chunk()?;
        (*checksum == self.checksum(code)).then(|| code.to_vec())
    }

    /// Stores `code`, whole or not at all.
    pub fn write(&self, code: &[u8]) -> io::Result<()> {
        static WRITES: AtomicU64 = AtomicU64::new(0);
        let unique = format!("{}-{}.part", process::id(), WRITES.fetch_add(1, Ordering::Relaxed));
        let partial = self.path.with_extension(unique);
        self.path.parent().map_or(Ok(()), fs::create_dir_all)?;
        fs::write(&partial, [&self.checksum(code), code].concat())
            .and_then(|()| fs::rename(&partial, &self.path))
            .inspect_err(|_| drop(fs::remove_file(&partial)))
    }

    /// What a file that holds `code` begins with.
    pub fn checksum(&self, code: &[u8]) -> [u8; 32] {
        Sha256::new().chain_update(&self.key).chain_update(code).finalize().into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_truncated_or_altered_file_is_a_miss() {
        let folder = tempfile::tempdir().unwrap();
        let entry = Entry::for_inputs(&folder.path().join("new"), b"inputs");
        assert_eq!(entry.read(), None);
        entry.write(b"code").unwrap();
        assert_eq!(entry.read().unwrap(), b"code");
        let whole = fs::read(entry.path()).unwrap();
        for at in 0..whole.len() {
            let mut altered = whole.clone();
            altered[at] ^= 1;
            for damaged in [&whole[..at], &altered] {
                fs::write(entry.path(), damaged).unwrap();
                assert_eq!(entry.read(), None);
            }
        }
    }

    #[test]
    fn files_of_format_1_are_read() {
        let folder = tempfile::tempdir().unwrap();
        let key = Sha256::digest(b"inputs");
        let name = "32381523e63197c929b67f793a8098bed0ae3a6fa902634fdbcc6fa4567f3346";
        let keyed = Sha256::digest([&key[..], b"code"].concat());
        fs::write(folder.path().join(name), [&keyed[..], b"code"].concat()).unwrap();
        assert_eq!(Entry::for_inputs(folder.path(), b"inputs").read().unwrap(), b"code");
        fs::write(folder.path().join("1_0"), [&Sha256::digest(b"code")[..], b"code"].concat())
            .unwrap();
        assert_eq!(Entry::at(folder.path().join("1_0")).read().unwrap(), b"code");
    }
}
