//! Other people's builds: a rocBLAS with Tensile files, and PyTorch's `torch/lib`.

use std::fs;
use std::path::PathBuf;

use rock_core::audit::Verdict::{Failed, NotChecked, Passed, Warning};
use rock_core::audit::{self, Check, Report};
use rock_core::fatbin;
use serde_json::Value;
use tempfile::TempDir;

use rock_harness::binaries::*;

const PART: &str = "TensileLibrary_Type_SS_Contraction_l_Ailk_Bljk_Cijk_Dijk";
const SAFE: &str = "Cijk_Ailk_Bljk_SB_MT64x64x8_GSU1_GSUASB_WG16_16_1_WGM1";
const TARGETS: [&str; 2] = ["gfx803", "gfx1030"];

/// A folder laid out as PyTorch's wheels are: real files with no version in their names, that
/// find each other by `DT_RPATH`.
struct Lib(TempDir);

impl Lib {
    /// HIP, and a rocBLAS with Tensile files for both targets.
    fn new() -> Self {
        let lib = Self(TempDir::new().unwrap());
        compile(&lib.0.path().join("libamdhip64.so"), "void __hipRegisterFatBinary(void) {}", &[]);
        lib.add("librocblas.so", &TARGETS, 2, "void tensile_is_initialized(void) {}");
        for target in TARGETS {
            let index = rmp_serde::to_vec(&[format!("{PART}_{target}")]).unwrap();
            lib.tensile(&format!("TensileLibrary_lazy_{target}.dat"), &index);
            lib.tensile(&format!("Kernels.so-000-{target}.hsaco"), &code_object(target, 1));
            lib.tensile(&format!("{PART}_{target}.dat"), b"table");
            lib.tensile(&format!("{PART}_{target}.co"), &named(target, &[SAFE]));
        }
        lib
    }

    fn add(&self, name: &str, targets: &[&str], kernels: usize, source: &str) {
        let registers =
            "void __hipRegisterFatBinary(void); void f(void) { __hipRegisterFatBinary(); }";
        let code = embed(".hip_fatbin", &compress(&bundle(targets, kernels), 2, ZSTD));
        let hip = self.0.path().join("libamdhip64.so");
        let flags = [hip.to_str().unwrap(), "-Wl,--disable-new-dtags,-rpath,$ORIGIN"];
        compile(&self.0.path().join(name), &format!("{code}{registers}{source}"), &flags);
    }

    fn write(&self, file: &str, bytes: &[u8]) -> PathBuf {
        let path = self.0.path().join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, bytes).unwrap();
        path
    }

    fn tensile(&self, name: &str, bytes: &[u8]) -> PathBuf {
        self.write(&format!("rocblas/library/{name}"), bytes)
    }

    fn audit(&self, spec: Option<&str>) -> Report {
        audit::check(self.0.path(), spec.map(|spec| spec.parse().unwrap()).as_ref()).unwrap()
    }
}

/// A code object with kernels of these names.
fn named(target: &str, names: &[&str]) -> Vec<u8> {
    let kernels: Value = names.iter().map(|name| kernel(name)).collect();
    raw_code_object(4, id(target).target().elf_machine().into(), &[kernels])
}

#[test]
fn sound_tensile_files_are_read_plain_or_bundled() {
    let lib = Lib::new();
    assert_worst(&lib.audit(None), Passed, &["Tensile files for gfx1030: 2 kernels in 2 files"]);
    let bundled = fatbin::write(&[(id("gfx1030"), code_object("gfx1030", 4))]);
    lib.tensile(&format!("{PART}_gfx1030.co"), &compress(&bundled, 2, ZSTD));
    assert_worst(&lib.audit(None), Passed, &["Tensile files for gfx1030: 5 kernels"]);
    assert_worst(&lib.audit(Some("gfx1030")), NotChecked, &["2 files of device code outside"]);
}

#[test]
fn a_missing_tensile_file_fails_its_own_target_only() {
    let (lib, name) = (Lib::new(), format!("{PART}_gfx1030.co"));
    fs::remove_file(lib.tensile(&name, b"")).unwrap();
    assert_only(&lib.audit(Some("gfx1030")), Check::Tensile, Failed, &["gfx1030", &name]);
    assert!(lib.audit(Some("gfx803")).passed());
}

#[test]
fn a_tensile_file_that_is_empty_cut_or_another_chips_fails() {
    let (lib, name) = (Lib::new(), format!("{PART}_gfx1030.co"));
    for (bytes, reason) in [
        (Vec::new(), "it is empty"),
        (code_object("gfx1030", 1)[..200].to_vec(), "damaged"),
        (code_object("gfx1031", 1), "compiled for gfx1031"),
        (bundle(&["gfx1031"], 1), "other targets only"),
    ] {
        lib.tensile(&name, &bytes);
        assert_only(&lib.audit(Some("gfx1030")), Check::Tensile, Failed, &[&name, reason]);
    }
}

#[test]
fn kernels_that_miscompute_on_gfx803_fail_it_and_no_other_target() {
    let lib = Lib::new();
    assert_worst(&lib.audit(None), Passed, &["none of its 2 Tensile kernels for gfx803"]);
    for (old, new, counts) in [
        ("WGM1", "WGM8", "1 have a workgroup mapping other than 1 (1 are _WGM8) and 0 split K"),
        ("WGM1", "WGM16", "1 have a workgroup mapping other than 1 (0 are _WGM8) and 0 split K"),
        ("GSU1", "GSU4", "0 have a workgroup mapping other than 1 (0 are _WGM8) and 1 split K"),
    ] {
        for target in TARGETS {
            let code = named(target, &[SAFE, &SAFE.replace(old, new)]);
            lib.tensile(&format!("{PART}_{target}.co"), &code);
        }
        assert_only(&lib.audit(Some("gfx803")), Check::Gfx803, Failed, &[counts, "shim"]);
        assert_only(&lib.audit(None), Check::Gfx803, Warning, &[counts]);
        assert_worst(&lib.audit(Some("gfx1030")), NotChecked, &["outside libraries"]);
    }
}

#[test]
fn in_pytorchs_folder_each_library_that_lacks_the_cards_code_is_named() {
    let lib = Lib::new();
    lib.add("libtorch_hip.so", &["gfx90a", "gfx1030"], 3, "");
    lib.add("libmagma.so", &["gfx90a"], 1, "");
    lib.add("librccl.so", &["gfx90a", "gfx942"], 1, "");
    lib.add("libhipblaslt.so", &["gfx90a", "gfx1030"], 1, "");
    lib.write("hipblaslt/library/TensileLibrary_lazy_gfx90a.dat", b"index");
    // These have no kernels for any card, and need none.
    lib.add("libc10_hip.so", &["gfx90a"], 0, "");
    compile(&lib.0.path().join("libtorch_cpu.so"), "int host;", &[]);

    let named = |spec, verdict| {
        let report = lib.audit(Some(spec));
        let findings = report.findings().iter().filter(|it| it.verdict == verdict);
        let mut names: Vec<_> = findings.map(|it| it.path.display().to_string()).collect();
        names.dedup();
        names.join(" ")
    };
    assert_eq!(named("gfx1030", Failed), "libmagma.so librccl.so");
    assert_eq!(named("gfx1030", Warning), "libhipblaslt.so");
    assert_eq!(named("gfx90a", Failed), "librocblas.so");
    assert_eq!(named("gfx90a", Warning), "");
    assert_eq!(
        named("gfx1036", Failed),
        "libhipblaslt.so libmagma.so librccl.so librocblas.so libtorch_hip.so"
    );
}

#[test]
fn a_pytorch_that_carries_no_rocm_expects_one_of_the_system() {
    let lib = Lib::new();
    lib.add("libtorch_hip.so", &["gfx1030"], 3, "");
    fs::remove_dir_all(lib.0.path().join("rocblas")).unwrap();
    for name in ["libamdhip64.so", "librocblas.so"] {
        fs::remove_file(lib.0.path().join(name)).unwrap();
    }
    assert_worst(&lib.audit(Some("gfx1030")), NotChecked, &["system must supply libamdhip64.so"]);
}

#[test]
fn a_library_named_for_a_chip_is_asked_for_that_chips_code_only() {
    let lib = Lib::new();
    lib.add("libplugin_gfx1030.so", &["gfx1030"], 1, "");
    lib.add("libplugin_gfx942.so", &["gfx942"], 1, "");
    assert_worst(&lib.audit(Some("gfx803,gfx1030")), Passed, &["libplugin_gfx1030.so"]);
    lib.add("libplugin_gfx1030.so", &["gfx803"], 1, "");
    let words = ["libplugin_gfx1030.so: no device code for gfx1030"];
    assert_only(&lib.audit(Some("gfx803,gfx1030")), Check::DeviceCode, Failed, &words);
}
