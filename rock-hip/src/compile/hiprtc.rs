//! AMD's run-time compiler.

use std::ffi::{CStr, c_char, c_uint};
use std::ptr::{null, null_mut};

use rock_core::loader::Library;
use rock_hip_sys::*;

use super::{Input, with_array};
use crate::{Arch, Error, ErrorKind, Result};

pub(super) struct HipRtc;

/// The library that holds hipRTC's LLVM.
// SAFETY: comgr is made to be loaded; hipRTC loads it too.
static COMGR: Library = unsafe {
    Library::new("comgr, which hipRTC compiles with", &["libamd_comgr.so.3", "libamd_comgr.so.2"])
}
.belongs_to(&RTC);

rock_core::c_functions! {
    in COMGR;
    fn amd_comgr_get_isa_count(count: *mut usize) -> c_uint;
    fn amd_comgr_get_isa_name(index: usize, name: *mut *const c_char) -> c_uint;
}

/// hipRTC crashes without comgr, and on a target that comgr lacks, so both are checked first.
fn check_target(arch: &Arch) -> Result<()> {
    let mut known = Vec::new();
    let mut count = 0;
    // SAFETY: the pointers are to live values, and a name is a static string.
    unsafe {
        amd_comgr_get_isa_count(&mut count)?;
        for index in 0..count {
            let mut name = null();
            if amd_comgr_get_isa_name(index, &mut name)? == 0 && !name.is_null() {
                let name = CStr::from_ptr(name).to_str().unwrap_or_default();
                known.extend(name.split_once("--").map(|(_, processor)| processor));
            }
        }
    }
    let wanted = arch.to_string();
    if known.iter().any(|&processor| wanted.split(':').next() == Some(processor)) {
        return Ok(());
    }
    let message = format!(
        "cannot compile for {arch}: it needs a newer ROCm than that of {}, which knows {}",
        COMGR.load()?.display(),
        known.join(", ")
    );
    Err(Error::new(ErrorKind::UnknownTarget, message))
}

struct Program(hiprtcProgram);

type Status = Result<hiprtcResult, LoadError>;

impl Program {
    /// Reads the log or the code, given the pair of functions for it.
    fn read(
        &self,
        size: unsafe fn(hiprtcProgram, *mut usize) -> Status,
        get: unsafe fn(hiprtcProgram, *mut c_char) -> Status,
    ) -> Result<Vec<u8>> {
        let mut len = 0;
        // SAFETY: the program is alive, and `get` writes `len` bytes and perhaps a NUL.
        unsafe {
            check(size(self.0, &mut len))?;
            let mut bytes = vec![0u8; len + 1];
            check(get(self.0, bytes.as_mut_ptr().cast()))?;
            bytes.truncate(len);
            Ok(bytes)
        }
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        // SAFETY: the program was created, and this is its only owner.
        let _ = unsafe { hiprtcDestroyProgram(&mut self.0) };
    }
}

fn name_of(status: hiprtcResult) -> Result<&'static CStr> {
    // SAFETY: the status came from hipRTC, which names it with a static string.
    let name = unsafe {
        let name = hiprtcGetErrorString(status)?;
        (!name.is_null()).then(|| CStr::from_ptr(name))
    };
    Ok(name.unwrap_or(c"an unknown status"))
}

fn check(status: Status) -> Result<()> {
    match status? {
        hiprtcResult::HIPRTC_SUCCESS => Ok(()),
        status => {
            let message = format!("hipRTC failed with {}", name_of(status)?.to_string_lossy());
            Err(Error::new(ErrorKind::Compile, message))
        }
    }
}

impl HipRtc {
    pub(super) fn compile_here(&self, input: &Input, arch: &Arch) -> Result<Vec<u8>> {
        check_target(arch)?;
        let mut program = null_mut();
        let (name, text) = (input.names[0].as_ptr(), input.texts[0].as_ptr());
        check(with_array(&input.texts[1..], |count, texts| {
            // SAFETY: both arrays hold `count` C strings, which hipRTC copies.
            with_array(&input.names[1..], |_, names| unsafe {
                hiprtcCreateProgram(&mut program, text, name, count, texts, names)
            })
        }))?;
        let program = Program(program);
        // SAFETY: the program is alive, and the array holds `count` C strings.
        let status = with_array(&input.options, |count, options| unsafe {
            hiprtcCompileProgram(program.0, count, options)
        })?;
        if status != hiprtcResult::HIPRTC_SUCCESS {
            let log =
                program.read(hiprtcGetProgramLogSize, hiprtcGetProgramLog).unwrap_or_default();
            return Err(input.failure(arch, name_of(status)?, &log));
        }
        program.read(hiprtcGetCodeSize, hiprtcGetCode)
    }
}
