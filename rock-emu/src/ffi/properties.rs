//! What a device says of itself, in both layouts and attribute by attribute.
//!
//! Textures and surfaces are not emulated, so their limits are 0. Clock rates are nominal.

use std::ffi::{c_char, c_int};

use rock_hip_sys::{
    hipDeviceArch_t, hipDeviceAttribute_t as Attribute, hipDeviceProp_tR0000 as OldProperties,
    hipDeviceProp_tR0600 as Properties, hipUUID,
};

use super::argument::{Out, Text};
use super::call;
use crate::device::{LDS_BYTES, MAX_BLOCK_SIZE, MAX_GRID, PITCH_ALIGNMENT, RESIDENT_THREADS};
use crate::error::{Result, Status};
use crate::runtime::Caller;

const CLOCK_KHZ: c_int = 1_000_000;
const WALL_CLOCK_KHZ: c_int = 100_000;

/// `text` in a C array, ended by at least one zero.
fn padded<const N: usize>(text: &str) -> [c_char; N] {
    let mut array = [0; N];
    array[..N - 1].iter_mut().zip(text.bytes()).for_each(|(to, byte)| *to = byte as c_char);
    array
}

fn name(caller: &Caller<'_>, device: c_int) -> Result<String> {
    let device = &caller.runtime.devices[caller.runtime.ordinal(device)?];
    Ok(format!("rock-emu {}", device.id.target().name()))
}

fn bus_id(device: usize) -> String {
    format!("0000:{:02x}:00.0", device + 1)
}

fn arch() -> hipDeviceArch_t {
    let mut arch = hipDeviceArch_t::default();
    for set in [
        hipDeviceArch_t::set_hasGlobalInt32Atomics,
        hipDeviceArch_t::set_hasGlobalFloatAtomicExch,
        hipDeviceArch_t::set_hasSharedInt32Atomics,
        hipDeviceArch_t::set_hasSharedFloatAtomicExch,
        hipDeviceArch_t::set_hasFloatAtomicAdd,
        hipDeviceArch_t::set_hasGlobalInt64Atomics,
        hipDeviceArch_t::set_hasSharedInt64Atomics,
        hipDeviceArch_t::set_hasDoubles,
        hipDeviceArch_t::set_hasWarpVote,
        hipDeviceArch_t::set_hasWarpBallot,
        hipDeviceArch_t::set_hasWarpShuffle,
        hipDeviceArch_t::set_hasThreadFenceSystem,
        hipDeviceArch_t::set_has3dGrid,
    ] {
        set(&mut arch, 1);
    }
    arch
}

fn properties(caller: &Caller<'_>, ordinal: c_int) -> Result<Properties> {
    let device = &caller.runtime.devices[caller.runtime.ordinal(ordinal)?];
    let (target, lds) = (device.id.target(), LDS_BYTES as usize);
    Ok(Properties {
        name: padded(&name(caller, ordinal)?),
        gcnArchName: padded(&device.reported.to_string()),
        uuid: hipUUID { bytes: padded(&format!("rock-emu-{ordinal}")) },
        major: device.version.0 as c_int,
        minor: device.version.1 as c_int,
        integrated: target.is_integrated().into(),
        warpSize: target.wave_size() as c_int,
        pciBusID: ordinal + 1,
        arch: arch(),

        multiProcessorCount: device.units as c_int,
        maxThreadsPerBlock: MAX_BLOCK_SIZE as c_int,
        maxThreadsDim: [MAX_BLOCK_SIZE as c_int; 3],
        maxGridSize: MAX_GRID.map(|size| size as c_int),
        maxThreadsPerMultiProcessor: RESIDENT_THREADS as c_int,
        maxBlocksPerMultiProcessor: (RESIDENT_THREADS / MAX_BLOCK_SIZE) as c_int,
        regsPerBlock: 1 << 16,
        regsPerMultiprocessor: 1 << 16,
        sharedMemPerBlock: lds,
        sharedMemPerBlockOptin: lds,
        sharedMemPerMultiprocessor: lds,
        maxSharedMemoryPerMultiProcessor: lds,

        totalGlobalMem: caller.runtime.settings.options.memory,
        totalConstMem: c_int::MAX as usize,
        memPitch: c_int::MAX as usize,
        textureAlignment: PITCH_ALIGNMENT,
        texturePitchAlignment: PITCH_ALIGNMENT,
        l2CacheSize: 2 << 20,
        memoryBusWidth: 128,
        clockRate: CLOCK_KHZ,
        memoryClockRate: CLOCK_KHZ,
        clockInstructionRate: CLOCK_KHZ,

        asyncEngineCount: 1,
        canMapHostMemory: 1,
        canUseHostPointerForRegisteredMem: 1,
        concurrentKernels: 1,
        concurrentManagedAccess: 1,
        cooperativeLaunch: target.has_cooperative_launch().into(),
        deviceOverlap: 1,
        globalL1CacheSupported: 1,
        hostNativeAtomicSupported: 1,
        hostRegisterSupported: 1,
        localL1CacheSupported: 1,
        managedMemory: 1,
        memoryPoolsSupported: 1,
        streamPrioritiesSupported: 1,
        unifiedAddressing: 1,
        ..Properties::default()
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipGetDevicePropertiesR0600(out: Out<Properties>, device: c_int) -> Status {
    call(|caller| out.set_with(|| properties(caller, device)))
}

/// The layout of HIP 5.
#[unsafe(no_mangle)]
extern "C" fn hipGetDevicePropertiesR0000(out: Out<OldProperties>, device: c_int) -> Status {
    call(|caller| {
        let new = properties(caller, device)?;
        let (major, minor, stepping) = caller.runtime.devices[device as usize].version;
        out.set(OldProperties {
            gcnArch: (major * 100 + minor * 10 + stepping) as c_int,
            name: new.name,
            gcnArchName: new.gcnArchName,
            major: new.major,
            minor: new.minor,
            integrated: new.integrated,
            warpSize: new.warpSize,
            pciBusID: new.pciBusID,
            arch: new.arch,
            multiProcessorCount: new.multiProcessorCount,
            maxThreadsPerBlock: new.maxThreadsPerBlock,
            maxThreadsDim: new.maxThreadsDim,
            maxGridSize: new.maxGridSize,
            maxThreadsPerMultiProcessor: new.maxThreadsPerMultiProcessor,
            regsPerBlock: new.regsPerBlock,
            sharedMemPerBlock: new.sharedMemPerBlock,
            maxSharedMemoryPerMultiProcessor: new.maxSharedMemoryPerMultiProcessor,
            totalGlobalMem: new.totalGlobalMem,
            totalConstMem: new.totalConstMem,
            memPitch: new.memPitch,
            textureAlignment: new.textureAlignment,
            texturePitchAlignment: new.texturePitchAlignment,
            l2CacheSize: new.l2CacheSize,
            memoryBusWidth: new.memoryBusWidth,
            clockRate: new.clockRate,
            memoryClockRate: new.memoryClockRate,
            clockInstructionRate: new.clockInstructionRate,
            canMapHostMemory: new.canMapHostMemory,
            concurrentKernels: new.concurrentKernels,
            concurrentManagedAccess: new.concurrentManagedAccess,
            cooperativeLaunch: new.cooperativeLaunch,
            managedMemory: new.managedMemory,
            ..OldProperties::default()
        })
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipGetDeviceProperties(out: Out<OldProperties>, device: c_int) -> Status {
    hipGetDevicePropertiesR0000(out, device)
}

fn attribute(it: &Properties, attribute: Attribute) -> Option<c_int> {
    let clamped = |size: usize| size.try_into().unwrap_or(c_int::MAX);
    Some(match attribute {
        Attribute::hipDeviceAttributeComputeCapabilityMajor => it.major,
        Attribute::hipDeviceAttributeComputeCapabilityMinor => it.minor,
        Attribute::hipDeviceAttributeIntegrated => it.integrated,
        Attribute::hipDeviceAttributeWarpSize => it.warpSize,
        Attribute::hipDeviceAttributePciBusId => it.pciBusID,
        Attribute::hipDeviceAttributeMultiprocessorCount => it.multiProcessorCount,
        Attribute::hipDeviceAttributePhysicalMultiProcessorCount => it.multiProcessorCount,
        Attribute::hipDeviceAttributeMaxThreadsPerBlock => it.maxThreadsPerBlock,
        Attribute::hipDeviceAttributeMaxBlockDimX => it.maxThreadsDim[0],
        Attribute::hipDeviceAttributeMaxBlockDimY => it.maxThreadsDim[1],
        Attribute::hipDeviceAttributeMaxBlockDimZ => it.maxThreadsDim[2],
        Attribute::hipDeviceAttributeMaxGridDimX => it.maxGridSize[0],
        Attribute::hipDeviceAttributeMaxGridDimY => it.maxGridSize[1],
        Attribute::hipDeviceAttributeMaxGridDimZ => it.maxGridSize[2],
        Attribute::hipDeviceAttributeMaxThreadsPerMultiProcessor => it.maxThreadsPerMultiProcessor,
        Attribute::hipDeviceAttributeMaxBlocksPerMultiProcessor => it.maxBlocksPerMultiProcessor,
        Attribute::hipDeviceAttributeMaxRegistersPerBlock => it.regsPerBlock,
        Attribute::hipDeviceAttributeMaxRegistersPerMultiprocessor => it.regsPerMultiprocessor,
        Attribute::hipDeviceAttributeMaxSharedMemoryPerBlock => clamped(it.sharedMemPerBlock),
        Attribute::hipDeviceAttributeSharedMemPerBlockOptin => clamped(it.sharedMemPerBlockOptin),
        Attribute::hipDeviceAttributeSharedMemPerMultiprocessor => {
            clamped(it.sharedMemPerMultiprocessor)
        }
        Attribute::hipDeviceAttributeMaxSharedMemoryPerMultiprocessor => {
            clamped(it.maxSharedMemoryPerMultiProcessor)
        }
        Attribute::hipDeviceAttributeTotalGlobalMem => clamped(it.totalGlobalMem),
        Attribute::hipDeviceAttributeTotalConstantMemory => clamped(it.totalConstMem),
        Attribute::hipDeviceAttributeMaxPitch => clamped(it.memPitch),
        Attribute::hipDeviceAttributeTextureAlignment => clamped(it.textureAlignment),
        Attribute::hipDeviceAttributeTexturePitchAlignment => clamped(it.texturePitchAlignment),
        Attribute::hipDeviceAttributeL2CacheSize => it.l2CacheSize,
        Attribute::hipDeviceAttributeMemoryBusWidth => it.memoryBusWidth,
        Attribute::hipDeviceAttributeClockRate => it.clockRate,
        Attribute::hipDeviceAttributeMemoryClockRate => it.memoryClockRate,
        Attribute::hipDeviceAttributeClockInstructionRate => it.clockInstructionRate,
        Attribute::hipDeviceAttributeAsyncEngineCount => it.asyncEngineCount,
        Attribute::hipDeviceAttributeCanMapHostMemory => it.canMapHostMemory,
        Attribute::hipDeviceAttributeCanUseHostPointerForRegisteredMem => {
            it.canUseHostPointerForRegisteredMem
        }
        Attribute::hipDeviceAttributeConcurrentKernels => it.concurrentKernels,
        Attribute::hipDeviceAttributeConcurrentManagedAccess => it.concurrentManagedAccess,
        Attribute::hipDeviceAttributeCooperativeLaunch => it.cooperativeLaunch,
        Attribute::hipDeviceAttributeDeviceOverlap => it.deviceOverlap,
        Attribute::hipDeviceAttributeGlobalL1CacheSupported => it.globalL1CacheSupported,
        Attribute::hipDeviceAttributeHostNativeAtomicSupported => it.hostNativeAtomicSupported,
        Attribute::hipDeviceAttributeHostRegisterSupported => it.hostRegisterSupported,
        Attribute::hipDeviceAttributeLocalL1CacheSupported => it.localL1CacheSupported,
        Attribute::hipDeviceAttributeManagedMemory => it.managedMemory,
        Attribute::hipDeviceAttributeMemoryPoolsSupported => it.memoryPoolsSupported,
        Attribute::hipDeviceAttributeStreamPrioritiesSupported => it.streamPrioritiesSupported,
        Attribute::hipDeviceAttributeUnifiedAddressing => it.unifiedAddressing,
        Attribute::hipDeviceAttributeWallClockRate => WALL_CLOCK_KHZ,
        Attribute::hipDeviceAttributeFineGrainSupport => 1,
        // These two are pointers, for which an `int` has no room.
        Attribute::hipDeviceAttributeHdpMemFlushCntl
        | Attribute::hipDeviceAttributeHdpRegFlushCntl => return None,
        // What is left concerns a feature that the device lacks.
        Attribute(number) => {
            let common = ..=Attribute::hipDeviceAttributeMemoryPoolSupportedHandleTypes.0;
            let amd = Attribute::hipDeviceAttributeAmdSpecificBegin.0
                ..=Attribute::hipDeviceAttributeWallClockRate.0;
            return (common.contains(&number) || amd.contains(&number)).then_some(0);
        }
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipDeviceGetAttribute(value: Out<c_int>, which: Attribute, device: c_int) -> Status {
    call(|caller| {
        let found = attribute(&properties(caller, device)?, which);
        value.set(found.ok_or(Status::hipErrorInvalidValue)?)
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipDeviceComputeCapability(
    major: Out<c_int>,
    minor: Out<c_int>,
    device: c_int,
) -> Status {
    call(|caller| {
        let properties = properties(caller, device)?;
        major.set(properties.major).and(minor.set(properties.minor))
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipDeviceTotalMem(bytes: Out<usize>, device: c_int) -> Status {
    call(|caller| bytes.set(properties(caller, device)?.totalGlobalMem))
}

#[unsafe(no_mangle)]
extern "C" fn hipDeviceGetUuid(uuid: Out<hipUUID>, device: c_int) -> Status {
    call(|caller| uuid.set(properties(caller, device)?.uuid))
}

#[unsafe(no_mangle)]
extern "C" fn hipDeviceGetName(text: Out<c_char>, capacity: c_int, device: c_int) -> Status {
    call(|caller| {
        let mut name = name(caller, device)?;
        name.truncate(usize::try_from(capacity.saturating_sub(1)).unwrap_or(0));
        // SAFETY: `capacity` is the caller's.
        unsafe { text.set_text(&name, capacity) }
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipDeviceGetPCIBusId(text: Out<c_char>, capacity: c_int, device: c_int) -> Status {
    // SAFETY: `capacity` is the caller's.
    call(|caller| unsafe { text.set_text(&bus_id(caller.runtime.ordinal(device)?), capacity) })
}

#[unsafe(no_mangle)]
extern "C" fn hipDeviceGetByPCIBusId(device: Out<c_int>, id: Text) -> Status {
    call(|caller| {
        let id = id.get()?.to_string_lossy();
        let found =
            (0..caller.runtime.devices.len()).find(|&it| id.eq_ignore_ascii_case(&bus_id(it)));
        device.set(found.ok_or(Status::hipErrorInvalidValue)? as c_int)
    })
}
