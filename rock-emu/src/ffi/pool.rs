//! Stream-ordered memory and its pools.

use std::ffi::{c_int, c_void};

use rock_hip_sys as sys;
use sys::{hipMemAccessFlags as Access, hipMemPoolAttr as Attribute};

use super::argument::{Address, In, Out};
use super::call;
use crate::error::{Result, Status, valid};
use crate::handle::Handle;
use crate::memory::Pool;
use crate::queue::Stream;
use crate::runtime::Caller;

#[unsafe(no_mangle)]
extern "C" fn hipMallocAsync(out: Out<Address>, size: usize, stream: Handle<Stream>) -> Status {
    out.set_if_wanted(0);
    call(|caller| out.set_with(|| caller.allocate_async(size, None, stream)))
}

#[unsafe(no_mangle)]
extern "C" fn hipMallocFromPoolAsync(
    out: Out<Address>,
    size: usize,
    pool: Handle<Pool>,
    stream: Handle<Stream>,
) -> Status {
    out.set_if_wanted(0);
    call(|caller| out.set_with(|| caller.allocate_async(size, Some(pool), stream)))
}

#[unsafe(no_mangle)]
extern "C" fn hipFreeAsync(address: Address, stream: Handle<Stream>) -> Status {
    call(|caller| valid(address != 0).and_then(|()| caller.free_async(address, stream)))
}

#[unsafe(no_mangle)]
extern "C" fn hipDeviceGetDefaultMemPool(pool: Out<Handle<Pool>>, device: c_int) -> Status {
    call(|caller| pool.set(caller.runtime.memory().default_pool(caller.runtime.ordinal(device)?)?))
}

#[unsafe(no_mangle)]
extern "C" fn hipDeviceGetMemPool(pool: Out<Handle<Pool>>, device: c_int) -> Status {
    call(|caller| pool.set(caller.runtime.memory().current_pool(caller.runtime.ordinal(device)?)?))
}

#[unsafe(no_mangle)]
extern "C" fn hipDeviceSetMemPool(device: c_int, pool: Handle<Pool>) -> Status {
    call(|caller| caller.runtime.memory().choose_pool(caller.runtime.ordinal(device)?, pool))
}

fn device_at(caller: &Caller<'_>, location: sys::hipMemLocation) -> Result<usize> {
    valid(location.type_ == sys::hipMemLocationType::hipMemLocationTypeDevice)?;
    Ok(caller.runtime.ordinal(location.id).or(Err(Status::hipErrorInvalidValue))?)
}

#[unsafe(no_mangle)]
extern "C" fn hipMemPoolCreate(
    out: Out<Handle<Pool>>,
    properties: In<sys::hipMemPoolProps>,
) -> Status {
    call(|caller| {
        let it = properties.get()?;
        valid(it.allocType == sys::hipMemAllocationType::hipMemAllocationTypePinned)?;
        let pool =
            Pool::new(device_at(caller, it.location)?, (it.maxSize > 0).then_some(it.maxSize));
        out.set_with(|| Ok(caller.runtime.memory().pools.insert(pool)))
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipMemPoolDestroy(pool: Handle<Pool>) -> Status {
    call(|caller| caller.runtime.memory().destroy_pool(pool))
}

/// A pool here never holds more than is in use.
#[unsafe(no_mangle)]
extern "C" fn hipMemPoolTrimTo(pool: Handle<Pool>, _keep: usize) -> Status {
    call(|caller| caller.runtime.memory().pools.get(pool).map(drop))
}

/// The index of a policy of reuse, if the attribute is one. Its value is an `int`; others have 64 bits.
fn policy(attribute: Attribute) -> Option<usize> {
    let policies = [
        Attribute::hipMemPoolReuseFollowEventDependencies,
        Attribute::hipMemPoolReuseAllowOpportunistic,
        Attribute::hipMemPoolReuseAllowInternalDependencies,
    ];
    policies.iter().position(|&policy| policy == attribute)
}

#[unsafe(no_mangle)]
extern "C" fn hipMemPoolGetAttribute(
    pool: Handle<Pool>,
    which: Attribute,
    value: Out<c_void>,
) -> Status {
    call(|caller| {
        let memory = caller.runtime.memory();
        let pool = memory.pools.get(pool)?;
        // SAFETY: `policy` decides which of the two is used.
        let (switch, bytes) = unsafe { (value.cast::<c_int>(), value.cast::<u64>()) };
        match (policy(which), which) {
            (Some(policy), _) => switch.set((!pool.reuse_forbidden[policy]).into()),
            (_, Attribute::hipMemPoolAttrReleaseThreshold) => bytes.set(pool.release_threshold),
            (
                _,
                Attribute::hipMemPoolAttrUsedMemCurrent
                | Attribute::hipMemPoolAttrReservedMemCurrent,
            ) => bytes.set(pool.used as u64),
            (
                _,
                Attribute::hipMemPoolAttrUsedMemHigh | Attribute::hipMemPoolAttrReservedMemHigh,
            ) => bytes.set(pool.most_used as u64),
            _ => valid(false),
        }
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipMemPoolSetAttribute(
    pool: Handle<Pool>,
    which: Attribute,
    value: Out<c_void>,
) -> Status {
    call(|caller| {
        let mut memory = caller.runtime.memory();
        let pool = memory.pools.get_mut(pool)?;
        // SAFETY: `policy` decides which of the two is used.
        let (switch, bytes) = unsafe { (value.cast::<c_int>(), value.cast::<u64>()) };
        match (policy(which), which) {
            (Some(policy), _) => pool.reuse_forbidden[policy] = switch.get()? == 0,
            (_, Attribute::hipMemPoolAttrReleaseThreshold) => {
                pool.release_threshold = bytes.get()?
            }
            (
                _,
                Attribute::hipMemPoolAttrUsedMemHigh | Attribute::hipMemPoolAttrReservedMemHigh,
            ) => {
                valid(bytes.get()? == 0)?;
                pool.most_used = 0;
            }
            _ => return valid(false),
        }
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipMemPoolSetAccess(
    pool: Handle<Pool>,
    list: In<sys::hipMemAccessDesc>,
    count: usize,
) -> Status {
    call(|caller| {
        // SAFETY: `count` is the list's length.
        for entry in unsafe { list.slice(count) }? {
            let is_allowed = entry.flags != Access::hipMemAccessFlagsProtNone;
            let device = device_at(caller, entry.location)?;
            caller.runtime.memory().set_pool_access(pool, device, is_allowed)?;
        }
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipMemPoolGetAccess(
    access: Out<Access>,
    pool: Handle<Pool>,
    location: In<sys::hipMemLocation>,
) -> Status {
    call(|caller| {
        let device = device_at(caller, location.get()?)?;
        access.set(if caller.runtime.memory().pools.get(pool)?.admits(device) {
            Access::hipMemAccessFlagsProtReadWrite
        } else {
            Access::hipMemAccessFlagsProtNone
        })
    })
}
