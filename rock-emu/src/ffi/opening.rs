//! `dlopen`, for programs that open HIP by its path, as cubecl does.
//!
//! A preload answers only to its soname. Given a path, the loader would map the real runtime beside
//! the emulator, and the program would find no device.

use std::arch::naked_asm;
use std::ffi::{CStr, OsStr, c_char, c_int, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use super::argument::Text;
use super::process::own_file;

/// It jumps to the C library's `dlopen` instead of calling it, because that takes the run path and
/// `$ORIGIN` from the library that it returns to.
#[unsafe(naked)]
#[unsafe(no_mangle)]
extern "C" fn dlopen(name: Text, flags: c_int) -> *mut c_void {
    naked_asm!("push rsi", "call {}", "pop rsi", "mov rdi, rax", "jmp rdx", sym redirect)
}

/// Returned in `rax` and `rdx`.
#[repr(C)]
struct Call {
    name: *const c_char,
    function: *mut c_void,
}

extern "C" fn redirect(name: Text) -> Call {
    let path = |name: &CStr| is_hip(Path::new(OsStr::from_bytes(name.to_bytes())));
    let own = name.get().is_ok_and(path).then(own_file).flatten();
    // Not kept in a `OnceLock`: a library's constructor may call this under the loader's lock.
    // SAFETY: the name is a C string.
    let function = unsafe { libc::dlsym(libc::RTLD_NEXT, c"dlopen".as_ptr()) };
    Call { name: own.map_or(name.as_ptr(), CStr::as_ptr), function }
}

/// Whether `path` leads to a file of HIP 6. A bare name counts too, since the caller's `DT_RPATH`
/// would be searched before the library path.
fn is_hip(path: &Path) -> bool {
    let is_named = |file: &Path| {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let version = name.strip_prefix("libamdhip64.so");
        version.is_some_and(|it| matches!(it, "" | ".6") || it.starts_with(".6."))
    };
    let is_bare = !path.as_os_str().as_bytes().contains(&b'/');
    if is_bare { is_named(path) } else { path.canonicalize().is_ok_and(|it| is_named(&it)) }
}

#[cfg(test)]
mod tests {
    use std::fs::File;
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn only_a_file_of_hip_6_is_replaced() {
        for (file, expected) in [
            ("libamdhip64.so", true),
            ("libamdhip64.so.6", true),
            ("libamdhip64.so.6.4.43484", true),
            ("libamdhip64.so.7.2", false),
            ("libamdhip64.so.60", false),
            ("libhiprtc.so.6", false),
        ] {
            let folder = tempfile::tempdir().unwrap();
            let (file, link) = (folder.path().join(file), folder.path().join("link.so"));
            assert!(!is_hip(&file), "{file:?} does not exist yet");
            File::create(&file).and(symlink(&file, &link)).unwrap();
            assert_eq!([is_hip(&file), is_hip(&link)], [expected; 2], "{file:?}");
        }
    }
}
