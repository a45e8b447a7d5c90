//! The GEM objects of a render node.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use parking_lot::{MappedMutexGuard, Mutex, MutexGuard};

use crate::memory::{Buffer, PAGE};
use crate::refusal::{Refusal, Result};

/// Offsets into the render node from here on are of these objects, and not of KFD's buffers.
pub(crate) const FIRST_OFFSET: u64 = 1 << 48;

#[derive(Debug)]
pub(crate) struct Object {
    pub(crate) buffer: Arc<Buffer>,
    pub(crate) mapped: Vec<Range<u64>>,
}

/// Those of one render node, by handle.
#[derive(Debug, Default)]
pub(crate) struct Objects(pub(crate) Mutex<BTreeMap<u32, Object>>);

impl Objects {
    pub(crate) fn get(&self, handle: u32) -> Result<MappedMutexGuard<'_, Object>> {
        MutexGuard::try_map(self.0.lock(), |all| all.get_mut(&handle))
            .map_err(|_| Refusal::new(libc::ENOENT, format!("no object has the handle {handle}")))
    }

    /// `None` if the offset is not an object's.
    pub(crate) fn at_offset(&self, offset: u64) -> Option<Result<Arc<Buffer>>> {
        let handle = offset.checked_sub(FIRST_OFFSET)? / PAGE;
        Some(self.get(handle as u32).map(|object| object.buffer.clone()))
    }
}
