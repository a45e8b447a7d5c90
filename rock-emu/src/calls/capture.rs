//! Stream capture: turning submissions into a graph, and the calls that it forbids meanwhile.

use std::collections::{BTreeMap, BTreeSet};

use crate::capture::{Capture, Mode};
use crate::error::{Result, Status, ensure};
use crate::graph::{Action, Graph, Node};
use crate::handle::Handle;
use crate::queue::{Role, Stream};
use crate::runtime::{Caller, State};

impl State {
    pub(crate) fn capture_of(&self, stream: Handle<Stream>) -> Option<Handle<Capture>> {
        self.captures.find(|capture| capture.frontiers.contains_key(&stream))
    }

    pub(crate) fn capture(
        &mut self,
        capture: Handle<Capture>,
        stream: Handle<Stream>,
        action: Action,
    ) -> Result {
        let capture = self.captures.get_mut(capture)?;
        ensure(!capture.is_invalid, Status::hipErrorStreamCaptureInvalidated)?;
        let node = self.graphs.get_mut(capture.graph)?.add(action, capture.frontier(stream))?;
        capture.frontiers.insert(stream, vec![node]);
        Ok(())
    }

    /// Makes `stream` part of a capture, with its next node after `nodes` too.
    pub(crate) fn join_capture(
        &mut self,
        capture: Handle<Capture>,
        stream: Handle<Stream>,
        nodes: &[Handle<Node>],
    ) -> Result {
        let is_null = self.queues.streams.get(stream)?.info.role == Role::Null;
        ensure(!is_null, Status::hipErrorInvalidHandle)?;
        let is_free = self.capture_of(stream).is_none_or(|own| own == capture);
        ensure(is_free, Status::hipErrorStreamCaptureMerge)?;
        let frontier = self.captures.get_mut(capture)?.frontiers.entry(stream).or_default();
        frontier.extend(nodes);
        frontier.sort();
        frontier.dedup();
        Ok(())
    }

    /// Takes a stream out of its capture, which is abandoned if it began there.
    pub(crate) fn leave_capture(&mut self, stream: Handle<Stream>) {
        for capture in self.captures.values_mut() {
            capture.frontiers.remove(&stream);
            if capture.origin == stream {
                drop(self.graphs.remove(capture.graph));
            }
        }
        self.captures.retain(|capture| capture.origin != stream);
    }

    fn has_blocking_capture(&self) -> bool {
        let blocks = |&stream| {
            self.queues.streams.get(stream).is_ok_and(|it| it.info.role != Role::NonBlocking)
        };
        self.captures.iter().any(|(_, capture)| capture.frontiers.keys().any(blocks))
    }

    /// Spoils the captures that `objects` and fails with `status`, if there are any.
    fn invalidate(&mut self, objects: impl Fn(&Capture) -> bool, status: Status) -> Result {
        let mut outcome = Ok(());
        for capture in self.captures.values_mut().filter(|capture| objects(capture)) {
            capture.is_invalid = true;
            outcome = Err(status.into());
        }
        outcome
    }
}

impl Caller<'_> {
    pub(crate) fn begin_capture(&self, stream: Handle<Stream>, mode: Mode) -> Result {
        let mut state = self.runtime.state();
        let origin = self.resolve(&mut state, stream)?;
        let is_null = state.queues.streams.get(origin)?.info.role == Role::Null;
        ensure(!is_null, Status::hipErrorStreamCaptureUnsupported)?;
        ensure(state.capture_of(origin).is_none(), Status::hipErrorIllegalState)?;
        let (graph, frontiers) = (state.graphs.insert(Graph::new()), [(origin, Vec::new())].into());
        let thread = self.thread.number;
        state.captures.insert(Capture {
            origin,
            thread,
            mode,
            is_invalid: false,
            graph,
            frontiers,
            events: BTreeMap::new(),
        });
        Ok(())
    }

    pub(crate) fn end_capture(&self, stream: Handle<Stream>) -> Result<Handle<Graph>> {
        let mut state = self.runtime.state();
        let stream = self.resolve(&mut state, stream)?;
        let handle = state.capture_of(stream).ok_or(Status::hipErrorIllegalState)?;
        let capture = state.captures.get(handle)?;
        ensure(capture.origin == stream, Status::hipErrorStreamCaptureUnmatched)?;
        let may_end = capture.mode == Mode::Relaxed || capture.thread == self.thread.number;
        ensure(may_end, Status::hipErrorStreamCaptureWrongThread)?;

        let capture = state.captures.remove(handle)?;
        let graph = state.graphs.get(capture.graph)?;
        let followed = graph.edges().map(|(from, _)| from);
        let joined: BTreeSet<_> =
            followed.chain(capture.frontier(stream).iter().copied()).collect();
        let is_joined = |node: &Handle<Node>| joined.contains(node);
        let failure = if capture.is_invalid {
            Status::hipErrorStreamCaptureInvalidated
        } else if !capture.frontiers.values().flatten().all(is_joined) {
            Status::hipErrorStreamCaptureUnjoined
        } else {
            return Ok(capture.graph);
        };
        state.graphs.remove(capture.graph)?;
        Err(failure.into())
    }

    /// The capture that a stream takes part in.
    pub(crate) fn capture_state(&self, stream: Handle<Stream>) -> Result<Option<Handle<Capture>>> {
        let mut state = self.runtime.state();
        let stream = self.resolve(&mut state, stream)?;
        Ok(state.capture_of(stream))
    }

    /// Shows `read` a stream's capture and frontier. The null stream may not be asked about while
    /// a stream that it takes turns with is capturing.
    pub(crate) fn inspect_capture<T>(
        &self,
        stream: Handle<Stream>,
        read: impl FnOnce(Handle<Capture>, &Capture, &[Handle<Node>]) -> T,
    ) -> Result<Option<T>> {
        let mut state = self.runtime.state();
        let stream = self.resolve(&mut state, stream)?;
        let is_null = state.queues.streams.get(stream)?.info.role == Role::Null;
        ensure(!is_null || !state.has_blocking_capture(), Status::hipErrorStreamCaptureImplicit)?;
        let Some(handle) = state.capture_of(stream) else { return Ok(None) };
        let capture = state.captures.get(handle)?;
        Ok(Some(read(handle, capture, capture.frontier(stream))))
    }

    /// Whether a stream-ordered allocation or free on this stream becomes a node.
    pub(crate) fn captures_stream_ordered(&self, stream: Handle<Stream>) -> Result<bool> {
        let is_captured = self.capture_state(stream)?.is_some();
        let is_allowed = is_captured || !self.runtime.state().has_blocking_capture();
        ensure(is_allowed, Status::hipErrorStreamCaptureUnsupported).map(|()| is_captured)
    }

    /// For calls such as `hipMalloc`, which the capture modes govern.
    pub(crate) fn forbid_in_capture(&self) -> Result {
        let objects = |capture: &Capture| self.is_bound_by(capture);
        self.runtime.state().invalidate(objects, Status::hipErrorStreamCaptureUnsupported)
    }

    /// For calls such as `hipMemcpy`, which HIP 6 refuses during any capture by any thread.
    pub(crate) fn forbid_in_any_capture(&self, status: Status) -> Result {
        self.runtime.state().invalidate(|_| true, status)
    }

    pub(crate) fn forbid_waiting_in_capture(
        &self,
        state: &mut State,
        stream: Handle<Stream>,
    ) -> Result {
        if state.queues.streams.get(stream)?.info.role == Role::Null {
            return Ok(());
        }
        let objects = |it: &Capture| it.frontiers.contains_key(&stream) || self.is_bound_by(it);
        state.invalidate(objects, Status::hipErrorStreamCaptureUnsupported)
    }

    fn is_bound_by(&self, capture: &Capture) -> bool {
        match (self.thread.capture_mode, capture.mode) {
            (Mode::Relaxed, _) | (_, Mode::Relaxed) => false,
            (Mode::Global, Mode::Global) => true,
            _ => capture.thread == self.thread.number,
        }
    }
}
