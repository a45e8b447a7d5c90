//! The registers that a wave starts with, as its kernel's descriptor asks.

use super::dispatch::Dispatch;
use crate::POISON;
use crate::descriptor::Preload;
use crate::machine::wave::{BANK, FIRST_AGPR, FIRST_VGPR, LANES, Row, Wave, join, sgpr};
use crate::semantics::addressing::SCRATCH_BUFFER;

/// Which wave of which workgroup.
#[derive(Clone, Copy, Debug)]
pub(super) struct Seat {
    pub workgroup: [u32; 3],
    /// The workgroup's size, which is smaller at the edge of an uneven grid.
    pub extent: [u32; 3],
    pub index: u32,
}

pub(super) fn start(wave: &mut Wave, dispatch: &Dispatch<'_>, seat: Seat) {
    let size = dispatch.descriptor.wave_size();
    let items: u32 = seat.extent.iter().product();
    let lanes = (items - seat.index * size).min(size);
    wave.size = size as usize;
    wave.arrivals = 0;

    wave.scalars.fill(POISON);
    wave.set_pair(sgpr::EXEC, u64::MAX >> (64 - lanes));
    wave.set_pair(sgpr::SCC, 0);
    wave.set_pair(sgpr::ZERO, 0);
    wave.set_pair(sgpr::ONES, u64::MAX);
    wave.set_pair(sgpr::SHARED_BASE, join(0, dispatch.code.chip.apertures.shared));
    wave.set_pair(sgpr::PRIVATE_BASE, join(0, dispatch.code.chip.apertures.private));
    wave.set_scalar(sgpr::MODE, dispatch.descriptor.float_mode());
    user_registers(wave, dispatch);
    system_registers(wave, dispatch, seat, items.div_ceil(size));
    vector_registers(wave, dispatch, seat, lanes as usize);
}

fn user_registers(wave: &mut Wave, dispatch: &Dispatch<'_>) {
    let frame = &dispatch.frame;
    let mut next = 0;
    let mut push = |words: &[u32]| {
        wave.scalars[next..][..words.len()].copy_from_slice(words);
        next += words.len();
    };
    let split = |address: u64| [address as u32, (address >> 32) as u32];
    for preload in dispatch.descriptor.preloads() {
        match preload {
            Preload::ScratchBuffer => push(&SCRATCH_BUFFER),
            Preload::Packet => push(&split(frame.packet)),
            Preload::Queue => push(&split(frame.queue)),
            Preload::Arguments => push(&split(frame.arguments)),
            Preload::DispatchId => push(&split(frame.id)),
            Preload::FlatScratch => push(&[0, 0]),
            Preload::ScratchSize => push(&[dispatch.scratch]),
        }
    }
    push(&frame.preloaded);
}

fn system_registers(wave: &mut Wave, dispatch: &Dispatch<'_>, seat: Seat, waves: u32) {
    let (descriptor, generation) = (dispatch.descriptor, dispatch.code.chip.generation);
    let [x, y, z] = seat.workgroup;
    if generation >= 12 {
        wave.set_scalar(sgpr::TTMP + 7, z << 16 | y & 0xffff);
        wave.set_scalar(sgpr::TTMP + 8, seat.index << 25);
        wave.set_scalar(sgpr::TTMP + 9, x);
        return;
    }
    let ids = (0..3).filter(|&axis| descriptor.wants_workgroup_id(axis));
    let info = u32::from(seat.index == 0) << 31 | seat.index << 20 | seat.index << 6 | waves;
    let words = (ids.map(|axis| seat.workgroup[axis]))
        .chain(descriptor.wants_workgroup_info().then_some(info))
        // The wave's offset into scratch: each wave has scratch of its own here.
        .chain(descriptor.wants_scratch().then_some(0));
    for (register, word) in wave.scalars[descriptor.user_registers()..].iter_mut().zip(words) {
        *register = word;
    }
}

fn vector_registers(wave: &mut Wave, dispatch: &Dispatch<'_>, seat: Seat, lanes: usize) {
    let chip = &dispatch.code.chip;
    let count = dispatch.descriptor.vector_registers(chip).min(256) as usize;
    for half in 0..(wave.size / LANES) as u16 {
        for file in [FIRST_VGPR].into_iter().chain(chip.accumulators.then_some(FIRST_AGPR)) {
            wave.rows[usize::from(file + half * BANK)..][..count].fill(Row([POISON; LANES]));
        }
    }

    let [width, height, _] = seat.extent;
    let first = seat.index * wave.size as u32;
    let mut id = [first % width, first / width % height, first / width / height];
    let axes = dispatch.descriptor.work_item_axes();
    for lane in 0..lanes {
        if chip.packed_ids {
            *wave.lane_mut(FIRST_VGPR, lane) = (0..axes).map(|axis| id[axis] << (10 * axis)).sum();
        } else {
            (0..axes).for_each(|axis| *wave.lane_mut(FIRST_VGPR + axis as u16, lane) = id[axis]);
        }
        id = match id {
            [x, y, z] if x + 1 < width => [x + 1, y, z],
            [_, y, z] if y + 1 < height => [0, y + 1, z],
            [_, _, z] => [0, 0, z + 1],
        };
    }
}
