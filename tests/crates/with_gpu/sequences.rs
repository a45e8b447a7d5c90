//! Seeded random calls of rock-blas, rock-solver and rock-miopen, compared with the same steps on
//! the host.
//!
//! All tasks share one stream and its handles. Several share each thread, and yield between calls.
//! A conversion may run any other call, and another thread replays graphs all the while.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::{mem, thread};

use fastrand::Rng;
use ndarray::Array2;
use rock_blas::{Blas, Matrix, Order, Scalar};
use rock_hip::{ErrorKind, Graph, Result, Stream};
use rock_miopen::{Activation, Layout, Plan, Shape, TensorRef};
use rock_solver::{Lu, Solver};

const N: usize = 3;

type Host = Array2<f32>;

struct World {
    stream: Stream,
    blas: Blas,
    solver: Solver,
    relu: Plan<f32, Activation>,
    /// Of a cyclic permutation, so that every result is exact.
    lu: Lu<f32>,
    /// Graphs that write only memory which nothing else reads.
    orphans: Mutex<Vec<Graph>>,
}

#[derive(Clone, Copy, Debug)]
enum Step {
    Transpose,
    Permute,
    Solve,
    Relu,
    Negate,
}

/// A caller's conversion, which does something else first.
struct Hostile<'a, T>(T, &'a dyn Fn());

impl From<Hostile<'_, f32>> for Scalar<'_, f32> {
    fn from(Hostile(value, meddle): Hostile<'_, f32>) -> Self {
        meddle();
        value.into()
    }
}

impl<'a> From<Hostile<'_, &'a Matrix<f32>>> for TensorRef<'a, f32> {
    fn from(Hostile(matrix, meddle): Hostile<'_, &'a Matrix<f32>>) -> Self {
        meddle();
        matrix.into()
    }
}

fn cycle() -> Host {
    Host::from_shape_fn((N, N), |(i, j)| f32::from(j == (i + 1) % N))
}

impl Step {
    fn any(rng: &mut Rng) -> Self {
        [Self::Transpose, Self::Permute, Self::Solve, Self::Relu, Self::Negate][rng.usize(..5)]
    }

    fn on_host(self, x: &Host) -> Host {
        match self {
            Self::Transpose => x.t().to_owned(),
            Self::Permute => cycle().dot(x),
            Self::Solve => cycle().t().dot(x),
            Self::Relu => x.mapv(|it| it.max(0.0)),
            Self::Negate => -x,
        }
    }
}

impl World {
    fn queue(
        &self,
        step: Step,
        p: &Matrix<f32>,
        x: &Matrix<f32>,
        y: &mut Matrix<f32>,
        meddle: &dyn Fn(),
    ) -> Result<()> {
        match step {
            Step::Transpose => self.blas.copy_matrix(x.t(), y),
            Step::Permute => self.blas.gemm(Hostile(1.0, meddle), p, x, Hostile(0.0, meddle), y),
            Step::Solve => {
                self.blas.copy_matrix(x, &mut *y).and_then(|()| self.lu.solve_in_place(y))
            }
            Step::Relu => self.relu.run(Hostile(x, meddle), y),
            Step::Negate => self.blas.geam(Hostile(-1.0, meddle), x, 0.0, x, y),
        }
    }

    fn matrix(&self, rng: &mut Rng) -> Result<(Matrix<f32>, Host)> {
        let host = Host::from_shape_simple_fn((N, N), || rng.i8(..).into());
        let order = if rng.bool() { Order::RowMajor } else { Order::ColumnMajor };
        Ok((Matrix::upload(&self.stream, &host)?.to_order(order)?, host))
    }

    /// `None` if this thread or another is capturing the stream already.
    fn capture(&self, work: impl FnOnce() -> Result<()>) -> Option<Graph> {
        let refused =
            |error: &rock_hip::Error| assert_eq!(error.kind(), ErrorKind::Capturing, "{error}");
        self.stream.capture(work).inspect_err(refused).ok()
    }

    /// Captures work on memory that is dropped at once, and leaves the graph to be replayed.
    fn meddle(&self, step: Step) {
        let zeros = || Matrix::zeros(&self.stream, N, N);
        let graph = self.capture(|| self.queue(step, &zeros()?, &zeros()?, &mut zeros()?, &|| ()));
        self.orphans.lock().unwrap().extend(graph);
    }

    async fn task(&self, seed: u64) -> Result<()> {
        let rng = Rc::new(RefCell::new(Rng::with_seed(seed)));
        let (meddle, mut rng) =
            (|| self.meddle(Step::any(&mut rng.borrow_mut())), Rng::with_seed(!seed));
        let p = Matrix::upload(&self.stream, &cycle())?;
        let (mut x, mut model) = self.matrix(&mut rng)?;
        for _ in 0..25 {
            let (step, (mut y, before)) = (Step::any(&mut rng), self.matrix(&mut rng)?);
            let mut work = || self.queue(step, &p, &x, &mut y, &meddle);
            let graph = if rng.bool() { self.capture(&mut work) } else { None };
            match &graph {
                Some(graph) => {
                    assert_eq!(y.download()?, before, "seed {seed}: {step:?} ran while recorded");
                    tokio::task::yield_now().await;
                    graph.replay()?;
                }
                None => work()?,
            }
            model = step.on_host(&model);
            if rng.u8(..3) == 0 {
                // The solve may reuse `y`, but not while the graph can write it.
                (y, model) = (self.lu.solve(y)?, Step::Solve.on_host(&model));
                self.orphans.lock().unwrap().extend(graph);
            } else if rng.u8(..4) == 0 {
                mem::forget(graph);
            }
            tokio::task::yield_now().await;
            assert_eq!(y.download()?, model, "seed {seed}: {step:?}");
            if rng.u8(..6) == 0 {
                assert_eq!(self.solver.determinant(&p)?, 1.0);
                (y, model) = self.matrix(&mut rng)?;
            }
            x = y;
        }
        Ok(())
    }
}

#[test]
#[ignore = "needs a GPU"]
fn no_sequence_of_safe_calls_faults_or_miscomputes() -> Result<()> {
    let stream = super::stream();
    let (blas, solver) = (Blas::new(&stream)?, Solver::new(&stream)?);
    let relu = Plan::new(&stream, Activation::Relu, Shape::new([N, N, 1, 1], Layout::Nchw))?;
    let lu = solver.lu(Matrix::upload(&stream, &cycle())?)?;
    let world = &World { stream, blas, solver, relu, lu, orphans: Mutex::default() };
    let is_done = AtomicBool::new(false);
    thread::scope(|scope| {
        scope.spawn(|| {
            let mut rng = Rng::with_seed(0);
            while !is_done.load(Ordering::Relaxed) {
                let mut orphans = world.orphans.lock().unwrap();
                rng.choice(&*orphans).inspect(|graph| graph.replay().unwrap());
                let dropped = (orphans.len() > 8).then(|| orphans.remove(0));
                drop(orphans);
                drop(dropped);
                world.stream.device().synchronize().unwrap();
                thread::sleep(std::time::Duration::from_micros(200));
            }
        });
        let run = |seed: u64| {
            let tasks = async {
                tokio::try_join!(world.task(seed), world.task(seed + 1), world.task(seed + 2))
            };
            tokio::runtime::Builder::new_current_thread().build().unwrap().block_on(tasks)
        };
        let ends = [1, 4, 7].map(|seed| scope.spawn(move || run(seed))).map(|it| it.join());
        is_done.store(true, Ordering::Relaxed);
        ends.into_iter().try_for_each(|end| end.unwrap().map(drop))
    })
}
