//! Asks the dynamic loader which files this process has loaded.

use std::ffi::{CStr, OsStr, c_char, c_int, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::{self, PathBuf};
use std::ptr;

/// The loaded files named `stem.so*` or, as a wheel renames them, `stem-HASH.so*`.
pub(super) fn files_named(stem: &str) -> Vec<PathBuf> {
    unsafe extern "C" fn collect(
        info: *mut libc::dl_phdr_info,
        _: usize,
        all: *mut c_void,
    ) -> c_int {
        // SAFETY: the loader passes a valid record, and `all` is the vector below.
        unsafe { (*all.cast::<Vec<PathBuf>>()).extend(path_from((*info).dlpi_name)) };
        0
    }
    let mut files = Vec::<PathBuf>::new();
    // SAFETY: `collect` takes its last argument for this vector, which outlives the call.
    unsafe { libc::dl_iterate_phdr(Some(collect), (&raw mut files).cast()) };
    files.retain(|file| file.file_name().and_then(OsStr::to_str).is_some_and(|n| is_copy(n, stem)));
    files
}

fn is_copy(name: &str, stem: &str) -> bool {
    let Some((tag, _)) = name.strip_prefix(stem).and_then(|rest| rest.split_once(".so")) else {
        return false;
    };
    let is_hash = |hash: &str| hash.len() >= 8 && hash.bytes().all(|b| b.is_ascii_hexdigit());
    tag.is_empty() || tag.strip_prefix('-').is_some_and(is_hash)
}

/// The file behind a handle.
///
/// # Safety
///
/// `handle` came from `dlopen` and is still open.
pub(super) unsafe fn file_of(handle: *mut c_void) -> Option<PathBuf> {
    /// The public start of `struct link_map`.
    #[repr(C)]
    struct LinkMap {
        base: usize,
        name: *const c_char,
    }
    let mut map = ptr::null::<LinkMap>();
    // SAFETY: this request writes one pointer, to a record that lives as long as the handle.
    let file = unsafe {
        if libc::dlinfo(handle, libc::RTLD_DI_LINKMAP, (&raw mut map).cast()) != 0 {
            return None;
        }
        path_from(map.as_ref()?.name)?
    };
    path::absolute(file).ok()
}

/// # Safety
///
/// `name` is null or a C string.
unsafe fn path_from(name: *const c_char) -> Option<PathBuf> {
    // SAFETY: the caller's promise, with null ruled out.
    let name = (!name.is_null()).then(|| unsafe { CStr::from_ptr(name) })?;
    Some(OsStr::from_bytes(name.to_bytes()).into())
}

#[cfg(test)]
mod tests {
    use super::is_copy;

    #[test]
    fn a_renamed_copy_counts_and_a_relative_does_not() {
        for name in ["librocblas.so", "librocblas.so.9.1", "librocblas-0a1b2c3d.so.4"] {
            assert!(is_copy(name, "librocblas"), "{name}");
        }
        for name in ["librocblaslt.so", "librocblas-builtins.so.4", "librocblas", "xlibrocblas.so"]
        {
            assert!(!is_copy(name, "librocblas"), "{name}");
        }
    }
}
