//! Runs the destructors of thread-local variables without the dynamic loader's lock.
//!
//! A library's constructor may wait for a kernel, and `dlopen` holds that lock meanwhile. Rust's
//! standard library takes it in each new thread, through glibc's `__cxa_thread_atexit_impl`, so the
//! threads that run the kernel would never start. This gives the emulator a private function of that
//! name. glibc needs the lock only to keep the library loaded, and ours are never unloaded.

use std::arch::global_asm;
use std::ffi::{c_int, c_void};
use std::sync::LazyLock;

type Destructor = unsafe extern "C" fn(*mut c_void);
type Pending = Vec<(Destructor, *mut c_void)>;

global_asm!(
    ".globl __cxa_thread_atexit_impl",
    ".hidden __cxa_thread_atexit_impl",
    "__cxa_thread_atexit_impl: jmp {}",
    sym register,
);

/// The standard library's reference is weak, which alone would not link this module in.
#[used]
static LINKED: unsafe extern "C" fn(Destructor, *mut c_void) -> c_int = register;

static KEY: LazyLock<libc::pthread_key_t> = LazyLock::new(|| {
    let mut key = 0;
    // SAFETY: `key` is valid to write.
    assert_eq!(unsafe { libc::pthread_key_create(&raw mut key, Some(run)) }, 0);
    key
});

unsafe extern "C" fn register(destructor: Destructor, variable: *mut c_void) -> c_int {
    // SAFETY: the key holds null or a list that this thread has leaked.
    unsafe {
        let mut list = libc::pthread_getspecific(*KEY).cast::<Pending>();
        if list.is_null() {
            list = Box::into_raw(Box::default());
        }
        (*list).push((destructor, variable));
        libc::pthread_setspecific(*KEY, list.cast())
    }
}

/// What these destructors register in their turn goes into a new list, for which libc calls again.
unsafe extern "C" fn run(list: *mut c_void) {
    // SAFETY: `register` leaked the list, and each destructor belongs to its variable.
    unsafe {
        for (destructor, variable) in Box::from_raw(list.cast::<Pending>()).into_iter().rev() {
            destructor(variable);
        }
    }
}
