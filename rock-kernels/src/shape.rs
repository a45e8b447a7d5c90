//! The sizes of a product, how its matrices lie in memory, and the checks on both.

use crate::{ErrorKind, Result, cannot_multiply};

/// How a stored matrix enters a product.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Op {
    /// As it is stored.
    None,
    /// Transposed.
    Transpose,
    /// Transposed, with each element conjugated. On a real type this is a transpose.
    ConjugateTranspose,
    /// As it is stored, with each element conjugated.
    Conjugate,
}

impl Op {
    pub(crate) fn transposes(self) -> bool {
        matches!(self, Self::Transpose | Self::ConjugateTranspose)
    }

    pub(crate) fn conjugates(self) -> bool {
        matches!(self, Self::Conjugate | Self::ConjugateTranspose)
    }
}

/// No memory holds a matrix, or a batch of them, with a longer side.
const MOST_SIZE: u64 = 1 << 48;

/// The sizes and layout of `C = alpha op(A) op(B) + beta C`, or of a batch of such products.
///
/// `op(A)` is m by k, `op(B)` is k by n and C is m by n. Unless told otherwise, each column
/// follows the one before with no gap, and so does each matrix of a batch.
///
/// ```
/// use rock_kernels::{Op, Shape};
///
/// // Eight products that share one A, with C's columns padded to 128 elements.
/// let shape = Shape::new(Op::None, Op::None, 100, 20, 30)
///     .leading_dimensions([100, 30, 128])
///     .batch(8)
///     .strides([0, 30 * 20, 128 * 20]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    pub(crate) ops: [Op; 2],
    pub(crate) m: usize,
    pub(crate) n: usize,
    pub(crate) k: usize,
    pub(crate) batch: usize,
    leading_dimensions: Option<[usize; 3]>,
    strides: Option<[i64; 3]>,
}

/// How one of A, B and C lies in memory.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stored {
    pub(crate) name: &'static str,
    pub(crate) rows: usize,
    pub(crate) columns: usize,
    pub(crate) ld: usize,
    pub(crate) stride: i64,
}

impl Shape {
    /// One product of densely stored matrices.
    pub fn new(op_a: Op, op_b: Op, m: usize, n: usize, k: usize) -> Self {
        Self { ops: [op_a, op_b], m, n, k, batch: 1, leading_dimensions: None, strides: None }
    }

    /// Sets the distance, in elements, from one stored column to the next in A, B and C.
    #[must_use]
    pub fn leading_dimensions(self, leading_dimensions: [usize; 3]) -> Self {
        Self { leading_dimensions: Some(leading_dimensions), ..self }
    }

    /// Makes it a batch of `count` products.
    #[must_use]
    pub fn batch(self, count: usize) -> Self {
        Self { batch: count, ..self }
    }

    /// Sets the distance, in elements, from one matrix of the batch to the next in A, B and C.
    ///
    /// A stride of 0 gives every product the same input. Only the entry points on pointers take
    /// negative strides.
    #[must_use]
    pub fn strides(self, strides: [i64; 3]) -> Self {
        Self { strides: Some(strides), ..self }
    }

    /// Whether C has no elements.
    pub(crate) fn is_empty(&self) -> bool {
        self.m == 0 || self.n == 0 || self.batch == 0
    }

    /// A, B and C as they are stored, once the shape is found to be consistent.
    pub(crate) fn matrices(&self) -> Result<[Stored; 3]> {
        let Self { ops: [op_a, op_b], m, n, k, batch, .. } = *self;
        for (name, size) in [("m", m), ("n", n), ("k", k), ("the batch count", batch)] {
            if size as u64 > MOST_SIZE {
                return Err(cannot_multiply(
                    ErrorKind::TooLarge,
                    format!("{name} is {size}, more than {MOST_SIZE}"),
                ));
            }
        }
        let stored = |index: usize, name, op: Op, rows, columns| {
            let (rows, columns) = if op.transposes() { (columns, rows) } else { (rows, columns) };
            let ld = self.leading_dimensions.map_or(rows, |all| all[index]);
            if ld < rows {
                return Err(cannot_multiply(
                    ErrorKind::Shape,
                    format!(
                        "{name} is stored {rows} by {columns}, so its leading dimension must be at \
                     least {rows}, not {ld}"
                    ),
                ));
            }
            // A dense stride that wraps belongs to matrices that no memory holds.
            let stride = self.strides.map_or(ld.wrapping_mul(columns) as i64, |all| all[index]);
            Ok(Stored { name, rows, columns, ld, stride })
        };
        Ok([
            stored(0, "A", op_a, m, k)?,
            stored(1, "B", op_b, k, n)?,
            stored(2, "C", Op::None, m, n)?,
        ])
    }
}

impl Stored {
    /// Elements from the first of a matrix to its last. Sizes fit 48 bits, so nothing here wraps.
    fn extent(&self) -> i128 {
        (self.columns as i128 - 1) * self.ld as i128 + self.rows as i128
    }

    /// Fails unless `batch` such matrices lie inside a buffer of `len` elements.
    pub(crate) fn check_fits(&self, batch: usize, len: usize) -> Result<()> {
        let Self { name, rows, columns, ld, stride } = *self;
        if rows == 0 || columns == 0 || batch == 0 {
            return Ok(());
        }
        let needed = self.extent() + (batch as i128 - 1) * i128::from(stride);
        if batch > 1 && stride < 0 {
            return Err(cannot_multiply(
                ErrorKind::Shape,
                format!("{name}'s stride, {stride}, reaches outside its buffer"),
            ));
        }
        if needed > len as i128 {
            let batched = format!(", {batch} times at a stride of {stride}");
            return Err(cannot_multiply(
                ErrorKind::Shape,
                format!(
                    "{name} ({rows} by {columns} with a leading dimension of {ld}{}) needs {needed} \
                 elements, and its buffer has {len}",
                    if batch > 1 { batched.as_str() } else { "" }
                ),
            ));
        }
        Ok(())
    }

    /// Fails unless `batch` such matrices follow one another, or interleave column by column.
    pub(crate) fn check_disjoint(&self, batch: usize) -> Result<()> {
        let Self { name, rows, columns, ld, stride } = *self;
        let (step, height) = (i128::from(stride), rows as i128);
        let interleaved = step >= height && (batch as i128 - 1) * step + height <= ld as i128;
        if batch <= 1 || rows == 0 || columns == 0 || step >= self.extent() || interleaved {
            return Ok(());
        }
        Err(cannot_multiply(
            ErrorKind::Shape,
            format!(
                "at a stride of {stride}, the matrices of {name} may overlap; use {} or more",
                self.extent()
            ),
        ))
    }
}
