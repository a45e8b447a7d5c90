//! Winograd's method for 3 by 3 filters of stride 1: the transforms of winograd.h, around a batch of
//! 38 matrix products in `f32`. A large batch of pictures is taken in several passes.

use bytemuck::{Pod, Zeroable};
use rock_hip::library::overlapping;
use rock_hip::{Device, Function, Grid, Result, Stream};

use super::arguments::{Arguments, Results};
use super::choice::Model;
use super::kernel::PROBLEM;
use super::sizes::Sizes;
use crate::catalog::{self, Table};
use crate::divisor::Divisor;
use crate::launch::Call;
use crate::loaded::{Loaded, Prepared};
use crate::nn::loaded::{Header, Unit};
use crate::nn::{Layout, Operands, Window};
use crate::schedule::Schedule;
use crate::{DataType, Gemm, Matrices, Op, Scalar, Shape, Types, workspace};

const HEADER: Header = ("winograd.h", include_str!("../../../hip/nn/winograd.h"));
const THREADS: u32 = 128;
/// Those of a tile, and two more that find the tiles with an outlier.
const POINTS: u32 = 38;

/// Every plan has a workspace of its own. These bound the transformed filters, and a pass's
/// transformed inputs and sums on all but the largest devices, which need longer passes to fill them.
const MOST_FILTER_BYTES: u64 = 43 << 20;
const MOST_PASS_BYTES: u64 = 32 << 20;

/// How a convolution is divided, and what the model expects of that.
#[derive(Clone, Copy, Debug)]
pub(super) struct Passes {
    /// Of 4 by 4 outputs, in each pass: a multiple of 4. The last pass may leave some unused.
    tiles: u32,
    count: u32,
    products: Schedule,
    pub(super) nanoseconds: f32,
}

/// `Points`.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Points {
    first: u64,
    ld: u32,
    stride: u32,
}

/// `Transformed`.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Transformed {
    /// The filters, the inputs and the sums.
    points: [Points; 3],
    across: Divisor,
    each_picture: Divisor,
    tiles: Divisor,
    first_tile: u32,
}

/// The tiles across a picture, in one, and in the batch.
fn tile_counts(sizes: &Sizes) -> [u32; 3] {
    let [batch, _, height, width] = sizes.output;
    let each_picture = height.div_ceil(4) * width.div_ceil(4);
    [width.div_ceil(4), each_picture, batch * each_picture]
}

/// The filters, the inputs and the sums of passes of so many `tiles`, one after the other from
/// `address` on; and their end.
fn lay_out(sizes: &Sizes, tiles: u32, mut address: u64) -> ([Points; 3], u64) {
    let [inputs, outputs] = [sizes.input[1], sizes.output[1]];
    let sides = match sizes.layout {
        Layout::Nhwc => [[inputs, outputs], [inputs, tiles], [outputs, tiles]],
        Layout::Nchw => [[inputs, outputs], [tiles, inputs], [tiles, outputs]],
    };
    let points = sides.map(|[rows, columns]| {
        let (first, ld) = (address, rows.next_multiple_of(4));
        address = (first + 4 * u64::from(POINTS * ld * columns)).next_multiple_of(256);
        Points { first, ld, stride: ld * columns }
    });
    (points, address)
}

fn products(sizes: &Sizes, tiles: u32, [filters, inputs, sums]: [Points; 3]) -> Result<Call> {
    let [tiles, depth, outputs] = [tiles, sizes.input[1], sizes.output[1]].map(|it| it as usize);
    let (shape, all) = match sizes.layout {
        Layout::Nhwc => {
            (Shape::new(Op::Transpose, Op::None, outputs, tiles, depth), [filters, inputs, sums])
        }
        Layout::Nchw => {
            (Shape::new(Op::None, Op::None, tiles, outputs, depth), [inputs, filters, sums])
        }
    };
    let shape = shape.batch(POINTS as usize).leading_dimensions(all.map(|it| it.ld as usize));
    let shape = shape.strides(all.map(|it| it.stride.into()));
    let [a, b, c] = all.map(|it| Matrices::Strided(it.first as _));
    let [one, zero] = [1f32, 0.0].map(|value| Scalar::Host(value.into()));
    let call = Call::new(&Gemm::new(Types::of::<f32>(), shape, one, a, b, zero, c))?;
    Ok(call.expect("no tensor is empty"))
}

impl Passes {
    /// `None` if the method does not serve these sizes.
    pub(super) fn on(device: Device, sizes: &Sizes) -> Option<Self> {
        let table = &Loaded::of(device, DataType::F32).table;
        let room = MOST_PASS_BYTES.max(workspace::bytes(device) as u64);
        Self::new(sizes, table, device.compute_units(), room)
    }

    /// The same for any `table` of products in `f32`, and passes of at most `room` bytes.
    pub(super) fn new(sizes: &Sizes, table: &Table, units: u32, room: u64) -> Option<Self> {
        let Window { size, stride, dilation, .. } = sizes.window;
        let [inputs, outputs] =
            [sizes.input[1], sizes.output[1]].map(|it| u64::from(it).next_multiple_of(4));
        let filter_bytes = (inputs * outputs).saturating_mul(4 * u64::from(POINTS));
        let tile_bytes = (inputs + outputs) * 4 * u64::from(POINTS);
        let most = (room / tile_bytes / 4 * 4) as u32;
        let is_served = (size, stride, dilation, sizes.groups) == ([3; 2], [1; 2], [1; 2], 1);
        if !is_served || filter_bytes > MOST_FILTER_BYTES || most == 0 {
            return None;
        }
        let [.., total] = tile_counts(sizes);
        let count = total.div_ceil(most);
        let tiles = total.div_ceil(count).next_multiple_of(4);
        let problem = products(sizes, tiles, lay_out(sizes, tiles, 0).0).ok()?.problem();
        let products = problem.best_schedule(table, units, 0).ok()?;

        let tensors = [sizes.input, sizes.output].map(|dims| dims.iter().product::<u32>() as f32);
        let bytes = (tensors[0] + tensors[1]) * sizes.data.size() as f32
            + 1.25 * filter_bytes as f32
            + (u64::from(total) * tile_bytes) as f32;
        let each_pass = products.nanoseconds + 2.0 * table.second_launch;
        let nanoseconds =
            count as f32 * each_pass + bytes / (table.bandwidth * units.max(1) as f32);
        Some(Self { tiles, count, products, nanoseconds })
    }
}

/// Passes whose kernels are loaded.
#[derive(Debug)]
pub(super) struct Plan {
    stream: Stream,
    sizes: Sizes,
    passes: Passes,
    algorithm: String,
    arguments: Arguments,
    /// What comes before the products, and what comes after.
    transforms: [Function; 2],
    products: Schedule<Prepared>,
}

const STEPS: [&str; 2] = ["before", "after"];

fn name(step: &str, data: DataType) -> String {
    format!("rock_{}conv_winograd_{step}", catalog::spelling(data).0)
}

pub(super) fn unit(data: DataType) -> Unit {
    let definition = |step| {
        format!(
            "ROCK_KERNEL({THREADS}, 4) {}(const rock::conv::Problem problem, \
             const rock::conv::winograd::Transformed transformed) {{\n  \
             rock::await_previous_kernel();\n  \
             rock::conv::winograd::Transforms<{}, {THREADS}>::{step}(problem, transformed);\n}}\n",
            name(step, data),
            catalog::spelling(data).1
        )
    };
    Unit { headers: &[PROBLEM, HEADER], definitions: STEPS.map(definition).concat() }
}

impl Plan {
    pub(super) fn load(stream: &Stream, model: &Model<'_>, passes: Passes) -> Result<Self> {
        let (device, sizes) = (stream.device(), *model.sizes);
        let [before, after] =
            STEPS.map(|step| unit(sizes.data).function(device, &name(step, sizes.data)));
        let loaded = Loaded::of(device, DataType::F32);
        let Passes { count, products, .. } = passes;
        Ok(Self {
            stream: stream.clone(),
            sizes,
            passes,
            algorithm: format!("{} around {products}, {count} times", name("4x4", sizes.data)),
            arguments: Arguments::new(&sizes, &model.direct()),
            transforms: [before?, after?],
            products: products.try_map(|plan| loaded.load(plan))?,
        })
    }

    pub(super) fn workspace_bytes(&self) -> usize {
        lay_out(&self.sizes, self.passes.tiles, 0).1 as usize
    }

    pub(super) fn algorithm(&self) -> &str {
        &self.algorithm
    }

    /// # Safety
    ///
    /// That of [`crate::nn::Plan::queue`].
    pub(super) unsafe fn queue(&self, operands: &Operands) -> Result<()> {
        let Self { stream, sizes, passes, transforms: [before, after], .. } = self;
        let is_aligned =
            |at: *mut std::ffi::c_void| at.addr().is_multiple_of(4 * sizes.data.size());
        let allows_quads = [operands.residual, operands.output].into_iter().all(is_aligned);
        let results = Results::finished(sizes, operands, allows_quads);
        let arguments = self.arguments.with(operands.input, operands.filter, results);
        let (points, _) = lay_out(sizes, passes.tiles, operands.workspace as u64);
        let call = products(sizes, passes.tiles, points)?;

        let ([across, each_picture, total], inputs, outputs) =
            (tile_counts(sizes), sizes.input[1], sizes.output[1]);
        let grid = |groups: u32| overlapping(Grid::new(groups, THREADS), stream.device());
        for first_tile in (0..total).step_by(passes.tiles as usize) {
            let tiles = passes.tiles.min(total - first_tile);
            let transformed = Transformed {
                points,
                across: Divisor::new(across),
                each_picture: Divisor::new(each_picture),
                tiles: Divisor::new(tiles),
                first_tile,
            };
            let for_filters =
                if first_tile == 0 { (inputs * outputs).div_ceil(THREADS) } else { 0 };
            let [for_inputs, for_outputs] =
                [inputs, outputs].map(|it| (it * tiles).div_ceil(THREADS));
            // SAFETY: the transforms stay inside the tensors and the workspace, which the products
            // were planned for, and each element has one writer. Sums of unused tiles are not read.
            unsafe {
                before.launch(
                    stream,
                    grid(for_inputs + for_filters),
                    [&arguments, &transformed],
                )?;
                call.follow(stream, &self.products, 0)?;
                after.launch(stream, grid(for_outputs), [&arguments, &transformed])?;
            }
        }
        Ok(())
    }
}
