//! Recording events, waiting for them and timing them.

use std::sync::Arc;

use crate::capture::Capture;
use crate::error::{Result, Status, ensure};
use crate::event::Event;
use crate::graph::{Action, Node};
use crate::handle::Handle;
use crate::queue::{Mark, Stream};
use crate::runtime::{Caller, State};
use crate::work::Work;

/// A capture, and the nodes in it that an event stands for.
type Captured = (Handle<Capture>, Vec<Handle<Node>>);

impl State {
    pub(crate) fn record(&mut self, event: Handle<Event>, stream: Handle<Stream>) -> Result<Mark> {
        self.uncapture(event)?;
        let time = Arc::default();
        let mark = self.queues.push(stream, Work::Stamp(Arc::clone(&time)), None)?;
        self.events.get_mut(event)?.recording = Some((mark, time));
        Ok(mark)
    }

    /// The unfinished capture that an event was last recorded in, and its nodes there.
    fn captured(&self, event: Handle<Event>) -> Result<Option<Captured>> {
        self.events.get(event)?;
        let mut captures = self.captures.iter();
        Ok(captures
            .find_map(|(handle, capture)| Some((handle, capture.events.get(&event)?.clone()))))
    }

    fn uncapture(&mut self, event: Handle<Event>) -> Result {
        self.captures.values_mut().for_each(|capture| drop(capture.events.remove(&event)));
        self.events.get(event).map(drop)
    }
}

impl Caller<'_> {
    pub(crate) fn create_event(&self, is_timed: bool) -> Handle<Event> {
        let event = Event { device: self.device(), is_timed, recording: None };
        self.runtime.state().events.insert(event)
    }

    pub(crate) fn record_event(&self, event: Handle<Event>, stream: Handle<Stream>) -> Result {
        let mut state = self.runtime.state();
        let stream = self.resolve(&mut state, stream)?;
        if let Some(capture) = state.capture_of(stream) {
            let nodes = state.captures.get(capture)?.frontier(stream).to_vec();
            state.uncapture(event)?;
            state.captures.get_mut(capture)?.events.insert(event, nodes);
            return Ok(());
        }
        let device = state.queues.streams.get(stream)?.info.device;
        ensure(state.events.get(event)?.device == device, Status::hipErrorInvalidHandle)?;
        state.record(event, stream).map(drop)
    }

    /// Makes a stream wait for the event's latest recording, or join the capture that holds it.
    pub(crate) fn wait_for_event(&self, stream: Handle<Stream>, event: Handle<Event>) -> Result {
        let mut state = self.runtime.state();
        let stream = self.resolve(&mut state, stream)?;
        if let Some((capture, nodes)) = state.captured(event)? {
            return state.join_capture(capture, stream, &nodes);
        }
        let recorded_on = state.events.get(event)?.mark().map(|mark| mark.stream);
        let is_cut_off = recorded_on.is_some_and(|stream| state.capture_of(stream).is_some());
        ensure(!is_cut_off, Status::hipErrorStreamCaptureIsolation)?;
        // HIP lets even a capturing stream wait: the wait goes to its queue, not to the graph.
        self.enqueue(&mut state, stream, Action::Wait(event)).map(drop)
    }

    pub(crate) fn synchronize_event(&self, event: Handle<Event>) -> Result {
        let (device, mark) = self.event_goal(event)?;
        self.runtime.finish(device, mark.as_slice())
    }

    pub(crate) fn query_event(&self, event: Handle<Event>) -> Result {
        let (device, mark) = self.event_goal(event)?;
        self.runtime.poll(device, mark.as_slice())
    }

    fn event_goal(&self, event: Handle<Event>) -> Result<(usize, Option<Mark>)> {
        let mut state = self.runtime.state();
        if let Some((capture, _)) = state.captured(event)? {
            state.captures.get_mut(capture)?.is_invalid = true;
            return Err(Status::hipErrorCapturedEvent.into());
        }
        state.events.get(event).map(|event| (event.device, event.mark()))
    }

    /// The host's time between two recordings. Asking before they are reached fails, as it can on
    /// hardware; it also runs them, so that a program that asks again succeeds.
    pub(crate) fn elapsed_ms(&self, start: Handle<Event>, stop: Handle<Event>) -> Result<f32> {
        let state = self.runtime.state();
        let recording = |event| {
            let event = state.events.get(event)?;
            let recording = event.recording.clone().filter(|_| event.is_timed);
            Result::Ok(recording.ok_or(Status::hipErrorInvalidHandle)?)
        };
        let ((start, from), (stop, to)) = (recording(start)?, recording(stop)?);
        drop(state);
        ensure(start.device == stop.device, Status::hipErrorInvalidHandle)?;
        let (Some(&from), Some(&to)) = (from.get(), to.get()) else {
            self.runtime.poll(start.device, &[start, stop])?;
            return Err(Status::hipErrorNotReady.into());
        };
        Ok(((to - from).as_secs_f32() - (from - to).as_secs_f32()) * 1000.0)
    }
}
