//! Listing HIP's devices, in whichever layout the installed release describes them.

use std::ffi::c_int;

use rock_core::machine::Machine;
use rock_hip_sys::*;

use super::check;
use crate::backend::{Properties, count, text};
use crate::{Arch, Error, ErrorKind, Limits, Result};

pub(super) fn list() -> Result<Vec<Properties>> {
    crate::library::before_start();
    let mut devices = 0;
    // SAFETY: the pointer is to a live integer.
    match check("hipGetDeviceCount", unsafe { hipGetDeviceCount(&mut devices) }) {
        Ok(()) if devices > 0 => (0..devices).map(properties).collect(),
        // A runtime that cannot open the driver calls the device invalid.
        Err(error) if !matches!(error.status(), Some(100 | 101)) => Err(error),
        _ => Err(no_device()?),
    }
}

fn no_device() -> Result<Error> {
    let lists = ["ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES"];
    let machine = Machine::this();
    let hiding = lists.iter().filter_map(|name| {
        Some(format!("{name}={} may hide them all. ", machine.variable(name)?.display()))
    });
    let (runtime, hiding) = (RUNTIME.load()?, hiding.collect::<String>());
    let is_emulator = runtime.parent().is_some_and(|folder| folder.ends_with("rock/emu"));
    let message = if is_emulator {
        format!("the emulator has no device. {hiding}A setting that it refuses is named on stderr.")
    } else {
        let cause = machine.obstacle().map_or_else(
            || {
                "The driver offers one through /dev/kfd, which this release may not know."
                    .to_owned()
            },
            |obstacle| obstacle.to_string(),
        );
        format!(
            "HIP, loaded from {}, finds no AMD GPU. {hiding}{cause} `rock doctor` says more, and \
             `rock run --emulate gfx1036 --` needs no GPU.",
            runtime.display(),
        )
    };
    Ok(Error::new(ErrorKind::NoDevice, message).with_status(hipError_t::hipErrorNoDevice.0))
}

/// HIP 6 changed the layout and gave the new one a new symbol.
fn raw_properties(ordinal: c_int) -> Result<hipDeviceProp_tR0600> {
    let mut new = hipDeviceProp_tR0600::default();
    if RUNTIME.has(c"hipGetDevicePropertiesR0600")? {
        // SAFETY: the symbol fills this layout.
        check("hipGetDeviceProperties", unsafe { hipGetDevicePropertiesR0600(&mut new, ordinal) })?;
        return Ok(new);
    }
    let mut old = hipDeviceProp_tR0000::default();
    // SAFETY: the symbol fills this layout.
    check("hipGetDeviceProperties", unsafe { hipGetDeviceProperties(&mut old, ordinal) })?;
    Ok(hipDeviceProp_tR0600 {
        name: old.name,
        gcnArchName: old.gcnArchName,
        multiProcessorCount: old.multiProcessorCount,
        warpSize: old.warpSize,
        integrated: old.integrated,
        totalGlobalMem: old.totalGlobalMem,
        l2CacheSize: old.l2CacheSize,
        maxThreadsPerBlock: old.maxThreadsPerBlock,
        maxThreadsPerMultiProcessor: old.maxThreadsPerMultiProcessor,
        maxThreadsDim: old.maxThreadsDim,
        maxGridSize: old.maxGridSize,
        sharedMemPerBlock: old.sharedMemPerBlock,
        maxSharedMemoryPerMultiProcessor: old.maxSharedMemoryPerMultiProcessor,
        ..new
    })
}

fn properties(ordinal: c_int) -> Result<Properties> {
    let raw = raw_properties(ordinal)?;
    let arch = Arch::reported_by_hip(&text(&raw.gcnArchName));
    // A target that exists only in APUs settles it, whatever the runtime says.
    let is_apu = arch.target_id().is_some_and(|id| id.target().is_integrated());
    Ok(Properties {
        name: text(&raw.name),
        arch,
        compute_units: count(raw.multiProcessorCount),
        wave_size: count(raw.warpSize),
        is_integrated: raw.integrated != 0 || is_apu,
        // The old layout has no such field, and the pools of its releases were unfinished.
        has_pools: raw.memoryPoolsSupported != 0,
        // Where pages cannot migrate, HIP gives pinned memory instead.
        has_managed: true,
        limits: Limits {
            memory: raw.totalGlobalMem,
            l2_cache: count(raw.l2CacheSize) as usize,
            threads_per_block: count(raw.maxThreadsPerBlock),
            threads_per_compute_unit: count(raw.maxThreadsPerMultiProcessor),
            block: raw.maxThreadsDim.map(count),
            grid: raw.maxGridSize.map(count),
            shared_memory_per_block: raw.sharedMemPerBlock,
            shared_memory_per_compute_unit: raw.maxSharedMemoryPerMultiProcessor,
        },
    })
}
