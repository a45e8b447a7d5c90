//! The ioctls of a render node, as far as libdrm and the runtime use them.

mod info;
pub(crate) mod objects;

use crate::ioctl::{Call, layouts};
use crate::process::Process;
use crate::process::gpu::Gpu;
use crate::refusal::{Refusal, Result};

/// `DRM_COMMAND_BASE`: amdgpu's own ioctls start here.
const AMDGPU: u8 = 0x40;

layouts! {
    /// Each text is a length and an address: the driver's name, date and description.
    Version { numbers: [u32; 3], pad: u32, texts: [[u64; 2]; 3] }
}

type Handler = fn(&Process, &Gpu, &Call) -> Result;

const IOCTLS: &[(u8, &str, Handler)] = &[
    (0x00, "VERSION", version),
    (0x09, "GEM_CLOSE", objects::close),
    (0x2d, "PRIME_HANDLE_TO_FD", objects::export),
    (0x2e, "PRIME_FD_TO_HANDLE", objects::import),
    (AMDGPU + 1, "AMDGPU_GEM_MMAP", objects::offset),
    (AMDGPU + 5, "AMDGPU_INFO", info::serve),
    (AMDGPU + 8, "AMDGPU_GEM_VA", objects::map),
];

pub(crate) fn ioctl(process: &Process, gpu: &Gpu, call: &Call) -> Result {
    let number = call.number();
    let Some((_, name, handler)) = IOCTLS.iter().find(|it| it.0 == number) else {
        return Err(Refusal::unsupported(libc::EINVAL, format!("DRM's ioctl {number:#04x}")));
    };
    handler(process, gpu, call)
        .map_err(|it| Refusal { reason: format!("DRM_IOCTL_{name}: {}", it.reason), ..it })
}

fn version(_: &Process, _: &Gpu, call: &Call) -> Result {
    call.with(|it: &mut Version| {
        it.numbers = [3, 59, 0];
        for ([length, address], text) in it.texts.iter_mut().zip(["amdgpu", "20150101", "AMD GPU"])
        {
            if *address != 0 {
                call.caller
                    .write(*address, &text.as_bytes()[..text.len().min(*length as usize)])?;
            }
            *length = text.len() as u64;
        }
        Ok(())
    })
}
