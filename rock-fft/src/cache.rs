//! rocFFT's compiled kernels on disk, in `fft-v1/VERSION` under rock's cache.
//!
//! rocFFT keeps them in memory unless a variable names a file, and no library can safely set one.
//! So its database is carried in and out through its own functions. The file is the database's
//! SHA-256, then the database. It appears by rename, and one that is damaged is ignored.

use std::ffi::CStr;
use std::path::{Path, PathBuf};
use std::{env, fs, io, process, ptr, slice};

use rock_fft_sys::{self as sys, rocfft_status as Status};
use sha2::{Digest, Sha256};

const FOLDER: &str = "fft-v1";
/// The whole file is read and written at once. Past this size it is deleted, and fills anew.
const MAX_BYTES: usize = 16 << 20;

type Seal = [u8; 32];

pub(crate) struct Cache {
    path: PathBuf,
    /// That of the file which rocFFT's database already includes.
    merged: Option<Seal>,
    /// The size of that database when it last held nothing that the file lacked.
    size: usize,
}

impl Cache {
    /// Gives rocFFT, which has been set up, the stored kernels. `None` if there is to be no cache.
    pub(crate) fn open() -> Option<Self> {
        if env::var_os("ROCFFT_RTC_CACHE_PATH").is_some_and(|path| !path.is_empty()) {
            return None;
        }
        let mut text = [0u8; 128];
        // SAFETY: the array is longer than is said, so it still ends in a zero.
        let status = unsafe { sys::rocfft_get_version_string(text.as_mut_ptr().cast(), 127) };
        succeeded(status)?;
        let version = CStr::from_bytes_until_nul(&text).ok()?.to_str().ok()?;
        let name = version.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        let path = rock_core::cache::root().ok()?.join(FOLDER).join(name);
        let mut cache = Self { path, merged: None, size: 0 };
        cache.merge();
        cache.size = with_database(<[u8]>::len)?;
        Some(cache)
    }

    /// Stores any new kernels. `None` if this process is to store no more.
    pub(crate) fn update(mut self) -> Option<Self> {
        if with_database(<[u8]>::len)? == self.size {
            return Some(self);
        }
        // Another process may have stored its own meanwhile.
        self.merge();
        let (seal, size) = with_database(|database| (write(&self.path, database), database.len()))?;
        Some(Self { merged: Some(seal.ok()?), size, ..self })
    }

    fn merge(&mut self) {
        if let Some((seal, database)) = read(&self.path)
            && self.merged.replace(seal) != Some(seal)
        {
            // SAFETY: the seal shows that these are bytes which rocFFT gave. It copies from them.
            let _ =
                unsafe { sys::rocfft_cache_deserialize(database.as_ptr().cast(), database.len()) };
        }
    }
}

fn succeeded(status: Result<Status, sys::LoadError>) -> Option<()> {
    matches!(status, Ok(Status::rocfft_status_success)).then_some(())
}

fn with_database<R>(look: impl FnOnce(&[u8]) -> R) -> Option<R> {
    let (mut start, mut len) = (ptr::null_mut(), 0);
    // SAFETY: on success rocFFT has allocated `len` bytes, which are freed after the look.
    unsafe {
        succeeded(sys::rocfft_cache_serialize(&mut start, &mut len))?;
        let result = look(slice::from_raw_parts(start.cast(), len));
        let _ = sys::rocfft_cache_buffer_free(start);
        Some(result)
    }
}

fn read(path: &Path) -> Option<(Seal, Vec<u8>)> {
    if path.metadata().ok()?.len() > (size_of::<Seal>() + MAX_BYTES) as u64 {
        return None;
    }
    let file = fs::read(path).ok()?;
    let (seal, database) = file.split_first_chunk()?;
    (*seal == Seal::from(Sha256::digest(database))).then(|| (*seal, database.to_vec()))
}

fn write(path: &Path, database: &[u8]) -> io::Result<Seal> {
    if database.len() > MAX_BYTES {
        return fs::remove_file(path).and(Err(io::ErrorKind::FileTooLarge.into()));
    }
    let seal = Seal::from(Sha256::digest(database));
    let partial = path.with_extension(format!("{}.part", process::id()));
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    fs::write(&partial, [&seal, database].concat())
        .and_then(|()| fs::rename(&partial, path))
        .inspect_err(|_| drop(fs::remove_file(&partial)))?;
    Ok(seal)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cut_or_altered_file_is_ignored_and_a_full_one_is_deleted() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("fft-v1/1_0");
        let seal = write(&path, b"kernels").unwrap();
        assert_eq!(read(&path), Some((seal, b"kernels".to_vec())));
        let whole = fs::read(&path).unwrap();
        for at in 0..whole.len() {
            let mut altered = whole.clone();
            altered[at] ^= 1;
            for damaged in [&whole[..at], &altered] {
                fs::write(&path, damaged).unwrap();
                assert_eq!(read(&path), None);
            }
        }
        assert!(write(&path, &vec![0; MAX_BYTES + 1]).is_err() && !path.exists());
    }
}
