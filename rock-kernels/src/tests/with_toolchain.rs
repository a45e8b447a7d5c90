//! What the pinned clang makes of the source: code objects that are well formed for speed.

use std::fs;
use std::path::Path;
use std::process::Command;

use rock_core::TargetId;
use rock_core::code_object::CodeObject;
use tempfile::TempDir;

use super::sweep::is_exhaustive;
use crate::arguments::Arguments;
use crate::catalog::{self, DataType, Kernel, amd, nvidia};

pub(crate) fn run(tool: &str, folder: &Path, arguments: &[&str]) -> String {
    let prefix = rock_harness::toolchain();
    let mut command = Command::new(prefix.join("bin").join(tool));
    let output = command.current_dir(folder).args(arguments).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// Compiles `kernels`, with no vendor's header or library, to `out` in a new folder.
fn compile(kernels: impl IntoIterator<Item = Kernel>, options: &[&str]) -> TempDir {
    compile_text(&catalog::translation_unit(kernels), catalog::HEADERS, options)
}

/// The same for any main file.
pub(crate) fn compile_text<'a>(
    main: &str,
    headers: impl IntoIterator<Item = (&'a str, &'a str)>,
    options: &[&str],
) -> TempDir {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("main"), main).unwrap();
    for (name, text) in headers {
        fs::write(folder.path().join(name), text).unwrap();
    }
    let common = "-std=c++17 -O3 -Wall -Wextra -Werror -nogpuinc -nogpulib --offload-device-only";
    let common: Vec<_> = common.split(' ').collect();
    run("clang++", folder.path(), &[&common, options, &["main", "-o", "out"]].concat());
    folder
}

fn compile_for(id: TargetId, kernels: impl IntoIterator<Item = Kernel>) -> TempDir {
    let arch = format!("--offload-arch={id}");
    compile(kernels, &["-xhip", "--no-gpu-bundle-output", &arch, catalog::AMD_OPTION])
}

/// The share of multiply-adds among the vector ALU instructions of each loop that has a barrier
/// and hundreds of multiply-adds. A pair that issues together counts as two. gfx8's check
/// for subnormal inputs has a budget of its own, and is counted apart.
pub(crate) fn main_loop_shares(disassembly: &str) -> Vec<f64> {
    main_loops(disassembly).into_iter().map(|(share, _)| share).collect()
}

/// For each such loop, that share, and the check's instructions as a share of all the others.
fn main_loops(disassembly: &str) -> Vec<(f64, f64)> {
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
            let has = |half: &&str| prefixes.iter().any(|prefix| half.starts_with(prefix));
            lines[start..end].iter().flat_map(|line| line.split(":: ")).filter(has).count()
        };
        let multiply_adds =
            count(&["v_mac_f32", "v_mad_f32", "v_fmac_f32", "v_fma_f32", "v_dual_fmac_f32"]);
        if count(&["s_barrier"]) == 1 && multiply_adds >= 256 {
            let check = count(&["v_frexp_exp_i32_f32", "v_min3_i32"]);
            let [vector, all] = [&["v_"][..], &["v_", "s_", "ds_", "flat_", "global_"]]
                .map(|it| (count(it) - check) as f64);
            shares.push((multiply_adds as f64 / vector, check as f64 / all));
        }
    }
    shares
}

/// Compiles `kernels`, checks what their code object says of each, and disassembles it.
fn check_code_object(id: TargetId, kernels: &[Kernel], most_registers: u32) -> String {
    let folder = compile_for(id, kernels.iter().copied());
    let bytes = fs::read(folder.path().join("out")).unwrap();
    let found = CodeObject::parse(&bytes).unwrap().kernels().unwrap();
    for kernel in kernels {
        let name = format!("{} on {id}", kernel.name());
        let code = found.iter().find(|code| code.name == kernel.name()).expect(&name);
        let spilt = (code.scratch_size, code.vector_spills);
        assert!(spilt == (0, 0) && !code.uses_dynamic_stack, "{name}: {spilt:?}");
        let shared = code.lds_size + kernel.method.shared_memory(kernel.input);
        assert!(shared * kernel.resident <= 64 << 10 || id.target().wave_size() == 32, "{name}");
        assert!(code.vector_registers <= most_registers, "{name}: {}", code.vector_registers);
        assert_eq!(code.max_workgroup_size, kernel.method.threads(), "{name}");
        let sizes: Vec<_> = code.explicit_arguments().map(|given| given.size as usize).collect();
        assert_eq!(sizes, [size_of::<Arguments>()], "{name}");
    }
    run("llvm-objdump", folder.path(), &["-d", "--symbolize-operands", "out"])
}

#[test]
#[ignore = "needs the toolchain"]
fn the_large_f32_kernels_use_no_scratch_and_mostly_multiply() {
    for (target, most_registers) in [("gfx803", 128), ("gfx1036", 128), ("gfx1100", 144)] {
        let id: TargetId = target.parse().unwrap();
        let table = amd::table(Some(id.target()), DataType::F32);
        let kernels: Vec<_> = table.rows[0].kernels(DataType::F32).collect();
        let disassembly = check_code_object(id, &kernels, most_registers);
        for name in kernels.iter().map(Kernel::name) {
            let (_, text) = disassembly.split_once(&format!("<{name}>:")).unwrap();
            let shares = main_loops(text.split("<rock_sgemm").next().unwrap());
            println!("{name} on {target}: {shares:.3?}");
            assert!(!shares.is_empty() && shares.iter().all(|&(share, _)| share >= 0.85));
            assert!(shares.iter().all(|&(_, check)| check <= 0.03));
        }
    }
}

#[test]
#[ignore = "needs the toolchain"]
fn each_generation_multiplies_with_its_own_instructions() {
    use DataType::*;
    for (target, input, instruction) in [
        ("gfx900", F16, "v_pk_fma_f16"),
        ("gfx906", I8, "v_dot4"),
        ("gfx1036", F16, "v_dot2"),
        ("gfx908", Bf16, "v_mfma_f32_16x16x8bf16"),
        ("gfx90a", F64, "v_mfma_f64"),
        ("gfx908", C32, "v_mfma_f32_16x16x4f32"),
        ("gfx942", C64, "v_mfma_f64"),
        ("gfx1100", F16, "v_wmma_f32_16x16x16_f16"),
        ("gfx1201", I8, "v_wmma_i32_16x16x16_iu8"),
    ] {
        let id: TargetId = target.parse().unwrap();
        let rows = amd::table(Some(id.target()), input).rows;
        let row = rows.iter().find(|row| row.sums_in_f16).unwrap_or(&rows[0]);
        let kernels: Vec<_> =
            row.kernels(input).take(if is_exhaustive() { 4 } else { 1 }).collect();
        assert!(check_code_object(id, &kernels, 256).contains(instruction), "{input} on {target}");
    }
}

#[test]
#[ignore = "needs the toolchain"]
fn the_same_source_compiles_to_ptx() {
    let is_shared = |kernel: &Kernel| !matches!(kernel.method, catalog::Method::Hopper { .. });
    let first = |&input| {
        let sm = if input == DataType::F32 { 89 } else { 90 };
        nvidia::table(sm, input).kernels().find(is_shared).unwrap()
    };
    let kernels: Vec<_> = [DataType::F32, DataType::F16, DataType::F64].iter().map(first).collect();
    // To clang, inline PTX is convergent, which keeps it from unrolling some loops in part.
    let options =
        ["-xcuda", "--offload-arch=sm_90", "--cuda-feature=+ptx80", "-Wno-pass-failed", "-S"];
    let folder = compile(kernels.iter().copied(), &options);
    let ptx = fs::read_to_string(folder.path().join("out")).unwrap();
    for name in kernels.iter().map(Kernel::name) {
        assert!(ptx.contains(&format!(".entry {name}(")), "{name}");
    }
    for instruction in ["fma.rn.f32", "ld.shared.v4", "ldmatrix", "cp.async", "m16n8k16", "m16n8k8"]
    {
        assert!(ptx.contains(instruction), "{instruction}");
    }
}
