//! Products of buffers: the safe entry point.

use rock_hip::{Slice, SliceMut, Stream, library};

use crate::workspace::{self, Workspace};
use crate::{
    Activation, Element, ErrorKind, Gemm, Matrices, Result, Scalar, Shape, Types, cannot_multiply,
};

/// Computes products on one stream.
///
/// It holds 512 KiB of device memory for each compute unit. With that, it splits K
/// among workgroups when C alone has too few tiles to occupy the device, and on NVIDIA's GPUs
/// makes aligned copies of inputs.
#[derive(Debug)]
pub struct Engine {
    workspace: library::Workspace,
}

impl Engine {
    /// An engine for `stream`. This allocates, so make it before capturing a graph.
    pub fn new(stream: &Stream) -> Result<Self> {
        let len = workspace::bytes(stream.device());
        Ok(Self { workspace: library::Workspace::new(stream, len)? })
    }

    /// The stream that its work goes to.
    pub fn stream(&self) -> &Stream {
        self.workspace.stream()
    }

    /// Queues `C = alpha op(A) op(B) + beta C`, without waiting. Only a captured call allocates.
    ///
    /// Each matrix must lie inside its buffer, which must belong to this engine's stream, and the
    /// matrices of a batch's C must not overlap. C has the type of A and B, or their compute type.
    ///
    /// ```
    /// # use rock_hip::{Buffer, Device};
    /// # use rock_kernels::{Engine, Op, Shape};
    /// use half::f16;
    ///
    /// let stream = Device::best()?.stream()?;
    /// let a = Buffer::upload(&stream, &[f16::from_f32(300.0); 4])?;
    /// let mut c = Buffer::<f32>::zeroed(&stream, 1)?;
    /// let dot = Shape::new(Op::Transpose, Op::None, 1, 1, 4);
    /// Engine::new(&stream)?.gemm(&dot, 1.0, &a, &a, 0.0, &mut c)?;
    /// assert_eq!(c.download()?, [360_000.0]);
    /// # Ok::<(), rock_kernels::Error>(())
    /// ```
    pub fn gemm<'a, I: Element, O: Element>(
        &self,
        shape: &Shape,
        alpha: I::Compute,
        a: impl Into<Slice<'a, I>>,
        b: impl Into<Slice<'a, I>>,
        beta: I::Compute,
        c: impl Into<SliceMut<'a, O>>,
    ) -> Result<()> {
        let gemm =
            self.checked::<I, O>(shape, [alpha, beta], [a.into(), b.into()], &mut c.into())?;
        // SAFETY: every matrix lies in a buffer of the stream, which outlives the stream's work. C
        // is borrowed exclusively and does not overlap itself.
        unsafe { self.queue(&gemm) }
    }

    /// Queues `C = activation(op(A) op(B) + bias)`, a neural network's linear layer, with no second
    /// pass over C. `bias` has an element for each row of C. [`Gemm::fused`] has the rest.
    ///
    /// ```
    /// # use rock_hip::{Buffer, Device};
    /// # use rock_kernels::{Activation, Engine, Op, Shape};
    /// let stream = Device::best()?.stream()?;
    /// let weights = Buffer::upload(&stream, &[1.0f32, 2.0, -3.0, -4.0])?; // a row for each output
    /// let [x, bias, mut y] = [[1.0, 1.0], [0.5, 0.5], [0.0; 2]].map(|v| Buffer::upload(&stream, &v).unwrap());
    /// let shape = Shape::new(Op::Transpose, Op::None, 2, 1, 2);
    /// Engine::new(&stream)?.linear(&shape, &weights, &x, Some(bias.as_slice()), Activation::Relu, &mut y)?;
    /// assert_eq!(y.download()?, [3.5f32, 0.0]);
    /// # Ok::<(), rock_kernels::Error>(())
    /// ```
    pub fn linear<'a, I: Element<Compute = f32>, O: Element>(
        &self,
        shape: &Shape,
        a: impl Into<Slice<'a, I>>,
        b: impl Into<Slice<'a, I>>,
        bias: Option<Slice<'a, O>>,
        activation: Activation,
        c: impl Into<SliceMut<'a, O>>,
    ) -> Result<()> {
        let gemm = self.checked::<I, O>(shape, [1.0, 0.0], [a.into(), b.into()], &mut c.into())?;
        if let Some(bias) = bias {
            self.check_stream("the bias", bias.stream())?;
            if bias.len() != shape.m {
                let reason =
                    format!("C has {} rows, and the bias {} elements", shape.m, bias.len());
                return Err(cannot_multiply(ErrorKind::Shape, reason));
            }
        }
        let bias = bias.map_or(std::ptr::null(), |bias| bias.as_ptr().cast());
        // SAFETY: as in `gemm`. The bias is the stream's too, and has an element for each row.
        unsafe { self.queue(&gemm.fused(bias, activation)) }
    }

    /// [`gemm`](Self::gemm) in single precision.
    pub fn sgemm<'a>(
        &self,
        shape: &Shape,
        alpha: f32,
        a: impl Into<Slice<'a, f32>>,
        b: impl Into<Slice<'a, f32>>,
        beta: f32,
        c: impl Into<SliceMut<'a, f32>>,
    ) -> Result<()> {
        self.gemm::<f32, f32>(shape, alpha, a, b, beta, c)
    }

    /// Queues `gemm` on this engine's stream, as [`gemm`](Self::gemm) does.
    ///
    /// # Safety
    ///
    /// That of [`Gemm::queue`].
    pub unsafe fn queue(&self, gemm: &Gemm) -> Result<()> {
        self.workspace.with(|mut memory| {
            let workspace =
                Workspace::Own { address: memory.as_mut_ptr() as u64, bytes: memory.len() };
            // SAFETY: the workspace belongs to the stream. The caller vouches for the rest.
            unsafe { gemm.queue_with(self.stream(), workspace) }
        })
    }

    /// The product, unless its matrices do not fit these buffers of the engine's stream.
    fn checked<I: Element, O: Element>(
        &self,
        shape: &Shape,
        scalars: [I::Compute; 2],
        [a, b]: [Slice<'_, I>; 2],
        c: &mut SliceMut<'_, O>,
    ) -> Result<Gemm> {
        let types = Types::checked(I::KIND, O::KIND, I::Compute::KIND)?;
        let matrices = shape.matrices()?;
        let buffers = [(a.stream(), a.len()), (b.stream(), b.len()), (c.stream(), c.len())];
        for (matrix, (stream, len)) in matrices.iter().zip(buffers) {
            self.check_stream(matrix.name, stream)?;
            matrix.check_fits(shape.batch, len)?;
        }
        matrices[2].check_disjoint(shape.batch)?;
        let [alpha, beta] = scalars.map(|value| Scalar::Host(value.into()));
        let [a, b] = [a, b].map(|input| Matrices::Strided(input.as_ptr().cast()));
        Ok(Gemm::new(types, *shape, alpha, a, b, beta, Matrices::Strided(c.as_mut_ptr().cast())))
    }

    fn check_stream(&self, name: &str, stream: &Stream) -> Result<()> {
        if stream != self.stream() {
            let reason = format!("{name} belongs to another stream; move it with `move_to`");
            return Err(cannot_multiply(ErrorKind::WrongStream, reason));
        }
        Ok(())
    }
}
