//! The products that a row is timed on.

use fastrand::Rng;

use crate::catalog::{Along, Method, Row};
use crate::{DataType, Op, Shape};

/// The least work comes first.
pub(super) fn probes(row: &Row, input: DataType, units: usize) -> Vec<Shape> {
    let units = units.max(1);
    let mut probes = match row.method {
        Method::Shallow { .. } | Method::Flat { .. } => drawn(80, row.method.most_depth() as usize, units),
        Method::Streaming { .. } => of_tiles(row, input, units),
        _ => [of_tiles(row, input, units), drawn(24, 64, units), drawn(24, 2048, units)].concat(),
    };
    let [height, width, step] = row.method.tile(input).map(|size| size as usize);
    probes.sort_by_key(|it| {
        it.m.div_ceil(height) * it.n.div_ceil(width) * it.k.div_ceil(step) * it.batch
    });
    probes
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
        let ops = [(); 2].map(|()| if rng.bool() { Op::None } else { Op::Transpose });
        let mut between = |least: usize, most: usize| {
            (least as f32 * (most as f32 / least as f32).powf(rng.f32())) as usize
        };
        let (k, elements) = (between(3, most_depth), between(2000, 80_000 * units));
        let m = between(8, (elements / 8).min(4096));
        let n = between(8, elements / m);
        Shape::new(ops[0], ops[1], m, n, k).batch(elements / (m * n))
    };
    (0..count).map(|_| draw()).collect()
}
