//! Every kernel, and both entry points, against double precision on a device.

use std::collections::HashSet;
use std::ptr::null;

use fastrand::Rng;
use rock_hip::{Buffer, Device, Stream};

use super::case::{Case, Layout, OPS};
use crate::catalog::{Along, Kernel, Method, Row};
use crate::launch::Call;
use crate::loaded::Loaded;
use crate::{Engine, Error, Op, Scalar, Shape, sgemm_raw};

fn stream() -> Stream {
    Device::best().unwrap().stream().unwrap()
}

fn check_engine(rng: &mut Rng, engine: &mut Engine, case: &Case) {
    let [in_a, in_b, in_c] = case.placed.map(|placed| placed.start);
    case.check(rng, &engine.stream().clone(), "the engine", |a, b, c| {
        let (a, b) = (a.slice(in_a..).unwrap(), b.slice(in_b..).unwrap());
        let c = c.slice_mut(in_c..).unwrap();
        engine.sgemm(&case.shape(), case.alpha, a, b, case.beta, c).unwrap();
    });
}

/// Checks `case` with `row`'s kernel and with scalars on the device. Returns the kernels that ran.
fn check_row(
    rng: &mut Rng,
    stream: &Stream,
    case: &Case,
    row: &Row,
    mirrored: bool,
    parts: u32,
) -> Vec<Kernel> {
    let scalars = Buffer::upload(stream, &[case.alpha, case.beta]).unwrap();
    let [alpha, beta] = [0, 1].map(|index| Scalar::Device(scalars.as_ptr().wrapping_add(index)));
    let [in_a, in_b, in_c] = case.placed.map(|placed| placed.start);
    let shape = case.shape();
    let room = parts as usize * shape.batch * (shape.m * shape.n).next_multiple_of(4);
    let mut workspace = Buffer::upload(stream, &vec![f32::NAN; room]).unwrap();
    let mut ran = Vec::new();
    let what = format!("{:?}, mirrored: {mirrored}, in {parts} parts", row.method);
    case.check(rng, stream, &what, |a, b, c| {
        let (a, b) = (a.as_ptr().wrapping_add(in_a), b.as_ptr().wrapping_add(in_b));
        let call = Call::new(&shape, alpha, a, b, beta, c.as_mut_ptr().wrapping_add(in_c)).unwrap();
        let problem = call.problem.unwrap();
        let loaded = Loaded::of(stream.device());
        // A vector may have been given a layout that the row does not serve.
        let plan = problem.plan(row, mirrored).map(|plan| plan.split(parts));
        let plan = plan.unwrap_or_else(|| problem.best_plan(loaded.table, 1, 0).unwrap());
        ran.push(plan.kernel);
        ran.extend((plan.parts > 1).then(|| Kernel::gather(plan.parts)));
        // SAFETY: the case lies in its buffers, and the workspace has room for every part.
        unsafe { call.queue_plan(loaded, stream, &plan, workspace.as_mut_ptr() as u64) }.unwrap();
    });
    ran
}

/// Sizes around `row`'s tile, each with a batch count, a layout and a number of parts.
fn trials(rng: &mut Rng, row: &Row) -> Vec<([usize; 3], usize, Layout, u32)> {
    let [m, n, k] = row.method.tile().map(|size| size as usize);
    let mut upto = |most: usize| rng.usize(1..=most);
    if let Method::Packed { .. } = row.method {
        return vec![
            ([8, 8, 8], 70, Layout::Dense, 1),
            ([12, 20, 2 * k + 4], 19, Layout::Aligned, 1),
            ([upto(20), upto(20), upto(30)], upto(50), Layout::Aligned, 1),
            ([upto(20), upto(20), upto(30)], upto(50), Layout::Awkward, 1),
            ([upto(4), upto(4), upto(4)], 300, Layout::Awkward, 1),
            ([600 + upto(600), upto(4), upto(30)], 2, Layout::Aligned, 1),
            ([upto(4), 600 + upto(600), upto(30)], 2, Layout::Awkward, 1),
        ];
    }
    vec![
        // Whole tiles and whole steps; then edges between quads; then edges through them.
        ([m, n, 3 * k], 1, Layout::Dense, 1),
        ([m + 4, n + 8, 2 * k + upto(k - 1)], 1, Layout::Aligned, 1),
        ([m + upto(7), upto(n + 3), k + upto(2 * k)], 1, Layout::Aligned, 1),
        ([upto(m + 9), n + upto(7), 2 * k + upto(k)], 2, Layout::Awkward, 1),
        ([upto(m), upto(n), upto(k)], 3, Layout::Awkward, 1),
        ([2 + upto(20), 2 + upto(6), 3 * k + upto(k)], 2, Layout::Awkward, 3),
    ]
}

#[test]
#[ignore = "needs a GPU"]
fn every_kernel_matches_double_precision() {
    let (stream, rng) = (stream(), &mut Rng::with_seed(1));
    let table = Loaded::of(stream.device()).table;
    let mut ran = HashSet::new();
    for (row, ops) in table.rows.iter().flat_map(|row| OPS.map(|ops| (row, ops))) {
        let is_streaming = matches!(row.method, Method::Streaming { .. });
        for ([m, n, k], batch, layout, parts) in trials(rng, row) {
            // Mirrored, B's layout takes the place of A's.
            for mirrored in [false, true].into_iter().filter(|&mirrored| is_streaming || !mirrored)
            {
                let sizes = if mirrored { [n, m, k] } else { [m, n, k] };
                let case = Case::new(rng, ops, sizes, batch, layout);
                ran.extend(check_row(rng, &stream, &case, row, mirrored, parts));
            }
        }
    }
    let row = table.rows.iter().rfind(|row| matches!(row.method, Method::Tiled { .. })).unwrap();
    for (sizes, layout) in [([12, 9, 2000], Layout::Aligned), ([13, 11, 2001], Layout::Awkward)] {
        let case = Case::new(rng, OPS[2], sizes, 2, layout);
        ran.extend(check_row(rng, &stream, &case, row, false, 40));
    }
    let missed: Vec<_> = table.kernels().filter(|kernel| !ran.contains(kernel)).collect();
    assert_eq!(missed, []);
}

#[test]
#[ignore = "needs a GPU"]
fn with_alpha_or_k_zero_no_kernel_reads_its_inputs() {
    let (stream, rng) = (stream(), &mut Rng::with_seed(2));
    for row in Loaded::of(stream.device()).table.rows {
        let ops = OPS[if row.only == Some(Along::Depth) { 2 } else { 0 }];
        let deep = 2 * row.method.tile()[2] as usize;
        let parts = if matches!(row.method, Method::Packed { .. }) { 1 } else { 2 };
        for (alpha, k, parts) in [(0.0, 9, 1), (0.0, deep, parts), (f32::INFINITY, 0, 1)] {
            for beta in [0.0, 1.0, -2.5] {
                let case = Case::new(rng, ops, [13, 7, k], 2, Layout::Awkward).scaled(alpha, beta);
                check_row(rng, &stream, &case, row, false, parts);
            }
        }
    }
}

#[test]
#[ignore = "needs a GPU"]
fn the_chosen_plan_is_right_for_random_shapes() {
    let (mut engine, rng) = (Engine::new(&stream()).unwrap(), &mut Rng::with_seed(3));
    for round in 0..120 {
        let sizes = [8, 8, 10].map(|bits| rng.u32(1..=bits)).map(|bits| rng.usize(1..=1 << bits));
        let most = 1 + 200_000 / sizes.iter().product::<usize>();
        let batch = if rng.bool() { 1 } else { rng.usize(1..=most.min(200)) };
        let layout = [Layout::Dense, Layout::Aligned, Layout::Awkward][round % 3];
        let case = Case::new(rng, OPS[round % 4], sizes, batch, layout);
        check_engine(rng, &mut engine, &case);
    }
}

#[test]
#[ignore = "needs a GPU"]
fn tall_and_wide_products_keep_m_and_n_apart() {
    let (mut engine, rng) = (Engine::new(&stream()).unwrap(), &mut Rng::with_seed(4));
    for sizes in [[4096, 64, 27], [64, 4096, 27], [2500, 300, 3]] {
        let case = Case::new(rng, OPS[0], sizes, 1, Layout::Dense);
        check_engine(rng, &mut engine, &case);
    }
}

#[test]
#[ignore = "needs a GPU"]
fn a_batch_may_pass_the_limit_of_a_grids_side() {
    let (stream, rng) = (stream(), &mut Rng::with_seed(5));
    let rows = Loaded::of(stream.device()).table.rows;
    let row = rows.iter().min_by_key(|row| row.method.threads()).unwrap();
    let case = Case::new(rng, OPS[0], [2, 2, 0], 65_539, Layout::Dense).scaled(1.0, -2.5);
    assert_eq!(check_row(rng, &stream, &case, row, false, 1)[0].method, row.method);
    let case = Case::new(rng, OPS[0], [2, 3, 2], 70_001, Layout::Dense);
    check_engine(rng, &mut Engine::new(&stream).unwrap(), &case);
}

#[test]
#[ignore = "needs a GPU"]
fn raw_products_take_negative_strides_and_null_inputs() {
    let stream = stream();
    let a = Buffer::upload(&stream, &[1.0f32, 2.0, 3.0, 4.0]).unwrap();
    let b = Buffer::upload(&stream, &[10.0f32]).unwrap();
    let mut c = Buffer::<f32>::zeroed(&stream, 4).unwrap();
    let shape = Shape::new(Op::None, Op::None, 2, 1, 1).batch(2).strides([-2, 0, 2]);
    let (one, zero, last) = (Scalar::Host(1.0), Scalar::Host(0.0), a.as_ptr().wrapping_add(2));
    // SAFETY: each matrix is one column inside its buffer.
    unsafe { sgemm_raw(&stream, &shape, one, last, b.as_ptr(), zero, c.as_mut_ptr()) }.unwrap();
    assert_eq!(c.download().unwrap(), [30.0, 40.0, 10.0, 20.0]);

    // SAFETY: with alpha 0, the inputs may be null.
    unsafe { sgemm_raw(&stream, &shape, zero, null(), null(), Scalar::Host(0.5), c.as_mut_ptr()) }
        .unwrap();
    assert_eq!(c.download().unwrap(), [15.0, 20.0, 5.0, 10.0]);
}

#[test]
#[ignore = "needs a GPU"]
fn offsets_may_pass_32_bits() {
    // A's second column, or its second matrix, lies over 2^32 bytes from its first.
    const FAR: usize = (1 << 30) + 4;
    let stream = stream();
    // SAFETY: the elements that are read are written below.
    let mut a = unsafe { Buffer::<f32>::uninit(&stream, FAR + 2) }.unwrap();
    a.slice_mut(..2).unwrap().copy_from_host(&[1.0, 2.0]).unwrap();
    a.slice_mut(FAR..).unwrap().copy_from_host(&[3.0, 4.0]).unwrap();
    let b = Buffer::upload(&stream, &[1.0f32, 10.0]).unwrap();
    let mut c = Buffer::<f32>::zeroed(&stream, 2).unwrap();
    let loaded = Loaded::of(stream.device());
    let by_columns = |op| Shape::new(op, Op::None, 2, 1, 2).leading_dimensions([FAR, 2, 2]);
    let by_matrices =
        Shape::new(Op::Transpose, Op::None, 1, 1, 2).batch(2).strides([FAR as i64, 0, 1]);
    let (one, zero) = (Scalar::Host(1.0), Scalar::Host(0.0));
    for (shape, expected) in [
        (by_columns(Op::None), [31.0, 42.0]),
        (by_columns(Op::Transpose), [21.0, 43.0]),
        (by_matrices, [21.0, 43.0]),
    ] {
        let call = Call::new(&shape, one, a.as_ptr(), b.as_ptr(), zero, c.as_mut_ptr()).unwrap();
        for plan in loaded.table.rows.iter().filter_map(|row| call.problem?.plan(row, false)) {
            c.as_slice_mut().zero().unwrap();
            // SAFETY: the matrices lie in their buffers, and the plan has one part.
            unsafe { call.queue_plan(loaded, &stream, &plan, 0) }.unwrap();
            assert_eq!(c.download().unwrap(), expected, "{plan:?}");
        }
    }
}

#[test]
#[ignore = "needs a GPU"]
fn a_deep_product_repeats_bit_for_bit() {
    let (stream, rng) = (stream(), &mut Rng::with_seed(6));
    let mut engine = Engine::new(&stream).unwrap();
    let values: Vec<_> = (0..20 * 5000).map(|_| rng.f32() - 0.5).collect();
    let a = Buffer::upload(&stream, &values).unwrap();
    let mut c = Buffer::zeroed(&stream, 400).unwrap();
    let mut gram = || {
        engine
            .sgemm(&Shape::new(Op::Transpose, Op::None, 20, 20, 5000), 1.0, &a, &a, 0.0, &mut c)
            .unwrap();
        c.download().unwrap()
    };
    let first = gram();
    assert!(first[0] > 0.0 && (0..4).all(|_| gram() == first));
}

#[test]
#[ignore = "needs a GPU"]
fn the_engine_refuses_short_foreign_and_overlapping_buffers() {
    let (stream, other) = (stream(), stream());
    let mut engine = Engine::new(&stream).unwrap();
    let [a, mut c] = [(); 2].map(|()| Buffer::upload(&stream, &[1.0f32; 8]).unwrap());
    let foreign = Buffer::zeroed(&other, 8).unwrap();
    let shape = Shape::new(Op::None, Op::None, 2, 2, 2);
    let mut refusal = |shape: Shape, b| engine.sgemm(&shape, 1.0, &a, b, 0.0, &mut c).unwrap_err();
    assert!(matches!(refusal(shape.batch(3), &a), Error::Shape(_)));
    assert!(matches!(refusal(shape.batch(2).strides([4, 4, 3]), &a), Error::Shape(_)));
    assert!(matches!(refusal(shape, &foreign), Error::WrongStream("B")));
    assert_eq!(c.download().unwrap(), [1.0; 8]);
}
