//! What a kernel is given: the structures of conv_problem.h, field for field.

use std::ffi::c_void;

use bytemuck::{Pod, Zeroable};

use super::choice::Choice;
use super::kernel::{Kernel, STRIP};
use super::sizes::Sizes;
use crate::activation::Encoded;
use crate::divisor::Divisor;
use crate::nn::{Layout, Operands};

/// `Problem`.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Arguments {
    input: u64,
    filter: u64,
    results: Results,
    axes: [Axis; 2],
    sample_pitch: u32,
    channel_pitch: u32,
    /// A filter's channels, rows and columns.
    taps: [Divisor; 3],
    outputs: Divisor,
    group_outputs: Divisor,
    plane: Divisor,
    output_width: Divisor,
    output_height: u32,
    pixels: u32,
    is_nhwc: u32,
    depth: u32,
    parts: u32,
    part_depth: u32,
    pieces: Divisor,
    step: [u32; 3],
    /// Fills the size up to a multiple of the pointers'.
    unused: u32,
}

/// `Results`.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Results {
    pub(super) bias: u64,
    pub(super) residual: u64,
    pub(super) output: u64,
    pub(super) activation: Encoded,
    pub(super) part_pitch: u32,
    pub(super) allows_quads: u32,
}

/// `Axis`.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Axis {
    length: u32,
    pitch: u32,
    stride: u32,
    padding: u32,
    dilation: u32,
}

impl Results {
    pub(super) fn finished(sizes: &Sizes, operands: &Operands, allows_quads: bool) -> Self {
        Self {
            bias: operands.bias as u64,
            residual: operands.residual as u64,
            output: operands.output as u64,
            activation: sizes.activation.into(),
            part_pitch: 0,
            allows_quads: allows_quads.into(),
        }
    }
}

impl Arguments {
    /// All but the addresses and the results, which each call fills in.
    pub(super) fn new(sizes: &Sizes, choice: &Choice) -> Self {
        let axis = |axis: usize| Axis {
            length: sizes.input[2 + axis],
            pitch: sizes.pitches[2 + axis],
            stride: sizes.window.stride[axis] as u32,
            padding: sizes.window.padding[axis] as u32,
            dilation: sizes.window.dilation[axis] as u32,
        };
        let is_nhwc = sizes.layout == Layout::Nhwc;
        let (pieces, panel_depth) = match choice.kernel {
            Kernel::Tiled { method, .. } => {
                let [m, n, depth] = method.tile(sizes.data);
                (sizes.group_outputs().div_ceil(if is_nhwc { m } else { n }), depth)
            }
            Kernel::Direct | Kernel::Gather => (sizes.output[2].div_ceil(STRIP), 0),
        };
        Self {
            axes: [0, 1].map(axis),
            sample_pitch: sizes.pitches[0],
            channel_pitch: sizes.pitches[1],
            taps: sizes.filter().map(Divisor::new),
            outputs: Divisor::new(sizes.output[1]),
            group_outputs: Divisor::new(sizes.group_outputs()),
            plane: Divisor::new(sizes.plane()),
            output_width: Divisor::new(sizes.output[3]),
            output_height: sizes.output[2],
            pixels: sizes.pixels(),
            is_nhwc: is_nhwc.into(),
            depth: sizes.depth(),
            parts: choice.parts,
            part_depth: choice.part_depth,
            pieces: Divisor::new(pieces),
            step: tap(sizes, panel_depth),
            ..Self::zeroed()
        }
    }

    pub(super) fn with(self, input: *mut c_void, filter: *mut c_void, results: Results) -> Self {
        Self { input: input as u64, filter: filter as u64, results, ..self }
    }
}

/// The channel, row and column that are stored `index` elements into a filter, or past its end.
fn tap(sizes: &Sizes, index: u32) -> [u32; 3] {
    let [channels, rows, columns] = sizes.filter();
    match sizes.layout {
        Layout::Nhwc => [index % channels, index / channels / columns, index / channels % columns],
        Layout::Nchw => [index / columns / rows, index / columns % rows, index % columns],
    }
}
