//! A short, seeded slice of the fuzzer and of the soak.

use std::process::Command;

/// Whether it succeeded, and all that it printed.
fn stress(arguments: &[&str]) -> (bool, String) {
    let output = Command::new(env!("CARGO_BIN_EXE_rock-stress")).args(arguments).output().unwrap();
    (
        output.status.success(),
        String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into(),
    )
}

mod with_toolchain {
    use super::stress;

    const OUT: &str = concat!("--out=", env!("CARGO_TARGET_TMPDIR"), "/fuzz");

    #[test]
    #[ignore = "needs the toolchain"]
    fn no_parser_fails_on_damaged_input() {
        let (passed, text) = stress(&["fuzz", "--cases=200", OUT]);
        assert!(passed && text.matches(" 200 inputs").count() == 12, "{text}");
    }

    #[test]
    #[ignore = "needs the toolchain"]
    fn a_broken_cap_is_a_finding_whose_input_is_kept() {
        let out = tempfile::tempdir().unwrap();
        let option = format!("--out={}", out.path().display());
        let (passed, text) = stress(&["fuzz", "layer", "--cases=200", "--memory=1", &option]);
        assert!(!passed && text.contains("FAILED"), "{text}");
        assert!(out.path().join("layer-1").metadata().unwrap().len() > 0);
    }
}

mod with_gpu {
    #[test]
    #[ignore = "needs a GPU"]
    fn eight_threads_of_mixed_calls_are_right_and_memory_stays_flat() {
        let (passed, text) = super::stress(&["soak", "--seconds=4"]);
        assert!(passed && text.contains("on 8 threads"), "{text}");
    }
}
