//! NVIDIA's run-time compiler.

use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::path::Path;
use std::ptr::null_mut;

use rock_core::loader::{Library, LoadError};

use super::{Compiler, Input, with_array};
use crate::{Arch, Error, ErrorKind, Result};

pub(super) struct Nvrtc;

// SAFETY: NVRTC is made to be loaded.
static NVRTC: Library =
    unsafe { Library::new("NVRTC", &["libnvrtc.so", "libnvrtc.so.13", "libnvrtc.so.12"]) }
        .outside_rocm("Install NVRTC 12 or 13, and put its folder on LD_LIBRARY_PATH.");

rock_core::c_functions! {
    in NVRTC;
    fn nvrtcGetErrorString(status: c_uint) -> *const c_char;
    fn nvrtcCreateProgram(program: *mut *mut c_void, text: *const c_char, name: *const c_char, headers: c_int, texts: *const *const c_char, names: *const *const c_char) -> c_uint;
    fn nvrtcDestroyProgram(program: *mut *mut c_void) -> c_uint;
    fn nvrtcCompileProgram(program: *mut c_void, count: c_int, options: *const *const c_char) -> c_uint;
    fn nvrtcGetProgramLogSize(program: *mut c_void, bytes: *mut usize) -> c_uint;
    fn nvrtcGetProgramLog(program: *mut c_void, log: *mut c_char) -> c_uint;
    fn nvrtcGetCUBINSize(program: *mut c_void, bytes: *mut usize) -> c_uint;
    fn nvrtcGetCUBIN(program: *mut c_void, code: *mut c_char) -> c_uint;
}

/// Zero for success.
type Status = Result<c_uint, LoadError>;

struct Program(*mut c_void);

impl Program {
    /// Reads the log or the code, given the pair of functions for it.
    fn read(
        &self,
        size: unsafe fn(*mut c_void, *mut usize) -> Status,
        get: unsafe fn(*mut c_void, *mut c_char) -> Status,
    ) -> Result<Vec<u8>> {
        let mut len = 0;
        // SAFETY: the program is alive, and `get` writes `len` bytes.
        unsafe {
            check(size(self.0, &mut len))?;
            let mut bytes = vec![0u8; len];
            check(get(self.0, bytes.as_mut_ptr().cast()))?;
            Ok(bytes)
        }
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        // SAFETY: the program was created, and this is its only owner.
        let _ = unsafe { nvrtcDestroyProgram(&mut self.0) };
    }
}

fn name_of(status: c_uint) -> Result<&'static CStr> {
    // SAFETY: NVRTC names every status, known or not, with a static string.
    Ok(unsafe { CStr::from_ptr(nvrtcGetErrorString(status)?) })
}

fn check(status: Status) -> Result<()> {
    match status? {
        0 => Ok(()),
        status => {
            let message = format!("NVRTC failed with {}", name_of(status)?.to_string_lossy());
            Err(Error::new(ErrorKind::Compile, message))
        }
    }
}

impl Compiler for Nvrtc {
    fn library(&self) -> Result<&'static Path> {
        Ok(NVRTC.load()?)
    }

    fn compile(&self, input: &Input, arch: &Arch) -> Result<Vec<u8>> {
        let mut program = null_mut();
        let (name, text) = (input.names[0].as_ptr(), input.texts[0].as_ptr());
        check(with_array(&input.texts[1..], |count, texts| {
            // SAFETY: both arrays hold `count` C strings, which NVRTC copies.
            with_array(&input.names[1..], |_, names| unsafe {
                nvrtcCreateProgram(&mut program, text, name, count, texts, names)
            })
        }))?;
        let program = Program(program);
        // SAFETY: the program is alive, and the array holds `count` C strings.
        let status = with_array(&input.options, |count, options| unsafe {
            nvrtcCompileProgram(program.0, count, options)
        })?;
        if status != 0 {
            let log = program.read(nvrtcGetProgramLogSize, nvrtcGetProgramLog).unwrap_or_default();
            return Err(input.failure(arch, name_of(status)?, &log));
        }
        program.read(nvrtcGetCUBINSize, nvrtcGetCUBIN)
    }
}
