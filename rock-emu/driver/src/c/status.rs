//! The `stat` family, in which the driver's device files show as character devices.
//!
//! These make the system call themselves, because glibc before 2.33 exports only the `__x` forms.

use std::ffi::{c_char, c_int, c_uint};

use libc::{AT_EMPTY_PATH, AT_FDCWD, AT_SYMLINK_NOFOLLOW, S_IFCHR};

use super::paths::Redirected;

const DEVICE_MODE: u32 = S_IFCHR | 0o666;

fn device_number(file_system: u64, inode: u64) -> Option<(u32, u32)> {
    let machine = super::started()?;
    machine.node(file_system, inode).map(|node| machine.device_number(node))
}

unsafe fn status(folder: c_int, path: *const c_char, out: *mut libc::stat, flags: c_int) -> c_int {
    // SAFETY: the caller keeps the contract of `fstatat`, and after a success `out` is filled.
    unsafe {
        let path = Redirected::new(path);
        let result = libc::syscall(libc::SYS_newfstatat, folder, path.as_ptr(), out, flags);
        if result == 0
            && let Some((major, minor)) = device_number((*out).st_dev, (*out).st_ino)
        {
            ((*out).st_mode, (*out).st_rdev) = (DEVICE_MODE, libc::makedev(major, minor));
        }
        result as c_int
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn statx(
    folder: c_int,
    path: *const c_char,
    flags: c_int,
    mask: c_uint,
    out: *mut libc::statx,
) -> c_int {
    // SAFETY: the caller keeps the contract of `statx`, and after a success `out` is filled.
    unsafe {
        let path = Redirected::new(path);
        let result = libc::syscall(libc::SYS_statx, folder, path.as_ptr(), flags, mask, out);
        if result == 0
            && let out = &mut *out
            && let file_system = libc::makedev(out.stx_dev_major, out.stx_dev_minor)
            && let Some(number) = device_number(file_system, out.stx_ino)
        {
            (out.stx_mode, (out.stx_rdev_major, out.stx_rdev_minor)) = (DEVICE_MODE as u16, number);
        }
        result as c_int
    }
}

/// `AT_FDCWD` is no open file, though `fstatat` would take it for one.
fn open_file(descriptor: c_int) -> c_int {
    descriptor.max(-1)
}

/// Lists functions as `[names](arguments) => the arguments of status`.
macro_rules! aliases {
    ($([$($name:ident),+] $parameters:tt => $arguments:tt;)*) => {$($(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name $parameters -> c_int {
            // SAFETY: the caller keeps the contract of the function of this name.
            unsafe { status $arguments }
        }
    )+)*};
}

type Text = *const c_char;
type Out = *mut libc::stat;

aliases! {
    [stat, stat64] (path: Text, out: Out) => (AT_FDCWD, path, out, 0);
    [__xstat, __xstat64] (_: c_int, path: Text, out: Out) => (AT_FDCWD, path, out, 0);
    [lstat, lstat64] (path: Text, out: Out) => (AT_FDCWD, path, out, AT_SYMLINK_NOFOLLOW);
    [__lxstat, __lxstat64] (_: c_int, path: Text, out: Out) => (AT_FDCWD, path, out, AT_SYMLINK_NOFOLLOW);
    [fstat, fstat64] (file: c_int, out: Out) => (open_file(file), c"".as_ptr(), out, AT_EMPTY_PATH);
    [__fxstat, __fxstat64] (_: c_int, file: c_int, out: Out) => (open_file(file), c"".as_ptr(), out, AT_EMPTY_PATH);
    [fstatat, fstatat64] (folder: c_int, path: Text, out: Out, flags: c_int) => (folder, path, out, flags);
    [__fxstatat, __fxstatat64] (_: c_int, folder: c_int, path: Text, out: Out, flags: c_int) => (folder, path, out, flags);
}
