//! Running hipRTC in a process of its own. LLVM exits when a disk is full, takes over signals, needs
//! megabytes of stack, and crashes if the program ends meanwhile.
//!
//! The helper is `librock_shim.so`, started by the dynamic loader. Its standard input is a file in
//! memory, which holds the request and is then overwritten with the answer. A pipe could kill the
//! caller with SIGPIPE, and a caller that reaps its own children would hide an exit status.
//!
//! A request is C strings: `VERSION`, hipRTC's file, the target, the number of files, their names,
//! their texts, and the options. An answer is a byte for its kind, then the code or a message.

use std::ffi::{CStr, CString, c_void};
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::mem::{self, offset_of};
use std::os::fd::{AsFd, FromRawFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process;
use std::sync::atomic::{AtomicBool, Ordering};

use rock_hip_sys::RTC;

use super::hiprtc::HipRtc;
use super::{Compiler, Input, loader};
use crate::{Arch, Error, ErrorKind, Result};

/// A dist's shim serves programs that were built with other releases, so this form must stay.
const VERSION: &CStr = c"rock-compile-1";

const CODE: u8 = 1;
const FAILURES: [(u8, ErrorKind); 3] =
    [(2, ErrorKind::Compile), (3, ErrorKind::UnknownTarget), (4, ErrorKind::NotInstalled)];

static IS_IN_THE_HELPERS_LIBRARY: AtomicBool = AtomicBool::new(false);

/// Says that this code is linked into the helper's library, and must never compile by itself.
pub fn insist_on_this_library() {
    IS_IN_THE_HELPERS_LIBRARY.store(true, Ordering::Relaxed);
}

/// `None` if there is no helper.
fn compile(hiprtc: &Path, input: &Input, arch: &Arch) -> Option<Result<Vec<u8>>> {
    let helper = match IS_IN_THE_HELPERS_LIBRARY.load(Ordering::Relaxed) {
        true => loader::mapped_file(compile as *const c_void),
        false => Ok(Some(hiprtc.with_file_name("librock_shim.so")).filter(|it| is_program(it))?),
    };
    let failure = |cause: &dyn std::fmt::Display| {
        let name = input.names[0].to_string_lossy();
        Error::new(ErrorKind::Compile, format!("cannot compile {name} for {arch}: {cause}"))
    };
    Some(match helper.and_then(|helper| ask(&helper, hiprtc, input, arch)) {
        Err(error) => Err(failure(&format_args!("the compiler's process did not start: {error}"))),
        Ok((answer, log)) => match answer.split_first() {
            Some((&CODE, code)) => Ok(code.to_vec()),
            other => Err(other
                .and_then(|(first, message)| {
                    let (_, kind) = FAILURES.iter().find(|(byte, _)| byte == first)?;
                    Some(Error::new(*kind, String::from_utf8_lossy(message).into_owned()))
                })
                .unwrap_or_else(|| failure(&format_args!("the compiler died: {}", log.trim())))),
        },
    })
}

/// The shim of the first release has no entry point.
fn is_program(library: &Path) -> bool {
    let (mut entry, at) = ([0; 8], offset_of!(libc::Elf64_Ehdr, e_entry) as u64);
    rock_core::loader::damage(library).is_none()
        && File::open(library).and_then(|file| file.read_exact_at(&mut entry, at)).is_ok()
        && entry != [0; 8]
}

/// Returns the answer, and what the helper printed.
fn ask(helper: &Path, hiprtc: &Path, input: &Input, arch: &Arch) -> io::Result<(Vec<u8>, String)> {
    let [mut exchange, mut log] = [memory_file()?, memory_file()?];
    let head = [
        VERSION.to_owned(),
        CString::new(hiprtc.as_os_str().as_bytes())?,
        CString::new(arch.to_string())?,
        CString::new(input.names.len().to_string())?,
    ];
    for string in [&head[..], &input.names, &input.texts, &input.options].into_iter().flatten() {
        exchange.write_all(string.as_bytes_with_nul())?;
    }
    exchange.rewind()?;

    let mut command = loader::command(helper, hiprtc.parent().unwrap_or(hiprtc))?;
    command.stdin(exchange.try_clone()?);
    // In a group of its own, it is spared a Ctrl-C that the caller handles.
    command.stdout(log.try_clone()?).stderr(log.try_clone()?).process_group(0);
    // This fails only once it has ended, and the caller has reaped it.
    let _ = command.spawn()?.wait();

    let read = |file: &mut File| {
        let mut bytes = Vec::new();
        file.rewind().and_then(|()| file.read_to_end(&mut bytes)).map(|_| bytes)
    };
    Ok((read(&mut exchange)?, String::from_utf8_lossy(&read(&mut log)?).into_owned()))
}

fn memory_file() -> io::Result<File> {
    // SAFETY: the name is a C string, and a new descriptor has no other owner.
    unsafe {
        match libc::memfd_create(c"rock-compile".as_ptr(), libc::MFD_CLOEXEC) {
            -1 => Err(io::Error::last_os_error()),
            descriptor => Ok(File::from_raw_fd(descriptor)),
        }
    }
}

/// The helper process's `main`.
pub fn serve() -> ! {
    let outcome = io::stdin().as_fd().try_clone_to_owned().map(File::from).and_then(answer);
    if let Err(error) = &outcome {
        eprintln!(
            "this library is for LD_PRELOAD, and compiles only what rock asks of it: {error}"
        );
    }
    process::exit(outcome.is_err().into())
}

fn answer(mut exchange: File) -> io::Result<()> {
    let mut request = Vec::new();
    exchange.rewind().and_then(|()| exchange.read_to_end(&mut request))?;
    let (hiprtc, arch, input) = parse(&request).ok_or(io::ErrorKind::InvalidData)?;
    // The loader takes a copy that is in the process before any other.
    // SAFETY: the caller has loaded the same file.
    unsafe { libc::dlopen(hiprtc.as_ptr(), libc::RTLD_NOW) };
    let (kind, body) = match HipRtc.compile_here(&input, &arch) {
        Ok(code) => (CODE, code),
        Err(error) => {
            let known = FAILURES.into_iter().find(|(_, kind)| *kind == error.kind());
            (known.unwrap_or(FAILURES[0]).0, error.to_string().into_bytes())
        }
    };
    // The kind comes last, so that an answer which is cut short is none.
    exchange.set_len(0)?;
    exchange.write_all_at(&body, 1)?;
    exchange.write_all_at(&[kind], 0)
}

fn parse(request: &[u8]) -> Option<(CString, Arch, Input)> {
    let strings = request.split_inclusive(|&byte| byte == 0);
    let strings = strings.map(|bytes| CStr::from_bytes_with_nul(bytes).ok().map(CStr::to_owned));
    let mut strings = strings.collect::<Option<Vec<_>>>()?;
    let ([version, hiprtc, arch, count], rest) = strings.split_first_chunk_mut()?;
    let count: usize = count.to_str().ok()?.parse().ok().filter(|&count| count > 0)?;
    let (names, rest) = rest.split_at_checked(count)?;
    let (texts, options) = rest.split_at_checked(count)?;
    let input = Input { names: names.to_vec(), texts: texts.to_vec(), options: options.to_vec() };
    let arch = Arch::reported_by_hip(arch.to_str().ok()?);
    (**version == *VERSION).then(|| (mem::take(hiprtc), arch, input))
}

impl Compiler for HipRtc {
    fn library(&self) -> Result<&'static Path> {
        Ok(RTC.load()?)
    }

    fn compile(&self, input: &Input, arch: &Arch) -> Result<Vec<u8>> {
        compile(RTC.load()?, input, arch).unwrap_or_else(|| self.compile_here(input, arch))
    }
}
