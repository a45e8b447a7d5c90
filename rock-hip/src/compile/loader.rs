//! Starting a library as a program, with this process's dynamic loader and the C library that matches it.

use std::ffi::{CStr, OsStr, OsString, c_char, c_uint, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io, ptr};

/// The loader that the ABI names. It finds its own C library.
const STANDARD: &str = "/lib64/ld-linux-x86-64.so.2";

/// The command that runs `program`, which takes libraries from `folder` before any other.
pub(super) fn command(program: &Path, folder: &Path) -> io::Result<Command> {
    // SAFETY: the name is a C string. Only the dynamic loader defines this function.
    let loader =
        mapped_file(unsafe { libc::dlsym(libc::RTLD_DEFAULT, c"__tls_get_addr".as_ptr()) })?;
    let mut command = Command::new(&loader);
    // SAFETY: any key is valid. The base is 0 if the loader itself was the program that was started.
    let was_started_by_hand = unsafe { libc::getauxval(libc::AT_BASE) } == 0;
    // A bundled loader finds its C library by `--library-path` or the program's run path, and a
    // child inherits neither. The list outranks run paths, so it is given only where it is needed.
    if was_started_by_hand || fs::canonicalize(STANDARD).ok() != Some(loader) {
        let folders: Vec<OsString> = [folder.into()].into_iter().chain(search_path()).collect();
        command.arg("--library-path").arg(folders.join(OsStr::new(":")));
    }
    command.arg(program).env_remove("LD_PRELOAD");
    Ok(command)
}

/// The file that holds `code`. The loader's own name for it may be relative to another folder.
pub(super) fn mapped_file(code: *const c_void) -> io::Result<PathBuf> {
    let holds_it = |line: &[u8]| {
        let range = str::from_utf8(line.split(|&byte| byte == b' ').next()?).ok()?;
        let [start, end] = <[_; 2]>::from(range.split_once('-')?)
            .map(|address| usize::from_str_radix(address, 16).ok());
        let path = &line[line.iter().position(|&byte| byte == b'/')?..];
        (start?..end?).contains(&code.addr()).then(|| OsStr::from_bytes(path).into())
    };
    let maps = fs::read("/proc/self/maps")?;
    maps.split(|&byte| byte == b'\n').find_map(holds_it).ok_or(io::ErrorKind::NotFound.into())
}

/// The folders in which the loader looks for the main program's libraries, in order.
fn search_path() -> Vec<OsString> {
    /// `Dl_serinfo`'s header and `Dl_serpath` have the same size and layout.
    #[repr(C)]
    #[derive(Clone, Copy)]
    struct Entry {
        size_or_name: usize,
        count_or_flags: c_uint,
    }
    let mut header = Entry { size_or_name: 0, count_or_flags: 0 };
    // SAFETY: this is dlinfo's protocol. The buffer has the size that the first call asks for, and
    // begins with that call's header. The names lie in the buffer.
    unsafe {
        let program = libc::dlopen(ptr::null(), libc::RTLD_LAZY);
        if libc::dlinfo(program, libc::RTLD_DI_SERINFOSIZE, (&raw mut header).cast()) != 0 {
            return Vec::new();
        }
        let mut entries = vec![header; header.size_or_name.div_ceil(size_of::<Entry>())];
        if libc::dlinfo(program, libc::RTLD_DI_SERINFO, entries.as_mut_ptr().cast()) != 0 {
            return Vec::new();
        }
        let name = |entry: &Entry| CStr::from_ptr(entry.size_or_name as *const c_char).to_bytes();
        let listed = &entries[1..=header.count_or_flags as usize];
        listed.iter().map(|entry| OsStr::from_bytes(name(entry)).to_owned()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_program_that_a_loader_started_passes_its_library_path_on() {
        let arguments = || {
            let command = command("helper".as_ref(), "/rocm/lib".as_ref()).unwrap();
            command.get_args().map(|it| it.to_str().unwrap().to_owned()).collect::<Vec<_>>()
        };
        if std::env::var_os("STARTED_BY_HAND").is_some() {
            return println!("{:?}", arguments());
        }
        assert_eq!(arguments(), ["helper"]);
        let mut again = Command::new(STANDARD);
        again.args(["--library-path", "/bundle/lib"]).arg(std::env::current_exe().unwrap());
        again.args([std::thread::current().name().unwrap(), "--exact", "--nocapture"]);
        let [said, _] = rock_harness::output_of(again.env("STARTED_BY_HAND", "1"));
        assert!(said.contains(r#"["--library-path", "/rocm/lib:/bundle/lib:"#), "{said}");
    }
}
