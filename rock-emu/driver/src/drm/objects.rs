//! GEM objects: buffers that the runtime imports into a render node, to map them where it likes.
//! HIP's virtual memory management is built on them.

use std::os::fd::IntoRawFd;

use crate::ioctl::{Call, layouts};
use crate::kfd::memory::check_mapping;
use crate::memory::{Buffer, Mapping, PAGE};
use crate::process::Process;
use crate::process::gpu::Gpu;
use crate::process::objects::{FIRST_OFFSET, Object};
use crate::refusal::{Refusal, Result, require};

layouts! {
    Prime { handle: u32, flags: u32, descriptor: i32 }
    Map { handle: u32, pad: u32, operation: u32, flags: u32, address: u64, offset: u64, size: u64 }
}

/// A buffer that is imported twice gets the same handle.
pub(super) fn import(_: &Process, gpu: &Gpu, call: &Call) -> Result {
    call.with(|it: &mut Prime| {
        let buffer = Buffer::import(it.descriptor)?;
        let identity = buffer.identity()?;
        let mut all = gpu.gem.0.lock();
        let is_same = |object: &Object| object.buffer.identity().is_ok_and(|it| it == identity);
        let known = all.iter().find_map(|(&handle, object)| is_same(object).then_some(handle));
        it.handle = known.or_else(|| (1..).find(|handle| !all.contains_key(handle))).unwrap_or(0);
        all.entry(it.handle).or_insert(Object { buffer, mapped: Vec::new() });
        Ok(())
    })
}

pub(super) fn export(_: &Process, gpu: &Gpu, call: &Call) -> Result {
    call.with(|it: &mut Prime| {
        it.descriptor = gpu.gem.get(it.handle)?.buffer.export()?.into_raw_fd();
        Ok(())
    })
}

pub(super) fn close(_: &Process, gpu: &Gpu, call: &Call) -> Result {
    call.with(|handle: &mut u32| {
        let object = gpu.gem.0.lock().remove(handle);
        let object = object.ok_or_else(|| Refusal::invalid("no object has this handle"))?;
        object.mapped.into_iter().for_each(|range| gpu.unmap(range));
        Ok(())
    })
}

pub(crate) fn offset(_: &Process, gpu: &Gpu, call: &Call) -> Result {
    call.with(|it: &mut u64| {
        let handle = *it as u32;
        gpu.gem.get(handle).map(|_| *it = FIRST_OFFSET + u64::from(handle) * PAGE)
    })
}

pub(crate) fn map(process: &Process, gpu: &Gpu, call: &Call) -> Result {
    let (readable, writable) = (1 << 1, 1 << 2);
    call.with(|it: &mut Map| {
        let mut object = gpu.gem.get(it.handle)?;
        match it.operation {
            1 => {
                let end = it.offset.checked_add(it.size);
                let fits = it.size != 0 && end.is_some_and(|end| end <= object.buffer.size);
                require(
                    fits && (it.offset | it.size).is_multiple_of(PAGE),
                    "these are not pages of the object",
                )?;
                let range = it.address..it.address.saturating_add(it.size);
                check_mapping(process, gpu, &object.buffer, &range)?;
                if it.flags & (readable | writable) != 0 {
                    let is_writable = it.flags & writable != 0;
                    let mapping = Mapping::of(&object.buffer, it.offset, it.address, is_writable);
                    gpu.table.map(range.clone(), mapping)?;
                }
                object.mapped.push(range);
            }
            2 => {
                let at = object.mapped.iter().position(|range| range.start == it.address);
                let at =
                    at.ok_or_else(|| Refusal::new(libc::ENOENT, "the object is not mapped there"))?;
                gpu.unmap(object.mapped.swap_remove(at));
            }
            other => {
                return Err(Refusal::unsupported(libc::EINVAL, format!("the operation {other}")));
            }
        }
        Ok(())
    })
}
