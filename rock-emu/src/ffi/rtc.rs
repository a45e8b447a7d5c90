//! hipRTC, which HIP 6 exports from its runtime too. Each call goes on to the real libhiprtc.

use std::ffi::{CStr, c_char, c_uint, c_void};
use std::mem;
use std::ptr::NonNull;

use rock_hip_sys::hiprtcResult;

use crate::error::print;

const LIBRARY: &CStr = c"libhiprtc.so.6";

/// The real function whose name, with its closing zero, is `name`.
fn real(name: &str) -> Option<NonNull<c_void>> {
    // SAFETY: both are C strings, and the library is never closed.
    let function = unsafe {
        let library = NonNull::new(libc::dlopen(LIBRARY.as_ptr(), libc::RTLD_LAZY));
        library
            .and_then(|library| NonNull::new(libc::dlsym(library.as_ptr(), name.as_ptr().cast())))
    };
    if function.is_none() {
        let name = name.trim_end_matches('\0');
        print(format_args!("{name} needs {LIBRARY:?}; use a dist that has the component `hip`"));
    }
    function
}

/// Every parameter is a pointer or an integer, so each is passed on as one machine word.
macro_rules! forwarded {
    ($($name:ident($($word:ident),*);)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name($($word: usize),*) -> hiprtcResult {
            type Real = unsafe extern "C" fn($($word: usize),*) -> hiprtcResult;
            match real(concat!(stringify!($name), "\0")) {
                // SAFETY: it is the function that the caller meant, with the caller's arguments.
                Some(real) => unsafe { mem::transmute::<NonNull<c_void>, Real>(real)($($word),*) },
                None => hiprtcResult::HIPRTC_ERROR_INTERNAL_ERROR,
            }
        }
    )*};
}

forwarded! {
    hiprtcAddNameExpression(a, b);
    hiprtcCompileProgram(a, b, c);
    hiprtcCreateProgram(a, b, c, d, e, f);
    hiprtcDestroyProgram(a);
    hiprtcGetBitcode(a, b);
    hiprtcGetBitcodeSize(a, b);
    hiprtcGetCode(a, b);
    hiprtcGetCodeSize(a, b);
    hiprtcGetLoweredName(a, b, c);
    hiprtcGetProgramLog(a, b);
    hiprtcGetProgramLogSize(a, b);
    hiprtcLinkAddData(a, b, c, d, e, f, g, h);
    hiprtcLinkAddFile(a, b, c, d, e, f);
    hiprtcLinkComplete(a, b, c);
    hiprtcLinkCreate(a, b, c, d);
    hiprtcLinkDestroy(a);
    hiprtcVersion(a, b);
}

#[unsafe(no_mangle)]
extern "C" fn hiprtcGetErrorString(result: c_uint) -> *const c_char {
    type Real = extern "C" fn(c_uint) -> *const c_char;
    match real("hiprtcGetErrorString\0") {
        // SAFETY: that is its type, and it accepts any number.
        Some(real) => unsafe { mem::transmute::<NonNull<c_void>, Real>(real)(result) },
        None => c"libhiprtc is missing".as_ptr(),
    }
}
