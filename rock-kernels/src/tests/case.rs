//! A product on the host: its matrices amid guard values, and its result in double precision.

use fastrand::Rng;
use rock_hip::{Buffer, Stream};

use crate::{Op, Shape};

pub(super) const OPS: [[Op; 2]; 4] = [
    [Op::None, Op::None],
    [Op::None, Op::Transpose],
    [Op::Transpose, Op::None],
    [Op::Transpose, Op::Transpose],
];

/// What surrounds C. It is no NaN, so that adding to it shows too.
const GUARD: f32 = -7777.25;

/// Where a batch of matrices lies in its buffer.
#[derive(Clone, Copy, Debug)]
pub(super) struct Placed {
    pub(super) start: usize,
    rows: usize,
    columns: usize,
    ld: usize,
    stride: usize,
}

#[derive(Clone, Debug)]
pub(super) struct Case {
    ops: [Op; 2],
    sizes: [usize; 3],
    batch: usize,
    pub(super) placed: [Placed; 3],
    pub(super) alpha: f32,
    pub(super) beta: f32,
}

/// How a case's matrices are laid out.
#[derive(Clone, Copy, Debug)]
pub(super) enum Layout {
    Dense,
    /// Padded so that every line starts on a quad.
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
    pub(super) fn new(
        rng: &mut Rng,
        ops: [Op; 2],
        sizes: [usize; 3],
        batch: usize,
        layout: Layout,
    ) -> Self {
        let [m, n, k] = sizes;
        let mut place = |op, rows: usize, columns: usize, is_input: bool| {
            let (rows, columns) = if op == Op::None { (rows, columns) } else { (columns, rows) };
            let (start, ld, gap) = match layout {
                Layout::Dense => (0, rows, 0),
                Layout::Aligned => (8, rows.next_multiple_of(4) + 4 * rng.usize(..2), 4),
                Layout::Awkward => (rng.usize(4..8), rows + rng.usize(..4), rng.usize(..4)),
            };
            let broadcast = is_input && matches!(layout, Layout::Awkward) && rng.u8(..4) == 0;
            let stride = if broadcast { 0 } else { ld * columns + gap };
            Placed { start, rows, columns, ld, stride }
        };
        let placed =
            [place(ops[0], m, k, true), place(ops[1], k, n, true), place(Op::None, m, n, false)];
        let alpha = [1.0, -1.0, 0.375][rng.usize(..3)];
        let beta = [0.0, 0.0, 1.0, -2.5][rng.usize(..4)];
        Self { ops, sizes, batch, placed, alpha, beta }
    }

    pub(super) fn scaled(self, alpha: f32, beta: f32) -> Self {
        Self { alpha, beta, ..self }
    }

    pub(super) fn shape(&self) -> Shape {
        let ([op_a, op_b], [m, n, k]) = (self.ops, self.sizes);
        Shape::new(op_a, op_b, m, n, k)
            .leading_dimensions(self.placed.map(|placed| placed.ld))
            .batch(self.batch)
            .strides(self.placed.map(|placed| placed.stride as i64))
    }

    /// Buffers for A, B and C. All that must not be read is NaN, and the inputs end with their
    /// last element, so that a memory checker sees any read past it.
    fn contents(&self, rng: &mut Rng) -> [Vec<f32>; 3] {
        [0, 1, 2].map(|index| {
            let placed = self.placed[index];
            let is_c = index == 2;
            let last = placed.at(self.batch - 1, 0, placed.columns.saturating_sub(1));
            let len = last + placed.rows + if is_c { 2 * placed.ld + 8 } else { 0 };
            let mut values = vec![if is_c { GUARD } else { f32::NAN }; len];
            let is_read = if is_c { self.beta != 0.0 } else { self.alpha != 0.0 };
            for [matrix, row, column] in placed.elements(self.batch) {
                let value = if is_read { 2.0 * rng.f32() - 1.0 } else { f32::NAN };
                values[placed.at(matrix, row, column)] = value;
            }
            values
        })
    }

    /// Has `multiply` compute the case on buffers for A, B and C, and checks all of C's buffer.
    pub(super) fn check(
        &self,
        rng: &mut Rng,
        stream: &Stream,
        what: &str,
        multiply: impl FnOnce(&Buffer<f32>, &Buffer<f32>, &mut Buffer<f32>),
    ) {
        let host = self.contents(rng);
        let [a, b, mut c] = host.each_ref().map(|values| Buffer::upload(stream, values).unwrap());
        multiply(&a, &b, &mut c);
        let mut result = c.download().unwrap();

        // Steps through a stored input along its depth.
        let line = |side: usize, is_row: bool, matrix, outer| {
            let placed = self.placed[side];
            match is_row == (self.ops[side] == Op::None) {
                true => (placed.at(matrix, outer, 0), placed.ld),
                false => (placed.at(matrix, 0, outer), 1),
            }
        };
        let depth = if self.alpha == 0.0 { 0 } else { self.sizes[2] };
        for [matrix, i, j] in self.placed[2].elements(self.batch) {
            let ((at_a, step_a), (at_b, step_b)) =
                (line(0, true, matrix, i), line(1, false, matrix, j));
            let at = self.placed[2].at(matrix, i, j);
            let old =
                if self.beta == 0.0 { 0.0 } else { f64::from(self.beta) * f64::from(host[2][at]) };
            let (mut exact, mut magnitude) = (old, old.abs());
            for d in 0..depth {
                let product =
                    f64::from(host[0][at_a + d * step_a]) * f64::from(host[1][at_b + d * step_b]);
                exact += f64::from(self.alpha) * product;
                magnitude += (f64::from(self.alpha) * product).abs();
            }
            // Rounding errors add up like a random walk. One term too many or too few is far more.
            let tolerance =
                magnitude * f64::from(f32::EPSILON) * (2.0 + (depth as f64).sqrt() / 2.0);
            let found = f64::from(std::mem::replace(&mut result[at], GUARD));
            assert!(
                (found - exact).abs() <= tolerance,
                "{what}: C[{matrix}]({i}, {j}) is {found}, not {exact}, in {self:?}"
            );
        }
        let stray = result.iter().position(|&value| value != GUARD);
        assert_eq!(stray, None, "{what}: an element outside C was written, in {self:?}");
    }
}
