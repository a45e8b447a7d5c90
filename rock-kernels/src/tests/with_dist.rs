//! The kernels on emulated devices of each generation. Each test runs another there, mostly of `child`.

use std::process::{Command, Output};
use std::{env, str};

/// One chip for each set of instructions that the kernels tell apart, beside the two that
/// `cargo xtask test` runs `with_gpu` on.
const GENERATIONS: &str = "gfx900,gfx906,gfx908,gfx90a,gfx942,gfx950,gfx1010,gfx1100,gfx1201";

fn emulate(targets: &str, test: &str, variables: &[(&str, &str)]) -> Output {
    let rock = rock_harness::dist().join("bin/rock");
    let output = Command::new(rock)
        .args(["run", "--emulate", targets, "--"])
        .arg(env::current_exe().unwrap())
        .args(["--ignored", "--exact", "--nocapture", &format!("tests::{test}")])
        .envs(variables.iter().copied())
        .output()
        .unwrap();
    let [stdout, stderr] =
        [&output.stdout, &output.stderr].map(|text| String::from_utf8_lossy(text));
    assert!(output.status.success() && stdout.contains(" 1 passed"), "{stdout}{stderr}");
    output
}

#[test]
#[ignore = "needs a dist"]
fn each_generations_kernels_match_double_precision_and_use_no_scratch() {
    emulate(GENERATIONS, "child::sweep_every_device", &[]);
}

#[test]
#[ignore = "needs a dist"]
fn gfx11_stores_whole_tiles_from_registers_with_any_epilogue() {
    emulate("gfx1100", "with_gpu::each_template_adds_a_bias_and_applies_an_activation", &[]);
}

#[test]
#[ignore = "needs a dist"]
fn a_huge_leading_dimension_does_not_overflow_a_kernels_offsets() {
    emulate("gfx1100", "child::multiply_rows_that_lie_far_apart", &[]);
}

#[test]
#[ignore = "needs a dist"]
fn the_large_f32_kernels_meet_no_bank_conflict() {
    for target in ["gfx803", "gfx1036", "gfx1100"] {
        let output =
            emulate(target, "child::run_the_large_f32_kernels", &[("ROCK_EMU_STATS", "1")]);
        let report = str::from_utf8(&output.stderr).unwrap();
        let counts = report.lines().filter_map(|line| line.split_once(" LDS accesses, "));
        let counts: Vec<_> = counts.collect();
        assert_eq!(counts.len(), 2, "{report}");
        for (accesses, conflicts) in counts {
            assert!(!accesses.ends_with(" 0"), "{report}");
            assert_eq!(conflicts, "0 bank conflicts", "{target}: {accesses} LDS accesses");
        }
    }
}
