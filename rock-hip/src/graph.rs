//! Recorded work, and replaying it.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use crate::allocation::{Allocation, Kind};
use crate::recorder::Recording;
use crate::{Error, ErrorKind, Result, Stream};

/// Work that [`Stream::capture`] recorded, which is queued again at the cost of about one launch.
///
/// It keeps the memory and the modules that the work uses. Until it is dropped, those buffers
/// cannot be moved to another stream or frozen. Dropping it waits for its stream.
///
/// ```
/// use rock_hip::{Buffer, Device};
///
/// let stream = Device::best()?.stream()?;
/// let mut input = Buffer::<u8>::zeroed(&stream, 2)?;
/// let mut output = Buffer::<u8>::zeroed(&stream, 2)?;
/// let graph = stream.capture(|| output.as_slice_mut().copy_from(&input))?;
///
/// input.copy_from_host(&[7, 8])?;
/// graph.replay()?;
/// assert_eq!(output.download()?, [7, 8]);
/// # Ok::<(), rock_hip::Error>(())
/// ```
#[derive(Debug)]
pub struct Graph {
    stream: Stream,
    recording: Recording,
    /// The part of the kept memory that the host can borrow.
    managed: Vec<Arc<Allocation>>,
}

impl Graph {
    pub(crate) fn new(stream: &Stream, recording: Recording) -> Self {
        let memory =
            recording.kept.values().filter_map(|it| it.clone().downcast::<Allocation>().ok());
        let managed = memory.filter(|it| matches!(it.kind, Kind::Managed)).collect();
        Self { stream: stream.clone(), managed, recording }
    }

    /// Queues the recorded work on the stream that it was recorded from.
    ///
    /// Fails while the host has borrowed [`Managed`](crate::Managed) memory that the work uses.
    pub fn replay(&self) -> Result<()> {
        let Self { stream, recording, managed } = self;
        stream.check_not_recording("replay a graph")?;
        let _alone = stream.hold_replays();
        if managed.iter().any(|memory| memory.is_on_host.load(Ordering::Acquire)) {
            let message = "cannot replay a graph while the host has borrowed its managed memory; \
                           drop the `HostAccess`";
            return Err(Error::new(ErrorKind::InUse, message));
        }
        recording.segments.iter().try_for_each(|&segment| {
            // SAFETY: the memory and the code are kept, and the memory is still this stream's.
            stream.device().call(|backend| unsafe { backend.launch_graph(segment, stream.handle) })
        })
    }

    /// The stream that it is replayed on.
    pub fn stream(&self) -> &Stream {
        &self.stream
    }
}

impl Drop for Graph {
    fn drop(&mut self) {
        // What it kept is released behind its replays by its own rules.
        let segments = std::mem::take(&mut self.recording.segments);
        self.stream.after_work(move |backend| {
            for segment in segments {
                // SAFETY: this is the handle's only owner, and its replays have been waited for.
                let _ = unsafe { backend.destroy_graph(segment) };
            }
        });
    }
}
