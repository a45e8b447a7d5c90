//! The ioctls on queues.

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;

use crate::ioctl::{Call, layouts};
use crate::process::Process;
use crate::process::gpu::Gpu;
use crate::process::queues::{Engine, Format, Queue};
use crate::refusal::{Refusal, Result, require};

const MAX_QUEUES: u32 = 1024;
const END_OF_PIPE_BYTES: u64 = 4096;

layouts! {
    Create {
        ring: u64, write_pointer: u64, read_pointer: u64, doorbell_offset: u64,
        ring_size: u32, gpu_id: u32, kind: u32, percentage: u32, priority: u32, id: u32,
        end_of_pipe: u64, end_of_pipe_size: u64,
        save_area: u64, save_area_size: u32, control_stack_size: u32, sdma_engine: u32, pad: u32,
    }
    Update { ring: u64, id: u32, ring_size: u32, percentage: u32, priority: u32 }
    Mask { id: u32, bits: u32, mask: u64 }
    WaveSync { id: u32, count: u32, first: u32, pad: u32 }
}

fn check_scheduling(ring_size: u32, percentage: u32, priority: u32) -> Result {
    require(percentage & 0xff <= 100, "the percentage exceeds 100")?;
    require(priority <= 15, "the priority exceeds 15")?;
    require(ring_size == 0 || ring_size.is_power_of_two(), "the ring's size is no power of two")
}

fn check_buffers(gpu: &Gpu, it: &Create, format: Format) -> Result {
    let mapped = |name: &str, address: u64, size: u64| {
        let covers = gpu.table.find(address).is_some_and(|(range, _)| range.end - address >= size);
        require(covers, &format!("the {name} is not mapped on the GPU"))
    };
    let is_doubled = format == Format::Aql && gpu.card.generation() == 8;
    require(it.ring_size >= 1024, "the ring is smaller than 1 KiB")?;
    mapped("ring", it.ring, u64::from(it.ring_size) >> u32::from(is_doubled))?;
    mapped("read pointer", it.read_pointer, 8)?;
    mapped("write pointer", it.write_pointer, 8)?;
    if format == Format::Sdma {
        return Ok(());
    }
    if it.end_of_pipe != 0 {
        require(it.end_of_pipe_size == END_OF_PIPE_BYTES, "the EOP buffer must have 4 KiB")?;
        mapped("EOP buffer", it.end_of_pipe, END_OF_PIPE_BYTES)?;
    }
    let (stack, area) = (gpu.card.control_stack_bytes(), gpu.card.save_area_bytes());
    let has_stack = u64::from(it.control_stack_size) == stack;
    require(has_stack, &format!("the control stack must have {stack} bytes"))?;
    let has_area = u64::from(it.save_area_size) >= area;
    require(has_area, &format!("the context save area must have {area} bytes"))?;
    mapped("context save area", it.save_area, area)
}

pub(super) fn create(process: &Arc<Process>, call: &Call) -> Result {
    call.with(|it: &mut Create| {
        check_scheduling(it.ring_size, it.percentage, it.priority)?;
        let gpu = process.gpu(it.gpu_id)?;
        let format = match it.kind {
            2 => Format::Aql,
            1 | 4 if gpu.card.generation() > 8 => Format::Sdma,
            1 | 4 => return Err(Refusal::unsupported(libc::EINVAL, "gfx8's SDMA queues")),
            0 => return Err(Refusal::unsupported(libc::EINVAL, "PM4 queues")),
            3 => return Err(Refusal::new(libc::ENOMEM, "the GPU has no XGMI engine")),
            _ => return Err(Refusal::invalid("the type of queue is unknown")),
        };
        check_buffers(gpu, it, format)?;
        let (doorbells, offset) = process.kfd.allocations.lock().doorbells(gpu)?;
        let mut queues = process.kfd.queues.lock();
        let id = (0..MAX_QUEUES).find(|id| !queues.0.contains_key(id));
        it.id = id.ok_or_else(|| Refusal::new(libc::ENOMEM, "the process has too many queues"))?;
        let doorbell = u64::from(it.id) * gpu.card.doorbell_bytes();
        // On gfx8 the runtime finds the doorbell by the queue's ID.
        it.doorbell_offset = offset | if gpu.card.generation() > 8 { doorbell } else { 0 };
        let queue = Queue {
            gpu: gpu.card.index,
            format,
            ring: it.ring,
            ring_size: it.ring_size.into(),
            read_pointer: it.read_pointer,
            write_pointer: it.write_pointer,
            save_area: it.save_area,
            doorbells,
            doorbell,
            paused: (it.percentage & 0xff == 0).into(),
            cooperative: false.into(),
            busy: false.into(),
            stopped: Arc::default(),
        };
        queues.0.insert(it.id, Engine::start(process, queue)?);
        Ok(())
    })
}

pub(super) fn destroy(process: &Arc<Process>, call: &Call) -> Result {
    call.with(|id: &mut u32| {
        let engine = process.kfd.queues.lock().0.remove(id);
        engine.ok_or_else(|| Refusal::invalid("no queue has this ID"))?.stop(process);
        Ok(())
    })
}

pub(super) fn update(process: &Arc<Process>, call: &Call) -> Result {
    call.with(|it: &mut Update| {
        check_scheduling(it.ring_size, it.percentage, it.priority)?;
        let queues = process.kfd.queues.lock();
        let queue = queues.get(it.id)?;
        let pauses = it.ring == 0 || it.ring_size == 0 || it.percentage & 0xff == 0;
        if !pauses && (it.ring, it.ring_size.into()) != (queue.ring, queue.ring_size) {
            return Err(Refusal::unsupported(libc::EINVAL, "a way to give a queue another ring"));
        }
        queue.paused.store(pauses, SeqCst);
        Ok(())
    })
}

/// Which compute units run a kernel changes no result, so the mask is only checked.
pub(super) fn mask(process: &Arc<Process>, call: &Call) -> Result {
    call.with(|it: &mut Mask| {
        require(
            it.bits != 0 && it.bits.is_multiple_of(32),
            "the mask's length is no multiple of 32 bits",
        )?;
        call.caller.read::<u32>(it.mask, it.bits.min(1024) as usize / 32)?;
        process.kfd.queues.lock().get(it.id).map(drop)
    })
}

pub(super) fn wave_sync(process: &Arc<Process>, call: &Call) -> Result {
    call.with(|it: &mut WaveSync| {
        let queues = process.kfd.queues.lock();
        let queue = queues.get(it.id)?;
        let is_held = |other: &Queue| other.gpu == queue.gpu && other.cooperative.load(SeqCst);
        if process.gpus[queue.gpu].card.wave_sync_resources() == 0 {
            return Err(Refusal::new(libc::ENODEV, "the GPU has no global wave sync"));
        } else if it.count != 0 && queues.iter().any(is_held) {
            return Err(Refusal::new(libc::EBUSY, "another queue has the global wave sync"));
        }
        queue.cooperative.store(it.count != 0, SeqCst);
        it.first = 0;
        Ok(())
    })
}
