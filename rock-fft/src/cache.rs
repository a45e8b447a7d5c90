//! rocFFT's compiled kernels on disk, in `fft-v1/VERSION` under rock's cache.
//!
//! rocFFT keeps them in memory unless a variable names a file, and no library can safely set one.
//! So its database is carried in and out through its own functions.

use std::ffi::CStr;
use std::{env, fs, io, ptr, slice};

use rock_core::cache::Entry;
use rock_fft_sys::{self as sys, rocfft_status as Status};

const FOLDER: &str = "fft-v1";
/// The whole file is read and written at once. Past this size it is deleted, and fills anew.
const MAX_BYTES: usize = 16 << 20;

type Checksum = [u8; 32];

pub(crate) struct Cache {
    entry: Entry,
    /// That of the file which rocFFT's database already includes.
    merged: Option<Checksum>,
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
        let mut cache = Self { entry: Entry::at(path), merged: None, size: 0 };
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
        let (checksum, size) =
            with_database(|database| (write(&self.entry, database), database.len()))?;
        Some(Self { merged: Some(checksum.ok()?), size, ..self })
    }

    fn merge(&mut self) {
        if let Some((checksum, database)) = read(&self.entry)
            && self.merged.replace(checksum) != Some(checksum)
        {
            // SAFETY: the checksum shows that these are bytes which rocFFT gave. It copies from them.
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

fn read(entry: &Entry) -> Option<(Checksum, Vec<u8>)> {
    if entry.path().metadata().ok()?.len() > (size_of::<Checksum>() + MAX_BYTES) as u64 {
        return None;
    }
    entry.read().map(|database| (entry.checksum(&database), database))
}

fn write(entry: &Entry, database: &[u8]) -> io::Result<Checksum> {
    if database.len() > MAX_BYTES {
        return fs::remove_file(entry.path()).and(Err(io::ErrorKind::FileTooLarge.into()));
    }
    entry.write(database).map(|()| entry.checksum(database))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_file_is_deleted() {
        let folder = tempfile::tempdir().unwrap();
        let entry = Entry::at(folder.path().join("fft-v1/1_0"));
        let checksum = write(&entry, b"kernels").unwrap();
        assert_eq!(read(&entry), Some((checksum, b"kernels".to_vec())));
        assert!(write(&entry, &vec![0; MAX_BYTES + 1]).is_err() && !entry.path().exists());
    }
}
