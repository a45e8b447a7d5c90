//! The maximum or the mean of each window.

use rock_kernels::nn::{self, Pool, Window};

use crate::error::require;
use crate::operation::Sealed;
use crate::window::slide;
use crate::{Operation, Result, Shape, Unary};

/// A pooling of each channel. Each pair of numbers is for the height and the width.
///
/// As in PyTorch, the stride is the window's size unless it is set. For a pooling of whole
/// pictures, see [`Reduce`](crate::Reduce).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(alias = "max_pool2d", alias = "avg_pool2d", alias = "miopenPoolingForward")]
#[must_use]
pub struct Pooling(pub(crate) Pool, pub(crate) Window);

impl Pooling {
    /// The greatest element of each window. Padding never wins.
    pub fn max(size: [usize; 2]) -> Self {
        Self::new(Pool::Max, size)
    }

    /// The mean of each window, with padding counted as zeros.
    pub fn average(size: [usize; 2]) -> Self {
        Self::new(Pool::Average, size)
    }

    /// The mean of those elements of each window that are not padding.
    pub fn average_inside(size: [usize; 2]) -> Self {
        Self::new(Pool::AverageInside, size)
    }

    fn new(pool: Pool, size: [usize; 2]) -> Self {
        Self(pool, Window { size, stride: size, padding: [0; 2], dilation: [1; 2] })
    }

    /// How far the window moves between outputs.
    pub fn stride(mut self, stride: [usize; 2]) -> Self {
        self.1.stride = stride;
        self
    }

    /// How far a window may reach past each side: at most half its size.
    pub fn padding(mut self, padding: [usize; 2]) -> Self {
        self.1.padding = padding;
        self
    }
}

impl Operation for Pooling {}
impl Unary for Pooling {}
impl Sealed for Pooling {
    fn describe(&self, input: Shape) -> Result<(nn::Operation, Shape)> {
        let Self(pool, window @ Window { size, padding, .. }) = *self;
        let output = slide("window", window, input, input.dims()[1])?;
        require!(
            padding[0] <= size[0] / 2 && padding[1] <= size[1] / 2,
            InvalidInput,
            "a pooling's padding, {padding:?}, may be at most half its window, {size:?}"
        );
        Ok((nn::Operation::Pooling(pool, window), output))
    }
}
