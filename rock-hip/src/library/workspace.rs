//! Temporary device memory that graphs and threads cannot corrupt.

use std::sync::Mutex;

use crate::{Buffer, Pod, Result, SliceMut, Stream, lock};

/// Device memory that each call of a plan or a handle overwrites.
///
/// Another thread may replay a graph between two kernels of a call, and a graph may outlive its
/// plan. So a call that is being captured gets memory of its own, which the graph keeps.
#[derive(Debug)]
pub struct Workspace<T: Pod = u8> {
    stream: Stream,
    buffer: Mutex<Buffer<T>>,
}

impl<T: Pod> Workspace<T> {
    /// Allocates `len` elements for work on `stream`.
    pub fn new(stream: &Stream, len: usize) -> Result<Self> {
        Ok(Self { stream: stream.clone(), buffer: Mutex::new(Buffer::zeroed(stream, len)?) })
    }

    /// The stream that it belongs to.
    pub fn stream(&self) -> &Stream {
        &self.stream
    }

    /// Lends the memory to `queue`, which queues all the work that needs its contents. Other
    /// threads wait meanwhile.
    pub fn with<R>(&self, queue: impl FnOnce(SliceMut<'_, T>) -> Result<R>) -> Result<R> {
        let mut usual = lock(&self.buffer);
        if usual.is_empty() || !self.stream.is_recording() {
            return queue(usual.as_slice_mut());
        }
        // SAFETY: memory that is allocated during a capture holds zeros.
        queue(unsafe { Buffer::uninit(&self.stream, usual.len()) }?.as_slice_mut())
    }
}
