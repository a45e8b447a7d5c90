//! The process's one runtime, and this library's place in the process.

use std::ffi::{CStr, OsStr, c_int, c_uint};
use std::mem::MaybeUninit;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use rock_emu_isa::{Disassembler, Variables};

use super::argument::{Address, Out, Text};
use super::{call, conclude};
use crate::error::{Status, print, valid};
use crate::runtime::Runtime;
use crate::settings::Settings;

/// HIP 6.4.43484, whose behaviour this follows.
const VERSION: c_int = 60_443_484;

/// Made at the first call, since a preload also reaches programs that never use HIP.
pub(super) fn runtime() -> &'static Arc<Runtime> {
    static RUNTIME: OnceLock<Arc<Runtime>> = OnceLock::new();
    RUNTIME.get_or_init(|| {
        let settings = Settings::read(&Variables::of_process()).unwrap_or_else(|message| {
            print(format_args!("there are no devices: {message}"));
            Settings::default()
        });
        // In a dist this is lib/rock/emu/libamdhip64.so.6, and comgr lies in lib/.
        let file = own_file().map(|file| Path::new(OsStr::from_bytes(file.to_bytes())));
        let lib = file.and_then(|file| file.ancestors().nth(3));
        // SAFETY: the library is linked so that it is never unloaded.
        unsafe { libc::atexit(at_exit) };
        Runtime::new(settings, Disassembler::search(lib.map(Path::to_owned)))
    })
}

/// Queued work is not run here: the destructors of a stock comgr's LLVM may already have been.
extern "C" fn at_exit() {
    let _ = conclude(|| {
        runtime().epilogue().iter().for_each(print);
        Ok(())
    });
}

pub(super) fn own_file() -> Option<&'static CStr> {
    let mut info = MaybeUninit::<libc::Dl_info>::uninit();
    // SAFETY: on success `info` is filled, with a name that lives as long as this library.
    unsafe {
        let found = libc::dladdr(at_exit as *const _, info.as_mut_ptr()) != 0;
        found.then(|| CStr::from_ptr(info.assume_init().dli_fname))
    }
}

#[unsafe(no_mangle)]
extern "C" fn hipInit(flags: c_uint) -> Status {
    call(|_| valid(flags == 0))
}

#[unsafe(no_mangle)]
extern "C" fn hipRuntimeGetVersion(version: Out<c_int>) -> Status {
    conclude(|| version.set(VERSION))
}

#[unsafe(no_mangle)]
extern "C" fn hipDriverGetVersion(version: Out<c_int>) -> Status {
    hipRuntimeGetVersion(version)
}

#[unsafe(no_mangle)]
extern "C" fn hipGetProcAddress(
    name: Text,
    function: Out<Address>,
    version: c_int,
    _flags: u64,
    result: Out<c_uint>,
) -> Status {
    call(|_| {
        let name = match name.get()? {
            name if name == c"hipGetDeviceProperties" && version >= 600 => {
                c"hipGetDevicePropertiesR0600"
            }
            name => name,
        };
        let file = own_file().ok_or(Status::hipErrorSharedObjectSymbolNotFound)?;
        // SAFETY: both are C strings, and the library is already loaded and stays so.
        let found = unsafe {
            let this = libc::dlopen(file.as_ptr(), libc::RTLD_NOLOAD | libc::RTLD_LAZY);
            libc::dlsym(this, name.as_ptr())
        };
        result.set_if_wanted(found.is_null().into());
        function.set(found as Address).and(valid(!found.is_null()))
    })
}
