//! What the pooling kernel is given: the structures of pooling.h, field for field.

use bytemuck::{Pod, Zeroable};

use super::{Layout, Pool, Shape, Window};
use crate::divisor::Divisor;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Pooling {
    kind: u32,
    pub(super) threads: u32,
    channels: u32,
    quads: Divisor,
    /// Along the height, then the width.
    slides: [Slide; 2],
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Slide {
    outputs: Divisor,
    inputs: u32,
    size: u32,
    stride: u32,
    padding: u32,
}

impl Pooling {
    pub(super) fn new(pool: Pool, window: Window, input: Shape, output: Shape) -> Self {
        let channels = match input.layout() {
            Layout::Nchw => 1,
            Layout::Nhwc => input.dims()[1] as u32,
        };
        let quads = channels.div_ceil(4);
        let slides = [0, 1].map(|axis| Slide {
            outputs: Divisor::new(output.dims()[2 + axis] as u32),
            inputs: input.dims()[2 + axis] as u32,
            size: window.size[axis] as u32,
            stride: window.stride[axis] as u32,
            padding: window.padding[axis] as u32,
        });
        let kind = match pool {
            Pool::Max => 0,
            Pool::Average => 1,
            Pool::AverageInside => 2,
        };
        let threads = output.elements() as u32 / channels * quads;
        Self { kind, threads, channels, quads: Divisor::new(quads), slides }
    }
}
