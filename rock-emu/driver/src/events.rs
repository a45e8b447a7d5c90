//! KFD's events, by which a GPU wakes a thread that waits.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Instant;

use parking_lot::{Condvar, Mutex};

use crate::ioctl::layouts;
use crate::memory::Buffer;
use crate::refusal::{Refusal, Result, require};

/// How many events have a mailbox.
pub(crate) const SLOTS: u32 = 4096;
const FIRST_WITHOUT_SLOT: u32 = 0x4000_0000;
const EMPTY_SLOT: u64 = u64::MAX;

pub(crate) const SIGNAL: u32 = 0;
const DEBUG: u32 = 5;
const HARDWARE_EXCEPTION: u32 = 3;
pub(crate) const MEMORY: u32 = 8;

layouts! {
    /// `kfd_hsa_memory_exception_data`.
    PageFault {
        not_present: u32, read_only: u32, no_execute: u32, imprecise: u32,
        address: u64, gpu_id: u32, error_type: u32,
    }
    /// `kfd_event_data`. `data` holds a signal's age, or a `PageFault`.
    Awaited { data: [u64; 4], extension: u64, id: u32, pad: u32 }
}

#[derive(Debug)]
struct Event {
    kind: u32,
    auto_reset: bool,
    signalled: bool,
    /// One more than the times that it has been set.
    age: u64,
    waiters: usize,
    fault: [u64; 4],
}

impl Event {
    fn set(&mut self) {
        self.signalled = !self.auto_reset || self.waiters == 0;
        self.age += 1;
    }
}

#[derive(Debug, Default)]
struct Table {
    events: BTreeMap<u32, Event>,
    /// The mailboxes. A GPU writes to one, and then interrupts.
    page: Option<Arc<Buffer>>,
}

impl Table {
    fn slot(&self, id: u32) -> Option<&AtomicU64> {
        let page = self.page.as_ref().filter(|_| id < SLOTS)?;
        // SAFETY: `set_page` has checked the size, and buffers start at page boundaries.
        Some(unsafe { AtomicU64::from_ptr((page.host() as *mut u64).add(id as usize)) })
    }

    fn signal(&mut self, id: u32) -> Result<&mut Event> {
        let event = self.events.get_mut(&id).filter(|event| event.kind == SIGNAL);
        event.ok_or_else(|| Refusal::invalid(format!("no signal event has the ID {id}")))
    }
}

/// The events of one process.
#[derive(Debug, Default)]
pub(crate) struct Events {
    table: Mutex<Table>,
    changed: Condvar,
}

impl Events {
    pub(crate) fn set_page(&self, page: Arc<Buffer>) -> Result {
        let mut table = self.table.lock();
        require(table.page.is_none(), "the event page is set already")?;
        require(page.size >= u64::from(SLOTS) * 8, "the event page is too small")?;
        table.page = Some(page);
        (0..SLOTS).filter_map(|id| table.slot(id)).for_each(|it| it.store(EMPTY_SLOT, SeqCst));
        Ok(())
    }

    pub(crate) fn is_page(&self, buffer: &Arc<Buffer>) -> bool {
        self.table.lock().page.as_ref().is_some_and(|page| Arc::ptr_eq(page, buffer))
    }

    /// Returns the new event's ID, and whether that is the number of a mailbox too.
    pub(crate) fn create(&self, kind: u32, auto_reset: bool) -> Result<(u32, bool)> {
        let mut table = self.table.lock();
        let has_slot = matches!(kind, SIGNAL | DEBUG);
        if has_slot && table.page.is_none() {
            return Err(Refusal::unsupported(libc::ENOMEM, "signal events without an event page"));
        }
        // The real driver keeps 0 for itself.
        let mut ids = if has_slot { 1..SLOTS } else { FIRST_WITHOUT_SLOT..i32::MAX as u32 };
        let id = ids.find(|id| !table.events.contains_key(id));
        let id = id.ok_or_else(|| Refusal::new(libc::ENOSPC, "every event is in use"))?;
        table.slot(id).inspect(|slot| slot.store(EMPTY_SLOT, SeqCst));
        let event = Event { kind, auto_reset, signalled: false, age: 1, waiters: 0, fault: [0; 4] };
        table.events.insert(id, event);
        Ok((id, has_slot))
    }

    pub(crate) fn destroy(&self, id: u32) -> Result {
        let event = self.table.lock().events.remove(&id);
        self.changed.notify_all();
        require(event.is_some(), "no event has this ID")
    }

    pub(crate) fn set(&self, id: u32) -> Result {
        self.table.lock().signal(id)?.set();
        self.changed.notify_all();
        Ok(())
    }

    pub(crate) fn reset(&self, id: u32) -> Result {
        self.table.lock().signal(id)?.signalled = false;
        Ok(())
    }

    /// Sets each event whose mailbox has been written.
    pub(crate) fn interrupt(&self) {
        let mut table = self.table.lock();
        let is_written = |id: &u32| {
            table.slot(*id).is_some_and(|slot| {
                slot.load(SeqCst) != EMPTY_SLOT && slot.swap(EMPTY_SLOT, SeqCst) != EMPTY_SLOT
            })
        };
        let ids: Vec<_> = table.events.keys().copied().filter(is_written).collect();
        for id in ids {
            table.events.entry(id).and_modify(Event::set);
        }
        self.changed.notify_all();
    }

    pub(crate) fn page_fault(&self, fault: PageFault) {
        self.broadcast(MEMORY, bytemuck::cast(fault));
    }

    /// Says that the GPU hung, and was reset.
    pub(crate) fn hang(&self, gpu_id: u32) {
        let memory_is_lost = 1;
        self.broadcast(
            HARDWARE_EXCEPTION,
            bytemuck::cast([0, 0, memory_is_lost, gpu_id, 0, 0, 0, 0]),
        );
    }

    fn broadcast(&self, kind: u32, fault: [u64; 4]) {
        for event in self.table.lock().events.values_mut().filter(|event| event.kind == kind) {
            event.fault = fault;
            event.set();
        }
        self.changed.notify_all();
    }

    /// Waits for one or all of `awaited`, and fills in their data. `false` means that time ran out.
    pub(crate) fn wait(
        &self,
        awaited: &mut [Awaited],
        all: bool,
        deadline: Option<Instant>,
    ) -> Result<bool> {
        let mut table = self.table.lock();
        require(
            awaited.iter().all(|it| table.events.contains_key(&it.id)),
            "no event has this ID",
        )?;
        // For each event, its age now if it has yet to be set.
        let mut pending = Vec::new();
        for entry in awaited.iter() {
            let Some(event) = table.events.get_mut(&entry.id) else { continue };
            let has_aged = event.kind == SIGNAL && ![0, event.age].contains(&entry.data[0]);
            let is_set = event.signalled || has_aged;
            event.signalled &= !event.auto_reset;
            event.waiters += usize::from(!is_set);
            pending.push((!is_set).then_some(event.age));
        }
        let mut expired = false;
        let outcome = loop {
            let state = |(entry, age): (&Awaited, &Option<u64>)| {
                table.events.get(&entry.id).map(|event| *age != Some(event.age))
            };
            let Some(set) = awaited.iter().zip(&pending).map(state).collect::<Option<Vec<_>>>()
            else {
                break Err(Refusal::new(libc::EIO, "an event was destroyed during the wait"));
            };
            if !set.contains(&false) || !all && set.contains(&true) {
                break Ok(true);
            } else if expired {
                break Ok(false);
            }
            match deadline {
                Some(deadline) => {
                    expired = self.changed.wait_until(&mut table, deadline).timed_out()
                }
                None => self.changed.wait(&mut table),
            }
        };
        for (entry, age) in awaited.iter_mut().zip(pending) {
            let Some(event) = table.events.get_mut(&entry.id) else { continue };
            event.waiters = event.waiters.saturating_sub(age.is_some().into());
            if matches!(outcome, Ok(true)) && age != Some(event.age) {
                match event.kind {
                    MEMORY | HARDWARE_EXCEPTION => entry.data = event.fault,
                    SIGNAL if entry.data[0] != 0 => entry.data[0] = event.age,
                    _ => {}
                }
            }
        }
        outcome
    }
}
