//! `ioctl` and `mmap`.

use std::ffi::{c_int, c_ulong, c_void};
use std::sync::Arc;

use super::{process, set_errno, started};
use crate::ioctl::Call;
use crate::machine::{Machine, Node};
use crate::process::Process;
use crate::refusal::{Refusal, Result};
use crate::{drm, kfd, report};

fn device(descriptor: c_int) -> Option<(&'static Arc<Machine>, Node)> {
    let machine = started().filter(|_| descriptor >= 0)?;
    Some((machine, machine.node_of(descriptor)?))
}

fn refuse(machine: &Machine, refusal: &Refusal) -> c_int {
    if refusal.is_our_gap || machine.settings.trace {
        report(&refusal.reason);
    }
    set_errno(refusal.errno);
    -1
}

#[unsafe(no_mangle)]
unsafe extern "C" fn ioctl(descriptor: c_int, request: c_ulong, argument: *mut c_void) -> c_int {
    // SAFETY: the caller keeps the contract of `ioctl`.
    let call = unsafe { Call::new(request as u32, argument as u64) };
    // Requests with other letters concern any file, such as FIOCLEX.
    match b"Kd".contains(&call.letter()).then(|| device(descriptor)).flatten() {
        Some((machine, node)) => {
            process(machine).ioctl(node, &call).map_or_else(|it| refuse(machine, &it), |()| 0)
        }
        // SAFETY: as above.
        None => unsafe { libc::syscall(libc::SYS_ioctl, descriptor, request, argument) as c_int },
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn mmap(
    address: *mut c_void,
    size: usize,
    protection: c_int,
    flags: c_int,
    descriptor: c_int,
    offset: i64,
) -> *mut c_void {
    // SAFETY: the caller keeps the contract of `mmap`.
    let map = |descriptor: c_int, offset: i64| unsafe {
        libc::syscall(libc::SYS_mmap, address, size, protection, flags, descriptor, offset)
            as *mut c_void
    };
    let Some((machine, node)) = device(descriptor).filter(|_| flags & libc::MAP_ANONYMOUS == 0)
    else {
        return map(descriptor, offset);
    };
    let buffer = process(machine).mappable(node, offset as u64, size as u64);
    buffer.and_then(|buffer| Ok(map(buffer.descriptor()?, 0))).unwrap_or_else(|refusal| {
        refuse(machine, &refusal);
        libc::MAP_FAILED
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn mmap64(
    address: *mut c_void,
    size: usize,
    protection: c_int,
    flags: c_int,
    descriptor: c_int,
    offset: i64,
) -> *mut c_void {
    // SAFETY: the contracts are the same.
    unsafe { mmap(address, size, protection, flags, descriptor, offset) }
}

impl Process {
    pub(crate) fn ioctl(self: &Arc<Self>, node: Node, call: &Call) -> Result {
        match (node, call.letter()) {
            (Node::Kfd, b'K') => kfd::ioctl(self, call),
            (Node::Render(index), b'd') => drm::ioctl(self, &self.gpus[index], call),
            _ => Err(Refusal::new(libc::ENOTTY, "the ioctl is meant for another driver")),
        }
    }
}
