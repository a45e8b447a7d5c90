//! A graph corrupts nothing that it was not given.

use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use ndarray::array;
use rock_blas::{Blas, Matrix, Vector};
use rock_hip::{Buffer, Result};
use rock_kernels::{Engine, Op, Shape};
use rock_miopen::{Activation, Layout, Plan};
use rock_solver::Solver;

use super::stream;

#[test]
#[ignore = "needs a GPU"]
fn a_factorisation_does_not_take_over_a_matrix_that_a_graph_writes() -> Result<()> {
    let stream = stream();
    let (blas, solver) = (Blas::new(&stream)?, Solver::new(&stream)?);
    let (four, mut a) = (Matrix::upload(&stream, &array![[4f32]])?, Matrix::zeros(&stream, 1, 1)?);
    let graph = stream.capture(|| blas.copy_matrix(&four, &mut a))?;
    graph.replay()?;
    let cholesky = solver.cholesky(a)?;
    graph.replay()?;
    assert_eq!(cholesky.solve(&Vector::upload(&stream, &[4f32])?)?.download()?, array![1.0]);
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn a_replay_on_another_thread_does_not_share_a_split_products_workspace() -> Result<()> {
    let (stream, k) = (stream(), 1 << 13);
    let (engine, shape) = (Engine::new(&stream)?, Shape::new(Op::Transpose, Op::None, 2, 2, k));
    let [ones, twos] =
        [1.0, 2.0].map(|value| Buffer::upload(&stream, &vec![value; 2 * k]).unwrap());
    let [mut live, mut recorded] = [(); 2].map(|()| Buffer::zeroed(&stream, 4).unwrap());
    let graph = stream.capture(|| engine.sgemm(&shape, 1.0, &twos, &twos, 0.0, &mut recorded))?;
    let is_done = AtomicBool::new(false);
    let results = thread::scope(|scope| {
        scope.spawn(|| {
            while !is_done.load(Ordering::Relaxed) {
                (0..4).try_for_each(|_| graph.replay()).and(stream.synchronize()).unwrap();
            }
        });
        let product =
            |_| engine.sgemm(&shape, 1.0, &ones, &ones, 0.0, &mut live).and(live.download());
        let results = (0..200).map(product).collect::<Result<Vec<_>>>();
        is_done.store(true, Ordering::Relaxed);
        results
    })?;
    assert!(results.iter().all(|result| *result == [k as f32; 4]));
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn other_threads_make_handles_and_plans_during_a_capture() -> Result<()> {
    let stream = stream();
    let (blas, mut x) = (Blas::new(&stream)?, Vector::upload(&stream, &[1f32])?);
    let elsewhere = || {
        let shape = rock_miopen::Shape::new([1; 4], Layout::Nchw);
        Plan::<f32, _>::new(&stream, Activation::Relu, shape)?;
        Solver::new(&stream)?;
        stream.device().synchronize()
    };
    let graph = stream.capture(|| {
        blas.scal(2.0, &mut x)?;
        thread::scope(|scope| scope.spawn(elsewhere).join().unwrap())?;
        blas.scal(3.0, &mut x)
    })?;
    graph.replay()?;
    assert_eq!(x.download()?, array![6.0]);
    Ok(())
}
