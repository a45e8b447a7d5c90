//! The ioctls that describe a GPU, or set it up for the process.

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;

use rock_emu_isa::Apertures;

use crate::ioctl::{Call, layouts};
use crate::machine::Node;
use crate::process::Process;
use crate::refusal::{Refusal, Result, require};

/// Below this, addresses are the driver's own.
pub(crate) const FIRST_ADDRESS: u64 = 0x1_0000;

/// GB_TILE_MODE0 to 31 and GB_MACROTILE_MODE0 to 15, as the driver programs them on Polaris 10.
const TILE_MODES: [u32; 32] = [
    0x0080_0310,
    0x0080_0b10,
    0x0080_1310,
    0x0080_1b10,
    0x0080_2b10,
    0x0080_2b08,
    0x0080_2b14,
    0x0080_2954,
    0x0000_0304,
    0x0200_0308,
    0x0200_0310,
    0x0600_0314,
    0x0600_0154,
    0x0240_0308,
    0x0240_0310,
    0x0240_0330,
    0x0640_0314,
    0x0640_0154,
    0x0040_030c,
    0x0100_030c,
    0x0100_031c,
    0x0100_0334,
    0x0100_0324,
    0x0100_0164,
    0x0040_031c,
    0x0100_0320,
    0x0100_0338,
    0x02c0_0308,
    0x02c0_0310,
    0x06c0_0314,
    0x06c0_0154,
    0,
];
const MACROTILE_MODES: [u32; 16] =
    [0xe8, 0xe8, 0xe8, 0xe8, 0xd4, 0xc0, 0xc0, 0, 0xec, 0xe8, 0xd4, 0xd0, 0x80, 0x40, 0x40, 0];

layouts! {
    MemoryPolicy { base: u64, size: u64, gpu_id: u32, default: u32, alternate: u32, pad: u32 }
    Clocks { gpu: u64, cpu: u64, system: u64, frequency: u64, gpu_id: u32, pad: u32 }
    ScratchBacking { address: u64, gpu_id: u32, pad: u32 }
    Tiling {
        modes: u64, macro_modes: u64, count: u32, macro_count: u32,
        gpu_id: u32, address_config: u32, banks: u32, ranks: u32,
    }
    TrapHandler { code: u64, data: u64, gpu_id: u32, pad: u32 }
    ApertureList { address: u64, count: u32, pad: u32 }
    /// Each pair is a first and a last address.
    GpuApertures { lds: [u64; 2], scratch: [u64; 2], gpuvm: [u64; 2], gpu_id: u32, pad: u32 }
    Acquire { drm_descriptor: i32, gpu_id: u32 }
    RuntimeEnable { debug_map: u64, mode: u32, capabilities: u32 }
}

pub(super) fn version(_: &Arc<Process>, call: &Call) -> Result {
    call.with(|version: &mut [u32; 2]| {
        *version = [1, 17];
        Ok(())
    })
}

pub(super) fn memory_policy(process: &Arc<Process>, call: &Call) -> Result {
    call.with(|it: &mut MemoryPolicy| {
        require(it.default < 2 && it.alternate < 2, "a policy is coherent (0) or not (1)")?;
        process.gpu(it.gpu_id).map(drop)
    })
}

pub(super) fn clocks(process: &Arc<Process>, call: &Call) -> Result {
    let nanoseconds = |clock| {
        let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
        // SAFETY: `time` is valid to write.
        unsafe { libc::clock_gettime(clock, &raw mut time) };
        time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64
    };
    call.with(|it: &mut Clocks| {
        it.gpu = process.gpu(it.gpu_id).map_or(0, |_| process.ticks());
        it.cpu = nanoseconds(libc::CLOCK_MONOTONIC_RAW);
        it.system = nanoseconds(libc::CLOCK_BOOTTIME);
        it.frequency = 1_000_000_000;
        Ok(())
    })
}

/// Waves keep their scratch in the emulator's own memory, so the address is not needed.
pub(super) fn scratch_backing(process: &Arc<Process>, call: &Call) -> Result {
    call.with(|it: &mut ScratchBacking| process.gpu(it.gpu_id).map(drop))
}

/// The engine reports a trap itself, as the runtime's handler would.
pub(super) fn trap_handler(process: &Arc<Process>, call: &Call) -> Result {
    call.with(|it: &mut TrapHandler| process.gpu(it.gpu_id).map(drop))
}

pub(super) fn tiling(process: &Arc<Process>, call: &Call) -> Result {
    call.with(|it: &mut Tiling| {
        let card = &process.gpu(it.gpu_id)?.card;
        // From gfx9 on, the tables are unused and hold zeros.
        let is_used = u32::from(card.generation() == 8);
        (it.address_config, it.banks, it.ranks) = (card.address_config, 2 * is_used, 0);
        for (address, count, table) in [
            (it.modes, &mut it.count, &TILE_MODES[..]),
            (it.macro_modes, &mut it.macro_count, &MACROTILE_MODES[..]),
        ] {
            let modes: Vec<_> = table.iter().take(*count as usize).map(|it| it * is_used).collect();
            *count = modes.len() as u32;
            call.caller.write(address, &modes)?;
        }
        Ok(())
    })
}

pub(super) fn apertures(process: &Arc<Process>, call: &Call) -> Result {
    call.with(|it: &mut ApertureList| {
        let span = |upper: u32| [u64::from(upper) << 32, u64::from(upper) << 32 | 0xffff_ffff];
        let cards = process.gpus.iter().map(|gpu| &gpu.card);
        let entries = cards.take(it.count as usize).map(|card| {
            let Apertures { shared, private } = Apertures::of(card.generation());
            GpuApertures {
                lds: span(shared),
                scratch: span(private),
                gpuvm: [FIRST_ADDRESS, card.address_limit()],
                gpu_id: card.gpu_id(),
                pad: 0,
            }
        });
        let entries: Vec<_> = entries.collect();
        it.count = if it.count == 0 { process.gpus.len() } else { entries.len() } as u32;
        call.caller.write(it.address, &entries)
    })
}

pub(super) fn acquire(process: &Arc<Process>, call: &Call) -> Result {
    call.with(|it: &mut Acquire| {
        let own = Node::Render(process.gpu(it.gpu_id)?.card.index);
        let is_own = process.machine.node_of(it.drm_descriptor) == Some(own);
        require(is_own, "the descriptor is not of this GPU's render node")
    })
}

pub(super) fn xnack(process: &Arc<Process>, call: &Call) -> Result {
    call.with(|enabled: &mut i32| match *enabled {
        ..0 => {
            *enabled = 0;
            Ok(())
        }
        _ if !process.kfd.queues.lock().is_empty() => {
            Err(Refusal::new(libc::EBUSY, "the process has queues"))
        }
        0 => Ok(()),
        _ => Err(Refusal::new(libc::EPERM, "these GPUs cannot retry page faults")),
    })
}

pub(super) fn enable_runtime(process: &Arc<Process>, call: &Call) -> Result {
    call.with(|it: &mut RuntimeEnable| {
        let enables = it.mode & 1 == 1;
        if enables && process.kfd.runtime_enabled.load(SeqCst) {
            return Err(Refusal::new(libc::EBUSY, "the runtime is enabled already"));
        } else if enables && !process.kfd.queues.lock().is_empty() {
            return Err(Refusal::new(libc::EEXIST, "the process has queues"));
        }
        process.kfd.runtime_enabled.store(enables, SeqCst);
        Ok(())
    })
}

/// ROCr asks after a fault, to write a core file. The real driver may refuse this too.
pub(super) fn debug(_: &Arc<Process>, _: &Call) -> Result {
    Err(Refusal::new(libc::ENODEV, "emulated GPUs cannot be debugged"))
}
