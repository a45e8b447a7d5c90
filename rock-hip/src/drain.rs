//! Waiting for a whole device, and releasing what was kept until then.

use crate::device::Device;
use crate::{Result, capture, pinned};

impl Device {
    /// Waits for all work on the device, whoever queued it, and unloads dropped modules.
    ///
    /// Fails during this thread's own [`capture`](crate::Stream::capture).
    pub fn synchronize(self) -> Result<()> {
        self.outside_captures("wait for a whole device", || self.drain())?
    }

    /// Waits for the device unless that would hold up a capture, and returns whether it did.
    pub(crate) fn try_to_drain(self) -> bool {
        capture::unless_capturing(|| self.drain().is_ok()).unwrap_or(false)
    }

    fn drain(self) -> Result<()> {
        // SAFETY: the device is current.
        self.call(|b| self.parking().release(b, None, || unsafe { b.synchronize_device() }))?;
        pinned::release_abandoned(self);
        Ok(())
    }
}
