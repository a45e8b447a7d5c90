//! Where an operand's elements lie, in the terms that BLAS uses.

use std::ops::Range;

use crate::{Error, ErrorKind, Order, Result};

/// Element `(i, j)` of item `k` lies at `offset + i row_step + j col_step + k stride`.
///
/// A vector is one column. Once a call has admitted it, only a vector's step may be negative, and
/// a matrix or its transpose has an [`ld`](Self::ld).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Layout {
    pub(crate) offset: isize,
    pub(crate) rows: usize,
    pub(crate) cols: usize,
    pub(crate) count: usize,
    pub(crate) row_step: isize,
    pub(crate) col_step: isize,
    pub(crate) stride: isize,
    /// Whether the view's elements are the conjugates of the stored ones. Never set on real types.
    pub(crate) conj: bool,
}

impl Layout {
    /// Column-major matrices with no gaps, and the number of their elements.
    pub(crate) fn dense(count: usize, (rows, cols): (usize, usize)) -> Result<(Self, usize)> {
        let times =
            |product: isize, &size: &usize| product.checked_mul(size.max(1).try_into().ok()?);
        if [rows, cols, count].iter().try_fold(1, times).is_none() {
            let message = format!("{count} matrices of {rows}x{cols} are more than memory holds");
            return Err(Error::new(ErrorKind::TooLarge, message));
        }
        let (col_step, stride) = (rows.max(1) as isize, (rows * cols) as isize);
        let layout =
            Self { offset: 0, rows, cols, count, row_step: 1, col_step, stride, conj: false };
        Ok((layout, rows * cols * count))
    }

    #[inline(always)]
    pub(crate) fn is_empty(&self) -> bool {
        self.rows == 0 || self.cols == 0 || self.count == 0
    }

    /// The position of the element that comes first in memory.
    #[inline(always)]
    pub(crate) fn lowest(&self) -> isize {
        self.offset + self.rows.saturating_sub(1) as isize * self.row_step.min(0)
    }

    /// The distance from the first element in memory to the last.
    pub(crate) fn reach(&self) -> usize {
        let axes =
            [(self.count, self.stride), (self.rows, self.row_step), (self.cols, self.col_step)];
        let reach = axes.iter().map(|(len, step)| (len - 1) * step.unsigned_abs());
        if self.is_empty() { 0 } else { reach.sum() }
    }

    /// The leading dimension, if this can be taken for column-major.
    #[inline(always)]
    pub(crate) fn ld(&self) -> Option<usize> {
        Order::ColumnMajor.leading_dimension([self.rows, self.cols], [self.row_step, self.col_step])
    }

    /// The same for row-major.
    #[inline(always)]
    pub(crate) fn ld_by_rows(&self) -> Option<usize> {
        self.t().ld()
    }

    #[inline(always)]
    pub(crate) fn t(self) -> Self {
        let Self { rows, cols, row_step, col_step, .. } = self;
        Self { rows: cols, cols: rows, row_step: col_step, col_step: row_step, ..self }
    }

    /// # Panics
    ///
    /// Unless the ranges lie inside.
    pub(crate) fn block(self, rows: Range<usize>, cols: Range<usize>) -> Self {
        assert!(rows.end <= self.rows && cols.end <= self.cols);
        let shift = rows.start as isize * self.row_step + cols.start as isize * self.col_step;
        Self { offset: self.offset + shift, rows: rows.len(), cols: cols.len(), ..self }
    }
}
