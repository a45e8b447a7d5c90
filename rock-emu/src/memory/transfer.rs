//! Copies and fills of up to three dimensions, checked when they are queued and again as they run.

use std::sync::Arc;
use std::{ptr, slice};

use super::{Kind, Memory};
use crate::error::{Error, Result, Status, ensure, valid};

/// HIP takes a snapshot of pageable memory up to this size, and blocks for more.
const STAGING_BYTES: usize = 1 << 20;

/// Where the rows of a box of bytes lie.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Surface {
    pub(crate) start: usize,
    /// Bytes from one row to the next.
    pub(crate) pitch: usize,
    /// Rows from one slice to the next.
    pub(crate) rows: usize,
}

/// Bytes in a row, rows in a slice, and slices.
pub(crate) type Extent = [usize; 3];

impl Surface {
    pub(crate) fn linear(start: usize) -> Self {
        Self { start, ..Self::default() }
    }

    /// The part that begins at a byte, row and slice.
    pub(crate) fn at(self, position: Extent) -> Result<Self> {
        let start = self.offset(position).and_then(|offset| self.start.checked_add(offset));
        valid(self.start != 0)?;
        Ok(Self { start: start.ok_or(Status::hipErrorInvalidValue)?, ..self })
    }

    fn offset(&self, [byte, row, slice]: Extent) -> Option<usize> {
        slice.checked_mul(self.rows)?.checked_add(row)?.checked_mul(self.pitch)?.checked_add(byte)
    }

    /// The bytes from the first of a box that is not empty to its last.
    fn span(&self, [width, height, depth]: Extent) -> Result<usize> {
        valid(self.start != 0)?;
        ensure(
            width <= self.pitch || (height, depth) == (1, 1),
            Status::hipErrorInvalidPitchValue,
        )?;
        valid(height <= self.rows || depth == 1)?;
        Ok(self.offset([width, height - 1, depth - 1]).ok_or(Status::hipErrorInvalidValue)?)
    }

    fn row(&self, row: usize, slice: usize) -> *mut u8 {
        (self.start + (slice * self.rows + row) * self.pitch) as *mut u8
    }
}

/// One end of a transfer.
#[derive(Clone, Copy)]
struct End {
    surface: Surface,
    span: usize,
    /// The kind and device of its allocation; `None` for pageable memory.
    home: Option<(Kind, usize)>,
}

impl End {
    fn new(memory: &Memory, surface: Surface, extent: Extent, verb: &str) -> Result<Self> {
        let (start, span) = (surface.start, surface.span(extent)?);
        let region = memory.locate(start, span).map_err(|why| {
            let report =
                format!("a copy or fill cannot {verb} {span} bytes at {start:#x}: the range {why}");
            Error::new(Status::hipErrorInvalidValue, report)
        })?;
        Ok(Self { surface, span, home: region.map(|region| (region.kind, region.device)) })
    }

    fn check_again(&self, memory: &Memory, verb: &str) -> Result {
        let (start, span) = (self.surface.start, self.span);
        let why = match memory.locate(start, span) {
            Ok(None) if self.home.is_some() => "has been released".to_owned(),
            Ok(_) => return Ok(()),
            Err(why) => why,
        };
        let report = format!("a queued copy or fill would {verb} {span} bytes at {start:#x}");
        Err(Error::new(Status::hipErrorIllegalAddress, format!("{report}: the range {why}")))
    }

    fn is_on_host(&self) -> bool {
        self.home.is_none_or(|(kind, _)| kind.is_on_host())
    }
}

#[derive(Clone)]
enum Source {
    Memory(End),
    /// One row, as it was when the copy was queued.
    Snapshot(Arc<[u8]>),
    /// An element that repeats along each row.
    Pattern(Arc<[u8]>),
}

/// Whether the name of a call, such as `hipMemcpy` or `hipMemcpyAsync`, promises to wait.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Blocking {
    Yes,
    No,
}

#[derive(Clone)]
pub(crate) struct Transfer {
    to: End,
    from: Source,
    extent: Extent,
}

impl Transfer {
    /// A copy, or `None` if it is empty.
    ///
    /// # Safety
    ///
    /// An end that is not the runtime's memory must be valid whenever the transfer runs.
    pub(crate) unsafe fn copy(
        memory: &Memory,
        to: Surface,
        from: Surface,
        extent: Extent,
    ) -> Result<Option<Self>> {
        if extent.contains(&0) {
            return Ok(None);
        }
        let from = Source::Memory(End::new(memory, from, extent, "read")?);
        Ok(Some(Self { to: End::new(memory, to, extent, "write")?, from, extent }))
    }

    /// A fill of the runtime's memory, or `None` if it is empty. `extent` counts elements.
    pub(crate) fn fill(
        memory: &Memory,
        to: Surface,
        element: &[u8],
        mut extent: Extent,
    ) -> Result<Option<Self>> {
        extent[0] = extent[0].checked_mul(element.len()).ok_or(Status::hipErrorInvalidValue)?;
        if extent.contains(&0) {
            return Ok(None);
        }
        let to = End::new(memory, to, extent, "write")?;
        valid(to.home.is_some())?;
        Ok(Some(Self { to, from: Source::Pattern(element.into()), extent }))
    }

    pub(crate) fn bytes(&self) -> usize {
        self.extent.iter().product()
    }

    pub(crate) fn is_fill(&self) -> bool {
        matches!(self.from, Source::Pattern(_))
    }

    pub(crate) fn is_all_pageable(&self) -> bool {
        self.to.home.is_none() && matches!(self.from, Source::Memory(End { home: None, .. }))
    }

    /// Where it starts to read, if it is a copy to the host.
    pub(crate) fn source_for_host(&self) -> Option<usize> {
        let Source::Memory(from) = &self.from else { return None };
        self.to.is_on_host().then_some(from.surface.start)
    }

    /// The bytes that it keeps while it is queued.
    pub(crate) fn weight(&self) -> usize {
        if let Source::Snapshot(bytes) = &self.from { bytes.len() } else { 0 }
    }

    /// Readies it for a stream, and says whether the caller must wait for it. These are HIP's
    /// rules: between pieces of device memory even `hipMemcpy` and `hipMemset` return at once.
    pub(crate) fn prepare(&mut self, blocking: Blocking) -> bool {
        let blocks = blocking == Blocking::Yes;
        let Source::Memory(from) = self.from else { return blocks && self.to.is_on_host() };
        match (from.home, self.to.home) {
            _ if from.is_on_host() && self.to.is_on_host() => true,
            (None, _) if !blocks && from.span == self.extent[0] && from.span <= STAGING_BYTES => {
                // SAFETY: `copy`'s caller promised that this end is valid, and it runs now.
                let row = unsafe { slice::from_raw_parts(from.surface.row(0, 0), from.span) };
                self.from = Source::Snapshot(row.into());
                false
            }
            (Some((_, source)), Some((_, target))) => {
                blocks && (source != target || from.is_on_host() || self.to.is_on_host())
            }
            _ => true,
        }
    }

    /// Moves the bytes. Borrowing `memory` keeps both ends allocated meanwhile.
    pub(crate) fn run(&self, memory: &Memory) -> Result {
        self.to.check_again(memory, "write")?;
        if let Source::Memory(from) = &self.from {
            from.check_again(memory, "read")?;
        }
        let [width, height, depth] = self.extent;
        for (slice, row) in (0..depth).flat_map(|slice| (0..height).map(move |row| (slice, row))) {
            let to = self.to.surface.row(row, slice);
            // SAFETY: each row lies within its end's span, which is either part of a live
            // allocation, as just checked, or valid by the promise made to `copy`.
            unsafe {
                match &self.from {
                    Source::Memory(from) => ptr::copy(from.surface.row(row, slice), to, width),
                    Source::Snapshot(bytes) => ptr::copy(bytes.as_ptr(), to, width),
                    Source::Pattern(element) => {
                        repeat(element, slice::from_raw_parts_mut(to, width))
                    }
                }
            }
        }
        Ok(())
    }
}

fn repeat(element: &[u8], row: &mut [u8]) {
    match element {
        [byte] => row.fill(*byte),
        _ => row.chunks_exact_mut(element.len()).for_each(|to| to.copy_from_slice(element)),
    }
}
