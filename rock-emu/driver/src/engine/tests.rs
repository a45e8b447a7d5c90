//! Packets that no runtime here sends, and what a bad one comes to.

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{Context, Result, Stop};
use crate::memory::{Buffer, PAGE, Placement};
use crate::process::queues::{Format, Queue};
use crate::tests::{GTT, START, mapped, process};

const DATA: u64 = START + 2 * PAGE;

/// Calls `test` with a queue whose ring starts with `words`. No thread serves it.
fn with_ring<T>(gpu: &str, words: &[u32], test: impl FnOnce(&Context<'_>) -> T) -> T {
    let process = process(gpu);
    mapped(&process, START, 64 * PAGE, GTT);
    let queue = Queue {
        gpu: 0,
        format: Format::Aql,
        ring: START,
        ring_size: PAGE,
        read_pointer: START + PAGE + 128,
        write_pointer: START + PAGE + 56,
        save_area: 0,
        doorbells: Buffer::new(PAGE, Placement { card: 0, flags: 0 }, None).unwrap(),
        doorbell: 0,
        paused: false.into(),
        cooperative: false.into(),
        busy: false.into(),
        stopped: Arc::default(),
    };
    let context = Context { process: &process, gpu: &process.gpus[0], queue: &queue };
    context.view().write(START, bytemuck::cast_slice(words)).unwrap();
    test(&context)
}

fn complaint(outcome: Result<u64>) -> String {
    match outcome {
        Err(Stop::Exception(_, reason)) => reason,
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_packet_that_is_not_served_is_named() {
    let aql = |gpu, words: &[u32]| with_ring(gpu, words, |it| complaint(it.run_aql(0)));
    assert!(aql("gfx1036", &[4]).contains("AQL's packet type 4"));
    assert!(aql("gfx1036", &[9 << 16]).contains("vendor packet 9"));
    assert!(aql("gfx1036", &[1 << 16, 0xc002_3700]).contains("PM4 packet 0x37"));
    assert!(aql("gfx803", &[0xc000_1000, 0, 0xc000_3700]).contains("PM4 packet 0x37"));
    assert!(aql("gfx1036", &[2 | 1 << 16, 2000 | 1 << 16, 1]).contains("blocks of [2000, 1, 1]"));
    let sdma = with_ring("gfx1036", &[0x0502], |it| complaint(it.run_sdma(0)));
    assert!(sdma.contains("SDMA packet 2.5"), "{sdma}");
}

#[test]
fn a_barrier_or_needs_one_signal_and_completes_its_own() {
    let [pending, done, own] = [0, 64, 128].map(|offset| (DATA + offset) as u32);
    with_ring("gfx1036", &[5, 0, pending, 0, done, 0, 0, 0, 0, 0, 0, 0, 0, 0, own], |it| {
        let view = it.view();
        let value = |signal: u32| view.atomic64(u64::from(signal) + 8).unwrap();
        [pending, own].into_iter().for_each(|signal| value(signal).store(3, SeqCst));
        assert_eq!(it.run_aql(0).unwrap(), 1);
        assert_eq!([pending, own].map(|signal| value(signal).load(SeqCst)), [3, 2]);
        assert_eq!(view.read::<u16>(START).unwrap(), 1);
    });
}

#[test]
fn a_fill_writes_its_count_and_a_copy_beyond_the_buffer_faults() {
    let fill = [11 | 2 << 30, DATA as u32, 0, 0x0403_0201, 4];
    let copy = [1, 64 * PAGE as u32 - 1, 0, START as u32, 0, DATA as u32, 0];
    with_ring("gfx1100", &[&fill[..], &copy].concat(), |it| {
        assert_eq!(it.run_sdma(0).unwrap(), 20);
        assert_eq!(it.view().read::<[u8; 9]>(DATA).unwrap(), [1, 2, 3, 4, 1, 2, 3, 4, 0]);
        let Err(Stop::PageFault(miss, _)) = it.run_sdma(20) else { panic!("no fault") };
        assert_eq!((miss.address, miss.write), (START + 64 * PAGE, true));
    });
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 64, ..Default::default() })]

    #[test]
    fn any_packet_advances_the_ring_or_stops_it(
        opcode in 0..20u32,
        pm4 in prop::sample::select(vec![0xc002_3f00, 0xc005_4900, 0xc005_5800, 0xc006_5800]),
        words in prop::array::uniform16(prop_oneof![Just(0), Just(DATA as u32), any::<u32>()]),
    ) {
        with_ring("gfx1200", &[&[words[0] & 0xffff_0400 | opcode], &words[1..]].concat(), |it| {
            // So that no poll waits.
            it.queue.stopped.store(true, SeqCst);
            assert!(it.run_sdma(0).ok().is_none_or(|next| next >= 4));
            let outcome = it.run_pm4(&it.view(), &[&[pm4], &words[..]].concat());
            assert!(!matches!(outcome, Err(Stop::Destroyed)));
        });
    }
}
