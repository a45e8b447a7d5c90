//! The numbers, through the dist's real rocBLAS on an AMD GPU or the emulator.

use crate::call::{CONJUGATE, Gemm, NONE, TRANSPOSE};
use crate::program::Program;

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

    let report = Program::on_rocblas().variable("ROCK_LOG", "info").run(&calls);
    for (call, outcome) in calls.iter().zip(report.calls.iter().zip(&report.wrong)) {
        assert_eq!(outcome, (&"status 0".to_owned(), &Some(0)), "for {call}\n{}", report.log);
    }
    assert_eq!(report.log.matches("served by rock").count(), calls.len(), "{}", report.log);
}
