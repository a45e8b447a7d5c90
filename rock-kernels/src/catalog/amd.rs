//! The tables of AMD's targets. None has been timed, so costs are counted from instructions, until
//! those in `modelled/`, or those of `rock tune`, replace them.

use rock_core::{Generation, Target};

use super::DataType::{self, *};
use super::table::{ANY, DEPTH, OUTER, packed, shallow, staged, streaming, tiled};
use super::{Along, Method, Row, Table};

/// The fastest way that a target has to multiply a type.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Unit {
    /// One element at a time, widened if it is narrow.
    Scalar,
    /// A dot product of the elements in a word.
    Dot,
    /// Two multiply-adds in half precision.
    PackedF16,
    /// MFMA or WMMA, so many times faster than a multiply-add of `f32`.
    Matrix(f32),
}

fn unit(target: &Target, input: DataType) -> Unit {
    use Generation::*;
    let has_dot = matches!(target.name(), "gfx906" | "gfx1011" | "gfx1012");
    match (target.generation(), input) {
        (Cdna2 | Cdna3 | Cdna4, F32 | F64 | C32 | C64) | (Cdna1, F32 | C32) => Unit::Matrix(2.0),
        (Cdna1 | Cdna2 | Cdna3 | Cdna4, F16 | Bf16 | I8) => Unit::Matrix(8.0),
        (Rdna3 | Rdna3_5 | Rdna4, F16 | Bf16 | I8) => Unit::Matrix(4.0),
        (Rdna2, F16 | I8) => Unit::Dot,
        (_, F16 | I8) if has_dot => Unit::Dot,
        (Gcn5 | Rdna1, F16) => Unit::PackedF16,
        _ => Unit::Scalar,
    }
}

/// Whether it has MFMA or WMMA for the 16-bit types.
#[allow(dead_code, reason = "the build script compiles no attention")]
pub(crate) fn has_matrix_instructions(target: &Target) -> bool {
    matches!(unit(target, F16), Unit::Matrix(_))
}

/// The table of `target`; for one that is newer than rock's list, RDNA's without its extensions.
pub(crate) fn table(target: Option<&Target>, input: DataType) -> Table {
    let lanes = target.map_or(32, Target::wave_size);
    let estimator = Estimator::new(target, input);
    let unit = target.map_or(Unit::Scalar, |target| unit(target, input));

    let mut rows = Vec::new();
    match unit {
        Unit::Matrix(speed) if input.is_complex() => {
            rows.push(estimator.wave_row(complex_tile(input), speed / 4.0));
            rows.extend(tiles(input, target, 1).map(|s| estimator.row(s)));
        }
        Unit::Matrix(speed) => {
            rows.extend(wave_tiles(input, lanes).map(|shape| estimator.wave_row(shape, speed)));
        }
        Unit::Dot => {
            rows.extend(tiles(input, target, 4 / input.size() as u32).map(|s| estimator.row(s)))
        }
        Unit::Scalar | Unit::PackedF16 => {
            rows.extend(tiles(input, target, 1).map(|s| estimator.row(s)))
        }
    }
    if unit == Unit::PackedF16 {
        rows.extend(
            tiles(input, target, 2).take(1).map(|s| Row { sums_in_f16: true, ..estimator.row(s) }),
        );
    }
    rows.extend(direct(input).iter().map(|&shape| estimator.row(shape)));
    if input == F16 && target.is_some_and(|target| target.generation() == Generation::Rdna3) {
        rows.push(estimator.row((streaming([4, 2], 4, 2, 128), DEPTH, 4)));
    }
    rows.extend(shallow_tiles(input, target).into_iter().map(|shape| estimator.row(shape)));
    estimator.table(rows)
}

/// A table of other shapes for `target`, with costs that are counted in the same way.
pub(crate) fn table_of(target: Option<&Target>, input: DataType, shapes: &[Shape]) -> Table {
    let estimator = Estimator::new(target, input);
    estimator.table(shapes.iter().map(|&shape| estimator.row(shape)).collect())
}

/// A method, the layout of A that it serves, and the workgroups that share a compute unit.
type Shape = (Method, Option<Along>, u32);

/// For types of up to 4 bytes, these fit in 128 registers and 32 KiB of shared memory, so that two
/// waves share each of GCN's SIMDs.
fn tiles(input: DataType, target: Option<&Target>, pack: u32) -> impl Iterator<Item = Shape> {
    // On GCN, 64 sums leave no room for packing words, or for gfx803's multiplication of bytes.
    // Nor do they fit on those chips of GCN 5 whose multiply-add cannot update its sum in place.
    let is_tight = target.is_some_and(|target| match target.generation() {
        Generation::Gcn3 => input == I8,
        Generation::Gcn5 => pack > 1 || target.name() != "gfx906",
        _ => false,
    });
    let large = match is_tight {
        true => (tiled([128, 64, 16], [8, 4], 1), 2),
        false => (tiled([128, 128, 8], [8, 8], 1), 2),
    };
    let small = (tiled([32, 32, 16], [4, 4], 1), 6);
    let wide_small = (tiled([32, 32, 8], [4, 4], 1), 4);
    let all = match input {
        F32 => {
            let (middle, deep) = (tiled([64, 64, 16], [8, 4], 1), tiled([32, 16, 64], [4, 4], 4));
            vec![large, (middle, 3), small, (deep, 2)]
        }
        F64 | C32 => vec![(tiled([64, 64, 8], [8, 4], 1), 2), wide_small],
        C64 => vec![wide_small],
        _ => vec![large, small],
    };
    // The timing model chose these, for the chips and types whose costs it has fitted. Where A lies
    // along the depth, a deeper step uses more of each cache line, which RDNA 3 is fast enough to need.
    let more = match (target.map(Target::generation), input) {
        (Some(Generation::Gcn3), F32) => {
            vec![
                (tiled([128, 64, 16], [8, 4], 1), ANY, 2),
                (tiled([64, 64, 16], [4, 4], 1), ANY, 3),
                (tiled([64, 16, 32], [4, 4], 2), OUTER, 2),
                (tiled([64, 32, 32], [4, 4], 2), ANY, 2),
                (tiled([32, 16, 32], [4, 4], 4), ANY, 4),
                (tiled([64, 16, 16], [4, 4], 1), ANY, 5),
                (tiled([64, 128, 16], [8, 4], 1), ANY, 2),
                (tiled([64, 64, 8], [8, 4], 1), ANY, 6),
            ]
        }
        (Some(Generation::Gcn3), F16) => {
            vec![(tiled([64, 64, 16], [8, 4], 2), ANY, 3), (tiled([64, 64, 8], [8, 4], 1), ANY, 6)]
        }
        (Some(Generation::Rdna2), F32) => vec![
            (tiled([128, 128, 8], [16, 8], 1), ANY, 4),
            (tiled([64, 64, 16], [8, 8], 2), OUTER, 6),
            (tiled([64, 32, 16], [4, 4], 1), ANY, 8),
            (tiled([32, 32, 16], [4, 4], 2), ANY, 14),
            (tiled([64, 64, 8], [8, 4], 1), ANY, 12),
            (tiled([128, 64, 8], [8, 8], 1), ANY, 8),
            (tiled([32, 16, 8], [4, 4], 1), ANY, 32),
            (tiled([64, 16, 16], [4, 4], 1), ANY, 11),
        ],
        (Some(Generation::Rdna2), F16) => vec![
            (tiled([128, 128, 8], [16, 8], 1), DEPTH, 4),
            (tiled([64, 64, 16], [8, 8], 2), ANY, 6),
            (tiled([64, 32, 16], [4, 4], 1), ANY, 8),
            (tiled([64, 64, 8], [8, 4], 1), ANY, 12),
            (tiled([32, 32, 8], [4, 4], 1), ANY, 24),
            (tiled([32, 16, 32], [4, 4], 4), ANY, 8),
            (tiled([128, 64, 8], [8, 8], 1), ANY, 8),
            (tiled([32, 16, 8], [4, 4], 1), ANY, 32),
        ],
        (Some(Generation::Rdna3), F32) => vec![
            (tiled([128, 128, 8], [16, 8], 1), OUTER, 6),
            (tiled([128, 64, 16], [8, 8], 2), ANY, 4),
            (tiled([64, 64, 16], [8, 8], 2), ANY, 6),
            (tiled([64, 64, 8], [8, 8], 1), ANY, 14),
            (tiled([64, 16, 8], [8, 4], 1), ANY, 22),
        ],
        _ => vec![],
    };
    // RDNA's unit is a pair of compute units.
    let paired = 64 / target.map_or(32, Target::wave_size);
    let all = all.into_iter().map(move |(method, resident)| (method, ANY, paired * resident));
    all.chain(more).map(move |(mut method, only, resident)| {
        if let Method::Tiled { tile, pack: in_word, .. } = &mut method {
            (tile[2], *in_word) = (tile[2] * pack, pack);
        }
        (method, only, resident)
    })
}

/// A step is 64 bytes deep, so that two of the largest fit in 32 KiB.
fn wave_tiles(input: DataType, lanes: u32) -> impl Iterator<Item = Shape> {
    let depth = 64 / input.size() as u32;
    let (middle, narrow) = ([64, 64, depth], [32, 16, 4 * depth]);
    let mut all = match (lanes, input) {
        (64, F64) => vec![([128, 64, depth], [32, 64], 1, 2)],
        (64, _) => vec![([128, 128, depth], [64, 64], 1, 2)],
        _ => vec![([128, 128, depth], [32, 64], 1, 3)],
    };
    all.extend(match lanes {
        64 => [(middle, [32, 32], 1, 3), (narrow, [16, 16], 2, 2)],
        _ => [(middle, [32, 32], 1, 8), (narrow, [16, 16], 4, 4)],
    });
    if (lanes, input) == (32, F16) {
        all.extend([
            ([32, 32, depth], [16, 16], 1, 16),
            ([64, 128, depth], [32, 32], 1, 4),
            ([128, 64, depth], [32, 32], 1, 4),
            ([64, 64, 2 * depth], [32, 32], 2, 4),
            ([32, 32, 4 * depth], [32, 32], 4, 4),
        ]);
    }
    all.into_iter().map(move |(tile, each, slices, resident)| {
        (Method::WaveTiled { tile, each, slices, stages: 2, lanes }, ANY, resident)
    })
}

/// For CDNA. A step is 128 bytes deep, which is two instructions' worth. With waves side by side, the
/// exchange of c64 would pass 32 KiB.
fn complex_tile(input: DataType) -> Shape {
    let tile = [64, 64, 128 / input.size() as u32];
    (Method::WaveTiled { tile, each: [16, 64], slices: 1, stages: 2, lanes: 64 }, ANY, 2)
}

/// The timing model chose these too. `Shallow` serves the arrays of pointers, which `Flat` cannot.
fn shallow_tiles(input: DataType, target: Option<&Target>) -> Vec<Shape> {
    use Generation::*;
    let generation = target.map(Target::generation);
    let is_gcn = generation == Some(Gcn3);
    let flat = match (generation, input) {
        (Some(Gcn3), F32) => vec![([2, 2, 16], 6), ([4, 2, 8], 8), ([4, 4, 4], 8)],
        (Some(Gcn3), F16) => vec![([2, 2, 16], 8), ([4, 4, 8], 8), ([4, 8, 8], 4)],
        (Some(Rdna2 | Rdna3), F32) => {
            vec![([2, 2, 16], 12), ([4, 2, 8], 14), ([4, 4, 4], 16), ([4, 8, 4], 10)]
        }
        (Some(Rdna2 | Rdna3), F16) => {
            vec![([2, 2, 16], 16), ([4, 2, 16], 14), ([4, 4, 8], 16), ([8, 8, 8], 7)]
        }
        _ => return vec![],
    };
    let pack = if input == F16 && !is_gcn { 2 } else { 1 };
    let row = |(each, resident)| (Method::Flat { each, pack, threads: 128 }, ANY, resident);
    let spread = (shallow([64, 32, 4], [4, 4]), ANY, if is_gcn { 6 } else { 16 });
    flat.into_iter().map(row).chain([spread]).collect()
}

fn direct(input: DataType) -> Vec<Shape> {
    let (ahead, resident) = match input.size() {
        1 | 2 => (2, 4),
        4 => (4, 4),
        _ => (1, 2),
    };
    let mut shapes = vec![(packed(if input.size() > 4 { 1 } else { 2 }), ANY, resident)];
    if matches!(input, F32 | F16 | Bf16) {
        shapes.push((staged(28, 8, 256), ANY, 2));
        shapes.push((streaming([8, 8], 4, 1, 128), DEPTH, 3));
        shapes.push((streaming([16, 8], 4, 1, 128), OUTER, 3));
    }
    shapes.push((streaming([4, 1], 4, ahead, 128), DEPTH, resident));
    shapes.push((streaming([32, 1], 4, ahead, 256), OUTER, resident / 2));
    shapes
}

struct Estimator {
    input: DataType,
    lanes: u32,
    /// A compute unit's multiply-adds of `f32` in a nanosecond.
    rate: f32,
    f64_slowdown: f32,
    bandwidth: f32,
    second_launch: f32,
}

impl Estimator {
    fn new(target: Option<&Target>, input: DataType) -> Self {
        let lanes = target.map_or(32, Target::wave_size);
        // A compute unit of GCN and CDNA has 64 lanes. On RDNA, HIP counts pairs of them.
        let (rate, bandwidth) = if lanes == 64 { (64.0 * 1.4, 7.0) } else { (128.0 * 2.2, 16.0) };
        let is_cdna = lanes == 64 && target.is_some_and(|t| t.matrix_instructions().is_some());
        // As the timing model finds it in AMD's records.
        let is_slow = |t: &Target| matches!(t.generation(), Generation::Gcn3 | Generation::Rdna3);
        let second_launch = if target.is_some_and(is_slow) { 10_000.0 } else { 4000.0 };
        Self {
            input,
            lanes,
            rate,
            f64_slowdown: if is_cdna { 1.0 } else { 16.0 },
            bandwidth,
            second_launch,
        }
    }

    fn table(&self, rows: Vec<Row>) -> Table {
        let Self { input, bandwidth, second_launch, .. } = *self;
        // The parts are mostly still in the cache when they are gathered.
        let (gathering, ragged_finish, cache, runs_need_alignment) = (0.45, 2.0, None, false);
        Table {
            input,
            rows,
            bandwidth,
            second_launch,
            exposed: 0.1,
            rereading: 0.6,
            gathering,
            ragged_finish,
            cache,
            runs_need_alignment,
            skips_padding: self.lanes == 32,
            caches: None,
        }
    }

    /// Counts a thread's multiply-adds, and so many more for each operand that it reads and each
    /// sum that it hands on.
    fn row(&self, (method, only, resident): Shape) -> Row {
        let run = method.run(self.input);
        let (rows, columns, depth, per_read, wait, by_elements) = match method {
            Method::Tiled { tile, each, slices, pack } => {
                (each[0], each[1], tile[2] / slices / pack, 2, 100., 1.1)
            }
            Method::Streaming { tile, each, ahead, .. } => {
                (each, tile[1], run * ahead, 6, 400., 1.7)
            }
            Method::Shallow { tile, each } => (each[0], each[1], tile[2], 4, 200., 2.0),
            Method::Flat { each, pack, .. } => (each[0], each[1], each[2] / pack, 1, 200., 2.0),
            Method::Staged { .. } => (4, 4, method.tile(self.input)[2], 1, 200., 8.0),
            _ => (4, 4, method.tile(self.input)[2], 6, 400., 3.0),
        };
        let per_product = match self.input {
            F64 => self.f64_slowdown,
            C32 => 4.0,
            C64 => 4.0 * self.f64_slowdown,
            _ => 1.0,
        };
        let words = self.input.sum().size() as u32 / 4;
        let reads = (per_read * words * (rows + columns)) as f32;
        let per_operation = method.threads() as f32 / self.rate;
        let work = depth as f32 * ((rows * columns) as f32 * per_product + reads) * per_operation;
        let finish = (200 + 12 * words * rows * columns) as f32 * per_operation;
        Row::new(method, only, resident, [1000., wait, work, finish, by_elements])
    }

    /// Counts a workgroup's multiply-adds, and the words that pass through shared memory.
    fn wave_row(&self, (method, only, resident): Shape, speed: f32) -> Row {
        let [m, n, k] = method.tile(self.input).map(|size| size as f32);
        let words = (m + n) * k * self.input.size() as f32 / 4.0;
        let work = (m * n * k / speed + 12.0 * words) / self.rate;
        let finish = (200.0 * method.threads() as f32 + 16.0 * m * n) / self.rate;
        Row::new(method, only, resident, [1000., 200., work, finish, 1.1])
    }
}
