//! The products that a row is timed on.

use fastrand::Rng;

use crate::catalog::{Along, Method, Row};
use crate::{DataType, Op, Shape};

const COMMON: usize = 320;

/// The products on which all rows compete, the least work first. Sizes are uniform in their logarithm,
/// and a third are batches.
pub(super) fn common(units: usize) -> Vec<Shape> {
    let rng = &mut Rng::with_seed(2);
    let draw = || {
        let (is_batch, multiple) = (rng.u8(..3) == 0, [1, 1, 8, 64][rng.usize(..4)]);
        let [m, n, k] = [(); 3].map(|()| {
            between(rng, 3, if is_batch { 512 } else { 8192 }).next_multiple_of(multiple)
        });
        let batch = if is_batch { between(rng, 4, 32768) } else { 1 };
        Shape::new(op(rng), op(rng), m, n, k).batch(batch)
    };
    let work = |it: &Shape| it.m * it.n * it.k * it.batch;
    let is_fair = |it: &Shape| (50_000..500_000_000).contains(&(work(it) / units));
    let mut shapes = Vec::from_iter(std::iter::repeat_with(draw).filter(is_fair).take(COMMON));
    shapes.sort_by_key(work);
    shapes
}

/// The products for one row, the least work first.
pub(super) fn own(row: &Row, input: DataType, units: usize) -> Vec<Shape> {
    let units = units.max(1);
    let mut probes = match row.method {
        Method::Shallow { .. } | Method::Flat { .. } => drawn(32, 48, units),
        Method::Streaming { .. } => of_tiles(row, input, units),
        _ => [of_tiles(row, input, units), drawn(12, 512, units)].concat(),
    };
    let [height, width, step] = row.method.tile(input).map(|size| size as usize);
    probes.sort_by_key(|it| {
        it.m.div_ceil(height) * it.n.div_ceil(width) * it.k.div_ceil(step) * it.batch
    });
    probes
}

/// Products of many deep, whole tiles, in each pair of transposes. They show the speed that a row
/// settles at, which decides the longest products.
pub(super) fn steady(row: &Row, input: DataType, units: usize) -> Vec<Shape> {
    let [height, width, step] = row.method.tile(input).map(|size| size as usize);
    let groups = 6 * units.max(1) * row.resident as usize;
    let tiles_m = (groups * width / height).isqrt().max(1);
    let [m, n, k] = [tiles_m * height, groups / tiles_m * width, (128 * step).min(2048)];
    let ops = [Op::None, Op::Transpose];
    let pairs = ops.into_iter().flat_map(|op_a| ops.map(|op_b| (op_a, op_b)));
    pairs.filter(|_| row.method.is_tiled()).map(|(a, b)| Shape::new(a, b, m, n, k)).collect()
}

/// Products that tell a row's costs apart: few and many workgroups, shallow and deep, with edges
/// between runs and through them.
fn of_tiles(row: &Row, input: DataType, units: usize) -> Vec<Shape> {
    let [height, width, step] = row.method.tile(input).map(|size| size as usize);
    let full = units * row.resident as usize;
    let mut probes = Vec::new();
    for (index, groups) in
        [units.div_ceil(4), units, full, 3 * full, 6 * full].into_iter().enumerate()
    {
        for (steps, is_odd) in [(1, false), (4, false), (16, false), (16, true), (96, false)] {
            let op_a = match row.only {
                _ if !row.serves(input, [Along::Outer, Along::Depth]) => Op::Transpose,
                Some(Along::Outer) => Op::None,
                None if (index + steps / 4) % 2 == 0 => Op::None,
                _ => Op::Transpose,
            };
            let ([m, n], batch) = match row.method {
                Method::Packed { threads, .. } | Method::Staged { threads, .. } => {
                    let side: usize = [8, 20, 32][index % 3];
                    ([side, side], groups * (threads as usize / (side / 4).pow(2)))
                }
                method if method.mirrors() => ([groups * height, width], 1),
                _ => {
                    let tiles_m = (groups * width / height).isqrt().clamp(1, groups);
                    ([tiles_m * height, groups / tiles_m * width], 1)
                }
            };
            let [m, k] = [m, steps * step].map(|size| size - usize::from(is_odd));
            probes.push(Shape::new(op_a, Op::None, m, n, k).batch(batch));
        }
    }
    probes
}

/// Products of any size and transposes, which are mostly edges. The seed is fixed, since rows are
/// chosen by how their costs compare.
fn drawn(count: usize, most_depth: usize, units: usize) -> Vec<Shape> {
    let rng = &mut Rng::with_seed(1);
    let mut draw = || {
        let (k, elements) = (between(rng, 3, most_depth), between(rng, 2000, 80_000 * units));
        let m = between(rng, 8, (elements / 8).min(4096));
        let n = between(rng, 8, elements / m);
        Shape::new(op(rng), op(rng), m, n, k).batch(elements / (m * n))
    };
    (0..count).map(|_| draw()).collect()
}

fn op(rng: &mut Rng) -> Op {
    if rng.bool() { Op::None } else { Op::Transpose }
}

/// A size whose logarithm is uniform.
fn between(rng: &mut Rng, least: usize, most: usize) -> usize {
    (least as f32 * (most as f32 / least as f32).powf(rng.f32())) as usize
}
