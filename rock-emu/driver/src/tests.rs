//! The ioctls, called as the runtime calls them.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rock_emu_isa::{Disassembler, Variables};

use crate::events::Awaited;
use crate::ioctl::Call;
use crate::kfd::{events, memory, queues, svm};
use crate::machine::{Machine, Node};
use crate::memory::{PAGE, Placement, View};
use crate::process::Process;
use crate::refusal::Result;
use crate::settings::Settings;

const CREATE_QUEUE: u8 = 0x02;
const DESTROY_QUEUE: u8 = 0x03;
const CREATE_EVENT: u8 = 0x08;
const SET_EVENT: u8 = 0x0a;
const WAIT_EVENTS: u8 = 0x0c;
const ALLOCATE: u8 = 0x16;
const FREE: u8 = 0x17;
const MAP: u8 = 0x18;
const UNMAP: u8 = 0x19;
const SVM: u8 = 0x20;

pub(crate) const START: u64 = 0x100_0000;
pub(crate) const GTT: u32 = Placement::GTT | Placement::WRITABLE;

pub(crate) fn process(gpus: &str) -> Arc<Process> {
    let variables = [("ROCK_EMULATE", gpus), ("ROCK_EMU_MEMORY", "64")];
    let settings = Settings::read(&Variables::listed(&variables)).unwrap();
    let machine = Machine::new(settings, tempfile::tempdir().unwrap().path()).unwrap();
    Process::new(Arc::new(machine), Disassembler::search([]))
}

fn request<T: Pod>(process: &Arc<Process>, node: Node, number: u8, mut arguments: T) -> Result<T> {
    let letter = if node == Node::Kfd { b'K' } else { b'd' };
    let request =
        3 << 30 | (size_of::<T>() as u32) << 16 | u32::from(u16::from_le_bytes([number, letter]));
    // SAFETY: the tests pass addresses of their own variables, or unmapped ones.
    process.ioctl(node, &unsafe { Call::new(request, &raw mut arguments as u64) })?;
    Ok(arguments)
}

fn kfd<T: Pod>(process: &Arc<Process>, number: u8, arguments: T) -> Result<T> {
    request(process, Node::Kfd, number, arguments)
}

fn errno<T>(outcome: Result<T>) -> i32 {
    outcome.err().map_or(0, |refusal| refusal.errno)
}

fn allocate(process: &Arc<Process>, address: u64, size: u64, flags: u32) -> Result<u64> {
    let gpu_id = process.gpus[0].card.gpu_id();
    let arguments = memory::Allocate { address, size, gpu_id, flags, ..Zeroable::zeroed() };
    Ok(kfd(process, ALLOCATE, arguments)?.handle)
}

fn change(process: &Arc<Process>, number: u8, handle: u64, gpu: usize) -> Result {
    let gpu_id = process.gpus[gpu].card.gpu_id();
    kfd(
        process,
        number,
        memory::Map { handle, gpu_ids: &raw const gpu_id as u64, count: 1, done: 0 },
    )
    .map(drop)
}

/// A buffer on the first GPU.
pub(crate) fn mapped(process: &Arc<Process>, address: u64, size: u64, flags: u32) -> u64 {
    let handle = allocate(process, address, size, flags).unwrap();
    change(process, MAP, handle, 0).unwrap();
    handle
}

#[test]
fn an_ioctl_that_is_not_served_is_named() {
    let process = process("gfx1036");
    for (node, number, name) in [
        (Node::Kfd, 0x22, "AMDKFD_IOC_CRIU_OP"),
        (Node::Kfd, 0x70, "0x70"),
        (Node::Kfd, 0x81, "out-of-tree"),
        (Node::Render(0), 0x44, "DRM's ioctl 0x44"),
    ] {
        let refusal = request(&process, node, number, [0u64; 8]).unwrap_err();
        assert!(refusal.is_our_gap && refusal.reason.contains(name), "{refusal:?}");
    }
}

#[test]
fn allocations_are_refused_as_linux_refuses_them() {
    let process = process("gfx803");
    for (size, flags, expected) in [
        (0, GTT, libc::EINVAL),
        (PAGE, 0, libc::EINVAL),
        (PAGE, Placement::VRAM | Placement::PUBLIC, libc::EINVAL),
        (2 * PAGE, Placement::DOORBELL, libc::EINVAL),
        (PAGE, Placement::DOORBELL, 0),
        (40 << 20, Placement::VRAM, 0),
        (40 << 20, Placement::VRAM, libc::ENOMEM),
        (u64::MAX, GTT, libc::ENOMEM),
    ] {
        assert_eq!(errno(allocate(&process, START, size, flags)), expected, "{size} {flags:#x}");
    }
}

#[test]
fn a_gpu_reaches_a_buffer_only_while_it_is_mapped_there() {
    let process = process("gfx1100,gfx1036,gfx1200");
    let reaches = |gpu: usize| View::new(&process.gpus[gpu].table).write(START, &[1]).is_ok();
    let handle = mapped(&process, START, PAGE, Placement::VRAM | Placement::WRITABLE);
    assert_eq!([0, 1, 2].map(reaches), [true, false, false]);
    assert_eq!([1, 2].map(|gpu| errno(change(&process, MAP, handle, gpu))), [libc::EINVAL, 0]);
    let overlapping = allocate(&process, START, PAGE, GTT).unwrap();
    assert_eq!(errno(change(&process, MAP, overlapping, 0)), libc::EINVAL);
    assert_eq!(errno(kfd(&process, FREE, handle)), libc::EBUSY);
    change(&process, UNMAP, handle, 0).unwrap();
    assert_eq!([0, 1, 2].map(reaches), [false, false, true]);
    change(&process, UNMAP, handle, 2).unwrap();
    kfd(&process, FREE, handle).unwrap();
    assert_eq!(process.gpus[0].vram.used(), 0);
}

#[test]
fn a_ring_is_mapped_twice_and_a_buffer_may_be_read_only() {
    let process = process("gfx803");
    mapped(&process, START, 2 * PAGE, GTT | Placement::AQL_RING);
    mapped(&process, 2 * START, PAGE, Placement::GTT);
    let view = View::new(&process.gpus[0].table);
    view.write(START + PAGE - 1, &[7, 8]).unwrap();
    assert_eq!(view.read::<u8>(START).unwrap(), 8);
    assert!(view.read::<u8>(2 * START).is_ok() && view.write(2 * START, &[1]).is_err());
}

#[test]
fn shared_virtual_memory_follows_its_attributes_and_ends_with_its_pages() {
    let process = process("gfx1036");
    let mut pages = memmap2::MmapMut::map_anon(64 * PAGE as usize).unwrap();
    let (start, gpu) = (pages.as_mut_ptr() as u64, u64::from(process.gpus[0].card.gpu_id()));
    let attribute = |operation: u64, address, count: u64, kind: u32| {
        let arguments = [address, count * PAGE, 1 << 32 | operation, gpu << 32 | u64::from(kind)];
        kfd(&process, SVM, arguments).unwrap()[3] as u32
    };
    let reaches = |address| View::new(&process.gpus[0].table).write(address, &[9]).is_ok();
    attribute(0, start, 64, svm::ACCESS);
    attribute(0, start + PAGE, 1, svm::NO_ACCESS);
    assert_eq!([0, 1, 2].map(|page| reaches(start + page * PAGE)), [true, false, true]);
    assert_eq!(
        [1, 2].map(|count| attribute(1, start, count, svm::ACCESS)),
        [svm::ACCESS, svm::NO_ACCESS]
    );
    assert_eq!(pages[0], 9);
    // No process can map these pages, so they stand for ones that have been unmapped.
    process.gpus[0].table.map(0..PAGE, crate::memory::Mapping::shared(true)).unwrap();
    assert!(!reaches(8));
}

#[test]
fn a_queue_needs_its_buffers_and_holds_them() {
    let process = process("gfx1036");
    let card = &process.gpus[0].card;
    let handle = mapped(&process, START, 32 << 20, GTT);
    let good = queues::Create {
        ring: START,
        ring_size: 4096,
        read_pointer: START + PAGE,
        write_pointer: START + PAGE + 8,
        gpu_id: card.gpu_id(),
        kind: 2,
        percentage: 100,
        save_area: START + 2 * PAGE,
        save_area_size: card.save_area_bytes() as u32,
        control_stack_size: card.control_stack_bytes() as u32,
        ..Zeroable::zeroed()
    };
    for bad in [
        queues::Create { ring_size: 5000, ..good },
        queues::Create { priority: 16, ..good },
        queues::Create { percentage: 101, ..good },
        queues::Create { read_pointer: 8, ..good },
        queues::Create { save_area_size: 4096, ..good },
        queues::Create { control_stack_size: 0, ..good },
        queues::Create { gpu_id: 1, ..good },
    ] {
        assert_eq!(errno(kfd(&process, CREATE_QUEUE, bad)), libc::EINVAL, "{bad:?}");
    }
    let id = kfd(&process, CREATE_QUEUE, good).unwrap().id;
    assert_eq!(errno(change(&process, UNMAP, handle, 0)), libc::EBUSY);
    kfd(&process, DESTROY_QUEUE, id).unwrap();
    change(&process, UNMAP, handle, 0).unwrap();
}

#[test]
fn an_event_resets_itself_and_its_age_tells_a_late_waiter() {
    let process = process("gfx1036");
    let page = mapped(&process, START, 8 * PAGE, GTT);
    let create = events::Create { page, auto_reset: 1, ..Zeroable::zeroed() };
    let id = kfd(&process, CREATE_EVENT, create).unwrap().id;
    assert_eq!(errno(kfd(&process, CREATE_EVENT, create)), libc::EINVAL);
    let wait = |age| {
        let mut awaited = Awaited { data: [age, 0, 0, 0], id, ..Zeroable::zeroed() };
        let wait = events::Wait { events: &raw mut awaited as u64, count: 1, ..Zeroable::zeroed() };
        (kfd(&process, WAIT_EVENTS, wait).unwrap().result == 0).then_some(awaited.data[0])
    };
    assert_eq!(wait(1), None);
    kfd(&process, SET_EVENT, id).unwrap();
    assert_eq!([0, 0, 1, 2].map(wait), [Some(0), None, Some(2), None]);
    View::new(&process.gpus[0].table).write(START + 8 * u64::from(id), &[id as u8]).unwrap();
    process.events.interrupt();
    assert_eq!(wait(2), Some(3));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 32, ..Default::default() })]

    /// No value here is an address that the process has mapped, or one of its descriptors.
    #[test]
    fn no_arguments_make_an_ioctl_panic(
        words in prop::array::uniform12(prop::sample::select(vec![0, 0x5100, 0x5100 << 32, PAGE, 1 << 63, u64::MAX])),
    ) {
        let process = process("gfx1036");
        for (node, number) in (0..0x50).flat_map(|it| [(Node::Kfd, it), (Node::Render(0), it)]) {
            if let Err(refusal) = request(&process, node, number, words) {
                prop_assert!(refusal.errno > 0 && !refusal.reason.is_empty());
            }
        }
    }
}
