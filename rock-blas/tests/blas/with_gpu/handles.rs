//! A handle among streams, threads, devices and graphs, and its workspace.

use ndarray::{Array2, array};
use rock_blas::{Batched, Blas, ErrorKind, Matrix, Side, Triangle, Vector};
use rock_hip::Device;

use crate::case::stream;
use rock_harness::child;

const CAPTURING: ErrorKind = ErrorKind::Capturing;

#[test]
#[ignore = "needs a device"]
fn a_handle_moves_between_threads_and_keeps_to_its_stream() {
    let blas = Blas::new(&stream()).unwrap();
    let mut x = Vector::upload(&stream(), &[3.0f32, 4.0]).unwrap();
    let mut own = Vector::<f32>::zeros(blas.stream(), 1).unwrap();
    let errors = [
        blas.nrm2(&x).map(drop),
        blas.scal(x.slice(..1).unwrap(), &mut own),
        blas.nrm2_into(&own, x.view_mut().slice(..1).unwrap()),
    ];
    assert_eq!(errors.map(|result| result.unwrap_err().kind()), [ErrorKind::WrongStream; 3]);
    x.move_to(blas.stream()).unwrap();
    assert_eq!(std::thread::spawn(move || blas.nrm2(&x).unwrap()).join().unwrap(), 5.0);
}

#[test]
#[ignore = "needs the emulator"]
fn a_call_runs_on_its_own_device_and_leaves_the_current_one() {
    let twice = format!("{0},{0}", Device::best().unwrap().arch());
    child::run(&[("ROCK_EMULATE", twice.as_ref())], || {
        let second = Device::list().unwrap()[1];
        let blas = Blas::new(&second.stream().unwrap()).unwrap();
        let x = Vector::upload(blas.stream(), &[3.0f32, 4.0]).unwrap();
        assert_eq!(blas.nrm2(&x).unwrap(), 5.0);
        drop(blas);
        let mut current = -1;
        // SAFETY: the pointer is to a live integer.
        let _ = unsafe { rock_hip_sys::hipGetDevice(&mut current).unwrap() };
        assert_eq!(current, 0);
    });
}

#[test]
#[ignore = "needs the emulator"]
fn a_rocblas_without_code_for_the_device_fails_every_time() {
    child::run(&[("ROCK_EMULATE", "gfx1011".as_ref())], || {
        let blas = Blas::new(&stream()).unwrap();
        let mut x = Vector::upload(blas.stream(), &[3.0f32, 4.0]).unwrap();
        for _ in 0..3 {
            let error = blas.scal(2.0, &mut x).unwrap_err();
            assert!(error.to_string().contains("has code for the device"), "{error}");
        }
    });
}

#[test]
#[ignore = "needs a device"]
fn the_workspace_grows_to_what_a_routine_asks() {
    let blas = Blas::new(&stream()).unwrap();
    let size = || {
        let mut size = 0;
        // SAFETY: the call only writes the integer.
        let read =
            |handle| unsafe { rock_blas_sys::rocblas_get_device_memory_size(handle, &mut size) };
        // SAFETY: as above.
        unsafe { blas.with_handle("size", read).unwrap() };
        size
    };
    // Each item's result passes through the workspace.
    let (before, x) = (size(), Vector::upload(blas.stream(), &[3.0f64]).unwrap().into_buffer());
    let many = rock_blas::VectorRef::from_slice(&x, Batched(before / 15), 1, 1, 0).unwrap();
    assert_eq!(blas.dot(many, many).unwrap(), vec![9.0; before / 15]);
    assert!(size() > before);
}

#[test]
#[ignore = "needs a device"]
fn a_graph_runs_only_when_replayed_and_outlives_its_handle() {
    let stream = stream();
    let blas = Blas::new(&stream).unwrap();
    let a = Matrix::upload(&stream, &array![[2.0f32, 0.0], [1.0, 1.0]]).unwrap();
    // Long enough for the sum to need a workspace.
    let ones = Vector::upload(&stream, &vec![1.0f32; 3000]).unwrap();
    let mut sum = Vector::zeros(&stream, 1).unwrap();
    let mut x = Vector::upload(&stream, &[1.0f32, 2.0]).unwrap();

    let (graph, product) = stream
        .capture_with(|| {
            blas.asum_into(&ones, &mut sum).unwrap();
            blas.scal(&sum, &mut x).unwrap();
            blas.matmul(&a, x.as_column().unwrap())
        })
        .unwrap();

    assert_eq!((blas.asum(&x).unwrap(), sum.download().unwrap()), (3.0, array![0.0]));
    drop((blas, a, ones, sum));
    graph.replay().unwrap();
    assert_eq!(product.download().unwrap(), array![[6e3], [9e3]]);
    graph.replay().unwrap();
    assert_eq!(x.download().unwrap(), array![9e6, 18e6]);
}

#[test]
#[ignore = "needs a device"]
fn what_would_wait_for_the_host_is_refused_during_capture() {
    let stream = stream();
    let blas = Blas::new(&stream).unwrap();
    let a = Matrix::upload(&stream, &Array2::<f32>::eye(1)).unwrap();
    let (x, mut b) = (a.col(0).unwrap(), Matrix::identity(&stream, 1).unwrap());
    stream
        .capture(|| {
            let results = [
                blas.dot(x, x).map(drop),
                blas.nrm2(x).map(drop),
                blas.iamax(x).map(drop),
                blas.gemv(x, &a, x, 0.0, b.view_mut().col(0).unwrap()),
                blas.symm(Side::Left, Triangle::Lower, x, &a, &a, x, &mut b),
                Blas::new(&stream).map(drop),
            ];
            assert_eq!(results.map(|result| result.unwrap_err().kind()), [CAPTURING; 6]);
            blas.scal(2.0, b.view_mut().diagonal()).unwrap();
            Ok(())
        })
        .unwrap()
        .replay()
        .unwrap();
    assert_eq!(b.download().unwrap(), array![[2.0]]);
}
