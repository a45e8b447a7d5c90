//! Generated kernels give the same bits as the same source compiled for the host.
//!
//! `ROCK_TEST_SEED` chooses other kernels than the usual ones.

use rock_emu_isa::Statistics;

use crate::device::{Device, launch};
use crate::generator::{self, BLOCK, Random};
use crate::toolchain::{self, *};

const KERNELS: usize = 10;
const WORKGROUPS: usize = 12;

fn agrees_with_the_host(gpu: Gpu, salt: u64) -> Statistics {
    agrees_with_flags(gpu, salt, &[])
}

fn agrees_with_flags(gpu: Gpu, salt: u64, flags: &[&str]) -> Statistics {
    let seed = std::env::var("ROCK_TEST_SEED").map_or(0, |seed| seed.parse::<u64>().unwrap());
    let source = generator::source(seed * 100 + salt, KERNELS);
    let (device, host) = (Device::with_flags(&source, gpu, flags), toolchain::for_host(&source));
    let mut random = Random(seed);
    let states: Vec<u8> = (0..WORKGROUPS * BLOCK).flat_map(|_| random.state()).collect();
    let states: Vec<u64> = states.as_chunks().0.iter().map(|&it| u64::from_le_bytes(it)).collect();
    let input = device.buffer("input", &states);

    let mut statistics = Statistics::default();
    for name in (0..KERNELS).map(|index| format!("k{index}")) {
        let mut expected = vec![0u64; WORKGROUPS * BLOCK];
        // SAFETY: this is the signature in `generated.h`, and both arrays cover every workgroup.
        unsafe {
            let run = host.get::<extern "C" fn(*const u64, *mut u64, u32)>(&name).unwrap();
            (0..WORKGROUPS as u32)
                .for_each(|group| run(states.as_ptr(), expected.as_mut_ptr(), group));
        }
        for bits in [128, 256, 512] {
            let output = device.buffer("output", &vec![0u64; expected.len()]);
            let launch = launch(WORKGROUPS as u32, BLOCK as u32, &[input.address, output.address]);
            statistics.merge(&device.run(&name, &launch.vector_bits(bits).statistics(bits == 128)));
            let wrong: Vec<_> =
                (0..expected.len()).filter(|&i| output.read()[i] != expected[i]).collect();
            if let Some(first) = wrong.first() {
                let file = format!("{}/{}-{}.hip", env!("CARGO_TARGET_TMPDIR"), gpu.0, gpu.1);
                std::fs::write(&file, &source).unwrap();
                let count = wrong.len();
                panic!(
                    "{name} of {file}, {bits}-bit vectors: {count} items differ, from {first} on"
                );
            }
        }
    }
    assert_eq!(device.program.kernel("k0").unwrap().wave_size(), gpu.1);
    statistics
}

fn ran(statistics: &Statistics, prefix: &str) -> bool {
    statistics.by_mnemonic.keys().any(|mnemonic| mnemonic.starts_with(prefix))
}

#[test]
#[ignore = "needs the toolchain"]
fn gfx803_agrees_with_the_host() {
    assert!(ran(&agrees_with_the_host(GFX803, 1), "flat_load"));
}

#[test]
#[ignore = "needs the toolchain"]
fn gfx9_agrees_with_the_host() {
    assert!(ran(&agrees_with_the_host(GFX900, 2), "v_pk_"));
    assert!(ran(&agrees_with_the_host(GFX90A, 3), "v_pk_"));
    assert!(ran(&agrees_with_the_host(GFX942, 4), "v_lshl_add_u64"));
    assert!(ran(&agrees_with_the_host(GFX950, 12), "v_bitop3"));
}

#[test]
#[ignore = "needs the toolchain"]
fn gfx10_agrees_with_the_host() {
    assert!(ran(&agrees_with_the_host(GFX1036, 5), "s_swappc"));
    assert!(ran(&agrees_with_the_host(GFX1036.wave64(), 6), "s_and_saveexec_b64"));
}

#[test]
#[ignore = "needs the toolchain"]
fn gfx11_agrees_with_the_host() {
    assert!(ran(&agrees_with_the_host(GFX1100, 7), "v_dual_"));
    assert!(ran(&agrees_with_the_host(GFX1100.wave64(), 8), "scratch_load"));
}

#[test]
#[ignore = "needs the toolchain"]
fn gfx12_agrees_with_the_host() {
    assert!(ran(&agrees_with_the_host(GFX1200, 9), "v_dual_"));
    assert!(ran(&agrees_with_the_host(GFX1200.wave64(), 10), "s_barrier_wait"));
}

#[test]
#[ignore = "needs the toolchain"]
fn unoptimised_code_agrees_with_the_host() {
    assert!(ran(&agrees_with_flags(GFX1036, 11, &["-O0"]), "v_writelane"));
}
