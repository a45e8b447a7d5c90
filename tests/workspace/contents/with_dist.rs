//! Building against the real dist, and what it says of its licences.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use rock_core::elf::Version;
use rock_core::manifest::Part::{Compiler, Headers, Runtime};
use serde_json::Value;

use super::{Moved, output, project, tool};

const ROOTS: &str = "roots 0.5 1.5 2.5 3.5\n";

/// What product.c computes: 2 AᵀB - C, and the LU factors of [[2, 3], [4, 2]] with its rows swapped.
fn product_and_factors() -> String {
    let entry = |at: i32| {
        let (row, column) = (at % 5, at / 5);
        let term = |k| ((k + 7 * row) % 11 - 5) * ((k + 7 * column) % 5 + 1);
        (2 * (0..7).map(term).sum::<i32>() - at).to_string()
    };
    (0..15).map(entry).collect::<Vec<_>>().join(" ") + "\n4 0.5 2 2\n"
}

#[test]
#[ignore = "needs a dist"]
fn a_c_program_builds_through_pkg_config_and_hipblas_computes() {
    let dist = Moved::with(&[Runtime, Headers]);
    let (packages, program) = (dist.root.join("lib/pkgconfig"), Path::new("./program"));
    // The system's is likely pkgconf, which treats spaces in its own way.
    let system = Some("/usr/bin/pkg-config".into()).filter(|path| fs::exists(path).unwrap());
    for pkg_config in system.into_iter().chain([tool("pkg-config.bin")]) {
        let ask = |arguments: &[&str]| {
            output(dist.command(&pkg_config).env("PKG_CONFIG_LIBDIR", &packages).args(arguments))
        };
        let flags = ask(&["--cflags", "--libs", "hipblas", "rocsolver"]);
        let line = format!("cc \"$0\" -o program {flags}");
        output(dist.build_tool("sh").args(["-c", &line]).arg(project("product.c")));

        let versions = output(&mut dist.command(dist.scratch.path().join(program)));
        assert_eq!(versions.lines().count(), 4, "{versions}");
        for (name, version) in versions.lines().map(|line| line.split_once(' ').unwrap()) {
            assert!(version.starts_with(ask(&["--modversion", name]).trim()), "{name} {version}");
        }
    }
    dist.keep_only_runtime();
    assert_eq!(dist.emulate(program), product_and_factors());
}

#[test]
#[ignore = "needs a dist"]
fn a_c_program_builds_through_cmake() {
    let dist = Moved::with(&[Runtime, Headers]);
    let program = dist.cmake("C", &[format!("-DCMAKE_PREFIX_PATH={}", dist.root.display())]);
    dist.keep_only_runtime();
    assert!(output(&mut dist.command(&program)).starts_with("hip 6.4"));
    assert_eq!(dist.emulate(&program), product_and_factors());
}

#[test]
#[ignore = "needs a dist"]
fn hipcc_builds_a_kernel_from_the_dist_and_the_systems_headers_alone() {
    let dist = Moved::with(&[Runtime, Headers, Compiler]);
    let mut hipcc = dist.command(dist.root.join("bin/hipcc"));
    hipcc.envs([("ROCM_PATH", "/absent"), ("HIP_PATH", "/absent")]).arg(project("kernel.hip"));
    output(hipcc.args(["-MD", "-MF", "read", "-DGREETING=\"$(a) `b`;\""]));

    let read = fs::read_to_string(dist.scratch.path().join("read")).unwrap().replace("\\ ", "\0");
    let headers = read.split_whitespace().filter(|word| word.starts_with('/'));
    let headers: Vec<_> =
        headers.map(|it| fs::canonicalize(it.replace('\0', " ")).unwrap()).collect();
    assert!(headers.contains(&dist.root.join("include/hip/hip_runtime.h")));
    let places = [dist.root.clone(), "/usr".into(), project("").canonicalize().unwrap()];
    for header in headers {
        assert!(places.iter().any(|place| header.starts_with(place)), "{}", header.display());
    }

    dist.keep_only_runtime();
    assert_eq!(dist.emulate("./a.out".as_ref()), ROOTS.replace("roots", "$(a) `b`;"));
}

#[test]
#[ignore = "needs a dist"]
fn hipcc_links_relocatable_device_code_from_an_object() {
    let dist = Moved::with(&[Runtime, Headers, Compiler]);
    let hipcc = || dist.command(dist.root.join("bin/hipcc"));
    output(hipcc().args(["-fgpu-rdc", "-c"]).arg(project("kernel.hip")));
    output(hipcc().args(["-fgpu-rdc", "kernel.o", "-o", "program"]));
    assert_eq!(dist.emulate("./program".as_ref()), ROOTS);
}

#[test]
#[ignore = "needs a dist"]
fn a_program_from_amdclang_finds_the_runtime_with_no_library_path() {
    let dist = Moved::with(&[Runtime, Headers, Compiler]);
    let mut clang = dist.command(dist.root.join("bin/amdclang++"));
    output(clang.args(["--hip-link", "--offload-arch=gfx1036"]).arg(project("kernel.hip")));
    assert_eq!(dist.emulate("./a.out".as_ref()), ROOTS);
}

#[test]
#[ignore = "needs a dist"]
fn a_cmake_hip_project_finds_the_compiler_and_the_target_by_the_path_alone() {
    let dist = Moved::with(&[Runtime, Headers, Compiler]);
    assert_eq!(dist.emulate(&dist.cmake("HIP", &[])), ROOTS);
}

#[test]
#[ignore = "needs a dist"]
fn hip_device_makes_a_cmake_project_compile_its_cxx_as_hip() {
    let dist = Moved::with(&[Runtime, Headers, Compiler]);
    let compiler = format!("-DCMAKE_CXX_COMPILER={}/llvm/bin/clang++", dist.root.display());
    assert_eq!(dist.emulate(&dist.cmake("CXX", &[compiler])), ROOTS);
}

#[test]
#[ignore = "needs a dist"]
fn cmake_takes_the_plain_clang_as_llama_cpp_names_it() {
    let dist = Moved::with(&[Runtime, Headers, Compiler]);
    let compiler = format!("-DCMAKE_HIP_COMPILER={}/lib/llvm/bin/clang", dist.root.display());
    // The C driver links no C++ library. llama.cpp's C++ files bring it; this project has none.
    let library = "-DCMAKE_HIP_STANDARD_LIBRARIES=-lstdc++".to_owned();
    assert_eq!(dist.emulate(&dist.cmake("HIP", &[compiler, library])), ROOTS);
    assert!(!dist.root.join("llvm/bin/clang.cfg").exists(), "hipRTC would read it");
}

#[test]
#[ignore = "needs a dist"]
fn thrust_sorts_hipcub_scans_and_rocprim_reduces() {
    let dist = Moved::with(&[Runtime, Headers, Compiler]);
    output(dist.command(dist.root.join("bin/hipcc")).arg(project("primitives.hip")));
    assert_eq!(dist.emulate("./a.out".as_ref()), "sorted, scanned and reduced to 12497500\n");
}

#[test]
#[ignore = "needs a dist"]
fn a_kernel_goes_through_llvm_ir_and_a_bundle_by_the_compilers_own_tools() {
    let dist = Moved::with(&[Runtime, Headers, Compiler]);
    output(dist.build_tool("sh").arg(project("by-hand.sh")).arg(project("kernel.hip")));
    assert_eq!(dist.emulate("./program".as_ref()), ROOTS);
}

#[test]
#[ignore = "needs a dist"]
fn the_headers_alone_tell_rocms_version_and_rocminfo_names_the_gpu() {
    let dist = Moved::with(&[Runtime, Headers]);
    let hip = dist.manifest.components.iter().find(|it| it.name == "hip").unwrap();
    let stamp = fs::read_to_string(dist.root.join(".info/version")).unwrap();
    assert!(stamp.starts_with(&format!("{}-", hip.version)), "{stamp}");
    let line = r#"echo ROCM_VERSION_MAJOR ROCM_VERSION_MINOR ROCM_VERSION_PATCH |
        cc -E -P -I"$(hipconfig -p)/include" -include rocm_version.h -"#;
    assert_eq!(
        output(dist.build_tool("sh").args(["-c", line])).trim().replace(' ', "."),
        hip.version
    );
    assert!(!output(&mut dist.build_tool("hipconfig")).contains("CLANG"));
    let refusal = dist.build_tool("hipconfig").arg("-l").output().unwrap();
    assert!(String::from_utf8(refusal.stderr).unwrap().contains("--dev"));

    dist.keep_only_runtime();
    let mut rock = dist.command(dist.root.join("bin/rock"));
    rock.env("HOME", dist.scratch.path());
    rock.args(["run", "--emulate", "gfx1036", "--driver", "--"])
        .arg(dist.root.join("bin/rocminfo"));
    assert!(output(&mut rock).contains("amdgcn-amd-amdhsa--gfx1036"));
}

#[test]
#[ignore = "needs a dist"]
fn hipconfig_describes_the_dist_where_it_lies_now() {
    let dist = Moved::with(&[Runtime, Headers, Compiler]);
    let hipconfig = || dist.build_tool("hipconfig");
    let root = dist.root.to_str().unwrap();
    assert_eq!(output(hipconfig().arg("--rocmpath")), root);
    assert_eq!(output(hipconfig().args(["-l", "-n"])), format!("{root}/lib/llvm/bin\n"));
    assert_eq!(output(hipconfig().arg("--version")), "6.4.43484-");
    assert!(output(&mut hipconfig()).contains("HIP_PLATFORM: amd\n"));
    assert_eq!(hipconfig().arg("--rocm").output().unwrap().status.code(), Some(2));
    let line = format!("cc -fsyntax-only \"$0\" {}", output(hipconfig().arg("-C")));
    output(dist.build_tool("sh").args(["-c", &line]).arg(project("product.c")));
}

#[test]
#[ignore = "needs a dist"]
fn hipblas_has_a_floor_of_its_own_and_the_runtime_has_what_hip_opens() {
    let dist = Moved::with(&[Runtime]);
    let hipblas = dist.manifest.components.iter().find(|it| it.name == "hipblas").unwrap();
    assert!(hipblas.prebuilt && hipblas.glibc_floor == Version::parse("2.34"));
    assert!(dist.manifest.glibc_floor <= Version::parse("2.28"));
    assert!(dist.root.join("lib/libamdhip64.so").exists());
    for absent in
        ["include", "lib/cmake", "lib/librocblas.so", "lib/llvm", "bin/hipconfig", ".info"]
    {
        assert!(!dist.root.join(absent).exists(), "{absent}");
    }
}

#[test]
#[ignore = "needs a dist"]
fn the_bill_names_what_is_shipped_and_the_runtime_carries_its_licences() {
    let dist = Moved::with(&[Runtime]);
    for (path, words) in [
        ("ROCr/libhsakmt/LICENSE.md", "Nginx"),
        ("rocBLAS/LICENSE.md", "Advanced Micro Devices"),
        ("hipBLAS/copyright", "hipBLAS"),
        ("fmt/copyright", "Zverovich"),
        ("rocPRIM/LICENSE.txt", "Advanced Micro Devices"),
        ("LLVM/LICENSE.TXT", "LLVM Exceptions"),
        ("comgr/LICENSE.txt", "Advanced Micro Devices"),
        ("elfutils/COPYING-LGPLV3", "LESSER GENERAL PUBLIC"),
        ("rock/LICENSE-APACHE", "Apache License"),
    ] {
        let text = fs::read_to_string(dist.root.join("share/licenses").join(path));
        assert!(text.is_ok_and(|text| text.contains(words)), "{path}");
    }

    let bill = fs::read(dist.root.join("share/rock/sbom.spdx.json")).unwrap();
    let bill: Value = serde_json::from_slice(&bill).unwrap();
    let all = |list: &str, key: &str| -> Vec<&str> {
        bill[list].as_array().unwrap().iter().map(|item| item[key].as_str().unwrap()).collect()
    };
    let names = all("packages", "name");
    let components = dist.manifest.components.iter().map(|component| component.name.as_str());
    for name in components.chain(["comgr", "libdrm", "clap", "serde", "rust-std"]) {
        assert!(names.contains(&name), "{name}");
    }
    assert!(!names.contains(&"syn"), "it only serves the build");
    assert!(!all("packages", "licenseDeclared").contains(&"NOASSERTION"));
    // Each package has its own identifier, and lies in the tree under the document.
    let ids = BTreeSet::from_iter(all("packages", "SPDXID"));
    assert_eq!(ids.len(), names.len());
    assert_eq!(ids, BTreeSet::from_iter(all("relationships", "relatedSpdxElement")));
}
