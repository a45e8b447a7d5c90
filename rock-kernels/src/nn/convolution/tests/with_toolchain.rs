//! What the pinned clang makes of the kernels: code objects that are well formed for speed.

use std::fs;

use rock_core::TargetId;
use rock_core::code_object::CodeObject;
use tempfile::TempDir;

use super::{TYPES, WAYS, tiled_kernels};
use crate::DataType;
use crate::catalog;
use crate::nn::convolution::arguments::Arguments;
use crate::nn::convolution::kernel::Kernel;
use crate::nn::convolution::table::table_for;
use crate::tests::is_exhaustive;
use crate::tests::with_toolchain::{compile_text, main_loop_shares, run};

fn compile(kernel: Kernel, data: DataType, options: &[&str]) -> TempDir {
    let unit = kernel.unit(data);
    compile_text(&unit.text(), unit.all_headers(), options)
}

/// Compiles `kernel`, checks what its code object says of it, and disassembles it.
fn check_code_object(id: TargetId, kernel: Kernel, data: DataType) -> String {
    let arch = format!("--offload-arch={id}");
    let options = ["-xhip", "--no-gpu-bundle-output", &arch, catalog::AMD_OPTION];
    let folder = compile(kernel, data, &options);
    let bytes = fs::read(folder.path().join("out")).unwrap();
    let found = CodeObject::parse(&bytes).unwrap().kernels().unwrap();
    let name = format!("{} on {id}", kernel.name(data));
    let code = found.iter().find(|code| code.name == kernel.name(data)).expect(&name);
    let spilt = (code.scratch_size, code.vector_spills);
    assert!(spilt == (0, 0) && !code.uses_dynamic_stack, "{name}: {spilt:?}");
    let most_registers = if id.target().wave_size() == 64 { 128 } else { 160 };
    assert!(code.vector_registers <= most_registers, "{name}: {}", code.vector_registers);
    assert!(code.lds_size <= 32 << 10, "{name}: {}", code.lds_size);
    assert_eq!(code.max_workgroup_size, kernel.threads(), "{name}");
    let sizes: Vec<_> = code.explicit_arguments().map(|given| given.size as usize).collect();
    assert_eq!(sizes, [size_of::<Arguments>()], "{name}");
    run("llvm-objdump", folder.path(), &["-d", "--symbolize-operands", "out"])
}

/// `with_gpu` finds no scratch in the other tiles, on the devices that it runs on.
#[test]
#[ignore = "needs the toolchain"]
fn the_large_f32_kernels_use_no_scratch_and_mostly_multiply() {
    for target in ["gfx803", "gfx1036"] {
        let (id, data) = (target.parse().unwrap(), DataType::F32);
        for &kernel in &tiled_kernels(&table_for(&target.parse().unwrap(), data))[..WAYS.len()] {
            let shares = main_loop_shares(&check_code_object(id, kernel, data));
            println!("{} on {target}: {shares:.3?}", kernel.name(data));
            let least = if kernel.reads_quads() { 0.9 } else { 0.8 };
            assert!(!shares.is_empty() && shares.iter().all(|&share| share >= least));
        }
    }
}

#[test]
#[ignore = "needs the toolchain"]
fn winograds_transforms_use_no_scratch_where_registers_are_fewest() {
    for data in [DataType::F32, DataType::F16] {
        let unit = crate::nn::convolution::winograd::unit(data);
        let options =
            ["-xhip", "--no-gpu-bundle-output", "--offload-arch=gfx803", catalog::AMD_OPTION];
        let folder = compile_text(&unit.text(), unit.all_headers(), &options);
        let bytes = fs::read(folder.path().join("out")).unwrap();
        let found = CodeObject::parse(&bytes).unwrap().kernels().unwrap();
        assert_eq!(Vec::from_iter(found.iter().map(|it| it.scratch_size)), [0; 2], "{data}");
    }
}

/// Unless it is exhaustive, each generation compiles one of its kernels.
#[test]
#[ignore = "needs the toolchain"]
fn each_generations_kernels_fit_their_registers() {
    let targets = ["gfx900", "gfx906", "gfx90a", "gfx942", "gfx1010", "gfx1100", "gfx1201"];
    for (turn, target) in targets.into_iter().enumerate() {
        let of_type = |data| {
            let tiled = tiled_kernels(&table_for(&target.parse().unwrap(), data));
            tiled.into_iter().chain([Kernel::Direct, Kernel::Gather]).map(move |it| (it, data))
        };
        let all: Vec<_> = TYPES.into_iter().flat_map(of_type).collect();
        let one = (3 + 13 * turn) % all.len();
        for &(kernel, data) in if is_exhaustive() { &all[..] } else { &all[one..=one] } {
            check_code_object(target.parse().unwrap(), kernel, data);
        }
    }
}

#[test]
#[ignore = "needs the toolchain"]
fn the_same_source_compiles_to_ptx_with_wide_loads_and_no_division() {
    let options =
        ["-xcuda", "--offload-arch=sm_90", "--cuda-feature=+ptx80", "-Wno-pass-failed", "-S"];
    let data = DataType::F32;
    let kernels = tiled_kernels(&table_for(&"sm_90".parse().unwrap(), data));
    for &kernel in kernels.iter().rev().take(4).chain([&Kernel::Direct]) {
        let ptx = fs::read_to_string(compile(kernel, data, &options).path().join("out")).unwrap();
        let name = kernel.name(data);
        assert!(ptx.contains(&format!(".entry {name}(")), "{name}");
        assert!(!["\tdiv.", "\trem.", ".local"].iter().any(|slow| ptx.contains(slow)), "{name}");
        // The first barrier comes before anything but the input and the filter is read.
        let (start, _) = ptx.split_once("bar.sync").unwrap_or_default();
        assert_eq!(start.contains("ld.global.v4"), kernel.reads_quads(), "{name}");
    }
}
