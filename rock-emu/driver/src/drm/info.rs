//! `DRM_IOCTL_AMDGPU_INFO`.

use bytemuck::Zeroable;

use crate::card::{CLOCK_MHZ, COUNTER_HZ, Card, SHADER_ENGINES};
use crate::ioctl::{Call, layouts};
use crate::kfd::device::FIRST_ADDRESS;
use crate::memory::{Heap, PAGE};
use crate::process::Process;
use crate::process::gpu::Gpu;
use crate::refusal::{Refusal, Result, require};

const ACCEL_WORKING: u32 = 0x00;
const HW_IP_INFO: u32 = 0x02;
const HW_IP_COUNT: u32 = 0x03;
const VRAM_USAGE: u32 = 0x10;
const VRAM_GTT: u32 = 0x14;
const READ_MMR_REG: u32 = 0x15;
const DEV_INFO: u32 = 0x16;
const MEMORY: u32 = 0x19;

/// The register's offset, in words.
const GB_ADDR_CONFIG: u32 = 0x263e;
const SMALL_BAR: u64 = 256 << 20;

layouts! {
    Query { answer: u64, size: u32, kind: u32, detail: [u32; 4] }
    /// The start of `drm_amdgpu_info_device`. Clocks are in kHz.
    Device {
        device_id: u32, revisions: [u32; 3], family: u32,
        shader_engines: u32, arrays_per_engine: u32, counter_clock: u32,
        engine_clock: u64, memory_clock: u64,
        compute_units: u32, always_on: u32, unit_masks: [[u32; 4]; 4], render_back_ends: [u32; 2],
        contexts: u32, pcie_generation: u32, is_integrated: u64,
        first_address: u64, address_limit: u64, alignment: u32, fragment: u32, page: u32, pad: u32,
    }
}

pub(super) fn serve(process: &Process, gpu: &Gpu, call: &Call) -> Result {
    call.with(|it: &mut Query| {
        require(it.answer != 0 && it.size != 0, "there is no room for the answer")?;
        let (card, vram) = (&gpu.card, &*gpu.vram);
        let visible = if card.large_bar { vram.size } else { SMALL_BAR.min(vram.size) };
        let heap = |heap: &Heap, size: u64| [size, size, heap.used().min(size), size / 4 * 3];
        let mut answer = match it.kind {
            ACCEL_WORKING | HW_IP_COUNT => bytes(&[1u32]),
            HW_IP_INFO => {
                // The version, no capabilities, two alignments, the rings, and the whole version.
                let (major, minor, stepping) = card.version;
                bytes(&[major, minor, 0, 0, 32, 32, 1, major << 16 | minor << 8 | stepping])
            }
            VRAM_USAGE => bytes(&[vram.used()]),
            VRAM_GTT => bytes(&[vram.size, visible, process.gtt.size]),
            MEMORY => {
                let gtt = heap(&process.gtt, process.gtt.size);
                bytes(&[heap(vram, vram.size), heap(vram, visible), gtt])
            }
            READ_MMR_REG => {
                let [first, count, ..] = it.detail;
                require(count <= 128, "too many registers are asked for")?;
                let value = |at| if at == GB_ADDR_CONFIG { card.address_config } else { 0 };
                bytes(&(0..count).map(|at| value(first.wrapping_add(at))).collect::<Vec<_>>())
            }
            DEV_INFO => bytes(&[device(card)]),
            kind => {
                return Err(Refusal::unsupported(libc::EINVAL, format!("the query {kind:#04x}")));
            }
        };
        answer.truncate(it.size as usize);
        call.caller.write(it.answer, &answer)
    })
}

fn bytes<T: bytemuck::Pod>(values: &[T]) -> Vec<u8> {
    bytemuck::cast_slice(values).to_vec()
}

fn device(card: &Card) -> Device {
    let mut unit_masks = [[0; 4]; 4];
    for engine in &mut unit_masks[..SHADER_ENGINES as usize] {
        engine[0] = (1 << (card.compute_units() / SHADER_ENGINES)) - 1;
    }
    Device {
        device_id: card.device_id,
        family: card.family,
        shader_engines: SHADER_ENGINES,
        arrays_per_engine: 1,
        counter_clock: (COUNTER_HZ / 1000) as u32,
        engine_clock: u64::from(CLOCK_MHZ) * 1000,
        memory_clock: u64::from(CLOCK_MHZ) * 1000,
        compute_units: card.compute_units(),
        unit_masks,
        is_integrated: card.is_integrated().into(),
        first_address: FIRST_ADDRESS,
        address_limit: card.address_limit() + 1,
        alignment: PAGE as u32,
        fragment: 2 << 20,
        page: PAGE as u32,
        ..Device::zeroed()
    }
}
