//! The packets of the copy engines, from gfx9 on.

use std::sync::atomic::Ordering::SeqCst;

use super::Context;
use super::pm4::join;
use super::stop::{Exception, Result};
use crate::memory::View;

const NOP: u8 = 0;
const COPY: u8 = 1;
const FENCE: u8 = 5;
const TRAP: u8 = 6;
const POLL_REGMEM: u8 = 8;
const ATOMIC: u8 = 10;
const CONST_FILL: u8 = 11;
const TIMESTAMP: u8 = 13;
const GCR: u8 = 17;

const LINEAR: u8 = 0;
const RECTANGLE: u8 = 4;
const ADD_64: u32 = 47;
/// The words of the longest packet.
const LONGEST: usize = 13;

fn field(word: u32, first: u32, bits: u32) -> u64 {
    u64::from(word) >> first & ((1 << bits) - 1)
}

impl Context<'_> {
    /// Runs the packet that starts `read` bytes after the ring's first, and returns where it ends.
    pub(super) fn run_sdma(&self, read: u64) -> Result<u64> {
        let view = self.view();
        let mut words = [0u32; LONGEST];
        for (word, at) in words.iter_mut().zip((read..).step_by(4)) {
            *word = view.read(self.queue.ring + at % self.queue.ring_size)?;
        }
        let [header, ..] = words;
        let address = |at: usize| join(words[at], words[at + 1]);
        let length = match (header as u8, (header >> 8) as u8) {
            (NOP, _) => 1 + field(header, 16, 14),
            (COPY, LINEAR) => {
                view.copy(address(3), address(5), field(words[1], 0, self.count_bits()) + 1)?;
                7
            }
            (COPY, RECTANGLE) => self.copy_rectangle(&view, &words).map(|()| 13)?,
            (FENCE, _) => {
                view.atomic32(address(1))?.store(words[3], SeqCst);
                self.process.bell.ring();
                4
            }
            (TRAP, _) => {
                self.interrupt();
                2
            }
            (POLL_REGMEM, 0) => self.poll(&view, &words).map(|()| 6)?,
            (ATOMIC, _) if header >> 25 == ADD_64 => {
                view.atomic64(address(1))?.fetch_add(address(3), SeqCst);
                self.process.bell.ring();
                8
            }
            (CONST_FILL, 0) => self.fill(&view, &words).map(|()| 5)?,
            (TIMESTAMP, 1 | 2) => {
                view.atomic64(address(1))?.store(self.process.ticks(), SeqCst);
                3
            }
            (GCR, _) => 5,
            (opcode, detail) => {
                let what = format!("the SDMA packet {opcode}.{detail} ({header:#010x})");
                return Err(Exception::Packet.because(format!("the emulated driver lacks {what}")));
            }
        };
        let next = read + 4 * length;
        view.atomic64(self.queue.read_pointer)?.store(next, SeqCst);
        Ok(next)
    }

    /// The width of a count of bytes.
    fn count_bits(&self) -> u32 {
        match self.gpu.card.version {
            (9, 0, ..=9 | 12) | (10, 1, _) => 22,
            _ => 30,
        }
    }

    fn copy_rectangle(&self, view: &View<'_>, words: &[u32; LONGEST]) -> Result {
        // The bits of x and y, of z, and of a slice's pitch, and where a row's pitch starts.
        let (side, depth, slice, pitch) =
            if self.gpu.card.generation() < 12 { (14, 11, 28, 13) } else { (16, 14, 32, 16) };
        let element = 1 << field(words[0], 29, 3);
        let row = |surface: &[u32], y: u64, z: u64| {
            let x = field(surface[2], 0, side);
            let y = (y + field(surface[2], 16, side)) * (field(surface[3], pitch, 32 - pitch) + 1);
            let z = (z + field(surface[3], 0, depth)) * (field(surface[4], 0, slice) + 1);
            join(surface[0], surface[1]).wrapping_add((x + y + z) * element)
        };
        let bytes = (field(words[11], 0, side) + 1) * element;
        for z in 0..=field(words[12], 0, depth) {
            for y in 0..=field(words[11], 16, side) {
                view.copy(row(&words[1..6], y, z), row(&words[6..11], y, z), bytes)?;
            }
        }
        Ok(())
    }

    fn poll(&self, view: &View<'_>, words: &[u32; LONGEST]) -> Result {
        let [header, low, high, wanted, mask, ..] = *words;
        // The only register that is polled is the one that flushes the host data path.
        if header >> 31 == 0 {
            return Ok(());
        }
        let value = view.atomic32(join(low, high))?;
        let holds: [fn(&u32, &u32) -> bool; 7] =
            [|_, _| true, u32::lt, u32::le, u32::eq, u32::ne, u32::ge, u32::gt];
        let holds = holds.get(field(header, 28, 3) as usize);
        let holds =
            holds.ok_or_else(|| Exception::Packet.because("an SDMA poll has no condition"))?;
        self.wait_until(|| Ok(holds(&(value.load(SeqCst) & mask), &wanted)))
    }

    fn fill(&self, view: &View<'_>, words: &[u32; LONGEST]) -> Result {
        let [header, low, high, data, count, ..] = *words;
        let width = 1 << field(header, 30, 2).min(2);
        let bytes = (field(count, 0, self.count_bits()) / width + 1) * width;
        let pattern =
            data.to_le_bytes()[..width as usize].repeat((bytes.min(1 << 16) / width) as usize);
        for at in (0..bytes).step_by(pattern.len()) {
            let part = &pattern[..pattern.len().min((bytes - at) as usize)];
            view.write(join(low, high).wrapping_add(at), part)?;
        }
        Ok(())
    }
}
