//! What the pinned clang makes of the source: code objects that are well formed for speed.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use rock_core::TargetId;
use rock_core::code_object::CodeObject;
use tempfile::TempDir;

use crate::catalog::{self, Kernel, Table};
use crate::launch::Arguments;

fn run(tool: &str, folder: &Path, arguments: &[&str]) -> String {
    let prefix = PathBuf::from(env::var_os("ROCK_TEST_TOOLCHAIN").expect("ROCK_TEST_TOOLCHAIN"));
    let mut command = Command::new(prefix.join("bin").join(tool));
    let output = command.current_dir(folder).args(arguments).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// Compiles `kernels`, with no vendor's header or library, to `out` in a new folder.
fn compile(kernels: impl IntoIterator<Item = Kernel>, options: &[&str]) -> TempDir {
    let folder = TempDir::new().unwrap();
    let unit = catalog::translation_unit(kernels);
    for (name, text) in catalog::HEADERS.into_iter().chain([("sgemm", unit.as_str())]) {
        fs::write(folder.path().join(name), text).unwrap();
    }
    let common = "-std=c++17 -O3 -Wall -Wextra -Werror -nogpuinc -nogpulib --offload-device-only";
    let common: Vec<_> = common.split(' ').collect();
    run("clang++", folder.path(), &[&common, options, &["sgemm", "-o", "out"]].concat());
    folder
}

fn compile_for(id: TargetId, kernels: impl IntoIterator<Item = Kernel>) -> TempDir {
    let arch = format!("--offload-arch={id}");
    let options = ["-xhip", "--no-gpu-bundle-output", &arch];
    compile(kernels, &[&options, catalog::options(id.target())].concat())
}

/// The share of multiply-adds among the vector ALU instructions of each loop that has a barrier
/// and hundreds of multiply-adds.
fn main_loop_shares(disassembly: &str) -> Vec<f64> {
    let lines: Vec<_> = disassembly.lines().map(str::trim).collect();
    let mut shares = Vec::new();
    for (end, line) in lines.iter().enumerate() {
        let mut words = line.split_whitespace();
        let (Some(name), Some(label)) = (words.next(), words.next()) else { continue };
        if !name.starts_with("s_cbranch") && name != "s_branch" {
            continue;
        }
        let label = format!("<{label}>:");
        let Some(start) = lines[..end].iter().rposition(|line| line.ends_with(&label)) else {
            continue;
        };
        let count = |prefixes: &[&str]| {
            let has = |line: &&&str| prefixes.iter().any(|prefix| line.starts_with(prefix));
            lines[start..end].iter().filter(has).count()
        };
        let multiply_adds = count(&["v_mac_f32", "v_mad_f32", "v_fmac_f32", "v_fma_f32"]);
        if count(&["s_barrier"]) == 1 && multiply_adds >= 256 {
            shares.push(multiply_adds as f64 / count(&["v_"]) as f64);
        }
    }
    shares
}

fn check_code_object(target: &str) {
    let id: TargetId = target.parse().unwrap();
    let table = Table::for_target(id.target());
    let folder = compile_for(id, table.kernels());
    let bytes = fs::read(folder.path().join("out")).unwrap();
    let found = CodeObject::parse(&bytes).unwrap().kernels().unwrap();
    let disassembly = run("llvm-objdump", folder.path(), &["-d", "--symbolize-operands", "out"]);
    for kernel in table.kernels() {
        let name = kernel.name();
        let code = found.iter().find(|code| code.name == name).expect(&name);
        assert_eq!(
            (code.scratch_size, code.vector_spills, code.scalar_spills),
            (0, 0, 0),
            "{name}"
        );
        assert!(!code.uses_dynamic_stack, "{name}");
        assert!(code.lds_size * kernel.resident <= 64 << 10, "{name}: {} bytes", code.lds_size);
        assert_eq!(code.max_workgroup_size, kernel.method.threads(), "{name}");
        let sizes: Vec<_> = code.explicit_arguments().map(|given| given.size as usize).collect();
        assert_eq!(sizes, [size_of::<Arguments>()], "{name}");

        if kernel.method == table.rows[0].method {
            assert!(code.vector_registers <= 128, "{name}: {} registers", code.vector_registers);
            let (_, text) = disassembly.split_once(&format!("<{name}>:")).unwrap();
            let shares = main_loop_shares(text.split("<rock_sgemm").next().unwrap());
            assert!(
                !shares.is_empty() && shares.iter().all(|&share| share >= 0.85),
                "{name}: {shares:?}"
            );
        }
    }
}

#[test]
#[ignore = "needs the toolchain"]
fn gfx803_kernels_use_no_scratch_and_mostly_multiply() {
    check_code_object("gfx803");
}

#[test]
#[ignore = "needs the toolchain"]
fn gfx1036_kernels_use_no_scratch_and_mostly_multiply() {
    check_code_object("gfx1036");
}

#[test]
#[ignore = "needs the toolchain"]
fn the_same_source_compiles_to_ptx() {
    let table = &catalog::NVIDIA;
    let kernels: Vec<_> = table.kernels().step_by(7).chain([Kernel::gather(99)]).collect();
    let options = ["-xcuda", "--offload-arch=sm_90", "--cuda-feature=+ptx80", "-S"];
    let folder = compile(kernels.iter().copied(), &options);
    let ptx = fs::read_to_string(folder.path().join("out")).unwrap();
    for name in kernels.iter().map(Kernel::name) {
        assert!(ptx.contains(&format!(".entry {name}(")), "{name}");
    }
    assert!(ptx.contains("fma.rn.f32") && ptx.contains("ld.shared.v4"));
}
