//! Every form of `hipMemcpy`. As in HIP, the pointers decide the direction, not the stated kind.

use std::ffi::c_int;

use rock_hip_sys as sys;
use sys::{hipMemcpyKind as Direction, hipMemoryType};

use super::argument::{Address, In};
use super::call;
use crate::error::{Error, Result, Status, ensure, valid};
use crate::handle::Handle;
use crate::memory::{Blocking, Surface, Transfer};
use crate::queue::Stream;
use crate::runtime::Caller;

/// A copy as a C caller stated it. Such a caller vouches for any pageable memory in it.
pub(super) struct Request {
    to: Surface,
    from: Surface,
    extent: [usize; 3],
    direction: Direction,
}

impl Request {
    pub(super) fn linear(to: Address, from: Address, size: usize, direction: Direction) -> Self {
        Self {
            to: Surface::linear(to),
            from: Surface::linear(from),
            extent: [size, 1, 1],
            direction,
        }
    }

    fn planar(
        to: (Address, usize),
        from: (Address, usize),
        [width, height]: [usize; 2],
        direction: Direction,
    ) -> Result<Self> {
        ensure(width <= to.1.min(from.1) || height == 0, Status::hipErrorInvalidPitchValue)?;
        let surface = |(start, pitch)| Surface { start, pitch, rows: height };
        Ok(Self { to: surface(to), from: surface(from), extent: [width, height, 1], direction })
    }

    pub(super) fn solid(it: &sys::hipMemcpy3DParms) -> Result<Self> {
        ensure(it.srcArray.is_null() && it.dstArray.is_null(), Status::hipErrorNotSupported)?;
        let surface = |pitched, sys::hipPos { x, y, z }| surface(pitched).at([x, y, z]);
        Ok(Self {
            to: surface(it.dstPtr, it.dstPos)?,
            from: surface(it.srcPtr, it.srcPos)?,
            extent: [it.extent.width, it.extent.height, it.extent.depth],
            direction: it.kind,
        })
    }

    fn of_driver(it: &sys::HIP_MEMCPY3D) -> Result<Self> {
        let start = |kind, host: Address, device: Address| match kind {
            hipMemoryType::hipMemoryTypeHost => Ok(host),
            hipMemoryType::hipMemoryTypeArray => Err(Status::hipErrorNotSupported),
            _ => Ok(device),
        };
        let to = start(it.dstMemoryType, it.dstHost as _, it.dstDevice as _)?;
        let from = start(it.srcMemoryType, it.srcHost as _, it.srcDevice as _)?;
        let to = Surface { start: to, pitch: it.dstPitch, rows: it.dstHeight };
        let from = Surface { start: from, pitch: it.srcPitch, rows: it.srcHeight };
        Ok(Self {
            to: to.at([it.dstXInBytes, it.dstY, it.dstZ])?,
            from: from.at([it.srcXInBytes, it.srcY, it.srcZ])?,
            extent: [it.WidthInBytes, it.Height, it.Depth],
            direction: Direction::hipMemcpyDefault,
        })
    }

    fn of_driver_planar(it: &sys::hip_Memcpy2D) -> Result<Self> {
        Self::of_driver(&sys::HIP_MEMCPY3D {
            srcXInBytes: it.srcXInBytes,
            srcY: it.srcY,
            srcMemoryType: it.srcMemoryType,
            srcHost: it.srcHost,
            srcDevice: it.srcDevice,
            srcPitch: it.srcPitch,
            dstXInBytes: it.dstXInBytes,
            dstY: it.dstY,
            dstMemoryType: it.dstMemoryType,
            dstHost: it.dstHost,
            dstDevice: it.dstDevice,
            dstPitch: it.dstPitch,
            WidthInBytes: it.WidthInBytes,
            Height: it.Height,
            Depth: 1,
            ..Default::default()
        })
    }

    pub(super) fn check(self, caller: &Caller<'_>) -> Result<Option<Transfer>> {
        let is_known = self.direction.0 <= Direction::hipMemcpyDefault.0
            || self.direction == Direction::hipMemcpyDeviceToDeviceNoCU;
        ensure(is_known, Status::hipErrorInvalidMemcpyDirection)?;
        let memory = caller.runtime.memory();
        // SAFETY: a request is made only of a C caller's arguments, and HIP requires their
        // pageable memory to be valid for the call, or for each launch of a graph that holds it.
        let transfer = unsafe { Transfer::copy(&memory, self.to, self.from, self.extent) }?;
        let on_host = [Direction::hipMemcpyHostToHost, Direction::hipMemcpyDefault];
        if !on_host.contains(&self.direction)
            && transfer.as_ref().is_some_and(Transfer::is_all_pageable)
        {
            let (to, from) = (self.to.start, self.from.start);
            let report = format!("cannot copy from {from:#x} to {to:#x}: neither is device memory");
            return Err(Error::new(Status::hipErrorInvalidValue, report));
        }
        Ok(transfer)
    }
}

pub(super) fn surface(pitched: sys::hipPitchedPtr) -> Surface {
    Surface { start: pitched.ptr as Address, pitch: pitched.pitch, rows: pitched.ysize }
}

fn copy_on(
    stream: Handle<Stream>,
    blocking: Blocking,
    request: impl FnOnce(&Caller<'_>) -> Result<Request>,
) -> Status {
    call(|caller| caller.transfer(request(caller)?.check(caller)?, stream, blocking))
}

fn copy(request: impl FnOnce(&Caller<'_>) -> Result<Request>) -> Status {
    copy_on(Handle::NULL, Blocking::Yes, request)
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn hipMemcpy(
    to: Address,
    from: Address,
    size: usize,
    direction: Direction,
) -> Status {
    copy(|_| Ok(Request::linear(to, from, size, direction)))
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn hipMemcpyAsync(
    to: Address,
    from: Address,
    size: usize,
    direction: Direction,
    stream: Handle<Stream>,
) -> Status {
    copy_on(stream, Blocking::No, |_| Ok(Request::linear(to, from, size, direction)))
}

#[unsafe(no_mangle)]
extern "C" fn hipMemcpyWithStream(
    to: Address,
    from: Address,
    size: usize,
    direction: Direction,
    stream: Handle<Stream>,
) -> Status {
    copy_on(stream, Blocking::Yes, |_| Ok(Request::linear(to, from, size, direction)))
}

#[unsafe(no_mangle)]
extern "C" fn hipMemcpyHtoD(to: Address, from: Address, size: usize) -> Status {
    hipMemcpy(to, from, size, Direction::hipMemcpyHostToDevice)
}

#[unsafe(no_mangle)]
extern "C" fn hipMemcpyHtoDAsync(
    to: Address,
    from: Address,
    size: usize,
    stream: Handle<Stream>,
) -> Status {
    hipMemcpyAsync(to, from, size, Direction::hipMemcpyHostToDevice, stream)
}

#[unsafe(no_mangle)]
extern "C" fn hipMemcpyDtoH(to: Address, from: Address, size: usize) -> Status {
    hipMemcpy(to, from, size, Direction::hipMemcpyDeviceToHost)
}

#[unsafe(no_mangle)]
extern "C" fn hipMemcpyDtoHAsync(
    to: Address,
    from: Address,
    size: usize,
    stream: Handle<Stream>,
) -> Status {
    hipMemcpyAsync(to, from, size, Direction::hipMemcpyDeviceToHost, stream)
}

#[unsafe(no_mangle)]
extern "C" fn hipMemcpyDtoD(to: Address, from: Address, size: usize) -> Status {
    hipMemcpy(to, from, size, Direction::hipMemcpyDeviceToDevice)
}

#[unsafe(no_mangle)]
extern "C" fn hipMemcpyDtoDAsync(
    to: Address,
    from: Address,
    size: usize,
    stream: Handle<Stream>,
) -> Status {
    hipMemcpyAsync(to, from, size, Direction::hipMemcpyDeviceToDevice, stream)
}

fn between_peers(
    caller: &Caller<'_>,
    to: (Address, c_int),
    from: (Address, c_int),
    size: usize,
) -> Result<Request> {
    caller.runtime.ordinal(to.1).and(caller.runtime.ordinal(from.1))?;
    Ok(Request::linear(to.0, from.0, size, Direction::hipMemcpyDeviceToDevice))
}

#[unsafe(no_mangle)]
extern "C" fn hipMemcpyPeer(
    to: Address,
    to_device: c_int,
    from: Address,
    from_device: c_int,
    size: usize,
) -> Status {
    copy(|caller| between_peers(caller, (to, to_device), (from, from_device), size))
}

#[unsafe(no_mangle)]
extern "C" fn hipMemcpyPeerAsync(
    to: Address,
    to_device: c_int,
    from: Address,
    from_device: c_int,
    size: usize,
    stream: Handle<Stream>,
) -> Status {
    copy_on(stream, Blocking::No, |caller| {
        between_peers(caller, (to, to_device), (from, from_device), size)
    })
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn hipMemcpy2D(
    to: Address,
    to_pitch: usize,
    from: Address,
    from_pitch: usize,
    width: usize,
    height: usize,
    direction: Direction,
) -> Status {
    copy(|_| Request::planar((to, to_pitch), (from, from_pitch), [width, height], direction))
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn hipMemcpy2DAsync(
    to: Address,
    to_pitch: usize,
    from: Address,
    from_pitch: usize,
    width: usize,
    height: usize,
    direction: Direction,
    stream: Handle<Stream>,
) -> Status {
    let request = Request::planar((to, to_pitch), (from, from_pitch), [width, height], direction);
    copy_on(stream, Blocking::No, |_| request)
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn hipMemcpy3D(parameters: In<sys::hipMemcpy3DParms>) -> Status {
    copy(|_| Request::solid(&parameters.get()?))
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn hipMemcpy3DAsync(
    parameters: In<sys::hipMemcpy3DParms>,
    stream: Handle<Stream>,
) -> Status {
    copy_on(stream, Blocking::No, |_| Request::solid(&parameters.get()?))
}

#[unsafe(no_mangle)]
extern "C" fn hipMemcpyParam2D(parameters: In<sys::hip_Memcpy2D>) -> Status {
    copy(|_| Request::of_driver_planar(&parameters.get()?))
}

#[unsafe(no_mangle)]
extern "C" fn hipMemcpyParam2DAsync(
    parameters: In<sys::hip_Memcpy2D>,
    stream: Handle<Stream>,
) -> Status {
    copy_on(stream, Blocking::No, |_| Request::of_driver_planar(&parameters.get()?))
}

#[unsafe(no_mangle)]
extern "C" fn hipDrvMemcpy2DUnaligned(parameters: In<sys::hip_Memcpy2D>) -> Status {
    hipMemcpyParam2D(parameters)
}

#[unsafe(no_mangle)]
extern "C" fn hipDrvMemcpy3D(parameters: In<sys::HIP_MEMCPY3D>) -> Status {
    copy(|_| Request::of_driver(&parameters.get()?))
}

#[unsafe(no_mangle)]
extern "C" fn hipDrvMemcpy3DAsync(
    parameters: In<sys::HIP_MEMCPY3D>,
    stream: Handle<Stream>,
) -> Status {
    copy_on(stream, Blocking::No, |_| Request::of_driver(&parameters.get()?))
}

/// The address of `size` bytes at `offset` in the variable that `symbol` shadows.
fn in_symbol(caller: &Caller<'_>, symbol: Address, size: usize, offset: usize) -> Result<Address> {
    let (start, room) =
        caller.runtime.code().variable_at(caller.runtime, symbol, caller.device())?;
    valid(offset.checked_add(size).is_some_and(|end| end <= room)).map(|()| start + offset)
}

fn to_symbol(
    caller: &Caller<'_>,
    symbol: Address,
    from: Address,
    size: usize,
    offset: usize,
    direction: Direction,
) -> Result<Request> {
    let to_host = [Direction::hipMemcpyHostToHost, Direction::hipMemcpyDeviceToHost];
    ensure(!to_host.contains(&direction), Status::hipErrorInvalidMemcpyDirection)?;
    Ok(Request::linear(in_symbol(caller, symbol, size, offset)?, from, size, direction))
}

fn from_symbol(
    caller: &Caller<'_>,
    to: Address,
    symbol: Address,
    size: usize,
    offset: usize,
    direction: Direction,
) -> Result<Request> {
    let from_host = [Direction::hipMemcpyHostToHost, Direction::hipMemcpyHostToDevice];
    ensure(!from_host.contains(&direction), Status::hipErrorInvalidMemcpyDirection)?;
    Ok(Request::linear(to, in_symbol(caller, symbol, size, offset)?, size, direction))
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn hipMemcpyToSymbol(
    symbol: Address,
    from: Address,
    size: usize,
    offset: usize,
    direction: Direction,
) -> Status {
    copy(|caller| to_symbol(caller, symbol, from, size, offset, direction))
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn hipMemcpyToSymbolAsync(
    symbol: Address,
    from: Address,
    size: usize,
    offset: usize,
    direction: Direction,
    stream: Handle<Stream>,
) -> Status {
    copy_on(stream, Blocking::No, |caller| to_symbol(caller, symbol, from, size, offset, direction))
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn hipMemcpyFromSymbol(
    to: Address,
    symbol: Address,
    size: usize,
    offset: usize,
    direction: Direction,
) -> Status {
    copy(|caller| from_symbol(caller, to, symbol, size, offset, direction))
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn hipMemcpyFromSymbolAsync(
    to: Address,
    symbol: Address,
    size: usize,
    offset: usize,
    direction: Direction,
    stream: Handle<Stream>,
) -> Status {
    copy_on(stream, Blocking::No, |caller| from_symbol(caller, to, symbol, size, offset, direction))
}
