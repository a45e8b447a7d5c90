//! What a plan checks, keeps and leaves alone.

use std::thread;

use ndarray::{Array, s};
use rock_fft::{Complex32, Complex64, ErrorKind, InPlacePlan, Plan, Transform};
use rock_hip::Buffer;

use super::case::reference;
use crate::stream;

const ONE: Complex32 = Complex32::ONE;

/// The transform of ones is their number, and then zeros.
#[track_caller]
fn assert_is_spectrum_of_ones(spectrum: &[Complex32], len: usize) {
    let want = |at| if at == 0 { len as f32 } else { 0.0 };
    let is_near = |(at, got): (_, &Complex32)| (got - want(at)).norm() < 1e-5 * len as f32;
    assert!(spectrum.iter().enumerate().all(is_near), "{spectrum:?}");
}

#[test]
#[ignore = "needs rocFFT"]
fn a_short_or_foreign_buffer_is_refused_and_nothing_is_written() {
    let stream = stream();
    let plan = Plan::rfft(&stream, 64).unwrap();
    let signal = Buffer::upload(&stream, &[1.0f32; 65]).unwrap();
    let mut spectrum = Buffer::upload(&stream, &[ONE; 35]).unwrap();
    let foreign = Buffer::zeroed(&crate::stream(), 64).unwrap();
    let in_place = InPlacePlan::rfft(&stream, 64).unwrap();
    let errors = [
        plan.execute(&signal, spectrum.slice_mut(..32).unwrap()),
        plan.execute(signal.slice(..63).unwrap(), &mut spectrum),
        in_place.execute(spectrum.slice_mut(..32).unwrap()),
        plan.execute(&foreign, &mut spectrum),
    ];
    let [output, input, buffer, foreign] = errors.map(Result::unwrap_err);
    for (error, text) in [
        (output, "the output has 32 elements, and the rfft of shape [64] needs 33"),
        (input, "the input has 63 elements"),
        (buffer, "the buffer has 32 elements"),
    ] {
        assert!(error.kind() == ErrorKind::Shape && error.to_string().starts_with(text), "{error}");
    }
    assert_eq!(foreign.kind(), ErrorKind::WrongStream);
    assert_eq!(spectrum.download().unwrap(), [ONE; 35]);

    // Parts of buffers serve, wherever they begin, and what lies around them is left alone.
    plan.execute(signal.slice(1..).unwrap(), spectrum.slice_mut(1..).unwrap()).unwrap();
    let got = spectrum.download().unwrap();
    assert_is_spectrum_of_ones(&got[1..34], 64);
    assert_eq!([got[0], got[34]], [ONE; 2]);
}

#[test]
#[ignore = "needs rocFFT"]
fn arrays_of_any_order_go_in_and_come_out() {
    let stream = stream();
    let whole = Array::from_shape_fn((64, 6), |(i, j)| ((i * i + 7 * j) % 11) as f32);
    let rows = whole.slice(s![..;-1, ..;2]).reversed_axes();
    let transform = Transform::new([64]).batch(3);
    let spectrum = Plan::rfft(&stream, &transform).unwrap().apply(&rows).unwrap();
    let want = reference(&rows.mapv(|it| Complex64::from(f64::from(it))).into_dyn());
    assert_eq!(spectrum.dim(), (3, 33));
    for ((row, at), got) in spectrum.indexed_iter() {
        assert!((Complex64::new(got.re.into(), got.im.into()) - want[[row, at]]).norm() < 1e-3);
    }
    let back = Plan::irfft(&stream, &transform).unwrap().apply(&spectrum).unwrap();
    assert!((back - rows).iter().all(|error| error.abs() < 1e-4));
}

#[test]
#[ignore = "needs rocFFT"]
fn a_graph_outlives_the_plans_that_it_recorded() {
    // Both need a workspace, and the second a copy of its input.
    let stream = stream();
    let (forward, back) = (Plan::rfft(&stream, 101).unwrap(), Plan::irfft(&stream, 101).unwrap());
    let [mut signal, mut result] = [(); 2].map(|()| Buffer::<f32>::zeroed(&stream, 101).unwrap());
    let mut spectrum = Buffer::zeroed(&stream, 51).unwrap();

    let graph = stream
        .capture(|| {
            forward.execute(&signal, &mut spectrum).unwrap();
            back.execute(&spectrum, &mut result).unwrap();
            drop(forward);
            Ok(())
        })
        .unwrap();
    drop(back);

    signal.copy_from_host(&[1.0; 101]).unwrap();
    graph.replay().unwrap();
    drop(graph);
    assert_is_spectrum_of_ones(&spectrum.download().unwrap(), 101);
    assert!(result.download().unwrap().iter().all(|value| (value - 1.0).abs() < 1e-5));
}

#[test]
#[ignore = "needs rocFFT"]
fn plans_are_made_on_several_threads_and_dropped_on_another_with_their_work_queued() {
    let queue = || {
        let stream = stream();
        let plan = Plan::fft(&stream, 101).unwrap();
        let mut spectrum = Buffer::zeroed(&stream, 101).unwrap();
        plan.execute(&Buffer::upload(&stream, &[ONE; 101]).unwrap(), &mut spectrum).unwrap();
        (plan, spectrum)
    };
    for worker in [(); 3].map(|()| thread::spawn(queue)) {
        let (plan, spectrum) = worker.join().unwrap();
        drop(plan);
        assert_is_spectrum_of_ones(&spectrum.download().unwrap(), 101);
    }
}
