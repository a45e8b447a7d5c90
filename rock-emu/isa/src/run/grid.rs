//! Spreads a dispatch's workgroups over threads.
//!
//! Workgroups start in order, as on hardware, so one may wait for an earlier one. When all of a
//! thread's workgroups spin, it takes on another, so one may wait for a later one too.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use rock_emu_timing::{Profile, Recorder, sampled_workgroups};

use super::dispatch::Dispatch;
use super::workgroup::{Progress, Workgroup};
use crate::machine::barriers::GridBarriers;
use crate::machine::memory::{Context, Watch};
use crate::{Error, Modelled, Statistics, float_mode};

/// A dispatch that ends sooner than this is not worth a second thread.
const SOLO: Duration = Duration::from_micros(200);
/// How long a kernel may do nothing but watch global memory, which the host might yet write.
const PATIENCE: Duration = Duration::from_secs(5);
/// How many workgroups one thread keeps at once, unless the launch is cooperative.
const MAX_RESIDENT: usize = 64;

#[derive(Debug)]
struct Grid<'a> {
    dispatch: &'a Dispatch<'a>,
    total: u64,
    next: AtomicU64,
    /// Threads that have work and are not known to spin.
    busy: AtomicUsize,
    barriers: GridBarriers,
    failure: OnceLock<Error>,
    statistics: Mutex<Statistics>,
    /// The workgroups that the timing model follows, and the recorders of those that have ended.
    samples: Vec<u64>,
    recorded: Mutex<BTreeMap<u64, Recorder>>,
}

pub(crate) fn run(dispatch: &Dispatch<'_>) -> Result<Statistics, Error> {
    float_mode::with_default(|| spread(dispatch))
}

fn spread(dispatch: &Dispatch<'_>) -> Result<Statistics, Error> {
    let (launch, all) = (dispatch.launch, dispatch.launch.workgroups());
    let samples = launch.card.map_or(Vec::new(), |_| sampled_workgroups(all));
    let grid = Grid {
        dispatch,
        total: if launch.only_samples && !samples.is_empty() { samples.len() as u64 } else { all },
        samples,
        recorded: Mutex::default(),
        next: AtomicU64::new(0),
        busy: AtomicUsize::new(0),
        barriers: GridBarriers::default(),
        failure: OnceLock::new(),
        statistics: Mutex::default(),
    };
    let start = Instant::now();
    thread::scope(|scope| {
        let mut alone = true;
        grid.work(&mut || {
            if alone && start.elapsed() > SOLO {
                alone = false;
                let left = grid.total.saturating_sub(grid.next.load(Relaxed));
                for _ in 0..left.min(dispatch.launch.thread_count() as u64 - 1) {
                    // If the system refuses a thread, those that exist do its share.
                    let _ = thread::Builder::new().spawn_scoped(scope, || grid.work(&mut || ()));
                }
            }
        });
    });
    if let Some(error) = grid.failure.into_inner() {
        return Err(error);
    }
    let mut statistics = grid.statistics.into_inner().unwrap_or_else(PoisonError::into_inner);
    if let Some(card) = launch.card {
        let recorders = grid.recorded.into_inner().unwrap_or_else(PoisonError::into_inner);
        let (ledger, resources) =
            (&dispatch.code.ledger, dispatch.resources(launch.extent([0; 3])));
        let recorders = recorders.into_values().collect();
        let profile = Profile::new(dispatch.name, all, resources, recorders, |it| ledger.block(it));
        let estimate = ledger.estimate(&profile, card);
        statistics.modelled = Some(Modelled { card, estimate, profile: Arc::new(profile) });
    }
    Ok(statistics)
}

impl Grid<'_> {
    fn work(&self, between_rounds: &mut dyn FnMut()) {
        let mut context = Context::new(self.dispatch, &self.barriers);
        if let Err(error) = self.run_workgroups(&mut context, between_rounds) {
            let _ = self.failure.set(error);
        }
        self.dispatch.code.ledger.count(&context.block_counts, &mut context.statistics);
        self.statistics.lock().unwrap_or_else(PoisonError::into_inner).merge(&context.statistics);
    }

    /// Starts the next workgroup in `workgroup`'s storage, if there is one left.
    fn admit(&self, workgroup: &mut Workgroup, context: &mut Context<'_>) -> bool {
        let Watch { workgroup: ended, recorder, .. } = std::mem::take(&mut workgroup.observers);
        if let Some(recorder) = recorder {
            self.recorded.lock().unwrap_or_else(PoisonError::into_inner).insert(ended, *recorder);
        }
        let (turn, launch) = (self.next.fetch_add(1, Relaxed), self.dispatch.launch);
        if turn >= self.total {
            return false;
        }
        let index =
            if self.total < launch.workgroups() { self.samples[turn as usize] } else { turn };
        let position = launch.position(index);
        workgroup.start(self.dispatch, context, position);
        workgroup.observers.workgroup = index;
        if let Some(card) = launch.card.filter(|_| self.samples.contains(&index)) {
            let resources = self.dispatch.resources(launch.extent(position));
            workgroup.observers.recorder =
                Some(Box::new(Recorder::new(card, resources, launch.workgroups())));
        }
        true
    }

    fn run_workgroups(
        &self,
        context: &mut Context<'_>,
        between_rounds: &mut dyn FnMut(),
    ) -> Result<(), Error> {
        let cooperative = self.dispatch.launch.is_cooperative();
        let mut resident: Vec<Workgroup> = Vec::new();
        let mut busy = Some(Busy::new(&self.busy));
        let mut last_work = Instant::now();
        while self.failure.get().is_none() {
            let cancelled = self.dispatch.launch.cancelled.as_ref().map(|flag| flag.load(Relaxed));
            if cancelled == Some(true) {
                return Err(Error::Cancelled);
            }
            let has_room = cooperative || resident.len() < MAX_RESIDENT;
            if resident.is_empty() || has_room && (cooperative || busy.is_none()) {
                let mut workgroup = Workgroup::default();
                if self.admit(&mut workgroup, context) {
                    resident.push(workgroup);
                }
            }
            let all_spin = self.round(&mut resident, context)?;
            let Some(first) = resident.first() else { break };
            if !all_spin {
                busy.get_or_insert_with(|| Busy::new(&self.busy));
            } else if busy.take().is_some() || self.busy.load(Relaxed) > 0 {
                last_work = Instant::now();
                thread::yield_now();
            } else if cancelled.is_some() || last_work.elapsed() < PATIENCE {
                thread::sleep(Duration::from_millis(1));
            } else {
                return Err(first.deadlock(self.dispatch));
            }
            between_rounds();
        }
        Ok(())
    }

    /// Advances each workgroup, and replaces those that end. Returns whether all of them spin.
    fn round(
        &self,
        resident: &mut Vec<Workgroup>,
        context: &mut Context<'_>,
    ) -> Result<bool, Error> {
        let (count, mut index, mut spinning) = (resident.len(), 0, 0);
        while let Some(workgroup) = resident.get_mut(index) {
            match workgroup.advance(self.dispatch, context)? {
                Progress::Working => {}
                Progress::Spinning { watches_memory: true } => spinning += 1,
                Progress::Spinning { .. } => return Err(workgroup.deadlock(self.dispatch)),
                Progress::Done if self.admit(workgroup, context) => {}
                Progress::Done => {
                    resident.remove(index);
                    continue;
                }
            }
            index += 1;
        }
        Ok(spinning == count)
    }
}

/// Counts a thread as busy until it is dropped.
struct Busy<'a>(&'a AtomicUsize);

impl<'a> Busy<'a> {
    fn new(count: &'a AtomicUsize) -> Self {
        count.fetch_add(1, Relaxed);
        Self(count)
    }
}

impl Drop for Busy<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Relaxed);
    }
}
