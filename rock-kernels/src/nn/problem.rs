//! What an operation of a neural network computes, as both of rock-miopen's engines are told it.

use std::ffi::c_void;
use std::{fmt, ptr};

use crate::{Activation, DataType};

/// The order of a tensor's axes in memory, slowest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Layout {
    /// Each channel is a contiguous image.
    Nchw,
    /// The channels of a pixel are contiguous: PyTorch's `channels_last`.
    Nhwc,
}

/// The lengths and the layout of a tensor without gaps.
///
/// Axes are always counted as batch, channel, height and width, whatever the layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    dims: [usize; 4],
    layout: Layout,
}

impl Shape {
    /// A shape with these lengths of the batch, channel, height and width axes.
    pub const fn new(dims: [usize; 4], layout: Layout) -> Self {
        Self { dims, layout }
    }

    /// The lengths of the batch, channel, height and width axes.
    pub const fn dims(self) -> [usize; 4] {
        self.dims
    }

    /// The order of the axes in memory.
    pub const fn layout(self) -> Layout {
        self.layout
    }

    /// The number of elements, or `usize::MAX` if there are more.
    pub fn elements(self) -> usize {
        self.dims.into_iter().fold(1, usize::saturating_mul)
    }

    /// The distance in elements between neighbours along each axis.
    pub fn strides(self) -> [usize; 4] {
        let [_, c, h, w] = self.dims;
        let sample = c.saturating_mul(h).saturating_mul(w);
        match self.layout {
            Layout::Nchw => [sample, h.saturating_mul(w), w, 1],
            Layout::Nhwc => [sample, 1, w.saturating_mul(c), c],
        }
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [n, c, h, w] = self.dims;
        let layout = match self.layout {
            Layout::Nchw => "NCHW",
            Layout::Nhwc => "NHWC",
        };
        write!(f, "{n}×{c}×{h}×{w} ({layout})")
    }
}

/// The elements that a softmax, or a layer or RMS normalisation, reduces over.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Over {
    /// The channels of one pixel.
    Channels,
    /// All channels and pixels of one item of the batch.
    Sample,
}

/// How elements are combined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Reduction {
    /// Their sum.
    Sum,
    /// Their product.
    Product,
    /// The least.
    Min,
    /// The greatest.
    Max,
    /// Their mean.
    Mean,
    /// The sum of their magnitudes.
    Norm1,
    /// The square root of the sum of their squares.
    Norm2,
    /// The greatest magnitude.
    AbsMax,
}

/// How a pooling combines a window.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pool {
    /// The greatest element. Padding never wins.
    Max,
    /// The mean, with padding counted as zeros.
    Average,
    /// The mean of the elements that are not padding.
    AverageInside,
}

/// How a filter or a pooling slides over an image. Each pair is for the height and the width.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Window {
    pub size: [usize; 2],
    pub stride: [usize; 2],
    /// On both sides.
    pub padding: [usize; 2],
    pub dilation: [usize; 2],
}

/// A cross-correlation, whose filter is `outputs × inputs / groups × height × width`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Convolution {
    pub filter: Shape,
    pub window: Window,
    pub groups: usize,
    /// Whether Winograd's method may compute it.
    pub allows_winograd: bool,
}

/// An operation, and the [`Operands`] that it uses besides `input` and `output`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operation {
    /// `activation(input ⋆ filter + bias + residual)`. In each call, `bias` has an element for
    /// each output channel or is null, and `residual` has the output's shape or is null.
    Convolution(Convolution, Activation),
    /// Reads `filter` and the gradient at `output`, and writes the gradient at `input`.
    InputGradient(Convolution),
    /// Reads `input` and the gradient at `output`, and writes the gradient at `filter`.
    FilterGradient(Convolution),
    /// The window has no dilation, and its padding is at most half its size.
    Pooling(Pool, Window),
    /// The one operation whose `input` and `output` may be the same.
    Activation(Activation),
    /// With `log`, the logarithm of the softmax.
    Softmax { over: Over, log: bool },
    /// `scale`, `bias`, `mean` and `variance` have an `f32` for each channel. With a `momentum`,
    /// the batch's own statistics normalise it, and `mean` and `variance` move that far towards
    /// them, the variance in its unbiased form; a channel then has at least two elements.
    BatchNorm { epsilon: f32, momentum: Option<f32> },
    /// `scale` and `bias` have an element for each of those taken together, in memory's order.
    LayerNorm { over: Over, epsilon: f32 },
    /// As a layer normalisation, with no mean and no `bias`.
    RmsNorm { over: Over, epsilon: f32 },
    /// Over the axes whose length is 1 in the output alone, of which there may be none.
    Reduction(Reduction),
}

/// An operation on tensors of one type and layout.
///
/// Whoever makes one has checked that its shapes agree, that no length, stride, dilation or count
/// of groups is zero, and that each of those, each padded length and each tensor's number of
/// elements is at most `i32::MAX`. Sums are kept in `f32`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Problem {
    /// `F32`, `F16` or `Bf16`.
    pub data: DataType,
    pub input: Shape,
    pub output: Shape,
    pub operation: Operation,
}

/// The device addresses of one call, each aligned only as its element is. The unused are null.
#[derive(Clone, Copy, Debug)]
pub struct Operands {
    pub input: *mut c_void,
    pub output: *mut c_void,
    pub filter: *mut c_void,
    pub scale: *mut c_void,
    pub bias: *mut c_void,
    pub residual: *mut c_void,
    pub mean: *mut c_void,
    pub variance: *mut c_void,
    /// As many bytes as the plan asked for, aligned to 256, with any contents.
    pub workspace: *mut c_void,
}

impl Operands {
    pub const NONE: Self = Self {
        input: ptr::null_mut(),
        output: ptr::null_mut(),
        filter: ptr::null_mut(),
        scale: ptr::null_mut(),
        bias: ptr::null_mut(),
        residual: ptr::null_mut(),
        mean: ptr::null_mut(),
        variance: ptr::null_mut(),
        workspace: ptr::null_mut(),
    };
}
