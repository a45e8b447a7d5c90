//! The C functions that this library replaces, and the one machine and process that they serve.

mod devices;
mod paths;
mod status;
mod waiting;

use std::ffi::{CStr, OsStr, c_int, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::atomic::{AtomicPtr, Ordering::SeqCst};
use std::sync::{Arc, OnceLock};
use std::{mem, ptr};

use rock_emu_isa::{Disassembler, Variables};

use crate::machine::Machine;
use crate::process::Process;
use crate::report;
use crate::settings::Settings;

static MACHINE: OnceLock<Option<Arc<Machine>>> = OnceLock::new();
/// Leaked, because engines outlive `main`. Null again in the child of a `fork`.
static PROCESS: AtomicPtr<Arc<Process>> = AtomicPtr::new(ptr::null_mut());

/// Sets the machine up at the first use of one of its paths. With bad settings, it has no driver.
fn start() -> Option<&'static Arc<Machine>> {
    let build = || {
        let settings = Settings::read(&Variables::of_process())?;
        let folder = rock_core::cache::root().map_err(|error| error.to_string())?.join("driver-v1");
        Machine::new(settings, &folder).map_err(|error| {
            format!("cannot store the driver's files in {}: {error}", folder.display())
        })
    };
    MACHINE.get_or_init(|| build().map(Arc::new).map_err(report).ok()).as_ref()
}

fn started() -> Option<&'static Arc<Machine>> {
    MACHINE.get()?.as_ref()
}

fn current() -> Option<&'static Arc<Process>> {
    // SAFETY: the pointer is null or leaked.
    unsafe { PROCESS.load(SeqCst).as_ref() }
}

fn process(machine: &Arc<Machine>) -> &'static Arc<Process> {
    extern "C" fn forget() {
        PROCESS.store(ptr::null_mut(), SeqCst);
    }
    loop {
        if let Some(process) = current() {
            return process;
        }
        // This file is DIST/lib/rock/driver/librock_driver.so, and comgr is in DIST/lib.
        let lib = own_file().and_then(|file| file.ancestors().nth(3)).map(Path::to_owned);
        let new = Box::into_raw(Box::new(Process::new(machine.clone(), Disassembler::search(lib))));
        if PROCESS.compare_exchange(ptr::null_mut(), new, SeqCst, SeqCst).is_ok() {
            raise_file_limit();
            // SAFETY: a preloaded library is never unloaded.
            unsafe { libc::pthread_atfork(None, None, Some(forget)) };
        }
    }
}

/// Each buffer takes a descriptor.
fn raise_file_limit() {
    let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: `limit` is valid to read and write.
    unsafe {
        if libc::getrlimit(libc::RLIMIT_NOFILE, &raw mut limit) == 0 {
            limit.rlim_cur = limit.rlim_cur.max(limit.rlim_max.min(1 << 16));
            libc::setrlimit(libc::RLIMIT_NOFILE, &raw const limit);
        }
    }
}

fn own_file() -> Option<&'static Path> {
    // SAFETY: `dladdr` fills the structure, whose name lives as long as this library.
    unsafe {
        let mut info: libc::Dl_info = mem::zeroed();
        let is_found = libc::dladdr(own_file as *const c_void, &raw mut info) != 0;
        is_found.then(|| Path::new(OsStr::from_bytes(CStr::from_ptr(info.dli_fname).to_bytes())))
    }
}

fn set_errno(errno: c_int) {
    // SAFETY: the location is this thread's own.
    unsafe { *libc::__errno_location() = errno };
}
