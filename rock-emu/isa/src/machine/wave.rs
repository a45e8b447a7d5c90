//! The registers of one wave.
//!
//! A *row* is 32 lanes of one vector register. A wave64 has a second bank of rows for its upper
//! lanes, so the same steps serve both sizes.

use std::ops::{Deref, DerefMut};
use std::sync::{Mutex, PoisonError};

pub(crate) const LANES: usize = 32;

/// The rows before this one are temporaries, which live for one instruction.
pub(crate) const FIRST_VGPR: u16 = 48;
pub(crate) const FIRST_AGPR: u16 = FIRST_VGPR + 256;
/// From a row to the same register's upper lanes. The spare rows absorb a register index that
/// runs past the end.
pub(crate) const BANK: u16 = FIRST_AGPR + 256 + 16;

/// Indices into the scalar register file. Those up to `EXEC` are the hardware's own numbers.
pub(crate) mod sgpr {
    pub(crate) const VCC: u8 = 106;
    pub(crate) const TTMP: u8 = 108;
    pub(crate) const M0: u8 = 124;
    pub(crate) const EXEC: u8 = 126;
    pub(crate) const SCC: u8 = 128;
    /// Scratch is addressed by offset, so what a kernel writes here is discarded.
    pub(crate) const FLAT_SCRATCH: u8 = 130;
    pub(crate) const LAST_WRITABLE: u8 = FLAT_SCRATCH + 1;
    pub(crate) const MODE: u8 = 132;
    pub(crate) const ZERO: u8 = 134;
    pub(crate) const ONES: u8 = 136;
    pub(crate) const SHARED_BASE: u8 = 138;
    pub(crate) const PRIVATE_BASE: u8 = 140;
    /// Sixteen registers that are written and never read.
    pub(crate) const SINK: u8 = 144;
    pub(crate) const TEMPORARIES: u8 = 160;
}

/// The float fields of MODE when results round to nearest and denormals are kept.
pub(crate) const DEFAULT_MODE: u32 = 0xf0;

#[derive(Clone, Copy, Debug)]
#[repr(C, align(64))]
pub(crate) struct Row(pub [u32; LANES]);

#[derive(Debug)]
#[repr(C)]
pub(crate) struct Wave {
    pub rows: [Row; 2 * BANK as usize],
    pub scalars: [u32; 256],
    /// For each lane, the host address that the current instruction accesses.
    pub pointers: [u64; LANES],
    /// 32 or 64.
    pub size: usize,
    /// The host address of lane 0's scratch. The other lanes' follow.
    pub scratch: u64,
    /// Where an indirect jump goes.
    pub target: u64,
    /// How many barriers the wave has arrived at.
    pub arrivals: u64,
}

impl Wave {
    #[inline(always)]
    pub(crate) fn row(&self, row: u16) -> &[u32; LANES] {
        &self.rows[usize::from(row)].0
    }

    #[inline(always)]
    pub(crate) fn row_mut(&mut self, row: u16) -> &mut [u32; LANES] {
        &mut self.rows[usize::from(row)].0
    }

    /// One lane of a register, counting across both halves.
    #[inline(always)]
    pub(crate) fn lane(&self, row: u16, lane: usize) -> u32 {
        self.row(row + (lane / LANES) as u16 * BANK)[lane % LANES]
    }

    #[inline(always)]
    pub(crate) fn lane_mut(&mut self, row: u16, lane: usize) -> &mut u32 {
        &mut self.row_mut(row + (lane / LANES) as u16 * BANK)[lane % LANES]
    }

    #[inline(always)]
    pub(crate) fn scalar(&self, index: impl Into<u16>) -> u32 {
        self.scalars[usize::from(index.into() as u8)]
    }

    #[inline(always)]
    pub(crate) fn set_scalar(&mut self, index: impl Into<u16>, value: u32) {
        self.scalars[usize::from(index.into() as u8)] = value;
    }

    #[inline(always)]
    pub(crate) fn pair(&self, index: impl Into<u16>) -> u64 {
        let index = index.into();
        join(self.scalar(index), self.scalar(index + 1))
    }

    #[inline(always)]
    pub(crate) fn set_pair(&mut self, index: impl Into<u16>, value: u64) {
        let index = index.into();
        self.set_scalar(index, value as u32);
        self.set_scalar(index + 1, (value >> 32) as u32);
    }

    /// A register that has a bit for each lane: a pair in wave64.
    #[inline(always)]
    pub(crate) fn mask(&self, index: impl Into<u16>) -> u64 {
        self.pair(index) & u64::MAX >> (64 - self.size)
    }

    pub(crate) fn has_default_mode(&self) -> bool {
        self.scalar(sgpr::MODE) & 0xff == DEFAULT_MODE
    }
}

#[inline(always)]
pub(crate) fn join(low: u32, high: u32) -> u64 {
    u64::from(low) | u64::from(high) << 32
}

/// The lanes whose bit is set, lowest first.
#[inline(always)]
pub(crate) fn active(mask: impl Into<u64>) -> impl Iterator<Item = usize> {
    let mut mask = mask.into();
    std::iter::from_fn(move || {
        let lane = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lane
    })
}

/// Register files are large enough for fresh ones to cost more than a small dispatch does.
static POOL: Mutex<Vec<Box<Wave>>> = Mutex::new(Vec::new());
const POOL_LIMIT: usize = 256;

/// A wave on loan from the pool. Its contents are whatever its last user left.
#[derive(Debug)]
pub(crate) struct PooledWave(std::mem::ManuallyDrop<Box<Wave>>);

impl PooledWave {
    pub(crate) fn take() -> Self {
        let pooled = POOL.lock().unwrap_or_else(PoisonError::into_inner).pop();
        // SAFETY: a wave is integers throughout, so zero is a valid one.
        let wave = pooled.unwrap_or_else(|| unsafe { Box::new_zeroed().assume_init() });
        Self(std::mem::ManuallyDrop::new(wave))
    }
}

impl Drop for PooledWave {
    fn drop(&mut self) {
        // SAFETY: the field is not used again.
        let wave = unsafe { std::mem::ManuallyDrop::take(&mut self.0) };
        let mut pool = POOL.lock().unwrap_or_else(PoisonError::into_inner);
        if pool.len() < POOL_LIMIT {
            pool.push(wave);
        }
    }
}

impl Deref for PooledWave {
    type Target = Wave;

    fn deref(&self) -> &Wave {
        &self.0
    }
}

impl DerefMut for PooledWave {
    fn deref_mut(&mut self) -> &mut Wave {
        &mut self.0
    }
}
