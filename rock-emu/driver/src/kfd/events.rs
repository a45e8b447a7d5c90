//! The ioctls on events.

use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::events::Awaited;
use crate::ioctl::{Call, layouts};
use crate::process::Process;
use crate::refusal::Result;

/// `KFD_MMAP_TYPE_EVENTS`.
const EVENT_PAGE_OFFSET: u64 = 2 << 62;

layouts! {
    /// `page` is at first the handle of the buffer that shall hold the mailboxes, or 0.
    Create { page: u64, trigger: u32, kind: u32, auto_reset: u32, node: u32, id: u32, slot: u32 }
    Wait { events: u64, count: u32, all: u32, milliseconds: u32, result: u32 }
}

pub(super) fn create(process: &Arc<Process>, call: &Call) -> Result {
    call.with(|it: &mut Create| {
        if it.page != 0 {
            let page = process.kfd.allocations.lock().buffer(it.page)?;
            process.events.set_page(page)?;
        }
        let (id, has_slot) = process.events.create(it.kind, it.auto_reset != 0)?;
        (it.id, it.trigger) = (id, id);
        (it.page, it.slot) = if has_slot { (EVENT_PAGE_OFFSET, id) } else { (0, 0) };
        Ok(())
    })
}

pub(super) fn destroy(process: &Arc<Process>, call: &Call) -> Result {
    call.with(|id: &mut u32| process.events.destroy(*id))
}

/// The runtime sets an event after it has changed a signal, for which an engine may be waiting.
pub(super) fn set(process: &Arc<Process>, call: &Call) -> Result {
    process.bell.ring();
    call.with(|id: &mut u32| process.events.set(*id))
}

pub(super) fn reset(process: &Arc<Process>, call: &Call) -> Result {
    call.with(|id: &mut u32| process.events.reset(*id))
}

pub(super) fn wait(process: &Arc<Process>, call: &Call) -> Result {
    let (complete, timeout, failure) = (0, 1, 2);
    process.bell.ring();
    call.with(|it: &mut Wait| {
        it.result = failure;
        let mut awaited = call.caller.read::<Awaited>(it.events, it.count as usize)?;
        let deadline = (it.milliseconds != u32::MAX)
            .then(|| Instant::now() + Duration::from_millis(it.milliseconds.into()));
        if process.events.wait(&mut awaited, it.all != 0, deadline)? {
            call.caller.write(it.events, &awaited)?;
            it.result = complete;
        } else {
            it.result = timeout;
        }
        Ok(())
    })
}
