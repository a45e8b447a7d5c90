//! Data races, and the ways of synchronising that are none.

use rock_emu_isa::FaultKind;

use crate::device::{Device, launch};
use crate::toolchain::*;

/// Each kernel has its race only if `how` is 0.
const SOURCE: &str = r#"
    DEVICE void meet() {
        __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
        __builtin_amdgcn_s_barrier();
        __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
    }
    KERNEL read_too_soon(u32 *out, u64 how) {
        SHARED u32 slots[128];
        slots[THREAD] = THREAD;
        if (how) meet();
        out[THREAD] = slots[THREAD % 64];
    }
    KERNEL overwrite_too_soon(u32 *out, u64 how) {
        SHARED u32 slots[128];
        slots[THREAD] = THREAD;
        meet();
        out[THREAD] = slots[THREAD % 64 + 64];
        if (how) meet();
        slots[THREAD] = 1000;
        meet();
        out[THREAD] += slots[127 - THREAD];
    }
    KERNEL neighbouring_bytes(u32 *out, u64 how) {
        if (THREAD == 0) ((unsigned char *)out)[GROUP * how] = GROUP + 1;
    }
    KERNEL agreed_value(u32 *out, u64 how) { *out = how ? 7 : GROUP + 1; }
    KERNEL counter(u32 *out, u64 how) {
        if (how) __atomic_fetch_add(out, 1, __ATOMIC_RELAXED);
        else if (THREAD == 0) out[1] += 1;
    }
    KERNEL handed_on(u32 *out, u64 how) {
        if (THREAD > 0) return;
        if (how) while (__atomic_load_n(out, __ATOMIC_ACQUIRE) != GROUP) {}
        out[GROUP + 2] = out[GROUP + 1] + 1;
        if (how) __atomic_store_n(out, GROUP + 1, __ATOMIC_RELEASE);
    }"#;

#[test]
#[ignore = "needs the toolchain"]
fn a_race_stops_the_kernel_and_names_both_accesses() {
    for gpu in [GFX803, GFX1036, GFX1100] {
        let device = Device::new(SOURCE, gpu);
        for (kernel, groups, is_lds, writes) in [
            ("read_too_soon", 1, true, [true, false]),
            ("overwrite_too_soon", 1, true, [false, true]),
            ("neighbouring_bytes", 2, false, [true, true]),
            ("agreed_value", 2, false, [true, true]),
            ("counter", 2, false, [true, false]),
            ("handed_on", 2, false, [true, false]),
        ] {
            let out = [0, 1].map(|_| device.buffer("out", &[0u32; 128]));
            let with =
                |how: usize| launch(groups, 128, &[out[how].address, how as u64]).races(true);
            device.run(kernel, &with(1));
            let fault = device.fault(kernel, &with(0));
            let FaultKind::Race { write, lds_offset, other } = &fault.kind else {
                panic!("{fault}")
            };
            assert_eq!((lds_offset.is_some(), [other.write, *write]), (is_lds, writes), "{fault}");
            assert_ne!((other.workgroup, other.wave), (fault.workgroup, fault.wave), "{fault}");
            assert_eq!(other.instruction.starts_with("ds_"), is_lds, "{fault}");
            assert!(fault.to_string().contains(&other.instruction), "{fault}");
        }
    }
}
