//! The numbers, through the dist's real rocBLAS on an AMD GPU or the emulator.

use std::{env, ptr};

use rock_blas_sys as blas;
use rock_hip::{Buffer, Device};

use crate::call::{CONJUGATE, Gemm, NONE, TRANSPOSE};
use crate::entry::{self, F32};
use crate::program::{self, Program};

const SERVED: &str = "served by rock";

fn logged(rock_shim: &str) -> Program {
    Program::on_rocblas().variable("ROCK_LOG", "info").variable("ROCK_SHIM", rock_shim)
}

#[test]
#[ignore = "needs a dist and an AMD GPU"]
fn every_served_call_computes_what_the_cpu_does() {
    // A GEMM that swaps m and n is right on square matrices only.
    let mut calls = vec![Gemm::sized([4096, 64, 27, 1]).plain(), Gemm::sized([9, 5, 3000, 1])];
    for a in [NONE, TRANSPOSE, CONJUGATE] {
        calls.extend([NONE, TRANSPOSE, CONJUGATE].map(|b| Gemm::new([a, b], [67, 35, 19, 2])));
    }
    for mode in ["", "device-scalars", "capture", "capture,device-scalars"] {
        // The caller fills with NaN whatever a zero scalar should hide.
        for (alpha, beta) in [(2.0, 3.0), (0.0, 3.0), (2.0, 0.0), (0.0, 0.0)] {
            calls.push(Gemm::sized([67, 35, 19, 2]).scalars(alpha, beta).with(mode));
        }
        calls.push(Gemm::sized([5, 7, 0, 2]).scalars(f32::NAN, 3.0).with(mode));
        calls.push(Gemm::sized([5, 7, 0, 2]).with("null-alpha,null-a,null-b").with(mode));
    }
    calls.push(Gemm::small().scalars(0.0, 3.0).with("device-scalars,null-a,null-b"));
    calls.push(Gemm { strides: [0, -100, 100], ..Gemm::small() });
    let calls: Vec<_> = calls.into_iter().map(|call| call.with("verify")).collect();

    logged("").run(&calls).assert_right(&calls, "rock-shim", SERVED);
}

#[test]
#[ignore = "needs a dist and an AMD GPU"]
fn every_symbol_and_type_is_right_through_the_shim_the_hook_and_rocblas_itself() {
    let mut calls = Vec::new();
    for (symbol, types) in [entry::functions(), entry::templates()].concat() {
        // One layout for each type, since each needs a kernel compiled.
        let call = Gemm::new([CONJUGATE, NONE], [21, 13, 9, 3]).through(&symbol, types);
        // The odd start is one that rocBLAS takes only with our patch.
        calls.extend(["odd-start", "device-scalars"].map(|mode| call.clone().with(mode)));
        if symbol.contains("_ex") {
            calls.push(call.clone().with("own-d"));
            calls.push(call.scalars(2.0, 0.0).with("own-d,null-c"));
        }
    }
    let calls: Vec<_> = calls.into_iter().map(|call| call.with("verify")).collect();
    logged("").run(&calls).assert_right(&calls, "rock-shim", SERVED);
    logged("").run_without_shim(&calls).assert_right(&calls, "rock-hook", SERVED);
    logged("hook").run(&calls).assert_right(&calls, "rock-hook", SERVED);
    logged("off").run(&calls).assert_right(&calls, "rock-shim", "forwarded to rocBLAS");
    logged("off").run_without_shim(&calls).assert_right(&calls, "rock-hook", "left to rocBLAS");
}

#[test]
#[ignore = "needs a dist and an AMD GPU"]
fn ex_copies_c_to_d_when_there_is_nothing_to_multiply() {
    let shallow = Gemm::sized([5, 7, 0, 2]).with("null-alpha");
    let calls = [shallow.scalars(2.0, 1.0), Gemm::small().scalars(0.0, 1.0)];
    let calls = calls.map(|call| call.ex([F32; 3]).with("own-d,null-a,null-b,verify"));
    logged("").run(&calls).assert_right(&calls, "rock-shim", SERVED);
    logged("").run_without_shim(&calls).assert_right(&calls, "rock-hook", SERVED);
}

#[test]
#[ignore = "needs a dist and an AMD GPU"]
fn a_forwarded_call_is_computed_once_although_the_hook_is_open() {
    // Beta is 3, so a second product would show.
    let calls = [Gemm::small().plain().with("verify")];
    for program in [logged("-sgemm"), logged("-sgemm").with_another_hook()] {
        program.run(&calls).assert_right(&calls, "rock-shim", "forwarded to rocBLAS");
    }
}

#[test]
#[ignore = "needs a dist and an AMD GPU"]
fn the_log_shows_our_kernel_inside_trsm_and_getrf() {
    let cases = [
        ("trsm", None, "rock-hook: gemm<f32>"),
        ("getrf", None, "rock-hook: gemm<f32>"),
        ("getrf", Some(program::shim()), "rock-shim: rocblas_internal_gemm_template<f32>"),
    ];
    for (routine, shim, entry_point) in cases {
        let [error, log] = Program::inside(routine).variable("ROCK_LOG", "1").output(shim, &[]);
        assert!(error.parse::<f32>().unwrap() < 1e-4, "{routine} is off by {error}");
        let (during, _) = log.split_once("factored").unwrap();
        assert!(
            during.contains(entry_point) && during.lines().all(|it| it.ends_with(SERVED)),
            "{log}"
        );
    }
}

#[test]
#[ignore = "needs a dist and an AMD GPU"]
fn the_workspace_spoils_no_capture_survives_a_reset_and_always_gives_the_same_bits() {
    for shim in [None, Some(program::shim())] {
        let [results, _] = Program::with_workspace().output(shim, &[]);
        let (errors, bits): (Vec<_>, Vec<_>) =
            results.lines().filter_map(|line| line.split_once(' ')).unzip();
        assert!(errors.iter().all(|it| it.parse::<f32>().unwrap() < 1e-4), "{results}");
        let runs: Vec<_> = bits.chunk_by(PartialEq::eq).map(<[_]>::len).collect();
        assert_eq!(runs, [5], "{results}");
    }
}

/// This program has one copy of the hook, and rocBLAS opens the shim for another.
#[test]
#[ignore = "needs a dist and an AMD GPU"]
fn a_bypass_reaches_the_shim_from_a_rust_program() {
    if rock_harness::child::is_child() {
        return multiply_with_and_without_a_bypass();
    }
    let inherited = env::var_os("LD_PRELOAD").unwrap_or_default();
    let with_shim = [program::shim().into(), inherited.clone()].join(":".as_ref());
    for (preloads, entry_point) in [(inherited, "rock-hook"), (with_shim, "rock-shim")] {
        let [_, log] = rock_harness::child::again(|child| {
            child.env("ROCK_LOG", "1").env("LD_PRELOAD", preloads).env_remove("ROCK_SHIM");
            child.env("ROCK_CACHE", env!("CARGO_TARGET_TMPDIR"));
        });
        let [first, second] = log.lines().collect::<Vec<_>>()[..] else { panic!("{log}") };
        assert!(first.starts_with(entry_point) && first.ends_with("rocBLAS's own kernel"), "{log}");
        assert!(second.starts_with(entry_point) && second.ends_with(SERVED), "{log}");
    }
}

fn multiply_with_and_without_a_bypass() {
    let stream = Device::current_hip().unwrap().stream().unwrap();
    let [a, mut c] = [3.0f32, 1.0].map(|value| Buffer::upload(&stream, &[value]).unwrap());
    let (mut handle, none) = (ptr::null_mut(), blas::rocblas_operation::rocblas_operation_none);
    let (a, result) = (a.as_slice().as_ptr(), c.as_slice_mut().as_mut_ptr());
    // SAFETY: each matrix has one element, on the handle's stream, and outlives the download.
    let statuses = unsafe {
        let made = blas::rocblas_create_handle(&mut handle);
        let set = blas::rocblas_set_stream(handle, stream.as_raw().cast());
        let add =
            || blas::rocblas_sgemm(handle, none, none, 1, 1, 1, &1.0, a, 1, a, 1, &1.0, result, 1);
        [made, set, rock_kernels::hook::bypass(add), add()]
    };
    assert_eq!(statuses.map(|status| status.unwrap().0), [0; 4]);
    assert_eq!(c.download().unwrap(), [19.0]);
}
