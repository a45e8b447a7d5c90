//! How engines sleep.
//!
//! A store to a doorbell or a signal wakes nobody, so engines poll, the more slowly the longer they
//! have waited. Whatever suggests that there is work wakes them early.

use std::time::Duration;

use parking_lot::{Condvar, Mutex};

const SHORTEST: Duration = Duration::from_micros(20);
const LONGEST: Duration = Duration::from_millis(4);

#[derive(Debug, Default)]
pub(crate) struct Bell {
    rings: Mutex<u64>,
    rung: Condvar,
}

impl Bell {
    pub(crate) fn ring(&self) {
        *self.rings.lock() += 1;
        self.rung.notify_all();
    }

    pub(crate) fn rings(&self) -> u64 {
        *self.rings.lock()
    }

    /// Sleeps for a fraction of `waited`, unless the bell has rung more than `rings` times.
    pub(crate) fn doze(&self, rings: u64, waited: Duration) {
        let mut now = self.rings.lock();
        if *now == rings {
            self.rung.wait_for(&mut now, (waited / 8).clamp(SHORTEST, LONGEST));
        }
    }
}
