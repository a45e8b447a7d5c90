//! Atomics, calls, variables, flat addresses and the device library, on each generation.

use std::sync::LazyLock;

use crate::device::{Device, launch};
use crate::generator::Random;
use crate::toolchain::*;

static DEVICES: LazyLock<[Device; 6]> = LazyLock::new(|| {
    let source = include_str!("../kernels/features.hip");
    [GFX803, GFX900, GFX942, GFX1036, GFX1100.wave64(), GFX1200].map(|gpu| Device::new(source, gpu))
});

/// The `Totals` of `features.hip` after `count` work-items.
fn totals(count: u32) -> Vec<u32> {
    let sum: u32 = (0..count).sum();
    let wide = [u64::from(sum) << 28, 3 * u64::from(count), f64::from(sum).to_bits()];
    let bits = (0..count).fold(0, |bits, id| bits ^ (id * id));
    let narrow =
        [sum, bits, count % 7, 6u32.wrapping_sub(count), (count as f32 * 1.5).to_bits(), count];
    [bytemuck::cast_slice(&wide), &narrow[..]].concat()
}

#[test]
#[ignore = "needs the toolchain"]
fn atomics_lose_no_update_across_lanes_waves_and_threads() {
    for device in &*DEVICES {
        for (kernel, workgroups, block) in [("global_atomics", 40, 64), ("lds_atomics", 1, 256)] {
            let count = workgroups * block;
            let found = device.buffer("totals", &[0u64; 6]);
            let tickets = device.buffer("tickets", &vec![0u32; count as usize]);
            device.run(
                kernel,
                &launch(workgroups, block, &[found.address, tickets.address]).threads(4),
            );
            assert_eq!(
                bytemuck::cast_slice::<_, u32>(found.read()),
                totals(count),
                "{:?}",
                device.gpu
            );
            let mut tickets = tickets.read().to_vec();
            tickets.sort_unstable();
            assert!(tickets.into_iter().eq(0..count), "{:?}", device.gpu);
        }
    }
}

#[test]
#[ignore = "needs the toolchain"]
fn recursion_and_divergent_calls_go_through_relocated_variables() {
    let fibonacci = [0, 1, 1, 2, 3, 5, 8, 13, 21, 34, 55, 89, 144];
    for device in &*DEVICES {
        let bias = device.program.global("bias").unwrap();
        // SAFETY: the variable is a `u32`, and no kernel that reads it is running.
        assert_eq!((unsafe { (bias.address as *mut u32).replace(50) }, bias.size), (1000, 4));
        let out = device.buffer("out", &[0u32; 64]);
        device.run("calls", &launch(1, 64, &[out.address]));
        let expected =
            |id: u32| 50 + [fibonacci[id as usize % 13], (id % 13).pow(2)][id as usize % 2];
        assert_eq!(out.read(), Vec::from_iter((0..64).map(expected)), "{:?}", device.gpu);
    }
}

#[test]
#[ignore = "needs the toolchain"]
fn a_flat_address_reaches_each_kind_of_memory() {
    for device in &*DEVICES {
        let out = device.buffer("out", &[0u32; 64]);
        device.run("flat", &launch(1, 64, &[out.address]));
        let expected = |id: u32| 3 * id + 600 + id + 100 * (id % 3 + 1) + 1;
        assert_eq!(out.read(), Vec::from_iter((0..64).map(expected)), "{:?}", device.gpu);
    }
}

#[test]
#[ignore = "needs the toolchain"]
fn the_device_library_is_within_its_stated_error() {
    let small = (0..128).map(|index| 0.01 * 1.09f64.powi(index));
    let inputs: Vec<f64> = small.chain((0..128).map(|index| 1e3 * 247.1f64.powi(index))).collect();
    for device in &*DEVICES {
        let (input, out) = (device.buffer("in", &inputs), device.buffer("out", &[0f64; 6 * 256]));
        device.run("library", &launch(1, 256, &[input.address, out.address]));
        for (&x, results) in inputs.iter().zip(out.read().chunks(6)) {
            let (functions, single) = ([f64::sin, f64::exp, f64::ln], f64::from(x as f32));
            let wide = functions.map(|f| (f(x), f64::EPSILON));
            let narrow = functions.map(|f| (f64::from(f(single) as f32), f64::from(f32::EPSILON)));
            for (&found, (expected, ulp)) in results.iter().zip([wide, narrow].concat()) {
                let close =
                    (found - expected).abs() <= 3.0 * ulp * expected.abs() && expected.is_finite();
                let same = found == expected || found.is_nan() && expected.is_nan();
                assert!(close || same, "{:?}: {x} gave {found}, not {expected}", device.gpu);
            }
        }
    }
}

#[test]
#[ignore = "needs the toolchain"]
fn a_workgroup_may_wait_for_a_later_one() {
    for (workgroups, cooperative) in [(5, false), (70, true)] {
        let (device, last) = (&DEVICES[3], u64::from(workgroups) - 1);
        let counts = device.buffer("counts", &vec![0u32; workgroups as usize]);
        let launch = launch(workgroups, 1, &[counts.address, last]);
        device.run("relay", &launch.cooperative(cooperative).threads(1));
        assert!(counts.read().iter().copied().eq((1..=workgroups).rev()));
    }
}

#[test]
#[ignore = "needs the toolchain"]
fn division_switches_denormals_on_in_a_kernel_that_flushes_them() {
    let source = "KERNEL divide(const f32 *in, f32 *out) {
        u32 id = GROUP * 64 + THREAD;
        out[id] = in[2 * id] / in[2 * id + 1];
    }";
    let flush = |x: f32| if x.is_subnormal() { 0f32.copysign(x) } else { x };
    let mut random = Random(5);
    let inputs = Vec::from_iter((0..2 * 6400).map(|_| f32::from_bits(random.next() as u32)));
    for gpu in [GFX803, GFX1036] {
        let device = Device::with_flags(source, gpu, &["-fgpu-flush-denormals-to-zero"]);
        let (input, out) = (device.buffer("in", &inputs), device.buffer("out", &[0f32; 6400]));
        device.run("divide", &launch(100, 64, &[input.address, out.address]));
        for (&[a, b], found) in inputs.as_chunks().0.iter().zip(out.read()) {
            let expected = flush(flush(a) / flush(b));
            let same = found.to_bits() == expected.to_bits() || found.is_nan() && expected.is_nan();
            assert!(same, "{gpu:?}: {a:e} / {b:e} gave {found:e}");
        }
    }
}
