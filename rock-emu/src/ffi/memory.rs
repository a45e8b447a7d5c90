//! Allocating, registering and freeing memory.

use std::ffi::{c_int, c_uint};

use rock_hip_sys as sys;

use super::argument::{Address, Out};
use super::call;
use crate::device::PITCH_ALIGNMENT;
use crate::error::{Result, Status, ensure, valid};
use crate::graph::Action;
use crate::handle::Handle;
use crate::memory::Kind;
use crate::queue::Stream;
use crate::runtime::Caller;
use crate::work::Work;

/// Stands for the host where a device's number is expected.
const CPU: c_int = -1;

/// As in HIP, a failed allocation leaves a null pointer.
fn allocate(
    caller: &Caller<'_>,
    out: &Out<Address>,
    kind: Kind,
    size: usize,
    flags: c_uint,
) -> Result {
    out.set(0)?;
    out.set(caller.allocate(kind, size, flags)?)
}

#[unsafe(no_mangle)]
extern "C" fn hipMalloc(out: Out<Address>, size: usize) -> Status {
    hipExtMallocWithFlags(out, size, sys::hipDeviceMallocDefault)
}

#[unsafe(no_mangle)]
extern "C" fn hipExtMallocWithFlags(out: Out<Address>, size: usize, flags: c_uint) -> Status {
    call(|caller| {
        let is_signal = flags == sys::hipMallocSignalMemory;
        valid(flags <= sys::hipDeviceMallocContiguous && (!is_signal || size == 8))?;
        allocate(caller, &out, if is_signal { Kind::Pinned } else { Kind::Device }, size, flags)
    })
}

/// Returns the address and the pitch.
fn allocate_pitched(
    caller: &Caller<'_>,
    [width, height, depth]: [usize; 3],
) -> Result<(Address, usize)> {
    let pitch =
        width.checked_next_multiple_of(PITCH_ALIGNMENT).ok_or(Status::hipErrorInvalidValue)?;
    let size = pitch.saturating_mul(height).saturating_mul(depth);
    Ok((caller.allocate(Kind::Device, size, 0)?, pitch))
}

#[unsafe(no_mangle)]
extern "C" fn hipMallocPitch(
    out: Out<Address>,
    pitch: Out<usize>,
    width: usize,
    height: usize,
) -> Status {
    call(|caller| {
        valid(!out.is_null() && !pitch.is_null())?;
        let allocation = allocate_pitched(caller, [width, height, 1])?;
        out.set(allocation.0).and(pitch.set(allocation.1))
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipMemAllocPitch(
    out: Out<Address>,
    pitch: Out<usize>,
    width: usize,
    height: usize,
    _element_size: c_uint,
) -> Status {
    hipMallocPitch(out, pitch, width, height)
}

#[unsafe(no_mangle)]
extern "C" fn hipMalloc3D(out: Out<sys::hipPitchedPtr>, extent: sys::hipExtent) -> Status {
    let sys::hipExtent { width, height, depth } = extent;
    call(|caller| {
        out.set_with(|| {
            let (start, pitch) = allocate_pitched(caller, [width, height, depth])?;
            Ok(sys::hipPitchedPtr { ptr: start as *mut _, pitch, xsize: width, ysize: height })
        })
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipHostMalloc(out: Out<Address>, size: usize, flags: c_uint) -> Status {
    call(|caller| {
        let contradiction = sys::hipHostMallocCoherent | sys::hipHostMallocNonCoherent;
        valid(flags & contradiction != contradiction)?;
        allocate(caller, &out, Kind::Pinned, size, flags)
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipHostAlloc(out: Out<Address>, size: usize, flags: c_uint) -> Status {
    hipHostMalloc(out, size, flags)
}

#[unsafe(no_mangle)]
extern "C" fn hipMallocHost(out: Out<Address>, size: usize) -> Status {
    hipHostMalloc(out, size, 0)
}

#[unsafe(no_mangle)]
extern "C" fn hipMemAllocHost(out: Out<Address>, size: usize) -> Status {
    hipHostMalloc(out, size, 0)
}

#[unsafe(no_mangle)]
extern "C" fn hipMallocManaged(out: Out<Address>, size: usize, flags: c_uint) -> Status {
    call(|caller| {
        valid(size > 0 && [sys::hipMemAttachGlobal, sys::hipMemAttachHost].contains(&flags))?;
        allocate(caller, &out, Kind::Managed, size, 0)
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipFree(address: Address) -> Status {
    call(|caller| caller.free(address))
}

#[unsafe(no_mangle)]
extern "C" fn hipHostFree(address: Address) -> Status {
    hipFree(address)
}

#[unsafe(no_mangle)]
extern "C" fn hipFreeHost(address: Address) -> Status {
    hipFree(address)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn hipHostRegister(address: Address, size: usize, flags: c_uint) -> Status {
    call(|caller| {
        valid(address != 0 && size > 0 && flags < 16)?;
        // SAFETY: HIP requires registered memory to outlive its registration.
        unsafe { caller.runtime.memory().register(caller.device(), address, size, flags) }
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipHostUnregister(address: Address) -> Status {
    call(|caller| valid(address != 0).and_then(|()| caller.unregister(address)))
}

#[unsafe(no_mangle)]
extern "C" fn hipMemGetInfo(free: Out<usize>, total: Out<usize>) -> Status {
    call(|caller| {
        free.set_if_wanted(caller.runtime.memory().available(caller.device()));
        total.set_if_wanted(caller.runtime.settings.options.memory);
        Ok(())
    })
}

/// Managed memory never moves here, so a hint about it is only checked.
fn check_hint(caller: &Caller<'_>, address: Address, size: usize, device: c_int) -> Result {
    ensure(device == CPU || caller.runtime.ordinal(device).is_ok(), Status::hipErrorInvalidDevice)?;
    let room = caller.runtime.memory().find(address).map(|it| it.start + it.size - address);
    valid(size > 0 && room.is_some_and(|room| size <= room))
}

#[unsafe(no_mangle)]
extern "C" fn hipMemAdvise(
    address: Address,
    size: usize,
    _advice: sys::hipMemoryAdvise,
    device: c_int,
) -> Status {
    call(|caller| check_hint(caller, address, size, device))
}

#[unsafe(no_mangle)]
extern "C" fn hipMemPrefetchAsync(
    address: Address,
    size: usize,
    device: c_int,
    stream: Handle<Stream>,
) -> Status {
    call(|caller| {
        check_hint(caller, address, size, device)?;
        caller.submit(stream, Action::Work(Work::Nothing)).map(drop)
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipStreamAttachMemAsync(
    stream: Handle<Stream>,
    address: Address,
    size: usize,
    _flags: c_uint,
) -> Status {
    hipMemPrefetchAsync(address, size.max(1), CPU, stream)
}
