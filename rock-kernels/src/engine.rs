//! Products of buffers: the safe entry point.

use rock_hip::{Buffer, Slice, SliceMut, Stream};

use crate::launch::Call;
use crate::{Error, Result, Scalar, Shape};

/// Elements of workspace for each compute unit: room for a few of the largest tiles, which is
/// enough for any product too small to keep every unit busy.
const WORKSPACE_PER_UNIT: usize = 1 << 17;

/// Computes products on one stream.
///
/// It holds 512 KiB of device memory for each compute unit. With that, it divides the depth of a
/// product among workgroups when C alone has too few tiles to occupy the device.
#[derive(Debug)]
pub struct Engine {
    workspace: Buffer<f32>,
}

impl Engine {
    /// An engine for `stream`. This allocates, so make it before capturing a graph.
    pub fn new(stream: &Stream) -> Result<Self> {
        let len = stream.device().compute_units() as usize * WORKSPACE_PER_UNIT;
        Ok(Self { workspace: Buffer::zeroed(stream, len)? })
    }

    /// The stream that its work goes to.
    pub fn stream(&self) -> &Stream {
        self.workspace.stream()
    }

    /// Queues `C = alpha op(A) op(B) + beta C`, without waiting or allocating device memory.
    ///
    /// Each matrix must lie inside its buffer, which must belong to this engine's stream, and the
    /// matrices of a batch's C must not overlap.
    pub fn sgemm<'a>(
        &mut self,
        shape: &Shape,
        alpha: f32,
        a: impl Into<Slice<'a, f32>>,
        b: impl Into<Slice<'a, f32>>,
        beta: f32,
        c: impl Into<SliceMut<'a, f32>>,
    ) -> Result<()> {
        let (a, b, mut c) = (a.into(), b.into(), c.into());
        let matrices = shape.matrices()?;
        for (matrix, buffer) in matrices.iter().zip([a, b, c.as_slice()]) {
            if buffer.stream() != self.stream() {
                return Err(Error::WrongStream(matrix.name));
            }
            matrix.check_fits(shape.batch, buffer.len())?;
        }
        matrices[2].check_disjoint(shape.batch)?;

        let (alpha, beta) = (Scalar::Host(alpha), Scalar::Host(beta));
        let call = Call::new(shape, alpha, a.as_ptr(), b.as_ptr(), beta, c.as_mut_ptr())?;
        let workspace = self.workspace.as_slice_mut();
        // SAFETY: every matrix lies in a buffer of the stream, which outlives the stream's work. C
        // is borrowed exclusively and does not overlap itself.
        unsafe { call.queue(workspace.stream(), Some(workspace)) }
    }
}
