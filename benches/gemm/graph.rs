//! Replaying launches from a graph, so that the host's time to issue them is not measured.

use std::ffi::c_void;
use std::ptr::null_mut;

use anyhow::{Result, ensure};
use cudarc::driver::sys as cuda;
use rock_hip::{Platform, Stream};
use rock_hip_sys as hip;

pub(crate) struct Graph {
    stream: Stream,
    executable: *mut c_void,
}

fn check(call: &str, status: hip::hipError_t) -> Result<()> {
    ensure!(status == hip::hipError_t::hipSuccess, "{call} failed with {status:?}");
    Ok(())
}

impl Graph {
    /// Records what `queue` puts on `stream`, whose device is current.
    pub(crate) fn capture(stream: &Stream, queue: impl FnOnce() -> Result<()>) -> Result<Self> {
        let raw = stream.as_raw();
        // SAFETY: the stream is alive and of the platform that it is passed to. Its capture is
        // ended whatever `queue` returns, and the recording is destroyed only once instantiated.
        let executable = unsafe {
            if stream.device().platform() == Platform::Cuda {
                let (mut graph, mut executable) = (null_mut(), null_mut());
                let mode = cuda::CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_GLOBAL;
                cuda::cuStreamBeginCapture_v2(raw.cast(), mode).result()?;
                let (queued, ended) = (queue(), cuda::cuStreamEndCapture(raw.cast(), &mut graph));
                queued?;
                ended.result()?;
                cuda::cuGraphInstantiateWithFlags(&mut executable, graph, 0).result()?;
                cuda::cuGraphDestroy(graph).result()?;
                executable.cast()
            } else {
                let (mut graph, mut executable) = (null_mut(), null_mut());
                let mode = hip::hipStreamCaptureMode::hipStreamCaptureModeGlobal;
                check("hipStreamBeginCapture", hip::hipStreamBeginCapture(raw.cast(), mode)?)?;
                let (queued, ended) = (queue(), hip::hipStreamEndCapture(raw.cast(), &mut graph)?);
                queued.and(check("hipStreamEndCapture", ended))?;
                let made = hip::hipGraphInstantiateWithFlags(&mut executable, graph, 0)?;
                check("hipGraphInstantiateWithFlags", made)?;
                check("hipGraphDestroy", hip::hipGraphDestroy(graph)?)?;
                executable.cast()
            }
        };
        Ok(Self { stream: stream.clone(), executable })
    }

    /// Queues the recorded work once more.
    ///
    /// # Safety
    ///
    /// All the memory that the work uses is still alive, and belongs to the graph's stream.
    pub(crate) unsafe fn replay(&self) -> Result<()> {
        let (executable, stream) = (self.executable, self.stream.as_raw());
        // SAFETY: both handles are alive, and the caller vouches for the memory.
        unsafe {
            if self.stream.device().platform() == Platform::Cuda {
                Ok(cuda::cuGraphLaunch(executable.cast(), stream.cast()).result()?)
            } else {
                check("hipGraphLaunch", hip::hipGraphLaunch(executable.cast(), stream.cast())?)
            }
        }
    }
}

impl Drop for Graph {
    fn drop(&mut self) {
        if self.stream.synchronize().is_err() {
            return;
        }
        // SAFETY: this is the handle's only owner, and no replay is pending.
        unsafe {
            if self.stream.device().platform() == Platform::Cuda {
                cuda::cuGraphExecDestroy(self.executable.cast());
            } else {
                let _ = hip::hipGraphExecDestroy(self.executable.cast());
            }
        }
    }
}
