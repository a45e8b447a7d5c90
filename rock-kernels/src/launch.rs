//! Turning a call and its plan into kernel launches.

use bytemuck::{Pod, Zeroable};
use rock_hip::{Grid, SliceMut, Stream};

use crate::catalog::{Along, Kernel};
use crate::loaded::Loaded;
use crate::plan::{MOST_LAYERS, Plan, Problem};
use crate::{Op, Result, Shape};

/// Where alpha or beta is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scalar<T> {
    /// Here.
    Host(T),
    /// In device memory, to be read when the product runs.
    Device(*const T),
}

/// Queues `C = alpha op(A) op(B) + beta C` on `stream`, as one launch for the whole batch.
///
/// This neither waits nor allocates buffers, and keeps nothing of the stream. After an error,
/// nothing has been queued. Having no workspace, it can be slower than an [`Engine`](crate::Engine)
/// where C is small and k is large.
///
/// # Safety
///
/// Until the stream has run the product:
///
/// - the matrices that `shape` describes at `a`, `b` and `c`, and any scalar on the device, are
///   memory that the stream's device can reach, aligned for `f32`. A and B may be anything, even
///   null, if alpha or k is 0;
/// - nothing else writes to any of them, or reads C;
/// - each matrix of C overlaps no other matrix of the call, and neither scalar.
pub unsafe fn sgemm_raw(
    stream: &Stream,
    shape: &Shape,
    alpha: Scalar<f32>,
    a: *const f32,
    b: *const f32,
    beta: Scalar<f32>,
    c: *mut f32,
) -> Result<()> {
    // SAFETY: the caller vouches for the memory.
    unsafe { Call::new(shape, alpha, a, b, beta, c)?.queue(stream, None) }
}

/// `Problem<float>` of problem.h, field for field.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Arguments {
    /// These three hold A's, B's and C's.
    addresses: [u64; 3],
    leading_dimensions: [i64; 3],
    strides: [i64; 3],
    stride_part: i64,
    alpha: Factor,
    beta: Factor,
    /// m, n and k.
    sizes: [u32; 3],
    batch: u32,
    parts: u32,
    part_depth: u32,
    tiles: [u32; 2],
    grid_y: u32,
    mirrored: u32,
}

/// `Scalar<float>` of problem.h.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Factor {
    address: u64,
    value: f32,
    padding: u32,
}

impl From<Scalar<f32>> for Factor {
    fn from(scalar: Scalar<f32>) -> Self {
        match scalar {
            Scalar::Host(value) => Self { value, ..Self::zeroed() },
            Scalar::Device(address) => Self { address: address as u64, ..Self::zeroed() },
        }
    }
}

/// A product whose shape is consistent, and the arguments that no plan changes.
#[derive(Debug)]
pub(crate) struct Call {
    /// `None` when there is nothing to do.
    pub(crate) problem: Option<Problem>,
    arguments: Arguments,
}

impl Call {
    pub(crate) fn new(
        shape: &Shape,
        alpha: Scalar<f32>,
        a: *const f32,
        b: *const f32,
        beta: Scalar<f32>,
        c: *mut f32,
    ) -> Result<Self> {
        let matrices = shape.matrices()?;
        let k = if alpha == Scalar::Host(0.0) { 0 } else { shape.k };
        let addresses = [a as u64, b as u64, c as u64];
        let mut leading_dimensions = matrices.map(|matrix| matrix.ld as i64);
        let strides = matrices.map(|matrix| if shape.batch > 1 { matrix.stride } else { 0 });
        let mut along = [
            if shape.ops[0] == Op::None { Along::Outer } else { Along::Depth },
            if shape.ops[1] == Op::None { Along::Depth } else { Along::Outer },
        ];
        // A dense vector can be read by quads, however it was described.
        for (side, outer) in [shape.m, shape.n].into_iter().enumerate() {
            if outer == 1 && (along[side] == Along::Depth || leading_dimensions[side] == 1) {
                (along[side], leading_dimensions[side]) = (Along::Depth, 0);
            }
        }
        let is_aligned = |side: usize| {
            addresses[side].is_multiple_of(16)
                && (leading_dimensions[side] | strides[side]) % 4 == 0
        };
        let sizes = [shape.m, shape.n, k].map(|size| size as u32);
        let batch = shape.batch as u32;
        let is_idle = shape.is_empty() || (k == 0 && beta == Scalar::Host(1.0));
        let aligned = is_aligned(0) && is_aligned(1);
        let (alpha, beta) = (alpha.into(), beta.into());
        Ok(Self {
            problem: (!is_idle).then_some(Problem { sizes, batch, along, aligned }),
            arguments: Arguments {
                addresses,
                leading_dimensions,
                strides,
                alpha,
                beta,
                sizes,
                batch,
                ..Arguments::zeroed()
            },
        })
    }

    /// Queues the product by the plan that the model expects to be fastest.
    ///
    /// # Safety
    ///
    /// That of [`sgemm_raw`]. The workspace belongs to `stream`, and starts a buffer.
    pub(crate) unsafe fn queue(
        &self,
        stream: &Stream,
        mut workspace: Option<SliceMut<'_, f32>>,
    ) -> Result<()> {
        let Some(problem) = &self.problem else { return Ok(()) };
        let room = workspace.as_ref().map_or(0, SliceMut::len);
        let loaded = Loaded::of(stream.device());
        let plan = problem.best_plan(loaded.table, stream.device().compute_units(), room as u64)?;
        let workspace = workspace.as_mut().map_or(0, |workspace| workspace.as_mut_ptr() as u64);
        // SAFETY: the plan is this problem's and fits the workspace. The caller vouches for the rest.
        unsafe { self.queue_plan(loaded, stream, &plan, workspace) }
    }

    /// # Safety
    ///
    /// That of [`sgemm_raw`]. The plan was made for this call's problem. If it has several parts,
    /// `workspace` is aligned for quads and has room for them.
    pub(crate) unsafe fn queue_plan(
        &self,
        loaded: &Loaded,
        stream: &Stream,
        plan: &Plan,
        workspace: u64,
    ) -> Result<()> {
        let Plan { kernel, tiles, parts, part_depth, .. } = *plan;
        let [m, n, _] = self.arguments.sizes;
        let batch = self.arguments.batch;
        let layers_z = plan.layers.div_ceil(MOST_LAYERS);
        let grid_y = plan.layers.div_ceil(layers_z);
        let mut product = Arguments { parts, part_depth, tiles, grid_y, ..self.arguments };
        if plan.mirrored {
            product.addresses.swap(0, 1);
            product.leading_dimensions.swap(0, 1);
            product.strides.swap(0, 1);
            product.sizes.swap(0, 1);
            product.mirrored = 1;
        }
        let multiply = loaded.function(kernel)?;
        let threads = kernel.method.threads();
        if parts == 1 {
            let grid = Grid::new([plan.groups_per_layer, grid_y, layers_z], threads);
            // SAFETY: the kernel stays inside the matrices, and each element of C has one writer.
            return Ok(unsafe { multiply.launch(stream, grid, [&product]) }?);
        }

        let quads = (m * n).div_ceil(4);
        let stride_part = i64::from(4 * quads);
        let stride = stride_part * i64::from(parts);
        let mut sum = Arguments { parts, stride_part, ..self.arguments };
        (sum.addresses[0], sum.strides[0]) = (workspace, stride);
        (product.addresses[2], product.strides[2]) = (workspace, stride);
        (product.leading_dimensions[2], product.stride_part) = (m.into(), stride_part);
        product.beta = Scalar::Host(0.0).into();

        let gather = Kernel::gather(parts);
        let add = loaded.function(gather)?;
        let first = Grid::new([plan.groups_per_layer, parts, batch], threads);
        let groups = quads.div_ceil(gather.method.tile()[0] / 4);
        let second = Grid::new([groups, 1, batch], gather.method.threads());
        // SAFETY: the first kernel reads the inputs and writes only the workspace. The second
        // follows it on the stream, and each element of C has one writer.
        unsafe {
            multiply.launch(stream, first, [&product])?;
            Ok(add.launch(stream, second, [&sum])?)
        }
    }
}
