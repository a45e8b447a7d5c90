//! Events: marks in streams that other streams and the host can wait for.

use std::sync::{Arc, OnceLock};
use std::time::Instant;

use crate::queue::Mark;

pub(crate) struct Event {
    pub(crate) device: usize,
    pub(crate) is_timed: bool,
    /// Its latest recording. Whoever waits for an earlier one has that one's mark.
    pub(crate) recording: Option<(Mark, Arc<OnceLock<Instant>>)>,
}

impl Event {
    pub(crate) fn mark(&self) -> Option<Mark> {
        self.recording.as_ref().map(|(mark, _)| *mark)
    }
}
