//! The PM4 packets that runtimes put into AQL queues, to manage caches.

use std::sync::atomic::Ordering::SeqCst;

use super::Context;
use super::stop::{Exception, Result};
use crate::memory::View;

const NOP: u8 = 0x10;
const INDIRECT_BUFFER: u8 = 0x3f;
const RELEASE_MEM: u8 = 0x49;
const ACQUIRE_MEM: u8 = 0x58;

/// In CP_COHER_CNTL, up to gfx9.
const WRITE_BACK_AND_INVALIDATE_L2: u32 = 1 << 18 | 1 << 23;
const INVALIDATE_INSTRUCTIONS: u32 = 1 << 29;
/// The same in GCR_CNTL, from gfx10 on.
const GCR_WRITE_BACK_AND_INVALIDATE_L2: u32 = 1 << 14 | 1 << 15;
const GCR_INVALIDATE_INSTRUCTIONS: u32 = 3;

pub(super) fn join(low: u32, high: u32) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

impl Context<'_> {
    pub(super) fn run_pm4(&self, view: &View<'_>, words: &[u32]) -> Result {
        self.run_level(view, words, 0)
    }

    fn run_level(&self, view: &View<'_>, mut words: &[u32], level: u32) -> Result {
        let invalid = |reason: String| Exception::VendorPacket.because(reason);
        while let Some((&header, rest)) = words.split_first() {
            let (opcode, length) = ((header >> 8) as u8, (header >> 16 & 0x3fff) as usize + 1);
            let split = rest.split_at_checked(length).filter(|_| header >> 30 == 3);
            let (body, rest) = split
                .ok_or_else(|| invalid(format!("{header:#010x} starts no whole PM4 packet")))?;
            match (opcode, body) {
                (NOP, _) => {}
                (INDIRECT_BUFFER, &[low, high, control]) if level < 2 => {
                    let mut inner = vec![0u32; (control & 0xf_ffff) as usize];
                    let address = join(low & !3, high & 0xffff);
                    view.read_into(address, bytemuck::cast_slice_mut(&mut inner))?;
                    self.run_level(view, &inner, level + 1)?;
                }
                (ACQUIRE_MEM, &[control, size, size_high, base, base_high, _, ref newer @ ..]) => {
                    let start = join(base, base_high & 0xff_ffff) << 8;
                    let range = start..start.saturating_add(join(size, size_high & 0xff) << 8);
                    let (control, instructions, data) = match newer {
                        &[control] => {
                            (control, GCR_INVALIDATE_INSTRUCTIONS, GCR_WRITE_BACK_AND_INVALIDATE_L2)
                        }
                        _ => (control, INVALIDATE_INSTRUCTIONS, WRITE_BACK_AND_INVALIDATE_L2),
                    };
                    if control & instructions != 0 {
                        self.gpu.kernels.forget(range.clone());
                    }
                    if control & data == data {
                        self.gpu.stale.flush(&range);
                    }
                }
                (RELEASE_MEM, &[_, select, low, high, data, data_high, ..]) => {
                    let address = join(low, high);
                    match select >> 29 {
                        0 => {}
                        1 => view.atomic32(address)?.store(data, SeqCst),
                        2 => view.atomic64(address)?.store(join(data, data_high), SeqCst),
                        _ => view.atomic64(address)?.store(self.process.ticks(), SeqCst),
                    }
                    self.interrupt();
                }
                _ => {
                    let what = format!("the PM4 packet {opcode:#04x} with {length} words");
                    return Err(invalid(format!("the emulated driver lacks {what}")));
                }
            }
            words = rest;
        }
        Ok(())
    }
}
