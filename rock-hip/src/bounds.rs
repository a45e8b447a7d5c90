//! The limits that a launch is checked against.

use crate::{Device, Grid, Platform, Resources, Result};

/// The largest grid that one kernel can be launched with on its device.
#[derive(Clone, Debug)]
pub(crate) struct Bounds {
    pub(crate) threads: u32,
    pub(crate) block: [u32; 3],
    pub(crate) grid: [u32; 3],
    /// Threads along a side of the grid.
    span: u64,
    /// What the kernel's static shared memory leaves.
    pub(crate) shared_memory: usize,
}

/// Why a launch is refused.
#[derive(Clone, Copy)]
pub(crate) enum Misfit {
    Device,
    Block,
    Grid,
    Span,
    Shared,
    Sizes,
    NoPointer(usize),
    Argument(usize),
}

impl Bounds {
    pub(crate) fn new(device: Device, kernel: Option<Resources>) -> Self {
        let limits = device.limits();
        let (threads, fixed) =
            kernel.map_or((u32::MAX, 0), |it| (it.threads_per_block, it.shared_memory));
        Self {
            threads: threads.min(limits.threads_per_block),
            block: limits.block,
            grid: limits.grid,
            // An AMD dispatch counts each side in threads, in 32 bits.
            span: if device.platform() == Platform::Hip { u32::MAX.into() } else { u64::MAX },
            shared_memory: limits.shared_memory_per_block.saturating_sub(fixed),
        }
    }

    #[inline(always)]
    pub(crate) fn check(
        &self,
        &Grid { blocks, threads, shared_memory, .. }: &Grid,
    ) -> Result<(), Misfit> {
        let count = threads[0].saturating_mul(threads[1]).saturating_mul(threads[2]);
        if count == 0 || count > self.threads || (0..3).any(|i| threads[i] > self.block[i]) {
            Err(Misfit::Block)
        } else if (0..3).any(|i| blocks[i] > self.grid[i]) {
            Err(Misfit::Grid)
        } else if (0..3).any(|i| u64::from(blocks[i]) * u64::from(threads[i]) > self.span) {
            Err(Misfit::Span)
        } else if shared_memory as usize > self.shared_memory {
            Err(Misfit::Shared)
        } else {
            Ok(())
        }
    }
}
