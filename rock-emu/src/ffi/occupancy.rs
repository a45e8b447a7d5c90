//! A kernel's attributes, and how many of its workgroups a device holds.
//!
//! Wherever HIP takes a host stub it also takes a function's handle, so one form serves both.

use std::ffi::{c_int, c_uint};

use rock_hip_sys::{
    hipFuncAttribute as Setting, hipFuncAttributes, hipFunction_attribute as Attribute,
};

use super::argument::{Address, Out};
use super::call;
use crate::device::{LDS_BYTES, MAX_BLOCK_SIZE};
use crate::error::{Result, Status, valid};
use crate::runtime::Caller;

fn attributes(caller: &Caller<'_>, function: Address) -> Result<hipFuncAttributes> {
    let function = caller.function_at(function, caller.device())?;
    let (kernel, (major, minor, _)) =
        (&function.kernel, caller.runtime.devices[function.device].version);
    let version = (major * 10 + minor) as c_int;
    Ok(hipFuncAttributes {
        binaryVersion: version,
        ptxVersion: version,
        localSizeBytes: kernel.scratch() as usize,
        sharedSizeBytes: kernel.static_lds() as usize,
        maxDynamicSharedSizeBytes: LDS_BYTES.saturating_sub(kernel.static_lds()) as c_int,
        maxThreadsPerBlock: kernel.max_block_size() as c_int,
        numRegs: kernel.vector_registers() as c_int,
        ..Default::default()
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipFuncGetAttributes(out: Out<hipFuncAttributes>, function: Address) -> Status {
    call(|caller| out.set_with(|| attributes(caller, function)))
}

#[unsafe(no_mangle)]
extern "C" fn hipFuncGetAttribute(out: Out<c_int>, which: Attribute, function: Address) -> Status {
    call(|caller| {
        let it = attributes(caller, function)?;
        out.set(match which {
            Attribute::HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK => it.maxThreadsPerBlock,
            Attribute::HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES => it.sharedSizeBytes as c_int,
            Attribute::HIP_FUNC_ATTRIBUTE_CONST_SIZE_BYTES => it.constSizeBytes as c_int,
            Attribute::HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES => it.localSizeBytes as c_int,
            Attribute::HIP_FUNC_ATTRIBUTE_NUM_REGS => it.numRegs,
            Attribute::HIP_FUNC_ATTRIBUTE_PTX_VERSION => it.ptxVersion,
            Attribute::HIP_FUNC_ATTRIBUTE_BINARY_VERSION => it.binaryVersion,
            Attribute::HIP_FUNC_ATTRIBUTE_CACHE_MODE_CA => it.cacheModeCA,
            Attribute::HIP_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES => {
                it.maxDynamicSharedSizeBytes
            }
            Attribute::HIP_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT => {
                it.preferredShmemCarveout
            }
            _ => return valid(false),
        })
    })
}

/// All of the LDS may always be used, so a setting is only checked.
#[unsafe(no_mangle)]
extern "C" fn hipFuncSetAttribute(function: Address, which: Setting, value: c_int) -> Status {
    call(|caller| {
        let most = attributes(caller, function)?.maxDynamicSharedSizeBytes;
        valid(match which {
            Setting::hipFuncAttributeMaxDynamicSharedMemorySize => (0..=most).contains(&value),
            Setting::hipFuncAttributePreferredSharedMemoryCarveout => (-1..=100).contains(&value),
            _ => false,
        })
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipOccupancyMaxActiveBlocksPerMultiprocessor(
    blocks: Out<c_int>,
    function: Address,
    block_size: c_int,
    lds: usize,
) -> Status {
    call(|caller| {
        valid(block_size > 0)?;
        let function = caller.function_at(function, caller.device())?;
        let device = &caller.runtime.devices[function.device];
        blocks.set(device.resident_blocks(function.footprint(lds), block_size as u32) as c_int)
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
    blocks: Out<c_int>,
    function: Address,
    block_size: c_int,
    lds: usize,
    _flags: c_uint,
) -> Status {
    hipOccupancyMaxActiveBlocksPerMultiprocessor(blocks, function, block_size, lds)
}

#[unsafe(no_mangle)]
extern "C" fn hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(
    blocks: Out<c_int>,
    function: Address,
    block_size: c_int,
    lds: usize,
) -> Status {
    hipOccupancyMaxActiveBlocksPerMultiprocessor(blocks, function, block_size, lds)
}

#[unsafe(no_mangle)]
extern "C" fn hipModuleOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
    blocks: Out<c_int>,
    function: Address,
    block_size: c_int,
    lds: usize,
    _flags: c_uint,
) -> Status {
    hipOccupancyMaxActiveBlocksPerMultiprocessor(blocks, function, block_size, lds)
}

#[unsafe(no_mangle)]
extern "C" fn hipOccupancyMaxPotentialBlockSize(
    grid: Out<c_int>,
    block: Out<c_int>,
    function: Address,
    lds: usize,
    limit: c_int,
) -> Status {
    call(|caller| {
        let function = caller.function_at(function, caller.device())?;
        let limit = if limit > 0 { limit as u32 } else { MAX_BLOCK_SIZE };
        // Like HIP, this overlooks the kernel's launch bounds.
        let limit = limit.min(MAX_BLOCK_SIZE);
        let best =
            caller.runtime.devices[function.device].best_launch(function.footprint(lds), limit);
        block.set(best.0 as c_int).and(grid.set(best.1 as c_int))
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipModuleOccupancyMaxPotentialBlockSize(
    grid: Out<c_int>,
    block: Out<c_int>,
    function: Address,
    lds: usize,
    limit: c_int,
) -> Status {
    hipOccupancyMaxPotentialBlockSize(grid, block, function, lds, limit)
}

#[unsafe(no_mangle)]
extern "C" fn hipModuleOccupancyMaxPotentialBlockSizeWithFlags(
    grid: Out<c_int>,
    block: Out<c_int>,
    function: Address,
    lds: usize,
    limit: c_int,
    _flags: c_uint,
) -> Status {
    hipOccupancyMaxPotentialBlockSize(grid, block, function, lds, limit)
}
