//! A crate's own kernels. The example crate runs the result; here, what Cargo and the user are told.

use std::fs;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::fixture::{Bench, targets};
use crate::kernels::Compile;
use crate::{Builder, Kernels, Result, Settings, tree};

impl Bench {
    fn file(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        tree::write(&self.path(name), contents).unwrap();
        self
    }

    fn kernels(&self) -> Kernels {
        Kernels::new(self.path("my kernels/a.hip")).include(self.path("include"))
    }

    /// What Cargo is told, without the bench's folder. Only a target gives access to a builder.
    fn emit(&self, kernels: &Kernels, spec: Option<&str>) -> Result<Vec<String>> {
        let mut told = Vec::new();
        let folder = self.path("").display().to_string();
        let compile: Compile<'_> = &|main, folder, tell| {
            let builder = Builder::new(crate::Series::built_in(), Settings::from_env()?);
            kernels.bundle(main, folder, &targets(spec.unwrap()), &builder, tell)
        };
        let mut tell = |line: String| told.push(line.replace(&folder, ""));
        kernels.emit("k", &self.path("out"), spec.map(|_| compile), &mut tell)?;
        Ok(told)
    }

    fn emitted(&self, name: &str) -> String {
        fs::read_to_string(self.path("out/rock-kernels/k").join(name)).unwrap()
    }
}

#[test]
fn every_included_file_is_watched_and_embedded_once() {
    let bench = Bench::new();
    bench.file(
        "my kernels/a.hip",
        " # include \"sub/b.h\" // b\n#include <b.h>\n#include <cmath>\n",
    );
    bench.file(
        "my kernels/sub/b.h",
        "#include \"../a.hip\"\n#include \"b.h\"\n#include \"later.h\"",
    );
    bench.file("include/b.h", "#include \"hip/hip_runtime.h\"\n").file("my kernels/b.h", "unused");
    let expected = [
        "rerun-if-changed=my kernels/a.hip",
        "rerun-if-changed=my kernels/sub/b.h",
        "rerun-if-changed=include/b.h",
        "warning=the included file my kernels/sub/later.h does not exist",
        "rerun-if-changed=my kernels/sub/later.h",
    ];
    assert_eq!(bench.emit(&bench.kernels(), None).unwrap(), expected);
    let rewritten = "a.hip\"\n#include \"1-b.h\" // b\n#include \"2-b.h\"\n#include <cmath>\n";
    assert!(bench.emitted("src/0-a.hip").ends_with(rewritten));
    assert!(bench.emitted("embedded.rs").starts_with("Embedded::v1(&[], &[(\"0-a.hip\""));
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let bench = Bench::new();
    let text = "#include \"b.h\"\n// é\n";
    for saved in [
        format!("\u{feff}{}", text.replace('\n', "\r\n")).into_bytes(),
        text.trim_end().replace('\n', "\r").into_bytes(),
    ] {
        bench.file("my kernels/a.hip", saved).file("include/b.h", b"// \xe9");
        bench.emit(&bench.kernels(), None).unwrap();
        assert!(bench.emitted("src/0-a.hip").ends_with("\"\n#include \"1-b.h\"\n// é\n"));
    }
}

#[test]
fn what_could_not_work_at_run_time_is_refused() {
    let bench = Bench::new();
    let message = |kernels: Kernels| bench.emit(&kernels, None).unwrap_err().to_string();
    assert!(message(bench.kernels()).contains("my kernels/a.hip: No such file"));
    assert!(message(bench.file("my kernels/a.hip", b"\xff\xfe#\0").kernels()).contains("UTF-8"));
    assert!(message(Kernels::new(bench.path(""))).contains("must be a file"));
    assert!(message(bench.kernels().flag("-Iinclude")).contains("use Kernels::include"));
    assert!(message(bench.kernels().flag("--offload-arch=gfx803")).contains("set ROCK_GFX"));
    let named = bench.kernels().emit("../k", &bench.path(""), None, &mut drop);
    assert!(named.unwrap_err().is_usage());
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48,
        rng_seed: RngSeed::Fixed(1036),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn text_that_includes_no_file_of_ours_is_unchanged(text in r#"(#|include|[ "<>/é\\\n]){0,24}x\n"#) {
        let bench = Bench::new();
        bench.file("my kernels/a.hip", &text).emit(&bench.kernels(), None).unwrap();
        let emitted = bench.emitted("src/0-a.hip");
        prop_assert_eq!(emitted.split_once('\n').unwrap().1, text);
    }
}

mod with_toolchain {
    use super::*;

    const KERNEL: &str = "#include <hip/hip_fp16.h>\n#include \"b.h\"\n\
        extern \"C\" __global__ void k(float* y, __half* h) {\n\
        atomicAdd(y, __shfl_down(sqrtf(y[threadIdx.x]), STEP) + float(*h)); 1 == 2;\n}\n";

    #[test]
    #[ignore = "needs the toolchain"]
    fn each_target_gets_code_and_diagnostics_name_the_users_lines() {
        let bench = Bench::new();
        bench.file("my kernels/a.hip", KERNEL).file("include/b.h", "");
        let kernels = bench.kernels().define("STEP", 1);
        let told = bench.emit(&kernels, Some("gfx803,gfx1100")).unwrap();
        let warns = |line: &&String| line.starts_with("warning=my kernels/a.hip:4:");
        assert!(told.iter().find(warns).is_some_and(|line| line.contains("unused")), "{told:#?}");
        let bundle = bench.path("out/rock-kernels/k/bundle");
        let _ = rock_core::audit::library(&bundle, &targets("gfx803,gfx1100")).unwrap();

        bench.file("include/b.h", "\nint broken = ;");
        let error = bench.emit(&kernels, Some("gfx803")).unwrap_err().to_string();
        assert!(error.contains("my kernels/a.hip for gfx803 failed"), "{error}");
        assert!(error.contains("include/b.h:2:14: error: expected expression"), "{error}");
    }
}
