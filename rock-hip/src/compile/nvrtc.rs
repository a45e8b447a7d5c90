//! NVIDIA's run-time compiler.

use std::ffi::{CStr, c_char};
use std::path::Path;
use std::ptr::null_mut;

use cudarc::nvrtc::sys::*;
use rock_core::loader::Library;

use super::{Compiler, Input, with_array};
use crate::{Arch, Error, ErrorKind, Result};

pub(super) struct Nvrtc;

/// cudarc panics if it finds none of these names, so they are tried first, in its order.
// SAFETY: NVRTC is made to be loaded.
static NVRTC: Library =
    unsafe { Library::new("NVRTC", &["libnvrtc.so", "libnvrtc.so.13", "libnvrtc.so.12"]) }
        .outside_rocm("Install NVRTC 12 or 13, and put its folder on LD_LIBRARY_PATH.");

struct Program(nvrtcProgram);

impl Program {
    /// Reads the log or the code, given the pair of functions for it.
    fn read(
        &self,
        size: unsafe fn(nvrtcProgram, *mut usize) -> nvrtcResult,
        get: unsafe fn(nvrtcProgram, *mut c_char) -> nvrtcResult,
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
        unsafe { nvrtcDestroyProgram(&mut self.0) };
    }
}

fn name_of(status: nvrtcResult) -> &'static CStr {
    // SAFETY: NVRTC names every status, known or not, with a static string.
    unsafe { CStr::from_ptr(nvrtcGetErrorString(status)) }
}

fn check(status: nvrtcResult) -> Result<()> {
    if status == nvrtcResult::NVRTC_SUCCESS {
        return Ok(());
    }
    let message = format!("NVRTC failed with {}", name_of(status).to_string_lossy());
    Err(Error::new(ErrorKind::Runtime, message))
}

impl Compiler for Nvrtc {
    fn library(&self) -> Result<&'static Path> {
        let path = NVRTC.load()?;
        // SAFETY: this only opens the library again.
        if unsafe { is_culib_present() } {
            return Ok(path);
        }
        let message = format!("{} is loaded, but is neither NVRTC 12 nor 13", path.display());
        Err(Error::new(ErrorKind::NotInstalled, message))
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
        });
        if status != nvrtcResult::NVRTC_SUCCESS {
            let log = program.read(nvrtcGetProgramLogSize, nvrtcGetProgramLog).unwrap_or_default();
            return Err(input.failure(arch, name_of(status), &log));
        }
        program.read(nvrtcGetCUBINSize, nvrtcGetCUBIN)
    }
}
