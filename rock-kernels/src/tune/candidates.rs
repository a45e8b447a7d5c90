//! The planner, opened up for benchmarks: each schedule that it weighs, ready to be timed.

use std::num::NonZero;
use std::sync::Mutex;
use std::{fmt, thread};

use rock_hip::{Buffer, Stream};

use crate::catalog::Table;
use crate::launch::Call;
use crate::loaded::Loaded;
use crate::schedule::Schedule;
use crate::{DataType, Gemm, Result, workspace};

/// Plans as an [`Engine`](crate::Engine) does.
#[derive(Debug)]
pub struct Planner {
    workspace: Buffer<u8>,
    without: Vec<String>,
}

/// One way to compute a product.
#[derive(Clone, Copy, Debug)]
pub struct Candidate {
    call: Call,
    schedule: Schedule,
}

impl Planner {
    /// It leaves out the kernels whose names start with any word in `without`, such as `hopper`.
    pub fn new(stream: &Stream, without: Vec<String>) -> Result<Self> {
        Ok(Self { workspace: Buffer::zeroed(stream, workspace::bytes(stream.device()))?, without })
    }

    fn table(&self, input: DataType) -> Table {
        let mut table = Loaded::of(self.workspace.stream().device(), input).table.clone();
        table.rows.retain(|row| !self.without.iter().any(|it| row.method.name().starts_with(it)));
        table
    }

    /// Compiles every kernel for `inputs`, on all cores.
    pub fn load(&self, inputs: &[DataType]) -> Result<()> {
        let device = self.workspace.stream().device();
        let kernels = inputs.iter().flat_map(|&input| Vec::from_iter(self.table(input).kernels()));
        let queue = Mutex::new(Vec::from_iter(kernels));
        let work = || {
            let next = || queue.lock().ok()?.pop();
            std::iter::from_fn(next)
                .try_for_each(|it| Loaded::of(device, it.input).function(it).map(drop))
        };
        let cores = thread::available_parallelism().map_or(1, NonZero::get);
        thread::scope(|scope| {
            let threads = Vec::from_iter((0..cores).map(|_| scope.spawn(work)));
            threads
                .into_iter()
                .try_for_each(|thread| thread.join().expect("compiling does not panic"))
        })
    }

    /// The schedule that is chosen for `gemm`, then the others that were weighed. No side of the
    /// product may pass 2³⁰.
    pub fn candidates(&self, gemm: &Gemm) -> Result<Vec<Candidate>> {
        let Some(call) = Call::new(gemm)? else { return Ok(Vec::new()) };
        let (problem, table) = (call.problem(), self.table(gemm.types.input()));
        let (units, room) =
            (self.workspace.stream().device().compute_units(), self.workspace.len() as u64);
        let chosen = problem.best_schedule(&table, units, room)?;
        let mut all = vec![chosen];
        problem
            .for_each_plan(&table, units, room, |plan, time| all.push(problem.uncut(plan, time)));
        problem.for_each_cut(&table, units, room, 1.1 * chosen.nanoseconds, |it| all.push(it));
        let mut names = std::collections::HashSet::new();
        all.retain(|schedule| names.insert(schedule.to_string()));
        Ok(all.into_iter().map(|schedule| Candidate { call, schedule }).collect())
    }

    /// Queues one of this planner's candidates.
    ///
    /// # Safety
    ///
    /// That of [`Gemm::queue`], for the product that it computes.
    pub unsafe fn queue(&mut self, candidate: &Candidate) -> Result<()> {
        let (address, stream) = (self.workspace.as_mut_ptr() as u64, self.workspace.stream());
        let loaded = Loaded::of(stream.device(), candidate.schedule.head.kernel.input);
        let schedule = candidate.schedule.try_map(|plan| loaded.load(plan))?;
        // SAFETY: the schedule is the call's, and was made for a workspace of this size.
        unsafe { candidate.call.follow(stream, &schedule, address) }
    }
}

impl Candidate {
    /// What the model expects, without the time that any launch takes.
    pub fn nanoseconds(&self) -> f32 {
        self.schedule.nanoseconds
    }
}

impl fmt::Display for Candidate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.schedule.fmt(f)
    }
}
