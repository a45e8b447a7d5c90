//! Keeps the calling thread's floating-point mode away from kernels.
//!
//! Instructions are computed with the host's own arithmetic. A program that flushes denormals,
//! as any built with `-ffast-math` does, would change their results, and one that has enabled
//! traps would die at a kernel's first NaN.

use std::ffi::c_int;

/// Room for a `fenv_t`, which takes 32 bytes on x86-64.
#[repr(C, align(16))]
struct Environment([u8; 64]);

/// `FE_DFL_ENV`: round to nearest, keep denormals and trap on nothing.
const DEFAULT: *const Environment = usize::MAX as *const Environment;

#[link(name = "m")]
unsafe extern "C" {
    fn fegetenv(environment: *mut Environment) -> c_int;
    fn fesetenv(environment: *const Environment) -> c_int;
}

impl Drop for Environment {
    fn drop(&mut self) {
        // SAFETY: `fegetenv` filled it.
        unsafe { fesetenv(self) };
    }
}

/// Runs `body` in the default mode, which the threads that it starts inherit. Then it restores the
/// caller's mode and exception flags.
pub(crate) fn with_default<T>(body: impl FnOnce() -> T) -> T {
    // A call keeps the compiler from moving arithmetic across the change of mode.
    #[inline(never)]
    fn apart<T>(body: impl FnOnce() -> T) -> T {
        body()
    }
    let mut callers = Environment([0; 64]);
    // SAFETY: there is room for the environment, and the default is the one that Rust assumes.
    unsafe {
        fegetenv(&mut callers);
        fesetenv(DEFAULT);
    }
    apart(body)
}
