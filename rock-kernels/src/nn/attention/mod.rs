//! Fused attention, forward and backward.

mod tiles;

use bytemuck::{Pod, Zeroable};
use rock_hip::{Buffer, Error, ErrorKind, Grid, Result, Stream};

use self::tiles::{Tile, WIDTHS};
use crate::DataType;

/// The most columns of a head.
pub const MOST_WIDTH: usize = WIDTHS[WIDTHS.len() - 1];
/// Each row starts at a multiple of so many bytes, and has a multiple of as many.
pub const ALIGNMENT: usize = 16;

/// Up to so many queries each get workgroups of their own.
const FEW_QUERIES: u32 = 4;
/// A part of the keys has at least so many.
const PART_KEYS: u32 = 256;

/// A matrix for each head of each item: an address, and the strides of items, heads and rows.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Heads {
    pub origin: u64,
    pub strides: [i64; 3],
}

/// `Attention` of attention.h, which says what the fields mean. Those that are not used are zero.
///
/// Each count is below 2³¹, none but `keys` is zero, and `group` divides `heads`. Widths are at
/// most [`MOST_WIDTH`], and every row but the mask's keeps to [`ALIGNMENT`].
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Task {
    /// Queries, keys, values, the output and the mask.
    pub operands: [Heads; 5],
    /// Of the output, queries, keys and values.
    pub gradients: [Heads; 4],
    pub mask_column: i64,
    pub lengths: u64,
    pub lengths_stride: i64,
    pub statistics: u64,
    pub deltas: u64,
    partial: u64,
    pub items: u32,
    pub heads: u32,
    pub group: u32,
    pub queries: u32,
    pub keys: u32,
    pub widths: [u32; 2],
    pub is_causal: u32,
    /// 1 for booleans, and 2 for numbers that are added.
    pub mask_kind: u32,
    parts: u32,
    pub scale: f32,
    scale_2: f32,
}

impl Task {
    /// Queues the output, and the statistics if they have an address.
    ///
    /// # Safety
    ///
    /// It is as the type says, for `data`, which is `F32`, `F16` or `Bf16`. Each address is of device
    /// memory of `stream` that lives until the work has run. What is written overlaps nothing.
    pub unsafe fn forward(mut self, stream: &Stream, data: DataType) -> Result<()> {
        let (device, single) = (stream.device(), self.tile(stream, data));
        if self.queries > FEW_QUERIES {
            // SAFETY: the caller's promise.
            return unsafe {
                self.launch(stream, single.forward(device), 0, [self.heads, self.queries, 1])
            };
        }
        let rows = self.items as usize * self.heads as usize * self.queries as usize;
        let filling = (2 * device.compute_units() as usize / rows) as u32;
        self.parts = filling.min(self.keys / PART_KEYS).max(1);
        let records = if self.parts > 1 { rows * self.parts as usize } else { 0 };
        // SAFETY: the first kernel writes every record, which the second reads. The caller vouches
        // for the rest.
        unsafe {
            let mut partial = Buffer::<f32>::uninit(stream, records * (single.width + 2))?;
            self.partial = partial.as_mut_ptr() as u64;
            self.launch(stream, single, 0, [self.heads, self.queries, self.parts])?;
            self.launch(stream, single, 1, [self.heads, self.queries, u32::from(records > 0)])
        }
    }

    /// Queues the gradients of the queries, keys and values.
    ///
    /// # Safety
    ///
    /// As for [`forward`](Self::forward), which has written the statistics.
    pub unsafe fn backward(self, stream: &Stream, data: DataType) -> Result<()> {
        let tile = self.tile(stream, data).backward();
        // SAFETY: the caller's promise.
        unsafe {
            self.launch(stream, tile, 0, [self.heads, self.queries, 1])?;
            self.launch(stream, tile, 1, [self.heads / self.group, self.keys, 1])
        }
    }

    fn tile(&self, stream: &Stream, data: DataType) -> Tile {
        Tile::single(stream.device(), data, self.widths[0].max(self.widths[1]) as usize)
    }

    /// # Safety
    ///
    /// The task is valid, and this step has workgroups for so many rows of so many heads.
    unsafe fn launch(
        mut self,
        stream: &Stream,
        tile: Tile,
        step: usize,
        [heads, rows, parts]: [u32; 3],
    ) -> Result<()> {
        self.scale_2 = self.scale * std::f32::consts::LOG2_E;
        let groups = (rows as usize).div_ceil(tile.rows());
        let groups = groups.saturating_mul(self.items as usize * heads as usize);
        if groups.saturating_mul(tile.threads()) > u32::MAX as usize {
            let message = format!(
                "attention cannot take {} items of {heads} heads of {rows} rows at once; split the batch",
                self.items
            );
            return Err(Error::new(ErrorKind::TooLarge, message));
        }
        if groups == 0 || parts == 0 {
            return Ok(());
        }
        let grid = Grid::new([groups, parts as usize], tile.threads());
        let grid = grid.shared_memory(tile.shared_bytes() as u32);
        // SAFETY: the caller's promise.
        unsafe { tile.function(stream.device(), step)?.launch(stream, grid, [&self]) }
    }
}
