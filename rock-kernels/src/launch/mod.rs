//! Checking a product, and queueing it by its schedule.

mod hopper;
mod kernels;
mod realign;

use bytemuck::Zeroable;
use rock_hip::Stream;

use crate::activation::Encoded;
use crate::arguments::{Arguments, Operand};
use crate::catalog::Along;
use crate::loaded::{Loaded, Prepared};
use crate::plan::Problem;
use crate::schedule::{Cut, Schedule};
use crate::workspace::{self, Workspace};
use crate::{DataType, ErrorKind, Gemm, Result, Scalar, Types, Value, cannot_multiply};

/// Kernels count in 32 bits, so a product with a longer side, or a larger batch, is cut in pieces.
const MOST_SIDE: u64 = 1 << 30;

/// Far more than the matrices in any memory are cut into.
const MOST_PIECES: u64 = 1 << 16;

/// A product whose shape is consistent and that has something to do.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Call {
    types: Types,
    /// m, n, k and the batch count.
    sizes: [u64; 4],
    along: [Along; 2],
    /// That of [`Problem::fused`].
    fused: Option<u8>,
    /// Those that neither the sizes nor a plan decide.
    arguments: Arguments,
}

impl Call {
    pub(crate) fn new(gemm: &Gemm) -> Result<Option<Self>> {
        let Gemm { types, shape, alpha, beta, .. } = *gemm;
        let [in_a, in_b, in_c] = shape.matrices()?;
        let on_host = |name: &str, scalar| match scalar {
            Scalar::Device(_) => Ok(None),
            Scalar::Host(value) if Value::data_type(value) == types.compute() => Ok(Some(value)),
            Scalar::Host(value) => Err(cannot_multiply(
                ErrorKind::Unsupported,
                format!(
                    "{name} is of type {}, and a product of {types} takes {}",
                    value.data_type(),
                    types.compute()
                ),
            )),
        };
        let k = if on_host("alpha", alpha)?.is_some_and(Value::is_zero) { 0 } else { shape.k };
        let keeps_c = on_host("beta", beta)?.is_some_and(Value::is_one);
        let fused = gemm.fused.map(|(bias, activation)| (bias as u64, Encoded::from(activation)));
        if fused.is_some() && types.input().sum() != DataType::F32 {
            let reason = format!("a bias and an activation need f16, bf16 or f32, not {types}");
            return Err(cannot_multiply(ErrorKind::Unsupported, reason));
        }

        let (d, ldd, stride_d) = gemm.d.unwrap_or((gemm.c, in_c.ld, in_c.stride));
        if ldd < shape.m {
            return Err(cannot_multiply(
                ErrorKind::Shape,
                format!(
                    "D has {0} rows, so its leading dimension must be at least {0}, not {ldd}",
                    shape.m
                ),
            ));
        }
        let operand =
            |at, ld, stride| Operand::new(at, ld, if shape.batch > 1 { stride } else { 0 });
        let (c, d) = (operand(gemm.c, in_c.ld, in_c.stride), operand(d, ldd, stride_d));
        // Where this is set, kernels take an alpha of 0 and a beta of 1 for nothing to do.
        let c_is_d = c == d && fused.is_none();
        if shape.is_empty() || (k == 0 && keeps_c && c_is_d) {
            return Ok(None);
        }

        let mut inputs =
            [operand(gemm.a, in_a.ld, in_a.stride), operand(gemm.b, in_b.ld, in_b.stride)];
        let mut along = [Along::Outer; 2];
        for (side, outer) in [shape.m, shape.n].into_iter().enumerate() {
            inputs[side].conjugate = shape.ops[side].conjugates().into();
            if shape.ops[side].transposes() == (side == 0) {
                along[side] = Along::Depth;
            }
            // A dense vector can be read by runs, however it was described.
            if outer == 1 && (along[side] == Along::Depth || inputs[side].ld == 1) {
                (along[side], inputs[side].ld) = (Along::Depth, 0);
            }
        }
        let arguments = Arguments {
            a: inputs[0],
            b: inputs[1],
            c,
            d,
            // With no depth, even an infinite alpha adds nothing.
            alpha: if k == 0 { Zeroable::zeroed() } else { alpha.into() },
            beta: beta.into(),
            narrow_output: (types.output() != types.input().sum()).into(),
            f16_scalars: (types.compute() == DataType::F16).into(),
            c_is_d: c_is_d.into(),
            bias: fused.map_or(0, |(bias, _)| bias),
            parameter: fused.map_or(0.0, |(_, activation)| activation.parameter),
            ..Arguments::zeroed()
        };
        let sizes = [shape.m, shape.n, k, shape.batch].map(|size| size as u64);
        let fused = fused.map(|(_, activation)| activation.kind as u8);
        Ok(Some(Self { types, sizes, along, fused, arguments }))
    }

    /// What the choice of kernel depends on. No size passes [`MOST_SIDE`].
    pub(crate) fn problem(&self) -> Problem {
        let ([m, n, k, batch], input) = (self.sizes.map(|size| size as u32), self.types.input());
        let inputs = [self.arguments.a, self.arguments.b];
        let is_compact = |side: usize| {
            let outer = [m, n][side];
            let sizes = if self.along[side] == Along::Outer { [outer, k] } else { [k, outer] };
            inputs[side].is_compact(input, sizes, batch)
        };
        let outputs = [self.arguments.c, self.arguments.d];
        Problem {
            input,
            may_sum_in_f16: self.types.compute() == DataType::F16,
            sizes: [m, n, k],
            batch,
            along: self.along,
            alignment: inputs.map(|operand| operand.alignment(input)),
            output_alignment: self.arguments.d.alignment(self.types.output()),
            is_shared: inputs.map(|operand| operand.stride == 0),
            has_aligned_output: self.arguments.d.has_aligned_columns(self.types.output(), m),
            is_direct: !self.arguments.is_indirect()
                && inputs.iter().all(|it| it.suits_maps(input)),
            is_compact: (0..2).all(is_compact)
                && outputs.iter().all(|it| it.is_compact(self.types.output(), [m, n], batch)),
            whole_over_own: 1.0,
            fused: self.fused,
        }
    }

    /// Queues the product by the schedule that the model expects to be fastest.
    ///
    /// # Safety
    ///
    /// That of [`Gemm::queue_with`].
    pub(crate) unsafe fn queue(&self, stream: &Stream, workspace: Workspace) -> Result<()> {
        if self.sizes.iter().any(|&size| size > MOST_SIDE) {
            // SAFETY: the caller vouches for the memory.
            return unsafe { self.queue_in_pieces(stream, MOST_SIDE) };
        }
        let (loaded, problem) = (Loaded::of(stream.device(), self.types.input()), self.problem());
        // SAFETY: each schedule below is this problem's, and fits the workspace that it is given.
        // The caller vouches for the rest.
        let follow = |schedule: &_, address| unsafe { self.follow(stream, schedule, address) };
        if let Workspace::Own { address, bytes } = workspace {
            return follow(&loaded.prepare(&problem, bytes)?, address);
        }
        let schedule = loaded.prepare(&problem, workspace::bytes(stream.device()))?;
        if schedule.bytes == 0 {
            return follow(&schedule, 0);
        }
        let (bytes, output) = (schedule.bytes as usize, self.arguments.d.address);
        workspace::with_shared(stream, bytes, output, |address| follow(&schedule, address))
            .unwrap_or_else(|| follow(&loaded.prepare(&problem, 0)?, 0))
    }

    /// # Safety
    ///
    /// That of [`Gemm::queue`]. The schedule was made for this call's problem, and `workspace` is
    /// aligned to 16 bytes and has as many as that asks for.
    pub(crate) unsafe fn follow(
        &self,
        stream: &Stream,
        schedule: &Schedule<Prepared>,
        workspace: u64,
    ) -> Result<()> {
        let Some((Cut { axis, at }, tail)) = &schedule.tail else {
            // SAFETY: the caller's promises are the same.
            return unsafe { self.launch(stream, &schedule.head, workspace) };
        };
        let (mut start, mut most) = ([0; 4], self.sizes);
        (start[*axis], most[*axis]) = (u64::from(*at), u64::from(*at));
        // SAFETY: each piece lies within the call's matrices, and its plan was made for it.
        unsafe {
            self.piece([0; 4], most).launch(stream, &schedule.head, workspace)?;
            self.piece(start, self.sizes).launch(stream, tail, workspace)
        }
    }

    /// Queues it as products in which no size passes `side`.
    ///
    /// # Safety
    ///
    /// That of [`Gemm::queue`].
    pub(crate) unsafe fn queue_in_pieces(&self, stream: &Stream, side: u64) -> Result<()> {
        let counts = self.sizes.map(|size| size.div_ceil(side).max(1));
        let count = counts.into_iter().fold(1, u64::saturating_mul);
        if count > MOST_PIECES {
            let [m, n, k, batch] = self.sizes;
            return Err(cannot_multiply(
                ErrorKind::TooLarge,
                format!("{batch} products of {m} by {n} by {k} exceed the address space"),
            ));
        }
        let loaded = Loaded::of(stream.device(), self.types.input());
        let prepare = |mut number: u64| {
            let start = counts.map(|count| {
                let index = number % count;
                number /= count;
                index * side
            });
            let piece = self.piece(start, [side; 4]);
            Ok((piece, loaded.prepare(&piece.problem(), 0)?))
        };
        // Whatever can fail does so before the first launch.
        let pieces = (0..count).map(prepare).collect::<Result<Vec<_>>>()?;
        // SAFETY: each piece lies within the call's matrices, and its schedule needs no workspace.
        pieces.iter().try_for_each(|(piece, schedule)| unsafe { piece.follow(stream, schedule, 0) })
    }

    /// Up to `most` of each size, from `start` on.
    fn piece(&self, start: [u64; 4], most: [u64; 4]) -> Self {
        let ([row, column, depth, index], types) = (start, self.types);
        let input = |operand: Operand, along, outer| {
            let within = if along == Along::Outer { [outer, depth] } else { [depth, outer] };
            operand.from(types.input(), index, within)
        };
        let mut piece = *self;
        piece.sizes = std::array::from_fn(|axis| (self.sizes[axis] - start[axis]).min(most[axis]));
        if depth + piece.sizes[2] < self.sizes[2] {
            piece.fused = None;
        }
        let Arguments { a, b, c, d, beta, c_is_d, bias, .. } = &mut piece.arguments;
        if *bias != 0 {
            *bias += row * types.output().size() as u64;
        }
        (*a, *b) = (input(*a, self.along[0], row), input(*b, self.along[1], column));
        [*c, *d] = [*c, *d].map(|output| output.from(types.output(), index, [row, column]));
        if depth > 0 {
            (*c, *c_is_d) = (*d, piece.fused.is_none().into());
            *beta = Scalar::Host(Value::real(types.compute(), 1.0)).into();
        }
        piece
    }
}

impl Gemm {
    /// Queues the product on `stream`, without waiting. After an error, nothing has been queued,
    /// unless the runtime itself failed between two launches.
    ///
    /// Where C is small and k is large, k is split among workgroups, and on NVIDIA's GPUs inputs that
    /// are not aligned may be copied. Both take a workspace, which is allocated when none is idle.
    /// An [`Engine`](crate::Engine) has its own.
    ///
    /// # Safety
    ///
    /// Until the stream has run the product:
    ///
    /// - the matrices, arrays, scalars and bias that are read or written are memory that the stream's
    ///   device can reach, each aligned for its type;
    /// - nothing else writes to any of them, or reads D;
    /// - each matrix of D is its own C, element for element, or else overlaps nothing that the call
    ///   reads or writes.
    pub unsafe fn queue(&self, stream: &Stream) -> Result<()> {
        // SAFETY: the caller vouches for the memory.
        unsafe { self.queue_with(stream, Workspace::Shared) }
    }

    /// # Safety
    ///
    /// That of [`queue`](Self::queue). Nothing but `stream` uses a workspace of its own.
    pub(crate) unsafe fn queue_with(&self, stream: &Stream, workspace: Workspace) -> Result<()> {
        let Some(call) = Call::new(self)? else { return Ok(()) };
        // SAFETY: the caller vouches for the memory.
        unsafe { call.queue(stream, workspace) }
    }
}
