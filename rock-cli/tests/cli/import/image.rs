//! An image laid out as ROCm 10's, of small libraries that the C compiler makes.
//!
//! Its hipRTC is a stub that returns a ready code object; `with_dist` tries the real one.

use std::fs;
use std::sync::LazyLock;

use serde_json::json;
use tar::EntryType;

use rock_harness::binaries::{bundle, compile, embed, kernel, raw_code_object};
use rock_harness::image::Tar;

pub(super) const CORE: &str = "opt/rocm/core-10.0";
const TARGETS: [&str; 4] = ["gfx90a", "gfx1030", "gfx1036", "gfx1100"];

/// It knows these four targets, and gfx1031.
const COMGR: &str = r#"
    static const char *isas[] = {"amdgcn-amd-amdhsa--gfx90a", "amdgcn-amd-amdhsa--gfx1030",
        "amdgcn-amd-amdhsa--gfx1031", "amdgcn-amd-amdhsa--gfx1036", "amdgcn-amd-amdhsa--gfx1100"};
    int amd_comgr_get_isa_count(unsigned long *count) { *count = 5; return 0; }
    int amd_comgr_get_isa_name(unsigned long at, const char **name) { *name = isas[at]; return 0; }
"#;

const HIPRTC: &str = r#"
    #include <string.h>
    static const char *targets[] = {"gfx90a", "gfx1030", "gfx1031", "gfx1036", "gfx1100"};
    static const unsigned char machines[] = {0x3f, 0x36, 0x37, 0x45, 0x41};
    int hiprtcCreateProgram(void) { return 0; }
    int hiprtcDestroyProgram(void) { return 0; }
    const char *hiprtcGetErrorString(void) { return "HIPRTC_ERROR_COMPILATION"; }
    int hiprtcGetCodeSize(void *program, unsigned long *size) { *size = sizeof code; return 0; }
    int hiprtcGetCode(void *program, char *to) { memcpy(to, code, sizeof code); return 0; }
    int hiprtcCompileProgram(void *program, int count, const char **options) {
        FAULT;
        for (int at = 0; at < 5; at++)
            if (strstr(options[0], targets[at])) { code[48] = machines[at]; return 0; }
        __builtin_trap();
    }
"#;

/// A library of this soname, which needs some others and looks for them along a run path.
pub(super) fn library(soname: &str, source: &str, needs: &[&str], run_path: &str) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let mut flags = vec!["-nostartfiles".to_owned(), format!("-Wl,-rpath,{run_path}")];
    for need in needs {
        let stub = folder.path().join(need);
        compile(&stub, "", &["-nostdlib"]);
        flags.push(stub.to_str().unwrap().to_owned());
    }
    let path = folder.path().join(soname);
    compile(&path, source, &flags.iter().map(String::as_str).collect::<Vec<_>>());
    fs::read(path).unwrap()
}

/// hipRTC, whose compiles begin with the statement `fault`.
pub(super) fn hiprtc(fault: &str) -> Vec<u8> {
    let code = raw_code_object(5, 0x500, &[json!([kernel("rock_import_trial")])]);
    let code: String = code.iter().map(|byte| format!("{byte},")).collect();
    let source =
        format!("static unsigned char code[] = {{{code}}};{}", HIPRTC.replace("FAULT", fault));
    library("libhiprtc.so.7", &source, &[], "$ORIGIN")
}

/// C for a library whose device code was moved to kpack files.
pub(super) fn packed(reference: Option<&str>) -> String {
    let emptied = r#"__asm__(".pushsection .hip_fatbin,\"a\",@nobits\n.zero 64\n.popsection");"#;
    let section = |path| {
        embed(
            ".rocm_kpack_ref",
            &rmp_serde::to_vec(&json!({"kpack_search_paths": [path]})).unwrap(),
        )
    };
    format!("{emptied}{}", reference.map(section).unwrap_or_default())
}

/// Adds a library in a folder of the install, and the two links to it that packages make.
fn install(tar: Tar, folder: &str, soname: &str, bytes: Vec<u8>) -> Tar {
    let (path, stem) = (format!("{CORE}/{folder}"), soname.rsplit_once('.').unwrap().0);
    tar.entry(EntryType::Regular, 0o4755, &format!("{path}/{soname}.0"), "", &bytes)
        .link(&format!("{path}/{soname}"), &format!("{soname}.0"))
        .link(&format!("{path}/{stem}"), soname)
}

fn runtime() -> Tar {
    let plain = |soname| library(soname, "", &[], "$ORIGIN");
    let vendored = "$ORIGIN:$ORIGIN/rocm_sysdeps/lib";
    let hip_needs = ["libhsa-runtime64.so.1", "librocprofiler-register.so.0"];
    let hsa_opens = r#"const char *opened = "libhsa-amd-aqlprofile64.so";"#;
    let libraries = [
        ("lib", "libamdhip64.so.7", library("libamdhip64.so.7", "", &hip_needs, "$ORIGIN")),
        ("lib", "libhiprtc.so.7", hiprtc("")),
        ("lib", "libhsa-amd-aqlprofile64.so.1", plain("libhsa-amd-aqlprofile64.so.1")),
        ("lib", "librocprofiler-register.so.0", plain("librocprofiler-register.so.0")),
        ("lib", "librocprofiler-sdk.so.1", plain("librocprofiler-sdk.so.1")),
        ("lib/llvm/lib", "libLLVM.so.23", plain("libLLVM.so.23")),
        ("lib/llvm/lib", "libomp.so.5", plain("libomp.so.5")),
        // Of two with one name, the run path chooses.
        ("lib/aside", "librocm_sysdeps_drm.so.2", plain("librocm_sysdeps_drm.so.2")),
        ("lib/rocm_sysdeps/lib", "librocm_sysdeps_drm.so.2", plain("librocm_sysdeps_drm.so.2")),
        (
            "lib",
            "libhsa-runtime64.so.1",
            library("libhsa-runtime64.so.1", hsa_opens, &["librocm_sysdeps_drm.so.2"], vendored),
        ),
        (
            "lib",
            "libamd_comgr.so.3",
            library("libamd_comgr.so.3", COMGR, &["libLLVM.so.23"], "${ORIGIN}/llvm/lib"),
        ),
    ];
    let tar = libraries
        .into_iter()
        .fold(Tar::default(), |tar, (folder, soname, bytes)| install(tar, folder, soname, bytes));
    tar.file(&format!("{CORE}/.info/version"), "10.0.0\n")
        .entry(EntryType::Regular, 0o755, &format!("{CORE}/bin/hipcc"), "", b"#!/bin/sh\n")
        .file(&format!("{CORE}/include/hip/hip_runtime.h"), "// HIP")
        .file(&format!("{CORE}/include/hip/gfx942/builtins.txt"), "")
        .file(&format!("{CORE}/share/doc/hip/LICENSE.md"), "MIT")
        .file(&format!("{CORE}/share/doc/hip/manual.html"), "")
        .link(&format!("{CORE}/llvm"), "lib/llvm")
}

fn mathematics() -> Tar {
    let hip = ["libamdhip64.so.7"];
    let tensile = r#"const char *variable = "ROCBLAS_TENSILE_LIBPATH";"#;
    let blas = packed(Some("../.kpack/blas_lib_@GFXARCH@.kpack")) + tensile;
    let rand = embed(".hip_fatbin", &bundle(&["gfx90a", "gfx1030", "gfx11-generic"], 1));
    let mut tar = Tar::default();
    for (soname, source, needs) in [
        ("librocblas.so.5", blas, &hip[..]),
        ("librocfft.so.0", packed(Some("../.kpack/fft_lib_@GFXARCH@.kpack")), &hip),
        ("librocrand.so.1", rand, &hip),
        ("libMIOpen.so.1", String::new(), &["librocblas.so.5", "libatomic.so.1"]),
    ] {
        tar = install(tar, "lib", soname, library(soname, &source, needs, "$ORIGIN"));
    }

    let tensile = |name: &str| format!("{CORE}/lib/rocblas/library/{name}");
    tar = tar.file(&tensile("TensileLibrary_Type_SS_fallback.dat"), "table");
    for target in TARGETS {
        let code = rock_harness::binaries::code_object(target, 1);
        tar = tar
            .file(&tensile(&format!("TensileLibrary_lazy_{target}.dat")), "index")
            .file(&tensile(&format!("Kernels.so-000-{target}.hsaco")), &code)
            .file(&tensile(&format!("TensileLibrary_Type_SS_fallback_{target}.hsaco")), &code);
    }
    for label in ["gfx90a", "gfx1030", "gfx1036", "gfx11-generic"] {
        tar = tar.file(&format!("{CORE}/.kpack/blas_lib_{label}.kpack"), label);
    }
    for label in ["gfx90a", "gfx103X", "gfx11", "gfx120X-all"] {
        tar = tar.file(&format!("{CORE}/.kpack/fft_lib_{label}.kpack"), label);
    }
    for name in [
        "gfx1030_36.kdb",
        "gfx90a68.kdb",
        "gfx90a6e.HIP.fdb.txt",
        "gfx90878.kdb",
        "gfx900_56.db",
        "gfx942130.db.txt",
        "miopen.db",
    ] {
        tar = tar.file(&format!("{CORE}/share/miopen/db/{name}"), name);
    }
    for target in ["gfx90a", "gfx942"] {
        let name = format!("libMIOpenCKGroupedConv_{target}.so");
        tar = tar.file(&format!("{CORE}/lib/{name}"), library(&name, "", &[], "$ORIGIN"));
    }
    tar
}

fn alternatives() -> Tar {
    let links = ["bin", "include", "lib", "llvm", "share"].map(|name| (name, format!("/{name}")));
    links.into_iter().chain([("core", String::new())]).fold(Tar::default(), |tar, (name, end)| {
        tar.link(&format!("opt/rocm/{name}"), &format!("/etc/alternatives/rocm-{name}"))
            .link(&format!("etc/alternatives/rocm-{name}"), &format!("/{CORE}{end}"))
    })
}

/// A base, HIP, the libraries, and the links through `/etc/alternatives`.
pub(super) static LAYERS: LazyLock<[Tar; 4]> = LazyLock::new(|| {
    let base = Tar::default()
        .file("etc/passwd", "root")
        .file("usr/lib/libatomic.so.1", "the system's")
        .link("lib", "usr/lib");
    [base, runtime(), mathematics(), alternatives()]
});
