//! Streams as a program sees them: default streams, submitting, waiting and querying.

use std::sync::Arc;
use std::thread;

use crate::error::{Error, Result, Status, ensure};
use crate::graph::Action;
use crate::handle::Handle;
use crate::queue::{Mark, Role, Stream, StreamInfo};
use crate::runtime::{Caller, State};
use crate::work::Work;

pub(crate) const LEGACY: Handle<Stream> = Handle::from_raw(1);
pub(crate) const PER_THREAD: Handle<Stream> = Handle::from_raw(2);

/// A lower number is a higher priority. Priorities are kept but change no order.
pub(crate) const PRIORITIES: std::ops::RangeInclusive<i32> = -1..=1;

/// Beyond this weight of queued work a stream is run, as a full hardware queue blocks its feeder.
pub(crate) const MAX_BACKLOG: usize = 256 << 20;

/// A callback may expect the stack of a C thread.
const WORKER_STACK: usize = 8 << 20;

impl Caller<'_> {
    /// The stream that a handle from C means. Default streams are made at their first use.
    pub(crate) fn resolve(
        &self,
        state: &mut State,
        handle: Handle<Stream>,
    ) -> Result<Handle<Stream>> {
        let is_null = handle == Handle::NULL || handle == LEGACY;
        let role = if handle == PER_THREAD || (is_null && self.thread.prefers_own_stream) {
            Role::PerThread(self.thread.number)
        } else if is_null {
            Role::Null
        } else {
            return state.queues.streams.get(handle).map(|_| handle);
        };
        Ok(state.queues.default_stream(self.device(), role))
    }

    pub(crate) fn create_stream(&self, role: Role, priority: i32) -> Handle<Stream> {
        let priority = priority.clamp(*PRIORITIES.start(), *PRIORITIES.end());
        self.runtime.state().queues.create(StreamInfo { device: self.device(), role, priority })
    }

    pub(crate) fn stream_info(&self, stream: Handle<Stream>) -> Result<StreamInfo> {
        let mut state = self.runtime.state();
        let stream = self.resolve(&mut state, stream)?;
        Ok(state.queues.streams.get(stream)?.info)
    }

    /// As in HIP, this waits for the stream's work.
    pub(crate) fn destroy_stream(&self, stream: Handle<Stream>) -> Result {
        let is_default = [Handle::NULL, LEGACY, PER_THREAD].contains(&stream);
        ensure(!is_default, Status::hipErrorInvalidHandle)?;
        let mut state = self.runtime.state();
        state.leave_capture(stream);
        while let Some(end) = state.queues.streams.get(stream)?.end() {
            drop(state);
            self.runtime.wait(&[end]);
            state = self.runtime.state();
        }
        state.queues.streams.remove(stream).map(drop)
    }

    pub(crate) fn synchronize_stream(&self, stream: Handle<Stream>) -> Result {
        let (device, goals) = self.goals(stream)?;
        self.runtime.finish(device, &goals)
    }

    /// Runs the stream's work, since a program that polls must see it finish.
    pub(crate) fn query_stream(&self, stream: Handle<Stream>) -> Result {
        let (device, goals) = self.goals(stream)?;
        self.runtime.poll(device, &goals)
    }

    fn goals(&self, stream: Handle<Stream>) -> Result<(usize, Vec<Mark>)> {
        let mut state = self.runtime.state();
        let stream = self.resolve(&mut state, stream)?;
        self.forbid_waiting_in_capture(&mut state, stream)?;
        Ok((state.queues.streams.get(stream)?.info.device, state.queues.end_of(stream)?))
    }

    /// Queues an action and returns its mark, or adds it to the graph being captured.
    pub(crate) fn submit(&self, stream: Handle<Stream>, action: Action) -> Result<Option<Mark>> {
        let mut state = self.runtime.state();
        let stream = self.resolve(&mut state, stream)?;
        if let Some(capture) = state.capture_of(stream) {
            return state.capture(capture, stream, action).map(|()| None);
        }
        let mark = self.enqueue(&mut state, stream, action)?;
        if state.queues.backlog(stream) > MAX_BACKLOG {
            drop(state);
            // A poll cannot hang on a callback that waits for this thread. Faults are kept.
            let _ = self.runtime.poll(mark.device, &[mark]);
        }
        Ok(Some(mark))
    }

    pub(crate) fn enqueue(
        &self,
        state: &mut State,
        stream: Handle<Stream>,
        action: Action,
    ) -> Result<Mark> {
        match action {
            Action::Work(work @ Work::Callback(_)) => {
                if state.queues.streams.get(stream)?.last_callback.is_none() {
                    self.start_worker(stream)?;
                }
                let mark = state.queues.push(stream, work, None)?;
                state.queues.streams.get_mut(stream)?.last_callback = Some(mark);
                Ok(mark)
            }
            Action::Work(work) => state.queues.push(stream, work, None),
            Action::Record(event) => state.record(event, stream),
            Action::Wait(event) => {
                let after = state.events.get(event)?.mark();
                state.queues.push(stream, Work::Nothing, after)
            }
            Action::Graph(actions) => {
                for action in actions.iter() {
                    self.enqueue(state, stream, action.clone())?;
                }
                state.queues.push(stream, Work::Nothing, None)
            }
        }
    }

    /// A program may wait for a callback by means that the runtime cannot see, such as a future.
    fn start_worker(&self, stream: Handle<Stream>) -> Result {
        let runtime = Arc::clone(self.runtime);
        let builder =
            thread::Builder::new().name("rock-emu stream".into()).stack_size(WORKER_STACK);
        builder.spawn(move || runtime.serve(stream)).map(drop).map_err(|error| {
            let report = format!("cannot start a thread for a host callback: {error}");
            Error::new(Status::hipErrorOutOfMemory, report)
        })
    }
}
