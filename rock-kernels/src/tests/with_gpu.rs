//! The kernels, and every entry point, against double precision on a device.

use std::collections::HashSet;
use std::ptr::null;
use std::thread;

use fastrand::Rng;
use half::{bf16, f16};
use rock_hip::{Buffer, Device, Stream};

use super::case::{Case, Layout, OPS, combinations};
use super::sweep::{check_row, is_exhaustive, ops_for, sweep};
use crate::DataType::{self, *};
use crate::catalog::Method;
use crate::launch::Call;
use crate::loaded::Loaded;
use crate::schedule::{Cut, Schedule};
use crate::{Activation, Engine, ErrorKind, Gemm, Matrices, Op, Scalar, Shape, Types};

fn stream() -> Stream {
    Device::best().unwrap().stream().unwrap()
}

fn check_engine(rng: &mut Rng, engine: &mut Engine, case: &Case) {
    case.check(rng, &engine.stream().clone(), "the engine", |gemm| {
        // SAFETY: the case lies in its buffers.
        unsafe { engine.queue(gemm) }.unwrap();
        gemm.types.compute() == F16
    });
}

fn in_f32(rng: &mut Rng, ops: [Op; 2], sizes: [usize; 3], batch: usize, layout: Layout) -> Case {
    Case::new(rng, Types::of::<f32>(), ops, sizes, batch, layout)
}

#[test]
#[ignore = "needs a GPU"]
fn the_kernels_match_double_precision_and_use_no_scratch() {
    thread::scope(|scope| {
        for &input in DataType::INPUTS {
            scope.spawn(move || {
                let stream = stream();
                sweep(&stream, Loaded::of(stream.device(), input), |_| true);
            });
        }
    });
}

#[test]
#[ignore = "needs a GPU"]
fn the_chosen_plan_is_right_for_random_shapes() {
    let (mut engine, rng) = (Engine::new(&stream()).unwrap(), &mut Rng::with_seed(3));
    // Each further type, and each further pair of transposes, has more kernels to compile.
    let (inputs, ops) =
        if is_exhaustive() { (DataType::INPUTS, &OPS[..]) } else { (&[F32][..], &OPS[2..3]) };
    for types in inputs.iter().flat_map(|&input| combinations(input)) {
        for round in 0..120 {
            let sizes =
                [8, 8, 10].map(|bits| rng.u32(1..=bits)).map(|bits| rng.usize(1..=1 << bits));
            let most = 1 + 200_000 / sizes.iter().product::<usize>();
            let batch = if rng.bool() { 1 } else { rng.usize(1..=most.min(200)) };
            let layout = [Layout::Dense, Layout::Aligned, Layout::Awkward][round % 3];
            let case = Case::new(rng, types, ops[round % ops.len()], sizes, batch, layout);
            check_engine(rng, &mut engine, &case);
        }
    }
}

/// gfx803's fast multiply-add flushes both.
#[test]
#[ignore = "needs a GPU"]
fn subnormal_inputs_and_products_count() {
    let engine = Engine::new(&stream()).unwrap();
    let tiny = f32::MIN_POSITIVE / 64.0;
    for [m, n, k] in [[3, 2, 5], [260, 130, 40], [9, 5, 3000], [300, 1, 70]] {
        for (in_a, in_b) in
            [(tiny, 2f32.powi(100)), (2f32.powi(100), tiny), (2f32.powi(-70), 2f32.powi(-70))]
        {
            // Only the last row of A is not zero, so other tiles keep to the fast path.
            let a: Vec<f32> =
                (0..m * k).map(|at| if at % m == m - 1 { in_a } else { 0.0 }).collect();
            let [a, b, mut c] = [a, vec![in_b; k * n], vec![f32::NAN; m * n]]
                .map(|host| Buffer::upload(engine.stream(), &host).unwrap());
            let shape = Shape::new(Op::None, Op::None, m, n, k);
            engine.sgemm(&shape, 1.0, &a, &b, 0.0, &mut c).unwrap();
            let sum = in_a * in_b * k as f32;
            let wanted = (0..m * n).map(|at| if at % m == m - 1 { sum } else { 0.0 });
            assert!(c.download().unwrap().into_iter().eq(wanted), "{m}x{n}x{k} of {in_a:e}");
        }
    }
}

#[test]
#[ignore = "needs a GPU"]
fn tall_and_wide_products_keep_m_and_n_apart() {
    let (mut engine, rng) = (Engine::new(&stream()).unwrap(), &mut Rng::with_seed(4));
    for sizes in [[4096, 64, 27], [64, 4096, 27], [2500, 300, 3]] {
        let case = in_f32(rng, OPS[2], sizes, 1, Layout::Dense);
        check_engine(rng, &mut engine, &case);
    }
}

#[test]
#[ignore = "needs a GPU"]
fn a_batch_may_pass_the_limit_of_a_grids_side() {
    let (stream, rng) = (stream(), &mut Rng::with_seed(5));
    let loaded = Loaded::of(stream.device(), F32);
    let tiled = loaded.table.rows.iter().filter(|row| matches!(row.method, Method::Tiled { .. }));
    let row = tiled.min_by_key(|row| row.method.threads()).unwrap();
    let case = in_f32(rng, OPS[2], [2, 2, 0], 65_539, Layout::Dense).scaled(1.0, -2.5);
    check_row(rng, (&stream, loaded), &case, row, false, 1);
    let case = in_f32(rng, OPS[2], [2, 3, 2], 70_001, Layout::Dense);
    check_engine(rng, &mut Engine::new(&stream).unwrap(), &case);
}

#[test]
#[ignore = "needs a GPU"]
fn a_product_with_sides_too_long_for_a_kernel_is_cut_in_pieces() {
    let (stream, rng) = (stream(), &mut Rng::with_seed(7));
    for round in 0..24 {
        let case = in_f32(rng, OPS[round % 4], [12, 7, 13], 7, Layout::Awkward);
        case.check(rng, &stream, "pieces", |gemm| {
            // SAFETY: the case lies in its buffers.
            unsafe { Call::new(gemm).unwrap().unwrap().queue_in_pieces(&stream, 5) }.unwrap();
            false
        });
    }
}

#[test]
#[ignore = "needs a GPU"]
fn a_product_is_right_when_its_tail_has_another_plan() {
    let (stream, rng) = (stream(), &mut Rng::with_seed(8));
    let loaded = Loaded::of(stream.device(), F32);
    let mut rows = loaded.table.rows.iter().filter(|row| row.only.is_none());
    let row = rows.rfind(|row| matches!(row.method, Method::Tiled { .. })).unwrap();
    let mut workspace = Buffer::<u8>::zeroed(&stream, 1 << 20).unwrap();
    for (axis, at) in [(0, 32), (1, 16), (3, 2)].repeat(3) {
        let case = in_f32(rng, OPS[2], [37, 21, 150], 3, Layout::Awkward);
        case.check(rng, &stream, "a head and a tail", |gemm| {
            let (call, cut) = (Call::new(gemm).unwrap().unwrap(), Cut { axis, at });
            let [head, tail] =
                call.problem().halves(cut).map(|half| half.plan(row, false).unwrap());
            let schedule =
                Schedule { head, tail: Some((cut, tail.split(2))), bytes: 0, nanoseconds: 0.0 };
            let schedule = schedule.try_map(|plan| loaded.load(plan)).unwrap();
            // SAFETY: the case lies in its buffers, and the workspace has room for two parts.
            unsafe { call.follow(&stream, &schedule, workspace.as_mut_ptr() as u64) }.unwrap();
            false
        });
    }
}

#[test]
#[ignore = "needs a GPU"]
fn each_template_adds_a_bias_and_applies_an_activation() {
    let check = |input| {
        let (stream, rng) = (stream(), &mut Rng::with_seed(9));
        let loaded = Loaded::of(stream.device(), input);
        let mut seen = HashSet::new();
        for row in loaded.table.rows.iter().filter(|row| seen.insert(row.method.template().0)) {
            let kernel = row.kernels(input).next().unwrap();
            let ([m, n, k], ops) =
                (kernel.tile().map(|size| size as usize), ops_for(kernel.along.unwrap(), false));
            let parts = if row.method.packs() { 1 } else { 2 };
            for types in combinations(input) {
                for (sizes, layout, parts, beta) in [
                    ([m + 8, n + 2, k], Layout::Aligned, 1, 0.0),
                    ([13, 9, 9], Layout::Awkward, 1, -2.0),
                    ([13, 9, 2 * k], Layout::Aligned, parts, 1.0),
                    ([m + 1, n, 2 * k], Layout::Awkward, 1, -2.0),
                    ([m, n + 1, 2 * k], Layout::Aligned, parts, 0.0),
                ] {
                    let case =
                        Case::new(rng, types, ops, sizes, 2, layout).scaled(0.5, beta).fused();
                    check_row(rng, (&stream, loaded), &case, row, false, parts);
                }
            }
        }
    };
    let inputs = if is_exhaustive() { &[F16, Bf16, F32][..] } else { &[F16] };
    thread::scope(|scope| inputs.iter().for_each(|&input| _ = scope.spawn(move || check(input))));
}

#[test]
#[ignore = "needs a GPU"]
fn the_epilogue_runs_once_whatever_the_pieces_and_the_scalars() {
    let (stream, rng) = (stream(), &mut Rng::with_seed(10));
    for (alpha, beta) in [(1.0, 0.0), (-1.0, 0.5), (0.0, 1.0), (0.0, 1.0), (0.0, 1.0)] {
        let case = in_f32(rng, OPS[2], [12, 7, 13], 2, Layout::Awkward).scaled(alpha, beta).fused();
        case.check(rng, &stream, "fused pieces", |gemm| {
            // SAFETY: the case lies in its buffers.
            unsafe { Call::new(gemm).unwrap().unwrap().queue_in_pieces(&stream, 5) }.unwrap();
            false
        });
    }
}

#[test]
#[ignore = "needs a GPU"]
fn a_linear_layer_refuses_a_short_or_foreign_bias() {
    let (stream, other) = (stream(), stream());
    let engine = Engine::new(&stream).unwrap();
    let [a, mut c] = [(); 2].map(|()| Buffer::upload(&stream, &[1.0f32; 4]).unwrap());
    let shape = Shape::new(Op::None, Op::None, 2, 2, 2);
    for (on, len, kind) in [(&stream, 1, ErrorKind::Shape), (&other, 2, ErrorKind::WrongStream)] {
        let bias = Buffer::<f32>::zeroed(on, len).unwrap();
        let refusal =
            engine.linear(&shape, &a, &a, Some(bias.as_slice()), Activation::Relu, &mut c);
        assert_eq!(refusal.unwrap_err().kind(), kind);
    }
}

#[test]
#[ignore = "needs a GPU"]
fn streams_without_an_engine_do_not_share_a_workspace_that_is_in_use() {
    const DEPTH: usize = 20_000;
    let shape = Shape::new(Op::Transpose, Op::None, 20, 20, DEPTH);
    let [one, zero] = [1f32, 0.0].map(|value| Scalar::Host(value.into()));
    let mut work = [1f32, 2.0, 3.0].map(|value| {
        let stream = stream();
        let a = Buffer::upload(&stream, &vec![value; 20 * DEPTH]).unwrap();
        (value, a, Buffer::<f32>::zeroed(&stream, 400).unwrap())
    });
    for (_, a, c) in &mut work {
        let [at_a, at_c] = [a.as_ptr(), c.as_mut_ptr()].map(|at| Matrices::Strided(at.cast()));
        let gemm = Gemm::new(Types::of::<f32>(), shape, one, at_a, at_a, zero, at_c);
        let (device, problem) = (a.stream().device(), Call::new(&gemm).unwrap().unwrap().problem());
        let prepared = Loaded::of(device, F32).prepare(&problem, crate::workspace::bytes(device));
        assert!(prepared.unwrap().head.plan.parts > 1);
        // SAFETY: the buffers hold the matrices, and belong to the stream.
        unsafe { gemm.queue(a.stream()) }.unwrap();
    }
    for (value, _, c) in work.iter().rev() {
        assert_eq!(c.download().unwrap(), [value * value * DEPTH as f32; 400]);
    }
}

#[test]
#[ignore = "needs a GPU"]
fn the_engine_takes_mixed_types_and_rounds_ties_to_even() {
    let stream = stream();
    let engine = Engine::new(&stream).unwrap();
    let dots = Shape::new(Op::Transpose, Op::None, 3, 1, 2);
    let a = [256.0, 1.0, 256.0, 3.0, f32::NAN, 1.0].map(bf16::from_f32);
    let (a, b) =
        (Buffer::upload(&stream, &a).unwrap(), Buffer::upload(&stream, &[bf16::ONE; 2]).unwrap());
    let mut narrow = Buffer::<bf16>::zeroed(&stream, 3).unwrap();
    let mut wide = Buffer::<f32>::zeroed(&stream, 3).unwrap();
    engine.gemm(&dots, 1.0, &a, &b, 0.0, &mut narrow).unwrap();
    engine.gemm(&dots, 1.0, &a, &b, 0.0, &mut wide).unwrap();
    let narrow: Vec<_> = narrow.download().unwrap().into_iter().map(f32::from).collect();
    assert_eq!(format!("{narrow:?}"), "[256.0, 260.0, NaN]");
    assert_eq!(format!("{:?}", wide.download().unwrap()), "[257.0, 259.0, NaN]");

    let mut other = Buffer::<f16>::zeroed(&stream, 3).unwrap();
    assert_eq!(
        engine.gemm(&dots, 1.0, &a, &b, 0.0, &mut other).unwrap_err().to_string(),
        "cannot multiply: no kernel takes bf16 into f16; there is bf16 into bf16, computed in f32"
    );
}

#[test]
#[ignore = "needs a GPU"]
fn raw_products_take_negative_strides_and_null_inputs() {
    let stream = stream();
    let a = Buffer::upload(&stream, &[1.0f32, 2.0, 3.0, 4.0]).unwrap();
    let b = Buffer::upload(&stream, &[10.0f32]).unwrap();
    let mut c = Buffer::<f32>::zeroed(&stream, 4).unwrap();
    let shape = Shape::new(Op::None, Op::None, 2, 1, 1).batch(2).strides([-2, 0, 2]);
    let at_c = c.as_mut_ptr().cast_const();
    let product = |alpha: f32, a: *const f32, b: *const f32, beta: f32| {
        let [alpha, beta] = [alpha, beta].map(|value| Scalar::Host(value.into()));
        let [a, b, c] = [a, b, at_c].map(|first| Matrices::Strided(first.cast()));
        Gemm::new(Types::of::<f32>(), shape, alpha, a, b, beta, c)
    };
    // SAFETY: each matrix is one column inside its buffer.
    unsafe { product(1.0, a.as_ptr().wrapping_add(2), b.as_ptr(), 0.0).queue(&stream) }.unwrap();
    assert_eq!(c.download().unwrap(), [30.0, 40.0, 10.0, 20.0]);

    // SAFETY: with alpha 0, the inputs may be null.
    unsafe { product(0.0, null(), null(), 0.5).queue(&stream) }.unwrap();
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
    let loaded = Loaded::of(stream.device(), F32);
    let by_columns = |op| Shape::new(op, Op::None, 2, 1, 2).leading_dimensions([FAR, 2, 2]);
    let by_matrices =
        Shape::new(Op::Transpose, Op::None, 1, 1, 2).batch(2).strides([FAR as i64, 0, 1]);
    let (one, zero) = (Scalar::Host(1f32.into()), Scalar::Host(0f32.into()));
    for (shape, expected) in [
        (by_columns(Op::None), [31.0, 42.0]),
        (by_columns(Op::Transpose), [21.0, 43.0]),
        (by_matrices, [21.0, 43.0]),
    ] {
        let at = [a.as_ptr(), b.as_ptr(), c.as_mut_ptr()].map(|at| Matrices::Strided(at.cast()));
        let gemm = Gemm::new(Types::of::<f32>(), shape, one, at[0], at[1], zero, at[2]);
        let call = Call::new(&gemm).unwrap().unwrap();
        for plan in loaded.table.rows.iter().filter_map(|row| call.problem().plan(row, false)) {
            c.as_slice_mut().zero().unwrap();
            // SAFETY: the matrices lie in their buffers, and the plan has one part.
            unsafe { call.launch(&stream, &loaded.load(plan).unwrap(), 0) }.unwrap();
            assert_eq!(c.download().unwrap(), expected, "{plan:?}");
        }
    }
}

#[test]
#[ignore = "needs a GPU"]
fn a_deep_product_repeats_bit_for_bit() {
    let (stream, rng) = (stream(), &mut Rng::with_seed(6));
    let engine = Engine::new(&stream).unwrap();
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

/// Stores then crowd the reads of shared memory, and a ring's stages are refilled at their fastest.
#[test]
#[ignore = "needs a GPU"]
fn a_shallow_product_of_many_tiles_for_each_unit_repeats_bit_for_bit() {
    let (stream, rng) = (stream(), &mut Rng::with_seed(11));
    let units = stream.device().compute_units() as usize;
    // An emulated device has few units, and no such timing.
    let (side, repeats) = if units > 8 { (32 * units, 40) } else { (96, 2) };
    let values = Vec::from_iter((0..64 * side).map(|_| rng.f64() - 0.5));
    let (a, engine) = (Buffer::upload(&stream, &values).unwrap(), Engine::new(&stream).unwrap());
    let mut c = Buffer::<f64>::zeroed(&stream, side * side).unwrap();
    let mut product = || {
        engine
            .gemm(&Shape::new(Op::None, Op::None, side, side, 64), 1.0, &a, &a, 0.0, &mut c)
            .unwrap();
        c.download().unwrap()
    };
    let first = product();
    let different = (0..repeats).filter(|_| product() != first).count();
    assert!(first[0] != 0.0 && different == 0, "{different} of {repeats} differ");
}

#[test]
#[ignore = "needs a GPU"]
fn the_engine_refuses_short_foreign_and_overlapping_buffers() {
    let (stream, other) = (stream(), stream());
    let engine = Engine::new(&stream).unwrap();
    let [a, mut c] = [(); 2].map(|()| Buffer::upload(&stream, &[1.0f32; 8]).unwrap());
    let foreign = Buffer::zeroed(&other, 8).unwrap();
    let shape = Shape::new(Op::None, Op::None, 2, 2, 2);
    let mut refusal = |shape: Shape, b| engine.sgemm(&shape, 1.0, &a, b, 0.0, &mut c).unwrap_err();
    assert_eq!(refusal(shape.batch(3), &a).kind(), ErrorKind::Shape);
    assert_eq!(refusal(shape.batch(2).strides([4, 4, 3]), &a).kind(), ErrorKind::Shape);
    assert_eq!(refusal(shape, &foreign).kind(), ErrorKind::WrongStream);
    assert_eq!(c.download().unwrap(), [1.0; 8]);
}
