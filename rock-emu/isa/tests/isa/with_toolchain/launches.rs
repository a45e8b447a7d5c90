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
