//! `rock verify`: that it passes on a sound device, and that each fault gets its own diagnosis.

use crate::{assert_refused, outcome, rock};

#[test]
fn without_a_gpu_it_fails_and_says_what_to_try() {
    let run = outcome(
        rock(&["verify", "--json"])
            .env("HIP_VISIBLE_DEVICES", "-1")
            .env("CUDA_VISIBLE_DEVICES", "-1"),
    );
    let json: serde_json::Value = serde_json::from_str(&run.stdout).unwrap();
    assert!(run.status == 1 && json["passed"] == false, "{run:?}");
    assert!(json["diagnosis"][0]["blames"] == "no_device" && run.stdout.contains("rock doctor"));
}

#[test]
fn a_bad_target_or_suite_is_refused() {
    assert_refused(&["verify", "--emulate", "gfx103"], "gfx103X-all");
    assert_refused(&["verify", "--only", "sparse"], "memory, engine, gemm");
}

mod with_library {
    use crate::{outcome, rock};

    /// Runs under the emulator that this test was started on.
    fn assert_finds(suite: &str, passes: usize, fault: &str, check: &str) {
        let verify =
            |fault| outcome(rock(&["verify", "--only", suite]).env("ROCK_EMU_FAULT", fault));
        let sound = verify("");
        let end = format!("verify passed: {passes} ok, 0 failed, 0 not run\n");
        assert!(sound.status == 0 && sound.stdout.ends_with(&end), "{sound:?}");
        let faulty = verify(fault);
        let is_found = |line: &str| line.contains(check) && line.ends_with("FAILED");
        assert!(faulty.status == 1 && faulty.stdout.lines().any(is_found), "{faulty:?}");
        assert!(faulty.stdout.contains(&format!("This roc{} fails", suite.to_uppercase())));
    }

    #[test]
    #[ignore = "needs rocFFT and the emulator"]
    fn rocfft_passes_and_is_blamed_for_a_wrong_kernel() {
        assert_finds("fft", 8, "wrong=len1024", "f32 fft of 1024");
    }

    #[test]
    #[ignore = "needs rocRAND and the emulator"]
    fn rocrand_passes_and_is_blamed_for_a_wrong_kernel() {
        assert_finds("rand", 5, "wrong=philox", "philox words");
    }
}

mod with_dist {
    use std::collections::BTreeSet;
    use std::fs;
    use std::io::Write;
    use std::os::unix::fs::symlink;
    use std::path::Path;
    use std::process::Command;

    use serde_json::Value;
    use tempfile::TempDir;

    use crate::{Outcome, outcome};

    /// The result of one run, as JSON.
    struct Run(Value);

    use rock_harness::dist;

    /// The dist's own `rock`, which is optimised.
    fn run(dist: &Path, arguments: &str, fault: &str) -> Outcome {
        let mut rock = Command::new(dist.join("bin/rock"));
        outcome(rock.arg("verify").args(arguments.split(' ')).env("ROCK_EMU_FAULT", fault))
    }

    fn verify_in(dist: &Path, arguments: &str, fault: &str) -> Run {
        let run = run(dist, &format!("--json {arguments}"), fault);
        let json: Value = serde_json::from_str(&run.stdout).unwrap_or_else(|_| panic!("{run:?}"));
        assert_eq!(run.status, i32::from(json["passed"] != true), "{run:?}");
        Run(json)
    }

    fn verify(suites: &str, fault: &str) -> Run {
        verify_in(&dist(), &format!("--emulate gfx1036 --only {suites}"), fault)
    }

    /// The dist, by links, without the libraries of this stem.
    fn dist_without(stem: &str) -> TempDir {
        let copy = TempDir::new().unwrap();
        ["bin", "lib"].iter().for_each(|folder| fs::create_dir(copy.path().join(folder)).unwrap());
        fs::copy(dist().join("bin/rock"), copy.path().join("bin/rock")).unwrap();
        symlink(dist().join("share"), copy.path().join("share")).unwrap();
        for entry in dist().join("lib").read_dir().unwrap().map(Result::unwrap) {
            if !entry.file_name().to_str().unwrap().starts_with(stem) {
                symlink(entry.path(), copy.path().join("lib").join(entry.file_name())).unwrap();
            }
        }
        copy
    }

    impl Run {
        /// Each check of this verdict, as `suite: name` and any note.
        fn checks(&self, verdict: &str) -> Vec<String> {
            let checks = self.0["checks"].as_array().unwrap().iter();
            let text = |check: &Value| {
                let [suite, name, note] =
                    ["suite", "name", "note"].map(|key| check[key].as_str().unwrap_or(""));
                format!("{suite}: {name} {note}").trim_end().to_owned()
            };
            checks.filter(|check| check["verdict"] == verdict).map(text).collect()
        }

        fn suites(&self, verdict: &str) -> String {
            let checks = self.checks(verdict);
            let suites: BTreeSet<_> = checks.iter().flat_map(|it| it.split(':').next()).collect();
            Vec::from_iter(suites).join(" ")
        }

        #[track_caller]
        fn assert_blames(&self, culprit: &str) {
            let [diagnosis] = &self.0["diagnosis"].as_array().unwrap()[..] else {
                panic!("{:#}", self.0)
            };
            assert!(self.0["passed"] == false && diagnosis["blames"] == culprit, "{:#}", self.0);
            assert_eq!(diagnosis.to_string().contains("shim"), culprit == "rocblas_gemm");
        }
    }

    #[test]
    #[ignore = "needs a dist"]
    fn a_sound_device_passes_every_check_on_the_real_runtime() {
        let run = run(&dist(), "--emulate gfx1036 --driver", "");
        let end = "\nverify passed: 97 ok, 0 failed, 3 not run\n";
        assert!(run.status == 0 && run.stdout.ends_with(end), "{}{}", run.stdout, run.stderr);
        assert_eq!(run.stdout.matches("f32 skinny NN 4096x64x27 ").count(), 2);
        for absent in
            ["rocFFT is absent; a dist has it only if", "rocRAND is absent", "MIOpen is absent"]
        {
            assert!(run.stdout.contains(absent), "{}", run.stdout);
        }
    }

    #[test]
    #[ignore = "needs a dist"]
    fn an_emulator_with_no_device_blames_the_variable_and_not_the_driver() {
        let mut rock = Command::new(dist().join("bin/rock"));
        rock.args(["verify", "--emulate=gfx1036", "--only", "Memory, fft,"]);
        let run = outcome(rock.env("HIP_VISIBLE_DEVICES", "1"));
        assert!(
            run.status == 1 && run.stdout.contains("HIP_VISIBLE_DEVICES=1 may hide"),
            "{run:?}"
        );
        assert!(!run.stdout.contains("kfd") && !run.stdout.contains("--emulate"), "{run:?}");
    }

    #[test]
    #[ignore = "needs a dist"]
    fn a_wrong_gemm_in_rocblas_points_to_the_shim() {
        let run = verify("memory,engine,gemm", "wrong=rocblas_gemm");
        run.assert_blames("rocblas_gemm");
        assert_eq!([run.suites("failed"), run.suites("passed")], ["gemm", "engine memory"]);
    }

    #[test]
    #[ignore = "needs a dist"]
    fn one_wrong_call_in_a_thousand_is_caught_by_repeating() {
        let run = verify("engine", "wrong=rock_sgemm/1000");
        run.assert_blames("rock_gemm");
        assert_eq!(run.checks("failed"), ["engine: f32 tiny NN 5x3x7, 2048 times"]);
    }

    #[test]
    #[ignore = "needs a dist"]
    fn two_wrong_gemms_blame_what_lies_under_both() {
        verify("engine,gemm", "wrong=gemm").assert_blames("runtime_or_card");
    }

    #[test]
    #[ignore = "needs a dist"]
    fn each_kind_of_stale_data_fails_its_own_probe_and_offers_no_shim() {
        for (fault, suites, probe) in [
            ("launch", "memory", "between launches"),
            ("stream", "memory", "across streams"),
            // Here rocBLAS's GEMM looks wrong too.
            ("host", "memory,gemm", "in a copy to the host"),
        ] {
            let run = verify(suites, &format!("stale={fault}"));
            run.assert_blames("runtime_or_card");
            assert!(
                run.checks("failed").contains(&format!("memory: stale {probe}")),
                "{:#}",
                run.0
            );
            assert_eq!(run.suites("failed").contains("gemm"), fault == "host");
        }
    }

    #[test]
    #[ignore = "needs a dist"]
    fn no_routine_passes_on_stale_results() {
        let run = verify("memory,blas,solver", "stale=host");
        run.assert_blames("runtime_or_card");
        assert_eq!(
            (&*run.suites("passed"), run.checks("failed").len()),
            ("memory", 49),
            "{:#}",
            run.0
        );
    }

    #[test]
    #[ignore = "needs a dist"]
    fn rocsolver_is_not_blamed_for_the_kernels_that_it_relies_on() {
        verify("solver", "wrong=rock_sgemm").assert_blames("rock_gemm");
        verify("solver", "wrong=ldl").assert_blames("rock_solver");
        verify("blas,solver", "wrong=geam").assert_blames("rocblas");
    }

    #[test]
    #[ignore = "needs a dist"]
    fn a_broken_compiler_neither_blames_the_card_nor_hides_a_wrong_gemm() {
        let cache = TempDir::new().unwrap();
        let mut rock = Command::new(dist().join("bin/rock"));
        rock.args(["verify", "--emulate=gfx1036", "--only=memory,gemm,nn", "--json"]);
        rock.env("HIPRTC_COMPILE_OPTIONS_APPEND", "-no-such-option")
            .env("ROCK_CACHE", cache.path());
        let run = outcome(rock.env("ROCK_EMU_FAULT", "wrong=rocblas_gemm"));
        let run = Run(serde_json::from_str(&run.stdout).unwrap());
        let blamed = [0, 1].map(|at| run.0["diagnosis"][at]["blames"].as_str());
        assert_eq!(blamed, [Some("install"), Some("rocblas_gemm")], "{:#}", run.0);
        assert!(run.checks("failed")[0].starts_with("memory: all cannot compile probes.hip"));
        let is_uncompiled = |check: &&String| check.contains("rock-kernels cannot compile nn.hip");
        assert_eq!(run.checks("failed").iter().filter(is_uncompiled).count(), 10, "{:#}", run.0);
    }

    #[test]
    #[ignore = "needs a dist"]
    fn a_wrong_routine_blames_its_own_library() {
        let run = verify("blas", "wrong=trsm");
        run.assert_blames("rocblas");
        assert_eq!(run.checks("failed"), ["blas: f32 trsm", "blas: f64 trsm"]);

        let run = verify("solver", "wrong=potf2");
        run.assert_blames("rocsolver");
        let routines =
            ["f32 cholesky", "f32 generalized eigh", "f64 cholesky", "f64 generalized eigh"];
        assert_eq!(run.checks("failed"), routines.map(|name| format!("solver: {name}")));
    }

    #[test]
    #[ignore = "needs a dist"]
    fn each_wrong_kernel_of_a_network_fails_its_own_checks() {
        for (fault, operation, count) in [
            ("conv_", "convolution", 5),
            ("rock_pool", "pooling", 2),
            ("rock_reduce", "reduction", 3),
        ] {
            let run = verify("nn", &format!("wrong={fault}"));
            run.assert_blames("rock_nn");
            let (failed, end) = (run.checks("failed"), format!(" {operation}, rock-kernels"));
            assert!(
                failed.len() == count && failed.iter().all(|it| it.ends_with(&end)),
                "{failed:?}"
            );
        }
    }

    #[test]
    #[ignore = "needs a dist"]
    fn a_device_that_faults_or_is_full_ends_the_run_with_a_report() {
        // A wrong pivot sends the next kernel out of bounds.
        let run = verify("solver", "wrong=getf2");
        run.assert_blames("rocsolver");
        assert!(matches!(&run.checks("failed")[..], [only] if only.contains("has faulted")));

        let mut rock = Command::new(dist().join("bin/rock"));
        let run = outcome(rock.args(["verify", "--emulate=gfx1036"]).env("ROCK_EMU_MEMORY", "1"));
        assert!(run.status == 1 && run.stdout.contains("too little free memory"), "{run:?}");
        assert!(!run.stdout.contains("FAILED"), "{run:?}");
    }

    #[test]
    #[ignore = "needs a dist"]
    fn a_library_that_is_lost_damaged_or_not_built_for_the_device_fails() {
        let fails = |dist: &Path, arguments: &str, words: &str| {
            let run = verify_in(dist, &format!("--emulate {arguments}"), "");
            run.assert_blames("install");
            assert!(run.checks("failed")[0].contains(words), "{:#}", run.0);
        };
        fails(
            dist_without("librocsolver").path(),
            "gfx1036 --only memory,solver",
            "has lost its `solver`",
        );
        fails(dist_without("libhiprtc").path(), "gfx1036 --only engine", "hipRTC");
        fails(
            &dist(),
            "gfx1036,gfx803 --driver --device 1 --only gemm,blas",
            "has code for gfx1036 only",
        );

        let cut = dist_without("librocblas");
        let whole = fs::read(dist().join("lib/librocblas.so.4")).unwrap();
        fs::write(cut.path().join("lib/librocblas.so.4"), &whole[..5_000_000]).unwrap();
        fails(cut.path(), "gfx1036 --only memory,gemm,solver", "it is cut short");
    }

    #[test]
    #[ignore = "needs a dist"]
    fn rocks_gemm_is_checked_inside_each_routine_that_the_hook_serves() {
        let run = verify("gemm,hook", "wrong=rock_sgemm");
        run.assert_blames("rock_gemm");
        let routines = ["trsm", "solve", "cholesky"].map(|name| format!("hook: f32 {name}"));
        assert_eq!(run.checks("failed"), routines);
    }

    #[test]
    #[ignore = "needs a dist"]
    fn stale_caches_of_gfx803_are_found_without_the_runtimes_flush_and_cured_with_it() {
        for (flush, status) in [("0", 1), ("1", 0)] {
            let mut rock = Command::new(dist().join("bin/rock"));
            rock.args(["verify", "--emulate=gfx803", "--driver", "--only=memory"]);
            let run = outcome(
                rock.envs([("ROCK_EMU_FAULT", "stale=cache"), ("ROCK_GFX8_CACHE_FLUSH", flush)]),
            );
            assert_eq!(run.status, status, "{run:?}");
            assert_eq!(run.stdout.contains("the runtime or the card is at fault"), status == 1);
        }
    }

    #[test]
    #[ignore = "needs a dist"]
    fn a_rocblas_without_its_tensile_files_is_never_asked_to_multiply() {
        // Ours, marked as a build with Tensile, and with each GEMM kernel wrong to show if one runs.
        let stock = dist_without("librocblas");
        let library = stock.path().join("lib/librocblas.so.4");
        fs::copy(dist().join("lib/librocblas.so.4"), &library).unwrap();
        let mut file = fs::File::options().append(true).open(library).unwrap();
        file.write_all(rock_core::tensile::VARIABLE.as_bytes()).unwrap();
        drop(file);
        let run =
            verify_in(stock.path(), "--emulate gfx1036 --only gemm,blas,solver", "wrong=gemm");
        assert!(
            run.0["diagnosis"][0]["blames"] == "install" && run.suites("passed") == "blas",
            "{:#}",
            run.0
        );
        assert!(
            run.checks("failed").iter().all(|it| it.contains("TensileLibrary_lazy_gfx1036.dat"))
        );
        assert_eq!(run.suites("failed"), "blas gemm solver");
    }
}
