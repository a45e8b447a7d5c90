//! The buffer through which waves call the host.
//!
//! A wave pops a packet from the free stack, fills a slot for each active lane, pushes the packet
//! on the ready stack and raises a signal. It reads the replies once the packet's flag is cleared.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use rock_emu_isa::AddressSpace;

use super::SharedWords;
use crate::error::Result;

/// One lane's request.
pub(super) type Slot = [u64; 8];

/// A wave does not check that a packet is free, so there is one for each wave that a device holds.
const PACKETS: usize = 1024;
const LANES: usize = 64;

// Where things lie, in words. The first six are the structure that kernels are given.
const FREE_STACK: usize = 3;
const READY_STACK: usize = 4;
/// An `amd_signal_t`: its kind, its value and the address of its mailbox.
const SIGNAL: usize = 8;
const MAILBOX: usize = 16;
/// For each packet: the next on its stack, the active lanes, and the service with the flag.
const HEADERS: usize = 24;
const PAYLOADS: usize = HEADERS + 3 * PACKETS;

const USER_SIGNAL: u64 = 1;
const READY_FLAG: u64 = 1 << 32;

pub(super) struct Hostcalls(SharedWords);

impl Hostcalls {
    pub(super) fn new(space: &AddressSpace) -> Result<Self> {
        let it = SharedWords::new(PAYLOADS + PACKETS * LANES * 8, space, "the hostcall buffer")?;
        let put = |at: usize, values: &[u64]| {
            it.words[at..].iter().zip(values).for_each(|(word, &value)| word.store(value, Relaxed));
        };
        put(0, &[it.address(HEADERS), it.address(PAYLOADS), it.address(SIGNAL)]);
        // A link is a packet's index under a tag, which keeps it from being null.
        let link = |packet: usize| (PACKETS + packet) as u64;
        put(FREE_STACK, &[link(0), 0, PACKETS as u64 - 1]);
        (1..PACKETS).for_each(|packet| put(HEADERS + 3 * (packet - 1), &[link(packet)]));
        // Only a signal that has a mailbox interrupts the host.
        put(SIGNAL, &[USER_SIGNAL, 0, it.address(MAILBOX)]);
        Ok(Self(it))
    }

    pub(super) fn address(&self) -> u64 {
        self.0.address(0)
    }

    /// Answers every request that is ready. `answer` takes a service's number and a lane's slot.
    pub(super) fn serve(&self, answer: impl Fn(u32, Slot) -> u64) {
        let words = &self.0.words;
        let mut link = words[READY_STACK].swap(0, Acquire);
        // A kernel that overwrote the links could have made a cycle.
        for _ in 0..PACKETS {
            if link == 0 {
                break;
            }
            let packet = link as usize % PACKETS;
            let header = &words[HEADERS + 3 * packet..];
            let [next, lanes, service] = [0, 1, 2].map(|word| header[word].load(Relaxed));
            for lane in (0..LANES).filter(|lane| lanes >> lane & 1 == 1) {
                let slot = &words[PAYLOADS + 8 * (LANES * packet + lane)..];
                let request = std::array::from_fn(|word| slot[word].load(Relaxed));
                slot[0].store(answer(service as u32, request), Relaxed);
            }
            header[2].fetch_and(!READY_FLAG, Release);
            link = next;
        }
    }
}
