//! What kernels need from the host to use the features of NVIDIA's Hopper.

use bytemuck::{Pod, Zeroable};

use crate::{Device, Grid, Result};

/// Lets the launch start before the kernel ahead of it on the stream has finished, if `device` can.
///
/// On compute capability 9.0 and later, each thread of a kernel that is launched on this grid must
/// run `griddepcontrol.wait` before it touches global memory or returns. Otherwise it is a race.
#[must_use]
pub fn overlapping(grid: Grid, device: Device) -> Grid {
    Grid { overlaps: device.arch().sm().is_some_and(|sm| sm >= 90), ..grid }
}

/// A batch of matrices of bytes, and the boxes in which the copy engine moves them. A box's lines
/// have 128 bytes, and are swizzled in shared memory.
#[derive(Clone, Copy, Debug)]
pub struct Tiling {
    /// A multiple of 16.
    pub address: u64,
    /// The bytes in a line, the lines in a matrix, and the matrices. Each is from 1 to 2³².
    pub lengths: [u64; 3],
    /// The bytes from line to line and from matrix to matrix: multiples of 16, below 2⁴⁰.
    pub pitches: [u64; 2],
    /// At most 256.
    pub box_lines: u32,
}

/// `CUtensorMap`, which a kernel takes by value.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct TensorMap([u64; 16]);

impl Tiling {
    /// Its description for the copy engine of `device`, which is NVIDIA's.
    pub fn map(&self, device: Device) -> Result<TensorMap> {
        let _current = device.make_current()?;
        #[cfg(feature = "nvidia")]
        return crate::backend::cuda::tensor_map(self);
        #[cfg(not(feature = "nvidia"))]
        Err(crate::backend::without_nvidia())
    }
}
