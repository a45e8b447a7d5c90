//! Where the elements of a view lie in its memory, and the checks that make that safe.

use std::fmt;
use std::ops::{Bound, Range, RangeBounds};

use crate::{Error, ErrorKind, Result};

/// Which neighbours in a matrix are neighbours in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Order {
    /// Those in a column, as in BLAS and Fortran.
    ColumnMajor,
    /// Those in a row, as in C and by default in ndarray.
    RowMajor,
}

/// Element `(i, j)` of item `k` lies at `offset + i row_step + j col_step + k stride`.
///
/// A vector is one column, and only a vector's step may be negative. A matrix or its transpose
/// has an [`ld`](Self::ld). No size or step exceeds `isize::MAX`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Layout {
    pub(crate) offset: usize,
    pub(crate) rows: usize,
    pub(crate) cols: usize,
    pub(crate) count: usize,
    pub(crate) row_step: isize,
    pub(crate) col_step: isize,
    pub(crate) stride: usize,
    /// Whether the view's elements are the conjugates of the stored ones. Never set on real types.
    pub(crate) conj: bool,
}

impl Layout {
    /// Matrices with no gaps, and the number of their elements.
    pub(crate) fn dense(
        count: usize,
        (rows, cols): (usize, usize),
        order: Order,
    ) -> Result<(Self, usize)> {
        // As in ndarray, the sizes that are not zero must have a product that fits.
        let product = [rows, cols, count].iter().try_fold(1isize, |product, &size| {
            product.checked_mul(isize::try_from(size.max(1)).ok()?)
        });
        if product.is_none() {
            let message = format!("{count} matrices of {rows}x{cols} are more than memory holds");
            return Err(Error::new(ErrorKind::TooLarge, message));
        }
        let ld = if order == Order::ColumnMajor { rows } else { cols };
        let layout = Self::unchecked(count, (rows, cols), order, ld.max(1), rows * cols);
        Ok((layout, rows * cols * count))
    }

    /// Matrices that are checked to lie within `len` elements.
    pub(crate) fn within(
        len: usize,
        count: usize,
        (rows, cols): (usize, usize),
        order: Order,
        ld: usize,
        stride: usize,
    ) -> Result<Self> {
        Self::dense(count, (rows, cols), order)?;
        let (inner, outer) = if order == Order::ColumnMajor { (rows, cols) } else { (cols, rows) };
        if ld < inner {
            return Err(Error::shape(format!(
                "a {rows}x{cols} view in {order:?} order needs a step of at least {inner} between \
                 its lines, and has {ld}"
            )));
        }
        if inner == 0 || outer == 0 || count == 0 {
            return Ok(Self::dense(count, (rows, cols), order)?.0);
        }
        let reach = |size: usize, step: usize| (size as u128 - 1) * step as u128;
        let needed = inner as u128 + reach(outer, ld) + reach(count, stride);
        if needed > len as u128 {
            return Err(Error::shape(format!(
                "{count} of {rows}x{cols}, with steps of {ld} between lines and {stride} between \
                 items, need {needed} elements, and the slice has {len}"
            )));
        }
        // A step that is never taken may be any number, which the library must not see.
        let (ld, stride) = (if outer > 1 { ld } else { inner }, if count > 1 { stride } else { 0 });
        Ok(Self::unchecked(count, (rows, cols), order, ld, stride))
    }

    fn unchecked(
        count: usize,
        (rows, cols): (usize, usize),
        order: Order,
        ld: usize,
        stride: usize,
    ) -> Self {
        let (row_step, col_step) =
            if order == Order::ColumnMajor { (1, ld as isize) } else { (ld as isize, 1) };
        Self { offset: 0, rows, cols, count, row_step, col_step, stride, conj: false }
    }

    /// Fails unless each axis steps over all that the smaller steps reach.
    pub(crate) fn disjoint(self) -> Result<Self> {
        let mut axes = self.axes();
        axes.sort_unstable();
        let mut reach = 0;
        for (step, size) in axes.into_iter().filter(|&(_, size)| size > 1 && !self.is_empty()) {
            if step <= reach {
                return Err(Error::shape(format!(
                    "a mutable view of {self} must not overlap itself, but its step of {step} \
                     falls among {} other elements; make the steps larger",
                    reach + 1
                )));
            }
            reach += (size - 1) * step;
        }
        Ok(self)
    }

    /// The length of the step, and the size, of items, rows and columns.
    pub(crate) fn axes(&self) -> [(usize, usize); 3] {
        let (row_step, col_step) = (self.row_step.unsigned_abs(), self.col_step.unsigned_abs());
        [(self.stride, self.count), (row_step, self.rows), (col_step, self.cols)]
    }

    #[inline(always)]
    pub(crate) fn is_empty(&self) -> bool {
        self.rows == 0 || self.cols == 0 || self.count == 0
    }

    /// The position of the element that comes first in memory.
    #[inline(always)]
    pub(crate) fn lowest(&self) -> usize {
        match self.row_step < 0 && !self.is_empty() {
            true => self.offset - (self.rows - 1) * self.row_step.unsigned_abs(),
            false => self.offset,
        }
    }

    /// The positions from the first element in memory to the last.
    pub(crate) fn span(&self) -> Range<usize> {
        if self.is_empty() {
            return 0..0;
        }
        let reach: usize = self.axes().iter().map(|(step, size)| (size - 1) * step).sum();
        self.lowest()..self.lowest() + reach + 1
    }

    /// The leading dimension, if this can be taken for column-major.
    #[inline(always)]
    pub(crate) fn ld(&self) -> Option<usize> {
        self.line_step((self.rows, self.row_step), (self.cols, self.col_step))
    }

    /// The same for row-major.
    #[inline(always)]
    pub(crate) fn ld_by_rows(&self) -> Option<usize> {
        self.line_step((self.cols, self.col_step), (self.rows, self.row_step))
    }

    #[inline(always)]
    fn line_step(&self, (len, step): (usize, isize), (lines, ld): (usize, isize)) -> Option<usize> {
        if self.is_empty() {
            return Some(len.max(1));
        }
        let ld = if lines == 1 { len as isize } else { ld };
        ((len == 1 || step == 1) && ld >= len as isize).then_some(ld as usize)
    }

    #[inline(always)]
    pub(crate) fn t(self) -> Self {
        let Self { rows, cols, row_step, col_step, .. } = self;
        Self { rows: cols, cols: rows, row_step: col_step, col_step: row_step, ..self }
    }

    pub(crate) fn block(
        self,
        rows: impl RangeBounds<usize>,
        cols: impl RangeBounds<usize>,
    ) -> Result<Self> {
        self.part(widen(rows, self.rows), widen(cols, self.cols))
    }

    fn part(self, rows: Range<u128>, cols: Range<u128>) -> Result<Self> {
        let fits = |range: &Range<u128>, size| range.start <= range.end && range.end <= size;
        if !fits(&rows, self.rows as u128) || !fits(&cols, self.cols as u128) {
            let message = format!("rows {rows:?} and columns {cols:?} do not lie within {self}");
            return Err(Error::shape(message));
        }
        let size = |range: &Range<u128>| (range.end - range.start) as usize;
        let mut part = Self { rows: size(&rows), cols: size(&cols), ..self };
        if !part.is_empty() {
            let shift = rows.start as isize * self.row_step + cols.start as isize * self.col_step;
            part.offset = self.offset.wrapping_add_signed(shift);
        }
        Ok(part)
    }

    pub(crate) fn diagonal(self) -> Self {
        let rows = self.rows.min(self.cols);
        let row_step = if rows > 1 && self.count > 0 { self.row_step + self.col_step } else { 1 };
        Self { rows, cols: 1, row_step, ..self }
    }

    pub(crate) fn reversed(self) -> Self {
        if self.is_empty() {
            return self;
        }
        let offset = self.offset.wrapping_add_signed((self.rows - 1) as isize * self.row_step);
        Self { offset, row_step: -self.row_step, ..self }
    }

    pub(crate) fn item(self, index: usize) -> Result<Self> {
        if index >= self.count {
            return Err(Error::shape(format!("a batch of {} has no item {index}", self.count)));
        }
        let shift = if self.is_empty() { 0 } else { index * self.stride };
        Ok(Self { offset: self.offset + shift, count: 1, ..self })
    }
}

/// The range in integers wider than an index, so that `..=usize::MAX` does not wrap.
fn widen(range: impl RangeBounds<usize>, size: usize) -> Range<u128> {
    let start = match range.start_bound() {
        Bound::Included(&start) => start as u128,
        Bound::Excluded(&start) => start as u128 + 1,
        Bound::Unbounded => 0,
    };
    start..match range.end_bound() {
        Bound::Included(&end) => end as u128 + 1,
        Bound::Excluded(&end) => end as u128,
        Bound::Unbounded => size as u128,
    }
}

impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.count != 1 {
            write!(f, "a batch of {} of ", self.count)?;
        }
        write!(f, "{}x{}", self.rows, self.cols)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    fn positions(layout: &Layout) -> Vec<isize> {
        let indices = ndarray::indices((layout.count, layout.rows, layout.cols));
        let position = |(k, i, j): (usize, usize, usize)| {
            (layout.offset + k * layout.stride) as isize
                + i as isize * layout.row_step
                + j as isize * layout.col_step
        };
        indices.into_iter().map(position).collect()
    }

    #[test]
    fn accepted_views_stay_inside_and_mutable_ones_never_repeat_an_element() {
        let mut random = fastrand::Rng::with_seed(1);
        let (mut accepted, mut overlapping) = (0, 0);
        for _ in 0..5000 {
            let [count, rows, cols] = [(); 3].map(|()| random.usize(0..4));
            let [len, ld, stride] = [40, 7, 14].map(|limit| random.usize(0..limit));
            let order = if random.bool() { Order::ColumnMajor } else { Order::RowMajor };
            let Ok(layout) = Layout::within(len, count, (rows, cols), order, ld, stride) else {
                continue;
            };
            accepted += 1;
            let all = positions(&layout);
            assert!(all.iter().all(|at| (0..len as isize).contains(at)), "{layout:?}");
            if BTreeSet::from_iter(&all).len() < all.len() {
                overlapping += 1;
                assert!(layout.disjoint().is_err(), "{layout:?}");
            }
            let block = layout.block(random.usize(0..=rows).., ..random.usize(0..=cols)).unwrap();
            assert!(block.ld().or(block.t().ld()).is_some(), "{block:?}");
            for part in [block, block.t(), block.diagonal(), block.diagonal().reversed()] {
                let inside = |at| all.contains(&at) && part.span().contains(&(at as usize));
                assert!(positions(&part).into_iter().all(inside), "{part:?} of {layout:?}");
            }
        }
        assert!(accepted > 1000 && overlapping > 20, "{accepted}, {overlapping}");
    }

    #[test]
    fn huge_sizes_and_steps_are_errors_and_never_wrap() {
        let huge = [usize::MAX, usize::MAX / 2 + 1, 1 << 62];
        for size in huge {
            assert!(Layout::dense(2, (size, 2), Order::RowMajor).is_err());
            assert!(Layout::within(9, 1, (2, 3), Order::ColumnMajor, size, 0).is_err());
            assert!(Layout::within(9, 3, (1, 1), Order::ColumnMajor, 1, size).is_err());
            let unused = Layout::within(9, 1, (2, 1), Order::ColumnMajor, size, size).unwrap();
            assert_eq!((unused.ld(), unused.stride), (Some(2), 0));
            assert!(unused.block(..=size, ..).is_err());
        }
    }
}
