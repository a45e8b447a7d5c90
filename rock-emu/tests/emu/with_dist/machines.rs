//! Whose code runs on which GPU: mixed machines, siblings and generic targets, on both front ends.

use std::path::PathBuf;
use std::sync::LazyLock;

use super::{FRONT_ENDS, compile, compile_as, dist, on, outcome};

const NO_CODE: &str = "hipErrorInvalidDeviceFunction";

static LATE: LazyLock<PathBuf> =
    LazyLock::new(|| compile("late.c", &["-ldl", "-Wl,--no-as-needed", "-lhiprtc"]));

/// A library for these targets, in a plain bundle and in a compressed one.
fn libraries(test: &str, targets: &[&str]) -> [PathBuf; 2] {
    ["--no-offload-compress", "--offload-compress"].map(|form| {
        let name = format!("served-{test}-{}{form}.so", targets.join("-"));
        compile_as(
            &name,
            "served.hip",
            targets,
            &[form, "-shared", "-fPIC", "-mcode-object-version=6"],
        )
    })
}

/// What opening `files` after HIP has started comes to. Both front ends must agree.
#[track_caller]
fn opened(gpus: &str, files: &[PathBuf], version: Option<&str>) -> String {
    let [first, second] = FRONT_ENDS.map(|front_end| {
        let mut command = on(gpus, front_end, &LATE);
        let run =
            outcome(command.args(files).envs(version.map(|it| ("HSA_OVERRIDE_GFX_VERSION", it))));
        assert!(run.succeeded, "{gpus} {front_end:?}: {run:?}");
        run.stdout.split_whitespace().collect::<Vec<_>>().join(" ")
    });
    assert_eq!(first, second, "{gpus}");
    first
}

#[test]
#[ignore = "needs a dist"]
fn on_a_mixed_machine_a_gpu_without_code_harms_no_other() {
    let files = libraries("mixed", &["gfx1036"]);
    let expected = |pair: [&str; 2]| pair.repeat(2).join(" ");
    assert_eq!(opened("gfx1036,gfx1100", &files, None), expected(["gfx1036", NO_CODE]));
    assert_eq!(opened("gfx1100,gfx1036", &files, None), expected([NO_CODE, "gfx1036"]));
}

#[test]
#[ignore = "needs a dist"]
fn a_siblings_code_runs_beside_the_chips_own_with_the_override_and_without() {
    let module = |name, bundling| {
        compile_as(
            name,
            "module.hip",
            &["gfx1030"],
            &["--offload-device-only", "-nogpuinc", "-c", bundling],
        )
    };
    let modules = [
        module("gfx1030.co", "--gpu-bundle-output"),
        module("gfx1030.elf", "--no-gpu-bundle-output"),
    ];
    let files =
        [libraries("sibling", &["gfx1030"]), libraries("sibling", &["gfx1036"]), modules].concat();
    for version in [None, Some("10.3.0")] {
        let expected = "gfx1030 gfx1030 gfx1036 gfx1036 hipSuccess hipSuccess";
        assert_eq!(opened("gfx1036", &files, version), expected);
    }
    let both = libraries("sibling", &["gfx1030", "gfx1036"]);
    assert_eq!(opened("gfx1036", &both, None), "gfx1036 gfx1036");
    assert_eq!(opened("gfx1036", &both, Some("10.3.0")), "gfx1030 gfx1030");
    assert_eq!(
        opened("gfx1010", &files[4..], None),
        "hipErrorNoBinaryForGpu hipErrorNoBinaryForGpu"
    );
}

#[test]
#[ignore = "needs a dist"]
fn a_siblings_code_is_refused_where_it_needs_more_registers() {
    let files = libraries("registers", &["gfx1100"]);
    assert_eq!(opened("gfx1103,gfx1101", &files, None), [NO_CODE, "gfx1100"].repeat(2).join(" "));
}

#[test]
#[ignore = "needs a dist"]
fn each_gpu_finds_its_own_generic_code() {
    let files = libraries("generic", &["gfx10-3-generic", "gfx11-generic"]);
    let expected = ["gfx11_generic", "gfx10_3_generic", NO_CODE].repeat(2).join(" ");
    assert_eq!(opened("gfx1103,gfx1036,gfx1200", &files, None), expected);
    assert_eq!(opened("gfx1103", &files, None), "gfx11_generic gfx11_generic");
}

#[test]
#[ignore = "needs a dist"]
fn hiprtc_compiles_generic_code() {
    let option = ["--offload-arch=gfx10-3-generic".into()];
    assert_eq!(opened("gfx1036", &option, None), "hipSuccess");
    assert_eq!(opened("gfx1100", &option, None), "hipErrorNoBinaryForGpu");
}

#[test]
#[ignore = "needs a dist"]
fn the_doctor_numbers_gpus_as_the_runtime_does() {
    let gpus = "gfx1100,gfx1036,gfx1200";
    let files = [compile_as(
        "served-all.so",
        "served.hip",
        &["gfx1100", "gfx1036", "gfx1200"],
        &["-shared", "-fPIC"],
    )];
    let (rocr, hip, cuda) = ("ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES");
    for variables in [
        &[][..],
        &[(rocr, "2, 0"), (hip, "1,0")],
        &[(rocr, "1,1,0")],
        &[(hip, "1,1,0"), (cuda, "2")],
        &[(hip, "2, 0")],
        &[(cuda, "2,7,0")],
        &[(rocr, "gpu-726F636B00000003,0x1")],
        &[(hip, "GPU-726f636b00000003,GPU-XX")],
        &[(rocr, "GPU-726f,1")],
        &[(hip, "GPU-0123456789abcdef")],
    ] {
        let stdout = |front_end, program: &PathBuf, argument: &std::ffi::OsStr| {
            outcome(on(gpus, front_end, program).arg(argument).envs(variables.iter().copied()))
                .stdout
        };
        let doctor = stdout(&["--driver"], &dist().join("bin/rock"), "doctor".as_ref());
        let row =
            |device| doctor.lines().find(|it| it.ends_with(&format!("HIP's device {device}")));
        let chips = (0..).map_while(row).map(|row| row.split_whitespace().nth(2).unwrap());
        let expected: String = chips.map(|chip| format!("{chip}\n")).collect();
        assert!(expected.len() > 20 || !variables.is_empty(), "{doctor}");
        for front_end in FRONT_ENDS {
            assert_eq!(
                stdout(front_end, &LATE, files[0].as_ref()),
                expected,
                "{variables:?} {front_end:?}"
            );
        }
    }
}
