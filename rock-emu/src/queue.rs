//! Streams as queues, and the choice of what runs next. Nothing here runs anything.
//!
//! Only what a waiter needs is ever chosen, the newest work first. A consumer that forgot to wait
//! for its producer therefore runs ahead of it. A free goes before anything, so that a use that it
//! is not ordered behind finds the memory gone.

use std::cmp::Reverse;
use std::collections::VecDeque;

use crate::error::{Result, Status};
use crate::handle::{Handle, Table};
use crate::work::Work;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// A device's legacy default stream, which takes turns with its blocking streams.
    Null,
    /// The default stream of the thread with this number.
    PerThread(u64),
    Blocking,
    NonBlocking,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct StreamInfo {
    pub(crate) device: usize,
    pub(crate) role: Role,
    pub(crate) priority: i32,
}

impl StreamInfo {
    fn takes_turns_with(&self, other: &Self) -> bool {
        let roles = [self.role, other.role];
        self.device == other.device
            && roles.contains(&Role::Null)
            && !roles.contains(&Role::NonBlocking)
    }
}

/// A point in a stream, reached when the task with this ticket has finished.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Mark {
    pub(crate) stream: Handle<Stream>,
    pub(crate) device: usize,
    /// Tasks are numbered across all streams, in the order they were queued.
    ticket: u64,
}

struct Task {
    mark: Mark,
    after: Vec<Mark>,
    work: Work,
}

pub(crate) struct Stream {
    pub(crate) info: StreamInfo,
    tasks: VecDeque<Task>,
    /// The sum of the queued work's weights.
    backlog: usize,
    last: Option<Mark>,
    finished: u64,
    /// Some thread is running the task before `tasks`.
    busy: bool,
    /// Set while a worker thread serves the stream: the callback that it must get to.
    pub(crate) last_callback: Option<Mark>,
}

pub(crate) struct Queues {
    pub(crate) streams: Table<Stream>,
    tickets: u64,
}

impl Queues {
    pub(crate) fn new() -> Self {
        Self { streams: Table::new(Status::hipErrorContextIsDestroyed), tickets: 0 }
    }

    pub(crate) fn create(&mut self, info: StreamInfo) -> Handle<Stream> {
        self.streams.insert(Stream {
            info,
            tasks: VecDeque::new(),
            backlog: 0,
            last: None,
            finished: 0,
            busy: false,
            last_callback: None,
        })
    }

    /// Queues work behind the stream's own, behind `after`, and by the null stream's rules.
    pub(crate) fn push(
        &mut self,
        handle: Handle<Stream>,
        work: Work,
        after: Option<Mark>,
    ) -> Result<Mark> {
        let info = self.streams.get(handle)?.info;
        let rivals = self.ends(|other| info.takes_turns_with(other));
        let after = after.into_iter().chain(rivals).collect();
        self.tickets += 1;
        let mark = Mark { stream: handle, device: info.device, ticket: self.tickets };
        let stream = self.streams.get_mut(handle)?;
        stream.backlog += work.weight();
        stream.last = Some(mark);
        stream.tasks.push_back(Task { mark, after, work });
        Ok(mark)
    }

    /// The last task of each unfinished stream that `matches`, newest first.
    pub(crate) fn ends(&self, matches: impl Fn(&StreamInfo) -> bool) -> Vec<Mark> {
        let streams = self.streams.iter().filter(|(_, stream)| matches(&stream.info));
        let mut ends: Vec<_> = streams.filter_map(|(_, stream)| stream.end()).collect();
        ends.sort_by_key(|mark| Reverse(mark.ticket));
        ends
    }

    /// What synchronising with a stream waits for. The null stream stands for blocking ones too.
    pub(crate) fn end_of(&self, handle: Handle<Stream>) -> Result<Vec<Mark>> {
        let stream = self.streams.get(handle)?;
        Ok(match stream.info.role {
            Role::Null => self.ends(|other| stream.info.takes_turns_with(other)),
            _ => stream.end().into_iter().collect(),
        })
    }

    /// The last queued free of each stream.
    pub(crate) fn last_frees(&self) -> Vec<Mark> {
        let last = |stream: &Stream| {
            stream.tasks.iter().rfind(|task| matches!(task.work, Work::Free(_))).map(|it| it.mark)
        };
        self.streams.iter().filter_map(|(_, stream)| last(stream)).collect()
    }

    pub(crate) fn queued(&self) -> impl Iterator<Item = &Work> {
        self.streams.iter().flat_map(|(_, stream)| &stream.tasks).map(|task| &task.work)
    }

    pub(crate) fn backlog(&self, stream: Handle<Stream>) -> usize {
        self.streams.get(stream).map_or(0, |stream| stream.backlog)
    }

    /// A stream is destroyed only once it is empty, so all its marks are then reached.
    pub(crate) fn reached(&self, mark: Mark) -> bool {
        self.streams.get(mark.stream).ok().is_none_or(|stream| stream.finished >= mark.ticket)
    }

    /// Takes a task that `goals` depend on and that can run now. The taker must `finish` it.
    /// A stream's callbacks go only to its `worker`.
    pub(crate) fn take(
        &mut self,
        goals: &[Mark],
        worker: Option<Handle<Stream>>,
    ) -> Option<(Mark, Work)> {
        let stream = self.streams.get_mut(self.choose(goals, worker)?).ok()?;
        let task = stream.tasks.pop_front()?;
        stream.busy = true;
        stream.backlog -= task.work.weight();
        Some((task.mark, task.work))
    }

    fn choose(&self, goals: &[Mark], worker: Option<Handle<Stream>>) -> Option<Handle<Stream>> {
        let (mut goals, mut seen, mut runnable) = (goals.to_vec(), Vec::new(), Vec::new());
        while let Some(goal) = goals.pop() {
            if self.reached(goal) || seen.contains(&goal.stream) {
                continue;
            }
            seen.push(goal.stream);
            let idle = self.streams.get(goal.stream).ok().filter(|stream| !stream.busy);
            let Some(task) = idle.and_then(|stream| stream.tasks.front()) else { continue };
            if !task.after.iter().all(|&mark| self.reached(mark)) {
                goals.extend(&task.after);
            } else if !matches!(task.work, Work::Callback(_)) || worker == Some(goal.stream) {
                runnable.push(task);
            }
        }
        let urgency = |task: &&Task| (matches!(task.work, Work::Free(_)), task.mark.ticket);
        runnable.into_iter().max_by_key(urgency).map(|task| task.mark.stream)
    }

    pub(crate) fn finish(&mut self, mark: Mark) {
        if let Ok(stream) = self.streams.get_mut(mark.stream) {
            stream.busy = false;
            stream.finished = mark.ticket;
        }
    }
}

impl Stream {
    /// Its last task, unless that has finished.
    pub(crate) fn end(&self) -> Option<Mark> {
        self.last.filter(|last| last.ticket > self.finished)
    }
}
