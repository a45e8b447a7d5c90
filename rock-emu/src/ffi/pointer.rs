//! Questions about a pointer.

use std::ffi::{c_int, c_uint, c_void};

use rock_hip_sys::{
    hipMemoryType as Type, hipPointer_attribute as Attribute, hipPointerAttribute_t,
};

use super::argument::{Address, In, Out};
use super::call;
use crate::error::{Result, Status, valid};
use crate::memory::{Kind, Region};
use crate::runtime::Caller;

const NO_DEVICE: c_int = -2;

fn region(caller: &Caller<'_>, address: Address) -> Result<Region> {
    Ok(caller.runtime.memory().find(address).cloned().ok_or(Status::hipErrorInvalidValue)?)
}

fn side(region: &Region) -> Type {
    if region.kind.is_on_host() { Type::hipMemoryTypeHost } else { Type::hipMemoryTypeDevice }
}

#[unsafe(no_mangle)]
extern "C" fn hipPointerGetAttributes(out: Out<hipPointerAttribute_t>, address: Address) -> Status {
    call(|caller| {
        valid(address != 0)?;
        let Ok(region) = region(caller, address) else {
            return out.set(hipPointerAttribute_t { device: NO_DEVICE, ..Default::default() });
        };
        let is_managed = region.kind == Kind::Managed;
        out.set(hipPointerAttribute_t {
            type_: if is_managed { Type::hipMemoryTypeManaged } else { side(&region) },
            device: region.device as c_int,
            devicePointer: address as *mut _,
            hostPointer: if region.kind.is_on_host() { address } else { 0 } as *mut _,
            isManaged: is_managed.into(),
            allocationFlags: region.flags,
        })
    })
}

fn write_attribute(
    caller: &Caller<'_>,
    out: &Out<c_void>,
    which: Attribute,
    address: Address,
) -> Result {
    let region = region(caller, address)?;
    // SAFETY: each arm below uses the type that HIP 6 writes for its attribute.
    let (pointer, number, flag) =
        unsafe { (out.cast::<Address>(), out.cast::<u32>(), out.cast::<bool>()) };
    match which {
        Attribute::HIP_POINTER_ATTRIBUTE_CONTEXT => pointer.set(region.device + 1),
        Attribute::HIP_POINTER_ATTRIBUTE_DEVICE_POINTER => pointer.set(address),
        Attribute::HIP_POINTER_ATTRIBUTE_HOST_POINTER => {
            valid(region.kind.is_on_host()).and_then(|()| pointer.set(address))
        }
        Attribute::HIP_POINTER_ATTRIBUTE_RANGE_START_ADDR => pointer.set(region.start),
        Attribute::HIP_POINTER_ATTRIBUTE_RANGE_SIZE => number.set(region.size as u32),
        Attribute::HIP_POINTER_ATTRIBUTE_MEMORY_TYPE => number.set(side(&region).0),
        Attribute::HIP_POINTER_ATTRIBUTE_BUFFER_ID => number.set(region.serial as u32),
        Attribute::HIP_POINTER_ATTRIBUTE_DEVICE_ORDINAL => number.set(region.device as u32),
        Attribute::HIP_POINTER_ATTRIBUTE_ACCESS_FLAGS => number.set(region.flags),
        Attribute::HIP_POINTER_ATTRIBUTE_IS_MANAGED => flag.set(region.kind == Kind::Managed),
        Attribute::HIP_POINTER_ATTRIBUTE_MAPPED => flag.set(true),
        Attribute::HIP_POINTER_ATTRIBUTE_SYNC_MEMOPS => flag.set(false),
        _ => Err(Status::hipErrorNotSupported.into()),
    }
}

#[unsafe(no_mangle)]
extern "C" fn hipPointerGetAttribute(
    out: Out<c_void>,
    which: Attribute,
    address: Address,
) -> Status {
    call(|caller| write_attribute(caller, &out, which, address))
}

#[unsafe(no_mangle)]
extern "C" fn hipDrvPointerGetAttributes(
    count: c_uint,
    which: In<Attribute>,
    outs: In<Out<c_void>>,
    address: Address,
) -> Status {
    call(|caller| {
        valid(count > 0)?;
        // SAFETY: `count` is the length of both arrays.
        let (which, outs) = unsafe { (which.slice(count as usize)?, outs.slice(count as usize)?) };
        which.iter().zip(outs).try_for_each(|(&it, out)| write_attribute(caller, out, it, address))
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipMemGetAddressRange(
    start: Out<Address>,
    size: Out<usize>,
    address: Address,
) -> Status {
    call(|caller| {
        let region = region(caller, address).or(Err(Status::hipErrorNotFound))?;
        start.set_if_wanted(region.start);
        size.set_if_wanted(region.size);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipMemPtrGetInfo(address: Address, size: Out<usize>) -> Status {
    call(|caller| size.set(region(caller, address)?.size))
}

#[unsafe(no_mangle)]
extern "C" fn hipHostGetDevicePointer(
    out: Out<Address>,
    address: Address,
    flags: c_uint,
) -> Status {
    call(|caller| valid(flags == 0).and(region(caller, address)).and_then(|_| out.set(address)))
}

#[unsafe(no_mangle)]
extern "C" fn hipHostGetFlags(flags: Out<c_uint>, address: Address) -> Status {
    call(|caller| {
        let region = region(caller, address)?;
        valid(matches!(region.kind, Kind::Pinned | Kind::Managed))?;
        flags.set(region.flags)
    })
}
