//! Keeps comgr's static destructors from running when the process exits.
//!
//! One thread may call `exit` while another has a kernel decoded, and LLVM would then free its tables
//! under the disassembler. No handler can be sure to run before those destructors, since comgr may
//! still be loading. The emulator is preloaded, so it declines their registration instead.

use std::ffi::{CStr, c_int, c_void};
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};
use std::{mem, ptr, slice};

type Register = unsafe extern "C" fn(*mut c_void, *mut c_void, *mut c_void) -> c_int;

/// Nothing in Rust calls it, which alone would not link this module in.
#[used]
static LINKED: Register = __cxa_atexit;

#[unsafe(no_mangle)]
unsafe extern "C" fn __cxa_atexit(
    destructor: *mut c_void,
    object: *mut c_void,
    library: *mut c_void,
) -> c_int {
    // Not a lock: looking it up waits for the dynamic loader, whose constructors come here.
    static NEXT: AtomicPtr<c_void> = AtomicPtr::new(ptr::null_mut());
    // SAFETY: the callback only compares `library`, and the next definition has this type.
    unsafe {
        // Unlike `dladdr`, this does not wait for a `dlopen` whose constructors are running.
        if libc::dl_iterate_phdr(Some(is_comgr), library) != 0 {
            return 0;
        }
        if NEXT.load(Relaxed).is_null() {
            NEXT.store(libc::dlsym(libc::RTLD_NEXT, c"__cxa_atexit".as_ptr()), Relaxed);
        }
        let next = mem::transmute::<*mut c_void, Option<Register>>(NEXT.load(Relaxed));
        next.map_or(-1, |next| next(destructor, object, library))
    }
}

/// Whether `info` is comgr, and holds `address`.
unsafe extern "C" fn is_comgr(
    info: *mut libc::dl_phdr_info,
    _: usize,
    address: *mut c_void,
) -> c_int {
    // SAFETY: the loader describes a loaded object, with a name and so many headers.
    let (info, name, headers) = unsafe {
        let info = &*info;
        (
            info,
            CStr::from_ptr(info.dlpi_name),
            slice::from_raw_parts(info.dlpi_phdr, info.dlpi_phnum.into()),
        )
    };
    let offset = (address.addr() as u64).wrapping_sub(info.dlpi_addr);
    let mut segments = headers.iter().filter(|it| it.p_type == libc::PT_LOAD);
    let file = name.to_bytes().rsplit(|&byte| byte == b'/').next().unwrap_or_default();
    let holds = file.starts_with(b"libamd_comgr.so")
        && segments.any(|it| offset.wrapping_sub(it.p_vaddr) < it.p_memsz);
    holds.into()
}
