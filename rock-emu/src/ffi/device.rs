//! Choosing, resetting and configuring devices, and access between them.

use std::ffi::{c_int, c_uint};

use rock_hip_sys as sys;
use sys::{hipDeviceP2PAttr as PeerAttribute, hipLimit_t as Limit};

use super::argument::{Address, Out};
use super::call;
use crate::error::{Result, Status, ensure, valid};
use crate::runtime::Caller;

#[unsafe(no_mangle)]
extern "C" fn hipGetDeviceCount(count: Out<c_int>) -> Status {
    count.set_if_wanted(0);
    call(|caller| count.set(caller.runtime.devices.len() as c_int))
}

#[unsafe(no_mangle)]
extern "C" fn hipGetDevice(device: Out<c_int>) -> Status {
    call(|caller| device.set(caller.device() as c_int))
}

#[unsafe(no_mangle)]
extern "C" fn hipSetDevice(device: c_int) -> Status {
    call(|caller| caller.runtime.ordinal(device).map(|device| caller.thread.device = device))
}

#[unsafe(no_mangle)]
extern "C" fn hipDeviceGet(device: Out<c_int>, ordinal: c_int) -> Status {
    call(|caller| device.set_with(|| caller.runtime.ordinal(ordinal).map(|_| ordinal)))
}

#[unsafe(no_mangle)]
extern "C" fn hipDeviceSynchronize() -> Status {
    call(|caller| caller.synchronize_device())
}

#[unsafe(no_mangle)]
extern "C" fn hipDeviceReset() -> Status {
    call(|caller| {
        caller.reset_device(caller.device());
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipGetDeviceFlags(flags: Out<c_uint>) -> Status {
    call(|caller| flags.set(caller.runtime.state().devices[caller.device()].flags))
}

#[unsafe(no_mangle)]
extern "C" fn hipSetDeviceFlags(flags: c_uint) -> Status {
    call(|caller| {
        let schedule = flags & sys::hipDeviceScheduleMask;
        let known = schedule | sys::hipDeviceMapHost | sys::hipDeviceLmemResizeToMax;
        valid(schedule.count_ones() <= 1 && flags & !known == 0)?;
        caller.runtime.state().devices[caller.device()].flags = schedule;
        Ok(())
    })
}

fn default_limit(limit: Limit) -> Result<usize> {
    match limit {
        Limit::hipLimitStackSize => Ok(1 << 10),
        Limit::hipLimitMallocHeapSize => Ok(8 << 20),
        Limit::hipLimitPrintfFifoSize => Err(Status::hipErrorUnsupportedLimit.into()),
        _ => Err(Status::hipErrorInvalidValue.into()),
    }
}

#[unsafe(no_mangle)]
extern "C" fn hipDeviceGetLimit(value: Out<usize>, limit: Limit) -> Status {
    call(|caller| {
        let set = caller.runtime.state().devices[caller.device()].limits.get(&limit.0).copied();
        value.set(set.map_or_else(|| default_limit(limit), Ok)?)
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipDeviceSetLimit(limit: Limit, value: usize) -> Status {
    call(|caller| {
        default_limit(limit)?;
        caller.runtime.state().devices[caller.device()].limits.insert(limit.0, value);
        Ok(())
    })
}

// AMD GPUs have no such choices either: HIP checks the value and forgets it.

#[unsafe(no_mangle)]
extern "C" fn hipDeviceSetCacheConfig(config: sys::hipFuncCache_t) -> Status {
    call(|_| valid(config.0 <= sys::hipFuncCache_t::hipFuncCachePreferEqual.0))
}

#[unsafe(no_mangle)]
extern "C" fn hipDeviceGetCacheConfig(config: Out<sys::hipFuncCache_t>) -> Status {
    call(|_| config.set(sys::hipFuncCache_t::hipFuncCachePreferNone))
}

#[unsafe(no_mangle)]
extern "C" fn hipDeviceSetSharedMemConfig(config: sys::hipSharedMemConfig) -> Status {
    call(|_| valid(config.0 <= sys::hipSharedMemConfig::hipSharedMemBankSizeEightByte.0))
}

#[unsafe(no_mangle)]
extern "C" fn hipDeviceGetSharedMemConfig(config: Out<sys::hipSharedMemConfig>) -> Status {
    call(|_| config.set(sys::hipSharedMemConfig::hipSharedMemBankSizeFourByte))
}

#[unsafe(no_mangle)]
extern "C" fn hipFuncSetCacheConfig(function: Address, config: sys::hipFuncCache_t) -> Status {
    if function == 0 { no_function() } else { hipDeviceSetCacheConfig(config) }
}

#[unsafe(no_mangle)]
extern "C" fn hipFuncSetSharedMemConfig(
    function: Address,
    config: sys::hipSharedMemConfig,
) -> Status {
    if function == 0 { no_function() } else { hipDeviceSetSharedMemConfig(config) }
}

fn no_function() -> Status {
    call(|_| Err(Status::hipErrorInvalidDeviceFunction.into()))
}

fn are_peers(caller: &Caller<'_>, device: c_int, peer: c_int) -> Result<bool> {
    let pair = [caller.runtime.ordinal(device)?, caller.runtime.ordinal(peer)?];
    Ok(pair[0] != pair[1] && pair.iter().all(|&it| caller.runtime.settings.options.can_be_peer(it)))
}

#[unsafe(no_mangle)]
extern "C" fn hipDeviceCanAccessPeer(can: Out<c_int>, device: c_int, peer: c_int) -> Status {
    call(|caller| can.set_with(|| are_peers(caller, device, peer).map(c_int::from)))
}

#[unsafe(no_mangle)]
extern "C" fn hipDeviceGetP2PAttribute(
    value: Out<c_int>,
    attribute: PeerAttribute,
    device: c_int,
    peer: c_int,
) -> Status {
    call(|caller| {
        let is_peer = are_peers(caller, device, peer)?;
        ensure(device != peer, Status::hipErrorInvalidDevice)?;
        value.set(match attribute {
            PeerAttribute::hipDevP2PAttrAccessSupported => is_peer.into(),
            PeerAttribute::hipDevP2PAttrNativeAtomicSupported => 1,
            PeerAttribute::hipDevP2PAttrPerformanceRank
            | PeerAttribute::hipDevP2PAttrHipArrayAccessSupported => 0,
            _ => return valid(false),
        })
    })
}

fn set_peer_access(caller: &Caller<'_>, peer: c_int, enabled: bool) -> Result {
    ensure(are_peers(caller, caller.device() as c_int, peer)?, Status::hipErrorInvalidDevice)?;
    caller.runtime.memory().set_peer_access(caller.device(), peer as usize, enabled)
}

#[unsafe(no_mangle)]
extern "C" fn hipDeviceEnablePeerAccess(peer: c_int, flags: c_uint) -> Status {
    call(|caller| valid(flags == 0).and_then(|()| set_peer_access(caller, peer, true)))
}

#[unsafe(no_mangle)]
extern "C" fn hipDeviceDisablePeerAccess(peer: c_int) -> Status {
    call(|caller| set_peer_access(caller, peer, false))
}

// HIP's contexts are its devices under another name. A context's handle is its ordinal plus one.

#[unsafe(no_mangle)]
extern "C" fn hipDevicePrimaryCtxRetain(context: Out<usize>, device: c_int) -> Status {
    call(|caller| context.set(caller.runtime.ordinal(device)? + 1))
}

#[unsafe(no_mangle)]
extern "C" fn hipDevicePrimaryCtxRelease(device: c_int) -> Status {
    call(|caller| caller.runtime.ordinal(device).map(drop))
}

#[unsafe(no_mangle)]
extern "C" fn hipCtxGetCurrent(context: Out<usize>) -> Status {
    call(|caller| context.set(caller.device() + 1))
}

#[unsafe(no_mangle)]
extern "C" fn hipCtxSetCurrent(context: usize) -> Status {
    call(|caller| {
        ensure(context <= caller.runtime.devices.len(), Status::hipErrorInvalidContext)?;
        caller.thread.device = context.saturating_sub(1);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipCtxGetDevice(device: Out<c_int>) -> Status {
    hipGetDevice(device)
}

#[unsafe(no_mangle)]
extern "C" fn hipCtxCreate(context: Out<usize>, _flags: c_uint, device: c_int) -> Status {
    call(|caller| {
        let device = caller.runtime.ordinal(device)?;
        context.set(device + 1).map(|()| caller.thread.device = device)
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipCtxDestroy(context: usize) -> Status {
    call(|caller| valid((1..=caller.runtime.devices.len()).contains(&context)))
}
