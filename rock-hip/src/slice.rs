//! Borrowed parts of a buffer.

use std::marker::PhantomData;
use std::ops::{Bound, Range, RangeBounds};
use std::ptr;
use std::sync::Arc;

use crate::allocation::Allocation;
use crate::{Error, ErrorKind, Pod, Result, Stream};

/// A part of a [`Buffer`](crate::Buffer) that may be read.
///
/// It cannot outlive its buffer.
///
/// Nor can the buffer change streams under it.
#[derive(Clone, Copy, Debug)]
pub struct Slice<'a, T: Pod>(pub(crate) Region<'a, T>);

/// A part of a [`Buffer`](crate::Buffer) that may be written, and that no other slice overlaps.
#[derive(Debug)]
pub struct SliceMut<'a, T: Pod>(pub(crate) Region<'a, T>);

/// Elements inside `memory`, which outlives the work that is queued on them on `stream`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Region<'a, T> {
    pub(crate) stream: &'a Stream,
    pub(crate) memory: &'a Arc<Allocation>,
    pub(crate) address: u64,
    pub(crate) len: usize,
    pub(crate) element: PhantomData<T>,
}

impl<'a, T: Pod> Region<'a, T> {
    pub(crate) fn whole(stream: &'a Stream, memory: &'a Arc<Allocation>, len: usize) -> Self {
        Self { stream, memory, address: memory.address, len, element: PhantomData }
    }

    /// The address, for work on the stream. A graph that is being recorded keeps the memory.
    pub(crate) fn lend(self) -> u64 {
        if let Some(recorder) = self.stream.recorder() {
            recorder.keep(self.memory);
        }
        self.address
    }

    pub(crate) fn part(self, range: impl RangeBounds<usize>) -> Result<Self> {
        let Range { start, end } = resolve(range, self.len)?;
        let address = self.address + (start * size_of::<T>()) as u64;
        Ok(Self { address, len: end - start, ..self })
    }
}

fn resolve(range: impl RangeBounds<usize>, len: usize) -> Result<Range<usize>> {
    // Wider than an index, so that `..=usize::MAX` does not wrap.
    let start = match range.start_bound() {
        Bound::Included(&start) => start as u128,
        Bound::Excluded(&start) => start as u128 + 1,
        Bound::Unbounded => 0,
    };
    let end = match range.end_bound() {
        Bound::Included(&end) => end as u128 + 1,
        Bound::Excluded(&end) => end as u128,
        Bound::Unbounded => len as u128,
    };
    if start <= end && end <= len as u128 {
        return Ok(start as usize..end as usize);
    }
    let message = format!("the range {start}..{end} does not lie within {len} elements");
    Err(Error::new(ErrorKind::OutOfBounds, message))
}

impl<'a, T: Pod> Slice<'a, T> {
    /// The number of elements.
    pub fn len(&self) -> usize {
        self.0.len
    }

    /// Whether it has no elements.
    pub fn is_empty(&self) -> bool {
        self.0.len == 0
    }

    /// The stream that its buffer belongs to.
    pub fn stream(&self) -> &'a Stream {
        self.0.stream
    }

    /// A part of it. Fails if `range` does not lie inside.
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Result<Self> {
        self.0.part(range).map(Self)
    }

    /// The same memory, as bytes.
    #[inline]
    pub fn as_bytes(&self) -> Slice<'a, u8> {
        let Region { stream, memory, address, len, .. } = self.0;
        Slice(Region { stream, memory, address, len: len * size_of::<T>(), element: PhantomData })
    }

    /// The device's address of the first element. The host must not read through it.
    ///
    /// Take it anew for each piece of work: a [`capture`](Stream::capture) learns from this call
    /// which memory its graph must keep.
    pub fn as_ptr(&self) -> *const T {
        ptr::with_exposed_provenance(self.0.lend() as usize)
    }

    /// The same elements, to write.
    ///
    /// # Safety
    ///
    /// It came from a [`SliceMut`], and while the result lives, nothing else uses the elements
    /// that are written through it.
    pub unsafe fn assume_mut(self) -> SliceMut<'a, T> {
        SliceMut(self.0)
    }
}

impl<'a, T: Pod> SliceMut<'a, T> {
    /// The number of elements.
    pub fn len(&self) -> usize {
        self.0.len
    }

    /// Whether it has no elements.
    pub fn is_empty(&self) -> bool {
        self.0.len == 0
    }

    /// The stream that its buffer belongs to.
    pub fn stream(&self) -> &'a Stream {
        self.0.stream
    }

    /// The same elements, to read.
    pub fn as_slice(&self) -> Slice<'_, T> {
        Slice(self.0)
    }

    /// A part of it. Fails if `range` does not lie inside.
    pub fn slice_mut(&mut self, range: impl RangeBounds<usize>) -> Result<SliceMut<'_, T>> {
        self.0.part(range).map(SliceMut)
    }

    /// The elements before `middle`, and the rest. Fails if `middle` is past the end.
    pub fn split_at(self, middle: usize) -> Result<(Self, Self)> {
        Ok((Self(self.0.part(..middle)?), Self(self.0.part(middle..)?)))
    }

    /// The device's address of the first element. The host must not use it as memory. See
    /// [`Slice::as_ptr`].
    pub fn as_mut_ptr(&mut self) -> *mut T {
        self.as_slice().as_ptr().cast_mut()
    }
}

impl<'a, T: Pod> From<SliceMut<'a, T>> for Slice<'a, T> {
    fn from(slice: SliceMut<'a, T>) -> Self {
        Self(slice.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_is_accepted_exactly_when_a_host_slice_accepts_it() {
        let host = [0, 1, 2];
        let points = [0, 1, 2, 3, 4, usize::MAX];
        let bounds = points.iter().flat_map(|&p| [Bound::Included(p), Bound::Excluded(p)]);
        let bounds: Vec<_> = bounds.chain([Bound::Unbounded]).collect();
        for range in bounds.iter().flat_map(|&start| bounds.iter().map(move |&end| (start, end))) {
            let ours = resolve(range, host.len()).ok().map(|range| &host[range]);
            assert_eq!(ours, host.get(range), "{range:?}");
        }
    }
}
