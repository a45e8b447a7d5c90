//! `rock doctor`, on trees that stand for machines.

mod hazards;
mod tree;

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use rock_core::Target;
use rock_core::manifest::{File, Manifest};
use serde_json::json;

use self::tree::Tree;
use crate::{assert_refused, into_closed_pipe, outcome, rock};

const DIST: (&str, &str) = ("ROCM_PATH", "/dist");
const NO_ROCM: &[&str] = &["warning: no ROCm", "ROCM_PATH"];

/// A machine with one GPU and, at `/dist`, a dist for it.
fn with_dist(version: u32, target: &str) -> Tree {
    let tree = Tree::with_gpus(&[version]);
    tree.hip("/dist/lib", "6.4.43484").rocblas("/dist/lib", &[target], false);
    Manifest::new("6.4", target.parse().unwrap()).write(&tree.path("/dist")).unwrap();
    tree
}

#[test]
fn without_rocm_it_names_the_gpus_and_ends_with_their_dist_command() {
    let tree = Tree::with_gpus(&[100306, 90010, 90010]);
    let run = tree.run(&[], &[]);
    assert!(run.stdout.contains("node 1: gfx1036 (RDNA 2, integrated"), "{run:?}");
    assert!(run.status == 0 && run.stdout.ends_with(" cargo xtask dist --gfx gfx90a,gfx1036\n"));
    let diagnosis = tree.diagnose(&[]);
    let gpu = json!({ "node": 2, "device": 1, "target": "gfx90a", "integrated": false });
    assert_eq!(diagnosis.assert_problems(&[NO_ROCM]).0["gpus"][1], gpu);
}

#[test]
fn a_dist_is_offered_for_exactly_the_targets_that_the_line_builds() {
    let line = include_str!("../../../../rock-build/series.toml");
    let unbuildable = line.lines().find(|line| line.starts_with("unbuildable")).unwrap();
    let version = |(major, minor, stepping)| major * 10_000 + minor * 100 + stepping;
    let mut versions: Vec<_> =
        Target::all().iter().map(|it| version(it.version().unwrap())).collect();
    versions.push(130_000);
    let diagnosis = Tree::with_gpus(&versions).diagnose(&[]);
    let names = Target::all().iter().map(Target::name);
    let names: Vec<_> =
        names.filter(|name| !unbuildable.contains(&format!("\"{name}\""))).collect();
    assert_eq!(diagnosis.0["dist_command"], format!("cargo xtask dist --gfx {}", names.join(",")));
    assert!(diagnosis.0["findings"].to_string().contains("gfx1300 is not in rock's table"));
}

#[test]
fn no_device_a_denied_one_and_only_cpus_fail_in_three_ways() {
    for in_container in [false, true] {
        let tree = Tree::with_gpus(&[]);
        if in_container {
            tree.write("/.dockerenv", "");
        }
        let expect = |problem, remedy| {
            let flags = "--device /dev/kfd --device /dev/dri --group-add";
            let words = ["failed: ", problem, if in_container { flags } else { remedy }];
            tree.diagnose(&[]).assert_problems(&[&words, NO_ROCM]);
        };
        expect("lists only CPUs", "newer kernel");
        fs::set_permissions(tree.path("/dev/kfd"), Permissions::from_mode(0o000)).unwrap();
        expect("permission to open it is denied", "usermod -aG render");
        fs::remove_file(tree.path("/dev/kfd")).unwrap();
        expect("/dev/kfd does not exist", "modprobe amdgpu");
    }
}

#[test]
fn every_layout_is_listed_once_with_its_version() {
    let tree = Tree::with_gpus(&[110000]);
    let site = "/venv/lib/python3.12/site-packages";
    tree.hip("/opt/rocm-6.4.3/lib", "6.4.60403")
        .write("/opt/rocm-6.4.3/.info/version", "6.4.3-128\r\n");
    tree.link("/opt/rocm-latest", "/opt/rocm-6.4.3")
        .write("/etc/ld.so.conf.d/a.conf", "/opt/rocm-latest/lib # x\n");
    tree.hip("/opt/rocm/core-10.0/lib", "7.15.0")
        .link("/opt/rocm/lib", "/etc/alternatives/rocm-lib");
    tree.hip(&format!("/usr/lib/{}-linux-gnu", std::env::consts::ARCH), "5.2.21153")
        .hip("/usr/lib64", "6.2.41134");
    tree.write(&format!("{site}/_rocm_sdk_core/lib/libamdhip64.so.7"), "");
    tree.write(&format!("{site}/rocm_sdk_core-7.10.0.dist-info/METADATA"), "");
    tree.rocblas(&format!("{site}/_rocm_sdk_libraries_gfx110X_all/lib"), &["gfx11-generic"], false);
    tree.write(&format!("{site}/torch/lib/libamdhip64.so"), "");
    tree.write(&format!("{site}/torch-2.5.1+rocm6.2.dist-info/METADATA"), "");
    tree.hip("/conda/lib", "6.3.42134")
        .write("/conda/conda-meta/hip-runtime-amd-6.3.3-h0.json", "");

    let diagnosis = tree.diagnose(&[("VIRTUAL_ENV", "/venv"), ("CONDA_PREFIX", "/conda")]);
    let row = |it: &serde_json::Value| {
        json!([
            it["path"],
            it["rocm_version"],
            it["hip_version"],
            it["default"],
            it["code"]["gfx1100"]
        ])
    };
    let rows: Vec<_> = diagnosis.0["installs"].as_array().unwrap().iter().map(row).collect();
    let expected = [
        json!(["/opt/rocm-latest", "6.4.3", "6.4.60403", true, "not_needed"]),
        json!(["/usr", null, "6.2.41134", false, "not_needed"]),
        json!(["/usr", null, "5.2.21153", false, "not_needed"]),
        json!(["/opt/rocm/core-10.0", "10.0", "7.15.0", false, "not_needed"]),
        json!([format!("{site}/_rocm_sdk_core"), "7.10.0", "7", false, "present"]),
        json!([format!("{site}/torch"), "6.2", null, false, "not_needed"]),
        json!(["/conda", "6.3.3", "6.3.42134", false, "not_needed"]),
    ];
    assert_eq!(rows, expected);
}

#[test]
fn links_resolve_inside_the_tree() {
    let (tree, outside) = (Tree::with_gpus(&[110000]), Tree::with_gpus(&[]));
    outside.hip("/lib", "6.0.0");
    tree.link("/opt/rocm/lib", "/etc/alternatives/rocm-lib");
    tree.link("/etc/alternatives/rocm-lib", outside.path("/lib").to_str().unwrap());
    tree.diagnose(&[]).assert_problems(&[NO_ROCM]);
    tree.hip(outside.path("/lib").to_str().unwrap(), "7.1.52801");
    assert_eq!(tree.diagnose(&[]).0["installs"][0]["hip_version"], "7.1.52801");
}

#[test]
fn missing_code_fails_only_if_no_program_could_run() {
    let tree = with_dist(100306, "gfx1036");
    let run = tree.run(&[], &[("ROCM_PATH", tree.path("/dist").to_str().unwrap())]);
    assert!(
        run.stdout.contains("/dist: a rock dist of ROCm 6.4, HIP 6.4.43484 (ROCM_PATH"),
        "{run:?}"
    );
    tree.diagnose(&[DIST]).assert_problems(&[]);

    tree.hip("/opt/rocm/lib", "6.4.0").rocblas("/opt/rocm/lib", &["gfx1030"], false);
    let lacks =
        |verdict| [verdict, "no device code for gfx1036; it holds gfx1030", "--gfx gfx1036"];
    tree.diagnose(&[DIST]).assert_problems(&[&lacks("warning: /opt/rocm")]);
    tree.diagnose(&[]).assert_problems(&[&lacks("failed: /opt/rocm")]);

    let two = Tree::with_gpus(&[100306, 100300]);
    two.hip("/opt/rocm/lib", "6.4.0").rocblas("/opt/rocm/lib", &["gfx1030"], false);
    two.diagnose(&[]).assert_problems(&[&lacks("warning: /opt/rocm")]);
    two.diagnose(&[("HIP_VISIBLE_DEVICES", "1")]).assert_problems(&[&lacks("warning: /opt/rocm")]);
    two.diagnose(&[("HIP_VISIBLE_DEVICES", "0")]).assert_problems(&[&lacks("failed: /opt/rocm")]);
}

#[test]
fn a_dist_that_has_lost_a_library_fails_if_that_is_hips() {
    let tree = with_dist(100306, "gfx1036");
    let mut manifest = Manifest::read(&tree.path("/dist")).unwrap();
    for (path, component) in
        [("lib/librocblas.so.4", "blas"), ("lib/libhsa.so.1", "hip"), ("share/notes", "hip")]
    {
        if component == "hip" {
            tree.write(&format!("/dist/{path}"), "");
        }
        manifest.files.push(File::describe(&tree.path("/dist"), path, component).unwrap());
    }
    manifest.write(&tree.path("/dist")).unwrap();
    let without = |path| {
        fs::remove_file(tree.path("/dist").join(path)).unwrap();
        tree.diagnose(&[DIST])
    };
    without("share/notes").assert_problems(&[]);
    without("lib/librocblas.so.4").assert_problems(&[&["warning", "lost lib/librocblas.so.4"]]);
    without("lib/libhsa.so.1").assert_problems(&[&["failed", "lost lib/libhsa.so.1", "audit"]]);
}

#[test]
fn doctor_and_audit_name_the_file_that_a_tensile_folder_lacks() {
    let tree = Tree::with_gpus(&[110000]);
    tree.hip("/opt/rocm/lib", "6.4.0").rocblas("/opt/rocm/lib", &["gfx1100"], true);
    tree.diagnose(&[]).assert_problems(&[&["failed", "TensileLibrary_lazy_gfx1100.dat", "--shim"]]);

    let lost = "TensileLibrary_Type_SS_gfx1100.co";
    let kept = [
        "TensileLibrary_lazy_gfx1100.dat",
        "Kernels.so-000-gfx1100.hsaco",
        "TensileLibrary_Type_SS_gfx1100.dat",
    ];
    let code = tree::code_object(&"gfx1100".parse().unwrap());
    for name in kept {
        tree.write(&format!("/opt/rocm/lib/rocblas/library/{name}"), &code)
            .write(&format!("/mine/{name}"), &code);
    }
    tree.write(&format!("/opt/rocm/lib/rocblas/library/{lost}"), &code);
    tree.diagnose(&[]).assert_problems(&[]);
    let variable = "ROCBLAS_TENSILE_LIBPATH";
    tree.diagnose(&[(variable, "/mine")])
        .assert_problems(&[&["failed", lost, "Unset"], &["warning", variable]]);

    for path in ["/opt/rocm", "/opt/rocm/lib/librocblas.so.4"] {
        for gfx in [&["--gfx", "gfx1100"][..], &[]] {
            let mut audit = rock(&["audit"]);
            let run = outcome(audit.arg(tree.path(path)).args(gfx).env_remove(variable));
            assert!(run.status == 0 && run.stdout.contains("Tensile files for gfx1100"), "{run:?}");
            let run = outcome(audit.env(variable, tree.path("/mine")));
            assert!(run.status == 1 && run.stdout.contains(&format!("has no {lost}\n")), "{run:?}");
        }
    }
}

#[test]
fn an_override_is_judged_by_what_it_does_to_the_card() {
    let tree = with_dist(100306, "gfx1036");
    let with = |value| tree.diagnose(&[DIST, ("HSA_OVERRIDE_GFX_VERSION", value)]);
    let lacking = |other| ["failed: /dist", "no device code for", other, "Run `unset HSA_"];
    let hiding = ["warning", "hides the card's own code in /dist", "unset"];
    with("10.3.0").assert_problems(&[&lacking("asks for gfx1030"), &hiding]);
    with("10.3.9")
        .assert_problems(&[&["not_checked"], &["failed", "gfx1039, which rock does not"]]);
    with("10.1.3").assert_problems(&[&["not_checked"], &["warning", "gfx1013, which rock"]]);
    with("10.3.6").assert_problems(&[]);
    with("11.0.0")
        .assert_problems(&[&lacking("asks for gfx1100"), &["failed", "gfx1100 is RDNA 3"]]);
    for malformed in ["", "10.3", "gfx1030", "10.3.0\r", "\"10.3.0\"", "64.0.0"] {
        with(malformed).assert_problems(&[&["failed", "HIP will not start"]]);
    }
    let per_node =
        [DIST, ("HSA_OVERRIDE_GFX_VERSION", "10.3.6"), ("HSA_OVERRIDE_GFX_VERSION_1", "10.3.0")];
    tree.diagnose(&per_node).assert_problems(&[
        &["failed", "unset HSA_OVERRIDE_GFX_VERSION_1"],
        &["warning: HSA_OVERRIDE_GFX_VERSION_1=10.3.0"],
    ]);
    tree.rocblas("/dist/lib", &["gfx1030", "gfx1036"], false);
    with("10.3.0").assert_problems(&[&hiding]);

    // Here it is what makes the install work.
    let needed =
        with_dist(100306, "gfx1030").diagnose(&[DIST, ("HSA_OVERRIDE_GFX_VERSION", "10.3.0")]);
    needed.assert_problems(&[&["warning", "dist --gfx gfx1036", "Then unset"]]);
}

#[test]
fn an_override_is_not_held_against_a_hidden_gpu() {
    let tree = Tree::with_gpus(&[100301, 90012]);
    tree.hip("/opt/rocm/lib", "6.4.0");
    let with = |list| {
        tree.diagnose(&[("HSA_OVERRIDE_GFX_VERSION", "10.3.0"), ("ROCR_VISIBLE_DEVICES", list)])
    };
    with("0").assert_problems(&[&["warning", "gfx1031 pose"]]);
    with("1").assert_problems(&[&["failed", "gfx90c pose"]]);
}

#[test]
fn variables_that_hide_every_gpu_or_lead_astray_are_found() {
    let tree = Tree::with_gpus(&[100306, 110000]);
    tree.hip("/opt/rocm/lib", "6.4.0").hip("/old/lib", "5.7.0");
    tree.diagnose(&[("HIP_VISIBLE_DEVICES", "1"), ("CUDA_VISIBLE_DEVICES", "")])
        .assert_problems(&[]);
    for hiding in [
        &[("HIP_VISIBLE_DEVICES", "2,0")][..],
        &[("CUDA_VISIBLE_DEVICES", "-1")],
        &[("ROCR_VISIBLE_DEVICES", "")],
        &[("ROCR_VISIBLE_DEVICES", "1"), ("HIP_VISIBLE_DEVICES", "1")],
    ] {
        tree.diagnose(hiding).assert_problems(&[&["failed", "hides every GPU"]]);
    }
    tree.diagnose(&[("ROCM_PATH", "/typo")]).assert_problems(&[&["ROCM_PATH=/typo holds no ROCm"]]);
    let mixed = tree.diagnose(&[("ROCM_PATH", "/opt/rocm"), ("LD_LIBRARY_PATH", "/x:/old/lib")]);
    mixed.assert_problems(&[&["warning: LD_LIBRARY_PATH leads to /old"]]);
    assert!(!tree.run(&[], &[("ROCM_PATH", "/a\x1b[2J")]).stdout.contains('\x1b'));
}

#[test]
fn gfx803_has_its_clock_its_link_and_its_runtime_checked() {
    let tree = with_dist(80003, "gfx803");
    tree.diagnose(&[DIST]).assert_problems(&[&["not_checked", "clock"], &["not_checked", "ASPM"]]);

    let (card, policy) = ("/sys/class/drm/card1/device", "/sys/module/pcie_aspm/parameters/policy");
    tree.write(&format!("{card}/pp_dpm_mclk"), "0: 300Mhz *\n1: 1000Mhz\n2: 2100Mhz\n");
    tree.write(policy, "default performance [powersave] powersupersave\n");
    let aspm: &[&str] = &["warning", "ASPM", "is on", "pcie_aspm.policy=performance"];
    tree.diagnose(&[DIST]).assert_problems(&[&["warning", "2100 MHz", "1750"], aspm]);

    tree.write(&format!("{card}/pp_dpm_mclk"), "0: 300Mhz\n1: 1750Mhz *\n");
    tree.write(policy, "[default] performance\n")
        .diagnose(&[DIST])
        .assert_problems(&[&["may be on"]]);
    tree.write(policy, "default [performance]\n").diagnose(&[DIST]).assert_problems(&[]);
    tree.write("/proc/cmdline", "quiet pcie_aspm=off\n");
    tree.diagnose(&[DIST]).assert_problems(&[&["left to the firmware"]]);
    tree.link("/sys/class/drm/renderD128/device", "../card1/device");
    tree.write(&format!("{card}/link/l1_aspm"), "1\n").diagnose(&[DIST]).assert_problems(&[aspm]);

    tree.write(&format!("{card}/link/l1_aspm"), "0\n").hip("/opt/rocm/lib", "7.15.0");
    tree.diagnose(&[DIST]).assert_problems(&[&["warning: /opt/rocm is too new"]]);
    tree.diagnose(&[]).assert_problems(&[&["failed: /opt/rocm is too new", "dist --gfx gfx803"]]);
}

#[test]
fn this_machine_gets_a_report_and_a_bad_root_is_refused() {
    let run = outcome(&mut rock(&["doctor"]));
    assert!(run.status < 2 && run.stdout.lines().last().unwrap().contains("xtask dist"), "{run:?}");
    assert_eq!(into_closed_pipe(&["doctor", "--json"]).status, run.status);
    assert_refused(&["doctor", "--root", "no/such/folder"], "cannot read no/such/folder");
    assert_refused(&["doctor", "--root", "Cargo.toml"], "must name a folder");
}

mod with_dist {
    use super::Tree;

    #[test]
    #[ignore = "needs a dist"]
    fn the_real_dist_has_code_for_its_target_only() {
        let real =
            std::path::PathBuf::from(std::env::var("ROCM_PATH").expect("ROCM_PATH is unset"));
        let tree = Tree::with_gpus(&[100306, 110000]);
        let mut copy = std::process::Command::new("cp");
        assert!(copy.arg("-a").arg(real).arg(tree.path("/dist")).status().unwrap().success());
        let overridden =
            [super::DIST, ("HSA_OVERRIDE_GFX_VERSION_1", "10.3.0"), ("HIP_VISIBLE_DEVICES", "0")];
        let findings = tree.diagnose(&overridden).0["findings"].to_string();
        assert!(findings.contains("a valid sibling") && !findings.contains("failed"), "{findings}");
        let diagnosis = tree.diagnose(&[super::DIST]);
        diagnosis.assert_problems(&[&["warning", "no device code for gfx1100; it holds gfx1036"]]);
        let install = &diagnosis.0["installs"][0];
        assert!(
            install["code"]["gfx1036"] == "present" && install["rocm_version"] == "6.4",
            "{install}"
        );
    }
}
