//! What `with_dist` runs on the emulated devices that it chooses.

use std::thread;

use fastrand::Rng;
use half::f16;
use rock_hip::{Buffer, Device};

use super::case::{Case, Layout, OPS};
use super::sweep::{check_row, is_exhaustive, sweep};
use crate::catalog::Method;
use crate::launch::Call;
use crate::loaded::Loaded;
use crate::{DataType, Gemm, Matrices, Op, Scalar, Shape, Types};

/// Unless it is exhaustive, this leaves the portable templates to `with_gpu`.
#[test]
#[ignore = "run by another test"]
fn sweep_every_device() {
    let is_own = |method: &Method| {
        matches!(method, Method::WaveTiled { .. } | Method::Tiled { pack: 2.., .. })
    };
    let check = |device: Device, index: usize| {
        let loaded = Loaded::of(device, DataType::INPUTS[index]);
        let own: Vec<_> = loaded.table.rows.iter().map(|row| row.method).filter(is_own).collect();
        let one = (!own.is_empty()).then(|| own[(device.ordinal() + index) % own.len()]);
        sweep(&device.stream().unwrap(), loaded, |row| is_exhaustive() || Some(row.method) == one);
    };
    for device in Device::list().unwrap() {
        thread::scope(|scope| {
            (0..DataType::INPUTS.len())
                .for_each(|index| _ = scope.spawn(move || check(device, index)));
        });
    }
}

#[test]
#[ignore = "run by another test"]
fn run_the_large_f32_kernels() {
    let (stream, rng) = (Device::best().unwrap().stream().unwrap(), &mut Rng::with_seed(1));
    let loaded = Loaded::of(stream.device(), DataType::F32);
    // Between them, these store each of A and B in both ways.
    for ops in [OPS[0], OPS[3]] {
        for sizes in [[128, 128, 32], [131, 129, 27]] {
            let case = Case::new(rng, Types::of::<f32>(), ops, sizes, 1, Layout::Dense);
            check_row(rng, (&stream, loaded), &case, &loaded.table.rows[0], false, 1);
        }
    }
}

/// `Flat` and, on AMD, `WaveTiled` add offsets of 32 bits. 16 rows are just within `Flat`'s
/// limit, and 33 are not. `WaveTiled` must take whole addresses for both.
#[test]
#[ignore = "run by another test"]
fn multiply_rows_that_lie_far_apart() {
    const LD: usize = (1 << 26) + 8;
    const DEPTH: usize = 64;
    let stream = Device::best().unwrap().stream().unwrap();
    let loaded = Loaded::of(stream.device(), DataType::F16);
    // SAFETY: the elements that are read are written below.
    let mut a = unsafe { Buffer::<f16>::uninit(&stream, 32 * LD + DEPTH) }.unwrap();
    for row in 0..33 {
        let mut line = a.slice_mut(row * LD..row * LD + DEPTH).unwrap();
        line.copy_from_host(&[f16::from_f32(row as f32); DEPTH]).unwrap();
    }
    let b = Buffer::upload(&stream, &[f16::ONE; 2 * DEPTH]).unwrap();
    let [one, zero] = [1f32, 0.0].map(|value| Scalar::Host(value.into()));
    let flat = loaded.table.rows.iter().find(|row| matches!(row.method, Method::Flat { .. }));
    for (rows, plan_count) in [(16, 2), (33, 1)] {
        let mut c = Buffer::<f16>::zeroed(&stream, 2 * rows).unwrap();
        let shape = Shape::new(Op::Transpose, Op::None, rows, 2, DEPTH);
        let shape = shape.leading_dimensions([LD, DEPTH, rows]);
        let at = [a.as_ptr(), b.as_ptr(), c.as_mut_ptr()].map(|at| Matrices::Strided(at.cast()));
        let gemm = Gemm::new(Types::usual(DataType::F16), shape, one, at[0], at[1], zero, at[2]);
        let call = Call::new(&gemm).unwrap().unwrap();
        let plans = [&loaded.table.rows[0], flat.unwrap()].map(|it| call.problem().plan(it, false));
        assert_eq!(plans.iter().flatten().count(), plan_count);
        let expected = (0..2 * rows).map(|at| f16::from_f32((at % rows * DEPTH) as f32));
        for plan in plans.into_iter().flatten() {
            c.as_slice_mut().zero().unwrap();
            // SAFETY: the matrices lie in their buffers, and the plan has one part.
            unsafe { call.launch(&stream, &loaded.load(plan).unwrap(), 0) }.unwrap();
            assert_eq!(c.download().unwrap(), Vec::from_iter(expected.clone()), "{plan}");
        }
    }
}
