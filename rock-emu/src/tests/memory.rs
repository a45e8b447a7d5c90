//! Allocation, bounds, lifetimes and reach between devices.

use proptest::prelude::*;
use rock_emu_isa::POISON;

use super::*;

#[test]
fn fresh_memory_of_any_size_is_poisoned_to_its_end() {
    let runtime = runtime();
    let caller = caller(&runtime);
    for (kind, size) in [(Kind::Device, 4), (Kind::Pinned, 5000), (Kind::Managed, (9 << 20) + 4)] {
        let start = caller.allocate(kind, size, 0).unwrap();
        assert_eq!([peek(start), peek(start + size - 4)], [POISON; 2]);
        caller.store(start, 1, NULL);
        caller.free(start).unwrap();
    }
}

#[test]
fn a_transfer_one_byte_out_of_bounds_names_the_allocation() {
    let runtime = runtime();
    let caller = caller(&runtime);
    let start = caller.allocate(Kind::Device, 10, 0).unwrap();
    assert!(caller.storing(start + 6, 0).is_ok());
    assert_reports(caller.storing(start + 7, 0), "ends 1 bytes past allocation 1, device memory");
    assert_reports(caller.storing(start + 10, 0), "the nearest is allocation 1");
    assert_reports(caller.storing(start - 4, 0), "the nearest is allocation 1");
}

#[test]
fn stale_and_invented_pointers_cannot_be_used_or_freed() {
    let runtime = runtime();
    let (caller, local) = (caller(&runtime), 0u32);
    let (stale, live) = (caller.word(), caller.word());
    caller.free(stale).unwrap();
    assert_ne!(caller.word(), stale);
    assert_reports(caller.storing(stale, 0), "freed");
    assert_reports(caller.free(stale), "freed");
    assert_reports(caller.free(live + 1), "in the middle of allocation 2");
    assert_reports(caller.free(&raw const local as usize), "not allocated by HIP");
}

#[test]
fn a_use_after_a_stream_ordered_free_is_a_fault_until_the_device_is_reset() {
    let runtime = runtime();
    let caller = caller(&runtime);
    let stream = caller.stream();
    let word = caller.allocate_async(4, None, stream).unwrap();
    caller.free_async(word, stream).unwrap();
    assert_reports(caller.free_async(word, stream), "already freed");
    caller.store(word, 1, stream);
    assert_eq!(status(caller.synchronize_stream(stream)), Status::hipErrorIllegalAddress);
    assert_reports(runtime.state().devices[0].fault.clone().map_or(Ok(()), Err), "freed");
    assert_eq!(status(caller.synchronize_device()), Status::hipErrorIllegalAddress);
    assert_eq!(runtime.drain(1), Ok(()));
    caller.reset_device(0);
    assert_eq!(caller.synchronize_device(), Ok(()));
}

#[test]
fn running_out_of_memory_is_an_error_that_queued_frees_can_cure() {
    let runtime = runtime();
    let caller = caller(&runtime);
    for size in [MEMORY + 1, usize::MAX] {
        assert_eq!(status(caller.allocate(Kind::Device, size, 0)), Status::hipErrorOutOfMemory);
    }
    assert_eq!(status(caller.allocate(Kind::Pinned, usize::MAX, 0)), Status::hipErrorOutOfMemory);
    let stream = caller.stream();
    for _ in 0..3 {
        let all = caller.allocate_async(MEMORY, None, stream).unwrap();
        assert_eq!(runtime.memory().available(0), 0);
        caller.free_async(all, stream).unwrap();
    }
    caller.synchronize_stream(stream).unwrap();
    assert_eq!(runtime.memory().available(0), MEMORY);
}

#[test]
fn kernels_reach_another_devices_memory_only_as_peers() {
    let runtime = runtime();
    let caller = caller(&runtime);
    let (before, pinned) = (caller.word(), caller.allocate(Kind::Pinned, 4, 0).unwrap());
    let reaches = |address: usize| runtime.memory().space(1).check(address as u64, 4).is_ok();
    assert!(reaches(pinned) && !reaches(before));
    runtime.memory().set_peer_access(1, 0, true).unwrap();
    assert!(reaches(before) && reaches(caller.word()));
    runtime.memory().set_peer_access(1, 0, false).unwrap();
    assert!(reaches(pinned) && !reaches(before));
}

#[test]
fn an_asynchronous_copy_is_done_with_pageable_memory_when_it_returns() {
    let runtime = runtime();
    let caller = caller(&runtime);
    let (word, stream, mut host) = (caller.word(), caller.stream(), 7u32);
    let pointer = &raw mut host;
    caller.forward(word, pointer as usize, stream);
    // SAFETY: it points to a local, which no copy is using.
    unsafe { pointer.write(8) };
    assert_eq!(peek(word), POISON);
    caller.forward(pointer as usize, word, stream);
    assert_eq!(host, 7);
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        ..ProptestConfig::with_cases(128)
    })]

    #[test]
    fn a_box_is_copied_exactly_if_it_fits(
        extent in prop::array::uniform3(1..5usize),
        (pitch, rows, offset) in (4..8usize, 4..6usize, 0..40usize),
    ) {
        const SIZE: usize = 100;
        let runtime = runtime();
        let caller = caller(&runtime);
        let [width, height, depth] = extent;
        let source: Vec<u8> = (1..=(width * height * depth) as u8).collect();
        let place = |i: usize| offset + i % width + (i / width % height + i / width / height * rows) * pitch;
        let start = caller.allocate(Kind::Pinned, SIZE, 0).unwrap();
        let mut expected = POISON.to_ne_bytes().repeat(SIZE / 4);

        let from = Surface { start: source.as_ptr() as usize, pitch: width, rows: height };
        let copy = caller.copying(Surface { start: start + offset, pitch, rows }, from, extent);
        prop_assert_eq!(copy.is_ok(), place(source.len() - 1) < SIZE);
        if let Ok(copy) = copy {
            caller.transfer(Some(copy), NULL, Blocking::Yes).unwrap();
            source.iter().enumerate().for_each(|(i, &byte)| expected[place(i)] = byte);
        }
        let found = (0..SIZE / 4).flat_map(|word| peek(start + 4 * word).to_ne_bytes());
        prop_assert_eq!(found.collect::<Vec<_>>(), expected);
    }
}
