//! AQL packets, and the signals that order them.

use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

use super::Context;
use super::stop::{Exception, Result};
use crate::memory::View;

/// Offsets in `amd_queue_t`.
const READ_INDEX: u64 = 128;
pub(super) const SCRATCH_SIZE: u64 = 140;
pub(super) const PROPERTIES: u64 = 180;
const PROFILING: u32 = 1 << 3;

/// Offsets in `amd_signal_t`. The mailbox's address is followed by its event's ID, and the time at
/// which a packet started by that at which it ended.
pub(super) const VALUE: u64 = 8;
const MAILBOX: u64 = 16;
const TIMES: u64 = 32;

const PACKET_BYTES: u64 = 64;

/// `hsa_packet_type_t`.
const VENDOR: u8 = 0;
const INVALID: u8 = 1;
const DISPATCH: u8 = 2;
const BARRIER_AND: u8 = 3;
const BARRIER_OR: u8 = 5;

/// AMD's vendor packets, by their third byte.
const INDIRECT_BUFFER: u8 = 1;
const BARRIER_VALUE: u8 = 2;

impl Context<'_> {
    /// The address of the queue's `amd_queue_t`.
    pub(super) fn descriptor(&self) -> u64 {
        self.queue.read_pointer.wrapping_sub(READ_INDEX)
    }

    /// Runs the packet with this index, and returns the next index.
    pub(super) fn run_aql(&self, index: u64) -> Result<u64> {
        let view = self.view();
        let address = self.queue.ring + index.wrapping_mul(PACKET_BYTES) % self.queue.ring_size;
        let header = view.atomic16(address)?;
        // A writer claims its slot first, and makes the header valid last.
        self.wait_until(|| Ok(header.load(SeqCst) as u8 != INVALID))?;
        let packet: [u64; 8] = view.read(address)?;
        let [kind, _, format, top, ..] = packet[0].to_le_bytes();
        let words: [u32; 16] = bytemuck::cast(packet);
        let mut completion = packet[7];
        let started = self.process.ticks();
        match (kind, format) {
            (VENDOR, _) if self.gpu.card.generation() == 8 && top >> 6 == 3 => {
                completion = 0;
                self.run_pm4(&view, &words)?;
            }
            (VENDOR, INDIRECT_BUFFER) => self.run_pm4(&view, &words[1..5])?,
            (VENDOR, BARRIER_VALUE) => self.wait_for_value(&view, packet)?,
            (DISPATCH, _) => self.dispatch(&view, bytemuck::cast(packet), address, index)?,
            (BARRIER_AND | BARRIER_OR, _) => self.wait_for_zero(&view, &packet[1..6], kind)?,
            (VENDOR, _) => {
                let reason = format!("the emulated driver lacks AQL's vendor packet {format}");
                return Err(Exception::VendorPacket.because(reason));
            }
            _ => {
                let reason = format!("the emulated driver lacks AQL's packet type {kind}");
                return Err(Exception::Packet.because(reason));
            }
        }
        let properties: u32 = view.read(self.descriptor() + PROPERTIES)?;
        if completion != 0 && properties & PROFILING != 0 {
            view.write(completion + TIMES, bytemuck::bytes_of(&[started, self.process.ticks()]))?;
        }
        header.store(INVALID.into(), SeqCst);
        view.atomic64(self.queue.read_pointer)?.store(index + 1, SeqCst);
        self.signal(&view, completion, |value| _ = value.fetch_sub(1, SeqCst))?;
        Ok(index + 1)
    }

    /// Changes the value of a signal, unless it is null, and wakes those who wait for it.
    pub(super) fn signal(
        &self,
        view: &View<'_>,
        signal: u64,
        change: impl FnOnce(&AtomicU64),
    ) -> Result {
        if signal == 0 {
            return Ok(());
        }
        // Once the value has changed, the signal may be destroyed.
        let [mailbox, event]: [u64; 2] = view.read(signal.wrapping_add(MAILBOX))?;
        let mailbox = (mailbox != 0).then(|| view.atomic64(mailbox)).transpose()?;
        change(view.atomic64(signal.wrapping_add(VALUE))?);
        mailbox.inspect(|mailbox| mailbox.store(event & 0xffff_ffff, SeqCst));
        self.interrupt();
        Ok(())
    }

    fn wait_for_zero(&self, view: &View<'_>, signals: &[u64], kind: u8) -> Result {
        let signals = signals.iter().filter(|&&signal| signal != 0);
        let values = signals.map(|signal| view.atomic64(signal.wrapping_add(VALUE)));
        let mut values = values.collect::<std::result::Result<Vec<_>, _>>()?;
        let count = values.len();
        self.wait_until(|| {
            values.retain(|value| value.load(SeqCst) != 0);
            Ok(values.is_empty() || kind == BARRIER_OR && values.len() < count)
        })
    }

    fn wait_for_value(&self, view: &View<'_>, packet: [u64; 8]) -> Result {
        let [_, signal, wanted, mask, condition, ..] = packet;
        let holds: fn(&i64, &i64) -> bool = match condition as u32 {
            0 => i64::eq,
            1 => i64::ne,
            2 => i64::lt,
            3 => i64::ge,
            other => {
                let reason = format!("a barrier-value packet has the unknown condition {other}");
                return Err(Exception::VendorPacket.because(reason));
            }
        };
        if signal == 0 {
            return Ok(());
        }
        let value = view.atomic64(signal.wrapping_add(VALUE))?;
        self.wait_until(|| Ok(holds(&((value.load(SeqCst) & mask) as i64), &(wanted as i64))))
    }
}
