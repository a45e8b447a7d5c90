//! The state of a process's devices, and the loop in which a waiting thread runs queued work.

use std::collections::BTreeMap;
use std::ops::Deref;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use rock_emu_isa::Disassembler;

use crate::capture::{Capture, Mode};
use crate::code::Code;
use crate::error::{Error, Result, Status};
use crate::event::Event;
use crate::graph::{Executable, Graph};
use crate::handle::{Handle, Table};
use crate::hardware::Hardware;
use crate::injection::Injector;
use crate::lock;
use crate::queue::{Mark, Queues, Search, Stream};
use crate::settings::Settings;
use crate::work::Work;

pub(crate) struct Runtime {
    hardware: Hardware,
    code: Mutex<Code>,
    state: Mutex<State>,
    /// Signalled whenever a task finishes.
    progress: Condvar,
    injector: Injector,
}

impl Deref for Runtime {
    type Target = Hardware;

    fn deref(&self) -> &Hardware {
        &self.hardware
    }
}

/// Everything that decides the order of work.
pub(crate) struct State {
    pub(crate) queues: Queues,
    pub(crate) events: Table<Event>,
    pub(crate) captures: Table<Capture>,
    pub(crate) graphs: Table<Graph>,
    pub(crate) executables: Table<Executable>,
    pub(crate) devices: Vec<DeviceState>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct DeviceState {
    /// The first failure of queued work. Every wait returns it until the device is reset.
    pub(crate) fault: Option<Error>,
    /// Kept to be read back, as are the limits: none of them changes how a kernel runs here.
    pub(crate) flags: u32,
    pub(crate) limits: BTreeMap<u32, usize>,
}

/// Who drives the queues, and so what it may run and whether it may sleep.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Driver {
    Waiter,
    /// Gives up where a waiter would sleep.
    Poller,
    Worker(Handle<Stream>),
}

impl Runtime {
    pub(crate) fn new(settings: Settings, disassembler: Disassembler) -> Arc<Self> {
        let count = settings.options.targets.len();
        let state = State {
            queues: Queues::new(),
            events: Table::new(Status::hipErrorInvalidHandle),
            captures: Table::new(Status::hipErrorIllegalState),
            graphs: Table::new(Status::hipErrorInvalidValue),
            executables: Table::new(Status::hipErrorInvalidValue),
            devices: vec![DeviceState::default(); count],
        };
        Arc::new(Self {
            hardware: Hardware::new(settings, disassembler),
            code: Mutex::new(Code::new()),
            state: Mutex::new(state),
            progress: Condvar::new(),
            injector: Injector::default(),
        })
    }

    pub(crate) fn code(&self) -> MutexGuard<'_, Code> {
        lock(&self.code)
    }

    pub(crate) fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }

    /// Checks a device's number.
    pub(crate) fn ordinal(&self, device: i32) -> Result<usize> {
        let ordinal = usize::try_from(device).ok().filter(|&device| device < self.devices.len());
        Ok(ordinal.ok_or(Status::hipErrorInvalidDevice)?)
    }

    /// Fails if the device has faulted. The report was printed when it happened.
    pub(crate) fn health(&self, device: usize) -> Result {
        self.state().devices[device].fault.as_ref().map_or(Ok(()), |it| Err(it.status.into()))
    }

    pub(crate) fn wait(&self, goals: &[Mark]) {
        self.drive(goals, Driver::Waiter);
    }

    /// Waits, and then tells of any fault of `device`.
    pub(crate) fn finish(&self, device: usize, goals: &[Mark]) -> Result {
        self.wait(goals);
        self.health(device)
    }

    /// As `finish`, but it fails rather than wait for another thread.
    pub(crate) fn poll(&self, device: usize, goals: &[Mark]) -> Result {
        let is_ready = self.drive(goals, Driver::Poller);
        self.health(device)?;
        crate::error::ensure(is_ready, Status::hipErrorNotReady)
    }

    /// Finishes all that is queued on a device.
    pub(crate) fn drain(&self, device: usize) -> Result {
        let goals = self.state().queues.ends(|stream| stream.device == device);
        self.finish(device, &goals)
    }

    /// The life of a worker thread: it drives its stream until no callback is left on it.
    pub(crate) fn serve(&self, handle: Handle<Stream>) {
        let mut reached = None;
        loop {
            let mut state = self.state();
            let Ok(stream) = state.queues.streams.get_mut(handle) else { return };
            let Some(goal) = stream.last_callback.filter(|&goal| Some(goal) != reached) else {
                stream.last_callback = None;
                return;
            };
            drop(state);
            self.drive(&[goal], Driver::Worker(handle));
            reached = Some(goal);
        }
    }

    /// Runs what `goals` depend on, and returns whether they were reached.
    fn drive(&self, goals: &[Mark], driver: Driver) -> bool {
        let worker = if let Driver::Worker(stream) = driver { Some(stream) } else { None };
        let (mut state, mut search) = (self.state(), Search::new(goals, worker));
        while !search.is_over(&state.queues) {
            state = match search.take(&mut state.queues) {
                Some((mark, work)) => self.run(state, mark, work),
                None if driver == Driver::Poller => return false,
                None => self.progress.wait(state).unwrap_or_else(PoisonError::into_inner),
            };
        }
        true
    }

    fn run(&self, state: MutexGuard<'_, State>, mark: Mark, work: Work) -> MutexGuard<'_, State> {
        let fault = state.devices[mark.device].fault.as_ref().map(|fault| fault.status);
        drop(state);
        // A stream that stayed busy after a panic would hang all its waiters.
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| match fault {
            None if !self.settings.faults.is_empty() => self.injector.run(self, mark.stream, work),
            _ => work.run(self, fault),
        }));
        let outcome = outcome.unwrap_or(Err(Status::hipErrorUnknown.into()));
        let mut state = self.state();
        if let Err(error) = outcome {
            error.print();
            state.devices[mark.device].fault.get_or_insert(error);
        }
        state.queues.finish(mark);
        self.progress.notify_all();
        state
    }

    /// What there is to say when the program ends.
    pub(crate) fn epilogue(&self) -> Vec<String> {
        let mut messages: Vec<_> = lock(&self.statistics).reports().collect();
        if let Some(card) = self.settings.options.card {
            messages
                .push(format!("the times of events are modelled for {}, not measured", card.name));
        }
        if self.settings.options.only_samples {
            messages.push("ROCK_EMU_SAMPLE is set, so most results were not computed".to_owned());
        }
        if !self.settings.faults.is_empty() {
            messages.push("ROCK_EMU_FAULT is set, so results may be wrong on purpose".to_owned());
        }
        let state = self.state();
        let mut unrun = state.queues.queued().filter_map(|work| match work {
            Work::Kernel(dispatch) => Some(dispatch.name()),
            _ => None,
        });
        if let Some(first) = unrun.next() {
            let count = 1 + unrun.count();
            messages.push(format!(
                "{count} launch(es) never ran because nothing waited for them, such as {first}; \
                 synchronise before the program ends"
            ));
        }
        messages
    }
}

/// What HIP keeps for each thread.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Thread {
    pub(crate) number: u64,
    pub(crate) device: usize,
    pub(crate) capture_mode: Mode,
    /// Within a `_spt` call, where the null handle means the thread's own default stream.
    pub(crate) prefers_own_stream: bool,
}

impl Thread {
    pub(crate) fn new() -> Self {
        static THREADS: AtomicU64 = AtomicU64::new(0);
        let number = THREADS.fetch_add(1, Ordering::Relaxed);
        Self { number, device: 0, capture_mode: Mode::Global, prefers_own_stream: false }
    }
}

/// One thread's way into a runtime that has at least one device.
pub(crate) struct Caller<'a> {
    pub(crate) runtime: &'a Arc<Runtime>,
    pub(crate) thread: Thread,
}

impl Caller<'_> {
    /// The current device.
    pub(crate) fn device(&self) -> usize {
        self.thread.device
    }

    pub(crate) fn synchronize_device(&self) -> Result {
        self.forbid_in_any_capture(Status::hipErrorStreamCaptureUnsupported)?;
        self.runtime.drain(self.device())
    }

    /// Frees the device's memory and streams, and forgets its fault.
    pub(crate) fn reset_device(&self, device: usize) {
        // A fault is what a reset is for.
        let _ = self.runtime.drain(device);
        self.runtime.clear(device);
        let mut state = self.runtime.state();
        let survives = |stream: &Stream| stream.info.device != device || stream.end().is_some();
        state.queues.streams.retain(survives);
        state.devices[device] = DeviceState::default();
    }
}
