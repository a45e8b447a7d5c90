//! Mistakes that hardware would hide stop the kernel with a report, and their neighbours do not.

use std::sync::LazyLock;

use rock_emu_isa::{BadAccess, Fault, FaultKind, POISON, Program};

use crate::device::{DISASSEMBLER, Device, launch};
use crate::toolchain::{self, GFX803, GFX1036, GFX1200};

/// Flat, global and buffer addressing, and both wave sizes.
static DEVICES: LazyLock<[Device; 3]> = LazyLock::new(|| {
    [GFX803, GFX1036, GFX1200].map(|gpu| Device::new(include_str!("../kernels/faults.hip"), gpu))
});

fn bad_access(fault: &Fault, writes: bool) -> &BadAccess {
    match &fault.kind {
        FaultKind::Memory { write, access } if *write == writes => access,
        _ => panic!("{fault}"),
    }
}

#[test]
#[ignore = "needs the toolchain"]
fn a_load_one_element_out_names_the_kernel_instruction_and_allocation() {
    for device in &*DEVICES {
        let (input, out) = (device.buffer("input", &[7u32; 64]), device.buffer("out", &[0u32; 64]));
        let shifted = |shift: i64| launch(1, 64, &[input.address, out.address, shift as u64]);
        device.run("load", &shifted(0));
        assert_eq!(out.read(), [7; 64]);

        let fault = device.fault("load", &shifted(1));
        assert_eq!(bad_access(&fault, false).address, input.address + 256);
        let report = fault.to_string();
        for part in ["kernel `load`", "read of 4 bytes", "0 bytes after the end of input", "_load_"]
        {
            assert!(report.contains(part), "{report}");
        }
        assert!(device.fault("load", &shifted(-1)).to_string().contains("4 bytes before input"));
    }
}

#[test]
#[ignore = "needs the toolchain"]
fn a_store_out_of_bounds_is_not_made_and_names_its_workgroup() {
    for device in &*DEVICES {
        let out = device.buffer("out", &[0u32; 192]);
        let fault = device.fault("store", &launch(3, 64, &[out.address, 1]));
        assert_eq!(bad_access(&fault, true).address, out.address + 768);
        assert_eq!((fault.workgroup, fault.wave), ([2, 0, 0], 64 / device.gpu.1 - 1));
        assert!(out.margins_are_untouched());
    }
}

#[test]
#[ignore = "needs the toolchain"]
fn scalar_loads_and_loads_from_two_allocations_are_checked_too() {
    for device in &*DEVICES {
        let [a, b, out] = [1u32, 2, 0].map(|value| device.buffer("buffer", &[value; 64]));
        device.run("load_uniform", &launch(1, 1, &[a.address, out.address, 63]));
        let fault = device.fault("load_uniform", &launch(1, 1, &[a.address, out.address, 64]));
        assert_eq!(bad_access(&fault, false).address, a.address + 256);
        assert!(fault.instruction.starts_with("s_load"), "{fault}");

        let either = |shift| launch(1, 64, &[a.address, b.address, out.address, shift]);
        device.run("load_either", &either(0));
        assert_eq!(out.read()[..4], [2, 1, 2, 1]);
        let fault = device.fault("load_either", &either(1));
        assert_eq!(bad_access(&fault, false).address, a.address + 256);
    }
}

#[test]
#[ignore = "needs the toolchain"]
fn a_use_after_free_names_what_was_freed() {
    for device in &*DEVICES {
        let out = device.buffer("victim", &[0u32; 64]);
        device.run("store", &launch(1, 64, &[out.address, 0]));
        device.space.retire(out.address);
        let fault = device.fault("store", &launch(1, 64, &[out.address, 0]));
        let nearest = bad_access(&fault, true).nearest.as_ref().unwrap();
        assert_eq!((&*nearest.label, nearest.freed), ("victim", true));
    }
}

#[test]
#[ignore = "needs the toolchain"]
fn an_atomic_must_be_aligned_and_in_bounds() {
    for device in &*DEVICES {
        let out = device.buffer("out", &[0u32; 2]);
        let at = |offset| device.fault("add", &launch(1, 64, &[out.address, offset]));
        assert!(matches!(at(2).kind, FaultKind::Misaligned { size: 4 }));
        assert_eq!(bad_access(&at(8), true).address, out.address + 8);
    }
}

#[test]
#[ignore = "needs the toolchain"]
fn lds_and_scratch_end_where_the_launch_and_the_kernel_say() {
    for device in &*DEVICES {
        let out = device.buffer("out", &[0u32; 64]);
        device.run("lds", &launch(1, 64, &[out.address, 0]).dynamic_lds(256));
        assert!(out.read().iter().copied().eq((0..64).rev()));
        let fault = device.fault("lds", &launch(1, 64, &[out.address, 1]).dynamic_lds(256));
        assert!(matches!(fault.kind, FaultKind::Lds { write: true, offset: 256, limit: 256, .. }));
        device.run("lds_ahead", &launch(1, 64, &[out.address]).dynamic_lds(256));
        assert!(out.read().iter().copied().eq((1..64).chain([POISON])));

        let fault = device.fault("scratch", &launch(1, 64, &[out.address, 1000]));
        assert!(matches!(fault.kind, FaultKind::Scratch { write: false, .. }), "{fault}");
    }
}

#[test]
#[ignore = "needs the toolchain"]
fn registers_lds_and_scratch_start_poisoned() {
    for device in &*DEVICES {
        let out = device.buffer("out", &[0u32; 4]);
        device.run("unwritten", &launch(1, 1, &[out.address]));
        device.run("scratch", &launch(1, 1, &[out.address + 12, 5]));
        assert_eq!(out.read(), [POISON; 4], "{:?}", device.gpu);
    }
}

#[test]
#[ignore = "needs the toolchain"]
fn only_a_barrier_that_can_never_complete_is_reported() {
    for device in &*DEVICES {
        let block = 3 * device.gpu.1;
        let fault = device.fault("deadlock", &launch(1, block, &[]));
        assert!(matches!(fault.kind, FaultKind::Barrier { waiting: 2, waves: 3 }), "{fault}");
        assert!(fault.instruction.starts_with("s_barrier"), "{fault}");

        let out = device.buffer("out", &vec![0u32; device.gpu.1 as usize]);
        device.run("early_exit", &launch(1, block, &[out.address]));
        assert!(out.read().iter().all(|&value| value == 1));
    }
    let fault = DEVICES[2].fault("unsignalled", &launch(1, 64, &[]));
    assert!(matches!(fault.kind, FaultKind::Barrier { waiting: 2, waves: 2 }), "{fault}");
}

#[test]
#[ignore = "needs the toolchain"]
fn waiting_for_memory_that_nothing_writes_is_reported() {
    let device =
        Device::new("KERNEL spin(const volatile u32 *flag) { while (!*flag) {} }", GFX1036);
    let flag = device.buffer("flag", &[0u32]);
    let fault = device.fault("spin", &launch(3, 32, &[flag.address]));
    assert!(matches!(fault.kind, FaultKind::Stalled), "{fault}");
}

#[test]
#[ignore = "needs the toolchain"]
fn a_missing_barrier_that_one_order_of_waves_hides_shows_in_the_other() {
    for device in &*DEVICES {
        for (reversed, expected) in [(false, 1), (true, 0)] {
            let (flag, seen) = (device.buffer("flag", &[0u32]), device.buffer("seen", &[9u32]));
            let launch = launch(1, 128, &[flag.address, seen.address]).reversed(reversed);
            device.run("unfenced", &launch);
            assert_eq!(seen.read(), [expected]);
        }
    }
}

#[test]
#[ignore = "needs the toolchain"]
fn a_pointer_may_lead_into_another_code_object_but_not_into_data() {
    const OTHER: &str = "DEVICE u32 triple(u32 x) { return 3 * x; }
        KERNEL find(u32 (**out)(u32)) { *out = triple; }";
    for device in &*DEVICES {
        let code = toolchain::for_gpu(OTHER, device.gpu, &[]);
        let other = Program::load(&code, &device.space, &DISASSEMBLER).unwrap();
        let (found, out) = (device.buffer("found", &[0u64]), device.buffer("out", &[0u32; 4]));
        other.kernel("find").unwrap().dispatch(&launch(1, 1, &[found.address])).unwrap();
        device.run("apply", &launch(1, 4, &[found.read()[0], out.address]));
        assert_eq!(out.read(), [0, 3, 6, 9]);
        let fault = device.fault("call", &launch(1, 1, &[out.address]));
        assert!(matches!(fault.kind, FaultKind::Jump { .. }), "{fault}");
    }
}

#[test]
#[ignore = "needs the toolchain"]
fn traps_host_services_and_wild_jumps_are_reported() {
    for device in &*DEVICES {
        device.run("trap", &launch(1, 1, &[0]));
        assert!(matches!(device.fault("trap", &launch(1, 1, &[1])).kind, FaultKind::Trap { .. }));
        assert!(device.fault("print", &launch(1, 1, &[])).to_string().contains("printf"));
        let fault = device.fault("call", &launch(1, 1, &[0x1234]));
        assert!(matches!(fault.kind, FaultKind::Jump { address: 0x1234 }), "{fault}");
    }
}

#[test]
#[ignore = "needs the toolchain"]
fn an_unknown_instruction_is_named_when_reached_and_by_a_scan() {
    for device in &*DEVICES {
        device.run("unknown", &launch(1, 1, &[0]));
        let fault = device.fault("unknown", &launch(1, 1, &[1]));
        assert!(matches!(fault.kind, FaultKind::Unsupported { .. }), "{fault}");
        assert!(fault.kernel == "unknown" && fault.kind.to_string().contains("`v_cubeid_f32`"));
        let unsupported = device.program.coverage().unwrap().unsupported;
        assert!(unsupported.keys().eq(["v_cubeid_f32"]), "{unsupported:?}");
    }
}

#[test]
#[ignore = "needs the toolchain"]
fn with_debug_information_a_fault_names_its_line_and_the_calls_around_it() {
    let source = "INLINE void set(volatile u32 *to) {
        *to = 1; }
        KERNEL twice(u32 *first, u32 *second) {
            set(first);
            set(second);
        }";
    for flag in ["-g", "-gline-tables-only", "-g0"] {
        let device = Device::with_flags(source, GFX1036, &[flag]);
        let good = device.buffer("good", &[0u32]);
        for (arguments, call) in [([0, good.address], 4), ([good.address, 0], 5)] {
            let fault = device.fault("twice", &launch(1, 1, &arguments));
            let lines: Vec<_> = fault.lines.iter().filter_map(|it| it.rsplit('/').next()).collect();
            let expected = if flag == "-g0" { "" } else { &format!("source:2 source:{call}") };
            assert_eq!(lines.join(" "), expected, "{flag}");
            assert!(fault.lines.iter().all(|line| fault.to_string().contains(line)));
        }
    }
}
