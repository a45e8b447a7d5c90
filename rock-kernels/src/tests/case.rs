//! A product on the host: its matrices amid guard values, and its result in double precision.

use std::ffi::c_void;

use fastrand::Rng;
use num_complex::Complex64;
use rock_hip::{Buffer, Stream};

use crate::DataType::{self, *};
use crate::types::{decode, encode};
use crate::{Activation, Gemm, Matrices, Op, Scalar, Shape, Types, Value};

pub(super) const OPS: [[Op; 2]; 4] = [
    [Op::None, Op::None],
    [Op::None, Op::Transpose],
    [Op::Transpose, Op::None],
    [Op::Transpose, Op::Transpose],
];

/// Each byte around the result. It makes no NaN, so that adding to it shows too.
const GUARD: u8 = 0xc5;

/// Each byte that must not be read. It makes a NaN in every floating-point type.
const POISON: u8 = 0xff;

const SLOPE: f32 = 0.25;

/// Every combination that has `input`.
pub(super) fn combinations(input: DataType) -> Vec<Types> {
    let all = [F16, Bf16, F32, F64, C32, C64, I8, I32];
    let with = |output| all.map(|compute| Types::new(input, output, compute));
    all.into_iter().flat_map(with).flatten().collect()
}

/// Where a batch of matrices lies in its buffer.
#[derive(Clone, Copy, Debug)]
struct Placed {
    start: usize,
    rows: usize,
    columns: usize,
    ld: usize,
    stride: usize,
    /// Whether it is given as an array of pointers, and then their offset.
    offset: Option<i64>,
}

#[derive(Clone, Debug)]
pub(super) struct Case {
    types: Types,
    ops: [Op; 2],
    sizes: [usize; 3],
    batch: usize,
    /// A, B and C, and D if that is not C.
    placed: Vec<Placed>,
    alpha: Complex64,
    beta: Complex64,
    scalars_on_device: bool,
    /// Whether it has a bias and a leaky ReLU of [`SLOPE`].
    is_fused: bool,
}

/// How a case's matrices are laid out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Layout {
    Dense,
    /// Padded so that every line starts on 16 elements.
    Aligned,
    /// Any start, padding and stride; sometimes one input for the whole batch.
    Awkward,
}

impl Placed {
    fn at(&self, matrix: usize, row: usize, column: usize) -> usize {
        self.start + matrix * self.stride + column * self.ld + row
    }

    fn elements(self, batch: usize) -> impl Iterator<Item = [usize; 3]> {
        let of = move |matrix, column| (0..self.rows).map(move |row| [matrix, row, column]);
        (0..batch).flat_map(move |matrix| (0..self.columns).flat_map(move |j| of(matrix, j)))
    }
}

impl Case {
    /// Unless it is dense, a case draws its conjugates, its pointer arrays and a separate D.
    pub(super) fn new(
        rng: &mut Rng,
        types: Types,
        ops: [Op; 2],
        sizes: [usize; 3],
        batch: usize,
        layout: Layout,
    ) -> Self {
        let ([m, n, k], varies) = (sizes, layout != Layout::Dense);
        let ops = ops.map(|op| match (varies && rng.bool(), op) {
            (false, _) => op,
            (true, Op::None) => Op::Conjugate,
            (true, _) => Op::ConjugateTranspose,
        });
        let count = if varies && rng.bool() { 4 } else { 3 };
        let all = [(ops[0], m, k), (ops[1], k, n), (Op::None, m, n), (Op::None, m, n)];
        let place = |index: usize| {
            let (op, rows, columns) = all[index];
            let (rows, columns) = if op.transposes() { (columns, rows) } else { (rows, columns) };
            let (start, ld, gap) = match layout {
                Layout::Dense => (0, rows, 0),
                Layout::Aligned => (16, rows.next_multiple_of(16) + 16 * rng.usize(..2), 16),
                Layout::Awkward => (rng.usize(4..8), rows + rng.usize(..4), rng.usize(..4)),
            };
            let broadcast = index < 2 && layout == Layout::Awkward && rng.u8(..4) == 0;
            let stride = if broadcast { 0 } else { ld * columns + gap };
            let offset = (varies && rng.u8(..3) == 0).then(|| rng.i64(-3..40));
            Placed { start, rows, columns, ld, stride, offset }
        };
        let placed = (0..count).map(place).collect();
        let odd = |re: f64, im| match types.compute() {
            I32 => (8.0 * re).into(),
            C32 | C64 => Complex64::new(re, im),
            _ => re.into(),
        };
        let alpha = [1.0.into(), (-1.0).into(), odd(0.375, -1.25)][rng.usize(..3)];
        let beta = [0.0.into(), 0.0.into(), 1.0.into(), odd(-2.5, 0.75)][rng.usize(..4)];
        let scalars_on_device = rng.bool();
        Self { types, ops, sizes, batch, placed, alpha, beta, scalars_on_device, is_fused: false }
    }

    /// With no array of pointers.
    pub(super) fn strided(mut self) -> Self {
        self.placed.iter_mut().for_each(|placed| placed.offset = None);
        self
    }

    /// With no address or scalar in device memory.
    pub(super) fn direct(self) -> Self {
        Self { scalars_on_device: false, ..self.strided() }
    }

    pub(super) fn fused(self) -> Self {
        Self { is_fused: true, ..self }
    }

    pub(super) fn scaled(self, alpha: f64, beta: f64) -> Self {
        Self { alpha: alpha.into(), beta: beta.into(), ..self }
    }

    /// Keeps the host from seeing that there is nothing to do.
    pub(super) fn with_scalars_on_device(self) -> Self {
        Self { scalars_on_device: true, ..self }
    }

    fn data_type(&self, index: usize) -> DataType {
        if index < 2 { self.types.input() } else { self.types.output() }
    }

    fn is_read(&self, index: usize) -> bool {
        index < 3 && if index < 2 { self.alpha } else { self.beta } != Complex64::ZERO
    }

    /// One matrix's buffer, as bytes and as the numbers that were rounded to them. The inputs end
    /// with their last element, so that a memory checker sees any read past it.
    fn contents(&self, rng: &mut Rng, index: usize) -> (Vec<u8>, Vec<Complex64>) {
        let (placed, data_type) = (self.placed[index], self.data_type(index));
        let is_result = index == self.placed.len() - 1;
        let last = placed.at(self.batch - 1, 0, placed.columns.saturating_sub(1));
        let len = last + placed.rows + if is_result { 2 * placed.ld + 8 } else { 0 };
        let mut bytes = vec![if is_result { GUARD } else { POISON }; len * data_type.size()];
        let mut numbers = vec![Complex64::ZERO; len];
        let scale = if matches!(data_type, I8 | I32) { 129.0 } else { 1.0 };
        for [matrix, row, column] in placed.elements(self.batch) {
            let at = placed.at(matrix, row, column);
            let element = &mut bytes[at * data_type.size()..][..data_type.size()];
            element.fill(POISON);
            if self.is_read(index) {
                let number = Complex64::new(2.0 * rng.f64() - 1.0, 2.0 * rng.f64() - 1.0);
                encode(data_type, number * scale, element);
                numbers[at] = decode(data_type, element);
            }
        }
        (bytes, numbers)
    }

    /// Has `multiply` compute the case, and checks every byte of the result's buffer. `multiply`
    /// says whether it kept its sums in half precision.
    pub(super) fn check(
        &self,
        rng: &mut Rng,
        stream: &Stream,
        what: &str,
        multiply: impl FnOnce(&Gemm) -> bool,
    ) {
        let last = self.placed.len() - 1;
        let (bytes, mut host): (Vec<_>, Vec<_>) = (0..=last).map(|i| self.contents(rng, i)).unzip();
        let buffers: Vec<_> = bytes.iter().map(|b| Buffer::upload(stream, b).unwrap()).collect();
        let mut arrays = Vec::new();
        let mut find = |index: usize| {
            let (placed, size) = (self.placed[index], self.data_type(index).size() as i64);
            let address = |at: i64| (buffers[index].as_ptr() as i64 + at * size) as u64;
            let Some(offset) = placed.offset else {
                return Matrices::Strided(address(placed.start as i64) as *const c_void);
            };
            if !self.is_read(index) && index != last {
                return Matrices::Pointers { array: std::ptr::null(), offset };
            }
            let pointers = (0..self.batch).map(|i| address(placed.at(i, 0, 0) as i64 - offset));
            arrays.push(Buffer::upload(stream, &pointers.collect::<Vec<_>>()).unwrap());
            Matrices::Pointers { array: arrays[arrays.len() - 1].as_ptr().cast(), offset }
        };

        let compute = self.types.compute();
        let scalars = [self.alpha, self.beta].map(|number| {
            let mut bytes = vec![0; compute.size()];
            encode(compute, number, &mut bytes);
            (Value::from_bytes(compute, &bytes), Buffer::upload(stream, &bytes).unwrap())
        });
        let [alpha, beta] =
            scalars.each_ref().map(|(value, buffer)| match self.scalars_on_device {
                true => Scalar::Device(buffer.as_ptr().cast()),
                false => Scalar::Host(*value),
            });
        let ([op_a, op_b], [m, n, k]) = (self.ops, self.sizes);
        let placed = [0, 1, 2].map(|index| self.placed[index]);
        let shape = Shape::new(op_a, op_b, m, n, k)
            .leading_dimensions(placed.map(|placed| placed.ld))
            .batch(self.batch)
            .strides(
                placed.map(|placed| if placed.offset.is_some() { 7 } else { placed.stride as i64 }),
            );
        let mut gemm = Gemm::new(self.types, shape, alpha, find(0), find(1), beta, find(2));
        if let Some(d) = self.placed.get(3) {
            gemm = gemm.output(find(3), d.ld, d.stride as i64);
        }
        let output = self.types.output();
        let mut bias = vec![0; m * output.size()];
        if self.is_fused {
            bias.chunks_mut(output.size())
                .for_each(|at| encode(output, (rng.f64() - 0.5).into(), at));
        }
        let on_device = self.is_fused.then(|| Buffer::upload(stream, &bias).unwrap());
        if let Some(bias) = &on_device {
            gemm = gemm.fused(bias.as_ptr().cast(), Activation::LeakyRelu(SLOPE));
        }
        host.push(bias.chunks(output.size()).map(|at| decode(output, at)).collect());
        let sums = if multiply(&gemm) { F16 } else { self.types.input().sum() };

        self.compare(what, &host, sums, buffers[last].download().unwrap());
        if last == 3 {
            assert!(buffers[2].download().unwrap() == bytes[2], "{what}: C changed, in {self:?}");
        }
    }

    /// `host` has each matrix, and then the bias.
    fn compare(&self, what: &str, host: &[Vec<Complex64>], sums: DataType, mut result: Vec<u8>) {
        let depth = if self.is_read(0) { self.sizes[2] } else { 0 };
        // Each row of op(A), or column of op(B), as its real parts, imaginary parts and sizes.
        let lines = |side: usize| -> Vec<Vec<[f64; 3]>> {
            let (placed, op, outer) = (self.placed[side], self.ops[side], self.sizes[side]);
            let element = |line: usize, d| {
                let (matrix, o) = (line / outer, line % outer);
                let (row, column) = if op.transposes() == (side == 0) { (d, o) } else { (o, d) };
                let x = host[side][placed.at(matrix, row, column)];
                [x.re, if op.conjugates() { -x.im } else { x.im }, x.l1_norm()]
            };
            (0..self.batch * outer).map(|l| (0..depth).map(|d| element(l, d)).collect()).collect()
        };
        let (rows, columns) = (lines(0), lines(1));
        let (d, output) = (self.placed[self.placed.len() - 1], self.types.output());
        for [matrix, i, j] in d.elements(self.batch) {
            let a = &rows[matrix * self.sizes[0] + i][..];
            let b = &columns[matrix * self.sizes[1] + j][..];
            // Spelt out, since tests are not optimised.
            let (mut re, mut im, mut size, mut at) = (0.0, 0.0, 0.0, 0);
            while at < depth {
                let (x, y) = (a[at], b[at]);
                re += x[0] * y[0] - x[1] * y[1];
                im += x[0] * y[1] + x[1] * y[0];
                size += x[2] * y[2];
                at += 1;
            }
            let alpha = if depth == 0 { Complex64::ZERO } else { self.alpha };
            let old = self.beta * host[2][self.placed[2].at(matrix, i, j)];
            let bias = host[host.len() - 1][i];
            let mut exact = alpha * Complex64::new(re, im) + old + bias;
            if self.is_fused && exact.re < 0.0 {
                exact *= f64::from(SLOPE);
            }
            let magnitude = alpha.l1_norm() * size + old.l1_norm() + bias.l1_norm();
            // Rounding errors add up like a random walk. One term too many or too few is far more.
            let mut tolerance = magnitude * epsilon(sums) * (2.0 + (depth as f64).sqrt() / 2.0);
            if output.size() == 2 {
                // One more rounding, of a number that may be subnormal in half precision.
                tolerance +=
                    (exact.re.abs() + tolerance).max(2f64.powi(-14)) * epsilon(output) / 2.0;
            }
            let element = &mut result[d.at(matrix, i, j) * output.size()..][..output.size()];
            let found = decode(output, element);
            element.fill(GUARD);
            assert!(
                (found - exact).norm() <= tolerance,
                "{what}: D[{matrix}]({i}, {j}) is {found}, not {exact}, in {self:?}"
            );
        }
        let stray = result.iter().position(|&byte| byte != GUARD);
        assert_eq!(stray, None, "{what}: a byte outside the result was written, in {self:?}");
    }
}

fn epsilon(data_type: DataType) -> f64 {
    match data_type {
        F16 => half::f16::EPSILON.into(),
        Bf16 => half::bf16::EPSILON.into(),
        F32 | C32 => f32::EPSILON.into(),
        F64 | C64 => f64::EPSILON,
        _ => 0.0,
    }
}
