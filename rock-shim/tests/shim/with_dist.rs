//! The contract with rocBLAS's callers, as far as it can be seen without running a kernel.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use rock_core::audit;
use rock_core::elf::Elf;

use crate::call::{self, CONJUGATE, Gemm, NONE, TRANSPOSE};
use crate::entry::{self, BF16, C64, F16, F32, F64, I8, I32};
use crate::program::{self, Program};

const SERVED: &str = "launch; status 0";

/// Checks what happens during each call, and its status.
fn check(program: &Program, cases: &[(Gemm, &str)]) -> String {
    let calls: Vec<_> = cases.iter().map(|(call, _)| call.clone()).collect();
    let report = program.run(&calls);
    for ((call, expected), got) in cases.iter().zip(&report.calls) {
        assert_eq!(got, expected, "for {call}\n{}", report.log);
    }
    report.log
}

fn statuses_of_rocblas(calls: &[Gemm]) -> Vec<u32> {
    Program::on_rocblas_without_gpu()
        .variable("ROCK_SHIM", "off")
        .run_without_shim(calls)
        .statuses()
}

#[test]
#[ignore = "needs a dist"]
fn each_check_comes_before_the_next() {
    // Each call also has the fault of the row below it.
    let cases = [
        (Gemm::new([0, NONE], [5, 7, 3, 2]).with("null-handle,query"), "status 1"),
        (Gemm::new([0, NONE], [5, 7, 3, 2]).with("query"), "status 10"),
        (Gemm::new([NONE, 114], [-1, 7, 3, 2]), "status 11"),
        (Gemm::sized([0, 7, 3, -1]), "status 4"),
        (Gemm::sized([0, 7, 3, 2]).leading([0, 2, 0]), "status 4"),
        (Gemm::sized([0, 7, 3, 2]).leading([0, 3, 0]).with("null-beta"), "status 0"),
        (Gemm::sized([5, 7, 0, 2]).scalars(0.0, 1.0).with("null-beta"), "status 3"),
        (Gemm::sized([5, 7, 0, 2]).scalars(2.0, 1.0).with("null-alpha,null-c"), "status 0"),
        (Gemm::small().scalars(0.0, 1.0).with("null-a,null-b,null-c"), "status 0"),
        (Gemm::small().scalars(0.0, 3.0).with("null-c"), "status 3"),
        (Gemm::small().with("null-b"), "status 3"),
        (Gemm::small().scalars(0.0, 3.0).with("null-a,null-b"), SERVED),
    ];
    assert_eq!(check(&Program::on_stubs(), &cases), "");
}

#[test]
#[ignore = "needs a dist"]
fn every_status_is_the_one_that_the_real_rocblas_gives() {
    let calls = call::sweep();
    let theirs = statuses_of_rocblas(&calls);
    let ours = Program::on_stubs().run(&calls).statuses();
    for (call, (ours, theirs)) in calls.iter().zip(ours.iter().zip(&theirs)) {
        assert_eq!(ours, theirs, "for {call}");
    }
    assert!([0, 1, 3, 4, 10, 11].iter().all(|status| theirs.contains(status)));
}

#[test]
#[ignore = "needs a dist"]
fn all_36_functions_agree_with_the_real_rocblas_on_random_faults() {
    let calls = call::random_faults(1036, 20_000);
    let theirs = statuses_of_rocblas(&calls);
    // With no kernel for the target, whatever passes our checks gets the stub's status.
    let ours = Program::on_stubs().variable("TARGET", "gfx9999").run(&calls).statuses();
    for (call, (&ours, &theirs)) in calls.iter().zip(ours.iter().zip(&theirs)) {
        assert_eq!(if ours == 77 { 0 } else { ours }, theirs, "for {call}");
    }
    for status in [0, 1, 2, 3, 4, 10, 11, 77] {
        assert!(ours.iter().filter(|&&ours| ours == status).count() > 200, "few give {status}");
    }
}

#[test]
#[ignore = "needs a dist"]
fn ex_launches_nothing_for_a_question_and_forwards_what_it_cannot_know() {
    let flagged = |types, ex_flags| Gemm { ex_flags, ..Gemm::small().ex(types) };
    let query = |types| Gemm::small().ex(types).with("query,null-a,null-beta");
    let cases = [
        (flagged([F32; 3], 0x8), "status 0"),
        (flagged([F32; 3], 0x8).with("null-d"), "status 3"),
        (query([F16, F16, F32]), "status 10"),
        (query([BF16, F32, F32]).with("short-ldd"), "status 4"),
        (query([BF16, F64, F32]), "status 2"),
        // PyTorch passes the first, and the hipBLAS of ROCm 5 the second, whatever the type.
        (flagged([F32; 3], 0x4), SERVED),
        (flagged([F32; 3], 0x1), SERVED),
        (flagged([I8, I32, I32], 0x1), "status 77"),
        (flagged([F32; 3], 0x40), "status 77"),
    ];
    check(&Program::on_stubs(), &cases);
}

#[test]
#[ignore = "needs a dist"]
fn a_product_that_wants_subnormal_f16_is_forwarded_only_where_they_would_be_flushed() {
    let call = Gemm { ex_flags: 0x4, ..Gemm::small().ex([F16, F16, F32]) };
    check(&Program::on_stubs(), &[(call.clone(), SERVED)]);
    let log = check(&Program::on_stubs().variable("TARGET", "gfx90a"), &[(call, "status 77")]);
    assert!(log.contains("fp16_alt_impl"), "{log}");
}

#[test]
#[ignore = "needs a dist"]
fn rock_shim_chooses_the_calls_and_an_unknown_word_is_reported() {
    let cases = [
        (Gemm::small().ex([F32; 3]), SERVED),
        (Gemm::small().ex([C64; 3]), "status 77"),
        (Gemm::small().through("rocblas_sgemm_batched_64", [F32; 3]), "status 77"),
    ];
    let narrowed = |setting| check(&Program::on_stubs().variable("ROCK_SHIM", setting), &cases);
    assert_eq!(narrowed("F32; -rocblas_sgemm_batched"), "");
    let log = narrowed("f32,c46,-sgemm_batched");
    assert!(log.lines().count() == 1 && log.contains("ROCK_SHIM does not know `c46`"), "{log}");
}

#[test]
#[ignore = "needs a dist"]
fn a_call_that_fails_in_the_shim_is_not_offered_to_any_copy_of_the_hook() {
    let calls = [Gemm::small(), Gemm::small().ex([F32; 3])];
    let program = Program::on_rocblas_without_gpu;
    for program in [program(), program().with_another_hook()] {
        let program = program.variable("HIP_VISIBLE_DEVICES", "-1").variable("ROCK_LOG", "1");
        let report = program.run(&calls);
        assert!(report.calls.iter().all(|it| it == "rocBLAS's launch; status 0"), "{}", report.log);
        let lines: Vec<_> = report.log.lines().collect();
        assert!(lines.len() == 2 && lines.iter().all(|it| it.contains("forwarded")), "{lines:?}");

        // The hook is there, and says so when the shim is not.
        let report = program.run_without_shim(&calls);
        assert!(report.calls.iter().all(|it| it == "rocBLAS's launch; status 0"), "{}", report.log);
        assert_eq!(report.log.matches("left to rocBLAS").count(), 2, "{}", report.log);
    }
}

#[test]
#[ignore = "needs a dist"]
fn many_threads_on_two_different_gpus_are_served_through_either_door() {
    let modes = ["", "other-device", "device-scalars", "capture"];
    let shapes = [[67, 35, 19, 2], [9, 5, 3000, 1]].map(Gemm::sized);
    let calls =
        shapes.map(|call| modes.map(|mode| call.clone().with(mode).with("verify"))).concat();
    for (entry_point, option) in [("rock-shim", &["--shim"][..]), ("rock-hook", &[])] {
        let options = [&["--emulate", "gfx1036,gfx803"], option].concat();
        let program = Program::as_plugin_on_rocblas().under_rock_run(&options);
        let program = program.variable("THREADS", "8").variable("ROCK_LOG", "info");
        program.run_without_shim(&calls).assert_right(&calls, entry_point, "served by rock");
    }
}

#[test]
#[ignore = "needs a dist"]
fn a_cold_compile_leaves_the_callers_stack_and_signals_alone() {
    for (entry_point, option) in [("rock-shim", &["--shim"][..]), ("rock-hook", &[])] {
        let cache = tempfile::tempdir().unwrap();
        let program = Program::harmless("compile")
            .under_rock_run(&[&["--emulate", "gfx803"], option].concat())
            .variable("ROCK_CACHE", cache.path().to_str().unwrap());
        let [_, log] = program.variable("ROCK_LOG", "info").output(None, &[]);
        assert!(log.starts_with(entry_point) && log.trim().ends_with("served by rock"), "{log}");
    }
}

#[test]
#[ignore = "needs a dist"]
fn a_deep_product_waits_for_no_other_stream() {
    for option in [&["--shim"][..], &[]] {
        let options = [&["--emulate", "gfx1036"], option].concat();
        let program = Program::harmless("streams").under_rock_run(&options);
        let [_, log] = program.variable("ROCK_LOG", "info").output(None, &[]);
        assert_eq!(log.matches("served by rock").count(), 2, "{log}");
    }
}

#[test]
#[ignore = "needs a dist"]
fn the_hook_outlasts_a_change_of_folder_and_says_once_that_its_shim_is_damaged() {
    let folder = tempfile::tempdir().unwrap();
    let (lib, own) = (program::dist().join("lib"), folder.path().join("own"));
    fs::create_dir(&own).unwrap();
    fs::copy(lib.join("librocblas.so.4"), own.join("librocblas.so.4")).unwrap();
    let shim = fs::read(program::shim()).unwrap();
    let program = Program::harmless("folder");
    let log_with = |shim: &[u8]| {
        fs::write(own.join("librock_shim.so"), shim).unwrap();
        let mut rock = Command::new(program::dist().join("bin/rock"));
        let script = r#"LD_LIBRARY_PATH="own:$LD_LIBRARY_PATH" exec "$@""#;
        rock.args(["run", "--emulate", "gfx1036", "--", "sh", "-c", script, "sh"]);
        let output = rock.args(program.words()).current_dir(&folder).env("ROCK_LOG", "info");
        let output = output.output().unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stderr).unwrap()
    };
    assert_eq!(log_with(&shim).matches("served by rock").count(), 2);
    for damaged in [&shim[..shim.len() / 2], b"text"] {
        let log = log_with(damaged);
        assert!(log.lines().count() == 1 && log.contains("librock_shim.so is damaged"), "{log}");
    }
}

#[test]
#[ignore = "needs a dist"]
fn a_whole_batch_is_one_launch_on_the_handles_stream_and_device() {
    let cases = [
        Gemm::small().with("other-device"),
        Gemm::small().plain(),
        Gemm::new([TRANSPOSE, CONJUGATE], [130, 70, 40, 9]),
        Gemm::sized([2, 2, 2, 70_000]),
        Gemm { strides: [0, -100, 100], ..Gemm::small() },
    ];
    check(&Program::on_stubs(), &cases.map(|call| (call, SERVED)));
}

#[test]
#[ignore = "needs a dist"]
fn device_scalars_are_waited_for_only_when_the_status_depends_on_them() {
    let device = || Gemm::small().with("device-scalars");
    let cases = [
        (device(), SERVED),
        (Gemm::sized([5, 7, 0, 2]).with("device-scalars,null-alpha,null-a"), SERVED),
        (device().with("null-alpha"), "status 3"),
        (device().with("null-a"), "copy; wait; copy; wait; status 3"),
        (device().scalars(0.0, 3.0).with("null-a"), "copy; wait; copy; wait; launch; status 0"),
    ];
    check(&Program::on_stubs(), &cases);
}

#[test]
#[ignore = "needs a dist"]
fn a_captured_call_never_waits_and_allocates_only_for_split_k() {
    let cases = [
        (Gemm::sized([8, 8, 50_000, 1]).with("capture"), "allocate; launch; launch; status 0"),
        (Gemm::small().with("capture,device-scalars"), SERVED),
        (Gemm::small().with("capture,device-scalars,null-a"), "status 3"),
    ];
    check(&Program::on_stubs(), &cases);
}

#[test]
#[ignore = "needs a dist"]
fn the_callers_last_error_is_still_there() {
    let cases = [(Gemm::small().with("earlier-error"), "launch; status 0; last error 101")];
    check(&Program::on_stubs(), &cases);
}

#[test]
#[ignore = "needs a dist"]
fn what_cannot_be_served_reaches_rocblas_once_and_unchanged() {
    let call = Gemm::new([TRANSPOSE, NONE], [5, 7, 3, 2]);
    let cases = [
        (call.clone(), "rocBLAS 112 111 5 7 3 2 2 3 4 5 8 21 36 57; status 77"),
        (call.plain(), "rocBLAS 112 111 5 7 3 1 2 3 4 5 8 0 0 0; status 77"),
    ];
    for failing in ["hipModuleLoadData", "hipModuleLaunchKernel"] {
        for program in [Program::on_stubs(), Program::as_plugin()] {
            let program = program.variable("FAIL", failing);
            let warning = check(&program, &cases);
            assert!(warning.lines().count() == 1 && warning.contains(failing), "{warning}");
            let log = check(&program.variable("ROCK_LOG", "info"), &cases);
            assert_eq!(log.matches("forwarded to rocBLAS").count(), cases.len(), "{log}");
        }
    }
}

#[test]
#[ignore = "needs a dist"]
fn another_target_is_served_if_hiprtc_knows_it() {
    let cases = [(Gemm::small(), SERVED)];
    assert_eq!(check(&Program::on_stubs().variable("TARGET", "gfx803"), &cases), "");
    let forwarded = (Gemm::small(), "rocBLAS 111 111 5 7 3 2 2 3 6 5 8 19 36 57; status 77");
    let program = Program::on_stubs().variable("TARGET", "gfx9999");
    let log = check(&program, &[forwarded.clone(), forwarded]);
    assert!(log.contains("cannot compile for gfx9999"), "{log}");
}

#[test]
#[ignore = "needs a dist"]
fn the_real_rocblas_takes_over_when_hip_has_no_device() {
    let program = Program::on_rocblas_without_gpu().variable("HIP_VISIBLE_DEVICES", "-1");
    let log = check(&program, &[(Gemm::small(), "rocBLAS's launch; status 0")]);
    assert!(log.contains("forwarded to rocBLAS") && log.contains("no AMD GPU"), "{log}");
}

#[test]
#[ignore = "needs a dist"]
fn a_locally_loaded_rocblas_is_served_and_the_log_says_so() {
    let cases = [(Gemm::small().plain(), SERVED), (Gemm::sized([-5, 7, 3, 2]), "status 4")];
    assert_eq!(
        check(&Program::as_plugin().variable("ROCK_LOG", "1"), &cases),
        "rock-shim: rocblas_sgemm NN m=5 n=7 k=3 batch=1: served by rock\n\
         rock-shim: rocblas_sgemm_strided_batched NN m=-5 n=7 k=3 batch=2: status 4, nothing launched\n"
    );
}

#[test]
#[ignore = "needs a dist"]
fn a_preloaded_shell_loads_no_rocm_and_says_nothing() {
    let mut shell = Command::new("sh");
    shell.args(["-c", "cat /proc/$$/maps; true"]).env("LD_PRELOAD", program::shim());
    let output = shell.env("ROCK_LOG", "trace").output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    let maps = String::from_utf8(output.stdout).unwrap();
    assert!(maps.contains("librock_shim.so"), "{maps}");
    assert!(
        !["libamd", "libhip", "libhsa", "librocblas"].iter().any(|n| maps.contains(n)),
        "{maps}"
    );
}

#[test]
#[ignore = "needs a dist"]
fn it_exports_the_hook_the_36_functions_and_the_16_that_rocsolver_imports() {
    let bytes = fs::read(program::shim()).unwrap();
    let exports = Elf::parse(&bytes).unwrap().exports().unwrap();
    let exports: BTreeSet<_> = exports.iter().map(|symbol| symbol.name).collect();
    let entries = [entry::functions(), entry::templates()].concat();
    let expected = entries.iter().map(|(symbol, _)| &**symbol).chain(["rock_gemm_hook_v1"]);
    assert_eq!(exports, expected.collect());
    assert_eq!(exports.len(), 1 + 36 + 16);
}

#[test]
#[ignore = "needs a dist"]
fn the_audit_notices_a_lost_marker_or_a_lost_export() {
    let folder = tempfile::tempdir().unwrap();
    let (file, sound) = (folder.path().join("librock_shim.so"), fs::read(program::shim()).unwrap());
    let audit_without = |text: &str| {
        let mut bytes = sound.clone();
        if let Some(start) = bytes.windows(text.len()).position(|it| it == text.as_bytes()) {
            bytes[start + text.len() - 2] = b'?';
        }
        fs::write(&file, bytes).unwrap();
        audit::check(&file, None).unwrap()
    };
    let report = audit_without("nothing that it holds");
    assert!(report.passed() && report.to_string().contains("all 53 GEMM symbols"), "{report}");
    let cases = [
        ("takes over rocblas_zgemm_batched_64\0", "has no marker for rocblas_zgemm_batched_64;"),
        ("takes over rock_gemm_hook_v1\0", "has no marker for rock_gemm_hook_v1;"),
        // The table of exported names comes first in the file.
        ("rocblas_gemm_ex\0", "does not export rocblas_gemm_ex;"),
        ("template_64IdE", "does not export rocblas_internal_gemm"),
        (".rock_takeovers\0", "has no marker for rock_gemm_hook_v1 and 52 others"),
    ];
    for (text, complaint) in cases {
        let report = audit_without(text);
        assert!(!report.passed() && report.to_string().contains(complaint), "{report}");
    }
}
