//! What a kernel is told about its launch, what a launch may ask, and what it reports.

use rock_emu_isa::{AddressSpace, Error, Launch, Program};

use crate::device::{DISASSEMBLER, Device, launch};
use crate::generator::Random;
use crate::toolchain::{self, *};

const POSITIONS: &str = r#"
    extern "C" DEVICE __attribute__((const)) u64 __ockl_get_global_id(u32), __ockl_get_global_size(u32),
        __ockl_get_local_size(u32);
    KERNEL positions(u32 *out) {
        u32 index = 0, sizes = 0;
        for (int axis = 2; axis >= 0; axis--) {
            index = index * __ockl_get_global_size(axis) + __ockl_get_global_id(axis);
            sizes = sizes * 10 + __ockl_get_local_size(axis);
        }
        out[index] += sizes;
    }"#;

const BANKS: &str = "KERNEL __attribute__((amdgpu_flat_work_group_size(1, 64))) banks(u64 stride) {
        SHARED u32 slots[2048];
        ((volatile u32 __attribute__((address_space(3))) *)slots)[THREAD * stride] = 1;
    }";

#[test]
#[ignore = "needs the toolchain"]
fn every_work_item_of_an_uneven_grid_runs_once_and_knows_its_place() {
    let (items, block) = ([17, 7, 9], [5, 3, 7]);
    let preload = ["-mllvm", "-amdgpu-kernarg-preload-count=4"];
    for (gpu, flags) in [
        (GFX803, &["-mcode-object-version=4"][..]),
        (GFX942, &preload),
        (GFX1036, &[]),
        (GFX1100, &[]),
        (GFX1200, &[]),
    ] {
        let device =
            Device::with_flags(POSITIONS, gpu, &[flags, &["-fno-offload-uniform-block"]].concat());
        let out = device.buffer("out", &[0u32; 17 * 7 * 9]);
        let launch = Launch::new([1; 3], block, &out.address.to_le_bytes()).work_items(items);
        device.run("positions", &launch);
        for (&found, index) in out.read().iter().zip(0..) {
            let id = [index % 17, index / 17 % 7, index / (17 * 7)];
            let size =
                |axis: usize| (items[axis] - id[axis] / block[axis] * block[axis]).min(block[axis]);
            assert_eq!(found, size(0) + 10 * size(1) + 100 * size(2), "{gpu:?} at {id:?}");
        }
    }
}

#[test]
#[ignore = "needs the toolchain"]
fn statistics_count_instructions_and_bank_conflicts() {
    let device = Device::new(BANKS, GFX1036);
    // With a stride of 0 all lanes want one word, which is broadcast.
    for (stride, conflicts) in [(0, 0), (1, 0), (2, 1), (17, 0), (8, 7), (32, 31)] {
        let statistics = device.run("banks", &launch(3, 64, &[stride]).statistics(true));
        assert_eq!((statistics.lds_accesses, statistics.lds_bank_conflicts), (6, 6 * conflicts));
        assert_eq!((statistics.waves, statistics.by_mnemonic["ds_write_b32"]), (6, 6));
        assert_eq!(statistics.instructions, statistics.by_mnemonic.values().sum::<u64>());
    }
}

#[test]
#[ignore = "needs the toolchain"]
fn a_launch_that_does_not_fit_is_refused_with_the_limit() {
    let device = Device::new(BANKS, GFX1036);
    for (launch, reason) in [
        (launch(0, 64, &[1]), "nothing to run"),
        (launch(1, 0, &[1]), "nothing to run"),
        (launch(1, 65, &[1]), "limit of 64"),
        (launch(u32::MAX, 2, &[1]), "exceed 32 bits"),
        (launch(1, 64, &[]), "takes 8 bytes"),
        (launch(1, 64, &[1]).dynamic_lds(57345), "65537 bytes of LDS"),
    ] {
        let error = device.try_run("banks", &launch).unwrap_err();
        assert!(
            matches!(error, Error::Launch { .. }) && error.to_string().contains(reason),
            "{error}"
        );
    }
    assert!(matches!(device.program.kernel("bank"), Err(Error::NoSuchKernel { .. })));
}

#[test]
#[ignore = "needs the toolchain"]
fn a_damaged_code_object_is_loaded_or_refused_without_a_panic() {
    let (intact, space) = (toolchain::for_gpu(BANKS, GFX1036, &[]), AddressSpace::new());
    let (mut random, mut refused) = (Random(1), 0);
    for _ in 0..3000 {
        let mut bytes = intact.clone();
        (0..4).for_each(|_| bytes[random.below(intact.len())] = random.next() as u8);
        let loaded = Program::load(&bytes, &space, &DISASSEMBLER).and_then(|it| it.kernel("banks"));
        refused += u32::from(loaded.is_err());
    }
    assert!((100..2900).contains(&refused), "{refused} were refused");
}

const ROTATE: &str = r#"
    extern "C" DEVICE void __ockl_grid_sync();
    KERNEL rotate(u32 *data, u64 groups) {
        for (int round = 0; round < 3; round++) {
            u32 next = data[(GROUP + 1) % groups * 96 + THREAD];
            __ockl_grid_sync();
            data[GROUP * 96 + THREAD] = next;
            __ockl_grid_sync();
        }
    }"#;

/// gfx803 retries its GWS barrier in a loop, gfx1036 does not, and gfx1100 counts in memory.
#[test]
#[ignore = "needs the toolchain"]
fn a_grid_synchronises_only_in_a_cooperative_launch() {
    const GROUPS: u32 = 70;
    for gpu in [GFX803, GFX1036, GFX1100] {
        let device = Device::new(ROTATE, gpu);
        for threads in [1, 2] {
            let data = device.buffer("data", &Vec::from_iter(0..GROUPS * 96));
            let launch = launch(GROUPS, 96, &[data.address, GROUPS.into()]).threads(threads);
            device.fault("rotate", &launch);
            device.run("rotate", &launch.cooperative(true));
            let expected = (3 * 96..GROUPS * 96).chain(0..3 * 96);
            assert!(data.read().iter().copied().eq(expected), "{gpu:?}");
        }
    }
}

#[test]
#[ignore = "needs the toolchain"]
#[cfg(target_arch = "x86_64")]
fn the_hosts_floating_point_mode_does_not_reach_kernels() {
    /// Sets SSE's control register, and returns what it held.
    fn exchange_mode(new: u32) -> u32 {
        let mut old = 0u32;
        // SAFETY: both point to words, and the test does no arithmetic of its own meanwhile.
        unsafe { std::arch::asm!("stmxcsr [{}]", "ldmxcsr [{}]", in(reg) &mut old, in(reg) &new) };
        old
    }
    let source = "KERNEL square(f64 *x) { x[GROUP] *= x[GROUP]; }";
    let (tiny, above_one) = (2f64.powi(-530), 1.0 + f64::EPSILON);
    let inputs = [tiny, above_one, f64::MAX, 0.1].repeat(1000);
    let squares: Vec<_> = inputs.iter().map(|x| x * x).collect();
    // Flush denormals; round up; trap on everything.
    for mode in [0x9fc0, 0x5f80, 0] {
        let device = Device::new(source, GFX1036);
        let data = device.buffer("data", &inputs);
        let usual = exchange_mode(mode);
        let outcome = device.try_run("square", &launch(4000, 1, &[data.address]).threads(2));
        assert_eq!(exchange_mode(usual), mode, "the caller's mode is restored");
        assert!(outcome.is_ok() && data.read() == squares, "{mode:#x}");
    }
}
