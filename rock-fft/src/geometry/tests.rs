//! Every argument check, with no device or library.

use std::collections::HashSet;

use super::*;

const KINDS: [Kind; 4] = [Kind::Fft, Kind::Ifft, Kind::Rfft, Kind::Irfft];

#[track_caller]
fn assert_refused<T: fmt::Debug>(result: Result<T>, kind: ErrorKind, text: &str) {
    let error = result.unwrap_err();
    assert!(error.kind() == kind && error.to_string().contains(text), "{error:?}");
}

/// The offset of each element of a side.
fn offsets(side: &Side) -> Vec<usize> {
    side.shape.iter().zip(&side.strides).fold(vec![0], |starts, (&len, &stride)| {
        starts.iter().flat_map(|start| (0..len).map(move |at| start + at * stride)).collect()
    })
}

#[test]
fn a_zero_length_a_wrong_rank_and_a_huge_size_are_refused_by_every_kind_of_plan() {
    for (kind, is_in_place) in KINDS.into_iter().flat_map(|kind| [(kind, false), (kind, true)]) {
        let plan = |transform: Transform| Geometry::new(&transform, kind, is_in_place);
        for empty in [0.into(), [4, 0].into(), [0, 4, 4].into(), Transform::new([4]).batch(0)] {
            assert_refused(plan(empty), ErrorKind::Shape, "a length is zero");
        }
        assert_refused(plan([].into()), ErrorKind::Shape, "one to three axes");
        assert_refused(plan([2; 4].into()), ErrorKind::Shape, "one to three axes");
        for huge in [
            usize::MAX.into(),
            [1 << 32, 1 << 32].into(),
            Transform::new([1 << 16]).batch(1 << 16),
            Transform::new([2, 2]).signal_layout([usize::MAX - 1, 1], 0),
        ] {
            assert_refused(plan(huge), ErrorKind::TooLarge, "rocFFT can index");
        }
    }
}

#[test]
fn a_buffer_too_small_for_a_real_transform_is_told_why() {
    let transform = Transform::new([4, 6]).batch(2);
    let apart = Geometry::new(&transform, Kind::Rfft, false).unwrap();
    assert_eq!((apart.input().len, apart.output().len), (48, 32));
    apart.check_len("output", 32, apart.output().len).unwrap();
    assert_refused(
        apart.check_len("output", 24, apart.output().len),
        ErrorKind::Shape,
        "the output has 24 elements, and the rfft of shape [4, 6] in a batch of 2 needs 32; \
         6 real values have a spectrum of 4 complex ones",
    );
    let in_place = Geometry::new(&transform, Kind::Irfft, true).unwrap();
    assert_eq!(in_place.signal.strides, [32, 8, 1]);
    assert_refused(
        in_place.check_len("buffer", 48, in_place.reals_in_place()),
        ErrorKind::Shape,
        "needs 64; in place, a row of 6 real values takes 8",
    );
}

#[test]
fn layouts_that_rocfft_would_miscompute_are_refused() {
    let rows = || Transform::new([8]).batch(3);
    let apart = |transform, kind| Geometry::new(&transform, kind, false);
    let in_place = |transform, kind| Geometry::new(&transform, kind, true);
    for (strides, distance) in [([1], 7), ([0], 8), ([2], 1), ([1], 0)] {
        let overlapping = rows().spectrum_layout(strides, distance);
        assert_refused(apart(overlapping, Kind::Fft), ErrorKind::Shape, "spectrum's axes overlap");
    }
    let two_strides = rows().signal_layout([8, 1], 64);
    assert_refused(apart(two_strides, Kind::Fft), ErrorKind::Shape, "a stride for each axis");

    let odd = || rows().signal_layout([1], 11);
    let on_stock = |kind| apart(odd(), kind).and_then(|it| it.check_paired_rows().map(|()| it));
    on_stock(Kind::Fft).unwrap();
    assert_refused(on_stock(Kind::Rfft), ErrorKind::Unsupported, "an even number");
    assert_refused(on_stock(Kind::Irfft), ErrorKind::Unsupported, "an even number");
    assert_refused(in_place(odd(), Kind::Rfft), ErrorKind::Shape, "where its result does");

    let transposing = rows().signal_layout([1], 8).spectrum_layout([3], 1);
    assert_refused(in_place(transposing, Kind::Fft), ErrorKind::Shape, "where its result does");
    let unpadded = rows().signal_layout([1], 8);
    assert_refused(in_place(unpadded, Kind::Rfft), ErrorKind::Shape, "in place's axes overlap");
    let spread = rows().spectrum_layout([2], 10);
    assert_refused(in_place(spread, Kind::Rfft), ErrorKind::Unsupported, "a stride of 1");
}

#[test]
fn an_array_must_end_in_the_plans_shape_and_begin_with_its_batch() {
    let plan = Geometry::new(&Transform::new([7]).batch(6), Kind::Irfft, false).unwrap();
    assert_eq!(plan.result_shape(&[2, 3, 4]).unwrap(), [2, 3, 7]);
    for wrong in [&[6, 7][..], &[4], &[24], &[4, 6], &[]] {
        assert_refused(plan.result_shape(wrong), ErrorKind::Shape, "takes 6 of [4]");
    }
    let strided = Geometry::new(&Transform::new([4]).signal_layout([2], 0), Kind::Fft, false);
    assert_refused(strided.unwrap().result_shape(&[4]), ErrorKind::Unsupported, "takes buffers");
}

#[test]
fn an_accepted_layout_keeps_its_elements_apart_inside_its_buffer_and_where_they_were_asked_for() {
    let (mut random, mut accepted) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..20_000 {
        let shape: Vec<_> = (0..random.usize(1..=3)).map(|_| random.usize(1..=4)).collect();
        let mut transform = Transform::new(&shape).batch(random.usize(1..=3));
        let mut layout = || {
            let choices = [0, 1, 1, 2, 3, 4, 6, 9, 12, 24, 48, 96];
            let is_given = random.bool();
            is_given.then(|| (0..=shape.len()).map(|_| random.choice(choices).unwrap()).collect())
        };
        (transform.signal, transform.spectrum) = (layout(), layout());
        let (kind, is_in_place) = (random.choice(KINDS).unwrap(), random.bool());
        let Ok(geometry) = Geometry::new(&transform, kind, is_in_place) else { continue };
        accepted += 1;
        let (signal, spectrum) = (&geometry.signal, &geometry.spectrum);
        for (side, asked) in [(signal, &transform.signal), (spectrum, &transform.spectrum)] {
            let all = offsets(side);
            assert_eq!(all.iter().collect::<HashSet<_>>().len(), all.len(), "{geometry:?}");
            assert!(all.iter().all(|&offset| offset < side.len), "{geometry:?}");
            if let Some(strides) = asked.clone() {
                assert_eq!(all, offsets(&Side { strides, ..side.clone() }), "{transform:?}");
            }
        }
    }
    assert!(accepted > 5_000, "{accepted}");
}
