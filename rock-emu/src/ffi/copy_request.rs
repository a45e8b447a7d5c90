//! Brings each of HIP's ways to describe a copy to one form, and checks that.

use rock_hip_sys as sys;
use sys::{hipMemcpyKind as Direction, hipMemoryType};

use super::argument::Address;
use crate::error::{Error, Result, Status, ensure};
use crate::memory::{Surface, Transfer};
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

    pub(super) fn planar(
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

    pub(super) fn of_driver(it: &sys::HIP_MEMCPY3D) -> Result<Self> {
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

    pub(super) fn of_driver_planar(it: &sys::hip_Memcpy2D) -> Result<Self> {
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
