//! A stream capture in progress.

use std::collections::BTreeMap;

use crate::event::Event;
use crate::graph::{Graph, Node};
use crate::handle::Handle;
use crate::queue::Stream;

/// Which threads a capture keeps from making calls that are unsafe during it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    Global,
    ThreadLocal,
    Relaxed,
}

pub(crate) struct Capture {
    pub(crate) origin: Handle<Stream>,
    pub(crate) thread: u64,
    pub(crate) mode: Mode,
    pub(crate) is_invalid: bool,
    pub(crate) graph: Handle<Graph>,
    /// For each stream that takes part, the nodes that its next one comes after.
    pub(crate) frontiers: BTreeMap<Handle<Stream>, Vec<Handle<Node>>>,
    /// For each event that was last recorded here, the nodes that it stands for.
    pub(crate) events: BTreeMap<Handle<Event>, Vec<Handle<Node>>>,
}

impl Capture {
    pub(crate) fn frontier(&self, stream: Handle<Stream>) -> &[Handle<Node>] {
        self.frontiers.get(&stream).map_or(&[], Vec::as_slice)
    }
}
