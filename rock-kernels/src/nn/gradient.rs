//! The gradients of a convolution with respect to its input and its filter.

use bytemuck::{Pod, Zeroable};
use rock_hip::{Function, Grid, Result, Stream};

use super::loaded::{Header, Unit};
use super::{Convolution, Operands, Problem, Shape};
use crate::divisor::Divisor;
use crate::{DataType, catalog};

const THREADS: u32 = 256;
/// The kernel loops over the tiles past these.
const MOST_BLOCKS: u32 = 1 << 20;
/// The depth that a part should have at least, and at most for the sake of rounding.
const PART_DEPTH: [u32; 2] = [256, 4096];
/// The most partial sums in the workspace.
const MOST_PARTIAL: u32 = 1 << 26;

const HEADERS: [Header; 1] = [("conv_gradient.h", include_str!("../../hip/nn/conv_gradient.h"))];

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Tensor {
    origin: u64,
    strides: [u32; 4],
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Side {
    count: u32,
    width: Divisor,
    height: Divisor,
}

impl Side {
    fn new(outer: usize, [.., height, width]: [usize; 4]) -> Self {
        let [width, height] = [width, height].map(|len| Divisor::new(len as u32));
        Self { count: outer as u32 * width.value * height.value, width, height }
    }
}

/// `Gradient` of conv_gradient.h.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Gradient {
    tensors: [Tensor; 3],
    partial: u64,
    rows: Side,
    depth: Side,
    stride: [Divisor; 2],
    tiles_along: [Divisor; 3],
    picture: [u32; 2],
    padding: [u32; 2],
    dilation: [u32; 2],
    channels: [u32; 2],
    tiles: u32,
    blocks: u32,
    parts: u32,
    part_depth: u32,
    filter_elements: u32,
}

#[derive(Debug)]
pub(super) struct Plan {
    stream: Stream,
    kernels: [Function; 2],
    task: Gradient,
}

impl Plan {
    pub(super) fn new(
        stream: &Stream,
        problem: &Problem,
        Convolution { filter, window, groups, .. }: Convolution,
        of_filter: bool,
    ) -> Result<Self> {
        let (device, Problem { data, input, output, .. }) = (stream.device(), *problem);
        let [inputs, outputs] = [input, output].map(|shape| shape.dims()[1] / groups);
        let pixels = |shape: Shape| Side::new(shape.dims()[0], shape.dims());
        let (rows, columns, depth, gathered) = match of_filter {
            true => (Side::new(inputs, filter.dims()), outputs, pixels(output), input),
            false => (pixels(input), inputs, Side::new(outputs, filter.dims()), output),
        };
        let each = [rows.count, columns as u32].map(|len| if len > 16 { 4 } else { 1 });
        let [down, across] =
            [rows.count.div_ceil(16 * each[0]), (columns as u32).div_ceil(16 * each[1])];
        let (tiles, filter_elements) = (down * across * groups as u32, filter.elements() as u32);
        let filling = (4 * device.compute_units() / tiles).min(depth.count / PART_DEPTH[0]);
        let parts = filling.max(depth.count / PART_DEPTH[1]).min(MOST_PARTIAL / filter_elements);
        let part_depth = depth.count.div_ceil(if of_filter { parts.max(1) } else { 1 });
        let parts = depth.count.div_ceil(part_depth);

        let narrow = |pair: [usize; 2]| pair.map(|len| len as u32);
        let tensor =
            |shape: Shape| Tensor { origin: 0, strides: shape.strides().map(|it| it as u32) };
        let task = Gradient {
            tensors: [input, output, filter].map(tensor),
            partial: 0,
            rows,
            depth,
            stride: narrow(window.stride).map(Divisor::new),
            tiles_along: [down, across, groups as u32].map(Divisor::new),
            picture: narrow([gathered.dims()[2], gathered.dims()[3]]),
            padding: narrow(window.padding),
            dilation: narrow(window.dilation),
            channels: narrow([inputs, outputs]),
            tiles: tiles * parts,
            blocks: MOST_BLOCKS.min(tiles * parts),
            parts,
            part_depth,
            filter_elements,
        };
        let (unit, [first, second]) = unit(data, of_filter, each);
        let kernels = [unit.function(device, &first)?, unit.function(device, &second)?];
        Ok(Self { stream: stream.clone(), kernels, task })
    }

    pub(super) fn workspace_bytes(&self) -> usize {
        let Gradient { parts, filter_elements, .. } = self.task;
        if parts > 1 { (parts * filter_elements) as usize * size_of::<f32>() } else { 0 }
    }

    pub(super) fn algorithm(&self) -> &str {
        self.kernels[0].name()
    }

    /// # Safety
    ///
    /// As for [`super::Plan::queue`].
    pub(super) unsafe fn queue(&self, operands: &Operands) -> Result<()> {
        let mut task = Gradient { partial: operands.workspace as u64, ..self.task };
        let origins = [operands.input, operands.output, operands.filter];
        task.tensors.iter_mut().zip(origins).for_each(|(tensor, at)| tensor.origin = at as u64);
        let sums = if task.parts > 1 { task.filter_elements.div_ceil(THREADS) } else { 0 };
        self.kernels.iter().zip([task.blocks, sums]).try_for_each(|(kernel, blocks)| {
            // SAFETY: the task was made from the problem, and each result has one writer. The
            // caller vouches for the memory.
            unsafe { kernel.launch(&self.stream, Grid::new(blocks, THREADS), [&task]) }
        })
    }
}

/// The kernel whose threads each sum so many rows and columns, and the one that adds its parts.
fn unit(data: DataType, of_filter: bool, [m, n]: [u32; 2]) -> (Unit, [String; 2]) {
    let (element, side) = (catalog::spelling(data).1, if of_filter { "filter" } else { "input" });
    let kernels = [
        (
            format!("rock_{side}_gradient_{data}_{}x{}", 16 * m, 16 * n),
            format!("convolution_gradient<{element}, {of_filter}, {m}, {n}>"),
        ),
        ("rock_sum_gradient_parts".into(), format!("sum_gradient_parts<{element}>")),
    ];
    let definitions = kernels.iter().map(|(name, call)| {
        format!("ROCK_KERNEL({THREADS}, 2) {name}(const rock::Gradient task) {{ rock::{call}(task); }}\n")
    });
    (Unit { headers: &HEADERS, definitions: definitions.collect() }, kernels.map(|it| it.0))
}
