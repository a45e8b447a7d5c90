//! The one function of the runtime that is wrapped.
//!
//! HIP spins while it waits for a GPU, which here takes a core away from the kernel that it waits
//! for. So the hint in the call is changed from "active" to "blocked", which HSA allows a runtime to
//! do by itself.

use std::ffi::c_void;

type Wait = unsafe extern "C" fn(u64, u32, i64, u64, u32) -> i64;

const BLOCKED: u32 = 0;

#[unsafe(no_mangle)]
unsafe extern "C" fn hsa_signal_wait_scacquire(
    signal: u64,
    condition: u32,
    value: i64,
    timeout: u64,
    _hint: u32,
) -> i64 {
    static REAL: std::sync::OnceLock<Option<Wait>> = std::sync::OnceLock::new();
    // SAFETY: the names are C strings, and the symbol has this type. The handle is never closed.
    let real = REAL.get_or_init(|| unsafe {
        // RTLD_NEXT would miss a runtime that was opened with RTLD_LOCAL.
        let runtime =
            libc::dlopen(c"libhsa-runtime64.so.1".as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD);
        let scope = if runtime.is_null() { libc::RTLD_NEXT } else { runtime };
        std::mem::transmute::<*mut c_void, Option<Wait>>(libc::dlsym(
            scope,
            c"hsa_signal_wait_scacquire".as_ptr(),
        ))
    });
    super::current().inspect(|process| process.bell.ring());
    let real = real.expect("a program that waits for a signal has loaded libhsa-runtime64.so.1");
    // SAFETY: the caller keeps the function's contract.
    unsafe { real(signal, condition, value, timeout, BLOCKED) }
}
