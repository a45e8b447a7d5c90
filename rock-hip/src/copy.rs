//! Copies between slices and borrowed host memory, whole or by rows, and between slices.

use crate::backend::{Direction, Route, Rows};
use crate::error::host_zeros;
use crate::{Error, ErrorKind, Pod, Result, Slice, SliceMut, Stream};

/// Both runtimes refuse a larger pitch.
const MOST_PITCH: usize = i32::MAX as usize - 1;

#[inline]
pub(crate) fn check_lengths(from: usize, to: usize) -> Result<()> {
    if from == to {
        return Ok(());
    }
    let message = format_args!("cannot copy {from} elements into {to}; the lengths must be equal");
    Err(Error::new(ErrorKind::OutOfBounds, message))
}

/// One end of a 2-D copy, in elements.
#[derive(Clone, Copy)]
struct End {
    len: usize,
    pitch: usize,
}

impl Rows {
    /// A shape that lies within both ends, whose elements have `size` bytes.
    fn new(from: End, to: End, [width, height]: [usize; 2], size: usize) -> Result<Self> {
        if width == 0 || height == 0 {
            return Ok(Self { width: 0, height: 0, from_pitch: 0, to_pitch: 0 });
        }
        let pitch = |End { len, pitch }, name| {
            let pitch = if height == 1 { width } else { pitch };
            let span = (height as u128 - 1) * pitch as u128 + width as u128;
            let fault = match () {
                () if pitch < width => "they would overlap".to_owned(),
                () if span > len as u128 => format!("they span {span} elements, and it has {len}"),
                () => return Ok(pitch * size),
            };
            let message = format!(
                "cannot copy {height} rows of {width} elements that lie {pitch} apart in the {name}: {fault}"
            );
            Err(Error::new(ErrorKind::OutOfBounds, message))
        };
        let (from_pitch, to_pitch) = (pitch(from, "source")?, pitch(to, "destination")?);
        Ok(Self { width: width * size, height, from_pitch, to_pitch })
    }
}

impl Stream {
    /// Queues or records a copy.
    ///
    /// # Safety
    ///
    /// Both ends hold `bytes`, and are this stream's to use until it has run the copy.
    #[inline]
    pub(crate) unsafe fn copy(&self, route: Route, bytes: usize) -> Result<()> {
        match bytes {
            0 => Ok(()),
            // SAFETY: the caller's promise.
            _ => self.queue(|backend, to| unsafe { backend.copy(route, bytes, to) }),
        }
    }

    /// # Safety
    ///
    /// As for [`Self::copy`], with ends that hold `rows`.
    unsafe fn copy_rows(&self, route: Route, rows: Rows) -> Result<()> {
        let Rows { width, height, from_pitch, to_pitch } = rows;
        let row = |index: usize| {
            let (from, to) = ((index * from_pitch) as u64, (index * to_pitch) as u64);
            Route { from: route.from + from, to: route.to + to, ..route }
        };
        // SAFETY: each way touches exactly the rows.
        unsafe {
            if from_pitch == width && to_pitch == width {
                self.copy(route, width * height)
            } else if from_pitch.max(to_pitch) > MOST_PITCH {
                (0..height).try_for_each(|index| self.copy(row(index), width))
            } else {
                self.queue(|backend, to| backend.copy_rows(route, rows, to))
            }
        }
    }

    /// Runs the copy that `queue` queues to its end, so that it may borrow host memory.
    fn copy_now(&self, queue: impl FnOnce() -> Result<()>) -> Result<()> {
        self.check_can_wait("copy borrowed host memory")?;
        // The wait comes even if queueing failed part of the way.
        queue().and(self.synchronize())
    }

    /// Queues a copy out of the memory of `source`, ordered with the work of both streams.
    ///
    /// # Safety
    ///
    /// The ends hold `bytes`, are their streams' to use, and are borrowed for this call.
    unsafe fn copy_across(&self, source: &Stream, route: Route, bytes: usize) -> Result<()> {
        let (here, there) = (self.device(), source.device());
        if here.platform() != there.platform() {
            let message =
                format!("cannot copy from {there} to {here} directly; copy through the host");
            return Err(Error::new(ErrorKind::WrongStream, message));
        }
        self.check_can_wait("copy from another stream")?;
        source.check_can_wait("copy to another stream")?;
        let (from, to) = ((there.context()?, route.from), (here.context()?, route.to));
        let _no_replay = source.hold_replays();
        self.follow(source)?;
        // SAFETY: the copy comes after the source's earlier work, and below, before its later work.
        let queued = unsafe {
            if here == there || bytes == 0 {
                self.copy(route, bytes)
            } else {
                here.call(|backend| backend.copy_peer(from, to, bytes, self.handle))
            }
        };
        queued.and(source.follow(self).or_else(|_| self.synchronize()))
    }
}

impl<T: Pod> Slice<'_, T> {
    /// Waits for the stream, and returns the elements.
    pub fn download(&self) -> Result<Vec<T>> {
        let mut host = host_zeros(self.len())?;
        self.copy_to_host(&mut host)?;
        Ok(host)
    }

    /// Waits for the stream, and copies the elements to `host`, which must be as long.
    pub fn copy_to_host(&self, host: &mut [T]) -> Result<()> {
        check_lengths(self.len(), host.len())?;
        let (stream, bytes, route) = (self.stream(), size_of_val(host), self.route_to(host));
        // SAFETY: `host` is borrowed for the call, and any bits are a `T`.
        stream.copy_now(|| unsafe { stream.copy(route, bytes) })
    }

    /// Waits for the stream, and copies rows to `host`. See [`SliceMut::copy_2d_from`].
    pub fn copy_2d_to_host(
        &self,
        pitch: usize,
        host: &mut [T],
        host_pitch: usize,
        extent: [usize; 2],
    ) -> Result<()> {
        let (from, to) =
            (End { len: self.len(), pitch }, End { len: host.len(), pitch: host_pitch });
        let rows = Rows::new(from, to, extent, size_of::<T>())?;
        let (stream, route) = (self.stream(), self.route_to(host));
        // SAFETY: `host` is borrowed for the call, and any bits are a `T`.
        stream.copy_now(|| unsafe { stream.copy_rows(route, rows) })
    }

    fn route_to(&self, host: &mut [T]) -> Route {
        Route { direction: Direction::ToHost, from: self.0.address, to: host.as_mut_ptr() as u64 }
    }
}

impl<T: Pod> SliceMut<'_, T> {
    /// Copies `host`, which must be as long, and waits for the stream.
    pub fn copy_from_host(&mut self, host: &[T]) -> Result<()> {
        check_lengths(host.len(), self.len())?;
        let (stream, route) = (self.stream(), self.route_from_host(host));
        // SAFETY: `host` is borrowed for the call.
        stream.copy_now(|| unsafe { stream.copy(route, size_of_val(host)) })
    }

    /// Copies rows of `host`, and waits for the stream. See [`copy_2d_from`](Self::copy_2d_from).
    pub fn copy_2d_from_host(
        &mut self,
        pitch: usize,
        host: &[T],
        host_pitch: usize,
        extent: [usize; 2],
    ) -> Result<()> {
        let (from, to) =
            (End { len: host.len(), pitch: host_pitch }, End { len: self.len(), pitch });
        let rows = Rows::new(from, to, extent, size_of::<T>())?;
        let (stream, route) = (self.stream(), self.route_from_host(host));
        // SAFETY: `host` is borrowed for the call.
        stream.copy_now(|| unsafe { stream.copy_rows(route, rows) })
    }

    /// Queues a copy of `source`, which must be as long and belong to the same stream.
    pub fn copy_from<'s>(&mut self, source: impl Into<Slice<'s, T>>) -> Result<()> {
        let source = source.into();
        self.check_stream(source)?;
        check_lengths(source.len(), self.len())?;
        // SAFETY: the source's buffer is freed or moved only after this stream's work.
        unsafe { self.stream().copy(self.route_from(source), self.len() * size_of::<T>()) }
    }

    /// Queues a copy of `height` rows of `width` elements out of `source`, a slice of the same
    /// stream, where `extent` is `[width, height]`.
    ///
    /// A pitch is the number of elements from the start of one row to the start of the next. Each
    /// slice begins with its first row, and may end with its last.
    ///
    /// ```
    /// # use rock_hip::{Buffer, Device};
    /// # let stream = Device::best()?.stream()?;
    /// let matrix = Buffer::upload(&stream, &[1, 2, 3, 4, 5, 6, 7, 8, 9])?;
    /// let mut corner = Buffer::<i32>::zeroed(&stream, 4)?;
    /// corner.as_slice_mut().copy_2d_from(2, matrix.slice(4..)?, 3, [2, 2])?;
    /// assert_eq!(corner.download()?, [5, 6, 8, 9]);
    /// # Ok::<(), rock_hip::Error>(())
    /// ```
    pub fn copy_2d_from<'s>(
        &mut self,
        pitch: usize,
        source: impl Into<Slice<'s, T>>,
        source_pitch: usize,
        extent: [usize; 2],
    ) -> Result<()> {
        let source = source.into();
        self.check_stream(source)?;
        let from = End { len: source.len(), pitch: source_pitch };
        let rows = Rows::new(from, End { len: self.len(), pitch }, extent, size_of::<T>())?;
        // SAFETY: the source's buffer is freed or moved only after this stream's work.
        unsafe { self.stream().copy_rows(self.route_from(source), rows) }
    }

    /// Queues a copy of `source`, which must be as long and may belong to any stream of any device
    /// of this platform. On both streams, the copy follows earlier work and precedes later work.
    pub fn copy_from_peer<'s>(&mut self, source: impl Into<Slice<'s, T>>) -> Result<()> {
        let source = source.into();
        if source.stream() == self.stream() {
            return self.copy_from(source);
        }
        check_lengths(source.len(), self.len())?;
        let (from, to) = (source.0.address, self.0.address);
        let route = Route { direction: Direction::OnDevice, from, to };
        // SAFETY: both slices are borrowed, and equally long.
        unsafe { self.stream().copy_across(source.stream(), route, self.len() * size_of::<T>()) }
    }

    /// Queues the zeroing of every element.
    pub fn zero(&mut self) -> Result<()> {
        let (stream, address) = (self.stream(), self.0.lend());
        match self.len() * size_of::<T>() {
            0 => Ok(()),
            // SAFETY: the bytes lie inside a buffer of this stream.
            bytes => stream.queue(|backend, to| unsafe { backend.zero(address, bytes, to) }),
        }
    }

    fn check_stream(&self, source: Slice<'_, T>) -> Result<()> {
        let owner = source.stream();
        if owner == self.stream() { Ok(()) } else { Err(owner.owns("the copy's source")) }
    }

    fn route_from(&self, source: Slice<'_, T>) -> Route {
        Route { direction: Direction::OnDevice, from: source.0.lend(), to: self.0.lend() }
    }

    fn route_from_host(&self, host: &[T]) -> Route {
        Route { direction: Direction::ToDevice, from: host.as_ptr() as u64, to: self.0.address }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_are_accepted_exactly_when_they_are_distinct_and_inside() {
        let sizes = [0, 1, 2, 3, 7, usize::MAX / 2 + 1, usize::MAX];
        let pairs = sizes.iter().flat_map(|&a| sizes.map(|b| [a, b]));
        for ([width, height], pitch) in pairs.flat_map(|extent| sizes.map(|pitch| (extent, pitch)))
        {
            let mut cells = [false; 7];
            let mut claim = |row: usize, column: usize| {
                let index = row.checked_mul(pitch).and_then(|start| start.checked_add(column));
                index
                    .and_then(|index| cells.get_mut(index))
                    .is_some_and(|cell| !std::mem::replace(cell, true))
            };
            let fits = width == 0 || (0..height).all(|row| (0..width).all(|at| claim(row, at)));
            let (end, roomy) = (End { len: 7, pitch }, End { len: 64, pitch: 8 });
            for (from, to) in [(end, roomy), (roomy, end)] {
                let accepted = Rows::new(from, to, [width, height], 4).is_ok();
                assert_eq!(accepted, fits, "{width} by {height}, {pitch} apart");
            }
        }
    }
}
