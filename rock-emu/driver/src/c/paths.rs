//! The functions that take a path. One that belongs to the driver is led into the machine's folder.

use std::ffi::{CStr, CString, c_char, c_int, c_uint, c_void};
use std::sync::OnceLock;

use crate::machine::Machine;

/// A path, as the real function shall get it.
pub(super) struct Redirected {
    given: *const c_char,
    own: Option<CString>,
}

impl Redirected {
    /// # Safety
    ///
    /// `given` must be null or a C string.
    pub(super) unsafe fn new(given: *const c_char) -> Self {
        // SAFETY: the caller vouches for it.
        let path = (!given.is_null()).then(|| unsafe { CStr::from_ptr(given) }.to_bytes());
        // If the driver cannot start, its paths lead nowhere: least of all to a real GPU.
        let own = path.filter(|path| Machine::owns(path)).map(|path| {
            let path = super::start().and_then(|machine| machine.locate(path));
            path.and_then(|path| CString::new(path).ok()).unwrap_or_default()
        });
        Self { given, own }
    }

    pub(super) fn as_ptr(&self) -> *const c_char {
        self.own.as_ref().map_or(self.given, |own| own.as_ptr())
    }
}

/// The address of libc's own function. `name` ends with a NUL.
fn next(name: &str) -> usize {
    // SAFETY: both are C strings.
    unsafe {
        match name {
            // Its default version is not the one that `dlsym` finds.
            "realpath\0" => {
                libc::dlvsym(libc::RTLD_NEXT, name.as_ptr().cast(), c"GLIBC_2.3".as_ptr())
            }
            _ => libc::dlsym(libc::RTLD_NEXT, name.as_ptr().cast()),
        }
    }
    .addr()
}

/// Lists functions as `[names](arguments before the path; arguments after it) -> result`.
/// On x86-64, `open`'s optional mode is passed like a fixed argument.
macro_rules! redirect {
    ($([$($name:ident),+] $arguments:tt -> $result:ty;)*) => {
        $($(redirect!(@one $name $arguments $result);)+)*
    };
    (@one $name:ident ($($before:ident: $b:ty),*; $($after:ident: $a:ty),*) $result:ty) => {
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name($($before: $b,)* path: *const c_char $(, $after: $a)*) -> $result {
            type Real = unsafe extern "C" fn($($b,)* *const c_char $(, $a)*) -> $result;
            static REAL: OnceLock<usize> = OnceLock::new();
            let real = *REAL.get_or_init(|| next(concat!(stringify!($name), "\0")));
            // SAFETY: this is libc's function of the same name, whose contract the caller keeps.
            unsafe {
                let real = std::mem::transmute::<usize, Real>(real);
                real($($before,)* Redirected::new(path).as_ptr() $(, $after)*)
            }
        }
    };
}

redirect! {
    [open, open64] (; flags: c_int, mode: c_uint) -> c_int;
    [__open_2, __open64_2, access, eaccess, euidaccess] (; flags: c_int) -> c_int;
    [openat, openat64] (folder: c_int; flags: c_int, mode: c_uint) -> c_int;
    [__openat_2, __openat64_2] (folder: c_int; flags: c_int) -> c_int;
    [faccessat] (folder: c_int; mode: c_int, flags: c_int) -> c_int;
    [fopen, fopen64] (; mode: *const c_char) -> *mut c_void;
    [opendir] (;) -> *mut c_void;
    [readlink] (; target: *mut c_char, size: usize) -> isize;
    [realpath] (; resolved: *mut c_char) -> *mut c_char;
    [__realpath_chk] (; resolved: *mut c_char, size: usize) -> *mut c_char;
}
