//! Pools of stream-ordered memory. They only keep accounts: reusing a block would hide a stale use.

use std::collections::BTreeSet;

use super::{Kind, Memory};
use crate::error::{Result, Status, ensure, valid};
use crate::handle::Handle;

#[derive(Debug, Default)]
pub(crate) struct Pool {
    pub(crate) device: usize,
    is_default: bool,
    /// Whether `hipMallocAsync` on its device draws from it in place of the default pool.
    is_chosen: bool,
    limit: Option<usize>,
    pub(crate) used: usize,
    pub(crate) most_used: usize,
    /// The other devices that may touch its memory.
    pub(super) guests: BTreeSet<usize>,
    /// Kept to be read back, as are the policies.
    pub(crate) release_threshold: u64,
    /// Which of HIP's three policies of reuse are switched off.
    pub(crate) reuse_forbidden: [bool; 3],
}

impl Pool {
    pub(crate) fn new(device: usize, limit: Option<usize>) -> Self {
        Self { device, limit, ..Self::default() }
    }

    pub(super) fn default_of(device: usize) -> Self {
        Self { device, is_default: true, ..Self::default() }
    }

    pub(crate) fn admits(&self, device: usize) -> bool {
        self.device == device || self.guests.contains(&device)
    }
}

impl Memory {
    pub(crate) fn default_pool(&self, device: usize) -> Result<Handle<Pool>> {
        let pool = self.pools.find(|pool| pool.device == device && pool.is_default);
        Ok(pool.ok_or(Status::hipErrorInvalidDevice)?)
    }

    pub(crate) fn current_pool(&self, device: usize) -> Result<Handle<Pool>> {
        let chosen = self.pools.find(|pool| pool.device == device && pool.is_chosen);
        chosen.map_or_else(|| self.default_pool(device), Ok)
    }

    pub(crate) fn choose_pool(&mut self, device: usize, chosen: Handle<Pool>) -> Result {
        ensure(self.pools.get(chosen)?.device == device, Status::hipErrorInvalidDevice)?;
        for pool in self.pools.values_mut().filter(|pool| pool.device == device) {
            pool.is_chosen = false;
        }
        self.pools.get_mut(chosen)?.is_chosen = true;
        Ok(())
    }

    /// What was allocated from the pool lives on until it is freed.
    pub(crate) fn destroy_pool(&mut self, pool: Handle<Pool>) -> Result {
        valid(!self.pools.get(pool)?.is_default)?;
        self.pools.remove(pool).map(drop)
    }

    pub(crate) fn set_pool_access(
        &mut self,
        pool: Handle<Pool>,
        device: usize,
        on: bool,
    ) -> Result {
        let pool = self.pools.get_mut(pool)?;
        if on {
            pool.guests.insert(device);
        } else {
            ensure(pool.device != device, Status::hipErrorInvalidDevice)?;
            pool.guests.remove(&device);
        }
        self.show_all(device)
    }

    pub(super) fn pool_has_room(&self, kind: Kind, size: usize) -> bool {
        let Kind::Pooled(pool) = kind else { return true };
        let fits = |pool: &Pool| pool.limit.is_none_or(|it| pool.used.saturating_add(size) <= it);
        self.pools.get(pool).is_ok_and(fits)
    }
}
