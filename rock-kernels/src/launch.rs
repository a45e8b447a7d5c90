//! Turning a product and its plan into kernel launches.

use bytemuck::Zeroable;
use rock_hip::{Grid, Stream};

use crate::arguments::{Arguments, Operand};
use crate::catalog::Along;
use crate::loaded::{Loaded, Prepared};
use crate::plan::{MOST_LAYERS, Plan, Problem};
use crate::workspace::{self, Workspace};
use crate::{DataType, ErrorKind, Gemm, Matrices, Result, Scalar, Types, Value, cannot_multiply};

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
        if shape.is_empty() || (k == 0 && keeps_c && c == d) {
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
            c_is_d: (c == d).into(),
            ..Arguments::zeroed()
        };
        let sizes = [shape.m, shape.n, k, shape.batch].map(|size| size as u64);
        Ok(Some(Self { types, sizes, along, arguments }))
    }

    /// What the choice of kernel depends on. No size passes [`MOST_SIDE`].
    pub(crate) fn problem(&self) -> Problem {
        let ([m, n, k, batch], input) = (self.sizes.map(|size| size as u32), self.types.input());
        Problem {
            input,
            may_sum_in_f16: self.types.compute() == DataType::F16,
            sizes: [m, n, k],
            batch,
            along: self.along,
            alignment: self.arguments.a.alignment(input).min(self.arguments.b.alignment(input)),
        }
    }

    /// Queues the product by the plan that the model expects to be fastest.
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
        // SAFETY: each plan below is this problem's, and fits the workspace that it is given. The
        // caller vouches for the rest.
        let launch =
            |prepared: &Prepared, address| unsafe { self.launch(stream, prepared, address) };
        if let Workspace::Own { address, bytes } = workspace {
            return launch(&loaded.prepare(&problem, bytes)?, address);
        }
        let prepared = loaded.prepare(&problem, workspace::bytes(stream.device()))?;
        if prepared.plan.parts == 1 {
            return launch(&prepared, 0);
        }
        let [m, n, _, batch] = self.sizes;
        let sums = (m * n).next_multiple_of(4) * u64::from(prepared.plan.parts) * batch;
        let (bytes, output) =
            (sums as usize * problem.input.sum().size(), self.arguments.d.address);
        workspace::with_shared(stream, bytes, output, |address| launch(&prepared, address))
            .unwrap_or_else(|| launch(&loaded.prepare(&problem, 0)?, 0))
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
            let piece = self.piece(start, side);
            Ok((piece, loaded.prepare(&piece.problem(), 0)?))
        };
        // Whatever can fail does so before the first launch.
        let pieces = (0..count).map(prepare).collect::<Result<Vec<_>>>()?;
        // SAFETY: each piece lies within the call's matrices, and has a plan of one part.
        pieces.iter().try_for_each(|(piece, prepared)| unsafe { piece.launch(stream, prepared, 0) })
    }

    /// Up to `side` of each size, from `start` on.
    fn piece(&self, start: [u64; 4], side: u64) -> Self {
        let ([row, column, depth, index], types) = (start, self.types);
        let input = |operand: Operand, along, outer| {
            let within = if along == Along::Outer { [outer, depth] } else { [depth, outer] };
            operand.from(types.input(), index, within)
        };
        let mut piece = *self;
        piece.sizes = std::array::from_fn(|axis| (self.sizes[axis] - start[axis]).min(side));
        let Arguments { a, b, c, d, beta, c_is_d, .. } = &mut piece.arguments;
        (*a, *b) = (input(*a, self.along[0], row), input(*b, self.along[1], column));
        [*c, *d] = [*c, *d].map(|output| output.from(types.output(), index, [row, column]));
        if depth > 0 {
            (*c, *c_is_d, *beta) = (*d, 1, Scalar::Host(Value::real(types.compute(), 1.0)).into());
        }
        piece
    }

    /// # Safety
    ///
    /// That of [`Gemm::queue`]. The plan was made for this call's problem. If it has several parts,
    /// `workspace` is aligned for quads and has room for them.
    pub(crate) unsafe fn launch(
        &self,
        stream: &Stream,
        prepared: &Prepared,
        workspace: u64,
    ) -> Result<()> {
        let Plan { kernel, tiles, parts, part_depth, layers, groups_per_layer, mirrored } =
            prepared.plan;
        let [m, n, k, batch] = self.sizes.map(|size| size as u32);
        let whole = Arguments { sizes: [m, n, k], batch, parts, ..self.arguments };
        let layers_z = layers.div_ceil(MOST_LAYERS);
        let grid_y = layers.div_ceil(layers_z);
        let mut product = Arguments { part_depth, tiles, grid_y, ..whole };
        if mirrored {
            (product.a, product.b, product.sizes) = (whole.b, whole.a, [n, m, k]);
            product.mirrored = 1;
        }
        let grid = |y, z| {
            Grid::new([groups_per_layer, y, z], kernel.method.threads())
                .shared_memory(kernel.method.shared_memory(kernel.input))
        };
        let Some((gather, add)) = prepared.gather else {
            // SAFETY: the kernel stays inside the matrices, and each element of D has one writer.
            return unsafe {
                prepared.multiply.launch(stream, grid(grid_y, layers_z), [&product.sealed()])
            };
        };

        let quads = (m * n).div_ceil(4);
        let stride_part = i64::from(4 * quads);
        let at = Matrices::Strided(workspace as *const _);
        let partial = Operand::new(at, m as usize, stride_part * i64::from(parts));
        let sum = Arguments { a: partial, stride_part, ..whole };
        (product.c, product.d, product.stride_part) = (partial, partial, stride_part);
        (product.beta, product.narrow_output) = (Zeroable::zeroed(), 0);

        let groups = quads.div_ceil(gather.tile()[0] / 4);
        let second = Grid::new([groups, 1, batch], gather.method.threads());
        // SAFETY: the first kernel reads the inputs and writes only the workspace. The second
        // follows it on the stream, and each element of D has one writer.
        unsafe {
            prepared.multiply.launch(stream, grid(parts, batch), [&product.sealed()])?;
            add.launch(stream, second, [&sum.sealed()])
        }
    }
}

impl Gemm {
    /// Queues the product on `stream`, without waiting. After an error, nothing has been queued.
    ///
    /// Where C is small and k is large, k is split among workgroups. That takes a workspace, which
    /// is allocated when none is idle. An [`Engine`](crate::Engine) has its own.
    ///
    /// # Safety
    ///
    /// Until the stream has run the product:
    ///
    /// - the matrices, arrays and scalars that are read or written are memory that the stream's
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
