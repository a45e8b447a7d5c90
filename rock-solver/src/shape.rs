//! Operands' shapes, and the limits that rocSOLVER sets on them.

use std::fmt;

use rock_hip::Arch;

use crate::error::cannot;
use crate::view::View;
use crate::{ErrorKind, Items, Result};

/// The blocks along a grid's second side, from gfx12 on. rocSOLVER lays a matrix's columns along
/// it, and does not notice when HIP refuses the launch.
pub(crate) const MOST_BLOCKS: usize = 1 << 16;

/// The columns that most of rocSOLVER's kernels give to a block.
pub(crate) const COLUMNS_IN_BLOCK: usize = 32;

/// The same for its triangular solves, whose 1,024 threads cover up to 512 of a matrix's `rows`.
pub(crate) fn columns_in_solving_block(rows: usize) -> usize {
    (1024 / rows.clamp(1, 512)).min(COLUMNS_IN_BLOCK)
}

/// Whether a factorisation needs a square matrix.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    Square,
    Any,
}

/// rocSOLVER's kernels find an element by 32-bit arithmetic, so a matrix's size must fit as well
/// as its sides.
#[inline]
pub(crate) fn check_size(action: &str, name: &str, rows: usize, cols: usize) -> Result<()> {
    if rows.max(1).saturating_mul(cols.max(1)) <= i32::MAX as usize {
        return Ok(());
    }
    let reason = format_args!(
        "{name} is {rows}×{cols}, and rocSOLVER indexes at most {} elements of one matrix; work \
         on it in blocks",
        i32::MAX
    );
    Err(cannot(ErrorKind::TooLarge, action, reason))
}

/// An operand's shape, as errors name it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Shape {
    /// `None` for a single matrix.
    pub(crate) count: Option<usize>,
    pub(crate) rows: usize,
    pub(crate) cols: usize,
}

impl Shape {
    pub(crate) fn of<B: Items>(view: View) -> Self {
        Self { count: B::IS_BATCH.then_some(view.count), rows: view.rows, cols: view.cols }
    }

    #[inline]
    pub(crate) fn check_square(self, action: &str, name: &str) -> Result<()> {
        if self.rows == self.cols {
            return Ok(());
        }
        let reason = format_args!(
            "{name} is {self}, and must be square; `qr`, `svd` and `least_squares` take any shape"
        );
        Err(cannot(ErrorKind::Shape, action, reason))
    }

    /// Checks that A, of this shape, has as many rows and items as B.
    #[inline]
    pub(crate) fn check_rows(self, action: &str, b: Self) -> Result<()> {
        let differing = if self.rows != b.rows {
            "rows"
        } else if self.count != b.count {
            "items"
        } else {
            return Ok(());
        };
        let reason = format_args!("A is {self} and B is {b}; they must have as many {differing}");
        Err(cannot(ErrorKind::Shape, action, reason))
    }

    /// Fails if the shorter side is past `most`, where an integer inside rocSOLVER overflows.
    pub(crate) fn check_order(self, action: &str, most: usize) -> Result<()> {
        if self.rows.min(self.cols) <= most {
            return Ok(());
        }
        let reason = format_args!("A is {self}, and rocSOLVER finds at most {most} values");
        Err(cannot(ErrorKind::TooLarge, action, reason))
    }

    /// Fails if `arch` cannot launch a block for every `in_block` columns. See [`MOST_BLOCKS`].
    pub(crate) fn check_columns(self, action: &str, arch: &Arch, in_block: usize) -> Result<()> {
        let most = MOST_BLOCKS * in_block;
        let version = arch.target_id().and_then(|id| id.target().version());
        if self.cols <= most || version.is_some_and(|(major, ..)| major < 12) {
            return Ok(());
        }
        let reason = format_args!(
            "A is {self}, and on {arch} rocSOLVER reaches only {most} of its columns; factor its \
             adjoint"
        );
        Err(cannot(ErrorKind::TooLarge, action, reason))
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(count) = self.count {
            write!(f, "a batch of {count}, each ")?;
        }
        write!(f, "{}×{}", self.rows, self.cols)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_size_past_i32_is_refused_and_never_wraps() {
        let most = i32::MAX as usize;
        for (rows, cols) in [(most, 1), (0, most), (46340, 46340)] {
            check_size("test", "A", rows, cols).unwrap();
        }
        for (rows, cols) in [(most + 1, 0), (1, (1 << 32) + 1), (46341, 46341), (1 << 32, 1 << 32)]
        {
            let error = check_size("test", "A", rows, cols).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::TooLarge);
            assert!(error.to_string().contains(&format!("{rows}×{cols}")), "{error}");
        }
    }

    #[test]
    fn from_gfx12_on_the_columns_must_fit_the_side_of_a_grid() {
        let fits = |arch: &str, rows, cols| {
            let (shape, arch) = (Shape { count: None, rows, cols }, arch.parse().unwrap());
            shape.check_columns("test", &arch, columns_in_solving_block(rows)).is_ok()
        };
        for (rows, most) in [(0, 2_097_152), (32, 2_097_152), (64, 1_048_576), (9000, 131_072)] {
            assert!(fits("gfx1200", rows, most) && !fits("gfx1201", rows, most + 1), "{rows}");
            assert!(fits("gfx1100", rows, most + 1) && fits("gfx90a", rows, most + 1), "{rows}");
        }
    }
}
