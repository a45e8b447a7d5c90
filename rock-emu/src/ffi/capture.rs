//! Beginning, ending and asking about stream capture.

use rock_hip_sys::{hipStreamCaptureMode as CMode, hipStreamCaptureStatus as CaptureStatus};

use super::argument::Out;
use super::call;
use crate::capture::Mode;
use crate::error::{Result, Status};
use crate::graph::{Graph, Node};
use crate::handle::Handle;
use crate::queue::Stream;

const MODES: [(CMode, Mode); 3] = [
    (CMode::hipStreamCaptureModeGlobal, Mode::Global),
    (CMode::hipStreamCaptureModeThreadLocal, Mode::ThreadLocal),
    (CMode::hipStreamCaptureModeRelaxed, Mode::Relaxed),
];

fn mode(mode: CMode) -> Result<Mode> {
    Ok(MODES.iter().find(|pair| pair.0 == mode).ok_or(Status::hipErrorInvalidValue)?.1)
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn hipStreamBeginCapture(stream: Handle<Stream>, wanted: CMode) -> Status {
    call(|caller| caller.begin_capture(stream, mode(wanted)?))
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn hipStreamEndCapture(
    stream: Handle<Stream>,
    graph: Out<Handle<Graph>>,
) -> Status {
    graph.set_if_wanted(Handle::NULL);
    call(|caller| graph.set_with(|| caller.end_capture(stream)))
}

#[unsafe(no_mangle)]
extern "C" fn hipThreadExchangeStreamCaptureMode(exchanged: Out<CMode>) -> Status {
    call(|caller| {
        let old = std::mem::replace(&mut caller.thread.capture_mode, mode(exchanged.get()?)?);
        MODES.iter().filter(|pair| pair.1 == old).try_for_each(|pair| exchanged.set(pair.0))
    })
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn hipStreamIsCapturing(
    stream: Handle<Stream>,
    status: Out<CaptureStatus>,
) -> Status {
    hipStreamGetCaptureInfo(stream, status, Out::NULL)
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn hipStreamGetCaptureInfo(
    stream: Handle<Stream>,
    status: Out<CaptureStatus>,
    id: Out<u64>,
) -> Status {
    hipStreamGetCaptureInfo_v2(stream, status, id, Out::NULL, Out::NULL, Out::NULL)
}

/// As in HIP, the list of nodes lasts until the next call on the stream.
#[unsafe(no_mangle)]
pub(super) extern "C" fn hipStreamGetCaptureInfo_v2(
    stream: Handle<Stream>,
    status: Out<CaptureStatus>,
    id: Out<u64>,
    graph: Out<Handle<Graph>>,
    nodes: Out<*const Handle<Node>>,
    count: Out<usize>,
) -> Status {
    call(|caller| {
        let found = caller.inspect_capture(stream, |handle, capture, frontier| {
            if capture.is_invalid {
                return CaptureStatus::hipStreamCaptureStatusInvalidated;
            }
            id.set_if_wanted(handle.raw() as u64);
            graph.set_if_wanted(capture.graph);
            nodes.set_if_wanted(frontier.as_ptr());
            count.set_if_wanted(frontier.len());
            CaptureStatus::hipStreamCaptureStatusActive
        })?;
        status.set(found.unwrap_or(CaptureStatus::hipStreamCaptureStatusNone))
    })
}
