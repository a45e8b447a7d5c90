//! The ioctls that allocate buffers, map them on GPUs, and share them between processes.

use std::ops::Range;
use std::os::fd::IntoRawFd;
use std::sync::Arc;

use super::device::FIRST_ADDRESS;
use crate::ioctl::{Call, layouts};
use crate::memory::{Buffer, Mapping, PAGE, Placement};
use crate::process::Process;
use crate::process::allocations::{Allocation, MMIO_OFFSET};
use crate::process::gpu::Gpu;
use crate::refusal::{Refusal, Result, require};

layouts! {
    /// `offset` is at first the address of the pages to be pinned, if any are.
    Allocate { address: u64, size: u64, handle: u64, offset: u64, gpu_id: u32, flags: u32 }
    Map { handle: u64, gpu_ids: u64, count: u32, done: u32 }
    Available { bytes: u64, gpu_id: u32, pad: u32 }
    Export { handle: u64, flags: u32, descriptor: i32 }
    ExportInfo { size: u64, metadata: u64, metadata_size: u32, gpu_id: u32, flags: u32, descriptor: i32 }
    Import { address: u64, handle: u64, gpu_id: u32, descriptor: i32 }
}

pub(super) fn allocate(process: &Arc<Process>, call: &Call) -> Result {
    call.with(|it: &mut Allocate| {
        require(it.size != 0, "the size is 0")?;
        let gpu = process.gpu(it.gpu_id)?;
        let placement = Placement { card: gpu.card.index, flags: it.flags };
        let copies = if placement.has(Placement::AQL_RING) { 2 } else { 1 };
        let size = it.size.div_ceil(copies).checked_next_multiple_of(PAGE);
        let size = size.ok_or_else(|| Refusal::new(libc::ENOMEM, "the size is too large"))?;
        let range = it.address..it.address.saturating_add(size.saturating_mul(copies));
        let mut allocations = process.kfd.allocations.lock();
        let (buffer, offset) = if placement.has(Placement::VRAM) {
            let is_visible = gpu.card.large_bar || !placement.has(Placement::PUBLIC);
            require(is_visible, "the CPU cannot map VRAM through a small BAR")?;
            (Buffer::new(size, placement, Some(&gpu.vram))?, None)
        } else if placement.has(Placement::GTT) {
            (Buffer::new(size, placement, Some(&process.gtt))?, None)
        } else if placement.has(Placement::USERPTR) {
            require(
                it.offset != 0 && it.offset.is_multiple_of(PAGE),
                "the address is not that of a page",
            )?;
            (Buffer::of_user(it.offset, size, placement)?, Some(it.offset))
        } else {
            let (page, offset) = match it.flags & (Placement::DOORBELL | Placement::MMIO) {
                0 => return Err(Refusal::invalid("the flags name no kind of memory")),
                Placement::MMIO => allocations.page(gpu, MMIO_OFFSET, Placement::MMIO, PAGE)?,
                _ => allocations.doorbells(gpu)?,
            };
            require(it.size == page.size, "doorbells and registers have a fixed size")?;
            (page, Some(offset))
        };
        it.handle = allocations.add(it.gpu_id, buffer, range, it.flags);
        it.offset = offset.unwrap_or((it.handle & 0xffff_ffff) * PAGE);
        Ok(())
    })
}

pub(super) fn free(process: &Arc<Process>, call: &Call) -> Result {
    call.with(|handle: &mut u64| {
        let mut allocations = process.kfd.allocations.lock();
        let allocation = allocations.get(*handle)?;
        if process.events.is_page(&allocation.buffer) {
            return Err(Refusal::new(libc::EPERM, "the buffer is the event page"));
        } else if !allocation.mapped.is_empty() {
            return Err(Refusal::new(libc::EBUSY, "the buffer is still mapped"));
        }
        allocations.by_handle.remove(handle);
        Ok(())
    })
}

/// Calls `change` for each GPU that the request lists and has not yet dealt with.
fn for_each_gpu(
    process: &Process,
    call: &Call,
    change: impl Fn(&mut Allocation, &Gpu) -> Result,
) -> Result {
    call.with(|it: &mut Map| {
        require(it.count != 0 && it.done <= it.count, "no GPU is listed")?;
        let gpu_ids = call.caller.read::<u32>(it.gpu_ids, it.count as usize)?;
        let mut allocations = process.kfd.allocations.lock();
        let allocation =
            allocations.get(it.handle).map_err(|it| Refusal::new(libc::ENOMEM, it.reason))?;
        for &gpu_id in &gpu_ids[it.done as usize..] {
            change(allocation, process.gpu(gpu_id)?)?;
            it.done += 1;
        }
        Ok(())
    })
}

/// Refuses what no page table of `gpu` can hold.
pub(crate) fn check_mapping(
    process: &Process,
    gpu: &Gpu,
    buffer: &Buffer,
    range: &Range<u64>,
) -> Result {
    let is_valid = range.start >= FIRST_ADDRESS && range.end - 1 <= gpu.card.address_limit();
    require(
        is_valid && range.start.is_multiple_of(PAGE),
        "the addresses are not pages that the GPU can map",
    )?;
    let owner = process.gpus.get(buffer.placement.card);
    let is_reachable = owner.is_some_and(|owner| gpu.card.reaches(&owner.card));
    require(
        is_reachable || !buffer.placement.has(Placement::VRAM),
        "the GPU cannot reach this VRAM",
    )
}

pub(super) fn map(process: &Arc<Process>, call: &Call) -> Result {
    for_each_gpu(process, call, |Allocation { buffer, range, flags, mapped }, gpu| {
        if mapped.contains(&gpu.card.index) {
            return Ok(());
        }
        check_mapping(process, gpu, buffer, range)?;
        require(!gpu.table.has_buffer_in(range), "a buffer is mapped at these addresses already")?;
        for start in range.clone().step_by(buffer.size as usize) {
            let mapping = Mapping::of(buffer, 0, start, *flags & Placement::WRITABLE != 0);
            gpu.table.map(start..start + buffer.size, mapping)?;
        }
        mapped.insert(gpu.card.index);
        Ok(())
    })
}

pub(super) fn unmap(process: &Arc<Process>, call: &Call) -> Result {
    for_each_gpu(process, call, |allocation, gpu| {
        require(!allocation.mapped.is_empty(), "the buffer is not mapped")?;
        if process.kfd.queues.lock().uses(gpu, &allocation.range) {
            return Err(Refusal::new(libc::EBUSY, "a queue uses the buffer"));
        }
        if allocation.mapped.remove(&gpu.card.index) {
            gpu.unmap(allocation.range.clone());
        }
        Ok(())
    })
}

pub(super) fn available(process: &Arc<Process>, call: &Call) -> Result {
    call.with(|it: &mut Available| {
        let vram = &process.gpu(it.gpu_id)?.vram;
        // The driver rounds down to the size in which it hands VRAM out.
        it.bytes = (vram.size - vram.used()) & !((2 << 20) - 1);
        Ok(())
    })
}

pub(super) fn export(process: &Arc<Process>, call: &Call) -> Result {
    call.with(|it: &mut Export| {
        it.descriptor = process.kfd.allocations.lock().buffer(it.handle)?.export()?.into_raw_fd();
        Ok(())
    })
}

pub(super) fn describe_export(process: &Arc<Process>, call: &Call) -> Result {
    call.with(|it: &mut ExportInfo| {
        let buffer = Buffer::import(it.descriptor)?;
        let owner = process.gpus.get(buffer.placement.card);
        it.gpu_id =
            owner.ok_or_else(|| Refusal::invalid("the buffer's GPU is absent"))?.card.gpu_id();
        it.flags = buffer.placement.flags & (Placement::VRAM | Placement::GTT | Placement::PUBLIC);
        (it.size, it.metadata_size) = (buffer.size, 0);
        Ok(())
    })
}

pub(super) fn import(process: &Arc<Process>, call: &Call) -> Result {
    call.with(|it: &mut Import| {
        process.gpu(it.gpu_id)?;
        let buffer = Buffer::import(it.descriptor)?;
        let range = it.address..it.address.saturating_add(buffer.size);
        let flags = buffer.placement.flags | Placement::WRITABLE;
        it.handle = process.kfd.allocations.lock().add(it.gpu_id, buffer, range, flags);
        Ok(())
    })
}
